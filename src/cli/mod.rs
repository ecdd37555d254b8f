//! The command line: arguments in, an exit code out, and a file for each command.

mod cache;
mod doctor;
mod export;
mod generate;
mod grade;
mod harden;
mod nats;
mod new;
mod options;
mod output;
mod run;
mod serve;
mod service;
mod standings;
mod stress;
mod submit;
mod validate;
mod verify;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Fault, Result};
use crate::report::{json, style};

/// Grade programming-contest submissions in a sandbox that needs no root and no set-up.
#[derive(Parser)]
#[command(name = "judge", version, after_help = examples(), max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Grade solutions to a problem
    Run(run::Run),
    /// Write a problem's tests and answers to a folder
    Gen(generate::Gen),
    /// Check a problem's tests, or other inputs, with its validator
    Validate(validate::Validate),
    /// Audit problems: data, validator, checker, expected verdicts and time limit
    Verify(verify::Verify),
    /// Find a valid input that a solution fails, and shrink it
    Stress(stress::Stress),
    /// Find bugs that a problem's tests would let through
    Harden(harden::Harden),
    /// Grade a folder or zip of hand-ins, one for each student
    Grade(grade::Grade),
    /// Write a working problem or contest to start from
    New(new::New),
    /// Write a problem as a Kattis package, or a contest as a CLICS one
    Export(export::Export),
    /// Host a contest
    Serve(serve::Serve),
    /// Judge for a contest that another machine hosts
    Worker(worker::Worker),
    /// Submit a solution to a contest, and wait for the verdict
    Submit(submit::Submit),
    /// Print a contest's standings
    Standings(standings::Standings),
    /// Show what this machine can do, and how to fix what it cannot
    Doctor(doctor::Doctor),
    /// Show or clear the cache of builds and generated tests
    Cache(cache::Cache),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    /// Not accepted, or a check fails.
    Failure = 1,
    BadInput = 2,
    JudgeError = 3,
}

fn examples() -> String {
    let bundled: Vec<_> = crate::package::bundled_ids().collect();
    format!(
        "Examples:\n  judge run card-piles solution.cpp   grade on a bundled problem\n  \
         judge run ./tests solution.py       grade on a folder of .in and .ans files\n\n\
         Bundled problems: {}\nExit codes: 0 accepted, 1 not accepted, 2 bad usage or problem, 3 judge error",
        bundled.join(", ")
    )
}

pub fn main() -> ExitCode {
    crate::sandbox::run_if_helper();
    let Arguments { command, json } = Arguments::parse();
    let exit = dispatch(command, json).unwrap_or_else(|error| {
        output::warn(&style::error(&error));
        if json {
            _ = output::print_json(&json::of_error(&error));
        }
        if error.fault == Fault::Input { Exit::BadInput } else { Exit::JudgeError }
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, json: bool) -> Result<Exit> {
    match command {
        Command::Run(command) => command.execute(json),
        Command::Gen(command) => command.execute(json),
        Command::Validate(command) => command.execute(json),
        Command::Verify(command) => command.execute(json),
        Command::Stress(command) => command.execute(json),
        Command::Harden(command) => command.execute(json),
        Command::Grade(command) => command.execute(json),
        Command::New(command) => command.execute(json),
        Command::Export(command) => command.execute(json),
        Command::Serve(command) => command.execute(json),
        Command::Worker(command) => command.execute(json),
        Command::Submit(command) => command.execute(json),
        Command::Standings(command) => command.execute(json),
        Command::Doctor(command) => command.execute(json),
        Command::Cache(command) => command.execute(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "judge", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
    }
}

//! The `judge` command: it parses arguments, calls the crates that do the work, prints, and exits.
//!
//! Each command has a module with its `…Args` struct, whose `execute` returns an [`Exit`] or an
//! error. Errors are printed here and nowhere below. `options` has the flags that commands share,
//! and starts the engine; `output` is the only place that writes results.
//!
//! The same binary is the sandbox's helper process, which `main` checks for first.

mod accepted_submissions;
mod cache;
mod doctor;
mod exit;
mod export;
mod generate;
mod grade;
mod harden;
mod interrupt;
mod logging;
mod nats;
mod new;
mod options;
mod out_path;
mod output;
mod own_input;
mod play;
mod precompile;
mod run;
mod serve;
mod server_data;
mod service;
mod similar;
mod standings;
mod statement;
mod stored_contest;
mod stress;
mod submit;
mod test_selection;
mod validate;
mod verify;
mod watch;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use judge_core::error::{Context, Result};
use judge_tools::report::json;

use crate::exit::Exit;

/// In `--help`. Otherwise these land among a command's flags, at a place that moves with each new command.
const AFTER_OWN_FLAGS: usize = 900;

/// Grade programming-contest submissions in a sandbox that needs no root and no set-up.
#[derive(Parser)]
#[command(name = "judge", version, after_help = examples(), max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document instead of text
    #[arg(long, global = true, display_order = AFTER_OWN_FLAGS)]
    json: bool,
    /// Log compile commands, cache hits and jobs to stderr; twice, also runs and sandbox steps
    #[arg(short, long, global = true, action = clap::ArgAction::Count, display_order = AFTER_OWN_FLAGS)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Grade solutions to a problem
    Run(run::RunArgs),
    /// Be the solution of an interactive problem, at the keyboard
    Play(play::PlayArgs),
    /// Write a problem's tests and answers to a folder
    Gen(generate::GenArgs),
    /// Check a problem's tests, or other inputs, with its validator
    Validate(validate::ValidateArgs),
    /// Audit problems: data, validator, checker, expected verdicts and time limit
    Verify(verify::VerifyArgs),
    /// Write a problem's statement, or a contest's booklet, as HTML or PDF
    Statement(statement::StatementArgs),
    /// Find a valid input that a solution fails, and shrink it
    Stress(stress::StressArgs),
    /// Find bugs that a problem's tests would let through
    Harden(harden::HardenArgs),
    /// Grade a folder or zip of hand-ins, one for each student
    Grade(grade::GradeArgs),
    /// Find hand-ins that may have been copied from each other
    Similar(similar::SimilarArgs),
    /// Write a working problem or contest to start from
    New(new::NewArgs),
    /// Write a problem as a Kattis package, or a contest as a CLICS one
    Export(export::ExportArgs),
    /// Host a contest
    Serve(serve::ServeArgs),
    /// Judge for a contest that another machine hosts
    Worker(worker::WorkerArgs),
    /// Submit a solution to a contest, and wait for the verdict
    Submit(submit::SubmitArgs),
    /// Print a contest's standings
    Standings(standings::StandingsArgs),
    /// Show what this machine can do, and how to fix what it cannot
    Doctor(doctor::DoctorArgs),
    /// Show or clear the cache of builds and generated tests
    Cache(cache::CacheArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages to a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
    /// Make the files that speed up compiling
    #[command(hide = true)]
    Precompile(precompile::PrecompileArgs),
}

fn examples() -> String {
    let bundled: Vec<_> = judge_formats::bundled_ids().collect();
    format!(
        "Examples:\n  judge run card-piles solution.cpp   grade on a bundled problem\n  \
         judge run ./tests solution.py       grade on a folder of .in and .ans files\n\n\
         Bundled problems: {}\nExit codes: 0 accepted, 1 not accepted, 2 bad usage or problem, 3 judge error",
        bundled.join(", ")
    )
}

fn main() -> ExitCode {
    judge_sandbox::run_if_helper();
    let Arguments { command, json, verbose } = Arguments::parse();
    let exit =
        logging::init(verbose).and_then(|()| dispatch(command, json)).unwrap_or_else(|error| {
            output::error(&error);
            if json {
                _ = output::print_json(&json::error(&error));
            }
            Exit::from(&error)
        });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, json: bool) -> Result<Exit> {
    match command {
        Command::Run(command) => command.execute(json),
        Command::Play(command) => command.execute(json),
        Command::Gen(command) => command.execute(json),
        Command::Validate(command) => command.execute(json),
        Command::Verify(command) => command.execute(json),
        Command::Statement(command) => command.execute(json),
        Command::Stress(command) => command.execute(json),
        Command::Harden(command) => command.execute(json),
        Command::Grade(command) => command.execute(json),
        Command::Similar(command) => command.execute(json),
        Command::New(command) => command.execute(json),
        Command::Export(command) => command.execute(json),
        Command::Serve(command) => command.execute(json),
        Command::Worker(command) => command.execute(json),
        Command::Submit(command) => command.execute(json),
        Command::Standings(command) => command.execute(json),
        Command::Doctor(command) => command.execute(json),
        Command::Cache(command) => command.execute(json),
        Command::Precompile(command) => command.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "judge", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
        Command::Man { folder } => clap_mangen::generate_to(Arguments::command(), folder)
            .context("write the man pages")
            .map(|()| Exit::Success),
    }
}

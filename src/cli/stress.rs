//! `judge stress`, and what it shares with `judge harden`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::error::{Error, Fault, Result};
use crate::hunt::{self, Request};
use crate::language::Languages;
use crate::problem::Problem;
use crate::program::Source;
use crate::report::hunt::{self as view, Saved};
use crate::report::progress::Progress;
use crate::report::style;
use crate::text;

const LONGEST_SEARCH: f64 = 7.0 * 24.0 * 3600.0;

#[derive(Args)]
pub struct Stress {
    #[arg(help = PROBLEM_HELP)]
    problem: PathBuf,
    /// A source file, or a folder that holds one program
    source: PathBuf,
    /// Where to save the failing input
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How long to search; shrinking may take as long again
    #[arg(long, value_name = "N", default_value = "20", value_parser = seconds)]
    seconds: Duration,
    /// Use only this group's tests, generators and bounds
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// A command such as "gen.py 10 {seed}", instead of the problem's tests and generators; may be repeated
    #[arg(long = "generator", value_name = "COMMAND")]
    generators: Vec<String>,
    /// A right solution, however slow, instead of the problem's reference
    #[arg(long, value_name = "SOURCE")]
    reference: Option<PathBuf>,
    /// The source's language, instead of going by its extension
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Args)]
pub struct Seed {
    /// Start the search from this number [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

impl Seed {
    pub fn chosen(&self) -> Result<u32> {
        let drawn = || {
            getrandom::u32().map_err(|cause| Error::machine(format!("cannot draw a seed: {cause}")))
        };
        self.seed.map_or_else(drawn, Ok)
    }
}

pub fn seconds(typed: &str) -> std::result::Result<Duration, String> {
    let value = typed.parse().ok().filter(|value| (0.1..=LONGEST_SEARCH).contains(value));
    value
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("give a number from 0.1 to {LONGEST_SEARCH}, without a unit"))
}

impl Stress {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let (mut problem, languages) = (setting.problem(&self.problem)?, &setting.languages);
        let language = self.language.as_ref().map(|id| languages.by_id(id)).transpose()?;
        let commands = self.generators.iter().map(|command| split(command, &problem));
        let commands = commands.collect::<Result<Vec<_>>>()?;
        let generator = |(path, arguments): &(PathBuf, Vec<String>)| {
            Ok((hunt::jury_source(&problem, path, languages)?, arguments.clone()))
        };
        let seed = self.seed.chosen()?;
        let request = Request {
            source: Source::read(&self.source, languages, language)?,
            reference: self
                .reference
                .as_ref()
                .map(|path| hunt::jury_source(&problem, path, languages))
                .transpose()?,
            generators: commands.iter().map(generator).collect::<Result<_>>()?,
            group: self.group.as_ref().map(|name| group(&problem, name)).transpose()?,
            budget: self.seconds,
            seed: seed.into(),
        };
        let programs = commands.into_iter().map(|(path, _)| path).chain(self.reference.clone());
        let programs: Vec<PathBuf> = programs.chain([self.source.clone()]).collect();
        self.check_out(&programs, &setting.languages)?;

        let engine = self.machine.start_for(setting, &mut problem, &programs)?;
        let progress = Progress::new();
        let found =
            hunt::stress(&engine, &problem, &request, &|activity| progress.observe(activity))?;
        drop(progress);
        if let Some(failure) = &found.failure {
            save(&failure.witness.case.files.input, &self.out)?;
        }
        warn(&found.warnings);
        let saved = Saved { input: self.out, answer: None };
        let context = view::Context { problem: &problem, sandbox: engine.sandbox.tier(), seed };
        if json {
            output::print_json(&context.stress_json(&request.source, &found, &saved))?;
        } else {
            output::print(&context.stress(&request.source, &found, &saved))?;
        }
        Ok(if found.failure.is_some() { Exit::Failure } else { Exit::Success })
    }

    /// Before the search, so that neither its result nor a program is lost.
    fn check_out(&self, programs: &[PathBuf], languages: &Languages) -> Result<()> {
        let real = |path: &Path| path.canonicalize().ok();
        let is_program = self.out.is_file()
            && (languages.of_file(&self.out, b"").is_some()
                || programs.iter().any(|program| real(program) == real(&self.out)));
        if self.out.is_dir() || is_program {
            let what = if is_program { "a program" } else { "a folder" };
            return Err(Error::input(format!(
                "--out names {}, which is {what}",
                text::path(&self.out)
            ))
            .remedy("name a file for the input, such as failing.in"));
        }
        if self.out.exists() {
            Ok(())
        } else {
            check_folder(self.out.parent().unwrap_or(&self.out))
        }
    }
}

/// A generator is looked for in the current folder, then in the problem's.
fn split(command: &str, problem: &Problem) -> Result<(PathBuf, Vec<String>)> {
    let words = shlex::split(command).unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else {
        return Err(Error::input(format!(
            "`{}` is no command",
            text::clip(command.as_bytes(), 100)
        ))
        .remedy(
            "give --generator the generator's file, then its arguments, with any quotes closed",
        ));
    };
    let places = [program.into(), problem.root.join(program)];
    Ok((
        places.into_iter().find(|path| path.exists()).unwrap_or(program.into()),
        arguments.to_vec(),
    ))
}

fn group(problem: &Problem, name: &str) -> Result<usize> {
    let has_tests = |&group: &usize| problem.tests.iter().any(|test| test.group == group);
    let groups = || (0..problem.groups.len()).filter(has_tests);
    groups().find(|&group| problem.groups[group].name == name).ok_or_else(|| {
        let names: Vec<&str> =
            groups().map(|group| &*problem.groups[group].name).take(20).collect();
        Error::input(format!("no group of tests is called `{}`", text::clip(name.as_bytes(), 100)))
            .remedy(format!("the groups are {}", names.join(", ")))
    })
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| output::warn(&style::warning(warning)));
}

/// Whether files can be made in the folder, which need not exist yet.
pub fn check_folder(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(".".as_ref());
    tempfile::tempfile_in(existing).map(drop).map_err(|cause| unwritable(folder, &cause))
}

pub fn save(from: &Path, to: &Path) -> Result<()> {
    // All is read first: the input may be a test, and `to` that very file.
    let content = fs::read(from).map_err(|cause| Error::unreadable(from, &cause))?;
    fs::create_dir_all(to.parent().unwrap_or(to))
        .and_then(|()| io::Write::write_all(&mut File::create(to)?, &content))
        .map_err(|cause| unwritable(to, &cause))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    match Error::io(format_args!("write to {}", text::path(path)), cause) {
        error if error.remedy.is_some() => error,
        error => Error {
            fault: Fault::Input,
            ..error.remedy("give --out a place that you may write to")
        },
    }
}

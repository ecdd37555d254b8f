//! `judge harden`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::stress::{Seed, check_folder, save, seconds, warn};
use super::{Exit, output};
use crate::error::{Doing, Result};
use crate::grade::Reuse;
use crate::hunt::{self, Hole};
use crate::report::hunt::{Context, Saved};
use crate::report::progress::Progress;
use crate::store::Key;

#[derive(Args)]
pub struct Harden {
    #[arg(help = PROBLEM_HELP)]
    problem: PathBuf,
    /// The folder for the inputs that the tests lack
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How long to test mutants and search; shrinking may take half as long again
    #[arg(long, value_name = "N", default_value = "60", value_parser = seconds)]
    seconds: Duration,
    /// The solution to mutate; may be repeated [default: the accepted solutions]
    #[arg(long = "solution", value_name = "SOURCE")]
    solutions: Vec<PathBuf>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    machine: Machine,
}

impl Harden {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let mut problem = setting.problem(&self.problem)?;
        let subjects = hunt::subjects(&problem, &self.solutions, &setting.languages)?;
        check_folder(&self.out)?;
        let seed = self.seed.chosen()?;
        let plan = hunt::Plan {
            budget: self.seconds,
            seed: seed.into(),
            reuse: Reuse::unless_fresh(self.machine.fresh),
        };

        let engine = self.machine.start_for(setting, &mut problem, &self.solutions)?;
        let progress = Progress::new();
        let found = hunt::harden(&engine, &problem, &subjects, plan, &|activity| {
            progress.observe(activity)
        })?;
        drop(progress);
        let saved =
            found.holes.iter().map(|hole| keep(hole, &self.out)).collect::<Result<Vec<_>>>()?;
        warn(&found.warnings);
        let context = Context { problem: &problem, sandbox: engine.sandbox.tier(), seed };
        if json {
            output::print_json(&context.harden_json(&found, &saved))?;
        } else {
            output::print(&context.harden(&found, &saved))?;
        }
        Ok(if found.holes.is_empty() { Exit::Success } else { Exit::Failure })
    }
}

/// A file is named after its content, so that a later run overwrites nothing else.
fn keep(hole: &Hole, folder: &Path) -> Result<Saved> {
    let case = &hole.witness.case;
    let content = Key::of_file(&case.files.input).doing("read an input")?.to_string();
    let input = folder.join(format!("hole-{}.in", &content[..8]));
    save(&case.files.input, &input)?;
    let answer = case.answer().map(|from| {
        let to = input.with_extension("ans");
        save(from, &to).map(|()| to)
    });
    Ok(Saved { answer: answer.transpose()?, input })
}

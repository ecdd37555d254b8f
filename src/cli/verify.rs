//! `judge verify`

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::audit::{self, Audit};
use crate::error::{Error, Fault, Result};
use crate::problem::Problem;
use crate::program::Engine;
use crate::report::finding::Severity;
use crate::report::progress::Progress;
use crate::report::style;
use crate::report::verify::{self, Outcome};
use crate::text;

#[derive(Args)]
pub struct Verify {
    #[arg(required = true, value_name = "PROBLEM", help = PROBLEM_HELP)]
    problems: Vec<PathBuf>,
    /// Also write the report to DIR/index.html, with a plot of the solutions' times
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// Run too-slow solutions on every test, instead of stopping once their result is known
    #[arg(long)]
    all: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Verify {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let loaded: Vec<_> = self.problems.iter().map(|named| setting.problem(named)).collect();
        if let [Err(error)] = loaded.as_slice() {
            return Err(error.clone());
        }
        if let Some(folder) = &self.html {
            std::fs::create_dir_all(folder).map_err(|cause| unwritable(folder, &cause))?;
        }
        let hidden = loaded.iter().flatten().flat_map(Problem::secret_folders).collect();
        let engine = self.machine.start(setting, hidden)?;

        let mut outcomes = Vec::new();
        for (named, problem) in self.problems.iter().zip(loaded) {
            let result = problem.and_then(|problem| self.audit(&engine, problem));
            let outcome = Outcome { named: text::path(named), result };
            match &outcome.result {
                Err(error) => output::warn(&style::error(error)),
                Ok((problem, audit)) if !json => {
                    let gap = if outcomes.is_empty() { "" } else { "\n" };
                    output::print(
                        &(gap.to_owned() + &verify::text(problem, audit, engine.sandbox.tier())),
                    )?;
                }
                Ok(_) => {}
            }
            if json {
                output::print_json(&verify::json(&outcome, &engine.sandbox))?;
            }
            outcomes.push(outcome);
        }
        if outcomes.len() > 1 && !json {
            output::print(&verify::overview(&outcomes))?;
        }
        if let Some(folder) = &self.html {
            let (path, page) =
                (folder.join("index.html"), verify::html(&outcomes, engine.sandbox.tier())?);
            std::fs::write(&path, page).map_err(|cause| unwritable(&path, &cause))?;
            output::warn(&format!("wrote {}\n", text::path(&path)));
        }
        Ok(outcomes.iter().map(|outcome| self.exit(outcome)).max().unwrap_or(Exit::Success))
    }

    fn audit(&self, engine: &Engine, mut problem: Problem) -> Result<(Problem, Audit)> {
        let options = audit::Options { all: self.all, fresh: self.machine.fresh };
        let progress = Progress::new();
        let audit =
            audit::verify(engine, &mut problem, options, &|activity| progress.observe(activity))?;
        Ok((problem, audit))
    }

    fn exit(&self, outcome: &Outcome) -> Exit {
        match &outcome.result {
            Err(error) if error.fault == Fault::Input => Exit::BadInput,
            Err(_) => Exit::JudgeError,
            Ok((_, audit)) if audit.count(Severity::Error) > 0 => Exit::Failure,
            Ok((_, audit)) if self.strict && !audit.findings.is_empty() => Exit::Failure,
            Ok(_) => Exit::Success,
        }
    }
}

fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    Error::input(format!("cannot write {}: {}", text::path(path), crate::error::reason(cause)))
        .remedy("give --html a folder that you may write to")
}

//! `judge gen`

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::error::{Error, Fault, Result};
use crate::problem::{Answer, Test};
use crate::report::json::SCHEMA;
use crate::report::progress::Progress;
use crate::testset::{Jury, Needs};
use crate::text;

#[derive(Args)]
pub struct Gen {
    #[arg(help = PROBLEM_HELP)]
    problem: PathBuf,
    /// Where to write GROUP/NAME.in and GROUP/NAME.ans
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    machine: Machine,
}

impl Gen {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let problem = setting.problem(&self.problem)?;
        let tests: Vec<&Test> = problem.tests.iter().collect();
        let engine = self.machine.start(setting, problem.secret_folders())?;
        let progress = Progress::new();
        let observe = |activity: crate::testset::Activity| progress.observe(activity);
        let jury = Jury::build(
            &engine,
            &problem,
            &tests,
            Needs { answers: true, ..Needs::default() },
            &observe,
        )?;
        let files = jury.prepare(&engine, &tests, &observe)?;
        drop(progress);

        let mut written = Vec::new();
        for (test, files) in tests.iter().zip(&files) {
            let input = self.write(&files.input, test, "in")?;
            let answer = (test.answer != Answer::Unneeded)
                .then(|| self.write(&files.answer, test, "ans"))
                .transpose()?;
            written.push(json!({"name": test.name, "input": input, "answer": answer}));
        }
        if json {
            output::print_json(
                &json!({"schema": SCHEMA, "problem": problem.id, "sandbox": engine.sandbox.tier(), "tests": written}),
            )?;
        } else {
            output::print(&format!(
                "wrote {} to {}\n",
                text::count(tests.len(), "test"),
                text::path(&self.out)
            ))?;
        }
        Ok(Exit::Success)
    }

    fn write(&self, from: &Path, test: &Test, extension: &str) -> Result<String> {
        let to = self.out.join(format!("{}.{extension}", test.name));
        let mut content = File::open(from).map_err(|cause| Error::unreadable(from, &cause))?;
        let identity = |metadata: io::Result<fs::Metadata>| {
            metadata.ok().map(|metadata| (metadata.dev(), metadata.ino()))
        };
        // Writing a test over itself would empty it.
        if identity(content.metadata()) != identity(to.metadata()) {
            let copied = fs::create_dir_all(to.parent().unwrap_or(&self.out))
                .and_then(|()| io::copy(&mut content, &mut File::create(&to)?));
            copied.map_err(|cause| {
                match Error::io(format_args!("write {}", text::path(&to)), &cause) {
                    error if error.remedy.is_some() => error,
                    error => Error {
                        fault: Fault::Input,
                        ..error.remedy("give --out a folder that you may write to")
                    },
                }
            })?;
        }
        Ok(to.to_string_lossy().into_owned())
    }
}

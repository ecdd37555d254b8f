//! `judge validate`

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::audit;
use crate::error::{Error, Result};
use crate::problem::{Format, Problem, Test};
use crate::report::finding::{Finding, Severity};
use crate::report::json::Report;
use crate::report::progress::Progress;
use crate::report::style::{self, paint};
use crate::testset::{Activity, Jury, Needs};
use crate::text;

fn no_validator_remedy(problem: &Problem) -> &'static str {
    match problem.format {
        Format::Native => "add a [validator] with `program = \"...\"` to problem.toml",
        Format::Kattis | Format::KattisLegacy => "put one that can run here in input_validators/",
        Format::Polygon => "choose one in Polygon",
    }
}

#[derive(Args)]
pub struct Validate {
    #[arg(help = PROBLEM_HELP)]
    problem: PathBuf,
    /// Inputs to check instead of the problem's tests
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Check the files under this group's `validator_args`
    #[arg(long, value_name = "NAME", requires = "files")]
    group: Option<String>,
    #[command(flatten)]
    machine: Machine,
}

impl Validate {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let problem = setting.problem(&self.problem)?;
        let group = self.check_request(&problem)?;
        let tests: Vec<&Test> = problem.tests.iter().filter(|_| self.files.is_empty()).collect();
        let engine = self.machine.start(setting, problem.secret_folders())?;
        let progress = Progress::new();
        let jury = Jury::build(
            &engine,
            &problem,
            &tests,
            Needs { validating: true, ..Needs::default() },
            &|activity| progress.observe(activity),
        )?;

        let total = tests.len() + self.files.len();
        progress.observe(Activity::Stage("validating", total));
        let conclude = |name: &str, input: &Path, objection: Result<Option<String>>| {
            let objection = objection.map_err(|error| Error {
                message: format!("{name}: {}", error.message),
                ..error
            })?;
            progress.observe(Activity::Step(name));
            Ok(objection.map(|objection| audit::invalid_test(name, input, &objection)))
        };
        let of_tests = engine.try_map(&tests, |worker, test| {
            let input = jury.input(worker, test)?;
            conclude(&test.name, &input, jury.validate_test(worker, test, &input))
        })?;
        let of_files = engine.try_map(&self.files, |worker, file| {
            conclude(&text::path(file), file, jury.validate(worker, file, group))
        })?;
        drop(progress);

        let mut findings: Vec<Finding> = of_tests.into_iter().chain(of_files).flatten().collect();
        let invalid = findings.len();
        findings.extend(problem.warnings.iter().map(|warning| Finding {
            severity: Severity::Warning,
            code: "package",
            message: warning.clone(),
        }));
        if !problem.has_validator() {
            let message = format!(
                "there is no validator, so no input was checked; {}",
                no_validator_remedy(&problem)
            );
            findings.push(Finding {
                severity: Severity::Warning,
                code: "missing-validator",
                message,
            });
        }
        if json {
            output::print_json(&Report::new(&problem, &engine.sandbox, &[], Some(&findings)))?;
        } else {
            let summary = match invalid {
                _ if !problem.has_validator() => String::new(),
                0 => {
                    paint(style::GOOD.bold(), format!("{} valid", text::count(total, "input")))
                        + "\n"
                }
                _ => {
                    paint(
                        style::BAD.bold(),
                        format!("{invalid} of {} invalid", text::count(total, "input")),
                    ) + "\n"
                }
            };
            output::print(&(findings.iter().map(Finding::show).collect::<String>() + &summary))?;
        }
        Ok(if invalid == 0 { Exit::Success } else { Exit::Failure })
    }

    /// Returns the group that `--group` names.
    fn check_request(&self, problem: &Problem) -> Result<Option<usize>> {
        for file in &self.files {
            if !file.metadata().map_err(|cause| Error::unreadable(file, &cause))?.is_file() {
                return Err(Error::input(format!("{} is not a regular file", text::path(file)))
                    .remedy("name the input files themselves"));
            }
        }
        if !problem.has_validator() && !self.files.is_empty() {
            return Err(Error::input(format!(
                "{} has no validator to check files with",
                problem.id
            ))
            .remedy(no_validator_remedy(problem)));
        }
        let find = |name: &String| {
            problem.groups.iter().position(|group| group.name == *name).ok_or_else(|| {
                let groups: Vec<&str> =
                    problem.groups.iter().map(|group| group.name.as_str()).collect();
                Error::input(format!("there is no group `{}`", text::clip(name.as_bytes(), 100)))
                    .remedy(format!("the groups are {}", groups.join(", ")))
            })
        };
        self.group.as_ref().map(find).transpose()
    }
}

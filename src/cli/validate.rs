//! `judge validate`

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::error::{Error, Result};
use crate::problem::{Problem, Test};
use crate::report::finding::{Finding, Severity};
use crate::report::json::Report;
use crate::report::progress::Progress;
use crate::report::style::{self, paint};
use crate::testset::{Activity, Jury, Needs};
use crate::text;

const NO_VALIDATOR_REMEDY: &str = "add a [validator] with `program = \"...\"` to problem.toml";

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
        let check = |worker: &mut crate::program::Worker, name: &str, input: &Path, group| {
            let objection = jury.validate(worker, input, group).map_err(|error| Error {
                message: format!("{name}: {}", error.message),
                ..error
            })?;
            progress.observe(Activity::Step(name));
            Ok(objection.map(|objection| invalid(name, input, &objection)))
        };
        let of_tests = engine.try_map(&tests, |worker, test| {
            let input = jury.input(worker, test)?;
            check(worker, &test.name, &input, Some(test.group))
        })?;
        let of_files = engine
            .try_map(&self.files, |worker, file| check(worker, &text::path(file), file, group))?;
        drop(progress);

        let mut findings: Vec<Finding> = of_tests.into_iter().chain(of_files).flatten().collect();
        let invalid = findings.len();
        if !problem.has_validator() {
            let message =
                format!("there is no validator, so no input was checked; {NO_VALIDATOR_REMEDY}");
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
            .remedy(NO_VALIDATOR_REMEDY));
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

/// Names the usual invisible causes, which a validator's own words rarely do.
fn invalid(name: &str, input: &Path, objection: &str) -> Finding {
    let mut start = Vec::new();
    _ = std::fs::File::open(input).and_then(|file| file.take(4096).read_to_end(&mut start));
    let cause = match start.as_slice() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "\nthe file is in UTF-16; save it as UTF-8",
        [0xef, 0xbb, 0xbf, ..] => {
            "\nthe file starts with a byte-order mark; save it as UTF-8 without one"
        }
        _ if start.contains(&b'\r') => {
            "\nthe file has Windows or old Mac line ends (CR); save it with LF"
        }
        _ => "",
    };
    let gap = if objection.contains('\n') { "\n" } else { " " };
    Finding {
        severity: Severity::Error,
        code: "invalid-test",
        message: format!("{name} is invalid:{gap}{objection}{cause}"),
    }
}

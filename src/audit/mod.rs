//! Auditing a problem: its data, its validator, its checker, its solutions and its time limit.

mod auditor;
mod checker;
mod data;
mod interactor;
mod solutions;
mod specimen;
mod timing;
mod validator;

pub use data::invalid_test;
pub use solutions::Graded;
pub use timing::{Bound, Timing};

use crate::error::{Error, Fault, Result};
use crate::grade;
use crate::problem::{Format, Problem, Test};
use crate::program::Engine;
use crate::report::finding::{Finding, Severity};
use crate::testset::{Needs, Observer};
use auditor::Auditor;

#[derive(Clone, Copy)]
pub struct Options {
    /// Run a solution on every test even after it has run out of time.
    pub all: bool,
    /// Reuse no result.
    pub fresh: bool,
}

#[derive(Default)]
pub struct Audit {
    pub solutions: Vec<Graded>,
    pub timing: Timing,
    /// Errors first.
    pub findings: Vec<Finding>,
    /// What was left out, and why. These are no faults of the problem's.
    pub notices: Vec<String>,
    /// Calls of validators, generators and checkers whose earlier result still stood.
    pub reused_checks: usize,
}

impl Audit {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// A jury program's failure is a finding. Only the machine's ends the audit.
    fn unless_jury_fails<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(cause) if cause.fault == Fault::Machine => Err(cause),
            Err(cause) => {
                self.findings.push(jury_failure(cause));
                Ok(None)
            }
        }
    }

    fn add(&mut self, found: Result<Vec<Finding>>) -> Result<()> {
        let found = self.unless_jury_fails(found)?;
        self.findings.extend(found.into_iter().flatten());
        Ok(())
    }
}

/// Also settles the problem's limits, where they depend on its solutions.
pub fn verify(
    engine: &Engine,
    problem: &mut Problem,
    options: Options,
    observe: Observer,
) -> Result<Audit> {
    let mut audit = Audit::default();
    if let Some(timing) = problem.timing.filter(|_| options.fresh) {
        timing.forget(engine, problem);
    }
    if let Some(notices) = audit.unless_jury_fails(grade::settle(engine, problem, observe))? {
        audit.notices = notices;
        let entries = solutions::read(engine, problem, &mut audit.notices)?;
        let auditor = Auditor::build(engine, problem, &entries, options, observe, &mut audit)?;
        if !examine(&auditor, &entries, &mut audit)? {
            audit.notices.push("no solution was run, because a jury program fails".into());
        }
        audit.reused_checks = auditor.reused();
    }
    audit.findings.extend(missing_parts(problem));
    let oddity = |what: &String| Finding {
        severity: Severity::Warning,
        code: "package",
        message: what.clone(),
    };
    audit.findings.extend(problem.warnings.iter().map(oddity));
    audit.findings.sort_by_key(|finding| finding.severity == Severity::Warning);
    Ok(audit)
}

/// Goes as far as the jury's programs allow. Returns whether that was to the end.
fn examine(auditor: &Auditor, entries: &[solutions::Entry], audit: &mut Audit) -> Result<bool> {
    let problem = auditor.problem();
    let tests: Vec<&Test> = problem.tests.iter().collect();
    if !auditor.can(&tests, Needs::default()) {
        return Ok(false);
    }
    let Some(inputs) = audit.unless_jury_fails(data::inputs(auditor))? else { return Ok(false) };
    let generated_at = std::time::SystemTime::now();

    if problem.has_validator() && auditor.can(&[], Needs { validating: true, ..Needs::default() }) {
        if let Some((valid, invalid)) = audit.unless_jury_fails(data::validate(auditor, &inputs))? {
            audit.findings.extend(invalid);
            audit.add(validator::probe(auditor, &valid))?;
        }
        audit.add(validator::check_listed(auditor))?;
    }

    let can_judge = auditor.can(&tests, Needs { answers: true, checking: true, validating: false });
    let cases =
        if can_judge { audit.unless_jury_fails(data::answer(auditor, &inputs))? } else { None };
    if let Some(cases) = &cases {
        audit.solutions = solutions::grade(auditor, entries);
        audit.findings.extend(solutions::findings(&audit.solutions));
        if problem.is_interactive() || problem.is_multi_pass() {
            let found = interactor::probe(auditor, cases, &mut audit.notices);
            audit.add(found)?;
        } else {
            audit.add(checker::examine(auditor, cases, &audit.solutions))?;
            audit.add(checker::check_listed(auditor))?;
        }
        audit.timing = timing::measure(auditor, &audit.solutions);
        audit.findings.extend(audit.timing.findings(problem.limits.time));
        audit.findings.extend(data::duplicates(problem, cases));
    }
    audit.add(data::regenerate(auditor, &inputs, generated_at))?;
    Ok(cases.is_some())
}

fn missing_parts(problem: &Problem) -> impl Iterator<Item = Finding> {
    let remedy =
        |native, imported| if problem.format == Format::Native { native } else { imported };
    let parts = [
        (
            problem.has_validator(),
            "missing-validator",
            "there is no validator to run, so no input was checked",
            remedy(
                "write one, and name it as `program` under [validator] in problem.toml",
                "add one to the package",
            ),
        ),
        (
            problem.statement.is_some(),
            "missing-statement",
            "there is no statement",
            remedy("write it in statement.md", "add one to the package"),
        ),
        (
            problem.solutions.iter().any(solutions::must_pass),
            "missing-solution",
            "there is no accepted solution, so nothing shows that the tests can be passed",
            remedy("put one in solutions/accepted/", "add one to the package"),
        ),
    ];
    let missing = parts.into_iter().filter(|(present, ..)| !present);
    missing.map(|(_, code, what, remedy)| warning(code, what, remedy))
}

/// For an error that is common practice in Kattis and Polygon packages, and does no harm there.
fn excused_if_imported(problem: &Problem, finding: Finding) -> Finding {
    match problem.format {
        Format::Native => finding,
        _ => Finding { severity: Severity::Warning, ..finding },
    }
}

fn error(code: &'static str, what: impl AsRef<str>, remedy: impl AsRef<str>) -> Finding {
    let message = format!("{}\nhelp: {}", what.as_ref().trim_end(), remedy.as_ref());
    Finding { severity: Severity::Error, code, message }
}

fn warning(code: &'static str, what: impl AsRef<str>, remedy: impl AsRef<str>) -> Finding {
    Finding { severity: Severity::Warning, ..error(code, what, remedy) }
}

fn jury_failure(mut cause: Error) -> Finding {
    let remedy = cause.remedy.take().unwrap_or("fix that program".into());
    error("jury-failure", cause.to_string(), remedy)
}

/// A program's own words without the advice that follows them, since a finding gives its own.
fn without_help(message: &str) -> &str {
    message.rsplit_once("\nhelp: ").map_or(message, |(words, _)| words)
}

/// `a, b, c and 4 more`.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let names: Vec<&str> = names.into_iter().collect();
    match names.as_slice() {
        [] | [_] => names.concat(),
        [most @ .., last] if most.len() < SHOWN => format!("{} and {last}", most.join(", ")),
        _ => format!("{} and {} more", names[..SHOWN].join(", "), names.len() - SHOWN),
    }
}

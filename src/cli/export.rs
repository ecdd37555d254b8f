//! `judge export`

mod contest;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::error::{Error, Result};
use crate::package::export::{self, Case, Code, CodeFile, Material, Outcome, Plan, Version};
use crate::problem::{Answer, Input, InvalidOutput, Problem, Solution, Test};
use crate::program::{Engine, Source};
use crate::report::json::SCHEMA;
use crate::report::progress::Progress;
use crate::report::style;
use crate::sandbox::Tier;
use crate::testset::{Activity, Jury, Needs, Observer};
use crate::units::Score;
use crate::verdict::Verdict;
use crate::{db, grade, text};

#[derive(Args)]
pub struct Export {
    #[arg(value_name = "PROBLEM", help = format!("{PROBLEM_HELP}; with --format clics, a contest's folder, data folder or backup"))]
    source: PathBuf,
    /// A new folder, or a new .zip or .kpp file; nothing is ever replaced
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// A version of the Kattis format for a problem, or clics for a contest
    #[arg(long, value_enum, default_value = "legacy")]
    format: Format,
    /// With --format clics: the contest's data folder, if it is not in the contest's own
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For DOMjudge, Kattis and problemtools
    Legacy,
    /// For BAPCtools
    #[value(name = "2025-09")]
    V2025,
    /// A whole contest, as a CLICS contest package
    Clics,
}

impl Export {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let version = match self.format {
            Format::Legacy => Version::Legacy,
            Format::V2025 => Version::V2025,
            Format::Clics => return self.contest(json),
        };
        if self.data.is_some() || db::find_in(&self.source).is_some() {
            return Err(Error::input("a contest cannot be written as a Kattis package")
                .remedy("give --format clics"));
        }
        let setting = Setting::load()?;
        let mut problem = setting.problem(&self.source)?;
        let (sandbox, notices) =
            write_problem(&self.machine, setting, &mut problem, version, &self.out)?;
        notices.iter().for_each(|notice| output::warn(&style::warning(notice)));
        if json {
            output::print_json(&json!({
                "schema": SCHEMA, "problem": problem.id, "sandbox": sandbox,
                "format": version.to_string(), "path": self.out.to_string_lossy(), "warnings": notices,
            }))?;
        } else {
            let (tests, out) = (text::count(problem.tests.len(), "test"), text::path(&self.out));
            output::print(&format!(
                "wrote {} to {out}: a {version} Kattis package with {tests}\n",
                problem.name
            ))?;
        }
        Ok(Exit::Success)
    }
}

/// Returns the sandbox that its programs ran in, and notices.
fn write_problem(
    machine: &Machine,
    setting: Setting,
    problem: &mut Problem,
    version: Version,
    out: &Path,
) -> Result<(Tier, Vec<String>)> {
    // Refusals come before any slow work.
    Plan::new(problem, version)?;
    export::check_free(out)?;
    let time_was_inferred = problem.timing.is_some();
    let engine = machine.start_for(setting, problem, &[])?;
    let plan = Plan::new(problem, version)?;

    let progress = Progress::new();
    let observe = |activity: Activity| progress.observe(activity);
    let invalid = problem.invalid_outputs.iter().filter(|_| plan.keeps_invalid_outputs());
    let invalid: Vec<Test> = invalid.map(|case| as_test(problem, case)).collect();
    let mut tests = cases(&engine, problem, &invalid, &observe)?;
    let material = Material {
        invalid_outputs: tests.split_off(problem.tests.len()),
        tests,
        outcomes: outcomes(&engine, problem, &plan, &observe)?,
        time_was_inferred,
        read: &|path| read(&engine, problem, path),
    };
    drop(progress);
    Ok((engine.sandbox.tier(), plan.write(&material, out)?))
}

fn as_test(problem: &Problem, case: &InvalidOutput) -> Test {
    let answer = case.answer.clone().map_or(Answer::FromReference, Answer::File);
    Test::extra(problem.describe(&case.input), 0, Input::File(case.input.clone()), answer)
}

/// The files of the problem's tests, and then of the extra ones.
fn cases(
    engine: &Engine,
    problem: &Problem,
    extra: &[Test],
    observe: Observer,
) -> Result<Vec<Case>> {
    let tests: Vec<&Test> = problem.tests.iter().chain(extra).collect();
    let needs = Needs { answers: true, ..Needs::default() };
    let files =
        Jury::build(engine, problem, &tests, needs, observe)?.prepare(engine, &tests, observe)?;
    Ok(files.into_iter().map(|files| Case { input: files.input, answer: files.answer }).collect())
}

fn read(engine: &Engine, problem: &Problem, path: &Path) -> Result<Code> {
    let source = Source::of_package(problem, path, problem.describe(path), &engine.languages)?;
    let file = |(name, bytes, compiled): (&str, &[u8], bool)| CodeFile {
        name: name.into(),
        bytes: bytes.into(),
        compiled,
    };
    Ok(Code {
        language: source.language.clone(),
        entry: source.entry().into(),
        files: source.files().map(file).collect(),
    })
}

/// How the solutions do that the plan asks about, and that this machine can run.
fn outcomes<'p>(
    engine: &Engine,
    problem: &'p Problem,
    plan: &Plan,
    observe: Observer,
) -> Result<BTreeMap<&'p Path, Outcome>> {
    let is_needed = |solution: &&Solution| {
        plan.needs_outcome(solution) && grade::skip_reason(engine, problem, solution).is_none()
    };
    let solutions: Vec<&Solution> = problem.solutions.iter().filter(is_needed).collect();
    if solutions.is_empty() {
        return Ok(BTreeMap::new());
    }
    let sources = solutions
        .iter()
        .map(|solution| grade::solution_source(problem, solution, &engine.languages));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let has_points = |group: usize| problem.groups[group].points.unwrap_or_default() > Score::ZERO;
    let secret =
        problem.tests.iter().filter(|test| has_points(test.group) || !problem.is_sample(test));
    let secret: BTreeSet<usize> = secret.map(|test| test.group).collect();
    let is_secret = |group: usize| secret.contains(&group);
    // Passing a group without points counts in the package too, so its tests cannot be skipped.
    let all = problem.has_points() && !secret.iter().copied().all(has_points);
    let options = grade::Options { all, ..Default::default() };
    let judgements = grade::grade(engine, problem, &tests, &sources, options, observe);
    let outcome = |(solution, judgement): (&'p Solution, grade::Judgement)| {
        if judgement.has_judge_error() {
            return Err(
                Error::jury(format!("cannot judge {}", solution.name)).detail(judgement.message)
            );
        }
        let mut secret = judgement.tests.iter().filter(|test| is_secret(test.group));
        let failure = secret.find(|test| problem.has_points() && !test.verdict.is_accepted());
        let passes_a_group = judgement.groups.iter().zip(0..).any(|(group, index)| {
            is_secret(index) && group.verdict == Some(Verdict::Ac) && group.blocked_by.is_none()
        });
        let verdict = failure.map_or(judgement.verdict, |test| test.verdict);
        Ok((solution.path.as_path(), Outcome { verdict, score: judgement.score, passes_a_group }))
    };
    solutions.into_iter().zip(judgements).map(outcome).collect()
}

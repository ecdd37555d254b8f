//! Grading the jury's solutions, and holding each to what its folder says.

use std::collections::HashSet;

use super::auditor::Auditor;
use super::{Finding, error, listed, warning, without_help};
use crate::error::Result;
use crate::grade::{self, Judgement, TestResult};
use crate::problem::{Expected, Problem, Solution};
use crate::program::{Engine, Source};
use crate::text;
use crate::verdict::Verdict;

const COMPILER_LINES: usize = 12;

/// A solution that this machine can run.
pub struct Entry<'a> {
    pub solution: &'a Solution,
    pub source: Source,
}

pub struct Graded {
    pub solution: Solution,
    pub source: Source,
    pub judgement: Judgement,
    /// What it should do and does not, as the end of "it should ...".
    pub unmet: Option<String>,
}

impl Graded {
    pub fn is_rightly_accepted(&self) -> bool {
        must_pass(&self.solution)
            && self.judgement.verdict.is_accepted()
            && self.failures().next().is_none()
    }

    pub fn slowest(&self) -> Option<&TestResult> {
        self.judgement.tests.iter().max_by_key(|test| test.cpu)
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.judgement.tests.iter().filter(|test| !test.verdict.is_accepted())
    }
}

pub fn must_pass(solution: &Solution) -> bool {
    solution.expected == Some(Expected::Verdict(Verdict::Ac))
}

pub fn must_time_out(solution: &Solution) -> bool {
    solution.expected == Some(Expected::Verdict(Verdict::Tle))
}

pub fn read<'a>(
    engine: &Engine,
    problem: &'a Problem,
    notices: &mut Vec<String>,
) -> Result<Vec<Entry<'a>>> {
    let mut entries = Vec::new();
    for solution in &problem.solutions {
        match grade::skip_reason(engine, problem, solution) {
            Some(reason) => notices.push(format!("skipped {}: {reason}", solution.name)),
            None => {
                let source = grade::solution_source(problem, solution, &engine.languages)?;
                entries.push(Entry { solution, source });
            }
        }
    }
    Ok(entries)
}

/// Every solution runs on every test, except that one which runs out of time or memory stops once its result is
/// known: each further test would cost a whole time limit.
pub fn grade(auditor: &Auditor, entries: &[Entry]) -> Vec<Graded> {
    let problem = auditor.problem();
    let tests = Vec::from_iter(&problem.tests);
    let judge = |sources: Vec<Source>, all| {
        grade::grade(
            auditor.engine,
            problem,
            &tests,
            &sources,
            auditor.grading(all),
            auditor.observe,
        )
    };
    let sources = entries.iter().map(|entry| entry.source.clone()).collect();
    let mut graded: Vec<Graded> = (entries.iter().zip(judge(sources, auditor.options.all)))
        .map(|(Entry { solution, source }, judgement)| Graded {
            unmet: grade::disagreement(problem, solution, &judgement),
            solution: (*solution).clone(),
            source: source.clone(),
            judgement,
        })
        .collect();

    let goes_on = |graded: &&mut Graded| {
        let is_slow =
            graded.failures().any(|test| matches!(test.verdict, Verdict::Tle | Verdict::Mle));
        let is_unfinished = (1..tests.len()).contains(&graded.judgement.tests.len());
        // A test that was left out may yet meet an expectation, or break one that is about every test.
        let is_decided = graded.unmet.as_ref().map_or_else(
            || {
                graded.solution.demands.iter().all(|demand| {
                    !demand.overall.is_empty()
                        || demand.permitted.is_empty() && demand.scope.is_none()
                })
            },
            |_| must_pass(&graded.solution),
        );
        is_unfinished && !(is_slow && is_decided) && !graded.judgement.has_judge_error()
    };
    let unfinished: Vec<&mut Graded> = graded.iter_mut().filter(goes_on).collect();
    let sources = unfinished.iter().map(|graded| graded.source.clone()).collect();
    for (graded, mut whole) in unfinished.into_iter().zip(judge(sources, true)) {
        let just_run = graded.judgement.tests.iter().filter(|test| !test.reused);
        let just_run: HashSet<&String> = just_run.map(|test| &test.name).collect();
        // What the first round ran, or ran ahead, is not from an earlier audit.
        let is_new = just_run.len() == graded.judgement.tests.len();
        whole
            .tests
            .iter_mut()
            .for_each(|test| test.reused &= !is_new && !just_run.contains(&test.name));
        graded.unmet = grade::disagreement(problem, &graded.solution, &whole);
        graded.judgement = whole;
    }
    graded
}

pub fn findings(solutions: &[Graded]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = solutions.iter().filter_map(finding).collect();
    let unsorted = solutions.iter().filter(|graded| graded.solution.expected.is_none());
    let names = listed(unsorted.map(|graded| graded.solution.name.as_str()));
    if !names.is_empty() {
        findings.push(warning(
            "no-expected-verdict",
            format!("no verdict is expected of {names}"),
            "use the folders accepted, wrong_answer, time_limit_exceeded, memory_limit_exceeded, run_time_error and partially_accepted",
        ));
    }
    findings
}

fn finding(graded: &Graded) -> Option<Finding> {
    let Graded { solution, judgement, .. } = graded;
    let name = &solution.name;
    if judgement.has_judge_error() {
        let (place, message) = match graded.failures().find(|test| test.verdict == Verdict::Je) {
            Some(test) => (format!(" on {}", test.name), &test.message),
            None => (String::new(), &judgement.message),
        };
        let remedy = message.rsplit_once("\nhelp: ").map_or("fix that program", |(_, help)| help);
        let what = format!("{name} gets a judge error{place}\n{}", without_help(message));
        return Some(error("jury-failure", what, remedy));
    }
    let expected = graded.unmet.as_ref()?;
    let (verdict, score) =
        (judgement.verdict, format!("{} of {} points", judgement.score, judgement.max_score));
    let (outcome, remedy) = match graded.failures().next() {
        _ if verdict == Verdict::Ce => (
            format!(
                "does not compile\n{}",
                text::excerpt(judgement.message.as_bytes(), COMPILER_LINES, 200)
            ),
            "fix the solution",
        ),
        None if judgement.is_perfect() => (
            "passes every test".into(),
            "add a test that it fails (`judge stress` looks for one); if it is right, move it to accepted/",
        ),
        None => (
            format!("earns {score}"),
            "fix the solution or the checker, or move the solution to the folder that fits",
        ),
        Some(test) => {
            let earning = if judgement.score.points() > 0.0 {
                format!(", with {score}")
            } else {
                String::new()
            };
            let remedy = match verdict {
                Verdict::Tle if must_pass(solution) => "speed it up, or raise the time limit",
                Verdict::Wa if must_pass(solution) => {
                    "fix the solution, or else that test's answer"
                }
                _ => "fix the solution, or move it to the folder that fits",
            };
            (format!("gets {} on {}{earning}\n{}", test.verdict, test.name, test.message), remedy)
        }
    };
    Some(error("unexpected-verdict", format!("{name} should {expected}, but {outcome}"), remedy))
}

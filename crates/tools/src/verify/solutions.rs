//! Grading the jury's solutions, and comparing each with its expected result.

use std::collections::{HashMap, HashSet};

use judge_core::error::Result;
use judge_core::finding::Finding;
use judge_core::problem::{Expected, Format, Problem, Solution};
use judge_core::text;
use judge_core::verdict::Verdict;
use judge_engine::grade::{self, Judgement, TestResult, Transcript};
use judge_engine::program::{Engine, Source};

use super::coverage::is_catch;
use super::findings::{DEFAULT_JURY_REMEDY, error, join_names, warning};
use super::verifier::Verifier;

const COMPILER_LINES: usize = 12;
const TRANSCRIPT_LINES: usize = 30;

/// A solution that this machine can run.
pub struct RunnableSolution<'a> {
    pub solution: &'a Solution,
    pub source: Source,
}

pub struct GradedSolution {
    pub solution: Solution,
    pub source: Source,
    pub judgement: Judgement,
    /// What it should do and does not, as the end of "it should ...".
    pub unmet_expectation: Option<String>,
}

impl GradedSolution {
    pub fn is_accepted_as_expected(&self) -> bool {
        self.solution.must_pass()
            && self.judgement.verdict.is_accepted()
            && self.failures().next().is_none()
    }

    pub fn slowest_test(&self) -> Option<&TestResult> {
        self.measured_tests().iter().max_by_key(|test| test.cpu)
    }

    /// Outputs are not run, so they have no time or memory.
    pub fn measured_tests(&self) -> &[TestResult] {
        if self.source.is_outputs() { &[] } else { &self.judgement.tests }
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.judgement.tests.iter().filter(|test| !test.verdict.is_accepted())
    }
}

pub fn must_time_out(solution: &Solution) -> bool {
    solution.expected == Some(Expected::Verdict(Verdict::Tle))
        || solution.expectations.iter().any(|it| it.group_verdicts() == Some(&[Verdict::Tle]))
}

pub fn read<'a>(
    engine: &Engine,
    problem: &'a Problem,
    notices: &mut Vec<String>,
) -> Result<Vec<RunnableSolution<'a>>> {
    let mut runnable = Vec::new();
    for solution in &problem.solutions {
        match grade::skip_reason(engine, problem, solution) {
            Some(reason) => notices.push(format!("skipped {}: {reason}", solution.name)),
            None => {
                let source = grade::solution_source(problem, solution, &engine.languages)?;
                runnable.push(RunnableSolution { solution, source });
            }
        }
    }
    Ok(runnable)
}

pub fn none_accepted_can_run(problem: &Problem, runnable: &[RunnableSolution]) -> Option<Finding> {
    let are_all_skipped = problem.solutions.iter().any(Solution::must_pass)
        && !runnable.iter().any(|it| it.solution.must_pass());
    are_all_skipped.then(|| {
        warning(
            "missing-solution",
            "no accepted solution can run on this machine, so nothing shows that the tests can be passed",
            "install what one of them needs; `judge doctor` lists the languages",
        )
    })
}

/// Every solution runs on every test, except that one which runs out of time or memory stops once
/// its result is known: each further test would cost a whole time limit.
pub fn grade(verifier: &Verifier, runnable: &[RunnableSolution]) -> Vec<GradedSolution> {
    let problem = verifier.problem();
    let tests = Vec::from_iter(&problem.tests);
    let judge = |sources: Vec<Source>, all_until_slow| {
        let options = grade::GradeOptions { all_until_slow, ..verifier.grade_options(true) };
        grade::grade(verifier.engine, problem, &tests, &sources, options, verifier.observe)
    };
    let sources = runnable.iter().map(|it| it.source.clone()).collect();
    let mut graded: Vec<GradedSolution> =
        (runnable.iter().zip(judge(sources, !verifier.options.all)))
            .map(|(RunnableSolution { solution, source }, judgement)| GradedSolution {
                unmet_expectation: grade::unmet_expectation(problem, solution, &judgement),
                solution: (*solution).clone(),
                source: source.clone(),
                judgement,
            })
            .collect();

    let needs_more_tests = |graded: &&mut GradedSolution| {
        let is_unfinished = (1..tests.len()).contains(&graded.judgement.tests.len());
        // A test that was left out may yet meet an expectation, or break one that is about every
        // test.
        let is_decided = graded.unmet_expectation.as_ref().map_or_else(
            || {
                graded.solution.expectations.iter().all(|expectation| {
                    let covers = |name: &&String| expectation.covers(name);
                    let run = graded.judgement.tests.iter().map(|test| &test.name);
                    !expectation.overall.is_empty()
                        || expectation.permitted.is_empty()
                        || run.filter(covers).count()
                            == tests.iter().map(|test| &test.name).filter(covers).count()
                })
            },
            |_| graded.solution.must_pass(),
        );
        let is_unfinished = is_unfinished && !graded.source.is_outputs();
        is_unfinished && !is_decided && !graded.judgement.has_judge_error()
    };
    let unfinished: Vec<&mut GradedSolution> = graded.iter_mut().filter(needs_more_tests).collect();
    let sources = unfinished.iter().map(|graded| graded.source.clone()).collect();
    for (graded, mut whole) in unfinished.into_iter().zip(judge(sources, false)) {
        let just_run = graded.judgement.tests.iter().filter(|test| !test.reused);
        let just_run: HashSet<&String> = just_run.map(|test| &test.name).collect();
        // What the first round ran, or ran ahead, is not from an earlier verification.
        let is_new = just_run.len() == graded.judgement.tests.len();
        whole
            .tests
            .iter_mut()
            .for_each(|test| test.reused &= !is_new && !just_run.contains(&test.name));
        graded.unmet_expectation = grade::unmet_expectation(problem, &graded.solution, &whole);
        graded.judgement = whole;
    }
    if verifier.options.transcripts && problem.is_interactive() {
        graded.iter_mut().for_each(|graded| add_transcripts(verifier, graded));
    }
    graded
}

/// Recording changes the timing, so it takes a second run, whose verdicts are not used.
fn add_transcripts(verifier: &Verifier, graded: &mut GradedSolution) {
    let (problem, results) = (verifier.problem(), &mut graded.judgement.tests);
    let failed = results.iter_mut().filter(|result| is_catch(result));
    let mut failed: HashMap<String, _> = failed.map(|it| (it.name.clone(), it)).collect();
    let tests = Vec::from_iter(problem.tests.iter().filter(|it| failed.contains_key(&it.name)));
    if tests.is_empty() {
        return;
    }
    let transcript_lines = Some(TRANSCRIPT_LINES);
    let options = grade::GradeOptions { transcript_lines, ..verifier.grade_options(true) };
    let sources = std::slice::from_ref(&graded.source);
    let reruns = grade::grade(verifier.engine, problem, &tests, sources, options, verifier.observe);
    for rerun in reruns.into_iter().flat_map(|judgement| judgement.tests) {
        if let Some(result) = failed.get_mut(&rerun.name) {
            result.transcript = rerun.transcript.map(|it| Transcript { is_rerun: true, ..it });
        }
    }
}

pub fn findings(problem: &Problem, solutions: &[GradedSolution]) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        solutions.iter().filter_map(|graded| finding(problem, graded)).collect();
    let unsorted = solutions.iter().filter(|graded| graded.solution.expected.is_none());
    let names = join_names(unsorted.map(|graded| graded.solution.name.as_str()));
    if !names.is_empty() {
        findings.push(warning(
            "no-expected-verdict",
            format!("no verdict is expected of {names}"),
            match problem.format {
                Format::Cms => "give each a comment such as `@check-accepted: *` or `@check-wrong-answer: SUBTASK`",
                _ => "use the folders accepted, wrong_answer, time_limit_exceeded, memory_limit_exceeded, run_time_error and partially_accepted",
            },
        ));
    }
    findings
}

fn finding(problem: &Problem, graded: &GradedSolution) -> Option<Finding> {
    let GradedSolution { solution, judgement, .. } = graded;
    let name = &solution.name;
    if judgement.has_judge_error() {
        let (place, message, remedy) =
            match graded.failures().find(|test| test.verdict == Verdict::Je) {
                Some(test) => (format!(" on {}", test.name), &test.message, &test.remedy),
                None => (String::new(), &judgement.message, &judgement.remedy),
            };
        let remedy = remedy.as_deref().unwrap_or(DEFAULT_JURY_REMEDY);
        let what = format!("{name} gets a judge error{place}\n{message}");
        return Some(error("jury-failure", what, remedy));
    }
    let expected = graded.unmet_expectation.as_ref()?;
    let bound = judgement.max_score.map(|max_score| format!(" of {max_score}")).unwrap_or_default();
    let (verdict, score) = (judgement.verdict, format!("{}{bound} points", judgement.score));
    let has_score = problem.has_points() && problem.objective.gives_score(verdict);
    let earning = if has_score { format!(", with {score}") } else { String::new() };
    let is_filed_as_accepted = solution.must_pass() || name.starts_with("accepted/");
    let (accept_it, refile_it) = match problem.format {
        Format::LibraryChecker => ("remove its `expect` in info.toml", "correct info.toml"),
        Format::Tps => ("call it `correct` in solutions.json", "correct solutions.json"),
        Format::Polygon => ("tag it as correct", "give it the tag that fits"),
        Format::Cms => ("correct its @check- comments", "correct its @check- comments"),
        _ => ("move it to accepted/", "move it to the folder that fits"),
    };
    // Moving a solution does not change what a comment in it, or `submissions.yaml`, says of it.
    let has_own_claim = (solution.expectations.iter())
        .any(|it| it.score.is_some() || it.message.is_some() || it.group_verdicts().is_some());
    let otherwise =
        if has_own_claim { "correct what the package expects of it" } else { refile_it };
    let (outcome, remedy) = match graded.failures().next() {
        _ if verdict == Verdict::Ce && graded.source.is_outputs() => (
            format!("its files do not fit the tests\n{}", judgement.message),
            judgement.remedy.clone().unwrap_or_default(),
        ),
        _ if verdict == Verdict::Ce => (
            format!(
                "does not compile\n{}",
                text::excerpt(judgement.message.as_bytes(), COMPILER_LINES, 200)
            ),
            "fix the solution".into(),
        ),
        // It is where it belongs, so what fails is a further claim, such as its score.
        None if judgement.has_full_score() && is_filed_as_accepted => (
            format!("passes every test{earning}"),
            "correct what the package expects of it, or else the tests' points or the checker"
                .into(),
        ),
        None if judgement.has_full_score() => (
            format!("passes every test{earning}"),
            format!(
                "add a test that it fails (`judge stress` looks for one); if it is right, {accept_it}"
            ),
        ),
        None => {
            (format!("earns {score}"), format!("fix the solution or the checker, or {otherwise}"))
        }
        Some(test) => {
            let remedy = match verdict {
                Verdict::Tle if solution.must_pass() => {
                    "speed it up, or raise the time limit".into()
                }
                Verdict::Wa if solution.must_pass() => {
                    "fix the solution, or else that test's answer".into()
                }
                _ => format!("fix the solution, or {otherwise}"),
            };
            (format!("gets {} on {}{earning}\n{}", test.verdict, test.name, test.message), remedy)
        }
    };
    Some(error("unexpected-verdict", format!("{name} should {expected}, but {outcome}"), remedy))
}

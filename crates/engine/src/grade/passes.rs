//! Running a solution on one test as often as the checker or interactor asks.

use std::io::Write;

use judge_core::error::Result;
use judge_core::problem::{Problem, TaskType, Test};
use judge_core::text;
use judge_core::verdict::Verdict;
use tracing::{debug, debug_span};

use super::result::TestResult;
use super::rules::Decision;
use super::test_run::{Pass, TestRun};
use super::{batch, communication, interactive, run_twice, two_steps};
use crate::program::{FeedbackFile, NextPass, Program, Worker};
use crate::testset::{JuryPrograms, TestFiles};

/// One program on one test, which need not be one of the problem's own.
pub fn run_test(
    worker: &mut Worker,
    jury: &JuryPrograms,
    program: &Program,
    test: &Test,
    files: &TestFiles,
    transcript_lines: Option<usize>,
) -> TestResult {
    // Only at debug level: stress testing makes thousands of these runs.
    let _span = debug_span!("test", program = ?program.name, name = ?test.name).entered();
    run_with_retry(
        worker,
        &TestRun { transcript_lines, ..TestRun::new(jury, program, test, files) },
    )
}

/// Like [`run_test`], but the result has long excerpts of the output and of stderr.
pub fn run_test_with_excerpts(
    worker: &mut Worker,
    jury: &JuryPrograms,
    program: &Program,
    test: &Test,
    files: &TestFiles,
) -> TestResult {
    let test_run = TestRun { long_excerpts: true, ..TestRun::new(jury, program, test, files) };
    run_with_retry(worker, &test_run)
}

/// A run that ends just over the time limit is repeated, if this worker may run alone.
pub fn run_with_retry(worker: &mut Worker, test_run: &TestRun) -> TestResult {
    let result = run(worker, test_run);
    if result.needs_rerun() && worker.may_run_alone() && !(test_run.cancelled)() {
        return rerun_alone(worker, test_run);
    }
    with_input_excerpt(result, test_run)
}

/// The second run of a test that ended just over the time limit, while no other worker is busy.
pub fn rerun_alone(worker: &mut Worker, test_run: &TestRun) -> TestResult {
    debug!("just over the time limit; running it again alone");
    let result = worker.run_exclusively(|worker| run(worker, test_run));
    with_input_excerpt(TestResult { runs: 2, ..result }, test_run)
}

fn with_input_excerpt(mut result: TestResult, test_run: &TestRun) -> TestResult {
    if (test_run.long_excerpts || !result.verdict.is_accepted()) && result.input.is_none() {
        result.set_input_excerpt(&test_run.files.input);
    }
    result
}

/// An error becomes a judge error in the result.
pub fn run(worker: &mut Worker, test_run: &TestRun) -> TestResult {
    let (problem, files) = (test_run.jury.problem, test_run.files);
    let result = repeat(worker, problem, files, &mut |worker, files, feedback| {
        run_once(worker, &TestRun { files, feedback, ..*test_run })
    });
    let intact = worker.engine.cache.require_intact(test_run.data_files());
    intact
        .and(result)
        .unwrap_or_else(|error| TestResult::new(test_run.test).with_decision(error.into()))
}

/// Makes one pass, with the feedback that the previous one left.
type RunPass<'a> = dyn FnMut(&mut Worker, &TestFiles, &[FeedbackFile]) -> Result<Pass> + 'a;

/// The last pass's result, with the most time and memory that any pass used.
pub fn repeat(
    worker: &mut Worker,
    problem: &Problem,
    files: &TestFiles,
    run_pass: &mut RunPass,
) -> Result<TestResult> {
    let Pass { mut result, mut next_pass } = run_pass(worker, files, &[])?;
    let mut number = 1;
    while let Some(NextPass { input, feedback }) = next_pass {
        if number == problem.max_passes {
            let max_runs = text::count(number as usize, "run");
            let message = format!(
                "{} wrote nextpass.in for another pass, but the problem allows {max_runs} of a test",
                problem.describe_checker()
            );
            return Ok(result.with_decision(Decision::new(Verdict::Je, message)));
        }
        number += 1;
        let cache = &worker.engine.cache;
        let mut file = cache.temp_file()?;
        file.write_all(&input).map_err(|cause| cache.write_error(&cause))?;
        let files = TestFiles { input: file.path().into(), answer: files.answer.clone() };
        let next = run_pass(worker, &files, &feedback)?;
        next_pass = next.next_pass;
        result = TestResult {
            cpu: result.cpu.max(next.result.cpu),
            wall: result.wall.max(next.result.wall),
            memory: result.memory.max(next.result.memory),
            ..next.result
        };
        if !result.verdict.is_accepted() {
            result.set_input_excerpt(&files.input);
        }
    }
    if problem.max_passes > 1 && !result.verdict.is_accepted() {
        result.message = format!("in pass {number}: {}", result.message);
    }
    Ok(result)
}

fn run_once(worker: &mut Worker, test_run: &TestRun) -> Result<Pass> {
    match &test_run.jury.problem.task_type {
        TaskType::Batch | TaskType::OutputOnly => batch::run(worker, test_run),
        TaskType::Interactive(interactor) => interactive::run(worker, test_run, interactor),
        TaskType::Communication(task) => communication::run(worker, test_run, task),
        TaskType::RunTwice(task) => run_twice::run(worker, test_run, task),
        TaskType::TwoSteps => two_steps::run(worker, test_run),
    }
}

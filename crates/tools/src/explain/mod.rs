//! A small failing input for each of many programs, which may be shown to their authors.
//!
//! `search` uses the inputs and the shrinker of `stress`. What it finds goes into a `pool`, which
//! every other program is tried on first. The pool also decides what may be shown.

mod explanation;
mod pool;
mod search;

use std::time::Duration;

use judge_core::error::{Error, Result};
use judge_core::problem::{Problem, TaskType};
use judge_engine::program::Engine;
use judge_engine::testset::Observer;

pub use self::explanation::{Example, Explanation, Failing};

/// How long to look. With grading, a large class takes under 3 times as long as grading alone. A
/// small one, or one whose results were reused, is graded too soon for that to leave time for a
/// search. `programs` counts those that were run.
pub fn default_time(grading: Duration, programs: usize) -> Duration {
    grading.mul_f64(1.7).max(Duration::from_secs(if programs < 100 { 20 } else { 4 }))
}

/// Returns an explanation for each program, and warnings. An error says why there can be none.
pub fn explain(
    engine: &Engine,
    problem: &Problem,
    failing: &[Failing],
    time: Duration,
    observe: Observer,
) -> Result<(Vec<Explanation>, Vec<String>)> {
    if let Some(reason) = obstacle(problem) {
        return Err(Error::input(reason));
    }
    if failing.is_empty() {
        return Ok(Default::default());
    }
    search::run(engine, problem, failing, time, observe)
}

fn obstacle(problem: &Problem) -> Option<&'static str> {
    if problem.is_output_only() {
        Some("it is output-only, so there is no program to run on a new input")
    } else if !matches!(problem.task_type, TaskType::Batch) || problem.is_multi_pass() {
        Some(
            "it is interactive or runs a program twice, so there is no one input and output to show",
        )
    } else if problem.tests.iter().any(|test| !problem.test_config(test).files.is_empty()) {
        Some("its tests come with other files, which a program could give away")
    } else {
        None
    }
}

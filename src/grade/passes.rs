//! Running a solution on one test as often as the checker or interactor asks.

use std::io::Write;

use super::rules::Decision;
use super::{TestResult, Trial, batch, interactive};
use crate::error::Result;
use crate::program::{Sequel, Worker};
use crate::testset::TestFiles;
use crate::text;
use crate::verdict::Verdict;

/// One run's result, and what the next is to start from.
pub struct Pass {
    pub result: TestResult,
    pub sequel: Option<Sequel>,
}

/// The last pass's result, with the most time and memory that any pass used.
pub fn run(worker: &mut Worker, trial: &Trial) -> Result<TestResult> {
    let problem = trial.jury.problem;
    let Pass { mut result, mut sequel } = run_once(worker, trial)?;
    let mut number = 1;
    while let Some(Sequel { input, feedback }) = sequel {
        if number == problem.passes {
            let most = text::count(number as usize, "run");
            let message = format!(
                "{} wrote nextpass.in for another pass, but the problem allows {most} of a test",
                problem.decider()
            );
            return Ok(result.decided(Decision::new(Verdict::Je, message)));
        }
        number += 1;
        let store = &worker.engine.store;
        let mut file = store.new_file()?;
        file.write_all(&input).map_err(|cause| store.failure(&cause))?;
        let files = TestFiles { input: file.path().into(), answer: trial.files.answer.clone() };
        let next = run_once(worker, &Trial { files: &files, feedback: &feedback, ..*trial })?;
        sequel = next.sequel;
        result = TestResult {
            cpu: result.cpu.max(next.result.cpu),
            wall: result.wall.max(next.result.wall),
            memory: result.memory.max(next.result.memory),
            ..next.result
        };
        if !result.verdict.is_accepted() {
            result.show_input(&files.input);
        }
    }
    if problem.is_multi_pass() && !result.verdict.is_accepted() {
        result.message = format!("in pass {number}: {}", result.message);
    }
    Ok(result)
}

fn run_once(worker: &mut Worker, trial: &Trial) -> Result<Pass> {
    match &trial.jury.problem.interactor {
        None => batch::run(worker, trial),
        Some(interactor) => interactive::run(worker, trial, interactor),
    }
}

//! A test where the solution reads its input and prints its output.

use std::fs::File;

use super::result::SHOWN_BYTES;
use super::rules::{self, Decision};
use super::spool::Spool;
use super::{TestResult, Trial};
use crate::error::{Doing, Error, Result};
use crate::problem::Checker;
use crate::program::{Role, Worker, jury_limits};
use crate::verdict::Verdict;

pub fn run(worker: &mut Worker, trial: &Trial) -> Result<TestResult> {
    let Trial { program, files, .. } = *trial;
    let limits = &trial.jury.problem.limits;
    let answer =
        File::open(&files.answer).map_err(|cause| Error::unreadable(&files.answer, &cause))?;
    let mut output = Spool::new(&answer, &worker.engine.store);
    let ran = worker.with_cell(program, Role::Solution, |_, cell| {
        let command = program.command(cell, &[], rules::stopping_points(limits));
        cell.run(command, cell.input(&files.input)?, &mut output, trial.cancelled)
    })?;
    if let Some(failure) = rules::failure(&ran, limits, &program.language) {
        return Ok(trial.conclude(&ran, failure));
    }

    let mut decision = check(worker, trial, &output, &answer).unwrap_or_else(Decision::from);
    rules::mention_refusals(&mut decision, &ran.usage, limits);
    let mut result = trial.conclude(&ran, decision);
    if result.verdict == Verdict::Wa && result.diff.is_empty() {
        result.show_output(&output.start(SHOWN_BYTES).doing("read a program's output")?);
    }
    Ok(result)
}

fn check(worker: &mut Worker, trial: &Trial, output: &Spool, answer: &File) -> Result<Decision> {
    let problem = trial.jury.problem;
    match &problem.checker {
        Checker::Compare(_) if output.equals_answer().doing("read an answer")? => {
            Ok(Decision::new(Verdict::Ac, ""))
        }
        Checker::Compare(comparison) => {
            Ok(comparison.check(output, answer).doing("compare the output")?.into())
        }
        Checker::Program(checker) => {
            let program = trial.jury.program(&checker.path)?;
            Ok(worker
                .check(
                    program,
                    checker.protocol,
                    jury_limits(&problem.limits),
                    trial.files.exhibits(),
                    output,
                )?
                .into())
        }
    }
}

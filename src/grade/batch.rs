//! A test where the solution reads its input and prints its output.

use std::fs::File;

use super::result::SHOWN_BYTES;
use super::rules::{self, Decision};
use super::spool::Spool;
use super::{TestResult, Trial};
use crate::compare::Source;
use crate::error::{Doing, Error, Result};
use crate::problem::Checker;
use crate::program::{Role, Worker, jury_limits};
use crate::testset::{Jury, TestFiles};
use crate::verdict::Verdict;

pub fn run(worker: &mut Worker, trial: &Trial) -> Result<TestResult> {
    let Trial { program, files, .. } = *trial;
    let limits = &trial.jury.problem.limits;
    let answer = open_answer(files)?;
    let mut output = Spool::new(&answer, &worker.engine.store);
    let ran = worker.with_cell(program, Role::Solution, |_, cell| {
        let command = program.command(cell, &[], rules::stopping_points(limits));
        cell.run(command, cell.input(&files.input)?, &mut output, trial.cancelled)
    })?;
    if let Some(failure) = rules::failure(&ran, limits, &program.language) {
        return Ok(trial.conclude(&ran, failure));
    }

    let mut decision = match trial.jury.problem.checker {
        Checker::Compare(_) if output.equals_answer().doing("read an answer")? => {
            Decision::new(Verdict::Ac, "")
        }
        _ => check(worker, trial.jury, files, &output).unwrap_or_else(Decision::from),
    };
    rules::mention_refusals(&mut decision, &ran.usage, limits);
    let mut result = trial.conclude(&ran, decision);
    if result.verdict == Verdict::Wa && result.diff.is_empty() {
        result.show_output(&output.start(SHOWN_BYTES).doing("read a program's output")?);
    }
    Ok(result)
}

pub fn check(
    worker: &mut Worker,
    jury: &Jury,
    files: &TestFiles,
    output: &dyn Source,
) -> Result<Decision> {
    match &jury.problem.checker {
        Checker::Compare(comparison) => {
            Ok(comparison.check(output, &open_answer(files)?).doing("compare the output")?.into())
        }
        Checker::Program(checker) => {
            let (program, limits) =
                (jury.program(&checker.path)?, jury_limits(&jury.problem.limits));
            Ok(worker.check(program, checker.protocol, limits, files.exhibits(), output)?.into())
        }
    }
}

fn open_answer(files: &TestFiles) -> Result<File> {
    File::open(&files.answer).map_err(|cause| Error::unreadable(&files.answer, &cause))
}

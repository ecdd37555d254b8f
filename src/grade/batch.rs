//! A test where the solution reads its input and prints its output.

use std::fs::File;
use std::io::{self, Write};

use super::Trial;
use super::passes::Pass;
use super::result::SHOWN_BYTES;
use super::rules::{self, Decision};
use super::spool::Spool;
use crate::compare::Source;
use crate::error::{Doing, Error, Result};
use crate::problem::{Checker, Setup};
use crate::program::{Exhibits, Role, Worker, Workplace};
use crate::sandbox::{Captured, Stop};
use crate::testset::Jury;
use crate::verdict::Verdict;

const READING: &str = "read a program's output";

pub fn run(worker: &mut Worker, trial: &Trial) -> Result<Pass> {
    let (problem, setup) = (trial.jury.problem, trial.setup());
    let limits = &problem.limits;
    let answer = open_answer(trial.exhibits())?;
    let mut output = Spool::new(&answer, &worker.engine.store);
    let (ran, wrote) = play(worker, trial, &mut output)?;
    if let Some(failure) = rules::failure(&ran, limits, &trial.program.language) {
        return Ok(trial.conclude(&ran, failure));
    }
    if let Some(name) = problem.streams.output.as_ref().filter(|_| !wrote) {
        let missing = Decision::new(Verdict::Wa, format!("the program wrote no file {name}"));
        let hint = "this problem takes its output from that file, and ignores stdout";
        return Ok(trial.conclude(&ran, missing.hint(Some(hint))));
    }

    let mut decision = match problem.checker {
        Checker::Compare(_) if output.equals_answer().doing("read an answer")? => {
            Decision::new(Verdict::Ac, "")
        }
        _ => check(worker, trial.jury, setup, trial.exhibits(), &output)
            .unwrap_or_else(Decision::from),
    };
    rules::mention_refusals(&mut decision, &ran.usage, limits);
    let mut pass = trial.conclude(&ran, decision);
    if pass.result.verdict == Verdict::Wa && pass.result.diff.is_empty() {
        pass.result.show_output(&output.start(SHOWN_BYTES).doing(READING)?);
    }
    Ok(pass)
}

/// Also returns whether the solution wrote the problem's output file, where it names one.
fn play(worker: &mut Worker, trial: &Trial, output: &mut dyn Write) -> Result<(Captured, bool)> {
    let (problem, program, setup) = (trial.jury.problem, trial.program, trial.setup());
    let workplace = Workplace::of_solution(problem, setup, program);
    let mut limits = rules::stopping_points(&problem.limits);
    worker.with_cell(program, Role::Solution, |_, cell| {
        let (stdin, scratch) = workplace.prepare(cell, Some(&trial.files.input))?;
        let Some((name, scratch)) = problem.streams.output.as_ref().zip(scratch) else {
            let command = program.command(cell, &setup.arguments, limits);
            return Ok((cell.run(command, stdin, output, trial.cancelled)?, false));
        };
        limits.file_size = limits.file_size.min(limits.output + 1);
        let command = program.command(cell, &setup.arguments, limits);
        let mut ran = cell.run(command, stdin, &mut io::sink(), trial.cancelled)?;
        let Some(mut file) = scratch.open(name) else { return Ok((ran, false)) };
        if file.metadata().doing(READING)?.len() > limits.output {
            ran.usage.stopped = Some(Stop::Output);
        } else {
            io::copy(&mut file, output).doing(READING)?;
        }
        Ok((ran, true))
    })
}

pub fn check(
    worker: &mut Worker,
    jury: &Jury,
    setup: &Setup,
    exhibits: Exhibits,
    output: &dyn Source,
) -> Result<Decision> {
    let first = match &jury.problem.checker {
        Checker::Compare(comparison) => {
            let comparison = setup.comparison.as_ref().unwrap_or(comparison);
            let mismatch = comparison.check(output, &open_answer(exhibits)?);
            return Ok(mismatch.doing("compare the output")?.into());
        }
        Checker::Program(checker) => checker,
    };
    let mut ask = |checker| -> Result<Decision> {
        Ok(worker.check(jury.call("checker", checker, setup)?, exhibits, output)?.into())
    };
    let mut decision = ask(first)?;
    for checker in &jury.problem.further_checkers {
        if decision.verdict.is_accepted() {
            decision = ask(checker)?.after(&decision);
        }
    }
    Ok(decision)
}

fn open_answer(exhibits: Exhibits) -> Result<File> {
    File::open(exhibits.answer).map_err(|cause| Error::unreadable(exhibits.answer, &cause))
}

//! Polygon's answer to an interactive test: what the interactor writes when it talks to the main solution.

use std::io;
use std::path::PathBuf;

use super::{Trial, interactive};
use crate::error::{Error, Result};
use crate::problem::{Answer, Format, JuryProgram, Problem, Test};
use crate::program::{Engine, Program, Worker};
use crate::store::Key;
use crate::testset::{Activity, Jury, Needs, Observer};

/// Makes the answers that the package left out.
pub fn from_dialogues(engine: &Engine, problem: &mut Problem, observe: Observer) -> Result<()> {
    let is_missing = |test: &Test| test.answer == Answer::Unneeded;
    let (Format::Polygon, Some(interactor), Some(reference)) =
        (problem.format, &problem.interactor, &problem.reference)
    else {
        return Ok(());
    };
    let tests: Vec<&Test> = problem.tests.iter().filter(|test| is_missing(test)).collect();
    if tests.is_empty() {
        return Ok(());
    }
    let needs = Needs { checking: true, ..Needs::default() };
    let jury = Jury::build(engine, problem, &tests, needs, observe)?;
    let built = engine.try_map(&[reference], |worker, path| worker.build_jury(problem, path))?;
    observe(Activity::Stage("writing answers", tests.len()));
    let answers = engine.try_map(&tests, |worker, test| {
        answer(worker, &jury, interactor, &built[0], test)
            .inspect(|_| observe(Activity::Step(&test.name)))
    })?;
    for (test, answer) in problem.tests.iter_mut().filter(|test| is_missing(test)).zip(answers) {
        test.answer = Answer::File(answer);
    }
    Ok(())
}

fn answer(
    worker: &mut Worker,
    jury: &Jury,
    interactor: &JuryProgram,
    program: &Program,
    test: &Test,
) -> Result<PathBuf> {
    let (files, store) = (&jury.files(worker, test)?, &worker.engine.store);
    let input =
        Key::of_file(&files.input).map_err(|cause| Error::unreadable(&files.input, &cause))?;
    let key =
        Key::of("dialogue's answer", &(program.key, jury.program(&interactor.path)?.key, input));
    if let Some(path) = store.find(key) {
        return Ok(path);
    }
    let trial =
        Trial { jury, program, test, files, feedback: &[], transcript: None, cancelled: &|| false };
    let ended = interactive::converse(worker, &trial, interactor)?;
    if !ended.decision.verdict.is_accepted() {
        let (name, verdict) = (&program.name, ended.decision.verdict);
        return Err(Error::jury(format!(
            "{}: {name} gets {verdict}, so there is no answer",
            test.name
        ))
        .detail(ended.decision.message));
    }
    let mut file = store.new_file()?;
    if let Some(mut output) = ended.output {
        io::copy(&mut output, &mut file).map_err(|cause| store.failure(&cause))?;
    }
    store.publish_file(key, file)
}

//! Running generators and reference solutions, and keeping what they make.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Jury, TestFiles};
use crate::error::{Error, Result};
use crate::problem::{Answer, Generation, Input, Setup, Test};
use crate::program::{Errand, Program, Worker, Workplace, jury_limits};
use crate::sandbox::{Limits, Scratch};
use crate::store::{Key, Store};
use crate::text;

/// An input, and the answer if the generator wrote that too.
type Generated = (NamedTempFile, Option<NamedTempFile>);

impl Jury<'_> {
    pub fn files(&self, worker: &mut Worker, test: &Test) -> Result<TestFiles> {
        let input = self.input(worker, test)?;
        let (setup, store) = (self.problem.setup(test), &worker.engine.store);
        let generated =
            setup.generation.answer_file.as_ref().and_then(|_| store.find(beside(&input, true)));
        let reference = setup.reference.as_ref().or(self.problem.reference.as_ref());
        let answer = match (&test.answer, generated, reference) {
            (Answer::File(path), ..) => path.clone(),
            (_, Some(generated), _) => generated,
            (Answer::FromReference, _, Some(reference)) => {
                self.answer(worker, test, reference, &input)?
            }
            (Answer::FromReference, ..) => {
                return Err(on_test(test, Error::jury("there is no solution to write the answer")));
            }
            (Answer::Unneeded, ..) => store.empty_file()?.into(),
        };
        Ok(TestFiles { input, answer })
    }

    pub fn input(&self, worker: &mut Worker, test: &Test) -> Result<PathBuf> {
        let (generator, arguments, seed) = match &test.input {
            Input::File(path) => return Ok(path.clone()),
            Input::Generated { generator, arguments, seed } => (generator, arguments, *seed),
        };
        let (program, store) = (self.program(generator)?, &worker.engine.store);
        let generation = &self.problem.setup(test).generation;
        let key = Key::of("input", &(program.key, arguments, generation));
        // The cache may have kept the input, and dropped what it knew of the answer.
        let is_whole = |path: &PathBuf| {
            generation.answer_file.is_none()
                || [true, false].into_iter().any(|wrote| store.find(beside(path, wrote)).is_some())
        };
        if let Some(path) = store.find(key).filter(is_whole) {
            return Ok(path);
        }
        let mut attempt = |retry: u32| {
            let reseeded = |word: &String| match seed {
                Some(seed) => {
                    word.replace(&seed.to_string(), &((seed + retry) % (1 << 31)).to_string())
                }
                None => word.clone(),
            };
            let arguments: Vec<String> = arguments.iter().map(reseeded).collect();
            generate(worker, program, &arguments, generation, jury_limits(&self.problem.limits))
        };
        let mut made = attempt(0);
        for retry in 1..=generation.retries {
            made = made.or_else(|_| attempt(retry));
        }
        let (input, answer) = made.map_err(|error| on_test(test, error))?;
        let path = store.publish_file(key, input)?;
        match answer {
            Some(answer) => _ = store.publish_file(beside(&path, true), answer)?,
            None if generation.answer_file.is_some() => {
                _ = store.write(beside(&path, false), b"")?
            }
            None => {}
        }
        Ok(path)
    }

    fn answer(
        &self,
        worker: &mut Worker,
        test: &Test,
        reference: &Path,
        input: &Path,
    ) -> Result<PathBuf> {
        let (problem, setup) = (self.problem, self.problem.setup(test));
        let (program, store) = (self.program(reference)?, &worker.engine.store);
        let content =
            |path: &Path| Key::of_file(path).map_err(|cause| Error::unreadable(path, &cause));
        // A generated input's path is already a hash of what made it.
        let identity = match test.input {
            Input::Generated { .. } => Key::of("generated", &input.file_name()),
            Input::File(_) => content(input)?,
        };
        let laid = Workplace::of_solution(problem, setup, program).files.into_iter();
        let laid =
            laid.map(|file| Ok((&file.name, content(&file.path)?))).collect::<Result<Vec<_>>>()?;
        let key =
            Key::of("answer", &(program.key, identity, &setup.arguments, laid, &problem.streams));
        if let Some(path) = store.find(key) {
            return Ok(path);
        }
        let written =
            self.write_answer(worker, program, setup, input, jury_limits(&problem.limits));
        store.publish_file(key, written.map_err(|error| on_test(test, error))?)
    }

    /// Runs a solution on an input, and gives its output. Nothing is kept.
    pub fn write_answer(
        &self,
        worker: &mut Worker,
        program: &Program,
        setup: &Setup,
        input: &Path,
        limits: Limits,
    ) -> Result<NamedTempFile> {
        let workplace = Workplace::of_solution(self.problem, setup, program);
        let errand =
            Errand { program, arguments: &setup.arguments, input: Some(input), limits, workplace };
        let (printed, scratch) = run(worker, "reference solution", &errand)?;
        let Some(name) = &self.problem.streams.output else { return Ok(printed) };
        collect(&worker.engine.store, scratch.as_ref(), name)?.ok_or_else(|| {
            Error::jury(format!("the reference solution {} wrote no file {name}", program.name))
        })
    }

    /// Runs a generator once, and gives the input that it printed or wrote. Nothing is kept.
    pub fn write_input(
        &self,
        worker: &mut Worker,
        program: &Program,
        arguments: &[String],
        generation: &Generation,
        limits: Limits,
    ) -> Result<NamedTempFile> {
        generate(worker, program, arguments, generation, limits).map(|(input, _)| input)
    }
}

/// Where the cache has the answer that an input's generator wrote, or notes that it wrote none.
fn beside(input: &Path, wrote: bool) -> Key {
    Key::of("generated answer", &(input.file_name(), wrote))
}

fn on_test(test: &Test, error: Error) -> Error {
    Error { message: format!("{}: {}", test.name, error.message), ..error }
}

fn generate(
    worker: &mut Worker,
    program: &Program,
    arguments: &[String],
    generation: &Generation,
    limits: Limits,
) -> Result<Generated> {
    let workplace = Workplace { collects: generation.input_file.is_some(), ..Workplace::default() };
    let errand = Errand { program, arguments, input: None, limits, workplace };
    let (mut printed, scratch) = run(worker, "generator", &errand)?;
    let written = |name: &Option<String>| {
        name.as_ref().map_or(Ok(None), |name| collect(&worker.engine.store, scratch.as_ref(), name))
    };
    let (input, answer) = (written(&generation.input_file)?, written(&generation.answer_file)?);
    if let Some(name) = generation.input_file.as_ref().filter(|_| input.is_none())
        && printed.stream_position().is_ok_and(|length| length == 0)
    {
        let (generator, name) = (&program.name, text::clip(name.as_bytes(), 100));
        return Err(Error::jury(format!(
            "the generator {generator} printed nothing, and wrote no file {name}"
        )));
    }
    Ok((input.unwrap_or(printed), answer))
}

/// What the program printed, and its working folder.
fn run(
    worker: &mut Worker,
    title: &str,
    errand: &Errand,
) -> Result<(NamedTempFile, Option<Scratch>)> {
    let mut file = worker.engine.store.new_file()?;
    let scratch = worker.perform(title, errand, file.as_file_mut()).map_err(|error| {
        let given = text::clip(errand.arguments.join(" ").as_bytes(), 200);
        let gap = if given.is_empty() { "" } else { ", given " };
        Error { message: format!("{}{gap}{given}", error.message), ..error }
    })?;
    Ok((file, scratch))
}

/// A copy of the file of this name, if the run left one.
fn collect(store: &Store, scratch: Option<&Scratch>, name: &str) -> Result<Option<NamedTempFile>> {
    let Some(mut left) = scratch.and_then(|scratch| scratch.open(name)) else { return Ok(None) };
    let mut copy = store.new_file()?;
    io::copy(&mut left, &mut copy).map_err(|cause| store.failure(&cause))?;
    Ok(Some(copy))
}

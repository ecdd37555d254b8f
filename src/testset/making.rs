//! Running generators and reference solutions, and keeping what they make.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Jury, TestFiles};
use crate::error::{Error, Result};
use crate::problem::{Answer, Generation, Input, Test};
use crate::program::{Errand, Worker, Workplace, jury_limits};
use crate::sandbox::Scratch;
use crate::store::{Key, Store};
use crate::text;

impl Jury<'_> {
    pub fn files(&self, worker: &mut Worker, test: &Test) -> Result<TestFiles> {
        let input = self.input(worker, test)?;
        let (setup, store) = (self.problem.setup(test), &worker.engine.store);
        let generated =
            setup.generation.answer_file.as_ref().and_then(|_| store.find(answer_beside(&input)));
        let reference = setup.reference.as_ref().or(self.problem.reference.as_ref());
        let answer = match (&test.answer, generated, reference) {
            (Answer::File(path), ..) => path.clone(),
            (_, Some(generated), _) => generated,
            (Answer::FromReference, _, Some(reference)) => {
                self.answer(worker, test, reference, &input)?
            }
            (Answer::FromReference, ..) => {
                return Err(Error::jury(format!(
                    "{} has no answer, and no solution to write one",
                    test.name
                )));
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
        // The cache may have dropped the note on the answer and kept the input.
        let is_whole = |path: &PathBuf| {
            let noted = |key| store.find(key).is_some();
            generation.answer_file.is_none()
                || noted(answer_beside(path))
                || noted(no_answer_beside(path))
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
            let errand = Errand {
                program,
                arguments: &arguments,
                input: None,
                limits: jury_limits(&self.problem.limits),
                workplace: Workplace {
                    collects: generation.input_file.is_some(),
                    ..Workplace::default()
                },
            };
            make(worker, test, "generator", &errand)
        };
        let mut made = attempt(0);
        for retry in 1..=generation.retries {
            made = made.or_else(|_| attempt(retry));
        }
        let (printed, scratch) = made?;
        keep_generated(store, key, generation, printed, scratch.as_ref())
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
        let workplace = Workplace::of_solution(problem, setup, program);
        let laid = workplace.files.iter().map(|file| Ok((&file.name, content(&file.path)?)));
        let laid = laid.collect::<Result<Vec<_>>>()?;
        let key =
            Key::of("answer", &(program.key, identity, &setup.arguments, laid, &problem.streams));
        if let Some(path) = store.find(key) {
            return Ok(path);
        }
        let limits = jury_limits(&problem.limits);
        let errand =
            Errand { program, arguments: &setup.arguments, input: Some(input), limits, workplace };
        let (mut file, scratch) = make(worker, test, "reference solution", &errand)?;
        if let Some(name) = &problem.streams.output
            && !collect(store, scratch.as_ref(), name, &mut file)?
        {
            return Err(Error::jury(format!(
                "{}: the reference solution {} wrote no file {name}",
                test.name, program.name
            )));
        }
        store.publish_file(key, file)
    }
}

fn answer_beside(input: &Path) -> Key {
    Key::of("generated answer", &input.file_name())
}

fn no_answer_beside(input: &Path) -> Key {
    Key::of("no generated answer", &input.file_name())
}

/// What the program printed, and its working folder.
fn make(
    worker: &mut Worker,
    test: &Test,
    title: &str,
    errand: &Errand,
) -> Result<(NamedTempFile, Option<Scratch>)> {
    let mut file = worker.engine.store.new_file()?;
    let scratch = worker.perform(title, errand, file.as_file_mut()).map_err(|error| {
        let given = if errand.arguments.is_empty() {
            String::new()
        } else {
            format!(", given {}", text::clip(errand.arguments.join(" ").as_bytes(), 200))
        };
        Error { message: format!("{}: {}{given}", test.name, error.message), ..error }
    })?;
    Ok((file, scratch))
}

fn keep_generated(
    store: &Store,
    key: Key,
    generation: &Generation,
    mut input: NamedTempFile,
    scratch: Option<&Scratch>,
) -> Result<PathBuf> {
    if let Some(name) = &generation.input_file
        && !collect(store, scratch, name, &mut input)?
        && input.stream_position().is_ok_and(|printed| printed == 0)
    {
        let name = text::clip(name.as_bytes(), 100);
        return Err(Error::jury(format!("a generator printed nothing, and wrote no file {name}")));
    }
    let path = store.publish_file(key, input)?;
    if let Some(name) = &generation.answer_file {
        let mut answer = store.new_file()?;
        let wrote = collect(store, scratch, name, &mut answer)?;
        store.publish_file(
            if wrote { answer_beside(&path) } else { no_answer_beside(&path) },
            answer,
        )?;
    }
    Ok(path)
}

/// Replaces the content of `into` by that of a file that the run left. Returns whether it left one.
fn collect(
    store: &Store,
    scratch: Option<&Scratch>,
    name: &str,
    into: &mut NamedTempFile,
) -> Result<bool> {
    let Some(mut left) = scratch.and_then(|scratch| scratch.open(name)) else { return Ok(false) };
    let copied = into
        .as_file()
        .set_len(0)
        .and_then(|()| into.rewind())
        .and_then(|()| io::copy(&mut left, into));
    copied.map(|_| true).map_err(|cause| store.failure(&cause))
}

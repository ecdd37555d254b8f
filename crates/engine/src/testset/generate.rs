//! Running generators and reference solutions, and caching what they make.

use std::io;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use judge_core::cache::{Cache, Key};
use judge_core::error::{Error, Result};
use judge_core::problem::{Answer, GeneratorConfig, Input, NamedFile, Test, TestConfig};
use judge_core::text;
use judge_sandbox::{RunLimits, Scratch};
use tempfile::NamedTempFile;
use tracing::{info, info_span};

use super::checksum;
use super::programs::JuryPrograms;
use super::progress::{Observer, ProgressEvent};
use crate::program::{
    CheckerFiles, Engine, Invocation, Program, Step, WorkdirFiles, Worker, jury_limits,
};

/// An input, and the answer if the generator wrote that too.
type Generated = (NamedTempFile, Option<NamedTempFile>);

pub struct TestFiles {
    pub input: PathBuf,
    /// An empty file where the test needs none.
    pub answer: PathBuf,
}

impl TestFiles {
    pub(crate) fn checker_files(&self) -> CheckerFiles<'_> {
        CheckerFiles { input: &self.input, answer: &self.answer, feedback: &[], submission: None }
    }
}

impl JuryPrograms<'_> {
    /// The files of each test, in order.
    pub fn prepare_tests(
        &self,
        engine: &Engine,
        tests: &[&Test],
        observe: Observer,
    ) -> Result<Vec<TestFiles>> {
        observe(ProgressEvent::Stage("preparing tests", tests.len()));
        engine.try_map(tests, |worker, test| {
            self.prepare_test(worker, test).inspect(|_| observe(ProgressEvent::Step(&test.name)))
        })
    }

    pub fn prepare_test(&self, worker: &mut Worker, test: &Test) -> Result<TestFiles> {
        let input = self.prepare_input(worker, test)?;
        let (config, cache) = (self.problem.test_config(test), &worker.engine.cache);
        let generated = config
            .generator
            .answer_file
            .as_ref()
            .and_then(|_| cache.find(generated_answer_key(&input, true)));
        let reference = config.reference.as_ref().or(self.problem.reference.as_ref());
        let answer = match (&test.answer, generated, reference) {
            (Answer::File(path), ..) => path.clone(),
            (_, Some(generated), _) => generated,
            (Answer::FromReference, _, Some(reference)) => {
                self.prepare_answer(worker, test, reference, &input)?
            }
            (Answer::FromReference, ..) => {
                return Err(error_on_test(
                    test,
                    Error::jury("there is no solution to write the answer"),
                ));
            }
            (Answer::Unneeded, ..) => cache.empty_file()?.into(),
        };
        checksum::check_answer(self.problem, test, &answer, cache)?;
        Ok(TestFiles { input, answer })
    }

    pub fn prepare_input(&self, worker: &mut Worker, test: &Test) -> Result<PathBuf> {
        let input = self.find_or_generate_input(worker, test)?;
        checksum::check_input(self.problem, test, &input, &worker.engine.cache)?;
        Ok(input)
    }

    fn find_or_generate_input(&self, worker: &mut Worker, test: &Test) -> Result<PathBuf> {
        let (generator, arguments, seed) = match &test.input {
            Input::File(path) => return Ok(path.clone()),
            Input::Generated { generator, arguments, seed } => (generator, arguments, *seed),
        };
        let (program, cache) = (self.program(generator)?, &worker.engine.cache);
        let generator_config = &self.problem.test_config(test).generator;
        let mut key = Key::new("input", &(program.key, arguments, generator_config));
        for NamedFile { name, path } in &generator_config.files {
            let content =
                cache.content_hash(path).map_err(|cause| Error::unreadable(path, &cause))?;
            key = Key::new("input", &(key, name, content));
        }
        // The cache may have kept the input, and evicted the entry for its answer.
        let is_complete = |path: &PathBuf| {
            generator_config.answer_file.is_none()
                || [true, false]
                    .into_iter()
                    .any(|wrote| cache.find(generated_answer_key(path, wrote)).is_some())
        };
        let _span = info_span!("generate", test = ?test.name).entered();
        if let Some(path) = cache.find(key).filter(is_complete) {
            info!(kind = "input", %key, "cache hit");
            return Ok(path);
        }
        info!(kind = "input", %key, "cache miss");
        let mut attempt = |retry: u32| {
            let reseeded = |word: &String| match seed {
                Some(seed) => {
                    word.replace(&seed.to_string(), &((seed + retry) % (1 << 31)).to_string())
                }
                None => word.clone(),
            };
            let arguments: Vec<String> = arguments.iter().map(reseeded).collect();
            generate(
                worker,
                program,
                &arguments,
                generator_config,
                jury_limits(&self.problem.limits),
            )
        };
        let mut generated = attempt(0);
        for retry in 1..=generator_config.retries {
            generated = generated.or_else(|_| attempt(retry));
        }
        let (input, answer) = generated.map_err(|error| error_on_test(test, error))?;
        if generator_config.answer_file.is_none() {
            return cache.publish_file(key, input);
        }
        // An input that outlived its answer may differ from the one that this answer is for.
        let path = cache.replace_file(key, input)?;
        match answer {
            Some(answer) => cache.replace_file(generated_answer_key(&path, true), answer)?,
            None => cache.write(generated_answer_key(&path, false), b"")?,
        };
        Ok(path)
    }

    fn prepare_answer(
        &self,
        worker: &mut Worker,
        test: &Test,
        reference: &Path,
        input: &Path,
    ) -> Result<PathBuf> {
        let (problem, config) = (self.problem, self.problem.test_config(test));
        let (program, cache) = (self.program(reference)?, &worker.engine.cache);
        let content =
            |path: &Path| cache.content_hash(path).map_err(|cause| Error::unreadable(path, &cause));
        let workdir_files = WorkdirFiles::for_solution(problem, config, program).files.into_iter();
        let workdir_files = workdir_files
            .map(|file| Ok((&file.name, content(&file.path)?)))
            .collect::<Result<Vec<_>>>()?;
        let steps = Step::for_answer(problem, config);
        let key = Key::new("answer", &(program.key, content(input)?, steps, workdir_files));
        let _span = info_span!("generate", test = ?test.name).entered();
        if let Some(path) = cache.find(key) {
            info!(kind = "answer", %key, "cache hit");
            return Ok(path);
        }
        info!(kind = "answer", %key, "cache miss");
        let written =
            self.generate_answer(worker, program, config, input, jury_limits(&problem.limits));
        cache.publish_file(key, written.map_err(|error| error_on_test(test, error))?)
    }

    /// Runs a solution on an input, and returns its output. Nothing is cached.
    pub fn generate_answer(
        &self,
        worker: &mut Worker,
        program: &Program,
        config: &TestConfig,
        input: &Path,
        limits: RunLimits,
    ) -> Result<NamedTempFile> {
        let mut run_step = |Step { arguments, io_files }: &Step, input: &Path| {
            let workdir =
                WorkdirFiles::for_solution(self.problem, config, program).with_io_files(io_files);
            let invocation =
                Invocation { program, arguments, argv0: None, input: Some(input), limits, workdir };
            let (stdout, scratch) = run(worker, "reference solution", &invocation)?;
            let Some(name) = &io_files.output else { return Ok(stdout) };
            copy_from_workdir(&worker.engine.cache, scratch.as_ref(), name)?.ok_or_else(|| {
                Error::jury(format!("the reference solution {} wrote no file {name}", program.name))
            })
        };
        let steps = Step::for_answer(self.problem, config);
        let first = run_step(&steps[0], input)?;
        steps[1..].iter().try_fold(first, |passed, step| run_step(step, passed.path()))
    }

    /// Runs a generator once, and returns the input that it printed or wrote. Nothing is cached.
    pub fn generate_input(
        &self,
        worker: &mut Worker,
        program: &Program,
        arguments: &[String],
        generator_config: &GeneratorConfig,
        limits: RunLimits,
    ) -> Result<NamedTempFile> {
        generate(worker, program, arguments, generator_config, limits).map(|(input, _)| input)
    }
}

/// The key of the answer that an input's generator wrote, or of the marker that it wrote none.
fn generated_answer_key(input: &Path, wrote: bool) -> Key {
    Key::new("generated answer", &(input.file_name(), wrote))
}

/// Puts the name of the test before the message.
pub fn error_on_test(test: &Test, error: Error) -> Error {
    Error { message: format!("{}: {}", test.name, error.message), ..error }
}

fn generate(
    worker: &mut Worker,
    program: &Program,
    arguments: &[String],
    generator_config: &GeneratorConfig,
    limits: RunLimits,
) -> Result<Generated> {
    let workdir = WorkdirFiles {
        collects_files: generator_config.input_file.is_some(),
        files: generator_config.files.iter().collect(),
        ..WorkdirFiles::default()
    };
    let argv0 = generator_config.argv0.as_deref();
    let invocation = Invocation { program, arguments, argv0, input: None, limits, workdir };
    let (mut stdout, scratch) = run(worker, "generator", &invocation)?;
    let written = |name: &Option<String>| {
        name.as_ref().map_or(Ok(None), |name| {
            copy_from_workdir(&worker.engine.cache, scratch.as_ref(), name)
        })
    };
    let (input, answer) =
        (written(&generator_config.input_file)?, written(&generator_config.answer_file)?);
    if let Some(name) = generator_config.input_file.as_ref().filter(|_| input.is_none())
        && stdout.stream_position().is_ok_and(|length| length == 0)
    {
        let (generator, name) = (&program.name, text::clip(name.as_bytes(), 100));
        return Err(Error::jury(format!(
            "the generator {generator} printed nothing, and wrote no file {name}"
        )));
    }
    let mut input = input.unwrap_or(stdout);
    if let Some((header, footer)) = &generator_config.header_and_footer {
        let cache = &worker.engine.cache;
        let mut whole = cache.temp_file()?;
        (whole.write_all(header.as_bytes()))
            .and_then(|()| input.rewind())
            .and_then(|()| io::copy(&mut input, &mut whole))
            .and_then(|_| whole.write_all(footer.as_bytes()))
            .map_err(|cause| cache.write_error(&cause))?;
        input = whole;
    }
    Ok((input, answer))
}

/// What the program printed, and its working folder.
fn run(
    worker: &mut Worker,
    kind: &str,
    invocation: &Invocation,
) -> Result<(NamedTempFile, Option<Scratch>)> {
    let mut file = worker.engine.cache.temp_file()?;
    let scratch =
        worker.run_jury_program(kind, invocation, file.as_file_mut()).map_err(|error| {
            let given = text::clip(invocation.arguments.join(" ").as_bytes(), 200);
            let gap = if given.is_empty() { "" } else { ", given " };
            Error { message: format!("{}{gap}{given}", error.message), ..error }
        })?;
    Ok((file, scratch))
}

/// A copy of the file of this name, if the run left one.
fn copy_from_workdir(
    cache: &Cache,
    scratch: Option<&Scratch>,
    name: &str,
) -> Result<Option<NamedTempFile>> {
    let Some(mut file) = scratch.and_then(|scratch| scratch.open(name)) else { return Ok(None) };
    let mut copy = cache.temp_file()?;
    io::copy(&mut file, &mut copy).map_err(|cause| cache.write_error(&cause))?;
    Ok(Some(copy))
}

//! Turning a problem's tests into files: generating inputs and writing answers, each once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::problem::{Answer, Checker, Input, Problem, Setup, Test};
use crate::program::{Engine, Exhibits, Program, Worker, jury_limits};
use crate::store::Key;

/// What work is going on. Nothing below the command line prints.
#[derive(Clone, Copy)]
pub enum Activity<'a> {
    /// A stage of this many steps begins.
    Stage(&'a str, usize),
    /// One step of it, with this name, is done.
    Step(&'a str),
}

pub type Observer<'a> = &'a (dyn Fn(Activity) + Sync);

/// Which of a problem's programs a job needs.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub answers: bool,
    pub checking: bool,
    pub validating: bool,
}

pub struct TestFiles {
    pub input: PathBuf,
    /// An empty file where the test needs none.
    pub answer: PathBuf,
}

impl TestFiles {
    pub fn exhibits(&self) -> Exhibits<'_> {
        Exhibits { input: &self.input, answer: &self.answer }
    }
}

/// A problem with its programs built.
pub struct Jury<'p> {
    pub problem: &'p Problem,
    programs: BTreeMap<&'p Path, Arc<Program>>,
}

impl<'p> Jury<'p> {
    /// The programs that these tests and needs call for.
    pub fn sources(problem: &'p Problem, tests: &[&'p Test], needs: Needs) -> Vec<&'p Path> {
        let generators = tests.iter().filter_map(|test| match &test.input {
            Input::Generated { generator, .. } => Some(generator),
            Input::File(_) => None,
        });
        let answering =
            needs.answers && tests.iter().any(|test| test.answer == Answer::FromReference);
        let checker = match &problem.checker {
            Checker::Program(checker) => Some(checker),
            Checker::Compare(_) => None,
        };
        let deciding = checker
            .into_iter()
            .chain(&problem.interactor)
            .filter(|_| needs.checking)
            .map(|program| &program.path);
        let others = problem
            .reference
            .iter()
            .filter(|_| answering)
            .chain(problem.validators.iter().filter(|_| needs.validating));
        let mut paths: Vec<&Path> =
            generators.chain(deciding).chain(others).map(PathBuf::as_path).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn new(
        problem: &'p Problem,
        programs: impl IntoIterator<Item = (&'p Path, Arc<Program>)>,
    ) -> Self {
        Self { problem, programs: programs.into_iter().collect() }
    }

    pub fn build(
        engine: &Engine,
        problem: &'p Problem,
        tests: &[&'p Test],
        needs: Needs,
        observe: Observer,
    ) -> Result<Self> {
        let paths = Self::sources(problem, tests, needs);
        observe(Activity::Stage("compiling", paths.len()));
        let programs = engine.try_map(&paths, |worker, path| {
            worker
                .build_jury(problem, path)
                .inspect(|program| observe(Activity::Step(&program.name)))
        })?;
        Ok(Self::new(problem, paths.into_iter().zip(programs)))
    }

    pub fn program(&self, path: &Path) -> Result<&Arc<Program>> {
        self.programs
            .get(path)
            .ok_or_else(|| Error::machine(format!("{} was not built", self.problem.describe(path))))
    }

    /// The files of each test, in order.
    pub fn prepare(
        &self,
        engine: &Engine,
        tests: &[&Test],
        observe: Observer,
    ) -> Result<Vec<TestFiles>> {
        observe(Activity::Stage("preparing tests", tests.len()));
        engine.try_map(tests, |worker, test| {
            self.files(worker, test).inspect(|_| observe(Activity::Step(&test.name)))
        })
    }

    pub fn files(&self, worker: &mut Worker, test: &Test) -> Result<TestFiles> {
        let input = self.input(worker, test)?;
        let answer = match (&test.answer, &self.problem.reference) {
            (Answer::File(path), _) => path.clone(),
            (Answer::FromReference, Some(reference)) => {
                // A generated input's path is already a hash of what made it.
                let identity = match test.input {
                    Input::Generated { .. } => Key::of("generated", &input.file_name()),
                    Input::File(_) => {
                        Key::of_file(&input).map_err(|cause| Error::unreadable(&input, &cause))?
                    }
                };
                self.produced(
                    worker,
                    test,
                    "reference solution",
                    reference,
                    &[],
                    Some((&input, identity)),
                )?
            }
            _ => worker.engine.store.empty_file()?.into(),
        };
        Ok(TestFiles { input, answer })
    }

    pub fn input(&self, worker: &mut Worker, test: &Test) -> Result<PathBuf> {
        match &test.input {
            Input::File(path) => Ok(path.clone()),
            Input::Generated { generator, arguments, .. } => {
                self.produced(worker, test, "generator", generator, arguments, None)
            }
        }
    }

    /// The stored output of a jury program, which is run if it is not there yet.
    fn produced(
        &self,
        worker: &mut Worker,
        test: &Test,
        title: &str,
        program: &Path,
        arguments: &[String],
        input: Option<(&Path, Key)>,
    ) -> Result<PathBuf> {
        let (program, store) = (self.program(program)?, &worker.engine.store);
        let key = Key::of("output", &(program.key, arguments, input.map(|(_, identity)| identity)));
        if let Some(path) = store.find(key) {
            return Ok(path);
        }
        let mut file = store.new_file()?;
        let limits = jury_limits(&self.problem.limits);
        worker
            .produce(
                title,
                program,
                arguments,
                input.map(|(path, _)| path),
                limits,
                file.as_file_mut(),
            )
            .map_err(|error| {
                let given = if arguments.is_empty() {
                    String::new()
                } else {
                    format!(", given {}", crate::text::clip(arguments.join(" ").as_bytes(), 200))
                };
                Error { message: format!("{}: {}{given}", test.name, error.message), ..error }
            })?;
        store.publish_file(key, file)
    }

    /// Why the validator rejects the input, under a group's arguments, if it does.
    pub fn validate(
        &self,
        worker: &mut Worker,
        input: &Path,
        group: Option<usize>,
    ) -> Result<Option<String>> {
        let of_group = group.map(|group| &self.problem.groups[group].setup);
        let setup = self.problem.case_setups.get(input).or(of_group);
        self.validate_under(worker, input, setup.map_or(&Setup::default(), Arc::as_ref))
    }

    /// The same for a test, which may have arguments of its own.
    pub fn validate_test(
        &self,
        worker: &mut Worker,
        test: &Test,
        input: &Path,
    ) -> Result<Option<String>> {
        self.validate_under(worker, input, self.problem.setup(test))
    }

    fn validate_under(
        &self,
        worker: &mut Worker,
        input: &Path,
        setup: &Setup,
    ) -> Result<Option<String>> {
        for validator in &self.problem.validators {
            let limits = jury_limits(&self.problem.limits);
            let objection =
                worker.validate(self.program(validator)?, &setup.validator_args, input, limits)?;
            if objection.is_some() {
                return Ok(objection);
            }
        }
        Ok(None)
    }
}

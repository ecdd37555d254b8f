//! Turning a problem's tests into files: generating inputs and writing answers, each once.

mod making;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::problem::{Answer, Checker, Format, Input, JuryProgram, Problem, Setup, Test};
use crate::program::{Call, Engine, Errand, Exhibits, Program, Worker, Workplace, jury_limits};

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
        Exhibits { input: &self.input, answer: &self.answer, feedback: &[] }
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
        let references = tests
            .iter()
            .filter(|test| needs.answers && test.answer == Answer::FromReference)
            .filter_map(|test| {
                problem.setup(test).reference.as_ref().or(problem.reference.as_ref())
            });
        let checker = match &problem.checker {
            Checker::Program(checker) => Some(checker),
            Checker::Compare(_) => None,
        };
        let deciding = checker
            .into_iter()
            .chain(&problem.further_checkers)
            .chain(&problem.interactor)
            .map(|program| &program.path)
            .chain(problem.scoring.graders())
            .filter(|_| needs.checking);
        let others = references.chain(problem.validators.iter().filter(|_| needs.validating));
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

    /// How to call a checker or interactor. `title` says which.
    pub fn call<'a>(
        &'a self,
        title: &'static str,
        named: &JuryProgram,
        setup: &'a Setup,
    ) -> Result<Call<'a>> {
        let (program, limits) = (self.program(&named.path)?, jury_limits(&self.problem.limits));
        Ok(Call { title, program, protocol: named.protocol, limits, setup })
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
        let problem = self.problem;
        let valid: &[i32] = match problem.format {
            Format::Native => &[0, 42],
            Format::Kattis | Format::KattisLegacy => &[42],
            Format::Polygon => &[0],
        };
        for validator in &problem.validators {
            let names = [validator.file_name(), validator.file_stem()];
            let own = names.iter().find_map(|name| setup.args_by_validator.get((*name)?.to_str()?));
            let mut arguments =
                [&own.unwrap_or(&setup.validator_args)[..], &setup.arguments].concat();
            if validator.extension().is_some_and(|end| end == "ctd") {
                arguments.clear();
            }
            let errand = Errand {
                program: self.program(validator)?,
                arguments: &arguments,
                input: Some(input),
                limits: jury_limits(&problem.limits),
                workplace: Workplace {
                    files: setup.files.iter().collect(),
                    ..Workplace::default()
                },
            };
            if let Some(objection) = worker.validate(&errand, valid)? {
                let by = format!("{}: ", errand.program.name);
                return Ok(Some(if problem.validators.len() > 1 {
                    by + &objection
                } else {
                    objection
                }));
            }
        }
        Ok(None)
    }
}

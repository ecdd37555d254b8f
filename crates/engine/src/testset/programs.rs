//! Building the jury's programs, and submissions alongside them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_core::error::{Error, Result};
use judge_core::problem::{Answer, Input, JuryProgram, Problem, Test, TestConfig};

use super::progress::{Observer, ProgressEvent};
use crate::program::{
    BuildResult, CheckerCommand, Engine, Program, Source, jury_limits, missing_testlib_remedy,
};

/// Which of a problem's programs a job needs.
#[derive(Clone, Copy, Default)]
pub struct JuryNeeds {
    pub answers: bool,
    pub checking: bool,
    pub validating: bool,
}

/// A problem with its programs built.
pub struct JuryPrograms<'p> {
    pub problem: &'p Problem,
    programs: BTreeMap<&'p Path, Arc<Program>>,
}

impl<'p> JuryPrograms<'p> {
    /// The paths of the programs that these tests and `needs` require.
    pub fn required_paths(
        problem: &'p Problem,
        tests: &[&'p Test],
        needs: JuryNeeds,
    ) -> Vec<&'p Path> {
        let generators = tests.iter().filter_map(|test| match &test.input {
            Input::Generated { generator, .. } => Some(generator),
            Input::File(_) => None,
        });
        let references = tests
            .iter()
            .filter(|test| needs.answers && test.answer == Answer::FromReference)
            .filter_map(|test| {
                problem.test_config(test).reference.as_ref().or(problem.reference.as_ref())
            });
        let checking = problem
            .checking_programs()
            .map(|program| &program.path)
            .chain(problem.scoring.graders())
            .filter(|_| needs.checking);
        let others = references.chain(problem.validators.iter().filter(|_| needs.validating));
        let mut paths: Vec<&Path> =
            generators.chain(checking).chain(others).map(PathBuf::as_path).collect();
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

    /// Fails unless every program builds.
    pub fn build(
        engine: &Engine,
        problem: &'p Problem,
        tests: &[&'p Test],
        needs: JuryNeeds,
        observe: Observer,
    ) -> Result<Self> {
        let Builds { jury, jury_errors, .. } =
            build_all(engine, problem, tests, needs, &[], observe);
        jury_errors.into_iter().next().map_or(Ok(jury), Err)
    }

    /// The same programs, for a copy of the problem with other limits.
    pub fn with_problem<'q>(&self, problem: &'q Problem) -> JuryPrograms<'q>
    where
        'p: 'q,
    {
        JuryPrograms { problem, programs: self.programs.clone() }
    }

    pub fn program(&self, path: &Path) -> Result<&Arc<Program>> {
        self.programs.get(path).ok_or_else(|| {
            Error::machine(format!("{} was not built", self.problem.display_path(path)))
        })
    }

    /// How to call a checker or interactor. `kind` says which.
    pub(crate) fn checker_command<'a>(
        &'a self,
        kind: &'static str,
        checker: &JuryProgram,
        config: &'a TestConfig,
    ) -> Result<CheckerCommand<'a>> {
        let (program, limits) = (self.program(&checker.path)?, jury_limits(&self.problem.limits));
        let (protocol, build_config) = (checker.protocol, &self.problem.build_config);
        Ok(CheckerCommand { kind, program, protocol, limits, config, build_config })
    }
}

pub struct Builds<'p> {
    /// Without the programs that failed to build.
    pub jury: JuryPrograms<'p>,
    /// Why those failed.
    pub jury_errors: Vec<Error>,
    /// One for each source, in their order.
    pub submissions: Vec<Result<BuildResult>>,
}

/// Builds submissions and the jury's programs in one stage, so that no worker waits between them.
pub fn build_all<'p>(
    engine: &Engine,
    problem: &'p Problem,
    tests: &[&'p Test],
    needs: JuryNeeds,
    sources: &[Source],
    observe: Observer,
) -> Builds<'p> {
    enum Job<'s, 'p> {
        Submission(&'s Source),
        Jury(&'p Path),
    }
    enum Done<'p> {
        Submission(Result<BuildResult>),
        Jury(&'p Path, Result<Arc<Program>>),
    }

    let prepared = |source: &Source| source.clone().prepare_for(problem, &engine.languages);
    let prepared =
        Vec::from_iter(sources.iter().map(|it| prepared(it).unwrap_or_else(|_| it.clone())));
    let would_gain = engine.expect_builds(&prepared);
    let paths = JuryPrograms::required_paths(problem, tests, needs).into_iter().map(Job::Jury);
    let jobs = Vec::from_iter(sources.iter().map(Job::Submission).chain(paths));
    observe(ProgressEvent::Stage("compiling", jobs.len()));
    // The first that wants a precompiled header may make it, while those that do not are compiled.
    let (mut order, mut later): (Vec<_>, Vec<_>) =
        (0..jobs.len()).partition(|&index| would_gain.get(index) != Some(&true));
    order.splice(..0, later.drain(..later.len().min(1)));
    order.extend(later);
    let mut results = engine.map(&order, |worker, &index| {
        let (done, name) = match jobs[index] {
            Job::Submission(source) => {
                (Done::Submission(worker.build_submission(problem, source)), source.name.clone())
            }
            Job::Jury(path) => (
                Done::Jury(path, worker.build_jury_program(problem, path)),
                problem.display_path(path),
            ),
        };
        observe(ProgressEvent::Step(&name));
        (index, done)
    });
    results.sort_by_key(|(index, _)| *index);

    let (mut programs, mut jury_errors, mut submissions) = (Vec::new(), Vec::new(), Vec::new());
    let lacks_testlib = |error: &Error| error.remedy == Some(missing_testlib_remedy());
    for (_, done) in results {
        match done {
            Done::Submission(result) => submissions.push(result),
            Done::Jury(path, Ok(program)) => programs.push((path, program)),
            // One file cures them all, so it is asked for once.
            Done::Jury(_, Err(error))
                if lacks_testlib(&error) && jury_errors.iter().any(lacks_testlib) => {}
            Done::Jury(_, Err(error)) => jury_errors.push(error),
        }
    }
    Builds { jury: JuryPrograms::new(problem, programs), jury_errors, submissions }
}

//! Grading submissions: building them, running the tests that matter, and scoring. Never prints.

mod batch;
mod channel;
mod dialogue;
mod interactive;
mod result;
mod reuse;
mod rules;
mod schedule;
mod score;
mod solutions;
mod spool;

use std::sync::Arc;

pub use dialogue::{Dialogue, Speaker};
pub use result::{GroupResult, Judgement, TestResult};
pub use reuse::Reuse;
pub use solutions::{disagreement, skip_reason, solution_source};

use crate::error::{Error, Result};
use crate::problem::{Problem, Test};
use crate::program::{Built, Engine, Program, Source, Worker};
use crate::store::Key;
use crate::testset::{Activity, Jury, Needs, Observer, TestFiles};
use crate::verdict::Verdict;

/// Lines of dialogue that a rerun keeps to explain a failure.
const RERUN_LINES: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Run even the tests that cannot change the result.
    pub all: bool,
    /// Record up to this many of the last lines of each dialogue.
    pub transcript: Option<usize>,
    /// Run the first failed interactive test again, to show its dialogue.
    pub explain: bool,
    pub reuse: Reuse,
}

/// Tests that are ready to be run.
struct Grader<'a> {
    jury: Jury<'a>,
    tests: &'a [&'a Test],
    files: Vec<TestFiles>,
    /// For each test, a hash of all that decides a result besides the program. Empty without reuse.
    conditions: Vec<Key>,
    options: Options,
}

/// One run of a program on a test.
#[derive(Clone, Copy)]
struct Trial<'a> {
    jury: &'a Jury<'a>,
    program: &'a Program,
    test: &'a Test,
    files: &'a TestFiles,
    transcript: Option<usize>,
    cancelled: &'a dyn Fn() -> bool,
}

/// A judgement for each source, on these of the problem's tests. Whatever goes wrong is a judge error in it.
pub fn grade(
    engine: &Engine,
    problem: &Problem,
    tests: &[&Test],
    sources: &[Source],
    options: Options,
    observe: Observer,
) -> Vec<Judgement> {
    let (jury, builds) = build_all(engine, problem, tests, sources, observe);
    let programs: Vec<&Arc<Program>> = builds
        .iter()
        .filter_map(
            |built| if let Ok(Built::Program(program)) = built { Some(program) } else { None },
        )
        .collect();
    let mut graded = jury.and_then(|jury| {
        let files =
            if programs.is_empty() { Vec::new() } else { jury.prepare(engine, tests, observe)? };
        let pairs: Vec<_> =
            tests.iter().zip(&files).filter(|_| options.reuse != Reuse::Never).collect();
        let conditions = engine
            .try_map(&pairs, |_, (test, files)| reuse::conditions(engine, &jury, test, files))?;
        Ok(schedule::run_all(
            engine,
            &Grader { jury, tests, files, conditions, options },
            &programs,
            observe,
        )
        .into_iter())
    });
    let judgement = |(source, built): (&Source, &Result<Built>)| {
        let unjudged =
            |verdict, message| Judgement::unjudged(problem, tests, source, verdict, message);
        match (built, &mut graded) {
            (&Err(ref error), _) | (_, &mut Err(ref error)) => {
                unjudged(Verdict::Je, error.to_string())
            }
            (Ok(Built::Rejected(message)), _) => unjudged(Verdict::Ce, message.clone()),
            (Ok(Built::Program(_)), Ok(results)) => {
                Judgement::new(problem, tests, source, results.next().unwrap_or_default())
            }
        }
    };
    sources.iter().zip(&builds).map(judgement).collect()
}

/// Like [`grade`] for one source, on one worker, test after test. It reuses no result.
pub fn grade_on(
    worker: &mut Worker,
    problem: &Problem,
    tests: &[&Test],
    source: &Source,
    options: Options,
) -> Judgement {
    let mut attempt = || {
        let program = match build(worker, problem, source)? {
            Built::Program(program) => program,
            Built::Rejected(message) => {
                return Ok(Judgement::unjudged(problem, tests, source, Verdict::Ce, message));
            }
        };
        let paths = Jury::sources(
            problem,
            tests,
            Needs { answers: true, checking: true, validating: false },
        );
        let programs = paths
            .iter()
            .map(|path| worker.build_jury(problem, path))
            .collect::<Result<Vec<_>>>()?;
        let jury = Jury::new(problem, paths.into_iter().zip(programs));
        let files = tests.iter().map(|test| jury.files(worker, test)).collect::<Result<_>>()?;
        let grader = Grader { jury, tests, files, conditions: Vec::new(), options };
        Ok(Judgement::new(problem, tests, source, schedule::run_one(worker, &grader, &program)))
    };
    attempt().unwrap_or_else(|error: Error| {
        Judgement::unjudged(problem, tests, source, Verdict::Je, error.to_string())
    })
}

/// Builds a submission as the problem wants it built.
pub fn build(worker: &mut Worker, problem: &Problem, source: &Source) -> Result<Built> {
    worker.build(source, problem.limits.compile)
}

/// One program on one test, which need not be one of the problem's own.
pub fn run_test(
    worker: &mut Worker,
    jury: &Jury,
    program: &Program,
    test: &Test,
    files: &TestFiles,
    transcript: Option<usize>,
) -> TestResult {
    Trial { jury, program, test, files, transcript, cancelled: &|| false }.run_steadily(worker)
}

/// What the comparison or the checker says of an output. Not for interactive problems.
pub fn check_output(
    worker: &mut Worker,
    jury: &Jury,
    test: &Test,
    files: &TestFiles,
    output: &dyn crate::compare::Source,
) -> TestResult {
    let decision = batch::check(worker, jury, files, output).unwrap_or_else(Into::into);
    let problem = jury.problem;
    TestResult::new(test).decided(rules::settle_credit(
        decision,
        problem.groups[test.group].points,
        problem.has_points(),
    ))
}

/// Completes a loaded problem with what only running its programs can tell. Returns notices for the user.
pub fn settle(_engine: &Engine, _problem: &mut Problem, _observe: Observer) -> Result<Vec<String>> {
    Ok(Vec::new())
}

/// Builds the jury's programs and the submissions side by side.
fn build_all<'p>(
    engine: &Engine,
    problem: &'p Problem,
    tests: &[&'p Test],
    sources: &[Source],
    observe: Observer,
) -> (Result<Jury<'p>>, Vec<Result<Built>>) {
    let paths =
        Jury::sources(problem, tests, Needs { answers: true, checking: true, validating: false });
    let order: Vec<usize> = (0..sources.len() + paths.len()).collect();
    observe(Activity::Stage("compiling", order.len()));
    let mut builds = engine.map(&order, |worker, &index| {
        let (built, name) = match sources.get(index) {
            Some(source) => (build(worker, problem, source), source.name.clone()),
            None => {
                let path = paths[index - sources.len()];
                (worker.build_jury(problem, path).map(Built::Program), problem.describe(path))
            }
        };
        observe(Activity::Step(&name));
        built
    });
    let programs = builds.split_off(sources.len()).into_iter().map(|built| match built? {
        Built::Program(program) => Ok(program),
        Built::Rejected(message) => Err(Error::jury(message)),
    });
    let jury = programs
        .collect::<Result<Vec<_>>>()
        .map(|programs| Jury::new(problem, paths.into_iter().zip(programs)));
    (jury, builds)
}

impl Grader<'_> {
    fn trial<'t>(
        &'t self,
        program: &'t Program,
        position: usize,
        cancelled: &'t dyn Fn() -> bool,
    ) -> Trial<'t> {
        let (test, files) = (self.tests[position], &self.files[position]);
        Trial {
            jury: &self.jury,
            program,
            test,
            files,
            transcript: self.options.transcript,
            cancelled,
        }
    }

    fn run_test(
        &self,
        worker: &mut Worker,
        program: &Program,
        position: usize,
        cancelled: &dyn Fn() -> bool,
    ) -> TestResult {
        let trial = self.trial(program, position, cancelled);
        let Some(conditions) = self.conditions.get(position) else {
            return trial.run_steadily(worker);
        };
        let (key, store) = (Key::of("result", &(program.key, conditions)), &worker.engine.store);
        if self.options.reuse == Reuse::Always
            && let Some(result) = reuse::recall(store, key, trial.test)
        {
            return result;
        }
        let result = trial.run_steadily(worker);
        reuse::remember(store, key, &result, &self.jury.problem.limits);
        result
    }

    /// Adds the dialogue of a second, recorded run. Its verdict is not used.
    fn explain(
        &self,
        worker: &mut Worker,
        program: &Program,
        position: usize,
        result: &mut TestResult,
    ) {
        if self.options.explain
            && self.jury.problem.interactor.is_some()
            && result.dialogue.is_none()
            && result.verdict != Verdict::Je
        {
            let rerun =
                Trial { transcript: Some(RERUN_LINES), ..self.trial(program, position, &|| false) }
                    .run(worker);
            result.dialogue =
                rerun.dialogue.map(|dialogue| Dialogue { is_rerun: true, ..dialogue });
        }
    }
}

impl Trial<'_> {
    /// A result just over the time limit is run again alone before it stands.
    fn run_steadily(&self, worker: &mut Worker) -> TestResult {
        let mut result = self.run(worker);
        if result.is_just_over && !(self.cancelled)() {
            result = TestResult { runs: 2, ..worker.alone(|worker| self.run(worker)) };
        }
        if !result.verdict.is_accepted() {
            result.show_input(&self.files.input);
        }
        result
    }

    fn run(&self, worker: &mut Worker) -> TestResult {
        let ran = match &self.jury.problem.interactor {
            None => batch::run(worker, self),
            Some(interactor) => interactive::run(worker, self, interactor),
        };
        ran.unwrap_or_else(|error| TestResult::new(self.test).decided(error.into()))
    }

    fn conclude(&self, ran: &crate::sandbox::Captured, decision: rules::Decision) -> TestResult {
        let problem = self.jury.problem;
        let decision = rules::settle_credit(
            decision,
            problem.groups[self.test.group].points,
            problem.has_points(),
        );
        let is_just_over =
            decision.verdict == Verdict::Tle && rules::is_just_over(&ran.usage, &problem.limits);
        let mut result = TestResult {
            is_just_over,
            ..TestResult::new(self.test).measured(&ran.usage).decided(decision)
        };
        if !result.verdict.is_accepted() {
            result.show_stderr(&self.program.in_own_names(&ran.stderr.start));
        }
        result
    }
}

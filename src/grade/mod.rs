//! Grading submissions: building them, running the tests that matter, and scoring. Never prints.

mod answers;
mod batch;
mod channel;
mod dialogue;
mod interactive;
mod passes;
mod plan;
mod result;
mod reuse;
mod rules;
mod schedule;
mod score;
mod solutions;
mod spool;
mod timing;

use std::sync::Arc;

pub use dialogue::{Dialogue, Speaker};
use passes::Pass;
use plan::Plan;
pub use result::{GroupResult, Judgement, TestResult};
pub use reuse::Reuse;
pub use solutions::{disagreement, skip_reason, solution_source};

use crate::error::{Error, Result};
use crate::problem::{Problem, Setup, Test};
use crate::program::{Built, Engine, Exhibits, Feedback, Program, Source, Worker, jury_limits};
use crate::store::Key;
use crate::testset::{Activity, Jury, Needs, Observer, TestFiles};
use crate::verdict::Verdict;

/// Lines of dialogue that a rerun keeps to explain a failure.
const RERUN_LINES: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Run even the tests that cannot change the result.
    pub all: bool,
    /// Stop at the first failure that settles the verdict, whatever points are still to be had.
    pub verdict_only: bool,
    /// Record up to this many of the last lines of each dialogue.
    pub transcript: Option<usize>,
    /// Run the first failed interactive test again, to show its dialogue.
    pub explain: bool,
    pub reuse: Reuse,
}

/// Tests that are ready to be run.
struct Grader<'a> {
    jury: Jury<'a>,
    plan: &'a Plan<'a>,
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
    /// What the last pass left for the checker or interactor.
    feedback: &'a [Feedback],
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
    let plan = &Plan::new(problem, tests);
    let usual = |source: &Source| source.clone().with_usual_runtime(problem, &engine.languages);
    let sources = &Vec::from_iter(sources.iter().map(usual));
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
            &Grader { jury, plan, files, conditions, options },
            &programs,
            observe,
        )
        .into_iter())
    });
    let judgement = |(source, built): (&Source, &Result<Built>)| {
        let unjudged = |verdict, message| Judgement::unjudged(plan, source, verdict, message);
        match (built, &mut graded) {
            (&Err(ref error), _) | (_, &mut Err(ref error)) => {
                unjudged(Verdict::Je, error.to_string())
            }
            (Ok(Built::Rejected(message)), _) => unjudged(Verdict::Ce, message.clone()),
            (Ok(Built::Program(_)), Ok(results)) => match results.next() {
                Some((tally, tests)) => Judgement::new(source, tally, tests),
                None => unjudged(Verdict::Je, "it was not tested".into()),
            },
        }
    };
    sources.iter().zip(&builds).map(judgement).collect()
}

/// Like [`grade`] for one source, on one worker, test after test. It reuses no result.
pub fn grade_on(
    worker: &mut Worker,
    jury: Jury,
    tests: &[&Test],
    source: &Source,
    options: Options,
) -> Judgement {
    let problem = jury.problem;
    let plan = &Plan::new(problem, tests);
    let source = &source.clone().with_usual_runtime(problem, &worker.engine.languages);
    let attempt = || {
        let program = match build(worker, problem, source)? {
            Built::Program(program) => program,
            Built::Rejected(message) => {
                return Ok(Judgement::unjudged(plan, source, Verdict::Ce, message));
            }
        };
        let files = tests.iter().map(|test| jury.files(worker, test)).collect::<Result<_>>()?;
        let grader = Grader { jury, plan, files, conditions: Vec::new(), options };
        let (tally, results) = schedule::run_one(worker, &grader, &program);
        Ok(Judgement::new(source, tally, results))
    };
    attempt().unwrap_or_else(|error: Error| {
        Judgement::unjudged(plan, source, Verdict::Je, error.to_string())
    })
}

/// Builds a submission as the problem wants it built.
pub fn build(worker: &mut Worker, problem: &Problem, source: &Source) -> Result<Built> {
    if let Some(refusal) = source.refusal(problem) {
        return Ok(Built::Rejected(refusal));
    }
    worker.build(&*source.fitted(problem, &worker.engine.languages)?, problem.limits.compile)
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
    Trial { jury, program, test, files, feedback: &[], transcript, cancelled: &|| false }
        .run_steadily(worker)
}

/// What the comparison or the checker says of an output. Not for interactive problems.
pub fn check_output(
    worker: &mut Worker,
    jury: &Jury,
    test: &Test,
    files: &TestFiles,
    output: &dyn crate::compare::Source,
) -> TestResult {
    let setup = jury.problem.setup(test);
    let decision =
        batch::check(worker, jury, setup, files.exhibits(), output).unwrap_or_else(Into::into);
    TestResult::new(test).decided(rules::settle_credit(decision, setup.worth, jury.problem))
}

/// Completes a loaded problem with what only running its programs can tell. Returns notices for the user.
pub fn settle(engine: &Engine, problem: &mut Problem, observe: Observer) -> Result<Vec<String>> {
    answers::from_dialogues(engine, problem, observe)?;
    Ok(Vec::from_iter(problem.timing.map(|timing| timing::infer(engine, problem, timing, observe))))
}

/// Builds the jury's programs and the submissions side by side.
fn build_all<'p>(
    engine: &Engine,
    problem: &'p Problem,
    tests: &[&'p Test],
    sources: &[Source],
    observe: Observer,
) -> (Result<Jury<'p>>, Vec<Result<Built>>) {
    engine.foresee(sources);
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
        let (test, files) = (self.plan.tests[position], &self.files[position]);
        Trial {
            jury: &self.jury,
            program,
            test,
            files,
            feedback: &[],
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

    fn tally(&self, worker: &mut Worker, results: &[(usize, TestResult)]) -> score::Tally {
        let mut placed = vec![None; self.plan.tests.len()];
        results.iter().for_each(|(position, result)| placed[*position] = Some(result));
        let limits = jury_limits(&self.jury.problem.limits);
        score::tally(self.plan, &placed, &mut |(path, arguments), parts| {
            worker.consult(self.jury.program(path)?, arguments, limits, parts)
        })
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
        if !result.verdict.is_accepted() && result.input.is_none() {
            result.show_input(&self.files.input);
        }
        result
    }

    fn run(&self, worker: &mut Worker) -> TestResult {
        passes::run(worker, self)
            .unwrap_or_else(|error| TestResult::new(self.test).decided(error.into()))
    }

    fn setup(&self) -> &Setup {
        self.jury.problem.setup(self.test)
    }

    fn exhibits(&self) -> Exhibits<'_> {
        Exhibits { feedback: self.feedback, ..self.files.exhibits() }
    }

    fn conclude(&self, ran: &crate::sandbox::Captured, decision: rules::Decision) -> Pass {
        let problem = self.jury.problem;
        let mut decision = rules::settle_credit(decision, self.setup().worth, problem);
        let sequel = decision.sequel.take();
        let is_just_over =
            decision.verdict == Verdict::Tle && rules::is_just_over(&ran.usage, &problem.limits);
        let mut result = TestResult {
            is_just_over,
            ..TestResult::new(self.test).measured(&ran.usage).decided(decision)
        };
        if !result.verdict.is_accepted() {
            result.show_stderr(&self.program.in_own_names(&ran.stderr.start));
        }
        Pass { result, sequel }
    }
}

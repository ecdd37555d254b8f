//! From sources to judgements.

use judge_core::error::Result;
use judge_core::problem::{Problem, Test};
use judge_core::verdict::Verdict;
use tracing::info;

use super::hints::add_hints;
use super::job::{GradeOptions, GradingJob};
use super::judgement::Judgement;
use super::plan::TestPlan;
use super::rules::Decision;
use super::{output_only, reuse, schedule};
use crate::program::{BuildResult, Engine, Source, Worker};
use crate::result_cache::Reuse;
use crate::testset::{Builds, JuryNeeds, JuryPrograms, Observer, build_all};

/// A judgement for each source, on these of the problem's tests. Any failure becomes a judge error.
pub fn grade(
    engine: &Engine,
    problem: &Problem,
    tests: &[&Test],
    sources: &[Source],
    options: GradeOptions,
    observe: Observer,
) -> Vec<Judgement> {
    let (outputs, programs): (Vec<_>, Vec<_>) = sources.iter().partition(|it| it.is_outputs());
    let mut outputs = output_only::grade(engine, problem, tests, &outputs, observe).into_iter();
    let mut programs =
        grade_programs(engine, problem, tests, &programs, options, observe).into_iter();
    sources
        .iter()
        .filter_map(|it| if it.is_outputs() { outputs.next() } else { programs.next() })
        .collect()
}

fn grade_programs(
    engine: &Engine,
    problem: &Problem,
    tests: &[&Test],
    sources: &[&Source],
    options: GradeOptions,
    observe: Observer,
) -> Vec<Judgement> {
    if sources.is_empty() {
        return Vec::new();
    }
    let plan = &TestPlan::new(problem, tests);
    let with_runtime =
        |source: &Source| source.clone().with_problem_runtime(problem, &engine.languages);
    let sources = &Vec::from_iter(sources.iter().copied().map(with_runtime));
    let needs = JuryNeeds { answers: true, checking: true, validating: false };
    let Builds { jury, jury_errors, submissions } =
        build_all(engine, problem, tests, needs, sources, observe);
    let programs = Vec::from_iter(submissions.iter().filter_map(|build| match build {
        Ok(BuildResult::Program(program)) => Some(program),
        _ => None,
    }));
    let mut graded = jury_errors.into_iter().next().map_or(Ok(jury), Err).and_then(|jury| {
        let files = if programs.is_empty() {
            Vec::new()
        } else {
            jury.prepare_tests(engine, tests, observe)?
        };
        let reusable =
            Vec::from_iter(tests.iter().zip(&files).filter(|_| options.reuse != Reuse::Never));
        let test_keys = engine.try_map(&reusable, |_, (test, files)| {
            reuse::test_key(&engine.cache, &jury, test, files)
        })?;
        let job = GradingJob { jury, plan, files, test_keys, options };
        Ok(schedule::run_all(engine, &job, &programs, observe).into_iter())
    });
    let judgement = |(source, build): (&Source, Result<BuildResult>)| {
        let decision = match (build, &mut graded) {
            (Err(error), _) => error.into(),
            (_, Err(error)) => error.clone().into(),
            (Ok(BuildResult::CompileError(message)), _) => Decision::new(Verdict::Ce, message),
            (Ok(BuildResult::Program(_)), Ok(results)) => match results.next() {
                Some((summary, tests)) => return Judgement::new(source, summary, tests),
                None => Decision::new(Verdict::Je, "it was not tested"),
            },
        };
        Judgement::without_tests(plan, source, decision)
    };
    let judgements = sources.iter().zip(submissions).map(judgement).zip(sources);
    judgements.map(|(judgement, source)| finish(problem, source, judgement)).collect()
}

/// Like [`grade`] for one source, on this worker and on idle cores. It reuses no result.
pub fn grade_on_worker(
    worker: &mut Worker,
    jury: JuryPrograms,
    tests: &[&Test],
    source: &Source,
    options: GradeOptions,
) -> Judgement {
    if source.is_outputs() {
        return output_only::grade_on_worker(worker, &jury, tests, source);
    }
    let problem = jury.problem;
    let plan = &TestPlan::new(problem, tests);
    let source = &source.clone().with_problem_runtime(problem, &worker.engine.languages);
    let attempt = || -> Result<Judgement> {
        let program = match worker.build_submission(problem, source)? {
            BuildResult::Program(program) => program,
            BuildResult::CompileError(message) => {
                return Ok(Judgement::without_tests(
                    plan,
                    source,
                    Decision::new(Verdict::Ce, message),
                ));
            }
        };
        let files =
            tests.iter().map(|test| jury.prepare_test(worker, test)).collect::<Result<_>>()?;
        let job = GradingJob { jury, plan, files, test_keys: Vec::new(), options };
        let (summary, results) = schedule::run_one(worker, &job, &program);
        Ok(Judgement::new(source, summary, results))
    };
    let judgement =
        attempt().unwrap_or_else(|error| Judgement::without_tests(plan, source, error.into()));
    finish(problem, source, judgement)
}

fn finish(problem: &Problem, source: &Source, mut judgement: Judgement) -> Judgement {
    add_hints(problem, source, &mut judgement);
    let Judgement { source, verdict, score, .. } = &judgement;
    info!(?source, %verdict, %score, "graded");
    judgement
}

//! When a test's result may be reused: what it depends on, and whether it is reproducible.

use std::path::Path;
use std::time::Duration;

use judge_core::cache::{Cache, Key};
use judge_core::error::{Error, Result};
use judge_core::problem::{Checker, CheckerScore, JuryProgram, Limits, TaskType, Test};
use judge_core::sync::lock;
use judge_core::verdict::Verdict;

use super::result::TestResult;
use super::test_run::TestRun;
use crate::program::Engine;
use crate::testset::{JuryPrograms, TestFiles};

/// A measurement within this share of its limit could fall on the other side next time.
const NEAR_LIMIT_MARGIN: f64 = 0.2;

/// A hash of all that decides a test's result, apart from the program and its limits.
pub fn test_key(cache: &Cache, jury: &JuryPrograms, test: &Test, files: &TestFiles) -> Result<Key> {
    let (problem, config) = (jury.problem, jury.problem.test_config(test));
    let content =
        |path: &Path| cache.content_hash(path).map_err(|cause| Error::unreadable(path, &cause));
    let program = |named: &JuryProgram| Ok((jury.program(&named.path)?.key, named.protocol));
    let (comparison, checker) = match &problem.checker {
        Checker::Compare(comparison) => (Some(config.comparison.unwrap_or(*comparison)), None),
        Checker::Program(checker) => (None, Some(checker)),
    };
    let programs = |named: &mut dyn Iterator<Item = &JuryProgram>| {
        named.map(program).collect::<Result<Vec<_>>>()
    };
    let checkers = programs(&mut checker.into_iter().chain(&problem.extra_checkers))?;
    let interactor = programs(&mut problem.task_type.interactor().into_iter())?;
    // Where a test's points cannot change its result, all groups that have the test share one
    // result.
    let is_capped =
        matches!(config.points.checker_score, CheckerScore::Partial | CheckerScore::AllOrNothing)
            && !(checkers.is_empty() && interactor.is_empty());
    let points = (
        config.points.checker_score,
        is_capped.then_some(config.points.accepted),
        config.testlib_points,
    );
    let workdir_files = problem
        .build_config
        .includes
        .iter()
        .flat_map(|(id, files)| files.iter().map(move |it| (id.as_str(), it)));
    let workdir_files = workdir_files
        .chain(config.files.iter().map(|file| ("", file)))
        .map(|(language, file)| Ok((language, &file.name, content(&file.path)?)))
        .collect::<Result<Vec<_>>>()?;
    let data = (content(&files.input)?, content(&files.answer)?, workdir_files, &config.arguments);
    let runs = match &problem.task_type {
        TaskType::Communication(task) => Key::new("copies", &(task.copies, task.solution_io)),
        TaskType::RunTwice(task) => Key::new("run twice", &task.is_second_interactive),
        TaskType::TwoSteps => Key::new("two steps", &()),
        TaskType::Batch | TaskType::Interactive(_) | TaskType::OutputOnly => {
            Key::new("one run", &())
        }
    };
    let running = (runs, problem.max_passes, problem.submission_io_files());
    let told = (
        &config.checker_args,
        problem.checks_manager_output,
        problem.build_config.checker_sees_submission,
    );
    let checking = (comparison, checkers, interactor, told, points);

    Ok(Key::new("test", &(data, running, checking)))
}

/// Whether another run would surely give the same verdict.
pub fn is_reproducible(result: &TestResult, limits: &Limits) -> bool {
    let is_near = |share: f64| (share - 1.0).abs() < NEAR_LIMIT_MARGIN;
    // A program is stopped as soon as it passes the memory or wall limit, so those always look
    // near.
    // The memory of several copies adds up, so any of them may be near when the sum is far over.
    let near_memory = result.verdict != Verdict::Mle
        && is_near((result.memory as f64 / limits.memory as f64).min(1.0));
    let near_wall =
        result.verdict != Verdict::Tle && is_near(result.wall.div_duration_f64(limits.wall()));
    result.verdict != Verdict::Je
        && !result.needs_rerun()
        && !is_near(result.cpu.div_duration_f64(limits.time))
        && !near_memory
        && !near_wall
}

/// The place of a run that this process made to infer a time limit. If it passed, and is well within
/// that limit, it stands for a run under it.
pub struct TimedRun<'e> {
    engine: &'e Engine,
    key: Key,
    limits: Limits,
}

impl<'e> TimedRun<'e> {
    pub fn new(engine: &'e Engine, run: &TestRun, test_key: Key) -> Self {
        let limits = run.limits();
        let other_limits = Limits { time: Duration::ZERO, wall: None, ..limits };
        let recorded = (run.transcript_lines, run.long_excerpts);
        let key = Key::new("timed run", &(run.program.key, test_key, other_limits, recorded));
        Self { engine, key, limits }
    }

    pub fn keep(&self, result: &TestResult) {
        if let (true, Ok(saved)) = (result.verdict.is_accepted(), serde_json::to_vec(result)) {
            lock(&self.engine.timed_runs).insert(self.key, saved);
        }
    }

    pub fn take(&self) -> Option<TestResult> {
        let saved = lock(&self.engine.timed_runs).remove(&self.key)?;
        serde_json::from_slice(&saved).ok().filter(|result: &TestResult| {
            result.cpu < self.limits.time
                && result.wall < self.limits.wall()
                && is_reproducible(result, &self.limits)
        })
    }
}

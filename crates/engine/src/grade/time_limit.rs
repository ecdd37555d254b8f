//! Inferring a time limit from the run times of the jury's solutions.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use judge_core::cache::{FileStamp, Key};
use judge_core::problem::{Input, Limits, Problem, Solution, Test, TimeLimitRule};
use judge_core::sync::lock;
use judge_core::verdict::Verdict;
use judge_core::{text, units};

use super::job::GradeOptions;
use super::judgement::Judgement;
use super::result::TestResult;
use super::solutions::solution_source;
use super::submissions::grade;
use crate::program::{Engine, Source};
use crate::result_cache::{ResultCache, Reuse};
use crate::testset::{JuryNeeds, JuryPrograms, Observer};

/// The time limit while the solutions are being timed.
const MEASURING_TIME_LIMIT: Duration = Duration::from_secs(60);
/// DOMjudge's default.
const FALLBACK_TIME_LIMIT: Duration = Duration::from_secs(10);

struct TimedSolution<'p> {
    source: Source,
    tests: Vec<&'p Test>,
}

/// Sets the time limit, and returns the notice that says so.
pub fn infer_time_limit(
    engine: &Engine,
    problem: &mut Problem,
    rule: TimeLimitRule,
    reuse: Reuse,
    observe: Observer,
) -> String {
    problem.set_time_limit(MEASURING_TIME_LIMIT);
    // The jury's solutions read and write where the problem itself says.
    let io_files_override = problem.io_files_override.take();
    // A contest's time factors multiply the limit, and do not change how it is found.
    let time_factors = std::mem::take(&mut problem.time_factors);
    let slowest = slowest_run(engine, problem, reuse, observe);
    (problem.io_files_override, problem.time_factors) = (io_files_override, time_factors);
    let (limit, why) = match slowest {
        Some((name, time)) => (
            limit_for(time, rule),
            format!("{} times the {} of {name}, rounded up", rule.factor, units::time(time)),
        ),
        None => (FALLBACK_TIME_LIMIT, "no solution could be timed".into()),
    };
    problem.set_time_limit(limit);
    format!("{} gives no time limit, so it is {}: {why}", problem.id, units::time(limit))
}

fn timing_options() -> GradeOptions {
    GradeOptions { is_timing: true, reuse: Reuse::Refresh, ..GradeOptions::default() }
}

fn limit_for(slowest: Duration, rule: TimeLimitRule) -> Duration {
    let steps = (slowest.div_duration_f64(rule.resolution) * rule.factor).ceil().max(1.0);
    Duration::from_secs_f64(
        (steps * rule.resolution.as_secs_f64()).min(*Limits::SECONDS_RANGE.end()),
    )
}

fn timed_solutions<'p>(engine: &Engine, problem: &'p Problem) -> Vec<TimedSolution<'p>> {
    problem
        .solutions
        .iter()
        .filter_map(|solution| timed_solution(engine, problem, solution))
        .collect()
}

fn slowest_run(
    engine: &Engine,
    problem: &Problem,
    reuse: Reuse,
    observe: Observer,
) -> Option<(String, Duration)> {
    let solutions = timed_solutions(engine, problem);
    let results = ResultCache::new(engine, reuse);
    let fingerprints =
        Vec::from_iter(solutions.iter().map(|solution| solution.fingerprint(engine, problem)));
    let entry = results.entry("slowest run", &(fingerprints, jury_fingerprints(engine, problem)));
    if let Some(slowest) = entry.get() {
        return Some(slowest);
    }
    lock(&engine.timed_runs).clear();
    let (mut runs, mut is_reliable) = (Vec::new(), true);
    for batch in solutions
        .chunk_by(|a, b| a.tests.iter().map(|it| &it.name).eq(b.tests.iter().map(|it| &it.name)))
    {
        let sources: Vec<Source> = batch.iter().map(|solution| solution.source.clone()).collect();
        let options = timing_options();
        let judgements = grade(engine, problem, &batch[0].tests, &sources, options, observe);
        for (solution, mut judgement) in batch.iter().zip(judgements) {
            solution.run_skipped_tests(engine, problem, &mut judgement, observe);
            is_reliable &= !judgement.has_judge_error();
            // A run that times out tells nothing about how long the problem takes.
            let ended = judgement.tests.iter().filter(|test| test.verdict != Verdict::Tle);
            let name = text::clip(judgement.source.as_bytes(), 200);
            runs.extend(ended.map(|test| test.cpu).max().map(|time| (name, time)));
        }
    }
    let slowest = runs.into_iter().max_by_key(|(_, time)| *time);
    entry.set(slowest.as_ref().filter(|_| is_reliable));
    slowest
}

/// The sources of the generators and the interactor, which decide how much a solution has to do.
fn jury_fingerprints(engine: &Engine, problem: &Problem) -> Vec<Option<Key>> {
    let tests = Vec::from_iter(&problem.tests);
    let mut paths = JuryPrograms::required_paths(problem, &tests, JuryNeeds::default());
    paths.extend(problem.task_type.interactor().map(|interactor| interactor.path.as_path()));
    let sources = paths.into_iter().map(|path| Source::from_jury_program(engine, problem, path));
    sources.map(|source| source.ok().map(|source| source.fingerprint())).collect()
}

/// The solution and its tests, if the limit must leave room for it and it can run here.
fn timed_solution<'p>(
    engine: &Engine,
    problem: &'p Problem,
    solution: &Solution,
) -> Option<TimedSolution<'p>> {
    let expectations: Vec<_> =
        solution.expectations.iter().filter(|expectation| expectation.affects_time_limit).collect();
    let mut seen = HashSet::new();
    // Groups share tests through links.
    let mut is_new = |test: &Test| match &test.input {
        Input::File(path) => {
            seen.insert((path.canonicalize().ok(), problem.test_config(test).arguments.clone()))
        }
        Input::Generated { .. } => true,
    };
    let covered =
        problem.tests.iter().filter(|test| expectations.iter().any(|it| it.covers(&test.name)));
    let tests: Vec<&Test> = covered.filter(|test| is_new(test)).collect();
    tests.first()?;
    let source = solution_source(problem, solution, &engine.languages).ok()?;
    engine.toolchain(&source.language).ok()?;
    Some(TimedSolution { source, tests })
}

impl TimedSolution<'_> {
    /// Runs the tests that were skipped after a failure, a few at a time, and stops at a timeout.
    fn run_skipped_tests(
        &self,
        engine: &Engine,
        problem: &Problem,
        so_far: &mut Judgement,
        observe: Observer,
    ) {
        let done: HashSet<String> = so_far.tests.iter().map(|test| test.name.clone()).collect();
        let mut rest = self.tests.clone();
        rest.retain(|test| !done.is_empty() && !done.contains(&test.name));
        let is_last = |test: &TestResult| matches!(test.verdict, Verdict::Tle | Verdict::Je);
        for tests in rest.chunks(2 * engine.worker_count()) {
            if so_far.tests.iter().any(is_last) {
                return;
            }
            let (sources, options) = (
                std::slice::from_ref(&self.source),
                GradeOptions { all: true, ..timing_options() },
            );
            let judged = grade(engine, problem, tests, sources, options, observe);
            so_far.tests.extend(judged.into_iter().flat_map(|judgement| judgement.tests));
        }
    }

    fn fingerprint(&self, engine: &Engine, problem: &Problem) -> Key {
        let file_key = |path: &Path| {
            if path.starts_with(engine.cache.root()) {
                Key::new("stored", &path.as_os_str())
            } else {
                Key::new("file", &FileStamp::read(path))
            }
        };
        let test_key = |test: &&Test| {
            let input = match &test.input {
                Input::File(path) => file_key(path),
                Input::Generated { generator, arguments, .. } => {
                    Key::new("generated", &(problem.display_path(generator), arguments))
                }
            };
            let config = problem.test_config(test);
            let files = Vec::from_iter(config.files.iter().map(|file| file_key(&file.path)));
            Key::new("test", &(&test.name, input, files, &config.arguments, &config.checker_args))
        };
        let tests: Vec<Key> = self.tests.iter().map(test_key).collect();
        // As it is compiled: with the problem's driver, constants and flags.
        let built = self.source.clone().prepare_for(problem, &engine.languages);
        let built = built.as_ref().unwrap_or(&self.source);
        let toolchain = engine.toolchain(&built.language).ok().map(|it| it.fingerprint);
        let source = (&self.source.name, built.fingerprint(), &*built.language);
        Key::new("timed solution", &(source, toolchain, tests))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_least_multiple_that_leaves_room() {
        let limit = |slowest, factor, resolution| {
            let rule = TimeLimitRule { factor, resolution: Duration::from_millis(resolution) };
            limit_for(Duration::from_millis(slowest), rule).as_millis()
        };
        assert_eq!(
            [limit(0, 5.0, 1000), limit(200, 5.0, 1000), limit(201, 5.0, 1000)],
            [1000, 1000, 2000]
        );
        assert_eq!(limit(130, 2.0, 250), 500);
    }
}

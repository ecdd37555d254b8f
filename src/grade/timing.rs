//! Inferring a time limit from the jury's solutions, once.

use std::collections::HashSet;
use std::time::Duration;

use super::{Judgement, Options, TestResult, grade, solution_source};
use crate::problem::{Input, Limits, Problem, Solution, Test, Timing};
use crate::program::{Engine, Source};
use crate::store::{Key, Stamp};
use crate::testset::Observer;
use crate::verdict::Verdict;
use crate::{text, units};

/// The time limit while the solutions are being timed.
const AMPLE: Duration = Duration::from_secs(60);
/// DOMjudge's default.
const FALLBACK: Duration = Duration::from_secs(10);

struct Pacer<'p> {
    source: Source,
    tests: Vec<&'p Test>,
}

/// Sets the time limit, and returns the notice that says so.
pub fn infer(engine: &Engine, problem: &mut Problem, timing: Timing, observe: Observer) -> String {
    problem.set_time_limit(AMPLE);
    let slowest = slowest_run(engine, problem, observe);
    let (limit, why) = match slowest {
        Some((name, time)) => (
            limit_for(time, timing),
            format!("{} times the {} of {name}, rounded up", timing.factor, units::time(time)),
        ),
        None => (FALLBACK, "no solution could be timed".into()),
    };
    problem.set_time_limit(limit);
    format!("{} gives no time limit, so it is {}: {why}", problem.id, units::time(limit))
}

fn limit_for(slowest: Duration, timing: Timing) -> Duration {
    let steps = (slowest.div_duration_f64(timing.resolution) * timing.factor).ceil().max(1.0);
    Duration::from_secs_f64((steps * timing.resolution.as_secs_f64()).min(*Limits::SECONDS.end()))
}

impl Timing {
    /// Has the problem's solutions timed anew when its limit is next inferred.
    pub fn forget(self, engine: &Engine, problem: &Problem) {
        let key = key(engine, &pacers(engine, problem));
        if engine.store.exists(key) {
            _ = engine.store.write(key, b"");
        }
    }
}

fn pacers<'p>(engine: &Engine, problem: &'p Problem) -> Vec<Pacer<'p>> {
    problem.solutions.iter().filter_map(|solution| pacer(engine, problem, solution)).collect()
}

fn key(engine: &Engine, pacers: &[Pacer]) -> Key {
    Key::of("slowest run", &Vec::from_iter(pacers.iter().map(|it| it.identity(engine))))
}

fn slowest_run(
    engine: &Engine,
    problem: &Problem,
    observe: Observer,
) -> Option<(String, Duration)> {
    let pacers = pacers(engine, problem);
    let key = key(engine, &pacers);
    if let Some(known) = engine.store.read(key).and_then(|kept| serde_json::from_slice(&kept).ok())
    {
        return known;
    }
    let (mut runs, mut is_sound) = (Vec::new(), true);
    for alike in pacers
        .chunk_by(|a, b| a.tests.iter().map(|it| &it.name).eq(b.tests.iter().map(|it| &it.name)))
    {
        let sources: Vec<Source> = alike.iter().map(|pacer| pacer.source.clone()).collect();
        let options = Options::default();
        let judgements = grade(engine, problem, &alike[0].tests, &sources, options, observe);
        for (pacer, mut judgement) in alike.iter().zip(judgements) {
            pacer.finish(engine, problem, &mut judgement, observe);
            is_sound &= !judgement.has_judge_error();
            // One that never ends tells nothing about how long the problem takes.
            let ended = judgement.tests.iter().filter(|test| test.verdict != Verdict::Tle);
            let name = text::clip(judgement.source.as_bytes(), 200);
            runs.extend(ended.map(|test| test.cpu).max().map(|time| (name, time)));
        }
    }
    let slowest = runs.into_iter().max_by_key(|(_, time)| *time);
    if is_sound && slowest.is_some() {
        // Failing to remember only costs time.
        _ = serde_json::to_vec(&slowest).map(|bytes| engine.store.write(key, &bytes));
    }
    slowest
}

/// The solution and its tests, if the limit must leave room for it and it can run here.
fn pacer<'p>(engine: &Engine, problem: &'p Problem, solution: &Solution) -> Option<Pacer<'p>> {
    let demands: Vec<_> = solution.demands.iter().filter(|demand| demand.bounds_time).collect();
    let mut seen = HashSet::new();
    // Groups share tests through links.
    let mut is_new = |test: &Test| match &test.input {
        Input::File(path) => {
            seen.insert((path.canonicalize().ok(), problem.setup(test).arguments.clone()))
        }
        Input::Generated { .. } => true,
    };
    let covered =
        problem.tests.iter().filter(|test| demands.iter().any(|it| it.covers(&test.name)));
    let tests: Vec<&Test> = covered.filter(|test| is_new(test)).collect();
    tests.first()?;
    let source = solution_source(problem, solution, &engine.languages).ok()?;
    engine.toolchain(&source.language).ok()?;
    Some(Pacer { source, tests })
}

impl Pacer<'_> {
    /// Adds the tests that a failure had it skip, a few at a time, since a timeout ends it.
    fn finish(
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
        for some in rest.chunks(2 * engine.workers()) {
            if so_far.tests.iter().any(is_last) {
                return;
            }
            let (sources, options) =
                (std::slice::from_ref(&self.source), Options { all: true, ..Options::default() });
            let judged = grade(engine, problem, some, sources, options, observe);
            so_far.tests.extend(judged.into_iter().flat_map(|judgement| judgement.tests));
        }
    }

    fn identity(&self, engine: &Engine) -> Key {
        let of_test = |test: &&Test| match &test.input {
            Input::File(path) if path.starts_with(engine.store.root()) => Key::of("stored", path),
            Input::File(path) => Key::of("file", &(&test.name, Stamp::of(path))),
            Input::Generated { generator, arguments, .. } => {
                Key::of("generated", &(&test.name, Stamp::of(generator), arguments))
            }
        };
        let tests: Vec<Key> = self.tests.iter().map(of_test).collect();
        let toolchain = engine.toolchain(&self.source.language).ok().map(|it| it.identity);
        let source = (&self.source.name, self.source.fingerprint(), &*self.source.language);
        Key::of("pacer", &(source, toolchain, tests))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_least_multiple_that_leaves_room() {
        let limit = |slowest, factor, resolution| {
            let timing = Timing { factor, resolution: Duration::from_millis(resolution) };
            limit_for(Duration::from_millis(slowest), timing).as_millis()
        };
        assert_eq!(
            [limit(0, 5.0, 1000), limit(200, 5.0, 1000), limit(201, 5.0, 1000)],
            [1000, 1000, 2000]
        );
        assert_eq!(limit(130, 2.0, 250), 500);
    }
}

//! Whether the time limit lies well clear of both the accepted and the too-slow solutions.

use std::collections::HashSet;
use std::time::Duration;

use judge_core::finding::Finding;
use judge_core::problem::Test;
use judge_core::units;
use judge_core::verdict::Verdict;
use judge_engine::grade;

use super::findings::warning;
use super::solutions::{GradedSolution, must_time_out};
use super::verifier::Verifier;

/// How many times the limit an accepted solution may run, to learn what limit it needs.
const RERUN_LIMIT_FACTOR: u32 = 4;

/// A solution's longest CPU time.
#[derive(Clone)]
pub struct SlowestRun {
    pub solution: String,
    pub test: String,
    pub time: Duration,
    /// It was stopped, so it needs more than that.
    pub was_killed: bool,
    /// The time factor of the solution's language.
    pub factor: f64,
}

impl SlowestRun {
    /// The problem's time limit under which it would just finish.
    fn base_time(&self) -> Duration {
        self.time.div_f64(self.factor)
    }

    pub fn describe_time(&self) -> String {
        format!("{}{}", if self.was_killed { "over " } else { "" }, units::time(self.time))
    }
}

#[derive(Default)]
pub struct TimeMargins {
    pub slowest_accepted: Option<SlowestRun>,
    pub fastest_too_slow: Option<SlowestRun>,
    /// Present when the limit is too near either.
    pub suggestion: Option<Duration>,
}

pub fn measure(verifier: &Verifier, solutions: &[GradedSolution]) -> TimeMargins {
    let limit = verifier.problem().limits.time;
    let slowest_runs = |wanted: fn(&GradedSolution) -> bool, rerun_limit| {
        solutions
            .iter()
            .filter(move |graded| wanted(graded))
            .filter_map(move |graded| slowest_run(verifier, graded, rerun_limit))
    };
    let slowest_accepted =
        slowest_runs(|graded| graded.solution.must_pass(), limit * RERUN_LIMIT_FACTOR)
            .filter(|run| !run.was_killed)
            .max_by_key(SlowestRun::base_time);
    let min = slowest_accepted
        .as_ref()
        .map_or(0.0, |run| run.base_time().as_secs_f64() * TimeMargins::ACCEPTED_MARGIN);
    // Rounded, so that the runs under it can be reused.
    let wanted = limit.max(Duration::from_secs_f64(round(min, 1, f64::ceil)));
    let is_too_slow = |graded: &GradedSolution| {
        must_time_out(&graded.solution) && graded.judgement.verdict == Verdict::Tle
    };
    let fastest_too_slow = slowest_runs(is_too_slow, wanted.mul_f64(TimeMargins::TOO_SLOW_MARGIN))
        .min_by_key(SlowestRun::base_time);
    let mut timing = TimeMargins { slowest_accepted, fastest_too_slow, suggestion: None };
    timing.suggestion = timing.suggest(limit);
    timing
}

/// The tests that timed out are run again, with `rerun_limit` as the problem's time limit.
fn slowest_run(
    verifier: &Verifier,
    graded: &GradedSolution,
    rerun_limit: Duration,
) -> Option<SlowestRun> {
    let language = &graded.judgement.language;
    let run = |test: &grade::TestResult, time, was_killed| SlowestRun {
        solution: graded.solution.name.clone(),
        test: test.name.clone(),
        time,
        was_killed,
        factor: verifier.problem().time_factors.get(language),
    };
    let mut problem = verifier.problem().clone();
    let timed_out = Vec::from_iter(graded.failures().filter(|test| test.verdict == Verdict::Tle));
    if timed_out.is_empty() {
        return graded.slowest_test().map(|test| run(test, test.cpu, false));
    }
    // One that sleeps or waits for ever says nothing about the limit.
    if timed_out.iter().any(|test| test.cpu <= problem.limits_for(language).time) {
        return None;
    }
    problem.set_time_limit(rerun_limit);
    let in_time = graded.judgement.tests.iter().filter(|test| test.verdict != Verdict::Tle);
    let mut timed: HashSet<String> = in_time.map(|test| test.name.clone()).collect();
    // The first test that timed out is usually enough.
    let mut next: Vec<&Test> =
        problem.tests.iter().filter(|test| test.name == timed_out[0].name).collect();
    let mut worst: Option<SlowestRun> = None;
    while !next.is_empty() {
        let (sources, options) =
            (std::slice::from_ref(&graded.source), verifier.grade_options(false));
        let results =
            grade::grade(verifier.engine, &problem, &next, sources, options, verifier.observe)
                .pop()?
                .tests;
        if let Some(test) = results.iter().find(|test| test.verdict == Verdict::Tle) {
            return Some(run(test, problem.limits_for(language).time, true));
        }
        let slowest = results.iter().max_by_key(|test| test.cpu)?;
        worst = worst.filter(|worst| worst.time >= slowest.cpu).or(Some(run(
            slowest,
            slowest.cpu,
            false,
        )));
        timed.extend(results.into_iter().map(|test| test.name));
        next = problem.tests.iter().filter(|test| !timed.contains(&test.name)).collect();
    }
    worst
}

/// To this many significant digits, and whole milliseconds.
fn round(seconds: f64, digits: i32, direction: fn(f64) -> f64) -> f64 {
    let milliseconds = (seconds * 1e3).max(1.0);
    let step = 10f64.powi((milliseconds.log10().floor() as i32 + 1 - digits).max(0));
    direction(milliseconds / step) * step / 1e3
}

impl TimeMargins {
    /// The limit should be this many times what the slowest accepted solution takes.
    pub const ACCEPTED_MARGIN: f64 = 2.0;
    /// A too-slow solution should take this many times the limit.
    pub const TOO_SLOW_MARGIN: f64 = 1.5;

    /// The least and the greatest limit that keep both margins, in seconds.
    fn safe_range(&self) -> (f64, f64) {
        let finished = self.fastest_too_slow.as_ref().filter(|run| !run.was_killed);
        // In whole microseconds, so that 1.2 s ÷ 1.5 is 0.8 s and not slightly less.
        let scaled = |run: &SlowestRun, by: f64| {
            (run.time.as_micros() as f64 * by / run.factor).round() / 1e6
        };
        (
            self.slowest_accepted.as_ref().map_or(0.0, |run| scaled(run, Self::ACCEPTED_MARGIN)),
            finished.map_or(f64::INFINITY, |run| scaled(run, 1.0 / Self::TOO_SLOW_MARGIN)),
        )
    }

    /// The nearest round limit with both margins; failing that, one that divides the room between
    /// them.
    fn suggest(&self, limit: Duration) -> Option<Duration> {
        let (limit, (min, max)) = (limit.as_secs_f64(), self.safe_range());
        let fits = |seconds: &f64| (min..=max).contains(seconds);
        if fits(&limit) {
            return None;
        }
        let nearest = |digits| {
            if limit < min { round(min, digits, f64::ceil) } else { round(max, digits, f64::floor) }
        };
        let midway = || {
            round((min * max * Self::TOO_SLOW_MARGIN / Self::ACCEPTED_MARGIN).sqrt(), 2, f64::round)
        };
        let seconds = (1..=3).map(nearest).find(fits).unwrap_or_else(midway);
        Some(Duration::from_millis((seconds * 1e3).round() as u64))
    }

    pub(super) fn findings(&self, limit: Duration) -> Vec<Finding> {
        let Some(suggestion) = self.suggestion else { return Vec::new() };
        let (min, max) = self.safe_range();
        let remedy = if min <= max {
            format!("set the time limit to {}", units::time(suggestion))
        } else {
            format!(
                "no limit leaves room on both sides ({} lies midway): add tests that set these solutions further apart",
                units::time(suggestion)
            )
        };
        let reason = |run: &Option<SlowestRun>, side: &str, seconds: f64, why: String| {
            let Some(run) = run else { return String::new() };
            let takes = format!("\n{} takes {} on {}", run.solution, run.describe_time(), run.test);
            let why = if run.factor == 1.0 {
                why
            } else {
                format!("{why}, ÷ its time factor of {}", run.factor)
            };
            Duration::try_from_secs_f64(seconds).map_or(takes.clone(), |limit| {
                format!("{takes}, so the limit should be at {side} {} ({why})", units::time(limit))
            })
        };
        let reasons = reason(
            &self.slowest_accepted,
            "least",
            min,
            format!("that × {}", Self::ACCEPTED_MARGIN),
        ) + &reason(
            &self.fastest_too_slow,
            "most",
            max,
            format!("that ÷ {}", Self::TOO_SLOW_MARGIN),
        );
        let sides = [
            (limit.as_secs_f64() < min, "time-limit-tight", "the slowest accepted"),
            (limit.as_secs_f64() > max, "time-limit-loose", "the fastest too-slow"),
        ];
        let finding = |(_, code, side)| {
            let what = format!(
                "the time limit of {} is too near {side} solution{reasons}",
                units::time(limit)
            );
            warning(code, what, &remedy)
        };
        sides.into_iter().filter(|(is_near, ..)| *is_near).map(finding).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All in milliseconds.
    fn suggested(accepted: u64, too_slow: Option<u64>, limit: u64) -> Option<u128> {
        let run = |time| SlowestRun {
            solution: String::new(),
            test: String::new(),
            time: Duration::from_millis(time),
            was_killed: false,
            factor: 1.0,
        };
        let timing = TimeMargins {
            slowest_accepted: Some(run(accepted)),
            fastest_too_slow: too_slow.map(run),
            suggestion: None,
        };
        timing.suggest(Duration::from_millis(limit)).map(|limit| limit.as_millis())
    }

    #[test]
    fn a_limit_with_both_margins_stays() {
        assert_eq!(suggested(500, Some(1500), 1000), None);
    }

    #[test]
    fn a_suggestion_is_as_round_as_the_margins_allow() {
        assert_eq!(suggested(730, None, 1000), Some(2000));
        assert_eq!(suggested(730, Some(2500), 1000), Some(1500));
        assert_eq!(suggested(10, Some(1200), 1000), Some(800));
    }

    #[test]
    fn a_time_factor_lowers_the_limit_that_a_solution_needs() {
        let suggested = |factor| {
            let (solution, test, time) = (String::new(), String::new(), Duration::from_secs(3));
            let run = SlowestRun { solution, test, time, was_killed: false, factor };
            let timing = TimeMargins { slowest_accepted: Some(run), ..TimeMargins::default() };
            timing.suggest(Duration::from_secs(1)).map(|limit| limit.as_secs())
        };
        assert_eq!([1.0, 3.0, 6.0].map(suggested), [Some(6), Some(2), None]);
    }

    #[test]
    fn without_room_for_both_margins_the_suggestion_lies_midway() {
        assert_eq!(suggested(800, Some(1250), 1200), Some(1000));
    }
}

//! Whether the time limit lies well clear of both the accepted and the too-slow solutions.

use std::collections::HashSet;
use std::time::Duration;

use super::auditor::Auditor;
use super::solutions::{Graded, must_pass, must_time_out};
use super::{Finding, warning};
use crate::grade;
use crate::problem::Test;
use crate::units;
use crate::verdict::Verdict;

/// How many times the limit an accepted solution may run, to learn what limit it needs.
const PATIENCE: u32 = 4;

/// A solution's longest CPU time.
#[derive(Clone)]
pub struct Bound {
    pub solution: String,
    pub test: String,
    pub time: Duration,
    /// It was stopped, so it needs more than that.
    pub is_cut_short: bool,
}

impl Bound {
    pub fn time_in_words(&self) -> String {
        format!("{}{}", if self.is_cut_short { "over " } else { "" }, units::time(self.time))
    }
}

#[derive(Default)]
pub struct Timing {
    pub slowest_accepted: Option<Bound>,
    pub fastest_too_slow: Option<Bound>,
    /// Present when the limit is too near either.
    pub suggestion: Option<Duration>,
}

pub fn measure(auditor: &Auditor, solutions: &[Graded]) -> Timing {
    let limit = auditor.problem().limits.time;
    let bounds = |wanted: fn(&Graded) -> bool, patience| {
        solutions
            .iter()
            .filter(move |graded| wanted(graded))
            .filter_map(move |graded| longest(auditor, graded, patience))
    };
    let slowest_accepted = bounds(|graded| must_pass(&graded.solution), limit * PATIENCE)
        .filter(|bound| !bound.is_cut_short)
        .max_by_key(|bound| bound.time);
    let least = slowest_accepted
        .as_ref()
        .map_or(0.0, |bound| bound.time.as_secs_f64() * Timing::ABOVE_ACCEPTED);
    // Rounded, so that the runs under it can be reused.
    let wanted = limit.max(Duration::from_secs_f64(round(least, 1, f64::ceil)));
    let is_too_slow = |graded: &Graded| {
        must_time_out(&graded.solution) && graded.judgement.verdict == Verdict::Tle
    };
    let fastest_too_slow =
        bounds(is_too_slow, wanted.mul_f64(Timing::BELOW_TOO_SLOW)).min_by_key(|bound| bound.time);
    let mut timing = Timing { slowest_accepted, fastest_too_slow, suggestion: None };
    timing.suggestion = timing.suggest(limit);
    timing
}

/// The tests that it had no time for are run again, with `patience` as the limit.
fn longest(auditor: &Auditor, graded: &Graded, patience: Duration) -> Option<Bound> {
    let bound = |test: &grade::TestResult, time, is_cut_short| Bound {
        solution: graded.solution.name.clone(),
        test: test.name.clone(),
        time,
        is_cut_short,
    };
    let mut problem = auditor.problem().clone();
    let timed_out = Vec::from_iter(graded.failures().filter(|test| test.verdict == Verdict::Tle));
    if timed_out.is_empty() {
        return graded.slowest().map(|test| bound(test, test.cpu, false));
    }
    // One that sleeps or waits for ever says nothing about the limit.
    if timed_out.iter().any(|test| test.cpu <= problem.limits.time) {
        return None;
    }
    problem.set_time_limit(patience);
    let in_time = graded.judgement.tests.iter().filter(|test| test.verdict != Verdict::Tle);
    let mut timed: HashSet<String> = in_time.map(|test| test.name.clone()).collect();
    // One test usually settles it.
    let mut next: Vec<&Test> =
        problem.tests.iter().filter(|test| test.name == timed_out[0].name).collect();
    let mut worst: Option<Bound> = None;
    while !next.is_empty() {
        let (sources, options) = (std::slice::from_ref(&graded.source), auditor.grading(false));
        let results =
            grade::grade(auditor.engine, &problem, &next, sources, options, auditor.observe)
                .pop()?
                .tests;
        if let Some(test) = results.iter().find(|test| test.verdict == Verdict::Tle) {
            return Some(bound(test, patience, true));
        }
        let slowest = results.iter().max_by_key(|test| test.cpu)?;
        worst = worst.filter(|worst| worst.time >= slowest.cpu).or(Some(bound(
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

impl Timing {
    /// The limit should be this many times what the slowest accepted solution takes.
    pub const ABOVE_ACCEPTED: f64 = 2.0;
    /// A too-slow solution should take this many times the limit.
    pub const BELOW_TOO_SLOW: f64 = 1.5;

    /// The least and the greatest limit that keep both margins, in seconds.
    fn window(&self) -> (f64, f64) {
        let finished = self.fastest_too_slow.as_ref().filter(|bound| !bound.is_cut_short);
        // In whole microseconds, so that 1.2 s ÷ 1.5 is 0.8 s and not a hair less.
        let scaled = |bound: &Bound, by: f64| (bound.time.as_micros() as f64 * by).round() / 1e6;
        (
            self.slowest_accepted.as_ref().map_or(0.0, |bound| scaled(bound, Self::ABOVE_ACCEPTED)),
            finished.map_or(f64::INFINITY, |bound| scaled(bound, 1.0 / Self::BELOW_TOO_SLOW)),
        )
    }

    /// The nearest round limit with both margins; failing that, one that shares out what room there is.
    fn suggest(&self, limit: Duration) -> Option<Duration> {
        let (limit, (least, most)) = (limit.as_secs_f64(), self.window());
        let fits = |seconds: &f64| (least..=most).contains(seconds);
        if fits(&limit) {
            return None;
        }
        let nearest = |digits| {
            if limit < least {
                round(least, digits, f64::ceil)
            } else {
                round(most, digits, f64::floor)
            }
        };
        let midway = || {
            round(
                (least * most * Self::BELOW_TOO_SLOW / Self::ABOVE_ACCEPTED).sqrt(),
                2,
                f64::round,
            )
        };
        let seconds = (1..=3).map(nearest).find(fits).unwrap_or_else(midway);
        Some(Duration::from_millis((seconds * 1e3).round() as u64))
    }

    pub(super) fn findings(&self, limit: Duration) -> Vec<Finding> {
        let Some(suggestion) = self.suggestion else { return Vec::new() };
        let (least, most) = self.window();
        let remedy = if least <= most {
            format!("set the time limit to {}", units::time(suggestion))
        } else {
            format!(
                "no limit leaves room on both sides ({} lies midway): add tests that set these solutions further apart",
                units::time(suggestion)
            )
        };
        let reason = |bound: &Option<Bound>, side: &str, seconds: f64, why: String| {
            let Some(bound) = bound else { return String::new() };
            let takes =
                format!("\n{} takes {} on {}", bound.solution, bound.time_in_words(), bound.test);
            Duration::try_from_secs_f64(seconds).map_or(takes.clone(), |limit| {
                format!("{takes}, so the limit should be at {side} {} ({why})", units::time(limit))
            })
        };
        let reasons = reason(
            &self.slowest_accepted,
            "least",
            least,
            format!("that × {}", Self::ABOVE_ACCEPTED),
        ) + &reason(
            &self.fastest_too_slow,
            "most",
            most,
            format!("that ÷ {}", Self::BELOW_TOO_SLOW),
        );
        let sides = [
            (limit.as_secs_f64() < least, "time-limit-tight", "the slowest accepted"),
            (limit.as_secs_f64() > most, "time-limit-loose", "the fastest too-slow"),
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
        let bound = |time| Bound {
            solution: String::new(),
            test: String::new(),
            time: Duration::from_millis(time),
            is_cut_short: false,
        };
        let timing = Timing {
            slowest_accepted: Some(bound(accepted)),
            fastest_too_slow: too_slow.map(bound),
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
    fn without_room_for_both_margins_the_suggestion_lies_midway() {
        assert_eq!(suggested(800, Some(1250), 1200), Some(1000));
    }
}

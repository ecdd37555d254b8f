//! Where each run lies on a logarithmic axis of CPU time. Places are percentages of its width.

use std::time::Duration;

use crate::audit::{Audit, Graded, Timing};
use crate::units;
use crate::verdict::Verdict;

pub struct Plot<'a> {
    pub ticks: Vec<Mark>,
    pub limit: Mark,
    pub suggestion: Option<Mark>,
    /// The start and the width of the stretch that is too near the limit.
    pub margin: (f64, f64),
    pub rows: Vec<(&'a str, Vec<Dot>)>,
}

pub struct Mark {
    pub place: f64,
    pub label: String,
}

pub struct Dot {
    pub mark: Mark,
    pub verdict: Verdict,
}

struct Axis {
    /// Powers of ten of a second.
    from: f64,
    to: f64,
}

impl Axis {
    fn place(&self, time: Duration) -> f64 {
        let share = (time.as_secs_f64().log10() - self.from) / (self.to - self.from);
        (share.clamp(0.0, 1.0) * 1000.0).round() / 10.0
    }

    fn mark(&self, time: Duration) -> Mark {
        Mark { place: self.place(time), label: units::time(time) }
    }

    /// Runs that would hide each other are drawn once, so that the page stays small.
    fn dots(&self, graded: &Graded) -> Vec<Dot> {
        let mut runs = Vec::from_iter(&graded.judgement.tests);
        runs.sort_by_key(|run| (!run.verdict.is_accepted(), run.cpu));
        runs.dedup_by_key(|run| (run.verdict, self.place(run.cpu)));
        let dot = |run: &crate::grade::TestResult| {
            let label = format!("{}: {}, {}", run.name, run.verdict, units::time(run.cpu));
            Dot { mark: Mark { place: self.place(run.cpu), label }, verdict: run.verdict }
        };
        runs.into_iter().map(dot).collect()
    }
}

impl<'a> Plot<'a> {
    pub fn new(audit: &'a Audit, limit: Duration) -> Self {
        let suggestion = audit.timing.suggestion;
        let runs = audit.solutions.iter().flat_map(|graded| &graded.judgement.tests);
        let fastest = runs.map(|run| run.cpu).fold(limit / 10, Duration::min);
        let axis = Axis {
            from: fastest.as_secs_f64().log10().floor().max(-4.0),
            to: (limit.max(suggestion.unwrap_or_default()).as_secs_f64() * 3.0).log10(),
        };
        let powers = axis.from as i32..=axis.to.floor() as i32;
        let near = [1.0 / Timing::ABOVE_ACCEPTED, Timing::BELOW_TOO_SLOW]
            .map(|share| axis.place(limit.mul_f64(share)));
        Self {
            ticks: powers
                .map(|power| axis.mark(Duration::from_secs_f64(10f64.powi(power))))
                .collect(),
            limit: axis.mark(limit),
            suggestion: suggestion.map(|time| axis.mark(time)),
            margin: (near[0], near[1] - near[0]),
            rows: audit
                .solutions
                .iter()
                .map(|graded| (graded.solution.name.as_str(), axis.dots(graded)))
                .collect(),
        }
    }
}

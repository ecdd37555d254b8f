//! The jury's own solutions, and what is expected of them.

use std::path::PathBuf;
use std::time::Duration;

use regex_lite::Regex;

use crate::units::Score;
use crate::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Solution {
    pub path: PathBuf,
    /// Its path below the solutions' folder. Safe to print.
    pub name: String,
    /// Absent in a folder whose name means nothing to us.
    pub expected: Option<Expected>,
    /// An imported package's exact terms. Where there are any, `expected` only sums them up.
    pub demands: Vec<Demand>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Verdict(Verdict),
    /// Some of the points, but not all.
    Partial,
    /// No single verdict sums up its demands.
    Mixed,
}

/// An empty list asks nothing.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// Absent: all tests.
    pub scope: Option<Scope>,
    /// The submission's verdict is one of these, or else `permitted` and `required` are given and hold.
    pub overall: Vec<Verdict>,
    /// Every test gets one of these.
    pub permitted: Vec<Verdict>,
    /// Some test gets one of these.
    pub required: Vec<Verdict>,
    /// Inclusive.
    pub score: Option<(Score, Score)>,
    pub below_full_score: bool,
    /// The checker says this of some test.
    pub message: Option<String>,
    /// An inferred time limit leaves room for these runs.
    pub bounds_time: bool,
}

/// The tests or groups that a pattern names.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Safe to print.
    pub written: String,
    pub pattern: Regex,
}

impl Demand {
    pub fn covers(&self, name: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.pattern.is_match(name))
    }
}

/// The time limit is the slowest run times `factor`, rounded up to a multiple of `resolution`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Timing {
    pub factor: f64,
    pub resolution: Duration,
}

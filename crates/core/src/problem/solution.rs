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
    /// Absent in a folder whose name is not a known verdict.
    pub expected: Option<Expected>,
    /// The package's exact expectations. Where there are any, `expected` only sums them up.
    pub expectations: Vec<Expectation>,
}

impl Solution {
    /// Whether it is filed as accepted.
    pub fn must_pass(&self) -> bool {
        self.expected == Some(Expected::Verdict(Verdict::Ac))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Verdict(Verdict),
    /// Some of the points, but not all.
    Partial,
    /// No single verdict sums up its expectations.
    Mixed,
}

/// One requirement on a solution's results. An empty list requires nothing.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// Absent: all tests.
    pub scope: Option<TestPattern>,
    /// The submission's verdict is one of these, or else `permitted` and `required` are given and
    /// hold. With a scope, the verdict is that of the first failing test in it.
    pub overall: Vec<Verdict>,
    /// Every test gets one of these.
    pub permitted: Vec<Verdict>,
    /// Some test gets one of these.
    pub required: Vec<Verdict>,
    /// Inclusive.
    pub score: Option<(Score, Score)>,
    pub below_full_score: bool,
    pub above_zero: bool,
    /// The checker says this of some test.
    pub message: Option<String>,
    /// An inferred time limit leaves room for these runs.
    pub affects_time_limit: bool,
}

/// The tests or groups that a pattern names.
#[derive(Clone, Debug)]
pub struct TestPattern {
    /// Safe to print.
    pub text: String,
    pub pattern: Regex,
}

impl TestPattern {
    /// The tests of one group.
    pub fn group(name: &str) -> Option<Self> {
        let pattern = Regex::new(&format!("^{}(?:/|$)", regex_lite::escape(name))).ok()?;
        Some(Self { text: name.into(), pattern })
    }
}

impl Expectation {
    /// The verdicts that it allows for a part of the tests as a whole, if it is of that kind.
    pub fn group_verdicts(&self) -> Option<&[Verdict]> {
        let is_by_group = self.scope.is_some() && self.required.is_empty();
        Some(self.overall.as_slice()).filter(|verdicts| is_by_group && !verdicts.is_empty())
    }

    pub fn covers(&self, name: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.pattern.is_match(name))
    }
}

/// The time limit is the slowest run times `factor`, rounded up to a multiple of `resolution`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct TimeLimitRule {
    pub factor: f64,
    pub resolution: Duration,
}

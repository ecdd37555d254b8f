//! An unchanged solution, whose results its mutants are compared with.

use std::sync::Arc;
use std::time::Duration;

use judge_core::problem::{Problem, TimeFactors};
use judge_engine::grade::TestResult;
use judge_engine::program::Program;

use super::target::MutationTarget;

/// What starting a program and checking its output add to a run.
const RUN_OVERHEAD: Duration = Duration::from_millis(2);

/// A solution that passes every test.
pub struct Original<'a> {
    pub target: &'a MutationTarget,
    pub program: Arc<Program>,
    /// Its result on each test.
    pub results: Vec<TestResult>,
}

impl Original<'_> {
    pub fn run_time(&self, test: usize) -> Duration {
        self.results[test].cpu + RUN_OVERHEAD
    }

    /// The problem with a time limit that an endless loop reaches soon. It suits the tests that
    /// take the original at most `longest`.
    pub fn with_tight_limits(&self, problem: &Problem, longest: Duration) -> Problem {
        let times = self.results.iter().map(|result| result.cpu).filter(|&cpu| cpu <= longest);
        let mut tight = problem.clone();
        let time = times.max().unwrap_or_default() * 3 + Duration::from_millis(50);
        let limits = problem.limits_for(&self.program.language.id);
        if time < limits.time {
            let wall = (time * 4 + Duration::from_millis(400)).min(limits.wall());
            tight.time_factors = TimeFactors::default();
            (tight.limits.time, tight.limits.wall) = (time, Some(wall));
        }
        tight
    }
}

//! Which submissions solve a problem. Under IOI rules that may be one with a partial score, so it
//! is asked of the standings' [`Scorer`].

use std::collections::{BTreeMap, BTreeSet};

use crate::clock::MINUTE;
use crate::records::{ContestProblem, JudgingResult, Submission};
use crate::rules::ScoringRules;
use crate::standings::{Attempt, AttemptResult, Scorer, Team};

pub struct Solves(Scorer);

impl Solves {
    pub fn new(rules: ScoringRules, problems: &[ContestProblem]) -> Self {
        Self(Scorer::new(rules.for_problems(problems), problems.to_vec()))
    }

    /// For each team and problem that these results solve, the submission that completes it. Oldest
    /// first.
    pub fn among<'a>(
        &self,
        results: impl Iterator<Item = (&'a Submission, &'a JudgingResult)>,
    ) -> Vec<&'a Submission> {
        let mut results = Vec::from_iter(results);
        results.sort_by_key(|(submission, _)| submission.time);
        let mut by_team = BTreeMap::<&str, Vec<_>>::new();
        // Each gets a minute of its own, so the minute of a solve is its position.
        for ((submission, result), position) in results.iter().zip(0..) {
            let attempt = Attempt {
                team: &submission.account,
                problem: &submission.problem,
                time: position * MINUTE,
                result: AttemptResult::from_judging(result),
            };
            by_team.entry(attempt.team).or_default().push((submission.id, attempt));
        }
        let mut positions = BTreeSet::new();
        for attempts in by_team.into_values() {
            let row = self.0.row(Team::default(), attempts).into_row();
            positions.extend(row.cells.iter().filter_map(|cell| cell.solve_minute));
        }
        positions.into_iter().map(|position| results[position as usize].0).collect()
    }
}

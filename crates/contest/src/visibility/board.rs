//! The standings, from the results that a viewer may see.

use std::collections::BTreeMap;

use judge_core::units::Score;

use super::ContestView;
use crate::clock::Clock;
use crate::records::{Account, JudgingResult, Submission};
use crate::standings::{Attempt, AttemptResult, ScoredRow, Scorer, Standings, Team, TeamRow};

impl<'a> ContestView<'a> {
    /// A team gets the public standings. Counting only its own frozen verdicts would give a false rank.
    pub fn standings(&self) -> Standings {
        self.for_standings().standings_without(|_| false)
    }

    pub(super) fn for_standings(&self) -> Self {
        if self.is_jury() { *self } else { self.public() }
    }

    pub(super) fn scorer(&self) -> Scorer {
        Scorer::new(self.rules(), self.scored_problems())
    }

    /// The account's row by all of its results that this viewer may see, so its own frozen ones
    /// too. The rank and the first solves mean nothing. `counts` chooses the submissions.
    pub fn row_of(&self, account: &str, counts: impl Fn(&Submission) -> bool) -> Option<TeamRow> {
        let team = self.team_of(self.account(account)?);
        let team = if self.is_virtual() { Team { extra_penalty: 0, ..team } } else { team };
        let submissions = self.submissions_by(account).filter(|submission| counts(submission));
        let attempts = submissions.map(|submission| self.attempt(submission, false)).collect();
        Some(self.scorer().row(team, attempts).into_row())
    }

    /// With its number for the [`Scorer`].
    pub(super) fn attempt(
        &self,
        submission: &'a Submission,
        is_hidden: bool,
    ) -> (u64, Attempt<'a>) {
        let attempt = Attempt {
            team: &submission.account,
            problem: &submission.problem,
            time: self.contest_time(submission),
            result: self
                .result(submission)
                .filter(|_| !is_hidden)
                .and_then(|result| self.attempt_result(submission, result)),
        };
        (submission.id, attempt)
    }

    /// In an assignment, a submission earns its points as a whole, less the late penalty.
    pub(super) fn attempt_result(
        &self,
        submission: &Submission,
        result: &'a JudgingResult,
    ) -> Option<AttemptResult<'a>> {
        static NO_SUBTASKS: BTreeMap<String, Score> = BTreeMap::new();
        let own = AttemptResult::from_judging(result)?;
        Some(self.assignment().map_or(own, |_| AttemptResult {
            score: self.points(submission, result),
            subtasks: &NO_SUBTASKS,
            ..own
        }))
    }

    /// The public standings as they were before the thaw, for the resolver.
    pub fn frozen_standings(&self) -> Standings {
        let clock = Clock { thawed: None, ..*self.clock() };
        self.public().standings_without(|it| self.state.timing_under(&clock, it).is_frozen)
    }

    fn standings_without(&self, is_hidden: impl Fn(&Submission) -> bool) -> Standings {
        let scorer = self.scorer();
        let rows = self.competitors().map(|team| self.scored_row(&scorer, team, &is_hidden));
        scorer.rank(Vec::from_iter(rows).iter())
    }

    pub(super) fn scored_row(
        &self,
        scorer: &Scorer,
        team: &Account,
        is_hidden: impl Fn(&Submission) -> bool,
    ) -> ScoredRow {
        let scored = self.state.submissions_by(&team.id).filter(|it| self.state.is_scored(it));
        let attempts = scored.map(|submission| self.attempt(submission, is_hidden(submission)));
        scorer.row(self.team_of(team), attempts.collect())
    }
}

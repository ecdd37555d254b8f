//! Changing the contest's times, and what a change would do to the results.
//!
//! [`ContestState::plan_clock`] makes the new clock, [`ContestState::clock_effect`] says what it would
//! do, and `Transaction::set_clock` applies it.

use std::collections::HashSet;

use crate::clock::{Clock, MAX_DURATION, Millis, Phase, Schedule};
use crate::error::{ErrorKind, Result};
use crate::records::{Submission, SubmissionKind};
use crate::solves::Solves;
use crate::state::ContestState;
use crate::timing::Timing;

/// `None` keeps what there is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScheduleChange {
    pub start: Option<Millis>,
    pub duration: Option<Millis>,
    /// How long before the end; 0 for never. If it is not given, no frozen result is revealed.
    pub freeze: Option<Millis>,
}

/// What a new clock does to the scoreboard. All but `lost_solves` count submissions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct ClockEffect {
    /// They no longer lie within the contest, and become practice.
    pub lost: usize,
    /// Solved cells of the true board that are no longer solved.
    pub lost_solves: usize,
    /// Practice submissions that now lie within the contest, and count.
    pub gained: usize,
    /// Frozen ones that become public.
    pub revealed: usize,
    /// Public ones that become frozen.
    pub hidden: usize,
    /// They still count, but at another contest time.
    pub shifted: usize,
}

impl ClockEffect {
    /// Whether it changes or reveals results, so that an admin must see it first.
    pub fn needs_consent(&self) -> bool {
        self.lost + self.revealed + self.shifted > 0
    }
}

impl Clock {
    /// Fails once the times can no longer be changed.
    pub fn check_settable(&self) -> Result<()> {
        ErrorKind::Conflict.unless(self.finalized.is_none(), "The results are final.")?;
        ErrorKind::Conflict
            .unless(self.thawed.is_none(), "The board is thawed, so the contest cannot go on.")
    }

    /// The clock after a change that is made at `now`.
    pub fn rescheduled(&self, change: ScheduleChange, now: Millis) -> Self {
        let start = change.start.or(self.start());
        let duration = change.duration.unwrap_or(self.schedule.duration);
        let (freeze, suspended_freeze) = match change.freeze {
            Some(freeze) => (freeze, 0),
            // It is part of each team's window, which stays as long as it is.
            None if self.window.is_some() => (self.schedule.freeze, 0),
            None => self.carried_freeze(start, duration, now),
        };
        let mut clock = Self {
            schedule: Schedule { start, duration, freeze },
            suspended_freeze,
            paused_countdown: self.paused_countdown.filter(|_| change.start.is_none()),
            ..*self
        };
        // A thaw that would now come before the end is dropped.
        clock.requested_thaw = clock.scheduled_thaw();
        clock
    }

    /// The `freeze` and `suspended_freeze` that go with a new start and duration.
    fn carried_freeze(
        &self,
        start: Option<Millis>,
        duration: Millis,
        now: Millis,
    ) -> (Millis, Millis) {
        let length = self.schedule.freeze.max(self.suspended_freeze);
        let has_begun = self.phase(now) != Phase::NotStarted;
        let Some(start) = start.filter(|&start| has_begun && start <= now) else {
            return (length.min(duration), 0);
        };
        let end = start + duration;
        let (freeze_time, length) = match self.freeze_time().filter(|&time| time <= now) {
            // It has begun, so it stays where it is. Cut off, it comes back with the first extension.
            Some(time) => (time, MAX_DURATION),
            // It moves with the end, but does not take back what the public has seen.
            None => ((end - length).max(self.end().map_or(now, |old| old.min(now))), length),
        };
        let freeze = (end - freeze_time).clamp(0, duration);
        (freeze, if freeze == 0 { length } else { 0 })
    }
}

impl ContestState {
    /// The clock after this change, if the change is allowed.
    pub fn plan_clock(&self, change: ScheduleChange, now: Millis) -> Result<Clock> {
        self.contest.clock.check_settable()?;
        if change.duration.is_some() {
            self.contest.check_end_settable()?;
        }
        let duration = change.duration.unwrap_or(self.contest.clock.schedule.duration);
        ErrorKind::Invalid.unless(duration > 0, "The end must come after the start.")?;
        ErrorKind::Invalid.unless(duration <= MAX_DURATION, "A contest lasts at most 10 years.")?;
        let length = self.contest.clock.window.unwrap_or(duration);
        ErrorKind::Invalid.unless(
            change.freeze.is_none_or(|freeze| (0..=length).contains(&freeze)),
            "The freeze must begin between the start and the end.",
        )?;
        Ok(self
            .with_overtime(self.contest.until_cutoff(self.contest.clock.rescheduled(change, now))))
    }

    /// The kind that a submission has once `clock` is in force.
    pub(crate) fn kind_under(&self, clock: &Clock, submission: &Submission) -> SubmissionKind {
        self.kind_under_own(&clock.personal(self.personal_clock(&submission.account)), submission)
    }

    /// The same, once `clock` is its author's own.
    pub(crate) fn kind_under_own(&self, clock: &Clock, submission: &Submission) -> SubmissionKind {
        let is_in_time = Timing::new(clock, submission).is_in_time;
        // Practice that was in time already is that of an account which did not compete then.
        let was_only_late = || {
            let author = self.accounts.get(&submission.account);
            let before = self.timing(submission);
            !before.is_in_time
                && !before.is_after_thaw
                && author.is_some_and(|author| author.is_participant() && !author.is_hidden)
        };
        match submission.kind {
            SubmissionKind::Contest if !is_in_time => SubmissionKind::Practice,
            SubmissionKind::Practice if is_in_time && was_only_late() => SubmissionKind::Contest,
            kind => kind,
        }
    }

    pub fn clock_effect(&self, clock: &Clock) -> ClockEffect {
        let mut effect = ClockEffect::default();
        let (mut results_before, mut results_after) = (Vec::new(), Vec::new());
        for submission in self.submissions.values().filter(|it| self.could_be_scored(it)) {
            let (before, after) = (self.timing(submission), self.timing_under(clock, submission));
            let counted = self.is_scored(submission);
            let counts = self.kind_under(clock, submission) == SubmissionKind::Contest;
            effect.lost += usize::from(counted && !counts);
            effect.gained += usize::from(counts && !counted);
            if counted && counts {
                effect.revealed += usize::from(before.is_frozen && !after.is_frozen);
                effect.hidden += usize::from(after.is_frozen && !before.is_frozen);
                effect.shifted += usize::from(before.contest_time != after.contest_time);
            }
            let result = self.result(submission).map(|result| (submission, result));
            results_before.extend(result.filter(|_| counted));
            results_after.extend(result.filter(|_| counts));
        }
        let [solved_before, solved_after] = [results_before, results_after].map(|results| {
            let solves =
                Solves::new(self.contest.rules, &self.contest.problems).among(results.into_iter());
            HashSet::<_>::from_iter(solves.into_iter().map(|it| (&it.account, &it.problem)))
        });
        ClockEffect { lost_solves: solved_before.difference(&solved_after).count(), ..effect }
    }
}

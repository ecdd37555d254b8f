//! The viewer's own clock, and the standings as they were at the viewer's own contest time.

use super::ContestView;
use crate::clock::{Clock, MINUTE, Millis, Phase};
use crate::error::{ErrorKind, Result};
use crate::personal_clock::PersonalClock;
use crate::records::{Account, Submission, SubmissionKind};
use crate::standings::{Attempt, ScoredRow, Scorer, Team};
use crate::timing::Timing;

/// How much of each team's time a viewer's own standings have. Both are contest times.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    pub elapsed: Millis,
    freeze: Option<Millis>,
}

impl ContestView<'_> {
    /// The default for all but teams.
    pub fn personal_clock(&self) -> PersonalClock {
        self.team().map(|team| self.state.personal_clock(&team.id)).unwrap_or_default()
    }

    fn virtual_clock(&self) -> Option<Clock> {
        self.state.virtual_clock(self.team()?)
    }

    /// Whether the viewer has begun a virtual participation, and has not left it.
    pub fn is_virtual(&self) -> bool {
        self.virtual_clock().is_some()
    }

    /// The viewer's virtual or personal clock, or else the contest's.
    pub fn own_clock(&self) -> Clock {
        let personal = || self.clock().personal(self.personal_clock());
        let is_participant = self.team().is_some_and(|team| team.is_participant());
        self.virtual_clock().or_else(|| is_participant.then(personal)).unwrap_or(*self.clock())
    }

    /// The team's clock, if it is not the common one. Extra time may tell of a disability, so only
    /// the team and the jury learn of it.
    pub(crate) fn distinct_clock_of(&self, team: &str) -> Option<Clock> {
        let differs =
            self.clock().window.is_some() || self.state.personal_clock(team).extra_time > 0;
        (differs && self.is_jury_or_owner(team)).then(|| self.state.clock_of(team))
    }

    pub fn own_phase(&self) -> Phase {
        match self.phase() {
            Phase::Ended if !self.is_virtual() => Phase::Ended,
            _ => self.own_clock().phase(self.now),
        }
    }

    /// Whether nobody's time is running any more, nor this viewer's as a virtual participant.
    pub fn is_over(&self) -> bool {
        self.phase() == Phase::Ended && self.own_phase() == Phase::Ended
    }

    /// The next time at which the contest's clock or the viewer's changes something.
    pub fn next_transition(&self) -> Option<Millis> {
        let clocks = [*self.clock(), self.own_clock()];
        // The late penalty grows with each day begun.
        let dearer = self.own_deadline().filter(|_| self.own_phase() == Phase::Running);
        let dearer =
            dearer.map(|it| it.due + 1 + Millis::from(it.days_late(self.now)) * 24 * 60 * MINUTE);
        clocks.iter().filter_map(|clock| clock.next_transition(self.now)).chain(dearer).min()
    }

    /// Whether the viewer can press Start now.
    pub fn can_start(&self) -> bool {
        self.is_window_open()
            && self.team().is_some_and(|team| team.is_participant() && !team.disqualified)
            && self.own_clock().start().is_none()
            && self.clock().personal_end(self.personal_clock()) > Some(self.now)
    }

    /// Fails unless the viewer can begin a virtual participation.
    pub fn check_virtual(&self) -> Result<()> {
        let is_allowed = self.team().is_some_and(|team| !team.disqualified) && self.takes_part();
        ErrorKind::Forbidden.unless(is_allowed, "You cannot take this contest.")?;
        ErrorKind::Conflict.unless(self.assignment().is_none(), "An assignment has no replay.")?;
        ErrorKind::Conflict.unless(self.is_over(), "The contest is not over for everybody yet.")?;
        ErrorKind::Conflict.unless(
            self.problems().iter().all(|problem| !self.is_closed(&problem.id)),
            "Some of its problems are closed for now.",
        )
    }

    /// The clock of the virtual participation that the submission belongs to, if any.
    fn virtual_clock_of(&self, submission: &Submission) -> Option<Clock> {
        let clock = self.state.virtual_clock(self.state.accounts.get(&submission.account)?)?;
        Timing::new(&clock, submission).is_in_time.then_some(clock)
    }

    pub fn counts_virtually(&self, submission: &Submission) -> bool {
        submission.kind == SubmissionKind::Practice
            && !submission.ignored
            && self.virtual_clock_of(submission).is_some()
    }

    /// A virtual participant's results stand in for the team's real ones.
    pub fn counts_for_own_total(&self, submission: &Submission) -> bool {
        if self.is_virtual() {
            self.counts_virtually(submission)
        } else {
            self.is_scored(submission)
        }
    }

    /// The clock that times a submission: its author's, or the contest's if the author has none.
    pub fn clock_of(&self, submission: &Submission) -> Clock {
        let own = self.state.clock_of(&submission.account);
        match submission.kind {
            SubmissionKind::Contest => own,
            _ => (self.virtual_clock_of(submission)).unwrap_or(if own.start().is_some() {
                own
            } else {
                *self.clock()
            }),
        }
    }

    /// `None` unless the viewer has [standings of its own](Self::own_standings). They are brought up
    /// to date whenever this changes.
    pub fn own_board_minute(&self) -> Option<i64> {
        let has_own = self.is_virtual()
            || self.team().is_some() && self.is_window_open() && !self.must_wait_for_start();
        let elapsed = if self.is_over() { 0 } else { self.own_clock().contest_time(self.now) };
        (has_own && self.can_see_board()).then_some(elapsed / MINUTE)
    }

    /// `None` unless the viewer has standings of its own.
    pub(super) fn cutoff(&self) -> Option<Cutoff> {
        self.own_board_minute()?;
        let (clock, is_running) = (self.own_clock(), self.own_phase() == Phase::Running);
        Some(Cutoff {
            elapsed: if is_running { clock.contest_time(self.now) } else { Millis::MAX },
            freeze: clock.time_until_freeze().filter(|_| is_running),
        })
    }

    /// The account's rows in the viewer's own standings, and the contest time at which they change.
    pub(super) fn own_rows(
        &self,
        scorer: &Scorer,
        account: &Account,
        Cutoff { elapsed, freeze }: Cutoff,
    ) -> (Vec<ScoredRow>, Option<Millis>) {
        let state = self.state;
        let scored = state.submissions_by(&account.id).filter(|it| state.is_scored(it));
        let attempts = scored.map(|submission| {
            let Timing { contest_time: time, is_frozen, .. } = state.timing(submission);
            let is_hidden = is_frozen || freeze.is_some_and(|freeze| time >= freeze);
            let result = state.result(submission).filter(|_| !is_hidden);
            let result = result.and_then(|result| self.attempt_result(submission, result));
            let (team, problem) = (&submission.account, &submission.problem);
            (submission.id, Attempt { team, problem, time, result })
        });
        let (attempts, later): (Vec<_>, Vec<_>) = attempts.partition(|it| it.1.time <= elapsed);
        let (mut rows, mut team) = (Vec::new(), self.team_of(account));
        let mut has_real_row = account.competes();
        if self.is_jury_or_owner(&account.id) && self.is_virtual() {
            let name = format!("{} (virtual)", team.name);
            let own = self.submissions_by(&account.id).filter(|it| self.counts_virtually(it));
            let own = own.map(|submission| self.attempt(submission, false)).collect();
            rows.push(scorer.row(Team { name, extra_penalty: 0, ..team.clone() }, own));
            // The team may have taken part for real too. No id has a space.
            has_real_row &= state.has_contest_submissions(&account.id);
            team.id += " real";
        }
        rows.extend(has_real_row.then(|| scorer.row(team, attempts)));
        (rows, later.iter().map(|(_, attempt)| attempt.time).min())
    }
}

//! What the contest must look like, kept in the simplest way.

use std::collections::{BTreeMap, BTreeSet};

use judge_contest::clock::{Millis, Phase};
use judge_contest::deliveries::{Delivery, LiveDeliveries, deliveries};
use judge_contest::rules::ScoringMode;
use judge_contest::standings::TeamRow;
use judge_contest::state::ContestState;
use judge_contest::visibility::{ContestView, LiveStandings, Viewer};

/// A team and a problem.
pub type Cell = (String, String);

pub struct Sent {
    pub cell: Cell,
    pub arrived: Millis,
    /// It is accepted by the tests that have the same number.
    pub program: usize,
    pub counts: bool,
    pub is_ignored: bool,
}

/// The number of a problem's tests, and the rules.
pub type Basis = (usize, ScoringMode);

#[derive(Default)]
pub struct Oracle {
    pub end: Millis,
    pub extra_time: BTreeMap<String, Millis>,
    pub thawed: Option<Millis>,
    pub scoring: ScoringMode,
    /// The contest's problems, each with the number of its recorded tests.
    pub tests: BTreeMap<String, usize>,
    pub sent: BTreeMap<u64, Sent>,
    /// By judging.
    pub judged_by: BTreeMap<u64, Basis>,
    pub hidden: BTreeSet<String>,
    pub disqualified: BTreeSet<String>,
    /// Submissions whose results the public must not see.
    pub secret: BTreeSet<u64>,
    pub delivered: BTreeSet<Cell>,
    pub final_board: Option<Vec<TeamRow>>,
    /// What a server keeps from one change to the next: the public's, the jury's, and the balloons.
    pub live: ([LiveStandings; 2], LiveDeliveries),
}

pub fn board(state: &ContestState, viewer: Viewer, now: Millis) -> Vec<TeamRow> {
    ContestView::new(state, viewer, now).standings().rows
}

impl Oracle {
    pub fn end_of(&self, team: &str) -> Millis {
        self.end + self.extra_time.get(team).unwrap_or(&0)
    }

    pub fn move_end(&mut self, end: Millis) {
        self.change_times(|oracle| oracle.end = end);
    }

    pub fn change_times(&mut self, change: impl FnOnce(&mut Self)) {
        let in_time = |oracle: &Self| {
            Vec::from_iter(oracle.sent.values().map(|it| it.arrived < oracle.end_of(&it.cell.0)))
        };
        let before = in_time(self);
        change(self);
        let after = in_time(self);
        for (sent, (before, after)) in self.sent.values_mut().zip(before.into_iter().zip(after)) {
            if before != after {
                let is_before_thaw = self.thawed.is_none_or(|thaw| sent.arrived < thaw);
                sent.counts = after && is_before_thaw && !self.hidden.contains(&sent.cell.0);
            }
        }
    }

    /// `None` if its problem has been dropped.
    pub fn basis(&self, sent: &Sent) -> Option<Basis> {
        Some((*self.tests.get(&sent.cell.1)?, self.scoring))
    }

    fn is_scored(&self, sent: &Sent) -> bool {
        let team = &sent.cell.0;
        sent.counts
            && !sent.is_ignored
            && self.basis(sent).is_some()
            && !self.hidden.contains(team)
            && !self.disqualified.contains(team)
    }

    /// What is kept up to date change by change is what one would compute anew.
    fn check_kept(&mut self, state: &ContestState, now: Millis) {
        let (boards, balloons) = &mut self.live;
        for (live, viewer) in boards.iter_mut().zip([Viewer::Scoreboard, Viewer::Jury]) {
            let (view, before) = (ContestView::new(state, viewer, now), live.standings());
            let fingerprint = live.fingerprint();
            while !live.step(view) {}
            assert_eq!(live.standings(), view.standings());
            assert!(live.standings() == before || live.fingerprint() != fingerprint);
        }
        let view = ContestView::new(state, Viewer::Public, now);
        while !balloons.step(view) {}
        let key = |it: &Delivery| (it.submission.id, it.is_delivered, it.is_solved, it.is_first);
        assert!(balloons.list().iter().map(key).eq(deliveries(view).iter().map(key)));
        let is_open = state.contest.clock.finalized.is_none();
        let stale = state.submissions.values().filter(|it| is_open && state.is_stale(it));
        assert_eq!(state.stale_count(), stale.count());
    }

    pub fn check(&mut self, state: &ContestState, now: Millis) {
        self.check_kept(state, now);
        let clock = &state.contest.clock;
        assert_eq!(clock.end(), Some(self.end));
        if clock.check_settable().is_ok() {
            let is_over = now >= self.end_of("ada");
            assert_eq!(clock.phase(now) == Phase::Ended, is_over);
        }
        if now < self.end
            && clock.phase(now) == Phase::Running
            && state.contest.configured_schedule.freeze > 0
        {
            assert!(clock.freeze_time().is_some(), "the freeze is gone");
        }
        let (public, mut solved) = (ContestView::new(state, Viewer::Public, now), BTreeSet::new());
        for (id, sent) in &self.sent {
            let submission = &state.submissions[id];
            assert_eq!(
                (submission.time, state.is_scored(submission)),
                (sent.arrived, self.is_scored(sent)),
                "{id}"
            );
            let judged_by = self.judged_by.get(&submission.judging);
            let is_stale = judged_by.zip(self.basis(sent)).is_some_and(|(then, now)| *then != now);
            assert_eq!(state.is_stale(submission), is_stale, "{id}");
            if self.is_scored(sent) && judged_by.is_some_and(|(tests, _)| *tests == sent.program) {
                solved.insert(sent.cell.clone());
            }
            if sent.counts && clock.is_frozen(sent.arrived) {
                self.secret.insert(*id);
            }
            assert!(
                !self.secret.contains(id) || public.result(submission).is_none(),
                "{id} is public"
            );
        }

        let rows = board(state, Viewer::Jury, now);
        let cells = rows.iter().flat_map(|row| {
            let cells = row.cells.iter().zip(&state.contest.problems);
            let cells = cells.filter(|(cell, _)| cell.solve_minute.is_some());
            cells.map(|(_, problem)| (row.team.id.clone(), problem.id.clone()))
        });
        assert_eq!(BTreeSet::from_iter(cells), solved);
        assert!(
            self.final_board.as_ref().is_none_or(|it| *it == rows),
            "a final result has changed"
        );
        for delivery in deliveries(public) {
            let cell = (delivery.submission.account.clone(), delivery.submission.problem.clone());
            assert_eq!(delivery.is_delivered, self.delivered.contains(&cell), "{cell:?}");
        }
        let mut results =
            state.judgings.values().filter_map(|judging| judging.result.as_ref()?.basis);
        assert!(results.all(|basis| state.versions.contains_key(&basis.version)));
    }

    pub fn finalize(&mut self, state: &ContestState, now: Millis) {
        for (id, sent) in self.sent.iter().filter(|(_, sent)| self.is_scored(sent)) {
            let judged_by = self.judged_by.get(&state.submissions[id].judging);
            assert_eq!(judged_by.copied(), self.basis(sent), "{id} is unjudged or stale");
        }
        self.final_board = Some(board(state, Viewer::Jury, now));
    }
}

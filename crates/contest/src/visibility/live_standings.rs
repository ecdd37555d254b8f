//! One viewer's standings, kept up to date at the cost of the rows that change.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::ContestView;
use super::per_team::PerTeam;
use crate::clock::{Clock, Millis, Phase};
use crate::standings::{ScoredRow, Scorer, Standings};

/// Give it the views of one viewer. Read it once [`Self::step`] has caught up; that needs no lock on
/// the state.
#[derive(Default)]
pub struct LiveStandings {
    teams: PerTeam<Scope, TeamRows>,
    /// The viewer's contest time at the last step, if it has standings of its own.
    elapsed: Millis,
}

/// What all rows depend on, and the passing of time or the viewer's own records may change.
#[derive(PartialEq)]
struct Scope {
    scorer: Scorer,
    phase: Phase,
    can_see_board: bool,
    own_time: Option<(Clock, Phase)>,
}

struct TeamRows {
    /// None for an account that does not compete. A virtual participant may have two.
    rows: Vec<ScoredRow>,
    digest: u64,
    last_event: Option<Millis>,
    /// The contest time of the next attempt that the viewer's own standings are to have.
    changes_at: Option<Millis>,
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl LiveStandings {
    /// Does a little of the work, and returns whether the standings are now those of the view.
    pub fn step(&mut self, view: ContestView) -> bool {
        let cutoff = view.cutoff();
        if let Some(elapsed) = cutoff.map(|cutoff| cutoff.elapsed) {
            let has_gone_back = elapsed < std::mem::replace(&mut self.elapsed, elapsed);
            let has_come = |time| time <= elapsed;
            self.teams.outdate(|team| has_gone_back || team.changes_at.is_some_and(has_come));
        }
        let view = if cutoff.is_some() { view } else { view.for_standings() };
        let scope = Scope {
            scorer: view.scorer(),
            phase: view.phase(),
            can_see_board: view.can_see_board(),
            own_time: cutoff.map(|_| (view.own_clock(), view.own_phase())),
        };
        self.teams.step(view, scope, |Scope { scorer, can_see_board, .. }, account| {
            let (rows, changes_at) = match cutoff {
                Some(cutoff) => view.own_rows(scorer, account, cutoff),
                None if *can_see_board && account.competes() => {
                    (vec![view.scored_row(scorer, account, |_| false)], None)
                }
                None => (Vec::new(), None),
            };
            let last_event = view.last_event(view.state.submissions_by(&account.id));
            let digest = rows.iter().map(digest).fold(0, u64::wrapping_add);
            TeamRows { rows, digest, last_event, changes_at }
        })
    }

    pub fn standings(&self) -> Standings {
        let empty = Scorer::new(Default::default(), Vec::new());
        let scorer = self.teams.scope().map_or(&empty, |scope| &scope.scorer);
        scorer.rank(self.teams.values().flat_map(|team| &team.rows))
    }

    /// A hash that changes with the standings, and never with what the viewer may not see.
    pub fn fingerprint(&self) -> u64 {
        let heading = self.teams.scope().map(|scope| (scope.scorer.rules, &scope.scorer.problems));
        digest((heading, self.teams.values().map(|team| team.digest).fold(0, u64::wrapping_add)))
    }

    /// When the last submission or verdict came that the viewer may see.
    pub fn last_event(&self) -> Option<Millis> {
        self.teams.values().filter_map(|team| team.last_event).max()
    }
}

impl ContestView<'_> {
    /// While the viewer's own time runs, each team has only what it had sent by the same contest
    /// time, so that a later start gains nothing. A virtual participant gets a row as well.
    pub fn own_standings(&self) -> Standings {
        self.live_standings().standings()
    }

    /// Up to date with this view.
    pub fn live_standings(&self) -> LiveStandings {
        let mut live = LiveStandings::default();
        while !live.step(*self) {}
        live
    }
}

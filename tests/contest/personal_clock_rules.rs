//! The rules of windows, extra time and virtual participation, where a test chooses every time.

use judge_contest::clics::events::Cursor;
use judge_contest::clics::{EventFeed, FeedLog, ParsedFeed};
use judge_contest::clock::{MINUTE, Phase};
use judge_contest::deliveries::deliveries;
use judge_contest::error::Result;
use judge_contest::records::{Account, Role, TeamDetails};
use judge_contest::standings::Standings;
use judge_contest::state::Change;
use judge_contest::visibility::{ContestView, LiveStandings, Viewer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::clock_rules::{Contest, team};

/// Each row's name, with the minute of its solve, or `?` if that is pending.
fn rows(standings: Standings) -> String {
    let rows = standings.rows.iter().map(|row| {
        let cell = row.cells.first().copied().unwrap_or_default();
        let pending = if cell.pending > 0 { "?" } else { "-" };
        format!(
            "{} {}",
            row.team.name,
            cell.solve_minute.map_or(pending.into(), |it| it.to_string())
        )
    });
    Vec::from_iter(rows).join(", ")
}

impl Contest {
    /// Each team has 100 minutes, and the last 60 of those are frozen.
    fn with_window() -> Self {
        let mut contest = Self::new();
        contest.0.contest.clock.window = Some(100 * MINUTE);
        contest
    }

    fn view<'a>(&'a self, viewer: Viewer<'a>, minute: i64) -> ContestView<'a> {
        ContestView::new(&self.0, viewer, minute * MINUTE)
    }

    fn board(&self, viewer: Viewer, minute: i64) -> String {
        rows(self.view(viewer, minute).own_standings())
    }

    fn start(&mut self, team: &str, minute: i64) -> Result<()> {
        self.at(minute, |tx| tx.start_own_clock(&tx.state.accounts[team]))
    }

    fn give(&mut self, team: &str, extra: i64, minute: i64) -> Result<()> {
        self.at(minute, |tx| tx.set_extra_time("jo", team, extra * MINUTE))
    }

    /// As an import of accounts does.
    fn configure(&mut self, id: &str, extra: i64, minute: i64) {
        let details = TeamDetails { extra_time: extra * MINUTE, ..TeamDetails::default() };
        self.0.apply(Change::Account(Account { details, ..team(id) }));
        let followed = self.at(minute, |tx| {
            tx.follow_accounts();
            Ok(())
        });
        followed.unwrap();
    }

    fn last_minute(&self) -> i64 {
        self.0.contest.clock.last_end().unwrap() / MINUTE
    }

    /// What `judge standings` reads from the jury's event feed.
    fn exported(&self, minute: i64) -> ParsedFeed {
        let (log, has_caught_up) = EventFeed::default().step(&self.0, minute * MINUTE);
        assert!(has_caught_up);
        let judge = Account { role: Role::Judge, ..team("jo") };
        let text = Cursor::default().read(&log, Some(&judge), usize::MAX);
        ParsedFeed::read(text.as_bytes(), "feed").unwrap()
    }
}

#[test]
fn a_window_ranks_by_own_time_and_helps_nobody_who_starts_later() {
    let mut contest = Contest::with_window();
    assert!(contest.start("ada", -1).is_err());
    assert!(contest.send("ada", 5 * MINUTE, 5).unwrap_err().message.contains("Press Start"));
    contest.start("ada", 10).unwrap();
    contest.start("ada", 20).unwrap();
    contest.solve("ada", 40);
    contest.at(50, |tx| tx.announce(&team("jo"), None, None, "Use 64 bits")).unwrap();
    for viewer in [Viewer::Public, Viewer::Team("bob")] {
        let view = contest.view(viewer, 150);
        assert!(view.problems().is_empty() && deliveries(view).is_empty());
        assert_eq!((view.submissions().count(), view.clarifications().count()), (0, 0));
        assert_eq!(contest.board(viewer, 150), "ada -, bob -");
    }

    contest.start("bob", 200).unwrap();
    assert_eq!(contest.view(Viewer::Team("bob"), 200).clarifications().count(), 1);
    assert_eq!(contest.board(Viewer::Team("bob"), 229), "ada -, bob -");
    assert_eq!(contest.board(Viewer::Team("bob"), 230), "ada 30, bob -");
    assert_eq!(contest.view(Viewer::Team("bob"), 230).submissions().count(), 0);
    contest.solve("bob", 220);
    assert_eq!(contest.board(Viewer::Team("ada"), 231), "bob 20, ada 30");
    assert_eq!(contest.board(Viewer::Public, 300), "bob 20, ada 30");
    let balloons = deliveries(contest.view(Viewer::Public, 300));
    assert_eq!(Vec::from_iter(balloons.iter().map(|it| it.is_first)), [false, true]);
}

#[test]
fn a_window_ends_and_freezes_for_each_team() {
    let mut contest = Contest::with_window();
    contest.start("ada", 10).unwrap();
    contest.start("bob", 250).unwrap();
    let ids = [("ada", 49), ("ada", 50), ("ada", 110), ("bob", 289), ("bob", 290), ("bob", 300)]
        .map(|(team, minute)| contest.solve(team, minute));
    assert_eq!(ids.map(|id| contest.counts(id)), [true, true, false, true, true, false]);
    let public = contest.view(Viewer::Public, 300);
    let is_public = |id| public.result(&contest.0.submissions[&id]).is_some();
    assert_eq!(ids.map(is_public), [true, false, false, true, false, false]);
    assert!(contest.start("hidden", 300).is_err());

    contest.at(301, |tx| tx.extend("root", 60 * MINUTE)).unwrap();
    assert_eq!([2, 5].map(|index| contest.counts(ids[index])), [false, true]);
    assert_eq!(contest.0.contest.clock.schedule.freeze, 60 * MINUTE);
    assert!(contest.at(302, |tx| tx.undo_start("jo", "ada")).is_err(), "she has submitted");
    contest.start("hidden", 302).unwrap();
    contest.at(303, |tx| tx.undo_start("jo", "hidden")).unwrap();
    assert!(contest.view(Viewer::Team("hidden"), 304).can_start());
}

#[test]
fn the_contest_is_over_only_when_all_extra_time_is() {
    let mut contest = Contest::new();
    contest.configure("ada", 30, 5);
    let [ada, bob] = ["ada", "bob"].map(|team| contest.solve(team, 310));
    assert_eq!([ada, bob].map(|id| contest.counts(id)), [true, false]);
    assert_eq!(contest.board(Viewer::Public, 311), "ada ?, bob -");
    assert!(contest.at(329, |tx| tx.thaw("root")).is_err());
    assert!(contest.at(329, |tx| tx.finalize("root")).unwrap_err().message.contains("extra time"));
    assert!(contest.view(Viewer::Team("bob"), 329).check_virtual().is_err());
    contest.at(311, |tx| tx.schedule_thaw("root", 305 * MINUTE)).unwrap();
    assert_eq!(contest.0.contest.clock.scheduled_thaw(), Some(330 * MINUTE));

    contest.give("bob", 45, 312).unwrap();
    contest.give("ada", 5, 312).unwrap();
    contest.configure("ada", 30, 313);
    assert_eq!([ada, bob].map(|id| contest.counts(id)), [false, true], "the sheet is unchanged");
    assert_eq!(contest.last_minute(), 345);
    contest.at(320, |tx| tx.end("root")).unwrap();
    assert_eq!((contest.last_minute(), contest.counts(bob)), (320, true));
    contest.configure("ada", 15, 321);
    assert!(!contest.counts(ada), "a sheet changes no contest that is over");
    contest.at(322, |tx| tx.thaw("root")).unwrap();
    assert!(contest.give("ada", 60, 323).is_err());
}

#[test]
fn extra_time_that_was_used_early_keeps_nobody_waiting() {
    let mut contest = Contest::with_window();
    contest.configure("ada", 30, 0);
    assert_eq!(contest.last_minute(), 330);
    contest.start("ada", 10).unwrap();
    let ids = [139, 140].map(|minute| contest.solve("ada", minute));
    assert_eq!((contest.last_minute(), ids.map(|id| contest.counts(id))), (300, [true, false]));
}

#[test]
fn a_virtual_participant_sees_the_standings_of_that_minute() {
    let mut contest = Contest::new();
    contest.solve("ada", 50);
    contest.solve("bob", 250);
    let begin = |contest: &mut Contest, team: &str, minute| {
        contest.at(minute, |tx| tx.start_virtual(&tx.state.accounts[team]))
    };
    assert!(begin(&mut contest, "hidden", 299).is_err());
    begin(&mut contest, "ada", 400).unwrap();
    assert_eq!(contest.board(Viewer::Team("ada"), 800), "ada 50, ada (virtual) -, bob ?");
    contest.at(900, |tx| tx.thaw("root")).unwrap();
    contest.at(900, |tx| tx.finalize("root")).unwrap();
    let real = contest.board(Viewer::Public, 900);

    contest.solve("hidden", 950);
    begin(&mut contest, "hidden", 1000).unwrap();
    begin(&mut contest, "hidden", 1010).unwrap();
    let viewer = Viewer::Team("hidden");
    assert_eq!(contest.board(viewer, 1049), "ada -, bob -, hidden (virtual) -");
    contest.solve("hidden", 1060);
    assert_eq!(contest.board(viewer, 1060), "ada 50, hidden (virtual) 60, bob -");
    assert_eq!(contest.board(viewer, 1299), "ada 50, hidden (virtual) 60, bob ?");
    assert_eq!(contest.board(viewer, 1300), "ada 50, hidden (virtual) 60, bob 250");
    assert_eq!([1299, 1300].map(|minute| contest.view(viewer, minute).is_over()), [false, true]);
    assert_eq!(contest.board(Viewer::Jury, 1300), real);
}

#[test]
fn a_feed_does_not_replay_what_has_become_private() {
    let (mut contest, mut feed, mut log) =
        (Contest::new(), EventFeed::default(), FeedLog::default());
    let mut public_feed = |contest: &Contest| {
        log.append(feed.step(&contest.0, MINUTE).0, &feed, MINUTE);
        log.reader(None, None, true).unwrap().read(&log, None, usize::MAX).unwrap()
    };
    assert!(public_feed(&contest).contains("\"ada\""));
    contest.0.contest.access.scoreboard = judge_contest::access::Visibility::Jury;
    assert!(!public_feed(&contest).contains("\"ada\""));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Steps are Start, extra time, Extend, End now and a solve.
    #[test]
    fn a_solve_counts_in_its_teams_time_and_the_export_agrees(
        has_window: bool,
        steps in prop::collection::vec((0..7, 0..2_usize, 1..40_i64, 0..50_i64), 1..30),
    ) {
        let mut contest = if has_window { Contest::with_window() } else { Contest::new() };
        let (mut now, mut end, mut extra, mut sent) = (0, 300, [0; 2], Vec::new());
        let mut started = [(!has_window).then_some(0); 2];
        let own_end = |started: Option<i64>, end: i64, extra: i64| {
            started.filter(|_| has_window).map_or(end, |start| end.min(start + 100)) + extra
        };
        let mut kept = [Viewer::Scoreboard, Viewer::Team("ada"), Viewer::Team("bob")]
            .map(|viewer| (viewer, LiveStandings::default()));
        for (step, index, wait, minutes) in steps {
            now += wait;
            let team = ["ada", "bob"][index];
            match step {
                0 | 1 if has_window => {
                    _ = contest.start(team, now);
                    started[index] = started[index].or((now < end + extra[index]).then_some(now));
                }
                2 => {
                    contest.give(team, minutes, now).unwrap();
                    extra[index] = minutes;
                }
                3 if now < end && minutes < 10 => {
                    contest.at(now, |tx| tx.end("root")).unwrap();
                    end = now;
                }
                3 => {
                    contest.at(now, |tx| tx.extend("root", (minutes + 1) * MINUTE)).unwrap();
                    end += minutes + 1;
                }
                _ if started[index].is_some() => sent.push((contest.solve(team, now), index, now)),
                _ => {}
            }
            let ends = [0, 1].map(|index| own_end(started[index], end, extra[index]));
            for &(id, index, minute) in &sent {
                prop_assert_eq!(contest.counts(id), minute < ends[index]);
            }
            let is_over = now >= end.max(ends[0]).max(ends[1]);
            prop_assert_eq!(contest.view(Viewer::Public, now).phase() == Phase::Ended, is_over);
            for (viewer, live) in &mut kept {
                let view = contest.view(*viewer, now);
                while !live.step(view) {}
                prop_assert_eq!(live.standings(), view.own_standings());
            }
        }
        let (feed, later) = (contest.exported(now), now + 10_000);
        prop_assert_eq!(rows(feed.standings(false)), contest.board(Viewer::Jury, later));
        prop_assert_eq!(rows(feed.standings(true)), contest.board(Viewer::Public, later));
    }
}

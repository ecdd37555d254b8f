//! Many sequences against the contest's transactions, with simulated workers and a simulated clock.

use std::collections::BTreeSet;

use judge_contest::accounts::{AccountSpec, ImportPlan, ImportProgress, SheetHistory};
use judge_contest::clock::{MINUTE, Millis, Schedule};
use judge_contest::deliveries::deliveries;
use judge_contest::records::{
    ContestProblem, JudgingBasis, JudgingResult, RejudgeState, SheetSource, SubmissionFile,
};
use judge_contest::rules::ScoringMode;
use judge_contest::setup::{ListedProblem, Setup, Subject};
use judge_contest::state::Change;
use judge_contest::transaction::{NewSubmission, NewVersion, RejudgeScope};
use judge_contest::visibility::{ContestView, Viewer};
use judge_core::units::Score;
use judge_core::verdict::Verdict;
use judge_server::config::ContestConfig;

use super::oracle::{Basis, Oracle, Sent, board};
use super::store::Store;
use super::{Dice, Trace};
use crate::clock_rules::team;

const TEAMS: [&str; 3] = ["ada", "bob", "cy"];
const PROBLEMS: [&str; 3] = ["a", "b", "c"];
const STEPS: usize = 150;

/// A step, how often it is taken, and its name. It returns whether it did anything.
type Step = (fn(&mut Model) -> Option<()>, usize, &'static str);

const ALL_STEPS: [Step; 19] = [
    (Model::submit, 8, "submit"),
    (Model::claim, 6, "claim"),
    (Model::finish, 4, "finish a job"),
    (Model::drain, 4, "judge all"),
    (Model::reload, 3, "reload"),
    (Model::rejudge, 4, "rejudge"),
    (Model::apply_rejudge, 5, "apply a rejudge"),
    (Model::cancel_rejudge, 1, "cancel a rejudge"),
    (Model::ignore, 2, "ignore"),
    (Model::disqualify, 1, "disqualify"),
    (Model::import, 1, "import"),
    (Model::deliver, 2, "deliver"),
    (Model::extend, 2, "extend"),
    (Model::give_extra_time, 1, "give extra time"),
    (Model::end, 1, "end"),
    (Model::thaw, 1, "thaw"),
    (Model::finalize, 2, "finalise"),
    (Model::edit_and_restart, 4, "edit and restart"),
    (Model::decide, 3, "decide"),
];

struct Model {
    dice: Dice,
    now: Millis,
    store: Store,
    setup: Setup,
    /// Each job's judging, and what the server and the oracle say that it is judged by.
    running: Vec<(u64, JudgingBasis, Basis)>,
    oracle: Oracle,
    /// What has happened in this sequence.
    seen: BTreeSet<&'static str>,
}

fn entry(id: &str) -> ContestProblem {
    ContestProblem {
        id: id.into(),
        name: id.into(),
        max_score: Some(Score::HUNDRED),
        ..Default::default()
    }
}

fn listed(ids: &[&str]) -> Vec<ListedProblem> {
    let listed = |id: &&str| ListedProblem {
        id: (*id).into(),
        path: (*id).into(),
        prepared: Some((entry(id), String::new())),
    };
    ids.iter().map(listed).collect()
}

impl Model {
    fn new(seed: u64, is_on_disk: bool) -> Self {
        let mut settings = ContestConfig::practice().settings;
        settings.schedule =
            Schedule { start: Some(0), duration: 100 * MINUTE, freeze: 50 * MINUTE };
        settings.submissions_per_minute = 1000;
        let mut model = Self {
            dice: Dice::new(seed),
            now: MINUTE,
            store: Store::new(is_on_disk),
            setup: Setup { settings, problems: listed(&["a", "b"]) },
            running: Vec::new(),
            oracle: Oracle::default(),
            seen: BTreeSet::new(),
        };
        model.restart();
        model.store.act(model.now, |tx| {
            tx.changes.extend(TEAMS.map(team).map(Change::Account));
            Ok(())
        });
        model
    }

    fn submit(&mut self) -> Option<()> {
        let (team, problem) = (self.dice.pick(&TEAMS), self.dice.pick(&PROBLEMS));
        // It has waited for the writer while other steps were taken.
        let arrived = (self.now - self.dice.pick(&[0, 0, 3 * MINUTE])).max(0);
        let new = NewSubmission {
            problem: problem.into(),
            language: "c".into(),
            files: vec![SubmissionFile { name: "a.c".into(), content: b"x".into() }],
            arrived: Some(arrived),
            ..NewSubmission::default()
        };
        let id = self.store.act(self.now, |tx| tx.submit(&tx.state.accounts[team], new))?.id;
        let oracle = &mut self.oracle;
        let counts = arrived < oracle.end_of(team)
            && oracle.final_board.is_none()
            && !oracle.hidden.contains(team);
        let (cell, program) = ((team.into(), problem.into()), self.dice.below(2));
        oracle.sent.insert(id, Sent { cell, arrived, program, counts, is_ignored: false });
        Some(())
    }

    fn claim(&mut self) -> Option<()> {
        let job = self.store.read(|state| {
            let queued = state.queued.iter().chain(&state.queued_rejudgings);
            self.dice.any(queued.filter_map(|&judging| {
                let submission = state.submission_of_judging(judging)?;
                let expected = self.oracle.basis(&self.oracle.sent[&submission.id])?;
                Some((judging, state.basis(&submission.problem).unwrap(), expected))
            }))
        });
        job.map(|job| self.running.push(job))
    }

    fn finish(&mut self) -> Option<()> {
        let index = self.dice.any(0..self.running.len())?;
        self.finish_job(index)
    }

    fn finish_job(&mut self, index: usize) -> Option<()> {
        let (judging, basis, judged_by) = self.running.swap_remove(index);
        let (id, is_queued) =
            self.store.read(|it| (it.judgings[&judging].submission, it.is_queued(judging)));
        let sent = &self.oracle.sent[&id];
        let (verdict, score) = match sent.program == judged_by.0 {
            true => (Verdict::Ac, Score::HUNDRED),
            false => (Verdict::Wa, Score::ZERO),
        };
        let (max_score, basis) = (Some(Score::HUNDRED), Some(basis));
        let result = JudgingResult {
            verdict,
            score,
            max_score,
            basis,
            ..JudgingResult::judge_error("", 0, 0)
        };
        if self
            .store
            .act(self.now, |tx| Ok(tx.store_result(judging, result, Default::default())))?
        {
            assert_eq!(Some(judged_by), self.oracle.basis(sent), "an outdated result is stored");
            assert_eq!(self.oracle.judged_by.insert(judging, judged_by), None, "a second result");
        } else if is_queued {
            self.seen.insert("an outdated result");
        }
        Some(())
    }

    fn drain(&mut self) -> Option<()> {
        while self.claim().is_some() {
            self.finish_job(self.running.len() - 1);
        }
        Some(())
    }

    fn reload(&mut self) -> Option<()> {
        let problem = self.dice.any(self.oracle.tests.keys().cloned())?;
        let queued = |store: &Store| store.read(|state| state.queued_rejudgings.len());
        let before = queued(&self.store);
        self.record(&problem);
        self.seen.extend((queued(&self.store) > before).then_some("a repeated rejudge"));
        Some(())
    }

    /// Records the problem with some tests, which may be the same as before.
    fn record(&mut self, problem: &str) {
        let tests = self.dice.below(2);
        let new = NewVersion {
            problem: entry(problem),
            judging_key: tests.to_string(),
            ..Default::default()
        };
        self.store.act(self.now, |tx| tx.set_version(new)).unwrap();
        self.store.act(self.now, |tx| {
            tx.forget_unused_versions();
            Ok(())
        });
        self.oracle.tests.insert(problem.into(), tests);
    }

    fn rejudge(&mut self) -> Option<()> {
        let (problem, kind) = (self.dice.pick(&PROBLEMS), self.dice.below(3));
        let scope =
            [RejudgeScope::Problem(problem), RejudgeScope::Stale(problem), RejudgeScope::All];
        self.store
            .act(self.now, |tx| tx.start_rejudge("jo", scope.into_iter().nth(kind).unwrap()))?;
        self.store.read(|state| {
            let covered =
                BTreeSet::from_iter(state.judgings_of_open_rejudges().map(|it| it.submission));
            let mut stale = state.stale_submissions().filter(|it| it.problem == problem);
            assert!(stale.all(|it| covered.contains(&it.id)), "a stale one is left out");
        });
        Some(())
    }

    fn open_rejudge(&mut self) -> Option<u64> {
        self.store.read(|state| {
            let open = state.rejudges.values().filter(|it| it.state == RejudgeState::Open);
            self.dice.any(open.map(|rejudge| rejudge.id))
        })
    }

    fn apply_rejudge(&mut self) -> Option<()> {
        let id = self.open_rejudge()?;
        self.store.act(self.now, |tx| tx.apply_rejudge("jo", id))?;
        self.store.read(|state| {
            for judging in state.judgings_of_rejudge(id) {
                let expected = self.oracle.basis(&self.oracle.sent[&judging.submission]);
                let counted =
                    self.oracle.judged_by[&state.submissions[&judging.submission].judging];
                assert!(expected.is_none_or(|it| it == counted), "the rejudge mixes versions");
            }
        });
        Some(())
    }

    fn cancel_rejudge(&mut self) -> Option<()> {
        let id = self.open_rejudge()?;
        self.store.act(self.now, |tx| tx.cancel_rejudge("jo", id))
    }

    fn ignore(&mut self) -> Option<()> {
        let (&id, sent) = self.dice.any(&mut self.oracle.sent)?;
        self.store.act(self.now, |tx| tx.set_ignored("jo", id, !sent.is_ignored))?;
        sent.is_ignored ^= true;
        Some(())
    }

    fn disqualify(&mut self) -> Option<()> {
        let is_out = self.oracle.disqualified.contains("bob");
        self.store.act(self.now, |tx| tx.set_disqualified("root", "bob", !is_out))?;
        self.oracle.disqualified = BTreeSet::from_iter((!is_out).then(|| "bob".into()));
        Some(())
    }

    /// A sheet that hides a team, or shows it again.
    fn import(&mut self) -> Option<()> {
        let (is_hidden, is_confirmed) =
            (Some(self.oracle.hidden.is_empty()), self.dice.pick(&[false, true]));
        let row = [AccountSpec { username: "cy".into(), is_hidden, ..AccountSpec::default() }];
        let rows = self
            .store
            .read(|it| SheetHistory::new(it, SheetSource::File))
            .prepare(&row, &ImportProgress::default())
            .unwrap();
        let before = self.solves();
        self.store.act(self.now, |tx| {
            let plan = ImportPlan::new(tx.state, &rows, tx.now)?;
            Ok(tx.import_accounts("root", &plan, is_confirmed))
        })?;
        assert!(is_confirmed || self.solves() == before, "an import has changed results unasked");
        let is_hidden = self.store.read(|state| state.accounts["cy"].is_hidden);
        self.oracle.hidden = BTreeSet::from_iter(is_hidden.then(|| "cy".into()));
        Some(())
    }

    fn solves(&self) -> usize {
        let rows = self.store.read(|state| board(state, Viewer::Jury, self.now));
        rows.iter().flat_map(|row| &*row.cells).filter(|cell| cell.solve_minute.is_some()).count()
    }

    fn deliver(&mut self) -> Option<()> {
        let id = self.store.read(|state| {
            let all = deliveries(ContestView::new(state, Viewer::Jury, self.now));
            self.dice.any(all.iter().map(|delivery| delivery.submission.id))
        })?;
        self.store.act(self.now, |tx| tx.set_balloon_delivered("jo", id, true))?;
        self.oracle.delivered.insert(self.oracle.sent[&id].cell.clone());
        Some(())
    }

    fn extend(&mut self) -> Option<()> {
        let by = self.dice.pick(&[2, 20]) * MINUTE;
        self.store.act(self.now, |tx| tx.extend("root", by))?;
        self.oracle.move_end(self.oracle.end + by);
        Some(())
    }

    fn end(&mut self) -> Option<()> {
        self.store.act(self.now, |tx| tx.end("root"))?;
        match self.now - self.oracle.end {
            ..0 => self.oracle.move_end(self.now),
            used => self.set_extra_time(used),
        }
        Some(())
    }

    fn give_extra_time(&mut self) -> Option<()> {
        let extra_time = self.dice.pick(&[0, 5, 30]) * MINUTE;
        self.store.act(self.now, |tx| tx.set_extra_time("jo", "ada", extra_time))?;
        self.set_extra_time(extra_time);
        // What does not count is not frozen either, and may come back under another freeze.
        self.oracle.secret.retain(|id| self.oracle.sent[id].counts);
        Some(())
    }

    fn set_extra_time(&mut self, extra_time: Millis) {
        self.oracle.change_times(|oracle| _ = oracle.extra_time.insert("ada".into(), extra_time));
    }

    fn thaw(&mut self) -> Option<()> {
        self.store.act(self.now, |tx| tx.thaw("root"))?;
        self.oracle.thawed = Some(self.now);
        self.oracle.secret.clear();
        Some(())
    }

    fn finalize(&mut self) -> Option<()> {
        // Otherwise most of a sequence would come after it.
        (self.now > 70 * MINUTE).then_some(())?;
        self.store.act(self.now, |tx| tx.finalize("root"))?;
        self.store.read(|state| self.oracle.finalize(state, self.now));
        Some(())
    }

    fn edit_and_restart(&mut self) -> Option<()> {
        let (dice, Setup { settings, problems }) = (&mut self.dice, &mut self.setup);
        match dice.below(6) {
            0 => settings.schedule.duration = dice.pick(&[50, 70, 100, 300]) * MINUTE,
            1 => settings.schedule.freeze = dice.pick(&[0, 10, 50]) * MINUTE,
            2 => settings.rules.penalty = dice.pick(&[5, 20]),
            3 => settings.rules.scoring = dice.pick(&[ScoringMode::Icpc, ScoringMode::Ioi]),
            4 => {
                *problems = listed(dice.pick(&[
                    &["a", "b"][..],
                    &["b", "a"],
                    &["a"],
                    &["a", "c"],
                    &PROBLEMS,
                ]))
            }
            _ => {}
        }
        // With their sums, since a new problem adds a cell.
        let results = |model: &Self| {
            model.store.read(|state| {
                [Viewer::Public, Viewer::Jury].map(|viewer| {
                    let standings = ContestView::new(state, viewer, model.now).standings();
                    let rows = standings.rows.iter().map(|row| {
                        let tries: u32 = row.cells.iter().map(|it| it.judged + it.pending).sum();
                        (row.rank, row.total(standings.rules).solved, tries, row.team.id.clone())
                    });
                    Vec::from_iter(rows)
                })
            })
        };
        let before = results(self);
        self.restart();
        assert_eq!(results(self), before, "a restart has changed or revealed results");
        let held = self.store.read(|state| self.setup.differences(state, self.now));
        let is_empty = self.oracle.sent.is_empty() && self.oracle.final_board.is_none();
        assert!(!is_empty || held.iter().all(|it| it.is_declined), "a harmless change is held");
        Some(())
    }

    fn restart(&mut self) {
        self.store.reopen();
        self.oracle.live = Default::default();
        self.running.clear();
        let c = serde_json::from_str(r#"{"id": "c", "name": "C", "extensions": ["c"]}"#).unwrap();
        self.store.act(self.now, |tx| {
            tx.configure(&self.setup, vec![c], 1);
            Ok(())
        });
        for subject in Subject::ALL {
            self.store.act(self.now, |tx| {
                tx.apply_if_harmless(&self.setup, subject);
                Ok(())
            });
        }
        self.follow_contest();
    }

    /// An admin applies or declines a held change, and is told of all that it does.
    fn decide(&mut self) -> Option<()> {
        let (token, told) = self.store.read(|state| {
            let difference = self.dice.any(self.setup.differences(state, self.now))?;
            Some((difference.token.clone(), difference.effect(state, self.now).phrases.join(", ")))
        })?;
        if self.dice.below(3) == 0 {
            return self
                .store
                .act(self.now, |tx| tx.decline_difference("root", &self.setup, &token));
        }
        let before = self.solves();
        self.store.act(self.now, |tx| tx.apply_difference("root", &self.setup, &token))?;
        assert!(self.solves() >= before || told.contains("off the board"), "{told}");
        self.seen.extend(told.contains("off the board").then_some("solves taken away"));
        // What does not count is not frozen either, and may come back under another freeze.
        if ["reveal", "count"].iter().any(|word| told.contains(word)) {
            self.oracle.secret.clear();
        }
        self.follow_contest();
        Some(())
    }

    /// After a change in the file has been applied.
    fn follow_contest(&mut self) {
        let contest = self.store.read(|state| state.contest.clone());
        self.oracle.move_end(contest.clock.end().unwrap());
        self.oracle.scoring = contest.rules.scoring;
        self.oracle.tests.retain(|id, _| contest.problems.iter().any(|problem| problem.id == *id));
        for problem in contest.problems.iter().filter(|it| !contest.versions.contains_key(&it.id)) {
            self.record(&problem.id);
        }
    }
}

/// Returns what happened in any of the sequences.
fn run(seeds: std::ops::Range<u64>, is_on_disk: bool) -> BTreeSet<&'static str> {
    let weighted =
        Vec::from_iter(ALL_STEPS.iter().flat_map(|step| std::iter::repeat_n(step, step.1)));
    let run_one = |seed| {
        let (mut model, mut trace) =
            (Model::new(seed, is_on_disk), Trace(vec![format!("seed {seed}")]));
        for _ in 0..STEPS {
            model.now += 1 + model.dice.below(2 * MINUTE as usize) as Millis;
            let &(step, _, name) = model.dice.pick(&weighted);
            trace.0.push(format!("{}: {name}", model.now));
            if step(&mut model).is_some() {
                model.seen.insert(name);
            }
            model.store.read(|state| model.oracle.check(state, model.now));
        }
        model.seen
    };
    seeds.flat_map(run_one).collect()
}

#[test]
fn no_sequence_of_actions_spoils_the_record() {
    let seen = run(0..200, false);
    let rare = ["an outdated result", "a repeated rejudge", "solves taken away"];
    let mut expected = ALL_STEPS.iter().map(|step| step.2).chain(rare);
    assert_eq!(expected.find(|name| !seen.contains(name)), None, "it never happened");
}

#[test]
fn the_same_holds_through_the_database() {
    assert!(run(1000..1004, true).contains("apply a rejudge"));
}

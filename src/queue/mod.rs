//! Handing out judgings fairly, and taking their results in exactly once.
//!
//! What waits is in the database; only who is working on what is kept here. So after a restart
//! every unfinished judging is handed out again, and a second result for one is dropped.

mod job;
pub mod local;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

pub use job::{Job, source_of};

use crate::contest::clock::{self, Millis};
use crate::contest::ledger::{Change, Ledger};
use crate::contest::problems::Problems;
use crate::contest::records::{Judging, Outcome, Purpose, Submission};
use crate::contest::refusal::Granted;
use crate::contest::report::Report;
use crate::contest::standings::Scoring;
use crate::db::Database;
use crate::grade::Judgement;
use crate::program::locked;
use crate::sandbox::Tier;
use crate::verdict::Verdict;

/// A machine that judges.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub tier: Tier,
    /// The version of each language that passed its self-test, by id.
    pub toolchains: BTreeMap<String, String>,
    /// Jobs that it runs at once.
    pub slots: usize,
}

#[derive(Clone)]
pub struct Claim {
    pub worker: String,
    pub since: Millis,
    account: String,
}

/// What the jury sees of the work in hand.
#[derive(Clone, Default)]
pub struct Activity {
    pub workers: BTreeMap<String, Profile>,
    /// By judging.
    pub claims: BTreeMap<u64, Claim>,
}

#[derive(Default)]
struct State {
    activity: Activity,
    /// Grows with each change to the activity.
    turn: u64,
    /// The turn at which each account last had a job handed out.
    served: HashMap<String, u64>,
}

/// Tells the organiser of trouble. Nothing below the command line prints.
pub type Alarm = Box<dyn Fn(&str) + Send + Sync>;

pub struct Queue {
    pub database: Arc<Database>,
    pub problems: Arc<Problems>,
    /// Taken before the ledger, never after.
    state: Mutex<State>,
    alarm: Alarm,
}

impl Queue {
    pub fn new(database: Arc<Database>, problems: Arc<Problems>, alarm: Alarm) -> Self {
        Self { database, problems, state: Mutex::default(), alarm }
    }

    fn update<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let mut state = locked(&self.state);
        state.turn += 1;
        let result = change(&mut state);
        self.database.notify();
        result
    }

    /// Adds a worker, or replaces what is known of the one with its name.
    pub fn register(&self, profile: Profile) {
        self.update(|state| state.activity.workers.insert(profile.name.clone(), profile));
    }

    pub fn activity(&self) -> Activity {
        locked(&self.state).activity.clone()
    }

    /// Changes whenever the activity does.
    pub fn stamp(&self) -> u64 {
        locked(&self.state).turn
    }

    /// The job that is next in fairness, of those whose language the worker takes. Nobody else gets
    /// it until it is released. With none, wait on [`Database::subscribe`] and ask again.
    pub fn claim(&self, worker: &str, takes: impl Fn(&str) -> bool) -> Option<Job> {
        loop {
            let mut job = {
                let mut state = locked(&self.state);
                let ledger = self.database.ledger();
                let (judging, submission) = state.next(&ledger, &takes)?;
                let (account, turn) = (submission.account.clone(), state.turn + 1);
                state.turn = turn;
                // A rejudge is the jury's doing, and costs the team no turn.
                if ledger.waiting.contains(&judging) {
                    state.served.insert(account.clone(), turn);
                }
                let claim = Claim { worker: worker.into(), since: clock::now(), account };
                state.activity.claims.insert(judging, claim);
                Job {
                    judging,
                    submission: submission.id,
                    problem: submission.problem.clone(),
                    language: submission.language.clone(),
                    files: Vec::new(),
                    is_trial: submission.purpose == Purpose::Trial,
                    needs_score: ledger.contest.rules.scoring == Scoring::Ioi,
                }
            };
            self.database.notify();
            match self.database.sources(job.submission) {
                Ok(files) => {
                    job.files = files;
                    return Some(job);
                }
                // If even that cannot be stored, the claim keeps the job out of the others' way.
                Err(error) => _ = self.fail(job.judging, worker, &error.to_string()),
            }
        }
    }

    /// Lets another worker have the job, if it has no result.
    fn release(&self, judging: u64) {
        self.update(|state| state.activity.claims.remove(&judging));
    }

    /// Stores a result, unless the judging has one or is no longer wanted; returns whether it did.
    /// After an error the job is still claimed: try again, or release it.
    pub fn finish(&self, judging: u64, worker: &str, judgement: &Judgement) -> Granted<bool> {
        let (hosted, scoring) = {
            let ledger = self.database.ledger();
            let submission = ledger.submission_of(judging);
            (
                submission.and_then(|own| self.problems.get(&own.problem)),
                ledger.contest.rules.scoring,
            )
        };
        let Some(hosted) = hosted else { return self.fail(judging, worker, job::NO_PROBLEM) };
        let report = Report::new(judgement, &hosted.problem);
        let outcome = self.failure(judging, worker).graded(judgement, &report, scoring);
        self.store(judging, outcome, report)
    }

    /// Like [`Self::finish`], with a judge error.
    pub fn fail(&self, judging: u64, worker: &str, cause: &str) -> Granted<bool> {
        let report = Report { message: cause.into(), ..Report::default() };
        self.store(judging, self.failure(judging, worker), report)
    }

    fn failure(&self, judging: u64, worker: &str) -> Outcome {
        let now = clock::now();
        let since = locked(&self.state).activity.claims.get(&judging).map(|claim| claim.since);
        Outcome::failed(worker, since.unwrap_or(now).min(now), now)
    }

    fn store(&self, id: u64, outcome: Outcome, report: Report) -> Granted<bool> {
        let cause = (outcome.verdict == Verdict::Je).then(|| report.message.clone());
        let judged = self.database.edit(|edit| {
            let Some(old) = edit.ledger.judgings.get(&id).filter(|_| edit.ledger.is_waiting(id))
            else {
                return Ok(None);
            };
            let judging = Judging { outcome: Some(outcome), ..old.clone() };
            edit.changes.extend([Change::Judging(judging), Change::Report { judging: id, report }]);
            Ok(Some(old.submission))
        })?;
        self.release(id);
        if let Some((submission, cause)) = judged.zip(cause) {
            (self.alarm)(&format!("judge error on submission {submission}: {cause}"));
        }
        Ok(judged.is_some())
    }
}

impl State {
    /// Teams take turns: first those with the fewest jobs running, then whoever was served longest
    /// ago. Rejudges get only what is left.
    fn next<'l>(
        &self,
        ledger: &'l Ledger,
        takes: impl Fn(&str) -> bool,
    ) -> Option<(u64, &'l Submission)> {
        let claims = &self.activity.claims;
        let available = |&judging: &u64| {
            let submission = ledger.submission_of(judging)?;
            (!claims.contains_key(&judging) && takes(&submission.language))
                .then_some((judging, submission))
        };
        let mut running: HashMap<&str, usize> = HashMap::new();
        for (_, claim) in claims.iter().filter(|(judging, _)| ledger.waiting.contains(judging)) {
            *running.entry(&claim.account).or_default() += 1;
        }
        let live = ledger.waiting.iter().filter_map(available).min_by_key(|&(judging, own)| {
            let account = own.account.as_str();
            (
                running.get(account),
                self.served.get(account),
                own.purpose != Purpose::Contest,
                judging,
            )
        });
        live.or_else(|| ledger.waiting_again.iter().find_map(available))
    }
}

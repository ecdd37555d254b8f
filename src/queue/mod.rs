//! Handing out judgings fairly, and taking their results in exactly once.
//!
//! What waits is in the database; only who is working on what is kept here. So after a restart
//! every unfinished judging is handed out again, and a second result for one is dropped.

mod job;
pub mod local;
pub mod nats;
mod profile;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

pub use job::{Job, Task, source_of};
pub use profile::{Profile, pace, try_languages};

use crate::contest::clock::{self, Millis};
use crate::contest::ledger::{Change, Ledger};
use crate::contest::problems::Problems;
use crate::contest::records::{Judging, Outcome, Purpose, Submission};
use crate::contest::refusal::Granted;
use crate::contest::report::Report;
use crate::contest::standings::Scoring;
use crate::db::Database;
use crate::error::{Error, Result};
use crate::grade::Judgement;
use crate::program::locked;
use crate::verdict::Verdict;

const NO_PROBLEM: &str = "its problem is no longer in the contest";

#[derive(Clone)]
pub struct Claim {
    /// Its id. Absent until a worker on another machine says that it has the job.
    pub worker: Option<String>,
    pub since: Millis,
    account: String,
}

/// What the jury sees of the work in hand.
#[derive(Clone, Default)]
pub struct Activity {
    /// By id.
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
pub type Alarm = Arc<dyn Fn(&str) + Send + Sync>;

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

    /// Adds a worker, or replaces what is known of the one with this id.
    fn register(&self, id: &str, profile: Profile) {
        self.update(|state| state.activity.workers.insert(id.into(), profile));
    }

    fn retire(&self, id: &str) {
        self.update(|state| state.activity.workers.remove(id));
    }

    pub fn activity(&self) -> Activity {
        locked(&self.state).activity.clone()
    }

    /// Changes whenever the activity does.
    pub fn stamp(&self) -> u64 {
        locked(&self.state).turn
    }

    /// The job that is next in fairness, of those that the worker takes. Nobody else gets it until
    /// it is released. With none, wait on [`Database::subscribe`] and ask again.
    fn claim(&self, worker: Option<&str>, takes: impl Fn(&Submission) -> bool) -> Option<Job> {
        loop {
            let (judging, submission, needs_score) = {
                let mut state = locked(&self.state);
                let ledger = self.database.ledger();
                let (judging, submission) = state.next(&ledger, &takes)?;
                state.claim(&ledger, judging, submission, worker);
                (judging, submission.clone(), ledger.contest.rules.scoring == Scoring::Ioi)
            };
            self.database.notify();
            let job = || {
                let hosted =
                    self.problems.get(&submission.problem).ok_or(Error::machine(NO_PROBLEM))?;
                let is_trial = submission.purpose == Purpose::Trial;
                let task = Task { language: submission.language, is_trial, needs_score };
                let files = self.database.sources(submission.id)?;
                Ok(Job { judging, edition: hosted.edition.clone(), files, task })
            };
            match job() {
                Ok(job) => return Some(job),
                // If even that cannot be stored, the claim keeps the job out of the others' way.
                Err(error) => _ = self.conclude(judging, local::NAME, &Err(error)),
            }
        }
    }

    /// Claims a job that turns out to be under way elsewhere, unless it is claimed.
    fn adopt(&self, judging: u64) -> bool {
        let mut state = locked(&self.state);
        let ledger = self.database.ledger();
        let is_free = ledger.is_waiting(judging) && !state.activity.claims.contains_key(&judging);
        let submission = ledger.submission_of(judging).filter(|_| is_free);
        submission.map(|submission| state.claim(&ledger, judging, submission, None)).is_some()
    }

    /// Notes which worker has a job that went to other machines.
    fn attribute(&self, judging: u64, worker: &str) {
        let mut state = locked(&self.state);
        let is_news = |claim: &&mut Claim| {
            ![Some(local::NAME), Some(worker)].contains(&claim.worker.as_deref())
        };
        if let Some(claim) = state.activity.claims.get_mut(&judging).filter(is_news) {
            claim.worker = Some(worker.into());
            state.turn += 1;
            self.database.notify();
        }
    }

    fn is_claimed(&self, judging: u64) -> bool {
        locked(&self.state).activity.claims.contains_key(&judging)
    }

    /// Lets another worker have the job, if it has no result.
    fn release(&self, judging: u64) {
        self.update(|state| state.activity.claims.remove(&judging));
    }

    /// Stores a result or a judge error, unless the judging has one or is no longer wanted. `worker`
    /// is a name. After a refusal the job is still claimed: try again, or release it.
    fn conclude(&self, judging: u64, worker: &str, judged: &Result<Judgement>) -> Granted<()> {
        let (hosted, scoring) = {
            let ledger = self.database.ledger();
            let submission = ledger.submission_of(judging);
            (
                submission.and_then(|own| self.problems.get(&own.problem)),
                ledger.contest.rules.scoring,
            )
        };
        let failure = self.failure(judging, worker);
        let message = match (judged, hosted) {
            (Ok(judgement), Some(hosted)) => {
                let report = Report::new(judgement, &hosted.problem);
                return self.store(judging, failure.graded(judgement, &report, scoring), report);
            }
            (Ok(_), None) => NO_PROBLEM.into(),
            (Err(error), _) => error.to_string(),
        };
        self.store(judging, failure, Report { message, ..Report::default() })
    }

    fn failure(&self, judging: u64, worker: &str) -> Outcome {
        let now = clock::now();
        let since = locked(&self.state).activity.claims.get(&judging).map(|claim| claim.since);
        Outcome::failed(worker, since.unwrap_or(now).min(now), now)
    }

    fn store(&self, id: u64, outcome: Outcome, report: Report) -> Granted<()> {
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
            (self.alarm)(&format!(
                "judge error on submission {submission}: {}",
                crate::text::excerpt(cause.as_bytes(), 16, 300)
            ));
        }
        Ok(())
    }
}

impl State {
    fn claim(&mut self, ledger: &Ledger, judging: u64, of: &Submission, worker: Option<&str>) {
        self.turn += 1;
        // A rejudge is the jury's doing, and costs the team no turn.
        if ledger.waiting.contains(&judging) {
            self.served.insert(of.account.clone(), self.turn);
        }
        let (worker, account) = (worker.map(String::from), of.account.clone());
        self.activity.claims.insert(judging, Claim { worker, since: clock::now(), account });
    }

    /// Teams take turns: first those with the fewest jobs running, then whoever was served longest
    /// ago. Rejudges get only what is left.
    fn next<'l>(
        &self,
        ledger: &'l Ledger,
        takes: impl Fn(&Submission) -> bool,
    ) -> Option<(u64, &'l Submission)> {
        let claims = &self.activity.claims;
        let available = |judging: u64| {
            let submission = ledger.submission_of(judging)?;
            (!claims.contains_key(&judging) && takes(submission)).then_some((judging, submission))
        };
        let mut running: HashMap<&str, usize> = HashMap::new();
        for (_, claim) in claims.iter().filter(|(judging, _)| ledger.waiting.contains(judging)) {
            *running.entry(&claim.account).or_default() += 1;
        }
        let heads = ledger.lines().filter_map(|mut line| line.find_map(available));
        let live = heads.min_by_key(|&(judging, own)| {
            let account = own.account.as_str();
            (
                running.get(account),
                self.served.get(account),
                own.purpose != Purpose::Contest,
                judging,
            )
        });
        live.or_else(|| ledger.waiting_again.iter().copied().find_map(available))
    }
}

//! Hands out judgings fairly, and stores each result exactly once.
//!
//! The queued judgings are in the database; only the workers' claims on them are in memory. So
//! after a restart every unfinished judging is handed out again. A second result for one is
//! dropped.

mod contests;
mod healing;
mod job;
mod key;
mod local;
pub mod nats;
mod order;
mod profile;
pub(crate) mod progress;
mod recovery;
mod retries;
mod self_test;
mod statistics;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

pub(crate) use contests::QueuedContest;
use contests::QueuedContests;
use job::{Job, JobOptions, JudgedBy};
use judge_contest::clock;
use judge_contest::clock::Millis;
use judge_contest::feedback::Feedback;
use judge_contest::records::{JudgingResult, Submission, SubmissionKind};
use judge_contest::report::JudgingReport;
use judge_contest::rules::ScoringMode;
use judge_core::error::{Error, Result};
use judge_core::sync::lock;
use judge_core::verdict::Verdict;
use judge_engine::grade::Judgement;
pub(crate) use key::JudgingKey;
pub use local::LocalWorkers;
use order::Turns;
use profile::LOCAL_WORKER;
pub use profile::{WorkerProfile, cpu_benchmark, installed_ids};
use retries::Retries;
pub(crate) use retries::catch_panic;
pub use self_test::{installed_languages, self_test_languages};
use statistics::Statistics;
use tracing::info;

use crate::db::Store;
use crate::problems::HostedProblems;

const NO_PROBLEM: &str = "its problem is no longer in the contest";

#[derive(Clone)]
pub(crate) struct Claim {
    /// The worker's id. `None` until a remote worker reports that it has the job.
    pub worker: Option<String>,
    pub since: Millis,
    /// `None` for a rejudge, which is the jury's doing and costs the team no turn.
    account: Option<String>,
    thread: ThreadId,
}

/// The workers and their jobs, for the jury's queue page.
#[derive(Clone, Default)]
pub(crate) struct QueueStatus {
    /// By id.
    pub workers: BTreeMap<String, WorkerProfile>,
    pub claims: BTreeMap<JudgingKey, Claim>,
}

#[derive(Default)]
struct State {
    status: QueueStatus,
    /// Grows with each change to `status`.
    revision: u64,
    /// The revision at which each account last had a job handed out.
    last_served: HashMap<String, u64>,
    retries: Retries,
    statistics: Statistics,
}

/// Shows a warning to the organiser. This crate prints nothing itself.
pub type AlertHandler = Arc<dyn Fn(&str) + Send + Sync>;

/// One for all of a site's contests.
pub struct Queue {
    store: Arc<Store>,
    pub(crate) contests: QueuedContests,
    /// Lock this before a contest's state, never after.
    state: Mutex<State>,
    pub(crate) alert: AlertHandler,
    /// Remote workers must be of the same build, so that they judge alike.
    build_id: &'static str,
}

impl Queue {
    pub fn new(store: Arc<Store>, alert: AlertHandler, build_id: &'static str) -> Self {
        Self {
            store,
            contests: QueuedContests::default(),
            state: Mutex::default(),
            alert,
            build_id,
        }
    }

    fn update<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let mut state = lock(&self.state);
        state.revision += 1;
        let result = change(&mut state);
        self.store.notify();
        result
    }

    /// Adds a worker, or replaces what is known of the one with this id.
    fn register(&self, id: &str, profile: WorkerProfile) {
        self.update(|state| state.status.workers.insert(id.into(), profile));
    }

    /// Call it before any page is served, or the server seems to have no worker.
    pub fn register_local(&self, profile: &WorkerProfile) {
        if profile.slots > 0 {
            self.register(LOCAL_WORKER, profile.clone());
        }
    }

    /// Makes the jury's open pages refresh.
    pub(crate) fn touch(&self) {
        self.update(|_| ());
    }

    fn unregister(&self, id: &str) {
        self.update(|state| state.status.workers.remove(id));
    }

    pub(crate) fn status(&self) -> QueueStatus {
        lock(&self.state).status.clone()
    }

    pub(crate) fn statistics(&self) -> Statistics {
        lock(&self.state).statistics.clone()
    }

    /// Changes whenever [`Self::status`] does.
    pub(crate) fn revision(&self) -> u64 {
        lock(&self.state).revision
    }

    /// Claims the next job for which `can_judge` is true. Nobody else gets it until it is released.
    /// After `None`, wait on [`Store::subscribe`] and try again.
    fn claim(
        &self,
        worker: Option<&str>,
        can_judge: impl Fn(&Submission, &HostedProblems) -> bool,
    ) -> Option<Job> {
        loop {
            let (contest, judging, submission, by) = {
                let mut state = lock(&self.state);
                let (contest, judging) = state.next(self.contests.all(), &can_judge)?;
                let contest_state = contest.database.state();
                let submission = contest_state.submission_of_judging(judging.id)?.clone();
                let by = contest.judged_by(&contest_state, &submission);
                // Its problem may have got a new version just now.
                if by.is_none() && contest_state.problem(&submission.problem).is_some() {
                    continue;
                }
                state.claim(judging, &submission, worker);
                drop(contest_state);
                (contest, judging, submission, by)
            };
            self.store.notify();
            let (Submission { id, problem, language, .. }, name) =
                (&submission, contest.name.clone());
            info!(
                judging = judging.id,
                submission = id,
                ?problem,
                ?language,
                contest = name,
                "judging claimed"
            );
            let job = || {
                let by = by.ok_or(Error::machine(NO_PROBLEM))?;
                let needs_score = by.scoring == ScoringMode::Ioi;
                let is_trial = submission.kind == SubmissionKind::Trial;
                let runs_all_tests = {
                    let contest = &contest.database.state().contest;
                    contest.feedback >= Feedback::Tests || contest.assignment.is_some()
                };
                let options = JobOptions {
                    language: submission.language,
                    is_trial,
                    needs_score,
                    runs_all_tests,
                    contest: name,
                };
                let files = contest.database.sources(submission.id)?;
                Ok(Job { judging, by, files, options })
            };
            match job() {
                Ok(job) => return Some(job),
                // If the judge error cannot be stored either, the claim stays, so the job is
                // skipped.
                Err(error) => _ = self.complete_or_retry(judging, LOCAL_WORKER, None, &Err(error)),
            }
        }
    }

    /// Claims a job that is already running on a remote worker. False if it is claimed, or has
    /// had a result.
    fn adopt(&self, judging: JudgingKey) -> bool {
        let Some(contest) = self.contests.of(judging) else { return false };
        let mut state = lock(&self.state);
        let contest_state = contest.database.state();
        let is_free = contest_state.is_queued(judging.id)
            && !state.status.claims.contains_key(&judging)
            && !state.retries.has_failed(judging);
        let submission = contest_state.submission_of_judging(judging.id).filter(|_| is_free);
        submission.map(|submission| state.claim(judging, submission, None)).is_some()
    }

    /// Records which remote worker has a job.
    fn set_claim_worker(&self, judging: JudgingKey, worker: &str) {
        let mut state = lock(&self.state);
        let is_change = |claim: &&mut Claim| {
            ![Some(LOCAL_WORKER), Some(worker)].contains(&claim.worker.as_deref())
        };
        if let Some(claim) = state.status.claims.get_mut(&judging).filter(is_change) {
            claim.worker = Some(worker.into());
            let name = state.status.workers.get(worker).map(|profile| &profile.name);
            info!(
                judging = judging.id,
                worker = name.map(tracing::field::debug),
                "judging is running"
            );
            state.revision += 1;
            self.store.notify();
        }
    }

    fn is_claimed(&self, judging: JudgingKey) -> bool {
        lock(&self.state).status.claims.contains_key(&judging)
    }

    /// Lets another worker have the job, if it has no result.
    fn release(&self, judging: JudgingKey) {
        self.update(|state| state.status.claims.remove(&judging));
    }

    /// Stores a judgement or a judge error, unless the judging is no longer queued or `by` is
    /// outdated. `worker` is a name, not an id, and `by` is `None` if no job came about. After an error
    /// the job is still claimed: try again, or release it.
    fn complete(
        &self,
        judging: JudgingKey,
        worker: &str,
        by: Option<&JudgedBy>,
        judgement: &Result<Judgement>,
    ) -> judge_contest::error::Result<()> {
        // A contest is closed only while nothing in it is queued, and is opened again if something is.
        let Some(contest) = self.contests.of(judging) else {
            self.release(judging);
            return Ok(());
        };
        let basis = by.map(JudgedBy::basis).or_else(|| {
            let state = contest.database.state();
            state.basis(&state.submission_of_judging(judging.id)?.problem)
        });
        let judge_error = JudgingResult { basis, ..self.judge_error_result(judging, worker) };
        let message = match (judgement, by) {
            (Ok(judgement), Some(JudgedBy { hosted, scoring })) => {
                let problem = &hosted.problem;
                let report = crate::judging::report(judgement, problem);
                for (test, reported) in judgement.tests.iter().zip(&report.tests) {
                    if let Some((output, stored)) = test.kept_output.as_ref().zip(reported.output) {
                        self.store.outputs.insert(stored.hash, &output.start);
                    }
                }
                let result =
                    crate::judging::result(judge_error, judgement, &report, problem, *scoring);
                return self.store_result(&contest, judging.id, result, report);
            }
            (Ok(_), None) => NO_PROBLEM.into(),
            (Err(error), _) => error.to_string(),
        };
        self.store_result(
            &contest,
            judging.id,
            judge_error,
            JudgingReport { message, ..JudgingReport::default() },
        )
    }

    fn judge_error_result(&self, judging: JudgingKey, worker: &str) -> JudgingResult {
        let now = clock::now();
        let since = lock(&self.state).status.claims.get(&judging).map(|claim| claim.since);
        JudgingResult::judge_error(worker, since.unwrap_or(now).min(now), now)
    }

    fn store_result(
        &self,
        contest: &QueuedContest,
        id: u64,
        result: JudgingResult,
        report: JudgingReport,
    ) -> judge_contest::error::Result<()> {
        let cause = (result.verdict == Verdict::Je).then(|| report.message.clone());
        let (worker, verdict, counted) = (result.worker.clone(), result.verdict, result.clone());
        let stored = contest.database.transact(|tx| {
            if !tx.store_result(id, result, report) {
                return Ok(None);
            }
            let old = &tx.state.judgings[&id];
            let submitted = tx.state.submissions[&old.submission].time;
            Ok(Some((old.submission, old.rejudge.is_none().then_some(submitted))))
        })?;
        self.release(contest.key(id));
        let Some((submission, submitted)) = stored else {
            info!(
                judging = id,
                ?worker,
                "result dropped: the judging is no longer queued, or is outdated"
            );
            return Ok(());
        };
        lock(&self.state).statistics.record_result(&counted, submitted);
        info!(judging = id, submission, ?worker, %verdict, contest = contest.name, "result stored");
        if let Some(cause) = cause {
            (self.alert)(&format!(
                "judge error on {}: {}",
                contest.describe(&format!("submission {submission}")),
                judge_core::text::excerpt(cause.as_bytes(), 16, 300)
            ));
        }
        Ok(())
    }
}

impl State {
    fn claim(&mut self, judging: JudgingKey, submission: &Submission, worker: Option<&str>) {
        self.revision += 1;
        let account = (submission.judging == judging.id).then(|| submission.account.clone());
        self.last_served.extend(account.clone().map(|account| (account, self.revision)));
        let (worker, thread) = (worker.map(String::from), std::thread::current().id());
        self.status.claims.insert(judging, Claim { worker, since: clock::now(), account, thread });
    }

    fn next(
        &self,
        contests: Vec<Arc<QueuedContest>>,
        can_judge: impl Fn(&Submission, &HostedProblems) -> bool,
    ) -> Option<(Arc<QueuedContest>, JudgingKey)> {
        let (claims, now) = (&self.status.claims, clock::now());
        let mut turns = Turns { running: HashMap::new(), last_served: &self.last_served };
        for account in claims.values().filter_map(|claim| claim.account.as_deref()) {
            *turns.running.entry(account).or_default() += 1;
        }
        let candidates = contests.into_iter().filter_map(|contest| {
            let state = contest.database.state();
            let (priority, judging) = turns.next(&state, now, |judging, submission| {
                let key = contest.key(judging);
                // One whose problem has no version to judge it by waits for that.
                let is_ready = state.problem(&submission.problem).is_none()
                    || contest.judged_by(&state, submission).is_some();
                let is_free = !claims.contains_key(&key) && !self.retries.is_paused(key);
                is_free && is_ready && can_judge(submission, &contest.problems)
            })?;
            drop(state);
            Some((priority, contest.key(judging), contest))
        });
        candidates.min_by_key(|(priority, ..)| *priority).map(|(_, key, contest)| (contest, key))
    }
}

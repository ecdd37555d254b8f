//! Judging on this machine.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use judge_contest::clock::{self, Phase};
use judge_core::sync::lock;
use judge_engine::program::{Engine, Worker};
use tokio::runtime::Handle;
use tracing::info_span;

use super::healing::judge_with_intact_cache;
use super::profile::LOCAL_WORKER;
use super::recovery::PAUSE_AFTER_CRASH;
use super::retries::catch_panic;
use super::{Job, Queue, WorkerProfile};

const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// The server's own workers. They share the engine's cores with whatever prepares a problem.
pub struct LocalWorkers {
    queue: Arc<Queue>,
    is_stopping: AtomicBool,
}

impl Queue {
    fn local_profile(&self) -> Option<WorkerProfile> {
        lock(&self.state).status.workers.get(LOCAL_WORKER).cloned()
    }

    /// Takes the version of each language that has passed its self-test since the start.
    pub(crate) fn add_local_languages(&self, versions: BTreeMap<String, String>) {
        self.update(|state| {
            if let Some(profile) = state.status.workers.get_mut(LOCAL_WORKER) {
                profile.toolchains.extend(versions);
            }
        });
    }

    /// Whether this machine is judging, while more submissions to a running contest wait.
    pub(crate) fn has_live_backlog(&self) -> bool {
        let (claims, now) = (lock(&self.state).status.claims.clone(), clock::now());
        claims.values().any(|claim| claim.worker.as_deref() == Some(LOCAL_WORKER))
            && self.contests.all().iter().any(|contest| {
                let state = contest.database.state();
                state.contest.clock.phase(now) == Phase::Running
                    && state.queued.iter().any(|&id| !claims.contains_key(&contest.key(id)))
            })
    }
}

impl LocalWorkers {
    pub fn new(queue: Arc<Queue>) -> Self {
        Self { queue, is_stopping: AtomicBool::new(false) }
    }

    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        self.queue.store.notify();
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::SeqCst)
    }

    /// Judges until [`Self::stop`] is called. With no slots, it returns at once.
    pub fn run(&self, engine: &Engine, profile: &WorkerProfile, runtime: &Handle) {
        engine.with_idle_precompiling(|| {
            engine.run_workers(profile.slots, |worker, ()| {
                let step = catch_panic(|| {
                    if let Some(job) = self.next_job(worker, profile, runtime) {
                        self.judge(worker, &job);
                    }
                });
                if let Err(crash) = step {
                    self.queue.recover(crash);
                    worker.without_core(|| std::thread::sleep(PAUSE_AFTER_CRASH));
                }
                !self.is_stopping()
            });
        });
    }

    /// Waits for a job without the core, so that a judging on another core can borrow it. `None` if
    /// the server stops, or if other work has the core, which a claimed job would have to wait for.
    fn next_job(
        &self,
        worker: &mut Worker,
        profile: &WorkerProfile,
        runtime: &Handle,
    ) -> Option<Job> {
        // Subscribe before checking, so that no change is missed in between.
        let (mut changes, core) = (self.queue.store.subscribe(), worker.core);
        let claim = || {
            // It gains a language when a contest is given one.
            let profile = self.queue.local_profile().unwrap_or_else(|| profile.clone());
            self.queue.claim(Some(LOCAL_WORKER), |it, problems| profile.can_judge(it, problems))
        };
        if self.is_stopping() {
            return None;
        }
        let wait = || loop {
            _ = runtime.block_on(changes.changed());
            if self.is_stopping() || core.has_job() {
                break None;
            }
            if let Some(job) = claim() {
                break Some(job);
            }
        };
        claim().or_else(|| worker.without_core(wait))
    }

    fn judge(&self, worker: &mut Worker, job: &Job) {
        let _span = info_span!("job", judging = job.judging.id, worker = LOCAL_WORKER).entered();
        let hosted = &job.by.hosted;
        let judge = |worker: &mut Worker| job.options.judge(worker, &hosted.version, &job.files);
        let judgement =
            judge_with_intact_cache(worker, &hosted.version, |_| hosted.restore(), judge);
        let mut has_alerted = false;
        // The signal that stops the server may have killed the program too, so that result is
        // dropped.
        while !self.is_stopping() {
            let Err(error) =
                self.queue.complete_or_retry(job.judging, LOCAL_WORKER, Some(&job.by), &judgement)
            else {
                return;
            };
            if !std::mem::replace(&mut has_alerted, true) {
                (self.queue.alert)(&format!("a verdict is waiting to be stored: {error}"));
            }
            worker.without_core(|| std::thread::sleep(RETRY_PAUSE));
        }
    }
}

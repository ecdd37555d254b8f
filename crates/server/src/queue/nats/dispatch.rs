//! The server's side: fills the pools' free slots, and keeps the work queue in step with the
//! database.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream;
use async_nats::{Message, Subscriber};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use judge_contest::records::Submission;
use judge_core::error::Result;
use judge_core::language::Languages;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;
use tracing::info;

use super::bus::{AlertOnce, Bus, HEARTBEAT_INTERVAL};
use super::error::cannot;
use super::file_sync::SyncedVersions;
use super::registry::Registry;
use super::wire::{
    Assignment, HeartbeatReply, JobId, JobRequest, JobSubject, SERVER, WORK, WORKERS,
};
use super::{file_sync, results, wire};
use crate::blocking_pool;
use crate::problems::HostedProblems;
use crate::queue::recovery::PAUSE_AFTER_CRASH;
use crate::queue::retries::crash_error;
use crate::queue::{Job, JudgingKey, Queue, cpu_benchmark};

/// A job is taken back after this long if no worker has it and none can pull it.
const LOST_JOB_TIMEOUT: Duration = HEARTBEAT_INTERVAL.saturating_mul(3);
/// A job is sent only for a free slot. One that has lain in the work queue this much longer than a
/// redelivery takes is stuck there, and is taken back too.
const STUCK_JOB_MARGIN: Duration = Duration::from_secs(30);

/// A job that is claimed on behalf of a pool.
struct DispatchedJob {
    id: JobId,
    pool: String,
    since: Instant,
    last_seen: Instant,
    /// When it was sent, or a worker last had it.
    last_active: Instant,
}

impl DispatchedJob {
    fn new(id: JobId, pool: String, now: Instant) -> Self {
        Self { id, pool, since: now, last_seen: now, last_active: now }
    }
}

/// The JetStream stream and its consumers. It may be lost when NATS restarts.
struct WorkQueue {
    stream: stream::Stream,
    /// The name of each pool's consumer.
    consumers: HashMap<String, String>,
    result_collector: JoinSet<()>,
}

pub struct Dispatcher {
    bus: Bus,
    queue: Arc<Queue>,
    timeout: Duration,
    registry: Registry,
    /// `None` until it is known that no other server uses the prefix.
    heartbeats: Option<Subscriber>,
    work_queue: Option<WorkQueue>,
    synced: watch::Sender<SyncedVersions>,
    dispatched: HashMap<JudgingKey, DispatchedJob>,
    /// By judging: how often it was taken back from a pool that had lost a worker.
    earlier_tries: HashMap<JudgingKey, u64>,
    /// When each pool last lost a worker.
    last_worker_loss: HashMap<String, Instant>,
    file_sync: JoinSet<()>,
    tasks: JoinSet<()>,
    alert_once: AlertOnce,
}

impl Dispatcher {
    /// Takes over the jobs that an earlier run of the server left with the workers.
    pub async fn start(
        bus: Bus,
        queue: Arc<Queue>,
        languages: &Languages,
        timeout: Duration,
    ) -> Self {
        let mut dispatcher = Self {
            registry: Registry::new(queue.clone(), languages, cpu_benchmark()),
            bus,
            queue,
            timeout,
            heartbeats: None,
            work_queue: None,
            synced: watch::Sender::new(None),
            dispatched: HashMap::new(),
            earlier_tries: HashMap::new(),
            last_worker_loss: HashMap::new(),
            file_sync: JoinSet::new(),
            tasks: JoinSet::new(),
            alert_once: AlertOnce::default(),
        };
        dispatcher.tick().await;
        dispatcher
    }

    /// Runs until it is dropped. It blocks on the database, so it needs a thread of its own.
    pub async fn run(mut self) {
        let (mut changes, mut synced) = (self.queue.store.subscribe(), self.synced.subscribe());
        let mut ticks = tokio::time::interval(HEARTBEAT_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let step = async {
                let heartbeat = async { self.heartbeats.as_mut()?.next().await };
                // Heartbeats come first, so that a slow server never mistakes a worker for a silent
                // one.
                tokio::select! {
                    biased;
                    Some(heartbeat) = heartbeat => self.answer_heartbeat(heartbeat).await,
                    _ = ticks.tick() => {
                        self.tick().await;
                        self.fill_slots();
                    }
                    _ = synced.changed() => self.fill_slots(),
                    _ = changes.changed() => self.fill_slots(),
                }
            };
            if let Err(panic) = AssertUnwindSafe(step).catch_unwind().await {
                self.queue.recover(crash_error(panic));
                tokio::time::sleep(PAUSE_AFTER_CRASH).await;
            }
        }
    }

    async fn tick(&mut self) {
        for (name, pool) in self.registry.remove_silent(self.timeout) {
            if self.bus.is_connected() {
                (self.bus.alert)(&format!(
                    "the worker {name} has gone silent; its jobs go to others"
                ));
                self.last_worker_loss.insert(pool, Instant::now());
            }
        }
        let mut queued = None;
        if self.bus.is_connected() {
            let listed = self.list_work_queue().await;
            queued = self.alert_once.check(&self.bus, listed);
        }
        self.work_queue = self.work_queue.take().filter(|_| queued.is_some());
        self.reconcile(queued.unwrap_or_default()).await;
        reap(&mut self.tasks, &self.queue);
    }

    /// Lists the work queue's messages. Sets the queue up first if it is missing or was changed.
    async fn list_work_queue(&mut self) -> Result<Vec<JobSubject>> {
        if self.heartbeats.is_none() {
            self.claim_prefix().await?;
        }
        let stream = self.bus.ensure_work_queue().await?;
        let is_intact = self.work_queue.as_mut().is_some_and(|work_queue| {
            work_queue.stream.cached_info().created == stream.cached_info().created
                && work_queue.consumers.len() < stream.cached_info().state.consumer_count
                && reap(&mut work_queue.result_collector, &self.queue)
        });
        if !is_intact {
            let mut work_queue = WorkQueue {
                stream: stream.clone(),
                consumers: HashMap::new(),
                result_collector: JoinSet::new(),
            };
            let consumer =
                work_queue.create_consumer(&self.bus, "result", results::ACK_WAIT).await?;
            let collect = results::collect(self.bus.clone(), consumer, self.queue.clone());
            work_queue.result_collector.spawn(blocking_pool::drive(collect));
            self.work_queue = Some(work_queue);
        }
        // Only now, so that the problems cannot take the room that the work queue needs.
        if !reap(&mut self.file_sync, &self.queue) {
            self.file_sync.spawn(blocking_pool::drive(file_sync::keep_synced(
                self.bus.clone(),
                self.queue.clone(),
                self.synced.clone(),
            )));
        }
        let listing =
            stream.info_with_subjects(">").await.map_err(cannot("list the work queue"))?;
        let subjects: Vec<_> =
            listing.try_collect().await.map_err(cannot("list the work queue"))?;
        Ok(subjects.iter().filter_map(|(subject, _)| JobSubject::parse(subject)).collect())
    }

    async fn claim_prefix(&mut self) -> Result<()> {
        self.bus.check_available().await?;
        let listen = async |subject| {
            self.bus
                .client
                .subscribe(self.bus.subject(subject))
                .await
                .map_err(cannot("listen to NATS"))
        };
        let (mut probes, heartbeats) = (listen(SERVER).await?, listen(WORKERS).await?);
        let (client, contest) =
            (self.bus.client.clone(), self.queue.store.root().state().contest.id.clone());
        self.tasks.spawn(async move {
            while let Some(Message { reply, .. }) = probes.next().await {
                if let Some(inbox) = reply {
                    _ = client.publish(inbox, contest.clone().into()).await;
                }
            }
        });
        self.heartbeats = Some(heartbeats);
        Ok(())
    }

    /// Adopts the jobs that are running, releases the lost ones, and purges those that are no
    /// longer wanted.
    async fn reconcile(&mut self, queued: Vec<JobSubject>) {
        let (now, pools) = (Instant::now(), self.registry.pools());
        let mut seen: Vec<_> =
            self.registry.running_jobs().map(|(id, pool)| (id, pool, true)).collect();
        seen.extend(queued.iter().map(|subject| match subject {
            JobSubject::Job { pool, id } => (*id, &**pool, pools.contains_key(&**pool)),
            JobSubject::Result(id) => (*id, "", true),
        }));
        for (id, pool, is_alive) in seen {
            match self.dispatched.get_mut(&id.judging) {
                Some(job) if job.id == id && is_alive => job.last_seen = now,
                None if self.queue.is_current(id) && self.queue.adopt(id.judging) => {
                    info!(judging = id.judging.id, "job adopted");
                    let job = DispatchedJob::new(id, pool.into(), now);
                    self.dispatched.insert(id.judging, job);
                }
                _ => {}
            }
        }

        for (id, _) in self.registry.running_jobs() {
            if let Some(job) = self.dispatched.get_mut(&id.judging).filter(|job| job.id == id) {
                job.last_active = now;
            }
        }
        let is_lost = |_: &JudgingKey, job: &mut DispatchedJob| {
            now - job.last_seen > LOST_JOB_TIMEOUT
                || now - job.last_active > self.timeout + STUCK_JOB_MARGIN
                || !self.queue.is_current(job.id)
        };
        for (judging, job) in self.dispatched.extract_if(is_lost) {
            if self.last_worker_loss.get(&job.pool).is_some_and(|&when| when > job.since) {
                *self.earlier_tries.entry(judging).or_default() += 1;
            }
            if self.queue.contests.is_queued(judging) {
                info!(judging = judging.id, pool = ?job.pool, "job taken back");
            }
            self.queue.release(judging);
        }
        self.earlier_tries.retain(|&judging, _| self.queue.contests.is_queued(judging));

        let wanted: HashSet<_> = self.dispatched.values().map(|job| (job.id, &job.pool)).collect();
        for subject in &queued {
            if let (JobSubject::Job { pool, id }, Some(work_queue)) = (subject, &self.work_queue)
                && !wanted.contains(&(*id, pool))
            {
                // If this fails, the next tick tries again.
                _ = work_queue.stream.purge().filter(self.bus.subject(subject)).await;
            }
        }
    }

    async fn answer_heartbeat(&mut self, heartbeat: Message) {
        let versions = self.synced.borrow().clone();
        let reply = match self.registry.record_heartbeat(&heartbeat.payload, &versions) {
            Err(refusal) => HeartbeatReply::Refused(refusal),
            Ok(pool) => {
                let Some(work_queue) = self.work_queue.as_mut().filter(|_| self.bus.is_connected())
                else {
                    return;
                };
                let consumer = work_queue.pool_consumer(&self.bus, pool, self.timeout).await;
                let Some(consumer) = self.alert_once.check(&self.bus, consumer) else {
                    self.work_queue = None;
                    return;
                };
                let contest = self.queue.store.root().state().contest.id.clone();
                let hosted = self.queue.contests.problems_for_workers().into_iter();
                let uploaded = hosted.filter(|(_, hosted)| hosted.is_uploaded());
                HeartbeatReply::Assigned(Assignment {
                    contest,
                    consumer,
                    timeout: self.timeout,
                    versions,
                    need_sandbox: uploaded.map(|(_, hosted)| hosted.version.key).collect(),
                })
            }
        };
        if let Some((inbox, reply)) = heartbeat.reply.zip(serde_json::to_vec(&reply).ok()) {
            _ = self.bus.client.publish(inbox, reply.into()).await;
        }
    }

    /// Gives each pool as many jobs as it has free slots.
    fn fill_slots(&mut self) {
        let Some(work_queue) = self.work_queue.as_ref().filter(|_| self.bus.is_connected()) else {
            return;
        };
        let Some(synced) = self.synced.borrow().clone() else { return };
        self.dispatched.retain(|&judging, _| self.queue.is_claimed(judging));
        for (pool_id, pool) in self.registry.pools() {
            if !pool.is_responsive || !work_queue.consumers.contains_key(pool_id) {
                continue;
            }
            let can_judge = |submission: &Submission, problems: &HostedProblems| {
                pool.profile.can_judge(submission, problems)
                    && problems
                        .get(&submission.problem)
                        .is_none_or(|it| synced.contains(&it.version.key))
            };
            let busy = self.dispatched.values().filter(|job| job.pool == pool_id).count();
            for job in (busy..pool.slots).map_while(|_| self.queue.claim(None, can_judge)) {
                let Some(id) = self.queue.job_id(job.judging, &job.by) else {
                    self.queue.release(job.judging);
                    continue;
                };
                info!(judging = job.judging.id, pool = pool_id, "job dispatched");
                let (pool, now) = (pool_id.to_owned(), Instant::now());
                let subject = JobSubject::Job { pool: pool.clone(), id };
                self.dispatched.insert(job.judging, DispatchedJob::new(id, pool, now));
                let (bus, earlier_tries) =
                    (self.bus.clone(), self.earlier_tries.get(&job.judging).copied());
                self.tasks.spawn(async move {
                    // If the job does not arrive, `reconcile` releases it and it is handed out
                    // again.
                    AlertOnce::default()
                        .check(&bus, send(&bus, subject, job, earlier_tries.unwrap_or(0)).await);
                });
            }
        }
    }
}

/// Removes the tasks that have ended, and reports those that panicked. Returns whether any is left.
fn reap(tasks: &mut JoinSet<()>, queue: &Queue) -> bool {
    while let Some(ended) = tasks.try_join_next() {
        if let Some(panic) = ended.err().and_then(|error| error.try_into_panic().ok()) {
            queue.report_crash(&crash_error(panic));
        }
    }
    !tasks.is_empty()
}

async fn send(bus: &Bus, subject: JobSubject, job: Job, earlier_tries: u64) -> Result<()> {
    let files: Vec<_> = job.files.iter().map(|file| (&file.name, &file.content)).collect();
    let (id, source) = (subject.job_id(), bus.pack(&files).await?);
    let request = JobRequest {
        id,
        version: job.by.hosted.version.key,
        options: job.options,
        source,
        earlier_tries,
    };
    bus.enqueue(&subject, wire::encode(&request)?).await
}

impl WorkQueue {
    /// The consumer's name differs for each stream, so that an acknowledgement from before a
    /// restart of NATS cannot be taken for that of another job.
    async fn create_consumer(
        &self,
        bus: &Bus,
        kind: &str,
        ack_wait: Duration,
    ) -> Result<PullConsumer> {
        let created = self.stream.cached_info().created.unix_timestamp_nanos();
        let config = pull::Config {
            durable_name: Some(format!("{}-{created:x}", kind.replace('.', "-"))),
            filter_subject: bus.subject(format_args!("{WORK}.{kind}.>")),
            ack_wait,
            max_ack_pending: -1,
            max_waiting: 1 << 16,
            ..pull::Config::default()
        };
        self.stream.create_consumer(config).await.map_err(cannot("set up the work queue"))
    }

    async fn pool_consumer(
        &mut self,
        bus: &Bus,
        pool: String,
        timeout: Duration,
    ) -> Result<String> {
        if let Some(name) = self.consumers.get(&pool) {
            return Ok(name.clone());
        }
        let consumer = self.create_consumer(bus, &format!("job.{pool}"), timeout).await?;
        Ok(self.consumers.entry(pool).or_insert(consumer.cached_info().name.clone()).clone())
    }
}

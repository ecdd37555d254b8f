//! The server's side: filling the pools' free slots, and keeping the work queue true to the database.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy, StorageType};
use async_nats::{Message, Subscriber};
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use super::bus::{BEAT, Bus, Complaint, failed};
use super::results;
use super::roll::Roll;
use super::stock::{self, Stocked};
use super::wire::{self, Briefing, Order, Place, Reply, SERVER, Ticket, WORK, WORKERS};
use crate::contest::records::Submission;
use crate::error::Result;
use crate::language::Languages;
use crate::queue::{Job, Queue, pace};

/// A job that is neither in a worker's hands nor where one will get it is taken back after this long.
const GRACE: Duration = BEAT.saturating_mul(3);

/// A job that is claimed on behalf of a pool.
struct Handed {
    ticket: Ticket,
    pool: String,
    since: Instant,
    last_seen: Instant,
}

/// The work queue as it was set up. It is in memory, so a restart of NATS ends it.
struct Work {
    stream: stream::Stream,
    /// By pool.
    consumers: HashMap<String, String>,
    collecting: JoinSet<()>,
}

pub struct Dispatcher {
    bus: Bus,
    queue: Arc<Queue>,
    timeout: Duration,
    roll: Roll,
    /// Present once no other server was found under our prefix.
    reports: Option<Subscriber>,
    work: Option<Work>,
    stocked: watch::Sender<Stocked>,
    /// By judging.
    handed: HashMap<u64, Handed>,
    /// How often each job's workers died on it, in pools that it was taken back from.
    deaths: HashMap<u64, u64>,
    /// When each pool last lost a worker.
    bereaved: HashMap<String, Instant>,
    tasks: JoinSet<()>,
    complaint: Complaint,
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
            roll: Roll::new(queue.clone(), languages, pace()),
            bus,
            queue,
            timeout,
            reports: None,
            work: None,
            stocked: watch::Sender::new(None),
            handed: HashMap::new(),
            deaths: HashMap::new(),
            bereaved: HashMap::new(),
            tasks: JoinSet::new(),
            complaint: Complaint::default(),
        };
        dispatcher.beat().await;
        dispatcher
    }

    /// Goes on until it is dropped. It blocks on the database, so it needs a thread of its own.
    pub async fn run(mut self) {
        let (mut news, mut stock) = (self.queue.database.subscribe(), self.stocked.subscribe());
        let mut beats = tokio::time::interval(BEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let report = async { self.reports.as_mut()?.next().await };
            // Reports come first, so that a delay of ours never looks like a worker's silence.
            tokio::select! {
                biased;
                Some(report) = report => self.answer(report).await,
                _ = beats.tick() => {
                    self.beat().await;
                    self.fill();
                }
                _ = stock.changed() => self.fill(),
                _ = news.changed() => self.fill(),
            }
        }
    }

    async fn beat(&mut self) {
        for (name, pool) in self.roll.strike_off(self.timeout) {
            if self.bus.is_connected() {
                (self.bus.alarm)(&format!(
                    "the worker {name} has gone silent; its jobs go to others"
                ));
                self.bereaved.insert(pool, Instant::now());
            }
        }
        let mut queued = None;
        if self.bus.is_connected() {
            let listed = self.list().await;
            queued = self.complaint.about(&self.bus, listed);
        }
        self.work = self.work.take().filter(|_| queued.is_some());
        self.audit(queued.unwrap_or_default()).await;
        while self.tasks.try_join_next().is_some() {}
    }

    /// What is in the work queue, which is set up if it is not as we left it.
    async fn list(&mut self) -> Result<Vec<Place>> {
        if self.reports.is_none() {
            self.take_office().await?;
        }
        let config = stream::Config {
            name: self.bus.name(WORK),
            subjects: vec![self.bus.subject(format_args!("{WORK}.>"))],
            retention: RetentionPolicy::WorkQueue,
            storage: StorageType::Memory,
            ..stream::Config::default()
        };
        let stream = self
            .bus
            .jetstream
            .get_or_create_stream(config)
            .await
            .map_err(failed("make the work queue"))?;
        let is_as_left = self.work.as_mut().is_some_and(|work| {
            work.stream.cached_info().created == stream.cached_info().created
                && work.consumers.len() < stream.cached_info().state.consumer_count
                && work.collecting.try_join_next().is_none()
        });
        if !is_as_left {
            let mut work = Work {
                stream: stream.clone(),
                consumers: HashMap::new(),
                collecting: JoinSet::new(),
            };
            let consumer = work.consumer(&self.bus, "result", results::ACK_WAIT).await?;
            work.collecting.spawn(results::collect(self.bus.clone(), consumer, self.queue.clone()));
            self.work = Some(work);
        }
        let listing =
            stream.info_with_subjects(">").await.map_err(failed("list the work queue"))?;
        let subjects: Vec<_> =
            listing.try_collect().await.map_err(failed("list the work queue"))?;
        Ok(subjects.iter().filter_map(|(subject, _)| Place::of(subject)).collect())
    }

    async fn take_office(&mut self) -> Result<()> {
        self.bus.check_vacant().await?;
        let listen = async |subject| {
            self.bus
                .client
                .subscribe(self.bus.subject(subject))
                .await
                .map_err(failed("listen to NATS"))
        };
        let (mut rivals, reports) = (listen(SERVER).await?, listen(WORKERS).await?);
        let (client, contest) =
            (self.bus.client.clone(), self.queue.database.ledger().contest.id.clone());
        self.tasks.spawn(async move {
            while let Some(Message { reply, .. }) = rivals.next().await {
                if let Some(rival) = reply {
                    _ = client.publish(rival, contest.clone().into()).await;
                }
            }
        });
        self.tasks.spawn(stock::keep_stocked(
            self.bus.clone(),
            self.queue.problems.clone(),
            self.stocked.clone(),
        ));
        self.reports = Some(reports);
        Ok(())
    }

    /// Claims what is under way, takes back what no longer is, and clears away what nobody wants.
    async fn audit(&mut self, queued: Vec<Place>) {
        let (now, pools) = (Instant::now(), self.roll.pools());
        let mut sightings: Vec<_> =
            self.roll.in_hand().map(|(ticket, pool)| (ticket, pool, true)).collect();
        sightings.extend(queued.iter().map(|place| match place {
            Place::Job { pool, ticket } => (*ticket, &**pool, pools.contains_key(&**pool)),
            Place::Result(ticket) => (*ticket, "", true),
        }));
        for (ticket, pool, is_moving) in sightings {
            match self.handed.get_mut(&ticket.judging) {
                Some(handed) if handed.ticket == ticket && is_moving => handed.last_seen = now,
                None if self.queue.honours(ticket) && self.queue.adopt(ticket.judging) => {
                    let handed = Handed { ticket, pool: pool.into(), since: now, last_seen: now };
                    self.handed.insert(ticket.judging, handed);
                }
                _ => {}
            }
        }

        let is_over =
            |_: &u64, it: &mut Handed| now - it.last_seen > GRACE || !self.queue.honours(it.ticket);
        for (judging, handed) in self.handed.extract_if(is_over) {
            if self.bereaved.get(&handed.pool).is_some_and(|&when| when > handed.since) {
                *self.deaths.entry(judging).or_default() += 1;
            }
            self.queue.release(judging);
        }
        self.deaths.retain(|&judging, _| self.queue.database.ledger().is_waiting(judging));

        let wanted: HashSet<_> = self.handed.values().map(|it| (it.ticket, &it.pool)).collect();
        for place in &queued {
            if let (Place::Job { pool, ticket }, Some(work)) = (place, &self.work)
                && !wanted.contains(&(*ticket, pool))
            {
                // The next audit tries again.
                _ = work.stream.purge().filter(self.bus.subject(place)).await;
            }
        }
    }

    async fn answer(&mut self, report: Message) {
        let editions = self.stocked.borrow().clone();
        let reply = match self.roll.hear(&report.payload, &editions) {
            Err(refusal) => Reply::Refused(refusal),
            Ok(pool) => {
                let Some(work) = self.work.as_mut().filter(|_| self.bus.is_connected()) else {
                    return;
                };
                let consumer = work.consumer_of(&self.bus, pool, self.timeout).await;
                let Some(consumer) = self.complaint.about(&self.bus, consumer) else {
                    self.work = None;
                    return;
                };
                let contest = self.queue.database.ledger().contest.id.clone();
                Reply::Briefed(Briefing { contest, consumer, timeout: self.timeout, editions })
            }
        };
        if let Some((inbox, reply)) = report.reply.zip(serde_json::to_vec(&reply).ok()) {
            _ = self.bus.client.publish(inbox, reply.into()).await;
        }
    }

    /// Gives each pool as many jobs as it has free slots.
    fn fill(&mut self) {
        let Some(work) = self.work.as_ref().filter(|_| self.bus.is_connected()) else { return };
        let Some(stocked) = self.stocked.borrow().clone() else { return };
        self.handed.retain(|&judging, _| self.queue.is_claimed(judging));
        let editions = self.queue.problems.editions();
        for (id, pool) in self.roll.pools() {
            if !pool.is_awake || !work.consumers.contains_key(id) {
                continue;
            }
            let takes = |submission: &Submission| {
                let current = editions.get(&submission.problem).map(|edition| &edition.key);
                pool.profile.takes(submission) && stocked.get(&submission.problem) == current
            };
            let busy = self.handed.values().filter(|handed| handed.pool == id).count();
            for job in (busy..pool.slots).map_while(|_| self.queue.claim(None, takes)) {
                let Some(ticket) = self.queue.ticket(job.judging, job.edition.key) else {
                    self.queue.release(job.judging);
                    continue;
                };
                let (pool, now) = (id.to_owned(), Instant::now());
                let place = Place::Job { pool: pool.clone(), ticket };
                self.handed
                    .insert(job.judging, Handed { ticket, pool, since: now, last_seen: now });
                let (bus, deaths) = (self.bus.clone(), self.deaths.get(&job.judging).copied());
                self.tasks.spawn(async move {
                    // A job that does not arrive is missed by the audit, and handed out again.
                    Complaint::default()
                        .about(&bus, send(&bus, place, job, deaths.unwrap_or(0)).await);
                });
            }
        }
    }
}

async fn send(bus: &Bus, place: Place, job: Job, earlier_tries: u64) -> Result<()> {
    let files: Vec<_> = job.files.iter().map(|file| (&file.name, &file.content)).collect();
    let (ticket, source) = (place.ticket(), bus.wrap(&files).await?);
    let order = Order { ticket, edition: job.edition.key, task: job.task, source, earlier_tries };
    bus.enqueue(&place, wire::encode(&order)?).await
}

impl Work {
    /// Its name is new with each stream, so that an acknowledgement from before a restart of NATS
    /// cannot be taken for that of another job.
    async fn consumer(&self, bus: &Bus, of: &str, ack_wait: Duration) -> Result<PullConsumer> {
        let created = self.stream.cached_info().created.unix_timestamp_nanos();
        let config = pull::Config {
            durable_name: Some(format!("{}-{created:x}", of.replace('.', "-"))),
            filter_subject: bus.subject(format_args!("{WORK}.{of}.>")),
            ack_wait,
            max_ack_pending: -1,
            max_waiting: 1 << 16,
            ..pull::Config::default()
        };
        self.stream.create_consumer(config).await.map_err(failed("set up the work queue"))
    }

    async fn consumer_of(&mut self, bus: &Bus, pool: String, timeout: Duration) -> Result<String> {
        if let Some(name) = self.consumers.get(&pool) {
            return Ok(name.clone());
        }
        let consumer = self.consumer(bus, &format!("job.{pool}"), timeout).await?;
        Ok(self.consumers.entry(pool).or_insert(consumer.cached_info().name.clone()).clone())
    }
}

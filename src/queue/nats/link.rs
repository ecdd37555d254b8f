//! A worker's side of the connection: reporting in, taking jobs and returning what came of them.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::jetstream::AckKind;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::message::Acker;
use futures_util::StreamExt;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::bus::{BEAT, Bus, Complaint};
use super::wire::{self, Briefing, Finding, Order, Place, Presence, Reply, WORK, WORKERS};
use crate::error::Result;
use crate::grade::Judgement;
use crate::program::locked;
use crate::text;

pub const LONGEST_PULL: Duration = Duration::from_secs(5);
const RETRY_PAUSE: Duration = Duration::from_millis(250);
/// After this long a result is given up, and its job is judged again.
const LONGEST_SENDING: Duration = Duration::from_secs(60);

/// How the server takes this worker. The text is safe to print.
#[derive(Clone, PartialEq)]
pub enum Reception {
    /// With the contest's id.
    Joined(String),
    Unanswered,
    Refused(String),
}

pub struct Link {
    pub(super) bus: Bus,
    presence: Mutex<Presence>,
    has_changed: Notify,
    /// The last one stands while the server is away, so that the jobs in the queue still get done.
    briefing: watch::Sender<Option<Briefing>>,
    consumer: Mutex<Option<PullConsumer>>,
    unacknowledged: Mutex<Vec<Arc<Acker>>>,
}

/// A job in hand. For as long as this lives, JetStream hears that work on it goes on.
pub struct Delivery<'l> {
    link: &'l Link,
    pub(super) order: Order,
    /// With this one.
    pub(super) tries: u64,
    acker: Arc<Acker>,
    _progress: JoinSet<()>,
}

impl Link {
    pub fn new(bus: Bus, presence: Presence) -> Self {
        let (has_changed, briefing, consumer, unacknowledged) = Default::default();
        Self {
            bus,
            presence: Mutex::new(presence),
            has_changed,
            briefing,
            consumer,
            unacknowledged,
        }
    }

    /// Changes what the server is told, and tells it at once.
    pub(super) fn update(&self, change: impl FnOnce(&mut Presence)) {
        change(&mut locked(&self.presence));
        self.has_changed.notify_one();
    }

    /// Offers one slot more, or one fewer.
    pub fn offer_slot(&self, is_offered: bool) {
        self.update(|it| it.slots = if is_offered { it.slots + 1 } else { it.slots - 1 });
    }

    pub(super) fn briefing(&self) -> Option<Briefing> {
        self.briefing.borrow().clone()
    }

    pub(super) fn is_leaving(&self) -> bool {
        locked(&self.presence).is_leaving
    }

    fn report(&self) -> (String, Vec<u8>) {
        (
            self.bus.subject(WORKERS),
            serde_json::to_vec(&*locked(&self.presence)).unwrap_or_default(),
        )
    }

    /// Reports in until it is dropped, and tells of each change in the reception.
    pub async fn attend(&self, tell: impl Fn(&Reception)) {
        let (mut told, mut answered) = (None, Instant::now());
        loop {
            let ((subject, report), is_connected) = (self.report(), self.bus.is_connected());
            let ask = async {
                let reply = self.bus.client.request(subject, report.into()).await.ok()?;
                serde_json::from_slice(&reply.payload).ok()
            };
            let reply = if is_connected { timeout(BEAT, ask).await.ok().flatten() } else { None };
            let plain = |words: &str| text::clip(words.as_bytes(), 300);
            let reception = match reply {
                Some(Reply::Briefed(briefing)) => {
                    let contest = plain(&briefing.contest);
                    self.briefing
                        .send_if_modified(|old| old.replace(briefing.clone()) != Some(briefing));
                    answered = Instant::now();
                    Some(Reception::Joined(contest))
                }
                Some(Reply::Refused(why)) => {
                    self.briefing.send_replace(None);
                    Some(Reception::Refused(plain(&why)))
                }
                None => (answered.elapsed() > 3 * BEAT).then_some(Reception::Unanswered),
            };
            if let Some(reception) = reception.filter(|it| told.as_ref() != Some(it)) {
                tell(told.insert(reception));
            }
            // At the start, the server is often only a moment behind.
            let is_settled =
                self.briefing.borrow().as_ref().is_some_and(|it| it.editions.is_some());
            _ = timeout(if is_settled { BEAT } else { RETRY_PAUSE }, self.has_changed.notified())
                .await;
        }
    }

    /// Returns the jobs in hand to the queue, and says goodbye.
    pub async fn leave(&self) {
        locked(&self.presence).is_leaving = true;
        self.briefing.send_replace(None);
        let (ackers, (subject, report)) = (locked(&self.unacknowledged).clone(), self.report());
        let farewell = async {
            for acker in ackers {
                // The pause lets this worker's own requests for jobs lapse first.
                _ = acker.ack_with(AckKind::Nak(Some(RETRY_PAUSE))).await;
            }
            _ = self.bus.client.publish(subject, report.into()).await;
            _ = self.bus.client.flush().await;
        };
        _ = timeout(BEAT, farewell).await;
    }

    /// Waits a few seconds for a job, or until the briefing changes.
    pub async fn next(&self) -> Option<Delivery<'_>> {
        let mut briefings = self.briefing.subscribe();
        let Some(briefing) = briefings.borrow_and_update().clone() else {
            _ = timeout(BEAT, briefings.changed()).await;
            return None;
        };
        // Giving up a request for a job may strand one until its timeout, so it takes a new consumer.
        let is_moved = |new: &Option<Briefing>| {
            new.as_ref().is_none_or(|new| new.consumer != briefing.consumer)
        };
        let message = tokio::select! {
            biased;
            pulled = self.pull(&briefing.consumer) => pulled,
            _ = briefings.wait_for(is_moved) => return None,
        };
        let Some(message) = message else {
            sleep(RETRY_PAUSE).await;
            return None;
        };
        let message = message?;
        let delivered = message.info().map_or(1, |info| info.delivered as u64);
        let (message, acker) = message.split();
        let Some(order) =
            Complaint::default().about(&self.bus, wire::decode::<Order>(&message.payload))
        else {
            _ = acker.ack_with(AckKind::Term).await;
            return None;
        };
        let (acker, mut progress) = (Arc::new(acker), JoinSet::new());
        locked(&self.unacknowledged).push(acker.clone());
        locked(&self.presence).in_hand.push(order.ticket);
        let reporter = acker.clone();
        progress.spawn(async move {
            loop {
                sleep(briefing.timeout / 5).await;
                _ = reporter.ack_with(AckKind::Progress).await;
            }
        });
        let tries = order.earlier_tries.saturating_add(delivered);
        Some(Delivery { link: self, order, tries, acker, _progress: progress })
    }

    /// `None` after a failure, and `Some(None)` if there was no job.
    async fn pull(&self, name: &str) -> Option<Option<async_nats::jetstream::Message>> {
        self.bus.is_connected().then_some(())?;
        let known = locked(&self.consumer).clone().filter(|it| it.cached_info().name == name);
        let consumer = match known {
            Some(consumer) => consumer,
            None => {
                let found =
                    self.bus.jetstream.get_consumer_from_stream(name, self.bus.name(WORK)).await;
                let consumer: PullConsumer = found.ok()?;
                locked(&self.consumer).insert(consumer).clone()
            }
        };
        let mut batch =
            consumer.batch().max_messages(1).expires(LONGEST_PULL).messages().await.ok()?;
        batch.next().await.transpose().ok()
    }
}

impl Delivery<'_> {
    /// The job is acknowledged only once its result is in the queue.
    pub async fn finish(self, judged: Result<Judgement>) {
        let (link, began, mut complaint) = (self.link, Instant::now(), Complaint::default());
        let send = async || {
            let judgement = match &judged {
                Ok(judgement) => Ok(link.bus.wrap(judgement).await?),
                Err(error) => Err(error.to_string()),
            };
            let worker = locked(&link.presence).name.clone();
            let finding = wire::encode(&Finding { worker, judgement })?;
            link.bus.enqueue(&Place::Result(self.order.ticket), finding).await
        };
        // Whatever stops this worker may have killed the program too, which is no verdict.
        while !link.is_leaving() && began.elapsed() < LONGEST_SENDING {
            if link.bus.is_connected() && complaint.about(&link.bus, send().await).is_some() {
                _ = self.acker.ack().await;
                return;
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    /// Lets any worker of the pool try again.
    pub(super) async fn hand_back(self, after: Duration) {
        _ = self.acker.ack_with(AckKind::Nak(Some(after))).await;
    }
}

impl Drop for Delivery<'_> {
    fn drop(&mut self) {
        locked(&self.link.unacknowledged).retain(|acker| !Arc::ptr_eq(acker, &self.acker));
        let in_hand = &mut locked(&self.link.presence).in_hand;
        if let Some(index) = in_hand.iter().position(|&ticket| ticket == self.order.ticket) {
            in_hand.swap_remove(index);
        }
    }
}

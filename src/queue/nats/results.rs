//! Taking workers' results into the database. A result leaves the work queue only once it is there.

use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;

use super::bus::{BEAT, Bus, Complaint, failed};
use super::roll::{LONGEST_NAME, plain};
use super::wire::{self, Finding, MOST_TRIES, Place, Ticket};
use crate::contest::refusal::Refusal;
use crate::error::{Error, Result};
use crate::grade::Judgement;
use crate::queue::Queue;
use crate::store::Key;
use crate::text;

/// Results that a killed server had taken come back after this long.
pub const ACK_WAIT: Duration = Duration::from_secs(3);
const BATCH: usize = 64;

impl Queue {
    /// For a judging by this edition of its problem, while a result is wanted.
    pub(super) fn ticket(&self, judging: u64, edition: Key) -> Option<Ticket> {
        let ledger = self.database.ledger();
        let submission = ledger.submission_of(judging).filter(|_| ledger.is_waiting(judging))?;
        let facts = (submission.id, submission.time, &submission.account, &submission.language);
        Some(Ticket { judging, seal: Key::of("ticket", &(facts, edition, wire::VERSION)).short() })
    }

    pub(super) fn honours(&self, ticket: Ticket) -> bool {
        let problem =
            self.database.ledger().submission_of(ticket.judging).map(|it| it.problem.clone());
        let hosted = problem.and_then(|id| self.problems.get(&id));
        hosted.and_then(|hosted| self.ticket(ticket.judging, hosted.edition.key)) == Some(ticket)
    }
}

/// Ends when the consumer is gone.
pub async fn collect(bus: Bus, consumer: PullConsumer, queue: Arc<Queue>) {
    let pulling = consumer.stream().max_messages_per_batch(BATCH).expires(5 * BEAT).messages();
    let Ok(mut messages) = pulling.await else { return };
    let mut complaint = Complaint::default();
    while let Some(Ok(message)) = messages.next().await {
        let taken = complaint.about(&bus, take(&bus, &queue, &message).await);
        // If this is lost, the result comes again and is dropped then.
        _ = message.ack_with(taken.map_or(AckKind::Nak(Some(BEAT)), |()| AckKind::Ack)).await;
    }
}

async fn take(bus: &Bus, queue: &Arc<Queue>, message: &Message) -> Result<()> {
    let ticket = Place::of(&message.subject).map(|place| place.ticket());
    let Some(Ticket { judging, .. }) = ticket.filter(|&ticket| queue.honours(ticket)) else {
        return Ok(());
    };
    let Finding { worker, judgement } = wire::decode(&message.payload)
        .unwrap_or_else(|error| Finding { worker: String::new(), judgement: Err(error.message) });
    let may_come_again = message.info().is_ok_and(|info| (info.delivered as u64) < MOST_TRIES);
    let judgement = match judgement {
        Ok(parcel) => match bus.unwrap::<Judgement>(&parcel).await {
            Err(error) if may_come_again => return Err(error),
            unwrapped => unwrapped,
        },
        Err(cause) => Err(Error::machine(text::excerpt(cause.as_bytes(), 12, 200))),
    };
    let queue = queue.clone();
    let store = move || queue.conclude(judging, &plain(&worker, LONGEST_NAME), &judgement);
    let stored = tokio::task::spawn_blocking(store).await.map_err(failed("store a verdict"))?;
    stored.map_err(|Refusal { message, .. }| {
        Error::machine(format!("a verdict is waiting to be stored: {message}"))
    })
}

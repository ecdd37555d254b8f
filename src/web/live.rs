//! The stream that tells a page when it is out of date. It sends only stamps of what the visitor
//! may see, so it is silent about a frozen verdict.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::board::{self, Audience};
use super::visit::{Reply, Visit};
use super::{App, access};
use crate::contest::clock::{self, Millis};
use crate::contest::records::Account;
use crate::contest::refusal::Ground;
use crate::contest::visibility::{View, Viewer};

/// Between two looks, so that a busy contest does not keep every stream busy.
pub const PAUSE: Duration = Duration::from_millis(300);
/// A laptop may sleep through a timer, so the clock is looked at this often at least.
const LONGEST_WAIT: Millis = 10_000;

pub fn stamp(app: &App, account: Option<&Account>, now: Millis) -> u64 {
    let queue = account.filter(|account| account.is_jury()).map_or(0, |_| app.queue.stamp());
    View::new(&app.database.ledger(), Viewer::of(account), now).stamp() ^ queue
}

/// Until there is news, or at most until this moment.
pub async fn wait(news: &mut watch::Receiver<()>, until: Option<Millis>) {
    let length = until.map_or(LONGEST_WAIT, |until| (until - clock::now()).clamp(0, LONGEST_WAIT));
    _ = tokio::time::timeout(Duration::from_millis(length as u64), news.changed()).await;
}

struct Watcher {
    visit: Arc<Visit>,
    board: Option<Audience>,
    news: watch::Receiver<()>,
    sent: Option<u64>,
    _permit: OwnedSemaphorePermit,
}

pub async fn events(visit: Arc<Visit>) -> Reply {
    let permit = visit.app.streams.clone().try_acquire_owned();
    let _permit = permit.map_err(|_| Ground::Unavailable.because("Too many pages are open."))?;
    let board = match visit.fields.text("board") {
        "public" => Some(Audience::Public),
        "jury" => Some(visit.jury_view(|_, _| Ok(Audience::Jury))?),
        _ => None,
    };
    // Visitors' clocks are often wrong, so their countdowns go by ours.
    let time = Event::default().event("time").data(clock::now().to_string());
    let watcher =
        Watcher { news: visit.app.database.subscribe(), visit, board, sent: None, _permit };
    let stamps = stream::unfold(watcher, |mut watcher| async move {
        let stamp = watcher.next().await?;
        Some((Event::default().data(stamp.to_string()), watcher))
    });
    let events = stream::iter([time]).chain(stamps).map(Ok::<_, Infallible>);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response())
}

impl Watcher {
    /// The next stamp that differs from the last. The stream ends with its session.
    async fn next(&mut self) -> Option<u64> {
        let (visit, app) = (&self.visit, &self.visit.app);
        loop {
            if self.sent.is_some() {
                tokio::time::sleep(PAUSE).await;
            }
            self.news.mark_unchanged();
            let now = clock::now();
            if let Some(key) = &visit.session {
                access::owner(&app.database.ledger(), key, now)?;
            }
            let mut stamp = stamp(app, visit.account.as_ref(), now);
            if let Some(audience) = self.board {
                let board = board::current(app, audience).await.ok()?;
                stamp ^= board.stamp;
                if !board.is_current(app) {
                    self.news.mark_changed();
                }
            }
            if self.sent.replace(stamp) != Some(stamp) {
                return Some(stamp);
            }
            let turn = app.database.ledger().contest.clock.next_turn(now);
            wait(&mut self.news, turn).await;
        }
    }
}

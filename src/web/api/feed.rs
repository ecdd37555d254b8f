//! The event feed. One task keeps the log up to date, from when it is first asked for. A reader is
//! only a place in the log, so a slow one holds nobody up and piles nothing up.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use axum::body::Body;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::stream;
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{Instant, timeout_at};

use super::call::Call;
use crate::contest::clics::Scribe;
use crate::contest::clics::events::{Cursor, Entry};
use crate::contest::clock;
use crate::contest::refusal::{Granted, Ground};
use crate::program::locked;
use crate::web::visit::{Reply, blocking};
use crate::web::{App, live};

/// Between two updates of the log, so that a busy contest wakes each reader only this often.
const PAUSE: Duration = Duration::from_millis(50);
/// Well within the 60 s after which proxies give up.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
const CHUNK: usize = 32 << 10;
/// For one account, or for the public at one address.
const MOST_READERS: usize = 32;

#[derive(Default)]
struct Log {
    entries: Vec<Entry>,
    is_finished: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Party {
    Account(String),
    Address(IpAddr),
}

pub struct Feed {
    scribe: Arc<tokio::sync::Mutex<Scribe>>,
    log: watch::Sender<Log>,
    following: Once,
    readers: Mutex<HashMap<Party, usize>>,
}

impl Default for Feed {
    fn default() -> Self {
        Self {
            scribe: Arc::default(),
            log: watch::Sender::default(),
            following: Once::new(),
            readers: Mutex::default(),
        }
    }
}

/// Brings the log up to date with all that has been acknowledged.
async fn update(app: &Arc<App>) -> Granted<()> {
    let (mut scribe, app) = (app.feed.scribe.clone().lock_owned().await, app.clone());
    blocking(move || {
        loop {
            let (entries, has_caught_up) = scribe.step(&app.database.ledger(), clock::now());
            if !entries.is_empty() {
                app.feed.log.send_modify(|log| {
                    log.entries.extend(entries);
                    log.is_finished = scribe.is_finished();
                });
            }
            if has_caught_up {
                return Ok(());
            }
        }
    })
    .await
}

async fn follow(app: Arc<App>) {
    let mut news = app.database.subscribe();
    while !app.feed.log.borrow().is_finished {
        news.mark_unchanged();
        let now = clock::now();
        // If this fails, so does each new reader's update, which says so.
        _ = update(&app).await;
        tokio::time::sleep(PAUSE).await;
        let turn = app.database.ledger().contest.clock.next_turn(now);
        live::wait(&mut news, turn).await;
    }
}

/// A reader's share of the limits, given back when it hangs up.
struct Seat {
    app: Arc<App>,
    party: Party,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Seat {
    /// The jury's tools get one however many pages are open.
    fn take(call: &Call) -> Granted<Self> {
        let (app, account) = (call.app.clone(), call.account.as_ref());
        let permit = app.streams.clone().try_acquire_owned().ok();
        let has_room = permit.is_some() || account.is_some_and(|account| account.is_jury());
        Ground::Unavailable.unless(has_room, "Too many feeds and pages are open.")?;
        let party =
            account.map_or(Party::Address(call.address), |own| Party::Account(own.id.clone()));
        let mut readers = locked(&call.app.feed.readers);
        let count = readers.entry(party.clone()).or_default();
        let advice = format!("You have {MOST_READERS} feeds open. Close one first.");
        Ground::TooOften.unless(*count < MOST_READERS, advice)?;
        *count += 1;
        Ok(Self { app, party, _permit: permit })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut readers = locked(&self.app.feed.readers);
        if let Some(count @ 2..) = readers.remove(&self.party) {
            readers.insert(self.party.clone(), count - 1);
        }
    }
}

struct Reader {
    call: Arc<Call>,
    log: watch::Receiver<Log>,
    cursor: Cursor,
    /// The length of the log at which to stop, for a reader that does not wait for more.
    end: Option<usize>,
    _seat: Seat,
}

pub async fn events(call: Arc<Call>) -> Reply {
    // A client of CLICS 2020-03 would take the whole feed for news.
    Ground::Invalid
        .unless(call.parameter("since_id").is_none(), "Resume with `since_token`, not an id.")?;
    let _seat = Seat::take(&call)?;
    let app = call.app.clone();
    app.feed.following.call_once(|| drop(tokio::spawn(follow(app.clone()))));
    update(&app).await?;
    let reader = blocking(move || {
        let log = call.app.feed.log.subscribe();
        let resume = |token| {
            Cursor::after(token, &log.borrow().entries, call.account.as_ref()).ok_or_else(|| {
                Ground::Invalid.because("The token is not valid here. Start again without one.")
            })
        };
        let cursor = call.parameter("since_token").map_or(Ok(Cursor::default()), resume)?;
        let stops = matches!(call.parameter("stream"), Some("false" | "0"));
        let end = stops.then(|| log.borrow().entries.len());
        Ok(Reader { call, log, cursor, end, _seat })
    });
    let lines = stream::unfold(reader.await?, |mut reader| async move {
        Some((Ok::<_, Infallible>(reader.next().await?), reader))
    });
    let kind = [(header::CONTENT_TYPE, "application/x-ndjson")];
    Ok((kind, [("x-accel-buffering", "no")], Body::from_stream(lines)).into_response())
}

impl Reader {
    /// A new password, which a new role brings too, ends the feed.
    fn is_still_admitted(&self) -> bool {
        self.call.account.as_ref().is_none_or(|own| {
            let ledger = self.call.app.database.ledger();
            ledger.accounts.get(&own.id).is_some_and(|now| now.password_hash == own.password_hash)
        })
    }

    /// The next lines. What others are told does not put off the empty line that keeps it alive.
    async fn next(&mut self) -> Option<String> {
        let silence_ends = Instant::now() + KEEP_ALIVE;
        loop {
            let (lines, is_last) = {
                let log = self.log.borrow_and_update();
                let entries = &log.entries[..self.end.unwrap_or(log.entries.len())];
                let lines = self.cursor.read(entries, self.call.account.as_ref(), CHUNK);
                (lines, log.is_finished || self.end.is_some())
            };
            if !self.is_still_admitted() || lines.is_empty() && is_last {
                return None;
            }
            if !lines.is_empty() {
                return Some(lines);
            }
            if timeout_at(silence_ends, self.log.changed()).await.is_err() {
                return Some("\n".into());
            }
        }
    }
}

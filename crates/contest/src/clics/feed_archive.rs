//! What a contest package has of each submission: the event feed, and the lists of the same objects.

use std::io::{self, Write};

use super::events::{Cursor, Event, FeedEntry};
use super::{Endpoint, EventFeed};
use crate::clock::Millis;
use crate::records::{Account, Role};
use crate::state::ContestState;

const CHUNK_BYTES: usize = 256 << 10;
/// What the token adds to a line of the feed, and the most that a run's whole line has.
const TOKEN_BYTES: u64 = 32;
const MAX_RUN_BYTES: u64 = 320;

/// The whole feed, as an admin reads it. Each object is made once, for the feed and for its list.
pub struct FeedArchive<'a> {
    log: Vec<FeedEntry>,
    admin: Option<&'a Account>,
}

impl<'a> FeedArchive<'a> {
    pub fn new(state: &'a ContestState, now: Millis) -> Self {
        let (mut feed, mut log) = (EventFeed::for_admins(), Vec::new());
        loop {
            let (entries, has_caught_up) = feed.step(state, now);
            log.extend(entries);
            if has_caught_up {
                let admin = state.accounts.values().find(|account| account.role == Role::Admin);
                return Self { log, admin };
            }
        }
    }

    pub fn admin(&self) -> Option<&'a Account> {
        self.admin
    }

    /// More than the feed or any list takes.
    pub fn max_bytes(&self) -> u64 {
        let bytes = self.log.iter().map(|entry| match &entry.event {
            Event::Object(line) => line.len() as u64 + TOKEN_BYTES,
            Event::Runs(runs) | Event::RunsDeleted(runs) => runs.runs.len() as u64 * MAX_RUN_BYTES,
        });
        bytes.sum()
    }

    pub fn write_feed(&self, out: &mut impl Write) -> io::Result<()> {
        let mut cursor = Cursor::default();
        let chunks = std::iter::repeat_with(|| cursor.read(&self.log, self.admin, CHUNK_BYTES));
        chunks.take_while(|chunk| !chunk.is_empty()).try_for_each(|it| out.write_all(it.as_bytes()))
    }

    /// A collection that is [per submission](Endpoint::is_per_submission), with an object on each line.
    pub fn write_list(&self, endpoint: Endpoint, out: &mut impl Write) -> io::Result<()> {
        let mut separator: &[u8] = b"\n";
        let mut separate = || std::mem::replace(&mut separator, b",\n");
        out.write_all(b"[")?;
        for FeedEntry { event, .. } in &self.log {
            if let Some(object) = event.data_for(endpoint) {
                out.write_all(separate())?;
                out.write_all(object.as_bytes())?;
            } else if let (Event::Runs(runs), Endpoint::Runs) = (event, endpoint) {
                for run in runs.objects() {
                    out.write_all(separate())?;
                    serde_json::to_writer(&mut *out, &run)?;
                }
            }
        }
        out.write_all(b"\n]\n")
    }
}

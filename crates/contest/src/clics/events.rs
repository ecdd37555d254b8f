//! The event feed's log, and reading it. All readers share one log, in which each entry names its
//! audience.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Endpoint;
use super::runs::Runs;
use crate::records::{Account, Role};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Audience {
    /// The public and all teams, except for one team that gets its own version of the event.
    NonJury {
        except: Option<Arc<str>>,
    },
    /// Where teams see more than the public, these two stand in for `NonJury`.
    NonTeams,
    Teams {
        except: Option<Arc<str>>,
    },
    Team(Arc<str>),
    Jury,
    /// The owner of this account, unless that is an admin.
    Account(Arc<str>),
    Admins,
}

impl Audience {
    fn includes(&self, reader: Option<&Account>) -> bool {
        let role = reader.map(|account| account.role);
        let is = |id: &str| reader.is_some_and(|account| account.id == id);
        match self {
            Self::NonJury { except } => {
                role <= Some(Role::Team) && !except.as_deref().is_some_and(is)
            }
            Self::NonTeams => role < Some(Role::Team),
            Self::Teams { except } => {
                role == Some(Role::Team) && !except.as_deref().is_some_and(is)
            }
            Self::Team(id) => role == Some(Role::Team) && is(id),
            Self::Jury => role >= Some(Role::Judge),
            Self::Account(id) => role != Some(Role::Admin) && is(id),
            Self::Admins => role == Some(Role::Admin),
        }
    }
}

#[derive(Clone, Hash)]
pub(super) enum Event {
    /// One line of the feed, without the token at its end.
    Object(Arc<str>),
    /// One line for each run.
    Runs(Arc<Runs>),
    RunsDeleted(Arc<Runs>),
}

impl Event {
    /// If `data` is null, the event deletes the object.
    pub(super) fn object(endpoint: Endpoint, id: &Value, data: &Value) -> Self {
        let mut line = Vec::with_capacity(512);
        write_prefix(&mut line, endpoint, id, data);
        Self::Object(str::from_utf8(&line).unwrap_or_default().into())
    }

    /// The JSON of its object, if it has one of this endpoint.
    pub(super) fn data_for(&self, endpoint: Endpoint) -> Option<&str> {
        let Self::Object(line) = self else { return None };
        let rest = line.strip_prefix(BEFORE_TYPE)?.strip_prefix(endpoint.name())?;
        Some(rest.strip_prefix(BEFORE_ID)?.split_once(BEFORE_DATA)?.1)
    }

    pub(super) fn digest(&self) -> u64 {
        digest(self)
    }
}

const BEFORE_TYPE: &str = r#"{"type":""#;
const BEFORE_ID: &str = r#"","id":"#;
const BEFORE_DATA: &str = r#","data":"#;

/// Writes a line without its token. Writing these types to memory cannot fail.
fn write_prefix(line: &mut Vec<u8>, endpoint: Endpoint, id: impl Serialize, data: impl Serialize) {
    for part in [BEFORE_TYPE, endpoint.name(), BEFORE_ID] {
        line.extend_from_slice(part.as_bytes());
    }
    _ = serde_json::to_writer(&mut *line, &id);
    line.extend_from_slice(BEFORE_DATA.as_bytes());
    _ = serde_json::to_writer(line, &data);
}

fn write_token(line: &mut Vec<u8>, token: u64) {
    _ = writeln!(line, r#","token":"{token:016x}"}}"#);
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub struct FeedEntry {
    pub(super) audience: Audience,
    pub(super) event: Event,
    pub(super) digest: u64,
}

/// A reader's position in the log.
#[derive(Default)]
pub struct Cursor {
    next: usize,
    /// A hash of all events sent to this reader. It reveals nothing about other events, and is valid
    /// in another log (as after a restart) only if that log starts with the same events.
    token: u64,
}

impl Cursor {
    /// The position after the event that had this token.
    pub fn after_token(token: &str, log: &[FeedEntry], reader: Option<&Account>) -> Option<Self> {
        let (wanted, mut cursor) = (u64::from_str_radix(token, 16).ok()?, Self::default());
        loop {
            cursor.advance(log, reader)?;
            if cursor.token == wanted {
                return Some(cursor);
            }
        }
    }

    /// The position of a reader that has been sent all of this log.
    pub(super) fn at_end(log: &[FeedEntry], reader: Option<&Account>) -> Self {
        let mut cursor = Self::default();
        while cursor.advance(log, reader).is_some() {}
        cursor
    }

    fn advance<'l>(&mut self, log: &'l [FeedEntry], reader: Option<&Account>) -> Option<&'l Event> {
        loop {
            let entry = log.get(self.next)?;
            self.next += 1;
            if entry.audience.includes(reader) {
                self.token = digest((self.token, entry.digest));
                return Some(&entry.event);
            }
        }
    }

    /// Returns the next lines, stopping once they reach `min_bytes`. Empty at the end of the log.
    pub fn read(
        &mut self,
        log: &[FeedEntry],
        reader: Option<&Account>,
        min_bytes: usize,
    ) -> String {
        let mut lines = Vec::new();
        while lines.len() < min_bytes {
            let previous_token = self.token;
            let Some(event) = self.advance(log, reader) else { break };
            let runs = match event {
                Event::Runs(runs) | Event::RunsDeleted(runs) => runs,
                Event::Object(prefix) => {
                    lines.extend_from_slice(prefix.as_bytes());
                    write_token(&mut lines, self.token);
                    continue;
                }
            };
            let mut objects = runs.objects().peekable();
            while let Some(run) = objects.next() {
                let data = matches!(event, Event::Runs(_)).then_some(&run);
                // Only the last run has the new token, so a reader that disconnects before it gets
                // all of the judgement's runs again.
                let token = if objects.peek().is_some() { previous_token } else { self.token };
                write_prefix(&mut lines, Endpoint::Runs, &run.id, data);
                write_token(&mut lines, token);
            }
        }
        String::from_utf8(lines).unwrap_or_default()
    }
}

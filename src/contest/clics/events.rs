//! The event feed's log, and reading it. There is one log for all: each entry says who gets it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde_json::Value;

use super::Endpoint;
use super::catalogue::Runs;
use crate::contest::records::{Account, Role};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Audience {
    /// The public and the teams, but for one team that gets its own version.
    Outsiders {
        except: Option<Arc<str>>,
    },
    Team(Arc<str>),
    Jury,
    /// The holder of this account, unless that is an admin.
    Holder(Arc<str>),
    Admins,
}

impl Audience {
    fn includes(&self, reader: Option<&Account>) -> bool {
        let role = reader.map(|account| account.role);
        let is = |id: &str| reader.is_some_and(|account| account.id == id);
        match self {
            Self::Outsiders { except } => {
                role <= Some(Role::Team) && !except.as_deref().is_some_and(is)
            }
            Self::Team(id) => role == Some(Role::Team) && is(id),
            Self::Jury => role >= Some(Role::Judge),
            Self::Holder(id) => role != Some(Role::Admin) && is(id),
            Self::Admins => role == Some(Role::Admin),
        }
    }
}

#[derive(Clone, Hash)]
pub(super) enum News {
    /// One event, up to where its token goes.
    Event(Arc<str>),
    Runs(Arc<Runs>),
    RunsGone(Arc<Runs>),
}

impl News {
    /// Null `data` deletes the object.
    pub(super) fn of(endpoint: Endpoint, id: &Value, data: &Value) -> Self {
        Self::Event(opening(endpoint, id, data).into())
    }

    pub(super) fn digest(&self) -> u64 {
        digest(self)
    }
}

fn opening(endpoint: Endpoint, id: &Value, data: &Value) -> String {
    format!(r#"{{"type":"{}","id":{id},"data":{data}"#, endpoint.name())
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub struct Entry {
    pub(super) audience: Audience,
    pub(super) news: News,
    pub(super) digest: u64,
}

/// A reader's place in the log.
#[derive(Default)]
pub struct Cursor {
    next: usize,
    /// A digest of all that this reader has been sent. So it tells nothing of the rest, and it is
    /// valid in another log, as after a restart, only if that begins with the very same events.
    token: u64,
}

impl Cursor {
    /// The place after the event that had this token.
    pub fn after(token: &str, log: &[Entry], reader: Option<&Account>) -> Option<Self> {
        let (wanted, mut cursor) = (u64::from_str_radix(token, 16).ok()?, Self::default());
        loop {
            cursor.advance(log, reader)?;
            if cursor.token == wanted {
                return Some(cursor);
            }
        }
    }

    fn advance<'l>(&mut self, log: &'l [Entry], reader: Option<&Account>) -> Option<&'l News> {
        loop {
            let entry = log.get(self.next)?;
            self.next += 1;
            if entry.audience.includes(reader) {
                self.token = digest((self.token, entry.digest));
                return Some(&entry.news);
            }
        }
    }

    /// The next lines, until they come to `enough` bytes. Empty at the end of the log.
    pub fn read(&mut self, log: &[Entry], reader: Option<&Account>, enough: usize) -> String {
        let mut lines = String::new();
        while lines.len() < enough {
            let before = self.token;
            let Some(news) = self.advance(log, reader) else { break };
            let mut write = |opening: &str, token: u64| {
                lines += &format!("{opening},\"token\":\"{token:016x}\"}}\n");
            };
            let runs = match news {
                News::Runs(runs) | News::RunsGone(runs) => runs,
                News::Event(opening) => {
                    write(opening, self.token);
                    continue;
                }
            };
            let mut objects = runs.objects().peekable();
            while let Some(run) = objects.next() {
                let data = if matches!(news, News::Runs(_)) { &run } else { &Value::Null };
                // Whoever breaks off among a judgement's runs gets them all again.
                let token = if objects.peek().is_some() { before } else { self.token };
                write(&opening(Endpoint::Runs, &run["id"], data), token);
            }
        }
        lines
    }
}

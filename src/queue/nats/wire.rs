//! What the server and its workers say to each other. Both are the same version of the program,
//! so only [`Identity`] and [`Reply::Refused`] have to stay as they are.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bus::failed;
use super::objects::Parcel;
use crate::error::Result;
use crate::language::Language;
use crate::queue::Task;
use crate::sandbox::Tier;
use crate::store::Key;

pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("JUDGE_SOURCE_CHECKSUM"));
/// Deliveries of one job, after which it is a judge error.
pub const MOST_TRIES: u64 = 5;

/// The stream of jobs and results, and the start of its subjects.
pub const WORK: &str = "work";
/// Where workers report in.
pub const WORKERS: &str = "workers";
/// Where a server answers with its contest's id.
pub const SERVER: &str = "server";

#[derive(Deserialize)]
pub struct Identity {
    pub name: String,
    pub version: String,
}

/// A worker's report of itself, as JSON.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    /// Of this process.
    pub(super) id: String,
    pub(super) name: String,
    version: String,
    pub(super) tier: Tier,
    pub(super) toolchains: BTreeMap<String, Toolchain>,
    pub(super) pace: Duration,
    /// Slots that are taking jobs, busy or not.
    pub(super) slots: usize,
    pub(super) in_hand: Vec<Ticket>,
    /// Editions that it could not set up, and why.
    pub(super) unfit: Vec<(Key, String)>,
    /// Why a slot fails its self-test.
    pub(super) ailment: Option<String>,
    pub(super) is_leaving: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Toolchain {
    pub(super) version: String,
    pub(super) settings: Key,
}

impl Toolchain {
    pub fn new(language: &Language, version: String) -> Self {
        Self { version, settings: Self::settings(language) }
    }

    /// Covers the keys that bear on a verdict, but not where the tools are.
    pub(super) fn settings(language: &Language) -> Key {
        let Language { flags, compile, run, environment, heap_reserve, processes, .. } = language;
        Key::of("settings", &(flags, compile, run, environment, heap_reserve, processes))
    }
}

impl Presence {
    pub fn new(
        name: String,
        tier: Tier,
        toolchains: BTreeMap<String, Toolchain>,
        pace: Duration,
    ) -> Result<Self> {
        Ok(Self {
            id: crate::contest::password::random(16)?,
            name,
            version: VERSION.into(),
            tier,
            toolchains,
            pace,
            slots: 0,
            in_hand: Vec::new(),
            unfit: Vec::new(),
            ailment: None,
            is_leaving: false,
        })
    }
}

/// The server's answer to a presence, as JSON.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Refused(String),
    Briefed(Briefing),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub contest: String,
    /// The one that this worker's pool pulls from.
    pub consumer: String,
    /// A job that shows no progress for this long goes to another worker.
    pub timeout: Duration,
    /// By problem id. Absent until the first are in the object store.
    pub editions: Option<BTreeMap<String, Key>>,
}

/// A judging, with a hash of what was to be judged. So a result cannot land on another contest's
/// judging of the same number, nor count once its problem has been reloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ticket {
    pub judging: u64,
    pub seal: u64,
}

/// The last part of a subject in the work queue.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Job { pool: String, ticket: Ticket },
    Result(Ticket),
}

impl Place {
    pub fn of(subject: &str) -> Option<Self> {
        let ticket = |judging: &str, seal: &str| {
            Some(Ticket { judging: judging.parse().ok()?, seal: seal.parse().ok()? })
        };
        match subject.split('.').collect::<Vec<_>>()[1..] {
            [WORK, "job", pool, judging, seal] => {
                Some(Self::Job { pool: pool.into(), ticket: ticket(judging, seal)? })
            }
            [WORK, "result", judging, seal] => ticket(judging, seal).map(Self::Result),
            _ => None,
        }
    }

    pub fn ticket(&self) -> Ticket {
        match self {
            Self::Job { ticket, .. } | Self::Result(ticket) => *ticket,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ticket { judging, seal } = self.ticket();
        match self {
            Self::Job { pool, .. } => write!(f, "{WORK}.job.{pool}.{judging}.{seal}"),
            Self::Result(_) => write!(f, "{WORK}.result.{judging}.{seal}"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub ticket: Ticket,
    pub edition: Key,
    pub task: Task,
    /// Each file's name and content.
    pub source: Parcel,
    /// In pools that it has been taken back from.
    pub earlier_tries: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub worker: String,
    /// A judgement, or why there is none.
    pub judgement: std::result::Result<Parcel, String>,
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(message).map_err(failed("write a message"))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(failed("read a message from NATS"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_tells_its_place() {
        let ticket = Ticket { judging: 7, seal: u64::MAX };
        for place in [Place::Job { pool: "ab12".into(), ticket }, Place::Result(ticket)] {
            assert_eq!(Place::of(&format!("judge.{place}")), Some(place));
        }
        for subject in ["", "judge", "judge.work.result.7", "judge.work.job.p.x.1"] {
            assert_eq!(Place::of(subject), None);
        }
    }
}

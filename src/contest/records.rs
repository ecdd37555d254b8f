//! The facts of a contest. Whatever is serialised here is a stored format: add, never rename.
//! Every id is a valid CLICS id, and never changes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::balloon::Balloon;
use super::clock::{Clock, Millis, Schedule};
use super::presentation::Presentation;
use super::standings::Rules;
use crate::units::Score;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    pub id: String,
    pub name: String,
    pub rules: Rules,
    pub clock: Clock,
    /// What `contest.toml` last said, to tell an edit of it from a decision of the jury's.
    pub configured: Schedule,
    pub problems: Vec<ProblemEntry>,
    pub languages: Vec<LanguageEntry>,
    pub registration: bool,
    pub submissions_per_minute: u32,
    /// Bytes in all files of one submission.
    pub source_limit: u64,
    /// A password hash of the accounts file as last imported, since that may hold passwords.
    pub roster_hash: Option<String>,
    #[serde(default)]
    pub presentation: Presentation,
    /// No longer offered, but some submissions are in them.
    #[serde(default)]
    pub former_languages: Vec<LanguageEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ProblemEntry {
    pub id: String,
    pub label: String,
    pub name: String,
    #[serde(skip)]
    pub balloon: Balloon,
    pub time_limit: Millis,
    pub tests: usize,
    /// Absent where the score has no bound.
    pub max_score: Option<Score>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LanguageEntry {
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    /// The words of its commands, for teams to read.
    #[serde(default)]
    pub compiler: Vec<String>,
    #[serde(default)]
    pub runner: Vec<String>,
}

/// Each role may do all that the one before it may, except compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Team,
    Judge,
    Admin,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Team => "team",
            Self::Judge => "judge",
            Self::Admin => "admin",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    /// Also the team's id: the username where that is a valid id.
    pub id: String,
    pub username: String,
    pub name: String,
    pub role: Role,
    pub password_hash: String,
    pub disqualified: bool,
    /// Minutes that the jury added or took off.
    pub extra_penalty: i64,
    /// It is off the board: it registered after the end, or the organiser hid it.
    pub is_guest: bool,
    pub details: Details,
}

/// What other contest tools want to know of a team. Empty text stands for what is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub label: String,
    pub formal_name: String,
    pub icpc_id: String,
    /// An id in the contest's presentation, or else a name. So is each of the groups.
    pub organization: String,
    pub groups: Vec<String>,
}

impl Account {
    pub fn is_jury(&self) -> bool {
        self.role != Role::Team
    }

    pub fn competes(&self) -> bool {
        self.role == Role::Team && !self.disqualified && !self.is_guest
    }
}

#[derive(Clone, Debug)]
pub struct Session {
    /// A hash of the cookie, so that a backup logs nobody in.
    pub key: String,
    pub account: String,
    pub expires: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Contest,
    /// After the end, or by the jury: judged in full, but off the board.
    Practice,
    /// Run on the samples only.
    Trial,
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub id: u64,
    pub account: String,
    pub problem: String,
    pub language: String,
    pub time: Millis,
    pub purpose: Purpose,
    /// The one judging that counts.
    pub judging: u64,
    pub ignored: bool,
    pub balloon_delivered: bool,
    /// The file or class that starts the program, if its author named one.
    pub entry_point: Option<String>,
}

#[derive(Clone)]
pub struct SourceFile {
    /// A bare name, with no folder.
    pub name: String,
    pub content: Vec<u8>,
}

/// One request to judge a submission. It is stored with the submission, so the queue is on disk too.
#[derive(Clone, Debug)]
pub struct Judging {
    pub id: u64,
    pub submission: u64,
    pub rejudge: Option<u64>,
    /// Set once, and never changed.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    pub score: Score,
    pub max_score: Score,
    /// They add up to the score. Empty where the score is not such a sum.
    pub subtasks: BTreeMap<String, Score>,
    pub started: Millis,
    pub ended: Millis,
    pub worker: String,
}

/// The little of a test's report that stays in memory.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Run {
    /// The test's number in its problem, from 1.
    pub ordinal: u32,
    pub verdict: Verdict,
    pub cpu_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RejudgeState {
    Open,
    Applied,
    Cancelled,
}

/// New judgings that count only once the jury has seen and applied them.
#[derive(Clone, Debug)]
pub struct Rejudge {
    pub id: u64,
    pub description: String,
    pub time: Millis,
    pub state: RejudgeState,
}

/// A team's question, the jury's answer, or an announcement.
#[derive(Clone, Debug)]
pub struct Clarification {
    pub id: u64,
    /// Absent: the jury.
    pub from: Option<String>,
    /// Absent: the jury if a team wrote it, else everybody.
    pub to: Option<String>,
    pub reply_to: Option<u64>,
    pub problem: Option<String>,
    pub text: String,
    pub time: Millis,
}

#[derive(Clone, Debug)]
pub struct LogEntry {
    pub time: Millis,
    pub actor: String,
    pub action: String,
}

/// The actor of what is done from the command line. No username has a space.
pub const SERVER: &str = "judge serve";

//! All facts of a contest, in memory. The database is their truth: a change is applied here only
//! once it is on disk. Whatever is shown to anybody is read through a [`super::visibility::View`].

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::records::{
    Account, Clarification, Contest, Judging, LogEntry, Outcome, ProblemEntry, Purpose, Rejudge,
    RejudgeState, Run, Session, SourceFile, Submission,
};
use super::report::Report;
use crate::verdict::Verdict;

/// A record that is new, or that replaces the one with its id.
pub enum Change {
    Contest(Contest),
    Account(Account),
    Session(Session),
    EndSession(String),
    Submission(Submission),
    Judging(Judging),
    Rejudge(Rejudge),
    Clarification(Clarification),
    // These three are bulky, and stay on disk only, but for a report's runs.
    Source { submission: u64, file: SourceFile },
    Report { judging: u64, report: Report },
    Log(LogEntry),
}

/// What a change was about. A judging's is about its submission.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Contest,
    Account(String),
    Submission(u64),
    Clarification(u64),
}

#[derive(Default)]
pub struct Ledger {
    /// Grows with each change but a login or logout. It tells of frozen verdicts: keep it private.
    pub revision: u64,
    pub contest: Contest,
    pub accounts: BTreeMap<String, Account>,
    pub sessions: HashMap<String, Session>,
    pub submissions: BTreeMap<u64, Submission>,
    pub judgings: BTreeMap<u64, Judging>,
    pub rejudges: BTreeMap<u64, Rejudge>,
    pub clarifications: BTreeMap<u64, Clarification>,
    /// First judgings that have no outcome yet.
    pub waiting: BTreeSet<u64>,
    /// The same for open rejudges.
    pub waiting_again: BTreeSet<u64>,
    /// By judging.
    pub runs: HashMap<u64, Arc<[Run]>>,
    /// Each change since the ledger was loaded, so that a follower need not look at the rest.
    pub journal: Vec<Subject>,
    by_account: HashMap<String, Vec<u64>>,
    /// `waiting` by account, each judging with whether it is off the board.
    lines: HashMap<String, BTreeSet<(bool, u64)>>,
    by_username: HashMap<String, String>,
}

/// Usernames differ in more than letter case.
pub fn username_key(username: &str) -> String {
    unicode_normalization::UnicodeNormalization::nfkc(username.trim())
        .collect::<String>()
        .to_lowercase()
}

pub fn next_id<T>(records: &BTreeMap<u64, T>) -> u64 {
    records.last_key_value().map_or(1, |(id, _)| id + 1)
}

impl Change {
    fn subject(&self) -> Option<Subject> {
        Some(match self {
            Self::Contest(_) => Subject::Contest,
            Self::Account(account) => Subject::Account(account.id.clone()),
            Self::Submission(submission) => Subject::Submission(submission.id),
            Self::Judging(judging) => Subject::Submission(judging.submission),
            Self::Clarification(message) => Subject::Clarification(message.id),
            _ => return None,
        })
    }
}

impl Ledger {
    pub fn apply(&mut self, change: Change) {
        self.revision += u64::from(!matches!(change, Change::Session(_) | Change::EndSession(_)));
        self.journal.extend(change.subject());
        match change {
            Change::Contest(contest) => self.contest = contest.marked(),
            Change::Account(account) => {
                self.by_username.insert(username_key(&account.username), account.id.clone());
                self.accounts.insert(account.id.clone(), account);
            }
            Change::Session(session) => _ = self.sessions.insert(session.key.clone(), session),
            Change::EndSession(key) => _ = self.sessions.remove(&key),
            Change::Submission(submission) => {
                match self.submissions.get(&submission.id) {
                    Some(old) if old.judging != submission.judging => {
                        self.set_waiting(submission.id, old.judging, false);
                    }
                    Some(_) => {}
                    None => {
                        let own = self.by_account.entry(submission.account.clone()).or_default();
                        own.push(submission.id);
                    }
                }
                self.submissions.insert(submission.id, submission);
            }
            Change::Judging(judging) => self.apply_judging(judging),
            Change::Rejudge(rejudge) => {
                if rejudge.state != RejudgeState::Open {
                    self.waiting_again.retain(|id| self.judgings[id].rejudge != Some(rejudge.id));
                }
                self.rejudges.insert(rejudge.id, rejudge);
            }
            Change::Clarification(message) => _ = self.clarifications.insert(message.id, message),
            Change::Report { judging, report } => {
                self.runs.insert(judging, report.runs().collect());
            }
            Change::Source { .. } | Change::Log(_) => {}
        }
    }

    /// Its submission and its rejudge must have been applied first.
    fn apply_judging(&mut self, judging: Judging) {
        let is_due = judging.outcome.is_none();
        match judging.rejudge {
            None => self.set_waiting(judging.submission, judging.id, is_due),
            Some(rejudge) if is_due && self.is_open(rejudge) => {
                self.waiting_again.insert(judging.id);
            }
            Some(_) => _ = self.waiting_again.remove(&judging.id),
        }
        self.judgings.insert(judging.id, judging);
    }

    fn set_waiting(&mut self, submission: u64, judging: u64, is_due: bool) {
        let Some(submission) = self.submissions.get(&submission) else { return };
        let place = (submission.purpose != Purpose::Contest, judging);
        let line = self.lines.entry(submission.account.clone()).or_default();
        if is_due && submission.judging == judging {
            line.insert(place);
            self.waiting.insert(judging);
        } else {
            line.remove(&place);
            self.waiting.remove(&judging);
        }
        if line.is_empty() {
            self.lines.remove(&submission.account);
        }
    }

    /// Each account's waiting judgings: those for the board first, and then the oldest.
    pub fn lines(&self) -> impl Iterator<Item = impl Iterator<Item = u64>> {
        self.lines.values().map(|line| line.iter().map(|&(_, judging)| judging))
    }

    pub fn is_open(&self, rejudge: u64) -> bool {
        self.rejudges.get(&rejudge).is_some_and(|rejudge| rejudge.state == RejudgeState::Open)
    }

    pub fn is_waiting(&self, judging: u64) -> bool {
        self.waiting.contains(&judging) || self.waiting_again.contains(&judging)
    }

    pub fn account_named(&self, username: &str) -> Option<&Account> {
        self.accounts.get(self.by_username.get(&username_key(username))?)
    }

    pub fn problem(&self, id: &str) -> Option<&ProblemEntry> {
        self.contest.problems.iter().find(|problem| problem.id == id)
    }

    /// Oldest first.
    pub fn submissions_of(
        &self,
        account: &str,
    ) -> impl DoubleEndedIterator<Item = &Submission> + use<'_> {
        self.by_account.get(account).into_iter().flatten().map(|id| &self.submissions[id])
    }

    pub fn has_submissions_in(&self, language: &str) -> bool {
        self.submissions.values().any(|submission| submission.language == language)
    }

    pub fn submission_of(&self, judging: u64) -> Option<&Submission> {
        self.submissions.get(&self.judgings.get(&judging)?.submission)
    }

    pub fn judgings_in(&self, rejudge: u64) -> impl Iterator<Item = &Judging> {
        self.judgings.values().filter(move |judging| judging.rejudge == Some(rejudge))
    }

    pub fn outcome(&self, submission: &Submission) -> Option<&Outcome> {
        self.judgings.get(&submission.judging)?.outcome.as_ref()
    }

    /// Whether it bears on the standings.
    pub fn counts(&self, submission: &Submission) -> bool {
        submission.purpose == Purpose::Contest
            && !submission.ignored
            && self.contest.clock.end().is_some_and(|end| submission.time < end)
            && self.problem(&submission.problem).is_some()
            && self.accounts.get(&submission.account).is_some_and(Account::competes)
    }

    /// Submissions that wait for the jury to repair something.
    pub fn judge_errors(&self) -> impl Iterator<Item = &Submission> {
        let failed = self.judgings.values().filter(|judging| {
            judging.outcome.as_ref().is_some_and(|outcome| outcome.verdict == Verdict::Je)
        });
        failed.filter_map(|judging| {
            let submission = self.submissions.get(&judging.submission)?;
            (submission.judging == judging.id && !submission.ignored).then_some(submission)
        })
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &Clarification> {
        let answered: BTreeSet<u64> =
            self.clarifications.values().filter_map(|message| message.reply_to).collect();
        self.clarifications
            .values()
            .filter(move |message| message.from.is_some() && !answered.contains(&message.id))
    }
}

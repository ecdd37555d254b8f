//! The whole contest in memory, and the changes that update it.
//!
//! The database is the source of truth: a change is applied here only after it is on disk. To show
//! anything to a user, read it through a [`ContestView`](crate::visibility::ContestView).

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::clock::Clock;
use crate::group_spellings::GroupSpellings;
use crate::journal::{ChangeTarget, Journal};
use crate::personal_clock::PersonalClock;
use crate::print_job::PrintJob;
use crate::records::{
    Account, Clarification, Contest, ContestProblem, FormReceipt, Judging, JudgingResult, LogEntry,
    Rejudge, RejudgeState, RunSummary, Session, SheetPassword, SheetSource, Submission,
    SubmissionFile, SubmissionKind, Version,
};
use crate::report::JudgingReport;
use crate::result_counts::ResultCounts;
use crate::sharing::Reservations;
use crate::timing::Timing;

/// A record that is new, or that replaces the one with its id.
#[allow(clippy::large_enum_variant, reason = "a change lives only until it is applied")]
pub enum Change {
    Contest(Contest),
    /// What belongs to the user. Only the site's own record takes it, and passes it on.
    Account(Account),
    /// What belongs to the account in this contest alone.
    Participation(Account),
    PersonalClock {
        account: String,
        clock: PersonalClock,
    },
    /// It follows from the other contests, and is not stored.
    Reservations(Reservations),
    SheetPassword(SheetPassword),
    Session(Session),
    EndSession(String),
    FormReceipt(FormReceipt),
    Submission(Submission),
    Judging(Judging),
    Rejudge(Rejudge),
    Clarification(Clarification),
    PrintJob(PrintJob),
    /// `manifest` and `files` are kept only on disk.
    Version {
        version: Version,
        manifest: String,
        files: Vec<String>,
    },
    ForgetVersion(u64),
    // These four are large, so they are kept only on disk, except for a summary of a report's runs.
    Source {
        submission: u64,
        file: SubmissionFile,
    },
    Report {
        judging: u64,
        report: JudgingReport,
    },
    PrintText {
        job: u64,
        text: String,
    },
    Log(LogEntry),
}

#[derive(Default)]
pub struct ContestState {
    /// Counts all changes except logins and logouts. Never show it to the public: it would reveal
    /// when frozen verdicts arrive.
    pub revision: u64,
    /// Counts the changes of `contest`.
    pub settings_revision: u64,
    pub contest: Contest,
    pub accounts: BTreeMap<String, Account>,
    /// By account. Read it through [`Self::personal_clock`], since most teams have no entry.
    pub personal_clocks: HashMap<String, PersonalClock>,
    /// The problems that another contest of the site has too, while that one is not over.
    pub reservations: Reservations,
    /// By source and username key. Only the site's own record has this, and the next two.
    pub sheet_passwords: HashMap<(SheetSource, String), SheetPassword>,
    pub sessions: HashMap<String, Session>,
    /// By username, the number of the latest [`FormReceipt`].
    pub forms_sent: HashMap<String, u64>,
    pub submissions: BTreeMap<u64, Submission>,
    pub judgings: BTreeMap<u64, Judging>,
    pub rejudges: BTreeMap<u64, Rejudge>,
    pub versions: BTreeMap<u64, Version>,
    pub clarifications: BTreeMap<u64, Clarification>,
    pub print_jobs: BTreeMap<u64, PrintJob>,
    /// The ids of first judgings that have no result yet.
    pub queued: BTreeSet<u64>,
    /// The same for the judgings of open rejudges.
    pub queued_rejudgings: BTreeSet<u64>,
    /// By judging id.
    pub runs: HashMap<u64, Arc<[RunSummary]>>,
    pub(crate) journal: Journal,
    pub(crate) group_spellings: GroupSpellings,
    /// Each has its label for a name, for those who may see the board but not the statements.
    pub(crate) unnamed_problems: Vec<ContestProblem>,
    pub(crate) result_counts: ResultCounts,
    staff_count: usize,
    submissions_by_account: HashMap<String, Vec<u64>>,
    /// `queued`, by account. The flag is false for a contest submission, so that those sort first.
    queued_by_account: HashMap<String, BTreeSet<(bool, u64)>>,
    account_ids_by_username: HashMap<String, String>,
}

/// Usernames with the same key are the same: letter case and Unicode form do not matter.
pub fn username_key(username: &str) -> String {
    username.trim().nfkc().collect::<String>().to_lowercase()
}

impl Change {
    fn target(&self) -> Option<ChangeTarget> {
        Some(match self {
            Self::Contest(_) | Self::Reservations(_) => ChangeTarget::Contest,
            Self::Account(account) | Self::Participation(account) => {
                ChangeTarget::Account(account.id.clone())
            }
            Self::PersonalClock { account, .. } => ChangeTarget::Account(account.clone()),
            Self::Submission(submission) => ChangeTarget::Submission(submission.id),
            Self::Judging(judging) => ChangeTarget::Submission(judging.submission),
            Self::Clarification(message) => ChangeTarget::Clarification(message.id),
            _ => return None,
        })
    }
}

impl ContestState {
    pub fn apply(&mut self, change: Change) {
        self.revision += u64::from(!matches!(
            change,
            Change::Session(_) | Change::EndSession(_) | Change::FormReceipt(_)
        ));
        if let Some(target) = change.target() {
            self.journal.push(target);
        }
        match change {
            Change::Contest(contest) => self.apply_contest(contest),
            Change::Reservations(reservations) => self.reservations = reservations,
            Change::PersonalClock { account, clock } => {
                self.personal_clocks.insert(account, clock);
            }
            Change::Account(mut account) | Change::Participation(mut account) => {
                account.is_outsider = !self.contest.access.admits(&account.details.groups);
                let old = self.accounts.get(&account.id).map_or(&[][..], |it| &it.details.groups);
                if self.group_spellings.replace(old, &account.details.groups) {
                    self.journal.push(ChangeTarget::Contest);
                }
                self.account_ids_by_username
                    .insert(username_key(&account.username), account.id.clone());
                self.staff_count += usize::from(account.is_staff());
                let old = self.accounts.insert(account.id.clone(), account);
                self.staff_count -= usize::from(old.is_some_and(|old| old.is_staff()));
            }
            Change::SheetPassword(given) => {
                self.sheet_passwords.insert((given.source, given.username_key.clone()), given);
            }
            Change::Session(session) => _ = self.sessions.insert(session.key.clone(), session),
            Change::EndSession(key) => _ = self.sessions.remove(&key),
            Change::FormReceipt(form) => _ = self.forms_sent.insert(form.username, form.number),
            Change::Submission(submission) => {
                self.recount(submission.id, |state| state.apply_submission(submission))
            }
            Change::Judging(judging) => {
                self.recount(judging.submission, |state| state.apply_judging(judging))
            }
            Change::Rejudge(rejudge) => {
                if rejudge.state != RejudgeState::Open {
                    self.queued_rejudgings
                        .retain(|id| self.judgings[id].rejudge != Some(rejudge.id));
                }
                self.rejudges.insert(rejudge.id, rejudge);
            }
            Change::Clarification(message) => _ = self.clarifications.insert(message.id, message),
            Change::PrintJob(job) => _ = self.print_jobs.insert(job.id, job),
            Change::Version { version, .. } => _ = self.versions.insert(version.id, version),
            Change::ForgetVersion(id) => _ = self.versions.remove(&id),
            Change::Report { judging, report } => {
                self.runs.insert(judging, report.runs().collect());
            }
            Change::Source { .. } | Change::PrintText { .. } | Change::Log(_) => {}
        }
    }

    /// Makes a change that may give the submission another result.
    fn recount(&mut self, submission: u64, change: impl FnOnce(&mut Self)) {
        let count = |state: &mut Self, is_counted| {
            let Some(submission) = state.submissions.get(&submission) else { return };
            let judging = state.judgings.get(&submission.judging);
            if let Some(result) = judging.and_then(|judging| judging.result.as_ref()) {
                state.result_counts.set(submission, result, is_counted);
            }
        };
        count(self, false);
        change(self);
        count(self, true);
    }

    fn apply_contest(&mut self, contest: Contest) {
        self.settings_revision += 1;
        if contest.access.participants != self.contest.access.participants {
            for account in self.accounts.values_mut() {
                account.is_outsider = !contest.access.admits(&account.details.groups);
            }
        }
        self.contest = contest.with_labels_and_colors();
        let unnamed = |it: &ContestProblem| ContestProblem { name: it.label.clone(), ..it.clone() };
        self.unnamed_problems = self.contest.problems.iter().map(unnamed).collect();
    }

    fn apply_submission(&mut self, submission: Submission) {
        let (id, judging) = (submission.id, submission.judging);
        let old_judging = self.submissions.get(&id).map(|old| old.judging);
        let stays_queued = old_judging == Some(judging) && self.queued.contains(&judging);
        match old_judging {
            // An applied rejudge replaces a first judging that may still be queued, and a new kind
            // gives another place in the queue.
            Some(old) => self.set_queued(id, old, false),
            None => {
                let account = submission.account.clone();
                self.submissions_by_account.entry(account).or_default().push(id);
            }
        }
        self.submissions.insert(id, submission);
        if stays_queued {
            self.set_queued(id, judging, true);
        }
    }

    /// Its submission and its rejudge must have been applied first.
    fn apply_judging(&mut self, judging: Judging) {
        let is_pending = judging.result.is_none();
        match judging.rejudge {
            None => self.set_queued(judging.submission, judging.id, is_pending),
            Some(rejudge) if is_pending && self.is_rejudge_open(rejudge) => {
                self.queued_rejudgings.insert(judging.id);
            }
            Some(_) => _ = self.queued_rejudgings.remove(&judging.id),
        }
        self.judgings.insert(judging.id, judging);
    }

    fn set_queued(&mut self, submission: u64, judging: u64, is_pending: bool) {
        let Some(submission) = self.submissions.get(&submission) else { return };
        let key = (submission.kind != SubmissionKind::Contest, judging);
        let queue = self.queued_by_account.entry(submission.account.clone()).or_default();
        if is_pending && submission.judging == judging {
            queue.insert(key);
            self.queued.insert(judging);
        } else {
            queue.remove(&key);
            self.queued.remove(&judging);
        }
        if queue.is_empty() {
            self.queued_by_account.remove(&submission.account);
        }
    }

    /// Each account's queued judgings: contest submissions before others, and oldest first.
    pub fn queues_by_account(&self) -> impl Iterator<Item = impl Iterator<Item = u64>> {
        self.queued_by_account.values().map(|queue| queue.iter().map(|&(_, judging)| judging))
    }

    pub(crate) fn is_rejudge_open(&self, rejudge: u64) -> bool {
        self.rejudges.get(&rejudge).is_some_and(|rejudge| rejudge.state == RejudgeState::Open)
    }

    pub fn has_queue(&self) -> bool {
        !self.queued.is_empty() || !self.queued_rejudgings.is_empty()
    }

    pub fn is_queued(&self, judging: u64) -> bool {
        self.queued.contains(&judging) || self.queued_rejudgings.contains(&judging)
    }

    pub fn has_staff(&self) -> bool {
        self.staff_count > 0
    }

    pub fn account_by_username(&self, username: &str) -> Option<&Account> {
        self.accounts.get(self.account_ids_by_username.get(&username_key(username))?)
    }

    pub fn problem(&self, id: &str) -> Option<&ContestProblem> {
        self.contest.problems.iter().find(|problem| problem.id == id)
    }

    /// Oldest first.
    pub fn submissions_by(
        &self,
        account: &str,
    ) -> impl DoubleEndedIterator<Item = &Submission> + use<'_> {
        self.submissions_by_account
            .get(account)
            .into_iter()
            .flatten()
            .map(|id| &self.submissions[id])
    }

    pub fn has_submissions_in_language(&self, language: &str) -> bool {
        self.submissions.values().any(|submission| submission.language == language)
    }

    pub fn submission_of_judging(&self, judging: u64) -> Option<&Submission> {
        self.submissions.get(&self.judgings.get(&judging)?.submission)
    }

    /// One for each submission: the last, where a reload has made the rejudge repeat it.
    pub fn judgings_of_rejudge(&self, rejudge: u64) -> impl Iterator<Item = &Judging> {
        let all = self.judgings.values().filter(|judging| judging.rejudge == Some(rejudge));
        let mut last = BTreeMap::new();
        last.extend(all.map(|judging| (judging.submission, judging)));
        last.into_values()
    }

    pub fn judgings_of_open_rejudges(&self) -> impl Iterator<Item = &Judging> {
        let open = self.rejudges.keys().filter(|&&id| self.is_rejudge_open(id));
        open.flat_map(|&id| self.judgings_of_rejudge(id))
    }

    /// The result of the judging that counts.
    pub fn result(&self, submission: &Submission) -> Option<&JudgingResult> {
        self.judgings.get(&submission.judging)?.result.as_ref()
    }

    pub fn personal_clock(&self, account: &str) -> PersonalClock {
        self.personal_clocks.get(account).copied().unwrap_or_default()
    }

    /// The account's own start, freeze and end.
    pub fn clock_of(&self, account: &str) -> Clock {
        self.contest.clock.personal(self.personal_clock(account))
    }

    pub fn timing(&self, submission: &Submission) -> Timing {
        self.timing_under(&self.contest.clock, submission)
    }

    /// If the contest had this clock.
    pub(crate) fn timing_under(&self, clock: &Clock, submission: &Submission) -> Timing {
        Timing::new(&clock.personal(self.personal_clock(&submission.account)), submission)
    }

    /// Whether the submission counts for the standings.
    pub fn is_scored(&self, submission: &Submission) -> bool {
        submission.kind == SubmissionKind::Contest
            && self.timing(submission).is_in_time
            && self.could_be_scored(submission)
    }

    /// The same, whatever its time and kind.
    pub(crate) fn could_be_scored(&self, submission: &Submission) -> bool {
        !submission.ignored
            && self.problem(&submission.problem).is_some()
            && self.accounts.get(&submission.account).is_some_and(Account::competes)
    }

    /// Submissions whose current verdict is a judge error, except ignored ones.
    pub fn judge_errors(&self) -> impl Iterator<Item = &Submission> {
        let failed = self.result_counts.judge_errors().map(|id| &self.submissions[&id]);
        failed.filter(|submission| !submission.ignored)
    }

    pub fn unanswered_questions(&self) -> impl Iterator<Item = &Clarification> {
        let answered: BTreeSet<u64> =
            self.clarifications.values().filter_map(|message| message.reply_to).collect();
        self.clarifications
            .values()
            .filter(move |message| message.from.is_some() && !answered.contains(&message.id))
    }
}

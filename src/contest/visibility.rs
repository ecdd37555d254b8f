//! The one rule for who may see what. Every page, stream and export reads the ledger through it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::clock::{Clock, Millis, Phase};
use super::ledger::Ledger;
use super::presentation::Presentation;
use super::records::{
    Account, Clarification, LanguageEntry, Outcome, ProblemEntry, Purpose, Run, Submission,
};
use super::report::{ExhibitKind, Report};
use super::standings::{self, Attempt, Mark, Rules, Scoring, Standings, Team};
use crate::verdict::Verdict;

#[derive(Clone, Copy, PartialEq)]
pub enum Viewer<'a> {
    Public,
    /// With its id.
    Team(&'a str),
    Jury,
}

impl<'a> Viewer<'a> {
    pub fn of(account: Option<&'a Account>) -> Self {
        match account {
            None => Self::Public,
            Some(account) if account.is_jury() => Self::Jury,
            Some(account) => Self::Team(&account.id),
        }
    }
}

/// The contest as one viewer may see it at one moment.
#[derive(Clone, Copy)]
pub struct View<'a> {
    ledger: &'a Ledger,
    viewer: Viewer<'a>,
    now: Millis,
}

impl<'a> View<'a> {
    pub fn new(ledger: &'a Ledger, viewer: Viewer<'a>, now: Millis) -> Self {
        Self { ledger, viewer, now }
    }

    pub fn is_jury(&self) -> bool {
        self.viewer == Viewer::Jury
    }

    /// Everything, for the jury alone.
    pub fn ledger(&self) -> Option<&'a Ledger> {
        self.is_jury().then_some(self.ledger)
    }

    pub fn id(&self) -> &'a str {
        &self.ledger.contest.id
    }

    pub fn now(&self) -> Millis {
        self.now
    }

    /// Its markings tell how many problems there are, so show those only through [`Self::problems`].
    pub fn presentation(&self) -> &'a Presentation {
        &self.ledger.contest.presentation
    }

    pub fn name(&self) -> &'a str {
        &self.ledger.contest.name
    }

    pub fn rules(&self) -> Rules {
        self.ledger.contest.rules
    }

    pub fn is_ioi(&self) -> bool {
        self.rules().scoring == Scoring::Ioi
    }

    pub fn clock(&self) -> &'a Clock {
        &self.ledger.contest.clock
    }

    pub fn phase(&self) -> Phase {
        self.clock().phase(self.now)
    }

    pub fn is_frozen(&self) -> bool {
        self.clock().is_frozen(self.now)
    }

    pub fn is_open_for_registration(&self) -> bool {
        self.ledger.contest.registration
    }

    pub fn languages(&self) -> &'a [LanguageEntry] {
        &self.ledger.contest.languages
    }

    pub fn former_languages(&self) -> &'a [LanguageEntry] {
        &self.ledger.contest.former_languages
    }

    /// Whoever may see a problem may see its statement and samples.
    pub fn problems(&self) -> &'a [ProblemEntry] {
        let is_secret = self.phase() == Phase::Waiting && !self.is_jury();
        if is_secret { &[] } else { &self.ledger.contest.problems }
    }

    pub fn problem(&self, id: &str) -> Option<&'a ProblemEntry> {
        self.problems().iter().find(|problem| problem.id == id)
    }

    /// Those on the board.
    pub fn teams(&self) -> impl Iterator<Item = Team> + use<'a> {
        self.ledger.accounts.values().filter(|account| account.competes()).map(|account| Team {
            id: account.id.clone(),
            name: account.name.clone(),
            extra_penalty: account.extra_penalty,
        })
    }

    /// Those whose id, name and details this viewer may see. A username is not public.
    pub fn accounts(&self) -> impl Iterator<Item = &'a Account> + use<'a> {
        let view = *self;
        self.ledger.accounts.values().filter(move |account| view.knows(account))
    }

    pub fn account(&self, id: &str) -> Option<&'a Account> {
        self.ledger.accounts.get(id).filter(|account| self.knows(account))
    }

    fn knows(&self, account: &Account) -> bool {
        account.competes() || self.is_privy_to(&account.id)
    }

    pub fn name_of(&self, account: &str) -> Option<&'a str> {
        Some(&self.account(account)?.name)
    }

    fn is_privy_to(&self, account: &str) -> bool {
        self.is_jury() || self.viewer == Viewer::Team(account)
    }

    /// That a submission was made is public if it bears on the board.
    fn knows_of(&self, submission: &Submission) -> bool {
        self.is_jury()
            || (self.is_privy_to(&submission.account) || self.ledger.counts(submission))
                && self.problem(&submission.problem).is_some()
    }

    /// Oldest first.
    pub fn submissions(&self) -> impl DoubleEndedIterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        self.ledger.submissions.values().filter(move |submission| view.knows_of(submission))
    }

    /// Those that bear on the board, from this id on.
    pub fn counting(&self, from: u64) -> impl Iterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        let later = self.ledger.submissions.range(from..).map(|(_, submission)| submission);
        later.filter(move |submission| view.counts(submission))
    }

    pub fn counts(&self, submission: &Submission) -> bool {
        self.ledger.counts(submission) && self.knows_of(submission)
    }

    pub fn submission(&self, id: u64) -> Option<&'a Submission> {
        self.ledger.submissions.get(&id).filter(|submission| self.knows_of(submission))
    }

    pub fn submissions_of(
        &self,
        account: &str,
    ) -> impl DoubleEndedIterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        self.ledger.submissions_of(account).filter(move |submission| view.knows_of(submission))
    }

    /// A submission whose source and report this viewer may read.
    pub fn open(&self, id: u64) -> Option<&'a Submission> {
        self.submission(id).filter(|submission| self.is_privy_to(&submission.account))
    }

    /// Absent while it is unjudged or frozen. To all but the jury, a judge error is unjudged.
    pub fn outcome(&self, submission: &Submission) -> Option<&'a Outcome> {
        let is_public = self.ledger.counts(submission) && !self.clock().is_frozen(submission.time);
        self.ledger.outcome(submission).filter(|outcome| {
            self.is_jury()
                || outcome.verdict != Verdict::Je
                    && (is_public || self.is_privy_to(&submission.account))
        })
    }

    /// The rejudge that its outcome comes from, if this viewer may see the outcome.
    pub fn rejudge_of(&self, submission: &Submission) -> Option<u64> {
        self.outcome(submission).and(self.ledger.judgings.get(&submission.judging)?.rejudge)
    }

    /// How it did on each test, for the jury alone.
    pub fn runs(&self, submission: &Submission) -> Option<&'a Arc<[Run]>> {
        self.ledger()?.runs.get(&submission.judging)
    }

    /// The part of a report that this viewer may read. Its author gets the compiler's message, the
    /// subtasks' scores, and the tests of a trial run, which are samples.
    pub fn report(&self, submission: &Submission, mut report: Report) -> Report {
        // Under ICPC rules, judging stops before the subtasks are known.
        report.subtasks.retain(|_| self.is_ioi() && submission.purpose != Purpose::Trial);
        if self.is_jury() {
            return report;
        }
        let Some(outcome) = self.open(submission.id).and_then(|own| self.outcome(own)) else {
            return Report::default();
        };
        let is_trial = submission.purpose == Purpose::Trial;
        if outcome.verdict != Verdict::Ce {
            report.message.clear();
        }
        report.tests.retain(|_| is_trial);
        for test in &mut report.tests {
            test.exhibits.retain(|exhibit| exhibit.kind != ExhibitKind::InteractorInput);
        }
        report
    }

    fn may_read(&self, message: &Clarification) -> bool {
        let party = message.from.as_ref().or(message.to.as_ref());
        self.is_jury()
            || party.is_none_or(|team| self.is_privy_to(team))
                && message.problem.as_ref().is_none_or(|id| self.problem(id).is_some())
    }

    /// Oldest first. An answer to everybody may reply to a question that this viewer cannot see.
    pub fn clarifications(&self) -> impl DoubleEndedIterator<Item = &'a Clarification> + use<'a> {
        let view = *self;
        self.ledger.clarifications.values().filter(move |message| view.may_read(message))
    }

    pub fn clarification(&self, id: u64) -> Option<&'a Clarification> {
        self.ledger.clarifications.get(&id).filter(|message| self.may_read(message))
    }

    /// Teams get the public board: their own frozen verdicts would put them at a rank that is not theirs.
    pub fn standings(&self) -> Standings {
        if self.is_jury() {
            self.standings_without(|_| false)
        } else {
            self.public().standings_without(|_| false)
        }
    }

    /// The board as it is before the thaw, even after it.
    pub fn frozen_standings(&self) -> Standings {
        let clock = Clock { thawed: None, ..*self.clock() };
        self.public().standings_without(|submission| clock.is_frozen(submission.time))
    }

    pub fn public(&self) -> Self {
        Self { viewer: Viewer::Public, ..*self }
    }

    fn standings_without(&self, is_withheld: impl Fn(&Submission) -> bool) -> Standings {
        let counting = self.ledger.submissions.values().filter(|own| self.ledger.counts(own));
        let attempts = counting.map(|submission| Attempt {
            team: &submission.account,
            problem: &submission.problem,
            time: self.clock().elapsed(submission.time),
            mark: self
                .outcome(submission)
                .filter(|_| !is_withheld(submission))
                .and_then(Outcome::mark),
        });
        let (problems, teams) = (self.problems().to_vec(), self.teams().collect());
        standings::standings(self.rules(), problems, teams, attempts.collect())
    }

    /// Changes when this viewer's clock, problems, messages or own verdicts do, and at no other time.
    pub fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.clock(), self.phase(), self.is_frozen(), self.problems()).hash(&mut hasher);
        self.clarifications().next_back().map(|message| message.id).hash(&mut hasher);
        match self.viewer {
            Viewer::Public => {}
            Viewer::Team(team) => self.submissions_of(team).for_each(|own| {
                (own.id, own.ignored, self.outcome(own).map(|_| own.judging)).hash(&mut hasher);
            }),
            Viewer::Jury => self.ledger.revision.hash(&mut hasher),
        }
        hasher.finish()
    }
}

impl Outcome {
    pub fn is_solve(&self) -> bool {
        self.verdict.is_accepted() && self.score >= self.max_score
    }

    fn mark(&self) -> Option<Mark<'_>> {
        (self.verdict != Verdict::Je).then(|| Mark {
            solved: self.is_solve(),
            penalised: self.verdict != Verdict::Ce,
            score: self.score,
            subtasks: &self.subtasks,
        })
    }
}

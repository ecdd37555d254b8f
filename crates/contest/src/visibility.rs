//! Who may see what. Every page, stream and export reads the contest through a [`ContestView`].

mod assignment;
mod board;
mod live_standings;
mod own_time;
mod per_team;
mod privacy;
mod reports;
mod teams;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use judge_core::units::Score;
use judge_core::verdict::Verdict;

pub use self::live_standings::LiveStandings;
pub(crate) use self::per_team::PerTeam;
use crate::clock::{Clock, Millis, Phase};
use crate::feedback::Material;
use crate::presentation::Presentation;
use crate::records::{
    Account, Clarification, Contest, ContestLanguage, ContestProblem, JudgingResult, Submission,
};
use crate::rules::{ScoringMode, ScoringRules};
use crate::sharing::Reservation;
use crate::state::ContestState;

#[derive(Clone, Copy, PartialEq)]
pub enum Viewer<'a> {
    Public,
    /// Whoever may see the scoreboard, as far as that goes.
    Scoreboard,
    /// Any team that takes part and has started, without what is its own.
    Participants,
    /// The team with this id.
    Team(&'a str),
    Jury,
}

impl<'a> Viewer<'a> {
    pub fn from_account(account: Option<&'a Account>) -> Self {
        match account {
            Some(account) if account.is_jury() => Self::Jury,
            Some(account) if account.is_team() => Self::Team(&account.id),
            _ => Self::Public,
        }
    }
}

/// The contest as one viewer may see it at one time.
#[derive(Clone, Copy)]
pub struct ContestView<'a> {
    state: &'a ContestState,
    viewer: Viewer<'a>,
    now: Millis,
}

impl<'a> ContestView<'a> {
    pub fn new(state: &'a ContestState, viewer: Viewer<'a>, now: Millis) -> Self {
        Self { state, viewer, now }
    }

    pub fn is_jury(&self) -> bool {
        self.viewer == Viewer::Jury
    }

    /// The unfiltered state, if the viewer is the jury.
    pub fn jury_state(&self) -> Option<&'a ContestState> {
        self.is_jury().then_some(self.state)
    }

    pub fn id(&self) -> &'a str {
        &self.state.contest.id
    }

    pub fn now(&self) -> Millis {
        self.now
    }

    /// Do not show its `problem_labels`, which reveal the number of problems before the start. Use
    /// [`Self::problems`].
    pub fn presentation(&self) -> &'a Presentation {
        &self.state.contest.presentation
    }

    pub fn name(&self) -> &'a str {
        &self.state.contest.name
    }

    pub fn rules(&self) -> ScoringRules {
        let Contest { rules, problems, assignment, .. } = &self.state.contest;
        if assignment.is_some() { *rules } else { rules.for_problems(problems) }
    }

    pub fn is_ioi(&self) -> bool {
        self.rules().scoring == ScoringMode::Ioi
    }

    /// The whole contest's. A team has its [own](Self::own_clock).
    pub fn clock(&self) -> &'a Clock {
        &self.state.contest.clock
    }

    /// It has ended only once it is over for everybody.
    pub fn phase(&self) -> Phase {
        self.clock().phase(self.now)
    }

    pub fn is_frozen(&self) -> bool {
        self.clock().is_frozen(self.now)
    }

    pub fn languages(&self) -> &'a [ContestLanguage] {
        &self.state.contest.languages
    }

    pub(crate) fn former_languages(&self) -> &'a [ContestLanguage] {
        &self.state.contest.former_languages
    }

    /// Whether there are, or may be, submissions that are outputs.
    pub(crate) fn has_outputs(&self) -> bool {
        self.state.contest.problems.iter().any(|problem| problem.is_output_only)
            || self.state.has_submissions_in_language(judge_core::outputs::LANGUAGE_ID)
    }

    /// Empty before the viewer's start, except for the jury. Whoever may see a problem may also see its
    /// statement and samples, unless it [is withheld](Self::is_withheld).
    pub fn problems(&self) -> &'a [ContestProblem] {
        if self.must_wait_for_start() {
            &[]
        } else if self.can_see_problem_names() {
            &self.state.contest.problems
        } else if self.can_see_board() {
            &self.state.unnamed_problems
        } else {
            &[]
        }
    }

    pub fn problem(&self, id: &str) -> Option<&'a ContestProblem> {
        self.problems().iter().find(|problem| problem.id == id)
    }

    /// Whether `statements`, or another contest, keeps the problem's statement and files from this
    /// viewer. While a team's time runs, it needs them whatever another contest says.
    pub fn is_withheld(&self, problem: &str) -> bool {
        let is_solving = || self.is_participant() && !self.has_only_practice();
        let is_secret = self.state.reservations.get(problem) == Some(&Reservation::Secret);
        !self.can_see_statements() || is_secret && !self.is_jury() && !is_solving()
    }

    fn has_only_practice(&self) -> bool {
        self.phase() == Phase::Ended || self.own_phase() == Phase::Ended
    }

    /// Whether another contest keeps this viewer from practising on the problem, and from all that
    /// tells more than its statement.
    pub fn is_closed(&self, problem: &str) -> bool {
        let is_reserved = self.state.reservations.contains_key(problem);
        self.is_withheld(problem) || is_reserved && self.has_only_practice() && !self.is_jury()
    }

    fn is_jury_or_owner(&self, account: &str) -> bool {
        self.is_jury() || self.viewer == Viewer::Team(account)
    }

    fn is_on_visible_board(&self, submission: &Submission) -> bool {
        self.can_see_results() && self.state.is_scored(submission)
    }

    /// Whoever sees the results can see that a scored submission exists.
    fn can_see_submission(&self, submission: &Submission) -> bool {
        self.is_jury()
            || (self.is_jury_or_owner(&submission.account) || self.is_on_visible_board(submission))
                && self.problem(&submission.problem).is_some()
    }

    /// Oldest first.
    pub fn submissions(&self) -> impl DoubleEndedIterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        self.state
            .submissions
            .values()
            .filter(move |submission| view.can_see_submission(submission))
    }

    /// The submissions that count for the standings, starting at the id `from`.
    pub fn scored_submissions(&self, from: u64) -> impl Iterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        let later = self.state.submissions.range(from..).map(|(_, submission)| submission);
        later.filter(move |submission| view.is_scored(submission))
    }

    pub fn is_scored(&self, submission: &Submission) -> bool {
        self.state.is_scored(submission) && self.can_see_submission(submission)
    }

    /// When the last of these submissions that this viewer may see was sent, or got its verdict.
    pub(crate) fn last_event(&self, all: impl Iterator<Item = &'a Submission>) -> Option<Millis> {
        let scored = all.filter(|submission| self.is_scored(submission));
        scored.map(|it| self.result(it).map_or(it.time, |result| result.ended)).max()
    }

    pub fn contest_time(&self, submission: &Submission) -> Millis {
        self.clock_of(submission).contest_time(submission.time)
    }

    /// A balloon has been seen in the hall, whatever has become of its submission.
    pub(crate) fn with_delivered_balloons(
        &self,
        account: &str,
    ) -> impl Iterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        self.state.submissions_by(account).filter(move |submission| {
            submission.balloon_delivered
                && view.can_see_results()
                && view.account(&submission.account).is_some()
                && view.problem(&submission.problem).is_some()
        })
    }

    pub fn submission(&self, id: u64) -> Option<&'a Submission> {
        self.state.submissions.get(&id).filter(|submission| self.can_see_submission(submission))
    }

    pub fn submissions_by(
        &self,
        account: &str,
    ) -> impl DoubleEndedIterator<Item = &'a Submission> + use<'a> {
        let view = *self;
        self.state
            .submissions_by(account)
            .filter(move |submission| view.can_see_submission(submission))
    }

    /// The submission, if this viewer may read its source and report.
    pub fn readable_submission(&self, id: u64) -> Option<&'a Submission> {
        self.submission(id).filter(|submission| self.is_jury_or_owner(&submission.account))
    }

    /// `None` while the submission is unjudged or frozen. Only the jury sees a judge error; to
    /// others, that submission looks unjudged.
    pub fn result(&self, submission: &Submission) -> Option<&'a JudgingResult> {
        let is_public =
            self.is_on_visible_board(submission) && !self.state.timing(submission).is_frozen;
        self.state.result(submission).filter(|result| {
            self.is_jury()
                || result.verdict != Verdict::Je
                    && (is_public || self.is_jury_or_owner(&submission.account))
        })
    }

    /// If the viewer is a team: its best score under each key of the problem's results, and the
    /// first submission that earned it. An assignment takes no parts from several submissions.
    pub fn own_best_scores(&self, problem: &str) -> Option<BTreeMap<&'a str, (Score, u64)>> {
        let Viewer::Team(team) = self.viewer else { return None };
        let mut best = self.assignment().is_none().then(BTreeMap::new)?;
        let counts = |it: &&Submission| it.problem == problem && self.counts_for_own_total(it);
        for submission in self.submissions_by(team).filter(counts) {
            for (key, &score) in self.result(submission).into_iter().flat_map(|it| &it.subtasks) {
                let known = best.entry(key.as_str()).or_insert((score, submission.id));
                if score > known.0 {
                    *known = (score, submission.id);
                }
            }
        }
        Some(best)
    }

    /// The rejudge that the submission's result comes from, if this viewer may see the result.
    pub(crate) fn rejudge_id(&self, submission: &Submission) -> Option<u64> {
        self.result(submission).and(self.state.judgings.get(&submission.judging)?.rejudge)
    }

    fn can_see_clarification(&self, message: &Clarification) -> bool {
        // A message to everybody may tell of the problems, if it was sent once they were known.
        let is_told = || {
            let is_early = self.clock().phase(message.time) == Phase::NotStarted;
            let may_be_told = is_early || !self.is_window_open() || !self.must_wait_for_start();
            self.can_see_statements() && may_be_told
        };
        self.is_jury()
            || message.team().map_or_else(is_told, |team| self.is_jury_or_owner(team))
                && message.problem.as_ref().is_none_or(|id| {
                    self.problem(id).is_some() && (message.team().is_some() || !self.is_closed(id))
                })
    }

    /// Oldest first. An answer to everybody may reply to a question that this viewer cannot see.
    pub fn clarifications(&self) -> impl DoubleEndedIterator<Item = &'a Clarification> + use<'a> {
        let view = *self;
        self.state
            .clarifications
            .values()
            .filter(move |message| view.can_see_clarification(message))
    }

    pub fn clarification(&self, id: u64) -> Option<&'a Clarification> {
        self.state.clarifications.get(&id).filter(|message| self.can_see_clarification(message))
    }

    /// A hash that changes exactly when the clock, the problems, the clarifications or this viewer's
    /// own verdicts or standing do. For the jury, it also changes with the state's revision.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.clock(), self.phase(), self.is_frozen(), self.problems()).hash(&mut hasher);
        let own_clock = self.own_clock();
        (own_clock, own_clock.next_transition(self.now), self.personal_clock()).hash(&mut hasher);
        (self.access(), self.takes_part(), self.can_start()).hash(&mut hasher);
        self.late_penalty().map(f64::to_bits).hash(&mut hasher);
        self.problems().iter().for_each(|problem| {
            (self.is_withheld(&problem.id), self.is_closed(&problem.id)).hash(&mut hasher);
            self.feedback_on(&problem.id).hash(&mut hasher);
        });
        Material::ALL.map(|material| self.is_open(material)).hash(&mut hasher);
        self.clarifications().next_back().map(|message| message.id).hash(&mut hasher);
        match self.viewer {
            Viewer::Public | Viewer::Scoreboard | Viewer::Participants => {}
            Viewer::Team(team) => {
                let status = |it: &Account| (it.disqualified, it.is_hidden, it.extra_penalty);
                self.account(team).map(status).hash(&mut hasher);
                self.submissions_by(team).for_each(|submission| {
                    (
                        submission.id,
                        submission.ignored,
                        self.result(submission).map(|_| submission.judging),
                    )
                        .hash(&mut hasher);
                });
            }
            Viewer::Jury => self.state.revision.hash(&mut hasher),
        }
        hasher.finish()
    }
}

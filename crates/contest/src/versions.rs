//! Which verdicts are stale: given by another version of their problem, or under other rules.

use std::collections::HashSet;

use judge_core::verdict::Verdict;

use crate::records::{JudgingBasis, JudgingResult, Submission, SubmissionKind, Version};
use crate::state::ContestState;

impl ContestState {
    /// `None` if the problem is not in the contest, or its files have not been recorded.
    pub fn current_version(&self, problem: &str) -> Option<&Version> {
        self.versions.get(self.contest.versions.get(problem)?)
    }

    /// What the problem's submissions are judged by now.
    pub fn basis(&self, problem: &str) -> Option<JudgingBasis> {
        let version = self.current_version(problem)?.id;
        Some(JudgingBasis { version, scoring: self.contest.rules.scoring })
    }

    /// Whether a result with this basis is what a version with this key gives, under the contest's rules.
    pub(crate) fn is_judged_by(&self, basis: Option<JudgingBasis>, judging_key: &str) -> bool {
        basis.is_some_and(|JudgingBasis { version, scoring }| {
            scoring == self.contest.rules.scoring
                && self.versions.get(&version).is_some_and(|it| it.judging_key == judging_key)
        })
    }

    /// Whether a submission to the problem might get another result now.
    pub fn is_outdated(&self, problem: &str, result: &JudgingResult) -> bool {
        self.is_basis_outdated(problem, result.basis)
    }

    fn is_basis_outdated(&self, problem: &str, basis: Option<JudgingBasis>) -> bool {
        self.current_version(problem).is_some_and(|it| !self.is_judged_by(basis, &it.judging_key))
    }

    /// Ignored and practice submissions can be stale too, since they may come to count.
    pub fn is_stale(&self, submission: &Submission) -> bool {
        submission.kind != SubmissionKind::Trial
            && self.result(submission).is_some_and(|it| self.is_outdated(&submission.problem, it))
    }

    /// None once the results are final, since nothing can be rejudged then.
    pub fn stale_submissions(&self) -> impl Iterator<Item = &Submission> {
        self.submissions.values().filter(|it| self.is_stale(it)).take(self.stale_count())
    }

    /// The number of [`Self::stale_submissions`].
    pub fn stale_count(&self) -> usize {
        let is_open = self.contest.clock.finalized.is_none();
        let counts = self.result_counts.by_basis.iter();
        let stale = counts.filter(|it| is_open && self.is_basis_outdated(&it.problem, it.basis));
        stale.map(|count| count.submissions).sum()
    }

    /// The problem's stale verdicts and judge errors that no open rejudge covers.
    pub fn awaiting_rejudge(&self, problem: &str) -> Vec<&Submission> {
        let covered: HashSet<u64> =
            self.judgings_of_open_rejudges().map(|it| it.submission).collect();
        let is_awaiting = |submission: &&Submission| {
            let has_failed = || self.result(submission).is_some_and(|it| it.verdict == Verdict::Je);
            submission.problem == problem
                && !covered.contains(&submission.id)
                && (has_failed() || self.is_stale(submission))
        };
        self.submissions.values().filter(is_awaiting).collect()
    }

    /// Whether a team has had a verdict on the problem during the contest.
    pub fn has_contest_verdicts(&self, problem: &str) -> bool {
        self.submissions.values().any(|submission| {
            submission.problem == problem
                && submission.kind == SubmissionKind::Contest
                && self.result(submission).is_some()
        })
    }
}

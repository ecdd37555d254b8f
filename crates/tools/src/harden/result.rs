//! What a search found.

use judge_engine::grade::TestResult;
use judge_engine::program::Source;

use super::mutate::{ChangedLine, MutationKind};
use super::original::Original;
use super::runner::{MutantCounts, Subject};
use super::submissions::SubmissionCounts;
use super::target::MutationTarget;
use super::unfinished::Unfinished;
use crate::stress::counterexample::Counterexample;

pub struct HardenResult<'s> {
    pub counts: Vec<(&'s MutationTarget, MutantCounts)>,
    pub submission_counts: SubmissionCounts,
    pub missing_tests: Vec<MissingTest<'s>>,
    /// The mutants that pass every test and every input tried, by solution and line.
    pub unproved: Vec<SearchedProgram<'s>>,
    pub inputs_tried: usize,
    pub unfinished: Vec<Unfinished>,
    pub warnings: Vec<String>,
}

impl HardenResult<'_> {
    pub fn is_complete(&self) -> bool {
        self.unfinished.is_empty()
    }
}

/// An input that the tests lack.
pub struct MissingTest<'s> {
    pub counterexample: Counterexample,
    /// The wrong programs that pass every test, and their results on this input.
    pub bugs: Vec<(SearchedProgram<'s>, TestResult)>,
}

/// A mutant, an unchanged solution or a submission.
pub struct SearchedProgram<'s> {
    pub source: &'s Source,
    /// `None` unless it is a mutant.
    pub kind: Option<MutationKind>,
    pub changes: Vec<ChangedLine>,
    pub is_submission: bool,
}

impl<'s> SearchedProgram<'s> {
    pub(super) fn new(
        subject: &Subject,
        originals: &[Original<'s>],
        submissions: &'s [Source],
    ) -> Self {
        let unchanged =
            |source, is_submission| Self { source, kind: None, changes: Vec::new(), is_submission };
        match *subject {
            Subject::Submission(index) => unchanged(&submissions[index], true),
            Subject::Original(index) => unchanged(&originals[index].target.source, false),
            Subject::Mutant(index, ref mutation) => {
                let target = originals[index].target;
                Self {
                    kind: Some(mutation.kind),
                    changes: target.changed_lines(mutation),
                    ..unchanged(&target.source, false)
                }
            }
        }
    }
}

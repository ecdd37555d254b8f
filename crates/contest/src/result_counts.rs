//! What each of the jury's pages asks of all current results, kept so that it need not read them all.

use std::collections::BTreeSet;

use judge_core::verdict::Verdict;

use crate::records::{JudgingBasis, JudgingResult, Submission, SubmissionKind};

#[derive(Default)]
pub struct ResultCounts {
    /// The ids of submissions.
    judge_errors: BTreeSet<u64>,
    /// Without trial runs. There are few: one for each version of each problem.
    pub by_basis: Vec<BasisCount>,
}

pub struct BasisCount {
    pub problem: String,
    pub basis: Option<JudgingBasis>,
    pub submissions: usize,
}

impl ResultCounts {
    /// Adds the submission's result, or takes it away again.
    pub fn set(&mut self, submission: &Submission, result: &JudgingResult, is_counted: bool) {
        match result.verdict {
            Verdict::Je if is_counted => _ = self.judge_errors.insert(submission.id),
            Verdict::Je => _ = self.judge_errors.remove(&submission.id),
            _ => {}
        }
        if submission.kind == SubmissionKind::Trial {
            return;
        }
        let (problem, basis) = (&submission.problem, result.basis);
        match self.by_basis.iter_mut().find(|it| it.basis == basis && it.problem == *problem) {
            Some(count) if is_counted => count.submissions += 1,
            Some(count) => count.submissions -= 1,
            None => {
                self.by_basis.push(BasisCount { problem: problem.clone(), basis, submissions: 1 })
            }
        }
    }

    pub fn judge_errors(&self) -> impl Iterator<Item = u64> {
        self.judge_errors.iter().copied()
    }
}

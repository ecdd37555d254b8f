//! The latest changes to the contest, so that the event feed and the standings can skip what has not changed.

use std::collections::VecDeque;

const MAX_ENTRIES: usize = 10_000;

/// The object that a change affected. For a judging, that is its submission.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ChangeTarget {
    Contest,
    Account(String),
    Submission(u64),
    Clarification(u64),
}

#[derive(Default)]
pub struct Journal {
    latest: VecDeque<ChangeTarget>,
    forgotten: usize,
}

impl Journal {
    pub fn push(&mut self, target: ChangeTarget) {
        if self.latest.len() == MAX_ENTRIES {
            self.latest.pop_front();
            self.forgotten += 1;
        }
        self.latest.push_back(target);
    }

    /// The position after the last change.
    pub fn end(&self) -> usize {
        self.forgotten + self.latest.len()
    }

    /// `None` if some of these changes are forgotten, so that anything may have changed.
    pub fn since(&self, position: usize) -> Option<impl Iterator<Item = &ChangeTarget>> {
        Some(self.latest.range(position.checked_sub(self.forgotten)?..))
    }
}

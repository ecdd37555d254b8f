//! A value for each account, which is computed again only after a change that concerns the account.

use std::collections::{BTreeMap, BTreeSet};

use super::ContestView;
use crate::journal::ChangeTarget;
use crate::records::Account;

/// Keeps a step short, because the caller locks the state during it.
const MAX_ACCOUNTS_PER_STEP: usize = 100;

/// A value may depend on the contest's settings, its account's records, and the scope `S`.
pub(crate) struct PerTeam<S, T> {
    scope: Option<S>,
    /// How much of the state's journal has been read.
    journal_position: usize,
    outdated: BTreeSet<String>,
    values: BTreeMap<String, T>,
}

impl<S, T> Default for PerTeam<S, T> {
    fn default() -> Self {
        Self {
            scope: None,
            journal_position: 0,
            outdated: BTreeSet::new(),
            values: BTreeMap::new(),
        }
    }
}

impl<S: PartialEq, T> PerTeam<S, T> {
    /// Computes some of the outdated values, and returns whether all now agree with the view.
    pub fn step(
        &mut self,
        view: ContestView,
        scope: S,
        compute: impl Fn(&S, &Account) -> T,
    ) -> bool {
        let state = view.state;
        let changes = state.journal.since(self.journal_position);
        let mut is_all_outdated = changes.is_none() || self.scope.as_ref() != Some(&scope);
        for target in changes.into_iter().flatten() {
            match target {
                ChangeTarget::Contest => is_all_outdated = true,
                ChangeTarget::Account(id) => _ = self.outdated.insert(id.clone()),
                ChangeTarget::Submission(id) => {
                    self.outdated.extend(state.submissions.get(id).map(|it| it.account.clone()));
                }
                ChangeTarget::Clarification(_) => {}
            }
        }
        self.journal_position = state.journal.end();
        if is_all_outdated {
            self.outdated = state.accounts.keys().cloned().collect();
        }
        let scope = self.scope.insert(scope);
        for id in std::iter::from_fn(|| self.outdated.pop_first()).take(MAX_ACCOUNTS_PER_STEP) {
            if let Some(account) = state.accounts.get(&id) {
                self.values.insert(id, compute(scope, account));
            }
        }
        self.outdated.is_empty()
    }

    /// For values that time has outdated.
    pub fn outdate(&mut self, is_outdated: impl Fn(&T) -> bool) {
        let outdated = self.values.iter().filter(|(_, value)| is_outdated(value));
        self.outdated.extend(outdated.map(|(id, _)| id.clone()));
    }

    /// `None` before the first step.
    pub fn scope(&self) -> Option<&S> {
        self.scope.as_ref()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.values()
    }
}

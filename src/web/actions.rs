//! What a contestant does, apart from how the request was written. These block.

use super::App;
use super::visit::SMALL_FORM;
use crate::contest::edit::Draft;
use crate::contest::problems::tests_of;
use crate::contest::records::{Account, Clarification, Submission};
use crate::contest::refusal::{Granted, Ground};
use crate::queue::source_of;

impl App {
    /// Encoding may triple a source, and its true size is checked later.
    pub fn largest_submission_form(&self) -> u64 {
        SMALL_FORM + 4 * self.config.source_limit
    }

    /// Returns once the submission is on disk. With no language given, the files' names tell it.
    /// The caller is the author, or an admin who acts for it.
    pub fn submit(
        &self,
        caller: &Account,
        author: &Account,
        mut draft: Draft,
    ) -> Granted<Submission> {
        if draft.language.is_empty() {
            draft.language = self.language_of(&draft).unwrap_or_default();
        }
        if let Ok(language) = self.engine.languages.by_id(&draft.language) {
            draft.settle_entry_point(language)?;
        }
        let has_samples = self
            .queue
            .problems
            .get(&draft.problem)
            .is_some_and(|hosted| !tests_of(&hosted.problem, true).is_empty());
        let (is_trial, language, files) =
            (draft.is_trial, draft.language.clone(), draft.files.clone());
        self.database.edit(|edit| {
            let submission = edit.submit(author, draft)?;
            edit.log_proxy(caller, author, &format!("made submission {}", submission.id));
            Ground::Invalid
                .unless(has_samples || !is_trial, "This problem has no samples to run.")?;
            source_of(&files, &language, &self.engine.languages)?;
            Ok(submission)
        })
    }

    pub fn ask(&self, team: &Account, problem: Option<&str>, text: &str) -> Granted<Clarification> {
        self.database.edit(|edit| edit.ask(team, problem, text))
    }

    fn language_of(&self, draft: &Draft) -> Option<String> {
        let ledger = self.database.ledger();
        let offered = &ledger.contest.languages;
        draft.files.iter().find_map(|file| {
            let usual = self.engine.languages.of_file(file.name.as_ref(), &file.content)?;
            let extension = &usual.extensions[0];
            // A contest may offer PyPy and not CPython.
            let alike = || offered.iter().find(|language| language.extensions.contains(extension));
            offered
                .iter()
                .find(|language| language.id == usual.id)
                .or_else(alike)
                .map(|language| language.id.clone())
        })
    }
}

//! Recording a problem's versions, and the results that they give.

use std::collections::HashSet;

use super::{Transaction, next_id};
use crate::error::{Result, not_found};
use crate::records::{ContestProblem, Judging, JudgingBasis, JudgingResult, Version};
use crate::report::JudgingReport;
use crate::state::Change;

/// A prepared problem, whose files the database already has.
#[derive(Clone, Default)]
pub struct NewVersion {
    pub problem: ContestProblem,
    pub judging_key: String,
    /// The server's description of it.
    pub manifest: String,
    /// The hashes of its files.
    pub files: Vec<String>,
    /// See [`crate::sharing`].
    pub fingerprints: Vec<String>,
}

impl Transaction<'_> {
    /// Makes this the version that judges its problem, and returns its id.
    pub fn set_version(&mut self, new: NewVersion) -> Result<u64> {
        let NewVersion { problem: mut entry, judging_key, manifest, files, fingerprints } = new;
        let (state, problem) = (self.state, entry.id.clone());
        let old = state.problem(&problem).ok_or_else(|| not_found("problem"))?;
        let mut contest = state.contest.clone();
        if contest.clock.finalized.is_some() {
            // The standings depend on these.
            (entry.max_score, entry.lower_is_better) = (old.max_score, old.lower_is_better);
        }
        let id = next_id(&state.versions);
        let version = Version { id, problem: problem.clone(), judging_key: judging_key.clone() };
        self.changes.push(Change::Version { version, manifest, files });

        let is_first = state.versions.values().all(|version| version.problem != problem);
        if is_first && may_be_the_same(old, &entry) {
            self.adopt_results(&problem, id);
        } else {
            self.repeat_in_open_rejudges(|submission, result| {
                submission.problem == problem && !state.is_judged_by(result.basis, &judging_key)
            });
        }
        contest
            .problems
            .iter_mut()
            .filter(|it| it.id == problem)
            .for_each(|it| *it = entry.clone());
        contest.rules.check_problems(&contest.problems)?;
        contest.fingerprints.insert(problem.clone(), fingerprints);
        contest.versions.insert(problem, id);
        self.changes.push(Change::Contest(contest.with_labels_and_colors()));
        Ok(id)
    }

    /// Results from before versions were recorded count as those of the first.
    fn adopt_results(&mut self, problem: &str, version: u64) {
        let basis = Some(JudgingBasis { version, scoring: self.state.contest.rules.scoring });
        for judging in self.state.judgings.values() {
            if let Some(result) = &judging.result
                && self.state.submissions[&judging.submission].problem == problem
            {
                let result = Some(JudgingResult { basis, ..result.clone() });
                self.changes.push(Change::Judging(Judging { result, ..judging.clone() }));
            }
        }
    }

    /// Deletes the versions that neither a problem nor a judging names.
    pub fn forget_unused_versions(&mut self) {
        let state = self.state;
        let results = state.judgings.values().filter_map(|judging| judging.result.as_ref());
        let mut used: HashSet<u64> = results.filter_map(|it| Some(it.basis?.version)).collect();
        used.extend(state.contest.versions.values());
        let unused = state.versions.keys().filter(|id| !used.contains(id));
        self.changes.extend(unused.map(|&id| Change::ForgetVersion(id)));
    }

    /// Returns whether the result was taken. It is not if the judging has one already, or if its
    /// problem or the rules have changed since it began. In that case the judging stays queued.
    pub fn store_result(&mut self, id: u64, result: JudgingResult, report: JudgingReport) -> bool {
        let state = self.state;
        let is_wanted = state.is_queued(id)
            && state.submission_of_judging(id).map(|it| state.basis(&it.problem))
                == Some(result.basis);
        if is_wanted {
            let judging = Judging { result: Some(result), ..state.judgings[&id].clone() };
            self.changes.extend([Change::Judging(judging), Change::Report { judging: id, report }]);
        }
        is_wanted
    }
}

/// Earlier releases did not store the number of tests or the maximum score.
fn may_be_the_same(old: &ContestProblem, new: &ContestProblem) -> bool {
    [0, new.tests].contains(&old.tests)
        && old.max_score.zip(new.max_score).is_none_or(|(old, new)| old == new)
}

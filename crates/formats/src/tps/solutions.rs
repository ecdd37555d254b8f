//! `solutions.json`: the jury's solutions, and what each claims.

use std::collections::BTreeMap;

use judge_core::error::Result;
use judge_core::problem::{Expectation, Expected, Group, Problem, Solution, TestPattern};
use judge_core::text;
use judge_core::units::Score;
use judge_core::verdict::Verdict::{self, Ac, Mle, Ole, Rte, Tle, Wa};
use regex_lite::Regex;

use super::loader::{GRADER_LANGUAGES, Loader, program_config};
use super::schema::{self, Claim, Subtasks};
use super::subtasks::path_part;
use crate::{data_files, file_names, json};

pub const SOLUTIONS: &str = "solutions.json";

impl Loader<'_> {
    pub(super) fn add_solutions(
        &mut self,
        subtasks: &Subtasks,
        problem: &mut Problem,
    ) -> Result<()> {
        let listed: BTreeMap<String, schema::Solution> = self
            .find_file(SOLUTIONS)?
            .map(|path| json::read(&path))
            .transpose()?
            .unwrap_or_default();
        let rules = self.solution_rules()?;
        for (name, claims) in &listed {
            self.warn_of_keys(SOLUTIONS, claims.others.keys());
            let error = |what: &str| self.error(SOLUTIONS, &format!("`{name}` {what}"));
            let path = self.find_file(format!("solution/{name}"))?.ok_or_else(|| {
                error("is not in solution/").remedy("add it there, or remove this entry")
            })?;
            if let Some(unknown) =
                claims.except.keys().find(|it| !subtasks.subtasks.contains_key(*it))
            {
                return Err(error(&format!(
                    "has an exception for `{unknown}`, which is no subtask"
                ))
                .remedy("use a name from subtasks.json"));
            }
            if claims.verdict == Claim::ModelSolution
                && problem.reference.replace(path.clone()).is_some()
            {
                return Err(
                    error("is a second model solution").remedy("call all but one `correct`")
                );
            }
            let language = GRADER_LANGUAGES.iter().find(|it| it.0 == file_names::extension(&path));
            if let Some((grader, (_, id, _))) = problem.build_config.grader.as_ref().zip(language)
                && !grader.files.contains_key(*id)
            {
                self.folder
                    .warn_about(&path, "is skipped: its language is turned off, or has no grader");
                continue;
            }
            self.programs.insert(path.clone(), program_config(&path, &rules));
            problem.solutions.push(Solution {
                path,
                name: text::clip(name.as_bytes(), 200),
                expected: Some(summary(claims)),
                expectations: expectations(claims, &problem.groups),
            });
        }
        let mut unlisted =
            self.folder.entries(&self.folder.find("solution")?.unwrap_or_default(), |_| false)?;
        unlisted.retain(|path| {
            data_files::may_be_program(path, self.context.languages)
                && !self.folder.is_accounted_for(path)
        });
        if !unlisted.is_empty() {
            unlisted.iter().for_each(|path| self.folder.account_for(path));
            let names = self.folder.list(&unlisted);
            self.folder.note(format!("ignored what {SOLUTIONS} does not list: {names}"));
        }
        Ok(())
    }
}

fn is_correct(claim: Claim) -> bool {
    matches!(claim, Claim::ModelSolution | Claim::Correct)
}

fn summary(claims: &schema::Solution) -> Expected {
    match claims.verdict {
        claim if is_correct(claim) && claims.except.values().copied().all(is_correct) => {
            Expected::Verdict(Ac)
        }
        Claim::PartiallyCorrect => Expected::Partial,
        claim => match failures(claim) {
            [verdict] | [verdict @ (Rte | Mle), _] => Expected::Verdict(*verdict),
            _ => Expected::Mixed,
        },
    }
}

/// Some test must get one of these. TPS does not tell running out of memory from a crash.
fn failures(claim: Claim) -> &'static [Verdict] {
    match claim {
        Claim::ModelSolution | Claim::Correct | Claim::PartiallyCorrect => &[],
        Claim::Incorrect => &[Wa],
        Claim::TimeLimit => &[Tle],
        Claim::MemoryLimit => &[Mle, Rte],
        Claim::RuntimeError => &[Rte, Mle],
        Claim::TimeLimitAndRuntimeError => &[Tle, Rte, Mle],
        Claim::Failed => &[Wa, Tle, Rte, Mle, Ole],
    }
}

/// An exception holds in its subtask. Of the others, `correct` holds in all, and a failure in at
/// least one: authors do not list each subtask that a wrong solution happens to pass.
fn expectations(claims: &schema::Solution, groups: &[Group]) -> Vec<Expectation> {
    let exceptions =
        BTreeMap::from_iter(claims.except.iter().map(|(name, it)| (path_part(name), *it)));
    let claim_in = |group: &Group| {
        exceptions.get(&group.name).copied().or(Some(claims.verdict).filter(|it| is_correct(*it)))
    };
    let mut all = Vec::from_iter(groups.iter().filter_map(|it| Some(in_group(claim_in(it)?, it))));
    let rest = Vec::from_iter(groups.iter().filter(|group| claim_in(group).is_none()));
    let scored = Vec::from_iter(rest.iter().filter(|group| points(group) > 0.0));
    match (claims.verdict, scored.as_slice()) {
        _ if rest.is_empty() => {}
        (Claim::PartiallyCorrect | Claim::Failed, [only]) => {
            all.push(in_group(claims.verdict, only))
        }
        (Claim::PartiallyCorrect | Claim::Failed, [_, ..]) => {
            let sure = groups.iter().filter(|group| claim_in(group).is_some_and(is_correct));
            let least = match claims.verdict {
                Claim::Failed => 0.0,
                _ => sure.map(points).sum::<f64>() + Score::STEP,
            };
            let score = range(least, groups.iter().map(points).sum::<f64>() - Score::STEP);
            all.push(Expectation { score, ..Expectation::default() });
        }
        (claim, _) => all.push(Expectation {
            scope: scope(&rest).filter(|_| rest.len() < groups.len()),
            required: failures(claim).into(),
            ..Expectation::default()
        }),
    }
    all
}

fn in_group(claim: Claim, group: &Group) -> Expectation {
    let (full, base) =
        (points(group), Expectation { scope: scope(&[group]), ..Expectation::default() });
    match claim {
        _ if is_correct(claim) => {
            Expectation { permitted: vec![Ac], score: range(full, full), ..base }
        }
        Claim::PartiallyCorrect if full > 0.0 => {
            Expectation { score: range(Score::STEP, full - Score::STEP), ..base }
        }
        // Partial credit is a failure too.
        Claim::Failed if full > 0.0 => {
            Expectation { score: range(0.0, full - Score::STEP), ..base }
        }
        _ => Expectation { required: failures(claim).into(), ..base },
    }
}

fn points(group: &Group) -> f64 {
    group.points.unwrap_or_default().points()
}

fn range(least: f64, most: f64) -> Option<(Score, Score)> {
    Some((Score::from_points(least), Score::from_points(most)))
}

fn scope(groups: &[&Group]) -> Option<TestPattern> {
    let names = || groups.iter().map(|group| group.name.as_str());
    let choices = Vec::from_iter(names().map(regex_lite::escape)).join("|");
    let pattern = Regex::new(&format!("^({choices})(/|$)")).ok()?;
    Some(TestPattern { text: text::list_first(names(), 5, 100), pattern })
}

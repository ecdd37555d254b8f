//! Which tests can still change the result, and what the results are worth. These functions are pure.

use super::result::{GroupResult, TestResult};
use super::rules::earned;
use crate::problem::{Group, Problem, Test};
use crate::units::Score;
use crate::verdict::Verdict;

/// For each test, whether it can change the verdict or the score, given the failures before it.
/// A result that is not in yet counts as a pass, so more results only ever make fewer tests matter.
pub fn still_matter(
    groups: &[Group],
    tests: &[&Test],
    failed: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut dead = vec![false; groups.len()];
    // Until something fails, every test can change the verdict.
    let mut wanted = vec![true; groups.len()];
    let judge = |(position, test): (usize, &&Test)| {
        let matters = wanted[test.group];
        if matters && failed(position) {
            dead[test.group] = true;
            wanted = still_scoring(groups, &mut dead);
        }
        matters
    };
    tests.iter().enumerate().map(judge).collect()
}

/// The groups that can still earn points, or that such a group requires.
fn still_scoring(groups: &[Group], dead: &mut [bool]) -> Vec<bool> {
    for (index, group) in groups.iter().enumerate() {
        dead[index] |= group.requires.iter().any(|&required| dead[required]);
    }
    let mut wanted = vec![false; groups.len()];
    for (index, group) in groups.iter().enumerate().rev() {
        wanted[index] |= !dead[index] && group.points.is_some_and(|points| points > Score::ZERO);
        for &required in &group.requires {
            wanted[required] |= wanted[index];
        }
    }
    wanted
}

pub struct Tally {
    pub score: Score,
    pub max_score: Score,
    pub groups: Vec<GroupResult>,
}

/// Only the selected tests count, and groups with none of them are left out.
pub fn tally(problem: &Problem, selected: &[&Test], results: &[TestResult]) -> Tally {
    let mut groups: Vec<GroupResult> = Vec::new();
    let has_passed =
        |group: &GroupResult| group.verdict == Some(Verdict::Ac) && group.blocked_by.is_none();
    for (index, group) in problem.groups.iter().enumerate() {
        let tests = selected.partition_point(|test| test.group <= index)
            - selected.partition_point(|test| test.group < index);
        let own = &results[results.partition_point(|test| test.group < index)
            ..results.partition_point(|test| test.group <= index)];
        let passed = own.iter().filter(|test| test.verdict.is_accepted()).count();
        let failure = own.iter().map(|test| test.verdict).find(|verdict| !verdict.is_accepted());
        let blocked_by = group
            .requires
            .iter()
            .map(|&required| &groups[required])
            .find(|required| !has_passed(required));
        let mut result = GroupResult {
            name: group.name.clone(),
            verdict: failure.or((passed == tests).then_some(Verdict::Ac)),
            score: Score::ZERO,
            max_score: group.points,
            passed,
            tests,
            blocked_by: blocked_by.map(|required| required.name.clone()),
        };
        if let Some(points) = group.points.filter(|_| has_passed(&result)) {
            result.score =
                own.iter().map(|test| earned(test.credit, points)).fold(points, Score::min);
        }
        groups.push(result);
    }
    groups.retain(|group| group.tests > 0);
    if problem.has_points() {
        let (score, max_score) = (
            groups.iter().map(|group| group.score).sum(),
            groups.iter().filter_map(|group| group.max_score).sum(),
        );
        return Tally { score, max_score, groups };
    }
    Tally {
        score: if groups.iter().all(has_passed) { Score::HUNDRED } else { Score::ZERO },
        max_score: Score::HUNDRED,
        groups,
    }
}

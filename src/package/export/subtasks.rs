//! The secret tests as subtasks side by side, which both versions can score.

use std::collections::BTreeSet;

use super::{Version, refusal};
use crate::error::Result;
use crate::problem::{Problem, ScoreRule};
use crate::units::Score;

/// It earns the least that any of its tests does.
pub struct Subtask {
    pub name: String,
    /// Indexes into the problem's tests. Never empty.
    pub tests: Vec<usize>,
    pub points: Score,
    pub group: usize,
    /// The groups that must pass, directly or through others.
    pub requires: BTreeSet<usize>,
}

pub fn of(problem: &Problem, version: Version) -> Result<Vec<Subtask>> {
    let mut members = vec![Vec::new(); problem.groups.len()];
    problem.tests.iter().zip(0..).for_each(|(test, index)| members[test.group].push(index));
    let is_sample = |&index: &usize| problem.is_sample(&problem.tests[index]);
    let worth =
        |&index: &usize| Score::from_points(problem.setup(&problem.tests[index]).worth.accepted);
    // The format needs secret tests, and gives samples no points: then they are secret tests too.
    let only_samples = members.iter().flatten().all(is_sample);
    let (mut subtasks, mut closures) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
    for (index, (group, tests)) in problem.groups.iter().zip(members).enumerate() {
        let direct = group.requires.iter().filter(|_| problem.has_points());
        let indirect = direct.clone().filter_map(|&required| closures.get(required)).flatten();
        let requires: BTreeSet<usize> = direct.chain(indirect).copied().collect();
        closures.push(requires.clone());

        let node = &problem.scoring.nodes[group.node];
        let name = group.name.strip_prefix("secret/").unwrap_or(&group.name);
        let subtask = |name: &str, tests, points| Subtask {
            name: name.into(),
            tests,
            points,
            group: index,
            requires: requires.clone(),
        };
        let whole = |points| vec![subtask(name, tests.clone(), points)];
        let parts = match node.rule.score {
            _ if !problem.has_points() => whole(Score::ZERO),
            _ if node.parent.is_some_and(|parent| parent > 0) || node.rule.grader.is_some() => {
                return Err(refusal(problem, version, "groups within groups"));
            }
            ScoreRule::AllOrNothing => whole(node.most.unwrap_or_default()),
            ScoreRule::Least => whole(tests.iter().map(worth).min().unwrap_or_default()),
            ScoreRule::Sum if tests.iter().all(|test| worth(test) == Score::ZERO) => {
                whole(Score::ZERO)
            }
            ScoreRule::Sum if !node.rule.stops && !node.rule.rejected_scores_nothing => {
                tests.iter().map(|&test| subtask(name, vec![test], worth(&test))).collect()
            }
            _ => {
                return Err(refusal(
                    problem,
                    version,
                    &format!("the scoring rule of group `{name}`"),
                ));
            }
        };
        for mut part in parts {
            if version == Version::V2025 && part.points.points().fract() != 0.0 {
                let feature =
                    format!("{} points for group `{name}`, which is no whole number", part.points);
                return Err(refusal(problem, version, &feature));
            }
            if part.points == Score::ZERO && !only_samples {
                part.tests.retain(|test| !is_sample(test));
            }
            subtasks.extend((!part.tests.is_empty()).then_some(part));
        }
    }
    Ok(subtasks)
}

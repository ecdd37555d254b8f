//! How the tests' results add up: a tree of groups, each with a rule.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Group, Setup};
use crate::units::Score;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scoring {
    /// The root first, and each node after its parent and after those that it requires.
    pub nodes: Vec<Node>,
    /// Without points, a problem is worth 100, all or nothing.
    pub has_points: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// Nodes that must pass for this one to score.
    pub requires: Vec<usize>,
    /// Absent where the score has no bound.
    pub most: Option<Score>,
    pub rule: Rule,
}

/// From the results of a node's parts, which are tests and other nodes, to its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub verdict: VerdictRule,
    pub score: ScoreRule,
    /// The parts after the first rejected one do not count.
    pub stops: bool,
    pub accepts_any: bool,
    /// Only the last part that counts decides: the samples before it are ignored.
    pub last_only: bool,
    pub rejected_scores_nothing: bool,
    /// It earns nothing, so it need not run once the verdict is known.
    pub for_verdict_only: bool,
    /// Decides instead of `verdict` and `score`.
    pub grader: Option<Grading>,
}

/// A program and its arguments.
pub type Grading = (PathBuf, Vec<String>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum VerdictRule {
    #[default]
    FirstError,
    WorstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ScoreRule {
    #[default]
    Sum,
    Average,
    Least,
    Greatest,
    /// The node's `most` if it is accepted.
    AllOrNothing,
}

/// The points of one test. They are not rounded, so that thirds add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Worth {
    pub accepted: f64,
    pub rejected: f64,
    pub awards: Awards,
}

/// What it means when a checker gives a score of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Awards {
    /// It may give up to the test's points.
    #[default]
    Part,
    /// Less than the test's points is a wrong answer.
    AllOrNothing,
    Forbidden,
    Ignored,
    /// It may give any score.
    Any,
    /// It must give a score, which may be any.
    Required,
}

impl Scoring {
    /// Subtasks side by side: each earns the least of its tests' scores, and those are added.
    /// Gives each group its node and its tests' worth.
    pub fn of_subtasks(groups: &mut [Group]) -> Self {
        let has_points = groups.iter().any(|group| group.points.is_some());
        let mut nodes = vec![if has_points {
            Node {
                most: Some(groups.iter().filter_map(|group| group.points).sum()),
                ..Node::default()
            }
        } else {
            let rule = Rule { score: ScoreRule::AllOrNothing, ..Rule::default() };
            Node { most: Some(Score::HUNDRED), rule, ..Node::default() }
        }];
        for group in groups {
            let points = group.points.unwrap_or_default();
            let worth = if has_points {
                Worth { accepted: points.points(), ..Worth::default() }
            } else {
                Worth {
                    accepted: Score::HUNDRED.points(),
                    rejected: 0.0,
                    awards: Awards::AllOrNothing,
                }
            };
            group.setup = Setup { node: nodes.len(), worth, ..(*group.setup).clone() }.into();
            group.node = nodes.len();
            nodes.push(Node {
                name: group.name.clone(),
                parent: Some(0),
                requires: group.requires.iter().map(|required| required + 1).collect(),
                most: Some(points),
                rule: Rule {
                    score: ScoreRule::Least,
                    stops: true,
                    for_verdict_only: points == Score::ZERO,
                    ..Rule::default()
                },
            });
        }
        Self { nodes, has_points }
    }

    pub fn graders(&self) -> impl Iterator<Item = &PathBuf> {
        self.nodes.iter().filter_map(|node| Some(&node.rule.grader.as_ref()?.0))
    }
}

//! The selected tests laid out on the scoring tree, and which of them can still change the result.

use crate::problem::{Node, Problem, Test, VerdictRule};

#[derive(Clone, Copy)]
pub enum Part {
    Node(usize),
    /// By its position among the selected tests.
    Test(usize),
}

pub struct Plan<'a> {
    pub problem: &'a Problem,
    pub tests: &'a [&'a Test],
    /// For each node, its parts in test order, without those that hold no selected test.
    pub parts: Vec<Vec<Part>>,
}

struct Walk<'a, F> {
    plan: &'a Plan<'a>,
    failed: F,
    matter: Vec<bool>,
    /// The nodes that were rejected, or require one that was.
    dead: Vec<bool>,
    wanted: Vec<bool>,
}

impl<'a> Plan<'a> {
    pub fn new(problem: &'a Problem, tests: &'a [&'a Test]) -> Self {
        let nodes = &problem.scoring.nodes;
        let mut parts = vec![Vec::new(); nodes.len()];
        for (position, test) in tests.iter().enumerate() {
            let mut next = Some((problem.setup(test).node, Part::Test(position)));
            while let Some((node, part)) = next {
                let parent = nodes[node].parent.filter(|_| parts[node].is_empty());
                parts[node].push(part);
                next = parent.map(|parent| (parent, Part::Node(node)));
            }
        }
        Self { problem, tests, parts }
    }

    pub fn nodes(&self) -> &'a [Node] {
        &self.problem.scoring.nodes
    }

    /// For each test, whether it can change the verdict or the score, given the failures before it.
    /// A result that is not in yet counts as a pass, so more results only ever make fewer tests matter.
    pub fn still_matter(&self, failed: impl Fn(usize) -> bool, verdict_only: bool) -> Vec<bool> {
        let is_first_error = |node: &Node| {
            let rule = &node.rule;
            rule.verdict == VerdictRule::FirstError && !rule.accepts_any && rule.grader.is_none()
        };
        if verdict_only && self.nodes().iter().all(is_first_error) {
            let last = (0..self.tests.len()).find(|&position| failed(position));
            return (0..self.tests.len()).map(|it| last.is_none_or(|last| it <= last)).collect();
        }
        let mut walk = Walk {
            plan: self,
            failed,
            matter: vec![false; self.tests.len()],
            dead: vec![false; self.nodes().len()],
            // Until something fails, every test can change the verdict.
            wanted: vec![true; self.nodes().len()],
        };
        walk.is_rejected(0);
        walk.matter
    }
}

impl<F: Fn(usize) -> bool> Walk<'_, F> {
    /// Marks the node's tests that matter. What a grader will say is unknown, so it counts as a pass.
    fn is_rejected(&mut self, index: usize) -> bool {
        let (plan, rule) = (self.plan, &self.plan.nodes()[index].rule);
        if !self.wanted[index] {
            return false;
        }
        let (mut some_failed, mut some_passed) = (false, false);
        for part in &plan.parts[index] {
            let failed = match *part {
                Part::Node(inner) => self.is_rejected(inner),
                Part::Test(position) => {
                    self.matter[position] = true;
                    (self.failed)(position)
                }
            };
            (some_failed, some_passed) = (some_failed || failed, some_passed || !failed);
            if failed && rule.stops {
                break;
            }
        }
        let forgives = rule.grader.is_some()
            || rule.verdict == VerdictRule::AlwaysAccept
            || (rule.accepts_any && some_passed);
        if some_failed && !forgives {
            self.dead[index] = true;
            self.narrow();
        }
        self.dead[index]
    }

    /// Wants only the nodes that can still earn points, or that such a node requires.
    fn narrow(&mut self) {
        let nodes = self.plan.nodes();
        for (index, node) in nodes.iter().enumerate() {
            self.dead[index] |= node.requires.iter().any(|&required| self.dead[required]);
        }
        self.wanted.fill(false);
        for (index, node) in nodes.iter().enumerate().rev() {
            self.wanted[index] |= !self.dead[index] && !node.rule.for_verdict_only;
            for &required in &node.requires {
                self.wanted[required] |= self.wanted[index];
            }
        }
    }
}

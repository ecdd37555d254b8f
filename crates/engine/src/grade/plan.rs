//! The selected tests laid out on the scoring tree, and which of them can still change the result.

use judge_core::problem::{Node, Problem, Test, VerdictRule};

#[derive(Clone, Copy)]
pub enum Part {
    Node(usize),
    /// By its position among the selected tests.
    Test(usize),
}

pub struct TestPlan<'a> {
    pub problem: &'a Problem,
    pub tests: &'a [&'a Test],
    /// For each node, its parts in test order, without those that hold no selected test.
    pub parts: Vec<Vec<Part>>,
}

struct Walk<'a, F> {
    plan: &'a TestPlan<'a>,
    failed: F,
    needed: Vec<bool>,
    /// The nodes that were rejected, or require one that was.
    rejected: Vec<bool>,
    wanted: Vec<bool>,
}

impl<'a> TestPlan<'a> {
    pub fn new(problem: &'a Problem, tests: &'a [&'a Test]) -> Self {
        let nodes = &problem.scoring.nodes;
        let mut parts = vec![Vec::new(); nodes.len()];
        for (position, test) in tests.iter().enumerate() {
            let mut next = Some((problem.test_config(test).node, Part::Test(position)));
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
    /// A result that is not in yet counts as a pass.
    pub fn needed_tests(&self, failed: impl Fn(usize) -> bool, verdict_only: bool) -> Vec<bool> {
        let is_first_error = |node: &Node| {
            let rule = &node.rule;
            rule.verdict == VerdictRule::FirstError
                && !rule.accept_if_any_accepted
                && !rule.last_part_only
                && rule.grader.is_none()
        };
        if verdict_only && self.nodes().iter().all(is_first_error) {
            let last = (0..self.tests.len()).find(|&position| failed(position));
            return (0..self.tests.len()).map(|it| last.is_none_or(|last| it <= last)).collect();
        }
        let mut walk = Walk {
            plan: self,
            failed,
            needed: vec![false; self.tests.len()],
            rejected: vec![false; self.nodes().len()],
            // Until something fails, every test can change the verdict.
            wanted: vec![true; self.nodes().len()],
        };
        walk.is_rejected(0);
        walk.needed
    }
}

impl<F: Fn(usize) -> bool> Walk<'_, F> {
    /// Marks the node's tests that are needed. A custom grader's result is unknown, so it counts as
    /// a pass.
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
                    self.needed[position] = true;
                    (self.failed)(position)
                }
            };
            (some_failed, some_passed) = (some_failed || failed, some_passed || !failed);
            if failed && rule.stop_on_reject {
                break;
            }
        }
        let tolerates_failure = rule.grader.is_some()
            || rule.verdict == VerdictRule::AlwaysAccept
            || (rule.accept_if_any_accepted && some_passed);
        if some_failed && !tolerates_failure {
            self.rejected[index] = true;
            self.update_wanted();
        }
        self.rejected[index]
    }

    /// Keeps only the nodes that can still earn points, or that such a node requires.
    fn update_wanted(&mut self) {
        let nodes = self.plan.nodes();
        for (index, node) in nodes.iter().enumerate() {
            self.rejected[index] |= node.requires.iter().any(|&required| self.rejected[required]);
        }
        self.wanted.fill(false);
        for (index, node) in nodes.iter().enumerate().rev() {
            self.wanted[index] |= !self.rejected[index] && !node.rule.for_verdict_only;
            for &required in &node.requires {
                self.wanted[required] |= self.wanted[index];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use judge_core::problem::{Answer, Group, Input};

    use super::*;

    #[test]
    fn a_failed_sample_decides_the_verdict_unless_it_is_ignored() {
        let test = |group| Test {
            name: String::new(),
            group,
            input: Input::File("1.in".into()),
            answer: Answer::Unneeded,
            config: None,
        };
        let groups = vec![Group::default(), Group::default()];
        let mut problem = Problem::new("p".into(), "p".as_ref(), groups, vec![test(0), test(1)]);
        for is_ignored in [false, true] {
            problem.scoring.nodes[0].rule.last_part_only = is_ignored;
            problem.scoring.nodes[2].rule.for_verdict_only = false;
            let tests = Vec::from_iter(&problem.tests);
            let needed = TestPlan::new(&problem, &tests).needed_tests(|test| test == 0, true);
            assert_eq!(needed, [true, is_ignored]);
        }
    }
}

//! What the results are worth, by the problem's scoring tree. These functions are pure.

use super::plan::{Part, Plan};
use super::result::{GroupResult, TestResult};
use super::rules::earned;
use crate::error::{Error, Result};
use crate::problem::{Grading, Node, Rule, ScoreRule, VerdictRule};
use crate::units::Score;
use crate::verdict::Verdict;

const WORST_FIRST: [Verdict; 5] =
    [Verdict::Rte, Verdict::Mle, Verdict::Tle, Verdict::Ole, Verdict::Wa];

/// Runs a node's own grader on the results of its parts.
pub type Consult<'a> = &'a mut dyn FnMut(&Grading, &[(Verdict, f64)]) -> Result<(Verdict, f64)>;

pub struct Tally {
    pub verdict: Verdict,
    pub score: Score,
    /// Absent where the score has no bound.
    pub max_score: Option<Score>,
    pub groups: Vec<GroupResult>,
    /// Why a grader failed, if one did.
    pub fault: Option<Error>,
}

#[derive(Clone, Copy, Default)]
struct Outcome {
    /// Absent when it was not run to a conclusion.
    verdict: Option<Verdict>,
    score: f64,
}

impl Outcome {
    fn is_rejected(&self) -> bool {
        self.verdict.is_some_and(|verdict| !verdict.is_accepted())
    }
}

struct Adding<'a> {
    plan: &'a Plan<'a>,
    results: &'a [Option<&'a TestResult>],
    consult: Consult<'a>,
    outcomes: Vec<Outcome>,
    /// For each node, a required one that did not pass.
    blocked_by: Vec<Option<usize>>,
    fault: Option<Error>,
}

/// `results` has a place for each of the plan's tests. Groups with none of them are left out.
pub fn tally(plan: &Plan, results: &[Option<&TestResult>], consult: Consult) -> Tally {
    let (problem, count) = (plan.problem, plan.nodes().len());
    let mut adding = Adding {
        plan,
        results,
        consult,
        outcomes: vec![Outcome::default(); count],
        blocked_by: vec![None; count],
        fault: None,
    };
    let total = adding.node(0, true);

    // Groups keep adding up to the total.
    let is_void = plan.nodes()[0].rule.rejected_scores_nothing && total.is_rejected();
    let mut counts = vec![(0, 0); problem.groups.len()];
    for (test, result) in plan.tests.iter().zip(results) {
        counts[test.group].0 += usize::from(result.is_some_and(|it| it.verdict.is_accepted()));
        counts[test.group].1 += 1;
    }
    let groups = problem.groups.iter().zip(counts).filter(|(_, (_, tests))| *tests > 0);
    let groups = groups.map(|(group, (passed, tests))| {
        let outcome = adding.outcomes[group.node];
        let mut lineage = std::iter::successors(Some(group.node), |&at| plan.nodes()[at].parent);
        let blocked_by = lineage.find_map(|node| adding.blocked_by[node]);
        GroupResult {
            name: group.name.clone(),
            verdict: outcome.verdict,
            score: Score::from_points(if problem.has_points() && !is_void {
                outcome.score
            } else {
                0.0
            }),
            max_score: group.points,
            passed,
            tests,
            blocked_by: blocked_by.map(|required| plan.nodes()[required].name.clone()),
        }
    });
    Tally {
        verdict: total.verdict.unwrap_or(Verdict::Ac),
        score: Score::from_points(total.score),
        max_score: most(plan, 0),
        groups: groups.collect(),
        fault: adding.fault,
    }
}

/// What a node can earn from those of its groups that have tests in the plan.
fn most(plan: &Plan, index: usize) -> Option<Score> {
    let (node, parts) = (&plan.nodes()[index], &plan.parts[index]);
    let parts = if node.rule.last_only { &parts[parts.len().saturating_sub(1)..] } else { parts };
    let of_part = |part: &Part| match *part {
        Part::Node(inner) => most(plan, inner),
        Part::Test(_) => None,
    };
    let adds = node.rule.score == ScoreRule::Sum && node.rule.grader.is_none();
    let sum = adds.then(|| parts.iter().map(of_part).sum::<Option<Score>>()).flatten();
    sum.into_iter().chain(node.most).min()
}

impl Adding<'_> {
    /// A node that does not count still gets its verdict, to be shown.
    fn node(&mut self, index: usize, counts: bool) -> Outcome {
        let (plan, node) = (self.plan, &self.plan.nodes()[index]);
        self.blocked_by[index] = node.requires.iter().copied().find(|&it| !self.has_passed(it));
        let counts = counts && self.blocked_by[index].is_none();
        let (mut counted, mut stopped) = (Vec::new(), false);
        for part in &plan.parts[index] {
            let outcome = match *part {
                Part::Node(inner) => self.node(inner, counts && !stopped),
                Part::Test(position) => self.test(position),
            };
            if !stopped {
                counted.push(outcome);
                stopped = node.rule.stops && outcome.is_rejected();
            }
        }
        let first = if node.rule.last_only { counted.len().saturating_sub(1) } else { 0 };
        let mut outcome = self.combine(node, &counted[first..]);
        if !counts || (node.rule.rejected_scores_nothing && outcome.is_rejected()) {
            outcome.score = 0.0;
        }
        outcome.score = Score::from_points(outcome.score).points();
        self.outcomes[index] = outcome;
        outcome
    }

    /// A node with no tests in the plan passes if all that it requires does.
    fn has_passed(&mut self, index: usize) -> bool {
        if self.plan.parts[index].is_empty() && self.outcomes[index].verdict.is_none() {
            self.node(index, true);
        }
        self.outcomes[index].verdict == Some(Verdict::Ac) && self.blocked_by[index].is_none()
    }

    fn test(&self, position: usize) -> Outcome {
        let Some(result) = self.results[position] else { return Outcome::default() };
        let worth = self.plan.problem.setup(self.plan.tests[position]).worth;
        let accepted = result.verdict.is_accepted();
        let score = if accepted { earned(result.credit, worth) } else { worth.rejected };
        Outcome { verdict: Some(result.verdict), score }
    }

    fn combine(&mut self, node: &Node, parts: &[Outcome]) -> Outcome {
        let broken = Outcome { verdict: Some(Verdict::Je), score: 0.0 };
        let verdict = verdict(&node.rule, parts);
        let Some(grader) = &node.rule.grader else {
            return Outcome { verdict, score: score(node, verdict, parts) };
        };
        let known = parts.iter().map(|part| Some((part.verdict?, part.score)));
        match known.collect::<Option<Vec<_>>>() {
            _ if verdict == Some(Verdict::Je) => broken,
            None => Outcome::default(),
            Some(known) => match (self.consult)(grader, &known) {
                Ok((verdict, score)) => Outcome { verdict: Some(verdict), score },
                Err(error) => {
                    self.fault.get_or_insert(error);
                    broken
                }
            },
        }
    }
}

fn verdict(rule: &Rule, parts: &[Outcome]) -> Option<Verdict> {
    let has = |verdict: &Verdict| parts.iter().any(|part| part.verdict == Some(*verdict));
    let first = parts.iter().find(|part| part.is_rejected()).and_then(|part| part.verdict);
    let is_plain = rule.verdict == VerdictRule::FirstError && !rule.accepts_any;
    let failure = match rule.verdict {
        // No rule may pass a judge error off as the solution's doing, or as success.
        _ if has(&Verdict::Je) && !(is_plain && rule.grader.is_none()) => Some(Verdict::Je),
        _ if rule.accepts_any && has(&Verdict::Ac) => return Some(Verdict::Ac),
        VerdictRule::FirstError => first,
        VerdictRule::WorstError => WORST_FIRST.into_iter().find(has),
        VerdictRule::AlwaysAccept => None,
    };
    failure.or(parts.iter().all(|part| part.verdict.is_some()).then_some(Verdict::Ac))
}

fn score(node: &Node, verdict: Option<Verdict>, parts: &[Outcome]) -> f64 {
    let scores = parts.iter().map(|part| part.score);
    match node.rule.score {
        ScoreRule::Sum => scores.sum(),
        ScoreRule::Average => scores.sum::<f64>() / parts.len().max(1) as f64,
        ScoreRule::Least => scores.reduce(f64::min).unwrap_or(0.0),
        ScoreRule::Greatest => scores.reduce(f64::max).unwrap_or(0.0),
        ScoreRule::AllOrNothing => {
            node.most.filter(|_| verdict == Some(Verdict::Ac)).unwrap_or_default().points()
        }
    }
}

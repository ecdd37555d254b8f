//! The table of solutions by groups, in words that the terminal and the page share.

use crate::audit::{Audit, Graded};
use crate::grade::GroupResult;
use crate::problem::Problem;
use crate::units;
use crate::verdict::Verdict;

pub struct Matrix<'a> {
    pub groups: Vec<&'a str>,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub name: &'a str,
    /// Absent where nothing is expected of it.
    pub is_as_expected: Option<bool>,
    pub cells: Vec<Cell>,
    pub result: Cell,
    pub time: String,
    pub memory: String,
}

#[derive(Default)]
pub struct Cell {
    /// Absent where no test was run.
    pub verdict: Option<Verdict>,
    pub detail: String,
}

impl<'a> Matrix<'a> {
    pub fn new(problem: &Problem, audit: &'a Audit) -> Self {
        let all = audit.solutions.iter().map(|graded| &graded.judgement.groups);
        let groups = all.max_by_key(|groups| groups.len()).into_iter().flatten();
        let groups = Vec::from_iter(groups.map(|group| group.name.as_str()));
        let rows =
            audit.solutions.iter().map(|graded| Row::new(problem, graded, &groups)).collect();
        Self { groups, rows }
    }
}

impl<'a> Row<'a> {
    fn new(problem: &Problem, graded: &'a Graded, groups: &[&str]) -> Self {
        let judgement = &graded.judgement;
        let is_complete = judgement.tests.len() == problem.tests.len();
        let cell = |group: &GroupResult| {
            let failed = group.tests - group.passed;
            let detail = match group.max_score {
                _ if failed > 0 && is_complete => format!("{failed}/{}", group.tests),
                Some(most) if failed == 0 && group.blocked_by.is_none() && group.score < most => {
                    format!("{} pts", group.score)
                }
                _ => String::new(),
            };
            Cell { verdict: group.verdict, detail }
        };
        let find = |name: &&str| judgement.groups.iter().find(|group| group.name == *name);
        let score = if problem.has_points() { judgement.score.to_string() } else { String::new() };
        let time = graded.slowest().map(|test| {
            let is_stopped = test.verdict == Verdict::Tle
                && test.cpu > problem.limits.time
                && !test.is_just_over;
            format!("{}{}", if is_stopped { ">" } else { "" }, units::time(test.cpu))
        });
        Self {
            name: &graded.solution.name,
            is_as_expected: graded
                .solution
                .expected
                .as_ref()
                .map(|_| graded.unmet.is_none() && !judgement.has_judge_error()),
            cells: groups.iter().map(|name| find(name).map(cell).unwrap_or_default()).collect(),
            result: Cell { verdict: Some(judgement.verdict), detail: score },
            time: time.unwrap_or_default(),
            memory: judgement
                .tests
                .iter()
                .map(|test| test.memory)
                .max()
                .map(units::size)
                .unwrap_or_default(),
        }
    }
}

//! The order in which a frozen board is revealed: always the lowest team that has a hidden result,
//! and its leftmost problem first.

use std::collections::HashMap;

use super::standings::{Row, Standings};

/// One cell is revealed, and its row moves up. Positions count from 0.
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub problem: usize,
    /// As it is afterwards, but for its rank.
    pub row: Row,
}

/// The steps that lead from the frozen standings to the final ones of the same teams.
pub fn steps(frozen: &Standings, last: &Standings) -> Vec<Step> {
    let goals: HashMap<&str, &Row> = last.rows.iter().map(|row| (&*row.team.id, row)).collect();
    let mut rows = frozen.rows.clone();
    let mut steps = Vec::new();
    // The last row is either revealed further, or has found its place.
    while let Some(mut row) = rows.pop() {
        let Some(goal) = goals.get(&*row.team.id) else { continue };
        let Some(problem) = row.cells.iter().zip(&goal.cells).position(|(now, then)| now != then)
        else {
            continue;
        };
        row.cells[problem] = goal.cells[problem];
        let order = row.order(frozen.rules);
        let to = rows.partition_point(|other| other.order(frozen.rules) < order);
        steps.push(Step { from: rows.len(), to, problem, row: row.clone() });
        rows.insert(to, row);
    }
    steps
}

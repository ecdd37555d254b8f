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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::contest::clock::MINUTE;
    use crate::contest::records::ProblemEntry;
    use crate::contest::standings::{Attempt, Mark, Rules, Scoring, Team, standings};
    use crate::units::Score;

    const IDS: [&str; 4] = ["a", "b", "c", "d"];

    /// Attempts are a team, a problem and points, a minute apart. Those from `freeze` on are pending.
    fn board(scoring: Scoring, attempts: &[(usize, usize, u8)], freeze: usize) -> Standings {
        let subtasks = &BTreeMap::new();
        let attempts = attempts.iter().enumerate().map(|(minute, &(team, problem, points))| {
            let mark = Mark {
                solved: points == 2,
                penalised: true,
                score: Score::from_points(points.into()),
                subtasks,
            };
            Attempt {
                team: IDS[team],
                problem: IDS[problem],
                time: minute as i64 * MINUTE,
                mark: (minute < freeze).then_some(mark),
            }
        });
        let problems = IDS.map(|id| ProblemEntry { id: id.into(), ..ProblemEntry::default() });
        let teams = IDS.map(|id| Team { id: id.into(), name: id.into(), extra_penalty: 0 });
        standings(Rules { scoring, penalty: 20 }, problems.into(), teams.into(), attempts.collect())
    }

    proptest! {
        #[test]
        fn the_steps_go_upwards_and_end_at_the_final_board(
            attempts in prop::collection::vec((0..4usize, 0..4usize, 0..3u8), 0..30),
            freeze in 0..30usize,
            scoring in prop::sample::select(vec![Scoring::Icpc, Scoring::Ioi]),
        ) {
            let (frozen, last) = (board(scoring, &attempts, freeze), board(scoring, &attempts, usize::MAX));
            let (steps, mut rows) = (steps(&frozen, &last), frozen.rows.clone());
            assert!(steps.is_sorted_by(|earlier, later| earlier.from >= later.from));
            for step in steps {
                assert_eq!(rows.remove(step.from).team, step.row.team);
                rows.insert(step.to, step.row);
            }
            let unranked = |rows: Vec<Row>| rows.into_iter().map(|row| (row.team, row.cells)).collect::<Vec<_>>();
            assert_eq!(unranked(rows), unranked(last.rows));
        }
    }
}

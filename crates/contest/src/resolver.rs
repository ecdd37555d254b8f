//! The order in which the resolver reveals a frozen scoreboard: always the lowest team that has a
//! hidden result, and its leftmost such problem.

use std::collections::HashMap;
use std::sync::Arc;

use crate::standings::{Standings, Team, TeamRow};

/// Positions count from 0.
pub enum Step {
    /// One cell is revealed, and its row moves up. `row` is the row afterwards, with its old `rank`.
    Reveal { from: usize, to: usize, problem: usize, row: TeamRow },
    /// No later step changes this team's row, position or rank.
    Announce { position: usize, team: Arc<Team>, rank: usize, is_tied: bool },
}

/// The steps that lead from the frozen standings to the final ones of the same teams.
pub fn steps(frozen: &Standings, thawed: &Standings) -> Vec<Step> {
    let rules = frozen.rules;
    let final_rows: HashMap<&str, &TeamRow> =
        thawed.rows.iter().map(|row| (&*row.team.id, row)).collect();
    let first_hidden = |row: &TeamRow| {
        let mut cells = row.cells.iter().zip(&*final_rows.get(&*row.team.id)?.cells).enumerate();
        cells.find_map(|(problem, (shown, actual))| (shown != actual).then_some((problem, *actual)))
    };
    // The teams that are yet to be announced.
    let mut rows = frozen.rows.clone();
    let mut steps = Vec::new();
    while let Some(lowest) = rows.last().map(|row| row.rank_key(rules)) {
        // A tied team that moves up lowers the others' rank, so a tie is revealed whole before any
        // of it is announced. The teams above it can only improve.
        let tie = rows.partition_point(|row| row.rank_key(rules) < lowest)..rows.len();
        match tie.clone().rev().find_map(|from| Some((from, first_hidden(&rows[from])?))) {
            Some((from, (problem, cell))) => {
                let mut row = rows.remove(from);
                Arc::make_mut(&mut row.cells)[problem] = cell;
                let key = row.sort_key(rules);
                let to = rows.partition_point(|other| other.sort_key(rules) < key);
                steps.push(Step::Reveal { from, to, problem, row: row.clone() });
                rows.insert(to, row);
            }
            None => {
                let (rank, is_tied) = (tie.start + 1, tie.len() > 1);
                steps.extend(tie.clone().zip(rows.drain(tie)).rev().map(|(position, row)| {
                    Step::Announce { position, team: row.team, rank, is_tied }
                }));
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use judge_core::units::Score;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::clock::MINUTE;
    use crate::records::ContestProblem;
    use crate::rules::{ScoringMode, ScoringRules};
    use crate::standings::{Attempt, AttemptResult, standings};

    const TEAMS: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];
    const PROBLEMS: [&str; 3] = ["x", "y", "z"];

    /// A team, a problem and points, of which 2 or 3 solve it.
    type Try = (usize, usize, u8);

    /// Many attempts share a minute, which makes ties. Those from `freeze` on are pending.
    fn board(rules: ScoringRules, attempts: &[Try], freeze: usize) -> Standings {
        let subtasks = &BTreeMap::new();
        let attempts = attempts.iter().enumerate().map(|(index, &(team, problem, points))| {
            let result = AttemptResult {
                solved: points >= 2,
                penalised: points == 1,
                score: Score::from_points(points.into()),
                subtasks,
            };
            Attempt {
                team: TEAMS[team],
                problem: PROBLEMS[problem],
                time: index as i64 * MINUTE / 10,
                result: (index < freeze).then_some(result),
            }
        });
        let problems =
            PROBLEMS.map(|id| ContestProblem { id: id.into(), ..ContestProblem::default() });
        let teams = TEAMS.map(|id| Team {
            id: id.into(),
            name: id.into(),
            extra_penalty: (id == "c").into(),
            ..Team::default()
        });
        standings(rules, problems.into(), teams.into(), attempts.collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_team_is_announced_from_the_bottom_up_with_its_final_rank_and_row(
            attempts in prop::collection::vec((0..TEAMS.len(), 0..PROBLEMS.len(), 0..4u8), 0..40),
            freeze in 0..30usize,
            (scoring, lower_is_better) in prop::sample::select(
                vec![(ScoringMode::Icpc, false), (ScoringMode::Ioi, false), (ScoringMode::Ioi, true)]
            ),
        ) {
            let rules = ScoringRules { scoring, penalty: 1, lower_is_better };
            let (mut shown, thawed) = (board(rules, &attempts, freeze), board(rules, &attempts, usize::MAX));
            let mut unannounced = TEAMS.len();
            for step in steps(&shown, &thawed) {
                match step {
                    Step::Reveal { from, to, row, .. } => {
                        assert!(to <= from && from < unannounced);
                        assert_eq!(shown.rows.remove(from).team, row.team);
                        shown.rows.insert(to, row);
                    }
                    Step::Announce { position, team, rank, is_tied } => {
                        unannounced -= 1;
                        let actual = &thawed.rows[unannounced];
                        assert_eq!((position, &team, rank), (unannounced, &actual.team, actual.rank));
                        assert_eq!(is_tied, thawed.rows.iter().filter(|row| row.rank == rank).count() > 1);
                        // The board on the screen agrees.
                        assert_eq!(&shown.filter_teams(|_| true).rows[position], actual);
                    }
                }
            }
            assert_eq!(unannounced, 0);
        }
    }
}

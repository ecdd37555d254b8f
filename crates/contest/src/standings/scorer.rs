//! The two halves of the standings: a team's row, from its own attempts alone, and the ranking of
//! such rows. So a verdict calls for only one new row.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use judge_core::units::Score;

use super::{Attempt, ProblemResult, SortKey, Standings, Team, TeamRow};
use crate::clock::{MINUTE, Millis};
use crate::records::ContestProblem;
use crate::rules::{ScoringMode, ScoringRules};
use crate::test_scores;

#[derive(Clone, PartialEq)]
pub(crate) struct Scorer {
    pub rules: ScoringRules,
    pub problems: Vec<ContestProblem>,
    column_of: HashMap<String, usize>,
}

/// A row that has no rank and no first solves yet.
#[derive(Hash)]
pub(crate) struct ScoredRow {
    row: TeamRow,
    sort_key: SortKey,
    candidates: Vec<FirstSolveCandidate>,
}

/// A team's solve of a problem or, if it has one, an earlier attempt that is pending. That might turn
/// out to be the first solve, so no later one is marked as first.
#[derive(Hash)]
struct FirstSolveCandidate {
    column: usize,
    /// The attempt's time and number.
    order: (Millis, u64),
    is_solve: bool,
}

impl Scorer {
    pub fn new(rules: ScoringRules, problems: Vec<ContestProblem>) -> Self {
        let column_of = problems.iter().map(|problem| problem.id.clone()).zip(0..).collect();
        Self { rules, problems, column_of }
    }

    /// Each attempt has a number, which orders those of all teams within a millisecond.
    pub fn row(&self, team: Team, mut attempts: Vec<(u64, Attempt)>) -> ScoredRow {
        attempts.sort_by_key(|(number, attempt)| (attempt.time, *number));
        let mut cells = vec![ProblemResult::default(); self.problems.len()];
        // Under IOI rules, the best score so far on each subtask, by column.
        let mut best_subtasks: BTreeMap<usize, BTreeMap<&str, Score>> = BTreeMap::new();
        let (rules, mut candidates) = (self.rules, Vec::new());
        for (number, attempt) in attempts {
            let Some(&column) = self.column_of.get(attempt.problem) else { continue };
            let cell = &mut cells[column];
            let was_solved = cell.solve_minute.is_some();
            if was_solved && rules.scoring == ScoringMode::Icpc {
                continue;
            }
            let (order, is_candidate) = ((attempt.time, number), !was_solved && cell.pending == 0);
            let candidate =
                |is_solve| is_candidate.then_some(FirstSolveCandidate { column, order, is_solve });
            // Where lower is better, a later submission may improve on a solve.
            let is_counted = !was_solved || rules.lower_is_better;
            let Some(mut result) = attempt.result else {
                cell.pending += u32::from(is_counted);
                candidates.extend(candidate(false));
                continue;
            };
            let minute = Some(attempt.time.div_euclid(MINUTE));
            if rules.lower_is_better {
                if result.solved && (!was_solved || result.score < cell.score) {
                    (cell.score, cell.score_minute) = (result.score, minute);
                }
            } else if rules.scoring == ScoringMode::Ioi {
                let best = best_subtasks.entry(column).or_default();
                for (name, &score) in result.subtasks {
                    let best_score = best.entry(name).or_default();
                    *best_score = score.max(*best_score);
                }
                let by_test = test_scores::total(best.iter().map(|(key, score)| (*key, *score)));
                let score =
                    by_test.unwrap_or_else(|| result.score.max(best.values().copied().sum()));
                // A full score may come from several submissions.
                let max_score = self.problems[column].max_score;
                result.solved |= max_score.is_some_and(|max| max > Score::ZERO && score >= max);
                if score > cell.score {
                    (cell.score, cell.score_minute) = (score, minute);
                }
            }
            cell.judged += u32::from(is_counted);
            if was_solved {
                continue;
            }
            if result.solved {
                cell.solve_minute = minute;
                candidates.extend(candidate(true));
            } else {
                cell.rejected += u32::from(result.penalised);
            }
        }
        let row = TeamRow { rank: 0, team: team.into(), cells: cells.into() };
        ScoredRow { sort_key: row.sort_key(rules), row, candidates }
    }

    pub fn rank<'r>(&self, rows: impl Iterator<Item = &'r ScoredRow>) -> Standings {
        let mut sorted = Vec::from_iter(rows);
        sorted.sort_by(|one, other| one.sort_key.cmp(&other.sort_key));
        let mut earliest: Vec<Option<(&FirstSolveCandidate, usize)>> =
            vec![None; self.problems.len()];
        for (position, row) in sorted.iter().enumerate() {
            for candidate in &row.candidates {
                let known = &mut earliest[candidate.column];
                if known.is_none_or(|(known, _)| candidate.order < known.order) {
                    *known = Some((candidate, position));
                }
            }
        }
        let mut rows = Vec::from_iter(sorted.iter().map(|scored| scored.row.clone()));
        for (first, position) in earliest.into_iter().flatten().filter(|(it, _)| it.is_solve) {
            Arc::make_mut(&mut rows[position].cells)[first.column].is_first_to_solve = true;
        }
        Standings::ranked(self.rules, self.problems.clone(), rows)
    }
}

impl ScoredRow {
    pub fn into_row(self) -> TeamRow {
        self.row
    }
}

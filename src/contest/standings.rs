//! The standings, as a pure function of the submissions. See `docs/scoring.md`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::clock::{MINUTE, Millis};
use super::records::ProblemEntry;
use crate::units::Score;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    Icpc,
    Ioi,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub scoring: Scoring,
    /// Minutes for each rejection before a problem is solved.
    pub penalty: i64,
}

impl Default for Rules {
    fn default() -> Self {
        Self { scoring: Scoring::Icpc, penalty: 20 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    pub id: String,
    pub name: String,
    pub extra_penalty: i64,
}

#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub team: &'a str,
    pub problem: &'a str,
    /// From the start of the contest.
    pub time: Millis,
    /// Absent while it is unjudged, a judge error, or frozen.
    pub mark: Option<Mark<'a>>,
}

#[derive(Clone, Copy)]
pub struct Mark<'a> {
    pub solved: bool,
    pub penalised: bool,
    pub score: Score,
    pub subtasks: &'a BTreeMap<String, Score>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Standings {
    pub rules: Rules,
    pub problems: Vec<ProblemEntry>,
    /// Best first; teams of one rank go by name.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub rank: usize,
    pub team: Team,
    /// One for each problem.
    pub cells: Vec<Cell>,
}

/// One team's work on one problem, up to and including what solved it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub judged: u32,
    /// Those of the judged that cost a penalty if the problem is solved.
    pub rejected: u32,
    pub pending: u32,
    /// The minute of the solve.
    pub solved: Option<i64>,
    pub is_first: bool,
    pub score: Score,
    /// The minute at which the score last rose.
    pub improved: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    pub solved: usize,
    pub penalty: i64,
    pub last_solve: i64,
    pub score: Score,
}

/// Less is better, and equal is a tie.
pub type Merit = (Reverse<Score>, Reverse<usize>, i64, i64);

impl Row {
    pub fn total(&self, rules: Rules) -> Total {
        let solves = self.cells.iter().filter_map(|cell| Some((cell.solved?, cell.rejected)));
        let costs = solves.clone().map(|(minute, rejected)| {
            minute.saturating_add(rules.penalty.saturating_mul(rejected.into()))
        });
        Total {
            solved: solves.clone().count(),
            penalty: match rules.scoring {
                Scoring::Icpc => costs.fold(self.team.extra_penalty, i64::saturating_add),
                Scoring::Ioi => 0,
            },
            last_solve: solves.map(|(minute, _)| minute).max().unwrap_or(0),
            score: self.cells.iter().map(|cell| cell.score).sum(),
        }
    }

    pub fn merit(&self, rules: Rules) -> Merit {
        let total = self.total(rules);
        match rules.scoring {
            Scoring::Icpc => {
                (Reverse(Score::ZERO), Reverse(total.solved), total.penalty, total.last_solve)
            }
            Scoring::Ioi => (Reverse(total.score), Reverse(0), 0, 0),
        }
    }

    /// Rows are listed in this order. Names go as in a dictionary: accents and case come last.
    pub fn order(&self, rules: Rules) -> impl Ord + use<> {
        let plain: String = self.team.name.nfkd().filter(|&c| !is_combining_mark(c)).collect();
        (self.merit(rules), plain.to_lowercase(), self.team.name.clone(), self.team.id.clone())
    }
}

/// Attempts of the same millisecond count in the order given. Those of an unknown team or problem
/// do not count.
pub fn standings(
    rules: Rules,
    problems: Vec<ProblemEntry>,
    teams: Vec<Team>,
    mut attempts: Vec<Attempt>,
) -> Standings {
    attempts.sort_by_key(|attempt| attempt.time);
    let row_of: HashMap<&str, usize> = teams.iter().map(|team| team.id.as_str()).zip(0..).collect();
    let column_of: HashMap<&str, usize> =
        problems.iter().map(|problem| problem.id.as_str()).zip(0..).collect();
    let mut cells = vec![vec![Cell::default(); problems.len()]; teams.len()];
    let mut best: HashMap<(usize, usize), BTreeMap<&str, Score>> = HashMap::new();
    // Nobody is first while an earlier attempt might still turn out to be.
    let mut first_is_open = vec![true; problems.len()];
    for attempt in attempts {
        let Some((&row, &column)) = row_of.get(attempt.team).zip(column_of.get(attempt.problem))
        else {
            continue;
        };
        let cell = &mut cells[row][column];
        let was_solved = cell.solved.is_some();
        if was_solved && rules.scoring == Scoring::Icpc {
            continue;
        }
        let Some(mark) = attempt.mark else {
            cell.pending += u32::from(!was_solved);
            first_is_open[column] = false;
            continue;
        };
        if rules.scoring == Scoring::Ioi {
            let best = best.entry((row, column)).or_default();
            for (name, &score) in mark.subtasks {
                let known = best.entry(name).or_default();
                *known = score.max(*known);
            }
            let score = mark.score.max(best.values().copied().sum());
            if score > cell.score {
                (cell.score, cell.improved) = (score, Some(attempt.time.div_euclid(MINUTE)));
            }
        }
        if was_solved {
            continue;
        }
        cell.judged += 1;
        if mark.solved {
            cell.solved = Some(attempt.time.div_euclid(MINUTE));
            cell.is_first = std::mem::take(&mut first_is_open[column]);
        } else {
            cell.rejected += u32::from(mark.penalised);
        }
    }

    let mut rows: Vec<Row> =
        teams.into_iter().zip(cells).map(|(team, cells)| Row { rank: 0, team, cells }).collect();
    rows.sort_by_cached_key(|row| row.order(rules));
    Standings::ranked(rules, problems, rows)
}

impl Standings {
    /// Of rows that are in order.
    fn ranked(rules: Rules, problems: Vec<ProblemEntry>, mut rows: Vec<Row>) -> Self {
        let mut leader = None;
        for (row, position) in rows.iter_mut().zip(1..) {
            let merit = row.merit(rules);
            row.rank = leader.filter(|&(tied, _)| tied == merit).map_or(position, |(_, rank)| rank);
            leader = Some((merit, row.rank));
        }
        Self { rules, problems, rows }
    }

    /// Some of the teams, ranked among themselves.
    pub fn among(&self, is_member: impl Fn(&Team) -> bool) -> Self {
        let rows = self.rows.iter().filter(|row| is_member(&row.team)).cloned().collect();
        Self::ranked(self.rules, self.problems.clone(), rows)
    }

    pub fn is_ioi(&self) -> bool {
        self.rules.scoring == Scoring::Ioi
    }
}

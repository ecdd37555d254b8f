//! The standings as a CLICS scoreboard.

use judge_core::units::Score;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::objects::{ClicsObjects, set_if_some};
use crate::clock::{Millis, format_abstime, format_reltime};
use crate::standings::{Standings, TeamRow};
use crate::visibility::ContestView;

/// A scoreboard without its rows.
pub struct Header {
    time: String,
    contest_time: String,
    state: Value,
}

impl Header {
    /// `last_event` is that of the viewer's `LiveStandings`, so the scoreboard's time does not reveal
    /// when frozen verdicts arrive.
    pub fn new(view: ContestView, last_event: Option<Millis>) -> Self {
        let objects = ClicsObjects { view };
        let state_times = objects.state_times().into_iter().filter_map(|(_, time)| time);
        let time = state_times.chain(last_event).max().or(view.clock().start()).unwrap_or_default();
        Self {
            time: format_abstime(time),
            contest_time: format_reltime(view.clock().contest_time(time)),
            state: objects.state(),
        }
    }

    /// Each row is made as it is written: as `Value`s, those of 10,000 teams would take over 100 MB.
    pub fn with_rows<'a>(&'a self, standings: &'a Standings) -> impl Serialize {
        let Self { time, contest_time, state } = self;
        Scoreboard { contest_time, rows: standings, state, time }
    }
}

#[derive(Serialize)]
struct Scoreboard<'a> {
    contest_time: &'a str,
    #[serde(serialize_with = "write_rows")]
    rows: &'a Standings,
    state: &'a Value,
    time: &'a str,
}

#[derive(Serialize)]
struct Row<'a> {
    problems: Vec<Cell<'a>>,
    rank: usize,
    score: Value,
    team_id: &'a str,
}

#[derive(Serialize)]
struct Cell<'a> {
    num_judged: u32,
    num_pending: u32,
    problem_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solved: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<i64>,
}

fn write_rows<S: Serializer>(standings: &&Standings, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(standings.rows.iter().map(|row| row_object(standings, row)))
}

fn row_object<'a>(standings: &'a Standings, row: &'a TeamRow) -> Row<'a> {
    let (total, is_ioi) = (row.total(standings.rules), standings.is_ioi());
    let mut score = json!({"score": total.score});
    if !is_ioi {
        // The jury may subtract more minutes than a team has, but CLICS allows no negative time.
        score = json!({"num_solved": total.solved, "total_time": total.penalty.max(0)});
        set_if_some(&mut score, "time", (total.solved > 0).then_some(total.last_solve));
    }
    let cells = standings.problems.iter().zip(&*row.cells).map(|(problem, cell)| Cell {
        num_judged: cell.judged,
        num_pending: cell.pending,
        problem_id: &problem.id,
        score: is_ioi.then_some(cell.score),
        solved: (!is_ioi).then_some(cell.solve_minute.is_some()),
        time: if is_ioi { cell.score_minute } else { cell.solve_minute },
    });
    Row { problems: cells.collect(), rank: row.rank, score, team_id: &row.team.id }
}

//! The standings as CLICS's scoreboard.

use serde_json::{Value, json};

use super::{Catalogue, set};
use crate::contest::clock::{abstime, reltime};
use crate::contest::standings::{Cell, Row, Standings};
use crate::contest::visibility::View;

/// A scoreboard without its rows. Its time is that of the last thing that the viewer saw happen, so
/// it stands still while frozen verdicts come in.
pub fn heading(view: View) -> Value {
    let catalogue = Catalogue { view };
    let turns = catalogue.milestones().into_iter().filter_map(|(_, moment)| moment);
    let attempts =
        view.counting(0).map(|own| view.outcome(own).map_or(own.time, |outcome| outcome.ended));
    let time = turns.chain(attempts).max().or(view.clock().start()).unwrap_or_default();
    json!({
        "time": abstime(time), "contest_time": reltime(view.clock().elapsed(time)),
        "state": catalogue.state(),
    })
}

pub fn with_rows(mut heading: Value, standings: &Standings) -> Value {
    heading["rows"] = standings.rows.iter().map(|own| row(standings, own)).collect();
    heading
}

fn row(standings: &Standings, row: &Row) -> Value {
    let total = row.total(standings.rules);
    let mut score = json!({"score": total.score});
    if !standings.is_ioi() {
        // The jury may take off more minutes than a team has, which CLICS cannot say.
        score = json!({"num_solved": total.solved, "total_time": total.penalty.max(0)});
        set(&mut score, "time", (total.solved > 0).then_some(total.last_solve));
    }
    let cells = standings.problems.iter().zip(&row.cells);
    let cells = cells.map(|(problem, own)| cell(&problem.id, own, standings.is_ioi()));
    json!({"rank": row.rank, "team_id": row.team.id, "score": score, "problems": Vec::from_iter(cells)})
}

fn cell(problem: &str, cell: &Cell, is_ioi: bool) -> Value {
    let mut object =
        json!({"problem_id": problem, "num_judged": cell.judged, "num_pending": cell.pending});
    set(&mut object, "score", is_ioi.then_some(cell.score));
    set(&mut object, "solved", (!is_ioi).then_some(cell.solved.is_some()));
    set(&mut object, "time", if is_ioi { cell.improved } else { cell.solved });
    object
}

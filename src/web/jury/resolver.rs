//! The ceremony that reveals the freeze. The steps are worked out here; the script only plays them.

use askama::Template;
use axum::response::{Html, IntoResponse};

use crate::contest::clock::Phase;
use crate::contest::refusal::Ground;
use crate::contest::resolver::{self, Step};
use crate::contest::standings::{Row, Standings};
use crate::web::assets;
use crate::web::board::{Line, Table};
use crate::web::layout::Frame;
use crate::web::visit::{Reply, Visit};

#[derive(Template)]
#[template(path = "web/resolver.html")]
struct Resolver<'a> {
    visit: &'a Visit,
    table: Table<'a>,
    steps: Vec<Step>,
    last: &'a Standings,
    may_thaw: bool,
    /// Submissions that are not judged, and that will stay as they are.
    unjudged: u32,
}

impl Resolver<'_> {
    /// Rows with the same text here are tied.
    fn merit(&self, row: &Row) -> String {
        let (score, solved, penalty, last) = row.merit(self.last.rules);
        format!("{} {} {penalty} {last}", score.0, solved.0)
    }
}

pub fn show(visit: &Visit) -> Reply {
    let (frozen, last, is_frozen) = visit.jury_view(|view, _| {
        Ground::Conflict
            .unless(view.phase() == Phase::Over, "The resolver opens when the contest is over.")?;
        Ok((view.frozen_standings(), view.standings(), view.is_frozen()))
    })?;
    let resolver = Resolver {
        visit,
        table: Table { standings: &frozen, frozen: None },
        steps: resolver::steps(&frozen, &last),
        last: &last,
        may_thaw: is_frozen && visit.is_admin(),
        unjudged: last.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.pending).sum(),
    };
    // With no stream, nothing disturbs the ceremony.
    let (head, tail) = visit.surroundings("Resolver", Frame::Stage, "", 0)?;
    Ok(Html([head, resolver.render()?, tail].concat()).into_response())
}

//! The resolver, which reveals the frozen results one by one. The steps are computed here; the
//! script only plays them.

use askama::Template;
use axum::response::{Html, IntoResponse};
use judge_contest::resolver::{self, Step};
use judge_contest::standings::TeamRow;

use crate::web::board_table::{Captions, Summary, Table};
use crate::web::layout::Frame;
use crate::web::render::Render;
use crate::web::request::RequestContext;
use crate::web::response::HandlerResult;
use crate::web::{assets, board};

#[derive(Template)]
#[template(path = "web/resolver.html")]
struct Resolver<'a> {
    context: &'a RequestContext,
    table: Table<'a>,
    /// Why the results may still change. While there is a reason, there are no steps.
    blockers: Vec<String>,
    steps: &'a [Step],
    is_frozen: bool,
}

impl Resolver<'_> {
    /// Rows with the same text here are tied.
    fn rank_key(&self, row: &TeamRow) -> String {
        let (score, solved, low_score, penalty, last_solve) =
            row.rank_key(self.table.standings.rules);
        format!("{} {} {low_score} {penalty} {last_solve}", score.0, solved.0)
    }
}

pub fn show(context: &RequestContext) -> HandlerResult {
    let (mut frozen, mut thawed, blockers, is_frozen) = context.with_jury_view(|view, state| {
        let blockers = state.result_blockers(context.now);
        let thawed = blockers.is_empty().then(|| view.standings());
        Ok((view.frozen_standings(), thawed, blockers, view.is_frozen()))
    })?;
    let groups = frozen.groups();
    let group = board::wanted_group(context, &groups)?;
    if let Some(group) = group {
        (frozen, thawed) = (frozen.of_group(group), thawed.map(|thawed| thawed.of_group(group)));
    }
    let steps = &thawed.map(|thawed| resolver::steps(&frozen, &thawed)).unwrap_or_default();
    let revealed = steps.iter().filter_map(|step| match step {
        Step::Reveal { row, .. } => Some(row),
        Step::Announce { .. } => None,
    });
    let summary = &Summary::new(&frozen, frozen.rows.iter().chain(revealed));
    let captions = Captions { group: group.cloned(), ..Captions::default() };
    let table = Table::new(&frozen, summary, &captions);
    let resolver = Resolver { context, table, blockers, steps, is_frozen };
    let (head, tail) =
        context.head_and_tail("Resolver", Frame::Projector, "/events", context.fingerprint)?;
    Ok(Html([head, resolver.html()?, tail].concat()).into_response())
}

//! The pages and downloads of a contest's scoreboard, and of a combined ranking. Each takes `?group=`.
//! The page of a long ranking also takes `?page=` and `?team=`.

use std::sync::Arc;

use askama::Template;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use judge_contest::error::{Result, not_found};
use judge_contest::standings::{Group, Part};
use judge_contest::{groups, id_from_name};
use judge_core::spreadsheet::{self, Cell};

use super::blocking::blocking;
use super::board_access::{BoardRequest, BoardSource};
use super::board_pages::PagedTable;
use super::compressed_body::CompressedBody;
use super::layout::Frame;
use super::render::Render;
use super::rendered_board::RenderedBoard;
use super::request::RequestContext;
use super::response::{HandlerResult, download, redirect, url_encode, with_error_status};
use super::{assets, paths};

/// It is live, so the board appears once the group has a team.
const NO_SUCH_GROUP: &str = r#"<div id="board" data-live><p class="card">No team on this scoreboard is in that group.</p></div>"#;

/// The board that a request is for.
struct Shown {
    source: BoardSource,
    board: Arc<RenderedBoard>,
    fingerprint: u64,
}

/// The group that `?group=` names, if it names any.
pub fn wanted_group<'g>(context: &RequestContext, all: &'g [Group]) -> Result<Option<&'g Group>> {
    let find =
        |wanted| groups::find(all, wanted).ok_or_else(|| not_found("group on this scoreboard"));
    context.fields.non_empty("group").map(find).transpose()
}

impl Shown {
    async fn new(context: &RequestContext, is_for_jury: bool, is_exact: bool) -> Result<Self> {
        let request = BoardRequest { ranking: context.path.text("ranking").into(), is_for_jury };
        let source = context.app.board_source(&request, context.account_id()).await?;
        let (board, fingerprint) = source.render(is_exact).await?;
        Ok(Self { source, board, fingerprint })
    }

    /// Without an extension.
    fn file_name(&self, group: Option<&Group>) -> String {
        let group = group.map(|group| format!("-{}", id_from_name(&group.id)));
        format!("{}{}", self.source.id, group.unwrap_or_default())
    }
}

#[derive(Template)]
#[template(path = "web/board_heading.html")]
struct Heading<'a> {
    name: &'a str,
    /// Of the contest or the combined ranking.
    base: &'a str,
    /// Of this page.
    path: String,
    is_jury: bool,
    offers_true_board: bool,
    parts: &'a [Part],
    groups: &'a [Group],
    wanted_group: &'a str,
    /// What is being searched for.
    words: &'a str,
    has_pages: bool,
    /// The user's, if it has pages.
    own_rank: Option<usize>,
    /// All of a long ranking, which is too much to send at each change.
    is_snapshot: bool,
}

impl Heading<'_> {
    fn query(&self, separator: &str) -> String {
        match self.wanted_group {
            "" => String::new(),
            group => format!("{separator}group={}", url_encode(group)),
        }
    }

    fn is_shown(&self, group: &Group) -> bool {
        groups::find(self.groups, self.wanted_group) == Some(group)
    }
}

async fn show(context: &RequestContext, is_jury: bool, frame: Frame) -> HandlerResult {
    let Shown { source, board, fingerprint } = Shown::new(context, is_jury, false).await?;
    let table = wanted_group(context, &board.groups).map(|group| board.table(group));
    let is_long = table.as_ref().is_ok_and(|table| table.has_pages());
    let own_place = table.as_ref().ok().zip(context.account_id());
    let own_place = own_place.and_then(|(table, team)| table.place_of(team));
    let (page, words) = (context.fields.text("page"), context.fields.text("team").trim());
    let is_snapshot = is_long && page == "all" && frame != Frame::Projector;
    let is_combined = context.app.is_site();
    let mut events = format!("/events?board={}", if is_jury { "jury" } else { "public" });
    let (mut title, mut base) = ("Scoreboard", context.base.clone());
    if is_combined {
        events += &format!("&ranking={}", source.id);
        (title, base) = (source.name.as_str(), paths::ranking_base(&source.id));
    }
    let events = if is_snapshot { "" } else { &events };
    let (mut head, tail) =
        context.head_and_tail(title, frame, events, context.fingerprint ^ fingerprint)?;
    head += &format!(
        r#"<script type="module" src="/assets/board.js?v={}"></script>"#,
        assets::version()
    );
    if frame != Frame::Projector {
        let heading = Heading {
            name: &source.name,
            base: &base,
            path: format!("{base}{}/scoreboard", if is_jury { "/jury" } else { "" }),
            is_jury,
            // A contest has the link in its header.
            offers_true_board: is_combined
                && !is_jury
                && source.is_on_jury_of_all(context.account_id()),
            parts: &board.standings.parts,
            groups: &board.groups,
            wanted_group: context.fields.text("group").trim(),
            words,
            has_pages: is_long && !is_snapshot,
            own_rank: own_place.map(|(_, rank)| rank),
            is_snapshot,
        };
        head += &heading.html()?;
    }
    let body = match (table, own_place) {
        (Err(error), _) => {
            return with_error_status(
                &error,
                Ok(Html(head + NO_SUCH_GROUP + &tail).into_response()),
            );
        }
        (Ok(table), _) if is_snapshot => whole(table).await?,
        (Ok(table), Some((own_page, _))) if page == "mine" => table.page(own_page)?,
        (Ok(table), _) => table.search(words, page.parse().unwrap_or(1))?,
    };
    Ok(body.respond(head, tail, context.header(header::ACCEPT_ENCODING)))
}

/// With thousands of rows, it is slow to make.
async fn whole(table: Arc<PagedTable>) -> Result<Arc<CompressedBody>> {
    blocking(move || table.whole()).await
}

async fn csv(context: &RequestContext, is_jury: bool) -> HandlerResult {
    let shown = Shown::new(context, is_jury, true).await?;
    let (board, group) = (&shown.board, wanted_group(context, &shown.board.groups)?);
    let standings = &board.table(group).standings;
    let column = (context.fields.text("with") == "frozen").then_some("frozen");
    let mut header = standings.csv_header();
    header.extend(column.map(String::from));
    let (answer, suffix) = if board.hides_results { ("yes", "-frozen") } else { ("no", "") };
    let rows = standings.csv_rows().map(|mut row| {
        row.extend(column.map(|_| Cell::text(answer)));
        row
    });
    // Excel needs a byte-order mark to recognise UTF-8.
    let file = format!("\u{feff}{}", spreadsheet::to_string(&header, rows)?);
    download(&format!("{}{suffix}.csv", shown.file_name(group)), "text/csv; charset=utf-8", file)
}

#[derive(Template)]
#[template(path = "web/results.html")]
struct Results<'a> {
    name: &'a str,
    style: &'static str,
    table: &'a str,
}

/// A self-contained HTML file.
async fn html(context: &RequestContext, is_jury: bool) -> HandlerResult {
    let shown = Shown::new(context, is_jury, true).await?;
    let group = wanted_group(context, &shown.board.groups)?;
    let (name, table) = (&shown.source.name, whole(shown.board.table(group)).await?);
    let name = group.map_or(name.clone(), |group| format!("{name}: {}", group.name));
    let page = Results { name: &name, style: assets::STYLE, table: table.text() }.html()?;
    download(&format!("{}.html", shown.file_name(group)), "text/html; charset=utf-8", page)
}

pub async fn public_page(context: Arc<RequestContext>) -> HandlerResult {
    show(&context, false, Frame::Wide).await
}

pub async fn projector(context: Arc<RequestContext>) -> HandlerResult {
    show(&context, false, Frame::Projector).await
}

pub async fn jury_page(context: Arc<RequestContext>) -> HandlerResult {
    show(&context, true, Frame::Wide).await
}

pub async fn public_csv(context: Arc<RequestContext>) -> HandlerResult {
    csv(&context, false).await
}

pub async fn jury_csv(context: Arc<RequestContext>) -> HandlerResult {
    csv(&context, true).await
}

pub async fn public_html(context: Arc<RequestContext>) -> HandlerResult {
    html(&context, false).await
}

pub async fn jury_html(context: Arc<RequestContext>) -> HandlerResult {
    html(&context, true).await
}

pub fn to_ranking(context: &RequestContext) -> HandlerResult {
    let base = paths::ranking_base(&url_encode(context.path.text("ranking")).to_string());
    let query = context.uri.query().map(|query| format!("?{query}"));
    redirect(&format!("{base}/scoreboard{}", query.unwrap_or_default()))
}

//! One ranking's table: whole or, if it is long, in pages. Each is rendered on the first request for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use judge_contest::error::Result;
use judge_contest::standings::{Standings, TeamRow};
use judge_contest::team_search::{SearchedText, TeamSearch};
use judge_core::error::Context;
use judge_core::sync::lock;

use super::board_table::{Captions, PageLinks, Summary, Table};
use super::compressed_body::CompressedBody;
use super::pager::ROWS_PER_PAGE;
use super::render::Render;
use super::response::url_encode;

/// A ranking of up to this many teams is shown whole.
const MAX_UNPAGED_TEAMS: usize = 500;

type Rendered = Mutex<Option<Arc<CompressedBody>>>;

pub struct PagedTable {
    pub standings: Arc<Standings>,
    captions: Captions,
    summary: Summary,
    whole: Rendered,
    /// None if it is shown whole.
    pages: Vec<Rendered>,
    /// Of the rows, by the team's id, if it has pages.
    positions: HashMap<String, usize>,
    /// For each row.
    searched_texts: OnceLock<Vec<SearchedText>>,
}

fn compress(table: Table) -> Result<Arc<CompressedBody>> {
    Ok(CompressedBody::new(table.html()?).context("compress the board")?.into())
}

fn get_or_render<'a>(
    rendered: &Rendered,
    table: impl FnOnce() -> Table<'a>,
) -> Result<Arc<CompressedBody>> {
    match &mut *lock(rendered) {
        Some(body) => Ok(body.clone()),
        missing => Ok(missing.insert(compress(table())?).clone()),
    }
}

impl PagedTable {
    pub fn new(standings: Arc<Standings>, captions: Captions) -> Self {
        let rows = &standings.rows[..];
        let paged = if rows.len() > MAX_UNPAGED_TEAMS { rows } else { &[] };
        Self {
            captions,
            summary: Summary::new(&standings, rows.iter()),
            whole: Mutex::default(),
            pages: paged.chunks(ROWS_PER_PAGE).map(|_| Mutex::default()).collect(),
            positions: paged.iter().map(|row| row.team.id.clone()).zip(0..).collect(),
            searched_texts: OnceLock::new(),
            standings,
        }
    }

    pub fn has_pages(&self) -> bool {
        !self.pages.is_empty()
    }

    /// The team's page and rank, if it has pages.
    pub fn place_of(&self, team: &str) -> Option<(usize, usize)> {
        let position = *self.positions.get(team)?;
        Some((position / ROWS_PER_PAGE + 1, self.standings.rows[position].rank))
    }

    pub fn whole(&self) -> Result<Arc<CompressedBody>> {
        get_or_render(&self.whole, || Table::new(&self.standings, &self.summary, &self.captions))
    }

    /// The nearest that there is to this number, from 1. Without pages, the whole.
    pub fn page(&self, number: usize) -> Result<Arc<CompressedBody>> {
        let Some(last) = self.pages.len().checked_sub(1) else { return self.whole() };
        let index = number.saturating_sub(1).min(last);
        get_or_render(&self.pages[index], || self.part(self.standings.rows.iter(), index + 1, ""))
    }

    /// The same among the teams that have these words. Without pages, the browser searches the whole.
    pub fn search(&self, words: &str, number: usize) -> Result<Arc<CompressedBody>> {
        let Some(search) = TeamSearch::new(words).filter(|_| self.has_pages()) else {
            return self.page(number);
        };
        let rows = self.standings.rows.iter();
        let texts = || rows.clone().map(|row| SearchedText::of(&row.team)).collect();
        let texts = self.searched_texts.get_or_init(texts);
        let found = rows.zip(texts).filter(|(_, text)| search.finds(text)).map(|(row, _)| row);
        compress(self.part(Vec::from_iter(found).into_iter(), number, words))
    }

    fn part<'a>(
        &'a self,
        rows: impl ExactSizeIterator<Item = &'a TeamRow>,
        number: usize,
        words: &str,
    ) -> Table<'a> {
        let (count, last) = (rows.len(), rows.len().div_ceil(ROWS_PER_PAGE).max(1));
        let current = number.clamp(1, last);
        let start = (current - 1) * ROWS_PER_PAGE;
        let group = self.captions.group.as_ref();
        let group = group.map(|group| format!("group={}&", url_encode(&group.id)));
        let links = PageLinks {
            current,
            last,
            shown: start + 1..=count.min(start + ROWS_PER_PAGE),
            found: (!words.is_empty()).then_some(count),
            query: format!("?{}", group.unwrap_or_default()),
            words: words.into(),
        };
        let rows = rows.skip(start).take(ROWS_PER_PAGE).collect();
        Table::new(&self.standings, &self.summary, &self.captions).page(rows, links)
    }
}

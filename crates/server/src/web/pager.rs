//! Splitting a long list into pages.

use askama::Template;
use judge_contest::error::Result;

use super::request::RequestContext;
use super::response::url_encode;

pub const ROWS_PER_PAGE: usize = 100;

/// Links to the previous and the next page.
#[derive(Template)]
#[template(path = "web/pager.html")]
pub struct Pager {
    previous: Option<String>,
    next: Option<String>,
}

impl Pager {
    /// The rows of the page that the query's `page` asks for. `fetch` is given an offset and a
    /// limit.
    pub fn fetch<T>(
        context: &RequestContext,
        fetch: impl FnOnce(usize, usize) -> Result<Vec<T>>,
    ) -> Result<(Vec<T>, Self)> {
        let page = context.fields.number::<u32>("page").unwrap_or(1).max(1) as usize;
        let mut rows = fetch((page - 1) * ROWS_PER_PAGE, ROWS_PER_PAGE + 1)?;
        let others = context.fields.texts.iter().filter(|(key, _)| *key != "page");
        let mut others: Vec<_> = others
            .map(|(key, value)| format!("{}={}&", url_encode(key), url_encode(value)))
            .collect();
        others.sort();
        let link = |page: usize| format!("?{}page={page}", others.concat());
        let pager = Self {
            previous: (page > 1).then(|| link(page - 1)),
            next: (rows.len() > ROWS_PER_PAGE).then(|| link(page + 1)),
        };
        rows.truncate(ROWS_PER_PAGE);
        Ok((rows, pager))
    }

    pub fn paginate<T>(
        context: &RequestContext,
        all: impl Iterator<Item = T>,
    ) -> Result<(Vec<T>, Self)> {
        Self::fetch(context, |offset, limit| Ok(all.skip(offset).take(limit).collect()))
    }
}

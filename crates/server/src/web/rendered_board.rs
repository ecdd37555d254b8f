//! Standings with their HTML tables: that of all teams, and one for each group.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use judge_contest::error::Result;
use judge_contest::standings::{Group, Standings};
use judge_core::sync::lock;

use super::board_pages::PagedTable;
use super::board_table::Captions;

pub struct RenderedBoard {
    pub standings: Arc<Standings>,
    pub captions: Captions,
    pub groups: Vec<Group>,
    /// Whether results are kept off this board.
    pub hides_results: bool,
    all_teams: Arc<PagedTable>,
    /// By id. Each is made on the first request for it.
    by_group: Mutex<HashMap<String, Arc<PagedTable>>>,
}

impl RenderedBoard {
    pub fn new(standings: Standings, captions: Captions, hides_results: bool) -> Result<Self> {
        let standings = Arc::new(standings);
        let all_teams = Arc::new(PagedTable::new(standings.clone(), captions.clone()));
        // Most requests are for this, and none should wait for it.
        all_teams.page(1)?;
        let (groups, by_group) = (standings.groups(), Mutex::default());
        Ok(Self { standings, captions, groups, hides_results, all_teams, by_group })
    }

    /// `group` is one of its own, or `None` for all teams.
    pub fn table(&self, group: Option<&Group>) -> Arc<PagedTable> {
        let Some(group) = group else { return self.all_teams.clone() };
        let table = || {
            let captions = Captions { group: Some(group.clone()), ..self.captions.clone() };
            PagedTable::new(self.standings.of_group(group).into(), captions).into()
        };
        lock(&self.by_group).entry(group.id.clone()).or_insert_with(table).clone()
    }
}

//! The standings as CSV.

use std::path::Path;

use super::standings::Standings;
use crate::error::Result;
use crate::spreadsheet::{self, Cell};

const COLUMNS: [&str; 6] = ["rank", "team", "name", "solved", "penalty", "score"];

impl Standings {
    /// The path `-` hands the text to `print`.
    pub fn write_csv(&self, path: &Path, print: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let rows = self.rows.iter().map(|row| {
            let total = row.total(self.rules);
            vec![
                Cell::number(row.rank),
                Cell::text(&row.team.id),
                Cell::text(&row.team.name),
                Cell::number(total.solved),
                Cell::number(total.penalty),
                Cell::number(total.score),
            ]
        });
        spreadsheet::write(path, &COLUMNS, rows, print)
    }
}

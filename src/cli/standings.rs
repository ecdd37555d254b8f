//! `judge standings`

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::{Exit, output};
use crate::archive::{self, Archive, Limits};
use crate::contest::clock;
use crate::contest::feed::{FILE_NAME as FEED_NAME, Feed};
use crate::contest::standings::{Cell, Standings as Table};
use crate::contest::visibility::{View, Viewer};
use crate::db::{self, Snapshot};
use crate::error::{Error, Result};
use crate::report::{json::SCHEMA, style};
use crate::text;
use crate::units::MIB;

const PACKAGE_LIMITS: Limits = Limits { entries: 1_000_000, bytes: 8192 * MIB, depth: 32 };
const WIDEST_NAME: usize = 60;

#[derive(Args)]
pub struct Standings {
    /// A contest's data folder or backup, or a CLICS contest package or event feed (- for standard input)
    source: PathBuf,
    /// Write rank, team, name, solved, penalty and score to this file (- for standard output)
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Show only what the public may see: no frozen results
    #[arg(long)]
    public: bool,
}

impl Standings {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let prints_csv = self.csv.as_deref() == Some("-".as_ref());
        if json && prints_csv {
            return Err(Error::input("--json and `--csv -` both write to standard output")
                .remedy("give --csv a file"));
        }
        let table = self.read()?;
        if let Some(path) = &self.csv {
            table.write_csv(path, output::print)?;
        }
        if json {
            output::print_json(&document(&table))?;
        } else if !prints_csv {
            output::print(&show(&table))?;
        }
        Ok(Exit::Success)
    }

    fn read(&self) -> Result<Table> {
        if self.source == Path::new("-") {
            return self.of_feed(std::io::stdin().lock(), "standard input");
        }
        if archive::is_archive(&self.source) {
            return self.of_package();
        }
        let feed = || Some(self.source.join(FEED_NAME)).filter(|path| path.is_file());
        let path = match db::find_in(&self.source).or_else(feed) {
            Some(path) => path,
            None if self.source.is_dir() => {
                return Err(Error::input(format!(
                    "{} has neither {} nor {FEED_NAME}",
                    text::path(&self.source),
                    db::FILE_NAME
                ))
                .remedy("name the data folder of `judge serve`, or a CLICS event feed"));
            }
            None => self.source.clone(),
        };
        let unreadable = |cause| Error::unreadable(&path, &cause);
        let mut reader = BufReader::new(File::open(&path).map_err(unreadable)?);
        if !reader.fill_buf().map_err(unreadable)?.starts_with(b"SQLite format 3\0") {
            return self.of_feed(reader, &text::path(&path));
        }
        let ledger = Snapshot::read(&path)?.ledger;
        let view = View::new(
            &ledger,
            if self.public { Viewer::Public } else { Viewer::Jury },
            clock::now(),
        );
        if view.is_frozen() && !self.public {
            output::warn(&style::warning(
                "the board is frozen, and this shows the frozen results; --public leaves them out",
            ));
        }
        Ok(view.standings())
    }

    /// The feed at the top of a zipped package.
    fn of_package(&self) -> Result<Table> {
        let shown = text::path(&self.source);
        let mut archive = Archive::open(&self.source, shown.clone(), PACKAGE_LIMITS)?;
        let feeds = archive.entries().iter().filter(|own| own.parts().last() == Some(FEED_NAME));
        let feed = feeds.min_by_key(|entry| entry.parts().count()).cloned().ok_or_else(|| {
            Error::input(format!("{shown} has no {FEED_NAME}"))
                .remedy("name the package of a contest that has been held")
        })?;
        let reader = BufReader::new(archive.content(&feed)?.take(PACKAGE_LIMITS.bytes));
        self.of_feed(reader, &format!("{shown}/{FEED_NAME}"))
    }

    fn of_feed(&self, reader: impl BufRead, name: &str) -> Result<Table> {
        let feed = Feed::read(reader, name)?;
        if let Some(line) = feed.broken_off {
            output::warn(&style::warning(&format!(
                "{name}:{line}: the last event breaks off, and is left out"
            )));
        }
        Ok(feed.standings(self.public))
    }
}

fn document(table: &Table) -> serde_json::Value {
    let rows = table.rows.iter().map(|row| {
        let total = row.total(table.rules);
        let cells = table.problems.iter().zip(&row.cells).map(|(problem, cell)| {
            json!({
                "problem": problem.id, "label": problem.label, "judged": cell.judged, "pending": cell.pending,
                "solved": cell.solved.is_some(), "minute": cell.solved, "first": cell.is_first, "score": cell.score,
            })
        });
        json!({
            "rank": row.rank, "team": row.team.id, "name": row.team.name, "solved": total.solved,
            "penalty": total.penalty, "score": total.score, "problems": cells.collect::<Vec<_>>(),
        })
    });
    json!({"schema": SCHEMA, "scoring": table.rules.scoring, "rows": rows.collect::<Vec<_>>()})
}

/// `+` solved, `+2` after two rejections, `-2` unsolved, `?` pending, `*` first; or the score.
fn face(cell: &Cell, is_ioi: bool) -> (String, anstyle::Style) {
    let pending = if cell.pending > 0 { "?" } else { "" };
    let count = |count: u32| if count > 0 { count.to_string() } else { String::new() };
    let (text, style) = match cell.solved {
        _ if cell.judged == 0 => (if cell.pending > 0 { "" } else { "." }.into(), style::DIM),
        solved if is_ioi => {
            (cell.score.to_string(), if solved.is_some() { style::GOOD } else { style::WARY })
        }
        Some(_) => (
            format!("+{}{}", count(cell.judged - 1), if cell.is_first { "*" } else { "" }),
            style::GOOD,
        ),
        None => (format!("-{}", cell.judged), style::BAD),
    };
    (text + pending, style)
}

/// The name comes last, since the width of its characters on a terminal cannot be known.
fn show(table: &Table) -> String {
    let totals: &[&str] = if table.is_ioi() { &["Score"] } else { &["Solved", "Penalty"] };
    let labels = table.problems.iter().map(|problem| text::clip(problem.label.as_bytes(), 8));
    let heading = ["Rank"].iter().chain(totals).map(|word| word.to_string()).chain(labels);
    let mut lines = vec![(
        heading.map(|word| (word, style::BOLD)).collect::<Vec<_>>(),
        style::paint(style::BOLD, "Team"),
    )];
    for row in &table.rows {
        let total = row.total(table.rules);
        let totals = if table.is_ioi() {
            vec![total.score.to_string()]
        } else {
            vec![total.solved.to_string(), total.penalty.to_string()]
        };
        let figures = [row.rank.to_string()]
            .into_iter()
            .chain(totals)
            .map(|figure| (figure, anstyle::Style::new()));
        let cells = row.cells.iter().map(|cell| face(cell, table.is_ioi()));
        lines.push((
            figures.chain(cells).collect(),
            text::clip(row.team.name.as_bytes(), WIDEST_NAME),
        ));
    }
    let width = |column: usize| {
        lines.iter().map(|(cells, _)| cells[column].0.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..lines[0].0.len()).map(width).collect();
    let line = |(cells, name): &(Vec<(String, anstyle::Style)>, String)| {
        let cells = cells
            .iter()
            .zip(&widths)
            .map(|((text, paint), width)| style::paint(*paint, format!("{text:>width$}")) + "  ");
        cells.collect::<String>() + name + "\n"
    };
    lines.iter().map(line).collect()
}

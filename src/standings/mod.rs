//! `judge standings`

pub mod package;
pub mod source;

use std::path::{Path, PathBuf};

use clap::Args;
use judge_contest::combined::{self, ContestStandings};
use judge_contest::standings::{ProblemResult, Standings};
use judge_contest::visibility::{ContestView, Viewer};
use judge_contest::{clock, groups};
use judge_core::error::{Error, Result};
use judge_core::text;
use judge_server::db::Snapshot;
use judge_tools::report::json::SCHEMA;
use judge_tools::report::style;
use serde_json::json;

use self::source::Source;
use crate::exit::Exit;
use crate::{out_path, output, stored_contest};

const MAX_NAME_WIDTH: usize = 60;

#[derive(Args)]
pub struct StandingsArgs {
    /// A contest's or a site's data folder or backup, or a CLICS contest package or event feed (- for standard input)
    source: PathBuf,
    /// Write rank, team, name, solved, penalty and score to this file (- for standard output)
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Show only what the public may see: no frozen results
    #[arg(long)]
    public: bool,
    /// Which of a site's contests
    #[arg(long, value_name = "ID")]
    contest: Option<String>,
    /// A combined ranking of site.toml, which sums several contests
    #[arg(long, value_name = "ID", conflicts_with = "contest")]
    ranking: Option<String>,
    /// Rank only the teams of this group
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
}

impl StandingsArgs {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let prints_csv = self.csv.as_deref() == Some("-".as_ref());
        if json && prints_csv {
            return Err(Error::input("--json and `--csv -` both write to standard output")
                .remedy("give --csv a file"));
        }
        let (mut table, mut notices) = self.read()?;
        if let Some(wanted) = &self.group {
            table = of_group(&table, wanted)?;
        }
        table.rules.check_problems(&table.problems)?;
        let cells = table.rows.iter().flat_map(|row| &*row.cells);
        let pending: usize = cells.map(|cell| cell.pending as usize).sum();
        // The CSV does not show them.
        if pending > 0 && (!self.public || self.csv.is_some()) {
            let pending = text::count(pending, "submission");
            let cause = if self.public {
                "the verdict is frozen or missing"
            } else {
                "there is no verdict yet, or a judge error,"
            };
            notices.push(format!("the standings may change: {cause} for {pending}"));
        }
        output::warn_all(&notices);
        if let Some(path) = &self.csv {
            let (header, rows) = (&table.csv_header(), table.csv_rows());
            out_path::save_csv("standings", &[&self.source], path, header, rows)?;
        }
        if json {
            output::print_json(&to_json(&table, &notices))?;
        } else if !prints_csv {
            output::print(&render(&table))?;
        }
        Ok(Exit::Success)
    }

    /// Also returns notices about the data.
    fn read(&self) -> Result<(Standings, Vec<String>)> {
        let (named, id) = stored_contest::in_site(&self.source)?.unzip();
        let path = match source::open(named.as_ref().unwrap_or(&self.source))? {
            Source::Clics(..) if self.contest.is_some() => {
                return Err(
                    Error::input("CLICS data has only one contest").remedy("leave out --contest")
                );
            }
            Source::Clics(..) if self.ranking.is_some() => {
                return Err(Error::input("CLICS data has no combined ranking")
                    .remedy("name a site's folder, data or backup"));
            }
            Source::Clics(feed, notices) => return Ok((feed.standings(self.public), notices)),
            Source::Database(path) => path,
        };
        match &self.ranking {
            Some(id) => self.read_ranking(&path, id),
            None => self.read_contest(&path, self.contest.as_deref().or(id.as_deref())),
        }
    }

    fn read_ranking(&self, database: &Path, id: &str) -> Result<(Standings, Vec<String>)> {
        let catalog = Snapshot::catalog(database)?;
        let rankings = catalog.site().map(|site| site.rankings.clone()).unwrap_or_default();
        let ranking = rankings.get(id).ok_or_else(|| {
            let (path, id) = (text::path(database), text::clip(id.as_bytes(), 60));
            Error::input(format!("{path} holds no ranking `{id}`")).remedy(
                match rankings.is_empty() {
                    true => "add it to site.toml, and start the server again".into(),
                    false => format!(
                        "give --ranking one of {}",
                        text::list_first(rankings.keys(), 20, 40)
                    ),
                },
            )
        })?;
        let (mut tables, mut notices) = (Vec::new(), Vec::new());
        for id in &ranking.contests {
            let (table, own) = self.read_contest(database, Some(id))?;
            notices.extend(own.iter().map(|notice| format!("{id}: {notice}")));
            tables.push((id, table));
        }
        let contests =
            tables.iter().map(|(id, standings)| ContestStandings { id, name: id, standings });
        Ok((combined::combine(&Vec::from_iter(contests))?, notices))
    }

    fn read_contest(&self, database: &Path, id: Option<&str>) -> Result<(Standings, Vec<String>)> {
        let state = Snapshot::load_contest(database, id)?.state;
        let view = ContestView::new(
            &state,
            if self.public { Viewer::Scoreboard } else { Viewer::Jury },
            clock::now(),
        );
        let frozen = (view.is_frozen() && !self.public).then(|| {
            "the board is frozen, and this shows the frozen results; --public leaves them out"
                .into()
        });
        let running = (view.is_window_open() && self.public).then(|| {
            "each team has its own clock, so no result is public until everybody's time is over"
                .into()
        });
        Ok((view.standings(), Vec::from_iter(frozen.into_iter().chain(running))))
    }
}

fn of_group(table: &Standings, wanted: &str) -> Result<Standings> {
    let all = table.groups();
    let group = groups::find(&all, wanted).ok_or_else(|| {
        let names = text::list_first(all.iter().map(|group| &group.name), 20, 40);
        Error::input(format!("no team is in the group `{}`", text::clip(wanted.as_bytes(), 60)))
            .remedy(match all.is_empty() {
                true => "leave out --group, since these teams have no groups".into(),
                false => format!("give --group one of {names}"),
            })
    })?;
    Ok(table.of_group(group))
}

fn to_json(table: &Standings, notices: &[String]) -> serde_json::Value {
    let rows = table.rows.iter().map(|row| {
        let total = row.total(table.rules);
        let cells = table.problems.iter().zip(&*row.cells).enumerate().map(|(column, (problem, cell))| {
            let mut object = json!({
                "problem": problem.id, "label": problem.label, "judged": cell.judged, "pending": cell.pending,
                "solved": cell.solve_minute.is_some(), "minute": cell.solve_minute, "first": cell.is_first_to_solve, 
                "score": table.rules.shown_score(cell.score, cell.solve_minute.is_some()),
            });
            if let Some(part) = table.parts.iter().find(|part| part.columns.contains(&column)) {
                object["contest"] = json!(part.id);
            }
            object
        });
        json!({
            "rank": row.rank, "team": row.team.id, "name": row.team.name, "solved": total.solved,
            "penalty": total.penalty, "score": table.rules.shown_score(total.score, total.solved > 0),
            "organization": Some(&row.team.organization).filter(|name| !name.is_empty()),
            "groups": Vec::from_iter(row.team.groups.iter().map(|group| &group.name)),
            "problems": cells.collect::<Vec<_>>(),
        })
    });
    json!({"schema": SCHEMA, "scoring": table.rules.scoring, "rows": rows.collect::<Vec<_>>(), "notices": notices})
}

/// `+` solved, `+2` after two rejections, `-2` unsolved, `?` pending, `*` first; or the score.
fn cell_text(cell: &ProblemResult, table: &Standings) -> (String, anstyle::Style) {
    let pending = if cell.pending > 0 { "?" } else { "" };
    let count = |count: u32| if count > 0 { count.to_string() } else { String::new() };
    let (text, style) = match cell.solve_minute {
        _ if cell.judged == 0 => (if cell.pending > 0 { "" } else { "." }.into(), style::DIM),
        None if table.rules.lower_is_better => ("-".into(), style::BAD),
        solved if table.is_ioi() => {
            (cell.score.to_string(), if solved.is_some() { style::GOOD } else { style::WARN })
        }
        Some(_) => (
            format!("+{}{}", count(cell.judged - 1), if cell.is_first_to_solve { "*" } else { "" }),
            style::GOOD,
        ),
        None => (format!("-{}", cell.judged), style::BAD),
    };
    (text + pending, style)
}

/// The name comes last, since the width of its characters on a terminal cannot be known.
fn render(table: &Standings) -> String {
    let totals: &[&str] = if table.rules.lower_is_better {
        &["Solved", "Score"]
    } else if table.is_ioi() {
        &["Score"]
    } else {
        &["Solved", "Penalty"]
    };
    let labels = table.problems.iter().enumerate().map(|(column, problem)| {
        let label = text::clip(problem.label.as_bytes(), 8);
        // In a combined ranking, each contest has its own A.
        match table.parts.iter().find(|part| part.columns.contains(&column)) {
            Some(part) => format!("{}/{label}", part.id),
            None => label,
        }
    });
    let heading = ["Rank"].iter().chain(totals).map(|word| word.to_string()).chain(labels);
    let mut lines = vec![(
        heading.map(|word| (word, style::BOLD)).collect::<Vec<_>>(),
        style::paint(style::BOLD, "Team"),
    )];
    for row in &table.rows {
        let total = row.total(table.rules);
        let totals = if table.rules.lower_is_better {
            let score = table.rules.shown_score(total.score, total.solved > 0);
            vec![total.solved.to_string(), score.map_or("-".into(), |score| score.to_string())]
        } else if table.is_ioi() {
            vec![total.score.to_string()]
        } else {
            vec![total.solved.to_string(), total.penalty.to_string()]
        };
        let figures = [row.rank.to_string()]
            .into_iter()
            .chain(totals)
            .map(|figure| (figure, anstyle::Style::new()));
        let cells = row.cells.iter().map(|cell| cell_text(cell, table));
        lines.push((
            figures.chain(cells).collect(),
            text::clip(row.team.name.as_bytes(), MAX_NAME_WIDTH),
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

//! An audit on a terminal.

use std::collections::BTreeMap;

use anstyle::Style;

use super::Outcome;
use super::matrix::{Cell, Matrix, Row};
use crate::audit::Audit;
use crate::problem::Problem;
use crate::report::finding::Severity;
use crate::report::style::{self, BAD, BOLD, DIM, GOOD, HELP, WARY, paint};
use crate::sandbox::Tier;

/// A broken generator makes the same finding for each of its tests.
const SHOWN_OF_A_KIND: usize = 10;
/// Groups that would make the table wider go into another one below it.
const WIDEST: usize = 120;
const GAP: usize = 2;

type Column = Vec<(Style, String)>;

pub fn text(problem: &Problem, audit: &Audit, tier: Tier) -> String {
    let facts = paint(DIM, format!("· {}", super::facts(problem, tier)));
    let heading = format!("{} {facts}\n", paint(BOLD, &problem.name));
    let margins = super::margins(audit).into_iter().map(|line| line + "\n");
    let notices =
        audit.notices.iter().map(|notice| format!("{} {notice}\n", paint(HELP.bold(), "note:")));
    let reuse = super::reuse(audit).map(|line| paint(DIM, line) + "\n").unwrap_or_default();
    let parts = [
        heading,
        matrix(&Matrix::new(problem, audit)),
        margins.chain(notices).collect(),
        findings(audit),
        reuse + &summary(audit) + "\n",
    ];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

/// A line for each problem.
pub fn overview(outcomes: &[Outcome]) -> String {
    let width = outcomes.iter().map(|outcome| outcome.named.chars().count()).max().unwrap_or(0);
    let line = |Outcome { named, result }: &Outcome| {
        let state = match result {
            Ok((_, audit)) => summary(audit),
            Err(error) => format!("{} {}", paint(BAD.bold(), "not verified:"), error.message),
        };
        format!("{named:width$}  {state}\n")
    };
    format!("\n{}", String::from_iter(outcomes.iter().map(line)))
}

fn summary(audit: &Audit) -> String {
    let (worst, words) = super::summary(audit);
    let style = match worst {
        None => GOOD,
        Some(Severity::Warning) => WARY,
        Some(Severity::Error) => BAD,
    };
    paint(style.bold(), words)
}

fn findings(audit: &Audit) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    let mut shown = Vec::new();
    for finding in &audit.findings {
        let count = counts.entry(finding.code).or_default();
        *count += 1;
        if *count <= SHOWN_OF_A_KIND {
            shown.push(finding.show());
        }
    }
    for (code, count) in counts.into_iter().filter(|(_, count)| *count > SHOWN_OF_A_KIND) {
        shown.push(format!(
            "and {} more of the kind {code}; --json and --html list them all\n",
            count - SHOWN_OF_A_KIND
        ));
    }
    shown.join("\n")
}

fn matrix(matrix: &Matrix) -> String {
    if matrix.rows.is_empty() {
        return String::new();
    }
    let column = |title: &str, cell: &dyn Fn(&Row) -> (Style, String)| -> Column {
        [(DIM, title.to_owned())].into_iter().chain(matrix.rows.iter().map(cell)).collect()
    };
    let names = column("  solution", &|row| match row.is_as_expected {
        Some(true) => (Style::new(), format!("✓ {}", row.name)),
        Some(false) => (BAD.bold(), format!("✗ {}", row.name)),
        None => (WARY, format!("? {}", row.name)),
    });
    let groups = matrix
        .groups
        .iter()
        .enumerate()
        .map(|(index, name)| column(name, &|row| verdict(&row.cells[index])));
    let totals = [
        column("result", &|row| verdict(&row.result)),
        column("time", &|row| (Style::new(), row.time.clone())),
        column("memory", &|row| (Style::new(), row.memory.clone())),
    ];
    let mut tables = vec![vec![names.clone()]];
    for columns in groups.map(|group| vec![group]).chain([totals.into()]) {
        let last = tables.len() - 1;
        let total: usize =
            tables[last].iter().chain(&columns).map(|column| width(column) + GAP).sum();
        if total > WIDEST + GAP && tables[last].len() > 1 {
            tables.push([vec![names.clone()], columns].concat());
        } else {
            tables[last].extend(columns);
        }
    }
    Vec::from_iter(tables.iter().map(|columns| table(columns))).join("\n")
}

fn verdict(cell: &Cell) -> (Style, String) {
    match cell.verdict {
        Some(verdict) => {
            (style::of_verdict(verdict), format!("{verdict} {}", cell.detail).trim_end().into())
        }
        None => (DIM, "-".into()),
    }
}

fn width(column: &Column) -> usize {
    column.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0)
}

fn table(columns: &[Column]) -> String {
    let widths = Vec::from_iter(columns.iter().map(width));
    let line = |row: usize| {
        let cell = |(column, width): (&Column, &usize)| {
            let (style, text) = &column[row];
            paint(*style, text) + &" ".repeat(width + GAP - text.chars().count())
        };
        String::from_iter(columns.iter().zip(&widths).map(cell)).trim_end().to_owned() + "\n"
    };
    (0..columns[0].len()).map(line).collect()
}

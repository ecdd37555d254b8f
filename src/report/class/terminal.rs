//! The class as lines of text.

use std::fmt::Write;

use super::{ClassView, note};
use crate::class::{Effort, Grade};
use crate::report::style::{self, BOLD, DIM, paint};
use crate::text;

const WIDEST_NAMES: usize = 32;
const NAMED_TESTS: usize = 5;

impl ClassView<'_> {
    pub fn table(&self) -> String {
        let names = self.rows.iter().map(|row| row.student.name.chars().count());
        let name_width = names.max().unwrap_or(0).min(WIDEST_NAMES);
        let score_width = self.rows.iter().map(|row| self.score(row).len()).max().unwrap_or(0);
        let mut out = String::from("\n");
        for row in self.rows {
            let verdict = paint(style::of_verdict(row.verdict()), format!("{:3}", row.verdict()));
            let (name, score) = (&row.student.name, self.score(row));
            _ = write!(out, "  {name:name_width$}  {verdict} {score:>score_width$}");
            _ = match note(row).as_str() {
                "" => writeln!(out),
                note if row.outcome.is_err() => writeln!(out, "  {}", paint(style::WARY, note)),
                note => writeln!(out, "  {}", paint(DIM, note)),
            };
        }
        out + "\n"
    }

    /// The class's figures, what was reused, and whose grade changed.
    pub fn summary(&self) -> String {
        let figures = self.figures().into_iter().map(|(figure, label)| format!("{figure} {label}"));
        let figures = paint(BOLD, Vec::from_iter(figures).join(" · "));
        format!("{figures}\n{}{}", self.effort(), self.changed())
    }

    fn effort(&self) -> String {
        let Effort { reused, ran, tests_run } = Effort::of(self.rows);
        let all = text::count(reused + ran, "result");
        let on = match tests_run.len() {
            ..=NAMED_TESTS if tests_run.len() < self.problem.tests.len() => {
                format!(", on {}", Vec::from_iter(tests_run).join(", "))
            }
            _ => String::new(),
        };
        match (reused, ran) {
            (0, _) => String::new(),
            (_, 0) => format!("Reused {reused} of {all}; ran nothing.\n"),
            _ => format!("Reused {reused} of {all}; ran {ran}{on}.\n"),
        }
    }

    fn changed(&self) -> String {
        let changes = match self.changes {
            None => return String::new(),
            Some([]) => return "No grade changed since the last run.\n".into(),
            Some(changes) => changes,
        };
        let mut out =
            format!("{} changed since the last run:\n", text::count(changes.len(), "grade"));
        let shown = |Grade { verdict, score }| {
            format!("{} {score}", paint(style::of_verdict(verdict), verdict))
        };
        for change in changes {
            let before = change.before.map_or("no grade".into(), shown);
            _ = writeln!(out, "  {}: {before} → {}", change.student, shown(change.after));
        }
        out
    }
}

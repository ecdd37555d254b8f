//! A class's grades, for the terminal, spreadsheets, scripts and the browser.

mod data;
mod feedback;
mod overview;
mod terminal;

use crate::class::{Change, Row};
use crate::problem::Problem;
use crate::text;
use crate::units::Score;
use crate::verdict::Verdict;

pub struct ClassView<'a> {
    problem: &'a Problem,
    rows: &'a [Row],
    /// Absent on a first run.
    changes: Option<&'a [Change<'a>]>,
    /// Absent where the score has no bound.
    max_score: Option<Score>,
}

impl<'a> ClassView<'a> {
    pub fn new(problem: &'a Problem, rows: &'a [Row], changes: Option<&'a [Change]>) -> Self {
        Self { problem, rows, changes, max_score: problem.scoring.nodes[0].most }
    }

    /// `30/100`, or a dash where there is no grade.
    fn score(&self, row: &Row) -> String {
        match (row.grade(), self.max_score) {
            (None, _) => "-".into(),
            (Some(grade), None) => grade.score.to_string(),
            (Some(grade), Some(most)) => format!("{}/{most}", grade.score),
        }
    }

    /// Figures about the whole class, each with its label.
    fn figures(&self) -> Vec<(String, &'static str)> {
        let count = |counts: fn(&Row) -> bool| self.rows.iter().filter(|row| counts(row)).count();
        let students = if self.rows.len() == 1 { "student" } else { "students" };
        let mut figures = vec![
            (self.rows.len().to_string(), students),
            (count(Row::is_perfect).to_string(), "with the full score"),
        ];
        let scores: Vec<f64> =
            self.rows.iter().filter_map(|row| Some(row.grade()?.score.points())).collect();
        if !scores.is_empty() {
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            figures.push((((mean * 10.0).round() / 10.0).to_string(), "points on average"));
        }
        let troubles = [
            (count(Row::has_nothing_to_grade), "with nothing to grade"),
            (count(|row| row.grade().is_none()), "with a judge error"),
        ];
        let troubles = troubles.into_iter().filter(|(count, _)| *count > 0);
        figures.extend(troubles.map(|(count, label)| (count.to_string(), label)));
        figures
    }
}

/// The outcome in a few words.
fn headline(row: &Row) -> &'static str {
    match row.verdict() {
        _ if row.has_nothing_to_grade() => "nothing to grade",
        Verdict::Ac if !row.is_perfect() => "partly accepted",
        verdict => verdict.in_words(),
    }
}

/// One line for the teacher: what went wrong, and how the hand-in was read. It quotes no test.
fn note(row: &Row) -> String {
    let outcome = match (&row.outcome, row.failures().next()) {
        _ if row.verdict() == Verdict::Je => Some("judge error: not graded".into()),
        (Err(error), _) => Some(match &error.remedy {
            Some(remedy) => format!("{}; {remedy}", error.message),
            None => error.message.clone(),
        }),
        (Ok(judgement), _) if judgement.verdict == Verdict::Ce => {
            let mut lines = judgement.message.lines();
            let line = lines.clone().find(|line| line.to_lowercase().contains("error"));
            let line = line.or_else(|| lines.next()).unwrap_or_default().trim();
            Some(format!("does not compile: {}", text::clip(line.as_bytes(), 120)))
        }
        (Ok(_), Some(first)) => Some(match row.failures().count() - 1 {
            0 => format!("fails {}", first.name),
            more => format!("fails {} and {more} more", first.name),
        }),
        (Ok(_), None) => None,
    };
    Vec::from_iter(outcome.into_iter().chain(row.student.remarks.clone())).join("; ")
}

/// The class that colours a verdict on a page.
fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "good",
        Verdict::Wa => "bad",
        Verdict::Ce | Verdict::Je => "plain",
        Verdict::Tle | Verdict::Mle | Verdict::Ole | Verdict::Rte => "wary",
    }
}

fn tone_of_row(row: &Row) -> &'static str {
    if row.verdict().is_accepted() && !row.is_perfect() { "wary" } else { tone(row.verdict()) }
}

//! A judgement as a contestant reads it.

use std::fmt::Write;

use super::style::{self, BOLD, DIM, indent, paint};
use crate::compare::{DiffLine, Side};
use crate::grade::{Dialogue, GroupResult, Judgement, Speaker, TestResult};
use crate::problem::Problem;
use crate::sandbox::Tier;
use crate::verdict::Verdict;
use crate::{text, units};

const COMPILER_LINES: usize = 40;
const LISTED_FAILURES: usize = 20;

pub struct RunView<'a> {
    pub problem: &'a Problem,
    /// Only some tests were selected, so a score would mislead.
    pub partial: bool,
    /// Show every recorded dialogue, not only the failing one.
    pub transcripts: bool,
}

impl RunView<'_> {
    pub fn heading(&self, tests: usize, tier: Tier) -> String {
        let limits = &self.problem.limits;
        let facts = format!(
            "{} · {} · {} · sandbox: {tier}",
            text::count(tests, "test"),
            units::time(limits.time),
            units::size(limits.memory)
        );
        format!("{} {}\n", paint(BOLD, &self.problem.name), paint(DIM, format!("· {facts}")))
    }

    /// `rerun` gives the command that runs one test again.
    pub fn judgement(
        &self,
        judgement: &Judgement,
        language: &str,
        rerun: impl Fn(&str) -> String,
    ) -> String {
        let mut out = format!(
            "\n{} {}\n",
            paint(BOLD, &judgement.source),
            paint(DIM, format!("({language})"))
        );
        match judgement.verdict {
            Verdict::Ce => {
                out += &indent(&text::excerpt(judgement.message.as_bytes(), COMPILER_LINES, 400), 2)
            }
            _ if judgement.tests.is_empty() => {}
            _ => out += &self.groups(judgement),
        }
        let mut failures = judgement.tests.iter().filter(|test| !test.verdict.is_accepted());
        let first = failures.next();
        for test in judgement
            .tests
            .iter()
            .filter(|test| self.transcripts && first.is_none_or(|first| first.name != test.name))
        {
            if let Some(dialogue) = &test.dialogue {
                _ = write!(out, "\n  {}\n{}", paint(BOLD, &test.name), dialogue_lines(dialogue));
            }
        }
        if let Some(first) = first {
            out += &failure(first, &rerun(&first.name));
            out += &other_failures(&failures.collect::<Vec<_>>());
        }
        let gap = if first.is_some() || self.transcripts { "\n" } else { "" };
        out + gap + &self.summary(judgement)
    }

    fn groups(&self, judgement: &Judgement) -> String {
        let name_width =
            judgement.groups.iter().map(|group| group.name.chars().count()).max().unwrap_or(0);
        let count = |group: &GroupResult| format!("{}/{}", group.passed, group.tests);
        let count_width =
            judgement.groups.iter().map(|group| count(group).len()).max().unwrap_or(0);
        let row = |group: &GroupResult| {
            let verdict = group.verdict.map_or(paint(DIM, "-  "), |verdict| {
                paint(style::of_verdict(verdict), format!("{verdict:3}"))
            });
            let mut row = format!(
                "  {verdict} {:name_width$}  {:>count_width$} passed",
                group.name,
                count(group)
            );
            if let Some(points) = group.max_score.filter(|_| !self.partial) {
                _ = write!(row, " · {}/{points} points", group.score);
            }
            match &group.blocked_by {
                Some(required) => row += &paint(DIM, format!(" · requires {required}")),
                None if group.verdict.is_none() => row += &paint(DIM, " · skipped"),
                None => {}
            }
            row + "\n"
        };
        judgement.groups.iter().map(row).collect()
    }

    fn summary(&self, judgement: &Judgement) -> String {
        let verdict = judgement.verdict;
        let is_partial = verdict.is_accepted() && !judgement.is_perfect();
        let (colour, words) = if is_partial {
            (style::WARY.bold(), "partly accepted")
        } else {
            (style::of_verdict(verdict), verdict.in_words())
        };
        let mut parts = vec![paint(colour, format!("{verdict} {words}"))];
        if self.problem.has_points() && !self.partial && verdict != Verdict::Je {
            let bound = (!judgement.is_unbounded).then(|| format!("/{}", judgement.max_score));
            parts.push(format!("{}{} points", judgement.score, bound.unwrap_or_default()));
        }
        let (tests, limits) = (&judgement.tests, &self.problem.limits);
        if let Some((cpu, memory)) =
            tests.iter().map(|test| test.cpu).max().zip(tests.iter().map(|test| test.memory).max())
        {
            parts.push(format!("time {} of {}", units::time(cpu), units::time(limits.time)));
            parts.push(format!("memory {} of {}", units::size(memory), units::size(limits.memory)));
        }
        parts.join(" · ") + "\n"
    }
}

fn failure(test: &TestResult, rerun: &str) -> String {
    evidence(test) + &format!("  {} {rerun}\n", paint(DIM, "rerun:"))
}

/// What went wrong on a test.
pub fn evidence(test: &TestResult) -> String {
    let (first, rest) = test.message.split_once('\n').unwrap_or((&test.message, ""));
    let again = if test.runs > 1 { paint(DIM, " (run again alone)") } else { String::new() };
    let verdict = paint(style::of_verdict(test.verdict), test.verdict);
    let mut out = format!(
        "\n  {verdict} on {}: {first}{again}\n{}",
        paint(BOLD, &test.name),
        indent(rest, 4)
    );
    let mut section = |title: &str, body: &Option<String>| match body.as_deref() {
        None => {}
        Some("") => _ = writeln!(out, "  {}", paint(DIM, format!("{title}: empty"))),
        Some(body) => _ = write!(out, "  {}\n{}", paint(DIM, format!("{title}:")), indent(body, 4)),
    };
    section(if test.dialogue.is_some() { "the interactor's input" } else { "input" }, &test.input);
    section("output", &test.output);
    section("stderr", &test.stderr);
    out += &diff(&test.diff);
    out += &test.dialogue.as_ref().map(dialogue_lines).unwrap_or_default();
    if let Some(hint) = &test.hint {
        _ = writeln!(out, "  {} {hint}", paint(style::HELP, "hint:"));
    }
    out
}

fn other_failures(tests: &[&TestResult]) -> String {
    let mut out = String::from(if tests.is_empty() { "" } else { "\n" });
    for test in tests.iter().take(LISTED_FAILURES) {
        let reason = text::clip(test.message.lines().next().unwrap_or_default().as_bytes(), 100);
        _ = writeln!(
            out,
            "  {} on {}: {reason}",
            paint(style::of_verdict(test.verdict), test.verdict),
            test.name
        );
    }
    if let Some(more @ 1..) = tests.len().checked_sub(LISTED_FAILURES) {
        _ = writeln!(out, "  {}", paint(DIM, format!("and {more} more; --json lists them all")));
    }
    out
}

fn diff(lines: &[DiffLine]) -> String {
    let Some(width) = lines.iter().map(|line| line.number.to_string().len()).max() else {
        return String::new();
    };
    let mut out = format!("  {}\n", paint(DIM, "diff (- expected, + output):"));
    for DiffLine { side, number, text } in lines {
        let line = match side {
            Side::Both => format!("  {text}"),
            Side::Expected => paint(style::GOOD, format!("- {text}")),
            Side::Output => paint(style::BAD, format!("+ {text}")),
        };
        _ = writeln!(out, "    {} {line}", paint(DIM, format!("{number:width$}")));
    }
    out
}

fn dialogue_lines(dialogue: &Dialogue) -> String {
    let source = if dialogue.is_rerun { " of a rerun" } else { "" };
    let mut out =
        format!("  {}\n", paint(DIM, format!("dialogue{source} (< interactor, > solution):")));
    if dialogue.omitted > 0 {
        _ = writeln!(
            out,
            "    {}",
            paint(DIM, format!("… {}", text::count(dialogue.omitted, "earlier line")))
        );
    }
    if dialogue.lines.is_empty() {
        _ = writeln!(out, "    {}", paint(DIM, "neither side said anything"));
    }
    for line in &dialogue.lines {
        _ = match line.from {
            Speaker::Interactor => {
                writeln!(out, "    {}", paint(style::HELP, format!("< {}", line.text)))
            }
            Speaker::Solution => writeln!(out, "    > {}", line.text),
        };
    }
    out
}

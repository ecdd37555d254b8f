//! A judgement as terminal text.

use std::fmt::Write;

use judge_core::compare::{DiffLine, Side};
use judge_core::language::Language;
use judge_core::problem::Problem;
use judge_core::verdict::Verdict;
use judge_core::{outputs, text, units};
use judge_engine::grade::{GroupResult, Judgement, Speaker, TestResult, Transcript};
use judge_engine::program::Source;
use judge_sandbox::Tier;

use super::style;
use super::style::{BOLD, DIM, indent, paint};
use crate::stress::{Diagnosis, parse_report};

const MAX_COMPILER_LINES: usize = 40;
const MAX_LISTED_FAILURES: usize = 20;
const SHADOW_BYTES_TITLE: &str = "Shadow bytes around the buggy address:\n";

pub struct RunView<'a> {
    pub problem: &'a Problem,
    /// Only some tests were selected, so a score would mislead.
    pub partial: bool,
    /// Show every recorded transcript, not only the failing one.
    pub transcripts: bool,
}

impl RunView<'_> {
    pub fn heading(&self, tests: usize, tier: Tier) -> String {
        let details = details_line(self.problem, tests, tier);
        format!("{} {}\n", paint(BOLD, &self.problem.name), paint(DIM, format!("· {details}")))
    }

    /// `debugged` is the source, under `--debug`. `rerun` gives the command that runs one test again.
    pub fn judgement(
        &self,
        judgement: &Judgement,
        language: &Language,
        debugged: Option<&Source>,
        rerun: impl Fn(&str) -> String,
    ) -> String {
        let mut out = format!("\n{}", source_line(judgement, language, debugged.is_some()));
        for notice in &judgement.notices {
            _ = writeln!(out, "  {}", paint(style::WARN, notice));
        }
        match judgement.verdict {
            Verdict::Ce => out += &compile_error(judgement),
            _ if judgement.tests.is_empty() => {}
            _ => out += &self.groups(judgement),
        }
        let mut failures =
            judgement.tests.iter().filter(|test| !test.verdict.is_accepted() && !test.is_missing);
        let first = failures.next();
        let before_details = out.len();
        for test in &judgement.tests {
            if first.is_none_or(|first| first.name != test.name) {
                out += &self.recorded(test, debugged);
            }
        }
        if let Some(first) = first {
            out += &diagnosed_failure(first, sanitizer_lines(first, debugged));
            _ = writeln!(out, "  {} {}", paint(DIM, "rerun:"), rerun(&first.name));
            out += &other_failures(&failures.collect::<Vec<_>>());
        }
        let gap = if out.len() > before_details || self.transcripts { "\n" } else { "" };
        out + gap + &self.summary(judgement, debugged.is_some())
    }

    /// What `--transcript` and `--debug` show of every test.
    fn recorded(&self, test: &TestResult, debugged: Option<&Source>) -> String {
        let transcript = test.transcript.as_ref().filter(|_| self.transcripts);
        let mut body = transcript.map(transcript_lines).unwrap_or_default();
        if debugged.is_some() {
            body += &stderr_section(test);
            body += &sanitizer_lines(test, debugged).unwrap_or_default();
        }
        if body.is_empty() { body } else { format!("\n  {}\n{body}", paint(BOLD, &test.name)) }
    }

    fn groups(&self, judgement: &Judgement) -> String {
        let name_width =
            judgement.groups.iter().map(|group| group.name.chars().count()).max().unwrap_or(0);
        let count = |group: &GroupResult| format!("{}/{}", group.passed, group.tests);
        let count_width =
            judgement.groups.iter().map(|group| count(group).len()).max().unwrap_or(0);
        let row = |group: &GroupResult| {
            let verdict = group.verdict.map_or(paint(DIM, "-  "), |verdict| {
                paint(style::for_verdict(verdict), format!("{verdict:3}"))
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

    fn summary(&self, judgement: &Judgement, is_debug: bool) -> String {
        let verdict = judgement.verdict;
        let is_partial = verdict.is_accepted() && !judgement.has_full_score();
        let (colour, words) = if is_partial {
            (style::WARN.bold(), "partly accepted")
        } else {
            (style::for_verdict(verdict), verdict.in_words())
        };
        let mut parts = vec![paint(colour, format!("{verdict} {words}"))];
        let objective = self.problem.objective;
        let has_score = self.problem.has_points() && objective.gives_score(verdict);
        if has_score && !self.partial && verdict != Verdict::Je {
            let bound = judgement.max_score.map(|it| format!("/{it}")).unwrap_or_default();
            let aim = if objective.is_min() { " (lower is better)" } else { "" };
            parts.push(format!("{}{bound} points{aim}", judgement.score));
        }
        parts.extend(usage_parts(self.problem, judgement, is_debug));
        let reused = judgement.tests.iter().filter(|test| test.reused).count();
        let runs = text::count(judgement.tests.len(), "run");
        parts.extend((reused > 0).then(|| paint(DIM, format!("reused {reused} of {runs}"))));
        parts.join(" · ") + "\n"
    }
}

pub(super) fn source_line(judgement: &Judgement, language: &Language, is_debug: bool) -> String {
    let mode = match &language.debug {
        _ if !is_debug => String::new(),
        Some(mode) => format!(" with {}", text::clip(mode.checks.as_bytes(), 100)),
        None => ", which has no debug mode".into(),
    };
    let language = paint(DIM, format!("({}{mode})", language.name));
    format!("{} {language}\n", paint(BOLD, &judgement.source))
}

pub(super) fn compile_error(judgement: &Judgement) -> String {
    indent(&text::excerpt(judgement.message.as_bytes(), MAX_COMPILER_LINES, 400), 2)
        + &judgement.remedy.as_deref().map(hint_line).unwrap_or_default()
}

/// The most time and memory that a test took, for the last line.
pub(super) fn usage_parts(problem: &Problem, judgement: &Judgement, is_debug: bool) -> Vec<String> {
    let (tests, limits) = (&judgement.tests, problem.limits_for(&judgement.language));
    let mut parts = Vec::new();
    if let Some((cpu, memory)) =
        tests.iter().map(|test| test.cpu).max().zip(tests.iter().map(|test| test.memory).max())
        && judgement.language != outputs::LANGUAGE_ID
    {
        parts.push(format!("time {} of {}", units::time(cpu), units::time(limits.time)));
        parts.push(format!("memory {} of {}", units::size(memory), units::size(limits.memory)));
        parts.extend(is_debug.then(|| paint(style::WARN, "debug limits")));
    }
    parts
}

/// The faulty line, if a debug build of the source failed the test and names one.
pub(super) fn sanitizer_lines(test: &TestResult, debugged: Option<&Source>) -> Option<String> {
    let stderr = test.stderr.as_ref().filter(|_| !test.verdict.is_accepted())?;
    parse_report(stderr, debugged?).as_ref().map(diagnosis_lines)
}

pub(super) fn diagnosis_lines(Diagnosis { file, line, message, code }: &Diagnosis) -> String {
    let (label, place) = (paint(style::HELP, "sanitizer:"), paint(BOLD, format!("{file}:{line}")));
    format!("  {label} {place}: {message}\n{}", indent(code.as_deref().unwrap_or_default(), 4))
}

/// What a report's heading says after the problem's name.
pub(super) fn details_line(problem: &Problem, tests: usize, tier: Tier) -> String {
    let (time, memory) = (problem.describe_time_limits(), units::size(problem.limits.memory));
    let limits =
        if problem.is_output_only() { "output-only".into() } else { format!("{time} · {memory}") };
    let aim = if problem.objective.is_min() { " · lower scores are better" } else { "" };
    format!("{} · {limits}{aim} · sandbox: {tier}", text::count(tests, "test"))
}

/// What went wrong on a test. A sanitizer's finding replaces the hint, which is a guess.
pub(super) fn diagnosed_failure(test: &TestResult, diagnosis: Option<String>) -> String {
    let message = test.full_message();
    let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
    let again = if test.runs > 1 { paint(DIM, " (run again alone)") } else { String::new() };
    let verdict = paint(style::for_verdict(test.verdict), test.verdict);
    let mut out = format!(
        "\n  {verdict} on {}: {first}{again}\n{}",
        paint(BOLD, &test.name),
        indent(rest, 4)
    );
    let input = if test.transcript.is_some() { "the interactor's input" } else { "input" };
    out += &section(input, &test.input);
    if test.diff.is_empty() {
        out += &section("output", &test.output);
    }
    out += &stderr_section(test);
    out += &diff(&test.diff);
    out += &test.transcript.as_ref().map(transcript_lines).unwrap_or_default();
    out + &diagnosis.or(test.hint.as_deref().map(hint_line)).unwrap_or_default()
}

/// Leaves out AddressSanitizer's table of shadow bytes, which is a third of its report.
pub(super) fn stderr_section(test: &TestResult) -> String {
    let shorten = |stderr: &String| {
        let Some((before, table)) = stderr.split_once(SHADOW_BYTES_TITLE) else {
            return stderr.clone();
        };
        let is_row = |line: &&str| line.starts_with("  0x") || line.starts_with("=>0x");
        String::from_iter(
            [before].into_iter().chain(table.split_inclusive('\n').skip_while(is_row)),
        )
    };
    section("stderr", &test.stderr.as_ref().map(shorten))
}

fn section(title: &str, body: &Option<String>) -> String {
    match body.as_deref() {
        None => String::new(),
        Some("") => format!("  {}\n", paint(DIM, format!("{title}: empty"))),
        Some(body) => format!("  {}\n{}", paint(DIM, format!("{title}:")), indent(body, 4)),
    }
}

pub(super) fn hint_line(hint: &str) -> String {
    format!("  {} {hint}\n", paint(style::HELP, "hint:"))
}

fn other_failures(tests: &[&TestResult]) -> String {
    let mut out = String::from(if tests.is_empty() { "" } else { "\n" });
    for test in tests.iter().take(MAX_LISTED_FAILURES) {
        let reason = text::clip(test.message.lines().next().unwrap_or_default().as_bytes(), 100);
        _ = writeln!(
            out,
            "  {} on {}: {reason}",
            paint(style::for_verdict(test.verdict), test.verdict),
            test.name
        );
    }
    if let Some(more @ 1..) = tests.len().checked_sub(MAX_LISTED_FAILURES) {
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

fn transcript_lines(transcript: &Transcript) -> String {
    let source = if transcript.is_rerun { " of a rerun" } else { "" };
    let mut out =
        format!("  {}\n", paint(DIM, format!("dialogue{source} (< interactor, > solution):")));
    if transcript.omitted > 0 {
        _ = writeln!(
            out,
            "    {}",
            paint(DIM, format!("… {}", text::count(transcript.omitted, "earlier line")))
        );
    }
    if transcript.lines.is_empty() {
        _ = writeln!(out, "    {}", paint(DIM, "neither side said anything"));
    }
    for line in &transcript.lines {
        _ = match line.from {
            Speaker::Interactor => {
                writeln!(out, "    {}", paint(style::HELP, format!("< {}", line.text)))
            }
            Speaker::Solution => writeln!(out, "    > {}", line.text),
        };
    }
    out
}

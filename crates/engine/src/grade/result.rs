//! The results of tests and groups. Every text here is bounded and safe to print.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use judge_core::compare::DiffLine;
use judge_core::error::with_remedy;
use judge_core::problem::Test;
use judge_core::text;
use judge_core::units::Score;
use judge_core::verdict::Verdict;
use judge_sandbox::{Termination, Usage};
use serde::{Deserialize, Serialize};

use super::rules::Decision;
use super::transcript::Transcript;
use crate::program::Credit;

pub const EXCERPT_BYTES: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct ExcerptSize {
    lines: usize,
    width: usize,
    /// Of a longer stderr, this many of the lines are its last, where runtimes say why they failed.
    last_lines: usize,
}

impl ExcerptSize {
    pub const SHORT: Self = Self { lines: 10, width: 100, last_lines: 0 };
    pub const LONG: Self = Self { lines: 100, width: 500, last_lines: 60 };

    /// `start` has at most the first [`EXCERPT_BYTES`] of a longer text.
    fn cut(self, start: &[u8]) -> String {
        let excerpt = text::excerpt(start, self.lines, self.width);
        let is_cut = start.len() == EXCERPT_BYTES && !excerpt.ends_with('…');
        if is_cut { excerpt + "…" } else { excerpt }
    }

    fn cut_stderr(self, stderr: &[u8]) -> String {
        let stderr = stderr.trim_ascii();
        let breaks = Vec::from_iter(memchr::memchr_iter(b'\n', stderr));
        if breaks.len() < self.lines || self.last_lines == 0 {
            return text::excerpt(stderr, self.lines, self.width);
        }
        let start = text::excerpt(stderr, self.lines - self.last_lines, self.width);
        let end = &stderr[breaks[breaks.len() - self.last_lines] + 1..];
        format!("{start}\n{}", text::excerpt(end, self.last_lines, self.width))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    /// Absent when the group was not run to a conclusion.
    pub verdict: Option<Verdict>,
    pub score: Score,
    pub max_score: Option<Score>,
    pub passed: usize,
    pub tests: usize,
    /// A required group that failed.
    pub blocked_by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    pub group: usize,
    pub verdict: Verdict,
    pub credit: Credit,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub message: String,
    /// What to do about a judge error.
    pub remedy: Option<String>,
    /// A judge error that no program of the jury's caused.
    #[serde(default)]
    pub is_machine_fault: bool,
    pub hint: Option<String>,
    /// 2 when a result just over the time limit was checked by running it alone.
    pub runs: u32,
    pub is_just_over: bool,
    /// Absent if a signal ended the program.
    pub exit_code: Option<i32>,
    /// Known for a failed batch test only.
    pub has_no_output: bool,
    /// An output-only submission has no file for it.
    pub is_missing: bool,
    /// It comes from an earlier run under the same conditions.
    pub reused: bool,
    pub input: Option<String>,
    pub output: Option<String>,
    pub stderr: Option<String>,
    /// All that was captured of a failed run's stderr. Not safe to print.
    #[serde(skip)]
    pub raw_stderr: Vec<u8>,
    pub diff: Vec<DiffLine>,
    pub transcript: Option<Transcript>,
    /// Of a failed batch test, if `GradeOptions::kept_output_bytes` asks for it.
    pub kept_output: Option<KeptOutput>,
}

/// A program's output as it was printed, so not safe to print.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptOutput {
    /// All of it, if that fits.
    pub start: Vec<u8>,
    pub size: u64,
}

impl TestResult {
    /// Each further test might cost a whole time limit.
    pub fn is_slow_failure(&self) -> bool {
        matches!(self.verdict, Verdict::Tle | Verdict::Mle)
    }

    pub(super) fn new(test: &Test) -> Self {
        Self {
            name: test.name.clone(),
            group: test.group,
            verdict: Verdict::Ac,
            credit: Credit::Full,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: 0,
            message: String::new(),
            remedy: None,
            is_machine_fault: false,
            hint: None,
            runs: 1,
            is_just_over: false,
            exit_code: None,
            has_no_output: false,
            is_missing: false,
            reused: false,
            input: None,
            output: None,
            stderr: None,
            raw_stderr: Vec::new(),
            diff: Vec::new(),
            transcript: None,
            kept_output: None,
        }
    }

    /// The message and its remedy, as they are printed.
    pub fn full_message(&self) -> String {
        with_remedy(&self.message, &self.remedy)
    }

    /// It ended just over the time limit, and stands only after a second run.
    pub(super) fn needs_rerun(&self) -> bool {
        self.is_just_over && self.runs == 1
    }

    pub(super) fn with_usage(self, usage: &Usage) -> Self {
        let exit_code = match usage.termination {
            Termination::Exit(code) => Some(code),
            Termination::Signal(_) => None,
        };
        Self { cpu: usage.cpu, wall: usage.wall, memory: usage.memory, exit_code, ..self }
    }

    pub(super) fn with_decision(self, decision: Decision) -> Self {
        let Decision { verdict, credit, message, remedy, is_machine_fault, hint, diff, .. } =
            decision;
        Self { verdict, credit, message, remedy, is_machine_fault, hint, diff, ..self }
    }

    pub(super) fn set_input_excerpt(&mut self, path: &Path) {
        let mut start = Vec::new();
        _ = std::fs::File::open(path)
            .and_then(|file| file.take(EXCERPT_BYTES as u64).read_to_end(&mut start));
        let ExcerptSize { lines, width, .. } = ExcerptSize::SHORT;
        self.input = Some(text::excerpt_with_cr(&start, lines, width));
        if matches!(self.verdict, Verdict::Wa | Verdict::Rte) && self.hint.is_none() {
            self.hint = invisible_bytes_hint(&start).map(String::from);
        }
    }

    pub(super) fn set_output_excerpt(&mut self, start: &[u8], size: ExcerptSize) {
        self.output = Some(size.cut(start));
    }

    pub(super) fn set_stderr(&mut self, stderr: Vec<u8>, size: ExcerptSize) {
        self.stderr = Some(size.cut_stderr(&stderr)).filter(|shown| !shown.is_empty());
        self.raw_stderr = stderr;
    }
}

fn invisible_bytes_hint(input: &[u8]) -> Option<&'static str> {
    match input {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(
            "the input starts with the byte-order mark of UTF-16, and programs get it unconverted",
        ),
        [0xef, 0xbb, 0xbf, ..] => {
            Some("the input starts with a byte-order mark, which programs get too")
        }
        _ if input.windows(2).any(|pair| pair == b"\r\n") => {
            Some("the input's lines end in CRLF, and programs get the CR too")
        }
        _ => None,
    }
}

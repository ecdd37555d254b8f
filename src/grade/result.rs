//! What grading found. Every text here is bounded and safe to print.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dialogue::Dialogue;
use super::plan::Plan;
use super::rules::Decision;
use super::score::{self, Tally};
use crate::compare::DiffLine;
use crate::problem::Test;
use crate::program::{Credit, Source};
use crate::sandbox::Usage;
use crate::text;
use crate::units::Score;
use crate::verdict::Verdict;

const SHOWN_LINES: usize = 10;
const SHOWN_WIDTH: usize = 100;
pub const SHOWN_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub source: String,
    pub language: String,
    pub verdict: Verdict,
    pub score: Score,
    /// Where the score has no bound, the score itself.
    pub max_score: Score,
    #[serde(default)]
    pub is_unbounded: bool,
    /// The first failing test's message, the compiler's, or the cause of a judge error.
    pub message: String,
    pub groups: Vec<GroupResult>,
    /// In test order, without those that were not run.
    pub tests: Vec<TestResult>,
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
    pub hint: Option<String>,
    /// 2 when a result just over the time limit was checked by running it alone.
    pub runs: u32,
    pub is_just_over: bool,
    /// It comes from an earlier run under the same conditions.
    pub reused: bool,
    pub input: Option<String>,
    pub output: Option<String>,
    pub stderr: Option<String>,
    /// All that was captured of a failed run's stderr. Not safe to print.
    #[serde(skip)]
    pub raw_stderr: Vec<u8>,
    pub diff: Vec<DiffLine>,
    pub dialogue: Option<Dialogue>,
}

impl Judgement {
    pub(super) fn new(source: &Source, tally: Tally, tests: Vec<TestResult>) -> Self {
        let failures = || tests.iter().filter(|test| !test.verdict.is_accepted());
        let failure = failures().find(|test| test.verdict == tally.verdict).or(failures().next());
        let message = failure.map(|test| test.message.clone()).unwrap_or_default();
        Self {
            source: source.name.clone(),
            language: source.language.id.clone(),
            verdict: if tally.fault.is_some() { Verdict::Je } else { tally.verdict },
            score: tally.score,
            max_score: tally.max_score.unwrap_or(tally.score),
            is_unbounded: tally.max_score.is_none(),
            message: tally.fault.map_or(message, |fault| fault.to_string()),
            groups: tally.groups,
            tests,
        }
    }

    /// For a source that never reached the tests.
    pub(super) fn unjudged(
        plan: &Plan,
        source: &Source,
        verdict: Verdict,
        message: String,
    ) -> Self {
        let none = vec![None; plan.tests.len()];
        let tally = score::tally(plan, &none, &mut |_, _| Ok((verdict, 0.0)));
        Self { verdict, message, ..Self::new(source, tally, Vec::new()) }
    }

    pub fn is_perfect(&self) -> bool {
        self.verdict.is_accepted() && self.score >= self.max_score
    }

    /// Even after an earlier failure, a judge error leaves the score in doubt.
    pub fn has_judge_error(&self) -> bool {
        self.verdict == Verdict::Je || self.tests.iter().any(|test| test.verdict == Verdict::Je)
    }
}

impl TestResult {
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
            hint: None,
            runs: 1,
            is_just_over: false,
            reused: false,
            input: None,
            output: None,
            stderr: None,
            raw_stderr: Vec::new(),
            diff: Vec::new(),
            dialogue: None,
        }
    }

    pub(super) fn measured(self, usage: &Usage) -> Self {
        Self { cpu: usage.cpu, wall: usage.wall, memory: usage.memory, ..self }
    }

    pub(super) fn decided(self, decision: Decision) -> Self {
        let Decision { verdict, credit, message, hint, diff, .. } = decision;
        Self { verdict, credit, message, hint, diff, ..self }
    }

    pub(super) fn show_input(&mut self, path: &Path) {
        let mut start = Vec::new();
        _ = std::fs::File::open(path)
            .and_then(|file| file.take(SHOWN_BYTES as u64).read_to_end(&mut start));
        self.input = Some(shown(&start));
    }

    pub(super) fn show_output(&mut self, start: &[u8]) {
        self.output = Some(shown(start));
    }

    pub(super) fn show_stderr(&mut self, start: &[u8]) {
        self.raw_stderr = start.to_vec();
        self.stderr = Some(shown(start.trim_ascii_start())).filter(|shown| !shown.is_empty());
    }
}

fn shown(start: &[u8]) -> String {
    text::excerpt(start, SHOWN_LINES, SHOWN_WIDTH)
}

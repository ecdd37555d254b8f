//! The JSON documents. Their keys are a promise: add to them, and never rename or remove one.

use serde::Serialize;

use super::finding::Finding;
use crate::error::Error;
use crate::grade::{Dialogue, GroupResult, Judgement, TestResult};
use crate::problem::Problem;
use crate::sandbox::{Sandbox, Tier};
use crate::units::{self, Score};
use crate::verdict::Verdict;

pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Report<'a> {
    schema: u32,
    problem: &'a str,
    sandbox: Tier,
    cgroup: bool,
    submissions: Vec<Submission<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<&'a [Finding]>,
}

#[derive(Serialize)]
struct Submission<'a> {
    source: &'a str,
    language: &'a str,
    verdict: Verdict,
    score: Score,
    /// Null where the score has no bound.
    max_score: Option<Score>,
    message: &'a str,
    groups: &'a [GroupResult],
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    verdict: Verdict,
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    message: &'a str,
    runs: u32,
    reused: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transcript: Option<&'a Dialogue>,
}

impl<'a> Report<'a> {
    pub fn new(
        problem: &'a Problem,
        sandbox: &Sandbox,
        judgements: &'a [Judgement],
        findings: Option<&'a [Finding]>,
    ) -> Self {
        let submissions = judgements.iter().map(Submission::from).collect();
        Self {
            schema: SCHEMA,
            problem: &problem.id,
            sandbox: sandbox.tier(),
            cgroup: sandbox.cgroup().is_ok(),
            submissions,
            findings,
        }
    }
}

impl<'a> From<&'a Judgement> for Submission<'a> {
    fn from(judgement: &'a Judgement) -> Self {
        let Judgement {
            source, language, verdict, score, max_score, message, groups, tests, ..
        } = judgement;
        let tests = tests.iter().map(Test::from).collect();
        Self {
            source,
            language,
            verdict: *verdict,
            score: *score,
            max_score: (!judgement.is_unbounded).then_some(*max_score),
            message,
            groups,
            tests,
        }
    }
}

impl<'a> From<&'a TestResult> for Test<'a> {
    fn from(test: &'a TestResult) -> Self {
        Self {
            name: &test.name,
            verdict: test.verdict,
            cpu_ms: units::milliseconds(test.cpu),
            wall_ms: units::milliseconds(test.wall),
            memory_kib: test.memory / 1024,
            message: &test.message,
            runs: test.runs,
            reused: test.reused,
            hint: test.hint.as_deref(),
            stderr: test.stderr.as_deref(),
            transcript: test.dialogue.as_ref(),
        }
    }
}

pub fn of_error(error: &Error) -> impl Serialize {
    serde_json::json!({"schema": SCHEMA, "error": {"message": error.message, "detail": error.detail, "remedy": error.remedy}})
}

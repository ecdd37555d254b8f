//! The details of a judging. This is a stored format, so it shares no shape with the grader's types.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::clock::Millis;
use super::records::{Outcome, Run};
use super::standings::Scoring;
use crate::compare::Side;
use crate::grade::{Judgement, Speaker, TestResult};
use crate::problem::Problem;
use crate::units::{self, Score};
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// The compiler's message, or the cause of a judge error.
    pub message: String,
    pub subtasks: Vec<Subtask>,
    /// In test order, without those that were not run.
    pub tests: Vec<TestReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subtask {
    pub name: String,
    pub score: Score,
    pub max_score: Score,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestReport {
    pub name: String,
    /// The test's number in its problem, from 1.
    pub ordinal: Option<u32>,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub memory_kib: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exhibits: Vec<Exhibit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exhibit {
    pub kind: ExhibitKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExhibitKind {
    Message,
    Hint,
    Input,
    /// What the interactor was told, which the solution never sees.
    InteractorInput,
    Output,
    /// Each line starts with `-` (expected), `+` (printed) or a space.
    Diff,
    /// Each line starts with `<` (read by the solution) or `>` (written by it).
    Dialogue,
    Stderr,
}

impl Report {
    pub fn new(judgement: &Judgement, problem: &Problem) -> Self {
        let subtasks = judgement.groups.iter().filter_map(|group| {
            let max_score = group.max_score.filter(|&points| points > Score::ZERO)?;
            Some(Subtask { name: group.name.clone(), score: group.score, max_score })
        });
        let failure = judgement.tests.iter().find(|test| test.verdict == Verdict::Je);
        let ordinals: HashMap<&String, u32> =
            problem.tests.iter().map(|test| &test.name).zip(1..).collect();
        let tests = judgement.tests.iter().map(|test| TestReport {
            ordinal: ordinals.get(&test.name).copied(),
            ..TestReport::new(test, problem)
        });
        Self {
            message: match failure {
                Some(test) => format!("{}: {}", test.name, test.message),
                None if judgement.tests.is_empty() => judgement.message.clone(),
                None => String::new(),
            },
            subtasks: subtasks.collect(),
            tests: tests.collect(),
        }
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = Run> {
        self.tests.iter().filter_map(|test| {
            let cpu_ms = test.cpu_ms.round() as u32;
            Some(Run { ordinal: test.ordinal?, verdict: test.verdict, cpu_ms })
        })
    }
}

impl TestReport {
    fn new(test: &TestResult, problem: &Problem) -> Self {
        let diff = test.diff.iter().map(|line| {
            let sign = match line.side {
                Side::Both => ' ',
                Side::Expected => '-',
                Side::Output => '+',
            };
            format!("{sign}{:>4} | {}\n", line.number, line.text)
        });
        let dialogue = test.dialogue.as_ref().map(|dialogue| {
            let lines = dialogue.lines.iter().map(|line| {
                format!(
                    "{} {}\n",
                    if line.from == Speaker::Solution { '>' } else { '<' },
                    line.text
                )
            });
            let omitted = (dialogue.omitted > 0)
                .then(|| format!("… {} earlier\n", crate::text::count(dialogue.omitted, "line")));
            omitted.into_iter().chain(lines).collect()
        });
        let input = if problem.is_interactive() {
            ExhibitKind::InteractorInput
        } else {
            ExhibitKind::Input
        };
        let exhibits = [
            (ExhibitKind::Message, Some(test.message.clone())),
            (ExhibitKind::Hint, test.hint.clone()),
            (input, test.input.clone()),
            (ExhibitKind::Output, test.output.clone()),
            (ExhibitKind::Diff, Some(diff.collect())),
            (ExhibitKind::Dialogue, dialogue),
            (ExhibitKind::Stderr, test.stderr.clone()),
        ];
        let exhibits = exhibits.into_iter().filter_map(|(kind, text)| {
            Some(Exhibit { kind, text: text.filter(|text: &String| !text.is_empty())? })
        });
        Self {
            name: test.name.clone(),
            ordinal: None,
            verdict: test.verdict,
            cpu_ms: units::milliseconds(test.cpu),
            memory_kib: test.memory / 1024,
            exhibits: exhibits.collect(),
        }
    }
}

impl Outcome {
    /// A judge error, and the base of any other outcome.
    pub fn failed(worker: &str, started: Millis, ended: Millis) -> Self {
        Self {
            verdict: Verdict::Je,
            score: Score::ZERO,
            max_score: Score::ZERO,
            subtasks: BTreeMap::new(),
            started,
            ended,
            worker: worker.into(),
        }
    }

    pub fn graded(self, judgement: &Judgement, report: &Report, scoring: Scoring) -> Self {
        if judgement.has_judge_error() {
            return self;
        }
        let is_short = judgement.verdict.is_accepted() && !judgement.is_perfect();
        let adds_up = report.subtasks.iter().map(|part| part.score).sum::<Score>()
            == judgement.score
            && report.subtasks.iter().map(|part| part.max_score).sum::<Score>()
                == judgement.max_score;
        let subtasks = report.subtasks.iter().filter(|_| adds_up && scoring == Scoring::Ioi);
        Self {
            // Under ICPC rules, part of the credit is none.
            verdict: if is_short && scoring == Scoring::Icpc {
                Verdict::Wa
            } else {
                judgement.verdict
            },
            score: judgement.score,
            max_score: judgement.max_score,
            subtasks: subtasks.map(|part| (part.name.clone(), part.score)).collect(),
            ..self
        }
    }
}

//! Grading a class: finding each student's program in what a learning platform exports, and judging them all.

mod choose;
mod gather;
mod handin;
mod history;
mod listing;
mod platforms;
mod roster;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use handin::{HandIn, collect};
pub use history::{Change, Grade, History};

use crate::error::{Error, Fault};
use crate::grade::{self, Judgement, TestResult};
use crate::language::{Language, Languages};
use crate::problem::{Problem, Test};
use crate::program::Engine;
use crate::testset::Observer;
use crate::text;
use crate::units::Score;
use crate::verdict::Verdict;

/// How to find students and their programs.
pub struct Rules<'a> {
    pub languages: &'a Languages,
    /// The only language that counts.
    pub language: Option<&'a Arc<Language>>,
    /// What the file that starts the program must be called.
    pub file: Option<&'a glob::Pattern>,
    /// The problem's id, which marks its program among several.
    pub problem: &'a str,
    /// Read no platform's marks in names.
    pub plain_names: bool,
}

impl Rules<'_> {
    fn is_source(&self, name: &Path) -> bool {
        let mut all = self.languages.all().iter();
        all.any(|language| language.claims(name) || language.accompanies(name))
    }

    /// Whether the pattern, if there is one, matches the end of this path.
    fn allows(&self, path: &str) -> bool {
        let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
        let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]);
        self.file.is_none_or(|pattern| ends.any(|end| pattern.matches_with(end, options)))
    }
}

/// All its text is safe to print.
pub struct Student {
    /// No other student's is the same.
    pub name: String,
    /// The platform's, or empty.
    pub id: String,
    /// The file or folder that was graded, as the platform named it.
    pub source: String,
    /// What the teacher should know of how the hand-in was read.
    pub remarks: Vec<String>,
}

pub struct Row {
    pub student: Student,
    /// Or why nothing could be graded.
    pub outcome: Result<Judgement, Error>,
}

impl Row {
    /// Having nothing to compile counts as a compile error.
    pub fn verdict(&self) -> Verdict {
        match &self.outcome {
            Ok(judgement) if judgement.has_judge_error() => Verdict::Je,
            Ok(judgement) => judgement.verdict,
            Err(error) if error.fault == Fault::Input => Verdict::Ce,
            Err(_) => Verdict::Je,
        }
    }

    /// Absent after a judge error, which must never pass for a student's zero.
    pub fn grade(&self) -> Option<Grade> {
        let score = self.outcome.as_ref().map_or(Score::ZERO, |judgement| judgement.score);
        Some(Grade { verdict: self.verdict(), score }).filter(|grade| grade.verdict != Verdict::Je)
    }

    pub fn is_perfect(&self) -> bool {
        self.grade().is_some() && self.outcome.as_ref().is_ok_and(Judgement::is_perfect)
    }

    pub fn has_nothing_to_grade(&self) -> bool {
        self.outcome.is_err() && self.grade().is_some()
    }

    pub fn tests(&self) -> &[TestResult] {
        self.outcome.as_ref().map_or(&[], |judgement| &judgement.tests)
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.tests().iter().filter(|test| !test.verdict.is_accepted())
    }

    /// The cause of its judge error.
    pub fn judge_error(&self) -> Option<String> {
        let test = self.tests().iter().find(|test| test.verdict == Verdict::Je);
        (self.verdict() == Verdict::Je).then(|| match (&self.outcome, test) {
            (_, Some(test)) => test.message.clone(),
            (Ok(judgement), _) => judgement.message.clone(),
            (Err(error), _) => error.to_string(),
        })
    }
}

/// How much of the work an earlier run had done.
pub struct Effort<'a> {
    pub reused: usize,
    pub ran: usize,
    pub tests_run: BTreeSet<&'a str>,
}

impl<'a> Effort<'a> {
    pub fn of(rows: &'a [Row]) -> Self {
        let (reused, ran): (Vec<_>, Vec<_>) =
            rows.iter().flat_map(Row::tests).partition(|test| test.reused);
        let tests_run = ran.iter().map(|test| test.name.as_str()).collect();
        Self { reused: reused.len(), ran: ran.len(), tests_run }
    }
}

/// A row for each hand-in, in the same order.
pub fn grade(
    engine: &Engine,
    problem: &Problem,
    hand_ins: Vec<HandIn>,
    options: grade::Options,
    observe: Observer,
) -> Vec<Row> {
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let mut sources = Vec::new();
    let students: Vec<_> = (hand_ins.into_iter())
        .map(|HandIn { student, program }| (student, program.map(|source| sources.push(source))))
        .collect();
    let mut judgements =
        grade::grade(engine, problem, &tests, &sources, options, observe).into_iter();
    let mut next = |()| judgements.next().expect("each source has a judgement");
    students
        .into_iter()
        .map(|(student, queued)| Row { student, outcome: queued.map(&mut next) })
        .collect()
}

/// The first few names, safe to print, and how many more there are.
pub fn listed<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> String {
    text::first_few(names, most, 100)
}

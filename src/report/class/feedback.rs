//! The page that a student gets. What it may not show never reaches its template.

use std::collections::HashMap;

use askama::Template;

use super::{ClassView, headline, tone, tone_of_row};
use crate::class::Row;
use crate::compare::Side;
use crate::grade::{GroupResult, Speaker, TestResult};
use crate::problem::Test;
use crate::units;
use crate::verdict::Verdict;

/// Failures whose details are unfolded when the page opens.
const UNFOLDED: usize = 2;

#[derive(Template)]
#[template(path = "class/feedback.html")]
pub struct Feedback<'a> {
    problem: &'a str,
    student: &'a str,
    limits: String,
    headline: &'a str,
    tone: &'a str,
    score: Option<String>,
    remarks: &'a [String],
    /// Why there are no results.
    excuse: Option<&'a str>,
    compiler: Option<&'a str>,
    groups: Vec<Group<'a>>,
    hides_failures: bool,
}

struct Group<'a> {
    result: &'a GroupResult,
    points: Option<String>,
    /// A mark for each test that was run.
    marks: Vec<Mark>,
    failures: Vec<Failure<'a>>,
}

struct Mark {
    label: String,
    verdict: Verdict,
    tone: &'static str,
}

struct Failure<'a> {
    test: &'a TestResult,
    is_unfolded: bool,
    texts: Vec<(&'static str, &'a str)>,
    /// Lines with their classes, under a title.
    listings: Vec<(&'static str, Vec<(&'static str, String)>)>,
}

impl<'a> Feedback<'a> {
    pub fn new(view: &'a ClassView, row: &'a Row, reveal: bool) -> Self {
        let problem = view.problem;
        let tests: HashMap<&str, &Test> =
            problem.tests.iter().map(|test| (test.name.as_str(), test)).collect();
        let is_shown = |result: &TestResult| {
            reveal || tests.get(result.name.as_str()).is_some_and(|test| problem.is_sample(test))
        };
        let judgement = row.outcome.as_ref().ok().filter(|_| row.grade().is_some());
        let judged = judgement.filter(|judgement| !judgement.tests.is_empty());
        let mut shown_failures = 0;
        let group = |result: &'a GroupResult| {
            let own =
                row.tests().iter().filter(|test| problem.groups[test.group].name == result.name);
            // Even a hidden test's name can give it away.
            let mark = |(index, test): (usize, &TestResult)| Mark {
                label: if is_shown(test) {
                    test.name.clone()
                } else {
                    format!("test {}", index + 1)
                },
                verdict: test.verdict,
                tone: tone(test.verdict),
            };
            let failed = own.clone().filter(|test| !test.verdict.is_accepted() && is_shown(test));
            let failure = |test| {
                shown_failures += 1;
                Failure::new(test, shown_failures <= UNFOLDED)
            };
            Group {
                result,
                points: result.max_score.map(|most| format!("{}/{most}", result.score)),
                marks: own.enumerate().map(mark).collect(),
                failures: failed.map(failure).collect(),
            }
        };
        let excuse = match &row.outcome {
            _ if row.grade().is_none() => {
                Some("the judge failed, through no fault of yours, so there is no grade yet")
            }
            Err(error) => Some(error.message.as_str()),
            Ok(_) => None,
        };
        let limits = &problem.limits;
        Self {
            problem: &problem.name,
            student: &row.student.name,
            limits: format!("{} and {}", units::time(limits.time), units::size(limits.memory)),
            headline: headline(row),
            tone: tone_of_row(row),
            score: row.grade().map(|_| view.score(row)),
            remarks: &row.student.remarks,
            excuse,
            compiler: (judgement.filter(|judgement| judgement.verdict == Verdict::Ce))
                .map(|judgement| judgement.message.as_str()),
            groups: judged.iter().flat_map(|judgement| &judgement.groups).map(group).collect(),
            hides_failures: judged.is_some() && !row.failures().all(is_shown),
        }
    }
}

impl<'a> Failure<'a> {
    fn new(test: &'a TestResult, is_unfolded: bool) -> Self {
        let texts =
            [("Input", &test.input), ("Your output", &test.output), ("Error output", &test.stderr)];
        let texts = texts.into_iter().filter_map(|(title, text)| Some((title, text.as_deref()?)));
        let diff = test.diff.iter().map(|line| {
            let (class, sign) = match line.side {
                Side::Both => ("", ' '),
                Side::Expected => ("good", '-'),
                Side::Output => ("bad", '+'),
            };
            (class, format!("{:>4} {sign} {}", line.number, line.text))
        });
        let lines = test.dialogue.iter().flat_map(|dialogue| &dialogue.lines);
        let dialogue = lines.map(|line| match line.from {
            Speaker::Interactor => ("plain", format!("< {}", line.text)),
            Speaker::Solution => ("", format!("> {}", line.text)),
        });
        let mut listings = vec![
            ("Difference (- expected, + yours)", Vec::from_iter(diff)),
            ("End of the dialogue (< judge, > you)", Vec::from_iter(dialogue)),
        ];
        listings.retain(|(_, lines)| !lines.is_empty());
        Self { test, is_unfolded, texts: texts.collect(), listings }
    }
}

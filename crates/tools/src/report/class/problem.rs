//! The class's results on one problem, in the words that every report uses.

use std::collections::HashSet;

use judge_core::problem::{Answer, Disclosure, Input, Problem, Test};
use judge_core::text;
use judge_core::units::Score;
use judge_core::verdict::Verdict;
use judge_formats::statement::samples;

use crate::class::{ProblemResults, StudentResult};

pub const NOT_HANDED_IN: &str = "not handed in";

pub struct ProblemView<'a> {
    pub graded: &'a ProblemResults<'a>,
    pub problem: &'a Problem,
    pub results: &'a [StudentResult],
    /// Absent where the score has no bound.
    pub max_score: Option<Score>,
    /// The tests that a student's page may show.
    pub public_tests: HashSet<&'a str>,
}

impl<'a> ProblemView<'a> {
    pub fn new(graded: &'a ProblemResults<'a>) -> Self {
        let ProblemResults { problem, results, .. } = graded;
        let max_score = problem.scoring.nodes[0].max_score;
        Self { graded, problem, results, max_score, public_tests: public_tests(problem) }
    }

    /// What a member earned towards the assignment, as `6/20`.
    pub fn points(&self, member: usize) -> String {
        let points = self.graded.points(member).filter(|_| self.results[member].is_handed_in());
        points.map_or("-".into(), |points| out_of(points, self.graded.weight.points))
    }

    /// A group's score. In an assignment it is scaled as the problem's is, if that has a maximum.
    pub fn share(&self, score: Score, max_score: Score, is_alone: bool) -> Option<String> {
        if is_alone {
            return Some(format!("{score}/{max_score}"));
        }
        let [score, max_score] = [score, max_score].map(|it| self.graded.weight.earned(it, false));
        self.max_score.map(|_| out_of(score, max_score))
    }

    /// `30/100`, or a dash where there is no score.
    pub fn score(&self, row: &StudentResult) -> String {
        match (row.grade().and_then(|grade| grade.score), self.max_score) {
            (None, _) => "-".into(),
            (Some(score), None) => score.to_string(),
            (Some(score), Some(max_score)) => format!("{score}/{max_score}"),
        }
    }

    /// Statistics of the whole class, each with its label.
    pub fn statistics(&self, is_alone: bool) -> Vec<(String, &'static str)> {
        let count = |counts: fn(&StudentResult) -> bool| {
            self.results.iter().filter(|row| counts(row)).count()
        };
        let students = if self.results.len() == 1 { "student" } else { "students" };
        let full = if self.max_score.is_some() { "with the full score" } else { "accepted" };
        let mut statistics = vec![
            (self.results.len().to_string(), students),
            (count(StudentResult::has_full_score).to_string(), full),
        ];
        let handed_in = self.results.iter().enumerate().filter(|(_, row)| row.is_handed_in());
        let scores = Vec::from_iter(handed_in.filter_map(|(member, row)| {
            if is_alone { row.grade()?.score } else { self.graded.points(member) }
        }));
        if !scores.is_empty() {
            let label = if is_alone && self.problem.objective.is_min() {
                "points on average, of those accepted (lower is better)"
            } else {
                "points on average"
            };
            statistics.push((mean(&scores), label));
        }
        let ungraded = [
            (count(StudentResult::has_nothing_to_grade), "with nothing to grade"),
            (count(|row| !row.is_handed_in()), NOT_HANDED_IN),
            (count(|row| row.verdict() == Verdict::Je), "with a judge error"),
        ];
        let ungraded = ungraded.into_iter().filter(|(count, _)| *count > 0);
        statistics.extend(ungraded.map(|(count, label)| (count.to_string(), label)));
        statistics
    }
}

/// The samples, without those whose own files are secret because others stand in for them.
fn public_tests(problem: &Problem) -> HashSet<&str> {
    let samples = samples::read(problem, problem).unwrap_or_default();
    let is_public = |test: &&Test| {
        let Some(overrides) = problem.sample_overrides.get(&test.name) else { return true };
        let sample = samples.iter().find(|sample| sample.name == test.name);
        match sample.and_then(|sample| sample.disclosure) {
            Some(Disclosure::All) => true,
            Some(Disclosure::Run) => problem.is_interactive(),
            // What is generated cannot be compared here, and its stand-in is usually a copy.
            _ => {
                !overrides.is_withheld
                    && !matches!((&test.input, &test.answer), (Input::File(_), Answer::File(_)))
            }
        }
    };
    let tests = problem.tests.iter().filter(|test| problem.is_sample(test));
    tests.filter(is_public).map(|test| test.name.as_str()).collect()
}

pub fn mean(scores: &[Score]) -> String {
    let mean = scores.iter().copied().sum::<Score>().points() / scores.len() as f64;
    ((mean * 10.0).round() / 10.0).to_string()
}

/// To the two decimals that gradebooks have.
pub fn rounded(score: Score) -> Score {
    score.rounded(2)
}

pub fn out_of(score: Score, max_score: Score) -> String {
    format!("{}/{}", rounded(score), rounded(max_score))
}

/// `WA`, or `None` for what was not handed in.
pub fn verdict(row: &StudentResult) -> Option<Verdict> {
    row.is_handed_in().then(|| row.verdict())
}

/// The outcome in a few words.
pub fn headline(row: &StudentResult) -> &'static str {
    match row.verdict() {
        _ if !row.is_handed_in() => NOT_HANDED_IN,
        _ if row.has_nothing_to_grade() => "nothing to grade",
        Verdict::Ac if !row.has_full_score() => "partly accepted",
        _ if row.fails_at_no_cost() => "full score, but not every test passed",
        verdict => verdict.in_words(),
    }
}

/// One line for the teacher: what went wrong, and how the hand-in was read. It quotes no test.
pub fn note(row: &StudentResult) -> String {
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
    let hint = row.outcome.as_ref().ok().and_then(|judgement| judgement.source_hint.clone());
    let cost = if row.fails_at_no_cost() { ", which costs no points" } else { "" };
    let not_run = Some(row.tests_not_run()).filter(|tests| *tests > 0);
    let parts = (outcome.map(|outcome| outcome + cost).into_iter().chain(hint))
        .chain(not_run.map(|tests| format!("{} not run", text::count(tests, "test"))));
    Vec::from_iter(parts.chain(row.student.remarks.clone())).join("; ")
}

/// The CSS class that colours a verdict.
pub fn verdict_class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "good",
        Verdict::Wa => "bad",
        Verdict::Ce | Verdict::Je => "plain",
        Verdict::Tle | Verdict::Mle | Verdict::Ole | Verdict::Rte => "warn",
    }
}

pub fn result_class(row: &StudentResult) -> &'static str {
    if row.fails_at_no_cost() || (row.verdict().is_accepted() && !row.has_full_score()) {
        "warn"
    } else {
        verdict_class(row.verdict())
    }
}

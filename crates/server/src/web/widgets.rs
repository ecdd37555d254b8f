//! Small pieces of HTML that several pages show.

use askama::Template;
use judge_contest::balloon::Balloon;
use judge_contest::clock::{self, Millis};
use judge_contest::records::{ContestProblem, JudgingResult, Submission, SubmissionKind};
use judge_contest::visibility::ContestView;
use judge_core::text;
use judge_core::units::Score;
use judge_core::verdict::Verdict;

/// A time, in the server's time zone. The script rewrites it in the browser's.
#[derive(Clone, Copy, Template)]
#[template(
    ext = "html",
    source = r#"<time data-at="{{ self.0 }}">{{ clock::format_local_time(*self.0) }}</time>"#
)]
pub struct Time(pub Millis);

/// A problem's label, on its balloon's colour.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<span class="label c{{ balloon.palette_index }}">{{ text }}</span>"#
)]
pub struct Label {
    text: String,
    balloon: Balloon,
}

impl Label {
    /// A problem that is no longer in the contest is labelled with its id.
    pub fn new(problems: &[ContestProblem], id: &str) -> Self {
        match problems.iter().find(|problem| problem.id == id) {
            Some(problem) => Self { text: problem.label.clone(), balloon: problem.balloon.clone() },
            None => Self { text: id.into(), balloon: Balloon::default() },
        }
    }

    pub fn colour_name(&self) -> &str {
        &self.balloon.name
    }
}

/// A verdict in words, with a symbol that says what its colour does.
#[derive(PartialEq, Template)]
#[template(ext = "html", source = r#"<span class="badge {{ class }}">{{ text }}</span>"#)]
pub struct Badge {
    class: &'static str,
    text: String,
}

impl Badge {
    pub fn from_verdict(verdict: Verdict) -> Self {
        let (class, symbol) = match verdict {
            Verdict::Ac => ("solved", '✓'),
            Verdict::Ce | Verdict::Je => ("partial", '!'),
            _ => ("failed", '✗'),
        };
        let (first, rest) = verdict.in_words().split_at(1);
        Self { class, text: format!("{symbol} {}{rest}", first.to_uppercase()) }
    }

    pub fn from_result(result: Option<&JudgingResult>, shows_score: bool) -> Self {
        let Some(result) = result else {
            return Self { class: "pending", text: "? Pending".into() };
        };
        let badge = Self::from_verdict(result.verdict);
        if !shows_score || matches!(result.verdict, Verdict::Ce | Verdict::Je) {
            return badge;
        }
        let score = match result.max_score {
            Some(max_score) => format!("{} / {}", points(result.score), points(max_score)),
            // Where lower is better, a rejection's 0 would look like the best score.
            None if result.score == Score::ZERO && !result.is_solve() => return badge,
            None => format!("{} points", points(result.score)),
        };
        if result.is_solve() || result.score == Score::ZERO {
            return Self { text: format!("{}, {score}", badge.text), ..badge };
        }
        Self { class: "partial", text: format!("Partly right, {score}") }
    }

    /// For the points on a problem or a subtask, which several submissions may have earned.
    pub fn from_points(score: Score, max_score: Option<Score>, is_solved: bool) -> Self {
        let (class, symbol) = match is_solved {
            true => ("solved", "✓ "),
            false if score > Score::ZERO => ("partial", ""),
            false => ("failed", "✗ "),
        };
        let bound = max_score.map_or(" points".into(), |max| format!(" / {}", points(max)));
        Self { class, text: format!("{symbol}{}{bound}", points(score)) }
    }

    /// For a trial run, where a verdict that accepts is no solve.
    pub fn from_trial(verdict: Verdict, has_own_input: bool) -> Self {
        let text = if has_own_input { "Ran to its end" } else { "✓ Samples pass" };
        match verdict.is_accepted() {
            true => Self { class: "neutral", text: text.into() },
            false => Self::from_verdict(verdict),
        }
    }

    pub fn from_submission(view: ContestView, submission: &Submission) -> Self {
        match view.result(submission) {
            Some(result) if submission.kind == SubmissionKind::Trial => {
                Self::from_trial(result.verdict, submission.has_own_input)
            }
            result => {
                let result = result.map(|result| view.scaled_result(submission, result));
                Self::from_result(result.as_ref(), view.is_ioi())
            }
        }
    }
}

/// A submission's result, with why it lost points and why it is not on the board.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{{ badge|safe }}{% for tag in tags %} <span class="tag">{{ tag }}</span>{% endfor %}"#
)]
pub struct SubmissionResult {
    badge: Badge,
    tags: Vec<String>,
}

impl SubmissionResult {
    pub fn new(view: ContestView, submission: &Submission) -> Self {
        let is_partial = |result: &&JudgingResult| {
            view.is_ioi() && result.score > Score::ZERO && !result.verdict.is_accepted()
        };
        let failure = view.result(submission).filter(is_partial).map(|it| it.verdict.in_words());
        let remark = match submission.kind {
            _ if view.is_counted(submission) => Some("counts"),
            _ if view.is_scored(submission) => None,
            _ if submission.ignored => Some("ignored"),
            SubmissionKind::Contest => Some("not counted"),
            _ if view.counts_virtually(submission) => Some("virtual"),
            SubmissionKind::Practice => Some("practice"),
            SubmissionKind::Trial => Some("trial run"),
        };
        let failure = failure.filter(|_| submission.kind != SubmissionKind::Trial);
        let days = Some(view.days_late(submission)).filter(|days| *days > 0);
        let late = days.zip(view.assignment()).map(|(days, rules)| {
            let cost = rules.late.penalty_percent(days);
            format!("{} late, −{cost}%", text::count(days as usize, "day"))
        });
        let tags =
            failure.map(String::from).into_iter().chain(late).chain(remark.map(String::from));
        let tags = tags.collect();
        Self { badge: Badge::from_submission(view, submission), tags }
    }
}

/// To two decimals at most.
pub fn points(score: Score) -> String {
    score.rounded(2).to_string()
}

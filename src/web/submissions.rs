//! Submitting, and looking at submissions.

use askama::Template;

use super::board::points;
use super::layout::{Label, Moment, Pager, sentence};
use super::visit::{Reply, Visit, download, redirect, shown_again};
use crate::contest::clock::{self, Phase};
use crate::contest::edit::Draft;
use crate::contest::records::{Judging, Outcome, Purpose, SourceFile, Submission};
use crate::contest::refusal::{Granted, Ground, no_such};
use crate::contest::report::{Exhibit, ExhibitKind, Report};
use crate::contest::visibility::View;
use crate::units::{self, Score};
use crate::verdict::Verdict;

/// A verdict in words, with a sign that says what its colour does.
#[derive(PartialEq, Template)]
#[template(ext = "html", source = r#"<span class="badge {{ class }}">{{ text }}</span>"#)]
pub struct Badge {
    class: &'static str,
    text: String,
}

impl Badge {
    pub fn of_verdict(verdict: Verdict) -> Self {
        let (class, sign) = match verdict {
            Verdict::Ac => ("solved", '✓'),
            Verdict::Ce | Verdict::Je => ("partial", '!'),
            _ => ("failed", '✗'),
        };
        let (first, rest) = verdict.in_words().split_at(1);
        Self { class, text: format!("{sign} {}{rest}", first.to_uppercase()) }
    }

    pub fn of(outcome: Option<&Outcome>, shows_score: bool) -> Self {
        let Some(outcome) = outcome else {
            return Self { class: "pending", text: "? Pending".into() };
        };
        let badge = Self::of_verdict(outcome.verdict);
        if !shows_score || matches!(outcome.verdict, Verdict::Ce | Verdict::Je) {
            return badge;
        }
        let score = format!("{} / {}", points(outcome.score), points(outcome.max_score));
        if outcome.is_solve() || outcome.score == Score::ZERO {
            return Self { text: format!("{}, {score}", badge.text), ..badge };
        }
        Self { class: "partial", text: format!("Partly right, {score}") }
    }

    pub fn of_submission(view: View, submission: &Submission) -> Self {
        let (outcome, is_trial) = (view.outcome(submission), submission.purpose == Purpose::Trial);
        if is_trial && outcome.is_some_and(|outcome| outcome.verdict.is_accepted()) {
            return Self { class: "neutral", text: "✓ Samples pass".into() };
        }
        Self::of(outcome, view.is_ioi() && !is_trial)
    }
}

/// Why a submission is not on the board, if it is not.
fn remark(submission: &Submission) -> Option<&'static str> {
    match submission.purpose {
        _ if submission.ignored => Some("ignored"),
        Purpose::Contest => None,
        Purpose::Practice => Some("practice"),
        Purpose::Trial => Some("trial run"),
    }
}

fn language_name<'a>(view: View<'a>, submission: &'a Submission) -> &'a str {
    let language = view.languages().iter().find(|language| language.id == submission.language);
    language.map_or(&submission.language, |language| &language.name)
}

#[derive(Template)]
#[template(path = "web/listing.html")]
pub struct Listing<'a> {
    view: View<'a>,
    rows: Vec<&'a Submission>,
    names_teams: bool,
}

impl<'a> Listing<'a> {
    pub fn own(view: View<'a>, rows: Vec<&'a Submission>) -> Self {
        Self { view, rows, names_teams: false }
    }

    pub fn of_all(view: View<'a>, rows: Vec<&'a Submission>) -> Self {
        Self { view, rows, names_teams: true }
    }
}

#[derive(Template)]
#[template(path = "web/submit_form.html")]
pub struct SubmitForm<'a> {
    visit: &'a Visit,
    view: View<'a>,
    /// On a problem's own page there is no choice.
    problem: Option<&'a str>,
    error: Option<String>,
}

impl<'a> SubmitForm<'a> {
    pub fn new(
        visit: &'a Visit,
        view: View<'a>,
        problem: Option<&'a str>,
        error: Option<&str>,
    ) -> Self {
        Self { visit, view, problem, error: error.map(sentence) }
    }
}

fn form_page(visit: &Visit, error: Option<&str>) -> Reply {
    let form = visit.view(|view| SubmitForm::new(visit, view, None, error).render())?;
    visit.page("Submit", &format!("<h1>Submit</h1>{form}"))
}

pub fn form(visit: &Visit) -> Reply {
    form_page(visit, None)
}

pub fn submit(visit: &Visit) -> Reply {
    let author = visit.author()?;
    match draft(visit).and_then(|draft| visit.app.submit(author, author, draft)) {
        Ok(submission) => redirect(&format!("/submissions/{}", submission.id)),
        // The pasted source comes back with the form, so that it is not lost.
        Err(refusal) => shown_again(&refusal, form_page(visit, Some(&refusal.message))),
    }
}

fn draft(visit: &Visit) -> Granted<Draft> {
    let (fields, mut files) = (&visit.fields, visit.fields.files.clone());
    let language = fields.text("language");
    if fields.given("source").is_some() {
        Ground::Invalid
            .unless(files.is_empty(), "Choose a file or paste the program, not both.")?;
        let known = visit.app.engine.languages.by_id(language);
        let known = known
            .map_err(|_| Ground::Invalid.because("Choose the language of the pasted program."))?;
        // A browser ends each line of a text box with CRLF.
        let content = fields.text("source").replace("\r\n", "\n").into();
        files.push(SourceFile { name: format!("main.{}", known.extensions[0]), content });
    }
    Ok(Draft {
        problem: fields.text("problem").into(),
        language: language.into(),
        files,
        entry_point: None,
        is_trial: fields.is_yes("trial"),
    })
}

pub fn own(visit: &Visit) -> Reply {
    let account = &visit.author()?.id;
    let content = visit.view(|view| -> Granted<_> {
        let (rows, pager) = Pager::of(visit, view.submissions_of(account).rev())?;
        Ok(format!("<h1>My submissions</h1>{}{pager}", Listing::own(view, rows)))
    })?;
    visit.page("My submissions", &content)
}

#[derive(Template)]
#[template(path = "web/submission.html")]
struct Page<'a> {
    visit: &'a Visit,
    view: View<'a>,
    submission: &'a Submission,
    files: &'a [SourceFile],
    report: Report,
    /// The judging whose report this is.
    shown: u64,
    /// All of them, for the jury.
    judgings: Vec<&'a Judging>,
}

impl Page<'_> {
    fn title(kind: &ExhibitKind) -> &'static str {
        match kind {
            ExhibitKind::Message => "Message",
            ExhibitKind::Hint => "Hint",
            ExhibitKind::Input => "Input",
            ExhibitKind::InteractorInput => "The interactor's input",
            ExhibitKind::Output => "Output",
            ExhibitKind::Diff => "Difference (− expected, + printed)",
            ExhibitKind::Dialogue => "Dialogue (< read, > written)",
            ExhibitKind::Stderr => "Standard error",
        }
    }

    /// Each line, with its class.
    fn lines(exhibit: &Exhibit) -> Vec<(&'static str, &str)> {
        let class = |line: &str| match (exhibit.kind, line.chars().next()) {
            (ExhibitKind::Diff, Some('-')) => "expected",
            (ExhibitKind::Diff, Some('+')) => "printed",
            (ExhibitKind::Dialogue, Some('<')) => "quiet",
            _ => "",
        };
        exhibit.text.lines().map(|line| (class(line), line)).collect()
    }

    fn source(file: &SourceFile) -> String {
        String::from_utf8_lossy(&crate::text::without_bom(file.content.clone())).into_owned()
    }
}

pub fn one(visit: &Visit) -> Reply {
    let (id, database) = (visit.id()?, &visit.app.database);
    let content = visit.view(|view| -> Granted<_> {
        let submission = view.open(id).ok_or_else(|| no_such("submission"))?;
        let judgings = view.ledger().into_iter().flat_map(|ledger| ledger.judgings.values());
        let judgings: Vec<_> = judgings.filter(|judging| judging.submission == id).collect();
        let asked = visit
            .fields
            .number("judging")
            .filter(|&asked| judgings.iter().any(|judging| judging.id == asked));
        let shown = asked.unwrap_or(submission.judging);
        let (report, files) =
            (view.report(submission, database.report(shown)?), &database.sources(id)?);
        Ok(Page { visit, view, submission, files, report, shown, judgings }.render()?)
    })?;
    visit.page(&format!("Submission {id}"), &content)
}

/// Where DOMjudge has it, which its client tells teams to open.
pub fn as_in_domjudge(visit: &Visit) -> Reply {
    redirect(&format!("/submissions/{}", visit.id()?))
}

pub fn file(visit: &Visit) -> Reply {
    let id = visit.id()?;
    visit.view(|view| view.open(id).map(drop)).ok_or_else(|| no_such("submission"))?;
    let (files, number) = (visit.app.database.sources(id)?, visit.path.number::<usize>("number"));
    let file = number
        .and_then(|number| files.into_iter().nth(number.checked_sub(1)?))
        .ok_or_else(|| no_such("file"))?;
    download(&file.name, "application/octet-stream", file.content)
}

//! What surrounds every page, and the small pieces that several pages show.

use askama::Template;
use axum::response::{Html, IntoResponse};

use super::assets;
use super::form::encode;
use super::visit::{Reply, Visit, shown_again};
use crate::contest::balloon::Balloon;
use crate::contest::clock::{self, Millis, Phase};
use crate::contest::records::{Clarification, ProblemEntry};
use crate::contest::refusal::{Granted, Ground, Refusal};
use crate::contest::visibility::View;
use crate::text;

/// Where the layout is cut to put a page in. No user's text can hold it, as `<` is escaped.
const HOLE: &str = "<!--page-->";
const ROWS_ON_A_PAGE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    Page,
    Wide,
    /// For a projector: no navigation, and nothing of the visitor's own.
    Stage,
}

#[derive(Template)]
#[template(path = "web/layout.html")]
struct Layout<'a> {
    visit: &'a Visit,
    view: View<'a>,
    title: &'a str,
    frame: Frame,
    /// The address of the stream that tells when the page is out of date.
    events: &'a str,
    stamp: u64,
    version: &'static str,
}

#[derive(Template)]
#[template(path = "web/notice.html")]
struct Notice<'a> {
    title: &'a str,
    paragraphs: &'a [String],
    link: Option<(&'a str, &'a str)>,
}

impl From<askama::Error> for Refusal {
    fn from(cause: askama::Error) -> Self {
        Ground::Unavailable.because(format!("The page could not be made: {cause}."))
    }
}

impl Visit {
    pub fn page(&self, title: &str, content: &str) -> Reply {
        let (head, tail) = self.surroundings(title, Frame::Page, "/events", self.stamp)?;
        Ok(Html([&head, content, &tail].concat()).into_response())
    }

    /// What comes before a page's content, and after it.
    pub fn surroundings(
        &self,
        title: &str,
        frame: Frame,
        events: &str,
        stamp: u64,
    ) -> Granted<(String, String)> {
        let version = assets::version();
        let whole = self.view(|view| {
            Layout { visit: self, view, title, frame, events, stamp, version }.render()
        })?;
        let (head, tail) = whole.split_once(HOLE).unwrap_or((&whole, ""));
        Ok((head.into(), tail.into()))
    }

    /// A page that only says something, and may lead on.
    pub fn notice(&self, title: &str, paragraphs: &[String], link: Option<(&str, &str)>) -> Reply {
        self.page(title, &Notice { title, paragraphs, link }.render()?)
    }

    pub fn refusal_page(&self, refusal: &Refusal) -> Reply {
        let (title, link) = match refusal.ground {
            Ground::NotFound => ("Not found", Some(("/", "Go to the contest"))),
            Ground::NotLoggedIn => ("Not logged in", Some(("/login", "Log in"))),
            _ => ("That was not done", None),
        };
        shown_again(refusal, self.notice(title, &[sentence(&refusal.message)], link))
    }
}

/// A message that was written for a terminal, as a page shows it.
pub fn sentence(message: &str) -> String {
    let message =
        message.replace("\nhelp: ", if message.lines().count() > 2 { "\n" } else { ": " });
    let stop = if message.ends_with(['.', '?']) { "" } else { "." };
    let starts_with_a_word =
        message.split(' ').next().is_some_and(|word| word.chars().all(|c| c.is_ascii_lowercase()));
    match message.split_at_checked(1).filter(|_| starts_with_a_word) {
        Some((first, rest)) => format!("{}{rest}{stop}", first.to_uppercase()),
        None => format!("{message}{stop}"),
    }
}

struct Link {
    path: &'static str,
    text: &'static str,
    /// Things there that wait for the jury.
    waiting: usize,
    is_current: bool,
}

impl Layout<'_> {
    fn link(&self, (path, text): (&'static str, &'static str)) -> Link {
        let here = self.visit.uri.path();
        let waiting = self
            .view
            .ledger()
            .filter(|_| path == "/clarifications")
            .map(|ledger| ledger.unanswered().count());
        let is_current = here == path || path == "/" && here.starts_with("/problems/");
        Link { path, text, waiting: waiting.unwrap_or(0), is_current }
    }

    fn links(&self) -> Vec<Link> {
        let own = [("/submit", "Submit"), ("/submissions", "My submissions")];
        let own = own.into_iter().filter(|_| self.visit.account.is_some());
        let shared = [("/clarifications", "Clarifications"), ("/scoreboard", "Scoreboard")];
        [("/", "Problems")]
            .into_iter()
            .chain(own)
            .chain(shared)
            .map(|link| self.link(link))
            .collect()
    }

    fn jury_links(&self) -> Vec<Link> {
        let all = [
            ("/jury", "Jury"),
            ("/jury/submissions", "Submissions"),
            ("/jury/scoreboard", "True board"),
            ("/jury/queue", "Queue"),
            ("/jury/balloons", "Balloons"),
            ("/jury/log", "Log"),
        ];
        let accounts = self.visit.is_admin().then_some(("/jury/accounts", "Accounts"));
        all.into_iter().chain(accounts).map(|link| self.link(link)).collect()
    }

    /// What the jury must look into, and where.
    fn alerts(&self) -> Vec<(&'static str, String)> {
        let Some(ledger) = self.view.ledger() else { return Vec::new() };
        let errors = Some(ledger.judge_errors().count()).filter(|&count| count > 0).map(|count| {
            (
                "/jury/submissions?verdict=JE",
                format!("{}: repair the cause, then rejudge.", text::count(count, "judge error")),
            )
        });
        let full = self.visit.app.database.is_nearly_full();
        let full =
            full.then(|| ("/jury", "The disk is full, so submissions are being refused.".into()));
        errors.into_iter().chain(full).collect()
    }

    /// The jury's last message, which the script shows until it has been read.
    fn news(&self) -> Option<&Clarification> {
        self.view
            .clarifications()
            .rev()
            .find(|message| message.from.is_none())
            .filter(|_| !self.view.is_jury())
    }

    /// The state in words, and the moment to count down to. No page holds the present time.
    fn countdown(&self) -> (&'static str, Option<Moment>) {
        let clock = self.view.clock();
        match (self.view.phase(), clock.start()) {
            (Phase::Waiting, None) => ("Not started", None),
            (Phase::Waiting, start) => ("Starts", start.map(Moment)),
            (Phase::Running, _) => ("Ends", clock.end().map(Moment)),
            (Phase::Over, _) if clock.finalized.is_some() && !self.view.is_frozen() => {
                ("Final results", None)
            }
            (Phase::Over, _) => ("Contest over", None),
        }
    }
}

/// Written in the server's time zone; the script rewrites it in the visitor's.
#[derive(Clone, Copy, Template)]
#[template(
    ext = "html",
    source = r#"<time data-at="{{ self.0 }}">{{ clock::on_the_wall(*self.0) }}</time>"#
)]
pub struct Moment(pub Millis);

/// A problem's label on its balloon.
#[derive(Template)]
#[template(ext = "html", source = r#"<span class="label c{{ balloon.shade }}">{{ text }}</span>"#)]
pub struct Label {
    text: String,
    balloon: Balloon,
}

impl Label {
    /// A problem that has left the contest goes by its id.
    pub fn of(problems: &[ProblemEntry], id: &str) -> Self {
        match problems.iter().find(|problem| problem.id == id) {
            Some(problem) => Self { text: problem.label.clone(), balloon: problem.balloon.clone() },
            None => Self { text: id.into(), balloon: Balloon::default() },
        }
    }

    pub fn colour_name(&self) -> &str {
        &self.balloon.name
    }
}

/// Links to the rest of a long list.
#[derive(Template)]
#[template(path = "web/pager.html")]
pub struct Pager {
    previous: Option<String>,
    next: Option<String>,
}

impl Pager {
    /// The rows that the query's `page` asks for. `fetch` is told how many to skip, and how many to give.
    pub fn fetch<T>(
        visit: &Visit,
        fetch: impl FnOnce(usize, usize) -> Granted<Vec<T>>,
    ) -> Granted<(Vec<T>, Self)> {
        let page = visit.fields.number::<u32>("page").unwrap_or(1).max(1) as usize;
        let mut rows = fetch((page - 1) * ROWS_ON_A_PAGE, ROWS_ON_A_PAGE + 1)?;
        let others = visit.fields.texts.iter().filter(|(key, _)| *key != "page");
        let mut others: Vec<_> =
            others.map(|(key, value)| format!("{}={}&", encode(key), encode(value))).collect();
        others.sort();
        let link = |page: usize| format!("?{}page={page}", others.concat());
        let pager = Self {
            previous: (page > 1).then(|| link(page - 1)),
            next: (rows.len() > ROWS_ON_A_PAGE).then(|| link(page + 1)),
        };
        rows.truncate(ROWS_ON_A_PAGE);
        Ok((rows, pager))
    }

    pub fn of<T>(visit: &Visit, all: impl Iterator<Item = T>) -> Granted<(Vec<T>, Self)> {
        Self::fetch(visit, |skipped, most| Ok(all.skip(skipped).take(most).collect()))
    }
}

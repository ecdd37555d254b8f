//! The header and navigation that surround every page.

use askama::Template;
use axum::http::Method;
use axum::response::{Html, IntoResponse, Redirect, Response};
use judge_contest::assignment::OPEN_ENDED;
use judge_contest::clock::Phase;
use judge_contest::error::{ErrorKind, RequestError, Result};
use judge_contest::records::{Clarification, Role};
use judge_contest::visibility::ContestView;
use judge_core::text;

use super::messages::error_text;
use super::render::Render;
use super::request::RequestContext;
use super::response::{HandlerResult, status_code, url_encode, with_error_status};
use super::widgets::Time;
use super::{assets, record_alerts};

/// Where a page's content goes in the layout. A user's text cannot contain it, as `<` is escaped.
const CONTENT_MARKER: &str = "<!--page-->";

#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    Page,
    Wide,
    /// Has no navigation, and shows nothing that belongs to the user.
    Projector,
}

#[derive(Template)]
#[template(path = "web/layout.html")]
struct Layout<'a> {
    context: &'a RequestContext,
    view: ContestView<'a>,
    title: &'a str,
    frame: Frame,
    /// The path of the event stream that reports when the page is out of date. Empty for none.
    events: &'a str,
    fingerprint: u64,
    version: &'static str,
    offers_printing: bool,
}

#[derive(Template)]
#[template(path = "web/notice.html")]
struct Notice<'a> {
    title: &'a str,
    paragraphs: &'a [String],
    base: &'a str,
    link: Option<(&'a str, &'a str)>,
}

/// Gives back a pasted program that came with an expired login.
#[derive(Template)]
#[template(path = "web/not_submitted.html")]
struct NotSubmitted<'a> {
    context: &'a RequestContext,
    error: Option<String>,
}

impl NotSubmitted<'_> {
    fn form_path(&self) -> String {
        match self.context.fields.non_empty("problem") {
            Some(problem) => self.context.url(&format!("/problems/{}", url_encode(problem))),
            None => self.context.url("/submit"),
        }
    }
}

impl RequestContext {
    pub fn page(&self, title: &str, content: &str) -> HandlerResult {
        let (head, tail) = self.head_and_tail(title, Frame::Page, "/events", self.fingerprint)?;
        Ok(Html([&head, content, &tail].concat()).into_response())
    }

    /// The HTML before a page's content, and after it.
    pub fn head_and_tail(
        &self,
        title: &str,
        frame: Frame,
        events: &str,
        fingerprint: u64,
    ) -> Result<(String, String)> {
        let version = assets::version();
        let offers_printing =
            self.takes_part() && self.app.offers_printing(&self.app.database.state());
        let whole = self.with_view(|view| {
            Layout {
                context: self,
                view,
                title,
                frame,
                events,
                fingerprint,
                version,
                offers_printing,
            }
            .html()
        })?;
        let (head, tail) = whole.split_once(CONTENT_MARKER).unwrap_or((&whole, ""));
        Ok((head.into(), tail.into()))
    }

    /// A page with only a message and, optionally, a link within the contest as `(path, text)`.
    pub fn notice(
        &self,
        title: &str,
        paragraphs: &[String],
        link: Option<(&str, &str)>,
    ) -> HandlerResult {
        self.page(title, &Notice { title, paragraphs, base: &self.base, link }.html()?)
    }

    fn home_link(&self) -> (&'static str, &'static str) {
        ("/", if self.app.is_site() { "Go to the contests" } else { "Go to the contest" })
    }

    /// For a form that has acted, and whose response is not known any more.
    pub fn already_done(&self) -> HandlerResult {
        let text = "This form was sent before, and it was carried out then.".into();
        self.notice("That is done", &[text], Some(self.home_link()))
    }

    pub fn error_response(&self, error: RequestError) -> Response {
        if error.kind == ErrorKind::NotLoggedIn && self.method == Method::GET {
            // The query may choose a group, without which a projector would show another ranking.
            let wanted = self.uri.path_and_query().map_or("/", |it| it.as_str());
            return Redirect::to(&format!("/login?next={}", url_encode(wanted))).into_response();
        }
        self.error_page(&error)
            .unwrap_or_else(|_| (status_code(error.kind), error.to_string()).into_response())
    }

    fn error_page(&self, error: &RequestError) -> HandlerResult {
        if self.method == Method::POST && self.fields.non_empty("source").is_some() {
            let page = NotSubmitted { context: self, error: Some(error_text(error)) };
            return with_error_status(error, self.page("Not submitted", &page.html()?));
        }
        let (title, link) = match error.kind {
            ErrorKind::NotFound => ("Not found", Some(self.home_link())),
            ErrorKind::NotLoggedIn => ("Not logged in", Some(("/login", "Log in"))),
            _ => ("That was not done", None),
        };
        with_error_status(error, self.notice(title, &[error_text(error)], link))
    }
}

struct Link {
    path: &'static str,
    text: &'static str,
    /// The number of unanswered questions, shown to the jury.
    unanswered: usize,
    is_current: bool,
}

impl Layout<'_> {
    fn link(&self, (path, text): (&'static str, &'static str)) -> Link {
        let current_path = self.context.local_path();
        let unanswered = self
            .view
            .jury_state()
            .filter(|_| path == "/clarifications")
            .map(|state| state.unanswered_questions().count());
        let is_current =
            current_path == path || path == "/" && current_path.starts_with("/problems/");
        Link { path, text, unanswered: unanswered.unwrap_or(0), is_current }
    }

    fn links(&self) -> Vec<Link> {
        if self.context.app.is_site() {
            let admin = [
                ("/jury/uploads", "Uploads"),
                ("/jury/accounts", "Accounts"),
                ("/jury/log", "Log"),
            ];
            let admin = admin.into_iter().filter(|_| self.context.is_admin());
            return [("/", "Contests")]
                .into_iter()
                .chain(admin)
                .map(|link| self.link(link))
                .collect();
        }
        if self.context.is_staff() {
            let queues = [("/jury/balloons", "Balloons"), ("/jury/printouts", "Printouts")];
            return queues.map(|link| self.link(link)).into();
        }
        let personal = [("/submit", "Submit"), ("/submissions", "My submissions")];
        let personal = personal.into_iter().filter(|_| self.context.takes_part());
        let shared = [("/clarifications", "Clarifications"), ("/scoreboard", "Scoreboard")];
        [("/", "Problems")]
            .into_iter()
            .chain(personal)
            .chain(
                shared.into_iter().filter(|it| it.0 != "/scoreboard" || self.view.can_see_board()),
            )
            .chain(self.offers_printing.then_some(("/print", "Print")))
            .map(|link| self.link(link))
            .collect()
    }

    fn jury_links(&self) -> Vec<Link> {
        let all = [
            ("/jury", "Jury"),
            ("/jury/submissions", "Submissions"),
            ("/jury/scoreboard", "True board"),
            ("/jury/similar", "Similar"),
            ("/jury/queue", "Queue"),
            ("/jury/clocks", "Clocks"),
            ("/jury/balloons", "Balloons"),
            ("/jury/printouts", "Printouts"),
            ("/jury/log", "Log"),
        ];
        let all = all.map(|link| match link {
            ("/jury/scoreboard", _) if self.view.assignment().is_some() => ("/jury/class", "Class"),
            other => other,
        });
        let admin = [
            ("/jury/accounts", "Accounts"),
            ("/jury/settings", "Settings"),
            ("/jury/uploads", "Uploads"),
        ];
        let admin = admin.into_iter().filter(|(path, _)| {
            self.context.is_admin()
                && (*path == "/jury/accounts" || self.view.assignment().is_none())
        });
        all.into_iter().chain(admin).map(|link| self.link(link)).collect()
    }

    /// Warnings for the jury, each with the path that it links to.
    fn alerts(&self) -> Vec<(&'static str, String)> {
        let Some(state) = self.view.jury_state() else { return Vec::new() };
        let is_site = self.context.app.is_site();
        if is_site && !self.context.is_admin() {
            return Vec::new();
        }
        let errors = Some(state.judge_errors().count()).filter(|&count| count > 0).map(|count| {
            (
                "/jury/submissions?verdict=JE",
                format!(
                    "{}: repair the cause, then reload and rejudge.",
                    text::count(count, "judge error")
                ),
            )
        });
        let full = self.context.app.database.store.is_disk_nearly_full();
        let full =
            full.then(|| ("/jury", "The disk is full, so submissions are being refused.".into()));
        let health = self.context.app.shared.status.health();
        let storing = full.or(health.storing.map(|failure| ("/jury", failure)));
        let judging = health
            .judging
            .map(|failure| (if is_site { "/" } else { "/jury/queue" }, failure.into()));
        let record = record_alerts::alerts(self.context, state);
        errors.into_iter().chain(storing).chain(judging).chain(record).collect()
    }

    /// What a team that is not on the scoreboard must know.
    fn exclusion(&self) -> Option<&'static str> {
        let team = self.view.account(&self.context.account.as_ref()?.id)?;
        if team.role == Role::Guest || team.is_team() && !self.view.takes_part() {
            Some("You have no part in this contest, and see what the public does.")
        } else if team.role != Role::Team
            || team.competes()
            || self.context.app.is_site()
            || self.view.is_virtual()
        {
            None
        } else if team.disqualified {
            Some("Your team is disqualified. It is not on the scoreboard, and cannot submit.")
        } else {
            Some("Your team is not on the scoreboard. What you submit is judged as practice.")
        }
    }

    /// Above a contest's name, on a site.
    fn site_name(&self) -> Option<&str> {
        (!self.context.base.is_empty()).then_some(&self.context.site.root.config.settings.name)
    }

    /// Leads back to the contest after logging in or registering.
    fn login_query(&self) -> String {
        self.site_name().map(|_| format!("?next={}/", self.context.base)).unwrap_or_default()
    }

    /// Whether a tab in the background should leave the contest alone, so that it can be closed.
    fn is_past(&self) -> bool {
        self.site_name().is_some() && self.view.is_over()
    }

    fn has_started(&self) -> bool {
        self.view.phase() != Phase::NotStarted
    }

    fn preview(message: &Clarification) -> String {
        // An answer to everybody begins by quoting the question.
        let mut lines = message.text.lines();
        let own = lines.clone().find(|line| !line.is_empty() && !line.starts_with("> "));
        text::clip(own.or(lines.next()).unwrap_or_default().as_bytes(), 100)
    }

    /// The jury's latest message. The script shows a banner for it until it has been read.
    fn latest_message(&self) -> Option<&Clarification> {
        self.view
            .clarifications()
            .rev()
            .find(|message| message.from.is_none())
            .filter(|_| !self.view.is_jury() && !self.context.is_staff())
    }

    /// The contest's phase in words, and the time to count down to. No page contains the current
    /// time.
    fn countdown(&self) -> (&'static str, Option<Time>) {
        let (view, clock, own) = (self.view, self.view.clock(), self.view.own_clock());
        let has_passed = |time: Option<i64>| time.is_some_and(|time| time <= view.now());
        let due = view.own_deadline().map(|it| it.due).filter(|_| clock.window.is_none());
        match (view.phase(), clock.start()) {
            (Phase::NotStarted, None) => ("Not started", None),
            (Phase::NotStarted, start) => ("Starts", start.map(Time)),
            _ if view.can_start() => {
                ("Closes", clock.personal_end(view.personal_clock()).map(Time))
            }
            (Phase::Running, _) if view.own_phase() != Phase::Running => {
                ("Your time is over", None)
            }
            (Phase::Running, _) if view.late_penalty().is_some() && !has_passed(own.end()) => {
                ("Late work ends", own.end().map(Time))
            }
            (Phase::Running, _) if due.is_some() && !has_passed(due) => ("Due", due.map(Time)),
            (Phase::Running, _) if own.schedule.duration >= OPEN_ENDED => ("No deadline", None),
            (Phase::Running, _) if has_passed(own.end()) => {
                ("Extra time ends", own.last_end().map(Time))
            }
            (Phase::Running, _) => ("Ends", own.end().map(Time)),
            (Phase::Ended, _) if !view.is_over() => ("Virtual contest ends", own.end().map(Time)),
            (Phase::Ended, _) if clock.finalized.is_some() && !self.view.is_frozen() => {
                ("Final results", None)
            }
            (Phase::Ended, _) if view.assignment().is_some() => ("Closed", None),
            (Phase::Ended, _) => ("Contest over", None),
        }
    }
}

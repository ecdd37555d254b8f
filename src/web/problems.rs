//! The front page, and each problem's page and files.

use std::sync::Arc;

use askama::Template;
use axum::http::header;
use axum::response::IntoResponse;

use super::layout::{Label, Moment};
use super::statement::{PDF, Statement};
use super::submissions::{Badge, Listing, SubmitForm};
use super::visit::{Reply, Visit, download};
use crate::contest::clock::{self, Phase};
use crate::contest::records::{ProblemEntry, Purpose};
use crate::contest::refusal::{Granted, no_such};
use crate::contest::visibility::View;
use crate::program::locked;
use crate::units;

#[derive(Template)]
#[template(path = "web/home.html")]
struct Home<'a> {
    visit: &'a Visit,
    view: View<'a>,
}

impl Home<'_> {
    fn limits(&self, problem: &ProblemEntry) -> String {
        statement(self.visit, self.view, &problem.id)
            .map(|(_, statement)| statement.limits.clone())
            .unwrap_or_default()
    }

    /// The visitor's first solve of the problem, or else their last try.
    fn progress(&self, problem: &ProblemEntry) -> Option<(u64, Badge)> {
        let own = self.view.submissions_of(&self.visit.account.as_ref()?.id);
        let tries: Vec<_> = own
            .filter(|own| {
                own.problem == problem.id && own.purpose != Purpose::Trial && !own.ignored
            })
            .collect();
        let solve = tries
            .iter()
            .find(|own| self.view.outcome(own).is_some_and(|outcome| outcome.is_solve()));
        solve.or(tries.last()).map(|own| (own.id, Badge::of_submission(self.view, own)))
    }
}

pub fn home(visit: &Visit) -> Reply {
    visit.page("Problems", &visit.view(|view| Home { visit, view }.render())?)
}

fn statement<'a>(
    visit: &Visit,
    view: View<'a>,
    id: &str,
) -> Granted<(&'a ProblemEntry, Arc<Statement>)> {
    let statement = locked(&visit.app.statements).get(id).cloned();
    view.problem(id).zip(statement).ok_or_else(|| no_such("problem"))
}

#[derive(Template)]
#[template(path = "web/problem.html")]
struct Page<'a> {
    view: View<'a>,
    problem: &'a ProblemEntry,
    statement: &'a Statement,
    /// For a visitor with an account.
    own: Option<(SubmitForm<'a>, Listing<'a>)>,
}

pub fn problem(visit: &Visit) -> Reply {
    let (title, content) = visit.view(|view| -> Granted<_> {
        let (problem, statement) = statement(visit, view, visit.path.text("problem"))?;
        let own = visit.account.as_ref().map(|account| {
            let own =
                view.submissions_of(&account.id).rev().filter(|own| own.problem == problem.id);
            (
                SubmitForm::new(visit, view, Some(&problem.id), None),
                Listing::own(view, own.take(5).collect()),
            )
        });
        let page = Page { view, problem, statement: &statement, own };
        Ok((format!("{}. {}", problem.label, problem.name), page.render()?))
    })?;
    visit.page(&title, &content)
}

pub fn file(visit: &Visit) -> Reply {
    let [problem, name] = ["problem", "name"].map(|key| visit.path.text(key));
    let statement =
        visit.view(|view| statement(visit, view, problem).map(|(_, statement)| statement))?;
    let (kind, content) = statement.files.get(name).cloned().ok_or_else(|| no_such("file"))?;
    // An SVG image may hold a script, and a browser's PDF viewer works under no stricter policy.
    let policy = match kind {
        PDF => "frame-ancestors 'self'",
        _ if kind.starts_with("image/") => {
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
        }
        _ => return download(&format!("{problem}-{name}"), kind, content),
    };
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, policy)], content)
        .into_response())
}

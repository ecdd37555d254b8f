//! Questions, answers and announcements.

use std::collections::HashSet;

use askama::Template;

use super::layout::{Label, Moment, Pager, sentence};
use super::visit::{Reply, Visit, redirect, shown_again};
use crate::contest::edit::LONGEST_MESSAGE;
use crate::contest::records::Clarification;
use crate::contest::refusal::Granted;
use crate::contest::visibility::View;

const PATH: &str = "/clarifications";
const NO_COMMENT: &str = "No comment. Please read the statement again.";

/// A question or an announcement, with the answers to it.
struct Thread<'a> {
    messages: Vec<&'a Clarification>,
    is_unanswered: bool,
}

#[derive(Template)]
#[template(path = "web/clarifications.html")]
struct Page<'a> {
    visit: &'a Visit,
    view: View<'a>,
    threads: Vec<Thread<'a>>,
    pager: Pager,
    error: Option<String>,
}

impl Page<'_> {
    fn parties(&self, message: &Clarification) -> String {
        let name = |team: &str| self.view.name_of(team).unwrap_or_default();
        match (&message.from, &message.to) {
            (Some(team), _) => format!("{} asks", name(team)),
            (None, Some(team)) => format!("The jury, to {}", name(team)),
            (None, None) => "The jury, to everybody".into(),
        }
    }
}

/// Unanswered questions first, then the most recent.
fn threads(view: View<'_>) -> Vec<Thread<'_>> {
    let seen: HashSet<u64> = view.clarifications().map(|message| message.id).collect();
    let mut threads = std::collections::BTreeMap::<u64, Vec<&Clarification>>::new();
    for message in view.clarifications() {
        let root =
            message.reply_to.filter(|question| seen.contains(question)).unwrap_or(message.id);
        threads.entry(root).or_default().push(message);
    }

    let mut threads: Vec<Thread> = threads
        .into_values()
        .map(|messages| Thread {
            is_unanswered: messages.iter().all(|own| own.from.is_some()),
            messages,
        })
        .collect();
    threads.sort_by_key(|thread| {
        std::cmp::Reverse((thread.is_unanswered, thread.messages.last().map(|last| last.id)))
    });
    threads
}

fn page(visit: &Visit, error: Option<&str>) -> Reply {
    let content = visit.view(|view| -> Granted<_> {
        let (threads, pager) = Pager::of(visit, threads(view).into_iter())?;
        Ok(Page { visit, view, threads, pager, error: error.map(sentence) }.render()?)
    })?;
    visit.page("Clarifications", &content)
}

pub fn list(visit: &Visit) -> Reply {
    page(visit, None)
}

/// A refused message comes back with the form, so that it is not lost.
fn conclude(visit: &Visit, sent: Granted<Clarification>) -> Reply {
    match sent {
        Ok(_) => redirect(PATH),
        Err(refusal) => shown_again(&refusal, page(visit, Some(&refusal.message))),
    }
}

pub fn ask(visit: &Visit) -> Reply {
    conclude(
        visit,
        visit.app.ask(visit.author()?, visit.fields.given("problem"), visit.fields.text("text")),
    )
}

pub fn announce(visit: &Visit) -> Reply {
    let (author, fields) = (visit.author()?, &visit.fields);
    let (to, problem) = (fields.given("to"), fields.given("problem"));
    conclude(
        visit,
        visit.app.database.edit(|edit| edit.announce(author, to, problem, fields.text("text"))),
    )
}

pub fn answer(visit: &Visit) -> Reply {
    let (author, question, fields) = (visit.author()?, visit.id()?, &visit.fields);
    let text = if fields.is_yes("no_comment") { NO_COMMENT } else { fields.text("text") };
    visit.act(PATH, |edit, _| {
        edit.answer(author, question, fields.is_yes("everybody"), text).map(drop)
    })
}

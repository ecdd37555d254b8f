//! Logging in and out, and registering.

use std::sync::Arc;

use askama::Template;
use axum::http::header;
use axum::response::IntoResponse;

use super::access;
use super::layout::sentence;
use super::visit::{Reply, Visit, blocking, redirect, shown_again};
use crate::contest::edit::SESSION_LENGTH;
use crate::contest::ledger::Change;
use crate::contest::password;
use crate::contest::refusal::{Ground, no_such};
use crate::contest::roster::Entry;

#[derive(Template)]
#[template(path = "web/login.html")]
struct Form<'a> {
    visit: &'a Visit,
    is_new: bool,
    may_register: bool,
    error: Option<String>,
}

fn form(visit: &Visit, is_new: bool, error: Option<&str>) -> Reply {
    let may_register = visit.view(|view| view.is_open_for_registration());
    if is_new && !may_register {
        return Err(no_such("page"));
    }
    let form = Form { visit, is_new, may_register, error: error.map(sentence) };
    visit.page(if is_new { "Register" } else { "Log in" }, &form.render()?)
}

pub fn login_form(visit: &Visit) -> Reply {
    form(visit, false, None)
}

pub fn register_form(visit: &Visit) -> Reply {
    form(visit, true, None)
}

pub async fn log_in(visit: Arc<Visit>) -> Reply {
    let [username, typed] = ["username", "password"].map(|name| visit.fields.text(name));
    match access::check_password(&visit.app, visit.address, username, typed).await {
        Ok(account) => {
            let home = if account.is_jury() { "/jury" } else { "/" };
            blocking(move || begin_session(&visit, &account.id, home)).await
        }
        Err(refusal) => shown_again(&refusal, form(&visit, false, Some(&refusal.message))),
    }
}

pub async fn register(visit: Arc<Visit>) -> Reply {
    Ground::Forbidden
        .unless(visit.view(|view| view.is_open_for_registration()), "Registration is closed.")?;
    let [username, typed, name] =
        ["username", "password", "name"].map(|name| visit.fields.text(name));
    let registered = async {
        access::register(&visit.app, visit.address, Entry::new(username, typed, name, "")?).await
    };
    match registered.await {
        Ok(account) => blocking(move || begin_session(&visit, &account, "/")).await,
        Err(refusal) => shown_again(&refusal, form(&visit, true, Some(&refusal.message))),
    }
}

fn begin_session(visit: &Visit, account: &str, home: &str) -> Reply {
    let token = password::random(52)?;
    visit.app.database.edit(|edit| {
        edit.changes.extend(visit.session.clone().map(Change::EndSession));
        edit.begin_session(account, access::session_key(&token));
        Ok(())
    })?;
    let next = visit.fields.given("next").filter(|path| is_local(path));
    with_cookie(visit, &token, SESSION_LENGTH / 1000, next.unwrap_or(home))
}

/// A link must not be able to send a visitor to another site after logging in.
fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c))
}

pub fn log_out(visit: &Visit) -> Reply {
    visit.app.database.edit(|edit| {
        edit.changes.extend(visit.session.clone().map(Change::EndSession));
        Ok(())
    })?;
    with_cookie(visit, "", 0, "/")
}

fn with_cookie(visit: &Visit, token: &str, seconds: i64, then: &str) -> Reply {
    let name = access::cookie_name(&visit.app);
    let secure = if visit.is_https() { "; Secure" } else { "" };
    let cookie =
        format!("{name}={token}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    Ok(([(header::SET_COOKIE, cookie)], redirect(then)?).into_response())
}

impl Visit {
    /// Whether a proxy in front of us speaks HTTPS.
    pub fn is_https(&self) -> bool {
        self.header("x-forwarded-proto").starts_with("https")
            || self.header(header::ORIGIN).starts_with("https:")
    }
}

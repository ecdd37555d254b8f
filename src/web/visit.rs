//! One request: who makes it, whether they may, and the kinds of reply.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Query, Request};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::form::{Fields, encode};
use super::{App, access};
use crate::contest::clock::{self, Millis};
use crate::contest::edit::Edit;
use crate::contest::ledger::Ledger;
use crate::contest::records::{Account, Role};
use crate::contest::refusal::{Granted, Ground, Refusal, no_such};
use crate::contest::visibility::{View, Viewer};
use crate::units::MIB;

pub const SMALL_FORM: u64 = 64 << 10;
const ADMIN_FORM: u64 = 4 * MIB;

pub type Reply = Granted<Response>;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Need {
    Nobody,
    Account,
    Jury,
    Admin,
}

pub struct Visit {
    pub app: Arc<App>,
    pub account: Option<Account>,
    /// The key of the session, if it is valid.
    pub session: Option<String>,
    /// What each of this session's forms must carry.
    pub csrf: String,
    pub now: Millis,
    /// Taken before anything is rendered, so a page is never older than its stamp.
    pub stamp: u64,
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub address: IpAddr,
    pub path: Fields,
    /// The query of a GET, or the form of a POST.
    pub fields: Fields,
}

/// Runs work that waits for the disk or takes a while, off the threads that serve connections.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Granted<T> + Send + 'static,
) -> Granted<T> {
    let crashed = |_| Err(Ground::Unavailable.because("The server failed. Please tell the jury."));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(crashed)
}

impl Visit {
    pub async fn begin(app: Arc<App>, request: Request) -> (Self, Request) {
        let (mut parts, body) = request.into_parts();
        let path = Path::from_request_parts(&mut parts, &()).await.map(|Path(path)| path);
        let query = Query::try_from_uri(&parts.uri).map(|Query(query)| query);
        let now = clock::now();
        let token = access::token(&app, &parts.headers).unwrap_or_default();
        let key = access::session_key(token);
        let account = access::owner(&app.database.ledger(), &key, now).cloned();
        let visit = Self {
            stamp: super::live::stamp(&app, account.as_ref(), now),
            csrf: account.as_ref().map(|_| access::csrf_token(token)).unwrap_or_default(),
            session: account.as_ref().map(|_| key),
            address: access::client_address(&parts),
            app,
            account,
            now,
            method: parts.method.clone(),
            uri: parts.uri.clone(),
            headers: parts.headers.clone(),
            path: Fields { texts: path.unwrap_or_default(), files: Vec::new() },
            fields: Fields { texts: query.unwrap_or_default(), files: Vec::new() },
        };
        (visit, Request::from_parts(parts, body))
    }

    /// Checks the role; for a POST, also reads the form and checks that it is one of ours.
    pub async fn admit(&mut self, need: Need, request: Request) -> Granted<()> {
        if need != Need::Nobody {
            let has = match self.author()?.role {
                Role::Team => Need::Account,
                Role::Judge => Need::Jury,
                Role::Admin => Need::Admin,
            };
            let who = if need == Need::Admin { "an admin" } else { "the jury" };
            Ground::Forbidden.unless(has >= need, format!("This is only for {who}."))?;
        }
        if self.method != Method::POST {
            return Ok(());
        }
        let foreign =
            "This form is not from this site, or from an earlier login. Load its page again.";
        Ground::Forbidden.unless(access::is_same_origin(&self.headers), foreign)?;
        let limit = match need {
            Need::Nobody | Need::Jury => SMALL_FORM,
            Need::Account => self.app.largest_submission_form(),
            Need::Admin => ADMIN_FORM,
        };
        self.fields = Fields::read(request, limit).await?;
        // Hashes compare in constant time.
        let is_ours =
            blake3::hash(self.fields.text("csrf").as_bytes()) == blake3::hash(self.csrf.as_bytes());
        Ground::Forbidden.unless(need == Need::Nobody || is_ours, foreign)
    }

    pub fn author(&self) -> Granted<&Account> {
        self.account.as_ref().ok_or_else(|| Ground::NotLoggedIn.because("Log in first."))
    }

    pub fn is_admin(&self) -> bool {
        self.account.as_ref().is_some_and(|account| account.role == Role::Admin)
    }

    /// Lends the contest as this visitor may see it.
    pub fn view<R>(&self, look: impl FnOnce(View) -> R) -> R {
        look(View::new(&self.app.database.ledger(), Viewer::of(self.account.as_ref()), self.now))
    }

    /// The same, with the whole ledger, for the jury.
    pub fn jury_view<R>(&self, look: impl FnOnce(View, &Ledger) -> Granted<R>) -> Granted<R> {
        self.view(|view| look(view, view.ledger().ok_or_else(|| no_such("page"))?))
    }

    /// Carries out an action, which is given the visitor's username, and leads to another page.
    pub fn act(&self, then: &str, action: impl FnOnce(&mut Edit, &str) -> Granted<()>) -> Reply {
        let actor = &self.author()?.username;
        self.app.database.edit(|edit| action(edit, actor))?;
        redirect(then)
    }

    /// The number in the path.
    pub fn id(&self) -> Granted<u64> {
        self.path.number("id").ok_or_else(|| no_such("page"))
    }

    pub fn header(&self, name: impl header::AsHeaderName) -> &str {
        access::header(&self.headers, name).unwrap_or_default()
    }

    pub fn refuse(&self, refusal: Refusal) -> Response {
        if refusal.ground == Ground::NotLoggedIn && self.method == Method::GET {
            return Redirect::to(&format!("/login?next={}", encode(self.uri.path())))
                .into_response();
        }
        self.refusal_page(&refusal)
            .unwrap_or_else(|_| (status(refusal.ground), refusal.message).into_response())
    }
}

pub fn status(ground: Ground) -> StatusCode {
    match ground {
        Ground::Invalid => StatusCode::BAD_REQUEST,
        Ground::NotLoggedIn => StatusCode::UNAUTHORIZED,
        Ground::Forbidden => StatusCode::FORBIDDEN,
        Ground::NotFound => StatusCode::NOT_FOUND,
        Ground::Conflict => StatusCode::CONFLICT,
        Ground::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Ground::TooOften => StatusCode::TOO_MANY_REQUESTS,
        Ground::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// A form that is shown again with what was wrong, under the status that this deserves.
pub fn shown_again(refusal: &Refusal, page: Reply) -> Reply {
    page.map(|page| (status(refusal.ground), page).into_response())
}

pub fn redirect(to: &str) -> Reply {
    Ok(Redirect::to(to).into_response())
}

/// A file to save, which a browser never runs.
pub fn download(name: &str, kind: &'static str, content: impl Into<Body>) -> Reply {
    let name = encode(name);
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, content.into()).into_response())
}

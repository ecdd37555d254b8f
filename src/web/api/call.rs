//! One request to the API, and who makes it. Only Basic authentication counts, never a page's cookie.

use std::sync::Arc;

use axum::extract::{Query, Request};
use axum::http::{HeaderMap, HeaderValue, header};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::archive;
use crate::contest::clics::Catalogue;
use crate::contest::clock;
use crate::contest::records::Account;
use crate::contest::refusal::{Granted, Ground};
use crate::contest::visibility::{View, Viewer};
use crate::web::{App, access};

pub struct Call {
    pub app: Arc<App>,
    pub account: Option<Account>,
    pub address: std::net::IpAddr,
    pub query: Vec<(String, String)>,
}

fn credentials(given: &HeaderValue) -> Option<(String, String)> {
    let (scheme, encoded) = given.to_str().ok()?.split_once(' ')?;
    let bytes = BASE64_STANDARD.decode(encoded.trim()).ok()?;
    // Python's `requests` sends Latin-1.
    let decoded = archive::decode(&bytes);
    let (username, password) = decoded.split_once(':')?;
    scheme.eq_ignore_ascii_case("basic").then(|| (username.into(), password.into()))
}

impl Call {
    /// Wrong credentials are refused even where none are needed, so that a mistake is noticed.
    pub async fn begin(app: Arc<App>, request: Request) -> Granted<(Arc<Self>, Request)> {
        let (parts, body) = request.into_parts();
        let address = access::client_address(&parts);
        let Query(query) = Query::try_from_uri(&parts.uri)
            .map_err(|_| Ground::Invalid.because("The query could not be read."))?;
        let mut account = None;
        if let Some(given) = parts.headers.get(header::AUTHORIZATION) {
            let (username, password) = credentials(given)
                .ok_or_else(|| Ground::NotLoggedIn.because("Use HTTP Basic authentication."))?;
            account = Some(access::check_password(&app, address, &username, &password).await?);
        }
        Ok((Arc::new(Self { app, account, address, query }), Request::from_parts(parts, body)))
    }

    pub fn author(&self) -> Granted<&Account> {
        let refusal = || Ground::NotLoggedIn.because("Give a username and a password.");
        self.account.as_ref().ok_or_else(refusal)
    }

    /// A browser adds the credentials that it remembers even to a form on another site.
    pub fn admit_writer(&self, headers: &HeaderMap) -> Granted<()> {
        Ground::Forbidden
            .unless(access::is_same_origin(headers), "Pages on other sites may only read.")?;
        self.author().map(drop)
    }

    /// Lends the contest as the caller may see it now.
    pub fn look<R>(&self, look: impl FnOnce(Catalogue) -> R) -> R {
        let ledger = self.app.database.ledger();
        look(Catalogue {
            view: View::new(&ledger, Viewer::of(self.account.as_ref()), clock::now()),
        })
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let given = self.query.iter().find(|(key, _)| key == name);
        given.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }
}

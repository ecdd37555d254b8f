//! Requests to a CLICS Contest API. An error is the machine's if trying again may help.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Response, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::{credentials, shown};
use crate::contest::is_valid_id;
use crate::error::{Error, Fault, Result, reason};
use crate::text;

const PATIENCE: Duration = Duration::from_secs(60);
const CHECK_THE_ADDRESS: &str =
    "give the contest's address with --url or JUDGE_URL, such as http://192.168.1.5:8080";

pub struct Server {
    agent: Agent,
    /// The pages' address, without a closing slash.
    site: String,
    /// What paths are relative to: the API, and later its contest.
    base: String,
    authorization: String,
}

impl Server {
    /// `url` is that of the pages or of the API.
    pub fn new(url: &str, user: Option<&str>) -> Result<Self> {
        let url = url.trim();
        let url = if url.contains("://") { url.into() } else { format!("http://{url}") };
        let uri = url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let parts =
            uri.as_ref().and_then(|uri| Some((uri.scheme_str()?, uri.authority()?, uri.path())));
        // It is not quoted, in case it holds a password.
        let Some((scheme, authority, path)) = parts.filter(|(_, own, _)| !own.host().is_empty())
        else {
            return Err(
                Error::input("the address is not an http or https URL").remedy(CHECK_THE_ADDRESS)
            );
        };
        if authority.as_str().contains('@') {
            return Err(Error::input("the address holds a username or password")
                .remedy("give --user, and the password in JUDGE_PASSWORD or ~/.netrc"));
        }
        let path = format!("{path}/");
        let above_api = path.split_once("/api/").map_or(&*path, |(above, _)| above);
        let site = format!(
            "{scheme}://{authority}{}",
            text::escape(above_api.trim_end_matches('/').as_bytes())
        );
        let host = authority.host().trim_matches(['[', ']']);
        let authorization =
            format!("Basic {}", BASE64_STANDARD.encode(credentials::find(host, user)?));
        Ok(Self { agent: agent(host), base: format!("{site}/api"), site, authorization })
    }

    /// Paths are relative to this contest from now on.
    pub fn enter(&mut self, contest: &str) -> Result<()> {
        self.base += &format!("/contests/{}", self.checked(contest)?);
        Ok(())
    }

    /// Both we and DOMjudge have a submission's page there.
    pub fn page_of(&self, submission: &str) -> Result<String> {
        Ok(format!("{}/team/submission/{}", self.site, self.checked(submission)?))
    }

    /// An id from the server goes into addresses, and onto the terminal.
    fn checked<'i>(&self, id: &'i str) -> Result<&'i str> {
        is_valid_id(id)
            .then_some(id)
            .ok_or_else(|| self.strange(&format!("`{}` is not a valid id", shown(id))))
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        let request = self.agent.get(format!("{}/{path}", self.base));
        self.read(request.header(header::AUTHORIZATION, &self.authorization).call())
    }

    /// It is never tried again: the first may have arrived.
    pub fn post<T: DeserializeOwned>(&self, path: &str, object: &Value) -> Result<T> {
        let request = self.agent.post(format!("{}/{path}", self.base));
        let sent = request.header(header::AUTHORIZATION, &self.authorization).send_json(object);
        self.read(sent).map_err(|error| match error.fault {
            Fault::Machine => error
                .remedy("it may have arrived: look at your submissions before you send it again"),
            _ => error,
        })
    }

    fn strange(&self, detail: &str) -> Error {
        Error::input(format!("{} does not answer as a contest's API does", self.site))
            .detail(text::clip(detail.as_bytes(), 200))
            .remedy(CHECK_THE_ADDRESS)
    }

    fn unreachable(&self, cause: ureq::Error) -> Error {
        let words = match &cause {
            ureq::Error::Io(cause) => reason(cause),
            other => text::clip(other.to_string().as_bytes(), 200),
        };
        let remedy = if words.contains("certificate") {
            "if the organiser gave you a certificate to trust, name its file in SSL_CERT_FILE"
        } else {
            CHECK_THE_ADDRESS
        };
        Error::machine(format!("cannot reach {}: {words}", self.site)).remedy(remedy)
    }

    fn read<T: DeserializeOwned>(
        &self,
        sent: std::result::Result<Response<Body>, ureq::Error>,
    ) -> Result<T> {
        let (head, mut body) = sent.map_err(|cause| self.unreachable(cause))?.into_parts();
        let bytes = body.read_to_vec().map_err(|cause| self.unreachable(cause))?;
        if head.status.is_success() {
            return serde_json::from_slice(&bytes)
                .map_err(|cause| self.strange(&cause.to_string()));
        }
        let said = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
        let said =
            said["message"].as_str().map(|message| text::excerpt(message.as_bytes(), 10, 300));
        let status = head.status.to_string();
        Err(match (head.status.as_u16(), said, head.headers.get(header::LOCATION)) {
            (300..=399, _, Some(place)) => Error::input(format!("{} leads elsewhere", self.site))
                .detail(text::clip(place.as_bytes(), 200))
                .remedy("if you trust that address with your password, give it with --url"),
            (401, ..) => Error::input("the server refuses the username or the password")
                .remedy("check --user, JUDGE_PASSWORD and ~/.netrc"),
            (500.., said, _) => {
                Error::machine(format!("the server failed: {}", said.unwrap_or(status)))
            }
            (_, Some(said), _) => Error::input(format!("the server refuses: {said}")),
            (413, ..) => {
                Error::input("the submission is too large for the server").remedy("shorten it")
            }
            _ => self.strange(&status),
        })
    }
}

/// Redirects are not followed, so the password goes only where the user said.
fn agent(host: &str) -> Agent {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum ciphers, but builds with no more than a C compiler"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(Proxy::try_from_env().filter(|_| !is_local))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(PATIENCE))
        .user_agent(concat!("judge/", env!("CARGO_PKG_VERSION")));
    config.build().into()
}

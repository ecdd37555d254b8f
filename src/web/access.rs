//! Passwords, sessions, and the limits on guessing.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::ConnectInfo;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use tokio::sync::Semaphore;

use super::App;
use super::visit::blocking;
use crate::contest::clock::Millis;
use crate::contest::ledger::{Ledger, username_key};
use crate::contest::password;
use crate::contest::records::Account;
use crate::contest::refusal::{Granted, Ground};
use crate::contest::roster::Entry;
use crate::error::Result;
use crate::program::locked;

/// Hashes at once, each of which takes 46 MiB and a core.
const HASHERS: usize = 2;
const WINDOW: Duration = Duration::from_secs(60);
const FAILURES_FOR_A_USERNAME: u32 = 10;
/// A whole school may share an address.
const TRIES_FROM_AN_ADDRESS: u32 = 100;
/// In bytes. Looking a username up takes time, and comes before the limits on guessing.
const LONGEST_TYPED: usize = 1024;

/// Counts go by address too, so that nobody can lock a rival out from another machine.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Tally {
    Username(IpAddr, String),
    Address(IpAddr),
}

pub struct Gate {
    hashers: Arc<Semaphore>,
    tallies: Mutex<HashMap<Tally, (Instant, u32)>>,
    /// Checked for an unknown username, which then takes as long as a known one.
    decoy: String,
    /// For each account, the stored hash that a password last matched, and a quick hash of that
    /// password. The API sends one with every request.
    proven: Mutex<HashMap<String, (String, blake3::Hash)>>,
    /// For the quick hashes. It never leaves this process.
    key: [u8; 32],
}

impl Gate {
    pub fn new() -> Result<Self> {
        let decoy = password::hash(password::generate()?.as_bytes())?;
        Ok(Self {
            hashers: Arc::new(Semaphore::new(HASHERS)),
            tallies: Mutex::default(),
            decoy,
            proven: Mutex::default(),
            key: blake3::hash(password::random(52)?.as_bytes()).into(),
        })
    }

    /// Whether this is the account's password, if that can be told without the slow hash.
    fn recall(&self, account: &Account, typed: &str) -> Option<bool> {
        let proven = locked(&self.proven);
        let (_, quick) =
            proven.get(&account.id).filter(|(hash, _)| *hash == account.password_hash)?;
        Some(*quick == blake3::keyed_hash(&self.key, typed.as_bytes()))
    }

    /// Does the slow hash, unless an earlier request in the line has proven this password.
    fn verify(&self, account: Option<Account>, typed: &str) -> Option<Account> {
        if account.as_ref().is_some_and(|account| self.recall(account, typed) == Some(true)) {
            return account;
        }
        let hash = account.as_ref().map_or(&self.decoy, |account| &account.password_hash);
        let is_right = password::verify(typed.as_bytes(), hash);
        let account = account.filter(|_| is_right)?;
        let proof =
            (account.password_hash.clone(), blake3::keyed_hash(&self.key, typed.as_bytes()));
        locked(&self.proven).insert(account.id.clone(), proof);
        Some(account)
    }

    fn check(&self, tallies: &[Tally]) -> Granted<()> {
        let mut counts = locked(&self.tallies);
        counts.retain(|_, (since, _)| since.elapsed() < WINDOW);
        let is_within = |tally: &Tally| {
            let most = match tally {
                Tally::Username(..) => FAILURES_FOR_A_USERNAME,
                Tally::Address(_) => TRIES_FROM_AN_ADDRESS,
            };
            counts.get(tally).is_none_or(|&(_, count)| count < most)
        };
        Ground::TooOften.unless(tallies.iter().all(is_within), "Too many tries. Wait a minute.")
    }

    fn count(&self, tallies: impl IntoIterator<Item = Tally>) {
        let mut counts = locked(&self.tallies);
        tallies
            .into_iter()
            .for_each(|tally| counts.entry(tally).or_insert((Instant::now(), 0)).1 += 1);
    }

    /// The permit goes with the work, which carries on even if the client hangs up.
    async fn hashing<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Granted<T> + Send + 'static,
    ) -> Granted<T> {
        let permit = self.hashers.clone().acquire_owned().await;
        blocking(move || {
            let _held = permit;
            work()
        })
        .await
    }
}

/// The account, if this is its password. Failures are counted and limited.
pub async fn check_password(
    app: &Arc<App>,
    address: IpAddr,
    username: &str,
    typed: &str,
) -> Granted<Account> {
    Ground::NotLoggedIn.unless(username.len() <= LONGEST_TYPED, "The username is too long.")?;
    let account = app.database.ledger().account_named(username).cloned();
    let tallies = [
        Tally::Address(address),
        Tally::Username(address, username_key(username).chars().take(64).collect()),
    ];
    app.gate.check(&tallies)?;
    let recalled = account.as_ref().and_then(|account| app.gate.recall(account, typed));
    match (&account, recalled) {
        (Some(account), Some(true)) => return Ok(account.clone()),
        // At once: the lack of a quick answer has told the guesser that the guess is wrong.
        (_, Some(false)) => app.gate.count(tallies.clone()),
        _ => {}
    }
    let uncounted = if recalled.is_some() { Vec::new() } else { tallies.into() };
    let (shared, typed) = (app.clone(), typed.to_owned());
    let check = move || {
        // Again, for the guesses that were ahead in the line.
        shared.gate.check(&uncounted)?;
        shared.gate.verify(account, &typed).ok_or_else(|| {
            shared.gate.count(uncounted);
            Ground::NotLoggedIn.because("The username or the password is wrong.")
        })
    };
    app.gate.hashing(check).await
}

/// Makes a team's account, and returns its id.
pub async fn register(app: &Arc<App>, address: IpAddr, entry: Entry) -> Granted<String> {
    let length = entry.password.as_ref().map_or(0, |password| password.chars().count());
    let advice = format!("Choose a password of at least {} characters.", password::SHORTEST_CHOSEN);
    Ground::Invalid.unless(length >= password::SHORTEST_CHOSEN, advice)?;
    app.gate.check(&[Tally::Address(address)])?;
    app.gate.count([Tally::Address(address)]);
    let shared = app.clone();
    let enrol = move || {
        let enrolment = entry.prepare(None)?;
        shared.database.edit(|edit| edit.register(enrolment))
    };
    app.gate.hashing(enrol).await
}

pub fn header(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Cookies ignore the port, so two contests on one machine need different names.
pub fn cookie_name(app: &App) -> String {
    format!("judge-{}", app.config.id)
}

pub fn token<'h>(app: &App, headers: &'h HeaderMap) -> Option<&'h str> {
    let name = cookie_name(app);
    let cookies = headers
        .get_all(header::COOKIE)
        .iter()
        .flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies
        .filter_map(|cookie| str::from_utf8(cookie).ok())
        .find_map(|cookie| cookie.trim().strip_prefix(&name)?.strip_prefix('='))
}

pub fn session_key(token: &str) -> String {
    blake3::hash(format!("session {token}").as_bytes()).to_string()
}

pub fn csrf_token(token: &str) -> String {
    blake3::hash(format!("csrf {token}").as_bytes()).to_string()
}

pub fn owner<'l>(ledger: &'l Ledger, key: &str, now: Millis) -> Option<&'l Account> {
    let session = ledger.sessions.get(key).filter(|session| now < session.expires)?;
    ledger.accounts.get(&session.account)
}

/// Only a proxy on this machine is believed, and only about the last hop.
pub fn client_address(Parts { headers, extensions, .. }: &Parts) -> IpAddr {
    let peer = extensions.get::<ConnectInfo<SocketAddr>>();
    let peer = peer.map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip().to_canonical());
    let last = headers.get_all("x-forwarded-for").iter().next_back().filter(|_| peer.is_loopback());
    let forwarded =
        last.and_then(|hops| hops.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    forwarded.unwrap_or(peer)
}

/// Whether a browser says that the request comes from one of our pages. Other clients say nothing.
pub fn is_same_origin(headers: &HeaderMap) -> bool {
    match (header(headers, "sec-fetch-site"), header(headers, header::ORIGIN)) {
        (Some(site), _) => site == "same-origin" || site == "none",
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, host)| Some(host) == header(headers, header::HOST)),
        (None, None) => true,
    }
}

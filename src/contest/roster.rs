//! Accounts: from a spreadsheet, by registration, and their passwords.

use std::collections::{HashMap, HashSet};

use super::clock::Phase;
use super::edit::Edit;
use super::ledger::{Change, username_key};
use super::records::{Account, Role};
use super::refusal::{Granted, Ground};
use super::{is_valid_id, password};
use crate::error::{Error, Result};
use crate::spreadsheet::{Sheet, same_heading};
use crate::text;

const COLUMNS: [&str; 4] = ["username", "password", "name", "role"];
const MOST_ACCOUNTS: usize = 20_000;
const LONGEST_USERNAME: usize = 64;
const LONGEST_NAME: usize = 100;
/// Each hash takes 46 MiB while it is made.
const MOST_HASHERS: usize = 3;

/// An account that is asked for. What is absent stays as it is, or gets its default.
#[derive(Clone, Default)]
pub struct Entry {
    pub username: String,
    pub password: Option<String>,
    pub name: Option<String>,
    pub role: Option<Role>,
}

/// An entry whose slow part is done.
pub struct Enrolment {
    entry: Entry,
    /// A new password and its hash.
    secret: Option<(String, String)>,
}

/// A new password, on its way to its owner. It is never stored.
#[derive(Clone)]
pub struct Slip {
    pub username: String,
    pub name: String,
    pub role: Role,
    pub password: String,
    pub is_generated: bool,
}

impl Entry {
    /// Empty text stands for what is absent.
    pub fn new(username: &str, password: &str, name: &str, role: &str) -> Result<Self> {
        let quoted = |typed: &str| text::clip(typed.as_bytes(), 40);
        let is_plain = |typed: &str| text::escape(typed.as_bytes()) == typed;
        let username = username.trim();
        if !(1..=LONGEST_USERNAME).contains(&username.chars().count())
            || !is_plain(username)
            || username.contains(char::is_whitespace)
            || !username.contains(char::is_alphanumeric)
        {
            return Err(Error::input(format!("\"{}\" cannot be a username", quoted(username)))
                .remedy(format!("give from 1 to {LONGEST_USERNAME} characters, with a letter or digit and no spaces")));
        }
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        // Joiners are part of some scripts and emoji.
        if name.chars().count() > LONGEST_NAME
            || !is_plain(&name.replace(['\u{200c}', '\u{200d}'], ""))
        {
            return Err(Error::input(format!("\"{}\" cannot be a name", quoted(&name)))
                .remedy(format!("give at most {LONGEST_NAME} characters, and no invisible ones")));
        }
        if password.len() > password::LONGEST {
            return Err(Error::input("the password is too long")
                .remedy(format!("give at most {} bytes", password::LONGEST)));
        }
        let known = [Role::Team, Role::Judge, Role::Admin]
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(role));
        if known.is_none() && !role.is_empty() {
            return Err(Error::input(format!("\"{}\" is no role", quoted(role)))
                .remedy("the roles are team, judge and admin; none means team"));
        }
        let given = |typed: &str| (!typed.is_empty()).then(|| typed.to_owned());
        Ok(Self {
            username: username.into(),
            password: given(password),
            name: given(&name),
            role: known,
        })
    }

    /// Hashes the password if it is new. `old` is the account with this username, if there is one.
    pub fn prepare(self, old: Option<&Account>) -> Result<Enrolment> {
        // Whoever registered under this name first must not inherit a new role.
        let old = old.filter(|old| self.role.is_none_or(|role| role == old.role));
        let new = match (&self.password, old) {
            (Some(given), Some(old)) if password::verify(given.as_bytes(), &old.password_hash) => {
                None
            }
            (Some(given), _) => Some(given.clone()),
            (None, Some(_)) => None,
            (None, None) => Some(password::generate()?),
        };
        let secret = new.map(|new| password::hash(new.as_bytes()).map(|hash| (new, hash)));
        Ok(Enrolment { entry: self, secret: secret.transpose()? })
    }
}

/// The entries of an accounts file, and a warning for each column that is not read.
pub fn read(shown: String, bytes: &[u8]) -> Result<(Vec<Entry>, Vec<String>)> {
    let sheet = Sheet::parse(shown, bytes, COLUMNS[0])?;
    let mut lines = HashMap::new();
    let mut entries = Vec::new();
    for row in &sheet.rows {
        let [username, password, name, role] = COLUMNS.map(|column| sheet.cell(row, column));
        let entry = Entry::new(username, password, name, role)
            .map_err(|error| Error { remedy: error.remedy, ..sheet.error(row, &error.message) })?;
        if let Some(line) = lines.insert(username_key(username), row.line) {
            return Err(sheet
                .error(row, format!("the username {username} is on line {line} too"))
                .remedy("give each account its own; letter case makes no difference"));
        }
        if entries.len() == MOST_ACCOUNTS {
            return Err(sheet
                .error(row, "there are too many accounts")
                .remedy(format!("a contest may have {MOST_ACCOUNTS}")));
        }
        entries.push(entry);
    }
    let unread = sheet.header.cells.iter().filter(|heading| {
        !heading.is_empty() && !COLUMNS.iter().any(|column| same_heading(column, heading))
    });
    let warnings = unread.map(|heading| {
        let message = format!(
            "the column \"{}\" is not read; the columns are {}",
            text::clip(heading.as_bytes(), 40),
            COLUMNS.join(", ")
        );
        sheet.error(&sheet.header, message).message
    });
    Ok((entries, warnings.collect()))
}

/// [`Entry::prepare`] for each, on several threads.
pub fn prepare_all(
    entries: &[Entry],
    old: impl Fn(&str) -> Option<Account> + Sync,
) -> Result<Vec<Enrolment>> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_HASHERS);
    let prepare = |entry: &Entry| entry.clone().prepare(old(&entry.username).as_ref());
    std::thread::scope(|scope| {
        let shares = entries.chunks(entries.len().div_ceil(threads).max(1));
        let running: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().map(prepare).collect::<Vec<_>>()))
            .collect();
        running
            .into_iter()
            .flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}

impl Edit<'_> {
    /// Adds or updates accounts, and removes none. A new password logs its account out everywhere.
    pub fn enrol(&mut self, actor: &str, enrolments: Vec<Enrolment>) -> Granted<Vec<Slip>> {
        let ledger = self.ledger;
        let mut ids: HashSet<String> = ledger.accounts.keys().cloned().collect();
        let mut admins: HashSet<String> = ledger
            .accounts
            .values()
            .filter(|own| own.role == Role::Admin)
            .map(|own| own.id.clone())
            .collect();
        let had_admin = !admins.is_empty();
        let mut slips = Vec::new();
        for Enrolment { entry, secret } in enrolments {
            let old = ledger.account_named(&entry.username);
            let mut account =
                old.cloned().unwrap_or_else(|| new_account(&entry.username, &mut ids));
            account.name = entry.name.unwrap_or(account.name);
            account.role = entry.role.unwrap_or(account.role);
            if let Some((password, hash)) = secret {
                account.password_hash = hash;
                if old.is_some() {
                    self.end_sessions(&account.id, 0);
                }
                let Account { username, name, role, .. } = account.clone();
                slips.push(Slip {
                    username,
                    name,
                    role,
                    password,
                    is_generated: entry.password.is_none(),
                });
            }
            if account.role == Role::Admin {
                admins.insert(account.id.clone());
            } else {
                admins.remove(&account.id);
            }
            if old != Some(&account) {
                let verb = if old.is_some() { "changed" } else { "added" };
                self.log(
                    actor,
                    format!("{verb} the {} account {}", account.role.name(), account.username),
                );
                self.changes.push(Change::Account(account));
            }
        }
        check_room(ids.len())?;
        Ground::Conflict.unless(
            !had_admin || !admins.is_empty(),
            "That would leave the contest without an admin.",
        )?;
        Ok(slips)
    }

    /// A team enrols itself. Returns its id.
    pub fn register(&mut self, enrolment: Enrolment) -> Granted<String> {
        let Entry { username, name, .. } = enrolment.entry.clone();
        Ground::Forbidden.unless(self.ledger.contest.registration, "Registration is closed.")?;
        Ground::Conflict
            .unless(self.ledger.account_named(&username).is_none(), "That username is taken.")?;
        let name = username_key(name.as_deref().unwrap_or(default_name(&username)));
        let is_new = self.ledger.accounts.values().all(|other| username_key(&other.name) != name);
        Ground::Conflict.unless(is_new, "That team name is taken.")?;
        let mut ids: HashSet<String> = self.ledger.accounts.keys().cloned().collect();
        check_room(ids.len() + 1)?;
        let account = new_account(&username, &mut ids);
        let id = account.id.clone();
        self.changes.push(Change::Account(Account {
            name: enrolment.entry.name.unwrap_or(account.name),
            password_hash: enrolment.secret.map(|(_, hash)| hash).unwrap_or_default(),
            is_guest: self.ledger.contest.clock.phase(self.now) == Phase::Over,
            ..account
        }));
        self.log(&username, "registered");
        Ok(id)
    }
}

fn check_room(accounts: usize) -> Granted<()> {
    Ground::Conflict
        .unless(accounts <= MOST_ACCOUNTS, format!("A contest may have {MOST_ACCOUNTS} accounts."))
}

/// An enrolment that gives the account a new, generated password.
pub fn reset(account: Account) -> Result<Enrolment> {
    Entry { username: account.username, ..Entry::default() }.prepare(None)
}

/// Ids are public, so one is never made from a username such as an e-mail address.
fn new_account(username: &str, ids: &mut HashSet<String>) -> Account {
    let own = is_valid_id(username).then(|| username.to_owned());
    let mut candidates =
        own.into_iter().chain((ids.len() + 1..).map(|number| format!("account-{number}")));
    let id = candidates.find(|id| !ids.contains(id)).unwrap_or_default();
    ids.insert(id.clone());
    Account {
        id,
        username: username.into(),
        name: default_name(username).into(),
        role: Role::Team,
        password_hash: String::new(),
        disqualified: false,
        extra_penalty: 0,
        is_guest: false,
    }
}

/// Names are public too.
fn default_name(username: &str) -> &str {
    username.split('@').find(|part| !part.is_empty()).unwrap_or(username)
}

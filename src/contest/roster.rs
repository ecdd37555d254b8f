//! Accounts: from a spreadsheet, by registration, and their passwords.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::clock::Phase;
use super::edit::Edit;
use super::ledger::{Change, username_key};
use super::records::{Account, Details, Role};
use super::refusal::{Granted, Ground};
use super::{ID_REMEDY, is_valid_id, password};
use crate::error::{Error, Result};
use crate::spreadsheet::{Row, Sheet, same_heading, unguarded};
use crate::text;

pub const COLUMNS: [&str; 11] = [
    "username",
    "password",
    "name",
    "role",
    "team_id",
    "label",
    "organization",
    "groups",
    "hidden",
    "formal_name",
    "icpc_id",
];
/// Between the groups in a cell.
pub const SEPARATOR: &str = ";";
const MOST_GROUPS: usize = 20;
const MOST_ACCOUNTS: usize = 20_000;
const LONGEST_USERNAME: usize = 64;
pub const LONGEST_NAME: usize = 100;
/// Each hash takes 46 MiB while it is made.
const MOST_HASHERS: usize = 3;

/// An account that is asked for. What is absent stays as it is, or gets its default.
#[derive(Clone, Default)]
pub struct Entry {
    pub username: String,
    pub password: Option<String>,
    pub name: Option<String>,
    pub role: Option<Role>,
    pub id: Option<String>,
    pub is_hidden: Option<bool>,
    pub details: DetailColumns,
}

/// Absent where the file has no such column; an empty cell takes the detail away.
#[derive(Clone, Default)]
pub struct DetailColumns {
    label: Option<String>,
    formal_name: Option<String>,
    icpc_id: Option<String>,
    organization: Option<String>,
    groups: Option<Vec<String>>,
}

impl DetailColumns {
    fn over(self, old: Details) -> Details {
        Details {
            label: self.label.unwrap_or(old.label),
            formal_name: self.formal_name.unwrap_or(old.formal_name),
            icpc_id: self.icpc_id.unwrap_or(old.icpc_id),
            organization: self.organization.unwrap_or(old.organization),
            groups: self.groups.unwrap_or(old.groups),
        }
    }
}

fn quoted(typed: &str) -> String {
    text::clip(typed.as_bytes(), 40)
}

fn is_plain(typed: &str) -> bool {
    text::escape(typed.as_bytes()) == typed
}

/// With single spaces between its words.
pub fn checked_name(typed: &str) -> Result<String> {
    let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    // Joiners are part of some scripts and emoji.
    if name.chars().count() > LONGEST_NAME || !is_plain(&name.replace(['\u{200c}', '\u{200d}'], ""))
    {
        return Err(Error::input(format!("\"{}\" cannot be a name", quoted(&name)))
            .remedy(format!("give at most {LONGEST_NAME} characters, and no invisible ones")));
    }
    Ok(name)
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
        let username = username.trim();
        if !(1..=LONGEST_USERNAME).contains(&username.chars().count())
            || !is_plain(username)
            || username.contains(char::is_whitespace)
            || !username.contains(char::is_alphanumeric)
        {
            return Err(Error::input(format!("\"{}\" cannot be a username", quoted(username)))
                .remedy(format!("give from 1 to {LONGEST_USERNAME} characters, with a letter or digit and no spaces")));
        }
        let name = checked_name(name)?;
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
            ..Self::default()
        })
    }

    fn of_row(sheet: &Sheet, row: &Row) -> Result<Self> {
        let cell = |column: &str| unguarded(sheet.cell(row, column));
        let has = |column: &str| sheet.header.cells.iter().any(|own| same_heading(own, column));
        let detail = |column: &str| has(column).then(|| checked_name(&cell(column))).transpose();
        let id = Some(cell("team_id")).filter(|id| !id.is_empty());
        if let Some(id) = id.as_ref().filter(|id| !is_valid_id(id)) {
            return Err(
                Error::input(format!("\"{}\" cannot be an id", quoted(id))).remedy(ID_REMEDY)
            );
        }
        let is_hidden = match cell("hidden").to_lowercase().as_str() {
            "" => None,
            "yes" | "true" | "1" => Some(true),
            "no" | "false" | "0" => Some(false),
            other => {
                return Err(Error::input(format!("`hidden` cannot be \"{}\"", quoted(other)))
                    .remedy("write yes or no"));
            }
        };
        let details = DetailColumns {
            label: detail("label")?,
            formal_name: detail("formal_name")?,
            icpc_id: detail("icpc_id")?,
            organization: detail("organization")?,
            groups: has("groups").then(|| groups_in(&cell("groups"))).transpose()?,
        };
        let [username, password, name, role] = ["username", "password", "name", "role"].map(cell);
        Ok(Self { id, is_hidden, details, ..Self::new(&username, &password, &name, &role)? })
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

fn groups_in(cell: &str) -> Result<Vec<String>> {
    let named = cell.split(SEPARATOR).filter(|group| !group.trim().is_empty());
    let groups = named.map(checked_name).collect::<Result<BTreeSet<_>>>()?;
    if groups.len() > MOST_GROUPS {
        return Err(Error::input("the team is in too many groups")
            .remedy(format!("give at most {MOST_GROUPS}")));
    }
    Ok(groups.into_iter().collect())
}

/// The entries of an accounts file, and a warning for each column that is not read.
pub fn read(shown: String, bytes: &[u8]) -> Result<(Vec<Entry>, Vec<String>)> {
    let sheet = Sheet::parse(shown, bytes, COLUMNS[0])?;
    let (mut lines, mut lines_by_id) = (HashMap::new(), HashMap::new());
    let mut entries = Vec::new();
    for row in &sheet.rows {
        let entry = Entry::of_row(&sheet, row)
            .map_err(|error| Error { remedy: error.remedy, ..sheet.error(row, &error.message) })?;
        let username = &entry.username;
        if let Some(line) = lines.insert(username_key(username), row.line) {
            return Err(sheet
                .error(row, format!("the username {username} is on line {line} too"))
                .remedy("give each account its own; letter case makes no difference"));
        }
        if let Some(line) = entry.id.clone().and_then(|id| lines_by_id.insert(id, row.line)) {
            return Err(sheet
                .error(row, format!("its team_id is on line {line} too"))
                .remedy("give each account its own"));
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
        for Enrolment { entry, .. } in &enrolments {
            self.check_id(entry)?;
            ids.extend(entry.id.clone());
        }
        let mut slips = Vec::new();
        for Enrolment { entry, secret } in enrolments {
            let old = ledger.account_named(&entry.username);
            let mut account =
                old.cloned().unwrap_or_else(|| new_account(&entry.username, entry.id, &mut ids));
            account.name = entry.name.unwrap_or(account.name);
            account.role = entry.role.unwrap_or(account.role);
            account.details = entry.details.over(account.details);
            // Final results keep their teams.
            let is_open = ledger.contest.clock.finalized.is_none();
            account.is_guest = entry.is_hidden.filter(|_| is_open).unwrap_or(account.is_guest);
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

    fn check_id(&self, entry: &Entry) -> Granted<()> {
        let (Some(id), username) = (&entry.id, &entry.username) else { return Ok(()) };
        let message = match (self.ledger.account_named(username), self.ledger.accounts.get(id)) {
            (Some(old), _) if old.id != *id => format!(
                "The account {username} has the id {}, which cannot change to {id}. Empty its `team_id`.",
                old.id
            ),
            (None, Some(other)) => {
                format!("The id {id} belongs to {}. Give {username} another.", other.username)
            }
            _ => return Ok(()),
        };
        Err(Ground::Conflict.because(message))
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
        let account = new_account(&username, None, &mut ids);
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
fn new_account(username: &str, id: Option<String>, ids: &mut HashSet<String>) -> Account {
    let own = is_valid_id(username).then(|| username.to_owned());
    let mut candidates =
        own.into_iter().chain((ids.len() + 1..).map(|number| format!("account-{number}")));
    let id = id.or_else(|| candidates.find(|id| !ids.contains(id))).unwrap_or_default();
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
        details: Details::default(),
    }
}

/// Names are public too.
fn default_name(username: &str) -> &str {
    username.split('@').find(|part| !part.is_empty()).unwrap_or(username)
}

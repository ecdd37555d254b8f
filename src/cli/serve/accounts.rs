//! The accounts that a server starts with.

use std::path::Path;

use super::{edit, warn};
use crate::contest::ledger::Change;
use crate::contest::password;
use crate::contest::records::{Contest, Role, SERVER};
use crate::contest::roster::{self, Entry, Slip};
use crate::db::Database;
use crate::error::{Error, Result, read_limited};
use crate::text;
use crate::units::MIB;

pub struct Roster {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_limited(path, 16 * MIB)?;
        let (entries, warnings) = roster::read(text::path(path), &bytes)?;
        warnings.iter().for_each(|warning| warn(warning));
        Ok(Self { bytes, entries })
    }

    /// An unchanged file is passed over: that keeps a restart quick, and the jury's resets in force.
    fn import(&self, database: &Database) -> Result<Vec<Slip>> {
        let imported = database.ledger().contest.roster_hash.clone();
        if imported.is_some_and(|hash| password::verify(&self.bytes, &hash)) {
            return Ok(Vec::new());
        }
        let enrolments = roster::prepare_all(&self.entries, |username| {
            database.ledger().account_named(username).cloned()
        })?;
        let roster_hash = Some(password::hash(&self.bytes)?);
        edit(database, |edit| {
            edit.changes
                .push(Change::Contest(Contest { roster_hash, ..edit.ledger.contest.clone() }));
            edit.enrol(SERVER, enrolments)
        })
    }
}

/// Imports the accounts file, makes an admin if there is none, and resets the passwords of `lost`.
pub fn enrol(database: &Database, roster: Option<Roster>, lost: &[String]) -> Result<Vec<Slip>> {
    let mut enrolments = Vec::new();
    for username in lost {
        let account = database.ledger().account_named(username).cloned().ok_or_else(|| {
            Error::input(format!("there is no account `{}`", text::clip(username.as_bytes(), 100)))
                .remedy(
                    "give --reset-password the username of an account that the contest already has",
                )
        })?;
        enrolments.push(roster::reset(account)?);
    }
    let mut slips = roster.map_or(Ok(Vec::new()), |roster| roster.import(database))?;
    let ledger = database.ledger();
    if ledger.accounts.values().all(|account| account.role != Role::Admin) {
        let mut names =
            ["admin".into()].into_iter().chain((2..).map(|number| format!("admin{number}")));
        let username: String =
            names.find(|name| ledger.account_named(name).is_none()).unwrap_or_default();
        enrolments
            .push(Entry { username, role: Some(Role::Admin), ..Entry::default() }.prepare(None)?);
    }
    drop(ledger);
    slips.extend(edit(database, |edit| edit.enrol(SERVER, enrolments))?);
    Ok(slips)
}

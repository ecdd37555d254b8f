//! The database's version, and the way from any earlier one to this.

use std::path::Path;

use rusqlite::Connection;

use super::failure;
use crate::error::{Error, Result};
use crate::text;

/// Version N is what the first N of these make. Only ever add to the end.
pub const MIGRATIONS: &[&str] =
    &[include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];
/// "judg", which marks the file as ours.
const APPLICATION_ID: i64 = 0x6a75_6467;

/// The version of a database that this release can use; 0 for an empty file.
pub fn version(connection: &Connection, path: &Path, migrations: &[&str]) -> Result<usize> {
    let foreign = || {
        Error::input(format!("{} is not a contest's database", text::path(path)))
            .remedy("name another data folder, or restore a backup")
    };
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    let found = connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row));
    match found {
        Ok((0, 0, 0)) => Ok(0),
        Ok((APPLICATION_ID, version, _)) => {
            usize::try_from(version).ok().filter(|&version| version <= migrations.len()).ok_or_else(|| {
                Error::input(format!(
                    "{} was written by a newer judge: its version is {version}, and this one knows up to {}",
                    text::path(path),
                    migrations.len()
                ))
                .remedy("upgrade judge; the file was not changed")
            })
        }
        Err(cause) if cause.sqlite_error_code() != Some(rusqlite::ErrorCode::NotADatabase) => Err(failure(cause)),
        _ => Err(foreign()),
    }
}

/// Applies the migrations that the database lacks: all of them, or none.
pub fn migrate(connection: &mut Connection, path: &Path, migrations: &[&str]) -> Result<()> {
    let missing = &migrations[version(connection, path, migrations)?..];
    let mut apply = || {
        let transaction = connection.transaction()?;
        missing.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
        transaction.commit()
    };
    if missing.is_empty() { Ok(()) } else { apply().map_err(failure) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_today() -> Connection {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, "db".as_ref(), MIGRATIONS).unwrap();
        connection.execute("INSERT INTO log VALUES (1, 2, 'ada', 'thawed')", []).unwrap();
        connection
    }

    #[test]
    fn a_later_release_keeps_the_data_and_an_earlier_one_then_refuses_it() {
        let mut connection = of_today();
        let later =
            [MIGRATIONS, &["ALTER TABLE log ADD COLUMN place TEXT DEFAULT 'hall'"]].concat();
        for _ in 0..2 {
            migrate(&mut connection, "db".as_ref(), &later).unwrap();
        }
        let kept = connection
            .query_row("SELECT actor || place FROM log", [], |row| row.get::<_, String>(0));
        assert_eq!(kept.unwrap(), "adahall");
        let refusal = migrate(&mut connection, "db".as_ref(), MIGRATIONS).unwrap_err();
        assert!(refusal.message.contains("written by a newer judge"), "{refusal}");
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let mut connection = of_today();
        let broken = [MIGRATIONS, &["DROP TABLE log", "not SQL"]].concat();
        assert!(migrate(&mut connection, "db".as_ref(), &broken).is_err());
        assert_eq!(version(&connection, "db".as_ref(), MIGRATIONS).unwrap(), MIGRATIONS.len());
        assert_eq!(connection.execute("DELETE FROM log", []).unwrap(), 1);
    }
}

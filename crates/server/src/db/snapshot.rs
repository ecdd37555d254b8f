//! Reading a database without a server.

use std::path::{Path, PathBuf};

use judge_contest::records::SubmissionFile;
use judge_contest::state::ContestState;
use judge_core::error::{Error, Result};
use judge_core::text;
use rusqlite::{Connection, OpenFlags};

use super::catalog::Catalog;
use super::columns::ContestNumber;
use super::sqlite::{connect, sqlite_error};
use super::store::FILE_NAME;
use super::{load, schema};

pub const DEFAULT_FOLDER: &str = "judge-data";

/// A read-only copy of a contest in a database file, which a server may be using.
pub struct Snapshot {
    pub state: ContestState,
    pub(super) number: ContestNumber,
    pub(super) connection: Connection,
}

impl Snapshot {
    /// Fails if the database has several contests.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_contest(path, None)
    }

    /// The contest with this id, or else the only one.
    pub fn load_contest(path: &Path, id: Option<&str>) -> Result<Self> {
        let connection = open(path)?;
        let catalog = Catalog::load(&connection).map_err(sqlite_error)?;
        let number = choose(&catalog, id, path)?;
        let state = load::contest(&connection, number, number == catalog.root());
        Ok(Self { state: state.map_err(sqlite_error)?, number, connection })
    }

    /// What the database holds, without reading any contest's records.
    pub fn catalog(path: &Path) -> Result<Catalog> {
        Catalog::load(&open(path)?).map_err(sqlite_error)
    }

    pub fn sources(&self, submission: u64) -> Result<Vec<SubmissionFile>> {
        load::sources(&self.connection, self.number, submission).map_err(sqlite_error)
    }

    /// Calls `f` with each of these submissions, whose ids must rise, and its files. That takes one
    /// query in all.
    pub fn read_sources(
        &self,
        submissions: impl Iterator<Item = u64>,
        mut f: impl FnMut(u64, &[SubmissionFile]) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT submission, name, content FROM sources WHERE contest = ? ORDER BY submission, rowid";
        let mut select = self.connection.prepare(sql).map_err(sqlite_error)?;
        let rows = select.query_map([self.number], |row| {
            Ok((row.get(0)?, SubmissionFile { name: row.get(1)?, content: row.get(2)? }))
        });
        let mut rows = rows.map_err(sqlite_error)?.peekable();
        for id in submissions {
            let mut files = Vec::new();
            while let Some(row) = rows.next_if(|row| !matches!(row, Ok((owner, _)) if *owner > id))
            {
                let (owner, file): (u64, _) = row.map_err(sqlite_error)?;
                files.extend((owner == id).then_some(file));
            }
            f(id, &files)?;
        }
        Ok(())
    }
}

fn open(path: &Path) -> Result<Connection> {
    let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    if schema::version(&connection, path, schema::MIGRATIONS)? < schema::MIGRATIONS.len() {
        // Upgrades a copy, so that the file stays as it is.
        connection = Connection::open_in_memory().map_err(sqlite_error)?;
        connection.restore("main", path, None::<fn(_)>).map_err(sqlite_error)?;
        schema::migrate(&mut connection, path, schema::MIGRATIONS)?;
    }
    Ok(connection)
}

fn choose(catalog: &Catalog, id: Option<&str>, path: &Path) -> Result<ContestNumber> {
    let ids = text::list_first(catalog.all().map(|entry| &entry.contest.id), 200, 40);
    let error = |what: String| {
        let error = Error::input(format!("{} {what}", text::path(path)));
        error.remedy(match ids.is_empty() {
            true => "name the data of a server that has hosted one".into(),
            false => format!("give --contest one of {ids}"),
        })
    };
    match (id, &catalog.served()[..]) {
        (Some(id), _) => catalog
            .find(id)
            .map(|entry| entry.number)
            .ok_or_else(|| error(format!("holds no contest `{}`", text::clip(id.as_bytes(), 60)))),
        (None, _) if catalog.site().is_none() => Ok(catalog.root()),
        (None, [only]) => Ok(only.number),
        (None, []) => Err(error("holds no contest that is served".into())),
        (None, _) => Err(error("holds several contests".into())),
    }
}

/// Finds the database in a data folder, or in a contest's folder.
pub fn find_in(folder: &Path) -> Option<PathBuf> {
    let candidates = [folder.join(FILE_NAME), folder.join(DEFAULT_FOLDER).join(FILE_NAME)];
    candidates.into_iter().find(|path| path.is_file())
}

//! A contest's state: one SQLite file, mirrored in memory. An edit is on disk before anybody,
//! its author included, can learn of it.

mod rows;
mod schema;

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use tokio::sync::watch;

use crate::contest::clock;
use crate::contest::edit::Edit;
use crate::contest::ledger::{Change, Ledger};
use crate::contest::records::{LogEntry, SourceFile};
use crate::contest::refusal::Granted;
use crate::contest::report::Report;
use crate::error::{Doing, Error, Result, reason};
use crate::program::locked;
use crate::text;
use crate::units::MIB;

pub const FILE_NAME: &str = "contest.db";
pub const DEFAULT_FOLDER: &str = "judge-data";
/// Submissions stop this far short of a full disk, so that verdicts and logins can still be stored.
const RESERVE: u64 = 16 * MIB;

pub struct Database {
    folder: PathBuf,
    reader: Mutex<Connection>,
    /// Held for the whole of an edit, so that edits take turns while reading goes on.
    writer: Mutex<Connection>,
    ledger: RwLock<Ledger>,
    news: watch::Sender<()>,
    /// The folder, locked against a second server until this process ends.
    lock: File,
}

impl Database {
    /// Creates or upgrades the database in this folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let (shown, path) = (text::path(folder), folder.join(FILE_NAME));
        let unusable = |cause: std::io::Error| {
            Error::input(format!("cannot keep the contest's data in {shown}: {}", reason(&cause)))
                .remedy("name a folder that you may write to, with --data")
        };
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(unusable)?;
        let lock = File::open(folder).map_err(unusable)?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::Error(cause) => unusable(cause),
            TryLockError::WouldBlock => {
                Error::input(format!("another `judge serve` is using {shown}"))
                    .remedy("stop it, or give this one another folder with --data")
            }
        })?;
        File::options().append(true).create(true).mode(0o600).open(&path).map_err(unusable)?;

        let mut writer = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        schema::migrate(&mut writer, &path, schema::MIGRATIONS)?;
        let settings =
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON";
        writer.execute_batch(settings).map_err(failure)?;
        Ok(Self {
            folder: folder.into(),
            ledger: RwLock::new(rows::load(&writer).map_err(failure)?),
            reader: Mutex::new(connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?),
            writer: Mutex::new(writer),
            news: watch::Sender::new(()),
            lock,
        })
    }

    /// Hold it briefly, once, and never across an edit. To show anything, wrap it in a `View`.
    pub fn ledger(&self) -> RwLockReadGuard<'_, Ledger> {
        self.ledger.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Carries out an action: all of it, durably, or nothing. It blocks until the disk has it.
    pub fn edit<R>(&self, action: impl FnOnce(&mut Edit) -> Granted<R>) -> Granted<R> {
        let mut writer = locked(&self.writer);
        let (result, changes) = {
            let mut edit = Edit { ledger: &self.ledger(), now: clock::now(), changes: Vec::new() };
            (action(&mut edit)?, edit.changes)
        };
        if changes.is_empty() {
            return Ok(result);
        }
        if changes.iter().any(|change| matches!(change, Change::Source { .. }))
            && self.is_nearly_full()
        {
            return Err(disk_full().into());
        }
        let mut store = || {
            let transaction = writer.transaction()?;
            changes.iter().try_for_each(|change| rows::save(&transaction, change))?;
            transaction.commit()
        };
        store().map_err(failure)?;
        let mut ledger = self.ledger.write().unwrap_or_else(PoisonError::into_inner);
        changes.into_iter().for_each(|change| ledger.apply(change));
        drop(ledger);
        self.notify();
        Ok(result)
    }

    /// Whether submissions are being refused for lack of space.
    pub fn is_nearly_full(&self) -> bool {
        rustix::fs::fstatvfs(&self.lock).is_ok_and(|disk| {
            let bytes = |blocks: u64| blocks.saturating_mul(disk.f_frsize);
            bytes(disk.f_bavail) < RESERVE.min(bytes(disk.f_blocks) / 16)
        })
    }

    /// Wakes after each edit and each change in the queue. It also wakes for what a viewer may not
    /// see, so a stream must compare what it would send with what it has sent.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.news.subscribe()
    }

    pub fn notify(&self) {
        self.news.send_replace(());
    }

    /// For whoever `View::open` gives the submission to.
    pub fn sources(&self, submission: u64) -> Result<Vec<SourceFile>> {
        rows::sources(&locked(&self.reader), submission).map_err(failure)
    }

    /// Empty until it is judged. Pass it through `View::report` before showing it.
    pub fn report(&self, judging: u64) -> Result<Report> {
        let sql = "SELECT document FROM reports WHERE judging = ?";
        let found = rows::select(&locked(&self.reader), sql, [judging], |row| {
            rows::from_json(row, "document")
        });
        Ok(found.map_err(failure)?.pop().unwrap_or_default())
    }

    /// Newest first.
    pub fn log(&self, skipped: usize, most: usize) -> Result<Vec<LogEntry>> {
        let sql = "SELECT time, actor, action FROM log ORDER BY id DESC LIMIT ? OFFSET ?";
        let entry = |row: &rusqlite::Row| {
            Ok(LogEntry { time: row.get(0)?, actor: row.get(1)?, action: row.get(2)? })
        };
        rows::select(&locked(&self.reader), sql, [most, skipped], entry).map_err(failure)
    }

    /// Moves the write-ahead log into the database's own file. Nothing is lost if that fails.
    pub fn checkpoint(&self) {
        _ = locked(&self.writer).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    /// A consistent copy, made while edits go on. It has no name, and is gone once it is closed.
    pub fn backup(&self) -> Result<File> {
        let copy = tempfile::Builder::new()
            .prefix("backup-")
            .tempfile_in(&self.folder)
            .doing("make a backup")?;
        let source = connect(&self.folder.join(FILE_NAME), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        source.execute("VACUUM INTO ?", [copy.path().to_string_lossy()]).map_err(failure)?;
        copy.reopen().doing("read the backup")
    }
}

/// The contest in a database file, which is left as it is. A server may be using it.
pub struct Snapshot {
    pub ledger: Ledger,
    connection: Connection,
}

impl Snapshot {
    pub fn read(path: &Path) -> Result<Self> {
        let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        if schema::version(&connection, path, schema::MIGRATIONS)? < schema::MIGRATIONS.len() {
            connection = Connection::open_in_memory().map_err(failure)?;
            connection.restore("main", path, None::<fn(_)>).map_err(failure)?;
            schema::migrate(&mut connection, path, schema::MIGRATIONS)?;
        }
        Ok(Self { ledger: rows::load(&connection).map_err(failure)?, connection })
    }

    pub fn sources(&self, submission: u64) -> Result<Vec<SourceFile>> {
        rows::sources(&self.connection, submission).map_err(failure)
    }
}

/// The database in a data folder, or in a contest's folder.
pub fn find_in(folder: &Path) -> Option<PathBuf> {
    let places = [folder.join(FILE_NAME), folder.join(DEFAULT_FOLDER).join(FILE_NAME)];
    places.into_iter().find(|path| path.is_file())
}

fn connect(path: &Path, access: OpenFlags) -> Result<Connection> {
    // SQLite would take a relative path that starts with `file:` for a URI.
    Connection::open_with_flags(Path::new(".").join(path), access | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .map_err(failure)
}

fn disk_full() -> Error {
    Error::machine("the server's disk is full, so this was not stored")
        .remedy("have the organiser free some space, then try again")
}

fn failure(cause: rusqlite::Error) -> Error {
    let words = text::clip(cause.to_string().as_bytes(), 300);
    match cause.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => disk_full(),
        Some(ErrorCode::DatabaseCorrupt) => {
            Error::machine(format!("the contest's database is damaged: {words}"))
                .remedy("restore a backup")
        }
        _ => Error::machine(format!(
            "the contest's database failed, and nothing was stored: {words}"
        ))
        .remedy("the organiser should check that the server's disk works and is not full"),
    }
}

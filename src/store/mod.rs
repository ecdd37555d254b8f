//! The content-addressed cache of builds and generated tests, which several judges may share.
//!
//! An entry is made under a temporary name and published by one rename, so it is whole or absent.

mod content;
mod key;
mod trim;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

pub use key::{Key, Stamp};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};
use tempfile::{NamedTempFile, TempDir};

use crate::error::{Error, Result};
use crate::text;
use crate::units::MIB;

const DEFAULT_LIMIT_MIB: u64 = 4096;
/// All that we make, and so all that we ever delete, lies under this name. It changes with the layout.
const LAYOUT: &str = "judge-v1";
const ENTRIES: &str = "entries";
const VACANT: &str = "vacant";
const EMPTY: &str = "empty";
const SESSIONS: &str = "sessions";

pub struct Store {
    root: PathBuf,
    limit: u64,
    /// Held shared while an entry is claimed, and exclusively while entries are removed.
    lock: Mutex<File>,
    /// This process's temporary folder. Its lock says that we are alive, and its date since when.
    session: TempDir,
    _alive: File,
    /// Bytes that the running total does not have yet.
    added: AtomicU64,
    has_added: AtomicBool,
    began: SystemTime,
    empty: PathBuf,
}

impl Store {
    /// The cache that the environment names.
    pub fn open() -> Result<Self> {
        let variable =
            |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let folder = variable("JUDGE_CACHE")
            .or_else(|| {
                Some(variable("XDG_CACHE_HOME").filter(|path| path.is_absolute())?.join("judge"))
            })
            .or_else(|| Some(std::env::home_dir()?.join(".cache/judge")))
            .ok_or_else(|| {
                Error::machine("there is no home folder for the cache")
                    .remedy("set JUDGE_CACHE to a folder")
            })?;
        let limit = match variable("JUDGE_CACHE_LIMIT") {
            None => DEFAULT_LIMIT_MIB,
            Some(value) => {
                value.to_str().and_then(|value| value.parse().ok()).ok_or_else(|| {
                    Error::input(format!("JUDGE_CACHE_LIMIT is \"{}\"", text::path(&value)))
                        .remedy("set it to a whole number of MiB")
                })?
            }
        };
        let boot = fs::read("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        Self::at(&folder, limit.saturating_mul(MIB))
            .and_then(|store| store.recover(&boot).map(|()| store))
            .map_err(|cause| {
                let error =
                    Error::io(format_args!("use the cache in {}", text::path(&folder)), &cause);
                if error.remedy.is_some() {
                    error
                } else {
                    error.remedy("set JUDGE_CACHE to a folder that you may write to")
                }
            })
    }

    fn at(folder: &Path, limit: u64) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let root = folder.canonicalize()?.join(LAYOUT);
        for part in [ENTRIES, SESSIONS, VACANT] {
            // Answers live here, so other users are kept out.
            fs::DirBuilder::new().recursive(true).mode(0o700).create(root.join(part))?;
        }
        let lock = File::options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .open(root.join("lock"))?;
        lock.lock_shared()?;
        let session = tempfile::Builder::new().prefix("s").tempdir_in(root.join(SESSIONS))?;
        let alive = File::create(session.path().join(trim::ALIVE))?;
        alive.lock()?;
        lock.unlock()?;
        let began = alive.metadata()?.modified()?;
        Ok(Self {
            empty: root.join(EMPTY),
            root,
            limit,
            lock: Mutex::new(lock),
            session,
            _alive: alive,
            added: AtomicU64::new(0),
            has_added: AtomicBool::new(false),
            began,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    fn path(&self, key: Key) -> PathBuf {
        self.root.join(ENTRIES).join(key.to_string())
    }

    /// The entry, if it exists. It then stays for as long as this process lives.
    pub fn find(&self, key: Key) -> Option<PathBuf> {
        let path = self.path(key);
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        let lock = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        _ = lock.lock_shared();
        let touched = rustix::fs::utimensat(
            CWD,
            &path,
            &Timestamps { last_access: now, last_modification: now },
            AtFlags::empty(),
        );
        _ = lock.unlock();
        touched.is_ok().then_some(path)
    }

    /// Whether the entry exists and was last used before this process began. Does not count as a use.
    pub fn predates_us(&self, key: Key) -> bool {
        fs::metadata(self.path(key))
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|used| used < self.began)
    }

    pub fn exists(&self, key: Key) -> bool {
        self.path(key).exists()
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        fs::read(self.find(key)?).ok()
    }

    pub fn write(&self, key: Key, bytes: &[u8]) -> Result<PathBuf> {
        let mut file = self.new_file()?;
        file.write_all(bytes).map_err(|cause| self.failure(&cause))?;
        self.publish_file(key, file)
    }

    /// A file with nothing in it.
    pub fn empty_file(&self) -> Result<&Path> {
        if !self.empty.exists() {
            File::create(&self.empty).map_err(|cause| self.failure(&cause))?;
        }
        Ok(&self.empty)
    }

    /// A folder in which nothing is ever given a name.
    pub fn vacant_folder(&self) -> PathBuf {
        self.root.join(VACANT)
    }

    pub fn new_file(&self) -> Result<NamedTempFile> {
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
        tempfile::Builder::new()
            .permissions(readable)
            .tempfile_in(&self.session)
            .map_err(|cause| self.failure(&cause))
    }

    pub fn new_folder(&self) -> Result<TempDir> {
        tempfile::tempdir_in(&self.session).map_err(|cause| self.failure(&cause))
    }

    /// A temporary file with no name.
    pub fn spill_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.session)
    }

    pub fn publish_file(&self, key: Key, file: NamedTempFile) -> Result<PathBuf> {
        let path = self.path(key);
        self.count(trim::size_on_disk(file.path()));
        file.persist(&path).map_err(|cause| self.failure(&cause.error))?;
        Ok(path)
    }

    pub fn publish_folder(&self, key: Key, folder: TempDir) -> Result<PathBuf> {
        let path = self.path(key);
        let size = trim::size_on_disk(folder.path());
        match fs::rename(folder.path(), &path) {
            Ok(()) => {
                _ = folder.keep();
                self.count(size);
                Ok(path)
            }
            // Another judge published the same entry first.
            Err(cause) => self.find(key).ok_or_else(|| self.failure(&cause)),
        }
    }

    fn count(&self, bytes: u64) {
        self.added.fetch_add(bytes, Ordering::Relaxed);
        self.has_added.store(true, Ordering::Relaxed);
    }

    pub fn failure(&self, cause: &io::Error) -> Error {
        Error::io(format_args!("write to the cache in {}", text::path(&self.root)), cause)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // A cache that stays too large for now is no reason to fail a finished job.
        _ = self.trim_at_exit();
    }
}

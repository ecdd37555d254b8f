//! The content-addressed cache of builds, generated tests and results. Several processes may share
//! it.
//!
//! An entry is made under a temporary name and published by one rename, so it is whole or absent.
//! It is checked on each use, and one that is damaged counts as absent, so its maker makes it again.

mod content;
mod entries;
mod file_hashes;
mod key;
mod session;
mod trim;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use entries::{Entries, IfPresent};
use file_hashes::FileHashes;
pub use key::{FileStamp, Key};
use session::{EMPTY_FOLDER, ENTRIES, Session};
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::text;
use crate::units::MIB;

const DEFAULT_LIMIT_MIB: u64 = 4096;
/// The judge creates and deletes files only under this folder. The name changes with the layout.
const LAYOUT: &str = "judge-v1";
const EMPTY_FILE: &str = "empty";

pub struct Cache {
    entries: Entries,
    file_hashes: FileHashes,
    limit: u64,
    /// Bytes that the running total does not have yet.
    added_bytes: AtomicU64,
    has_added: AtomicBool,
    empty: PathBuf,
}

impl Cache {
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
        Self::open_at(&folder, limit.saturating_mul(MIB)).map_err(|cause| {
            let error = Error::io(format_args!("use the cache in {}", text::path(&folder)), &cause);
            if error.remedy.is_some() {
                error
            } else {
                error.remedy("set JUDGE_CACHE to a folder that you may write to")
            }
        })
    }

    /// The cache in this folder, of at most `limit` bytes.
    pub fn open_at(folder: &Path, limit: u64) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let root = folder.canonicalize()?.join(LAYOUT);
        Ok(Self {
            empty: root.join(EMPTY_FILE),
            entries: Entries::new(Session::start(root)?),
            file_hashes: FileHashes::default(),
            limit,
            added_bytes: AtomicU64::new(0),
            has_added: AtomicBool::new(false),
        })
    }

    pub fn root(&self) -> &Path {
        &self.entries.session.root
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The entry, if it exists and is undamaged. It is not evicted while this process lives.
    pub fn find(&self, key: Key) -> Option<PathBuf> {
        let name = key.file_name();
        self.entries.check(&name).map(|_| self.entries.path(&name))
    }

    /// Whether an entry, or a file in one, is still what this process found or published there. It
    /// is quick, so it can follow each use. Any other path counts as intact.
    pub fn is_intact(&self, path: &Path) -> bool {
        self.locate(path).is_none_or(|(name, is_inside)| {
            (is_inside && self.entries.predates_claim(name, path))
                || self.entries.recheck(name).is_some()
        })
    }

    /// For after a use of these paths, whose result means nothing if one of them has changed.
    pub fn require_intact(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let are_intact = paths.into_iter().all(|path| self.is_intact(path.as_ref()));
        if are_intact { Ok(()) } else { Err(self.report_loss()) }
    }

    /// The hash of a file's bytes. An undamaged entry need not be read for that, nor a large file
    /// that this process has read and that has not changed.
    pub fn content_hash(&self, file: &Path) -> io::Result<Key> {
        let entry = self.locate(file).filter(|(_, is_inside)| !is_inside);
        entry
            .and_then(|(name, _)| self.entries.recheck(name))
            .map_or_else(|| self.file_hashes.get(file), Ok)
    }

    /// The name of the entry that a path belongs to, and whether the path leads inside it.
    fn locate<'p>(&self, path: &'p Path) -> Option<(&'p OsStr, bool)> {
        let mut parts = path.strip_prefix(self.root()).ok()?.strip_prefix(ENTRIES).ok()?.iter();
        Some((parts.next()?, parts.next().is_some()))
    }

    /// Grows whenever an entry turns out to be damaged, or the cache to be deleted.
    pub fn losses(&self) -> u64 {
        self.entries.session.times_restored() + self.entries.damaged.load(Ordering::SeqCst)
    }

    /// Records that an entry changed while it was in use, and returns the error for that.
    pub fn report_loss(&self) -> Error {
        self.entries.damaged.fetch_add(1, Ordering::SeqCst);
        let root = text::path(self.root());
        Error::machine(format!("files of the cache in {root} were deleted or changed while in use"))
            .remedy("try again, which makes them again; `judge cache clear` is safe at any time")
    }

    /// Whether the entry exists and was last used before this process began. Does not count as a
    /// use.
    pub fn is_from_earlier_process(&self, key: Key) -> bool {
        fs::metadata(self.entries.seal_path(&key.file_name()))
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|used| used < self.entries.session.started_at)
    }

    /// Whether the entry was published. Only [`Self::find`] checks it.
    pub fn exists(&self, key: Key) -> bool {
        self.entries.seal_path(&key.file_name()).exists()
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        fs::read(self.find(key)?).ok()
    }

    pub fn write(&self, key: Key, bytes: &[u8]) -> Result<PathBuf> {
        let mut file = self.temp_file()?;
        file.write_all(bytes).map_err(|cause| self.write_error(&cause))?;
        self.replace_file(key, file)
    }

    /// A file with nothing in it.
    pub fn empty_file(&self) -> Result<&Path> {
        if !self.empty.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let created = self.entries.session.folder().and_then(|_| File::create(&self.empty));
            created.map_err(|cause| self.write_error(&cause))?;
        }
        Ok(&self.empty)
    }

    /// A folder that stays empty: only unnamed temporary files are created in it.
    pub fn empty_folder(&self) -> PathBuf {
        self.root().join(EMPTY_FOLDER)
    }

    pub fn temp_file(&self) -> Result<NamedTempFile> {
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
        self.entries
            .session
            .folder()
            .and_then(|folder| tempfile::Builder::new().permissions(readable).tempfile_in(folder))
            .map_err(|cause| self.write_error(&cause))
    }

    pub fn temp_folder(&self) -> Result<TempDir> {
        self.entries
            .session
            .folder()
            .and_then(tempfile::tempdir_in)
            .map_err(|cause| self.write_error(&cause))
    }

    /// A temporary file with no name.
    pub fn anonymous_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(self.entries.session.folder()?)
    }

    /// If another judge published the same entry first, that one stays.
    pub fn publish_file(&self, key: Key, file: NamedTempFile) -> Result<PathBuf> {
        self.publish(key, file.path(), self.hash_unpublished(file.path())?, IfPresent::Keep)
    }

    /// If another judge published the same entry first, that one stays.
    pub fn publish_folder(&self, key: Key, folder: TempDir) -> Result<PathBuf> {
        self.publish(key, folder.path(), self.hash_unpublished(folder.path())?, IfPresent::Keep)
    }

    pub fn replace_file(&self, key: Key, file: NamedTempFile) -> Result<PathBuf> {
        self.publish(key, file.path(), self.hash_unpublished(file.path())?, IfPresent::Replace)
    }

    fn hash_unpublished(&self, made: &Path) -> Result<Key> {
        entries::hash_content(made).map_err(|cause| self.write_error(&cause))
    }

    fn publish(
        &self,
        key: Key,
        made: &Path,
        content: Key,
        if_present: IfPresent,
    ) -> Result<PathBuf> {
        let (name, size) = (key.file_name(), size_on_disk(made));
        self.entries
            .install(&name, made, content, if_present)
            .map_err(|cause| self.write_error(&cause))?;
        self.added_bytes
            .fetch_add(size + size_on_disk(&self.entries.seal_path(&name)), Ordering::Relaxed);
        self.has_added.store(true, Ordering::Relaxed);
        Ok(self.entries.path(&name))
    }

    pub fn write_error(&self, cause: &io::Error) -> Error {
        Error::io(format_args!("write to the cache in {}", text::path(self.root())), cause)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        // A cache that stays too large for now is no reason to fail a finished job.
        _ = self.trim_at_exit();
    }
}

fn size_on_disk(path: &Path) -> u64 {
    let files = WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.path().symlink_metadata().ok());
    files.map(|metadata| metadata.len().max(metadata.blocks() * 512)).sum()
}

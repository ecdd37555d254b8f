//! What submissions printed on the tests that they failed, for the jury to read.
//!
//! They are files in the data folder, named by their hash. They are outside the database because
//! they are large and can be made again: losing one never touches a verdict.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use judge_core::cache::Key;
use judge_core::sync::lock;
use judge_core::units::MIB;
use tracing::debug;

pub const MAX_TOTAL_BYTES: u64 = 1024 * MIB;
/// None is kept when less is free, so that outputs never crowd out submissions.
const RESERVED_DISK_BYTES: u64 = 256 * MIB;
/// What even a tiny file counts for, which also bounds their number.
const MIN_FILE_BYTES: u64 = 16 << 10;

pub struct KeptOutputs {
    folder: PathBuf,
    max_total_bytes: u64,
    /// An upper bound of the folder's size. It starts at the maximum, so the first use measures it.
    total_bytes: Mutex<u64>,
}

impl KeptOutputs {
    pub fn new(data_folder: &Path, max_total_bytes: u64) -> Self {
        let total_bytes = Mutex::new(max_total_bytes);
        Self { folder: data_folder.join("outputs"), max_total_bytes, total_bytes }
    }

    pub fn contains(&self, hash: Key) -> bool {
        self.folder.join(hash.to_string()).exists()
    }

    /// `None` if it was never stored, has made room for newer ones, or is damaged.
    pub fn get(&self, hash: Key) -> Option<Vec<u8>> {
        let bytes = fs::read(self.folder.join(hash.to_string())).ok()?;
        (Key::from_bytes(&bytes) == hash).then_some(bytes)
    }

    /// `hash` is that of the bytes, which their report has already.
    pub fn insert(&self, hash: Key, bytes: &[u8]) {
        if let Err(cause) = self.try_insert(hash, bytes) {
            debug!(?cause, "a test's output is not kept");
        }
    }

    fn try_insert(&self, hash: Key, bytes: &[u8]) -> io::Result<()> {
        let (name, size) = (hash.to_string(), MIN_FILE_BYTES.max(bytes.len() as u64));
        let mut total_bytes = lock(&self.total_bytes);
        // Not `create_dir_all`, which would bring back a data folder that was deleted.
        _ = fs::create_dir(&self.folder);
        if *total_bytes + size > self.max_total_bytes {
            *total_bytes =
                self.delete_oldest((self.max_total_bytes / 10 * 9).saturating_sub(size))?;
        }
        let disk = rustix::fs::statvfs(&self.folder)?;
        if disk.f_bavail.saturating_mul(disk.f_frsize) < RESERVED_DISK_BYTES + size {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.folder.join(name))?;
        *total_bytes += size;
        Ok(())
    }

    /// Leaves at most `wanted` bytes, and returns how many.
    fn delete_oldest(&self, wanted: u64) -> io::Result<u64> {
        let mut files: BTreeSet<(SystemTime, PathBuf, u64)> = BTreeSet::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let metadata = entry.metadata()?;
            files.insert((metadata.modified()?, entry.path(), metadata.len().max(MIN_FILE_BYTES)));
        }
        let mut total: u64 = files.iter().map(|(.., size)| size).sum();
        for (_, path, size) in files {
            if total <= wanted {
                break;
            }
            fs::remove_file(path)?;
            total -= size;
        }
        Ok(total)
    }
}

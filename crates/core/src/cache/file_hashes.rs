//! The hashes of large files that this process has read, so that it reads each once.

use std::collections::HashMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use super::key::Key;
use crate::sync::lock;

const MIN_BYTES: u64 = 64 << 10;
/// File systems keep times coarsely, so a file that changed this lately could change again unseen.
const MIN_AGE: Duration = Duration::from_secs(3);

/// A file's device and inode, its size, and its time of change, which no program can set back.
type Version = (u64, u64, u64, i64, i64);

#[derive(Default)]
pub struct FileHashes(Mutex<HashMap<Version, Key>>);

impl FileHashes {
    pub fn get(&self, path: &Path) -> io::Result<Key> {
        self.get_at(path, SystemTime::now())
    }

    fn get_at(&self, path: &Path, now: SystemTime) -> io::Result<Key> {
        let version = || {
            path.metadata().map(|it| (it.dev(), it.ino(), it.len(), it.ctime(), it.ctime_nsec()))
        };
        let before @ (_, _, size, changed, _) = version()?;
        if let Some(hash) = lock(&self.0).get(&before) {
            return Ok(*hash);
        }
        let hash = Key::from_file(path)?;
        let since_epoch = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let is_old = Duration::from_secs(changed.max(0) as u64) + MIN_AGE < since_epoch;
        if size >= MIN_BYTES && is_old && version()? == before {
            lock(&self.0).insert(before, hash);
        }
        Ok(hash)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn an_old_file_is_read_once_and_again_when_it_changes() {
        let (folder, hashes) = (tempfile::tempdir().unwrap(), FileHashes::default());
        let (path, later) = (folder.path().join("1.in"), SystemTime::now() + 100 * MIN_AGE);
        let content = |byte| vec![byte; MIN_BYTES as usize];
        fs::write(&path, content(1)).unwrap();
        let written = path.metadata().unwrap().modified().unwrap();
        hashes.get_at(&path, written).unwrap();
        assert_eq!(lock(&hashes.0).len(), 0);
        assert_eq!(hashes.get_at(&path, later).unwrap(), Key::from_bytes(&content(1)));
        assert_eq!(lock(&hashes.0).len(), 1);

        // Some kernels keep times only to a tick.
        std::thread::sleep(Duration::from_millis(20));
        fs::write(&path, content(2)).unwrap();
        fs::File::open(&path).unwrap().set_modified(written).unwrap();
        assert_eq!(hashes.get_at(&path, later).unwrap(), Key::from_bytes(&content(2)));
    }
}

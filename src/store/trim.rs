//! Keeping the cache under its size cap, without taking an entry from a judge that is using it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::{ENTRIES, SESSIONS, Store};
use crate::error::Result;

pub const ALIVE: &str = "alive";
/// An entry used this recently may be between being found and being put to work.
const IN_HAND: Duration = Duration::from_secs(600);
/// Four times as long as the kernel by default leaves data unwritten.
const WRITTEN_WITHIN: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Contents {
    pub entries: usize,
    pub bytes: u64,
}

struct Entry {
    path: PathBuf,
    used: SystemTime,
    bytes: u64,
}

pub fn size_on_disk(path: &Path) -> u64 {
    let files = WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.path().symlink_metadata().ok());
    files.map(|metadata| metadata.len().max(metadata.blocks() * 512)).sum()
}

impl Store {
    pub fn contents(&self) -> Result<Contents> {
        let entries = self.entries().map_err(|cause| self.failure(&cause))?;
        Ok(Contents {
            entries: entries.len(),
            bytes: entries.iter().map(|entry| entry.bytes).sum(),
        })
    }

    /// Removes every entry that no running judge is using.
    pub fn clear(&self) -> Result<()> {
        self.exclusively(|tally, in_use_since| {
            write_tally(tally, self.evict(0, in_use_since, &|_| true)?)
        })
        .map_err(|cause| self.failure(&cause))
    }

    /// Entries are not synced, so a power cut can leave the newest ones empty or torn.
    /// The first judge after each boot drops those.
    pub(super) fn recover(&self, boot: &[u8]) -> io::Result<()> {
        let marker = self.root.join("boot");
        let last_boot = fs::read(&marker).ok();
        if last_boot.as_deref() == Some(boot) {
            return Ok(());
        }
        self.exclusively(|tally, in_use_since| {
            if let Some(newest) =
                self.entries()?.iter().map(|entry| entry.used).max().filter(|_| last_boot.is_some())
            {
                write_tally(
                    tally,
                    self.evict(0, in_use_since, &|entry| entry.used + WRITTEN_WITHIN > newest)?,
                )?;
            }
            fs::write(&marker, boot)?;
            File::open(&marker)?.sync_all()
        })
    }

    /// For a judge that runs for long: once it has added enough, trims the entries that it can spare.
    pub fn trim_midway(&self, can_spare: impl Fn(&Path) -> bool) {
        let is_idle = |entry: &Entry| entry.used.elapsed().is_ok_and(|idle| idle > IN_HAND);
        if self.added.load(Ordering::Relaxed) > self.limit / 10 {
            _ = self.trim(&|entry| is_idle(entry) && can_spare(&entry.path));
        }
    }

    pub(super) fn trim_at_exit(&self) -> io::Result<()> {
        if self.has_added.load(Ordering::Relaxed) { self.trim(&|_| true) } else { Ok(()) }
    }

    /// The lock file holds a running total, so that most judges need not measure the cache.
    fn trim(&self, can_spare: &dyn Fn(&Entry) -> bool) -> io::Result<()> {
        let added = self.added.swap(0, Ordering::Relaxed);

        self.exclusively(|tally, in_use_since| {
            let mut known = [0; 8];
            _ = tally.read_exact_at(&mut known, 0);
            let mut total = u64::from_le_bytes(known).saturating_add(added);
            if total > self.limit {
                total = self.evict(self.limit / 10 * 9, in_use_since, can_spare)?;
            }
            write_tally(tally, total)
        })
    }

    fn exclusively(
        &self,
        work: impl FnOnce(&File, Option<SystemTime>) -> io::Result<()>,
    ) -> io::Result<()> {
        let lock = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        lock.lock()?;
        let result = self.sweep_sessions().and_then(|in_use_since| work(&lock, in_use_since));
        lock.unlock().and(result)
    }

    /// Removes what killed judges left, and returns when the oldest other living one began.
    fn sweep_sessions(&self) -> io::Result<Option<SystemTime>> {
        let mut beginnings = Vec::new();
        for session in fs::read_dir(self.root.join(SESSIONS))? {
            let path = session?.path();
            match File::open(path.join(ALIVE)) {
                _ if path == self.session.path() => {}
                Ok(alive) if alive.try_lock_shared().is_err() => {
                    beginnings.push(alive.metadata()?.modified()?)
                }
                _ => _ = fs::remove_dir_all(path),
            }
        }
        Ok(beginnings.into_iter().min())
    }

    fn entries(&self) -> io::Result<Vec<Entry>> {
        let listed = fs::read_dir(self.root.join(ENTRIES))?.flatten();
        let describe = |path: PathBuf| {
            Some(Entry {
                used: path.metadata().ok()?.modified().ok()?,
                bytes: size_on_disk(&path),
                path,
            })
        };
        Ok(listed.filter_map(|entry| describe(entry.path())).collect())
    }

    /// Removes the least recently used entries down to `target` bytes, and returns what is left.
    fn evict(
        &self,
        target: u64,
        in_use_since: Option<SystemTime>,
        can_spare: &dyn Fn(&Entry) -> bool,
    ) -> io::Result<u64> {
        let mut entries = self.entries()?;
        entries.sort_by_key(|entry| entry.used);
        let mut total: u64 = entries.iter().map(|entry| entry.bytes).sum();
        for entry in entries.into_iter().filter(can_spare) {
            if total <= target || in_use_since.is_some_and(|since| entry.used >= since) {
                break;
            }
            if entry.path.is_dir() {
                // A folder that is half removed must not keep its name.
                let doomed = self.session.path().join("evicted");
                fs::rename(&entry.path, &doomed)?;
                fs::remove_dir_all(doomed)?;
            } else {
                fs::remove_file(&entry.path)?;
            }
            total -= entry.bytes;
        }
        Ok(total)
    }
}

fn write_tally(tally: &File, total: u64) -> io::Result<()> {
    tally.write_all_at(&total.to_le_bytes(), 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Key;

    static ENTRY: [u8; 1 << 16] = [1; 1 << 16];

    fn put_aged(store: &Store, name: &str, hours: u64) -> Key {
        let key = Key::of("test", &name);
        let file = File::open(store.write(key, &ENTRY).unwrap()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
        key
    }

    #[test]
    fn the_least_recently_used_entries_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path(), ENTRY.len() as u64 * 5 / 2).unwrap();
        let keys =
            [("a", 3), ("b", 2), ("c", 1)].map(|(name, hours)| put_aged(&store, name, hours));
        store.find(keys[0]).unwrap();
        store.trim_at_exit().unwrap();
        assert_eq!(keys.map(|key| store.exists(key)), [true, false, true]);
    }

    #[test]
    fn a_running_judge_trims_only_what_is_idle_and_spared() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path(), 1).unwrap();
        let keys = [("needed", 2), ("idle", 1), ("recent", 0)]
            .map(|(name, hours)| put_aged(&store, name, hours));
        store.trim_midway(|path| !path.ends_with(keys[0].to_string()));
        assert_eq!(keys.map(|key| store.exists(key)), [true, false, true]);
    }

    #[test]
    fn a_reboot_drops_only_the_newest_entries() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path(), u64::MAX).unwrap();
        let keys = [("older", 6), ("newest", 5)].map(|(name, hours)| put_aged(&store, name, hours));
        for (boot, kept) in
            [("first", [true, true]), ("first", [true, true]), ("second", [true, false])]
        {
            store.recover(boot.as_bytes()).unwrap();
            assert_eq!(keys.map(|key| store.exists(key)), kept);
        }
    }

    #[test]
    fn clearing_spares_what_another_judge_is_using() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = [(); 2].map(|()| Store::at(folder.path(), u64::MAX).unwrap());
        let keys = ["used", "unused"].map(|name| put_aged(&ours, name, 1));
        theirs.find(keys[0]).unwrap();
        ours.clear().unwrap();
        assert_eq!(keys.map(|key| ours.exists(key)), [true, false]);
        drop(theirs);
        ours.clear().unwrap();
        assert_eq!(ours.contents().unwrap().entries, 0);
    }
}

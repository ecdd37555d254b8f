//! A package in an archive, which is unpacked into the cache once.

use std::path::{Path, PathBuf};

use super::{MARKERS, data_files};
use crate::archive::{self, Limits, Links};
use crate::error::{Error, Result};
use crate::problem::MOST_TESTS;
use crate::store::{Key, Store};
use crate::text;
use crate::units::MIB;

const LARGEST: u64 = 8192 * MIB;
/// Tests that repeat one character shrink a thousandfold, but a whole package does not.
const MOST_GROWTH: u64 = 200;
const ALWAYS_ALLOWED: u64 = 512 * MIB;

/// The folder that holds the package.
pub fn unpack(path: &Path, store: &Store) -> Result<PathBuf> {
    let unreadable = |cause| Error::unreadable(path, &cause);
    let key = Key::of("package", &Key::of_file(path).map_err(unreadable)?);
    let mut folder = match store.find(key) {
        Some(folder) => folder,
        None => {
            let size = path.metadata().map_err(unreadable)?.len();
            let bytes = size.saturating_mul(MOST_GROWTH).clamp(ALWAYS_ALLOWED, LARGEST);
            let limits = Limits { entries: 4 * MOST_TESTS, bytes, depth: 32 };
            let folder = store.new_folder()?;
            let outside = archive::unpack(path, folder.path(), limits, Links::KeepInside)?;
            if let Some(link) = outside.first() {
                return Err(Error::input(format!(
                    "{}: {link} leads out of the package",
                    text::path(path)
                ))
                .remedy("put the file itself in the archive"));
            }
            store.publish_folder(key, folder)?
        }
    };
    while let Some(inner) = wrapped(&folder) {
        folder = inner;
    }
    Ok(folder)
}

/// The one folder inside a folder that only wraps it.
fn wrapped(folder: &Path) -> Option<PathBuf> {
    if MARKERS.iter().any(|marker| folder.join(marker).exists()) {
        return None;
    }
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let mut entries = entries.filter(|entry| !data_files::is_clutter(&entry.file_name()));
    let only = entries.next().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))?;
    entries.next().is_none().then(|| only.path())
}

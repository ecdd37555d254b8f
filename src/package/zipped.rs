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
    let content = Key::of_file(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let key = Key::of("package", &content);
    let folder = match store.find(key) {
        Some(folder) => folder,
        None => {
            let folder = store.new_folder()?;
            unpack_into(path, folder.path())?;
            store.publish_folder(key, folder)?
        }
    };
    Ok(unwrapped(folder))
}

/// The same, inside an empty folder instead of the cache.
pub fn unpack_into(path: &Path, folder: &Path) -> Result<PathBuf> {
    let size = path.metadata().map_err(|cause| Error::unreadable(path, &cause))?.len();
    let bytes = size.saturating_mul(MOST_GROWTH).clamp(ALWAYS_ALLOWED, LARGEST);
    let limits = Limits { entries: 4 * MOST_TESTS, bytes, depth: 32 };
    match archive::unpack(path, folder, limits, Links::KeepInside)?.first() {
        None => Ok(unwrapped(folder.into())),
        Some(link) => {
            Err(Error::input(format!("{}: {link} leads out of the package", text::path(path)))
                .remedy("put the file itself in the archive"))
        }
    }
}

fn unwrapped(mut folder: PathBuf) -> PathBuf {
    while let Some(inner) = wrapped(&folder) {
        folder = inner;
    }
    folder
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

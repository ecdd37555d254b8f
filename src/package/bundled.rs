//! The problems embedded in the binary. They are unpacked into the cache and loaded like any other.

use std::path::PathBuf;

use include_dir::{Dir, DirEntry, include_dir};

use crate::error::Result;
use crate::store::{Key, Store};

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems");

pub fn ids() -> impl Iterator<Item = &'static str> {
    PROBLEMS.dirs().filter_map(|folder| folder.path().to_str())
}

pub fn unpack(id: &str, store: &Store) -> Result<Option<PathBuf>> {
    let Some(problem) = PROBLEMS.dirs().find(|folder| folder.path().as_os_str() == id) else {
        return Ok(None);
    };
    let key = fingerprint(problem);
    let entry = match store.find(key) {
        Some(entry) => entry,
        None => {
            let folder = store.new_folder()?;
            let unpacked =
                std::fs::create_dir(folder.path().join(id)).and_then(|()| problem.extract(&folder));
            unpacked.map_err(|cause| store.failure(&cause))?;
            store.publish_folder(key, folder)?
        }
    };
    Ok(Some(entry.join(id)))
}

fn fingerprint(folder: &Dir) -> Key {
    let of_entry = |entry: &DirEntry| match entry {
        DirEntry::Dir(inner) => fingerprint(inner),
        DirEntry::File(file) => Key::of("file", &(file.path(), Key::of_bytes(file.contents()))),
    };
    Key::of("bundled", &folder.entries().iter().map(of_entry).collect::<Vec<_>>())
}

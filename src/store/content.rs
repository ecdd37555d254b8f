//! Entries that are named by a hash of their own bytes, and so can be checked wherever they came from.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Key, Store};
use crate::error::{Error, Result};
use crate::text;

fn entry(content: Key) -> Key {
    Key::of("content", &content)
}

impl Store {
    /// The file with this hash, if it is here and undamaged.
    pub fn find_content(&self, content: Key) -> Option<PathBuf> {
        self.find(entry(content)).filter(|path| Key::of_file(path).ok() == Some(content))
    }

    pub fn keep_bytes(&self, bytes: &[u8]) -> Result<(Key, PathBuf)> {
        let content = Key::of_bytes(bytes);
        let path = self.find_content(content).map_or_else(|| self.write(entry(content), bytes), Ok);
        Ok((content, path?))
    }

    pub fn keep_copy(&self, path: &Path) -> Result<Key> {
        let unreadable = |cause| Error::unreadable(path, &cause);
        let content = Key::of_file(path).map_err(unreadable)?;
        if self.find_content(content).is_none() {
            let (mut original, mut copy) =
                (File::open(path).map_err(unreadable)?, self.new_file()?);
            io::copy(&mut original, copy.as_file_mut()).map_err(|cause| self.failure(&cause))?;
            self.keep_checked(content, copy)?.ok_or_else(|| {
                Error::input(format!("{} changed while it was being read", text::path(path)))
                    .remedy("try again once it is saved")
            })?;
        }
        Ok(content)
    }

    /// Keeps the file, unless it has another hash.
    pub fn keep_checked(&self, content: Key, file: NamedTempFile) -> Result<Option<PathBuf>> {
        let found = Key::of_file(file.path()).map_err(|cause| self.failure(&cause))?;
        (found == content).then(|| self.publish_file(entry(content), file)).transpose()
    }
}

//! Names for cache entries.

use std::fmt;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A hash of everything that decides an entry's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key([u8; 16]);

impl Key {
    pub fn of(kind: &str, parts: &impl Serialize) -> Self {
        // The encoding gives each part its length, so different parts never run together.
        let encoded = postcard::to_stdvec(&(kind, parts)).expect("keys are made of plain data");
        Self::from(blake3::hash(&encoded))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::from(blake3::hash(bytes))
    }

    /// Enough of it to tell two apart, where nobody gains by making them agree.
    pub fn short(self) -> u64 {
        u128::from_be_bytes(self.0) as u64
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::from(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()))
    }
}

impl From<blake3::Hash> for Key {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Tells that an installed file was replaced, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: i64,
}

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        fs::metadata(path)
            .ok()
            .map(|metadata| Self { size: metadata.len(), modified: metadata.mtime() })
    }
}

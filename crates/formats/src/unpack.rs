//! Unpacks a package that comes as an archive.

use std::path::{Path, PathBuf};

use judge_core::archive::{Links, UnpackLimits};
use judge_core::cache::{Cache, Key};
use judge_core::error::{Error, Result};
use judge_core::problem::MAX_TESTS;
use judge_core::units::MIB;
use judge_core::{archive, text};

use crate::context::build_stamp;
use crate::{detect, file_names};

const MAX_UNPACKED_BYTES: u64 = 8192 * MIB;
/// Guards against zip bombs. A single test may compress a thousandfold, but a whole package does
/// not.
const MAX_COMPRESSION_RATIO: u64 = 200;
const ALWAYS_ALLOWED_BYTES: u64 = 512 * MIB;

/// Unpacks the archive into the cache, unless it is there already. Returns the package's root
/// folder.
pub fn unpack(path: &Path, cache: &Cache) -> Result<PathBuf> {
    let content_hash = Key::from_file(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let key = Key::new("package", &(content_hash, build_stamp()));
    let folder = match cache.find(key) {
        Some(folder) => {
            tracing::info!(archive = ?path, "cache hit for an unpacked package");
            folder
        }
        None => {
            let folder = cache.temp_folder()?;
            unpack_into(path, &text::path(path), folder.path())?;
            // Or the new archive's files would be kept under the old one's key.
            if Key::from_file(path).ok() != Some(content_hash) {
                return Err(Error::changed_while_read(path));
            }
            cache.publish_folder(key, folder)?
        }
    };
    Ok(package_root(folder))
}

/// Unpacks the archive into an empty folder, and returns the package's root folder.
/// `display_name` names the archive in errors.
pub fn unpack_into(path: &Path, display_name: &str, folder: &Path) -> Result<PathBuf> {
    unpack_at_most(path, display_name, folder, u64::MAX)
}

pub fn unpack_at_most(
    path: &Path,
    display_name: &str,
    folder: &Path,
    max_bytes: u64,
) -> Result<PathBuf> {
    let size = path.metadata().map_err(|cause| Error::unreadable(path, &cause))?.len();
    let allowed = size.saturating_mul(MAX_COMPRESSION_RATIO);
    let bytes = allowed.clamp(ALWAYS_ALLOWED_BYTES, MAX_UNPACKED_BYTES).min(max_bytes);
    tracing::info!(archive = ?path, "unpacking a package");
    let limits = UnpackLimits { entries: 4 * MAX_TESTS, bytes, depth: 32 };
    match archive::unpack(path, display_name, folder, limits, Links::KeepInside)?.first() {
        None => Ok(package_root(folder.into())),
        Some(link) => Err(Error::input(format!("{display_name}: {link} leads out of the package"))
            .remedy("put the file itself in the archive")),
    }
}

fn package_root(mut folder: PathBuf) -> PathBuf {
    while let Some(inner) = only_subfolder(&folder) {
        folder = inner;
    }
    folder
}

/// The only subfolder, if `folder` holds nothing else and is not itself the root of a package.
fn only_subfolder(folder: &Path) -> Option<PathBuf> {
    if detect::is_package(folder) {
        return None;
    }
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let mut entries = entries.filter(|entry| !file_names::is_hidden(&entry.file_name()));
    let only = entries.next().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))?;
    entries.next().is_none().then(|| only.path())
}

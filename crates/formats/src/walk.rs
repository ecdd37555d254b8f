//! Lists the files of one problem, staying out of what belongs to something else.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use judge_core::error::Error;
use judge_core::text;
use walkdir::{DirEntry, WalkDir};

use crate::context::LoadContext;
use crate::file_names;
use crate::limits::MAX_ENTRIES;

/// Folders that development tools fill.
const TOOL_FOLDERS: [&str; 3] = ["__pycache__", "node_modules", "CMakeFiles"];
/// Files by which Cargo and Python mark such a folder.
const TOOL_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Default)]
pub struct Listing {
    /// Sorted.
    pub files: Vec<PathBuf>,
    /// Subfolders that are packages of their own, and were not entered. Sorted.
    pub packages: Vec<PathBuf>,
    /// The first reason why the listing may be incomplete.
    pub error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    Follow,
    /// A link is listed as a file.
    List,
}

/// Everything under the folder down to `depth`, but for hidden names, excluded paths and the cache.
pub fn list(folder: &Path, depth: usize, links: Links, context: LoadContext) -> Listing {
    let excluded = context.options.excluded.iter().map(PathBuf::as_path);
    let excluded = Vec::from_iter(excluded.chain([context.cache.root()]).filter_map(identity));
    let mut packages = Vec::new();
    let is_wanted = |entry: &DirEntry| {
        let path = entry.path();
        if file_names::is_hidden(entry.file_name()) {
            return false;
        }
        if !entry.file_type().is_dir() {
            return true;
        }
        if is_tool_folder(path) || identity(path).is_some_and(|it| excluded.contains(&it)) {
            return false;
        }
        let is_package = (context.is_package)(path);
        packages.extend(is_package.then(|| path.to_owned()));
        !is_package
    };
    let walk = WalkDir::new(folder).follow_links(links == Links::Follow).min_depth(1);
    let (mut files, mut error) = (Vec::new(), None);
    for (count, entry) in walk.max_depth(depth).into_iter().filter_entry(is_wanted).enumerate() {
        if count == MAX_ENTRIES {
            let message = format!("{} holds more than {MAX_ENTRIES} files", text::path(folder));
            error = Some(Error::input(message).remedy("keep the tests in a folder of their own"));
            break;
        }
        match entry {
            Ok(entry) if entry.file_type().is_file() || entry.file_type().is_symlink() => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(cause) if cause.loop_ancestor().is_some() => {}
            Err(cause) => {
                let path = cause.path().unwrap_or(folder).to_owned();
                // A broken link matters only if it stands for a test.
                if file_names::extension(&path) == "in" || path.exists() {
                    error.get_or_insert(Error::unreadable(&path, &cause.into()));
                }
            }
        }
    }
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    packages.sort();
    Listing { files, packages, error }
}

impl Listing {
    /// For tests, which must not go missing.
    pub fn complete(mut self) -> Result<Self, Error> {
        self.error.take().map_or(Ok(self), Err)
    }
}

/// What every path to one file or folder has in common.
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

pub fn is_tool_folder(folder: &Path) -> bool {
    TOOL_FOLDERS.iter().any(|name| folder.ends_with(name))
        || TOOL_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

//! An imported package's files, as far as they can be reached without leaving it.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use super::data_files::is_clutter;
use crate::error::{Error, Result};
use crate::problem::{MOST_TESTS, NamedFile};
use crate::text;

pub const DEEPEST: usize = 16;
/// Links can make a few folders look like very many.
const MOST_ENTRIES: usize = 10 * MOST_TESTS;
const MOST_WARNINGS: usize = 100;

pub struct Folder {
    pub root: PathBuf,
    real: PathBuf,
    listed: Cell<usize>,
    warnings: RefCell<Vec<String>>,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        let real = root.canonicalize().map_err(|cause| Error::unreadable(root, &cause))?;
        Ok(Self { root: root.into(), real, listed: Cell::new(0), warnings: RefCell::default() })
    }

    /// `message` must be safe to print. Paths in it are cut down to their part within the package.
    pub fn warn(&self, message: String) {
        let inside = format!("{}/", text::path(&self.root).trim_end_matches('/'));
        let message = message.strip_prefix(&inside).unwrap_or(&message).to_string();
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&message) {
            warnings.push(message);
        }
    }

    pub fn warn_of(&self, path: &Path, what: &str) {
        self.warn(format!("{} {what}", text::path(path)));
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.borrow().clone()
    }

    /// The path, if anything is there. A link that leads out of the package, or nowhere, is an error.
    pub fn find(&self, relative: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        self.existing(self.root.join(relative))
    }

    /// The same for a path that starts with the root.
    pub fn existing(&self, path: PathBuf) -> Result<Option<PathBuf>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        match self.obstacle(&path) {
            None => Ok(Some(path)),
            Some(obstacle) => Err(Error::input(format!("{} {obstacle}", text::path(&path)))
                .remedy("put the file itself in the package")),
        }
    }

    fn obstacle(&self, path: &Path) -> Option<&'static str> {
        match path.canonicalize() {
            Err(_) => Some("is a link to nothing"),
            Ok(real) if !real.starts_with(&self.real) => Some("leads out of the package"),
            Ok(real) if !real.is_file() && !real.is_dir() => Some("is neither a file nor a folder"),
            Ok(_) => None,
        }
    }

    /// A folder's entries by name. Those out of reach are left out with a warning, unless they are `vital`.
    pub fn entries(&self, folder: &Path, vital: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut paths = Vec::new();
        for entry in std::fs::read_dir(folder).map_err(|cause| Error::unreadable(folder, &cause))? {
            let entry = entry.map_err(|cause| Error::unreadable(folder, &cause))?;
            if self.listed.replace(self.listed.get() + 1) == MOST_ENTRIES {
                return Err(Error::input(format!(
                    "{} holds more than {MOST_ENTRIES} files",
                    text::path(&self.root)
                ))
                .remedy(
                    "remove what the problem does not need, and any links that go in circles",
                ));
            }
            if is_clutter(&entry.file_name()) || entry.file_name() == "__pycache__" {
                continue;
            }
            let path = entry.path();
            let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir());
            let circles = || {
                path.canonicalize()
                    .is_ok_and(|to| folder.canonicalize().is_ok_and(|from| from.starts_with(to)))
            };
            match (!is_plain).then(|| self.obstacle(&path)) {
                Some(Some(_)) if vital(&path) => _ = self.existing(path)?,
                Some(Some(obstacle)) => self.warn_of(&path, &format!("{obstacle}, and is ignored")),
                Some(None) if circles() => {
                    self.warn_of(&path, "is a link that goes in a circle, and is ignored")
                }
                _ => paths.push(path),
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// Every file under a folder, named by its path below it.
    pub fn files(&self, folder: &Path) -> Result<Vec<NamedFile>> {
        let (mut files, mut folders) = (Vec::new(), vec![(folder.to_owned(), 0)]);
        while let Some((inner, depth)) = folders.pop() {
            self.require_shallow(&inner, depth)?;
            for path in self.entries(&inner, |_| false)? {
                if path.is_dir() {
                    folders.push((path, depth + 1));
                } else {
                    let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into();
                    files.push(NamedFile { name, path });
                }
            }
        }
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(files)
    }

    pub fn require_shallow(&self, folder: &Path, depth: usize) -> Result<()> {
        if depth <= DEEPEST {
            return Ok(());
        }
        Err(Error::input(format!("{} lies more than {DEEPEST} folders deep", text::path(folder)))
            .remedy("nest the folders less, and remove any links that go in circles"))
    }
}

/// Refuses a package that would be judged wrongly without the feature.
pub fn unsupported(place: &str, feature: &str) -> Error {
    Error::input(format!("{place}: judge does not support {feature}")).remedy(
        "use the format's own tools for this problem; docs/packages.md lists what is supported",
    )
}

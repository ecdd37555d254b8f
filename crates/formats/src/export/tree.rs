//! A package's files, before they are written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::problem::MAX_TESTS;

use super::writer::{FileMode, PackageWriter, is_zip, write_error};

/// The most entries that are read from one folder that is copied into a package.
pub const MAX_ENTRIES: usize = 5 * MAX_TESTS;

pub enum Content {
    Bytes(Vec<u8>),
    Script(Vec<u8>),
    /// Readable only by its owner, when written to a folder.
    Secret(Vec<u8>),
    Executable(PathBuf),
    /// A file from this offset on.
    File(PathBuf, u64),
    /// The same content as another file of the tree: a link in a folder, but a copy in a zip, where
    /// DOMjudge does not follow links.
    SameAs(String),
}

#[derive(Default)]
pub struct FileTree(BTreeMap<String, Content>);

impl FileTree {
    pub fn add(&mut self, name: impl Into<String>, content: Content) {
        self.0.insert(name.into(), content);
    }

    pub fn add_bytes(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.add(name, Content::Bytes(bytes.into()));
    }

    pub fn add_file(&mut self, name: impl Into<String>, path: &Path) {
        self.add(name, Content::File(path.into(), 0));
    }

    /// Whether there is a file or a folder of this name.
    pub fn contains(&self, name: &str) -> bool {
        let folder = format!("{name}/");
        let next = self.0.range(folder.clone()..).next();
        self.0.contains_key(name) || next.is_some_and(|(next, _)| next.starts_with(&folder))
    }

    /// The path for `name` in `folder`, with a number in front of the name if it is taken.
    pub(super) fn unused_path(&self, folder: &str, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{folder}/{number}-{name}"));
        let mut paths = [format!("{folder}/{name}")].into_iter().chain(numbered);
        paths.find(|path| !self.contains(path)).unwrap_or_default()
    }

    /// To a folder or a zip, whole or not at all.
    pub fn write(&self, out: &Path) -> Result<()> {
        let mut package = PackageWriter::create(out)?;
        for (name, content) in &self.0 {
            if matches!(content, Content::SameAs(other) if package.add_link(name, other)) {
                continue;
            }
            let mode = match content {
                Content::Secret(_) => FileMode::Secret,
                Content::Script(_) | Content::Executable(_) => FileMode::Executable,
                _ => FileMode::Ordinary,
            };
            let (mut reader, size) = self.open(content).map_err(|it| write_error(out, &it))?;
            package.add_from(name, mode, size, &mut reader)?;
        }
        package.finish()
    }

    /// A reader for the content, and its approximate size.
    fn open<'a>(&'a self, content: &'a Content) -> io::Result<(Box<dyn Read + 'a>, u64)> {
        let (path, offset) = match content {
            Content::Bytes(bytes) | Content::Script(bytes) | Content::Secret(bytes) => {
                return Ok((Box::new(bytes.as_slice()), bytes.len() as u64));
            }
            Content::SameAs(other) => {
                return self.open(self.0.get(other).ok_or(io::ErrorKind::NotFound)?);
            }
            Content::Executable(path) => (path, 0),
            Content::File(path, offset) => (path, *offset),
        };
        let mut file = File::open(path)
            .map_err(|cause| io::Error::other(Error::unreadable(path, &cause).message))?;
        file.seek(SeekFrom::Start(offset))?;
        let size = file.metadata()?.len();
        Ok((Box::new(file), size))
    }
}

/// A warning, if Kattis's tools will reject the package's file name.
pub fn name_notice(out: &Path) -> Option<String> {
    let name = if is_zip(out) { out.file_stem() } else { out.file_name() }?.to_string_lossy();
    let allowed = |character: &char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let valid_name: String = name.to_lowercase().chars().filter(allowed).collect();
    let example = if valid_name.is_empty() { "sum" } else { &valid_name };
    (valid_name != name).then(|| {
        format!("Kattis's tools want a package's name to have only a-z and 0-9, as in `{example}`")
    })
}

/// The closest file or folder name that the format allows, short enough to take a prefix and an
/// extension.
pub fn safe_name(name: &str) -> String {
    let safe = |(index, character): (usize, char)| match character {
        '.' | '-' if index > 0 => character,
        _ if character.is_ascii_alphanumeric() => character,
        _ => '_',
    };
    let excess = name.chars().count().saturating_sub(200);
    name.chars().skip(excess).enumerate().map(safe).collect()
}

pub fn is_safe_path(path: &str) -> bool {
    path.split('/').all(|part| !part.is_empty() && safe_name(part) == part)
}

//! What a folder or an archive of hand-ins holds, listed the same way for both.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use crate::archive::{Archive, Entry, Kind, Limits};
use crate::error::{self, Error, Result};
use crate::text;
use crate::units::MIB;

const CLASS: Limits = Limits { entries: 500_000, bytes: 4096 * MIB, depth: 32 };
/// What operating systems, editors and build tools leave behind, besides hidden files.
const LITTER: [&str; 12] = [
    "__MACOSX",
    "Thumbs.db",
    "desktop.ini",
    "__pycache__",
    "venv",
    "site-packages",
    "activate_this.py",
    "node_modules",
    "target",
    "CMakeFiles",
    "cmake-build-debug",
    "cmake-build-release",
];

#[derive(Clone)]
pub struct Item {
    /// Its path, with accents composed.
    pub parts: Vec<String>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Folder,
    /// Or a device or a pipe. It is never followed: it could point at a solution.
    Link,
    File(PathBuf),
    Packed(Entry),
    /// An entry whose path reaches outside its archive.
    Unsafe(Entry),
    Unreadable(Error),
}

/// A file or folder at the top, with everything in it.
pub struct Upload {
    pub name: String,
    pub items: Vec<Item>,
}

impl Upload {
    pub fn is_folder(&self) -> bool {
        self.items
            .iter()
            .any(|item| item.parts.len() > 1 || matches!(item.content, Content::Folder))
    }

    /// Whether it lies outside its archive altogether.
    pub fn is_unsafe(&self) -> bool {
        let is_outside = |item: &Item| matches!(item.content, Content::Unsafe(_));
        !self.is_folder() && self.items.iter().all(is_outside)
    }

    pub fn children(&self) -> Vec<Upload> {
        let inside = self.items.iter().filter(|item| item.parts.len() > 1);
        uploads(inside.map(|item| Item { parts: item.parts[1..].to_vec(), ..item.clone() }))
    }
}

/// `skipped` are canonical paths that are no hand-ins, even if they lie among them.
pub fn list(path: &Path, skipped: &[PathBuf]) -> Result<(Vec<Upload>, Option<Archive>)> {
    let unreadable = |cause| Error::unreadable(path, &cause);
    let root = path.canonicalize().map_err(unreadable)?;
    if root.is_dir() {
        std::fs::read_dir(&root).map_err(unreadable)?;
        return Ok((uploads(walk(&root, skipped)?), None));
    }
    if !crate::archive::is_archive(path) {
        return Err(Error::input(format!(
            "{} is neither a folder nor an archive",
            text::path(path)
        ))
        .remedy("name the folder or zip of hand-ins; `judge run` grades a single source"));
    }
    let archive = Archive::open(path, text::path(path), CLASS)?;
    Ok((uploads(entries(&archive)), Some(archive)))
}

fn walk(root: &Path, skipped: &[PathBuf]) -> Result<Vec<Item>> {
    let walk = WalkDir::new(root).min_depth(1).max_depth(CLASS.depth).sort_by_file_name();
    let wanted = walk.into_iter().filter_entry(|entry| {
        !is_litter(&entry.file_name().to_string_lossy())
            && !skipped.iter().any(|path| path == entry.path())
    });
    let mut items = Vec::new();
    for entry in wanted {
        let (path, content) = match entry {
            Ok(entry) if entry.file_type().is_dir() => (entry.into_path(), Content::Folder),
            Ok(entry) if entry.file_type().is_file() => {
                (entry.path().into(), Content::File(entry.into_path()))
            }
            Ok(entry) => (entry.into_path(), Content::Link),
            Err(cause) => {
                let path = cause.path().unwrap_or(root).to_owned();
                let error = unreadable(&text::path(&path), &cause.into());
                (path, Content::Unreadable(error))
            }
        };
        let own = path.strip_prefix(root).unwrap_or(&path).iter();
        let parts = own.map(|part| crate::archive::decode(part.as_encoded_bytes()).nfc().collect());
        items.push(Item { parts: parts.collect(), content });
        CLASS.check(&text::path(root), items.len(), 0)?;
    }
    Ok(items)
}

/// A file that is there but cannot be read is no fault of its student's.
pub fn unreadable(name: &str, cause: &std::io::Error) -> Error {
    let kind = std::io::Error::from(cause.kind());
    Error::machine(format!("cannot read {name}: {}", error::reason(&kind)))
        .remedy("check that you may read it")
}

pub fn entries(archive: &Archive) -> impl Iterator<Item = Item> {
    archive.entries().iter().map(|entry| {
        let mut parts: Vec<String> =
            entry.parts().take(CLASS.depth).map(|part| part.nfc().collect()).collect();
        let content = if !entry.is_safe() {
            // What follows the first unsafe step says nothing of whose entry it is.
            let outside = parts.iter().position(|part| part == "..").unwrap_or(0);
            let rest = parts.split_off(outside).join("/");
            parts.push(if outside == 0 { entry.name.clone() } else { rest });
            Content::Unsafe(entry.clone())
        } else if let Some(litter) = parts.iter().position(|part| is_litter(part)) {
            // The folder around it still shows that a student exists.
            parts.truncate(litter);
            Content::Folder
        } else {
            match entry.kind {
                Kind::Folder => Content::Folder,
                Kind::Link => Content::Link,
                Kind::File => Content::Packed(entry.clone()),
            }
        };
        Item { parts, content }
    })
}

fn is_litter(name: &str) -> bool {
    // A student with a single name is enrolled with a dot for the other.
    let is_hidden = name.starts_with('.') && !name.starts_with(". ");
    is_hidden || name.starts_with("~$") || LITTER.contains(&name)
}

fn uploads(items: impl IntoIterator<Item = Item>) -> Vec<Upload> {
    let mut named: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in items {
        if let Some(name) = item.parts.first() {
            named.entry(name.clone()).or_default().push(item);
        }
    }
    named.into_iter().map(|(name, items)| Upload { name, items }).collect()
}

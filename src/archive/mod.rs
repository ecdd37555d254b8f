//! Unpacking zip, tar and tar.gz archives that nobody has vouched for.

mod memory;
mod read;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

pub use memory::{unzip, zip};
pub use read::{Archive, Entry, Kind, decode};

use crate::error::{self, Error, Result};
use crate::{text, units};

const READABLE: [&str; 5] = ["zip", "kpp", "tar", "tgz", "tar.gz"];
const UNREADABLE: [&str; 8] = ["rar", "7z", "gz", "xz", "txz", "bz2", "tbz2", "zst"];
const LONGEST_PATH: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Files, folders and links.
    pub entries: usize,
    /// Of content as it really inflates, whatever the archive declares.
    pub bytes: u64,
    /// Parts in a path.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Links {
    /// Write plain files and folders only.
    Drop,
    /// Keep executable bits, and the links that stay inside, even if they dangle.
    KeepInside,
}

/// The name without its ending, if that is an archive's. [`Archive::open`] explains the kinds that it cannot read.
pub fn stem(name: &str) -> Option<&str> {
    let without = |name: &'_ str, ending: &str| {
        let at = name.len().checked_sub(ending.len() + 1)?;
        name.get(at..)?.strip_prefix('.')?.eq_ignore_ascii_case(ending).then_some(at)
    };
    let name = &name[..READABLE.iter().chain(&UNREADABLE).find_map(|end| without(name, end))?];
    Some(without(name, "tar").map_or(name, |at| &name[..at]))
}

/// Whether the path is a file that is named like an archive.
pub fn is_archive(path: &Path) -> bool {
    stem(&path.to_string_lossy()).is_some() && path.is_file()
}

/// Unpacks everything into an empty folder. Returns the names of the links that it left out, safe to print.
pub fn unpack(path: &Path, into: &Path, limits: Limits, links: Links) -> Result<Vec<String>> {
    let mut archive = Archive::open(path, text::path(path), limits)?;
    let entries = archive.entries().to_vec();
    Unpacker::new(limits, links).extract(&mut archive, &entries, into)
}

/// Holds all that it extracts, from however many archives, to one set of limits.
pub struct Unpacker {
    limits: Limits,
    links: Links,
    entries: usize,
    bytes: u64,
}

impl Unpacker {
    pub fn new(limits: Limits, links: Links) -> Self {
        Self { limits, links, entries: 0, bytes: 0 }
    }

    /// Writes some of an archive's entries into a folder that holds no links, and returns as [`unpack`] does.
    /// A failure leaves the archive usable for its other entries.
    pub fn extract(
        &mut self,
        archive: &mut Archive,
        entries: &[Entry],
        into: &Path,
    ) -> Result<Vec<String>> {
        let shown = archive.shown().to_owned();
        self.entries += entries.len();
        let declared = entries.iter().fold(self.bytes, |sum, entry| sum.saturating_add(entry.size));
        self.limits.check(&shown, self.entries, declared)?;
        let places = entries.iter().map(|entry| self.place(&shown, entry));
        let places = places.collect::<Result<Vec<_>>>()?;

        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        for (entry, place) in entries.iter().zip(&places) {
            let path = into.join(place);
            let unwritable = |cause| unwritable(&shown, &entry.shown(), &cause);
            let folder = if entry.kind == Kind::Folder { Some(&*path) } else { path.parent() };
            fs::create_dir_all(folder.unwrap_or(into)).map_err(unwritable)?;
            match entry.kind {
                Kind::Folder => {}
                Kind::File => self.write(archive, entry, &path)?,
                Kind::Link if self.links == Links::Drop => dropped.push(entry.shown()),
                Kind::Link => match inside(place, &archive.link_target(entry)?) {
                    Some(target) => kept.push((entry, target, path)),
                    None => dropped.push(entry.shown()),
                },
            }
        }
        // Last, so that nothing is ever written through a link.
        for (entry, target, path) in kept {
            symlink(target, path).map_err(|cause| unwritable(&shown, &entry.shown(), &cause))?;
        }
        Ok(dropped)
    }

    /// Where the entry goes, relative to the folder.
    fn place(&self, archive: &str, entry: &Entry) -> Result<PathBuf> {
        let parts: Vec<&str> = entry.parts().collect();
        if !entry.is_safe() {
            return Err(entry.refusal(archive));
        }
        let depth = self.limits.depth;
        if parts.len() > depth || entry.name.len() > LONGEST_PATH {
            let message = format!("{archive} holds a path that is too long: {}", entry.shown());
            return Err(Error::input(message)
                .remedy(format!("a path may have {depth} parts and {LONGEST_PATH} bytes")));
        }
        Ok(parts.iter().collect())
    }

    fn write(&mut self, archive: &mut Archive, entry: &Entry, path: &Path) -> Result<()> {
        let shown = archive.shown().to_owned();
        let unwritable = |cause| unwritable(&shown, &entry.shown(), &cause);
        let is_executable = entry.is_executable && self.links == Links::KeepInside;
        let mode = if is_executable { 0o755 } else { 0o644 };
        let mut options = File::options();
        options.write(true).create(true).truncate(true).mode(mode);
        let mut file = options.open(path).map_err(unwritable)?;
        let mut content = archive.content(entry)?;
        let mut buffer = [0; 32 << 10];
        loop {
            let length = content.read(&mut buffer).map_err(|cause| damaged(&shown, &cause))?;
            if length == 0 {
                return Ok(());
            }
            self.bytes += length as u64;
            self.limits.check(&shown, self.entries, self.bytes)?;
            file.write_all(&buffer[..length]).map_err(unwritable)?;
        }
    }
}

impl Limits {
    /// Refuses `what` if it has more entries or bytes than allowed.
    pub fn check(&self, what: &str, entries: usize, bytes: u64) -> Result<()> {
        let excess = if entries > self.entries {
            format!("{} files", self.entries)
        } else if bytes > self.bytes {
            units::size(self.bytes)
        } else {
            return Ok(());
        };
        Err(Error::input(format!("{what} is too large: it holds more than {excess}"))
            .remedy("pack it again with only the files that are needed"))
    }
}

fn is_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..])
}

/// The link's target, unless it reaches outside. Every `..` is moved to the front, where it climbs real
/// folders: after another link, it could climb anywhere.
fn inside(link: &Path, target: &str) -> Option<PathBuf> {
    if target.is_empty() || is_absolute(target) || target.contains('\0') {
        return None;
    }
    let (mut climbs, mut descent) = (0, PathBuf::new());
    for part in target.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." {
            descent.push(part);
        } else if !descent.pop() {
            climbs += 1;
        }
    }
    let mut path: PathBuf = std::iter::repeat_n("..", climbs).collect();
    path.extend(&descent);
    let path = if path.as_os_str().is_empty() { ".".into() } else { path };
    (climbs < link.components().count()).then_some(path)
}

fn damaged(archive: &str, cause: &io::Error) -> Error {
    let reason = text::clip(error::reason(cause).as_bytes(), 200);
    Error::input(format!("{archive} is damaged, or not an archive: {reason}"))
        .remedy("download or pack it again, as a zip or tar.gz")
}

/// Tells a name that no file can have from a disk that fails.
pub fn unwritable(archive: &str, name: &str, cause: &io::Error) -> Error {
    let what = format!("unpack {name} from {archive}");
    match cause.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
            Error::input(format!("cannot {what}: another entry has its place"))
                .remedy("pack it again")
        }
        ErrorKind::InvalidFilename => {
            Error::input(format!("cannot {what}: the name is too long")).remedy("shorten the name")
        }
        _ => Error::io(what, cause),
    }
}

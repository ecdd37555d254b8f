//! Listing an archive's entries and reading their content, the same for each kind of archive.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tar::EntryType;
use zip::CompressionMethod::{Deflated, Stored};
use zip::ZipArchive;
use zip::result::ZipError;

use super::{LONGEST_PATH, Limits, damaged, is_absolute};
use crate::error::{Doing, Error, Result};
use crate::text;

/// The tar reader keeps an entry's headers in memory, so they have a limit of their own.
const LARGEST_TAR_HEADERS: u64 = 64 << 10;
const OTHER_KINDS: [(&[u8], &str); 5] = [
    (b"Rar!", "RAR"),
    (b"7z\xbc\xaf", "7z"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh", "bzip2"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
];

pub struct Archive {
    shown: String,
    entries: Vec<Entry>,
    data: Data,
}

enum Data {
    Zip(ZipArchive<BufReader<File>>),
    /// Not compressed.
    Tar(File),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// With `/` between its parts, and not yet known to be safe. It decides where the entry is extracted to.
    pub name: String,
    pub kind: Kind,
    /// As declared.
    pub size: u64,
    pub(super) is_executable: bool,
    /// An index in a zip, or an offset in a tar.
    position: u64,
    /// A tar has a link's target in its header, and a zip as its content.
    target: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Link,
}

impl Entry {
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.name.split('/').filter(|part| !matches!(*part, "" | "."))
    }

    /// Whether it names a place inside the folder that it is extracted to.
    pub fn is_safe(&self) -> bool {
        let is_named = self.parts().next().is_some() || self.kind == Kind::Folder;
        let escapes = is_absolute(&self.name) || self.parts().any(|part| part == "..");
        is_named && !escapes && !self.name.contains('\0')
    }

    /// The error for an entry that is not safe.
    pub fn refusal(&self, holder: &str) -> Error {
        Error::input(format!("{holder} holds an unsafe path: {}", self.shown()))
            .remedy("pack it again from inside its folder")
    }

    pub fn renamed(&self, name: String) -> Self {
        Self { name, ..self.clone() }
    }

    pub(super) fn shown(&self) -> String {
        text::clip(self.name.as_bytes(), 200)
    }
}

impl Archive {
    /// Goes by the content, not the name. Errors call the archive `shown`. A zip's bytes count only
    /// once they are extracted, but a tar must be read through to be listed.
    pub fn open(path: &Path, shown: String, limits: Limits) -> Result<Self> {
        let mut start = Vec::new();
        let opened = File::open(path).and_then(|mut file| {
            (&file).take(512).read_to_end(&mut start)?;
            file.rewind().map(|()| file)
        });
        let file = opened.map_err(|cause| Error::unreadable(path, &cause))?;
        if let Some((_, kind)) = OTHER_KINDS.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Error::input(format!(
                "{shown} is a kind of archive that cannot be read: {kind}"
            ))
            .remedy("pack it as a zip or tar.gz"));
        }
        let (entries, data) = if start.starts_with(b"\x1f\x8b") {
            list_tar(MultiGzDecoder::new(file), &shown, limits)?
        } else if !start.starts_with(b"PK\x03\x04") && start.get(257..262) == Some(b"ustar") {
            list_tar(file, &shown, limits)?
        } else {
            list_zip(file).map_err(|cause| zip_error(&shown, cause))?
        };
        limits.check(&shown, entries.len(), 0)?;
        Ok(Self { shown, entries, data })
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn shown(&self) -> &str {
        &self.shown
    }

    pub fn content(&mut self, entry: &Entry) -> Result<Box<dyn Read + '_>> {
        Ok(match &mut self.data {
            Data::Zip(zip) => {
                let file = zip.by_index(entry.position as usize);
                let file = file.map_err(|cause| zip_error(&self.shown, cause))?;
                if ![Stored, Deflated].contains(&file.compression()) {
                    let cause = ZipError::UnsupportedArchive("its compression is not Deflate");
                    return Err(zip_error(&self.shown, cause));
                }
                Box::new(file)
            }
            Data::Tar(file) => {
                file.seek(SeekFrom::Start(entry.position)).doing("read a temporary file")?;
                Box::new(file.take(entry.size))
            }
        })
    }

    pub(super) fn link_target(&mut self, entry: &Entry) -> Result<String> {
        if let Some(target) = &entry.target {
            return Ok(target.clone());
        }
        let mut target = Vec::new();
        let read = self.content(entry)?.take(LONGEST_PATH as u64).read_to_end(&mut target);
        read.map_err(|cause| damaged(&self.shown, &cause))?;
        Ok(with_slashes(&target))
    }
}

fn list_zip(file: File) -> zip::result::ZipResult<(Vec<Entry>, Data)> {
    let zip = ZipArchive::new(BufReader::new(file))?;
    let entry = |index| {
        let listed = zip.by_index_data(index)?;
        // In UTF-8, or else in the code page that Windows has written since DOS.
        let name = listed.name()?.replace('\\', "/");
        let kind = match () {
            () if name.ends_with('/') => Kind::Folder,
            () if listed.is_symlink() => Kind::Link,
            () => Kind::File,
        };
        let is_executable = listed.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        let (size, position) = (listed.size(), index as u64);
        Ok(Entry { name, kind, size, is_executable, position, target: None })
    };
    let entries = (0..zip.len()).map(entry).collect::<zip::result::ZipResult<_>>()?;
    Ok((entries, Data::Zip(zip)))
}

pub(super) fn zip_error(shown: &str, cause: ZipError) -> Error {
    match cause {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword => {
            Error::input(format!("{shown} needs a password")).remedy("pack it without one")
        }
        ZipError::CompressionMethodNotSupported(_) | ZipError::UnsupportedArchive(_) => {
            Error::input(format!("{shown} is packed in a way that cannot be read"))
                .remedy("pack it as an ordinary zip, with Deflate and no password")
        }
        _ => damaged(shown, &io::Error::other(cause)),
    }
}

/// Copies what passes through it, so that a compressed tar is inflated only once.
struct Recorder<'a, R> {
    source: R,
    copy: &'a File,
    /// How much may be read before the next entry is listed.
    allowance: &'a Cell<u64>,
    failure: &'a Cell<Option<Error>>,
}

impl<R: Read> Read for Recorder<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("a header is too large"))?);
        self.copy.write_all(&buffer[..length]).inspect_err(|cause| {
            self.failure.set(Some(Error::io("write a temporary file", cause)));
        })?;
        Ok(length)
    }
}

fn list_tar(source: impl Read, shown: &str, limits: Limits) -> Result<(Vec<Entry>, Data)> {
    let copy = tempfile::tempfile().doing("make a temporary file")?;
    let (allowance, failure) = (&Cell::new(LARGEST_TAR_HEADERS), &Cell::new(None));
    let failed = |cause: io::Error| failure.take().unwrap_or_else(|| damaged(shown, &cause));
    let mut tar = tar::Archive::new(Recorder { source, copy: &copy, allowance, failure });
    let (mut entries, mut contents, mut bytes) = (Vec::new(), HashMap::new(), 0u64);
    for (index, listed) in tar.entries().map_err(failed)?.enumerate() {
        let listed = listed.map_err(failed)?;
        let name = with_slashes(&listed.path_bytes());
        bytes = bytes.saturating_add(listed.size()).saturating_add(name.len() as u64);
        limits.check(shown, index + 1, bytes)?;
        allowance.set(listed.size() + LARGEST_TAR_HEADERS);
        let target = listed.link_name_bytes().map(|target| with_slashes(&target));
        let own = (listed.raw_file_position(), listed.size());
        let unreadable = |what: &str| {
            failed(io::Error::other(format!("{} is {what}", text::clip(name.as_bytes(), 100))))
        };
        let (kind, (position, size)) = match listed.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => (Kind::File, own),
            EntryType::Directory => (Kind::Folder, own),
            EntryType::Symlink => (Kind::Link, own),
            // A hard link becomes a copy of the earlier entry that it names.
            EntryType::Link => match target.as_ref().and_then(|target| contents.get(target)) {
                Some(&earlier) => (Kind::File, earlier),
                None => return Err(unreadable("a hard link to a file outside it")),
            },
            EntryType::GNUSparse => return Err(unreadable("a sparse file")),
            _ => continue,
        };
        contents.insert(name.clone(), (position, size));
        let is_executable = listed.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        entries.push(Entry { name, kind, size, is_executable, position, target });
    }
    // A gzip stream's checksum comes after the tar's padding.
    allowance.set(u64::MAX);
    io::copy(&mut tar.into_inner().take(LARGEST_TAR_HEADERS), &mut io::sink()).map_err(failed)?;
    Ok((entries, Data::Tar(copy)))
}

fn with_slashes(name: &[u8]) -> String {
    decode(name).replace('\\', "/")
}

/// A name in UTF-8, or else in Windows-1252.
pub fn decode(name: &[u8]) -> String {
    let legacy = || encoding_rs::WINDOWS_1252.decode_without_bom_handling(name).0;
    str::from_utf8(name).map_or_else(|_| legacy(), Into::into).into()
}

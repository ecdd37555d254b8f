//! Reading outputs from files, folders and archives, within limits.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use walkdir::WalkDir;

use super::matching::{clip, is_input};
use crate::archive::{self, Archive, EntryKind, UnpackLimits};
use crate::error::{self, Context, Error, Result};
use crate::text;
use crate::units::{self, MIB};

/// For one submission, unpacked. A contest has a lower limit of its own.
pub const MAX_OUTPUT_BYTES: u64 = 512 * MIB;
pub const MAX_OUTPUT_FILES: usize = 10_000;
const MAX_PATH_BYTES: usize = 400;

pub struct OutputFile {
    /// A relative path, with `/` between its parts.
    pub name: String,
    /// Empty for what is named as an input, which is never read.
    pub bytes: Vec<u8>,
}

/// Collects the files of one submission.
pub struct OutputReader {
    max_bytes: u64,
    bytes: u64,
    files: Vec<OutputFile>,
}

impl OutputReader {
    pub fn new(max_bytes: u64) -> Self {
        Self { max_bytes, bytes: 0, files: Vec::new() }
    }

    /// Each path is a file, a folder or an archive.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Vec<OutputFile>> {
        let mut reader = Self::new(MAX_OUTPUT_BYTES);
        paths.iter().try_for_each(|path| reader.add_path(path.as_ref()))?;
        reader.finish()
    }

    /// A file or an archive that was uploaded.
    pub fn add_upload(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        if archive::stem(name).is_none() {
            return self.add(name, bytes);
        }
        let mut file = tempfile::NamedTempFile::new().context("make a temporary file")?;
        file.write_all(bytes).context("write a temporary file")?;
        self.add_archive(file.path(), clip(name))
    }

    /// Sorted by name, and each name once.
    pub fn finish(mut self) -> Result<Vec<OutputFile>> {
        self.files.sort_by(|a, b| a.name.cmp(&b.name));
        self.files.dedup_by(|a, b| a.name == b.name && a.bytes == b.bytes);
        match self.files.windows(2).find(|pair| pair[0].name == pair[1].name) {
            None => Ok(self.files),
            Some(pair) => {
                Err(Error::input(format!("two different files are called {}", clip(&pair[0].name)))
                    .remedy("remove one of them"))
            }
        }
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        if archive::is_archive(path) {
            return self.add_archive(path, text::path(path));
        }
        path.metadata().map_err(|cause| Error::unreadable(path, &cause))?;
        let is_kept = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy())
        };
        for entry in WalkDir::new(path).into_iter().filter_entry(is_kept) {
            let entry = entry.map_err(|cause| Error::unreadable(path, &cause.into()))?;
            let (file, is_named) = (entry.path(), entry.depth() == 0);
            if file.is_dir() {
                continue;
            }
            // A link in a folder could point at an answer.
            if !(entry.file_type().is_file() || is_named && file.is_file()) {
                return Err(not_a_file(&text::path(file)));
            }
            let name = match is_named {
                true => file.file_name().unwrap_or_default(),
                false => file.strip_prefix(path).unwrap_or(file).as_os_str(),
            };
            let content = File::open(file).map_err(|cause| Error::unreadable(file, &cause))?;
            self.add(&name.to_string_lossy(), content)?;
        }
        Ok(())
    }

    fn add_archive(&mut self, path: &Path, display_name: String) -> Result<()> {
        let limits = UnpackLimits { entries: MAX_OUTPUT_FILES, bytes: self.max_bytes, depth: 1 };
        let mut archive = Archive::open(path, display_name.clone(), limits)?;
        for entry in archive.entries().to_vec() {
            match entry.kind {
                _ if !entry.is_safe() => return Err(entry.unsafe_path_error(&display_name)),
                _ if entry.components().any(is_clutter) => {}
                EntryKind::Folder => {}
                EntryKind::Link => return Err(not_a_file(&clip(&entry.name))),
                EntryKind::File => {
                    let name = Vec::from_iter(entry.components()).join("/");
                    self.add(&name, archive.content(&entry)?)?;
                }
            }
        }
        Ok(())
    }

    /// Counts the bytes as they come, since an archive may declare any size.
    fn add(&mut self, name: &str, content: impl Read) -> Result<()> {
        let is_odd =
            |part: &str| ["", ".", ".."].contains(&part) || part.contains(char::is_control);
        if name.len() > MAX_PATH_BYTES || name.split(['/', '\\']).any(is_odd) {
            return Err(Error::input(format!("`{}` cannot be an output's name", clip(name)))
                .remedy("name it after its input: 1.out for 1.in"));
        }
        let mut bytes = Vec::new();
        let room = if is_input(name) { 0 } else { self.max_bytes - self.bytes + 1 };
        content.take(room).read_to_end(&mut bytes).map_err(|cause| {
            let reason = text::clip(error::reason(&cause).as_bytes(), 200);
            Error::input(format!("cannot read {}: {reason}", clip(name)))
                .remedy("save or pack it again")
        })?;
        let total = self.bytes + bytes.len() as u64;
        if total > self.max_bytes || self.files.len() == MAX_OUTPUT_FILES {
            return Err(Error::input(format!(
                "the outputs are too large: a submission may have {MAX_OUTPUT_FILES} files, of {} in all when unpacked",
                units::size(self.max_bytes)
            ))
            .remedy("leave out the files that are not needed"));
        }
        self.bytes = total;
        self.files.push(OutputFile { name: name.into(), bytes });
        Ok(())
    }
}

/// What systems and tools leave in a folder by themselves.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

fn not_a_file(name: &str) -> Error {
    Error::input(format!("{name} is a link, or no regular file")).remedy("give the file itself")
}

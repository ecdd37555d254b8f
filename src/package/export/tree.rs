//! A package's files, and writing them to a folder or a zip without replacing anything.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::error::{Error, Fault, Result};
use crate::text;

const STAGING: &str = ".judge-export-";

pub enum Content {
    Bytes(Vec<u8>),
    Script(Vec<u8>),
    /// In a folder, only its owner may read it.
    Secret(Vec<u8>),
    Executable(PathBuf),
    /// A file from this offset on.
    File(PathBuf, u64),
    /// Another file of the package: a link in a folder, and a copy in a zip, where DOMjudge follows none.
    SameAs(String),
}

impl Content {
    fn is_executable(&self) -> bool {
        matches!(self, Content::Script(_) | Content::Executable(_))
    }
}

#[derive(Default)]
pub struct Tree(BTreeMap<String, Content>);

impl Tree {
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
    pub fn has(&self, name: &str) -> bool {
        let folder = format!("{name}/");
        let next = self.0.range(folder.clone()..).next();
        self.0.contains_key(name) || next.is_some_and(|(next, _)| next.starts_with(&folder))
    }

    /// The package appears only once it is whole.
    pub fn write(&self, out: &Path) -> Result<()> {
        check_free(out)?;
        let written = if is_zip(out) { self.write_zip(out) } else { self.write_folder(out) };
        written.map_err(|cause| {
            match Error::io(format_args!("write {}", text::path(out)), &cause) {
                error if error.remedy.is_some() => error,
                error => Error {
                    fault: Fault::Input,
                    ..error.remedy("name a path that you may write to")
                },
            }
        })
    }

    fn write_folder(&self, out: &Path) -> io::Result<()> {
        fs::create_dir_all(out)?;
        let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(out)?;
        for (name, content) in &self.0 {
            let path = staging.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(staging.path()))?;
            if let Content::SameAs(other) = content {
                let relative = "../".repeat(name.matches('/').count()) + other;
                // Some file systems have no links.
                if symlink(relative, &path).is_ok() {
                    continue;
                }
            }
            let mode = match content {
                Content::Secret(_) => 0o600,
                _ if content.is_executable() => 0o777,
                _ => 0o666,
            };
            let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
            io::copy(&mut self.open(content)?.0, &mut file)?;
        }
        for entry in fs::read_dir(&staging)?.collect::<io::Result<Vec<_>>>()? {
            fs::rename(entry.path(), out.join(entry.file_name()))?;
        }
        Ok(())
    }

    /// The files are at the top of the zip, where DOMjudge looks for them.
    fn write_zip(&self, out: &Path) -> io::Result<()> {
        let out = std::path::absolute(out)?;
        let folder = out.parent().unwrap_or(&out);
        fs::create_dir_all(folder)?;
        let mut staged = tempfile::Builder::new()
            .prefix(STAGING)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        let mut zip = ZipWriter::new(BufWriter::new(staged.as_file_mut()));
        for (name, content) in &self.0 {
            let (mut reader, size) = self.open(content)?;
            let options = SimpleFileOptions::default()
                .compression_method(CompressionMethod::Deflated)
                .last_modified_time(DateTime::default())
                .unix_permissions(if content.is_executable() { 0o755 } else { 0o644 })
                .large_file(size > i32::MAX as u64);
            zip.start_file(name, options)?;
            io::copy(&mut reader, &mut zip)?;
        }
        zip.finish()?.into_inner().map_err(io::Error::from)?.flush()?;
        staged.persist_noclobber(out)?;
        Ok(())
    }

    /// The bytes, and about how many they are.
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

pub fn is_zip(out: &Path) -> bool {
    let ends =
        |extension: &str| out.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension));
    ends("zip") || ends("kpp")
}

/// Refuses a path where anything lies, except an empty folder for a folder.
pub fn check_free(out: &Path) -> Result<()> {
    let is_empty = || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
    if out.symlink_metadata().is_err() || (!is_zip(out) && is_empty()) {
        return Ok(());
    }
    Err(Error::input(format!("{} already exists", text::path(out)))
        .remedy("export replaces nothing: remove it, or give --out another path"))
}

/// What to say if Kattis's tools will refuse the package's own name.
pub fn name_notice(out: &Path) -> Option<String> {
    let name = if is_zip(out) { out.file_stem() } else { out.file_name() }?.to_string_lossy();
    let allowed = |letter: &char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let better: String = name.to_lowercase().chars().filter(allowed).collect();
    let example = if better.is_empty() { "sum" } else { &better };
    (better != name).then(|| {
        format!("Kattis's tools want a package's name to have only a-z and 0-9, as in `{example}`")
    })
}

/// The nearest name that the format allows for a file or folder, with room for a prefix and an ending.
pub fn safe_name(name: &str) -> String {
    let safe = |(index, letter): (usize, char)| match letter {
        '.' | '-' if index > 0 => letter,
        _ if letter.is_ascii_alphanumeric() => letter,
        _ => '_',
    };
    let excess = name.chars().count().saturating_sub(200);
    name.chars().skip(excess).enumerate().map(safe).collect()
}

pub fn is_safe_path(path: &str) -> bool {
    path.split('/').all(|part| !part.is_empty() && safe_name(part) == part)
}

//! Writing a package to a folder or a zip, one file after another, without replacing anything.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Cursor, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use judge_core::error::{Error, Fault, Result};
use judge_core::staging::{self, StagedFile, StagedFolder};
use judge_core::text;
use zip::write::{PreparedZipFile, SimpleFileOptions};
use zip::{CompressionMethod, DateTime, ZipWriter};

/// Compressing a smaller source takes longer than all else about it, and saves little.
const MIN_COMPRESSED_BYTES: usize = 4096;
const BUFFER_BYTES: usize = 128 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum FileMode {
    Ordinary,
    Executable,
    /// Readable only by its owner, in a folder.
    Secret,
}

/// It stages the package until [`Self::finish`], so a failure or an interruption leaves no part of it.
pub struct PackageWriter {
    out: PathBuf,
    staged: Staged,
}

enum Staged {
    Folder(StagedFolder),
    /// The files are at the top of the zip, where DOMjudge looks for them.
    Zip(Box<ZipWriter<BufWriter<File>>>, StagedFile),
}

fn zip_options(mode: FileMode, size: u64) -> SimpleFileOptions {
    SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        .unix_permissions(if mode == FileMode::Executable { 0o755 } else { 0o644 })
        .large_file(size > i32::MAX as u64)
}

fn uncompressed(size: usize) -> SimpleFileOptions {
    zip_options(FileMode::Ordinary, size as u64).compression_method(CompressionMethod::Stored)
}

impl PackageWriter {
    pub fn create(out: &Path) -> Result<Self> {
        check_destination(out)?;
        let stage = || -> io::Result<_> {
            if !is_zip(out) {
                return StagedFolder::new_in(staging::nearest_existing(out)).map(Staged::Folder);
            }
            let staged = StagedFile::new(out)?;
            Ok(Staged::Zip(ZipWriter::new(BufWriter::new(staged.file.try_clone()?)).into(), staged))
        };
        Ok(Self { out: out.into(), staged: stage().map_err(|cause| write_error(out, &cause))? })
    }

    pub fn add_from(
        &mut self,
        name: &str,
        mode: FileMode,
        size: u64,
        reader: &mut dyn Read,
    ) -> Result<()> {
        self.add(name, mode, zip_options(mode, size), |file| io::copy(reader, file).map(drop))
    }

    /// For a long and repetitive text, which even the fastest compression makes small.
    pub fn add_records(
        &mut self,
        name: &str,
        max_size: u64,
        write: impl FnOnce(&mut BufWriter<&mut dyn Write>) -> io::Result<()>,
    ) -> Result<()> {
        let options = zip_options(FileMode::Ordinary, max_size).compression_level(Some(1));
        self.add(name, FileMode::Ordinary, options, |file| {
            let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, file);
            write(&mut buffered)?;
            buffered.flush()
        })
    }

    /// A zip of these files, as one file of the package. There may be very many such.
    pub fn add_zip<'a>(
        &mut self,
        name: &str,
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<()> {
        let pack = || -> io::Result<_> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, content) in files {
                let options = match content.len() {
                    size @ ..MIN_COMPRESSED_BYTES => uncompressed(size),
                    size => zip_options(FileMode::Ordinary, size as u64),
                };
                zip.start_file(name, options)?;
                zip.write_all(content)?;
            }
            Ok(zip.finish()?.into_inner())
        };
        let written = pack().and_then(|bytes| match &mut self.staged {
            Staged::Folder(folder) => {
                create_in(folder, name, FileMode::Ordinary)?.write_all(&bytes)
            }
            // With its size known, its header need not be corrected afterwards.
            Staged::Zip(zip, _) => {
                let file = PreparedZipFile::from_data(name, uncompressed(bytes.len()), &bytes)?;
                Ok(zip.add_prepared_file(file)?)
            }
        });
        written.map_err(|cause| write_error(&self.out, &cause))
    }

    /// Returns whether it could: a zip has no links, and nor have some file systems.
    pub(super) fn add_link(&self, name: &str, target: &str) -> bool {
        let Staged::Folder(folder) = &self.staged else { return false };
        let relative = "../".repeat(name.matches('/').count()) + target;
        place_in(folder, name).and_then(|path| symlink(relative, path)).is_ok()
    }

    fn add(
        &mut self,
        name: &str,
        mode: FileMode,
        options: SimpleFileOptions,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let add = || match &mut self.staged {
            Staged::Folder(folder) => write(&mut create_in(folder, name, mode)?),
            Staged::Zip(zip, _) => {
                zip.start_file(name, options)?;
                write(zip)
            }
        };
        add().map_err(|cause| write_error(&self.out, &cause))
    }

    pub fn finish(self) -> Result<()> {
        let publish = || match self.staged {
            Staged::Folder(folder) => folder.publish(&self.out),
            Staged::Zip(zip, file) => {
                zip.finish()?.flush()?;
                file.publish()
            }
        };
        publish().map_err(|cause| write_error(&self.out, &cause))
    }
}

/// The file's path, whose folders it makes.
fn place_in(folder: &StagedFolder, name: &str) -> io::Result<PathBuf> {
    let path = folder.path().join(name);
    staging::uninterrupted(|| fs::create_dir_all(path.parent().unwrap_or(folder.path())))?;
    Ok(path)
}

fn create_in(folder: &StagedFolder, name: &str, mode: FileMode) -> io::Result<File> {
    let mode = match mode {
        FileMode::Ordinary => 0o666,
        FileMode::Executable => 0o777,
        FileMode::Secret => 0o600,
    };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(place_in(folder, name)?)
}

pub(super) fn write_error(out: &Path, cause: &io::Error) -> Error {
    match Error::io(format_args!("write {}", text::path(out)), cause) {
        error if error.remedy.is_some() => error,
        error => Error { fault: Fault::Input, ..error.remedy("name a path that you may write to") },
    }
}

pub fn is_zip(out: &Path) -> bool {
    let has_extension =
        |extension: &str| out.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension));
    has_extension("zip") || has_extension("kpp")
}

/// Checks that `out` does not exist. An empty folder is allowed if the output is a folder.
pub fn check_destination(out: &Path) -> Result<()> {
    let is_empty = || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
    if out.symlink_metadata().is_err() || (!is_zip(out) && is_empty()) {
        return Ok(());
    }
    Err(Error::input(format!("{} already exists", text::path(out)))
        .remedy("export replaces nothing: remove it, or give --out another path"))
}

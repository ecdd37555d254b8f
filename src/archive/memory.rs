//! Small zips that never touch the disk.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use super::read::zip_error;
use super::{Limits, damaged};
use crate::error::{Doing, Error, Result};
use crate::text;

/// The same files always give the same bytes.
pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
    for (name, content) in files {
        archive.start_file(name, options).doing("pack a zip")?;
        archive.write_all(content).doing("pack a zip")?;
    }
    Ok(archive.finish().doing("pack a zip")?.into_inner())
}

/// Each file's name, which is not yet known to be safe, and its content. Errors call the zip `shown`.
pub fn unzip(bytes: &[u8], shown: &str, limits: Limits) -> Result<Vec<(String, Vec<u8>)>> {
    let mut archive =
        ZipArchive::new(Cursor::new(bytes)).map_err(|cause| zip_error(shown, cause))?;
    limits.check(shown, archive.len(), 0)?;
    let (mut files, mut size) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|cause| zip_error(shown, cause))?;
        let name = String::from(file.name().map_err(|cause| zip_error(shown, cause))?);
        if file.is_symlink() {
            let name = text::clip(name.as_bytes(), 100);
            return Err(Error::input(format!("{shown} holds a link: {name}"))
                .remedy("pack the file itself"));
        }
        if name.ends_with('/') {
            continue;
        }
        let mut content = Vec::new();
        let read = file.take(limits.bytes - size + 1).read_to_end(&mut content);
        size += read.map_err(|cause| damaged(shown, &cause))? as u64;
        limits.check(shown, 0, size)?;
        files.push((name, content));
    }
    Ok(files)
}

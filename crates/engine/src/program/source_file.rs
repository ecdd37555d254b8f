//! The files of a program's source: reading them within limits, and their names in the sandbox.

use std::ffi::OsString;
use std::path::Path;

use judge_core::error::{Error, Result};
use judge_core::problem::NamedFile;
use judge_core::units::MIB;
use judge_core::{error, text, units};
use memchr::memmem;
use serde::{Deserialize, Serialize};

pub(super) const MAX_FILES: usize = 4096;
pub(super) const MAX_SOURCE_BYTES: u64 = 16 * MIB;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SourceFile {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Named on the compiler's command line. Other files, such as headers, are only put beside
    /// those.
    pub is_compiled: bool,
}

impl SourceFile {
    pub fn is_main(&self) -> bool {
        let stem = Path::new(&self.name).file_stem();
        stem.is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
    }
}

/// A single file's name in the sandbox, and its original name, which could be mistaken
/// for a flag, a test file or a standard module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Renaming(pub Option<(String, String)>);

impl Renaming {
    pub fn undo(&self, message: &[u8]) -> Vec<u8> {
        self.0.as_ref().map_or(message.to_vec(), |(sandbox_name, original)| {
            replace(
                &replace(message, &format!("./{sandbox_name}"), sandbox_name),
                sandbox_name,
                original,
            )
        })
    }
}

pub(super) fn replace(mut rest: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(rest.len());
    while let Some(at) = memmem::find(rest, from.as_bytes()) {
        replaced.extend([&rest[..at], to.as_bytes()].concat());
        rest = &rest[at + from.len()..];
    }
    [&replaced, rest].concat()
}

/// The name in an `#include "..."` line, and the rest of the line.
pub(super) fn included_name(line: &[u8]) -> Option<(&str, &[u8])> {
    let directive = line.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
    let quoted = directive.strip_prefix(b"include")?.trim_ascii_start().strip_prefix(b"\"")?;
    let end = memchr::memchr(b'"', quoted)?;
    Some((str::from_utf8(&quoted[..end]).ok()?, &quoted[end + 1..]))
}

/// The names of the files that these bring in with `#include`.
pub(super) fn included_names(files: &[SourceFile]) -> Vec<OsString> {
    let named = |line| Some(Path::new(included_name(line)?.0).file_name()?.to_owned());
    let lines = files.iter().flat_map(|file| file.bytes.split(|&byte| byte == b'\n'));
    lines.filter_map(named).collect()
}

/// A source that another includes must not be compiled a second time.
pub(super) fn exclude_sources(files: &mut [SourceFile], included: &[OsString]) {
    for file in files {
        file.is_compiled &= !included.iter().any(|name| Path::new(&file.name).ends_with(name));
    }
}

pub(super) fn read_files<'a>(
    display_name: &str,
    named: impl Iterator<Item = &'a NamedFile>,
    is_compiled: impl Fn(&Path) -> bool,
) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for NamedFile { name, path } in named {
        let bytes = text::strip_bom(error::read_limited(path, MAX_SOURCE_BYTES)?);
        files.push(SourceFile {
            name: name.clone(),
            bytes,
            is_compiled: is_compiled(name.as_ref()),
        });
        check_size(display_name, &files)?;
    }
    Ok(files)
}

pub(super) fn check_size(display_name: &str, files: &[SourceFile]) -> Result<()> {
    if files.len() > MAX_FILES
        || files.iter().map(|file| file.bytes.len() as u64).sum::<u64>() > MAX_SOURCE_BYTES
    {
        return Err(Error::input(format!("{display_name} is too large for one program")).remedy(
            format!(
                "a program may have {MAX_FILES} source files, of {} in all",
                units::size(MAX_SOURCE_BYTES)
            ),
        ));
    }
    Ok(())
}

//! Following the `#include "..."` lines of a C or C++ program through a package's folders.
//!
//! The headers are laid side by side, and each such line is rewritten to match. So the compiler
//! needs to see no folder of the package, and the program can be sent or exported as it is.

use std::path::{Component, Path, PathBuf};

use judge_core::error::{self, Error, Result};
use judge_core::language::Language;
use judge_core::problem::IncludePath;

use super::source::Source;
use super::source_file::{self, MAX_SOURCE_BYTES, SourceFile, included_name};

struct Search<'a> {
    /// These paths have their links resolved.
    root: PathBuf,
    folders: Vec<PathBuf>,
    include_path: &'a IncludePath,
    language: &'a Language,
}

impl Source {
    /// For a source of one file, which was read from `path`. An include that names no file which
    /// may be read is left to the compiler: it may be the system's, or under an `#ifdef`.
    pub(super) fn add_headers(
        &mut self,
        path: &Path,
        root: &Path,
        include_path: &IncludePath,
    ) -> Result<()> {
        let real = |path: &Path| path.canonicalize().map_err(|it| Error::unreadable(path, &it));
        let language = self.language.clone();
        let folders = include_path.folders.iter().map(|it| real(it)).collect::<Result<_>>()?;
        let search = Search { root: real(root)?, folders, include_path, language: &language };

        // Where each of the source's files came from.
        let mut origins = vec![real(path)?];
        self.files.truncate(1);
        for linked in &include_path.linked {
            self.add_once(real(linked)?, true, &mut origins, &search)?;
        }
        let mut next = 0;
        while let Some(origin) = origins.get(next).cloned() {
            let mut rewritten = Vec::new();
            for line in self.files[next].bytes.clone().split_inclusive(|&byte| byte == b'\n') {
                let found = included_name(line)
                    .and_then(|(name, rest)| Some((search.find(name, &origin)?, rest)));
                match found {
                    Some((header, rest)) => {
                        let index = self.add_once(header, false, &mut origins, &search)?;
                        rewritten
                            .extend(format!("#include \"{}\"", self.files[index].name).bytes());
                        rewritten.extend(rest);
                    }
                    None => rewritten.extend(line),
                }
            }
            self.files[next].bytes = rewritten;
            next += 1;
        }
        self.add_kit();
        Ok(())
    }

    /// Returns the file's index.
    fn add_once(
        &mut self,
        path: PathBuf,
        is_compiled: bool,
        origins: &mut Vec<PathBuf>,
        search: &Search,
    ) -> Result<usize> {
        if let Some(index) = origins.iter().position(|known| *known == path) {
            return Ok(index);
        }
        let bytes = match search.generated(&path) {
            Some(text) => text.clone().into_bytes(),
            None => search.language.source_text(judge_core::text::strip_bom(error::read_limited(
                &path,
                MAX_SOURCE_BYTES,
            )?)),
        };
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        let own = own.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
        let mut name = own.clone();
        for number in 2.. {
            if name != super::compiler::OUT && self.files.iter().all(|file| file.name != name) {
                break;
            }
            name = format!("{number}-{own}");
        }
        self.files.push(SourceFile { name, bytes, is_compiled });
        origins.push(path);
        source_file::check_size(&self.name, &self.files).map(|()| origins.len() - 1)
    }
}

impl Search<'_> {
    fn generated(&self, path: &Path) -> Option<&String> {
        self.include_path.generated.get(path.strip_prefix(&self.root).ok()?)
    }

    fn find(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        let folders =
            includer.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| without_dots(&folder.join(name))).find_map(|path| {
            if self.generated(&path).is_some() {
                return Some(path);
            }
            let real = path.canonicalize().ok().filter(|real| real.is_file())?;
            let is_shared = self.language.is_companion_file(&real)
                && self.folders.iter().any(|folder| real.starts_with(folder));
            (is_shared || real.starts_with(&self.root)).then_some(real)
        })
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

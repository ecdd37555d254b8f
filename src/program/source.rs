//! A program's source files, read into memory under the names that they get in the sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::java;
use crate::error::{self, Error, Result};
use crate::language::{Language, Languages, Naming};
use crate::problem::NamedFile;
use crate::store::Key;
use crate::text;
use crate::units::{self, MIB};

const KIT: &str = include_str!("../kit.rs");
const MOST_FILES: usize = 256;
const MOST_ENTRIES: usize = 10_000;
const LARGEST: u64 = 16 * MIB;
const DEEPEST: usize = 16;
/// Folders of tools' leftovers, which hold sources that are not the program's.
const LEFTOVERS: [&str; 5] = ["__MACOSX", "__pycache__", "node_modules", "target", "CMakeFiles"];

#[derive(Clone, Debug)]
pub struct Source {
    /// Safe to print.
    pub name: String,
    pub language: Arc<Language>,
    pub(super) files: Vec<SourceFile>,
    pub(super) entry: String,
    pub(super) renaming: Renaming,
    /// Where it was read from, unless a package's constants are in it already.
    pub(super) origin: Option<PathBuf>,
    /// Nobody chose its language.
    pub(super) is_guessed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SourceFile {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Given to the compiler, rather than only lying beside what is.
    pub compiled: bool,
}

impl SourceFile {
    pub fn is_main(&self) -> bool {
        let stem = Path::new(&self.name).file_stem();
        stem.is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
    }
}

/// A lone file's name in the sandbox and its own. It is renamed because its own could be taken
/// for a flag, a test file or a standard module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Renaming(pub Option<(String, String)>);

impl Renaming {
    pub fn undo(&self, message: &[u8]) -> Vec<u8> {
        self.0.as_ref().map_or(message.to_vec(), |(laid, own)| {
            replace(&replace(message, &format!("./{laid}"), laid), laid, own)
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

impl Source {
    /// A file, or a folder that holds one program.
    pub fn read(
        path: &Path,
        languages: &Languages,
        language: Option<&Arc<Language>>,
    ) -> Result<Self> {
        let source = if path.is_dir() {
            let named = |name: PathBuf| NamedFile {
                name: name.to_string_lossy().into(),
                path: path.join(name),
            };
            let files: Vec<_> = list(path)?.into_iter().map(named).collect();
            Self::of_files(&text::path(path), &files, None, languages, language)?
        } else {
            let bytes = text::without_bom(error::read_limited(path, LARGEST)?);
            let language = language
                .or_else(|| languages.of_file(path, &bytes))
                .ok_or_else(|| unknown_language(path, languages))?;
            Self::single(path, bytes, language)
        };
        Ok(Self { origin: Some(path.into()), is_guessed: language.is_none(), ..source })
    }

    /// A jury program also gets the files beside it that it mentions, such as `testlib.h`.
    pub fn read_jury(
        path: &Path,
        name: String,
        root: &Path,
        languages: &Languages,
    ) -> Result<Self> {
        let mut source = Self { name, origin: None, ..Self::read(path, languages, None)? };
        source.add_mentioned(path, root, &|_| true)?;
        Ok(source)
    }

    /// One file's content, as if read from `path`.
    pub fn single(path: &Path, bytes: Vec<u8>, language: &Arc<Language>) -> Self {
        let own_extension = path.extension().and_then(|extension| extension.to_str());
        let extension = own_extension
            .filter(|own| language.extensions.iter().any(|known| known == own))
            .unwrap_or(&language.extensions[0]);
        let stem = match language.naming {
            Naming::Main => "main".into(),
            Naming::Java => java::public_type(&bytes).unwrap_or("Main".into()),
        };
        let entry = format!("{stem}.{extension}");
        let own = text::path(path.file_name().unwrap_or_default().as_ref());
        let files = vec![SourceFile { name: entry.clone(), bytes, compiled: true }];
        let renaming = Renaming(Some((entry.clone(), own)));
        Self {
            name: text::path(path),
            language: language.clone(),
            files,
            entry,
            renaming,
            origin: None,
            is_guessed: false,
        }
        .with_kit()
    }

    /// Each file's name and content, and whether it is given to the compiler.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8], bool)> {
        self.files.iter().map(|file| (file.name.as_str(), file.bytes.as_slice(), file.compiled))
    }

    pub fn entry(&self) -> &str {
        &self.entry
    }

    /// The content of the file that starts the program.
    pub fn entry_text(&self) -> &[u8] {
        self.files.iter().find(|file| file.name == self.entry).map_or(&[], |file| &file.bytes)
    }

    /// The same program with other content in that file.
    pub fn with_entry_text(&self, bytes: Vec<u8>) -> Self {
        let mut changed = self.clone();
        if let Some(file) = changed.files.iter_mut().find(|file| file.name == self.entry) {
            file.bytes = bytes;
        }
        changed
    }

    /// The program among these files.
    pub(super) fn of_files(
        shown: &str,
        named: &[NamedFile],
        entry: Option<&str>,
        languages: &Languages,
        chosen: Option<&Arc<Language>>,
    ) -> Result<Self> {
        let names: Vec<&Path> = named.iter().map(|file| file.name.as_ref()).collect();
        let language = chosen.map_or_else(|| sole_language(shown, &names, languages), Ok)?;
        let belongs = |file: &&NamedFile| {
            language.claims(file.name.as_ref()) || language.accompanies(file.name.as_ref())
        };
        let mut files =
            read_files(shown, named.iter().filter(belongs), |name| language.claims(name))?;
        leave_out_included(&mut files);
        let (name, is_guessed) = (shown.to_string(), chosen.is_none());
        if let [only] = files.as_slice()
            && only.compiled
        {
            let single = Self::single(only.name.as_ref(), only.bytes.clone(), language);
            return Ok(Self { name, is_guessed, ..single });
        }
        let entry = match entry {
            Some(entry) => named_entry(shown, &files, entry)?,
            None => find_entry(shown, &files, language)?,
        };
        let (language, renaming) = (language.clone(), Renaming::default());
        Ok(Self { name, language, files, entry, renaming, origin: None, is_guessed }.with_kit())
    }

    pub(super) fn add_mentioned(
        &mut self,
        path: &Path,
        root: &Path,
        may_read: &dyn Fn(&Path) -> bool,
    ) -> Result<()> {
        if path.is_dir() {
            return Ok(());
        }
        let language = self.language.clone();
        let siblings = |folder: &Path| {
            std::fs::read_dir(folder.join("."))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
        };
        let beside = siblings(path.parent().unwrap_or(root))
            .filter(|other| other.file_name() != path.file_name());
        // Where the compiler is handed every source, a sibling source is another program.
        let is_module = |other: &Path| language.claims(other) && language.uses("{entry}");
        let mut candidates: Vec<PathBuf> =
            beside.filter(|other| language.accompanies(other) || is_module(other)).collect();
        candidates.sort();
        candidates.extend(siblings(root).filter(|other| language.accompanies(other)));

        candidates.retain(|other| may_read(other));

        let mut scanned = 0;
        while let Some(file) = self.files.get(scanned).map(|file| file.bytes.clone()) {
            scanned += 1;
            for found in candidates.extract_if(.., |other| imports(&file, other)) {
                let name = found.file_name().unwrap_or_default().to_string_lossy().into_owned();
                // The author's own kit.rs wins over ours.
                self.files.retain(|known| known.name != name || known.bytes != KIT.as_bytes());
                if self.files.iter().all(|known| known.name != name) {
                    let bytes = text::without_bom(error::read_limited(&found, LARGEST)?);
                    self.files.push(SourceFile { name, bytes, compiled: false });
                    check_size(&self.name, &self.files)?;
                }
            }
        }
        Ok(())
    }

    fn with_kit(mut self) -> Self {
        let name = Path::new(&self.entry).with_file_name("kit.rs").to_string_lossy().into_owned();
        let asks = |file: &SourceFile| {
            file.name.ends_with(".rs") && memmem::find(&file.bytes, b"mod kit;").is_some()
        };
        if self.files.iter().any(asks) && self.files.iter().all(|file| file.name != name) {
            self.files.push(SourceFile { name, bytes: KIT.into(), compiled: false });
        }
        self
    }

    pub fn fingerprint(&self) -> Key {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|file| (&file.name, Key::of_bytes(&file.bytes), file.compiled))
            .collect();
        Key::of("source", &(files, &self.entry))
    }

    pub(super) fn compiled(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().filter(|file| file.compiled)
    }
}

/// Whether a line that brings in other files names this one.
fn imports(source: &[u8], other: &Path) -> bool {
    let stem = other.file_stem().unwrap_or_default().as_encoded_bytes();
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    memmem::find_iter(source, stem).any(|at| {
        let (before, after) = (&source[..at], &source[at + stem.len()..]);
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let brings_in = ["include", "import", "from", "require", "mod ", "path"]
            .iter()
            .any(|word| memmem::find(line, word.as_bytes()).is_some());
        brings_in && !before.last().is_some_and(is_name) && !after.first().is_some_and(is_name)
    })
}

/// A source that another brings in with `#include` must not be compiled a second time.
fn leave_out_included(files: &mut [SourceFile]) {
    let named = |line: &[u8]| {
        let directive = line.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
        let quoted = str::from_utf8(directive.strip_prefix(b"include")?).ok()?.split('"').nth(1)?;
        Some(Path::new(quoted).file_name()?.to_owned())
    };
    let lines = files.iter().flat_map(|file| file.bytes.split(|&byte| byte == b'\n'));
    let included: Vec<_> = lines.filter_map(named).collect();
    for file in files {
        file.compiled &= !included.iter().any(|name| Path::new(&file.name).ends_with(name));
    }
}

/// The regular files in a folder, relative to it. Links are left out: one could point at an answer.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(DEEPEST).sort_by_file_name().into_iter();
    let wanted = walk.filter_entry(|entry| {
        !entry.is_hidden() && !LEFTOVERS.iter().any(|name| entry.file_name() == *name)
    });
    let mut paths = Vec::new();
    for (count, entry) in wanted.enumerate() {
        let entry = entry.map_err(|cause| Error::unreadable(folder, &cause.into()))?;
        if count == MOST_ENTRIES {
            return Err(Error::input(format!(
                "{} holds more than {MOST_ENTRIES} files",
                text::path(folder)
            ))
            .remedy("name the program's own folder"));
        }
        if entry.file_type().is_file() {
            paths.push(entry.relative_path().to_owned());
        }
    }
    Ok(paths)
}

fn sole_language<'a>(
    shown: &str,
    paths: &[&Path],
    languages: &'a Languages,
) -> Result<&'a Arc<Language>> {
    let mut found: Vec<_> = paths.iter().filter_map(|path| languages.of_file(path, b"")).collect();
    found.sort_by_key(|language| &language.id);
    found.dedup_by_key(|language| &language.id);
    // A C++ program may have parts in C.
    if let Some(covering) = found.iter().find(|language| {
        paths.iter().all(|path| language.claims(path) || languages.of_file(path, b"").is_none())
    }) {
        return Ok(covering);
    }
    let names: Vec<&str> = found.iter().map(|language| language.name.as_str()).collect();
    Err(match names.as_slice() {
        [] => Error::input(format!("{shown} holds no source file in a known language"))
            .remedy("name the source file itself"),
        _ => Error::input(format!("{shown} holds sources in {}", names.join(" and ")))
            .remedy("name one file, or choose with --language"),
    })
}

/// An entry point is a file's name or, on the JVM, a class's.
fn named_entry(shown: &str, files: &[SourceFile], entry: &str) -> Result<String> {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let is_class = |file: &&SourceFile| {
        let stem = Path::new(&file.name).file_stem().unwrap_or_default();
        stem == class || class.strip_suffix("Kt").is_some_and(|own| stem.eq_ignore_ascii_case(own))
    };
    let found = files.iter().find(|file| file.name == entry).or(files.iter().find(is_class));
    found.map(|file| file.name.clone()).ok_or_else(|| {
        Error::input(format!("{shown} has no entry point `{}`", text::clip(entry.as_bytes(), 100)))
            .remedy("name one of its source files")
    })
}

fn find_entry(shown: &str, files: &[SourceFile], language: &Language) -> Result<String> {
    let sources: Vec<&SourceFile> = files.iter().filter(|file| file.compiled).collect();
    let marked = |file: &&&SourceFile| {
        language
            .entry_marker
            .as_ref()
            .is_some_and(|marker| memmem::find(&file.bytes, marker.as_bytes()).is_some())
    };
    let named = sources.iter().filter(|file| file.is_main()).min_by_key(|file| file.name.len());
    match (named, sources.iter().filter(marked).collect::<Vec<_>>().as_slice(), sources.as_slice())
    {
        (Some(&entry), ..) | (_, &[&entry], _) | (.., &[entry]) => Ok(entry.name.clone()),
        (.., &[first, ..]) if !language.uses("{entry}") => Ok(first.name.clone()),
        (.., []) => Err(Error::input(format!("{shown} holds no {} source", language.name))
            .remedy("check --language")),
        _ => Err(Error::input(format!("cannot tell which file in {shown} starts the program"))
            .remedy(format!("call it main.{}, or name one file", language.extensions[0]))),
    }
}

pub(super) fn read_files<'a>(
    shown: &str,
    named: impl Iterator<Item = &'a NamedFile>,
    is_compiled: impl Fn(&Path) -> bool,
) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for NamedFile { name, path } in named {
        let bytes = text::without_bom(error::read_limited(path, LARGEST)?);
        files.push(SourceFile { name: name.clone(), bytes, compiled: is_compiled(name.as_ref()) });
        check_size(shown, &files)?;
    }
    Ok(files)
}

fn check_size(shown: &str, files: &[SourceFile]) -> Result<()> {
    if files.len() > MOST_FILES
        || files.iter().map(|file| file.bytes.len() as u64).sum::<u64>() > LARGEST
    {
        return Err(Error::input(format!("{shown} is too large for one program")).remedy(format!(
            "a program may have {MOST_FILES} source files, of {} in all",
            units::size(LARGEST)
        )));
    }
    Ok(())
}

fn unknown_language(path: &Path, languages: &Languages) -> Error {
    let mut extensions: Vec<String> =
        languages.all().iter().map(|language| format!(".{}", language.extensions[0])).collect();
    extensions.dedup();
    Error::input(format!("cannot tell the language of {}", text::path(path))).remedy(format!(
        "end its name in one of {}, or give --language",
        text::escape(extensions.join(" ").as_bytes())
    ))
}

//! A problem's folder: finds its files under any spelling, and records what became of each.
//!
//! `find`, `sibling`, `entries` and `files` refuse links that lead out of the folder, as an imported
//! package is not trusted. The `locate` methods follow any link, up to the boundary if there is one.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::problem::{Format, NamedFile, Problem};
use judge_core::{files, text};

use crate::file_names::{self, is_hidden};
use crate::limits::{MAX_DEPTH, MAX_ENTRIES};
use crate::text_links;

const MAX_WARNINGS: usize = 100;
const MAX_LISTED_FILES: usize = 5;
const MAX_PATH_BYTES: usize = 4096;

/// A folder's entries, by their standard names.
type Index = HashMap<String, Vec<PathBuf>>;

pub struct Folder {
    pub root: PathBuf,
    canonical_root: PathBuf,
    /// See [`LoadOptions::boundary`](crate::LoadOptions::boundary). It is canonical.
    boundary: Option<PathBuf>,
    entries_listed: Cell<usize>,
    indexes: RefCell<HashMap<PathBuf, Index>>,
    record: RefCell<Record>,
}

#[derive(Default)]
struct Record {
    warnings: Vec<String>,
    omitted_warnings: usize,
    notes: Vec<String>,
    /// Files and whole folders that were used, or that a warning names.
    accounted: HashSet<PathBuf>,
    standard_names: BTreeMap<PathBuf, OsString>,
    originals: BTreeMap<PathBuf, PathBuf>,
    text_links: BTreeSet<PathBuf>,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        let canonical = root.canonicalize().map_err(|cause| Error::unreadable(root, &cause))?;
        Ok(Self {
            root: root.into(),
            canonical_root: canonical,
            boundary: None,
            entries_listed: Cell::new(0),
            indexes: RefCell::default(),
            record: RefCell::default(),
        })
    }

    pub fn with_boundary(self, boundary: Option<&Path>) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().map_err(|it| Error::unreadable(path, &it));
        Ok(Self { boundary: boundary.map(real).transpose()?, ..self })
    }

    /// The error is the same whether or not anything is at the path.
    pub fn require_within_boundary(&self, path: &Path) -> Result<()> {
        let Some(boundary) = &self.boundary else { return Ok(()) };
        let nearest = path.ancestors().find_map(|it| it.canonicalize().ok());
        if nearest.is_some_and(|it| it.starts_with(boundary)) {
            return Ok(());
        }
        Err(Error::input(format!("{} lies outside the package", text::path(self.relative(path))))
            .remedy("put the file itself in the package, and name it by a relative path"))
    }

    /// Records something skipped or suspect, which must be safe to print. A path at its start is
    /// made relative to the package.
    pub fn warn(&self, message: String) {
        let root_prefix = format!("{}/", text::path(&self.root).trim_end_matches('/'));
        let message = message.strip_prefix(&root_prefix).unwrap_or(&message).to_string();
        let mut record = self.record.borrow_mut();
        if record.warnings.contains(&message) {
            return;
        }
        if record.warnings.len() < MAX_WARNINGS {
            record.warnings.push(message);
        } else {
            record.omitted_warnings += 1;
        }
    }

    pub fn warn_about(&self, path: &Path, what: &str) {
        self.account_for(path);
        self.warn(format!("{} {what}", text::path(path)));
    }

    pub fn warnings(&self) -> Vec<String> {
        self.record.borrow().warnings.clone()
    }

    /// Records a choice that the user should know of, and that is no fault of the problem.
    pub fn note(&self, message: String) {
        self.record.borrow_mut().notes.push(message);
    }

    /// Keeps a file, or all that a folder holds, from being reported as ignored.
    pub fn account_for(&self, path: &Path) {
        self.record.borrow_mut().accounted.insert(path.into());
    }

    pub fn is_accounted_for(&self, path: &Path) -> bool {
        let record = self.record.borrow();
        path.ancestors().take_while(|it| *it != self.root).any(|it| record.accounted.contains(it))
    }

    pub fn uses_part_of(&self, folder: &Path) -> bool {
        self.record.borrow().accounted.iter().any(|path| path.starts_with(folder))
    }

    pub fn accounted(&self) -> Vec<PathBuf> {
        self.record.borrow().accounted.iter().cloned().collect()
    }

    /// Records each part of `found` that is not spelled as in `standard`.
    pub fn record_spelling(&self, found: &Path, standard: &Path) {
        for (found, standard) in found.ancestors().zip(standard.ancestors()) {
            if let Some(name) = standard.file_name().filter(|it| found.file_name() != Some(it)) {
                self.record.borrow_mut().standard_names.insert(found.into(), name.into());
            }
        }
    }

    pub fn record_conversion(&self, original: PathBuf, copy: PathBuf) {
        self.account_for(&original);
        self.record.borrow_mut().originals.insert(copy, original);
    }

    /// Adds what was recorded to the problem.
    pub fn finish(self, problem: Problem) -> Problem {
        let Record {
            mut warnings,
            omitted_warnings,
            mut notes,
            standard_names,
            originals,
            text_links,
            ..
        } = self.record.take();
        if omitted_warnings > 0 {
            warnings.push(format!("and {}", text::count(omitted_warnings, "more warning")));
        }
        if !standard_names.is_empty() {
            let names = self.list(standard_names.keys());
            notes.push(format!("read despite the letter case or extension: {names}"));
        }
        if !text_links.is_empty() {
            notes.push(format!(
                "followed links that were saved as text: {}",
                self.list(&text_links)
            ));
        }
        if !originals.is_empty() {
            let remedy = match problem.format {
                Format::Native => "; `raw_tests = true` in problem.toml keeps the bytes",
                _ => "",
            };
            notes.push(format!(
                "read {} with CRLF, a byte-order mark or UTF-16 as UTF-8 with LF: {}{remedy}",
                text::count(originals.len(), "test file"),
                self.list(BTreeSet::from_iter(originals.values()))
            ));
        }
        Problem { warnings, notes, standard_names, originals, ..problem }
    }

    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The first few of these paths, for a message.
    pub fn list<'p>(&self, paths: impl IntoIterator<Item = &'p PathBuf>) -> String {
        let names = paths.into_iter().map(|path| self.relative(path).to_string_lossy());
        text::list_first(names, MAX_LISTED_FILES, 100)
    }

    /// A broken link and an ambiguous name count, so that the loader reports them.
    pub fn has(&self, relative: &str) -> bool {
        !matches!(self.resolve(&self.root.join(relative)), Ok(None))
    }

    /// The full path, if it exists in any spelling. A broken link, or one that leads out of the
    /// package, is an error.
    pub fn find(&self, relative: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        self.find_path(self.root.join(relative))
    }

    /// Like [`Self::find`], for a path that already starts with the root.
    pub fn find_path(&self, path: PathBuf) -> Result<Option<PathBuf>> {
        self.locate(&path)?.map(|path| self.require_usable(path)).transpose()
    }

    /// Like [`Self::find`], for the file with this extension that belongs to a test's input.
    pub fn sibling(&self, input: &Path, extension: &str) -> Result<Option<PathBuf>> {
        let found = self.locate_sibling(input, extension);
        if let Some(path) = &found {
            self.record_spelling(path, &file_names::with_extension(input, extension));
        }
        found.map(|path| self.require_usable(path)).transpose()
    }

    /// The path as it is spelled on disk. A file that is found counts as used.
    pub fn locate(&self, path: &Path) -> Result<Option<PathBuf>> {
        self.require_within_boundary(path)?;
        let Some(found) = self.resolve(path)? else { return Ok(None) };
        self.record_spelling(&found, path);
        if !found.is_dir() {
            self.account_for(&found);
        }
        Ok(Some(found))
    }

    pub fn locate_sibling(&self, input: &Path, extension: &str) -> Option<PathBuf> {
        let (parent, stem) = (input.parent()?, file_names::without_extension(input));
        let wanted = file_names::with_extension(input, extension);
        let mut candidates = self.spellings(parent, &file_names::standard_name(&wanted));
        // `a.ans` is not the answer of `A.in` if there is an `a.in` too.
        if self.spellings(parent, &file_names::standard_name(input)).len() > 1 {
            candidates.retain(|path| file_names::without_extension(path) == stem);
        }
        let found = candidates.into_iter().min_by_key(|path| (*path != wanted, path.clone()))?;
        self.account_for(&found);
        Some(found)
    }

    fn resolve(&self, path: &Path) -> Result<Option<PathBuf>> {
        if path.symlink_metadata().is_ok() {
            return Ok(Some(path.into()));
        }
        let is_ours = path.starts_with(&self.root) && path.as_os_str().len() < MAX_PATH_BYTES;
        let Some(parent) = path.parent().filter(|_| is_ours) else { return Ok(None) };
        let Some(parent) = self.resolve(parent)? else { return Ok(None) };
        let name = file_names::standard_name(path);
        let mut found = self.spellings(&parent, &name);
        // A name of letters alone is a folder's, and `data.txt` is not `data`.
        if found.is_empty() && name.contains(|c: char| c == '.' || c.is_ascii_digit()) {
            found = self.spellings(&parent, &format!("{name}.txt"));
        }
        if let Some(exact) = found.iter().find(|it| it.file_name() == path.file_name()) {
            return Ok(Some(exact.clone()));
        }
        if found.len() > 1 {
            found.sort();
            return Err(Error::input(format!(
                "{} could be any of {}",
                text::path(path),
                self.list(&found)
            ))
            .remedy("give the right one exactly that name, and remove the others"));
        }
        Ok(found.pop())
    }

    /// The folder's entries that have this standard name.
    fn spellings(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let mut indexes = self.indexes.borrow_mut();
        let index = indexes.entry(folder.into()).or_insert_with(|| {
            let mut index = Index::new();
            for path in files::entries(folder) {
                index.entry(file_names::standard_name(&path)).or_default().push(path);
            }
            index
        });
        index.get(name).cloned().unwrap_or_default()
    }

    fn require_usable(&self, path: PathBuf) -> Result<PathBuf> {
        match self.unusable_reason(&path) {
            None => Ok(path),
            Some(reason) => Err(Error::input(format!("{} {reason}", text::path(&path)))
                .remedy("put the file itself in the package")),
        }
    }

    fn unusable_reason(&self, path: &Path) -> Option<&'static str> {
        match path.canonicalize() {
            Err(_) => Some("is a link to nothing"),
            Ok(canonical) if !canonical.starts_with(&self.canonical_root) => {
                Some("leads out of the package")
            }
            Ok(canonical) if !canonical.is_file() && !canonical.is_dir() => {
                Some("is neither a file nor a folder")
            }
            Ok(_) => None,
        }
    }

    /// A folder's entries, sorted. An unusable entry, such as a broken link, is an error if
    /// `is_required` says so, and is otherwise skipped with a warning.
    pub fn entries(
        &self,
        folder: &Path,
        is_required: impl Fn(&Path) -> bool,
    ) -> Result<Vec<PathBuf>> {
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut paths = Vec::new();
        for entry in std::fs::read_dir(folder).map_err(|cause| Error::unreadable(folder, &cause))? {
            let entry = entry.map_err(|cause| Error::unreadable(folder, &cause))?;
            if self.entries_listed.replace(self.entries_listed.get() + 1) == MAX_ENTRIES {
                return Err(Error::input(format!(
                    "{} holds more than {MAX_ENTRIES} files",
                    text::path(&self.root)
                ))
                .remedy(
                    "remove what the problem does not need, and any links that go in circles",
                ));
            }
            if is_hidden(&entry.file_name()) || entry.file_name() == "__pycache__" {
                continue;
            }
            let path = entry.path();
            let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir());
            let is_loop = || {
                path.canonicalize()
                    .is_ok_and(|to| folder.canonicalize().is_ok_and(|from| from.starts_with(to)))
            };
            match (!is_plain).then(|| self.unusable_reason(&path)) {
                Some(Some(_)) if is_required(&path) => _ = self.find_path(path)?,
                Some(Some(reason)) => self.warn_about(&path, &format!("{reason}, and is ignored")),
                Some(None) if is_loop() => {
                    self.warn_about(&path, "is a link that goes in a circle, and is ignored")
                }
                _ => paths.push(path),
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// The target of a link that was saved as text.
    pub fn text_link(&self, path: &Path) -> Option<PathBuf> {
        let target = text_links::target(path, &self.canonical_root)?;
        Some(self.root.join(target.strip_prefix(&self.canonical_root).ok()?))
    }

    /// The path itself, unless it is a link that was saved as text.
    pub fn follow_text_link(&self, path: PathBuf) -> PathBuf {
        let Some(target) = self.text_link(&path) else { return path };
        self.account_for(&path);
        self.record.borrow_mut().text_links.insert(path);
        target
    }

    /// Every file under a folder, named by its path below it.
    pub fn files(&self, folder: &Path) -> Result<Vec<NamedFile>> {
        self.account_for(folder);
        let (mut files, mut folders) = (Vec::new(), vec![(folder.to_owned(), 0)]);
        while let Some((inner, depth)) = folders.pop() {
            self.check_depth(&inner, depth)?;
            for path in self.entries(&inner, |_| false)? {
                if path.is_dir() {
                    folders.push((path, depth + 1));
                } else {
                    let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into();
                    let is_file_link = self.text_link(&path).is_some_and(|it| it.is_file());
                    let path = if is_file_link { self.follow_text_link(path) } else { path };
                    files.push(NamedFile { name, path });
                }
            }
        }
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(files)
    }

    pub fn check_depth(&self, folder: &Path, depth: usize) -> Result<()> {
        if depth <= MAX_DEPTH {
            return Ok(());
        }
        Err(Error::input(format!("{} lies more than {MAX_DEPTH} folders deep", text::path(folder)))
            .remedy("nest the folders less, and remove any links that go in circles"))
    }
}

/// The folder's file with this name in any spelling, or else the path that it would have.
pub fn locate_file(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    let Ok(folder) = Folder::open(folder) else { return Ok(path) };
    Ok(folder.locate(&path)?.unwrap_or(path))
}

/// The error for a package that needs a feature we lack, and would be judged wrongly without it.
pub fn unsupported(location: &str, feature: &str) -> Error {
    Error::input(format!("{location}: judge does not support {feature}")).remedy(
        "use the format's own tools for this problem; docs/packages.md lists what is supported",
    )
}

//! Lists the files that a copy of a package needs in order to load as the package does.
//!
//! Every path is relative to the package's folder, and may begin with `..`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use judge_core::cache::Cache;
use judge_core::error::{Error, Result};
use judge_core::language::Languages;
use judge_core::problem::Problem;
use judge_core::{files, testlib, text};
use walkdir::{DirEntry, WalkDir};

use crate::folder::Folder;
use crate::limits::MAX_ENTRIES;
use crate::walk::{identity, is_tool_folder};
use crate::{cms, file_names, program_code, unread};

/// The only hidden file that a format reads.
const TIME_LIMIT_FILE: &str = ".timelimit";
/// Marks the data folder of a server.
const DATABASE: &str = "contest.db";

pub enum PackageEntry {
    Folder,
    /// With the path to read it from.
    File(PathBuf),
    /// A link to this other entry.
    Link(PathBuf),
}

pub type PackageEntries = BTreeMap<PathBuf, PackageEntry>;

pub struct Inventory<'a> {
    root: PathBuf,
    excluded: HashSet<(u64, u64)>,
    cache: &'a Cache,
    languages: &'a Languages,
}

impl<'a> Inventory<'a> {
    /// The `excluded` files and folders are never listed, even through a link.
    pub fn new(
        root: &Path,
        excluded: &[PathBuf],
        cache: &'a Cache,
        languages: &'a Languages,
    ) -> Result<Self> {
        let root = root.canonicalize().map_err(|cause| Error::unreadable(root, &cause))?;
        let excluded = excluded.iter().map(PathBuf::as_path).chain([cache.root()]);
        Ok(Self { root, excluded: excluded.filter_map(identity).collect(), cache, languages })
    }

    /// The folder's own entries, and what goes with each of the [`Self::borrowed`] paths. A link that
    /// leads out of the folder is followed only for those, since a package is not trusted.
    pub fn list(&self, borrowed: &[PathBuf]) -> Result<PackageEntries> {
        let mut entries = PackageEntries::new();
        self.add_tree(Path::new(""), &mut entries)?;
        for path in borrowed {
            if self.root.join(path).is_dir() {
                self.add_tree(path, &mut entries)?;
            } else if path == Path::new(testlib::HEADER) && self.lacks_testlib() {
                let shared = testlib::shared_header().filter(|it| it.is_file());
                entries.extend(shared.map(|it| (path.clone(), PackageEntry::File(it))));
            } else {
                self.add_with_siblings(path, &mut entries);
            }
        }
        Ok(entries)
    }

    /// What the problem uses besides its folder's own entries: what lies outside, behind a link or in
    /// a hidden folder. One file stands for all of its folder that have its extension.
    ///
    /// The shared `testlib.h` is given as if it lay in the folder, which is where the copy has it.
    pub fn borrowed(&self, problem: &Problem) -> Result<Vec<PathBuf>> {
        let own = self.list(&[])?;
        let mut used = Vec::from_iter(used_paths(problem).map(PathBuf::from));
        used.extend(cms::manifest_beside(&Folder::open(&problem.root)?));
        if !problem.build_config.is_self_contained {
            // A program's headers and modules lie beside it, or in the root.
            let parents = used.iter().filter_map(|path| path.parent()).chain([&*problem.root]);
            let siblings = BTreeSet::from_iter(parents).into_iter().flat_map(files::entries);
            let code = Vec::from_iter(siblings.filter(|it| it.is_symlink() && self.is_code(it)));
            used.extend(code);
        }
        let mut borrowed = BTreeMap::new();
        for path in used {
            let relative = match path.strip_prefix(&problem.root) {
                Ok(relative) => without_dots(relative),
                // A loader made it, and will again.
                Err(_) if path.starts_with(self.cache.root()) => continue,
                Err(_) => relative_path(&self.root, &without_dots(&path)),
            };
            if own.contains_key(&relative)
                || self.inside(&path).is_some_and(|it| own.contains_key(&it))
            {
                continue;
            }
            let kind = if path.is_dir() { relative.file_name() } else { relative.extension() };
            let key = (relative.parent().map(PathBuf::from), kind.map(PathBuf::from));
            borrowed.entry(key).or_insert(relative);
        }
        let programs = BTreeSet::from_iter(unread::paths_in(problem));
        let shares_testlib = self.lacks_testlib()
            && testlib::shared_header().is_some_and(|it| it.is_file())
            && program_code::needs_shared_testlib(problem, programs, self.languages);
        Ok(borrowed.into_values().chain(shares_testlib.then(|| testlib::HEADER.into())).collect())
    }

    fn lacks_testlib(&self) -> bool {
        self.root.join(testlib::HEADER).symlink_metadata().is_err()
    }

    /// Where the path leads, if that is in the folder.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        Some(path.canonicalize().ok()?.strip_prefix(&self.root).ok()?.into())
    }

    fn is_excluded(&self, path: &Path) -> bool {
        identity(path).is_none_or(|it| self.excluded.contains(&it))
    }

    fn is_code(&self, path: &Path) -> bool {
        self.languages.all().iter().any(|language| language.is_code_file(path))
    }

    /// What cannot be read is left out. If the problem needs it, the problem does not load.
    fn add_tree(&self, top: &Path, entries: &mut PackageEntries) -> Result<()> {
        let is_wanted = |entry: &DirEntry| {
            let (path, name) = (entry.path(), entry.file_name());
            let is_foreign = || {
                entry.file_type().is_dir() && (is_tool_folder(path) || path.join(DATABASE).exists())
            };
            (name == TIME_LIMIT_FILE || !file_names::is_hidden(name))
                && !is_foreign()
                && !self.is_excluded(path)
        };
        let (folder, mut links) = (self.root.join(top), Vec::new());
        for entry in
            WalkDir::new(&folder).min_depth(1).into_iter().filter_entry(is_wanted).flatten()
        {
            let name = top.join(entry.path().strip_prefix(&folder).unwrap_or(entry.path()));
            match entry.file_type() {
                kind if kind.is_dir() => _ = entries.insert(name, PackageEntry::Folder),
                kind if kind.is_file() => {
                    _ = entries.insert(name, PackageEntry::File(entry.into_path()))
                }
                _ => links.extend(self.inside(entry.path()).map(|target| (name, target))),
            }
            if entries.len() + links.len() > MAX_ENTRIES {
                let message =
                    format!("{} holds more than {MAX_ENTRIES} files", text::path(&folder));
                return Err(Error::input(message).remedy("remove what the problem does not need"));
            }
        }
        for (name, target) in links {
            let file = self.root.join(&target);
            if name != target && entries.contains_key(&target) {
                entries.insert(name, PackageEntry::Link(target));
            } else if file.is_file() {
                entries.insert(name, PackageEntry::File(file));
            }
        }
        Ok(())
    }

    /// A folder that holds the package may hold anything, so only files of the same kind are taken
    /// from it.
    fn add_with_siblings(&self, path: &Path, entries: &mut PackageEntries) {
        let written = path.parent().unwrap_or(path);
        let Ok(folder) = self.root.join(written).canonicalize() else { return };
        let parent = folder.strip_prefix(&self.root).unwrap_or(written);
        let (holds_package, is_code) = (self.root.starts_with(&folder), self.is_code(path));
        for file in files::entries(&folder).filter(|it| it.is_file() && !self.is_excluded(it)) {
            let name = file.file_name().unwrap_or_default().to_owned();
            let is_alike = file.extension() == path.extension() || is_code && self.is_code(&file);
            let is_wanted = !file_names::is_hidden(&name) && (is_alike || !holds_package);
            if is_wanted || path.ends_with(&name) {
                entries.entry(parent.join(name)).or_insert(PackageEntry::File(file));
            }
        }
    }
}

/// The files and folders that a loaded problem refers to.
pub fn used_paths(problem: &Problem) -> impl Iterator<Item = &Path> {
    let programs = problem.build_config.programs.values();
    let headers = programs.flat_map(|it| &it.include_path).flat_map(|it| &it.folders);
    unread::paths_in(problem).chain(headers).map(|path| problem.original(path))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// The way from a folder to a path. Neither may have a `..`.
pub fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

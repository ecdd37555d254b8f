//! A package's files as lists of objects, whichever format they are in, and what is left unread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::contest::{ID_REMEDY, is_valid_id};
use crate::error::{Doing, Error, Result, read_limited};
use crate::package::yaml::Yaml;
use crate::units::MIB;
use crate::{archive, package, text};

const LARGEST: u64 = 32 * MIB;
const FORMATS: [&str; 3] = ["yaml", "yml", "json"];
/// They describe the system that wrote the package, not the contest.
const IRRELEVANT: [&str; 2] = ["api.json", "access.json"];
const MOST_NAMED: usize = 20;

pub struct Package {
    pub root: PathBuf,
    /// The root as the user knows it, even inside a zip.
    pub shown: String,
    pub notices: Vec<String>,
    /// The names in the root that have been read.
    used: BTreeSet<String>,
    unpacked: Vec<TempDir>,
}

/// The value of a key, unless it is absent or blank.
pub fn text_of(object: &Yaml, key: &str) -> Result<Option<String>> {
    let value = object.get(key);
    Ok(value.text()?.map(str::trim).filter(|text| !text.is_empty()).map(String::from))
}

pub fn required(object: &Yaml, key: &str) -> Result<String> {
    text_of(object, key)?
        .ok_or_else(|| object.error(&format!("`{key}` is missing")).remedy("add it"))
}

/// The id in this key, which must be one that CLICS allows.
pub fn id_of(object: &Yaml, key: &str) -> Result<String> {
    let id = required(object, key)?;
    if is_valid_id(&id) {
        return Ok(id);
    }
    Err(object.get(key).error(&format!("`{id}` is not a valid id")).remedy(ID_REMEDY))
}

pub fn is_hidden(object: &Yaml) -> Result<bool> {
    let words =
        ["true", "True", "TRUE", "false", "False", "FALSE"].map(|word| (word, word.len() == 4));
    Ok(object.get("hidden").choice(&words)?.unwrap_or(false))
}

/// The error, at the place of this value.
pub fn placed(error: Error, place: &Yaml) -> Error {
    Error { remedy: error.remedy, ..place.error(&error.message) }
}

/// The first few, safe to print.
pub fn some_of(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    text::first_few(names, MOST_NAMED, 60)
}

impl Package {
    /// A folder, a zip, or a file at the top of the folder.
    pub fn open(named: &Path) -> Result<Self> {
        let (root, shown) = (named.into(), text::path(named).trim_end_matches('/').into());
        let mut package =
            Self { root, shown, notices: Vec::new(), used: BTreeSet::new(), unpacked: Vec::new() };
        let metadata = named.metadata().map_err(|cause| Error::unreadable(named, &cause))?;
        if archive::is_archive(named) {
            package.root = package.unpack(named)?;
        } else if !metadata.is_dir() {
            let folder = named.parent().filter(|folder| !folder.as_os_str().is_empty());
            return Self::open(folder.unwrap_or(".".as_ref()));
        }
        // The ICPC's tools also read packages that keep all this in a folder.
        if package.find("contest").is_none() && package.root.join("config").is_dir() {
            package.root.push("config");
            package.shown += "/config";
        }
        Ok(package)
    }

    /// Not into the cache, where passwords would stay behind.
    pub fn unpack(&mut self, path: &Path) -> Result<PathBuf> {
        let folder = tempfile::tempdir().doing("make a temporary folder")?;
        let root = package::unpack_into(path, folder.path())?;
        self.unpacked.push(folder);
        Ok(root)
    }

    /// Notes that this path, relative to the root, is taken over.
    pub fn mark_used(&mut self, path: &str) {
        self.used.extend(path.split('/').next().map(String::from));
    }

    fn find(&self, stem: &str) -> Option<String> {
        let mut names = FORMATS.iter().map(|format| format!("{stem}.{format}"));
        names.find(|name| self.root.join(name).exists())
    }

    /// The file's name to show, and its text.
    fn read(&mut self, name: &str) -> Result<(String, String)> {
        self.mark_used(name);
        let bytes = text::without_bom(read_limited(&self.root.join(name), LARGEST)?);
        Ok((format!("{}/{name}", self.shown), archive::decode(&bytes)))
    }

    pub fn document(&mut self, stem: &str) -> Result<Option<Yaml>> {
        let Some(name) = self.find(stem) else { return Ok(None) };
        let (shown, source) = self.read(&name)?;
        let parse = if name.ends_with(".json") { Yaml::of_json } else { Yaml::verbatim };
        parse(&shown, &source).map(Some)
    }

    pub fn missing(&self, stem: &str) -> Error {
        Error::input(format!("{} has neither {stem}.yaml nor {stem}.json", self.shown))
            .remedy("name a CLICS contest package, as a folder or a zip")
    }

    pub fn contest(&mut self) -> Result<Yaml> {
        let contest = self.document("contest")?.ok_or_else(|| self.missing("contest"))?;
        if contest.is_map() {
            return Ok(contest);
        }
        Err(contest
            .error("expected keys and values")
            .remedy("describe one contest, with its `duration`"))
    }

    /// The objects of an endpoint, none if it has no file. `known` are the keys that the caller reads.
    pub fn list(&mut self, stem: &str, known: &str) -> Result<Vec<Yaml>> {
        let document = self.document(stem)?.unwrap_or_default();
        self.objects_in(&document, stem, known)
    }

    pub fn objects_in(&mut self, document: &Yaml, stem: &str, known: &str) -> Result<Vec<Yaml>> {
        let objects = document.items();
        let stray = objects.iter().find(|object| !object.is_map());
        if let Some(stray) = stray.or(document.is_map().then_some(document)) {
            return Err(stray.error("expected a list of objects").remedy(format!(
                "list the {stem}, each with keys such as `{}`",
                known.split(' ').next().unwrap_or_default()
            )));
        }
        self.note_unread(document, &objects, known);
        Ok(objects)
    }

    /// The same, or else from the tab-separated file of CLICS up to 2021-11, with these columns.
    pub fn list_or_table(
        &mut self,
        stem: &str,
        known: &str,
        columns: &[&str],
    ) -> Result<Vec<Yaml>> {
        let name = format!("{stem}.tsv");
        if self.find(stem).is_some() || !self.root.join(&name).exists() {
            return self.list(stem, known);
        }
        let (shown, source) = self.read(&name)?;
        let source = source.replace("\r\n", "\n");
        let lines = source.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let mut objects = Vec::new();
        for (line, number) in lines {
            let cells = Vec::from_iter(line.split('\t').map(str::trim));
            let pairs = columns.iter().copied().zip(cells.iter().copied());
            let object = Yaml::of_pairs(&format!("{shown}:{number}"), pairs);
            let is_version =
                [stem, "File_Version"].iter().any(|own| own.eq_ignore_ascii_case(cells[0]));
            if cells.len() < 2 {
                return Err(object
                    .error("this line has no tab")
                    .remedy(format!("put tabs between the columns: {}", columns.join(", "))));
            }
            objects.extend((!is_version).then_some(object));
        }
        Ok(objects)
    }

    pub fn note_unread(&mut self, document: &Yaml, objects: &[Yaml], known: &str) {
        let entries = objects.iter().flat_map(Yaml::entries);
        let unread = entries.filter(|(key, value)| {
            !value.items().is_empty() && known.split_whitespace().all(|known| known != *key)
        });
        let unread = BTreeSet::from_iter(unread.map(|(key, _)| key));
        if !unread.is_empty() {
            self.notices.push(format!("{}: not taken over: {}", document.place(), some_of(unread)));
        }
    }

    /// All notices.
    pub fn close(mut self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.root).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let unread = BTreeSet::from_iter(names.filter(|name| {
            !name.starts_with('.')
                && !IRRELEVANT.contains(&name.as_str())
                && !self.used.contains(name)
        }));
        if !unread.is_empty() {
            self.notices.push(format!("{}: not taken over: {}", self.shown, some_of(unread)));
        }
        self.notices
    }
}

//! The tree under `data/`, whether it is on disk or has yet to be generated.

use std::path::{Path, PathBuf};

use super::Package;
use super::settings::Settings;
use crate::error::Result;
use crate::package::data_files::safe_name;
use crate::package::yaml::Yaml;
use crate::problem::{Generation, Input, NamedFile};

#[derive(Default)]
pub struct DataFolder {
    pub name: String,
    /// Its `testdata.yaml` or `test_group.yaml`.
    pub config: Yaml,
    /// By name.
    pub entries: Vec<Entry>,
}

pub enum Entry {
    Folder(DataFolder),
    Case(Box<Case>),
}

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub input: Input,
    pub answer: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub config: Yaml,
    pub files: Vec<NamedFile>,
    /// Present if the case comes from `generators.yaml`, where its answer may be left to a solution.
    pub making: Option<Making>,
}

#[derive(Clone, Default)]
pub struct Making {
    pub reference: Option<PathBuf>,
    pub generation: Generation,
}

impl Entry {
    pub fn name(&self) -> &str {
        match self {
            Self::Folder(folder) => &folder.name,
            Self::Case(case) => &case.name,
        }
    }
}

impl DataFolder {
    pub fn folders(&self) -> impl Iterator<Item = &Self> {
        self.entries
            .iter()
            .filter_map(|it| if let Entry::Folder(folder) = it { Some(folder) } else { None })
    }

    pub fn folder(&self, name: &str) -> Option<&Self> {
        self.folders().find(|folder| folder.name == name)
    }

    pub fn has_own_cases(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::Case(_)))
    }

    /// At any depth, in order.
    pub fn cases(&self) -> Vec<&Case> {
        let mut cases = Vec::new();
        for entry in &self.entries {
            match entry {
                Entry::Folder(folder) => cases.extend(folder.cases()),
                Entry::Case(case) => cases.push(&**case),
            }
        }
        cases
    }

    /// The same, each with the settings of the folder that holds it.
    pub fn cases_with_settings(
        &self,
        package: &Package,
        above: &Settings,
    ) -> Result<Vec<(&Case, Settings)>> {
        let (settings, mut cases) = (above.under(package, &self.config)?, Vec::new());
        for entry in &self.entries {
            match entry {
                Entry::Folder(folder) => {
                    cases.extend(folder.cases_with_settings(package, &settings)?)
                }
                Entry::Case(case) => cases.push((&**case, settings.clone())),
            }
        }
        Ok(cases)
    }

    /// Whether any folder's configuration has one of these keys.
    pub fn uses(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.config.has(key))
            || self.folders().any(|folder| folder.uses(keys))
    }

    pub fn sort(&mut self) {
        self.entries.sort_by(|a, b| a.name().cmp(b.name()));
    }
}

pub fn read(package: &Package) -> Result<DataFolder> {
    let data = package.folder.find("data")?;
    data.map_or(Ok(DataFolder::default()), |data| read_folder(package, &data, 0))
}

fn read_folder(package: &Package, path: &Path, depth: usize) -> Result<DataFolder> {
    let folder = package.folder;
    folder.require_shallow(path, depth)?;
    let has_extension = |path: &Path, end: &str| path.extension().is_some_and(|own| own == end);
    // A test must not quietly drop out, and a link with no extension may be a whole group of them.
    let is_vital = |path: &Path| {
        ["in", "ans", "yaml", "files"].iter().any(|end| has_extension(path, end)) || path.is_dir()
    };
    let mut read = DataFolder {
        name: safe_name(path.file_name().unwrap_or_default()),
        ..DataFolder::default()
    };
    for entry in folder.entries(path, is_vital)? {
        let name = entry.file_name().unwrap_or_default();
        if name.as_encoded_bytes().starts_with(b"-") {
            folder.warn_of(&entry, "starts with a dash, and is ignored");
        } else if name == "test_group.yaml" || (name == "testdata.yaml" && read.config.is_null()) {
            read.config =
                Yaml::read_with(&entry, |text| package.config.building.substitute(&text))?;
        } else if entry.is_dir() && !has_extension(&entry, "files") {
            read.entries.push(Entry::Folder(read_folder(package, &entry, depth + 1)?));
        } else if has_extension(&entry, "in") {
            read.entries.push(Entry::Case(read_case(package, &entry)?.into()));
        } else if has_extension(&entry, "ans") && !entry.with_extension("in").exists() {
            folder.warn_of(&entry, "has no .in file beside it, and is ignored");
        }
    }
    read.sort();
    Ok(read)
}

/// The case that the files beside this input make up.
pub fn read_case(package: &Package, input: &Path) -> Result<Case> {
    let beside = |extension: &str| package.folder.existing(input.with_extension(extension));
    let files = beside("files")?.map(|files| package.folder.files(&files));
    let config = beside("yaml")?.filter(|path| !path.ends_with("testdata.yaml"));
    Ok(Case {
        name: safe_name(input.file_stem().unwrap_or_default()),
        input: Input::File(input.into()),
        answer: beside("ans")?,
        output: beside("out")?,
        config: config.map(|path| Yaml::read(&path)).transpose()?.unwrap_or_default(),
        files: files.transpose()?.unwrap_or_default(),
        making: None,
    })
}

//! The jury's programs, which are found by their names, and the graders in `sol/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_core::error::{Error, Result};
use judge_core::files::head;
use judge_core::language::{Language, Languages};
use judge_core::problem::{Grader, NamedFile, PYTHON_2, ProgramConfig};
use judge_core::text;

use super::config::TaskConfig;
use super::test_list::NamedPath;
use crate::file_names;
use crate::folder::Folder;

/// The paths that a program may have, without an extension.
type Places = &'static [&'static str];
pub const CHECKER: Places = &["check/checker", "cor/correttore"];
pub const MANAGER: Places = &["check/manager", "cor/manager"];
pub const CONTROLLER: Places = &["check/controller", "cor/controller"];
pub const GENERATOR: Places = &["gen/generator", "gen/generatore"];
pub const VALIDATOR: Places = &["gen/validator", "gen/valida"];
/// task-maker puts these in the working folder of generators and validators.
const CONSTRAINT_FILES: [&str; 2] = ["constraints.yaml", "limiti.yaml"];
const NO_LANGUAGE_REMEDY: &str = "add its source, in a language that `judge doctor` lists, or add that language to languages.toml";

pub struct Programs<'a> {
    pub folder: &'a Folder,
    languages: &'a Languages,
    pub configs: BTreeMap<PathBuf, ProgramConfig>,
}

fn first_line(path: &Path) -> Vec<u8> {
    head(path, 200).split(|&byte| byte == b'\n').next().unwrap_or_default().into()
}

/// Whether the file runs as it is: a script, or a program that was built for Linux.
pub fn is_executable(path: &Path) -> bool {
    let start = first_line(path);
    start.starts_with(b"#!/")
        || start.starts_with(b"\x7fELF")
        || file_names::extension(path) == "sh"
}

/// The shell would only say that the script itself is not found.
fn require_interpreter(script: &Path) -> Result<()> {
    let line = String::from_utf8_lossy(&first_line(script)).into_owned();
    let Some(command) = line.strip_prefix("#!") else { return Ok(()) };
    let interpreter = command.trim_start().split([' ', '\t']).next().unwrap_or_default();
    let (fault, remedy) = if command.ends_with('\r') {
        ("the script has Windows line ends".into(), "save it with LF")
    } else if !Path::new(interpreter).is_file() {
        let name = text::clip(interpreter.as_bytes(), 100);
        (format!("there is no program `{name}`"), "install it, or correct this line")
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{}:1: {fault}", text::path(script))).remedy(remedy))
}

fn is_python_2(path: &Path) -> bool {
    let start = first_line(path);
    start.starts_with(b"#!") && memchr::memmem::find(&start, b"python2").is_some()
}

/// A Pascal unit that is built with the grader.
pub fn is_pascal_library(path: &Path) -> bool {
    file_names::standard_name(path).ends_with("lib.pas")
}

pub fn has_stem(path: &Path, stems: &[&str]) -> bool {
    path.file_stem().is_some_and(|own| stems.iter().any(|stem| own.eq_ignore_ascii_case(stem)))
}

impl<'a> Programs<'a> {
    pub fn new(folder: &'a Folder, languages: &'a Languages) -> Self {
        Self { folder, languages, configs: BTreeMap::new() }
    }

    pub fn language(&self, path: &Path) -> Option<&'a Arc<Language>> {
        match self.languages.detect(path, b"") {
            Some(_) if is_python_2(path) => self.languages.by_id(PYTHON_2).ok(),
            language => language,
        }
    }

    /// Records how a solution is built.
    pub fn add_source(&mut self, path: &Path) {
        let language = is_python_2(path).then(|| PYTHON_2.into());
        self.configs.entry(path.into()).or_insert(ProgramConfig { language, ..Default::default() });
    }

    /// Records how a jury program is built, or returns `false` if it cannot be run here.
    pub fn add(&mut self, path: &Path) -> bool {
        if self.language(path).is_some() {
            self.add_source(path);
        } else if is_executable(path) && !is_python_2(path) {
            let files = vec![NamedFile { name: "run".into(), path: path.into() }];
            self.configs.insert(path.into(), ProgramConfig { files, ..ProgramConfig::default() });
        } else {
            return false;
        }
        true
    }

    pub fn require(&mut self, path: PathBuf) -> Result<PathBuf> {
        if self.language(&path).is_none() {
            require_interpreter(&path)?;
        }
        if self.add(&path) {
            return Ok(path);
        }
        let fault = if is_python_2(&path) { "is in Python 2" } else { "is in no known language" };
        Err(Error::input(format!("{} {fault}", text::path(&path))).remedy(NO_LANGUAGE_REMEDY))
    }

    /// The files at these places, with any extension or none, but for headers and documents.
    fn files_at(&self, places: &[&str]) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for (parent, stem) in places.iter().filter_map(|place| place.split_once('/')) {
            let Some(parent) = self.folder.find(parent)? else { continue };
            let is_wanted = |path: &Path| {
                has_stem(path, &[stem])
                    && !["md", "txt", "tex", "yaml", "o"].contains(&&*file_names::extension(path))
                    && !self.languages.all().iter().any(|it| it.is_companion_file(path))
            };
            let entries = self.folder.entries(&parent, is_wanted)?.into_iter();
            found.extend(entries.filter(|path| path.is_file() && is_wanted(path)));
        }
        found.iter().for_each(|path| self.folder.account_for(path));
        Ok(found)
    }

    /// A source is preferred to what was built from it, perhaps on another kind of machine.
    pub fn locate(&self, places: Places) -> Result<Option<PathBuf>> {
        let (sources, others): (Vec<_>, Vec<_>) = (self.files_at(places)?.into_iter())
            .partition(|path| self.languages.detect(path, b"").is_some());
        if sources.len() > 1 {
            let (root, names) = (text::path(&self.folder.root), self.folder.list(&sources));
            return Err(Error::input(format!("{root} has several programs for one job: {names}"))
                .remedy("keep one, and rename the others"));
        }
        let executable = others.iter().find(|path| is_executable(path));
        let chosen = sources.first().or(executable).or(others.first());
        Ok(chosen.map(|path| self.folder.follow_text_link(path.clone())))
    }

    /// The program at one of these places, which must be one that can run.
    pub fn find(&mut self, places: Places) -> Result<Option<PathBuf>> {
        self.locate(places)?.map(|path| self.require(path)).transpose()
    }

    /// The file that a line of the test list names.
    pub fn named_file(&self, NamedPath { line, path }: NamedPath) -> Result<PathBuf> {
        let found = self.folder.find(path.replace('\\', "/"));
        let found =
            found.map_err(|error| Error { remedy: error.remedy, ..line.error(&error.message) })?;
        let found = found.filter(|path| path.is_file()).ok_or_else(|| {
            line.error(&format!("there is no file `{path}`"))
                .remedy("add it, or correct the path, which starts at the task's folder")
        })?;
        Ok(self.folder.follow_text_link(found))
    }

    pub fn constraint_files(&self) -> Result<Vec<NamedFile>> {
        let mut files = Vec::new();
        for name in CONSTRAINT_FILES {
            let found = self.folder.find(format!("gen/{name}"))?.filter(|path| path.is_file());
            files.extend(found.map(|path| NamedFile { name: name.into(), path }));
        }
        Ok(files)
    }

    /// CMS looks for stubs beside a manager and for graders otherwise. task-maker takes either.
    pub fn grader_sources(&self, has_manager: bool) -> Result<Vec<PathBuf>> {
        let (graders, stubs) = (self.files_at(&["sol/grader"])?, self.files_at(&["sol/stub"])?);
        let (mut own, mut other) = if has_manager { (stubs, graders) } else { (graders, stubs) };
        let is_source = |path: &PathBuf| crate::data_files::may_be_program(path, self.languages);
        own.retain(is_source);
        other.retain(is_source);
        Ok(if own.is_empty() { other } else { own })
    }

    pub fn grader(&self, config: &TaskConfig, has_manager: bool) -> Result<Option<Grader>> {
        let sources = self.grader_sources(has_manager)?;
        let Some(first) = sources.first() else { return Ok(None) };
        let siblings = self.folder.entries(first.parent().unwrap_or(first), |_| false)?;
        let named = |path: &PathBuf| NamedFile {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            path: self.folder.follow_text_link(path.clone()),
        };
        let mut files = BTreeMap::new();
        for source in &sources {
            let Some(language) = self.languages.detect(source, b"") else {
                self.folder.warn_about(source, "is ignored: it is in no known language");
                continue;
            };
            let is_header = |path: &&PathBuf| {
                path.is_file()
                    && (language.is_companion_file(path)
                        || (is_pascal_library(path) && language.is_source_file(path)))
            };
            let own = [source].into_iter().chain(siblings.iter().filter(is_header));
            files.insert(language.id.clone(), own.map(named).collect());
        }
        if files.is_empty() {
            return Err(Error::input(format!("{} is in no known language", text::path(first)))
                .remedy(NO_LANGUAGE_REMEDY));
        }
        Ok(Some(Grader { submission: config.name()?, files }))
    }
}

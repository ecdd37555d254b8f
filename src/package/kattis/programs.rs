//! Finding the package's programs, and noting how each is to be built.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::config::Config;
use crate::error::{Error, Result};
use crate::language::{Language, Languages, Toolchain};
use crate::package::data_files::may_be_program;
use crate::package::folder::{Folder, unsupported};
use crate::package::yaml::Yaml;
use crate::problem::{Building, Expected, Format, NamedFile, PYTHON_2, Recipe, SCRIPTS, Solution};
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict;

/// A statement that Python 3 cannot parse, or a function that it lacks.
static OLD_PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    let print = r#"^(?:[^#"'\n]*[:;])?[ \t]*print[ \t]+["'\w]"#;
    Regex::new(&format!(r"(?m){print}|^[^#\n]*\braw_input\(")).expect("it is valid")
});

pub struct Programs<'a> {
    folder: &'a Folder,
    config: &'a Config,
    languages: &'a Languages,
    building: Building,
}

impl<'a> Programs<'a> {
    pub fn new(folder: &'a Folder, config: &'a Config, languages: &'a Languages) -> Self {
        Self { folder, config, languages, building: config.building.clone() }
    }

    /// Notes a file or a folder as one program.
    pub fn add(&mut self, path: &Path) -> Result<&mut Recipe> {
        if !self.building.recipes.contains_key(path) {
            let files = if path.is_dir() { self.folder.files(path)? } else { Vec::new() };
            self.add_files(path, files);
        }
        Ok(self.building.recipes.entry(path.into()).or_default())
    }

    pub fn add_files(&mut self, path: &Path, files: Vec<NamedFile>) -> &mut Recipe {
        let is_old = files
            .iter()
            .map(|file| file.path.as_path())
            .chain([path])
            .any(|it| self.is_python_2(it));
        let recipe = self.building.recipes.entry(path.into()).or_default();
        *recipe = Recipe { language: is_old.then(|| PYTHON_2.into()), entry: None, files };
        recipe
    }

    /// The same for a program of the jury's, which may also be a lone script.
    pub fn add_jury(&mut self, path: &Path) -> Result<()> {
        let is_script = path.is_file()
            && self.languages.of_file(path, b"").is_none()
            && !self.is_python_2(path)
            && (has_extension(path, &["sh", "bash"]) || start(path).starts_with("#!"));
        if is_script {
            self.add_files(path, vec![NamedFile { name: "run".into(), path: path.into() }]);
        }
        self.add(path).map(drop)
    }

    fn is_python_2(&self, path: &Path) -> bool {
        if !has_extension(path, &["py"]) || self.config.format != Format::KattisLegacy {
            return has_extension(path, &["py2"]);
        }
        let source = start(path);
        let first = source.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        // Every second piece is the inside of a long string.
        let code =
            |text: &str, quotes: &str| text.split(quotes).step_by(2).collect::<Vec<_>>().join("''");
        let code = code(&code(&source, "\"\"\""), "'''");
        let adapts = ["raw_input =", "raw_input=", "def raw_input", "NameError"]
            .iter()
            .any(|it| code.contains(it));
        first.contains("python2") || (!first.contains('3') && !adapts && OLD_PYTHON.is_match(&code))
    }

    /// A script needs no extension.
    pub fn is_program(&self, path: &Path) -> bool {
        may_be_program(path, self.languages)
            || (path.extension().is_none() && start(path).starts_with("#!"))
    }

    fn all_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut paths = self.folder.entries(folder, |_| false)?;
        paths.retain(|path| self.is_program(path));
        paths.iter().try_for_each(|path| self.add_jury(path))?;
        Ok(paths)
    }

    /// Why a noted program cannot be run here.
    fn obstacle(&self, path: &Path) -> Option<&'static str> {
        let recipe = self.building.recipes.get(path)?;
        let is_known = |path: &Path| self.languages.of_file(path, b"").is_some();
        let is_code =
            |file: &NamedFile| SCRIPTS.contains(&file.name.as_str()) || is_known(&file.path);
        let pyctd = Language { tool: vec!["pyctd".into()], ..Language::default() };
        match &recipe.language {
            Some(id) => self.languages.by_id(id).is_err().then_some(if id == PYTHON_2 {
                "it is in Python 2"
            } else {
                "it is in no known language"
            }),
            None if has_extension(path, &["ctd"]) => (!Toolchain::is_on_path(&pyctd))
                .then_some("it needs `pyctd`, which is not on PATH (pipx install checktestdata)"),
            None if has_extension(path, &["viva"]) => Some("VIVA is not supported"),
            None if is_known(path) && path.is_file() => None,
            None => (!recipe.files.iter().any(is_code)).then_some("it is in no known language"),
        }
    }

    pub fn input_validators(&mut self) -> Result<Vec<PathBuf>> {
        let mut validators = Vec::new();
        for name in ["input_validators", "input_format_validators"] {
            let Some(folder) = self.folder.find(name)? else { continue };
            for path in self.all_in(&folder)? {
                match self.obstacle(&path) {
                    Some(obstacle) => {
                        self.folder.warn_of(&path, &format!("is skipped: {obstacle}"))
                    }
                    None => validators.push(path),
                }
            }
        }
        Ok(validators)
    }

    /// None means the default validator.
    pub fn output_validators(&mut self) -> Result<Vec<PathBuf>> {
        let config = self.config;
        let is_custom = config.validates("custom") || !config.needs_answers();
        let mut found = Vec::new();
        if let Some(folder) = self.folder.find("output_validator")? {
            // The program may sit one level down.
            let entries = self.folder.entries(&folder, |_| true)?;
            let path = match entries.as_slice() {
                [only] if !SCRIPTS.iter().any(|script| only.ends_with(script)) => only.clone(),
                _ => folder,
            };
            self.add_jury(&path)?;
            found.extend(Some(path).filter(|_| !entries.is_empty()));
        } else if let Some(folder) = self.folder.find("output_validators")? {
            self.folder.entries(&folder, |_| true)?;
            found = self.all_in(&folder)?;
            let is_named = config.ini.has("special_compare") || config.ini.has("special_run");
            if !found.is_empty() && !is_custom && !is_named && config.format == Format::KattisLegacy
            {
                self.folder.warn_of(
                    &folder,
                    "is ignored, as problem.yaml does not say `validation: custom`",
                );
                found.clear();
            }
        }
        for (key, usual) in [("special_compare", "compare"), ("special_run", "run")] {
            let named = config.ini.get(key);
            let is_ours = !found.is_empty() && (usual == "compare" || config.is_interactive);
            if named.as_text().is_some_and(|name| name != usual) && !is_ours {
                return Err(unsupported(&named.place(), "programs that live on a DOMjudge server"));
            }
        }
        let root = text::path(&self.folder.root);
        match found.as_slice() {
            [] if is_custom => Err(Error::input(format!(
                "{root} needs an output validator, and has none"
            ))
            .remedy(
                "put it in output_validator/, or correct `type` and `validation` in problem.yaml",
            )),
            [_, _, ..] if !config.needs_answers() => Err(unsupported(
                &root,
                "several validators for an interactive or multi-pass problem",
            )),
            _ => found.iter().try_for_each(|path| self.require_runnable(path)).map(|()| found),
        }
    }

    fn require_runnable(&self, path: &Path) -> Result<()> {
        self.obstacle(path).map_or(Ok(()), |obstacle| {
            Err(Error::input(format!("{} cannot be run: {obstacle}", text::path(path)))
                .remedy("add its language to languages.toml; `judge doctor` lists the languages"))
        })
    }

    /// `asking` is the key that asks for it.
    pub fn grader(&mut self, asking: &Yaml) -> Result<PathBuf> {
        let folder = self.folder.find("graders")?;
        match folder.map(|folder| self.all_in(&folder)).transpose()?.as_deref() {
            Some([only]) => self.require_runnable(only).map(|()| only.clone()),
            _ => Err(asking
                .error("custom grading needs one grader")
                .remedy("put exactly one program in graders/")),
        }
    }

    /// The first accepted solution that can be run here.
    pub fn reference(&self, solutions: &[Solution]) -> Option<PathBuf> {
        let is_installed = |path: &Path| {
            self.languages.of_file(path, b"").is_none_or(|it| Toolchain::is_on_path(it))
        };
        let accepted =
            solutions.iter().filter(|it| it.expected == Some(Expected::Verdict(Verdict::Ac)));
        let mut paths = accepted.map(|solution| &solution.path);
        paths.find(|path| self.obstacle(path).is_none() && is_installed(path)).cloned()
    }

    pub fn finish(mut self) -> Result<Building> {
        let folders =
            self.folder.find("include")?.map(|folder| self.folder.entries(&folder, |_| true));
        for folder in folders.transpose()?.iter().flatten().filter(|folder| folder.is_dir()) {
            let language = folder.file_name().unwrap_or_default().to_string_lossy().into();
            self.building.includes.insert(language, self.folder.files(folder)?);
        }
        Ok(self.building)
    }
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|own| known.iter().any(|known| own == *known))
}

/// A file's text, or as much as a source is likely to have.
pub fn start(path: &Path) -> String {
    let mut bytes = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(MIB).read_to_end(&mut bytes));
    String::from_utf8_lossy(&text::without_bom(bytes)).into_owned()
}

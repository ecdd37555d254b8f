//! Finds the package's programs, and records how each is built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_core::error::{Error, Result};
use judge_core::files::head;
use judge_core::language::{Language, Languages};
use judge_core::problem::{
    BuildConfig, Format, Grader, NamedFile, PYTHON_2, ProgramConfig, SCRIPT_NAMES, Solution,
    Unrunnable,
};
use judge_core::text;
use judge_core::units::MIB;
use regex_lite::Regex;

use super::config::Config;
use super::languages;
use crate::data_files::may_be_program;
use crate::driver;
use crate::folder::{Folder, unsupported};
use crate::yaml::Yaml;

/// Matches a `print` statement or a call of `raw_input`, which Python 3 lacks.
static PYTHON_2_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let print = r#"^(?:[^#"'\n]*[:;])?[ \t]*print[ \t]+["'\w]"#;
    Regex::new(&format!(r"(?m){print}|^[^#\n]*\braw_input\(")).expect("it is valid")
});

pub struct Programs<'a> {
    folder: &'a Folder,
    config: &'a Config,
    languages: &'a Languages,
    build_config: BuildConfig,
    /// The package names NumPy's language code somewhere.
    uses_numpy: bool,
}

impl<'a> Programs<'a> {
    pub fn new(folder: &'a Folder, config: &'a Config, languages: &'a Languages) -> Self {
        let build_config = config.build_config.clone();
        Self { folder, config, languages, build_config, uses_numpy: false }
    }

    /// Our id for one of the format's language codes.
    pub fn language_id(&mut self, code: &str) -> String {
        self.uses_numpy |= code == languages::NUMPY;
        languages::resolve(code, self.languages, self.folder)
    }

    /// Records a file or a folder as one program.
    pub fn add(&mut self, path: &Path) -> Result<&mut ProgramConfig> {
        if !self.build_config.programs.contains_key(path) {
            let source = self.folder.follow_text_link(path.into());
            let files = if source.is_dir() {
                self.folder.files(&source)?
            } else {
                let name = source.file_name().unwrap_or_default().to_string_lossy().into();
                Vec::from_iter((source != path).then_some(NamedFile { name, path: source }))
            };
            self.add_files(path, files);
        }
        Ok(self.build_config.programs.entry(path.into()).or_default())
    }

    pub fn remove(&mut self, path: &Path) {
        self.build_config.programs.remove(path);
    }

    /// DOMjudge starts a submission that names no entry point at its first file.
    pub fn fall_back_to_first_source(&mut self, path: &Path) {
        let Some(config) = self.build_config.programs.get_mut(path) else { return };
        let mut names = config.files.iter().map(|file| &file.name);
        config.fallback_entry =
            names.find(|name| self.languages.detect(name.as_ref(), b"").is_some()).cloned();
    }

    pub fn add_files(&mut self, path: &Path, files: Vec<NamedFile>) -> &mut ProgramConfig {
        let is_python_2 = files
            .iter()
            .map(|file| file.path.as_path())
            .chain([path])
            .any(|it| self.is_python_2(it));
        let program_config = self.build_config.programs.entry(path.into()).or_default();
        let language = is_python_2.then(|| PYTHON_2.into());
        *program_config = ProgramConfig { language, files, ..ProgramConfig::default() };
        program_config
    }

    /// Like [`Self::add`], for a jury program, which may also be a single script.
    pub fn add_jury_program(&mut self, path: &Path) -> Result<()> {
        let is_script = path.is_file()
            && self.languages.detect(path, b"").is_none()
            && !self.is_python_2(path)
            && (has_extension(path, &["sh", "bash"]) || read_head(path).starts_with("#!"));
        if is_script {
            self.add_files(path, vec![NamedFile { name: "run".into(), path: path.into() }]);
        }
        let languages = self.languages;
        let program_config = self.add(path)?;
        // A library in a subfolder may have a main file of its own, and parts in other languages.
        let top_files = program_config.files.iter().filter(|file| !file.name.contains('/'));
        let top_sources =
            top_files.filter_map(|file| Some((file, languages.detect(file.name.as_ref(), b"")?)));
        if let [(only, language)] = Vec::from_iter(top_sources)[..]
            && !only.name.starts_with("__init__.")
        {
            program_config.entry.get_or_insert(only.name.clone());
            if language.compile.is_empty() {
                program_config.language.get_or_insert(language.id.clone());
            }
        }
        Ok(())
    }

    fn is_python_2(&self, path: &Path) -> bool {
        if !has_extension(path, &["py"]) || self.config.format != Format::KattisLegacy {
            return has_extension(path, &["py2"]);
        }
        let source = read_head(path);
        let shebang =
            source.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        // Drops the contents of triple-quoted strings, which are every second piece.
        let code =
            |text: &str, quotes: &str| text.split(quotes).step_by(2).collect::<Vec<_>>().join("''");
        let code = code(&code(&source, "\"\"\""), "'''");
        let supports_both = ["raw_input =", "raw_input=", "def raw_input", "NameError"]
            .iter()
            .any(|it| code.contains(it));
        shebang.contains("python2")
            || (!shebang.contains('3') && !supports_both && PYTHON_2_SYNTAX.is_match(&code))
    }

    /// A script needs no extension.
    pub fn is_program(&self, path: &Path) -> bool {
        let path = &self.folder.text_link(path).unwrap_or_else(|| path.into());
        may_be_program(path, self.languages)
            || (path.extension().is_none() && read_head(path).starts_with("#!"))
    }

    fn add_all_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut paths = self.folder.entries(folder, |_| false)?;
        paths.retain(|path| self.is_program(path));
        paths.iter().try_for_each(|path| self.add_jury_program(path))?;
        Ok(paths)
    }

    /// Why a recorded program cannot be run on this machine.
    fn unrunnable_reason(&self, path: &Path) -> Option<Unrunnable> {
        let program_config = self.build_config.programs.get(path)?;
        let is_known = |path: &Path| self.languages.detect(path, b"").is_some();
        let is_code =
            |file: &NamedFile| SCRIPT_NAMES.contains(&file.name.as_str()) || is_known(&file.path);
        let pyctd = Language { tool: vec!["pyctd".into()], ..Language::default() };
        match &program_config.language {
            Some(id) => self.languages.by_id(id).is_err().then_some(if id == PYTHON_2 {
                Unrunnable::Python2
            } else {
                Unrunnable::UnknownLanguage
            }),
            None if has_extension(path, &["ctd"]) => {
                (!pyctd.is_on_path()).then_some(Unrunnable::LacksPyctd)
            }
            None if has_extension(path, &["viva"]) => Some(Unrunnable::Viva),
            None if is_known(path) && path.is_file() => None,
            None => {
                (!program_config.files.iter().any(is_code)).then_some(Unrunnable::UnknownLanguage)
            }
        }
    }

    /// Those that can run here, and the others.
    pub fn input_validators(&mut self) -> Result<(Vec<PathBuf>, BTreeMap<PathBuf, Unrunnable>)> {
        let (mut validators, mut skipped) = (Vec::new(), BTreeMap::new());
        for name in ["input_validators", "input_format_validators"] {
            let Some(folder) = self.folder.find(name)? else { continue };
            for path in self.add_all_in(&folder)? {
                match self.unrunnable_reason(&path) {
                    Some(reason) => {
                        self.folder.warn_about(&path, &format!("is skipped: {}", reason.reason()));
                        skipped.insert(path, reason);
                    }
                    None => validators.push(path),
                }
            }
        }
        Ok((validators, skipped))
    }

    /// An empty list means the default validator.
    pub fn output_validators(&mut self) -> Result<Vec<PathBuf>> {
        let config = self.config;
        let is_custom = config.validation_has("custom") || !config.needs_answers();
        let mut found = Vec::new();
        if let Some(folder) = self.folder.find("output_validator")? {
            // The program may sit one level down.
            let entries = self.folder.entries(&folder, |_| true)?;
            let path = match entries.as_slice() {
                [only] if !SCRIPT_NAMES.iter().any(|script| only.ends_with(script)) => only.clone(),
                _ => folder,
            };
            self.add_jury_program(&path)?;
            found.extend(Some(path).filter(|_| !entries.is_empty()));
        } else if let Some(folder) = self.folder.find("output_validators")? {
            self.folder.entries(&folder, |_| true)?;
            found = self.add_all_in(&folder)?;
            let is_named = config.ini.has("special_compare") || config.ini.has("special_run");
            if !found.is_empty() && !is_custom && !is_named && config.format == Format::KattisLegacy
            {
                self.folder.warn_about(
                    &folder,
                    "is ignored, as problem.yaml does not say `validation: custom`",
                );
                found.clear();
            }
        }
        for (key, default_name) in [("special_compare", "compare"), ("special_run", "run")] {
            let value = config.ini.get(key);
            let is_in_package =
                !found.is_empty() && (default_name == "compare" || config.is_interactive);
            if value.as_text().is_some_and(|name| name != default_name) && !is_in_package {
                return Err(unsupported(
                    &value.location(),
                    "programs that live on a DOMjudge server",
                ));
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

    /// Whether any file of a recorded program has this text in it.
    pub fn mentions(&self, program: &Path, text: &str) -> bool {
        let files = self.build_config.programs.get(program).into_iter().flat_map(|it| &it.files);
        files.map(|file| &*file.path).chain([program]).any(|path| read_head(path).contains(text))
    }

    fn require_runnable(&self, path: &Path) -> Result<()> {
        self.unrunnable_reason(path).map_or(Ok(()), |reason| {
            Err(Error::input(format!("{} cannot be run: {}", text::path(path), reason.reason()))
                .remedy("add its language to languages.toml; `judge doctor` lists the languages"))
        })
    }

    /// The custom grader. Errors point at `key`, which asks for it.
    pub fn grader(&mut self, key: &Yaml) -> Result<PathBuf> {
        let folder = self.folder.find("graders")?;
        match folder.map(|folder| self.add_all_in(&folder)).transpose()?.as_deref() {
            Some([only]) => self.require_runnable(only).map(|()| only.clone()),
            _ => Err(key
                .error("custom grading needs one grader")
                .remedy("put exactly one program in graders/")),
        }
    }

    /// The first accepted solution that can be run here.
    pub fn reference(&self, solutions: &[Solution]) -> Option<PathBuf> {
        let is_installed =
            |path: &Path| self.languages.detect(path, b"").is_none_or(|it| it.is_on_path());
        let accepted = solutions.iter().filter(|it| it.must_pass());
        let mut paths = accepted.map(|solution| &solution.path);
        paths.find(|path| self.unrunnable_reason(path).is_none() && is_installed(path)).cloned()
    }

    /// The format has no key for the name that a driver in `include/` imports a submission by.
    fn name_submissions(&mut self) {
        for language in self.languages.all() {
            let files = self.build_config.includes_for(language.package_id()).to_vec();
            let is_driver = |file: &NamedFile| file.has_stem("main") || file.has_stem("__main__");
            if !language.uses("{entry}")
                || Grader::main_file(&files, language).is_some_and(is_driver)
            {
                driver::name_submission(&mut self.build_config, &files, language, self.folder);
            }
        }
    }

    pub fn finish(mut self) -> Result<BuildConfig> {
        let folders =
            self.folder.find("include")?.map(|folder| self.folder.entries(&folder, |_| true));
        for folder in folders.transpose()?.iter().flatten().filter(|folder| folder.is_dir()) {
            let (code, files) = (
                folder.file_name().unwrap_or_default().to_string_lossy(),
                self.folder.files(folder)?,
            );
            let id = if code == "default" { code.to_string() } else { self.language_id(&code) };
            // The plain language's own folder sorts first, and wins.
            for id in [id, languages::plain_code(&code).into()] {
                self.build_config.includes.entry(id).or_insert_with(|| files.clone());
            }
        }
        self.name_submissions();
        let codes = std::mem::take(&mut self.build_config.languages);
        for code in codes {
            let id = self.language_id(&code);
            if !self.build_config.languages.contains(&id) {
                self.build_config.languages.push(id);
            }
        }
        // The format's own tools run Python with PyPy, and time limits are set for that. NumPy is
        // for CPython.
        if !self.uses_numpy {
            self.build_config.preferred_languages.insert("python3".into(), "pypy3".into());
        }
        self.build_config.is_self_contained = true;
        self.build_config.needs_own_testlib = true;
        self.build_config.checker_sees_submission = self.config.format == Format::Kattis;
        Ok(self.build_config)
    }
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension == *known))
}

/// The first MiB of a file as text, or nothing if it cannot be read.
pub fn read_head(path: &Path) -> String {
    text::decode(&head(path, MIB))
}

//! Finds a task's programs and graders, and says how each is built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_core::error::{self, Error, Result};
use judge_core::problem::{
    Grader, IncludePath, JuryProgram, NamedFile, PYTHON_2, ProgramConfig, Protocol,
};
use judge_core::units::MIB;
use judge_core::{text, units};
use regex_lite::Regex;

use super::schema::Task;
use crate::context::LoadContext;
use crate::folder::Folder;

pub const MANIFEST: &str = "problem.json";
/// Each test of each subtask has its own copy of what makes it and of what validates it.
const MAX_COPIED_BYTES: usize = 256 * MIB as usize;
/// Of a program that is named without one, in the order in which they are tried.
const EXTENSIONS: [&str; 8] = ["cpp", "cc", "c", "pas", "java", "py", "py2", "sh"];
/// A folder of `grader/`, which is also the extension; our language; and the key that turns it off.
pub const GRADER_LANGUAGES: [(&str, &str, &str); 8] = [
    ("cpp", "cpp", "cpp_enabled"),
    ("java", "java", "java_enabled"),
    ("pas", "pascal", "pascal_enabled"),
    ("py", "python3", "python_enabled"),
    ("c", "c", "c_enabled"),
    ("go", "go", "go_enabled"),
    ("kt", "kotlin", "kotlin_enabled"),
    ("rs", "rust", "rust_enabled"),
];

pub struct Loader<'a> {
    pub folder: &'a Folder,
    pub context: LoadContext<'a>,
    pub task: &'a Task,
    pub programs: BTreeMap<PathBuf, ProgramConfig>,
    pub copied_bytes: usize,
}

impl Loader<'_> {
    /// About a file of the package. The caller adds the remedy.
    pub fn error(&self, file: &str, message: &str) -> Error {
        Error::at(text::path(&self.folder.root.join(file)), message)
    }

    /// Call it before making `copies` of these texts, so that a small package cannot fill the memory.
    pub fn count_copies<'t>(
        &mut self,
        file: &str,
        copies: usize,
        texts: impl IntoIterator<Item = &'t String>,
    ) -> Result<()> {
        let size: usize = texts.into_iter().map(|text| size_of::<String>() + text.len()).sum();
        self.copied_bytes += copies * size;
        if self.copied_bytes <= MAX_COPIED_BYTES {
            return Ok(());
        }
        let limit = units::size(MAX_COPIED_BYTES as u64);
        Err((self.error(
            file,
            &format!("the tests' commands and headers have more than {limit} in all"),
        ))
        .remedy(
            "use fewer tests, or shorter commands; a test counts once for each of its subtasks",
        ))
    }

    pub fn warn_of_keys<'k>(&self, file: &str, keys: impl Iterator<Item = &'k String>) {
        for key in keys {
            self.folder
                .warn(format!("{file}: ignored the key `{}`", text::clip(key.as_bytes(), 60)));
        }
    }

    pub fn find_file(&self, relative: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        Ok(self.folder.find(relative)?.filter(|path| path.is_file()))
    }

    pub fn read_text(&self, relative: impl AsRef<Path>) -> Result<Option<String>> {
        let read = |path: PathBuf| Ok(text::decode(&error::read_limited(&path, 16 * MIB)?));
        self.find_file(relative)?.map(read).transpose()
    }

    /// The source of a program that is named without an extension.
    pub fn find_source(&self, stem: &str) -> Result<Option<PathBuf>> {
        let mut found = EXTENSIONS.iter().map(|end| self.find_file(format!("{stem}.{end}")));
        found.find_map(Result::transpose).transpose()
    }

    /// A generator, validator, checker or manager, which the `Makefile` beside it would build.
    pub fn add_jury_program(&mut self, path: PathBuf) -> Result<PathBuf> {
        if self.programs.contains_key(&path) {
            return Ok(path);
        }
        let makefile = self.folder.relative(&path).with_file_name("Makefile");
        let rules = without_comments(&self.read_text(&makefile)?.unwrap_or_default());
        let mut config = program_config(&path, &rules);
        if config.language.as_deref() == Some("cpp") {
            config.include_path = Some(IncludePath::default());
            if rules.split([' ', '\t', '=']).any(|word| word.starts_with("-D")) {
                let makefile = text::path(&makefile);
                self.folder.warn(format!("{makefile} is not run, so its -D flags do not apply"));
            }
        }
        self.programs.insert(path.clone(), config);
        Ok(path)
    }

    /// The checker or the manager. `key` turns it off.
    pub fn cms_program(&mut self, stem: &str, key: &str) -> Result<JuryProgram> {
        let path = self.find_source(stem)?.ok_or_else(|| {
            self.error(MANIFEST, &format!("the task needs {stem}.cpp, which is not there"))
                .remedy(format!("add that file, or correct `{key}`"))
        })?;
        Ok(JuryProgram { path: self.add_jury_program(path)?, protocol: Protocol::Cms })
    }

    /// The text of the task's own script that compiles solutions.
    pub fn solution_rules(&self) -> Result<String> {
        let script = match self.read_text("scripts/internal/compile_solution.sh")? {
            None => self.read_text("scripts/compile.sh")?,
            found => found,
        };
        Ok(without_comments(&script.unwrap_or_default()))
    }

    pub fn grader(&self) -> Result<Grader> {
        let stem = self.task.grader_name.as_deref().unwrap_or("grader");
        let mut files = BTreeMap::new();
        for (extension, language, key) in GRADER_LANGUAGES {
            let Some(folder) = self.folder.find(format!("grader/{extension}"))? else { continue };
            if self.task.others.get(key).is_some_and(|is_enabled| *is_enabled == false) {
                self.folder.account_for(&folder);
                continue;
            }
            let main = format!("{stem}.{extension}");
            // Any other source there is a grader for another purpose, or a stub of a solution.
            let is_part = |file: &NamedFile| {
                file.name == main
                    || [".h", ".hpp", "lib.pas"].iter().any(|end| file.name.ends_with(end))
            };
            let (parts, others): (Vec<_>, Vec<_>) =
                self.folder.files(&folder)?.into_iter().partition(is_part);
            if parts.iter().all(|file| file.name != main) {
                let main = text::clip(main.as_bytes(), 100);
                self.folder
                    .warn_about(&folder, &format!("has no {main}, so that language is refused"));
                continue;
            }
            if !others.is_empty() {
                let names = self.folder.list(others.iter().map(|file| &file.path));
                self.folder.note(format!("ignored what is no part of the grader: {names}"));
            }
            files.insert(language.to_string(), parts);
        }
        if files.is_empty() {
            return Err(self
                .error(
                    MANIFEST,
                    &format!(
                        "the task has a grader, but there is no file such as grader/cpp/{stem}.cpp"
                    ),
                )
                .remedy("add one, correct `grader_name`, or set \"has_grader\": false"));
        }
        Ok(Grader { submission: self.task.name.clone(), files })
    }
}

fn without_comments(script: &str) -> String {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| [line, " "]).collect()
}

/// A C++ program gets the standard that `rules` name.
pub fn program_config(path: &Path, rules: &str) -> ProgramConfig {
    let config = ProgramConfig::default();
    match path.extension().and_then(|end| end.to_str()) {
        Some("cpp" | "cc") => {
            let standard = Regex::new(r"-std=(gnu|c)\+\+\w\w\b").expect("it is valid");
            let flags = Vec::from_iter(standard.find(rules).map(|it| it.as_str().into()));
            ProgramConfig { language: Some("cpp".into()), flags, ..config }
        }
        Some("py2") => ProgramConfig { language: Some(PYTHON_2.into()), ..config },
        Some("sh") => {
            let files = vec![NamedFile { name: "run".into(), path: path.into() }];
            ProgramConfig { files, ..config }
        }
        _ => config,
    }
}

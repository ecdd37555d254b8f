//! One language's keys. `docs/languages.md` describes each.

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::debug::DebugMode;
use super::encoding::SourceEncoding;
use super::{encoding, template};

/// Set for a submission in any language, as it is built and as it runs.
const JUDGE_VARIABLE: &str = "ONLINE_JUDGE";

/// What is serialised is part of a build's key. The rest affects a build only through its sources,
/// its toolchain, [`Self::for_submission`] or [`Self::for_debugging`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip_deserializing)]
    pub id: String,
    pub like: Option<String>,
    pub name: String,
    pub aliases: Vec<String>,
    pub extensions: Vec<String>,
    pub companions: Vec<String>,
    pub shebang: Option<String>,
    pub naming: FileNaming,
    pub entry_marker: Option<String>,
    #[serde(skip_serializing)]
    pub import_pattern: Option<String>,
    #[serde(skip_serializing)]
    pub standard_modules: String,
    #[serde(skip_serializing)]
    pub encoding: SourceEncoding,

    pub tool: Vec<String>,
    pub install: Option<String>,
    pub version: Option<Vec<String>>,
    pub locate: Vec<String>,
    #[serde(skip_serializing)]
    pub locate_property: Option<String>,
    pub locate_depends: Vec<String>,
    pub real_tool: Vec<String>,
    pub runtime: Option<String>,
    pub expose: Vec<String>,
    pub parts: Vec<String>,

    pub flags: Vec<String>,
    #[serde(skip_serializing)]
    pub submission_flags: Vec<String>,
    /// What [`Self::with_defines`] added.
    #[serde(skip)]
    pub defines: Vec<String>,
    pub linkers: Vec<String>,
    pub setup: Vec<String>,
    pub compile: Vec<String>,
    pub retry: Vec<Retry>,
    pub precompiled_header: Option<String>,
    #[serde(skip_serializing)]
    pub fast: Option<FastCompile>,
    pub check: Vec<String>,
    #[serde(skip_serializing)]
    pub unresolved: Vec<String>,
    pub run: Vec<String>,
    #[serde(skip_serializing)]
    pub submission_run_flags: BTreeMap<String, Vec<String>>,
    pub environment: BTreeMap<String, String>,
    pub heap_reserve: u64,
    pub processes: u32,
    pub reads_proc: bool,
    pub out_of_memory: Vec<String>,
    pub too_deep: Vec<String>,
    pub sample: Option<String>,
    #[serde(skip_serializing)]
    pub debug: Option<DebugMode>,
}

/// What a single source file is called in the sandbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileNaming {
    #[default]
    Main,
    /// After its public class.
    Java,
}

/// A quicker command that makes the same program as `compile`, once its `setup` has run.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FastCompile {
    pub setup: Vec<String>,
    /// The source that `setup` gets.
    pub sample: String,
    pub compile: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retry {
    pub when: Vec<String>,
    pub without: Vec<String>,
    #[serde(default)]
    pub with: Vec<String>,
}

impl Retry {
    /// The changed command, if it has any of the words to drop.
    pub fn apply(&self, words: &[String], flags: &[String]) -> Option<Vec<String>> {
        let mut words: Vec<String> = words
            .iter()
            .flat_map(|word| if word == "{flags}" { flags } else { std::slice::from_ref(word) })
            .cloned()
            .collect();
        let first = words.iter().position(|word| self.without.contains(word))?;
        words.retain(|word| !self.without.contains(word));
        words.splice(first..first, self.with.iter().cloned());
        Some(words)
    }
}

impl Language {
    /// The error is a message and its remedy.
    pub(super) fn from_table(
        id: &str,
        keys: toml::Table,
        exists: impl Fn(&str) -> bool,
    ) -> Result<Self, (String, String)> {
        let mut language: Self = keys
            .try_into()
            .map_err(|cause: toml::de::Error| (cause.message().into(), "correct it".into()))?;
        if id.is_empty()
            || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        {
            return Err((
                format!("`{id}` cannot be a language's id"),
                "use letters, digits, - and _".into(),
            ));
        }
        language.id = id.into();
        language.name = crate::text::clip(
            if language.name.is_empty() { id } else { &language.name }.as_bytes(),
            60,
        );
        for extension in language.extensions.iter_mut().chain(&mut language.companions) {
            *extension = extension.trim_start_matches('.').into();
        }
        for (key, value) in
            [("extensions", &language.extensions), ("tool", &language.tool), ("run", &language.run)]
        {
            if value.is_empty() {
                return Err((
                    format!("`{id}` has no `{key}`"),
                    format!("add `{key} = [...]`, or `like = \"another language\"`"),
                ));
            }
        }
        if language.runtime.as_deref().is_some_and(|runtime| runtime == id || !exists(runtime)) {
            return Err((
                format!("the `runtime` of `{id}` is no other language"),
                "name one that is defined above it".into(),
            ));
        }
        if language.import_pattern.as_deref().is_some_and(|it| Regex::new(it).is_err()) {
            return Err((
                format!("the `import_pattern` of `{id}` is no regular expression"),
                "correct it".into(),
            ));
        }
        let commands = [&language.setup, &language.compile, &language.check, &language.run];
        let fast = language.fast.iter().flat_map(|fast| [&fast.setup, &fast.compile]);
        for word in commands.into_iter().chain(fast).flatten().chain(language.environment.values())
        {
            template::check(word)?;
        }
        let mut flags = language.flags.iter().chain(&language.submission_flags);
        if flags.any(|word| word.starts_with("-fsanitize=")) {
            language.allow_debug_runtime();
        }
        Ok(language)
    }

    /// The id under which a package's configuration lists this language.
    pub fn package_id(&self) -> &str {
        self.like.as_deref().filter(|like| *like != "java").unwrap_or(&self.id)
    }

    /// Makes [`Self::for_submission`] define these names too, in each way that it defines
    /// `ONLINE_JUDGE`.
    pub fn with_defines(&self, names: &[String]) -> Self {
        let mut language = self.clone();
        let lower_case = JUDGE_VARIABLE.to_lowercase();
        for name in names.iter().filter(|name| !self.defines.contains(name)) {
            let run_flags = language.submission_run_flags.values_mut();
            for flags in run_flags.chain([&mut language.submission_flags]) {
                for flag in flags.clone() {
                    let flag = flag.replace(JUDGE_VARIABLE, name);
                    let flag = flag.replace(&lower_case, &name.to_lowercase());
                    if !flags.contains(&flag) {
                        flags.push(flag);
                    }
                }
            }
            language.defines.push(name.clone());
        }
        language
    }

    /// The names that a submission finds defined.
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.defines.iter().map(String::as_str).chain([JUDGE_VARIABLE])
    }

    /// The language with `ONLINE_JUDGE` defined, which contestants' templates test before they
    /// redirect their input and output. Applying it again changes nothing.
    pub fn for_submission(&self) -> Self {
        let mut language = self.clone();
        language.add_flags(&self.submission_flags, &self.submission_run_flags);
        for name in self.defined_names() {
            language.environment.entry(name.into()).or_insert("1".into());
        }
        language
    }

    /// The language with its `debug` key applied, if it has one. The id stays, so that time factors
    /// and graders apply. The changed keys give its builds, and so its results, keys of their own.
    pub fn for_debugging(&self) -> Option<Self> {
        let (mode, mut language) = (self.debug.as_ref()?, self.clone());
        language.allow_debug_runtime();
        language.add_flags(&mode.flags, &mode.run_flags);
        language.environment.extend(mode.environment.clone());
        Some(language)
    }

    /// Changes what a sanitizer could not be linked or run with, as the `debug` key says.
    fn allow_debug_runtime(&mut self) {
        let Some(mode) = &self.debug else { return };
        self.flags.retain(|word| !mode.without.contains(word));
        self.compile.retain(|word| !mode.without.contains(word));
        for (name, value) in &mode.environment {
            self.environment.entry(name.clone()).or_insert_with(|| value.clone());
        }
        // To name a line, a runtime reads its own program and memory map.
        self.reads_proc = true;
        self.precompiled_header = None;
        self.fast.take_if(|_| !mode.without.is_empty());
    }

    /// Adds those that it lacks.
    fn add_flags(&mut self, flags: &[String], run_flags: &BTreeMap<String, Vec<String>>) {
        let missing = |wanted: &[String], present: &[String]| {
            Vec::from_iter(wanted.iter().filter(|word| !present.contains(word)).cloned())
        };
        self.flags.extend(missing(flags, &self.flags));
        // Found by name, since a user's `run` may start it through another program.
        for (program, flags) in run_flags {
            let is_program = |word: &String| word.rsplit('/').next() == Some(program);
            if let Some(at) = self.run.iter().position(is_program) {
                let added = missing(flags, &self.run);
                self.run.splice(at + 1..at + 1, added);
            }
        }
    }

    /// Undoes [`Self::for_submission`].
    pub fn for_jury(&self) -> Self {
        let mut language = self.clone();
        language.flags.retain(|word| !self.submission_flags.contains(word));
        language.run.retain(|word| !self.submission_run_flags.values().any(|it| it.contains(word)));
        language.environment.retain(|name, _| self.defined_names().all(|it| it != name));
        language
    }

    /// A source file's content in an encoding that the language's tools read.
    pub fn source_text(&self, saved: Vec<u8>) -> Vec<u8> {
        encoding::prepare(self.encoding, saved)
    }

    /// The modules that a source imports, other than the standard ones.
    pub fn imported_modules<'s>(&self, source: &'s str) -> BTreeSet<&'s str> {
        let Some(Ok(pattern)) = self.import_pattern.as_deref().map(Regex::new) else {
            return BTreeSet::new();
        };
        let lists =
            pattern.captures_iter(source).filter_map(|found| found.iter().skip(1).flatten().next());
        let names = lists.flat_map(|list| list.as_str().split(',')).filter_map(|item| {
            item.trim().split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next()
        });
        let is_standard = |name: &str| crate::text::is_among(&self.standard_modules, name);
        names.filter(|name| !name.is_empty() && !is_standard(name)).collect()
    }

    /// Whether any command has this placeholder.
    pub fn uses(&self, placeholder: &str) -> bool {
        [&self.compile, &self.check, &self.run]
            .into_iter()
            .flatten()
            .any(|word| word.contains(placeholder))
    }

    pub fn is_source_file(&self, name: &std::path::Path) -> bool {
        has_extension(name, &self.extensions)
    }

    pub fn is_companion_file(&self, name: &std::path::Path) -> bool {
        has_extension(name, &self.companions)
            || self.companions.iter().any(|whole| whole.contains('.') && name.ends_with(whole))
    }

    /// Whether a file of this name is a part of a program in this language.
    pub fn is_code_file(&self, name: &std::path::Path) -> bool {
        self.is_source_file(name) || self.is_companion_file(name)
    }
}

fn has_extension(name: &std::path::Path, known: &[String]) -> bool {
    name.extension()
        .is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

//! One language's keys. `docs/languages.md` describes each.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::template;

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
    pub naming: Naming,
    pub entry_marker: Option<String>,

    pub tool: Vec<String>,
    pub install: Option<String>,
    pub version: Option<Vec<String>>,
    pub locate: Vec<String>,
    pub locate_depends: Vec<String>,
    pub real_tool: Vec<String>,
    pub runtime: Option<String>,
    pub expose: Vec<String>,
    pub parts: Vec<String>,

    pub flags: Vec<String>,
    pub linkers: Vec<String>,
    pub setup: Vec<String>,
    pub compile: Vec<String>,
    pub retry: Vec<Retry>,
    pub precompiled_header: Option<String>,
    pub check: Vec<String>,
    pub run: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub heap_reserve: u64,
    pub processes: u32,
    pub reads_proc: bool,
    pub out_of_memory: Vec<String>,
    pub too_deep: Vec<String>,
    pub sample: Option<String>,
}

/// What a lone source file is called in the sandbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Naming {
    #[default]
    Main,
    /// After its public class.
    Java,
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
    pub fn change(&self, words: &[String], flags: &[String]) -> Option<Vec<String>> {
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
    pub(super) fn checked(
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
        let commands = [&language.setup, &language.compile, &language.check, &language.run];
        for word in commands.into_iter().flatten().chain(language.environment.values()) {
            template::check(word)?;
        }
        Ok(language)
    }

    /// Whether any command has this placeholder.
    pub fn uses(&self, placeholder: &str) -> bool {
        [&self.compile, &self.check, &self.run]
            .into_iter()
            .flatten()
            .any(|word| word.contains(placeholder))
    }

    pub fn claims(&self, name: &std::path::Path) -> bool {
        has_extension(name, &self.extensions)
    }

    pub fn accompanies(&self, name: &std::path::Path) -> bool {
        has_extension(name, &self.companions)
    }
}

fn has_extension(name: &std::path::Path, known: &[String]) -> bool {
    name.extension()
        .is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

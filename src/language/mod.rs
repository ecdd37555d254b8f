//! The table of languages: built in, then extended or overridden by the user's file.

mod definition;
mod template;
mod toolchain;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use definition::{Language, Naming};
pub use template::Values;
use toml::{Spanned, Table};
pub use toolchain::Toolchain;

use crate::error::{Error, Result};
use crate::text;
use crate::toml_file::TomlFile;

const BUILT_IN: &str = include_str!("languages.toml");

pub struct Languages {
    /// The user's new languages come first, so that they win a shared extension.
    all: Vec<Arc<Language>>,
}

impl Languages {
    pub fn load() -> Result<Self> {
        let named =
            std::env::var_os("JUDGE_LANGUAGES").filter(|path| !path.is_empty()).map(PathBuf::from);
        let users = named.or_else(|| Self::default_file().filter(|path| path.exists()));
        Self::with(users.map(|path| TomlFile::read(&path)).transpose()?)
    }

    pub fn default_file() -> Option<PathBuf> {
        let configured = std::env::var_os("XDG_CONFIG_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        Some(
            configured
                .or_else(|| Some(std::env::home_dir()?.join(".config")))?
                .join("judge/languages.toml"),
        )
    }

    fn with(users: Option<TomlFile>) -> Result<Self> {
        let mut tables = Vec::new();
        merge(&TomlFile::new("the built-in languages", BUILT_IN), &mut tables)?;
        let built_in = tables.len();
        if let Some(file) = &users {
            // Parsing into the real type first is what gives a mistake its line.
            file.parse::<BTreeMap<String, Language>>()?;
            merge(file, &mut tables)?;
        }
        tables.rotate_left(built_in);
        Ok(Self { all: tables.into_iter().map(|(_, language)| Arc::new(language)).collect() })
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.all
    }

    pub fn by_id(&self, id: &str) -> Result<&Arc<Language>> {
        let wanted = id.to_lowercase();
        let known = self.all.iter().find(|language| language.id == id || language.id == wanted);
        known
            .or_else(|| self.all.iter().find(|language| language.aliases.contains(&wanted)))
            .ok_or_else(|| {
                let ids: Vec<&str> = self.all.iter().map(|language| language.id.as_str()).collect();
                Error::input(format!("unknown language `{}`", text::clip(id.as_bytes(), 60)))
                    .remedy(format!("the languages are {}", ids.join(", ")))
            })
    }

    /// By extension, then by the `#!` line that `content` may start with.
    pub fn of_file(&self, path: &Path, content: &[u8]) -> Option<&Arc<Language>> {
        let extension = path.extension()?.to_str()?;
        let claiming = |extension: &str| -> Vec<_> {
            self.all
                .iter()
                .filter(|language| language.extensions.iter().any(|known| known == extension))
                .collect()
        };
        // `.C` is C++, while `.CPP` is only shouting.
        let candidates = Some(claiming(extension))
            .filter(|exact| !exact.is_empty())
            .unwrap_or_else(|| claiming(&extension.to_lowercase()));
        let first_line =
            content.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
        let first_line = String::from_utf8_lossy(first_line.unwrap_or_default());
        let named = candidates.iter().find(|language| {
            language.shebang.as_ref().is_some_and(|word| first_line.contains(word))
        });
        named.or(candidates.first()).copied()
    }
}

/// Lays the file's languages over those known so far, key by key.
fn merge(file: &TomlFile, known: &mut Vec<(Table, Language)>) -> Result<()> {
    let mut entries: Vec<(Spanned<String>, Table)> =
        file.parse::<BTreeMap<_, _>>()?.into_iter().collect();
    entries.sort_by_key(|(id, _)| id.span().start);
    for (id, keys) in entries {
        let position = |id: &str| known.iter().position(|(_, language)| language.id == id);
        let own = position(id.get_ref());
        let mut table = match keys.get("like").and_then(toml::Value::as_str) {
            None => own.map(|index| known[index].0.clone()).unwrap_or_default(),
            Some(model) => {
                let missing = || {
                    file.error(&id, &format!("`like` names `{model}`, which is no language"))
                        .remedy("name one that is defined above it")
                };
                let mut table = known[position(model).ok_or_else(missing)?].0.clone();
                table.retain(|key, _| !["name", "aliases", "shebang"].contains(&key));
                table
            }
        };
        table.extend(keys);
        let language =
            Language::checked(id.get_ref(), table.clone(), |other| position(other).is_some())
                .map_err(|(message, remedy)| file.error(&id, &message).remedy(remedy))?;
        match own {
            Some(index) => known[index] = (table, language),
            None => known.push((table, language)),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(text: &str) -> Result<Languages> {
        Languages::with(Some(TomlFile::new("languages.toml", text)))
    }

    #[test]
    fn files_are_told_by_extension_and_shebang() {
        let languages = with("").unwrap();
        let of = |name: &str, content: &str| {
            languages
                .of_file(name.as_ref(), content.as_bytes())
                .map(|language| language.id.as_str())
        };
        assert_eq!(
            [of("a.c", ""), of("a.C", ""), of("a.CPP", ""), of("a.txt", "")],
            [Some("c"), Some("cpp"), Some("cpp"), None]
        );
        assert_eq!(
            [of("a.py", "# pypy"), of("a.py", "#!/usr/bin/env pypy3\n")],
            [Some("python3"), Some("pypy3")]
        );
    }

    #[test]
    fn an_override_keeps_the_other_keys() {
        let languages = with("[cpp]\nflags = [\"-O0\"]").unwrap();
        let cpp = languages.by_id("C++").unwrap();
        assert_eq!((cpp.flags.as_slice(), cpp.name.as_str()), (&["-O0".to_string()][..], "C++"));
    }

    #[test]
    fn a_new_language_wins_a_shared_extension() {
        let languages = with("[cpp17]\nlike = \"cpp\"\nflags = [\"-std=c++17\"]").unwrap();
        assert_eq!(languages.of_file("a.cpp".as_ref(), b"").unwrap().id, "cpp17");
    }

    #[test]
    fn mistakes_name_their_line() {
        let error = |text| with(text).err().unwrap().to_string();
        assert!(error("[cpp]\nflag = []").starts_with("languages.toml:2:1: unknown key `flag`"));
        assert!(
            error("\n[ruby]\ntool = [\"ruby\"]")
                .starts_with("languages.toml:2:2: `ruby` has no `extensions`")
        );
        assert!(error("[c]\nrun = [\"{progam}/main\"]").contains("did you mean {program}?"));
    }
}

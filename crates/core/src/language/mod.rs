//! The table of languages: built in, then extended or overridden by the user's file.

mod debug;
mod definition;
mod encoding;
mod lookup;
mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use definition::{FileNaming, Language};
pub use template::Placeholders;
use toml::{Spanned, Table};

use crate::error::{Error, Result};
use crate::text;
use crate::toml_file::TomlFile;

const BUILT_IN: &str = include_str!("languages.toml");
/// Users had to define these in full before they were built in. Such a definition inherits nothing.
const BUILT_IN_SINCE_0_2: [&str; 6] = ["csharp", "pascal", "haskell", "ocaml", "ruby", "php"];
/// An inherited `fast` would ignore a change to one of these.
const KEYS_THAT_FAST_REPEATS: [&str; 4] = ["compile", "tool", "real_tool", "environment"];
const MAX_SHEBANG_BYTES: usize = 512;

pub struct Languages {
    /// The user's new languages come first, so that they win a shared extension.
    all: Vec<Arc<Language>>,
}

impl Languages {
    pub fn load() -> Result<Self> {
        let named =
            std::env::var_os("JUDGE_LANGUAGES").filter(|path| !path.is_empty()).map(PathBuf::from);
        let user_file = named.or_else(|| Self::default_file().filter(|path| path.exists()));
        Self::with_user_file(user_file.map(|path| TomlFile::read(&path)).transpose()?)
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

    fn with_user_file(user_file: Option<TomlFile>) -> Result<Self> {
        let mut tables = Vec::new();
        merge(&TomlFile::new("the built-in languages", BUILT_IN), &mut tables)?;
        let built_in = tables.len();
        if let Some(file) = &user_file {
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
    pub fn detect(&self, path: &Path, content: &[u8]) -> Option<&Arc<Language>> {
        let extension = path.extension()?.to_str()?;
        let with_extension = |extension: &str| -> Vec<_> {
            self.all
                .iter()
                .filter(|language| language.extensions.iter().any(|known| known == extension))
                .collect()
        };
        // Exact case first: `.C` is C++, not C, while `.CPP` is the same as `.cpp`.
        let candidates = Some(with_extension(extension))
            .filter(|exact| !exact.is_empty())
            .unwrap_or_else(|| with_extension(&extension.to_lowercase()));
        let start = text::strip_bom(content[..content.len().min(MAX_SHEBANG_BYTES)].to_vec());
        let first_line =
            start.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
        let first_line = String::from_utf8_lossy(first_line.unwrap_or_default());
        let named = candidates.iter().find(|language| {
            language.shebang.as_ref().is_some_and(|word| first_line.contains(word))
        });
        named.or(candidates.first()).copied()
    }
}

/// Merges the file's languages into those known so far, key by key.
fn merge(file: &TomlFile, known: &mut Vec<(Table, Language)>) -> Result<()> {
    let mut entries: Vec<(Spanned<String>, Table)> =
        file.parse::<BTreeMap<_, _>>()?.into_iter().collect();
    entries.sort_by_key(|(id, _)| id.span().start);
    for (id, keys) in entries {
        let position = |id: &str| known.iter().position(|(_, language)| language.id == id);
        let own = position(id.get_ref());
        let is_complete = ["extensions", "tool", "run"].iter().all(|key| keys.contains_key(*key));
        let mut table = match keys.get("like").and_then(toml::Value::as_str) {
            None if is_complete && BUILT_IN_SINCE_0_2.contains(&id.get_ref().as_str()) => {
                Table::new()
            }
            None => own.map(|index| known[index].0.clone()).unwrap_or_default(),
            Some(base) => {
                let missing = || {
                    file.error(&id, &format!("`like` names `{base}`, which is no language"))
                        .remedy("name one that is defined above it")
                };
                let mut table = known[position(base).ok_or_else(missing)?].0.clone();
                table.retain(|key, _| !["name", "aliases", "shebang"].contains(&key));
                table
            }
        };
        if KEYS_THAT_FAST_REPEATS.iter().any(|key| keys.contains_key(*key)) {
            table.remove("fast");
        }
        table.extend(keys);
        let language =
            Language::from_table(id.get_ref(), table.clone(), |other| position(other).is_some())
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
        Languages::with_user_file(Some(TomlFile::new("languages.toml", text)))
    }

    #[test]
    fn a_language_is_detected_by_extension_and_shebang() {
        let languages = with("").unwrap();
        let of = |name: &str, content: &str| {
            languages.detect(name.as_ref(), content.as_bytes()).map(|language| language.id.as_str())
        };
        assert_eq!(
            [of("a.c", ""), of("a.C", ""), of("a.CPP", ""), of("a.txt", "")],
            [Some("c"), Some("cpp"), Some("cpp"), None]
        );
        assert_eq!(
            [of("a.py", "# pypy"), of("a.py", "\u{feff}#!/usr/bin/env pypy3\n")],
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
    fn a_compiler_of_the_users_own_is_not_bypassed() {
        let is_fast = |text| with(text).unwrap().by_id("kotlin").unwrap().fast.is_some();
        assert!(is_fast("[kotlin]\nflags = ['-Werror']"));
        assert!(!is_fast("[kotlin]\ncompile = ['{tool}', '-Werror', '{sources}']"));
        assert!(!is_fast("[kotlin]\ntool = ['my-kotlinc']"));
    }

    #[test]
    fn a_language_that_a_user_defined_before_it_was_built_in_stays_as_it_was() {
        let compiles = |text| !with(text).unwrap().by_id("ocaml").unwrap().compile.is_empty();
        assert!(!compiles("[ocaml]\nextensions = ['ml']\ntool = ['ocaml']\nrun = ['{tool}']"));
        assert!(compiles("[ocaml]\nflags = []"));
    }

    #[test]
    fn a_submission_is_told_once_that_it_is_judged() {
        let languages = with("[cpp]\nflags = [\"-O0\"]").unwrap();
        let twice = |id| languages.by_id(id).unwrap().for_submission().for_submission();
        assert_eq!(twice("cpp").flags, ["-O0", "-DONLINE_JUDGE"]);
        assert_eq!(twice("cpp").for_jury().flags, ["-O0"]);
        assert_eq!(twice("kotlin").run[1..3], ["-DONLINE_JUDGE=true", "-XX:+UseSerialGC"]);
        let wrapped = with("[java]\nrun = ['nice', 'java', 'Main']").unwrap();
        let run = wrapped.by_id("java").unwrap().for_submission().run;
        assert_eq!(run, ["nice", "java", "-DONLINE_JUDGE=true", "Main"]);
        assert_eq!(twice("go").environment["ONLINE_JUDGE"], "1");
    }

    #[test]
    fn other_names_are_defined_in_the_same_ways() {
        let (languages, names) = (with("").unwrap(), ["EVAL".to_string()]);
        let define = |language: &Language| language.with_defines(&names).for_submission();
        let twice = |id| define(&define(languages.by_id(id).unwrap()));
        assert_eq!(twice("c").flags[3..], ["-DONLINE_JUDGE", "-DEVAL"]);
        assert_eq!(twice("rust").flags[6..], ["--cfg=EVAL", "--cfg=eval"]);
        assert_eq!(twice("java").run[1..3], ["-DONLINE_JUDGE=true", "-DEVAL=true"]);
        assert_eq!(twice("python3").environment["EVAL"], "1");
        let (jury, plain) = (twice("c").for_jury(), languages.by_id("c").unwrap());
        assert_eq!((&jury.flags, &jury.environment), (&plain.flags, &plain.environment));
    }

    #[test]
    fn a_debug_build_drops_what_sanitizers_cannot_link_with() {
        let languages = with("[cpp]\nflags = ['-O3', '-static']").unwrap();
        let debug = |id| languages.by_id(id).unwrap().for_submission().for_debugging();
        let cpp = debug("cpp").unwrap();
        assert_eq!(cpp.flags[..3], ["-O3", "-DONLINE_JUDGE", "-O0"]);
        assert!(!cpp.compile.contains(&"-static".into()) && cpp.id == "cpp");
        assert_eq!(debug("kotlin").unwrap().run[1], "-ea");
        assert!(debug("go").is_none());
    }

    #[test]
    fn imported_modules_are_found() {
        let languages = with("").unwrap();
        let of = |id, source| Vec::from_iter(languages.by_id(id).unwrap().imported_modules(source));
        let python =
            "import sys, a as x\r\n# import no\nif 1:\n  from b.c import d, e\nimport os.path";
        assert_eq!(of("pypy3", python), ["a", "b"]);
        assert_eq!(of("rust", "mod kit;\npub mod a;\nmod inline {}"), ["a"]);
        assert_eq!(of("cpp", "#include \"a.h\"\n#include \"b.cc\""), ["b"]);
        assert_eq!(of("javascript", "require('fs'); require('./a.js')"), ["a"]);
    }

    #[test]
    fn a_new_language_wins_a_shared_extension() {
        let languages = with("[cpp17]\nlike = \"cpp\"\nflags = [\"-std=c++17\"]").unwrap();
        assert_eq!(languages.detect("a.cpp".as_ref(), b"").unwrap().id, "cpp17");
    }

    #[test]
    fn mistakes_name_their_line() {
        let error = |text| with(text).err().unwrap().to_string();
        assert!(error("[cpp]\nflag = []").starts_with("languages.toml:2:1: unknown key `flag`"));
        assert!(
            error("\n[perl]\ntool = [\"perl\"]")
                .starts_with("languages.toml:2:2: `perl` has no `extensions`")
        );
        assert!(error("[c]\nrun = [\"{progam}/main\"]").contains("did you mean {program}?"));
    }
}

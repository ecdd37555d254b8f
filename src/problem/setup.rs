//! What may differ from test to test, and what a package says about its programs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Worth;
use crate::compare::Comparison;
use crate::error::{Error, Result};
use crate::text;

const MOST_GROWTH: usize = 8;
/// The id that loaders give to Python 2, which only a user's own table of languages has.
pub const PYTHON_2: &str = "python2";
/// A jury program that has either of these files is built and run by them.
pub const SCRIPTS: [&str; 2] = ["build", "run"];

/// How a test is made, checked and scored. Most tests share their group's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Setup {
    /// The node of the scoring tree that it is a part of.
    pub node: usize,
    pub worth: Worth,
    pub testlib_points: TestlibPoints,
    /// Whether contestants may see it.
    pub is_sample: bool,
    /// For the solution.
    pub arguments: Vec<String>,
    /// Laid in the solution's working folder.
    pub files: Vec<NamedFile>,
    pub checker_args: Vec<String>,
    /// Instead of the problem's.
    pub comparison: Option<Comparison>,
    /// For every validator that `args_by_validator` does not name.
    #[serde(skip)]
    pub validator_args: Vec<String>,
    /// By the name of a validator's file or folder, with or without its extension.
    #[serde(skip)]
    pub args_by_validator: BTreeMap<String, Vec<String>>,
    /// Instead of the problem's.
    #[serde(skip)]
    pub reference: Option<PathBuf>,
    #[serde(skip)]
    pub generation: Generation,
}

/// What the number means when a testlib program gives points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TestlibPoints {
    #[default]
    Fraction,
    Percent,
    Points,
}

/// What a generator may do besides printing its input.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Generation {
    /// If it writes this file, that is the input.
    pub input_file: Option<String>,
    /// If it writes this file, that is the answer.
    pub answer_file: Option<String>,
    /// After a failure it is run again with the next seed, up to this many times.
    pub retries: u32,
}

/// A file of the package, and the relative path that it gets in the sandbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub path: PathBuf,
}

/// What a package adds to its programs and to submissions, and what it asks of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Building {
    /// By the program's path.
    #[serde(skip)]
    pub recipes: BTreeMap<PathBuf, Recipe>,
    /// Laid over every submission: by language id, or under `default`.
    pub includes: BTreeMap<String, Vec<NamedFile>>,
    /// What `{{name}}` stands for in the package's own programs.
    pub constants: BTreeMap<String, String>,
    /// The ids of the languages that submissions may use. Empty: any.
    pub languages: Vec<String>,
    /// The most bytes that a submission may have.
    pub code_limit: Option<u64>,
}

/// What a program's files do not tell about it.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub language: Option<String>,
    pub entry: Option<String>,
    /// Its files, where it has several.
    pub files: Vec<NamedFile>,
}

/// Files that a solution uses instead of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Streams {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl Streams {
    pub const NAME_RULE: &str =
        "use up to 100 letters, digits and any of _-., not starting with a dot";

    pub fn is_name(name: &str) -> bool {
        (1..=100).contains(&name.len())
            && !name.starts_with('.')
            && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    }
}

impl Building {
    pub fn included(&self, language: &str) -> &[NamedFile] {
        self.includes.get(language).or(self.includes.get("default")).map_or(&[], Vec::as_slice)
    }

    /// Unknown names stay as they are.
    pub fn substitute(&self, mut rest: &[u8]) -> Result<Vec<u8>> {
        let most = rest.len() * MOST_GROWTH + 2048;
        let longest = self.constants.keys().map(String::len).max().unwrap_or(0);
        let mut filled = Vec::with_capacity(rest.len());
        while let Some(open) = memchr::memmem::find(rest, b"{{") {
            let inner = &rest[open + 2..];
            let known = memchr::memmem::find(&inner[..inner.len().min(longest + 2)], b"}}")
                .and_then(|close| {
                    self.constants.get_key_value(str::from_utf8(&inner[..close]).ok()?)
                });
            match known {
                Some((name, _)) if filled.len() > most => {
                    let name = text::clip(name.as_bytes(), 60);
                    return Err(Error::input(format!(
                        "the constant `{name}` makes a text over {MOST_GROWTH} times as long"
                    ))
                    .remedy("shorten it in problem.yaml, or use it less"));
                }
                Some((name, value)) => {
                    filled.extend([&rest[..open], value.as_bytes()].concat());
                    rest = &inner[name.len() + 2..];
                }
                None => {
                    filled.extend(&rest[..=open]);
                    rest = &rest[open + 1..];
                }
            }
        }
        Ok([&filled, rest].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_constants_are_replaced() {
        let constants = [("n", "5"), ("n.tex", "{{n}}")].map(|(a, b)| (a.into(), b.into())).into();
        let building = Building { constants, ..Building::default() };
        assert_eq!(
            building.substitute(b"{{{n}}} {{m}} {{n.tex}} {{").unwrap(),
            b"{5} {{m}} {{n}} {{"
        );
    }
}

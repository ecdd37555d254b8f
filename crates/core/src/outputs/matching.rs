//! Which file is for which test. Where there is doubt, nothing is guessed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::text;

const INPUT_WORDS: [&str; 3] = ["in", "input", "inputs"];
const OUTPUT_WORDS: [&str; 5] = ["out", "output", "outputs", "ans", "answer"];
const MAX_LISTED_NAMES: usize = 10;
/// The folders above a file that may be a part of its test's name.
const MAX_NAME_DEPTH: usize = 8;

/// The names that a problem's outputs may have.
pub struct OutputNames<'p> {
    /// In test order.
    stems: Vec<&'p str>,
    /// From the surest way to compare names to the loosest: the stems that each name may mean.
    tables: [HashMap<String, BTreeSet<&'p str>>; 3],
}

pub struct Matching<'p> {
    /// For each stem that has a file, that file's index.
    pub files: BTreeMap<&'p str, usize>,
    /// Which files match no test, and which tests have no file. Safe to print.
    pub notices: Vec<String>,
}

impl<'p> OutputNames<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let tests = problem.tests.iter().filter_map(|test| {
            Some((test.name.as_str(), problem.output_stems.get(&test.name)?.as_str()))
        });
        Self::from_tests(&problem.id, tests)
    }

    fn from_tests(id: &str, tests: impl Iterator<Item = (&'p str, &'p str)>) -> Self {
        let (mut names, mut seen) =
            (Self { stems: Vec::new(), tables: Default::default() }, HashSet::new());
        for (test, stem) in tests {
            names.stems.extend(seen.insert(stem).then_some(stem));
            let [exact, by_words, by_numbers] = &mut names.tables;
            exact.entry(format!("{stem}.out")).or_default().insert(stem);
            for alias in suffixes(test).chain([stem, &format!("{id}-{stem}")]) {
                by_words.entry(key(alias, false)).or_default().insert(stem);
                by_numbers.entry(key(alias, true)).or_default().insert(stem);
            }
        }
        names
    }

    /// In test order, each once.
    pub fn stems(&self) -> &[&'p str] {
        &self.stems
    }

    /// Whether a file at this path could be the output of some test.
    pub fn fits(&self, path: &str) -> bool {
        self.candidates(path).is_some()
    }

    fn candidates(&self, path: &str) -> Option<&BTreeSet<&'p str>> {
        let [exact, by_words, by_numbers] = &self.tables;
        let find = |table, as_numbers| {
            suffixes(path).find_map(|name| HashMap::get(table, &key(name, as_numbers)))
        };
        let similar = || find(by_words, false).or_else(|| find(by_numbers, true));
        exact.get(file_name(path)).or_else(similar).filter(|_| !is_input(path))
    }

    /// Pairs the files, each a path and its content, with the tests. Fails if a file could be for
    /// two tests, if a test has two files that differ, or if no file is for any test.
    pub fn pair(&self, files: &[(&str, &[u8])]) -> Result<Matching<'p>> {
        let (mut paired, mut unmatched) = (BTreeMap::new(), Vec::new());
        for (index, &(path, bytes)) in files.iter().enumerate() {
            let stem = match Vec::from_iter(self.candidates(path).into_iter().flatten())[..] {
                [] => {
                    unmatched.push(path);
                    continue;
                }
                [stem] => *stem,
                [one, other, ..] => {
                    let message = format!("{} could be for {one}.in or for {other}.in", clip(path));
                    return Err(
                        Error::input(message).remedy(format!("call it {one}.out or {other}.out"))
                    );
                }
            };
            let (earlier, earlier_bytes) = files[*paired.entry(stem).or_insert(index)];
            if earlier_bytes != bytes {
                let (earlier, path) = (clip(earlier), clip(path));
                return Err(Error::input(format!(
                    "{earlier} and {path} are both for {stem}.in, and they differ"
                ))
                .remedy("remove one of them"));
            }
        }
        let missing = self.stems.iter().filter(|stem| !paired.contains_key(*stem));
        let missing =
            text::list_first(missing.map(|it| format!("{it}.out")), MAX_LISTED_NAMES, 110);
        let unmatched = text::list_first(unmatched, MAX_LISTED_NAMES, 100);
        if paired.is_empty() {
            let message = match files {
                [] => "there are no output files".into(),
                _ => format!("no file is named like a test's output: {unmatched}"),
            };
            return Err(Error::input(message)
                .remedy(format!("this task takes outputs, in files called {missing}")));
        }
        let notices =
            [("ignored, as no test's output", unmatched), ("no file was given for", missing)];
        let notices = notices.into_iter().filter(|(_, names)| !names.is_empty());
        let notices = notices.map(|(what, names)| format!("{what}: {names}")).collect();
        Ok(Matching { files: paired, notices })
    }
}

/// Whether the file's name, or else its folder's, says that it is an input.
pub(super) fn is_input(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let name = words(parts.next().unwrap_or_default());
    let has = |list: &[&str]| name.iter().any(|word| list.contains(&word.as_str()));
    let is_among_inputs = parts.next().is_some_and(|it| INPUT_WORDS.contains(&&*it.to_lowercase()));
    !has(&OUTPUT_WORDS) && (has(&INPUT_WORDS) || is_among_inputs)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The path without more and more of its folders.
fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]).take(MAX_NAME_DEPTH);
    Vec::from_iter(starts).into_iter().rev().map(move |start| &path[start..])
}

/// What the names of a test's input and of its output have in common.
fn key(name: &str, as_numbers: bool) -> String {
    let mut words = words(name);
    words.retain(|word| {
        word != "txt" && !INPUT_WORDS.iter().chain(&OUTPUT_WORDS).any(|marker| word == marker)
    });
    let words = words.iter().map(|it| if as_numbers { it.trim_start_matches('0') } else { it });
    String::from_iter(words.flat_map(|word| [word, " "]))
}

/// The runs of digits, and those of anything else but separators, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = None;
    for c in name.to_lowercase().chars() {
        let kind = (!"_-./ ".contains(c)).then_some(c.is_ascii_digit());
        match words.last_mut() {
            _ if kind.is_none() => {}
            Some(word) if kind == previous => word.push(c),
            _ => words.push(c.into()),
        }
        previous = kind;
    }
    words
}

pub(super) fn clip(path: &str) -> String {
    text::clip(path.as_bytes(), 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_for_the_tests_that_its_name_may_mean() {
        let tests = [("a/1", "1"), ("a/02", "02"), ("a/2", "2"), ("a/x", "a-x"), ("b/x", "b-x")];
        let names = OutputNames::from_tests("maze", tests.into_iter());
        let stems = |path| Vec::from_iter(names.candidates(path).into_iter().flatten().copied());
        for path in ["1.out", "me/1.OUT.txt", "output_001.txt", "1.in.out", "maze1.txt", "out/1"] {
            assert_eq!(stems(path), ["1"], "{path}");
        }
        for path in ["1.in", "input_1.txt", "input/1.txt", "1.cpp", "1 (1).out", "11.out", "a.out"]
        {
            assert_eq!(stems(path), [""; 0], "{path}");
        }
        assert_eq!([stems("output02.txt"), stems("zip/b/x.out")], [["02"], ["b-x"]]);
        assert_eq!([stems("002.out"), stems("x.out")], [["02", "2"], ["a-x", "b-x"]]);
    }
}

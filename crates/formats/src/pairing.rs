//! The rule that pairs inputs with answers, whatever the layout: their paths are the same but for
//! punctuation and the words that tell one from the other, such as `in` and `out`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_core::files::head;
use judge_core::text;

use crate::file_names;

const INPUT_WORDS: &str = "in inp input inputs";
const ANSWER_WORDS: &str = "ans answer answers expected ok sol";
const OUTPUT_WORDS: &str = "ou out output outputs";
/// These say nothing of a file's role.
const NEUTRAL_EXTENSIONS: [&str; 4] = ["", "txt", "dat", "csv"];

/// Where files have the same key, the earlier role of each side wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Input,
    /// No word marks it, as with `01` beside `01.a`.
    Unmarked,
    Answer,
    /// An answer, though it is often only a solution's own output.
    Output,
}

/// The files that may belong to one test. More than one on either side is ambiguous.
#[derive(Debug, Default)]
pub struct Candidates<'f> {
    pub inputs: Vec<&'f PathBuf>,
    pub answers: Vec<&'f PathBuf>,
}

/// Groups the files under `base` by test. Every group has an input.
pub fn group<'f>(base: &Path, files: &'f [PathBuf]) -> Vec<Candidates<'f>> {
    let mut by_key = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for file in files.iter().filter(|file| !is_copy(file)) {
        if let Some((role, key)) = role_and_key(file.strip_prefix(base).unwrap_or(file)) {
            by_key.entry(key).or_default().entry(role).or_default().push(file);
        }
    }
    let candidates = |mut files: BTreeMap<Role, Vec<&'f PathBuf>>| {
        let answers = files.remove(&Role::Answer).or(files.remove(&Role::Output));
        let inputs = files.remove(&Role::Input).or_else(|| {
            let mut unmarked = files.remove(&Role::Unmarked).filter(|_| answers.is_some())?;
            // `test1` may be the program that wrote `test1.out`.
            unmarked.retain(|file| !is_executable(file));
            Some(unmarked).filter(|files| !files.is_empty())
        })?;
        Some(Candidates { inputs, answers: answers.unwrap_or_default() })
    };
    by_key.into_values().filter_map(candidates).collect()
}

/// `2.in.txt`, if there is a `2.in` too.
pub fn is_copy(path: &Path) -> bool {
    let original = file_names::without_added_txt(path);
    original.as_os_str() != path.as_os_str() && original.exists()
}

/// Whether the path names an input or an answer in some layout.
pub fn has_role(relative: &Path) -> bool {
    role_and_key(relative).is_some()
}

/// Whether this word marks an input or an answer.
pub fn is_role_word(word: &str) -> bool {
    word_role(word).is_some()
}

/// Whether a file with this extension may be test data: `txt`, `in`, `1a` or `out3`, but not `cpp`.
pub fn is_data_extension(extension: &str) -> bool {
    match runs(extension)[..] {
        [] | ["a"] => true,
        [word] if is_role_word(word) || NEUTRAL_EXTENSIONS.contains(&word) => true,
        [word, number] if is_number(number) => is_role_word(word) || letter_role(word).is_some(),
        [first, ..] => is_number(first) && extension != "7z",
    }
}

/// The input's path without an extension, unless that holds the test's number.
pub fn test_name(input: &Path) -> PathBuf {
    match file_names::extension(input).contains(|c: char| c.is_ascii_digit()) {
        true => input.into(),
        false => file_names::without_extension(input),
    }
}

/// The path without its numbers, which the tests of one series have in common.
pub fn series(input: &Path) -> String {
    input.to_string_lossy().replace(|c: char| c.is_ascii_digit(), "")
}

/// Orders `input2` before `input10`.
pub fn numeric_order(name: &str) -> Vec<(usize, String)> {
    let part = |run: &str| match is_number(run) {
        true => (run.trim_start_matches('0').len(), run.trim_start_matches('0').into()),
        false => (usize::MAX, run.into()),
    };
    runs(name).into_iter().map(part).collect()
}

/// The runs of letters and the runs of digits.
fn runs(name: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    for mut rest in name.split(|c: char| !c.is_alphanumeric()) {
        while !rest.is_empty() {
            let length = rest.find(|c: char| c.is_ascii_digit() != is_number(rest));
            let (run, after) = rest.split_at(length.unwrap_or(rest.len()));
            runs.push(run);
            rest = after;
        }
    }
    runs
}

/// Whether it starts with a digit.
fn is_number(run: &str) -> bool {
    run.starts_with(|c: char| c.is_ascii_digit())
}

fn word_role(word: &str) -> Option<Role> {
    [(INPUT_WORDS, Role::Input), (ANSWER_WORDS, Role::Answer), (OUTPUT_WORDS, Role::Output)]
        .into_iter()
        .find(|(words, _)| words.split(' ').any(|it| it.eq_ignore_ascii_case(word)))
        .map(|(_, role)| role)
}

fn letter_role(word: &str) -> Option<Role> {
    match word {
        "i" | "I" => Some(Role::Input),
        "o" | "O" => Some(Role::Output),
        _ => None,
    }
}

/// The role that the path's last such word gives it, and the rest of the path, which an input and
/// its answer share.
fn role_and_key(relative: &Path) -> Option<(Role, String)> {
    let extension = file_names::extension(relative);
    if !is_data_extension(&extension) || file_names::standard_name(relative).starts_with("readme") {
        return None;
    }
    let path = match NEUTRAL_EXTENSIONS.contains(&extension.as_str()) {
        true => file_names::without_extension(relative),
        false => file_names::without_added_txt(relative).into(),
    };
    let path = path.to_string_lossy();
    let mut parts = Vec::from_iter(path.split('/').map(runs));
    let is_in_folder = parts.len() > 1;
    let name = parts.last_mut()?;
    let is_numbered = name.iter().any(|run| is_number(run));
    // A lone `input.txt` and `output.txt` are more often what a solution's last run left.
    if !(is_numbered || is_in_folder || is_role_word(&extension) || extension == "dat") {
        return None;
    }
    let may_be_unmarked = extension == "dat"
        || name.first().is_some_and(|first| is_number(first))
        || (is_numbered && name.iter().any(|run| run.to_lowercase().starts_with("test")))
        || (is_numbered && extension.is_empty());
    // A single letter counts only in a name that has no such word: `01.a`, `I.1`, `task.o1`.
    let by_letter = match name[..] {
        _ if name.iter().any(|run| is_role_word(run)) => None,
        [.., _] if extension == "a" => name.pop().map(|_| Role::Answer),
        [.., letter, number] if is_number(number) && letter_role(letter).is_some() => {
            letter_role(name.remove(name.len() - 2))
        }
        _ => None,
    };
    let by_word = parts.iter().flatten().rev().find_map(|run| word_role(run));
    let role = by_letter.or(by_word).or(may_be_unmarked.then_some(Role::Unmarked))?;
    parts.iter_mut().for_each(|part| part.retain(|run| !is_role_word(run)));
    let parts = parts.iter().filter(|part| !part.is_empty()).map(|part| part.join(" "));
    Some((role, Vec::from_iter(parts).join("/")))
}

fn is_executable(path: &Path) -> bool {
    head(path, 4) == b"\x7fELF"
}

impl Candidates<'_> {
    /// Why these files make no single test, if they have an answer and do not.
    pub fn ambiguity(&self, base: &Path) -> Option<String> {
        let list = |files: &[&PathBuf]| {
            let names = files.iter().map(|it| it.strip_prefix(base).unwrap_or(it));
            text::list_first(names.map(Path::to_string_lossy), 5, 100)
        };
        let (inputs, answers) = (&self.inputs, &self.answers);
        match (inputs.len(), answers.len()) {
            (_, 0) | (1, 1) => None,
            (1, _) => {
                Some(format!("the answer of {} could be any of {}", list(inputs), list(answers)))
            }
            _ => Some(format!("the input of {} could be any of {}", list(answers), list(inputs))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(names: &str) -> String {
        let files = Vec::from_iter(names.split(' ').map(PathBuf::from));
        let describe = |found: Candidates| {
            let pair =
                format!("{}>{}", found.inputs[0].display(), found.answers.first()?.display());
            Some(found.ambiguity("".as_ref()).unwrap_or(pair))
        };
        Vec::from_iter(group("".as_ref(), &files).into_iter().filter_map(describe)).join(" ")
    }

    #[test]
    fn one_rule_pairs_every_layout() {
        for pair in [
            "input/input00.txt>output/output00.txt",
            "in/1.txt>out/1.out",
            "in/sum1a.in>out/sum1a.out",
            "input/1>output/1",
            "in/1.dat>out/1.dat",
            "I.1>O.1",
            "sum.i1>sum.o1",
            "sum.in1>sum.ou1",
            "sum.in.1a>sum.out.1a",
            "sum.dummy.in.1>sum.dummy.out.1",
            "output.in.1>output.out.1",
            "grader_test1.in>grader_test1.ok",
            "Input1.TXT>output1.txt",
            "01>01.a",
            "tests/01.txt>tests/01.A",
            "1.in>1.sol",
            "sum.dat>sum.ans",
            "test1.txt>test1_expected.txt",
            "été1.inp>été1.out",
        ] {
            assert_eq!(pairs(&pair.replace('>', " ")), pair);
        }
    }

    #[test]
    fn other_files_make_no_pair() {
        for files in [
            "input.txt output.txt",
            "input1.cpp output1.cpp",
            "main.i main.o",
            "sum sum.out",
            "week1.txt week1.out",
            "in/README.txt out/README.txt",
            "in.7z out.7z",
            "a/in1.txt b/out1.txt",
        ] {
            assert_eq!(pairs(files), "", "{files}");
        }
    }

    #[test]
    fn the_clearer_name_wins_and_a_tie_is_explained() {
        assert_eq!(pairs("1.txt 1.inp 1.out 1.sol"), "1.inp>1.sol");
        assert_eq!(pairs("1.inp 1.ok 1.sol"), "the answer of 1.inp could be any of 1.ok, 1.sol");
        assert_eq!(pairs("I.1 in1.txt O.1"), "the input of O.1 could be any of I.1, in1.txt");
    }

    #[test]
    fn numbers_sort_as_numbers() {
        let mut names = ["t.10", "t.dummy.1", "t.2b", "t.02a", "t.99999999999999999999999", "t.0"];
        names.sort_by_key(|name| numeric_order(name));
        assert_eq!(
            names,
            ["t.0", "t.02a", "t.2b", "t.10", "t.99999999999999999999999", "t.dummy.1"]
        );
    }
}

//! Tests that are files: finding them, naming them and pairing them with their answers.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::language::Languages;
use crate::problem::{Answer, Input, InvalidOutput, MOST_TESTS, Test};
use crate::text;

pub const DEFAULT_GROUP: &str = "tests";
const DEEPEST: usize = 16;
const MOST_ENTRIES: usize = 10 * MOST_TESTS;

/// Hidden files, and the shadows that macOS adds to archives.
pub fn is_clutter(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

/// Whether it is a program in any language, rather than a header, a note or a leftover among them.
pub fn may_be_program(path: &Path, languages: &Languages) -> bool {
    const OTHERS: [&str; 13] = [
        "md", "txt", "yaml", "json", "toml", "in", "ans", "out", "class", "pyc", "o", "exe",
        "disabled",
    ];
    let is_other = path.extension().is_none_or(|own| OTHERS.iter().any(|other| own == *other));
    (path.is_dir() && path.extension().is_none_or(|own| own != "disabled"))
        || !(is_other || languages.all().iter().any(|language| language.accompanies(path)))
}

/// Every file under the folder down to `depth`, following links, in no order.
pub fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).into_iter();
    let mut files = Vec::new();
    for (count, entry) in walk.filter_entry(|entry| !is_clutter(entry.file_name())).enumerate() {
        if count == MOST_ENTRIES {
            return Err(Error::input(format!(
                "{} holds more than {MOST_ENTRIES} files",
                text::path(folder)
            ))
            .remedy("keep the tests in a folder of their own"));
        }
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(cause) if cause.loop_ancestor().is_some() => {}
            // A test that cannot be read must not quietly drop out; a stray broken link may.
            Err(cause) => match cause.path().map(PathBuf::from) {
                Some(path) if !is_input(&path) && !path.exists() => {}
                path => {
                    return Err(Error::unreadable(&path.unwrap_or(folder.into()), &cause.into()));
                }
            },
        }
    }
    Ok(files)
}

fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("in"))
}

/// Every `.in` under a folder that need not exist, by name.
pub fn inputs_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = if folder.is_dir() { files_under(folder, DEEPEST)? } else { Vec::new() };
    files.retain(|path| is_input(path));
    files.sort();
    Ok(files)
}

/// Each `NAME.in` with the wrong output in `NAME.out`, and the right one in `NAME.ans` if it is there.
pub fn invalid_outputs(folder: &Path) -> Result<Vec<InvalidOutput>> {
    let case = |input: PathBuf| {
        let (answer, output) = (input.with_extension("ans"), input.with_extension("out"));
        if !output.is_file() {
            return Err(Error::input(format!("{} has no .out file beside it", text::path(&input)))
                .remedy("put the output that must be rejected there"));
        }
        Ok(InvalidOutput { input, answer: answer.is_file().then_some(answer), output })
    };
    inputs_under(folder)?.into_iter().map(case).collect()
}

/// Every `.in` under the folder, as the default group.
pub fn all_under(folder: &Path, otherwise: Answer) -> Result<Vec<Test>> {
    let tests = to_tests(inputs_under(folder)?, 0, DEFAULT_GROUP, &otherwise);
    if tests.len() > MOST_TESTS {
        return Err(Error::input(format!("{} holds {} tests", text::path(folder), tests.len()))
            .remedy(format!("a problem may have at most {MOST_TESTS}")));
    }
    Ok(tests)
}

/// The files that a pattern such as `data/**/*.in` matches.
pub fn matching(root: &Path, pattern: &glob::Pattern) -> Result<Vec<PathBuf>> {
    let parts: Vec<Component> = Path::new(pattern.as_str()).components().collect();
    let is_literal =
        |part: &&Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    let (fixed, wild) = parts.split_at(parts.iter().take_while(is_literal).count());
    let base = root.join(fixed.iter().collect::<PathBuf>());
    if wild.is_empty() || !base.is_dir() {
        return Ok(Vec::from_iter((wild.is_empty() && base.is_file()).then_some(base)));
    }
    let wild: PathBuf = wild.iter().collect();
    let depth = if pattern.as_str().contains("**") { DEEPEST } else { wild.iter().count() };
    let tail = glob::Pattern::new(&wild.to_string_lossy()).unwrap_or_default();
    let options =
        glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let mut files = files_under(&base, depth)?;
    files.retain(|path| {
        path.strip_prefix(&base)
            .is_ok_and(|rest| tail.matches_with(&rest.to_string_lossy(), options))
    });
    Ok(files)
}

/// Names each file by its path below the folder that they all share, and orders them by that name.
pub fn to_tests(
    mut files: Vec<PathBuf>,
    group: usize,
    group_name: &str,
    otherwise: &Answer,
) -> Vec<Test> {
    files.sort();
    files.dedup();
    let mut shared =
        files.first().and_then(|file| file.parent()).map(PathBuf::from).unwrap_or_default();
    while !files.iter().all(|file| file.starts_with(&shared)) && shared.pop() {}
    let to_test = |file: PathBuf| {
        let below = file.strip_prefix(&shared).unwrap_or(&file).with_extension("");
        let parts = below.components().filter(|part| matches!(part, Component::Normal(_)));
        let name = parts
            .fold(group_name.to_string(), |name, part| name + "/" + &safe_name(part.as_os_str()));
        let beside = ["ans", "out", "ANS", "OUT"]
            .into_iter()
            .map(|extension| file.with_extension(extension));
        let answer = beside.into_iter().find(|answer| *answer != file && answer.is_file());
        Test {
            name,
            group,
            answer: answer.map_or(otherwise.clone(), Answer::File),
            input: Input::File(file),
            setup: None,
        }
    };
    let mut tests: Vec<Test> = files.into_iter().map(to_test).collect();
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    make_names_unique(&mut tests);
    tests
}

/// A repeated name gets `-2`, `-3` and so on.
pub fn make_names_unique(tests: &mut [Test]) {
    let mut uses = std::collections::HashMap::new();
    for test in tests {
        while let Some(count) = uses.get_mut(&test.name) {
            *count += 1;
            test.name = format!("{}-{count}", test.name);
        }
        uses.insert(test.name.clone(), 1);
    }
}

/// A file name that can be printed and typed as it is.
pub fn safe_name(name: &OsStr) -> String {
    let printable = |c: char| text::escape(c.to_string().as_bytes()).chars().count() == 1;
    name.to_string_lossy()
        .chars()
        .map(|c| if c.is_ascii_graphic() || printable(c) { c } else { '_' })
        .collect()
}

/// For a problem with no reference solution: refuses an input file that has no answer.
pub fn require_answers(tests: &[Test], remedy: &str) -> Result<()> {
    let Some(test) = tests.iter().find(|test| test.answer == Answer::FromReference) else {
        return Ok(());
    };
    Err(match &test.input {
        Input::File(path) => {
            let answer = path.with_extension("ans");
            let answer = text::path(answer.file_name().unwrap_or_default().as_ref());
            Error::input(format!("{} has no answer: there is no {answer}", text::path(path)))
                .remedy(remedy)
        }
        Input::Generated { .. } => Error::input(format!(
            "the generated test {} has no answer, and nothing can write one",
            test.name
        ))
        .remedy("put a solution in solutions/accepted/, or name one with `reference = \"...\"`"),
    })
}

//! Finding the one program among a student's source files.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::gather::File;
use super::{Rules, listed};
use crate::error::{Doing, Error, Result};
use crate::language::Language;
use crate::program::Source;
use crate::text;

/// After the problem's id, the names that mark the program among several.
const PREFERRED: [&str; 4] = ["main", "__main__", "solution", "sol"];
const LISTED: usize = 5;

struct Candidate<'a> {
    file: &'a File,
    language: &'a Arc<Language>,
    /// Whether it defines `main`, for a compiled language.
    has_main: bool,
}

impl Candidate<'_> {
    fn path(&self) -> &Path {
        self.file.name.as_ref()
    }

    fn stem(&self) -> &str {
        self.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    fn is_script(&self) -> bool {
        self.language.compile.is_empty()
    }

    /// Unit tests and build scripts.
    fn is_scaffolding(&self) -> bool {
        let stem = self.stem();
        ["setup", "conftest", "__init__", "build", "test", "tests"].contains(&stem)
            || stem.starts_with("test_")
            || ["_test", ".test", "Test", "Tests"].iter().any(|end| stem.ends_with(end))
    }
}

/// The program, and a remark if it was one of several. `others` names the files that are not sources.
pub fn program(
    files: &[File],
    others: &[String],
    rules: &Rules,
    scratch: &Path,
) -> Result<(Source, Option<String>)> {
    let candidates: Vec<Candidate> =
        files.iter().filter_map(|file| candidate(file, rules)).collect();
    let mut starters = starters(&candidates, rules);
    let names = listed(starters.iter().map(|starter| starter.file.name.as_str()), LISTED);
    let is_choice = starters.len() > 1;
    let is_named = |starter: &&Candidate, name: &str| letters(starter.stem()) == letters(name);
    let mut preferred = [rules.problem].into_iter().chain(PREFERRED);
    if let Some(name) = preferred.find(|name| starters.iter().any(|one| is_named(one, name))) {
        starters.retain(|starter| is_named(starter, name));
    }
    let starter = match starters[..] {
        [only] => only,
        [] => return Err(nothing_gradable(files, others, rules)),
        _ => {
            return Err(Error::input(format!("the hand-in holds several programs: {names}"))
                .remedy("remove all but one, or choose with --file or --language"));
        }
    };
    let chosen = text::clip(starter.file.name.as_bytes(), 100);
    let remark = is_choice.then(|| format!("graded {chosen} out of {names}"));
    Ok((assemble(starter, &candidates, files, rules, scratch)?, remark))
}

fn candidate<'a>(file: &'a File, rules: &'a Rules) -> Option<Candidate<'a>> {
    static MAIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:[^/*\n]*\s)?main\s*\(").expect("a valid pattern"));
    let path = Path::new(&file.name);
    let language = match rules.language {
        Some(language) => Some(language).filter(|language| language.claims(path))?,
        None => rules.languages.of_file(path, &file.bytes)?,
    };
    let mentions = |line: &&[u8]| memchr::memmem::find(line, b"main").is_some();
    let mut lines = file.bytes.split(|&byte| byte == b'\n').filter(mentions);
    let has_main = lines.any(|line| MAIN.is_match(&String::from_utf8_lossy(line)));
    Some(Candidate { file, language, has_main })
}

/// The files that could start a program, without copies.
fn starters<'a>(candidates: &'a [Candidate<'a>], rules: &Rules) -> Vec<&'a Candidate<'a>> {
    let imports: Vec<_> = candidates.iter().map(imported_words).collect();
    let is_imported = |one: &Candidate| {
        let mut all = candidates.iter().zip(&imports);
        all.any(|(other, words)| other.file.name != one.file.name && words.contains(one.stem()))
    };
    let mut starters: Vec<&Candidate> =
        candidates.iter().filter(|candidate| rules.allows(&candidate.file.name)).collect();
    let mut prefer = |wanted: &dyn Fn(&Candidate) -> bool| {
        if starters.iter().any(|starter| wanted(starter)) {
            starters.retain(|starter| wanted(starter));
        }
    };
    prefer(&|one| !one.file.bytes.trim_ascii().is_empty());
    prefer(&|one| one.is_script() || one.has_main);
    prefer(&|one| !one.is_scaffolding());
    prefer(&|one| !is_imported(one));
    let mut seen = HashSet::new();
    starters.retain(|starter| seen.insert(&starter.file.bytes));
    starters
}

/// The words on a script's lines that bring in other files. A unit test's do not count.
fn imported_words<'a>(candidate: &Candidate<'a>) -> HashSet<&'a str> {
    let is_read = candidate.is_script() && !candidate.is_scaffolding();
    let text = candidate.file.bytes.utf8_chunks().map(|chunk| chunk.valid()).filter(|_| is_read);
    let lines = text
        .flat_map(str::lines)
        .filter(|line| line.contains("import") || line.contains("require("));
    lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect()
}

/// The starter with the modules and headers that may belong to it.
fn assemble(
    starter: &Candidate,
    candidates: &[Candidate],
    files: &[File],
    rules: &Rules,
    scratch: &Path,
) -> Result<Source> {
    let language = starter.language;
    let is_module = |other: &&Candidate| {
        language.claims(other.path())
            && other.file.name != starter.file.name
            && !other.is_scaffolding()
            && (other.is_script() || !other.has_main)
    };
    let modules = candidates.iter().filter(is_module).map(|module| module.file);
    let headers = files.iter().filter(|file| language.accompanies(file.name.as_ref()));
    // Where the tool is given one file, it looks for the others from there.
    let is_rooted = language.uses("{entry}");
    let home = starter.path().parent().filter(|_| is_rooted).unwrap_or("".as_ref());
    let mut seen = HashSet::new();
    let parts: Vec<(&Path, &File)> = (modules.chain(headers))
        .filter_map(|file| Some((Path::new(&file.name).strip_prefix(home).ok()?, file)))
        .filter(|(path, file)| is_rooted || language.accompanies(path) || seen.insert(&file.bytes))
        .collect();
    if parts.is_empty() {
        return Ok(Source::single(starter.path(), starter.file.bytes.clone(), language));
    }
    // That file is found by its name.
    let main = Path::new("main").with_extension(starter.path().extension().unwrap_or_default());
    let entry = if is_rooted { &main } else { starter.path() };
    let folder = scratch.join("program");
    for (path, file) in parts.into_iter().chain([(entry, starter.file)]) {
        let path = folder.join(path);
        let made = fs::create_dir_all(path.parent().unwrap_or(&folder));
        made.and_then(|()| fs::write(&path, &file.bytes)).doing("lay out a hand-in's files")?;
    }
    Source::read(&folder, rules.languages, Some(language))
}

fn nothing_gradable(files: &[File], others: &[String], rules: &Rules) -> Error {
    if files.is_empty() && others.is_empty() {
        return Error::input("the hand-in is empty");
    }
    let language = rules.language.map_or("a known language", |language| &language.name);
    let wanted = match rules.file {
        Some(pattern) => format!("that matches {}", text::escape(pattern.as_str().as_bytes())),
        None => format!("in {language}"),
    };
    let names = files.iter().map(|file| &file.name).chain(others).map(String::as_str);
    Error::input(format!("no source file {wanted}; the hand-in holds {}", listed(names, LISTED)))
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

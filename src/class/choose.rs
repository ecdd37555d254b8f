//! Finding the one program among a student's source files.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::gather::File;
use super::{Rules, listed};
use crate::archive;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::program::Source;
use crate::text;

/// After the problem's id, the names that mark the program among several.
const PREFERRED: [&str; 3] = ["solution", "sol", "main"];
const LISTED: usize = 5;

struct Candidate<'a> {
    file: &'a File,
    language: &'a Arc<Language>,
    /// Whether it defines `main`, for a compiled language.
    has_main: bool,
    /// The words on its lines that bring in other files, for a script.
    imports: HashSet<&'a str>,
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

    /// Whether it names the other script, or the package that holds it.
    fn imports(&self, other: &Self) -> bool {
        let folders = other.file.name.rsplit('/').skip(1).take(1);
        let is_packaged = other.path().parent() != self.path().parent();
        let mut names = folders.filter(|_| is_packaged).chain([other.stem()]);
        self.is_script()
            && self.language.claims(other.path())
            && self.file.name != other.file.name
            && names.any(|name| self.imports.contains(name))
    }

    /// How many folders lead to both.
    fn nearness(&self, other: &Self) -> usize {
        self.path().iter().zip(other.path()).take_while(|(own, other)| own == other).count()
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
    let path = Path::new(&file.name);
    let language = match rules.language {
        Some(language) => Some(language).filter(|language| language.claims(path))?,
        None => rules.languages.of_file(path, &file.bytes)?,
    };
    let has_main = defines_main(&file.bytes);
    Some(Candidate { file, language, has_main, imports: imported_words(&file.bytes) })
}

fn defines_main(source: &[u8]) -> bool {
    static MAIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|\s)main\s*\(").expect("a valid pattern"));
    let code = lines(source).filter_map(|line| line.split("//").next());
    code.filter(|line| line.contains("main") && !line.trim_start().starts_with('*'))
        .any(|line| MAIN.is_match(line))
}

fn imported_words(source: &[u8]) -> HashSet<&str> {
    let brings_in =
        |line: &&str| ["import", "from ", "require("].iter().any(|word| line.contains(word));
    let words = |line| str::split(line, |c: char| !c.is_alphanumeric() && c != '_' && c != '-');
    lines(source).filter(brings_in).flat_map(words).collect()
}

fn lines(source: &[u8]) -> impl Iterator<Item = &str> {
    source.utf8_chunks().flat_map(|chunk| chunk.valid().lines())
}

/// The files that could start a program, without copies.
fn starters<'a>(candidates: &'a [Candidate<'a>], rules: &Rules) -> Vec<&'a Candidate<'a>> {
    let is_imported = |one: &Candidate| {
        candidates.iter().any(|other| !other.is_scaffolding() && other.imports(one))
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

/// The sources that belong to the starter's program, and not to another exercise or a backup.
fn modules<'a>(starter: &'a Candidate, candidates: &'a [Candidate]) -> Vec<&'a File> {
    let mut others: Vec<&Candidate> = (candidates.iter())
        .filter(|other| {
            other.file.name != starter.file.name && starter.language.claims(other.path())
        })
        .collect();
    if starter.is_script() {
        let (mut reached, mut next) = (vec![starter], 0);
        while let Some(&script) = reached.get(next) {
            reached.extend(others.extract_if(.., |other| script.imports(other)));
            next += 1;
        }
        return reached[1..].iter().map(|module| module.file).collect();
    }
    let (rivals, modules): (Vec<_>, Vec<_>) = others.into_iter().partition(|other| other.has_main);
    let is_own = |module: &&Candidate| {
        let is_nearer = |rival: &&Candidate| rival.nearness(module) > starter.nearness(module);
        !module.is_scaffolding() && !rivals.iter().any(is_nearer)
    };
    modules.into_iter().filter(is_own).map(|module| module.file).collect()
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
    let headers = files.iter().filter(|file| language.accompanies(file.name.as_ref()));
    // Where the tool is given one file, it looks for the others from there.
    let is_rooted = language.uses("{entry}");
    let home = starter.path().parent().filter(|_| is_rooted).unwrap_or("".as_ref());
    let mut seen = HashSet::new();
    let parts: Vec<(&Path, &File)> = (modules(starter, candidates).into_iter().chain(headers))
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
        let place = folder.join(path);
        let made = fs::create_dir_all(place.parent().unwrap_or(&folder));
        made.and_then(|()| fs::write(&place, &file.bytes)).map_err(|cause| {
            archive::unwritable("the hand-in", &text::clip(file.name.as_bytes(), 100), &cause)
        })?;
    }
    Source::read(&folder, rules.languages, Some(language)).map_err(|error| Error {
        message: error.message.replace(&text::path(&folder), "the hand-in"),
        ..error
    })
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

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
use crate::language::{Language, Naming};
use crate::program::Source;
use crate::spreadsheet::same_heading;
use crate::text;

/// After the problem's id, the names that mark the program among several.
const PREFERRED: [&str; 3] = ["solution", "sol", "main"];
/// A source that names one of these is a unit test, and does not compile here.
const TEST_LIBRARIES: [&str; 4] = ["org.junit", "junit.framework", "org.testng", "gtest/gtest.h"];
const LISTED: usize = 5;

struct Candidate<'a> {
    file: &'a File,
    language: &'a Arc<Language>,
    /// Whether it defines `main` or, in a script, asks whether it is the main file.
    has_main: bool,
    /// The names by which a script or a Java class brings in other files.
    imports: HashSet<&'a str>,
    /// Unit tests and build scripts.
    is_scaffolding: bool,
    /// How well its name marks it as the program; less is better.
    rank: Option<usize>,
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

    fn may_start(&self) -> bool {
        self.is_script() || self.has_main
    }

    /// Whether it names the other script or the package that holds it, or a class beside it.
    fn imports(&self, other: &Self) -> bool {
        let folders = other.file.name.rsplit('/').skip(1).take(1);
        let is_packaged = other.path().parent() != self.path().parent();
        let mut names = folders.filter(|_| is_packaged).chain([other.stem()]);
        (self.is_script() || !is_packaged)
            && self.language.claims(other.path())
            && self.file.name != other.file.name
            && names.any(|name| self.imports.contains(name))
    }

    /// How many folders lead to both.
    fn nearness(&self, other: &Self) -> usize {
        self.path().iter().zip(other.path()).take_while(|(own, other)| own == other).count()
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
    // A module that could run by itself is worth the teacher's look too.
    let is_second = |one: &&Candidate| {
        one.has_main
            && starters.iter().any(|starter| starter.imports(one))
            && starters.iter().all(|starter| starter.file.name != one.file.name)
    };
    let all = starters.iter().copied().chain(candidates.iter().filter(is_second));
    let all = Vec::from_iter(all.map(|one| one.file.name.as_str()));
    let (is_choice, names) = (all.len() > 1, listed(all.into_iter(), LISTED));
    let best = starters.iter().filter_map(|starter| starter.rank).min();
    starters.retain(|starter| starter.rank == best);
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
    let (has_main, imports) = match language.naming {
        _ if language.compile.is_empty() => {
            let marker = language.entry_marker.as_deref();
            (marker.is_some_and(|it| mentions(file, it)), imported_words(&file.bytes))
        }
        Naming::Java => (defines_main(&file.bytes), used_classes(&file.bytes)),
        Naming::Main => (defines_main(&file.bytes), HashSet::new()),
    };
    let mut preferred = [rules.problem].into_iter().chain(PREFERRED);
    let rank = preferred.position(|name| is_called(&file.name, name));
    let is_scaffolding = rank.is_none() && is_scaffolding(file);
    Some(Candidate { file, language, has_main, imports, is_scaffolding, rank })
}

fn mentions(file: &File, words: &str) -> bool {
    memchr::memmem::find(&file.bytes, words.as_bytes()).is_some()
}

fn is_scaffolding(file: &File) -> bool {
    let name = file.name.rsplit('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = |word: &str| ["test", "tests", "tester"].contains(&&*word.to_lowercase());
    ["setup.py", "conftest.py", "__init__.py", "build.py", "build.rs"].contains(&name)
        || stem.split(['_', '-', '.', ' ']).any(is_test)
        || ["Test", "Tests"].iter().any(|end| stem.ends_with(end))
        || TEST_LIBRARIES.iter().any(|library| mentions(file, library))
}

fn defines_main(source: &[u8]) -> bool {
    static MAIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|\s)main\s*\(").expect("a valid pattern"));
    code(source).any(|line| line.contains("main") && MAIN.is_match(line))
}

fn imported_words(source: &[u8]) -> HashSet<&str> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        let statement = r"(^|[;:])\s*(import\b|from\s+\S+\s+import\b)";
        let call = r"\b(require|import|import_module|__import__)\s*\(";
        Regex::new(&format!(r#"{statement}|{call}|\bfrom\s*["']\."#)).expect("a valid pattern")
    });
    let brings_in = |line: &&str| {
        ["import", "from", "require"].iter().any(|word| line.contains(word))
            && IMPORT.is_match(line)
    };
    let words = |line| str::split(line, |c: char| !c.is_alphanumeric() && c != '_' && c != '-');
    let uncommented = code(source).filter_map(|line| line.split('#').next());
    uncommented.filter(brings_in).flat_map(words).collect()
}

/// The classes that a Java source makes, extends or calls, and does not declare.
fn used_classes(source: &[u8]) -> HashSet<&str> {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bclass\s+(\w+)|\b(?:new|extends)\s+(\w+)|\b(\w+)\.\w+\s*\(")
            .expect("a valid pattern")
    });
    let (mut declared, mut used) = (HashSet::new(), HashSet::new());
    for found in code(source).flat_map(|line| CLASS.captures_iter(line)) {
        declared.extend(found.get(1).map(|name| name.as_str()));
        used.extend(found.get(2).or(found.get(3)).map(|name| name.as_str()));
    }
    &used - &declared
}

/// The lines, without most comments.
fn code(source: &[u8]) -> impl Iterator<Item = &str> {
    let lines = source.utf8_chunks().flat_map(|chunk| chunk.valid().lines());
    lines.filter(|line| !line.trim_start().starts_with('*')).filter_map(|it| it.split("//").next())
}

/// The files that could start a program, without copies.
fn starters<'a>(candidates: &'a [Candidate<'a>], rules: &Rules) -> Vec<&'a Candidate<'a>> {
    let is_imported = |one: &Candidate| {
        let mut users =
            candidates.iter().filter(|other| other.may_start() && !other.is_scaffolding);
        users.any(|user| user.imports(one))
    };
    // A helper of the student's own, such as a benchmark, may import a program that is whole.
    let is_led = candidates.iter().any(|one| one.rank.is_some() && !is_imported(one));
    let is_whole = |one: &Candidate| !is_led && one.rank.is_some() && one.has_main;
    let mut starters: Vec<&Candidate> =
        candidates.iter().filter(|candidate| rules.allows(&candidate.file.name)).collect();
    let mut prefer = |wanted: &dyn Fn(&Candidate) -> bool| {
        if starters.iter().any(|starter| wanted(starter)) {
            starters.retain(|starter| wanted(starter));
        }
    };
    prefer(&|one| !one.file.bytes.trim_ascii().is_empty());
    prefer(&|one| one.may_start());
    prefer(&|one| !one.is_scaffolding);
    prefer(&|one| !is_imported(one) || is_whole(one));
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
    let (mut reached, mut next) = (vec![starter], 0);
    while let Some(&importer) = reached.get(next) {
        reached.extend(others.extract_if(.., |other| importer.imports(other)));
        next += 1;
    }
    let (rivals, modules): (Vec<_>, Vec<_>) = others.into_iter().partition(|other| other.has_main);
    let is_own = |module: &&Candidate| {
        let is_nearer = |rival: &&Candidate| rival.nearness(module) > starter.nearness(module);
        !starter.is_script() && !module.is_scaffolding && !rivals.iter().any(is_nearer)
    };
    reached.extend(modules.into_iter().filter(is_own));
    reached[1..].iter().map(|module| module.file).collect()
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
    // That file is found by its name, and in capitals it comes before a module that is called so.
    let is_taken = parts.iter().any(|(path, _)| path.with_extension("") == Path::new("main"));
    let main = Path::new(if is_taken { "MAIN" } else { "main" })
        .with_extension(starter.path().extension().unwrap_or_default());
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

/// Whether the file has this name, whatever its folder, extension, letter case and punctuation.
pub fn is_called(file: &str, name: &str) -> bool {
    let stem = Path::new(file).file_stem().unwrap_or_default();
    same_heading(&stem.to_string_lossy(), name)
}

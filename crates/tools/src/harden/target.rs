//! Choosing the solutions to mutate.

use std::path::{Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::language::Languages;
use judge_core::problem::Problem;
use judge_core::text;
use judge_engine::lexer::{Syntax, tokenize};
use judge_engine::program::Source;

use super::mutate::{self, ChangedLine, Mutation, Schema};
use crate::stress::oracle;

const MAX_SOLUTIONS: usize = 6;
const MAX_SOLUTION_BYTES: usize = 256 << 10;
/// With one of these, a mutant may fail in a schema and pass in its own build: it reads the clock,
/// or has undefined behaviour that nothing checks.
const BUILD_DEPENDENT_WORDS: [&str; 8] = [
    "clock",
    "clock_gettime",
    "gettimeofday",
    "chrono",
    "__rdtsc",
    "Instant",
    "SystemTime",
    "unsafe",
];

/// A solution that can be mutated.
pub struct MutationTarget {
    pub source: Source,
    /// The main file, for the lexer. If it is not UTF-8, each character stands for one byte, so that
    /// a mutant's string literals keep their bytes.
    text: String,
    is_utf8: bool,
    syntax: Syntax,
}

impl MutationTarget {
    fn new(source: Source) -> Option<Self> {
        let syntax = Syntax::for_language(&source.language).filter(|syntax| {
            matches!(syntax, Syntax::C | Syntax::Java | Syntax::Python | Syntax::Rust)
        })?;
        let bytes = Some(source.entry_text()).filter(|bytes| bytes.len() <= MAX_SOLUTION_BYTES)?;
        let (text, is_utf8) = match str::from_utf8(bytes) {
            Ok(text) => (text.into(), true),
            Err(_) => (bytes.iter().copied().map(char::from).collect(), false),
        };
        Some(Self { source, text, is_utf8, syntax })
    }

    pub(super) fn mutations(&self) -> Vec<Mutation> {
        mutate::mutations(&self.text, self.syntax)
    }

    pub(super) fn changed_lines(&self, mutation: &Mutation) -> Vec<ChangedLine> {
        mutate::changed_lines(self.source.entry_text(), &self.encode(&mutation.apply(&self.text)))
    }

    pub(super) fn mutant(&self, mutation: &Mutation) -> Source {
        self.with_text(&mutation.apply(&self.text))
    }

    pub(super) fn is_cpp(&self) -> bool {
        self.source.language.extensions.iter().any(|extension| extension == "cpp")
    }

    /// Whether its mutants may first be run from a schema. The other languages build quickly or
    /// start slowly, so they would gain little.
    pub(super) fn can_be_screened(&self) -> bool {
        let depends_on_build = |(_, bytes, _): (&str, &[u8], bool)| {
            let text = String::from_utf8_lossy(bytes);
            tokenize(&text, self.syntax).any(|token| BUILD_DEPENDENT_WORDS.contains(&token.text))
        };
        (self.is_cpp() || self.syntax == Syntax::Rust) && !self.source.files().any(depends_on_build)
    }

    pub(super) fn schema<'s>(&'s self, mutations: &'s [(usize, Mutation)]) -> Option<Schema<'s>> {
        Schema::new(&self.text, self.syntax, mutations)
    }

    /// The solution with a changed text of its main file.
    pub(super) fn with_text(&self, text: &str) -> Source {
        self.source.with_entry_text(self.encode(text))
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        if self.is_utf8 { text.into() } else { text.chars().map(|byte| byte as u8).collect() }
    }
}

#[derive(Default)]
pub struct Targets {
    pub chosen: Vec<MutationTarget>,
    /// The names of the accepted solutions that cannot be mutated, or are too many.
    pub left_out: Vec<String>,
    /// Programs to search as they are.
    pub submissions: Vec<Source>,
}

/// The named solutions, or else the problem's accepted ones, the reference first.
pub fn load_targets(
    problem: &Problem,
    requested: &[PathBuf],
    languages: &Languages,
) -> Result<Targets> {
    let remedy = "mutants are made of C, C++, Rust, Python and Java sources of at most 256 KiB: name an accepted one with --solution";
    let read = |path: &Path| oracle::read_jury_source(problem, path, languages);
    let required = |path: &PathBuf| {
        let rejection =
            || Error::input(format!("cannot mutate {}", text::path(path))).remedy(remedy);
        MutationTarget::new(read(path)?).ok_or_else(rejection)
    };
    if !requested.is_empty() {
        let chosen = requested.iter().map(required).collect::<Result<_>>()?;
        return Ok(Targets { chosen, ..Targets::default() });
    }
    let reference = oracle::reference_path(problem);
    let others = oracle::accepted_solutions(problem).map(|solution| &*solution.path);
    let paths = reference.into_iter().chain(others.filter(|&path| Some(path) != reference));
    let (mut chosen, mut left_out) = (Vec::new(), Vec::new());
    for path in paths {
        match read(path).ok().and_then(MutationTarget::new) {
            Some(target) if chosen.len() < MAX_SOLUTIONS => chosen.push(target),
            _ => left_out.push(problem.display_path(path)),
        }
    }
    if chosen.is_empty() {
        let message = format!("{} has no accepted solution to mutate", problem.name);
        return Err(Error::input(message).remedy(remedy));
    }
    Ok(Targets { chosen, left_out, submissions: Vec::new() })
}

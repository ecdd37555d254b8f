//! Polygon packages: `problem.xml`, with testlib programs.

mod groups;
mod xml;

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::IMPORTED_PROCESSES;
use super::folder::{Folder, unsupported};
use crate::error::{self, Error, Result};
use crate::language::{Language, Languages, Toolchain};
use crate::problem::{
    Building, Checker, Demand, Expected, Format, InvalidOutput, JuryProgram, Limits, PYTHON_2,
    Problem, Protocol, Recipe, Solution, Streams,
};
use crate::store::{Key, Store};
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict::{self, Ac, Mle, Ole, Rte, Tle, Wa};

pub const MANIFEST: &str = "problem.xml";

struct Loader<'a> {
    folder: Folder,
    manifest: &'a xml::Problem,
    /// The manifest's path, safe to print.
    place: String,
    store: &'a Store,
    languages: &'a Languages,
    building: Building,
}

pub fn load(root: &Path, id: String, store: &Store, languages: &Languages) -> Result<Problem> {
    let folder = Folder::open(root)?;
    let path = folder.find(MANIFEST)?.unwrap_or_default();
    let (place, bytes) =
        (text::path(&path), text::without_bom(error::read_limited(&path, 16 * MIB)?));
    let manifest: &xml::Problem = &quick_xml::de::from_str(&String::from_utf8_lossy(&bytes))
        .map_err(|cause| {
            Error::input(format!("{place}: {}", text::clip(cause.to_string().as_bytes(), 300)))
                .remedy("correct the XML, or download the package again")
        })?;
    let mut loader =
        Loader { folder, manifest, place, store, languages, building: Building::default() };
    loader.refuse_unsupported()?;
    let testset = loader.testset()?;
    let assets = &manifest.assets;

    let mut problem = Problem::new(id, root, Vec::new(), Vec::new());
    problem.limits = loader.limits(testset)?;
    problem.interactor =
        assets.interactor.as_ref().map(|it| loader.jury_program(it)).transpose()?;
    if let Some(checker) = &assets.checker {
        problem.checker = Checker::Program(loader.jury_program(checker)?);
        problem.invalid_outputs = loader.invalid_outputs(&checker.testset)?;
    }
    for validator in assets.validators.items.iter().chain(&assets.validator) {
        let path = loader.program(&validator.source)?;
        if loader.language(&path).is_none() {
            loader.folder.warn_of(&path, "is skipped: it is in Python 2 or in no known language");
            continue;
        }
        problem.validators.push(path);
        problem.invalid_inputs.extend(loader.invalid_inputs(&validator.testset)?);
    }
    if !problem.is_interactive() {
        problem.streams = loader.streams()?;
    }
    for solution in &assets.solutions.items {
        problem.solutions.extend(loader.solution(solution)?);
        if solution.tag == "main" {
            problem.reference = Some(loader.program(&solution.source)?);
        }
    }
    problem.reference = problem.reference.map(|main| loader.stand_in(main, &problem.solutions));
    loader.add_tests(testset, &mut problem)?;
    let names = &manifest.names.items;
    let name = names.iter().find(|name| name.language == "english").or(names.first());
    Ok(Problem {
        name: name.map_or(problem.name, |name| text::clip(name.value.as_bytes(), 200)),
        format: Format::Polygon,
        statement: loader.statement(),
        warnings: loader.folder.warnings(),
        building: loader.building,
        ..problem
    })
}

impl<'a> Loader<'a> {
    fn error(&self, message: &str) -> Error {
        Error::input(format!("{}: {}", self.place, text::clip(message.as_bytes(), 300)))
    }

    fn refuse_unsupported(&self) -> Result<()> {
        let manifest = self.manifest;
        let resources = &manifest.files.resources.items;
        let kind = manifest.assets.checker.as_ref().and_then(|checker| checker.kind.as_deref());
        let feature = if manifest.judging.run_count.is_some_and(|count| count != 1) {
            "Polygon's run-twice problems"
        } else if resources
            .iter()
            .flat_map(|it| &it.assets.items)
            .any(|asset| asset.name == "solution")
        {
            "resource files that are compiled into solutions (graders)"
        } else if kind.is_some_and(|kind| kind != "testlib") {
            "checkers of another type than testlib"
        } else {
            return Ok(());
        };
        Err(unsupported(&self.place, feature))
    }

    fn testset(&self) -> Result<&'a xml::Testset> {
        let all = &self.manifest.judging.testset;
        let chosen = all.iter().find(|testset| testset.name == "tests").or(all.first());
        let chosen = chosen
            .ok_or_else(|| self.error("there is no testset").remedy("add tests in Polygon"))?;
        for other in all.iter().filter(|other| other.name != chosen.name) {
            self.folder.warn(format!(
                "the testset `{}` is not judged",
                text::clip(other.name.as_bytes(), 60)
            ));
        }
        Ok(chosen)
    }

    fn limits(&self, testset: &xml::Testset) -> Result<Limits> {
        let time =
            testset.time_limit.map(|ms| ms / 1000.0).filter(|it| Limits::SECONDS.contains(it));
        let memory =
            testset.memory_limit.filter(|bytes| Limits::MEBIBYTES.contains(&(bytes / MIB as f64)));
        let (time, memory) = time.zip(memory).ok_or_else(|| {
            self.error("a limit is missing or out of range")
                .remedy("give time-limit in milliseconds, and memory-limit in bytes")
        })?;
        let (time, memory) = (Duration::from_secs_f64(time), memory as u64);
        Ok(Limits {
            time,
            memory,
            output: 256 * MIB,
            processes: IMPORTED_PROCESSES,
            ..Limits::default()
        })
    }

    fn streams(&self) -> Result<Streams> {
        let named = |name: &str| match name {
            "" | "stdin" | "stdout" => Ok(None),
            name if Streams::is_name(name) => Ok(Some(name.to_string())),
            name => Err(self
                .error(&format!("`{name}` cannot name a solution's file"))
                .remedy(Streams::NAME_RULE)),
        };
        let judging = &self.manifest.judging;
        Ok(Streams { input: named(&judging.input_file)?, output: named(&judging.output_file)? })
    }

    fn find(&self, written: &str) -> Result<Option<PathBuf>> {
        Ok(self.folder.find(written.replace('\\', "/"))?.filter(|path| path.is_file()))
    }

    fn program(&mut self, source: &xml::Source) -> Result<PathBuf> {
        let path = self.find(&source.path)?.ok_or_else(|| {
            self.error(&format!("there is no file `{}`", source.path))
                .remedy("download the package again")
        })?;
        let has_pypy = self.languages.by_id("pypy3").is_ok_and(|pypy| Toolchain::is_on_path(pypy));
        let language = match source.kind.as_str() {
            "python.2" | "python.pypy2" => Some(PYTHON_2),
            kind if kind.starts_with("python.pypy3") && has_pypy => Some("pypy3"),
            kind if kind.starts_with("cpp.") => Some("cpp"),
            _ => None,
        };
        let recipe = Recipe { language: language.map(String::from), ..Recipe::default() };
        self.building.recipes.insert(path.clone(), recipe);
        Ok(path)
    }

    fn language(&self, program: &Path) -> Option<&Arc<Language>> {
        match &self.building.recipes.get(program)?.language {
            Some(id) => self.languages.by_id(id).ok(),
            None => self.languages.of_file(program, b""),
        }
    }

    /// The main solution or, if it cannot be run here, an accepted one that can.
    fn stand_in(&self, main: PathBuf, solutions: &[Solution]) -> PathBuf {
        let accepted = solutions.iter().filter(|it| it.expected == Some(Expected::Verdict(Ac)));
        let mut paths = [&main].into_iter().chain(accepted.map(|solution| &solution.path));
        let can_run =
            |path: &&PathBuf| self.language(path).is_some_and(|it| Toolchain::is_on_path(it));
        paths.find(can_run).unwrap_or(&main).clone()
    }

    fn jury_program(&mut self, program: &xml::Program) -> Result<JuryProgram> {
        Ok(JuryProgram { path: self.program(&program.source)?, protocol: Protocol::Testlib })
    }

    fn solution(&mut self, solution: &xml::Program) -> Result<Option<Solution>> {
        let name =
            text::path(Path::new(&solution.source.path).file_name().unwrap_or_default().as_ref());
        let (expected, permitted, required): (_, &[Verdict], &[Verdict]) = match solution
            .tag
            .as_str()
        {
            "main" | "accepted" => (Some(Ac), &[Ac], &[]),
            "wrong-answer" | "presentation-error" => (Some(Wa), &[Ac, Wa], &[Wa]),
            "time-limit-exceeded" => (Some(Tle), &[Ac, Tle], &[Tle]),
            "memory-limit-exceeded" => (Some(Mle), &[Ac, Mle], &[Mle]),
            "time-limit-exceeded-or-accepted" => (None, &[Ac, Tle], &[]),
            "time-limit-exceeded-or-memory-limit-exceeded" => (None, &[Ac, Tle, Mle], &[Tle, Mle]),
            "rejected" => (None, &[], &[Wa, Tle, Mle, Rte, Ole]),
            tag => {
                self.folder.warn(format!(
                    "{name} is skipped: its tag is `{}`",
                    text::clip(tag.as_bytes(), 60)
                ));
                return Ok(None);
            }
        };
        Ok(Some(Solution {
            path: self.program(&solution.source)?,
            name,
            expected: Some(expected.map_or(Expected::Mixed, Expected::Verdict)),
            demands: vec![Demand {
                permitted: permitted.into(),
                required: required.into(),
                ..Demand::default()
            }],
        }))
    }

    /// The numbers of a program's own tests that have one of these verdicts, and need no group.
    fn numbers(testset: &xml::Testset, verdicts: &[&str]) -> Vec<usize> {
        let is_wanted =
            |test: &xml::Test| verdicts.contains(&test.verdict.as_str()) && test.group.is_none();
        testset
            .tests
            .items
            .iter()
            .zip(1..)
            .filter(|(test, _)| is_wanted(test))
            .map(|(_, it)| it)
            .collect()
    }

    fn invalid_inputs(&self, testset: &xml::Testset) -> Result<Vec<PathBuf>> {
        let numbers = Self::numbers(testset, &["invalid"]).into_iter();
        numbers
            .filter_map(|number| self.data(&testset.input_path_pattern, number).transpose())
            .collect()
    }

    fn invalid_outputs(&self, testset: &xml::Testset) -> Result<Vec<InvalidOutput>> {
        let mut cases = Vec::new();
        for number in Self::numbers(testset, &["wrong-answer", "presentation-error"]) {
            let input = self.data(&testset.input_path_pattern, number)?;
            let answer = self.data(&testset.answer_path_pattern, number)?;
            let output = self.data(&testset.output_path_pattern, number)?;
            cases.extend(input.zip(output).map(|(input, output)| InvalidOutput {
                input,
                answer,
                output,
            }));
        }
        Ok(cases)
    }

    /// The file that a pattern such as `tests/%02d` gives, with Unix line ends.
    fn data(&self, pattern: &str, number: usize) -> Result<Option<PathBuf>> {
        let parts = pattern
            .split_once('%')
            .and_then(|(before, rest)| Some((before, rest.split_once('d')?)));
        let Some((before, (width, after))) = parts else { return Ok(None) };
        let width = width.parse().unwrap_or(0).min(20);
        let found = self.find(&format!("{before}{number:0width$}{after}"))?;
        found.map(|path| without_crlf(path, self.store)).transpose()
    }

    fn statement(&self) -> Option<PathBuf> {
        let rank = |statement: &xml::Statement| {
            let kind =
                [".pdf", ".tex", ".html"].iter().position(|end| statement.path.ends_with(end))?;
            Some((statement.language != "english", kind, self.find(&statement.path).ok()??))
        };
        self.manifest.statements.items.iter().filter_map(rank).min().map(|(.., path)| path)
    }
}

/// The file itself or, if its first line ends in CRLF, a copy in the cache whose lines do not.
fn without_crlf(path: PathBuf, store: &Store) -> Result<PathBuf> {
    let unreadable = |cause| Error::unreadable(&path, &cause);
    let mut lines = std::fs::File::open(&path).map(BufReader::new).map_err(unreadable)?;
    let mut line = Vec::new();
    lines.read_until(b'\n', &mut line).map_err(unreadable)?;
    if !line.ends_with(b"\r\n") {
        return Ok(path);
    }
    let key = Key::of("without CRLF", &Key::of_file(&path).map_err(unreadable)?);
    if let Some(copy) = store.find(key) {
        return Ok(copy);
    }
    let mut file = store.new_file()?;
    let mut copy = BufWriter::new(&mut file);
    while !line.is_empty() {
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        copy.write_all(&line).map_err(|cause| store.failure(&cause))?;
        line.clear();
        lines.read_until(b'\n', &mut line).map_err(unreadable)?;
    }
    copy.flush().map_err(|cause| store.failure(&cause))?;
    drop(copy);
    store.publish_file(key, file)
}

//! Checks the values in `problem.xml`, and finds the programs and files that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_core::cache::Cache;
use judge_core::error::{Error, Result};
use judge_core::language::{Language, Languages};
use judge_core::problem::{
    BuildConfig, Expectation, Expected, InvalidOutput, IoFiles, JuryProgram, Limits, PYTHON_2,
    ProgramConfig, Protocol, Solution,
};
use judge_core::text;
use judge_core::units::MIB;
use judge_core::verdict::Verdict;
use judge_core::verdict::Verdict::{Ac, Mle, Ole, Rte, Tle, Wa};

use super::xml;
use crate::folder::{Folder, unsupported};
use crate::limits::IMPORTED_PROCESS_LIMIT;
use crate::text_files;

pub struct Loader<'a> {
    pub folder: &'a Folder,
    pub manifest: &'a xml::Problem,
    /// The manifest's path, safe to print.
    pub manifest_name: String,
    pub cache: &'a Cache,
    pub languages: &'a Languages,
    pub build_config: BuildConfig,
}

/// The standard in a source type such as `cpp.gcc11-64-winlibs-g++20`, as compilers spell it.
fn cpp_standard(kind: &str) -> Option<&str> {
    let compiler = kind.strip_prefix("cpp.")?;
    let after_name = compiler.rsplit_once("++").map_or(compiler, |(_, year)| year);
    match after_name.split('-').next()? {
        year @ ("11" | "14" | "17" | "20") => Some(year),
        // GCC knows this name from version 11, and Clang from 13.
        "23" => Some("2b"),
        "ms2017" => Some("17"),
        // These name no standard, and date from before C++17.
        "" | "ms" => Some("14"),
        _ => None,
    }
}

impl<'a> Loader<'a> {
    pub fn error(&self, message: &str) -> Error {
        Error::at(&self.manifest_name, message)
    }

    pub fn check_supported(&self) -> Result<()> {
        let manifest = self.manifest;
        let kind = manifest.assets.checker.as_ref().and_then(|checker| checker.kind.as_deref());
        if kind.is_some_and(|kind| kind != "testlib") {
            return Err(unsupported(&self.manifest_name, "checkers of another type than testlib"));
        }
        Ok(())
    }

    pub fn select_testset(&self) -> Result<&'a xml::Testset> {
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

    pub fn limits(&self, testset: &xml::Testset) -> Result<Limits> {
        let time = testset
            .time_limit
            .map(|ms| ms / 1000.0)
            .filter(|it| Limits::SECONDS_RANGE.contains(it));
        let memory = testset
            .memory_limit
            .filter(|bytes| Limits::MEBIBYTES_RANGE.contains(&(bytes / MIB as f64)));
        let (time, memory) = time.zip(memory).ok_or_else(|| {
            self.error("a limit is missing or out of range")
                .remedy("give time-limit in milliseconds, and memory-limit in bytes")
        })?;
        let (time, memory) = (Duration::from_secs_f64(time), memory as u64);
        Ok(Limits {
            time,
            memory,
            output: 256 * MIB,
            processes: IMPORTED_PROCESS_LIMIT,
            ..Limits::default()
        })
    }

    pub fn io_files(&self) -> Result<IoFiles> {
        let io_file = |name: &str| match name {
            "" | "stdin" | "stdout" => Ok(None),
            name if IoFiles::is_valid_name(name) => Ok(Some(name.to_string())),
            name => Err(self
                .error(&format!("`{name}` cannot name a solution's file"))
                .remedy(IoFiles::NAME_RULE)),
        };
        let judging = &self.manifest.judging;
        Ok(IoFiles { input: io_file(&judging.input_file)?, output: io_file(&judging.output_file)? })
    }

    pub fn find_file(&self, relative: &str) -> Result<Option<PathBuf>> {
        Ok(self.folder.find(relative.replace('\\', "/"))?.filter(|path| path.is_file()))
    }

    pub fn add_program(&mut self, source: &xml::Source) -> Result<PathBuf> {
        let path = self.find_file(&source.path)?.ok_or_else(|| {
            self.error(&format!("there is no file `{}`", source.path))
                .remedy("download the package again")
        })?;
        let has_pypy = self.languages.by_id("pypy3").is_ok_and(|pypy| pypy.is_on_path());
        let language = match source.kind.as_str() {
            "python.2" | "python.pypy2" => Some(PYTHON_2),
            kind if kind.starts_with("python.pypy3") && has_pypy => Some("pypy3"),
            kind if kind.starts_with("cpp.") => Some("cpp"),
            kind if kind.starts_with("pas.") => Some("pascal"),
            _ => None,
        };
        let standard = cpp_standard(&source.kind).map(|it| format!("-std=gnu++{it}"));
        // In Delphi, an `Integer` has 32 bits and a `String` any length.
        let dialect = (source.kind == "pas.dpr").then(|| "-Mdelphi".into());
        let program_config = ProgramConfig {
            language: language.map(String::from),
            flags: Vec::from_iter(standard.or(dialect)),
            ..ProgramConfig::default()
        };
        self.build_config.programs.insert(path.clone(), program_config);
        Ok(path)
    }

    pub fn language(&self, program: &Path) -> Option<&Arc<Language>> {
        match &self.build_config.programs.get(program)?.language {
            Some(id) => self.languages.by_id(id).ok(),
            None => self.languages.detect(program, b""),
        }
    }

    /// The main solution or, if it cannot be run here, an accepted one that can.
    pub fn choose_reference(&self, main: PathBuf, solutions: &[Solution]) -> PathBuf {
        let accepted = solutions.iter().filter(|it| it.expected == Some(Expected::Verdict(Ac)));
        let mut paths = [&main].into_iter().chain(accepted.map(|solution| &solution.path));
        let can_run = |path: &&PathBuf| self.language(path).is_some_and(|it| it.is_on_path());
        paths.find(can_run).unwrap_or(&main).clone()
    }

    pub fn jury_program(&mut self, program: &xml::Program) -> Result<JuryProgram> {
        Ok(JuryProgram { path: self.add_program(&program.source)?, protocol: Protocol::Testlib })
    }

    pub fn solution(&mut self, solution: &xml::Program) -> Result<Option<Solution>> {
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
            path: self.add_program(&solution.source)?,
            name,
            expected: Some(expected.map_or(Expected::Mixed, Expected::Verdict)),
            expectations: vec![Expectation {
                permitted: permitted.into(),
                required: required.into(),
                ..Expectation::default()
            }],
        }))
    }

    /// The numbers of a checker's or validator's tests that have one of these verdicts and are in
    /// no group.
    fn test_numbers(testset: &xml::Testset, verdicts: &[&str]) -> Vec<usize> {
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

    pub fn invalid_inputs(&self, testset: &xml::Testset) -> Result<Vec<PathBuf>> {
        let numbers = Self::test_numbers(testset, &["invalid"]).into_iter();
        numbers
            .filter_map(|number| {
                self.find_test_file(&testset.input_path_pattern, number).transpose()
            })
            .collect()
    }

    pub fn invalid_outputs(&self, testset: &xml::Testset) -> Result<Vec<InvalidOutput>> {
        let mut cases = Vec::new();
        for number in Self::test_numbers(testset, &["wrong-answer", "presentation-error"]) {
            let input = self.find_test_file(&testset.input_path_pattern, number)?;
            let answer = self.find_test_file(&testset.answer_path_pattern, number)?;
            let output = self.find_test_file(&testset.output_path_pattern, number)?;
            cases.extend(input.zip(output).map(|(input, output)| InvalidOutput {
                input,
                answer,
                output,
            }));
        }
        Ok(cases)
    }

    /// The file that a pattern such as `tests/%02d` names, converted to Unix line ends.
    pub fn find_test_file(&self, pattern: &str, number: usize) -> Result<Option<PathBuf>> {
        let parts = pattern
            .split_once('%')
            .and_then(|(before, rest)| Some((before, rest.split_once('d')?)));
        let Some((before, (width, after))) = parts else { return Ok(None) };
        let width = width.parse().unwrap_or(0).min(20);
        let found = self.find_file(&format!("{before}{number:0width$}{after}"))?;
        found.map(|path| text_files::convert_line_ends(path, self.folder, self.cache)).transpose()
    }
}

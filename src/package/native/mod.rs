//! From `problem.toml` to a checked `Problem`.

mod groups;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::Spanned;

use super::schema::{self, Number, Text};
use super::{MANIFEST, MOST_PASSES, data_files};
use crate::compare::{Comparison, Mode, Tolerance};
use crate::error::Result;
use crate::language::Languages;
use crate::problem::{
    Allowance, Answer, Checker, Expected, JuryProgram, Limits, Problem, Protocol, Solution, Streams,
};
use crate::text;
use crate::toml_file::TomlFile;
use crate::units::MIB;
use crate::verdict::Verdict;

struct Loader<'a> {
    root: &'a Path,
    file: TomlFile,
    languages: &'a Languages,
    salt: Option<&'a str>,
}

pub fn load(root: &Path, id: String, languages: &Languages, salt: Option<&str>) -> Result<Problem> {
    let loader = Loader { root, file: TomlFile::read(&root.join(MANIFEST))?, languages, salt };
    let manifest: schema::Manifest = loader.file.parse()?;
    if manifest.name.get_ref().trim().is_empty() {
        return Err(loader
            .file
            .error(&manifest.name, "the name is empty")
            .remedy("give the problem a title"));
    }
    let interactor = manifest
        .interactor
        .as_ref()
        .map(|keys| loader.jury_program(&keys.program, keys.protocol))
        .transpose()?;
    let limits = loader.limits(&manifest.limits)?;
    let checker = loader.checker(manifest.checker.as_ref(), interactor.as_ref())?;
    let passes = loader.passes(manifest.passes.as_ref(), &checker, interactor.as_ref())?;
    let stream = |named| loader.stream(named, interactor.is_some());
    let streams =
        Streams { input: stream(&manifest.input_file)?, output: stream(&manifest.output_file)? };
    if let Some(output) = manifest.output_file.as_ref().filter(|_| streams.input == streams.output)
    {
        return Err(loader
            .file
            .error(output, "this is the input's file too")
            .remedy("give them different names"));
    }
    let unanswered =
        if interactor.is_some() || passes > 1 { Answer::Unneeded } else { Answer::FromReference };
    let validator = manifest
        .validator
        .as_ref()
        .map(|keys| loader.program(&keys.program, keys.program.get_ref()))
        .transpose()?;
    let solutions = loader.solutions();
    let reference = match &manifest.reference {
        Some(named) => Some(loader.program(named, named.get_ref())?),
        None => solutions
            .iter()
            .find(|solution| {
                solution.name.starts_with("accepted/") && loader.is_program(&solution.path)
            })
            .map(|solution| solution.path.clone()),
    };
    let (groups, tests) = if manifest.group.is_empty() {
        loader.default_group(unanswered)?
    } else {
        loader.groups(&manifest.group, &unanswered)?
    };
    if reference.is_none() {
        data_files::require_answers(
            &tests,
            "add that file beside it, or put a solution in solutions/accepted/ to write it",
        )?;
    }
    let name = text::clip(manifest.name.get_ref().trim().as_bytes(), 200);
    Ok(Problem {
        name,
        limits,
        checker,
        interactor,
        passes,
        streams,
        validators: Vec::from_iter(validator),
        reference,
        statement: ["md", "pdf", "tex"]
            .map(|kind| root.join("statement").with_extension(kind))
            .into_iter()
            .find(|path| path.is_file()),
        solutions,
        invalid_inputs: data_files::inputs_under(&root.join("invalid_inputs"))?,
        invalid_outputs: data_files::invalid_outputs(&root.join("invalid_outputs"))?,
        ..Problem::new(id, root, groups, tests)
    })
}

impl Loader<'_> {
    fn within<T: Copy + PartialOrd + Display>(
        &self,
        value: &Spanned<T>,
        range: RangeInclusive<T>,
        what: &str,
    ) -> Result<T> {
        if range.contains(value.get_ref()) {
            return Ok(*value.get_ref());
        }
        Err(self.file.error(value, "this value is out of range").remedy(format!(
            "give {what} from {} to {}",
            range.start(),
            range.end()
        )))
    }

    fn limits(&self, keys: &schema::Limits) -> Result<Limits> {
        let seconds = |key: &Option<Number>| {
            key.as_ref()
                .map(|value| {
                    self.within(value, Limits::SECONDS, "a number of seconds")
                        .map(Duration::from_secs_f64)
                })
                .transpose()
        };
        let bytes = |key: &Option<Number>, default| match key {
            Some(value) => self
                .within(value, Limits::MEBIBYTES, "a number of MiB")
                .map(|size| (size * MIB as f64) as u64),
            None => Ok(default),
        };
        let allowance = |time, memory, default: Allowance| -> Result<Allowance> {
            Ok(Allowance {
                time: seconds(time)?.unwrap_or(default.time),
                memory: bytes(memory, default.memory)?,
            })
        };
        let default = Limits::default();
        let processes = keys
            .processes
            .as_ref()
            .map(|value| self.within(value, 1..=256, "a number of processes"))
            .transpose()?;
        Ok(Limits {
            time: seconds(&keys.time)?.unwrap_or(default.time),
            wall: seconds(&keys.wall)?,
            memory: bytes(&keys.memory, default.memory)?,
            output: bytes(&keys.output, default.output)?,
            processes: processes.map_or(default.processes, |count| count as u32),
            compile: allowance(&keys.compile_time, &keys.compile_memory, default.compile)?,
            jury: allowance(&keys.jury_time, &keys.jury_memory, default.jury)?,
            jury_output: bytes(&keys.jury_output, default.jury_output)?,
        })
    }

    fn checker(
        &self,
        keys: Option<&Spanned<schema::Checker>>,
        interactor: Option<&JuryProgram>,
    ) -> Result<Checker> {
        let Some(table) = keys else { return Ok(Checker::Compare(Comparison::default())) };
        let keys = table.get_ref();
        if interactor.is_some_and(|interactor| {
            interactor.protocol == Protocol::Icpc || keys.program.is_none()
        }) {
            return Err(self.file.error(table, "the interactor gives the verdict, so this would have no effect")
                .remedy("remove [checker]; only a testlib interactor can be followed by a checker program"));
        }
        let refuse = |span: Option<std::ops::Range<usize>>, message, remedy| match span {
            Some(span) => Err(self.file.error_at(span, message).remedy(remedy)),
            None => Ok(()),
        };
        let tolerance_key = keys.tolerance.as_ref().map(Spanned::span);
        if let Some(program) = &keys.program {
            let comparing = keys
                .compare
                .as_ref()
                .map(Spanned::span)
                .or(keys.case_sensitive.as_ref().map(Spanned::span));
            refuse(
                comparing.or(tolerance_key),
                "a checker program does its own comparing",
                "remove this key, or `program`",
            )?;
            let protocol =
                keys.protocol.as_ref().map_or(Protocol::default(), |protocol| *protocol.get_ref());
            return self.jury_program(program, protocol).map(Checker::Program);
        }
        refuse(
            keys.protocol.as_ref().map(Spanned::span),
            "a protocol needs a program",
            "add `program = \"...\"`, or remove this key",
        )?;
        let mode = keys.compare.as_ref().map_or(Mode::default(), |mode| (*mode.get_ref()).into());
        if mode == Mode::Exact {
            let lenient = keys
                .case_sensitive
                .as_ref()
                .filter(|sensitive| !sensitive.get_ref())
                .map(Spanned::span);
            refuse(
                tolerance_key.or(lenient),
                "`exact` compares bytes, and forgives nothing",
                "remove this key, or compare \"tokens\" or \"lines\"",
            )?;
        }
        let tolerance = keys
            .tolerance
            .as_ref()
            .map(|value| self.within(value, 0.0..=1e9, "a tolerance"))
            .transpose()?;
        Ok(Checker::Compare(Comparison {
            mode,
            case_sensitive: keys
                .case_sensitive
                .as_ref()
                .is_some_and(|sensitive| *sensitive.get_ref()),
            tolerance: tolerance.map(|error| Tolerance { absolute: error, relative: error }),
        }))
    }

    fn passes(
        &self,
        key: Option<&Spanned<i64>>,
        checker: &Checker,
        interactor: Option<&JuryProgram>,
    ) -> Result<u32> {
        let Some(key) = key else { return Ok(1) };
        let passes = self.within(key, 1..=i64::from(MOST_PASSES), "a number of passes")? as u32;
        let checker = if let Checker::Program(checker) = checker { Some(checker) } else { None };
        if passes > 1 && interactor.or(checker).is_none_or(|it| it.protocol != Protocol::Icpc) {
            return Err(self.file.error(key, "nothing here can ask for another pass")
                .remedy("add a checker program or an interactor with the icpc protocol, which writes nextpass.in"));
        }
        Ok(passes)
    }

    fn stream(&self, key: &Option<Text>, is_interactive: bool) -> Result<Option<String>> {
        match key {
            Some(key) if is_interactive => Err(self
                .file
                .error(key, "a solution talks to the interactor on stdin and stdout")
                .remedy("remove this key")),
            Some(key) if !Streams::is_name(key.get_ref()) => Err(self
                .file
                .error(key, "this cannot name a solution's file")
                .remedy(Streams::NAME_RULE)),
            _ => Ok(key.as_ref().map(|key| key.get_ref().clone())),
        }
    }

    fn jury_program(&self, named: &Text, protocol: Protocol) -> Result<JuryProgram> {
        Ok(JuryProgram { path: self.program(named, named.get_ref())?, protocol })
    }

    /// The program at `relative`, which the value at `place` names.
    fn program<T>(&self, place: &Spanned<T>, relative: &str) -> Result<PathBuf> {
        let path = self.root.join(relative);
        if relative.is_empty() || !path.exists() {
            let siblings: Vec<String> = entries(path.parent().unwrap_or(self.root))
                .iter()
                .map(|path| file_name(path))
                .collect();
            let remedy = match text::nearest(&file_name(&path), siblings.iter().map(String::as_str))
            {
                Some(nearest) => {
                    format!("did you mean {nearest}? Paths are relative to {MANIFEST}")
                }
                None => format!("name a source file, relative to {MANIFEST}"),
            };
            return Err(self
                .file
                .error(place, &format!("there is no file `{relative}`"))
                .remedy(remedy));
        }
        if !self.is_program(&path) {
            return Err(self.file.error(place, &format!("`{relative}` is in no known language"))
                .remedy("name a source file, such as a .py, .cpp or .rs; `judge doctor` lists the languages"));
        }
        Ok(path)
    }

    fn is_program(&self, path: &Path) -> bool {
        path.is_dir() || self.languages.of_file(path, b"").is_some()
    }

    fn solutions(&self) -> Vec<Solution> {
        let mut solutions = Vec::new();
        for folder in entries(&self.root.join("solutions")) {
            let kind = file_name(&folder);
            let expected = match kind.as_str() {
                "accepted" => Some(Expected::Verdict(Verdict::Ac)),
                "wrong_answer" => Some(Expected::Verdict(Verdict::Wa)),
                "time_limit_exceeded" => Some(Expected::Verdict(Verdict::Tle)),
                "memory_limit_exceeded" => Some(Expected::Verdict(Verdict::Mle)),
                "run_time_error" => Some(Expected::Verdict(Verdict::Rte)),
                "partially_accepted" => Some(Expected::Partial),
                _ => None,
            };
            for path in entries(&folder)
                .into_iter()
                .filter(|path| data_files::may_be_program(path, self.languages))
            {
                solutions.push(Solution {
                    name: format!("{kind}/{}", file_name(&path)),
                    path,
                    expected,
                    demands: Vec::new(),
                });
            }
            if folder.is_file() && self.is_program(&folder) {
                solutions.push(Solution {
                    name: kind,
                    path: folder,
                    expected: None,
                    demands: Vec::new(),
                });
            }
        }
        solutions
    }
}

/// A folder's entries by name, without clutter.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = listed
        .filter(|entry| {
            !data_files::is_clutter(&entry.file_name()) && entry.file_name() != "__pycache__"
        })
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    text::path(path.file_name().unwrap_or_default().as_ref())
}

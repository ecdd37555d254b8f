//! From `problem.toml` to a checked `Problem`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::Spanned;

use super::schema::{self, Number, Text};
use super::{MANIFEST, MOST_GROUPS, MOST_PASSES, data_files, seeds};
use crate::compare::{Comparison, Mode, Tolerance};
use crate::error::Result;
use crate::language::Languages;
use crate::problem::{
    Allowance, Answer, Checker, Group, Input, JuryProgram, Limits, MOST_TESTS, Problem, Protocol,
    Test,
};
use crate::problem::{Expected, Setup, Solution, Streams};
use crate::text;
use crate::toml_file::TomlFile;
use crate::units::{MIB, Score};
use crate::verdict::Verdict;

const LONGEST_COMMAND: usize = 4096;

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
        let mode = keys.compare.as_ref().map_or(Mode::default(), |mode| *mode.get_ref());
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

    fn default_group(&self, unanswered: Answer) -> Result<(Vec<Group>, Vec<Test>)> {
        let folder = self.root.join(data_files::DEFAULT_GROUP);
        let tests = data_files::all_under(&folder, unanswered)?;
        if tests.is_empty() {
            return Err(crate::error::Error::input(format!(
                "{} has no tests",
                text::path(&self.root.join(MANIFEST))
            ))
            .remedy("put .in files under tests/, or add a [[group]] with `files` or `generate`"));
        }
        Ok((vec![Group { name: data_files::DEFAULT_GROUP.into(), ..Group::default() }], tests))
    }

    fn groups(
        &self,
        all: &[schema::Group],
        unanswered: &Answer,
    ) -> Result<(Vec<Group>, Vec<Test>)> {
        if let Some(excess) = all.get(MOST_GROUPS) {
            return Err(self
                .file
                .error(&excess.name, "too many groups")
                .remedy(format!("a problem may have at most {MOST_GROUPS}")));
        }
        let (mut groups, mut tests) = (Vec::new(), Vec::new());
        for (index, keys) in all.iter().enumerate() {
            groups.push(self.group(keys, &groups, all)?);
            let mut own = self.file_tests(keys, index, unanswered)?;
            for entry in &keys.generate {
                let room = MOST_TESTS.saturating_sub(tests.len() + own.len());
                own.extend(self.generated_tests(
                    entry,
                    keys.name.get_ref(),
                    index,
                    unanswered,
                    room,
                )?);
            }
            if own.is_empty() {
                return Err(self
                    .file
                    .error(&keys.name, "this group has no tests")
                    .remedy("give it `files` or `generate`"));
            }
            data_files::make_names_unique(&mut own);
            tests.extend(own);
            if tests.len() > MOST_TESTS {
                return Err(self.too_many_tests(&keys.name));
            }
        }
        Ok((groups, tests))
    }

    fn too_many_tests<T>(&self, place: &Spanned<T>) -> crate::error::Error {
        self.file
            .error(place, "too many tests")
            .remedy(format!("a problem may have at most {MOST_TESTS}"))
    }

    fn group(
        &self,
        keys: &schema::Group,
        earlier: &[Group],
        all: &[schema::Group],
    ) -> Result<Group> {
        let name = keys.name.get_ref();
        let allowed = |c: char| c.is_alphanumeric() || " _-.+=<>(),".contains(c);
        if !(1..=100).contains(&name.len()) || name.starts_with('.') || !name.chars().all(allowed) {
            return Err(self.file.error(&keys.name, "a group's name becomes a folder's, and this one cannot")
                .remedy("use up to 100 letters, digits, spaces and any of _-.+=<>(), not starting with a dot"));
        }
        if earlier.iter().any(|group| group.name == *name) {
            return Err(self
                .file
                .error(&keys.name, &format!("there are two groups called `{name}`"))
                .remedy("rename one, or join them"));
        }
        let required = |named: &Text| {
            let wanted = named.get_ref();
            earlier.iter().position(|group| group.name == *wanted).ok_or_else(|| {
                if all.iter().any(|group| group.name.get_ref() == wanted) {
                    return self
                        .file
                        .error(named, "a group can require only those above it")
                        .remedy("reorder the groups, or remove this");
                }
                let nearest =
                    text::nearest(wanted, earlier.iter().map(|group| group.name.as_str()));
                self.file.error(named, &format!("there is no group `{wanted}`")).remedy(
                    nearest.map_or("name a group above this one".into(), |name| {
                        format!("did you mean `{name}`?")
                    }),
                )
            })
        };
        let points = keys
            .points
            .as_ref()
            .map(|points| self.within(points, 0.0..=1e9, "points"))
            .transpose()?;
        let validator_args = keys
            .validator_args
            .iter()
            .map(|word| self.argument(word, word.get_ref()).cloned())
            .collect::<Result<_>>()?;
        Ok(Group {
            name: name.clone(),
            points: points.map(Score::from_points),
            requires: keys.requires.iter().map(required).collect::<Result<_>>()?,
            setup: Setup { validator_args, is_sample: name == "sample", ..Setup::default() }.into(),
            ..Group::default()
        })
    }

    fn argument<'t, T>(&self, place: &Spanned<T>, text: &'t String) -> Result<&'t String> {
        if text.len() > LONGEST_COMMAND || text.contains('\0') {
            return Err(self
                .file
                .error(place, "this cannot be passed to a program")
                .remedy(format!("use at most {LONGEST_COMMAND} bytes, and no NUL")));
        }
        Ok(text)
    }

    fn file_tests(
        &self,
        keys: &schema::Group,
        group: usize,
        unanswered: &Answer,
    ) -> Result<Vec<Test>> {
        let mut files = Vec::new();
        for written in &keys.files {
            let pattern = glob::Pattern::new(written.get_ref()).map_err(|cause| {
                self.file
                    .error(written, cause.msg)
                    .remedy("write a pattern such as \"tests/*.in\" or \"tests/**/*.in\"")
            })?;
            let matches = data_files::matching(self.root, &pattern)?;
            if matches.is_empty() {
                return Err(self.file.error(written, "no file matches this pattern").remedy(
                    format!("patterns are relative to {MANIFEST}, with / between folders"),
                ));
            }
            if let Some(answer) = matches
                .iter()
                .find(|path| path.extension().is_some_and(|end| end == "ans" || end == "out"))
            {
                return Err(self
                    .file
                    .error(written, &format!("this matches the answer file {}", file_name(answer)))
                    .remedy("match only the inputs, as in \"tests/*.in\""));
            }
            files.extend(matches);
        }
        Ok(data_files::to_tests(files, group, keys.name.get_ref(), unanswered))
    }

    fn generated_tests(
        &self,
        entry: &Spanned<schema::Generate>,
        group_name: &str,
        group: usize,
        answer: &Answer,
        room: usize,
    ) -> Result<Vec<Test>> {
        let command = self.argument(entry, &entry.get_ref().command)?;
        let words = shlex::split(command).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            return Err(self
                .file
                .error(entry, "this is no command")
                .remedy("write the generator's file, then its arguments, with any quotes closed"));
        };
        let generator = self.program(entry, program)?;
        if let Some(typo) = arguments.iter().find(|word| is_mistyped_seed(word)) {
            return Err(self
                .file
                .error(entry, &format!("unknown placeholder in `{typo}`"))
                .remedy("the only placeholder is {seed}"));
        }
        let count = entry
            .get_ref()
            .count
            .as_ref()
            .map_or(Ok(1), |count| self.within(count, 1..=MOST_TESTS as i64, "a count"))?;
        if count as usize > room {
            return Err(self.too_many_tests(entry));
        }
        let test = |index| {
            let seeds::Identity { seed, name } =
                seeds::identify(group_name, command, index, self.salt, &generator);
            let arguments =
                arguments.iter().map(|word| word.replace("{seed}", &seed.to_string())).collect();
            let input = Input::Generated {
                generator: generator.clone(),
                arguments,
                seed: command.contains("{seed}").then_some(seed),
            };
            Test {
                name: format!("{group_name}/{name}"),
                group,
                input,
                answer: answer.clone(),
                setup: None,
            }
        };
        Ok((0..count as u32).map(test).collect())
    }
}

fn is_mistyped_seed(word: &str) -> bool {
    let mut placeholders = word.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    placeholders.any(|name| name != "seed" && text::nearest(name, ["seed"]).is_some())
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

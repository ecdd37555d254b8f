//! The tests of each subtask: those that `tps gen` left in `tests/`, or those that `gen/data` makes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_core::error::{self, Result};
use judge_core::problem::{Answer, GeneratorConfig, Input, MAX_TESTS, NamedFile};
use judge_core::text;
use judge_core::units::MIB;

use super::gen_data::{self, GenData, Line, TestLine};
use super::loader::{Loader, MANIFEST};
use super::schema::{Kind, Subtasks};
use crate::{file_names, text_files};

const GEN_DATA: &str = "gen/data";
const MAPPING: &str = "tests/mapping";
/// Programs, and what building them leaves.
const CODE_EXTENSIONS: &str =
    "cpp cc c h hpp pas java class py py2 pyc sh exe o log compile header footer";

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub input: Input,
    pub answer: Option<PathBuf>,
    pub generator: GeneratorConfig,
}

impl Case {
    pub fn answer_or(&self, missing: &Answer) -> Answer {
        self.answer.clone().map_or(missing.clone(), Answer::File)
    }
}

/// By subtask.
pub type Cases = BTreeMap<String, Vec<Case>>;

impl Loader<'_> {
    pub(super) fn cases(&mut self, subtasks: &Subtasks) -> Result<Cases> {
        let file = text::path(&self.folder.root.join(GEN_DATA));
        let Some(source) = self.read_text(GEN_DATA)? else {
            return self.stored_cases(subtasks)?.ok_or_else(|| {
                self.error(MANIFEST, &format!("there is no {GEN_DATA} and no {MAPPING}"))
                    .remedy(format!("list the tests in {GEN_DATA}, under `@subtask NAME` lines"))
            });
        };
        let data = gen_data::parse(&file, &source, self.task.kind == Kind::OutputOnly)?;
        let mut in_subtasks = BTreeSet::<usize>::new();
        for (name, set) in data.sets.iter().filter(|(_, set)| set.is_subtask) {
            require_declared(subtasks, name, &file, &set.line)?;
            in_subtasks.extend(&set.tests);
        }
        let unused = data.tests.iter().enumerate().filter(|it| !in_subtasks.contains(&it.0));
        let unused = text::list_first(unused.map(|(_, test)| &test.name), 5, 100);
        if !unused.is_empty() {
            self.folder.warn(format!("{GEN_DATA}: ignored tests that are in no subtask: {unused}"));
        }
        if self.folder.has(MAPPING) {
            match self.stored_cases(subtasks) {
                Ok(Some(stored)) if self.is_made_from(&stored, &data)? => {
                    self.folder.note("used the tests in tests/; remove that folder to generate them again".into());
                    return Ok(stored);
                }
                _ => self.folder.warn(format!(
                    "ignored tests/, which is incomplete or does not match {GEN_DATA}; the tests are generated instead"
                )),
            }
            self.folder.account_for(&self.folder.find("tests")?.unwrap_or_default());
        }
        self.generated_cases(&file, &data, &in_subtasks)
    }

    fn stored_cases(&self, subtasks: &Subtasks) -> Result<Option<Cases>> {
        let Some(mapping) = self.read_text(MAPPING)? else { return Ok(None) };
        let (file, mut cases) = (text::path(&self.folder.root.join(MAPPING)), Cases::new());
        let test_file = |name: &str, extension: &str| {
            let convert =
                |path| text_files::convert_line_ends(path, self.folder, self.context.cache);
            self.find_file(format!("tests/{name}.{extension}"))?.map(convert).transpose()
        };
        let mut seen = BTreeSet::new();
        for (content, number) in mapping.lines().zip(1..).filter(|it| !it.0.trim().is_empty()) {
            let line = Line { number, text: content.into() };
            let error = |message: &str| line.error(&file, message).remedy("run `tps gen` again");
            let [subtask, name] = Vec::from_iter(content.split_whitespace())[..] else {
                return Err(error("expected a subtask and a test"));
            };
            require_declared(subtasks, subtask, &file, &line)?;
            if !seen.insert((subtask, name)) {
                continue;
            }
            if seen.len() > MAX_TESTS {
                return Err(error(&format!("there are more than {MAX_TESTS} tests")));
            }
            let input = test_file(name, "in")?
                .ok_or_else(|| error(&format!("there is no file tests/{name}.in")))?;
            cases.entry(subtask.into()).or_default().push(Case {
                name: name.into(),
                input: Input::File(input),
                answer: test_file(name, "out")?,
                generator: GeneratorConfig::default(),
            });
        }
        self.find_file("tests/gen_summary")?;
        Ok(Some(cases))
    }

    /// Whether the stored tests have the names, subtasks and commands that `gen/data` gives now.
    fn is_made_from(&self, stored: &Cases, data: &GenData) -> Result<bool> {
        let stored = stored
            .iter()
            .flat_map(|(subtask, cases)| cases.iter().map(move |case| (subtask, &case.name)));
        let listed =
            data.sets.iter().filter(|(_, set)| set.is_subtask).flat_map(|(subtask, set)| {
                set.tests.iter().map(move |&test| (subtask, &data.tests[test].name))
            });
        let has_same_commands = self.read_text("tests/gen_summary")?.is_none_or(|summary| {
            let rows = summary.lines().filter(|row| !row.starts_with('#') && !row.is_empty());
            let commands = rows.map(|row| row.splitn(3, '\t').nth(2).unwrap_or_default().trim());
            commands.eq(data.tests.iter().map(|test| test.line.text.as_str()))
        });
        Ok(has_same_commands && BTreeSet::from_iter(stored) == BTreeSet::from_iter(listed))
    }

    fn generated_cases(
        &mut self,
        file: &str,
        data: &GenData,
        used: &BTreeSet<usize>,
    ) -> Result<Cases> {
        let part = |name| -> Result<_> {
            let path = self.find_file(name)?;
            let bytes = path.map(|path| error::read_limited(&path, 64 * 1024)).transpose()?;
            Ok(bytes.map(|bytes| text::decode(&bytes).replace("\r\n", "\n")))
        };
        let frame = match (part("gen/input.header")?, part("gen/input.footer")?) {
            (None, None) => None,
            (header, footer) => Some((header.unwrap_or_default(), footer.unwrap_or_default())),
        };
        let mut data_files = self.folder.files(&self.folder.find("gen")?.unwrap_or_default())?;
        data_files.retain(|NamedFile { name, path }| {
            let extension = file_names::extension(path);
            !["data", "Makefile"].contains(&name.as_str())
                && !text::is_among(CODE_EXTENSIONS, &extension)
        });
        let subtasks = data.sets.iter().filter(|(_, set)| set.is_subtask);
        let mut copies = vec![0; data.tests.len()];
        subtasks.clone().flat_map(|(_, set)| &set.tests).for_each(|&index| copies[index] += 1);
        let (mut by_index, mut reads_files) = (BTreeMap::new(), BTreeMap::new());
        for &index in used {
            let test = &data.tests[index];
            let (input, mut generator) =
                (self.input(file, test, &frame)?, GeneratorConfig::default());
            if let Input::Generated { generator: path, .. } = &input {
                generator.header_and_footer = frame.clone();
                if *reads_files.entry(path.clone()).or_insert_with(|| may_read_files(path)) {
                    generator.files = data_files.clone();
                }
            }
            let frame = generator.header_and_footer.iter().flat_map(|it| [&it.0, &it.1]);
            let texts = frame.chain(&test.words).chain(generator.files.iter().map(|it| &it.name));
            self.count_copies(GEN_DATA, copies[index], texts)?;
            by_index
                .insert(index, Case { name: test.name.clone(), input, answer: None, generator });
        }
        let cases = |tests: &BTreeSet<usize>| tests.iter().map(|it| by_index[it].clone()).collect();
        Ok(subtasks.map(|(name, set)| (name.clone(), cases(&set.tests))).collect())
    }

    fn input(
        &mut self,
        file: &str,
        test: &TestLine,
        frame: &Option<(String, String)>,
    ) -> Result<Input> {
        let (command, arguments) = (test.words[0].as_str(), &test.words[1..]);
        let relative = match (command, arguments) {
            ("manual", [name]) => format!("gen/manual/{name}"),
            ("copy", [path]) => format!("gen/{path}"),
            ("manual" | "copy", _) => {
                return Err((test
                    .line
                    .error(file, &format!("`{command}` takes exactly one file")))
                .remedy("give each file a line of its own, and quote a name that has spaces"));
            }
            _ => {
                let source = self.find_source(&format!("gen/{command}"))?.ok_or_else(|| {
                    (test.line.error(file, &format!("there is no generator gen/{command}.cpp")))
                        .remedy(
                            "name a source in gen/ without its extension, or write `manual FILE`",
                        )
                })?;
                let generator = self.add_jury_program(source)?;
                return Ok(Input::Generated { generator, arguments: arguments.into(), seed: None });
            }
        };
        let path = self.find_file(&relative)?.ok_or_else(|| {
            (test.line.error(file, &format!("there is no file {relative}")))
                .remedy("add it, or correct the name")
        })?;
        let cache = self.context.cache;
        let path = text_files::convert_line_ends(path, self.folder, cache)?;
        let Some((header, footer)) = frame else { return Ok(Input::File(path)) };
        let body = error::read_limited(&path, 1024 * MIB)?;
        Ok(Input::File(
            cache.insert_bytes(&[header.as_bytes(), &body, footer.as_bytes()].concat())?.1,
        ))
    }
}

/// TPS runs a generator in `gen/`. Copying that folder for each test is spared where nothing in the
/// source could open a file.
fn may_read_files(generator: &Path) -> bool {
    let source = text::decode(&error::read_limited(generator, 16 * MIB).unwrap_or_default());
    let has_own_header =
        |line: &str| line.contains("include") && line.contains('"') && !line.contains("testlib");
    !["cpp", "cc", "c"].contains(&file_names::extension(generator).as_str())
        || ["open", "fstream", "InStream", "system"].iter().any(|word| source.contains(word))
        || source.lines().any(has_own_header)
}

fn require_declared(subtasks: &Subtasks, name: &str, file: &str, line: &Line) -> Result<()> {
    if subtasks.subtasks.contains_key(name) {
        return Ok(());
    }
    Err(line
        .error(file, &format!("the subtask `{name}` is not in subtasks.json"))
        .remedy("add it there, or correct the name"))
}

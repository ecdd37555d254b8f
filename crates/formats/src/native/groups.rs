//! The groups of `problem.toml`, and their tests.

use std::collections::HashSet;
use std::path::PathBuf;

use judge_core::error::{Error, Result};
use judge_core::problem::{Answer, Group, Input, MAX_TESTS, SubtaskScoring, Test, TestConfig};
use judge_core::text;
use judge_core::units::Score;
use toml::Spanned;

use super::loader::{Loader, file_name};
use super::schema::{self, MANIFEST, Text};
use super::seeds;
use crate::limits::{MAX_GROUPS, MAX_POINTS};
use crate::test_search::{Matches, TestFile};
use crate::{data_files, file_names};

const MAX_COMMAND_BYTES: usize = 4096;

impl Loader<'_> {
    pub(super) fn default_group(&self, missing_answer: &Answer) -> Result<(Vec<Group>, Vec<Test>)> {
        let folder = self.root.join(data_files::DEFAULT_GROUP);
        let folder = self.search.folder.locate(&folder)?.unwrap_or(folder);
        let tests = data_files::tests_under(self.search, &folder, missing_answer)?;
        if tests.is_empty() {
            return Err(Error::input(format!(
                "{} has no tests",
                text::path(&self.root.join(MANIFEST))
            ))
            .remedy("put .in files under tests/, or add a [[group]] with `files` or `generate`"));
        }
        Ok((vec![Group { name: data_files::DEFAULT_GROUP.into(), ..Group::default() }], tests))
    }

    pub(super) fn groups(
        &self,
        all: &[schema::Group],
        missing_answer: &Answer,
    ) -> Result<(Vec<Group>, Vec<Test>)> {
        if let Some(excess) = all.get(MAX_GROUPS) {
            return Err(self
                .file
                .error(&excess.name, "too many groups")
                .remedy(format!("a problem may have at most {MAX_GROUPS}")));
        }
        let (mut groups, mut tests) = (Vec::new(), Vec::new());
        let matches = all.iter().map(|keys| keys.files.iter().map(|it| self.matches(it)).collect());
        let matches: Vec<Vec<Matches>> = matches.collect::<Result<_>>()?;
        let exact = matches.iter().flatten().flat_map(|matches| &matches.exact).collect();
        for (index, keys) in all.iter().enumerate() {
            groups.push(self.group(keys, &groups, all)?);
            let files = self.test_files(keys, &matches[index], &exact)?;
            let mut group_tests =
                data_files::to_tests(files, index, keys.name.get_ref(), missing_answer);
            for entry in &keys.generate {
                let max_count = MAX_TESTS.saturating_sub(tests.len() + group_tests.len());
                group_tests.extend(self.generated_tests(
                    entry,
                    keys.name.get_ref(),
                    index,
                    missing_answer,
                    max_count,
                )?);
            }
            if group_tests.is_empty() {
                return Err(self
                    .file
                    .error(&keys.name, "this group has no tests")
                    .remedy("give it `files` or `generate`"));
            }
            data_files::make_names_unique(&mut group_tests);
            tests.extend(group_tests);
            if tests.len() > MAX_TESTS {
                return Err(self.too_many_tests(&keys.name));
            }
        }
        Ok((groups, tests))
    }

    fn too_many_tests<T>(&self, value: &Spanned<T>) -> Error {
        self.file
            .error(value, "too many tests")
            .remedy(format!("a problem may have at most {MAX_TESTS}"))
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
        let required = |value: &Text| {
            let wanted = value.get_ref();
            earlier.iter().position(|group| group.name == *wanted).ok_or_else(|| {
                if all.iter().any(|group| group.name.get_ref() == wanted) {
                    return self
                        .file
                        .error(value, "a group can require only those above it")
                        .remedy("reorder the groups, or remove this");
                }
                let closest =
                    text::closest_match(wanted, earlier.iter().map(|group| group.name.as_str()));
                self.file.error(value, &format!("there is no group `{wanted}`")).remedy(
                    closest.map_or("name a group above this one".into(), |name| {
                        format!("did you mean `{name}`?")
                    }),
                )
            })
        };
        let points = keys
            .points
            .as_ref()
            .map(|points| self.check_range(points, 0.0..=MAX_POINTS, "points"))
            .transpose()?;
        let scoring = match &keys.scoring {
            Some(key) if *key.get_ref() == SubtaskScoring::Each && points.is_none() => {
                return Err(self
                    .file
                    .error(key, "this group has no points for its tests to share")
                    .remedy("give it `points`, or remove this key"));
            }
            key => key.as_ref().map(|key| *key.get_ref()).unwrap_or_default(),
        };
        let validator_args = keys
            .validator_args
            .iter()
            .map(|word| self.check_argument(word, word.get_ref()).cloned())
            .collect::<Result<_>>()?;
        Ok(Group {
            name: name.clone(),
            points: points.map(Score::from_points),
            scoring,
            requires: keys.requires.iter().map(required).collect::<Result<_>>()?,
            config: TestConfig {
                validator_args,
                is_sample: name == "sample",
                ..TestConfig::default()
            }
            .into(),
            ..Group::default()
        })
    }

    fn check_argument<'t, T>(&self, value: &Spanned<T>, text: &'t String) -> Result<&'t String> {
        if text.len() > MAX_COMMAND_BYTES || text.contains('\0') {
            return Err(self
                .file
                .error(value, "this cannot be passed to a program")
                .remedy(format!("use at most {MAX_COMMAND_BYTES} bytes, and no NUL")));
        }
        Ok(text)
    }

    fn matches(&self, glob_text: &Text) -> Result<Matches> {
        let pattern = glob::Pattern::new(glob_text.get_ref()).map_err(|cause| {
            self.file
                .error(glob_text, cause.msg)
                .remedy("write a pattern such as \"tests/*.in\" or \"tests/**/*.in\"")
        })?;
        self.search.matching(&pattern)
    }

    /// A file that any group's pattern matches exactly is in `exact`, and is no loose match for
    /// another: `a*.in` and `A*.in` stay apart.
    fn test_files(
        &self,
        keys: &schema::Group,
        matches: &[Matches],
        exact: &HashSet<&PathBuf>,
    ) -> Result<Vec<TestFile>> {
        let mut files = Vec::new();
        for (glob_text, matches) in keys.files.iter().zip(matches) {
            let loose = matches.loose.iter().filter(|path| !exact.contains(path));
            let loose = loose.map(|path| (path, file_names::without_extension(path)));
            let found = matches.exact.iter().map(|path| (path, path.with_extension("")));
            let found = Vec::from_iter(found.chain(loose));
            if found.is_empty() {
                return Err(self.file.error(glob_text, "no file matches this pattern").remedy(
                    format!("patterns are relative to {MANIFEST}, with / between folders"),
                ));
            }
            for (input, name) in found {
                if ["ans", "out"].contains(&file_names::extension(input).as_str()) {
                    return Err(self
                        .file
                        .error(
                            glob_text,
                            &format!("this matches the answer file {}", file_name(input)),
                        )
                        .remedy("match only the inputs, as in \"tests/*.in\""));
                }
                files.push(TestFile {
                    answer: self.search.answer_beside(input),
                    input: input.clone(),
                    name,
                });
            }
        }
        Ok(files)
    }

    fn generated_tests(
        &self,
        entry: &Spanned<schema::Generate>,
        group_name: &str,
        group: usize,
        answer: &Answer,
        max_count: usize,
    ) -> Result<Vec<Test>> {
        let command = self.check_argument(entry, &entry.get_ref().command)?;
        let words = shlex::split(command).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            return Err(self
                .file
                .error(entry, "this is no command")
                .remedy("write the generator's file, then its arguments, with any quotes closed"));
        };
        let generator = self.resolve_program(entry, program)?;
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
            .map_or(Ok(1), |count| self.check_range(count, 1..=MAX_TESTS as i64, "a count"))?;
        if count as usize > max_count {
            return Err(self.too_many_tests(entry));
        }
        let test = |index| {
            let seeds::SeedAndName { seed, name } =
                seeds::derive(group_name, command, index, self.salt, &generator);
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
                config: None,
            }
        };
        Ok((0..count as u32).map(test).collect())
    }
}

fn is_mistyped_seed(word: &str) -> bool {
    let mut placeholders = word.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    placeholders.any(|name| name != "seed" && text::closest_match(name, ["seed"]).is_some())
}

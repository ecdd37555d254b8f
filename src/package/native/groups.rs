//! The groups of `problem.toml`, and their tests.

use toml::Spanned;

use super::{Loader, file_name};
use crate::error::Result;
use crate::package::schema::{self, Text};
use crate::package::{MANIFEST, MOST_GROUPS, data_files, seeds};
use crate::problem::{Answer, Group, Input, MOST_TESTS, Setup, Test};
use crate::text;
use crate::units::Score;

const LONGEST_COMMAND: usize = 4096;

impl Loader<'_> {
    pub(super) fn default_group(&self, unanswered: Answer) -> Result<(Vec<Group>, Vec<Test>)> {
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

    pub(super) fn groups(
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

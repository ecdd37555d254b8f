//! `subtasks.json`: the groups, with their points, validators and tests.

use std::path::PathBuf;

use judge_core::error::Result;
use judge_core::problem::{
    Answer, Group, Input, Problem, Scoring, Test, TestConfig, Unrunnable, ValidatorConfig,
};
use judge_core::text;
use judge_core::units::Score;

use super::gen_data::split_words;
use super::loader::Loader;
use super::schema::Subtasks;
use crate::data_files::{make_names_unique, safe_name};
use crate::limits::{MAX_GROUPS, MAX_POINTS};

pub const SUBTASKS: &str = "subtasks.json";

/// A subtask's or a test's name, as a part of a path.
pub fn path_part(name: &str) -> String {
    let name = safe_name(name.replace('/', "_").as_ref());
    if name.starts_with('.') || name.is_empty() { format!("_{name}") } else { name }
}

impl Loader<'_> {
    /// A test that several subtasks include is a test of each, since each earns its lowest score.
    pub(super) fn add_subtasks(
        &mut self,
        listed: &Subtasks,
        missing_answer: &Answer,
        problem: &mut Problem,
    ) -> Result<()> {
        let others = listed.subtasks.values().flat_map(|subtask| subtask.others.keys());
        self.warn_of_keys(SUBTASKS, listed.others.keys().chain(others));
        if listed.subtasks.len() > MAX_GROUPS {
            return Err((self.error(SUBTASKS, "too many subtasks"))
                .remedy(format!("a problem may have at most {MAX_GROUPS}")));
        }
        let mut cases = self.cases(listed)?;
        let mut subtasks = Vec::from_iter(&listed.subtasks);
        subtasks.sort_by_key(|(_, subtask)| subtask.index);

        let mut members = Vec::new();
        for (name, subtask) in subtasks {
            let error = |what: &str| self.error(SUBTASKS, &format!("the subtask `{name}` {what}"));
            if !(0.0..=MAX_POINTS).contains(&subtask.score) {
                return Err(
                    error("has a score out of range").remedy("give it from 0 to 1000000000")
                );
            }
            if problem.groups.iter().any(|group| group.name == path_part(name)) {
                return Err(
                    error("is named too much like another").remedy("use letters and digits")
                );
            }
            let cases = cases.remove(name).unwrap_or_default();
            if cases.is_empty() && subtask.score > 0.0 {
                return Err(
                    error("has no tests").remedy("list some under its `@subtask` line in gen/data")
                );
            } else if cases.is_empty() {
                let name = text::clip(name.as_bytes(), 60);
                self.folder
                    .warn(format!("{SUBTASKS}: ignored the subtask `{name}`, which has no tests"));
                continue;
            }
            let sensitive = listed.subtask_sensitive_validators.iter();
            let commands = (listed.global_validators.iter().cloned())
                .chain(sensitive.map(|command| command.replace("{subtask}", name)))
                .chain(subtask.validators.iter().cloned());
            let mut calls = Vec::new();
            for command in commands {
                self.count_copies(SUBTASKS, cases.len(), [&command])?;
                let call = self.validator_call(&command, problem)?;
                calls.extend(call.filter(|call| !calls.contains(call)));
            }
            let config = TestConfig {
                is_sample: name == "samples",
                validator: ValidatorConfig { calls: Some(calls), ..ValidatorConfig::default() },
                ..TestConfig::default()
            };
            problem.groups.push(Group {
                name: path_part(name),
                points: Some(Score::from_points(subtask.score)),
                config: config.into(),
                ..Group::default()
            });
            members.push(cases);
        }
        if members.is_empty() {
            return Err((self.error(SUBTASKS, "there is no subtask with tests"))
                .remedy("add one here, and its tests to gen/data"));
        }
        problem.scoring = Scoring::from_subtasks(&mut problem.groups, &[]);

        for (index, (group, cases)) in problem.groups.iter().zip(members).enumerate() {
            for case in cases {
                let answer = case.answer_or(missing_answer);
                let config = matches!(case.input, Input::Generated { .. }).then(|| {
                    TestConfig { generator: case.generator, ..(*group.config).clone() }.into()
                });
                let name = format!("{}/{}", group.name, path_part(&case.name));
                problem.tests.push(Test { name, group: index, input: case.input, answer, config });
            }
        }
        make_names_unique(&mut problem.tests);
        Ok(())
    }

    /// `None` for a validator that cannot run here.
    fn validator_call(
        &mut self,
        command: &str,
        problem: &mut Problem,
    ) -> Result<Option<(PathBuf, Vec<String>)>> {
        let error = |what: &str| self.error(SUBTASKS, &format!("the validator `{command}` {what}"));
        let mut words = split_words(command).ok_or_else(|| {
            error("is not a command").remedy("name a file in validator/, then any arguments")
        })?;
        let name = words.remove(0);
        let is_shell = |word: &String| ["|", "||", "&&", ";", "<", ">"].contains(&word.as_str());
        if !name.contains('.') || words.iter().any(is_shell) {
            let command = text::clip(command.as_bytes(), 100);
            self.folder.warn(format!(
                "{SUBTASKS}: skipped the validator `{command}`, which is a shell command"
            ));
            return Ok(None);
        }
        let found = match name.strip_suffix(".exe") {
            Some(stem) => self.find_source(&format!("validator/{stem}"))?,
            None => self.find_file(format!("validator/{name}"))?,
        };
        let path = found.ok_or_else(|| {
            error("is not in validator/").remedy("add its source there, or correct the name")
        })?;
        let is_known = self.context.languages.detect(&path, b"").is_some() || name.ends_with(".sh");
        if !is_known {
            let reason = Unrunnable::UnknownLanguage;
            self.folder.warn_about(&path, &format!("is skipped: {}", reason.reason()));
            problem.skipped_validators.insert(path, reason);
            return Ok(None);
        }
        if !problem.validators.contains(&path) {
            problem.validators.push(path.clone());
        }
        Ok(Some((self.add_jury_program(path)?, words)))
    }
}

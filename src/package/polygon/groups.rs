//! A Polygon testset's tests, groups, points and dependencies.

use std::path::Path;

use super::{Loader, xml};
use crate::error::Result;
use crate::package::MOST_GROUPS;
use crate::package::data_files::safe_name;
use crate::problem::{
    Answer, Generation, Group, Input, MOST_TESTS, Problem, ScoreRule, Scoring, Setup, Test,
    TestlibPoints, Worth,
};
use crate::units::Score;

/// A group's tests, each with its number.
struct Members<'a> {
    name: &'a str,
    declared: Option<&'a xml::Group>,
    tests: Vec<(usize, &'a xml::Test)>,
}

impl Members<'_> {
    fn requires(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().flat_map(|group| &group.dependencies.items).map(|it| it.group.as_str())
    }

    fn is_complete_group(&self) -> bool {
        self.declared.is_some_and(|group| group.policy == "complete-group")
    }

    fn points(&self) -> Option<f64> {
        let of_tests = self.tests.iter().filter_map(|(_, test)| test.points).reduce(|a, b| a + b);
        let declared = self.declared.and_then(|group| group.points);
        if self.is_complete_group() { declared.or(of_tests) } else { of_tests.or(declared) }
    }

    /// Under the policy `each-test`, the points of a test that has none of its own.
    fn share(&self) -> f64 {
        let is_itemised = self.tests.iter().any(|(_, test)| test.points.is_some());
        self.points().filter(|_| !is_itemised).unwrap_or(0.0) / self.tests.len() as f64
    }
}

impl Loader<'_> {
    pub(super) fn add_tests(
        &mut self,
        testset: &xml::Testset,
        problem: &mut Problem,
    ) -> Result<()> {
        let count = testset.test_count.unwrap_or(0).max(testset.tests.items.len());
        if !(1..=MOST_TESTS).contains(&count) {
            return Err(self
                .error(&format!("the testset has {count} tests"))
                .remedy(format!("give it from 1 to {MOST_TESTS}")));
        }
        let mut listed = testset.tests.items.clone();
        listed.resize(count, xml::Test::default());
        let all = self.in_order(self.members(testset, &listed)?)?;
        // With points enabled but none given, a problem is still all or nothing.
        let has_points =
            all.iter().any(|members| members.points().is_some_and(|points| points > 0.0));
        let group = |members: &Members| Group {
            name: safe_name(members.name.replace(['/', '.'], "_").as_ref()),
            points: members.points().filter(|_| has_points).map(Score::from_points),
            requires: members
                .requires()
                .filter_map(|name| all.iter().position(|it| it.name == name))
                .collect(),
            setup: self.group_setup(testset, members).into(),
            ..Group::default()
        };
        problem.groups = all.iter().map(group).collect();
        problem.scoring = Scoring::of_subtasks(&mut problem.groups);

        let width = count.to_string().len().max(2);
        for (index, members) in all.iter().enumerate() {
            let group = &problem.groups[index];
            let is_summed =
                !members.is_complete_group() && group.points.is_some_and(|it| it > Score::ZERO);
            if is_summed {
                let rule = &mut problem.scoring.nodes[group.node].rule;
                (rule.score, rule.stops) = (ScoreRule::Sum, false);
            }
            let share = members.share();
            for &(number, test) in &members.tests {
                let mut setup = Setup { is_sample: test.sample, ..(*group.setup).clone() };
                if is_summed {
                    setup.worth = Worth { accepted: test.points.unwrap_or(share), ..setup.worth };
                }
                let input = match self.data(&testset.input_path_pattern, number)? {
                    Some(path) => Input::File(path),
                    None => self.generated(number, test, &mut setup)?,
                };
                let answer = match self.data(&testset.answer_path_pattern, number)? {
                    Some(path) => Answer::File(path),
                    None if problem.is_interactive() => Answer::Unneeded,
                    None if problem.reference.is_some() => Answer::FromReference,
                    None => {
                        return Err(self
                            .error(&format!(
                                "test {number} has no answer, and there is no main solution"
                            ))
                            .remedy("download the full package"));
                    }
                };
                let name = format!("{}/{number:0width$}", group.name);
                problem.tests.push(Test {
                    name,
                    group: index,
                    input,
                    answer,
                    setup: Some(setup.into()),
                });
            }
        }
        Ok(())
    }

    fn group_setup(&self, testset: &xml::Testset, members: &Members) -> Setup {
        let mut validator_args = vec!["--testset".into(), testset.name.clone()];
        if members.tests.iter().any(|(_, test)| test.group.is_some()) {
            validator_args.extend(["--group".into(), members.name.into()]);
        }
        let gives_percent = self.manifest.judging.gives_percent;
        let testlib_points =
            if gives_percent { TestlibPoints::Percent } else { TestlibPoints::Points };
        Setup { validator_args, testlib_points, ..Setup::default() }
    }

    /// Tests in no group go under `tests`, or under `sample` if they are the samples at the start.
    fn members<'t>(
        &self,
        testset: &'t xml::Testset,
        listed: &'t [xml::Test],
    ) -> Result<Vec<Members<'t>>> {
        let samples = listed.iter().take_while(|test| test.sample).count();
        let mut all: Vec<Members> = Vec::new();
        for (test, number) in listed.iter().zip(1..) {
            let named = test.group.as_deref().filter(|name| !name.is_empty());
            let name = named.unwrap_or(if number <= samples { "sample" } else { "tests" });
            let declared = || testset.groups.items.iter().find(|group| group.name == name);
            match all.iter_mut().rfind(|members| members.name == name) {
                Some(members) => members.tests.push((number, test)),
                None => {
                    all.push(Members { name, declared: declared(), tests: vec![(number, test)] })
                }
            }
            if all.len() > MOST_GROUPS {
                return Err(self
                    .error("too many groups")
                    .remedy(format!("a problem may have at most {MOST_GROUPS}")));
            }
        }
        let mut points = listed
            .iter()
            .map(|it| it.points)
            .chain(testset.groups.items.iter().map(|it| it.points));
        if points.any(|points| points.is_some_and(|points| !(0.0..=1e9).contains(&points))) {
            return Err(self
                .error("some points are out of range")
                .remedy("give points from 0 to 1000000000"));
        }
        Ok(all)
    }

    /// By their first tests, but each after those that it depends on.
    fn in_order<'t>(&self, mut waiting: Vec<Members<'t>>) -> Result<Vec<Members<'t>>> {
        let mut ordered = Vec::new();
        while let Some(first) = waiting.first() {
            let names: std::collections::HashSet<&str> =
                waiting.iter().map(|members| members.name).collect();
            let is_ready = |members: &Members| !members.requires().any(|name| names.contains(name));
            let ready = waiting.iter().position(is_ready).ok_or_else(|| {
                self.error(&format!(
                    "the dependencies of the group `{}` go in a circle",
                    first.name
                ))
                .remedy("remove one of them")
            })?;
            ordered.push(waiting.remove(ready));
        }
        Ok(ordered)
    }

    fn generated(&mut self, number: usize, test: &xml::Test, setup: &mut Setup) -> Result<Input> {
        // Polygon's own scripts run on Windows, where only double quotes group words.
        let command = test
            .command
            .as_deref()
            .unwrap_or_default()
            .replace('\\', "\\\\")
            .replace('\'', "\\'")
            .replace('#', "\\#");
        let words = shlex::split(&command).unwrap_or_default();
        let Some((name, arguments)) = words.split_first() else {
            return Err(self
                .error(&format!("test {number} has no file, and no command to make it"))
                .remedy("download the full package"));
        };
        let sources = self.manifest.files.executables.items.iter().map(|program| &program.source);
        let is_named = |source: &&xml::Source| {
            let path = Path::new(&source.path);
            [path.file_stem(), path.file_name()].contains(&Some(name.as_ref()))
        };
        let source = sources.clone().find(is_named).ok_or_else(|| {
            self.error(&format!(
                "test {number} needs the generator `{name}`, which is not among the executables"
            ))
            .remedy("download the full package")
        })?;
        setup.generation =
            Generation { input_file: test.from_file.clone(), ..Generation::default() };
        Ok(Input::Generated {
            generator: self.program(source)?,
            arguments: arguments.into(),
            seed: None,
        })
    }
}

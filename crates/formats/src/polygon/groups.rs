//! A Polygon testset's tests, groups, points and dependencies.

use std::path::Path;

use judge_core::error::Result;
use judge_core::problem::{
    Answer, CheckerScore, GeneratorConfig, Group, Input, MAX_TESTS, Problem, ScoreRule, Scoring,
    Test, TestConfig, TestPoints, TestlibPoints,
};
use judge_core::units::Score;

use super::checker::CheckerFeatures;
use super::loader::Loader;
use super::xml;
use crate::data_files::safe_name;
use crate::limits::{MAX_GROUPS, MAX_POINTS};

/// A group's tests, each with its number.
struct TestGroup<'a> {
    name: &'a str,
    declared: Option<&'a xml::Group>,
    tests: Vec<(usize, &'a xml::Test)>,
}

impl TestGroup<'_> {
    fn requires(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().flat_map(|group| &group.dependencies.items).map(|it| it.group.as_str())
    }

    fn is_complete_group(&self) -> bool {
        self.declared.is_some_and(|group| group.policy == "complete-group")
    }

    fn points(&self) -> Option<f64> {
        let test_sum = self.tests.iter().filter_map(|(_, test)| test.points).reduce(|a, b| a + b);
        let declared = self.declared.and_then(|group| group.points);
        if self.is_complete_group() { declared.or(test_sum) } else { test_sum.or(declared) }
    }

    /// Whether points are enabled, and nothing gives this test any.
    fn is_worth_zero(&self, test: &xml::Test) -> bool {
        self.points() == Some(0.0) || (!self.is_complete_group() && test.points == Some(0.0))
    }

    /// Under the policy `each-test`, the points of a test that has none of its own.
    fn default_test_points(&self) -> f64 {
        let has_test_points = self.tests.iter().any(|(_, test)| test.points.is_some());
        self.points().filter(|_| !has_test_points).unwrap_or(0.0) / self.tests.len() as f64
    }
}

impl Loader<'_> {
    pub(super) fn add_tests(
        &mut self,
        testset: &xml::Testset,
        problem: &mut Problem,
    ) -> Result<()> {
        let count = testset.test_count.unwrap_or(0).max(testset.tests.items.len());
        if !(1..=MAX_TESTS).contains(&count) {
            return Err(self
                .error(&format!("the testset has {count} tests"))
                .remedy(format!("give it from 1 to {MAX_TESTS}")));
        }
        let mut listed = testset.tests.items.clone();
        listed.resize(count, xml::Test::default());
        let groups = self.sort_by_dependencies(self.group_tests(testset, &listed)?)?;
        let declares_points =
            groups.iter().any(|test_group| test_group.points().is_some_and(|points| points > 0.0));
        let features = CheckerFeatures::read(problem, self.languages);
        let checker_gives_points =
            features.gives_points && !self.manifest.judging.points_are_percent;
        let earns_checker_points = |test_group: &TestGroup, test: &xml::Test| {
            // Beside tests that have points, samples without any are meant to earn nothing.
            let is_sample = || {
                test.sample
                    || (test_group.is_complete_group()
                        && test_group.tests.iter().any(|(_, it)| it.sample))
            };
            checker_gives_points
                && test_group.is_worth_zero(test)
                && !(declares_points && is_sample())
        };
        let is_scored_by_checker = |test_group: &TestGroup| {
            test_group.tests.iter().any(|(_, test)| earns_checker_points(test_group, test))
        };
        // With points enabled but none given by anything, a problem is still all or nothing.
        let has_points = declares_points || groups.iter().any(is_scored_by_checker);
        if features.is_partial && has_points {
            self.folder.note(
                "the checker's `_pc(n)` is read as n percent of a test's points, or as n points on a test of 0; judges differ on this, but not on `quitp`".into(),
            );
        }
        let group = |test_group: &TestGroup| Group {
            name: safe_name(test_group.name.replace(['/', '.'], "_").as_ref()),
            points: test_group.points().filter(|_| has_points).map(Score::from_points),
            requires: test_group
                .requires()
                .filter_map(|name| groups.iter().position(|it| it.name == name))
                .collect(),
            config: self.group_config(testset, test_group, features.reads_group).into(),
            ..Group::default()
        };
        problem.groups = groups.iter().map(group).collect();
        problem.scoring = Scoring::from_subtasks(&mut problem.groups, &[]);

        let width = count.to_string().len().max(2);
        for (index, test_group) in groups.iter().enumerate() {
            let is_unbounded = is_scored_by_checker(test_group);
            if is_unbounded {
                self.remove_max_score(problem, index);
            }
            let group = &problem.groups[index];
            let is_summed = !test_group.is_complete_group()
                && (is_unbounded || group.points.is_some_and(|it| it > Score::ZERO));
            if is_summed {
                let rule = &mut problem.scoring.nodes[group.node].rule;
                (rule.score, rule.stop_on_reject) = (ScoreRule::Sum, false);
            }
            let default_points = test_group.default_test_points();
            for &(number, test) in &test_group.tests {
                let mut test_config =
                    TestConfig { is_sample: test.sample, ..(*group.config).clone() };
                if is_summed {
                    test_config.points = TestPoints {
                        accepted: test.points.unwrap_or(default_points),
                        ..test_config.points
                    };
                }
                if earns_checker_points(test_group, test) {
                    test_config.points.checker_score = CheckerScore::Any;
                }
                let input = match self.find_test_file(&testset.input_path_pattern, number)? {
                    Some(path) => Input::File(path),
                    None => self.generated_input(number, test, &mut test_config)?,
                };
                let answer = match self.find_test_file(&testset.answer_path_pattern, number)? {
                    Some(path) => Answer::File(path),
                    None if problem.is_interactive() || problem.is_multi_pass() => Answer::Unneeded,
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
                    config: Some(test_config.into()),
                });
            }
        }
        Ok(())
    }

    fn remove_max_score(&self, problem: &mut Problem, group: usize) {
        problem.groups[group].points = None;
        let node = &mut problem.scoring.nodes[problem.groups[group].node];
        (node.max_score, node.rule.for_verdict_only) = (None, false);
        problem.scoring.nodes[0].max_score = None;
        self.folder.warn(
            "tests of 0 points earn what the checker gives, so the score has no maximum, and any accepted submission counts as perfect".into(),
        );
    }

    fn group_config(
        &self,
        testset: &xml::Testset,
        test_group: &TestGroup,
        checker_reads_group: bool,
    ) -> TestConfig {
        let mut validator_args = vec!["--testset".into(), testset.name.clone()];
        if test_group.tests.iter().any(|(_, test)| test.group.is_some()) {
            validator_args.extend(["--group".into(), test_group.name.into()]);
        }
        let points_are_percent = self.manifest.judging.points_are_percent;
        let testlib_points =
            if points_are_percent { TestlibPoints::Percent } else { TestlibPoints::Points };
        let checker_args = if checker_reads_group { validator_args.clone() } else { Vec::new() };
        TestConfig { validator_args, checker_args, testlib_points, ..TestConfig::default() }
    }

    /// Tests in no group go under `tests`, or under `sample` if they are the samples at the start.
    fn group_tests<'t>(
        &self,
        testset: &'t xml::Testset,
        listed: &'t [xml::Test],
    ) -> Result<Vec<TestGroup<'t>>> {
        let samples = listed.iter().take_while(|test| test.sample).count();
        let mut groups: Vec<TestGroup> = Vec::new();
        for (test, number) in listed.iter().zip(1..) {
            let named = test.group.as_deref().filter(|name| !name.is_empty());
            let name = named.unwrap_or(if number <= samples { "sample" } else { "tests" });
            let declared = || testset.groups.items.iter().find(|group| group.name == name);
            match groups.iter_mut().rfind(|test_group| test_group.name == name) {
                Some(test_group) => test_group.tests.push((number, test)),
                None => groups.push(TestGroup {
                    name,
                    declared: declared(),
                    tests: vec![(number, test)],
                }),
            }
            if groups.len() > MAX_GROUPS {
                return Err(self
                    .error("too many groups")
                    .remedy(format!("a problem may have at most {MAX_GROUPS}")));
            }
        }
        let mut points = listed
            .iter()
            .map(|it| it.points)
            .chain(testset.groups.items.iter().map(|it| it.points));
        if points.any(|points| points.is_some_and(|points| !(0.0..=MAX_POINTS).contains(&points))) {
            return Err(self
                .error("some points are out of range")
                .remedy("give points from 0 to 1000000000"));
        }
        Ok(groups)
    }

    /// Keeps the groups in the order of their first tests, except that each follows its
    /// dependencies.
    fn sort_by_dependencies<'t>(
        &self,
        mut remaining: Vec<TestGroup<'t>>,
    ) -> Result<Vec<TestGroup<'t>>> {
        let mut ordered = Vec::new();
        while let Some(first) = remaining.first() {
            let names: std::collections::HashSet<&str> =
                remaining.iter().map(|test_group| test_group.name).collect();
            let is_ready =
                |test_group: &TestGroup| !test_group.requires().any(|name| names.contains(name));
            let ready = remaining.iter().position(is_ready).ok_or_else(|| {
                self.error(&format!(
                    "the dependencies of the group `{}` go in a circle",
                    first.name
                ))
                .remedy("remove one of them")
            })?;
            ordered.push(remaining.remove(ready));
        }
        Ok(ordered)
    }

    fn generated_input(
        &mut self,
        number: usize,
        test: &xml::Test,
        test_config: &mut TestConfig,
    ) -> Result<Input> {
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
        test_config.generator =
            GeneratorConfig { input_file: test.from_file.clone(), ..GeneratorConfig::default() };
        Ok(Input::Generated {
            generator: self.add_program(source)?,
            arguments: arguments.into(),
            seed: None,
        })
    }
}

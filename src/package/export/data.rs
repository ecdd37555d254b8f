//! `data/`: the tests, their groups, and each version's way to score them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::programs::Validation;
use super::subtasks::Subtask;
use super::tree::{Content, safe_name};
use super::yaml::Yaml;
use super::{Case, Package};
use crate::compare::{BOM, Comparison, Mode};
use crate::error::{self, Error, Result};
use crate::problem::{Checker, Format, Input, Setup};
use crate::text;
use crate::units::{MIB, Score};

/// What a test earns when it is accepted.
#[derive(Clone, Copy)]
enum Earns {
    Nothing,
    /// The share of these points that the checker awards.
    ShareOf(Score),
    /// These points, whatever the checker awards.
    All(Score),
}

#[derive(Default, PartialEq)]
pub struct Arguments {
    input: Vec<String>,
    output: Vec<String>,
}

impl Arguments {
    /// As `test_group.yaml` and a test's own file spell them.
    pub fn to_yaml(&self) -> Yaml {
        let mut yaml = Yaml::default();
        yaml.list("input_validator_args", &self.input).list("output_validator_args", &self.output);
        yaml
    }
}

struct Data<'p, 'a> {
    package: &'p mut Package<'a>,
    validation: Validation,
    /// Where each test was first put, without an extension.
    homes: BTreeMap<usize, String>,
}

impl Package<'_> {
    pub(super) fn add_data(&mut self, subtasks: &[Subtask], validation: Validation) -> Result<()> {
        let mut data = Data { package: self, validation, homes: BTreeMap::new() };
        data.add_samples()?;
        data.add_secret(subtasks)?;
        self.add_invalid_cases()
    }

    fn comparison(&self, setup: &Setup) -> Option<Comparison> {
        match self.problem.checker {
            Checker::Compare(own) if !self.problem.is_interactive() => {
                setup.comparison.or(Some(own))
            }
            _ => None,
        }
    }

    pub(super) fn arguments(&self, setup: &Setup) -> Arguments {
        // The validator for `lines` takes the default one's flags.
        let flags = |comparison: Comparison| {
            comparison.to_flags().or(Comparison { mode: Mode::Tokens, ..comparison }.to_flags())
        };
        let output = self.comparison(setup).and_then(flags);
        Arguments {
            input: setup.validator_args.clone(),
            output: output.unwrap_or(setup.checker_args.clone()),
        }
    }

    fn add_case(&mut self, name: &str, case: &Case, setup: &Setup) -> Result<()> {
        let mut start = Vec::new();
        File::open(&case.answer)
            .and_then(|file| file.take(BOM.len() as u64).read_to_end(&mut start))
            .map_err(|cause| Error::unreadable(&case.answer, &cause))?;
        let skips_bom = start == BOM && self.comparison(setup).is_some_and(|own| own.skips_bom());
        let offset = if skips_bom { BOM.len() as u64 } else { 0 };
        self.tree.add_file(format!("{name}.in"), &case.input);
        self.tree.add(format!("{name}.ans"), Content::File(case.answer.clone(), offset));
        Ok(())
    }

    fn add_invalid_cases(&mut self) -> Result<()> {
        let (problem, material) = (self.problem, self.material);
        let (inputs, outputs) = (&problem.invalid_inputs, &problem.invalid_outputs);
        let kept = if self.is_legacy() { 0 } else { inputs.len() + material.invalid_outputs.len() };
        if let lost @ 1.. = inputs.len() + outputs.len() - kept {
            let lost = text::count(lost, "invalid input or output");
            self.notices.push(format!("left out {lost}: the package has no place for them"));
        }
        if self.is_legacy() {
            return Ok(());
        }
        let stem =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let plain = Setup::default();
        let setup = |input: &Path| problem.case_setups.get(input).map_or(&plain, |setup| setup);
        for (input, name) in inputs.iter().zip(numbered(inputs.iter().map(|input| stem(input)))) {
            self.tree.add_file(format!("data/invalid_input/{name}.in"), input);
            let mut yaml = Yaml::default();
            yaml.list("input_validator_args", &setup(input).validator_args);
            self.tree.add_bytes(format!("data/invalid_input/{name}.yaml"), yaml.bytes());
        }
        let names = numbered(outputs.iter().map(|case| stem(&case.input)));
        for ((invalid, case), name) in outputs.iter().zip(&material.invalid_outputs).zip(names) {
            let (name, setup) = (format!("data/invalid_output/{name}"), setup(&invalid.input));
            self.add_case(&name, case, setup)?;
            self.tree.add_file(format!("{name}.out"), &invalid.output);
            self.tree.add_bytes(format!("{name}.yaml"), self.arguments(setup).to_yaml().bytes());
        }
        Ok(())
    }
}

impl Data<'_, '_> {
    fn add_samples(&mut self) -> Result<()> {
        let problem = self.package.problem;
        let samples: Vec<usize> = (0..problem.tests.len())
            .filter(|&test| problem.is_sample(&problem.tests[test]))
            .collect();
        self.add_group("data/sample", &samples, Earns::Nothing, Yaml::default())?;
        if problem.is_interactive() || problem.is_multi_pass() {
            samples.into_iter().try_for_each(|sample| self.add_interaction(sample))?;
        }
        Ok(())
    }

    fn add_interaction(&mut self, sample: usize) -> Result<()> {
        let (package, name) = (&mut *self.package, &self.homes[&sample]);
        let test = &package.problem.tests[sample];
        let path = match &test.input {
            Input::File(input) => Some(input.with_extension("interaction")),
            Input::Generated { .. } => None,
        };
        let problem = package.problem;
        let is_own = |path: &Path| {
            path.is_file()
                && (problem.format == Format::Native || problem.require_inside(path).is_ok())
        };
        let Some(path) = path.filter(|path| is_own(path)) else {
            package.notices.push(format!(
                "{} has no .interaction file beside it, so the statement will show its input",
                test.name
            ));
            return Ok(());
        };
        let dialogue = super::statement::text_of(error::read_limited(&path, MIB)?, &path)?;
        let said_by = |mark: char| -> String {
            dialogue.split_inclusive('\n').filter_map(|line| line.strip_prefix(mark)).collect()
        };
        if !package.is_legacy() {
            package.tree.add_bytes(format!("{name}.in.download"), said_by('<'));
            package.tree.add_bytes(format!("{name}.ans.download"), said_by('>'));
        }
        package.tree.add_bytes(format!("{name}.interaction"), dialogue);
        Ok(())
    }

    fn add_secret(&mut self, subtasks: &[Subtask]) -> Result<()> {
        let folders = numbered(subtasks.iter().map(|subtask| subtask.name.clone()));
        let scored = self.package.problem.has_points();
        if scored {
            self.add_totals(subtasks.iter().map(|subtask| subtask.points).sum());
        } else if let [only] = subtasks {
            return self.add_group("data/secret", &only.tests, Earns::Nothing, Yaml::default());
        }
        for (subtask, name) in subtasks.iter().zip(&folders) {
            let (folder, mut yaml) = (format!("data/secret/{name}"), Yaml::default());
            let mut earns = if scored { Earns::ShareOf(subtask.points) } else { Earns::Nothing };
            if scored && self.package.is_legacy() {
                yaml.plain("on_reject", "break")
                    .plain("grader_flags", "min")
                    .plain("accept_score", subtask.points)
                    .plain("range", format_args!("0 {}", subtask.points));
                self.borrow_required(&folder, subtask)?;
            } else if scored && self.validation.awards && subtask.points > Score::ZERO {
                yaml.plain("max_score", subtask.points).plain("score_aggregation", "min");
                self.borrow_required(&folder, subtask)?;
            } else if scored {
                earns = Earns::Nothing;
                yaml.plain("max_score", subtask.points).plain("score_aggregation", "pass-fail");
                match self.require_pass(subtask, subtasks.iter().zip(&folders)) {
                    Some(required) if required.is_empty() => {}
                    Some(required) => _ = yaml.list("require_pass", &required),
                    None => self.borrow_required(&folder, subtask)?,
                }
            }
            self.add_group(&folder, &subtask.tests, earns, yaml)?;
        }
        Ok(())
    }

    fn add_totals(&mut self, total: Score) {
        let (mut root, mut secret) = (Yaml::default(), Yaml::default());
        if !self.package.is_legacy() {
            secret.plain("max_score", total).plain("score_aggregation", "sum");
            return self.package.tree.add_bytes("data/secret/test_group.yaml", secret.bytes());
        }
        root.plain("on_reject", "continue").plain("range", format_args!("0 {total}"));
        root.plain("grader_flags", "ignore_sample");
        secret.plain("grader_flags", "first_error accept_if_any_accepted");
        self.package.tree.add_bytes("data/testdata.yaml", root.bytes());
        self.package.tree.add_bytes("data/secret/testdata.yaml", secret.bytes());
    }

    /// The folders to name in `require_pass`, if that key can say what the subtask requires.
    fn require_pass<'s>(
        &self,
        subtask: &Subtask,
        all: impl Iterator<Item = (&'s Subtask, &'s String)>,
    ) -> Option<Vec<String>> {
        // A group with partial credit cannot be named, but then this subtask has no points to lose.
        if self.validation.awards {
            return Some(Vec::new());
        }
        let problem = self.package.problem;
        let samples = problem.tests.iter().filter(|test| problem.is_sample(test));
        let required: Vec<bool> =
            samples.map(|test| subtask.requires.contains(&test.group)).collect();
        let sample = match (required.contains(&true), required.contains(&false)) {
            (true, true) => return None,
            (any, _) => any.then(|| "sample".into()),
        };
        let secret = all
            .filter(|(other, _)| subtask.requires.contains(&other.group))
            .map(|(_, name)| format!("secret/{name}"));
        Some(sample.into_iter().chain(secret).collect())
    }

    /// Where the format has no way to require a group, its tests are run again as part of this one.
    fn borrow_required(&mut self, folder: &str, subtask: &Subtask) -> Result<()> {
        let problem = self.package.problem;
        let names = subtask.requires.iter().map(|&group| problem.groups[group].name.clone());
        for (&group, name) in subtask.requires.iter().zip(numbered(names)) {
            let tests: Vec<usize> = (0..problem.tests.len())
                .filter(|&test| problem.tests[test].group == group)
                .collect();
            let folder = format!("{folder}/requires-{name}");
            if self.package.is_legacy() {
                self.add_group(&folder, &tests, Earns::All(subtask.points), Yaml::default())?;
            } else {
                self.add_tests(&folder, &tests, Earns::Nothing, None)?;
            }
        }
        Ok(())
    }

    fn arguments(&self, test: usize, earns: Earns) -> Arguments {
        let problem = self.package.problem;
        let mut arguments = self.package.arguments(problem.setup(&problem.tests[test]));
        if self.validation.awards && problem.has_points() {
            arguments.output = vec![match earns {
                Earns::Nothing if self.package.is_legacy() => "score=0".into(),
                Earns::Nothing => "unscored".into(),
                Earns::ShareOf(points) if points > Score::ZERO => format!("worth={points}"),
                Earns::ShareOf(points) | Earns::All(points) => format!("score={points}"),
            }];
        }
        arguments
    }

    /// `scoring` has the group's other keys.
    fn add_group(
        &mut self,
        folder: &str,
        tests: &[usize],
        earns: Earns,
        mut scoring: Yaml,
    ) -> Result<()> {
        let Some(&first) = tests.first() else { return Ok(()) };
        let shared = self.arguments(first, earns);
        self.add_tests(folder, tests, earns, Some(&shared))?;
        if !self.package.is_legacy() {
            let yaml = [scoring.bytes(), shared.to_yaml().bytes()].concat();
            self.package.tree.add_bytes(format!("{folder}/test_group.yaml"), yaml);
            return Ok(());
        }
        if folder == "data/sample" && self.package.problem.has_points() {
            scoring
                .plain("grader_flags", "first_error")
                .plain("accept_score", 0)
                .plain("range", "0 0");
        }
        for (key, words) in
            [("input_validator_flags", shared.input), ("output_validator_flags", shared.output)]
        {
            if let Some(word) =
                words.iter().find(|word| word.is_empty() || word.contains(char::is_whitespace))
            {
                let word = text::clip(word.as_bytes(), 60);
                return Err(self
                    .package
                    .refusal(&format!("the argument \"{word}\", which is not one word")));
            }
            scoring.text(key, &words.join(" "));
        }
        self.package.tree.add_bytes(format!("{folder}/testdata.yaml"), scoring.bytes());
        Ok(())
    }

    /// A test whose arguments are not the `shared` ones gets a file of its own for them.
    fn add_tests(
        &mut self,
        folder: &str,
        tests: &[usize],
        earns: Earns,
        shared: Option<&Arguments>,
    ) -> Result<()> {
        let (problem, material) = (self.package.problem, self.package.material);
        let own_name =
            |&test: &usize| problem.tests[test].name.rsplit('/').next().unwrap_or_default().into();
        for (&test, name) in tests.iter().zip(in_order(tests.iter().map(own_name).collect())) {
            let (name, arguments) = (format!("{folder}/{name}"), self.arguments(test, earns));
            if shared != Some(&arguments) {
                if self.package.is_legacy() {
                    let feature =
                        format!("arguments for the test {} alone", problem.tests[test].name);
                    return Err(self.package.refusal(&feature));
                }
                self.package.tree.add_bytes(format!("{name}.yaml"), arguments.to_yaml().bytes());
            }
            if let Some(home) = self.homes.get(&test) {
                for end in ["in", "ans"] {
                    self.package
                        .tree
                        .add(format!("{name}.{end}"), Content::SameAs(format!("{home}.{end}")));
                }
            } else {
                self.package.add_case(
                    &name,
                    &material.tests[test],
                    problem.setup(&problem.tests[test]),
                )?;
                self.homes.insert(test, name);
            }
        }
        Ok(())
    }
}

/// The format runs tests by name, so names get numbers unless they are numbers, in order, already.
fn in_order(names: Vec<String>) -> Vec<String> {
    let is_number = |name: &String| name.bytes().all(|byte| byte.is_ascii_digit());
    if names.iter().all(is_number) && names.is_sorted_by(|name, next| name < next) {
        return names;
    }
    numbered(names.into_iter())
}

fn numbered(names: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let width = names.len().to_string().len();
    // A dot would make a part of the name look like an extension.
    let plain = |name: &str| safe_name(name).replace('.', "_");
    names.zip(1..).map(|(name, number)| format!("{number:0width$}-{}", plain(&name))).collect()
}

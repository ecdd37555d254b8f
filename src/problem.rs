//! The checked problem, the same whatever kind of package it came from.

mod scoring;
mod setup;
mod solution;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use scoring::{Awards, Grading, Node, Rule, ScoreRule, Scoring, VerdictRule, Worth};
use serde::{Deserialize, Serialize};
pub use setup::{
    Building, Generation, NamedFile, PYTHON_2, Recipe, SCRIPTS, Setup, Streams, TestlibPoints,
};
pub use solution::{Demand, Expected, Scope, Solution, Timing};

use crate::compare::Comparison;
use crate::error::{Error, Result};
use crate::units::{MIB, Score};

pub const MOST_TESTS: usize = 100_000;

/// What is serialised is what it takes to judge a submission on finished tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub id: String,
    /// Safe to print.
    pub name: String,
    #[serde(skip)]
    pub root: PathBuf,
    pub format: Format,
    pub limits: Limits,
    /// Present for as long as the time limit has yet to be inferred.
    #[serde(skip)]
    pub timing: Option<Timing>,
    pub checker: Checker,
    /// These must accept an output too.
    pub further_checkers: Vec<JuryProgram>,
    pub interactor: Option<JuryProgram>,
    /// How often a solution may be run on one test.
    pub passes: u32,
    pub streams: Streams,
    /// All must accept an input.
    #[serde(skip)]
    pub validators: Vec<PathBuf>,
    /// Writes the answers that no file gives.
    #[serde(skip)]
    pub reference: Option<PathBuf>,
    /// As results are shown: side by side, each with tests. `scoring` may nest them.
    pub groups: Vec<Group>,
    pub scoring: Scoring,
    /// In test order, and never empty.
    pub tests: Vec<Test>,
    #[serde(skip)]
    pub statement: Option<PathBuf>,
    #[serde(skip)]
    pub solutions: Vec<Solution>,
    /// Inputs that the validator must reject.
    #[serde(skip)]
    pub invalid_inputs: Vec<PathBuf>,
    /// Outputs that the checker must reject.
    #[serde(skip)]
    pub invalid_outputs: Vec<InvalidOutput>,
    /// For those of the invalid inputs and outputs that have their own, by the input's path.
    #[serde(skip)]
    pub case_setups: BTreeMap<PathBuf, Arc<Setup>>,
    pub building: Building,
    /// What was odd or left out when it was loaded. Safe to print.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// `problem.toml`, or a plain folder.
    Native,
    KattisLegacy,
    /// `2023-07-draft` and `2025-09`.
    Kattis,
    Polygon,
}

#[derive(Clone, Debug)]
pub struct InvalidOutput {
    pub input: PathBuf,
    /// Absent: the reference solution writes it.
    pub answer: Option<PathBuf>,
    pub output: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    /// Absent: twice the time limit plus a second.
    pub wall: Option<Duration>,
    pub memory: u64,
    pub output: u64,
    pub processes: u32,
    pub compile: Allowance,
    pub jury: Allowance,
    pub jury_output: u64,
}

/// CPU time and memory for a program that is not being judged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    pub time: Duration,
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        let ample = Allowance { time: Duration::from_secs(60), memory: 2048 * MIB };
        Self {
            time: Duration::from_secs(2),
            wall: None,
            memory: 1024 * MIB,
            output: 64 * MIB,
            processes: 1,
            compile: ample,
            jury: ample,
            jury_output: 1024 * MIB,
        }
    }
}

impl Limits {
    pub const SECONDS: std::ops::RangeInclusive<f64> = 0.001..=3600.0;
    pub const MEBIBYTES: std::ops::RangeInclusive<f64> = 0.001..=262_144.0;

    pub fn wall(&self) -> Duration {
        self.wall.unwrap_or(default_wall(self.time))
    }
}

pub fn default_wall(time: Duration) -> Duration {
    time * 2 + Duration::from_secs(1)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Checker {
    Compare(Comparison),
    Program(JuryProgram),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JuryProgram {
    pub path: PathBuf,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Icpc,
    Testlib,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub points: Option<Score>,
    /// Earlier groups that must pass for this one to score.
    pub requires: Vec<usize>,
    /// Its node in the scoring tree.
    pub node: usize,
    /// For its tests that have none of their own.
    pub setup: Arc<Setup>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// `group/name`, which is also a safe relative path.
    pub name: String,
    pub group: usize,
    pub input: Input,
    pub answer: Answer,
    /// Absent: its group's.
    pub setup: Option<Arc<Setup>>,
}

impl Test {
    /// A test that is not one of the problem's own, to be judged as if it were in that group.
    pub fn extra(name: String, group: usize, input: Input, answer: Answer) -> Self {
        Self { name, group, input, answer, setup: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    File(PathBuf),
    Generated {
        generator: PathBuf,
        arguments: Vec<String>,
        /// The number that stands for `{seed}` in the arguments.
        seed: Option<u32>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    File(PathBuf),
    FromReference,
    /// An interactive test needs none.
    Unneeded,
}

impl Problem {
    /// A problem of subtasks, with every default.
    pub fn new(id: String, root: &Path, mut groups: Vec<Group>, tests: Vec<Test>) -> Self {
        Self {
            name: id.clone(),
            id,
            root: root.into(),
            format: Format::Native,
            limits: Limits::default(),
            timing: None,
            checker: Checker::Compare(Comparison::default()),
            further_checkers: Vec::new(),
            interactor: None,
            passes: 1,
            streams: Streams::default(),
            validators: Vec::new(),
            reference: None,
            scoring: Scoring::of_subtasks(&mut groups),
            groups,
            tests,
            statement: None,
            solutions: Vec::new(),
            invalid_inputs: Vec::new(),
            invalid_outputs: Vec::new(),
            case_setups: BTreeMap::new(),
            building: Building::default(),
            warnings: Vec::new(),
        }
    }

    /// Instead of the problem's own, or of inferring one.
    pub fn set_time_limit(&mut self, time: Duration) {
        // A wall limit that was set for the old time limit would cut the new one short.
        (self.limits.time, self.limits.wall, self.timing) = (time, None, None);
    }

    pub fn setup<'a>(&'a self, test: &'a Test) -> &'a Setup {
        let of_case = || match &test.input {
            Input::File(path) => self.case_setups.get(path),
            Input::Generated { .. } => None,
        };
        test.setup.as_ref().or_else(of_case).unwrap_or(&self.groups[test.group].setup)
    }

    /// Without points, a problem is worth 100, all or nothing.
    pub fn has_points(&self) -> bool {
        self.scoring.has_points
    }

    pub fn has_validator(&self) -> bool {
        !self.validators.is_empty()
    }

    pub fn is_interactive(&self) -> bool {
        self.interactor.is_some()
    }

    /// Its checker or interactor may have a solution run again, on an input of its making.
    pub fn is_multi_pass(&self) -> bool {
        self.passes > 1
    }

    /// Whether contestants may see the test.
    pub fn is_sample(&self, test: &Test) -> bool {
        self.setup(test).is_sample
    }

    /// Every folder that holds its test data or programs.
    pub fn secret_folders(&self) -> Vec<PathBuf> {
        let inputs = self.tests.iter().filter_map(|test| match &test.input {
            Input::File(path) => path.parent(),
            Input::Generated { .. } => None,
        });
        let mut folders: Vec<_> = inputs.chain([self.root.as_path()]).collect();
        folders.dedup();
        folders.into_iter().map(PathBuf::from).collect()
    }

    /// The program that has the last word on an output, as the start of a sentence.
    pub fn decider(&self) -> String {
        match (&self.checker, &self.interactor) {
            (Checker::Program(checker), _) => {
                format!("the checker {}", self.describe(&checker.path))
            }
            (_, Some(interactor)) => format!("the interactor {}", self.describe(&interactor.path)),
            _ => "the comparison".into(),
        }
    }

    /// Refuses a path that leads out of the problem's folder, or nowhere.
    pub fn require_inside(&self, path: &Path) -> Result<()> {
        let real =
            |path: &Path| path.canonicalize().map_err(|cause| Error::unreadable(path, &cause));
        if real(path)?.starts_with(real(&self.root)?) {
            return Ok(());
        }
        Err(Error::input(format!("{} leads out of the package", self.describe(path)))
            .remedy("put the file itself in the package"))
    }

    /// A path as the problem's author wrote it. Safe to print.
    pub fn describe(&self, path: &Path) -> String {
        crate::text::path(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

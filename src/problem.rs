//! The checked problem, the same whatever kind of package it came from.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::compare::Comparison;
use crate::units::{MIB, Score};
use crate::verdict::Verdict;

pub const MOST_TESTS: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Problem {
    pub id: String,
    /// Safe to print.
    pub name: String,
    pub root: PathBuf,
    pub limits: Limits,
    pub checker: Checker,
    pub interactor: Option<JuryProgram>,
    pub validator: Option<PathBuf>,
    /// Writes the answers that no file gives.
    pub reference: Option<PathBuf>,
    pub groups: Vec<Group>,
    /// In test order, and never empty.
    pub tests: Vec<Test>,
    pub statement: Option<PathBuf>,
    pub solutions: Vec<Solution>,
    /// Inputs that the validator must reject.
    pub invalid_inputs: Vec<PathBuf>,
    /// Outputs that the checker must reject.
    pub invalid_outputs: Vec<InvalidOutput>,
}

/// One of the jury's solutions.
#[derive(Clone, Debug)]
pub struct Solution {
    pub path: PathBuf,
    /// Its path below the solutions' folder. Safe to print.
    pub name: String,
    /// Absent in a folder whose name means nothing to us.
    pub expected: Option<Expected>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Verdict(Verdict),
    /// Some of the points, but not all.
    Partial,
}

#[derive(Clone, Debug)]
pub struct InvalidOutput {
    pub input: PathBuf,
    /// Absent: the reference solution writes it.
    pub answer: Option<PathBuf>,
    pub output: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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

#[derive(Clone, Debug)]
pub enum Checker {
    Compare(Comparison),
    Program(JuryProgram),
}

#[derive(Clone, Debug)]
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

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    pub points: Option<Score>,
    /// Earlier groups that must pass for this one to score.
    pub requires: Vec<usize>,
    pub validator_args: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Test {
    /// `group/name`, which is also a safe relative path.
    pub name: String,
    pub group: usize,
    pub input: Input,
    pub answer: Answer,
}

impl Test {
    /// A test that is not one of the problem's own, to be judged as if it were in that group.
    pub fn extra(name: String, group: usize, input: Input, answer: Answer) -> Self {
        Self { name, group, input, answer }
    }
}

#[derive(Clone, Debug)]
pub enum Input {
    File(PathBuf),
    Generated {
        generator: PathBuf,
        arguments: Vec<String>,
        /// The number that stands for `{seed}` in the arguments.
        seed: Option<u32>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    File(PathBuf),
    FromReference,
    /// An interactive test needs none.
    Unneeded,
}

impl Problem {
    /// Without points, a problem is worth 100, all or nothing.
    pub fn has_points(&self) -> bool {
        self.groups.iter().any(|group| group.points.is_some())
    }

    pub fn has_validator(&self) -> bool {
        self.validator.is_some()
    }

    pub fn is_interactive(&self) -> bool {
        self.interactor.is_some()
    }

    /// Whether contestants may see the test.
    pub fn is_sample(&self, test: &Test) -> bool {
        self.groups[test.group].name == "sample"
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

    /// A path as the problem's author wrote it. Safe to print.
    pub fn describe(&self, path: &std::path::Path) -> String {
        crate::text::path(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

//! The problem model, which is the same for every package format.

mod config;
mod sample;
mod scoring;
mod solution;
mod statement;
mod task;
mod test;
mod time_factors;
mod unrunnable;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use config::{
    BuildConfig, CheckerScore, Checksums, GeneratorConfig, Grader, IncludePath, IoFiles, NamedFile,
    PYTHON_2, ProgramConfig, SCRIPT_NAMES, TestConfig, TestPoints, TestlibPoints, ValidatorConfig,
};
pub use sample::{Disclosure, SampleOverrides};
pub use scoring::{GraderCommand, Node, Objective, Rule, ScoreRule, Scoring, VerdictRule};
use serde::{Deserialize, Serialize};
pub use solution::{Expectation, Expected, Solution, TestPattern, TimeLimitRule};
pub use statement::Statement;
pub use task::{Communication, JuryProgram, Protocol, RunTwice, SolutionIo, TaskType};
pub use test::{Answer, Group, Input, SubtaskScoring, Test};
pub use time_factors::{TimeFactorKeys, TimeFactors};
pub use unrunnable::Unrunnable;

use crate::compare::Comparison;
use crate::error::{Error, Result};
use crate::units::{self, MIB};

pub const MAX_TESTS: usize = 100_000;

/// Only the fields needed to grade a submission on prepared tests are serialised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub id: String,
    /// Safe to print.
    pub name: String,
    #[serde(skip)]
    pub root: PathBuf,
    /// For messages and export. Grading never depends on it: what differs is a field of its own.
    pub format: Format,
    /// A solution is judged by [`Self::limits_for`] its language.
    pub limits: Limits,
    pub time_factors: TimeFactors,
    /// Present for as long as the time limit has yet to be inferred.
    #[serde(skip)]
    pub time_limit_rule: Option<TimeLimitRule>,
    pub checker: Checker,
    /// These must accept an output too.
    pub extra_checkers: Vec<JuryProgram>,
    pub task_type: TaskType,
    /// A manager gives no score: what it prints is the output that the checker reads.
    pub checks_manager_output: bool,
    /// In an output-only task, by the name of each test that takes an output: the `NAME` in the
    /// `NAME.in` that contestants get. It is filled in after any loader.
    pub output_stems: BTreeMap<String, String>,
    /// How often a solution may be run on one test.
    pub max_passes: u32,
    pub io_files: IoFiles,
    /// What submissions use instead. The reference solution still writes answers by `io_files`.
    #[serde(skip)]
    pub io_files_override: Option<IoFiles>,
    /// All must accept an input.
    #[serde(skip)]
    pub validators: Vec<PathBuf>,
    /// Validators that cannot run on this machine, and why. The loader has warned about each.
    #[serde(skip)]
    pub skipped_validators: BTreeMap<PathBuf, Unrunnable>,
    /// The exit codes with which a validator accepts an input.
    #[serde(skip)]
    pub validator_exit_codes: Vec<i32>,
    /// Writes the answers that no file gives.
    #[serde(skip)]
    pub reference: Option<PathBuf>,
    /// An interactive test without an answer gets the file that the interactor writes when it is
    /// run against the reference solution. A test with two runs gets the output of the second.
    #[serde(skip)]
    pub interactor_writes_answers: bool,
    /// A flat list, as results are shown; each group has tests. `scoring` may nest them.
    pub groups: Vec<Group>,
    pub scoring: Scoring,
    pub objective: Objective,
    /// In test order, and never empty.
    pub tests: Vec<Test>,
    /// One for each language. The first is the main one.
    #[serde(skip)]
    pub statements: Vec<Statement>,
    #[serde(skip)]
    pub editorial: Editorial,
    /// By the name of a sample test. Under any other name is a sample that is shown, but not run.
    #[serde(skip)]
    pub sample_overrides: BTreeMap<String, SampleOverrides>,
    /// Files for contestants to download.
    #[serde(skip)]
    pub attachments: Vec<NamedFile>,
    #[serde(skip)]
    pub solutions: Vec<Solution>,
    /// Inputs that the validator must reject.
    #[serde(skip)]
    pub invalid_inputs: Vec<PathBuf>,
    /// Outputs that the checker must reject.
    #[serde(skip)]
    pub invalid_outputs: Vec<InvalidOutput>,
    /// For the invalid inputs and outputs that have a configuration of their own, by the input's
    /// path.
    #[serde(skip)]
    pub configs_by_input: BTreeMap<PathBuf, Arc<TestConfig>>,
    pub build_config: BuildConfig,
    /// What the loader skipped or found suspect. Safe to print.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// What the loader converted or chose, which is no fault of the problem. Safe to print.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// The format's own name for each file or folder that was found under another.
    #[serde(skip)]
    pub standard_names: BTreeMap<PathBuf, OsString>,
    /// The file that each converted test file was made from.
    #[serde(skip)]
    pub originals: BTreeMap<PathBuf, PathBuf>,
    /// Its tests get to programs as UTF-8 with LF, however they were saved.
    #[serde(skip)]
    pub converts_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// `problem.toml`, or a plain folder.
    Native,
    KattisLegacy,
    /// `2023-07-draft` and `2025-09`.
    Kattis,
    Polygon,
    /// CMS's Italian format, and task-maker's.
    Cms,
    LibraryChecker,
    Tps,
}

/// How the problem is solved. Contestants get it only after a contest.
#[derive(Clone, Debug, Default)]
pub struct Editorial {
    /// One for each language. The first is the main one.
    pub texts: Vec<Statement>,
    pub attachments: Vec<NamedFile>,
}

impl Editorial {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.attachments.is_empty()
    }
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
    /// Solutions run under `ulimit -s unlimited`, which gives a thread the C library's small
    /// default stack. Otherwise each thread's may grow to the memory limit.
    #[serde(default)]
    pub is_stack_unlimited: bool,
    pub compile: JuryLimits,
    pub jury: JuryLimits,
    pub jury_output: u64,
}

/// CPU time and memory for a program that is not being judged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JuryLimits {
    pub time: Duration,
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        let tool_limits = JuryLimits { time: Duration::from_secs(60), memory: 2048 * MIB };
        Self {
            time: Duration::from_secs(2),
            wall: None,
            memory: 1024 * MIB,
            output: 64 * MIB,
            processes: 1,
            is_stack_unlimited: false,
            compile: tool_limits,
            jury: tool_limits,
            jury_output: 1024 * MIB,
        }
    }
}

impl Limits {
    pub const SECONDS_RANGE: std::ops::RangeInclusive<f64> = 0.001..=3600.0;
    pub const MEBIBYTES_RANGE: std::ops::RangeInclusive<f64> = 0.001..=262_144.0;

    pub fn wall(&self) -> Duration {
        self.wall.unwrap_or(default_wall(self.time))
    }

    /// With room for a debug build, which is slower and larger.
    pub fn for_debugging(self) -> Self {
        let (time, wall) = (self.time * 10, self.wall.map(|wall| wall * 10));
        Self { time, wall, memory: self.memory * 3 + 512 * MIB, ..self }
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

impl Problem {
    /// A problem of subtasks, with every default.
    pub fn new(id: String, root: &Path, mut groups: Vec<Group>, tests: Vec<Test>) -> Self {
        Self {
            name: id.clone(),
            id,
            root: root.into(),
            format: Format::Native,
            limits: Limits::default(),
            time_factors: TimeFactors::default(),
            time_limit_rule: None,
            checker: Checker::Compare(Comparison::default()),
            extra_checkers: Vec::new(),
            task_type: TaskType::Batch,
            checks_manager_output: false,
            output_stems: BTreeMap::new(),
            max_passes: 1,
            io_files: IoFiles::default(),
            io_files_override: None,
            validators: Vec::new(),
            skipped_validators: BTreeMap::new(),
            validator_exit_codes: vec![0, 42],
            reference: None,
            interactor_writes_answers: false,
            scoring: Scoring::from_subtasks(&mut groups, &tests),
            objective: Objective::Max,
            groups,
            tests,
            statements: Vec::new(),
            editorial: Editorial::default(),
            sample_overrides: BTreeMap::new(),
            attachments: Vec::new(),
            solutions: Vec::new(),
            invalid_inputs: Vec::new(),
            invalid_outputs: Vec::new(),
            configs_by_input: BTreeMap::new(),
            build_config: BuildConfig::default(),
            warnings: Vec::new(),
            notes: Vec::new(),
            standard_names: BTreeMap::new(),
            originals: BTreeMap::new(),
            converts_tests: false,
        }
    }

    /// Overrides the problem's time limit, or its rule for inferring one. Time factors still apply.
    pub fn set_time_limit(&mut self, time: Duration) {
        // A wall limit that was set for the old time limit would cut the new one short.
        (self.limits.time, self.limits.wall, self.time_limit_rule) = (time, None, None);
    }

    /// The limits for a solution in the language that has this id.
    pub fn limits_for(&self, language: &str) -> Limits {
        let factor = self.time_factors.get(language);
        let scaled = |time: Duration| if factor == 1.0 { time } else { time.mul_f64(factor) };
        Limits { time: scaled(self.limits.time), wall: self.limits.wall.map(scaled), ..self.limits }
    }

    /// `1 s`, or `1 s (java 2 s)` if a language has a time factor.
    pub fn describe_time_limits(&self) -> String {
        let own = |id| format!("{id} {}", units::time(self.limits_for(id).time));
        let others = Vec::from_iter(self.time_factors.languages().map(own)).join(", ");
        let time = units::time(self.limits.time);
        if others.is_empty() { time } else { format!("{time} ({others})") }
    }

    pub fn submission_io_files(&self) -> &IoFiles {
        self.io_files_override.as_ref().unwrap_or(&self.io_files)
    }

    pub fn test_config<'a>(&'a self, test: &'a Test) -> &'a TestConfig {
        let by_input = || match &test.input {
            Input::File(path) => self.configs_by_input.get(path),
            Input::Generated { .. } => None,
        };
        test.config.as_ref().or_else(by_input).unwrap_or(&self.groups[test.group].config)
    }

    /// Without points, a problem is worth 100, all or nothing.
    pub fn has_points(&self) -> bool {
        self.scoring.has_points
    }

    pub fn has_validator(&self) -> bool {
        !self.validators.is_empty()
    }

    /// What to advise in place of adding a validator, if there are some that cannot run here.
    pub fn skipped_validator_remedy(&self) -> Option<String> {
        let (path, reason) = self.skipped_validators.first_key_value()?;
        Some(format!("to run {}, {}", self.display_path(path), reason.remedy()))
    }

    pub fn is_interactive(&self) -> bool {
        self.task_type.interactor().is_some()
    }

    pub fn is_output_only(&self) -> bool {
        matches!(self.task_type, TaskType::OutputOnly)
    }

    /// For the commands that run a solution on new inputs.
    pub fn require_programs(&self, command: &str) -> Result<()> {
        if !self.is_output_only() {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} is output-only: its inputs are fixed, so `judge {command}` has no new test to look for",
            self.name
        ))
        .remedy("judge outputs with `judge run`, and check the task with `judge verify`"))
    }

    /// The solution may be run again on a test, with a new input.
    pub fn is_multi_pass(&self) -> bool {
        self.max_passes > 1 || matches!(self.task_type, TaskType::RunTwice(_))
    }

    /// The checkers, and the interactor or manager.
    pub fn checking_programs(&self) -> impl Iterator<Item = &JuryProgram> {
        let checker = if let Checker::Program(it) = &self.checker { Some(it) } else { None };
        checker.into_iter().chain(&self.extra_checkers).chain(self.task_type.interactor())
    }

    /// Whether contestants may see the test.
    pub fn is_sample(&self, test: &Test) -> bool {
        self.test_config(test).is_sample
    }

    /// All that the loader has to say.
    pub fn all_notices(&self) -> Vec<&str> {
        self.warnings.iter().chain(&self.notes).map(String::as_str).collect()
    }

    /// The author's own file, where `path` is a converted copy.
    pub fn original<'a>(&'a self, path: &'a Path) -> &'a Path {
        self.originals.get(path).map_or(path, PathBuf::as_path)
    }

    /// Every folder that holds its test data or programs.
    pub fn secret_folders(&self) -> Vec<PathBuf> {
        let inputs = self.tests.iter().filter_map(|test| match &test.input {
            Input::File(path) => self.original(path).parent(),
            Input::Generated { .. } => None,
        });
        let mut folders: Vec<_> = inputs.chain([self.root.as_path()]).collect();
        folders.dedup();
        folders.into_iter().map(PathBuf::from).collect()
    }

    /// The program that decides whether an output is right, as the start of a sentence.
    pub fn describe_checker(&self) -> String {
        match (&self.checker, self.task_type.interactor()) {
            (Checker::Program(checker), _) => {
                format!("the checker {}", self.display_path(&checker.path))
            }
            (_, Some(interactor)) => {
                format!("the interactor {}", self.display_path(&interactor.path))
            }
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
        Err(Error::input(format!("{} leads out of the package", self.display_path(path)))
            .remedy("put the file itself in the package"))
    }

    /// A path as the problem's author wrote it. Safe to print.
    pub fn display_path(&self, path: &Path) -> String {
        let path = self.original(path);
        crate::text::path(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

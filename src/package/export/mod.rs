//! Writing a problem as a Kattis package. What a format cannot express is refused by name.

mod config;
mod copy;
mod data;
mod folder;
mod latex;
mod programs;
mod statement;
mod submissions;
mod subtasks;
mod tree;
mod yaml;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

pub use programs::{Code, CodeFile};
pub use submissions::Outcome;
use subtasks::Subtask;
pub use tree::{Content, Tree, check_free, is_zip};

use crate::error::{Error, Result};
use crate::problem::{Checker, Format, Input, Problem, Protocol, Setup, Solution};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Legacy,
    V2025,
}

impl Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Version::Legacy { "legacy" } else { "2025-09" })
    }
}

pub struct Case {
    pub input: PathBuf,
    pub answer: PathBuf,
}

/// What only reading and running the problem's programs can give.
pub struct Material<'a> {
    /// One for each test.
    pub tests: Vec<Case>,
    /// One for each invalid output, if `Plan::keeps_invalid_outputs`.
    pub invalid_outputs: Vec<Case>,
    /// By the solution's path, where `Plan::needs_outcome`.
    pub outcomes: BTreeMap<&'a Path, Outcome>,
    pub time_was_inferred: bool,
    pub read: &'a dyn Fn(&Path) -> Result<Code>,
}

/// A problem that a version of the format can hold.
pub struct Plan<'a> {
    problem: &'a Problem,
    version: Version,
    /// Absent for a package that is in this version already, and is copied.
    subtasks: Option<Vec<Subtask>>,
}

/// A package in the making.
struct Package<'a> {
    problem: &'a Problem,
    version: Version,
    material: &'a Material<'a>,
    tree: Tree,
    /// Safe to print.
    notices: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(problem: &'a Problem, version: Version) -> Result<Self> {
        let generates = problem.tests.iter().any(|test| !matches!(test.input, Input::File(_)));
        // Legacy has no place for the arguments of a single generated test.
        if own_version(problem) == Some(version) && !(generates && version == Version::Legacy) {
            return Ok(Self { problem, version, subtasks: None });
        }
        if let Some(feature) = inexpressible(problem, version) {
            return Err(refusal(problem, version, feature));
        }
        Ok(Self { problem, version, subtasks: Some(subtasks::of(problem, version)?) })
    }

    /// Whether the solution's folder depends on how it does.
    pub fn needs_outcome(&self, solution: &Solution) -> bool {
        self.subtasks.is_some() && submissions::needs_outcome(self.problem, self.version, solution)
    }

    pub fn keeps_invalid_outputs(&self) -> bool {
        self.subtasks.is_some() && self.version == Version::V2025 && !self.problem.is_interactive()
    }

    /// Returns what the user should know about the package. It is safe to print.
    pub fn write(&self, material: &Material, out: &Path) -> Result<Vec<String>> {
        let Plan { problem, version, .. } = *self;
        let mut package =
            Package { problem, version, material, tree: Tree::default(), notices: Vec::new() };
        match &self.subtasks {
            None => package.copy()?,
            Some(subtasks) => {
                package.add_input_validators()?;
                let validation = package.add_output_validator()?;
                package.add_data(subtasks, validation)?;
                package.add_submissions()?;
                package.add_statement()?;
                package.add_config(validation);
            }
        }
        package.tree.write(out)?;
        package.notices.extend(tree::name_notice(out));
        Ok(package.notices)
    }
}

fn own_version(problem: &Problem) -> Option<Version> {
    match problem.format {
        Format::KattisLegacy => Some(Version::Legacy),
        Format::Kattis => Some(Version::V2025),
        Format::Native | Format::Polygon => None,
    }
}

/// The first of the problem's features that would be lost.
fn inexpressible(problem: &Problem, version: Version) -> Option<&'static str> {
    let any_test =
        |has: fn(&Setup) -> bool| problem.tests.iter().any(|test| has(problem.setup(test)));
    let checker = match &problem.checker {
        Checker::Program(checker) => Some(checker),
        Checker::Compare(_) => None,
    };
    let testlib = checker
        .into_iter()
        .chain(&problem.interactor)
        .any(|jury| jury.protocol == Protocol::Testlib);
    let (building, multi_pass) = (&problem.building, problem.is_multi_pass());
    let features = [
        (problem.streams != Default::default(), "input or output in named files"),
        (multi_pass && version == Version::Legacy, "several passes"),
        (multi_pass && testlib, "several passes under testlib's protocol"),
        (own_version(problem).is_some() && problem.has_points(), "its own version's scoring"),
        (!problem.further_checkers.is_empty(), "several output validators"),
        (!building.includes.is_empty(), "included code"),
        (!building.constants.is_empty(), "constants"),
        (!building.languages.is_empty(), "a list of allowed languages"),
        (any_test(|setup| !setup.arguments.is_empty()), "arguments for submissions"),
        (any_test(|setup| !setup.files.is_empty()), "files beside a test"),
        (
            any_test(|setup| !setup.args_by_validator.is_empty()),
            "arguments for each input validator",
        ),
    ];
    features.into_iter().find(|&(has, _)| has).map(|(_, feature)| feature)
}

fn refusal(problem: &Problem, version: Version, feature: &str) -> Error {
    let remedy = match own_version(problem) {
        Some(own) if own != version => {
            format!("give --format {own}, which keeps the package as it is")
        }
        None if version == Version::Legacy && problem.is_multi_pass() => {
            "give --format 2025-09".into()
        }
        _ => "change the problem so that it does without".into(),
    };
    Error::input(format!("{} cannot be exported as {version}: it has {feature}", problem.id))
        .remedy(remedy)
}

impl Package<'_> {
    fn is_legacy(&self) -> bool {
        self.version == Version::Legacy
    }

    /// Its programs and statements follow Kattis's conventions already.
    fn comes_from_kattis(&self) -> bool {
        own_version(self.problem).is_some()
    }

    fn refusal(&self, feature: &str) -> Error {
        refusal(self.problem, self.version, feature)
    }
}

//! The versions of the Kattis format, and what each cannot express.

use std::fmt::{self, Display};

use judge_core::error::Error;
use judge_core::problem::{Checker, Format, Problem, Protocol, SolutionIo, TaskType, TestConfig};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KattisVersion {
    Legacy,
    V2025,
}

impl Display for KattisVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == KattisVersion::Legacy { "legacy" } else { "2025-09" })
    }
}

/// The version that the problem was loaded from, if it is a Kattis package.
pub fn source_version(problem: &Problem) -> Option<KattisVersion> {
    match problem.format {
        Format::KattisLegacy => Some(KattisVersion::Legacy),
        Format::Kattis => Some(KattisVersion::V2025),
        _ => None,
    }
}

/// The first of the problem's features that would be lost.
pub fn unsupported_feature(problem: &Problem, version: KattisVersion) -> Option<&'static str> {
    let any_test = |has: fn(&TestConfig) -> bool| {
        problem.tests.iter().any(|test| has(problem.test_config(test)))
    };
    let checker = match &problem.checker {
        Checker::Program(checker) => Some(checker),
        Checker::Compare(_) => None,
    };
    let testlib = checker
        .into_iter()
        .chain(problem.task_type.interactor())
        .any(|jury| jury.protocol == Protocol::Testlib);
    let (build_config, multi_pass) = (&problem.build_config, problem.is_multi_pass());
    let communication = match &problem.task_type {
        TaskType::Communication(task) => Some(task),
        _ => None,
    };
    let features = [
        (
            communication.is_some_and(|task| task.copies > 1),
            "several copies of the solution that run at once",
        ),
        (
            communication.is_some_and(|task| task.solution_io == SolutionIo::Fifos),
            "a solution that is given FIFOs in place of stdin and stdout",
        ),
        (matches!(problem.task_type, TaskType::RunTwice(_)), "Polygon's two runs of a solution"),
        (matches!(problem.task_type, TaskType::TwoSteps), "a solution that runs in two steps"),
        (problem.io_files != Default::default(), "input or output in named files"),
        (multi_pass && version == KattisVersion::Legacy, "several passes"),
        (problem.is_output_only() && version == KattisVersion::Legacy, "outputs as submissions"),
        (multi_pass && testlib, "several passes under testlib's protocol"),
        (source_version(problem).is_some() && problem.has_points(), "its own version's scoring"),
        (!problem.extra_checkers.is_empty(), "several output validators"),
        (!build_config.includes.is_empty(), "included code"),
        (!build_config.constants.is_empty(), "constants"),
        (!build_config.languages.is_empty(), "a list of allowed languages"),
        (any_test(|test_config| !test_config.arguments.is_empty()), "arguments for submissions"),
        (any_test(|test_config| !test_config.files.is_empty()), "files beside a test"),
        (
            any_test(|test_config| !test_config.args_by_validator.is_empty()),
            "arguments for each input validator",
        ),
    ];
    features.into_iter().find(|&(has, _)| has).map(|(_, feature)| feature)
}

pub fn cannot_export(problem: &Problem, version: KattisVersion, feature: &str) -> Error {
    let remedy = match source_version(problem) {
        Some(source) if source != version => {
            format!("give --format {source}, which keeps the package as it is")
        }
        None if version == KattisVersion::Legacy
            && (problem.max_passes > 1 || problem.is_output_only()) =>
        {
            "give --format 2025-09".into()
        }
        _ => "change the problem so that it does without".into(),
    };
    Error::input(format!("{} cannot be exported as {version}: it has {feature}", problem.id))
        .remedy(remedy)
}

//! How a solution that talks to no other program is started, and where its input and output are.

use judge_core::problem::{IoFiles, Problem, TaskType, TestConfig};
use serde::Serialize;

/// What the first of two steps writes, and the second reads.
const PASSED_FILE: &str = "pipe";

#[derive(Serialize)]
pub struct Step {
    pub arguments: Vec<String>,
    pub io_files: IoFiles,
}

impl Step {
    /// The runs of a reference solution that lead from an input to its answer.
    pub fn for_answer(problem: &Problem, config: &TestConfig) -> Vec<Self> {
        match problem.task_type {
            TaskType::TwoSteps => Self::two().into(),
            _ => vec![Self::only(config, &problem.io_files)],
        }
    }

    pub fn only(config: &TestConfig, io_files: &IoFiles) -> Self {
        Self { arguments: config.arguments.clone(), io_files: io_files.clone() }
    }

    /// The first one's output is the second one's input.
    pub fn two() -> [Self; 2] {
        let step = |index: &str, input, output| Self {
            arguments: vec![index.into(), PASSED_FILE.into()],
            io_files: IoFiles { input, output },
        };
        [step("0", None, Some(PASSED_FILE.into())), step("1", Some(PASSED_FILE.into()), None)]
    }
}

//! Problems to grade, and ways to look at what happened.

mod graded;
pub mod native;
mod problem;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use graded::Graded;
pub use problem::Problem;

/// The most memory that may be reported for a static C program which touches none, whatever the judge's build.
pub const TINY_KIB: f64 = 1536.0;

/// A program under `testdata/`. An absolute path is returned as it is.
pub fn fixture(path: impl AsRef<Path>) -> PathBuf {
    crate::common::checkout("testdata").join(path)
}

/// `launcher`, given `command` as its last arguments and its environment.
pub fn launched_by(mut launcher: Command, command: &Command) -> Command {
    launcher.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => launcher.env(name, value),
            None => launcher.env_remove(name),
        };
    }
    launcher
}

//! Writes a problem as a Kattis package.
//!
//! [`ExportPlan::new`] checks that the chosen version can express the problem; if not, the error
//! names the feature. The caller then prepares the tests and runs the solutions that the plan asks
//! for, and passes them to [`ExportPlan::write`] as [`ExportData`].

mod builder;
mod config;
mod copy;
mod data;
mod expectations;
mod folder;
mod grader;
mod input;
mod latex;
mod outputs;
mod plan;
mod programs;
mod statement;
mod statement_text;
mod submissions;
mod subtasks;
mod tree;
mod version;
mod writer;
mod yaml;

pub use input::{ExportData, ExportedTest, PrintedPdf, ProgramFile, ProgramFiles, SolutionResult};
pub use plan::ExportPlan;
pub use statement_text::check_statement;
pub use tree::{Content, FileTree};
pub use version::KattisVersion;
pub use writer::{FileMode, PackageWriter, check_destination, is_zip};

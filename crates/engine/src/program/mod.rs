//! Building programs, and running them on the engine's workers.
//!
//! Submissions and jury programs take the same path: built in the sandbox, published to the
//! cache, run read-only.

mod background;
mod build;
mod checker;
mod cms;
mod compiler;
mod data_files;
mod engine;
mod executable;
mod failure;
mod grader;
mod headers;
mod jury;
mod library;
mod limits;
mod outputs;
mod package;
mod portable;
mod precompiled;
mod prefix_writer;
mod script;
mod secrets;
mod self_test;
mod shared_core;
mod source;
mod source_file;
mod spread;
mod step;
mod workdir;

pub use background::in_background;
pub use build::BuildResult;
pub use checker::Credit;
pub(crate) use checker::{
    CheckResult, CheckerCommand, CheckerFiles, CheckerRun, FeedbackFile, NextPass,
};
pub use engine::{Engine, Worker};
pub use executable::Program;
pub(crate) use executable::ProgramRole;
pub(crate) use failure::describe_termination;
pub(crate) use jury::Invocation;
pub(crate) use library::missing_testlib_remedy;
pub use limits::jury_limits;
pub use outputs::PairedOutputs;
pub use portable::PortableSource;
pub use precompiled::Recipe;
pub use shared_core::SharedCore;
pub use source::Source;
pub use spread::{RunTimes, SPREAD_PROGRAM, Spread};
pub(crate) use step::Step;
pub(crate) use workdir::WorkdirFiles;

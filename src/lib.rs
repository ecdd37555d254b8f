//! The internals of the `judge` binary. This library is not public API: the
//! commands, their JSON and the TOML formats are. See `docs/architecture.md`.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod archive;
mod audit;
mod class;
mod cli;
mod compare;
mod contest;
mod db;
mod error;
mod finding;
mod grade;
mod hunt;
mod language;
mod package;
mod problem;
mod program;
mod queue;
mod report;
mod sandbox;
mod spreadsheet;
mod store;
mod testset;
mod text;
mod toml_file;
mod units;
mod verdict;
mod web;

pub use cli::main;
#[doc(hidden)]
pub use queue::nats::simulate_worker;

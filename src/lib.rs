//! The internals of the `judge` binary. This library is not public API: the
//! commands, their JSON and the TOML formats are. See `docs/architecture.md`.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod cli;
mod compare;
mod error;
mod grade;
mod language;
mod package;
mod problem;
mod program;
mod report;
mod sandbox;
mod store;
mod testset;
mod text;
mod toml_file;
mod units;
mod verdict;

pub use cli::main;

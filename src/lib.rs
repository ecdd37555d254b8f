//! The internals of the `judge` binary. This library is not public API: the
//! commands, their JSON and the TOML formats are.

pub mod text;

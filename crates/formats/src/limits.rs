//! Limits that apply to more than one package format.

use judge_core::problem::MAX_TESTS;

pub const MAX_GROUPS: usize = 1000;
pub const MAX_PASSES: u32 = 100;
/// Other judges let a solution start processes, and some of their packages rely on it.
pub const IMPORTED_PROCESS_LIMIT: u32 = 64;
pub const MAX_POINTS: f64 = 1e9;
/// How deep a problem's folders may nest.
pub const MAX_DEPTH: usize = 16;
/// The files and folders of one problem. Links can multiply those of a small package.
pub const MAX_ENTRIES: usize = 10 * MAX_TESTS;

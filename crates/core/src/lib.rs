//! The types that the other crates share. Nothing here starts a process or knows a package format.
//!
//! | Modules | Job | Main types |
//! |---|---|---|
//! | [`error`], [`finding`] | What went wrong and how to fix it, kept as values until printed | `Error`, `Finding` |
//! | [`text`], [`saved_text`], [`units`], [`verdict`] | Decoding, converting and escaping text; scores, times and sizes | `Score`, `Verdict` |
//! | [`problem`] | A loaded problem: its tests, limits, jury programs and scoring tree | `Problem`, `Test` |
//! | [`compare`] | Comparing an output with the answer, and explaining a difference | `Comparison`, `Mismatch` |
//! | [`outputs`] | Reading the files that are sent for an output-only task, and pairing them with its tests | `OutputReader`, `OutputNames` |
//! | [`language`], [`testlib`] | The table of languages; the shared `testlib.h` | `Languages` |
//! | [`assignment`] | Deadlines, late penalties and a problem's points | `Deadline`, `Weight` |
//! | [`cache`] | Files kept between runs, named by a hash | `Cache`, `Key` |
//! | [`files`], [`toml_file`], [`spreadsheet`], [`archive`] | Reading users' files, with errors that give the place | `TomlFile`, `Sheet`, `Archive` |
//! | [`written`], [`staging`] | Writing results without destroying a user's file or leaving half of one | `Writer`, `StagedFile` |
//!
//! Start with [`problem::Problem`]: `judge-formats` makes one, and `judge-engine` grades by it.

pub mod archive;
pub mod assignment;
pub mod cache;
pub mod compare;
pub mod error;
pub mod files;
pub mod finding;
pub mod language;
pub mod outputs;
pub mod problem;
pub mod saved_text;
pub mod spreadsheet;
pub mod staging;
pub mod sync;
pub mod testlib;
pub mod text;
pub mod toml_file;
pub mod units;
pub mod verdict;
pub mod written;

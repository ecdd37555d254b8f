//! Views of results, for people and for programs.

pub mod doctor;
pub mod finding;
pub mod json;
pub mod progress;
pub mod run;
pub mod style;

//! Views of results, for people and for programs.

pub mod class;
pub mod doctor;
pub mod finding;
pub mod hunt;
pub mod json;
pub mod progress;
pub mod run;
pub mod style;
pub mod verify;

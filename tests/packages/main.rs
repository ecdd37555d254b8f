//! Kattis and Polygon packages, and the keys of `problem.toml` that they brought with them.

macro_rules! needs {
    ($($program:literal),*) => {
        if !crate::common::have(&[$($program),*]) {
            return;
        }
    };
}

#[path = "../common/mod.rs"]
mod common;

mod expectations;
mod generators;
mod kattis;
mod package;
mod passes;
mod polygon;
mod refusals;
mod scoring;

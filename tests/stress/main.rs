//! `judge stress` and `judge harden`. Searches that must find something get far more time than they
//! need, and end as soon as they have.

#[path = "../common/mod.rs"]
mod common;

mod graders;
mod harden;
mod schema;
mod stress;
mod submissions;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use common::{Finished, checkout, finish, folder, judge};
use tempfile::TempDir;

const VALIDATOR: &str = "[validator]\nprogram = \"validator.c\"\n";
const SAMPLES: &str = "[[group]]\nname = \"sample\"\nfiles = [\"samples/*.in\"]\n";

fn fixture(path: &str) -> PathBuf {
    checkout("testdata/stress").join(path)
}

fn generated(command: &str) -> String {
    format!("[[group]]\nname = \"secret\"\ngenerate = [\"generator.c {command}\"]\n")
}

/// The sum problem with other settings, and with files added or replaced.
fn sum_problem(settings: &[&str], files: &[(&str, &str)]) -> TempDir {
    let own = ["generator.c", "validator.c", "samples/1.in", "solutions/accepted/sum.c"];
    let mut all =
        own.map(|name| (name, fs::read_to_string(fixture("sum").join(name)).unwrap())).to_vec();
    all.push(("problem.toml", format!("name = \"Sum\"\n{}", settings.concat())));
    all.extend(files.iter().map(|&(name, text)| (name, text.into())));
    folder(&all)
}

/// The accepted solution, with one part replaced.
fn sum_solution_with(old: &str, new: &str) -> String {
    let source = fs::read_to_string(fixture("sum/solutions/accepted/sum.c")).unwrap();
    assert!(source.contains(old));
    source.replace(old, new)
}

/// `judge COMMAND PROBLEM --out OUT --seed 1 -j 1 WORDS`, in the folder of `out`.
#[track_caller]
fn search(command: &str, problem: impl AsRef<OsStr>, out: &Path, words: &[&str]) -> Finished {
    let mut judge = judge();
    judge.current_dir(out.parent().unwrap()).arg(command).arg(problem).arg("--out").arg(out);
    finish(judge.args(["--seed", "1", "-j", "1"]).args(words))
}

#[track_caller]
fn assert_valid(problem: impl AsRef<OsStr>, input: &Path) {
    let finished = finish(judge().arg("validate").arg(problem).arg(input));
    assert_eq!(finished.code, 0, "{}{}", finished.stdout, finished.stderr);
}

/// Checks the exit code, and that the words are on stdout or stderr.
#[track_caller]
fn assert_output(finished: &Finished, code: i32, words: &str) {
    let output = format!("{}{}", finished.stdout, finished.stderr);
    assert!(
        finished.code == code && output.contains(words),
        "exit code {}\n{output}",
        finished.code
    );
}

//! `judge statement`, and the translations that it and `judge export` find.

#[path = "../common/mod.rs"]
mod common;
mod page;
mod pdf;
mod translations;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{Finished, finish, judge};
use tempfile::TempDir;

const SVG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><text y="20">Drawn</text></svg>"#;
const GROUPS: &str = "[[group]]\nname = 'sample'\nfiles = ['samples/*.in']\n\
    [[group]]\nname = 'tests'\nfiles = ['tests/*.in']\n";

/// Writes a problem with a sample, a secret test and these files.
fn write_problem(root: &Path, name: &str, files: &[(&str, &str)]) {
    let config = format!("name = '{name}'\n{GROUPS}");
    let own = [
        ("problem.toml", config.as_str()),
        ("samples/1.in", "17 25\n"),
        ("samples/1.ans", "42\n"),
        ("tests/1.in", "SECRET\n"),
        ("tests/1.ans", "SECRET\n"),
    ];
    for (file, content) in own.iter().chain(files) {
        common::write_file(root.join(file), content);
    }
}

/// A folder with the problem `sum` in it.
fn workspace(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_problem(&folder.path().join("sum"), "Sum", files);
    folder
}

/// With no browser, unless the caller gives it one.
fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = judge();
    command.current_dir(folder).args(arguments.split(' '));
    command
}

#[track_caller]
fn run(folder: &TempDir, arguments: &str) -> Finished {
    finish(&mut command(folder, arguments))
}

#[track_caller]
fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} where due in {text}")).1;
    }
}

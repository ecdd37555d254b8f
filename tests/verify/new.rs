//! `judge new`

use std::fs;
use std::path::Path;

use crate::common::snapshot::assert_snapshot;
use crate::common::{Finished, finish, folder, have, judge, read};
use crate::support::{assert_clean, text, verify};

fn new(target: &Path, flags: &[&str]) -> Finished {
    finish(judge().arg("new").arg(target).args(flags))
}

/// Each kind of problem, and the scores of its solutions, in order.
const KINDS: [(&[&str], &[u64]); 6] = [
    (&[], &[100, 30, 0]),
    (&["--checker"], &[100, 100, 0]),
    (&["--interactive"], &[100, 0]),
    (&["--grader"], &[100, 30, 0]),
    (&["--communication"], &[100, 50, 0]),
    (&["--output-only"], &[100, 75]),
];

fn assert_all_verify(language: &str) {
    for (kind, scores) in KINDS {
        let parent = tempfile::tempdir().unwrap();
        let target = parent.path().join("my problems/first");
        let written = new(&target, &[kind, &["--language", language]].concat());
        assert_eq!((written.code, written.stdout.contains(".rs")), (0, language == "rust"));
        let finished = verify(&target, &[]);
        assert_clean(&finished);
        let report = finished.json();
        let solutions = report["submissions"].as_array().unwrap().iter();
        // Rust's grader comes with two more languages.
        let own = solutions.filter(|it| {
            language != "rust" || !["cpp", "python3"].map(Some).contains(&it["language"].as_str())
        });
        assert_eq!(Vec::from_iter(own.flat_map(|it| it["score"].as_u64())), scores, "{report}");
        assert_eq!(report["notices"].as_array().unwrap().len(), 0, "{report}");
    }
}

#[test]
fn every_starter_in_rust_verifies() {
    if have(&["g++", "python3"]) {
        assert_all_verify("rust");
    }
}

#[test]
fn every_starter_in_cpp_verifies() {
    if have(&["g++"]) {
        assert_all_verify("cpp");
    }
}

#[test]
fn every_starter_in_python_verifies() {
    if have(&["python3"]) {
        assert_all_verify("python3");
    }
}

#[test]
fn the_language_is_the_first_that_is_installed() {
    if !have(&["g++"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let with_path = |target: &str| {
        finish(judge().env("PATH", folder.path()).arg("new").arg(folder.path().join(target)))
    };
    let nothing = with_path("first");
    assert!(nothing.code == 0 && nothing.stdout.contains("validator.rs"), "{}", nothing.stdout);
    assert!(nothing.stderr.contains("Rust needs `rustc`"), "{}", nothing.stderr);

    let path = std::env::var_os("PATH").unwrap();
    let compiler = std::env::split_paths(&path).map(|it| it.join("g++")).find(|it| it.is_file());
    std::os::unix::fs::symlink(compiler.unwrap(), folder.path().join("g++")).unwrap();
    let cpp = with_path("second");
    assert!(cpp.stdout.contains("validator.cpp") && cpp.stderr.is_empty(), "{}", cpp.stderr);
}

#[test]
fn the_files_and_the_next_command_are_shown() {
    let parent = tempfile::tempdir().unwrap();
    assert_snapshot!(finish(judge().current_dir(&parent).args(["new", "my problem"])));
}

#[test]
fn a_contest_comes_with_accounts_but_no_passwords() {
    let target = folder(&[("notes.txt", "mine")]);
    let written = new(target.path(), &["--contest", "--json"]).json();
    let files: Vec<&str> = written["files"].as_array().unwrap().iter().map(text).collect();
    assert_eq!(files, ["accounts.csv", "contest.toml"]);
    let contest: toml::Table = read(target.path().join("contest.toml")).parse().unwrap();
    assert_eq!(contest["accounts"].as_str(), Some("accounts.csv"));
    let accounts = read(target.path().join("accounts.csv"));
    assert!(accounts.lines().skip(1).all(|row| row.split(',').nth(1) == Some("")));
}

#[test]
fn a_site_comes_with_each_contest_that_it_lists() {
    let target = tempfile::tempdir().unwrap();
    let written = new(target.path(), &["--site"]);
    assert!(written.stdout.contains("next: judge serve"), "{}", written.stdout);
    let site: toml::Table = read(target.path().join("site.toml")).parse().unwrap();
    let listed = site["contests"].as_array().unwrap().iter().flat_map(toml::Value::as_str);
    let found = listed.filter(|it| target.path().join(it).join("contest.toml").is_file());
    assert_eq!(Vec::from_iter(found), ["practice", "round"]);
}

#[test]
fn nothing_is_written_if_any_file_is_in_the_way() {
    let target = folder(&[("validator.rs", "mine")]);
    let finished = new(target.path(), &[]);
    assert_snapshot!(finished);
    assert_eq!(read(target.path().join("validator.rs")), "mine");
    assert_eq!(fs::read_dir(&target).unwrap().count(), 1);
}

#[test]
fn a_failure_midway_leaves_no_files_behind() {
    let target = folder(&[("solutions", "a file, where a folder is needed")]);
    assert_eq!(new(target.path(), &[]).code, 2);
    let entries = walkdir::WalkDir::new(&target).into_iter();
    assert_eq!(entries.filter(|entry| entry.as_ref().unwrap().path().is_file()).count(), 1);
}

#[test]
fn two_kinds_at_once_are_refused() {
    let target = tempfile::tempdir().unwrap();
    assert_eq!(new(target.path(), &["--checker", "--contest"]).code, 2);
    assert_eq!(fs::read_dir(&target).unwrap().count(), 0);
}

//! The cache: shared, capped and cleared.

use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{DOUBLE, assert_has, exits, judge_in, workspace};

fn with_own_cache(folder: &TempDir, arguments: &str) -> Command {
    let mut command = judge_in(folder, arguments);
    command.env("JUDGE_CACHE", folder.path().join("cache"));
    command
}

fn figure(folder: &TempDir, key: &str) -> u64 {
    exits(0, &mut with_own_cache(folder, "cache --json")).json()[key].as_u64().unwrap()
}

#[test]
fn judges_share_a_cold_cache_while_it_is_being_cleared() {
    let folder = workspace(&[]);
    let start =
        |_| with_own_cache(&folder, "run p double.rs").stdout(Stdio::null()).spawn().unwrap();
    for mut judge in [0, 1, 2].map(start) {
        while judge.try_wait().unwrap().is_none() {
            exits(0, &mut with_own_cache(&folder, "cache clear"));
        }
        assert!(judge.wait().unwrap().success());
    }
}

#[test]
fn a_source_is_compiled_once_whatever_its_name() {
    let folder = workspace(&[("copy.rs", DOUBLE), ("other.rs", &format!("{DOUBLE}\n"))]);
    let entries_after = |source: &str| {
        exits(0, &mut with_own_cache(&folder, &format!("run p {source}")));
        figure(&folder, "entries")
    };
    let first = entries_after("double.rs");
    assert_eq!([entries_after("copy.rs"), entries_after("other.rs")], [first, first + 1]);
}

#[test]
fn the_cap_holds_and_clearing_takes_only_our_files() {
    let folder = workspace(&[("cache/mine.txt", "keep"), ("other.rs", &format!("{DOUBLE}\n"))]);
    exits(0, with_own_cache(&folder, "run p double.rs other.rs").env("JUDGE_CACHE_LIMIT", "2"));
    assert!((1..=2 << 20).contains(&figure(&folder, "bytes")));
    exits(0, &mut with_own_cache(&folder, "cache clear"));
    assert_eq!(figure(&folder, "entries"), 0);
    assert!(folder.path().join("cache/mine.txt").exists());
}

#[test]
fn an_unusable_cache_names_its_variable() {
    let folder = workspace(&[("cache", "a file")]);
    assert_has(&exits(3, &mut with_own_cache(&folder, "run p double.rs")).stderr, &["JUDGE_CACHE"]);
    assert_has(
        &exits(2, with_own_cache(&folder, "cache").env("JUDGE_CACHE_LIMIT", "1G")).stderr,
        &["whole number of MiB"],
    );
}

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::common::{Finished, checkout, finish, folder, judge};

pub fn broken(name: &str) -> PathBuf {
    checkout("testdata/broken").join(name)
}

/// `judge verify PROBLEM --json FLAGS`.
#[track_caller]
pub fn verify(problem: impl AsRef<OsStr>, flags: &[&str]) -> Finished {
    finish(judge().arg("verify").arg(problem).arg("--json").args(flags))
}

/// Each finding as `severity code`, once.
#[track_caller]
pub fn findings(report: &Value) -> Vec<String> {
    let all = report["findings"].as_array().unwrap_or_else(|| panic!("no findings in {report}"));
    let name =
        |finding: &Value| format!("{} {}", text(&finding["severity"]), text(&finding["code"]));
    let mut names: Vec<String> = all.iter().map(name).collect();
    names.dedup();
    names
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

#[track_caller]
pub fn assert_clean(finished: &Finished) {
    assert_eq!(finished.json()["findings"], Value::Array(Vec::new()));
    assert_eq!(finished.code, 0, "{}", finished.stderr);
}

/// A copy of one of the fixtures, with these files added or replaced.
pub fn copy_with(name: &str, files: &[(&str, &str)]) -> TempDir {
    let copy = folder(files);
    for entry in WalkDir::new(broken(name)).follow_links(true).min_depth(1) {
        let entry = entry.unwrap();
        let target = copy.path().join(entry.relative_path());
        if entry.path().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else if !target.exists() {
            fs::copy(entry.path(), target).unwrap();
        }
    }
    copy
}

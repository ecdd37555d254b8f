//! Drives the real binary. Each test crate uses a part of this.
#![allow(dead_code)]

pub mod processes;
pub mod snapshot;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

/// A path in the checkout. `JUDGE_TEST_ROOT` moves it, for runs as another user or in a VM.
pub fn checkout(path: &str) -> PathBuf {
    PathBuf::from(env::var_os("JUDGE_TEST_ROOT").unwrap_or(env!("CARGO_MANIFEST_DIR").into()))
        .join(path)
}

pub fn binary() -> PathBuf {
    env::var_os("JUDGE_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_judge").into()).into()
}

/// One cache for all tests, so that each program is compiled once.
pub fn shared_cache() -> PathBuf {
    env::var_os("JUDGE_TEST_CACHE")
        .map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), PathBuf::from)
}

/// The binary with the shared cache, and without the user's language table, logging or terminal settings.
/// `JUDGE_SANDBOX` passes through, and picks the tier under test.
pub fn judge() -> Command {
    let mut command = Command::new(binary());
    command.env("JUDGE_CACHE", shared_cache()).env("XDG_CONFIG_HOME", "/nonexistent");
    // An export then does the same with a browser as without, and sooner.
    command.env("JUDGE_BROWSER", "none");
    // No process may outlive its test.
    command.env("JUDGE_NO_BACKGROUND", "1");
    for variable in ["JUDGE_LANGUAGES", "JUDGE_LOG", "CLICOLOR_FORCE", "NO_COLOR", "COLUMNS"] {
        command.env_remove(variable);
    }
    command
}

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    /// The first submission of a `--json` report.
    #[track_caller]
    pub fn submission(&self) -> Value {
        let submission = self.json()["submissions"][0].clone();
        assert!(submission.is_object(), "no submission in {}\n{}", self.stdout, self.stderr);
        submission
    }
}

#[track_caller]
pub fn finish(command: &mut Command) -> Finished {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    let has_panicked = ["src/", "crates/"].map(|at| stderr.contains(&format!("panicked at {at}")));
    assert_eq!(has_panicked, [false; 2], "{stderr}");
    Finished { code: status.code().unwrap_or_else(|| panic!("{status}\n{stderr}")), stdout, stderr }
}

/// `judge run PROBLEM SOURCE --json FLAGS`.
#[track_caller]
pub fn run(problem: impl AsRef<OsStr>, source: impl AsRef<OsStr>, flags: &[&str]) -> Finished {
    finish(judge().arg("run").arg(problem).arg(source).arg("--json").args(flags))
}

/// A temporary folder with these files.
pub fn folder<C: AsRef<[u8]>>(files: &[(&str, C)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        write_file(folder.path().join(name), content);
    }
    folder
}

/// Writes a file, and makes its folder.
#[track_caller]
pub fn write_file(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Every file under a folder, by its relative path.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    files
        .map(|file| (file.relative_path().display().to_string(), fs::read(file.path()).unwrap()))
        .collect()
}

pub fn zip<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Vec<u8> {
    judge_core::archive::zip(files.iter().map(|(name, content)| (*name, content.as_ref()))).unwrap()
}

/// A process that is killed when dropped.
pub struct Background(pub Child);

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Whether these programs are on PATH. A missing one skips the test visibly, and fails it in CI.
pub fn have(programs: &[&str]) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let missing = programs
        .iter()
        .find(|program| !env::split_paths(&path).any(|dir| dir.join(program).is_file()));
    missing.is_none_or(|program| skip(&format!("{program} is not installed")))
}

/// Reports a skipped test on the real stderr, which the test harness does not capture. Returns false.
pub fn skip(reason: &str) -> bool {
    assert!(env::var_os("CI").is_none(), "CI must run every test, but {reason}");
    let line = format!("SKIPPED {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    false
}

/// A Kattis output validator that gives the output's number as its score, and rejects any other
/// output.
pub const SCORE_IS_OUTPUT: &str = r#"#include <stdio.h>
int main(int count, char **paths) {
    double score;
    char name[4096];
    if (scanf("%lf", &score) != 1) return 43;
    snprintf(name, sizeof name, "%s/score.txt", paths[3]);
    fprintf(fopen(name, "w"), "%f", score);
    return 42;
}"#;

pub fn c_that_prints(text: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{ puts(\"{text}\"); }}")
}

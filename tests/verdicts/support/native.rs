//! Runs C fixtures with no judge, to show that a probe works when nothing stops it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::{self, Command};
use std::sync::{Mutex, PoisonError};

use super::fixture;
use crate::common::finish;

pub fn compile(source: impl AsRef<Path>, flags: &[&str], output: &Path) {
    let built = finish(
        Command::new("gcc").arg(fixture(source)).arg("-pthread").args(flags).arg("-o").arg(output),
    );
    assert_eq!(built.code, 0, "{}", built.stderr);
}

/// Builds each fixture once. Only a descriptor is kept, because nothing would remove a static's folder.
pub fn command(source: &'static str) -> Command {
    static BUILT: Mutex<BTreeMap<&str, File>> = Mutex::new(BTreeMap::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    let program = built.entry(source).or_insert_with(|| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("program");
        compile(source, &[], &path);
        File::open(path).unwrap()
    });
    Command::new(format!("/proc/{}/fd/{}", process::id(), program.as_raw_fd()))
}

/// What a fixture prints for this input.
#[track_caller]
pub fn run(source: &'static str, input: &Path) -> String {
    output_in(tempfile::tempdir().unwrap().path(), command(source), input)
}

/// What `command` prints, with `scratch` as its working, home and temporary folder.
#[track_caller]
pub fn output_in(scratch: &Path, mut command: Command, input: &Path) -> String {
    // A file, because a pipe would stay open in any process that the program leaves behind.
    let output = scratch.join("captured");
    command.current_dir(scratch).env("HOME", scratch).env("TMPDIR", scratch);
    command.stdin(File::open(input).unwrap()).stdout(File::create(&output).unwrap());
    let status = command.stderr(process::Stdio::null()).status().unwrap();
    assert!(status.success(), "{command:?}: {status}");
    fs::read_to_string(output).unwrap().trim().to_owned()
}

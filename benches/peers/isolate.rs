//! Running a program in isolate, without its cgroup mode.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::{Bench, peer, time};

/// High enough to be clear of a judge that uses isolate on this machine.
const FIRST_BOX: usize = 900;

/// A box that holds one program. It is removed when dropped.
pub struct Isolate<'b> {
    bench: &'b Bench,
    binary: PathBuf,
    id: usize,
}

impl<'b> Isolate<'b> {
    /// None at all if isolate is absent.
    pub fn boxes(bench: &'b Bench, program: &Path, count: usize) -> Vec<Self> {
        let Some(binary) = peer("isolate") else { return Vec::new() };
        let init = |id| {
            let isolate = Self { bench, binary: binary.clone(), id };
            let output = isolate.command().arg("--init").output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let folder = PathBuf::from(String::from_utf8(output.stdout).unwrap().trim());
            fs::copy(program, folder.join("box/program")).unwrap();
            isolate
        };
        (FIRST_BOX..FIRST_BOX + count).map(init).collect()
    }

    fn box_flag(&self) -> String {
        format!("--box-id={}", self.id)
    }

    fn command(&self) -> Command {
        let mut command = self.bench.command(&self.binary);
        command.arg(self.box_flag());
        command
    }

    /// The command line that runs the program.
    pub fn run_line(&self) -> Vec<PathBuf> {
        let flags = [&self.box_flag(), "--silent", "--run", "program"].map(PathBuf::from);
        std::iter::once(self.binary.clone()).chain(flags).collect()
    }

    /// Runs the program, and returns one number of isolate's report.
    pub fn measure(&self, input: &Path, key: &str) -> f64 {
        let (line, report) = (self.run_line(), self.bench.path(&format!("isolate{}", self.id)));
        let mut command = self.bench.command(&line[0]);
        command.arg("--meta").arg(&report).args(&line[1..]).stdin(File::open(input).unwrap());
        time(&mut command, 0);
        let report = fs::read_to_string(report).unwrap();
        let value = report.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        value.unwrap().parse().unwrap()
    }
}

impl Drop for Isolate<'_> {
    fn drop(&mut self) {
        _ = self.command().arg("--cleanup").output();
    }
}

//! A problem in a temporary folder, built up step by step.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Graded, fixture};
use crate::common::{Finished, finish, folder, judge, write_file};

pub struct Problem {
    folder: TempDir,
    limits: BTreeMap<&'static str, String>,
    tables: String,
    tests: usize,
}

impl Problem {
    /// No tests yet, and enough time for a busy or emulated machine.
    pub fn new() -> Self {
        let folder = folder(&[("problem.toml", "")]);
        Self { folder, limits: BTreeMap::new(), tables: String::new(), tests: 0 }.limit("time", 30)
    }

    pub fn limit(mut self, key: &'static str, value: impl Display) -> Self {
        self.limits.insert(key, value.to_string());
        self.write_config()
    }

    /// Adds to the end of `problem.toml`.
    pub fn with(mut self, tables: &str) -> Self {
        self.tables += &format!("{tables}\n");
        self.write_config()
    }

    /// Copies in a fixture as the `checker` or the `interactor`.
    pub fn jury(self, role: &str, program: &str, protocol: &str) -> Self {
        let name = program.rsplit('/').next().unwrap();
        self.file(name, fs::read(fixture(program)).unwrap())
            .with(&format!("[{role}]\nprogram = {name:?}\nprotocol = {protocol:?}"))
    }

    /// Adds `tests/001`, then `tests/002`, and so on.
    pub fn test(self, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> Self {
        let problem = self.input(input);
        let name = format!("tests/{:03}.ans", problem.tests);
        problem.file(&name, answer)
    }

    /// Adds a test with no answer file.
    pub fn input(mut self, input: impl AsRef<[u8]>) -> Self {
        self.tests += 1;
        let name = format!("tests/{:03}.in", self.tests);
        self.file(&name, input)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        write_file(self.path(name), content);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `judge run` on this problem, with no source yet.
    pub fn run(&self) -> Command {
        let mut command = judge();
        command.arg("run").arg(self.folder.path());
        command
    }

    /// The command that [`Self::grade`] runs.
    pub fn command(&self, source: impl AsRef<Path>) -> Command {
        let mut command = self.run();
        command.arg(fixture(source)).args(["--json", "--fresh"]);
        command
    }

    #[track_caller]
    pub fn grade(&self, source: impl AsRef<Path>) -> Graded {
        Graded::by(&mut self.command(source))
    }

    /// Runs every test, one after another.
    #[track_caller]
    pub fn grade_serially(&self, source: impl AsRef<Path>) -> Graded {
        Graded::by(self.command(source).args(["--all", "-j", "1"]))
    }

    /// The report that a person reads.
    #[track_caller]
    pub fn report(&self, source: impl AsRef<Path>) -> Finished {
        finish(self.run().arg(fixture(source)).arg("--fresh"))
    }

    fn write_config(self) -> Self {
        let limits: String =
            self.limits.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        let text = format!("name = \"Case\"\n[limits]\n{limits}{}", self.tables);
        self.file("problem.toml", text)
    }
}

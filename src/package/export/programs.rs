//! Validators, checkers and interactors, as folders with `build` and `run` scripts.
//!
//! Scripts keep a program's compiler flags and sibling files, and translate its exit codes.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use super::Package;
use super::tree::{Content, is_safe_path, safe_name};
use crate::compare::Mode;
use crate::error::Result;
use crate::language::Language;
use crate::problem::{Checker, JuryProgram, Protocol, TestlibPoints};
use crate::text;

const VALIDATE: &str = include_str!("scripts/validate.sh");
const DECIDE: &str = include_str!("scripts/decide.sh");
const LINES: &str = include_str!("scripts/lines.py");

/// A program's files, under the names that it is built with.
pub struct Code {
    pub language: Arc<Language>,
    pub entry: String,
    pub files: Vec<CodeFile>,
}

pub struct CodeFile {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Given to the compiler, rather than only lying beside what is.
    pub compiled: bool,
}

impl CodeFile {
    pub(super) fn mentions(&self, words: &str) -> bool {
        memmem::find(&self.bytes, words.as_bytes()).is_some()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Validation {
    pub custom: bool,
    /// The output validator may give partial credit, and takes the scoring as its argument.
    pub awards: bool,
}

/// One program of a folder. Its role names its shell function and what is built from it.
struct Part {
    role: &'static str,
    code: Code,
}

impl Package<'_> {
    pub(super) fn add_input_validators(&mut self) -> Result<()> {
        if !self.problem.has_validator() {
            self.notices.push("there is no input validator, which Kattis's tools require".into());
        }
        for path in &self.problem.validators {
            if self.comes_from_kattis() {
                self.copy_into("input_validators", path)?;
                continue;
            }
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let folder = self.unused("input_validators", &safe_name(&stem));
            let code = (self.material.read)(path)?;
            self.add_folder(&folder, vec![Part { role: "validator", code }], VALIDATE)?;
        }
        Ok(())
    }

    pub(super) fn add_output_validator(&mut self) -> Result<Validation> {
        let folder =
            if self.is_legacy() { "output_validators/validator" } else { "output_validator" };
        let checker = match &self.problem.checker {
            Checker::Program(checker) => Some(("checker", checker)),
            Checker::Compare(comparison) if comparison.mode == Mode::Lines => {
                self.tree.add_bytes(format!("{folder}/lines.py"), LINES);
                return Ok(Validation { custom: true, awards: false });
            }
            Checker::Compare(_) => None,
        };
        let interactor = self.problem.interactor.as_ref().map(|program| ("interactor", program));
        let deciders: Vec<(&str, &JuryProgram)> = interactor.into_iter().chain(checker).collect();
        let Some(&(role, JuryProgram { path, protocol })) = deciders.first() else {
            return Ok(Validation::default());
        };
        if self.comes_from_kattis() {
            if path.is_dir() {
                self.copy_as(folder, path)?
            } else {
                self.copy_into(folder, path)?
            }
            return Ok(Validation { custom: true, awards: false });
        }
        if self.problem.tests.iter().any(|test| !self.problem.setup(test).checker_args.is_empty()) {
            return Err(self.refusal("arguments for the checker"));
        }

        let (mut parts, mut awards, mut script) = (Vec::new(), false, format!("{DECIDE}\n"));
        if deciders.iter().any(|(_, program)| program.protocol == Protocol::Testlib) {
            _ = writeln!(script, "unit={}", self.testlib_unit()?);
        }
        if (role, *protocol) == ("checker", Protocol::Testlib) {
            script.push_str("cat >\"$output\" || fail \"cannot save the output\"\n");
        } else if deciders.len() > 1 {
            script.push_str(": >\"$output\"\n");
        }
        for (role, program) in deciders {
            let code = (self.material.read)(&program.path)?;
            awards |= may_award(&code, program.protocol);
            script.push_str(match (role, program.protocol) {
                ("checker", Protocol::Icpc) if !parts.is_empty() => "icpc checker <\"$output\"\n",
                ("checker", Protocol::Icpc) => "icpc checker\n",
                ("checker", Protocol::Testlib) => "testlib checker </dev/null\n",
                (_, Protocol::Icpc) => "icpc interactor\n",
                (_, Protocol::Testlib) => "testlib interactor\n",
            });
            parts.push(Part { role, code });
        }
        script.push_str("accept\n");
        let needs_no_translation = *protocol == Protocol::Icpc && !awards;
        self.add_folder(folder, parts, if needs_no_translation { "" } else { &script })?;
        Ok(Validation { custom: true, awards })
    }

    fn testlib_unit(&self) -> Result<&'static str> {
        let mut units =
            self.problem.tests.iter().map(|test| self.problem.setup(test).testlib_points);
        Ok(match units.next().unwrap_or_default() {
            first if units.any(|unit| unit != first) => {
                return Err(
                    self.refusal("a checker whose points mean different things in different tests")
                );
            }
            TestlibPoints::Fraction => "fraction",
            TestlibPoints::Percent => "percent",
            TestlibPoints::Points => "points",
        })
    }

    /// The path for `name` in the folder, with a number in front if that is taken.
    pub(super) fn unused(&self, folder: &str, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{folder}/{number}-{name}"));
        let mut paths = [format!("{folder}/{name}")].into_iter().chain(numbered);
        paths.find(|path| !self.tree.has(path)).unwrap_or_default()
    }

    /// Without a `script`, the only program takes the place of `run`.
    /// All files lie side by side, because DOMjudge flattens the folder.
    fn add_folder(&mut self, folder: &str, parts: Vec<Part>, script: &str) -> Result<()> {
        let mut build = String::from("#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n");
        let mut run =
            String::from("#!/bin/sh\ncase $0 in */*) here=${0%/*} ;; *) here=. ;; esac\n");
        let mut files = std::collections::BTreeMap::new();
        for Part { role, mut code } in parts {
            code.rename_entry(role);
            let Some((compile, start)) = code.commands(role) else {
                let language = text::escape(code.language.name.as_bytes());
                return Err(
                    self.refusal(&format!("a {role} in {language} that no script can start"))
                );
            };
            _ = writeln!(build, "{compile}");
            _ = match script {
                "" => writeln!(run, "exec {start} \"$@\""),
                _ => writeln!(run, "{role}() {{ {start} \"$@\"; }}"),
            };
            for CodeFile { name, bytes, .. } in code.files {
                let clashes = files.get(&name).is_some_and(|other| *other != bytes);
                if clashes || name.contains('/') || !is_safe_path(&name) {
                    let name = text::escape(name.as_bytes());
                    let feature = format!(
                        "a {role} with the file `{name}`, which needs a plain name of its own"
                    );
                    return Err(self.refusal(&feature));
                }
                files.insert(name, bytes);
            }
        }
        if !script.is_empty() {
            _ = write!(run, "\n{script}");
        }
        files
            .into_iter()
            .for_each(|(name, bytes)| self.tree.add_bytes(format!("{folder}/{name}"), bytes));
        self.tree.add(format!("{folder}/build"), Content::Script(build.into()));
        self.tree.add(format!("{folder}/run"), Content::Script(run.into()));
        Ok(())
    }
}

/// False only if the source lacks what it would take to give partial credit.
fn may_award(code: &Code, protocol: Protocol) -> bool {
    let (library, signs): (_, &[_]) = match protocol {
        Protocol::Icpc => ("kit.rs", &["score", "Partial"]),
        Protocol::Testlib => ("testlib.h", &["quitp", "_points", "7"]),
    };
    let mut own = code.files.iter().filter(|file| file.name != library);
    own.any(|file| signs.iter().any(|sign| file.mentions(sign)))
}

impl Code {
    /// Makes room for a second program's `main` file.
    fn rename_entry(&mut self, role: &str) {
        let Some(extension) = self.entry.strip_prefix("main.") else { return };
        let name = format!("{role}.{extension}");
        if self.files.iter().all(|file| file.name != name) {
            let own = self.files.iter_mut().filter(|file| file.name == self.entry);
            own.for_each(|file| file.name.clone_from(&name));
            self.entry = name;
        }
    }

    /// The shell commands that build and start the program, in a language that has any.
    fn commands(&self, role: &str) -> Option<(String, String)> {
        let compiled = self.files.iter().filter(|file| file.compiled);
        let sources = compiled.map(|file| file.name.as_str()).collect::<Vec<_>>().join(" ");
        let flags = shlex::try_join(self.language.flags.iter().map(String::as_str)).ok()?;
        let (entry, built) = (&self.entry, format!("\"$here/{role}.out\""));
        let interpreted = |tool| (":".into(), format!("{tool} \"$here/{entry}\""));
        Some(match self.language.id.as_str() {
            "c" => (format!("cc {flags} -o {role}.out {sources} -lm"), built),
            "cpp" => (format!("c++ {flags} -o {role}.out {sources}"), built),
            "rust" => (format!("rustc {flags} --crate-name=main -o {role}.out {entry}"), built),
            "go" => {
                (format!("GOCACHE=\"$PWD/.go\" go build {flags} -o {role}.out {sources}"), built)
            }
            "python3" | "pypy3" => interpreted("python3 -B"),
            "javascript" => interpreted("node"),
            "java" => {
                let compile = format!("javac -encoding UTF-8 {flags} -d {role}.out {sources}");
                (compile, format!("java -Xss64m -cp {built} {}", self.main_class()?))
            }
            "kotlin" => {
                let compile = format!("kotlinc {flags} -include-runtime -d {role}.jar {sources}");
                (compile, format!("java -Xss64m -jar \"$here/{role}.jar\""))
            }
            _ => return None,
        })
    }

    /// The Java class that the entry is named after, if it declares one, and in no package.
    pub(super) fn main_class(&self) -> Option<&str> {
        let class = Path::new(&self.entry).file_stem()?.to_str()?;
        let file = self.files.iter().find(|file| file.name == self.entry)?;
        let packaged =
            file.bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"package "));
        (file.mentions(&format!("class {class}")) && !packaged).then_some(class)
    }
}

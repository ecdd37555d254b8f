//! Calling a checker or interactor under the `icpc` or `testlib` protocol, and reading its ruling.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Program, Role, Worker, jury};
use crate::compare;
use crate::error::{Doing, Error, Result};
use crate::problem::Protocol;
use crate::sandbox::{Captured, Cell, Command, Ending, Limits, Scratch};
use crate::text;

const INPUT: &str = "input";
const ANSWER: &str = "answer";
const OUTPUT: &str = "output";
const FEEDBACK: &str = "feedback";
const LONGEST_FEEDBACK: u64 = 64 << 10;

pub enum Ruling {
    Accepted { credit: Credit, message: String },
    Rejected { message: String },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Credit {
    #[default]
    Full,
    /// From 0 to 1.
    Fraction(f64),
    Points(f64),
}

/// The test's files, which only the jury sees.
#[derive(Clone, Copy)]
pub struct Exhibits<'a> {
    pub input: &'a Path,
    pub answer: &'a Path,
}

/// One call of a checker or interactor. It gets copies of the files, in its own scratch folder.
pub struct Session<'a> {
    title: &'static str,
    program: &'a Program,
    protocol: Protocol,
    limits: Limits,
    scratch: Scratch,
}

impl<'a> Session<'a> {
    /// `title` is `checker` or `interactor`.
    pub fn open(
        title: &'static str,
        program: &'a Program,
        protocol: Protocol,
        limits: Limits,
        cell: &mut Cell,
        exhibits: Exhibits,
    ) -> Result<Self> {
        let scratch = cell.scratch()?;
        for (name, path) in [(INPUT, exhibits.input), (ANSWER, exhibits.answer)] {
            let mut file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
            scratch
                .create(name)
                .and_then(|mut copy| io::copy(&mut file, &mut copy))
                .doing("hand a test to the jury")?;
        }
        scratch.create_folder(FEEDBACK).doing("hand a test to the jury")?;
        Ok(Self { title, program, protocol, limits, scratch })
    }

    pub fn command(&self, cell: &Cell) -> Command {
        let names = match self.protocol {
            Protocol::Icpc => [INPUT.into(), ANSWER.into(), format!("{FEEDBACK}/")],
            Protocol::Testlib => [INPUT, OUTPUT, ANSWER].map(String::from),
        };
        self.program.command(
            cell,
            &names.map(|name| format!("{}/{name}", cell.scratch_path())),
            self.limits,
        )
    }

    /// What a testlib interactor wrote for the checker.
    pub fn output(&self) -> Option<File> {
        self.scratch.open(OUTPUT)
    }

    fn feedback(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.scratch
            .open(Path::new(FEEDBACK).join(name))?
            .take(LONGEST_FEEDBACK)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes)
    }

    /// An error is the jury's fault.
    pub fn ruling(&self, ran: &Captured) -> Result<Ruling> {
        let written = ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"]
            .into_iter()
            .filter_map(|name| self.feedback(name));
        let said = written
            .chain([self.program.in_own_names(&ran.stderr.start)])
            .find(|words| !words.trim_ascii().is_empty());
        let message = text::excerpt(said.unwrap_or_default().trim_ascii_start(), 12, 300);
        let blame = |failure: &str| {
            jury::blame(self.title, self.program, ran, failure).detail(message.clone())
        };
        if let Some(limit) = jury::limit_broken(&ran.usage, &self.limits) {
            return Err(blame(&limit));
        }
        let ending = ran.usage.ending;
        let credit = match (self.protocol, ending) {
            (Protocol::Icpc, Ending::Exit(42)) => {
                self.icpc_credit().map_err(|failure| blame(&failure))?
            }
            (Protocol::Testlib, Ending::Exit(0)) => Credit::Full,
            (Protocol::Testlib, Ending::Exit(7)) => {
                testlib_credit(&message).map_err(|failure| blame(&failure))?
            }
            (Protocol::Icpc, Ending::Exit(43))
            | (Protocol::Testlib, Ending::Exit(1 | 2 | 4 | 8)) => {
                let silent = format!("the {} rejected the output", self.title);
                return Ok(Ruling::Rejected {
                    message: if message.is_empty() { silent } else { message },
                });
            }
            (Protocol::Icpc, Ending::Exit(0)) => {
                return Err(blame(&jury::ending_in_words(ending))
                    .remedy("under the icpc protocol 42 accepts and 43 rejects; if it uses testlib, add protocol = \"testlib\""));
            }
            (Protocol::Testlib, Ending::Exit(42 | 43)) => {
                return Err(blame(&jury::ending_in_words(ending))
                    .remedy("that code belongs to protocol = \"icpc\""));
            }
            (Protocol::Testlib, Ending::Exit(3)) => {
                return Err(blame("reports a fault of the jury's (exit code 3)"));
            }
            _ => return Err(blame(&jury::ending_in_words(ending))),
        };
        Ok(Ruling::Accepted { credit, message })
    }

    fn icpc_credit(&self) -> std::result::Result<Credit, String> {
        match (self.feedback("score_multiplier.txt"), self.feedback("score.txt")) {
            (None, None) => Ok(Credit::Full),
            (Some(fraction), None) => {
                number(&fraction, 1.0, "score_multiplier.txt").map(Credit::Fraction)
            }
            (None, Some(points)) => number(&points, 1e9, "score.txt").map(Credit::Points),
            (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".into()),
        }
    }
}

fn testlib_credit(message: &str) -> std::result::Result<Credit, String> {
    let value = message.split_whitespace().find(|word| *word != "points").unwrap_or_default();
    number(value.as_bytes(), 1.0, "its message").map(Credit::Fraction)
}

fn number(written: &[u8], most: f64, place: &str) -> std::result::Result<f64, String> {
    let value = str::from_utf8(written).ok().and_then(|text| text.trim().parse().ok());
    value.filter(|value| (0.0..=most).contains(value)).ok_or_else(|| {
        format!(
            "gave the score \"{}\" in {place}, which is no number from 0 to {most}",
            text::clip(written.trim_ascii(), 40)
        )
    })
}

impl Worker<'_> {
    pub fn check(
        &mut self,
        checker: &Program,
        protocol: Protocol,
        limits: Limits,
        exhibits: Exhibits,
        output: &dyn compare::Source,
    ) -> Result<Ruling> {
        self.with_cell(checker, Role::Jury, |_, cell| {
            let session = Session::open("checker", checker, protocol, limits, cell, exhibits)?;
            let stdin = match protocol {
                Protocol::Icpc => cell.input_from(|file| copy(output, file))?,
                Protocol::Testlib => {
                    session
                        .scratch
                        .create(OUTPUT)
                        .and_then(|mut file| copy(output, &mut file))
                        .doing("hand the output to the checker")?;
                    cell.input_from(|_| Ok(()))?
                }
            };
            let ran = cell.run(session.command(cell), stdin, &mut io::sink(), &|| false)?;
            // The cell is sound whatever the ruling.
            Ok(session.ruling(&ran))
        })?
    }
}

fn copy(from: &dyn compare::Source, to: &mut File) -> io::Result<()> {
    let mut buffer = [0; 64 << 10];
    let mut offset = 0;
    loop {
        match from.read_at(&mut buffer, offset)? {
            0 => return Ok(()),
            length => {
                io::Write::write_all(to, &buffer[..length])?;
                offset += length as u64;
            }
        }
    }
}

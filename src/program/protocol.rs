//! Calling a checker or interactor under the `icpc` or `testlib` protocol, and reading its ruling.

use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::workplace::lay;
use super::{Program, Role, Worker, jury};
use crate::compare;
use crate::error::{Doing, Result, reason};
use crate::problem::{Awards, Protocol, Setup, TestlibPoints};
use crate::sandbox::{Captured, Cell, Command, Ending, Limits, Scratch};
use crate::text;
use crate::units::{self, MIB};

const INPUT: &str = "input";
const ANSWER: &str = "answer";
const OUTPUT: &str = "output";
const FEEDBACK: &str = "feedback";
const NEXT_PASS: &str = "nextpass.in";
const LARGEST_SEQUEL: u64 = 256 * MIB;
const MOST_POINTS: f64 = 1e9;
const LONGEST_FEEDBACK: u64 = 64 << 10;

pub enum Ruling {
    Accepted { credit: Credit, message: String, sequel: Option<Sequel> },
    Rejected { message: String },
}

/// A file of the feedback folder: its name and content.
pub type Feedback = (PathBuf, Vec<u8>);

/// What a checker or interactor leaves when it asks for another pass.
#[derive(Default)]
pub struct Sequel {
    pub input: Vec<u8>,
    pub feedback: Vec<Feedback>,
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
    /// What the last pass left.
    pub feedback: &'a [Feedback],
}

/// A checker or interactor, and how it is called for one test.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// `checker` or `interactor`.
    pub title: &'static str,
    pub program: &'a Program,
    pub protocol: Protocol,
    pub limits: Limits,
    pub setup: &'a Setup,
}

/// One call of a checker or interactor. It gets copies of the files, in its own scratch folder.
pub struct Session<'a> {
    call: Call<'a>,
    scratch: Scratch,
}

impl<'a> Session<'a> {
    pub fn open(call: Call<'a>, cell: &mut Cell, exhibits: Exhibits) -> Result<Self> {
        let scratch = cell.scratch()?;
        lay(&scratch, INPUT, exhibits.input)?;
        lay(&scratch, ANSWER, exhibits.answer)?;
        scratch.create_folder(FEEDBACK).doing("hand a test to the jury")?;
        for (name, bytes) in exhibits.feedback {
            scratch
                .create(Path::new(FEEDBACK).join(name))
                .and_then(|mut file| io::Write::write_all(&mut file, bytes))
                .doing("hand a test to the jury")?;
        }
        Ok(Self { call, scratch })
    }

    pub fn command(&self, cell: &Cell) -> Command {
        let names = match self.call.protocol {
            Protocol::Icpc => [INPUT.into(), ANSWER.into(), format!("{FEEDBACK}/")],
            Protocol::Testlib => [INPUT, OUTPUT, ANSWER].map(String::from),
        };
        let paths = names.map(|name| format!("{}/{name}", cell.scratch_path()));
        let arguments = [&paths[..], &self.call.setup.checker_args].concat();
        self.call.program.command(cell, &arguments, self.call.limits)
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
            .chain([self.call.program.in_own_names(&ran.stderr.start)])
            .find(|words| !words.trim_ascii().is_empty());
        let message = text::excerpt(said.unwrap_or_default().trim_ascii_start(), 12, 300);
        let blame = |failure: &str| {
            jury::blame(self.call.title, self.call.program, ran, failure).detail(message.clone())
        };
        if let Some(limit) = jury::limit_broken(&ran.usage, &self.call.limits) {
            return Err(blame(&limit));
        }
        let ending = ran.usage.ending;
        let credit = match (self.call.protocol, ending) {
            (Protocol::Icpc, Ending::Exit(42)) => {
                self.icpc_credit().map_err(|failure| blame(&failure))?
            }
            (Protocol::Icpc, Ending::Exit(43)) if self.asks_for_pass() => {
                return Err(blame("rejected the output, and yet wrote nextpass.in"));
            }
            (Protocol::Testlib, Ending::Exit(0)) => Credit::Full,
            (Protocol::Testlib, Ending::Exit(7)) => {
                self.testlib_credit(&message).map_err(|failure| blame(&failure))?
            }
            (Protocol::Icpc, Ending::Exit(43))
            | (Protocol::Testlib, Ending::Exit(1 | 2 | 4 | 8)) => {
                let silent = format!("the {} rejected the output", self.call.title);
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
        let sequel = self
            .asks_for_pass()
            .then(|| self.sequel())
            .transpose()
            .map_err(|failure| blame(&failure))?;
        Ok(Ruling::Accepted { credit, message, sequel })
    }

    fn icpc_credit(&self) -> std::result::Result<Credit, String> {
        let is_free = matches!(
            self.call.setup.worth.awards,
            Awards::Any | Awards::Required | Awards::Ignored
        );
        let least = if is_free { -MOST_POINTS } else { 0.0 };
        match (self.feedback("score_multiplier.txt"), self.feedback("score.txt")) {
            (None, None) => Ok(Credit::Full),
            (Some(fraction), None) => {
                number(&fraction, 0.0..=1.0, "score_multiplier.txt").map(Credit::Fraction)
            }
            (None, Some(points)) => {
                number(&points, least..=MOST_POINTS, "score.txt").map(Credit::Points)
            }
            (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".into()),
        }
    }

    fn testlib_credit(&self, message: &str) -> std::result::Result<Credit, String> {
        let value = message.split_whitespace().find(|word| *word != "points").unwrap_or_default();
        let up_to = |most| number(value.as_bytes(), 0.0..=most, "its message");
        Ok(match self.call.setup.testlib_points {
            TestlibPoints::Fraction => Credit::Fraction(up_to(1.0)?),
            TestlibPoints::Percent => Credit::Fraction(up_to(100.0)? / 100.0),
            TestlibPoints::Points => Credit::Points(up_to(MOST_POINTS)?),
        })
    }

    fn asks_for_pass(&self) -> bool {
        self.call.protocol == Protocol::Icpc
            && self.scratch.open(Path::new(FEEDBACK).join(NEXT_PASS)).is_some()
    }

    fn sequel(&self) -> std::result::Result<Sequel, String> {
        let (mut sequel, mut room) = (Sequel::default(), LARGEST_SEQUEL);
        for name in self.scratch.files(FEEDBACK).map_err(|cause| reason(&cause))? {
            let Some(file) = self.scratch.open(Path::new(FEEDBACK).join(&name)) else { continue };
            let mut bytes = Vec::new();
            file.take(room + 1).read_to_end(&mut bytes).map_err(|cause| reason(&cause))?;
            room = room.checked_sub(bytes.len() as u64).ok_or_else(|| {
                format!("left more than {} for the next pass", units::size(LARGEST_SEQUEL))
            })?;
            if name == Path::new(NEXT_PASS) {
                sequel.input = bytes;
            } else {
                sequel.feedback.push((name, bytes));
            }
        }
        Ok(sequel)
    }
}

fn number(
    written: &[u8],
    range: RangeInclusive<f64>,
    place: &str,
) -> std::result::Result<f64, String> {
    let value = str::from_utf8(written).ok().and_then(|text| text.trim().parse().ok());
    value.filter(|value| range.contains(value)).ok_or_else(|| {
        format!(
            "gave the score \"{}\" in {place}, which is no number from {} to {}",
            text::clip(written.trim_ascii(), 40),
            range.start(),
            range.end()
        )
    })
}

impl Worker<'_> {
    pub fn check(
        &mut self,
        call: Call,
        exhibits: Exhibits,
        output: &dyn compare::Source,
    ) -> Result<Ruling> {
        self.with_cell(call.program, Role::Jury, |_, cell| {
            let session = Session::open(call, cell, exhibits)?;
            let stdin = match call.protocol {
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

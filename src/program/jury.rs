//! Building and calling the jury's generators, validators and reference solutions.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::build::Head;
use super::{Built, Program, Role, Source, Worker, Workplace};
use crate::error::{Error, Result};
use crate::problem::{self, Allowance, Problem};
use crate::sandbox::{Captured, Ending, Limits, Scratch, Stop, THREAD_CAP, Usage};
use crate::text;
use crate::units;
use crate::verdict::Verdict;

const PROCESSES: u32 = 64;

/// One run of a jury program that makes or checks a test.
pub struct Errand<'a> {
    pub program: &'a Program,
    pub arguments: &'a [String],
    pub input: Option<&'a Path>,
    pub limits: Limits,
    pub workplace: Workplace<'a>,
}

pub(super) fn allowing(allowance: Allowance, output: u64) -> Limits {
    let Allowance { time, memory } = allowance;
    Limits {
        cpu: time,
        wall: problem::default_wall(time),
        memory,
        output,
        file_size: memory,
        processes: PROCESSES,
    }
}

pub fn jury_limits(limits: &problem::Limits) -> Limits {
    allowing(limits.jury, limits.jury_output)
}

/// `exited with exit code 1`, `crashed with a segmentation fault (SIGSEGV)`.
pub fn ending_in_words(ending: Ending) -> String {
    let signal = match ending {
        Ending::Exit(code) => return format!("ended with exit code {code}"),
        Ending::Signal(signal) => signal,
    };
    let words = match signal {
        libc::SIGSEGV => "crashed with a segmentation fault (SIGSEGV)",
        libc::SIGABRT => "aborted (SIGABRT)",
        libc::SIGFPE => "crashed with an arithmetic error (SIGFPE)",
        libc::SIGILL => "crashed on an illegal instruction (SIGILL)",
        libc::SIGTRAP => "crashed on a trap (SIGTRAP)",
        libc::SIGBUS => "crashed with a bus error (SIGBUS)",
        libc::SIGKILL => "was killed (SIGKILL), and not by the judge",
        libc::SIGTERM => "was terminated (SIGTERM), and not by the judge",
        libc::SIGINT => "was interrupted (SIGINT), and not by the judge",
        libc::SIGXCPU => "ended on a CPU-time signal (SIGXCPU) that the judge did not send",
        libc::SIGXFSZ => "wrote a file that was too large (SIGXFSZ)",
        libc::SIGPIPE => "wrote to a closed pipe (SIGPIPE)",
        libc::SIGALRM => "ended on its own alarm (SIGALRM)",
        other => return format!("ended on signal {other}"),
    };
    words.into()
}

/// The limit that a compiler or jury program broke, as the end of a sentence about it.
pub(super) fn limit_broken(usage: &Usage, limits: &Limits) -> Option<String> {
    Some(match usage.stopped.or((usage.memory > limits.memory).then_some(Stop::Memory))? {
        Stop::Cpu => format!("passed its time limit of {}", units::time(limits.cpu)),
        Stop::Wall => format!("hung, and passed its time limit of {}", units::time(limits.cpu)),
        Stop::Memory => format!("passed its memory limit of {}", units::size(limits.memory)),
        Stop::Output => format!("passed its output limit of {}", units::size(limits.output)),
        Stop::Processes => {
            format!("passed its limit of {} processes or {THREAD_CAP} threads", limits.processes)
        }
        Stop::Cancelled => "was stopped".into(),
    })
}

/// How a program that should have exited with 0 failed.
pub(super) fn failure(usage: &Usage, limits: &Limits) -> Option<String> {
    limit_broken(usage, limits)
        .or((usage.ending != Ending::Exit(0)).then(|| ending_in_words(usage.ending)))
}

/// A jury program's failure, with what it said.
pub(super) fn blame(title: &str, program: &Program, ran: &Captured, failure: &str) -> Error {
    let error = Error::jury(format!("the {title} {} {failure}", program.name))
        .detail(text::excerpt(&program.in_own_names(&ran.stderr.start), 12, 200));
    match ran.usage.stopped {
        Some(Stop::Cpu | Stop::Wall) => error.remedy("fix it, or raise `limits.jury_time`"),
        Some(Stop::Memory) => error.remedy("fix it, or raise `limits.jury_memory`"),
        Some(Stop::Output) => error.remedy("fix it, or raise `limits.jury_output`"),
        _ => error,
    }
}

impl Worker<'_> {
    pub fn build_jury(&mut self, problem: &Problem, path: &Path) -> Result<Arc<Program>> {
        self.build_trusted(&Source::of_jury(self.engine, problem, path)?, problem.limits.compile)
    }

    /// Builds a program that is expected to compile.
    pub fn build_trusted(&mut self, source: &Source, allowance: Allowance) -> Result<Arc<Program>> {
        match self.build(source, allowance)? {
            Built::Program(program) => Ok(program),
            Built::Rejected(message) => {
                Err(Error::jury(format!("the jury program {} does not compile", source.name))
                    .detail(message))
            }
        }
    }

    fn call(
        &mut self,
        errand: &Errand,
        sink: &mut dyn Write,
    ) -> Result<(Captured, Option<Scratch>)> {
        self.with_cell(errand.program, Role::Jury, |_, cell| {
            let (stdin, scratch) = errand.workplace.prepare(cell, errand.input)?;
            let command = errand.program.command(cell, errand.arguments, errand.limits);
            Ok((cell.run(command, stdin, sink, &|| false)?, scratch))
        })
    }

    /// Runs a generator or reference solution, which must succeed. `title` says which.
    /// Returns its working folder, if it had files or is to leave some.
    pub fn perform(
        &mut self,
        title: &str,
        errand: &Errand,
        sink: &mut dyn Write,
    ) -> Result<Option<Scratch>> {
        let (ran, scratch) = self.call(errand, sink)?;
        failure(&ran.usage, &errand.limits)
            .map_or(Ok(scratch), |failure| Err(blame(title, errand.program, &ran, &failure)))
    }

    /// What a group's grader makes of the results of the group's parts.
    pub fn consult(
        &mut self,
        grader: &Program,
        arguments: &[String],
        limits: Limits,
        parts: &[(Verdict, f64)],
    ) -> Result<(Verdict, f64)> {
        let lines: String =
            parts.iter().map(|(verdict, score)| format!("{verdict} {score:?}\n")).collect();
        let mut printed = Head(Vec::new());
        let ran = self.with_cell(grader, Role::Jury, |_, cell| {
            let stdin = cell.input_from(|file| io::copy(&mut lines.as_bytes(), file).map(drop))?;
            cell.run(grader.command(cell, arguments, limits), stdin, &mut printed, &|| false)
        })?;
        let said = || {
            let (verdict, score) =
                str::from_utf8(&printed.0).ok()?.trim().split_once(char::is_whitespace)?;
            let verdict = serde_json::from_value(verdict.into()).ok();
            let verdict =
                verdict.filter(|verdict| !matches!(verdict, Verdict::Ce | Verdict::Je))?;
            Some((verdict, score.trim().parse().ok().filter(|score: &f64| score.abs() <= 1e12)?))
        };
        let outcome = match failure(&ran.usage, &limits) {
            Some(failure) => Err(failure),
            None => said().ok_or_else(|| {
                let printed = text::clip(printed.0.trim_ascii(), 60);
                format!("printed \"{printed}\" instead of a solution's verdict and a score")
            }),
        };
        outcome.map_err(|failure| blame("grader", grader, &ran, &failure))
    }

    /// Why the validator rejects the input, if it does. It accepts with one of the exit codes `valid`.
    pub fn validate(&mut self, errand: &Errand, valid: &[i32]) -> Result<Option<String>> {
        let (validator, mut printed) = (errand.program, Head(Vec::new()));
        let (ran, _) = self.call(errand, &mut printed)?;
        match (limit_broken(&ran.usage, &errand.limits), ran.usage.ending) {
            (None, Ending::Exit(code)) if valid.contains(&code) => Ok(None),
            // A failed assert() is how many validators say no.
            (None, ending @ (Ending::Exit(_) | Ending::Signal(libc::SIGABRT))) => {
                let said = validator.in_own_names(&[&ran.stderr.start[..], &printed.0].concat());
                let said = text::excerpt(said.trim_ascii_start(), 12, 200);
                Ok(Some(if said.is_empty() {
                    format!("the validator {}", ending_in_words(ending))
                } else {
                    said
                }))
            }
            (limit, ending) => Err(blame(
                "validator",
                validator,
                &ran,
                &limit.unwrap_or_else(|| ending_in_words(ending)),
            )),
        }
    }
}

//! Building and calling the jury's generators, validators and reference solutions.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::build::Head;
use super::{Built, Program, Role, Source, Worker};
use crate::error::{Error, Result};
use crate::problem::{self, Allowance, Problem};
use crate::sandbox::{Captured, Ending, Limits, Stop, THREAD_CAP, Usage};
use crate::text;
use crate::units;

const PROCESSES: u32 = 64;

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
        let source =
            Source::read_jury(path, problem.describe(path), &problem.root, &self.engine.languages)?;
        match self.build(&source, problem.limits.compile)? {
            Built::Program(program) => Ok(program),
            Built::Rejected(message) => {
                Err(Error::jury(format!("the jury program {} does not compile", source.name))
                    .detail(message))
            }
        }
    }

    fn call(
        &mut self,
        program: &Program,
        arguments: &[String],
        input: Option<&Path>,
        limits: Limits,
        sink: &mut dyn Write,
    ) -> Result<Captured> {
        self.with_cell(program, Role::Jury, |_, cell| {
            let stdin =
                input.map_or_else(|| cell.input_from(|_| Ok(())), |path| cell.input(path))?;
            cell.run(program.command(cell, arguments, limits), stdin, sink, &|| false)
        })
    }

    /// Runs a generator or reference solution, which must succeed. `title` says which.
    pub fn produce(
        &mut self,
        title: &str,
        program: &Program,
        arguments: &[String],
        input: Option<&Path>,
        limits: Limits,
        sink: &mut dyn Write,
    ) -> Result<()> {
        let ran = self.call(program, arguments, input, limits, sink)?;
        failure(&ran.usage, &limits)
            .map_or(Ok(()), |failure| Err(blame(title, program, &ran, &failure)))
    }

    /// Why the validator rejects the input, if it does.
    pub fn validate(
        &mut self,
        validator: &Program,
        arguments: &[String],
        input: &Path,
        limits: Limits,
    ) -> Result<Option<String>> {
        let mut printed = Head(Vec::new());
        let ran = self.call(validator, arguments, Some(input), limits, &mut printed)?;
        match (limit_broken(&ran.usage, &limits), ran.usage.ending) {
            (None, Ending::Exit(0 | 42)) => Ok(None),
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

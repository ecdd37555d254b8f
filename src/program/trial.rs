//! Trying a language for real: building its sample, which doubles a number, and running it.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::build::{Head, Job};
use super::{Built, Role, Source, Worker, jury};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::problem::Limits;
use crate::text;
use crate::units::MIB;

pub(super) fn sample(language: &Arc<Language>) -> Option<Source> {
    let name = format!("sample.{}", language.extensions[0]);
    Some(Source::single(Path::new(&name), language.sample.clone()?.into(), language))
}

impl Worker<'_> {
    /// The first line that the tool prints about its version.
    pub fn version(&mut self, language: &Language) -> Result<String> {
        let toolchain = self.engine.toolchain(language)?;
        let asking = language.version.clone().unwrap_or(vec!["--version".into()]);
        let words = [vec!["{tool}".into()], asking].concat();
        let allowance = Limits::default().compile;
        let job = Job {
            language,
            toolchain: &toolchain,
            words: &words,
            files: &[],
            entry: "",
            support: None,
            allowance,
            largest: MIB,
        };
        let message = self.run_tool(job)?.message;
        let mut lines = message.split(|&byte| byte == b'\n');
        Ok(text::clip(
            lines.find(|line| line.iter().any(u8::is_ascii_digit)).unwrap_or_default().trim_ascii(),
            100,
        ))
    }

    /// Returns whether the language has a sample to try.
    pub fn try_language(&mut self, language: &Arc<Language>) -> Result<bool> {
        let Some(sample) = sample(language) else { return Ok(false) };
        let broken = |detail: String| {
            Error::machine(format!("the {} sample does not work in the sandbox", language.name))
                .detail(detail)
                .remedy(format!(
                    "check `run`, `expose` and `processes` for [{}] in languages.toml",
                    language.id
                ))
        };
        let defaults = Limits::default();
        let program = match self.build(&sample, defaults.compile)? {
            Built::Program(program) => program,
            Built::Rejected(message) => return Err(broken(message)),
        };
        let limits = crate::sandbox::Limits {
            processes: 1,
            memory: 256 * MIB,
            ..jury::allowing(defaults.jury, MIB)
        };
        let mut printed = Head(Vec::new());
        let ran = self.with_cell(&program, Role::Solution, |_, cell| {
            let input = cell.input_from(|file| file.write_all(b"21\n"))?;
            cell.run(program.command(cell, &[], limits), input, &mut printed, &|| false)
        })?;
        match jury::failure(&ran.usage, &limits) {
            None if printed.0.trim_ascii() == b"42" => Ok(true),
            None => Err(broken(format!(
                "given 21, it printed \"{}\" instead of 42",
                text::clip(&printed.0, 200)
            ))),
            Some(failure) => {
                Err(broken(format!("it {failure}\n{}", text::excerpt(&ran.stderr.start, 6, 200))))
            }
        }
    }
}

//! Testing a toolchain: building its sample, which doubles a number, and running it.

use std::io::Write;
use std::sync::Arc;

use judge_core::error::{Error, Result};
use judge_core::language::Language;
use judge_core::problem::Limits;
use judge_core::text;
use judge_core::units::MIB;
use judge_sandbox::RunLimits;

use super::compiler::CompileStep;
use super::engine::Worker;
use super::executable::ProgramRole;
use super::failure;
use super::limits::run_limits;
use super::prefix_writer::PrefixWriter;
use super::source::Source;

impl Worker<'_> {
    /// The first line that the tool prints about its version.
    pub fn toolchain_version(&mut self, language: &Language) -> Result<String> {
        let toolchain = self.engine.toolchain(language)?;
        let arguments = language.version.clone().unwrap_or(vec!["--version".into()]);
        let command = [vec!["{tool}".into()], arguments].concat();
        let limits = Limits::default().compile;
        let step = CompileStep {
            language,
            toolchain: &toolchain,
            command: &command,
            files: &[],
            entry: "",
            support: None,
            limits,
            cancelled: &|| false,
        };
        let message = self.run_compiler(step)?.message;
        let mut lines = message.split(|&byte| byte == b'\n');
        Ok(text::clip(
            lines.find(|line| line.iter().any(u8::is_ascii_digit)).unwrap_or_default().trim_ascii(),
            100,
        ))
    }

    /// Builds and runs the language's sample as a submission. Returns false if it has none.
    pub fn test_toolchain(&mut self, language: &Arc<Language>) -> Result<bool> {
        let language = &Arc::new(language.for_submission());
        let Some(sample) = Source::sample(language) else { return Ok(false) };
        let broken = |detail: String| {
            Error::machine(format!("the {} sample does not work in the sandbox", language.name))
                .detail(detail)
                .remedy(format!(
                    "check `run`, `expose` and `processes` for [{}] in languages.toml",
                    language.id
                ))
        };
        let defaults = Limits::default();
        let program = self.build(&sample, defaults.compile)?.into_program(broken)?;
        let limits =
            RunLimits { processes: 1, memory: 256 * MIB, ..run_limits(defaults.jury, MIB) };
        let mut stdout = PrefixWriter(Vec::new());
        let captured = self.with_container(&program, ProgramRole::Solution, |_, container| {
            let input = container.stdin_from_writer(|file| file.write_all(b"21\n"))?;
            container.run(program.command(container, &[], limits), input, &mut stdout, &|| false)
        })?;
        match failure::describe_failure(&captured.usage, &limits) {
            None if stdout.0.trim_ascii() == b"42" => Ok(true),
            None => Err(broken(format!(
                "given 21, it printed \"{}\" instead of 42",
                text::clip(&stdout.0, 200)
            ))),
            Some(failure) => Err(broken(format!(
                "it {failure}\n{}",
                text::excerpt(&captured.stderr.head, 6, 200)
            ))),
        }
    }
}

//! Running one command of a toolchain in the sandbox, and copying out what it made.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use judge_core::cache::Key;
use judge_core::error::{Context, DISK_FULL_REMEDY, Error, Result};
use judge_core::language::Language;
use judge_core::problem::{JuryLimits, Limits};
use judge_core::sync::lock;
use judge_core::units::MIB;
use judge_core::{text, units};
use judge_sandbox::{KillReason, RunLimits, Scratch, Stderr, Termination, Usage, Visibility};
use tracing::{debug, info};

use super::engine::{Engine, Worker};
use super::executable::{placeholders, sandbox_command};
use super::limits::run_limits;
use super::prefix_writer::PrefixWriter;
use super::source_file::SourceFile;
use super::{failure, source_file};
use crate::toolchain::Toolchain;

/// Where a compile command must leave the program.
pub(super) const OUT: &str = "out";
pub(super) const MESSAGE_WIDTH: usize = 300;
/// Of each file that a compiler writes, and of all that it leaves.
const MAX_BUILD_BYTES: u64 = 1024 * MIB;
/// Of a program, without its blocks of zeros: `int a[N] = {1}` puts the whole array in the file.
const MAX_STORED_BYTES: u64 = 256 * MIB;
const BLOCK_BYTES: u64 = 64 << 10;

/// One command of a toolchain, run on some files.
#[derive(Clone, Copy)]
pub(super) struct CompileStep<'a> {
    pub language: &'a Language,
    pub toolchain: &'a Toolchain,
    pub command: &'a [String],
    pub files: &'a [SourceFile],
    pub entry: &'a str,
    pub support: Option<&'a Path>,
    pub limits: JuryLimits,
    pub cancelled: &'a dyn Fn() -> bool,
}

pub(super) struct CompileOutput {
    pub succeeded: bool,
    pub message: Vec<u8>,
    /// A description of the limit that it exceeded. Such a failure may not happen next time.
    pub exceeded_limit: Option<String>,
    /// It ran out of memory after it had begun to write the program.
    pub is_link_too_large: bool,
    pub stderr: Stderr,
    pub scratch: Scratch,
}

impl CompileOutput {
    /// Why it failed, in a few lines.
    pub fn excerpt(&self) -> String {
        let message = || text::excerpt(&self.message, 8, MESSAGE_WIDTH);
        self.exceeded_limit.clone().unwrap_or_else(message)
    }

    pub fn mentions(&self, phrase: &str) -> bool {
        self.stderr.contains(phrase)
            || memchr::memmem::find(&self.message, phrase.as_bytes()).is_some()
    }
}

impl Engine {
    pub(super) fn find_support(&self, key: Key) -> Option<PathBuf> {
        let entry = self.cache.find(key)?;
        debug!(kind = "support files", %key, "cache hit");
        Some(entry.join(OUT))
    }
}

impl Worker<'_> {
    /// The folder that a language's `setup` makes. Submissions and the jury's programs share it.
    pub(super) fn prepare_support(&mut self, step: CompileStep) -> Result<PathBuf> {
        let language = &step.language.for_jury();
        self.make_support(CompileStep { language, limits: setup_limits(), ..step })?.map_err(
            |output| {
                Error::machine(format!("cannot set up {}", language.name))
                    .detail(output.excerpt())
                    .remedy(format!("check `setup` for [{}] in languages.toml", language.id))
            },
        )
    }

    /// Runs a toolchain's one-time command unless its result is cached. Returns the folder that it
    /// made, or its output if it failed.
    pub(super) fn make_support(
        &mut self,
        step: CompileStep,
    ) -> Result<std::result::Result<PathBuf, CompileOutput>> {
        let (key, engine) = (support_key(&step), self.engine);
        let build_lock = engine.build_lock(key);
        let _making = lock(&build_lock);
        if let Some(folder) = engine.find_support(key) {
            return Ok(Ok(folder));
        }
        info!(kind = "support files", %key, "cache miss");
        let output = self.run_compiler(step)?;
        if !output.succeeded {
            return Ok(Err(output));
        }
        let folder = engine.cache.temp_folder()?;
        copy_files(&output.scratch, &folder.path().join(OUT), (u64::MAX, u64::MAX))
            .map_err(|cause| engine.cache.write_error(&cause))?;
        Ok(Ok(engine.cache.publish_folder(key, folder)?.join(OUT)))
    }

    pub(super) fn run_compiler(&mut self, step: CompileStep) -> Result<CompileOutput> {
        let CompileStep { language, toolchain, support, .. } = step;
        let visibility = || Visibility {
            paths: toolchain.exposed.clone(),
            folders: support.map(|folder| ("support", folder.into())).into_iter().collect(),
            reads_proc: language.reads_proc,
            ..Visibility::default()
        };
        let limits = RunLimits { file_size: MAX_BUILD_BYTES, ..run_limits(step.limits, 64 * MIB) };
        let key = Key::new(
            "compiler",
            &(&language.id, toolchain.fingerprint, support.map(Path::as_os_str)),
        );
        self.with_container_for(key, visibility, |_, container| {
            let scratch = container.scratch()?;
            scratch.create_folder(OUT).context("lay out the sources")?;
            for file in step.files {
                scratch
                    .create(&file.name)
                    .and_then(|mut copy| copy.write_all(&file.bytes))
                    .context("lay out the sources")?;
            }
            // The prefix keeps a name that starts with - or @ from being read as a flag.
            let as_argument = |name: &str| {
                if name.starts_with(char::is_alphanumeric) {
                    name.into()
                } else {
                    format!("./{name}")
                }
            };
            let sources = step
                .files
                .iter()
                .filter(|file| file.is_compiled)
                .map(|file| as_argument(&file.name))
                .collect();
            let values = placeholders(language, toolchain, container, &limits)
                .with_list("sources", sources)
                .with("entry", as_argument(step.entry))
                .with("source", as_argument(step.entry));
            let command = sandbox_command(language, toolchain, &values, step.command, limits);
            info!(command = ?command.arguments, "compile");
            let mut stdout = PrefixWriter(Vec::new());
            let captured = container.run(
                command,
                container.stdin_from_writer(|_| Ok(()))?,
                &mut stdout,
                step.cancelled,
            )?;

            let message = source_file::replace(
                &[&stdout.0[..], &captured.stderr.head].concat(),
                &format!("{}/", container.scratch_path()),
                "",
            );
            let mut output = CompileOutput {
                succeeded: false,
                message,
                exceeded_limit: None,
                is_link_too_large: false,
                stderr: captured.stderr,
                scratch,
            };
            let too_large = captured.usage.termination == Termination::Signal(libc::SIGXFSZ)
                || (captured.usage.termination != Termination::Exit(0)
                    && ["File size limit exceeded", "File too large"]
                        .iter()
                        .any(|phrase| output.mentions(phrase)));
            let out_of_memory = captured.usage.termination != Termination::Exit(0)
                && ["out of memory allocating", "java.lang.OutOfMemoryError"]
                    .iter()
                    .any(|phrase| output.mentions(phrase));
            let usage = Usage {
                kill_reason: captured
                    .usage
                    .kill_reason
                    .or(out_of_memory.then_some(KillReason::Memory)),
                ..captured.usage
            };
            output.exceeded_limit = match failure::describe_exceeded_limit(&usage, &limits) {
                _ if too_large => Some(size_limit_message()),
                Some(limit) => Some(format!("the compiler {limit}")),
                None if matches!(usage.termination, Termination::Signal(_)) => Some(format!(
                    "the compiler {}",
                    failure::describe_termination(usage.termination)
                )),
                None => None,
            };
            output.is_link_too_large = usage.kill_reason == Some(KillReason::Memory)
                && output.scratch.list_files(OUT).is_ok_and(|names| !names.is_empty());
            output.succeeded =
                usage.termination == Termination::Exit(0) && output.exceeded_limit.is_none();
            // A source can make the compiler print this phrase, so the free space is checked too.
            if !output.succeeded
                && output.exceeded_limit.is_none()
                && output.mentions("No space left on device")
                && output.scratch.free_bytes() < MAX_STORED_BYTES
            {
                return Err(
                    Error::machine("the compiler ran out of disk space").remedy(DISK_FULL_REMEDY)
                );
            }
            Ok(output)
        })
    }
}

pub(super) fn support_key(step: &CompileStep) -> Key {
    let files = Vec::from_iter(step.files.iter().map(|file| Key::from_bytes(&file.bytes)));
    Key::new("support", &(step.command, files, step.language, step.toolchain.fingerprint))
}

pub(super) fn setup_limits() -> JuryLimits {
    JuryLimits { time: Limits::default().compile.time * 10, memory: 4096 * MIB }
}

pub(super) fn size_limit_message() -> String {
    let (stored, whole) = (units::size(MAX_STORED_BYTES), units::size(MAX_BUILD_BYTES));
    format!("the compiled program is over the size limit of {stored}, or {whole} with its zeros")
}

/// Copies the program that the compiler made, and returns its files' names unless it is too large.
pub(super) fn copy_build(scratch: &Scratch, out: &Path) -> io::Result<Option<Vec<PathBuf>>> {
    copy_files(scratch, out, (MAX_BUILD_BYTES, MAX_STORED_BYTES))
}

fn copy_files(
    scratch: &Scratch,
    out: &Path,
    (max_length, max_stored): (u64, u64),
) -> io::Result<Option<Vec<PathBuf>>> {
    make_folder(out)?;
    let names = scratch.list_files(OUT).unwrap_or_default();
    let (mut length, mut stored) = (0, 0);
    for name in &names {
        let file = scratch.open(Path::new(OUT).join(name)).ok_or(io::ErrorKind::NotFound)?;
        length += file.metadata()?.len();
        if length > max_length {
            return Ok(None);
        }
        stored += copy_sparsely(file, &create_executable(out, name)?, max_stored - stored)?;
        if stored > max_stored {
            return Ok(None);
        }
    }
    Ok(Some(names))
}

/// Leaves a hole for each block of zeros. Returns the bytes that it wrote, and stops once those
/// exceed `max_bytes`.
fn copy_sparsely(from: File, to: &File, max_bytes: u64) -> io::Result<u64> {
    let (mut block, zeros) = (Vec::new(), vec![0; BLOCK_BYTES as usize]);
    let (mut offset, mut written) = (0, 0);
    while written <= max_bytes && (&from).take(BLOCK_BYTES).read_to_end(&mut block)? > 0 {
        if block != zeros {
            to.write_all_at(&block, offset)?;
            written += block.len() as u64;
        }
        offset += block.len() as u64;
        block.clear();
    }
    to.set_len(offset).map(|()| written)
}

/// Modes ignore the umask, since programs may run as another user.
pub(super) fn create_executable(out: &Path, name: &Path) -> io::Result<File> {
    let path = out.join(name);
    make_folder(path.parent().unwrap_or(out))?;
    let file = File::create(path)?;
    file.set_permissions(fs::Permissions::from_mode(0o755)).map(|()| file)
}

fn make_folder(path: &Path) -> io::Result<()> {
    if !path.is_dir() {
        path.parent().map_or(Ok(()), make_folder)?;
        fs::create_dir(path)?;
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}

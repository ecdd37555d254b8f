//! Compiling a source in the sandbox, once, and caching the result.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use judge_core::cache::Key;
use judge_core::error::{Error, Result};
use judge_core::problem::{JuryLimits, Limits, Problem};
use judge_core::sync::lock;
use judge_core::text;
use serde::{Deserialize, Serialize};
use tracing::{info, info_span};

use super::compiler::{
    CompileOutput, CompileStep, MESSAGE_WIDTH, OUT, copy_build, create_executable,
    size_limit_message,
};
use super::engine::{Engine, Worker};
use super::executable::Program;
use super::source::Source;
use super::workdir::FreeNames;
use crate::java;
use crate::toolchain::Toolchain;

/// Part of every build's key. It is not the judge's version, so that builds, and the tests that
/// they generate, survive an upgrade. Change it when a build that succeeded would now differ.
const BUILD_FORMAT: &str = "0.1.0";
const RECORD: &str = "record.json";
/// Where a syntax check takes one file at a time.
const MAX_CHECKED_FILES: usize = 64;
const MESSAGE_LINES: usize = 200;

pub enum BuildResult {
    Program(Arc<Program>),
    /// The compiler's message, safe to print.
    CompileError(String),
}

impl BuildResult {
    /// For a source that must compile. `error` makes an error of the compiler's message.
    pub fn into_program(self, error: impl FnOnce(String) -> Error) -> Result<Arc<Program>> {
        match self {
            Self::Program(program) => Ok(program),
            Self::CompileError(message) => Err(error(message)),
        }
    }
}

/// The outcome of a build, saved in its cache entry.
#[derive(Serialize, Deserialize)]
enum BuildRecord {
    Program {
        main_class: String,
    },
    Rejected {
        message: String,
        /// A compile error is a verdict, so it holds only for the build of the judge that gave it.
        #[serde(default)]
        build_id: String,
    },
}

impl Engine {
    pub(super) fn build_key(&self, source: &Source) -> Result<Key> {
        let toolchain = self.toolchain(&source.language)?.fingerprint;
        Ok(Key::new("build", &(source.fingerprint(), &*source.language, toolchain, BUILD_FORMAT)))
    }
}

impl Worker<'_> {
    /// Builds a submission with the problem's grader, included files, flags and restrictions.
    pub fn build_submission(&mut self, problem: &Problem, source: &Source) -> Result<BuildResult> {
        if let Some(reason) = source.rejection_reason(problem) {
            return Ok(BuildResult::CompileError(reason));
        }
        self.build(
            &source.clone().prepare_for(problem, &self.engine.languages)?,
            problem.limits.compile,
        )
    }

    pub fn build_jury_program(&mut self, problem: &Problem, path: &Path) -> Result<Arc<Program>> {
        let source = Source::from_jury_program(self.engine, problem, path)?;
        self.build_or_fail(&source, problem.limits.compile)
    }

    /// Builds a jury program's source. A compile error is the jury's fault.
    pub fn build_or_fail(&mut self, source: &Source, limits: JuryLimits) -> Result<Arc<Program>> {
        self.build(source, limits)?.into_program(|message| {
            source.missing_testlib(&message).unwrap_or_else(|| {
                Error::jury(format!("the jury program {} does not compile", source.name))
                    .detail(message)
            })
        })
    }

    /// An error is the machine's fault, never the source's.
    pub fn build(&mut self, source: &Source, limits: JuryLimits) -> Result<BuildResult> {
        let _span =
            info_span!("build", source = ?source.name, language = ?source.language.id).entered();
        let toolchain = self.engine.toolchain(&source.language)?;
        let key = self.engine.build_key(source)?;
        let build_lock = self.engine.build_lock(key);
        let _building = lock(&build_lock);
        let (record, entry) = self.find_or_compile(source, &toolchain, key, limits)?;
        Ok(match record {
            BuildRecord::Rejected { message, .. } => {
                let message = match &source.secrets {
                    Some(secrets) => secrets.compile_error(&message, source.is_jurys),
                    None => message,
                };
                let message = source.renaming.undo(message.as_bytes());
                BuildResult::CompileError(text::excerpt(&message, MESSAGE_LINES, MESSAGE_WIDTH))
            }
            BuildRecord::Program { main_class } => {
                BuildResult::Program(self.engine.register(Program {
                    name: source.name.clone(),
                    key,
                    language: source.language.clone(),
                    toolchain,
                    folder: entry.join(OUT),
                    entry: source.entry.clone(),
                    main_class,
                    renaming: source.renaming.clone(),
                    sources: source.files.as_slice().into(),
                    data_files: source.data_files.clone(),
                    secrets: source.secrets.clone(),
                }))
            }
        })
    }

    fn find_or_compile(
        &mut self,
        source: &Source,
        toolchain: &Toolchain,
        key: Key,
        limits: JuryLimits,
    ) -> Result<(BuildRecord, PathBuf)> {
        let engine = self.engine;
        match engine.cache.find(key).and_then(|entry| Some((read_record(&entry)?, entry))) {
            // An intact folder is never replaced, so the new attempt gets an entry of its own.
            Some((BuildRecord::Rejected { build_id, .. }, _)) if build_id != engine.build_id => {
                let key = Key::new("rebuild", &(key, engine.build_id));
                self.find_or_compile(source, toolchain, key, limits)
            }
            Some(found) => {
                info!(kind = "build", %key, "cache hit");
                Ok(found)
            }
            None => {
                info!(kind = "build", %key, "cache miss");
                self.compile(source, toolchain, key, limits)
            }
        }
    }

    fn compile(
        &mut self,
        source: &Source,
        toolchain: &Toolchain,
        key: Key,
        limits: JuryLimits,
    ) -> Result<(BuildRecord, PathBuf)> {
        let (language, cache) = (&*source.language, &self.engine.cache);
        let is_compiled = !language.compile.is_empty();
        let command = if is_compiled { &language.compile } else { &language.check };
        // A syntax check that takes one file is for the submission, and not for its grader.
        let checked = source.secrets.as_ref().filter(|_| !is_compiled);
        let step = CompileStep {
            language,
            toolchain,
            command,
            files: &source.files,
            entry: checked.map_or(&source.entry, |secrets| &secrets.submission),
            support: None,
            limits,
            cancelled: &|| false,
        };
        let mut output =
            if command.is_empty() { None } else { Some(self.compile_with_retries(step, source)?) };
        if !is_compiled && checked.is_none() && language.uses("{source}") {
            let others = source.compiled_files().filter(|file| file.name != source.entry);
            for file in others.take(MAX_CHECKED_FILES - 1) {
                if output.as_ref().is_some_and(|output| output.succeeded) {
                    let step = CompileStep { entry: &file.name, ..step };
                    output = Some(self.compile_with_retries(step, source)?);
                }
            }
        }

        let build_id = self.engine.build_id;
        let rejected = |message| BuildRecord::Rejected { message, build_id: build_id.into() };
        let folder = cache.temp_folder()?;
        let out = folder.path().join(OUT);
        let record = match output {
            Some(CompileOutput { succeeded: false, message, exceeded_limit, .. }) => {
                self.require_working_toolchain(source, &message)?;
                let message = text::excerpt(&message, MESSAGE_LINES, MESSAGE_WIDTH);
                if let Some(limit) = exceeded_limit {
                    // Not cached: it may stay within the limit next time.
                    return Ok((rejected(format!("{limit}\n{message}")), PathBuf::new()));
                }
                let fallback = "the compiler failed, and did not say why";
                rejected(if message.is_empty() { fallback.into() } else { message })
            }
            Some(output) if is_compiled => {
                let names =
                    copy_build(&output.scratch, &out).map_err(|cause| cache.write_error(&cause))?;
                inspect_build(source, &out, names)
                    .map_or_else(rejected, |main_class| BuildRecord::Program { main_class })
            }
            _ => {
                let mut names = FreeNames::default();
                source.files.iter().for_each(|file| _ = names.claim(&file.name));
                let data_files = source.data_files.iter().filter(|file| names.claim(&file.name));
                for file in source.files.iter().chain(data_files) {
                    create_executable(&out, file.name.as_ref())
                        .and_then(|mut copy| copy.write_all(&file.bytes))
                        .map_err(|cause| cache.write_error(&cause))?;
                }
                BuildRecord::Program { main_class: String::new() }
            }
        };
        let written = serde_json::to_vec(&record)
            .map_err(io::Error::from)
            .and_then(|bytes| fs::write(folder.path().join(RECORD), bytes));
        written.map_err(|cause| cache.write_error(&cause))?;
        let entry = cache.publish_folder(key, folder)?;
        cache.trim_while_running(|entry| {
            entry.join(RECORD).exists() && !self.engine.is_build_in_use(entry)
        });
        Ok((record, entry))
    }

    /// Tries the quickest way first, and rejects a source only when every way does.
    fn compile_with_retries(
        &mut self,
        step: CompileStep,
        source: &Source,
    ) -> Result<CompileOutput> {
        let language = step.language;
        if let Some(output) = self.try_fast_compile(step, source)? {
            return Ok(output);
        }
        let support = (!language.setup.is_empty())
            .then(|| {
                self.prepare_support(CompileStep { command: &language.setup, files: &[], ..step })
            })
            .transpose()?;
        let step = CompileStep { support: support.as_deref(), ..step };
        let mut output = self.run_compiler(step)?;
        let (mut command, first_message) = (step.command.to_vec(), output.message.clone());
        for retry in &language.retry {
            let is_called_for = match output.exceeded_limit {
                None => retry.when.iter().any(|phrase| output.mentions(phrase)),
                // A fast linker maps all its files at once, so the default one needs less memory.
                Some(_) => {
                    output.is_link_too_large && retry.without.iter().any(|it| it == "{linker}")
                }
            };
            if !output.succeeded
                && is_called_for
                && let Some(changed) = retry.apply(&command, &language.flags)
            {
                command = changed;
                output = self.run_compiler(CompileStep { command: &command, ..step })?;
            }
        }
        Ok(CompileOutput { message: first_message, ..output })
    }

    /// If the toolchain cannot build its own sample either, the machine is at fault, not the
    /// source.
    fn require_working_toolchain(&mut self, source: &Source, message: &[u8]) -> Result<()> {
        let language = &source.language;
        let Some(sample) = Source::sample(language) else { return Ok(()) };
        if sample.fingerprint() != source.fingerprint() {
            return self.build(&sample, Limits::default().compile).map(drop);
        }
        Err(Error::machine(format!("the {} toolchain cannot build a trivial program in the sandbox", language.name))
            .detail(text::excerpt(message, 8, MESSAGE_WIDTH))
            .remedy(format!("complete its installation, or list the folders that it needs under `expose` for [{}] in languages.toml", language.id)))
    }
}

fn read_record(entry: &Path) -> Option<BuildRecord> {
    serde_json::from_slice(&fs::read(entry.join(RECORD)).ok()?).ok()
}

/// Checks that the compiler made a program, and returns its main class, which is empty outside the
/// JVM. `names` is absent when the compiler made too much. The error is the compile error to show.
fn inspect_build(
    source: &Source,
    out: &Path,
    names: Option<Vec<PathBuf>>,
) -> std::result::Result<String, String> {
    let Some(names) = names else { return Err(size_limit_message()) };
    if source.language.uses("{main_class}") {
        let mut classes: Vec<(String, Vec<u8>)> = names
            .iter()
            .filter_map(|name| Some((name.to_str()?.into(), fs::read(out.join(name)).ok()?)))
            .collect();
        // A class of the submission's must not start instead of the grader.
        if source.secrets.as_ref().is_some_and(|secrets| secrets.is_secret(&source.entry)) {
            java::keep_classes_of(&mut classes, &source.entry, source.entry_text());
        }
        let found = java::main_class(&classes, &source.entry);
        return found.ok_or("no class has a main method".into());
    }
    // Go builds a library, without complaint, from a package that is not `main`.
    let is_library = |name: &PathBuf| {
        let mut magic = [0; 7];
        File::open(out.join(name))
            .and_then(|mut file| io::Read::read_exact(&mut file, &mut magic))
            .is_ok()
            && magic == *b"!<arch>"
    };
    if names.iter().all(is_library) {
        return Err(
            "the source makes no program: it needs a main function, in the main package".into()
        );
    }
    Ok(String::new())
}

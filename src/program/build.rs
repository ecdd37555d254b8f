//! Compiling a source in the sandbox, once, and keeping the result in the store.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::source::SourceFile;
use super::{Program, Source, Worker, java, jury, locked, precompiled};
use crate::error::{DISK_FULL_REMEDY, Doing, Error, Result};
use crate::language::{Language, Toolchain};
use crate::problem::{Allowance, Limits};
use crate::sandbox::{Ending, Scratch, Stderr, Stop, View};
use crate::store::Key;
use crate::text;
use crate::units::{self, MIB};

/// Where a compile command must leave the program.
const OUT: &str = "out";
const RECORD: &str = "record.json";
const LARGEST_PROGRAM: u64 = 256 * MIB;
const LARGEST_SUPPORT: u64 = 1024 * MIB;
const MESSAGE_BYTES: usize = 64 << 10;
const MESSAGE_LINES: usize = 200;
const MESSAGE_WIDTH: usize = 300;

pub enum Built {
    Program(Arc<Program>),
    /// The compiler's message, safe to print.
    Rejected(String),
}

/// What a build's entry in the store says about itself.
#[derive(Serialize, Deserialize)]
enum Record {
    Program { main_class: String },
    Rejected { message: String },
}

/// One command of a toolchain, run on some files.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub language: &'a Language,
    pub toolchain: &'a Toolchain,
    pub words: &'a [String],
    pub files: &'a [SourceFile],
    pub entry: &'a str,
    pub support: Option<&'a Path>,
    pub allowance: Allowance,
    pub largest: u64,
}

pub(super) struct Outcome {
    pub succeeded: bool,
    pub message: Vec<u8>,
    /// The limit that ended it, in words. Such an outcome may differ next time.
    pub limit: Option<String>,
    stderr: Stderr,
    scratch: Scratch,
}

impl Outcome {
    fn says(&self, words: &str) -> bool {
        self.stderr.contains(words)
            || memchr::memmem::find(&self.message, words.as_bytes()).is_some()
    }
}

impl Worker<'_> {
    /// An error is the machine's fault, never the source's.
    pub fn build(&mut self, source: &Source, allowance: Allowance) -> Result<Built> {
        let toolchain = self.engine.toolchain(&source.language)?;
        let key = Key::of(
            "build",
            &(
                source.fingerprint(),
                &*source.language,
                toolchain.identity,
                env!("CARGO_PKG_VERSION"),
            ),
        );
        let store = &self.engine.store;
        let known = store.find(key).and_then(|entry| Some((read_record(&entry)?, entry)));
        let (record, entry) = match known {
            Some(known) => known,
            None => self.compile(source, &toolchain, key, allowance)?,
        };
        Ok(match record {
            Record::Rejected { message } => Built::Rejected(text::excerpt(
                &source.renaming.undo(message.as_bytes()),
                MESSAGE_LINES,
                MESSAGE_WIDTH,
            )),
            Record::Program { main_class } => Built::Program(self.engine.enrol(Program {
                name: source.name.clone(),
                key,
                language: source.language.clone(),
                toolchain,
                made: fs::metadata(entry.join(OUT)).and_then(|folder| folder.modified()).ok(),
                folder: entry.join(OUT),
                entry: source.entry.clone(),
                main_class,
                renaming: source.renaming.clone(),
            })),
        })
    }

    fn compile(
        &mut self,
        source: &Source,
        toolchain: &Toolchain,
        key: Key,
        allowance: Allowance,
    ) -> Result<(Record, PathBuf)> {
        let (language, store) = (&*source.language, &self.engine.store);
        let is_compiled = !language.compile.is_empty();
        let words = if is_compiled { &language.compile } else { &language.check };
        let job = Job {
            language,
            toolchain,
            words,
            files: &source.files,
            entry: &source.entry,
            support: None,
            allowance,
            largest: LARGEST_PROGRAM,
        };
        let outcome = if words.is_empty() { None } else { Some(self.attempt(job, source)?) };

        let folder = store.new_folder()?;
        let out = folder.path().join(OUT);
        let record = match outcome {
            Some(Outcome { succeeded: false, message, limit, .. }) => {
                self.require_working_toolchain(source, &message)?;
                let message = text::excerpt(&message, MESSAGE_LINES, MESSAGE_WIDTH);
                if let Some(limit) = limit {
                    return Ok((
                        Record::Rejected { message: format!("{limit}\n{message}") },
                        PathBuf::new(),
                    ));
                }
                let silent = "the compiler failed, and did not say why";
                Record::Rejected {
                    message: if message.is_empty() { silent.into() } else { message },
                }
            }
            Some(outcome) if is_compiled => {
                let names = collect(&outcome.scratch, &out, LARGEST_PROGRAM)
                    .map_err(|cause| store.failure(&cause))?;
                describe(source, &out, names)
            }
            _ => {
                for file in &source.files {
                    install(&out, file.name.as_ref(), &mut file.bytes.as_slice())
                        .map_err(|cause| store.failure(&cause))?;
                }
                Record::Program { main_class: String::new() }
            }
        };
        let written = serde_json::to_vec(&record)
            .map_err(io::Error::from)
            .and_then(|bytes| fs::write(folder.path().join(RECORD), bytes));
        written.map_err(|cause| store.failure(&cause))?;
        let entry = store.publish_folder(key, folder)?;
        store.trim_midway(|entry| {
            entry.join(RECORD).exists() && !self.engine.is_running_from(entry)
        });
        Ok((record, entry))
    }

    /// Tries the quickest way first, and rejects a source only when every way does.
    fn attempt(&mut self, job: Job, source: &Source) -> Result<Outcome> {
        let language = job.language;
        if let Some(header) = precompiled::for_source(self, job, source) {
            let words = precompiled::with_header(job.words);
            let outcome = self.run_tool(Job { words: &words, support: Some(&header), ..job })?;
            if outcome.succeeded {
                return Ok(outcome);
            }
        }
        let support = (!language.setup.is_empty())
            .then(|| self.support(Job { words: &language.setup, files: &[], ..job }))
            .transpose()?;
        let job = Job { support: support.as_deref(), ..job };
        let mut outcome = self.run_tool(job)?;
        let (mut words, first_message) = (job.words.to_vec(), outcome.message.clone());
        for retry in &language.retry {
            if !outcome.succeeded
                && outcome.limit.is_none()
                && retry.when.iter().any(|phrase| outcome.says(phrase))
                && let Some(changed) = retry.change(&words, &language.flags)
            {
                words = changed;
                outcome = self.run_tool(Job { words: &words, ..job })?;
            }
        }
        Ok(Outcome { message: first_message, ..outcome })
    }

    /// A compile error means nothing from a toolchain that rejects its own sample.
    fn require_working_toolchain(&mut self, source: &Source, message: &[u8]) -> Result<()> {
        let language = &source.language;
        let Some(sample) = super::trial::sample(language) else { return Ok(()) };
        if sample.fingerprint() != source.fingerprint() {
            return self.build(&sample, Limits::default().compile).map(drop);
        }
        Err(Error::machine(format!("the {} toolchain cannot build a trivial program in the sandbox", language.name))
            .detail(text::excerpt(message, 8, MESSAGE_WIDTH))
            .remedy(format!("complete its installation, or list the folders that it needs under `expose` for [{}] in languages.toml", language.id)))
    }

    /// The folder that a toolchain's one-time command makes.
    pub(super) fn support(&mut self, job: Job) -> Result<PathBuf> {
        let (key, engine) = (support_key(&job), self.engine);
        let _making = (!engine.store.exists(key)).then(|| locked(&engine.making_support));
        if let Some(entry) = engine.store.find(key) {
            return Ok(entry.join(OUT));
        }
        let ample = Allowance { time: Limits::default().compile.time * 10, memory: 4096 * MIB };
        let outcome = self.run_tool(Job {
            allowance: ample,
            largest: LARGEST_SUPPORT,
            support: None,
            ..job
        })?;
        if !outcome.succeeded {
            return Err(Error::machine(format!("cannot set up {}", job.language.name))
                .detail(outcome.limit.unwrap_or(text::excerpt(&outcome.message, 8, MESSAGE_WIDTH)))
                .remedy(format!("check `setup` for [{}] in languages.toml", job.language.id)));
        }
        let folder = engine.store.new_folder()?;
        collect(&outcome.scratch, &folder.path().join(OUT), u64::MAX)
            .map_err(|cause| engine.store.failure(&cause))?;
        Ok(engine.store.publish_folder(key, folder)?.join(OUT))
    }

    pub(super) fn run_tool(&mut self, job: Job) -> Result<Outcome> {
        let Job { language, toolchain, support, .. } = job;
        let view = || View {
            paths: toolchain.exposed.clone(),
            folders: support.map(|folder| ("support", folder.into())).into_iter().collect(),
            ..View::default()
        };
        let limits = crate::sandbox::Limits {
            file_size: job.largest,
            ..jury::allowing(job.allowance, 64 * MIB)
        };
        let key =
            Key::of("tool cell", &(&language.id, toolchain.identity, support.map(Path::as_os_str)));
        self.with_view(key, view, |_, cell| {
            let scratch = cell.scratch()?;
            scratch.create_folder(OUT).doing("lay out the sources")?;
            for file in job.files {
                scratch
                    .create(&file.name)
                    .and_then(|mut laid| laid.write_all(&file.bytes))
                    .doing("lay out the sources")?;
            }
            // The prefix keeps a name that starts with - or @ from being read as a flag.
            let as_argument = |name: &str| {
                if name.starts_with(char::is_alphanumeric) {
                    name.into()
                } else {
                    format!("./{name}")
                }
            };
            let sources = job
                .files
                .iter()
                .filter(|file| file.compiled)
                .map(|file| as_argument(&file.name))
                .collect();
            let values = super::values(language, toolchain, cell, &limits)
                .with_list("sources", sources)
                .with("entry", as_argument(job.entry));
            let command = super::command(language, toolchain, &values, job.words, limits);
            let mut printed = Head(Vec::new());
            let ran = cell.run(command, cell.input_from(|_| Ok(()))?, &mut printed, &|| false)?;

            let message = super::source::replace(
                &[&printed.0[..], &ran.stderr.start].concat(),
                &format!("{}/", cell.scratch_path()),
                "",
            );
            let mut outcome =
                Outcome { succeeded: false, message, limit: None, stderr: ran.stderr, scratch };
            let too_large = ran.usage.ending == Ending::Signal(libc::SIGXFSZ)
                || (ran.usage.ending != Ending::Exit(0)
                    && ["File size limit exceeded", "File too large"]
                        .iter()
                        .any(|words| outcome.says(words)));
            let out_of_memory = ran.usage.ending != Ending::Exit(0)
                && ["out of memory allocating", "java.lang.OutOfMemoryError"]
                    .iter()
                    .any(|words| outcome.says(words));
            let usage = crate::sandbox::Usage {
                stopped: ran.usage.stopped.or(out_of_memory.then_some(Stop::Memory)),
                ..ran.usage
            };
            outcome.limit = match jury::limit_broken(&usage, &limits) {
                _ if too_large => Some(size_limit(job.largest)),
                Some(limit) => Some(format!("the compiler {limit}")),
                None if matches!(usage.ending, Ending::Signal(_)) => {
                    Some(format!("the compiler {}", jury::ending_in_words(usage.ending)))
                }
                None => None,
            };
            outcome.succeeded = usage.ending == Ending::Exit(0) && outcome.limit.is_none();
            // A source can make the compiler say these words, so the disk must agree.
            if !outcome.succeeded
                && outcome.limit.is_none()
                && outcome.says("No space left on device")
                && outcome.scratch.free_bytes() < job.largest
            {
                return Err(
                    Error::machine("the compiler ran out of disk space").remedy(DISK_FULL_REMEDY)
                );
            }
            Ok(outcome)
        })
    }
}

pub(super) fn support_key(job: &Job) -> Key {
    Key::of("support", &(job.words, job.language, job.toolchain.identity))
}

fn size_limit(largest: u64) -> String {
    format!("the compiled program is over the size limit of {}", units::size(largest))
}

fn read_record(entry: &Path) -> Option<Record> {
    serde_json::from_slice(&fs::read(entry.join(RECORD)).ok()?).ok()
}

/// `names` is absent when the compiler made too much.
fn describe(source: &Source, out: &Path, names: Option<Vec<PathBuf>>) -> Record {
    let rejected = |message: &str| Record::Rejected { message: message.into() };
    let Some(names) = names else { return rejected(&size_limit(LARGEST_PROGRAM)) };
    if source.language.uses("{main_class}") {
        let classes: Vec<_> = names
            .iter()
            .filter_map(|name| Some((name.to_str()?.into(), fs::read(out.join(name)).ok()?)))
            .collect();
        let found = java::main_class(&classes, &source.entry);
        return found.map_or(rejected("no class has a main method"), |main_class| {
            Record::Program { main_class }
        });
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
        return rejected(
            "the source makes no program: it needs a main function, in the main package",
        );
    }
    Record::Program { main_class: String::new() }
}

/// Copies what the compiler made, and returns the files' names unless they pass `largest` bytes.
fn collect(scratch: &Scratch, out: &Path, largest: u64) -> io::Result<Option<Vec<PathBuf>>> {
    make_folder(out)?;
    let names = scratch.files(OUT).unwrap_or_default();
    let mut total = 0;
    for name in &names {
        let mut file = scratch.open(Path::new(OUT).join(name)).ok_or(io::ErrorKind::NotFound)?;
        total += file.metadata()?.len();
        if total > largest {
            return Ok(None);
        }
        install(out, name, &mut file)?;
    }
    Ok(Some(names))
}

/// Modes ignore the umask, since programs may run as another user.
fn install(out: &Path, name: &Path, content: &mut impl io::Read) -> io::Result<()> {
    let path = out.join(name);
    make_folder(path.parent().unwrap_or(out))?;
    let mut file = File::create(path)?;
    io::copy(content, &mut file)?;
    file.set_permissions(fs::Permissions::from_mode(0o755))
}

fn make_folder(path: &Path) -> io::Result<()> {
    if !path.is_dir() {
        path.parent().map_or(Ok(()), make_folder)?;
        fs::create_dir(path)?;
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// Keeps the start of what is written to it.
pub(super) struct Head(pub Vec<u8>);

impl Write for Head {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend(bytes.iter().take(MESSAGE_BYTES - self.0.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Building programs, and calling them on the pool's workers.
//!
//! Submissions and jury programs take the same path: built in the sandbox, published to the
//! store, run read-only.

mod build;
mod engine;
mod java;
mod jury;
mod packaged;
mod portable;
mod precompiled;
mod protocol;
mod script;
mod source;
mod trial;
mod workplace;

use std::path::PathBuf;
use std::sync::Arc;

pub use build::Built;
pub use engine::{Engine, Role, Worker, locked};
pub use jury::{Errand, ending_in_words, jury_limits};
use packaged::family;
pub use portable::PortableSource;
pub use protocol::{Call, Credit, Exhibits, Feedback, Ruling, Sequel, Session};
pub use source::Source;
pub use workplace::Workplace;

use crate::language::{Language, Toolchain, Values};
use crate::sandbox::{Cell, Command, Limits, View};
use crate::store::Key;
use crate::units::MIB;

/// The largest stack that the JVM accepts.
const LARGEST_STACK_MIB: u64 = 1024;

#[derive(Clone, Debug)]
pub struct Program {
    /// Safe to print.
    pub name: String,
    /// Covers the sources, the language's keys and the toolchain.
    pub key: Key,
    pub language: Arc<Language>,
    toolchain: Arc<Toolchain>,
    folder: PathBuf,
    /// Tells the folder from an evicted one of the same name, which a warm cell may still hold.
    made: Option<std::time::SystemTime>,
    entry: String,
    main_class: String,
    renaming: source::Renaming,
}

impl Program {
    fn view(&self, role: Role) -> View {
        View {
            paths: self.toolchain.exposed.clone(),
            folders: vec![("program", self.folder.clone())],
            refuse_excess_tasks: role == Role::Solution,
            reads_proc: self.language.reads_proc,
        }
    }

    /// The command that runs it in a cell opened for it.
    pub fn command(&self, cell: &Cell, arguments: &[String], mut limits: Limits) -> Command {
        limits.processes = limits.processes.max(self.language.processes);
        let values = values(&self.language, &self.toolchain, cell, &limits)
            .with("entry", &self.entry)
            .with("main_class", &self.main_class);
        let mut command =
            command(&self.language, &self.toolchain, &values, &self.language.run, limits);
        command.arguments.extend_from_slice(arguments);
        command
    }

    /// What it wrote to stderr, with its files called what their author calls them.
    pub fn in_own_names(&self, stderr: &[u8]) -> Vec<u8> {
        let folders = [format!("{}/", self.folder.display()), "/program/".into()];
        self.renaming.undo(
            &folders
                .iter()
                .fold(stderr.to_vec(), |text, folder| source::replace(&text, folder, "")),
        )
    }
}

/// The placeholders that every command of a language may use.
fn values(language: &Language, toolchain: &Toolchain, cell: &Cell, limits: &Limits) -> Values {
    let memory = (limits.memory / MIB).max(1);
    // Below 8 MiB a runtime refuses its flags; with them it starts, and is measured as too large.
    let heap = memory.saturating_sub(language.heap_reserve).max(memory / 2).max(8);
    Values::default()
        .with("tool", &toolchain.tool)
        .with("home", &toolchain.home)
        .with("runtime", toolchain.runtime_home.as_deref().unwrap_or_default())
        .with_list("flags", language.flags.clone())
        .with_list("linker", Vec::from_iter(toolchain.linker.clone()))
        .with("program", cell.folder("program").unwrap_or_default())
        .with("support", cell.folder("support").unwrap_or_default())
        .with("scratch", cell.scratch_path())
        .with("memory", memory)
        .with("heap", heap)
        .with("stack", memory.min(LARGEST_STACK_MIB))
        .with("stack_kib", memory.min(LARGEST_STACK_MIB) * 1024)
}

fn command(
    language: &Language,
    toolchain: &Toolchain,
    values: &Values,
    words: &[String],
    limits: Limits,
) -> Command {
    let path = format!("{}/bin:/usr/local/bin:/usr/bin:/bin", toolchain.home.trim_end_matches('/'));
    let fixed = [
        ("PATH", path),
        ("HOME", values.word("{scratch}")),
        ("TMPDIR", values.word("{scratch}")),
        ("LANG", "C.UTF-8".into()),
    ];
    let kept = fixed.into_iter().filter(|(name, _)| !language.environment.contains_key(*name));
    let own = language.environment.iter().map(|(name, value)| (name.as_str(), values.word(value)));
    let environment = kept.chain(own).map(|(name, value)| format!("{name}={value}")).collect();
    Command { arguments: values.command(words), environment, limits, converses: false }
}

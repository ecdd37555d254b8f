//! Which precompiled files a source can use, and the commands that make and use them.

use std::path::Path;
use std::sync::Arc;

use judge_core::cache::Key;
use judge_core::language::Language;
use serde::{Deserialize, Serialize};

use super::header;
use super::preamble::HeaderOptions;
use crate::program::compiler::{CompileStep, setup_limits, support_key};
use crate::program::engine::Engine;
use crate::program::source::Source;
use crate::program::source_file::SourceFile;
use crate::toolchain::Toolchain;

/// All that another process needs to know to make the same files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    language: String,
    /// A problem may have flags of its own.
    flags: Vec<String>,
    /// Absent for a language's `fast.setup`.
    header: Option<HeaderOptions>,
}

pub struct FastCompile {
    pub recipe: Recipe,
    pub command: Vec<String>,
}

/// A recipe's command, with this machine's toolchain.
pub struct Setup<'r> {
    pub recipe: &'r Recipe,
    language: Language,
    toolchain: Arc<Toolchain>,
    command: Vec<String>,
    files: Vec<SourceFile>,
}

pub fn fast_compile(source: &Source) -> Option<FastCompile> {
    let language = &source.language;
    let (header, command) = match &language.fast {
        Some(fast) => (None, fast.compile.clone()),
        None => {
            header::compile_command(source).map(|(options, command)| (Some(options), command))?
        }
    };
    let recipe = Recipe { language: language.id.clone(), flags: language.for_jury().flags, header };
    Some(FastCompile { recipe, command })
}

impl Recipe {
    pub(super) fn setup(&self, engine: &Engine) -> Option<Setup<'_>> {
        let listed = engine.languages.by_id(&self.language).ok()?;
        let (command, files) = match &self.header {
            Some(options) => header::setup(listed.precompiled_header.as_deref()?, options),
            None => {
                let fast = listed.fast.as_ref()?;
                let name = format!("sample.{}", listed.extensions[0]);
                let sample =
                    Source::from_bytes(Path::new(&name), fast.sample.clone().into(), listed);
                (fast.setup.clone(), sample.files)
            }
        };
        let language = Language { flags: self.flags.clone(), ..Language::clone(listed) };
        let toolchain = engine.toolchain(listed).ok()?;
        Some(Setup { recipe: self, language, toolchain, command, files })
    }

    /// About how many compiles on one core must gain from the files to repay making them.
    pub(super) fn cost_in_compiles(&self) -> usize {
        if self.header.is_some() { 2 } else { 4 }
    }

    /// Whether a source's own first lines are part of it.
    pub(super) fn has_own_options(&self) -> bool {
        self.header.as_ref().is_some_and(|options| *options != HeaderOptions::default())
    }
}

impl Setup<'_> {
    pub(super) fn step(&self) -> CompileStep<'_> {
        CompileStep {
            language: &self.language,
            toolchain: &self.toolchain,
            command: &self.command,
            files: &self.files,
            entry: self.files.first().map_or("", |file| &file.name),
            support: None,
            limits: setup_limits(),
            cancelled: &|| false,
        }
    }

    pub(super) fn key(&self) -> Key {
        support_key(&self.step())
    }
}

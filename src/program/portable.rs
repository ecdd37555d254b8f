//! A jury program on its way to a machine that has toolchains of its own.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::source::{Renaming, SourceFile};
use super::{Engine, Source, script};
use crate::error::Result;
use crate::problem::Problem;

#[derive(Serialize, Deserialize)]
pub struct PortableSource {
    name: String,
    /// Absent: it is built and run by its own scripts.
    language: Option<String>,
    files: Vec<SourceFile>,
    entry: String,
    renaming: Renaming,
}

impl PortableSource {
    pub fn read(engine: &Engine, problem: &Problem, path: &Path) -> Result<Self> {
        let Source { name, language, files, entry, renaming, .. } =
            Source::of_jury(engine, problem, path)?;
        let language = Some(language.id.clone()).filter(|id| !id.starts_with(script::ID_PREFIX));
        Ok(Self { name, language, files, entry, renaming })
    }

    pub fn on(self, engine: &Engine) -> Result<Source> {
        let Self { name, language, files, entry, renaming } = self;
        let language = match language {
            Some(id) => engine.languages.by_id(&id)?.clone(),
            None => Arc::new(script::scripted(engine, &files)),
        };
        Ok(Source { name, language, files, entry, renaming, origin: None, is_guessed: false })
    }
}

//! One judging, as any worker carries it out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::contest::edition::Edition;
use crate::contest::problems::tests_of;
use crate::contest::records::SourceFile;
use crate::error::{Doing, Error, Result};
use crate::grade::{self, Judgement, Options};
use crate::language::Languages;
use crate::program::{Source, Worker};
use crate::text;

const TRIAL_DIALOGUE_LINES: usize = 100;

pub struct Job {
    pub judging: u64,
    pub edition: Arc<Edition>,
    pub files: Vec<SourceFile>,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub language: String,
    /// Run the samples only.
    pub is_trial: bool,
    /// Without it, judging stops at the first failure.
    pub needs_score: bool,
}

impl Task {
    /// An error is a judge error.
    pub fn judge(
        &self,
        worker: &mut Worker,
        edition: &Edition,
        files: &[SourceFile],
    ) -> Result<Judgement> {
        let options = Options {
            all: self.is_trial,
            transcript: self.is_trial.then_some(TRIAL_DIALOGUE_LINES),
            explain: true,
            verdict_only: !self.needs_score && !self.is_trial,
            ..Options::default()
        };
        let attempt = AssertUnwindSafe(|| {
            let source = source_of(files, &self.language, &worker.engine.languages)?;
            let (jury, tests) = (edition.jury(worker)?, tests_of(&edition.problem, self.is_trial));
            Ok(grade::grade_on(worker, jury, &tests, &source, options))
        });
        catch_unwind(attempt).unwrap_or_else(|_| Err(Error::machine("the judge crashed")))
    }
}

/// The program that these files make up. It is the submitter's fault if they make up none.
pub fn source_of(files: &[SourceFile], language: &str, languages: &Languages) -> Result<Source> {
    let language = languages.by_id(language)?;
    if let [file] = files {
        return Ok(Source::single(
            file.name.as_ref(),
            text::without_bom(file.content.clone()),
            language,
        ));
    }
    let folder = tempfile::tempdir().doing("lay out a submission")?;
    for file in files {
        let name = std::path::Path::new(&file.name).file_name().unwrap_or_default();
        std::fs::write(folder.path().join(name), &file.content).doing("lay out a submission")?;
    }
    Source::read(folder.path(), languages, Some(language)).map_err(|mut error| {
        error.message = error.message.replace(&text::path(folder.path()), "the submission");
        error
    })
}

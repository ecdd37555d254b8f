//! One judging, as any worker carries it out.

use crate::contest::problems::tests_of;
use crate::contest::records::SourceFile;
use crate::error::{Doing, Result};
use crate::grade::{self, Judgement, Options};
use crate::language::Languages;
use crate::problem::Problem;
use crate::program::{Source, Worker};
use crate::text;

pub(super) const NO_PROBLEM: &str = "its problem is no longer in the contest";
const TRIAL_DIALOGUE_LINES: usize = 100;

pub struct Job {
    pub judging: u64,
    pub submission: u64,
    pub problem: String,
    pub language: String,
    pub files: Vec<SourceFile>,
    /// Run the samples only.
    pub is_trial: bool,
    /// Without it, judging stops at the first failure.
    pub needs_score: bool,
}

impl Job {
    /// An error is a judge error.
    pub fn judge(&self, worker: &mut Worker, problem: &Problem) -> Result<Judgement> {
        let source = source_of(&self.files, &self.language, &worker.engine.languages)?;
        let options = Options {
            all: self.is_trial,
            transcript: self.is_trial.then_some(TRIAL_DIALOGUE_LINES),
            explain: true,
            verdict_only: !self.needs_score && !self.is_trial,
            ..Options::default()
        };
        Ok(grade::grade_on(worker, problem, &tests_of(problem, self.is_trial), &source, options))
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

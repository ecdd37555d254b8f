//! The native format: a folder with `problem.toml`.

mod expect;
mod grader;
mod groups;
mod interactor;
mod loader;
mod protocol;
mod schema;
mod seeds;

use judge_core::compare::{Comparison, Mode};
use judge_core::error::{Error, Result};
use judge_core::problem::{Answer, Checker, IoFiles, Problem, Statement, TaskType, TimeFactors};
use judge_core::text;
use judge_core::toml_file::TomlFile;

use self::loader::Loader;
pub use self::schema::MANIFEST;
use crate::context::LoadContext;
use crate::folder::Folder;
use crate::statement::Kind;
use crate::statement::files::{self, Candidate};
use crate::test_search::TestSearch;
use crate::{data_files, text_files};

pub fn load(folder: &Folder, id: String, context: LoadContext) -> Result<Problem> {
    let (root, search) = (&folder.root, TestSearch { folder, context });
    let manifest_path = root.join(MANIFEST);
    let file = TomlFile::read(&folder.locate(&manifest_path)?.unwrap_or(manifest_path))?;
    let loader =
        Loader { root, search, file, languages: context.languages, salt: context.options.salt };
    let manifest: schema::Manifest = loader.file.parse()?;
    if manifest.name.get_ref().trim().is_empty() {
        return Err(loader
            .file
            .error(&manifest.name, "the name is empty")
            .remedy("give the problem a title"));
    }
    let task_type = manifest
        .interactor
        .as_ref()
        .map_or(Ok(TaskType::Batch), |keys| loader.interaction(keys))?;
    let interactor = task_type.interactor().cloned();
    let limits = loader.limits(&manifest.limits)?;
    let checker = loader.checker(manifest.checker.as_ref(), interactor.as_ref())?;
    let max_passes = loader.passes(manifest.passes.as_ref(), &checker, interactor.as_ref())?;
    let io_file = |value| loader.io_file(value, interactor.is_some());
    let io_files =
        IoFiles { input: io_file(&manifest.input_file)?, output: io_file(&manifest.output_file)? };
    if let Some(output) =
        manifest.output_file.as_ref().filter(|_| io_files.input == io_files.output)
    {
        return Err(loader
            .file
            .error(output, "this is the input's file too")
            .remedy("give them different names"));
    }
    let missing_answer = if interactor.is_some() || max_passes > 1 {
        Answer::Unneeded
    } else {
        Answer::FromReference
    };
    let validator = manifest
        .validator
        .as_ref()
        .map(|keys| loader.resolve_program(&keys.program, keys.program.get_ref()))
        .transpose()?;
    let solutions = loader.solutions()?;
    let reference = match &manifest.reference {
        Some(value) => Some(loader.resolve_program(value, value.get_ref())?),
        None => solutions
            .iter()
            .find(|solution| solution.must_pass() && loader.is_program(&solution.path))
            .map(|solution| solution.path.clone()),
    };
    let (mut groups, mut tests) = if manifest.group.is_empty() {
        loader.default_group(&missing_answer)?
    } else {
        loader.groups(&manifest.group, &missing_answer)?
    };
    if let Some(validator) = validator.as_ref().filter(|_| !manifest.group.is_empty()) {
        loader.name_groups_to(validator, &mut groups);
    }
    if reference.is_none() {
        search.find_missing_answers(&mut tests)?;
        data_files::require_answers(
            &tests,
            "add that file beside it, or put a solution in solutions/accepted/ to write it",
        )?;
    }
    let name = text::clip(manifest.name.get_ref().trim().as_bytes(), 200);
    let keeps_bytes = manifest.raw_tests
        || matches!(checker, Checker::Compare(Comparison { mode: Mode::Exact, .. }));
    let mut problem = Problem {
        name,
        limits,
        time_factors: TimeFactors::read(
            &loader.file,
            &manifest.limits.time_factor,
            context.languages,
        )?,
        checker,
        task_type,
        max_passes,
        io_files,
        validators: Vec::from_iter(validator),
        reference,
        statements: find_statements(folder)?,
        solutions,
        invalid_inputs: search.inputs_in("invalid_inputs")?,
        invalid_outputs: data_files::invalid_outputs(search)?,
        ..Problem::new(id, root, groups, tests)
    };
    loader.add_expectations(&manifest.expect, &mut problem)?;
    problem.build_config.grader =
        manifest.grader.as_ref().map(|keys| loader.grader(keys)).transpose()?;
    if let Some(key) = &manifest.kind {
        if problem.is_interactive() || problem.is_multi_pass() {
            return Err(loader
                .file
                .error(key, "an output-only task has no program to talk to, or to run again")
                .remedy("remove this key, or else [interactor] and `passes`"));
        }
        problem.task_type = TaskType::OutputOnly;
        // The limit is only for the jury's programs, so it is theirs by default.
        if manifest.limits.time.is_none() {
            problem.limits.time = problem.limits.jury.time;
        }
    }
    crate::handouts::add_overrides_beside(&mut problem, folder)?;
    if !keeps_bytes {
        text_files::convert_tests(&mut problem, folder, context.cache)?;
    }
    Ok(problem)
}

/// The setter's own links are followed, wherever they lead.
pub(crate) fn find_statements(folder: &Folder) -> Result<Vec<Statement>> {
    const KINDS: [Kind; 3] = [Kind::Markdown, Kind::Pdf, Kind::Latex];
    let entries =
        folder.root.read_dir().map_err(|cause| Error::unreadable(&folder.root, &cause))?;
    let named = entries.flatten().filter_map(|it| Candidate::named(it.path(), "statement", &KINDS));
    let mut candidates = Vec::from_iter(named);
    files::sort(&mut candidates, &KINDS);
    Ok(files::collect(folder, candidates, |_| None))
}

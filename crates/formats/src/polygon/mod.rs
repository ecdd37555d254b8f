//! Polygon packages: `problem.xml`, with testlib programs.

mod checker;
mod groups;
mod handouts;
mod loader;
mod resources;
mod task_type;
mod xml;

use judge_core::error::{Error, Result};
use judge_core::problem::{BuildConfig, Checker, Format, Problem, Unrunnable};
use judge_core::units::MIB;
use judge_core::{error, text};

use self::loader::Loader;
use crate::context::LoadContext;
use crate::folder::Folder;

pub const MANIFEST: &str = "problem.xml";

pub fn load(folder: &Folder, id: String, context: LoadContext) -> Result<Problem> {
    let LoadContext { cache, languages, .. } = context;
    let path = folder.find(MANIFEST)?.unwrap_or_default();
    let (manifest_name, source) =
        (text::path(&path), text::decode(&error::read_limited(&path, 16 * MIB)?));
    let manifest: &xml::Problem = &quick_xml::de::from_str(&source).map_err(|cause| {
        Error::at(&manifest_name, cause).remedy("correct the XML, or download the package again")
    })?;
    let mut loader = Loader {
        folder,
        manifest,
        manifest_name,
        cache,
        languages,
        build_config: BuildConfig::default(),
    };
    loader.check_supported()?;
    let testset = loader.select_testset()?;
    let assets = &manifest.assets;

    let mut problem = Problem::new(id, &folder.root, Vec::new(), Vec::new());
    problem.limits = loader.limits(testset)?;
    problem.task_type = task_type::read(&mut loader)?;
    if let Some(checker) = &assets.checker {
        problem.checker = Checker::Program(loader.jury_program(checker)?);
        problem.invalid_outputs = loader.invalid_outputs(&checker.testset)?;
    }
    for validator in assets.validators.items.iter().chain(&assets.validator) {
        let path = loader.add_program(&validator.source)?;
        if loader.language(&path).is_none() {
            let reason = Unrunnable::Python2OrUnknown;
            loader.folder.warn_about(&path, &format!("is skipped: {}", reason.reason()));
            problem.skipped_validators.insert(path, reason);
            continue;
        }
        problem.validators.push(path);
        problem.invalid_inputs.extend(loader.invalid_inputs(&validator.testset)?);
    }
    if !problem.is_interactive() {
        problem.io_files = loader.io_files()?;
    }
    for solution in &assets.solutions.items {
        problem.solutions.extend(loader.solution(solution)?);
        if solution.tag == "main" {
            problem.reference = Some(loader.add_program(&solution.source)?);
        }
    }
    problem.reference =
        problem.reference.map(|main| loader.choose_reference(main, &problem.solutions));
    loader.add_solution_resources()?;
    loader.add_tests(testset, &mut problem)?;
    loader.add_handouts(&mut problem)?;
    let names = &manifest.names.items;
    let name = names.iter().find(|name| name.language == "english").or(names.first());
    Ok(Problem {
        name: name.map_or(problem.name, |name| text::clip(name.value.as_bytes(), 200)),
        format: Format::Polygon,
        statements: loader.find_statements(),
        editorial: loader.find_editorial(),
        validator_exit_codes: vec![0],
        interactor_writes_answers: true,
        build_config: BuildConfig { is_self_contained: true, ..loader.build_config },
        ..problem
    })
}

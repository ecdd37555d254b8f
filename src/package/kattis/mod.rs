//! Kattis/ICPC packages of every version, with the additions of DOMjudge and BAPCtools.
//!
//! Version labels are unreliable, so the layout and the keys that are found decide.

mod config;
mod data;
mod generators;
mod groups;
mod programs;
mod rules;
mod settings;
mod submissions;

use std::path::{Path, PathBuf};

use self::config::Config;
use self::data::{Case, DataFolder};
use self::programs::Programs;
use self::settings::Settings;
use super::folder::{Folder, unsupported};
use crate::error::{Error, Result};
use crate::language::Languages;
use crate::problem::{Answer, Checker, Input, InvalidOutput, JuryProgram, Problem, Protocol};
use crate::store::Store;
use crate::text;

pub const MANIFEST: &str = "problem.yaml";
pub const DOMJUDGE_MANIFEST: &str = "domjudge-problem.ini";

/// What every step of loading needs.
struct Package<'a> {
    folder: &'a Folder,
    config: &'a Config,
    /// Outputs go to a program of the package's, and not to the default validator.
    has_checker: bool,
}

pub fn load(
    root: &Path,
    id: String,
    store: &Store,
    languages: &Languages,
    salt: Option<&str>,
) -> Result<Problem> {
    let folder = &Folder::open(root)?;
    let config = &Config::read(folder)?;
    if let Some(path) = folder.find("static_validator")? {
        return Err(unsupported(&text::path(path.as_ref()), "static validators"));
    }
    let mut programs = Programs::new(folder, config, languages);
    let mut checkers = programs.output_validators()?.into_iter();
    let package = &Package { folder, config, has_checker: checkers.len() > 0 };

    let mut problem = Problem::new(id, root, Vec::new(), Vec::new());
    problem.solutions = submissions::load(package, &mut programs)?;
    let data = generators::complete(package, data::read(package)?, &mut programs, store, salt)?;
    let settings = Settings::default().under(package, &data.config)?;
    groups::build(package, &data, &settings, &mut programs, &mut problem)?;
    add_invalid_cases(package, &data, &settings, &mut problem)?;

    let mut checker = || checkers.next().map(|path| JuryProgram { path, protocol: Protocol::Icpc });
    let comparison = problem.groups.last().and_then(|group| group.setup.comparison);
    problem.checker = Checker::Compare(comparison.unwrap_or_default());
    if config.is_interactive {
        problem.interactor = checker();
    } else if let Some(first) = checker() {
        problem.checker = Checker::Program(first);
        problem.further_checkers = std::iter::from_fn(checker).collect();
    }
    problem.validators = programs.input_validators()?;
    problem.reference = programs.reference(&problem.solutions);
    require_answers(&problem)?;
    problem.statement = statement(folder)?;
    let name = config.name.clone().or_else(|| title(problem.statement.as_ref()?));
    Ok(Problem {
        name: name.map_or(problem.name, |name| text::clip(name.trim().as_bytes(), 200)),
        format: config.format,
        limits: config.limits,
        timing: config.timing,
        passes: config.passes,
        building: programs.finish()?,
        warnings: folder.warnings(),
        ..problem
    })
}

fn add_invalid_cases(
    package: &Package,
    data: &DataFolder,
    settings: &Settings,
    problem: &mut Problem,
) -> Result<()> {
    for folder in data.folders() {
        let kind = folder.name.trim_end_matches('s');
        if !["invalid_input", "invalid_output"].contains(&kind) {
            continue;
        }
        for (case, settings) in folder.cases_with_settings(package, settings)? {
            let Case { input: Input::File(input), answer, output, .. } = case else { continue };
            let settings = settings.under(package, &case.config)?;
            problem.case_setups.insert(input.clone(), settings.setup(package, Some(case))?.into());
            match output {
                _ if kind == "invalid_input" => problem.invalid_inputs.push(input.clone()),
                Some(output) => problem.invalid_outputs.push(InvalidOutput {
                    input: input.clone(),
                    answer: answer.clone(),
                    output: output.clone(),
                }),
                None => package.folder.warn_of(input, "has no .out file beside it, and is ignored"),
            }
        }
    }
    Ok(())
}

fn require_answers(problem: &Problem) -> Result<()> {
    let lacks = |test: &&crate::problem::Test| {
        test.answer == Answer::FromReference && problem.setup(test).reference.is_none()
    };
    match problem.tests.iter().find(lacks).filter(|_| problem.reference.is_none()) {
        None => Ok(()),
        Some(test) => Err(Error::input(format!(
            "the test {} has no answer, and nothing can write one",
            test.name
        ))
        .remedy("give `solution` in generators.yaml, or add an accepted submission")),
    }
}

/// In English if there is a choice, and in the form that is easiest to show.
fn statement(folder: &Folder) -> Result<Option<PathBuf>> {
    let mut found = Vec::new();
    for place in
        [folder.find("statement")?, folder.find("problem_statement")?, Some(folder.root.clone())]
    {
        found.extend(
            place.map(|place| folder.entries(&place, |_| false)).transpose()?.into_iter().flatten(),
        );
    }
    let rank = |path: &PathBuf| {
        let (stem, kind) = path.file_name()?.to_str()?.rsplit_once('.')?;
        let language =
            stem.strip_prefix("problem").filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
        let kind = ["md", "pdf", "tex", "html", "txt"].iter().position(|known| *known == kind)?;
        path.is_file().then_some((!["", ".en"].contains(&language), kind))
    };
    Ok(found.into_iter().filter_map(|path| Some((rank(&path)?, path))).min().map(|(_, path)| path))
}

/// Legacy packages often give their name only in the statement.
fn title(statement: &Path) -> Option<String> {
    let bytes = crate::error::read_limited(statement, crate::units::MIB).ok()?;
    let source = String::from_utf8_lossy(&bytes);
    let (title, _) = source.split_once("\\problemname{")?.1.split_once('}')?;
    (!title.trim().is_empty() && !title.contains(['\\', '$', '{'])).then(|| title.to_string())
}

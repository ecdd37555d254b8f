//! Imports the package's list of problems, and copies the problems themselves.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_contest::presentation::ProblemLabel;
use judge_core::cache::Cache;
use judge_core::error::{Context, Error, Result};
use judge_core::files::entries;
use judge_core::language::Languages;
use judge_core::problem::{Format, Limits, Problem};
use judge_core::{text, units};
use judge_formats::export::FileTree;
use judge_formats::yaml::Yaml;

use super::package::{ContestPackage, error_at, name_list, optional_text, required_id};
use super::settings::toml_string;
use crate::config::MAX_PROBLEMS;

/// The keys that cause no notice. The last two are not read, as they follow from the problem itself.
const KEYS: &str = "id short-name label letter name ordinal color rgb time_limit package test_data_count max_score";

pub struct ListedProblem {
    /// As written in `contest.toml`.
    pub path: String,
    pub is_copied: bool,
    problem_label: ProblemLabel,
    name: Option<String>,
    time_limit: Option<Duration>,
}

/// Before 2021-11, the list was under a key in the `problemset` or `contest` file.
fn read_list(package: &mut ContestPackage, contest: &Yaml) -> Result<Yaml> {
    if let Some(list) = package.document("problems")? {
        return Ok(list);
    }
    let document = package.document("problemset")?.unwrap_or(contest.clone());
    Ok(document.get("problemset").or(document.get("problems")))
}

/// `key`, or its name before 2021-11 if the object has only that.
fn key_or_old_key(object: &Yaml, key: &'static str, old: &'static str) -> &'static str {
    if object.has(old) && !object.has(key) { old } else { key }
}

/// Reads the list, in the contest's order, and adds each problem's files to the tree.
pub fn copy_all(
    package: &mut ContestPackage,
    contest: &Yaml,
    tree: &mut FileTree,
) -> Result<Vec<ListedProblem>> {
    let list = read_list(package, contest)?;
    let objects = package.objects_in(&list, "problems", KEYS)?;
    if objects.is_empty() {
        return Err(Error::input(format!("{} lists no problems", package.display_name))
            .remedy("list them in problems.yaml or problems.json"));
    }
    if let Some(excess) = objects.get(MAX_PROBLEMS) {
        return Err(excess
            .error("there are too many problems")
            .remedy(format!("a contest may have {MAX_PROBLEMS}")));
    }
    let ordinal =
        |object: Yaml| Ok((object.get("ordinal").number(-1e9..=1e9)?.unwrap_or(f64::MAX), object));
    let mut objects = objects.into_iter().map(ordinal).collect::<Result<Vec<_>>>()?;
    objects.sort_by(|(one, _), (other, _)| one.total_cmp(other));

    let (mut listed, mut missing) = (Vec::new(), Vec::new());
    let (mut ids, mut labels) = (HashSet::new(), HashSet::new());
    for (index, (_, object)) in objects.iter().enumerate() {
        let (id, problem_label) =
            (required_id(object, key_or_old_key(object, "id", "short-name"))?, read_label(object)?);
        if !ids.insert(id.clone()) || !labels.insert(problem_label.label(index).to_lowercase()) {
            return Err(object
                .error("another problem has this id or label too")
                .remedy("give each its own"));
        }
        let (folder, mut path) = (locate(package, object, &id)?, format!("problems/{id}"));
        match &folder {
            Some(folder) => copy(package, folder, &path, tree)?,
            None if judge_formats::bundled_ids().any(|bundled| bundled == id) => {
                package.notices.push(format!(
                    "the package has no files for {id}, so the bundled problem is used"
                ));
                path = id;
            }
            None => missing.push(path.clone()),
        }
        let time_limit =
            object.get("time_limit").number(Limits::SECONDS_RANGE)?.map(Duration::from_secs_f64);
        let name = optional_text(object, "name")?;
        listed.push(ListedProblem {
            path,
            is_copied: folder.is_some(),
            problem_label,
            name,
            time_limit,
        });
    }
    if !missing.is_empty() {
        package.notices.push(format!(
            "the package lacks some problems; before serving, put them beside contest.toml as {}",
            name_list(missing)
        ));
    }
    Ok(listed)
}

fn read_label(object: &Yaml) -> Result<ProblemLabel> {
    let rgb = optional_text(object, "rgb")?.map(|rgb| format!("#{}", rgb.trim_start_matches('#')));
    let label = optional_text(object, key_or_old_key(object, "label", "letter"))?;
    let problem_label = ProblemLabel { label, color: optional_text(object, "color")?, rgb };
    problem_label.check().map_err(|error| error_at(object, error))?;
    Ok(problem_label)
}

/// Finds the problem's folder, or unpacks its zip. It looks where the standard puts it, and beside
/// `contest.yaml`, where BAPCtools does.
fn locate(package: &mut ContestPackage, object: &Yaml, id: &str) -> Result<Option<PathBuf>> {
    let named_zip =
        object.get("package").items().first().map(|file| optional_text(file, "filename"));
    let named_zip = named_zip.transpose()?.flatten().filter(|name| !name.contains('/'));
    let inside = named_zip.into_iter().chain([format!("{id}.zip"), "package.zip".into()]);
    let inside = inside.map(|name| format!("problems/{id}/{name}"));
    let mut zips = inside.chain([format!("problems/{id}.zip"), format!("{id}.zip")]);
    if let Some(zip) = zips.find(|zip| package.root.join(zip).is_file()) {
        package.mark_used(&zip);
        let display_name = format!("{}/{}", package.display_name, text::escape(zip.as_bytes()));
        return package.unpack(&package.root.join(&zip), &display_name).map(Some);
    }
    // The standard's folder for a problem may hold only its statement.
    let has_more_than_statements = |folder: &String| {
        entries(&package.root.join(folder))
            .any(|path| path.extension().is_none_or(|extension| extension != "pdf"))
    };
    let Some(folder) =
        [format!("problems/{id}"), id.into()].into_iter().find(has_more_than_statements)
    else {
        return Ok(None);
    };
    package.mark_used(&folder);
    Ok(Some(package.root.join(folder)))
}

/// Also copies files that the problem links to elsewhere in the package.
fn copy(package: &mut ContestPackage, folder: &Path, to: &str, tree: &mut FileTree) -> Result<()> {
    let left_out = tree.add_folder(&format!("{to}/"), folder, &package.root)?;
    if !left_out.is_empty() {
        package
            .notices
            .push(format!("left out links to nothing in the package: {}", name_list(left_out)));
    }
    Ok(())
}

/// The key `problems` of `contest.toml`.
pub fn to_toml(problems: &[ListedProblem]) -> String {
    let line = |ListedProblem { path, problem_label, .. }: &ListedProblem| {
        let ProblemLabel { label, color, rgb } = problem_label;
        let keys = [
            ("path", Some(path)),
            ("label", label.as_ref()),
            ("color", color.as_ref()),
            ("rgb", rgb.as_ref()),
        ];
        let keys = keys
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}", toml_string(value?))));
        format!("    {{ {} }},\n", Vec::from_iter(keys).join(", "))
    };
    format!("problems = [\n{}]\n", String::from_iter(problems.iter().map(line)))
}

impl ListedProblem {
    /// Writes the listed time limit into the copy, if its format has a file for that. Returns a
    /// notice for each way in which the copy still differs from the list.
    pub fn apply_time_limit(
        &self,
        out: &Path,
        cache: &Cache,
        languages: &Languages,
    ) -> Vec<String> {
        let folder = out.join(&self.path);
        let load = || judge_formats::load(&folder, cache, languages, Default::default());
        let differing_limit = |problem: &Problem| {
            self.time_limit.filter(|&wanted| {
                problem.time_limit_rule.is_some() || problem.limits.time != wanted
            })
        };
        let loaded = load().and_then(|problem| match (differing_limit(&problem), problem.format) {
            (Some(wanted), Format::Kattis | Format::KattisLegacy) => {
                std::fs::write(folder.join(".timelimit"), format!("{}\n", wanted.as_secs_f64()))
                    .context("write a time limit")?;
                load()
            }
            _ => Ok(problem),
        });
        let problem = match loaded {
            Ok(problem) => problem,
            Err(error) => {
                return vec![format!("{} cannot be served yet: {}", self.path, error.message)];
            }
        };
        let time = differing_limit(&problem).map(|wanted| {
            let [actual, wanted] = [problem.limits.time, wanted].map(units::time);
            format!("its own time limit of {actual}, not the list's {wanted}")
        });
        let name = self.name.as_ref().map(|name| text::clip(name.as_bytes(), 200));
        let name = name.filter(|name| *name != problem.name);
        let name = name
            .map(|name| format!("its own name \"{}\", not the list's \"{name}\"", problem.name));
        let of_loader = problem.all_notices().into_iter().map(|it| format!("{}: {it}", self.path));
        time.into_iter()
            .chain(name)
            .map(|difference| format!("{} keeps {difference}", self.path))
            .chain(of_loader)
            .collect()
    }
}

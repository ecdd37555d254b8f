//! A package's list of problems, and copies of the problems themselves.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::files::{Package, id_of, placed, some_of, text_of};
use super::quoted;
use crate::contest::config::MOST_PROBLEMS;
use crate::contest::presentation::Marking;
use crate::error::{Doing, Error, Result};
use crate::language::Languages;
use crate::package::export::Tree;
use crate::package::yaml::Yaml;
use crate::problem::{Format, Limits, Problem};
use crate::store::Store;
use crate::{package, text, units};

/// The last two follow from the problem itself.
const KEYS: &str = "id short-name label letter name ordinal color rgb time_limit package test_data_count max_score";

pub struct Listed {
    /// As `contest.toml` has it.
    pub path: String,
    pub is_copied: bool,
    marking: Marking,
    name: Option<String>,
    time_limit: Option<Duration>,
}

/// Before 2021-11, the list stood under a key, in a file of its own or in the contest's.
fn list(package: &mut Package, contest: &Yaml) -> Result<Yaml> {
    if let Some(list) = package.document("problems")? {
        return Ok(list);
    }
    let holder = package.document("problemset")?.unwrap_or(contest.clone());
    Ok(holder.get("problemset").or(holder.get("problems")))
}

/// The key's name before 2021-11, if the object has that instead.
fn key_in(object: &Yaml, key: &'static str, old: &'static str) -> &'static str {
    if object.has(old) && !object.has(key) { old } else { key }
}

/// Reads the list, in the contest's order, and adds each problem's files to the tree.
pub fn gather(package: &mut Package, contest: &Yaml, tree: &mut Tree) -> Result<Vec<Listed>> {
    let list = list(package, contest)?;
    let objects = package.objects_in(&list, "problems", KEYS)?;
    if objects.is_empty() {
        return Err(Error::input(format!("{} lists no problems", package.shown))
            .remedy("list them in problems.yaml or problems.json"));
    }
    if let Some(excess) = objects.get(MOST_PROBLEMS) {
        return Err(excess
            .error("there are too many problems")
            .remedy(format!("a contest may have {MOST_PROBLEMS}")));
    }
    let ordinal =
        |object: Yaml| Ok((object.get("ordinal").number(-1e9..=1e9)?.unwrap_or(f64::MAX), object));
    let mut objects = objects.into_iter().map(ordinal).collect::<Result<Vec<_>>>()?;
    objects.sort_by(|(one, _), (other, _)| one.total_cmp(other));

    let (mut listed, mut absent) = (Vec::new(), Vec::new());
    let (mut ids, mut labels) = (HashSet::new(), HashSet::new());
    for (index, (_, object)) in objects.iter().enumerate() {
        let (id, marking) = (id_of(object, key_in(object, "id", "short-name"))?, marking(object)?);
        if !ids.insert(id.clone()) || !labels.insert(marking.label(index).to_lowercase()) {
            return Err(object
                .error("another problem has this id or label too")
                .remedy("give each its own"));
        }
        let (folder, mut path) = (locate(package, object, &id)?, format!("problems/{id}"));
        match &folder {
            Some(folder) => copy(package, folder, &path, tree)?,
            None if package::bundled_ids().any(|bundled| bundled == id) => {
                package.notices.push(format!(
                    "the package has no files for {id}, so the bundled problem is used"
                ));
                path = id;
            }
            None => absent.push(path.clone()),
        }
        let time_limit =
            object.get("time_limit").number(Limits::SECONDS)?.map(Duration::from_secs_f64);
        let name = text_of(object, "name")?;
        listed.push(Listed { path, is_copied: folder.is_some(), marking, name, time_limit });
    }
    if !absent.is_empty() {
        package.notices.push(format!(
            "the package lacks some problems; before serving, put them beside contest.toml as {}",
            some_of(absent)
        ));
    }
    Ok(listed)
}

fn marking(object: &Yaml) -> Result<Marking> {
    let rgb = text_of(object, "rgb")?.map(|rgb| format!("#{}", rgb.trim_start_matches('#')));
    let label = text_of(object, key_in(object, "label", "letter"))?;
    let marking = Marking { label, color: text_of(object, "color")?, rgb };
    marking.check().map_err(|error| placed(error, object))?;
    Ok(marking)
}

/// The problem's folder: where the standard has it, or beside `contest.yaml` as BAPCtools does.
fn locate(package: &mut Package, object: &Yaml, id: &str) -> Result<Option<PathBuf>> {
    let referred = object.get("package").items().first().map(|file| text_of(file, "filename"));
    let referred = referred.transpose()?.flatten().filter(|name| !name.contains('/'));
    let inside = referred.into_iter().chain([format!("{id}.zip"), "package.zip".into()]);
    let inside = inside.map(|name| format!("problems/{id}/{name}"));
    let mut zips = inside.chain([format!("problems/{id}.zip"), format!("{id}.zip")]);
    if let Some(zip) = zips.find(|zip| package.root.join(zip).is_file()) {
        package.mark_used(&zip);
        let (path, shown) = (
            package.root.join(&zip),
            format!("{}/{}", package.shown, text::escape(zip.as_bytes())),
        );
        let named = |error: Error| Error {
            message: error.message.replace(&text::path(&path), &shown),
            ..error
        };
        return package.unpack(&path).map(Some).map_err(named);
    }
    // The standard's folder for a problem may hold only its statement.
    let has_more_than_statements = |folder: &String| {
        let mut entries =
            std::fs::read_dir(package.root.join(folder)).into_iter().flatten().flatten();
        entries.any(|entry| entry.path().extension().is_none_or(|extension| extension != "pdf"))
    };
    let Some(folder) =
        [format!("problems/{id}"), id.into()].into_iter().find(has_more_than_statements)
    else {
        return Ok(None);
    };
    package.mark_used(&folder);
    Ok(Some(package.root.join(folder)))
}

/// Files that the problems share through links come along.
fn copy(package: &mut Package, folder: &Path, to: &str, tree: &mut Tree) -> Result<()> {
    let left_out = tree.add_folder(&format!("{to}/"), folder, &package.root)?;
    if !left_out.is_empty() {
        package
            .notices
            .push(format!("left out links to nothing in the package: {}", some_of(left_out)));
    }
    Ok(())
}

/// The key `problems` of `contest.toml`.
pub fn listing(problems: &[Listed]) -> String {
    let line = |Listed { path, marking, .. }: &Listed| {
        let Marking { label, color, rgb } = marking;
        let keys = [
            ("path", Some(path)),
            ("label", label.as_ref()),
            ("color", color.as_ref()),
            ("rgb", rgb.as_ref()),
        ];
        let keys =
            keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}", quoted(value?))));
        format!("    {{ {} }},\n", Vec::from_iter(keys).join(", "))
    };
    format!("problems = [\n{}]\n", String::from_iter(problems.iter().map(line)))
}

impl Listed {
    /// Gives the copy the list's time limit where its format has a file for that. Returns notices of
    /// what still differs.
    pub fn reconcile(&self, out: &Path, store: &Store, languages: &Languages) -> Vec<String> {
        let folder = out.join(&self.path);
        let load = || package::load(&folder, store, languages, None);
        let unmet = |problem: &Problem| {
            self.time_limit
                .filter(|&wanted| problem.timing.is_some() || problem.limits.time != wanted)
        };
        let loaded = load().and_then(|problem| match (unmet(&problem), problem.format) {
            (Some(wanted), Format::Kattis | Format::KattisLegacy) => {
                std::fs::write(folder.join(".timelimit"), format!("{}\n", wanted.as_secs_f64()))
                    .doing("write a time limit")?;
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
        let time = unmet(&problem).map(|wanted| {
            let [own, wanted] = [problem.limits.time, wanted].map(units::time);
            format!("its own time limit of {own}, not the list's {wanted}")
        });
        let name = self.name.as_ref().map(|name| text::clip(name.as_bytes(), 200));
        let name = name.filter(|name| *name != problem.name);
        let name = name
            .map(|name| format!("its own name \"{}\", not the list's \"{name}\"", problem.name));
        time.into_iter().chain(name).map(|kept| format!("{} keeps {kept}", self.path)).collect()
    }
}

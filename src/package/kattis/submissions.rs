//! The example submissions, and what their folders, `submissions.yaml` and their own comments expect.

use std::path::Path;

use regex_lite::Regex;

use super::Package;
use super::programs::{self, Programs};
use crate::error::Result;
use crate::package::yaml::Yaml;
use crate::problem::{Demand, Expected, Format, Recipe, Scope, Solution};
use crate::text;
use crate::units::Score;
use crate::verdict::Verdict::{self, Ac, Ce, Mle, Ole, Rte, Tle, Wa};

// The format knows four verdicts. Its tools see too much memory as a crash, and too much output as any failure.
const AC: &[Verdict] = &[Ac];
const WA: &[Verdict] = &[Wa, Ole];
const TLE: &[Verdict] = &[Tle, Ole];
const RTE: &[Verdict] = &[Rte, Mle, Ole];
const DOMJUDGE_FOLDERS: [&str; 4] =
    ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
const DEMAND_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
const OTHER_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

pub(super) fn load(package: &Package, programs: &mut Programs) -> Result<Vec<Solution>> {
    let folder = package.folder;
    let Some(root) = folder.find("submissions")? else { return Ok(Vec::new()) };
    let read = |name| folder.find(name)?.map_or(Ok(Yaml::default()), |path| Yaml::read(&path));
    let (described, entry_points) =
        (read("submissions/submissions.yaml")?, read("submissions.json")?);
    let patterns = described.entries().map(|(glob, keys)| Ok((scope(glob, &keys)?, keys)));
    let patterns: Vec<(Scope, Yaml)> = patterns.collect::<Result<_>>()?;

    let mut solutions = Vec::new();
    for entry in folder.entries(&root, |_| false)? {
        let paths = if entry.is_dir() { folder.entries(&entry, |_| false)? } else { vec![entry] };
        for path in paths.into_iter().filter(|path| programs.is_program(path)).collect::<Vec<_>>() {
            let name = text::path(path.strip_prefix(&root).unwrap_or(&path));
            let kind = name.split_once('/').map_or("", |(kind, _)| kind);
            let recipe = programs.add(&path)?;
            let given =
                entry_points.get(&format!("submissions/{name}")).or(entry_points.get(&name));
            recipe.entry = given.get("entry_point").as_text().map(String::from);

            let commented = commented(package, &path, recipe, kind);
            let mut demands = commented.unwrap_or_else(|| by_folder(package, kind));
            let by_default = demands.len();
            for (pattern, keys) in patterns.iter().filter(|(it, _)| it.pattern.is_match(&name)) {
                recipe.language =
                    keys.get("language").text()?.map(String::from).or(recipe.language.take());
                recipe.entry =
                    keys.get("entrypoint").text()?.map(String::from).or(recipe.entry.take());
                // The folder's own name changes its defaults; any other pattern adds to them.
                match demands[..by_default]
                    .first_mut()
                    .filter(|_| pattern.written.trim_end_matches('/') == kind)
                {
                    _ if !DEMAND_KEYS.iter().any(|key| keys.has(key)) => {}
                    Some(default) => {
                        *default = demand(keys, Demand { overall: Vec::new(), ..default.clone() })?
                    }
                    None => demands.push(demand(keys, Demand::default())?),
                }
                for (glob, keys) in keys
                    .entries()
                    .filter(|(key, _)| !DEMAND_KEYS.contains(key) && !OTHER_KEYS.contains(key))
                {
                    if !keys.is_map() {
                        folder.warn(format!("{}: this key is unknown, and ignored", keys.place()));
                        continue;
                    }
                    demands.push(demand(
                        &keys,
                        Demand { scope: Some(scope(glob, &keys)?), ..Demand::default() },
                    )?);
                }
            }
            solutions.push(Solution { path, name, expected: summary(&demands), demands });
        }
    }
    Ok(solutions)
}

fn by_folder(package: &Package, kind: &str) -> Vec<Demand> {
    let is_legacy = package.config.format == Format::KattisLegacy;
    let per_test = |permitted: &[&[Verdict]], required: &[&[Verdict]]| Demand {
        permitted: permitted.concat(),
        required: required.concat(),
        bounds_time: !is_legacy && !permitted.is_empty() && !permitted.contains(&TLE),
        ..Demand::default()
    };
    // problemtools goes by the submission's verdict, and the specification by each test's. Either will do.
    let legacy = |permitted, required: &[Verdict]| Demand {
        overall: required.into(),
        ..per_test(permitted, &[required])
    };
    let accepted = Demand { overall: AC.into(), ..Demand::default() };
    vec![match kind {
        // A legacy problem may ignore its samples.
        "accepted" if is_legacy => {
            let secret = scope("secret", &Yaml::default()).ok();
            return vec![
                Demand { bounds_time: true, ..accepted },
                Demand { scope: secret, ..per_test(&[AC], &[]) },
            ];
        }
        "accepted" => per_test(&[AC], &[]),
        "wrong_answer" if is_legacy => legacy(&[AC, WA], WA),
        "time_limit_exceeded" if is_legacy => legacy(&[AC, WA, TLE], TLE),
        "run_time_error" if is_legacy => legacy(&[], RTE),
        "partially_accepted" if is_legacy => Demand { below_full_score: true, ..accepted },
        "partially_accepted" => Demand { below_full_score: true, ..Demand::default() },
        "wrong_answer" => per_test(&[AC, WA], &[WA]),
        "time_limit_exceeded" => per_test(&[AC, TLE], &[TLE]),
        "run_time_error" => per_test(&[AC, RTE], &[RTE]),
        "rejected" => per_test(&[], &[WA, TLE, RTE]),
        "brute_force" => per_test(&[AC, TLE, RTE], &[TLE, RTE]),
        _ => return Vec::new(),
    }]
}

/// What DOMjudge's `@EXPECTED_RESULTS@` and `@EXPECTED_SCORE@` ask, where they count.
fn commented(package: &Package, path: &Path, recipe: &Recipe, kind: &str) -> Option<Vec<Demand>> {
    let paths = recipe.files.iter().map(|file| file.path.as_path()).chain([path]);
    let sources: Vec<String> =
        paths.take(256).map(|path| programs::start(path).to_uppercase()).collect();
    let after =
        |tag: &str| sources.iter().find_map(|source| source.split_once(tag)?.1.lines().next());
    let verdicts = |word: &str| {
        let word =
            word.trim_start().split(|c: char| !c.is_alphabetic() && !"-_".contains(c)).next();
        match word.unwrap_or_default().replace('_', "-").as_str() {
            "CORRECT" | "ACCEPTED" => AC,
            "WRONG-ANSWER" | "NO-OUTPUT" => WA,
            "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => TLE,
            "RUN-ERROR" | "RUN-TIME-ERROR" => RTE,
            "OUTPUT-LIMIT" => &[Ole],
            "COMPILER-ERROR" => &[Ce],
            _ => {
                package.folder.warn_of(path, "names an unknown result after @EXPECTED_RESULTS@");
                &[]
            }
        }
    };
    let results = after("@EXPECTED_RESULTS@:").filter(|_| !DOMJUDGE_FOLDERS.contains(&kind));
    let overall: Vec<Verdict> =
        results.iter().flat_map(|it| it.split(',')).flat_map(verdicts).copied().collect();
    let score =
        after("@EXPECTED_SCORE@:").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
    let score = score.map(Score::from_points).map(|score| (score, score));
    let mut demands = if overall.is_empty() { by_folder(package, kind) } else { Vec::new() };
    (score.is_some() || !overall.is_empty()).then(|| {
        demands.push(Demand { overall, score, ..Demand::default() });
        demands
    })
}

/// The keys of one entry, laid over a default.
fn demand(keys: &Yaml, mut demand: Demand) -> Result<Demand> {
    let known = [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE)];
    for (key, verdicts) in
        [("permitted", &mut demand.permitted), ("required", &mut demand.required)]
    {
        if keys.has(key) {
            let named = keys
                .get(key)
                .items()
                .iter()
                .map(|it| it.choice(&known))
                .collect::<Result<Vec<_>>>()?;
            *verdicts = named.into_iter().flatten().flatten().copied().collect();
        }
    }
    let bounds = keys
        .get("score")
        .items()
        .iter()
        .map(|it| it.number(-1e9..=1e9))
        .collect::<Result<Vec<_>>>()?;
    let bounds: Vec<Score> = bounds.into_iter().flatten().map(Score::from_points).collect();
    demand.score = bounds.first().copied().zip(bounds.last().copied()).or(demand.score);
    demand.message =
        keys.get("message").text()?.filter(|words| !words.is_empty()).map(String::from);

    let uses = [
        ("true", None),
        ("false", Some(None)),
        ("no", Some(None)),
        ("lower", Some(Some(true))),
        ("upper", Some(Some(false))),
    ];
    let used = keys.get("use_for_time_limit").choice(&uses)?.flatten();
    match used.flatten() {
        Some(true) if demand.permitted.is_empty() => demand.permitted = [AC, WA, RTE].concat(),
        Some(false) if demand.required.is_empty() => demand.required = TLE.into(),
        _ => {}
    }
    let never_times_out = !demand.permitted.is_empty() && !demand.permitted.contains(&Tle);
    demand.bounds_time = used.map_or(never_times_out, |lower| lower == Some(true));
    Ok(demand)
}

/// `*` stays within a name, braces offer a choice, and a folder stands for all that is in it.
fn scope(glob: &str, place: &Yaml) -> Result<Scope> {
    let (mut pattern, mut depth) = (String::new(), 0usize);
    for character in glob.trim_end_matches('/').chars() {
        match character {
            '*' => pattern += "[^/]*",
            '{' => (pattern, depth) = (pattern + "(?:", depth + 1),
            '}' if depth > 0 => (pattern, depth) = (pattern + ")", depth - 1),
            ',' if depth > 0 => pattern += "|",
            ' ' if depth > 0 => {}
            other => pattern += &regex_lite::escape(other.encode_utf8(&mut [0; 4])),
        }
    }
    let pattern = Regex::new(&format!("^{pattern}(?:/|$)")).map_err(|_| {
        place.error("this is no pattern").remedy("close its braces, or simplify it")
    })?;
    Ok(Scope { written: text::clip(glob.as_bytes(), 100), pattern })
}

fn summary(demands: &[Demand]) -> Option<Expected> {
    let sole = |verdicts: &[Verdict]| {
        [AC, WA, TLE, RTE].into_iter().find(|it| *it == verdicts).map(|it| it[0])
    };
    let of_demand = |demand: &Demand| match demand {
        Demand { below_full_score: true, .. } => Some(Expected::Partial),
        Demand { scope: Some(_), required, .. } => {
            sole(required).filter(|it| *it != Ac).map(Expected::Verdict)
        }
        Demand { permitted, .. } if permitted == AC => Some(Expected::Verdict(Ac)),
        Demand { overall, required, .. } => {
            sole(overall).or(sole(required).filter(|it| *it != Ac)).map(Expected::Verdict)
        }
    };
    demands.first()?;
    Some(demands.iter().find_map(of_demand).unwrap_or(Expected::Mixed))
}

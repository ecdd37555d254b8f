//! The example submissions, and what their folders, `submissions.yaml` and their own comments expect.

use std::path::Path;

use judge_core::error::Result;
use judge_core::problem::{Expectation, Expected, Format, ProgramConfig, Solution, TestPattern};
use judge_core::text;
use judge_core::units::Score;
use judge_core::verdict::Verdict;
use judge_core::verdict::Verdict::{Ac, Ce, Mle, Ole, Rte, Tle, Wa};
use regex_lite::Regex;

use super::package::Package;
use super::programs;
use super::programs::Programs;
use crate::limits::MAX_POINTS;
use crate::yaml::Yaml;

// The format has four verdicts. Its tools report exceeded memory as a crash, and exceeded output as
// any of the three failures.
const AC: &[Verdict] = &[Ac];
const WA: &[Verdict] = &[Wa, Ole];
const TLE: &[Verdict] = &[Tle, Ole];
const RTE: &[Verdict] = &[Rte, Mle, Ole];
const DOMJUDGE_FOLDERS: [&str; 4] =
    ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
const EXPECTATION_KEYS: [&str; 5] =
    ["permitted", "required", "score", "message", "use_for_time_limit"];
const OTHER_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

pub(super) fn load(package: &Package, programs: &mut Programs) -> Result<Vec<Solution>> {
    let folder = package.folder;
    let Some(root) = folder.find("submissions")? else { return Ok(Vec::new()) };
    let read = |name| folder.find(name)?.map_or(Ok(Yaml::default()), |path| Yaml::read(&path));
    let (submissions_yaml, entry_points) =
        (read("submissions/submissions.yaml")?, read("submissions.json")?);
    let patterns =
        submissions_yaml.entries().map(|(glob, keys)| Ok((parse_glob(glob, &keys)?, keys)));
    let patterns: Vec<(TestPattern, Yaml)> = patterns.collect::<Result<_>>()?;

    let mut solutions = Vec::new();
    for entry in folder.entries(&root, |_| false)? {
        let paths = if entry.is_dir() { folder.entries(&entry, |_| false)? } else { vec![entry] };
        for path in paths.into_iter().filter(|path| programs.is_program(path)).collect::<Vec<_>>() {
            let name = text::path(path.strip_prefix(&root).unwrap_or(&path));
            let kind = name.split_once('/').map_or(String::new(), |(kind, _)| kind.to_lowercase());
            let kind = kind.as_str();
            let tags = Tags::read(&path, programs.add(&path)?);
            if tags.expect_refusal() && !DOMJUDGE_FOLDERS.contains(&kind) {
                let name = folder.list([&path]);
                folder.note(format!("skipped what expects DOMjudge to refuse its upload: {name}"));
                programs.remove(&path);
                continue;
            }
            if tags.results.is_some() {
                programs.fall_back_to_first_source(&path);
            }
            let program_config = programs.add(&path)?;
            // DOMjudge ends a folder's name with a slash.
            let entry_point = (entry_points.get(&format!("submissions/{name}/")))
                .or(entry_points.get(&format!("submissions/{name}")))
                .or(entry_points.get(&name));
            program_config.entry = entry_point.get("entry_point").as_text().map(String::from);

            let from_comments = comment_expectations(package, &path, &tags, kind);
            let mut expectations =
                from_comments.unwrap_or_else(|| folder_expectations(package, kind));
            let default_count = expectations.len();
            for (pattern, keys) in patterns.iter().filter(|(it, _)| it.pattern.is_match(&name)) {
                let language = keys.get("language").text()?.map(|code| programs.language_id(code));
                let program_config = programs.add(&path)?;
                program_config.language = language.or(program_config.language.take());
                program_config.entry = keys
                    .get("entrypoint")
                    .text()?
                    .map(String::from)
                    .or(program_config.entry.take());
                // A pattern that is just the folder's name overrides the folder's default
                // expectation. Any other pattern adds one.
                match expectations[..default_count]
                    .first_mut()
                    .filter(|_| pattern.text.trim_end_matches('/').eq_ignore_ascii_case(kind))
                {
                    _ if !EXPECTATION_KEYS.iter().any(|key| keys.has(key)) => {}
                    Some(default) => {
                        *default = parse_expectation(
                            keys,
                            Expectation { overall: Vec::new(), ..default.clone() },
                        )?
                    }
                    None => expectations.push(parse_expectation(keys, Expectation::default())?),
                }
                for (glob, keys) in keys
                    .entries()
                    .filter(|(key, _)| !EXPECTATION_KEYS.contains(key) && !OTHER_KEYS.contains(key))
                {
                    if !keys.is_map() {
                        folder
                            .warn(format!("{}: this key is unknown, and ignored", keys.location()));
                        continue;
                    }
                    expectations.push(parse_expectation(
                        &keys,
                        Expectation {
                            scope: Some(parse_glob(glob, &keys)?),
                            ..Expectation::default()
                        },
                    )?);
                }
            }
            solutions.push(Solution {
                path,
                name,
                expected: summarize(&expectations),
                expectations,
            });
        }
    }
    Ok(solutions)
}

fn folder_expectations(package: &Package, kind: &str) -> Vec<Expectation> {
    let is_legacy = package.config.format == Format::KattisLegacy;
    let per_test = |permitted: &[&[Verdict]], required: &[&[Verdict]]| Expectation {
        permitted: permitted.concat(),
        required: required.concat(),
        affects_time_limit: !is_legacy && !permitted.is_empty() && !permitted.contains(&TLE),
        ..Expectation::default()
    };
    // problemtools checks the overall verdict, and the specification each test's. Meeting either is
    // enough.
    let legacy = |permitted, required: &[Verdict]| Expectation {
        overall: required.into(),
        ..per_test(permitted, &[required])
    };
    let overall =
        |verdicts: &[Verdict]| Expectation { overall: verdicts.into(), ..Expectation::default() };
    let accepted = overall(AC);
    vec![match kind {
        // A legacy problem may ignore its samples.
        "accepted" if is_legacy => {
            let secret = parse_glob("secret", &Yaml::default()).ok();
            return vec![
                Expectation { affects_time_limit: true, ..accepted },
                Expectation { scope: secret, ..per_test(&[AC], &[]) },
            ];
        }
        "accepted" => per_test(&[AC], &[]),
        "wrong_answer" if is_legacy => legacy(&[AC, WA], WA),
        "time_limit_exceeded" if is_legacy => legacy(&[AC, WA, TLE], TLE),
        "run_time_error" if is_legacy => legacy(&[], RTE),
        "partially_accepted" if is_legacy => Expectation { below_full_score: true, ..accepted },
        "partially_accepted" => Expectation { below_full_score: true, ..Expectation::default() },
        "wrong_answer" => per_test(&[AC, WA], &[WA]),
        "time_limit_exceeded" => per_test(&[AC, TLE], &[TLE]),
        "run_time_error" => per_test(&[AC, RTE], &[RTE]),
        "rejected" => per_test(&[], &[WA, TLE, RTE]),
        "brute_force" => per_test(&[AC, TLE, RTE], &[TLE, RTE]),
        // DOMjudge's own.
        "compiler_error" => overall(&[Ce]),
        "no_output" => overall(WA),
        "output_limit" => overall(&[Ole]),
        _ => return Vec::new(),
    }]
}

/// What follows DOMjudge's tags in a submission's comments, in capitals.
struct Tags {
    results: Option<String>,
    score: Option<String>,
}

impl Tags {
    fn read(path: &Path, program_config: &ProgramConfig) -> Self {
        let paths = program_config.files.iter().map(|file| file.path.as_path()).chain([path]);
        let sources: Vec<String> =
            paths.take(256).map(|path| programs::read_head(path).to_uppercase()).collect();
        let after = |tag: &str| {
            let line = sources.iter().find_map(|source| source.split_once(tag)?.1.lines().next());
            line.map(String::from)
        };
        Self { results: after("@EXPECTED_RESULTS@:"), score: after("@EXPECTED_SCORE@:") }
    }

    /// Such as `NONE-SUBMIT-FAILS`: the claim is that there is no judging.
    fn expect_refusal(&self) -> bool {
        let is_none = |result: &str| result.trim_start().starts_with("NONE-");
        self.results.as_ref().is_some_and(|results| results.split(',').all(is_none))
    }
}

/// The expected results are ignored in the four standard folders.
fn comment_expectations(
    package: &Package,
    path: &Path,
    tags: &Tags,
    kind: &str,
) -> Option<Vec<Expectation>> {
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
            "CHECK-MANUALLY" => &[],
            _ => {
                package.folder.warn_about(path, "names an unknown result after @EXPECTED_RESULTS@");
                &[]
            }
        }
    };
    let claimed_score = tags.score.as_deref();
    let score = claimed_score.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
    // The second tag is also an older name of the first.
    let results = (tags.results.as_deref())
        .or(claimed_score.filter(|_| score.is_none()))
        .filter(|_| !DOMJUDGE_FOLDERS.contains(&kind));
    let overall: Vec<Verdict> =
        results.iter().flat_map(|it| it.split(',')).flat_map(verdicts).copied().collect();
    let score = score.map(Score::from_points).map(|score| (score, score));
    let mut expectations =
        if overall.is_empty() { folder_expectations(package, kind) } else { Vec::new() };
    (score.is_some() || !overall.is_empty()).then(|| {
        expectations.push(Expectation { overall, score, ..Expectation::default() });
        expectations
    })
}

/// Overrides `expectation` with the keys of one entry of `submissions.yaml`.
fn parse_expectation(keys: &Yaml, mut expectation: Expectation) -> Result<Expectation> {
    let known = [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE)];
    for (key, verdicts) in
        [("permitted", &mut expectation.permitted), ("required", &mut expectation.required)]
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
        .map(|it| it.number(-MAX_POINTS..=MAX_POINTS))
        .collect::<Result<Vec<_>>>()?;
    let bounds: Vec<Score> = bounds.into_iter().flatten().map(Score::from_points).collect();
    expectation.score = bounds.first().copied().zip(bounds.last().copied()).or(expectation.score);
    expectation.message =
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
        Some(true) if expectation.permitted.is_empty() => {
            expectation.permitted = [AC, WA, RTE].concat()
        }
        Some(false) if expectation.required.is_empty() => expectation.required = TLE.into(),
        _ => {}
    }
    let never_times_out =
        !expectation.permitted.is_empty() && !expectation.permitted.contains(&Tle);
    expectation.affects_time_limit = used.map_or(never_times_out, |lower| lower == Some(true));
    Ok(expectation)
}

/// `*` does not match `/`, `{a,b}` matches either, and a folder matches everything in it.
fn parse_glob(glob: &str, value: &Yaml) -> Result<TestPattern> {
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
        value.error("this is no pattern").remedy("close its braces, or simplify it")
    })?;
    Ok(TestPattern { text: text::clip(glob.as_bytes(), 100), pattern })
}

fn summarize(expectations: &[Expectation]) -> Option<Expected> {
    let single_verdict = |verdicts: &[Verdict]| {
        [AC, WA, TLE, RTE].into_iter().find(|it| *it == verdicts).map(|it| it[0])
    };
    let summarize_one = |expectation: &Expectation| match expectation {
        Expectation { below_full_score: true, .. } => Some(Expected::Partial),
        Expectation { scope: Some(_), required, .. } => {
            single_verdict(required).filter(|it| *it != Ac).map(Expected::Verdict)
        }
        Expectation { permitted, .. } if permitted == AC => Some(Expected::Verdict(Ac)),
        Expectation { overall, required, .. } => single_verdict(overall)
            .or(single_verdict(required).filter(|it| *it != Ac))
            .map(Expected::Verdict),
    };
    expectations.first()?;
    Some(expectations.iter().find_map(summarize_one).unwrap_or(Expected::Mixed))
}

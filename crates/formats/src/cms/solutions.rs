//! The solutions in `sol/`, and what their `@check-` comments expect of them.

use std::path::{Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::language::Languages;
use judge_core::problem::{Expectation, Expected, Grader, Group, Solution, TestPattern};
use judge_core::units::{MIB, Score};
use judge_core::verdict::Verdict;
use judge_core::verdict::Verdict::{Ac, Mle, Ole, Rte, Tle, Wa};
use judge_core::{error, text};
use regex_lite::Regex;

use super::programs::{self, Programs};
use crate::data_files;
use crate::folder::Folder;

const OFFICIAL: [&str; 2] = ["solution", "soluzione"];
const NOT_SOLUTIONS: [&str; 3] = ["grader", "stub", "template"];
const MAX_SOURCE_BYTES: u64 = 16 * MIB;
const MAX_PATTERNS: usize = 2000;
const MAX_PATTERN_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Check {
    Accepted,
    PartialScore,
    /// Some test gets one of these.
    Fails(&'static [Verdict]),
}

const CHECKS: [(&str, Check); 8] = [
    ("accepted", Check::Accepted),
    ("partial-score", Check::PartialScore),
    ("wrong-answer", Check::Fails(&[Wa])),
    ("time-limit-exceeded", Check::Fails(&[Tle])),
    ("wall-time-limit-exceeded", Check::Fails(&[Tle])),
    ("memory-limit-exceeded", Check::Fails(&[Mle])),
    ("runtime-error", Check::Fails(&[Rte])),
    ("zero", Check::Fails(&[Wa, Tle, Mle, Rte, Ole])),
];

/// The official solutions must be accepted. The others have no expectations yet.
pub fn find(folder: &Folder, languages: &Languages) -> Result<Vec<Solution>> {
    let Some(parent) = folder.find("sol")? else { return Ok(Vec::new()) };
    let is_solution = |path: &PathBuf| {
        let is_official_script = programs::has_stem(path, &OFFICIAL) && path.extension().is_none();
        path.is_file()
            && (data_files::may_be_program(path, languages)
                || is_official_script && is_script(path))
            && !programs::has_stem(path, &NOT_SOLUTIONS)
            && !programs::is_pascal_library(path)
    };
    let solution = |path: PathBuf| Solution {
        name: text::path(path.file_name().unwrap_or_default().as_ref()),
        expected: programs::has_stem(&path, &OFFICIAL).then_some(Expected::Verdict(Ac)),
        path: folder.follow_text_link(path),
        expectations: Vec::new(),
    };
    Ok(folder.entries(&parent, |_| false)?.into_iter().filter(is_solution).map(solution).collect())
}

fn is_script(path: &Path) -> bool {
    error::read_limited(path, MIB).is_ok_and(|bytes| bytes.starts_with(b"#!"))
}

/// An official solution that can run here, and in C++ if there is a choice.
pub fn reference(
    solutions: &[Solution],
    grader: Option<&Grader>,
    programs: &mut Programs,
) -> Option<PathBuf> {
    let mut official = Vec::from_iter(solutions.iter().filter(|it| it.expected.is_some()));
    official.sort_by_key(|solution| {
        let language = programs.language(&solution.path);
        let can_run = language.is_some_and(|language| {
            language.is_on_path() && grader.is_none_or(|it| it.files.contains_key(&language.id))
        });
        (!can_run, language.is_none_or(|language| language.id != "cpp"))
    });
    let chosen = official.iter().find(|solution| programs.add(&solution.path));
    // One that cannot run is named in the error, if an answer is ever needed.
    chosen.or(official.first()).map(|solution| solution.path.clone())
}

pub fn with_checks(
    mut solutions: Vec<Solution>,
    groups: &[Group],
    programs: &mut Programs,
) -> Result<Vec<Solution>> {
    for solution in &mut solutions {
        programs.add_source(&solution.path);
        let Ok(source) = error::read_limited(&solution.path, MAX_SOURCE_BYTES) else { continue };
        let source = String::from_utf8_lossy(&text::strip_bom(source)).into_owned();
        let checks = read_checks(&solution.path, &source, groups, programs.folder)?;
        if checks.is_empty() {
            continue;
        }
        let is_accepted = (0..groups.len()).all(|group| checks.contains(&(group, Check::Accepted)));
        let official = solution
            .expected
            .map(|_| Expectation { permitted: vec![Ac], ..Expectation::default() });
        solution.expected = solution.expected.or(Some(if is_accepted {
            Expected::Verdict(Ac)
        } else {
            Expected::Mixed
        }));
        let expectations = checks.iter().map(|&(group, check)| expectation(&groups[group], check));
        solution.expectations = expectations.chain(official).collect();
    }
    Ok(solutions)
}

/// Each check, with the group that it is for.
fn read_checks(
    path: &Path,
    source: &str,
    groups: &[Group],
    folder: &Folder,
) -> Result<Vec<(usize, Check)>> {
    let (mut checks, mut pattern_count) = (Vec::new(), 0);
    for (line, number) in source.lines().zip(1_usize..) {
        let Some((_, rest)) = line.split_once("@check-") else { continue };
        let place = format!("{}:{number}", text::path(path));
        let known = rest.split_once(':').and_then(|(name, patterns)| {
            Some((CHECKS.iter().find(|(known, _)| *known == name)?.1, patterns))
        });
        let Some((check, patterns)) = known else {
            folder.warn(format!(
                "{place}: this check is ignored; write `@check-RESULT: SUBTASKS`, with one of: {}",
                CHECKS.map(|(name, _)| name).join(", ")
            ));
            continue;
        };
        let ends_comment = |word: &&str| ["*/", "*)", "}", "-}"].contains(word);
        for pattern in patterns.split_whitespace().take_while(|word| !ends_comment(word)) {
            pattern_count += 1;
            if pattern_count > MAX_PATTERNS || pattern.len() > MAX_PATTERN_BYTES {
                return Err(Error::input(format!("{place}: the checks are too long")).remedy(
                    format!("use up to {MAX_PATTERNS} names, of {MAX_PATTERN_BYTES} bytes each"),
                ));
            }
            let wildcards = regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
            let wildcards = Regex::new(&format!("^{wildcards}$"));
            let is_named = |group: &usize| {
                wildcards.as_ref().is_ok_and(|it| it.is_match(&groups[*group].name))
            };
            let named = Vec::from_iter((0..groups.len()).filter(is_named));
            if named.is_empty() {
                folder.warn(format!(
                    "{place}: `{}` matches no subtask; they are: {}",
                    text::clip(pattern.as_bytes(), 60),
                    text::list_first(groups.iter().map(|group| &group.name), 10, 60)
                ));
            }
            for group in named {
                if !checks.contains(&(group, check)) {
                    checks.push((group, check));
                }
            }
        }
    }
    Ok(checks)
}

fn expectation(group: &Group, check: Check) -> Expectation {
    let pattern = Regex::new(&format!("^{}(/|$)", regex_lite::escape(&group.name)));
    let scope = pattern.ok().map(|pattern| TestPattern { text: group.name.clone(), pattern });
    // A scope called `secret` stands for the whole score.
    let points = group.points.filter(|points| *points > Score::ZERO && group.name != "secret");
    let less = |points: Score| Score::from_points(points.points() - Score::STEP);
    let (permitted, required, score) = match check {
        Check::Accepted => (vec![Ac], Vec::new(), points.map(|all| (all, all))),
        Check::PartialScore => {
            (vec![Ac], Vec::new(), points.map(|all| (Score::from_points(Score::STEP), less(all))))
        }
        Check::Fails(verdicts) => (Vec::new(), verdicts.into(), None),
    };
    Expectation { scope, permitted, required, score, ..Expectation::default() }
}

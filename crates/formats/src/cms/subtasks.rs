//! Score types: which tests each subtask has, and how they earn its points.

use std::collections::{BTreeSet, HashSet};

use judge_core::error::{Error, Result};
use judge_core::problem::{MAX_TESTS, SubtaskScoring};
use judge_core::text;
use judge_core::units::Score;
use regex_lite::RegexBuilder;

use super::config::{TaskConfig, whole_number};
use super::test_list::TestList;
use crate::data_files::{DEFAULT_GROUP, safe_name};
use crate::folder::{Folder, unsupported};
use crate::limits::{MAX_GROUPS, MAX_POINTS};
use crate::yaml::Yaml;

const MAX_PATTERN_BYTES: usize = 1 << 20;

pub struct Subtask {
    /// Unique, and safe as a folder's name.
    pub name: String,
    pub points: f64,
    pub scoring: SubtaskScoring,
    /// The numbers of its tests. Never empty. Several subtasks may have one test.
    pub cases: Vec<usize>,
    /// Its place in the list of tests, if that declares it.
    pub listed: Option<usize>,
}

/// CMS's name for a test.
pub fn codename(number: usize) -> String {
    format!("{number:03}")
}

pub fn resolve(list: &TestList, config: &TaskConfig, folder: &Folder) -> Result<Vec<Subtask>> {
    let parameters = config.yaml.get("score_type_parameters");
    let whole = |points, scoring| Subtask {
        name: DEFAULT_GROUP.into(),
        points,
        scoring,
        cases: (0..list.cases.len()).collect(),
        listed: None,
    };
    let scoring = if config.overrides_subtasks() || parameters.is_null() {
        score_type(&config.yaml.get("score_type"))?
    } else {
        folder.warn(format!(
            "{}: this is ignored, as in CMS, unless score_type and n_input are set too",
            parameters.location()
        ));
        None
    };
    let mut subtasks = match scoring {
        Some(SubtaskScoring::Each) if config.overrides_subtasks() => {
            let each = parameters.number(0.0..=MAX_POINTS / MAX_TESTS as f64)?.unwrap_or_default();
            vec![whole(each * list.cases.len() as f64, SubtaskScoring::Each)]
        }
        Some(scoring) if config.overrides_subtasks() => {
            from_parameters(&parameters, scoring, list)?
        }
        _ if list.subtasks.is_empty() => {
            let total = config.yaml.get("total_value").number(0.0..=MAX_POINTS)?;
            vec![whole(total.unwrap_or(100.0), scoring.unwrap_or(SubtaskScoring::Each))]
        }
        _ => from_list(
            list,
            scoring.unwrap_or_else(|| default_scoring(list, config, folder)),
            folder,
        )?,
    };
    let mut names = HashSet::new();
    for subtask in &mut subtasks {
        while !names.insert(subtask.name.clone()) {
            subtask.name.push('_');
        }
    }
    Ok(subtasks)
}

fn score_type(value: &Yaml) -> Result<Option<SubtaskScoring>> {
    if value.as_text() == Some("GroupThreshold") {
        return Err(unsupported(&value.location(), "the score type GroupThreshold"));
    }
    value.choice(&[
        ("Sum", SubtaskScoring::Each),
        ("GroupMin", SubtaskScoring::All),
        ("GroupMul", SubtaskScoring::Product),
        ("sum", SubtaskScoring::Each),
        ("min", SubtaskScoring::All),
    ])
}

fn default_scoring(list: &TestList, config: &TaskConfig, folder: &Folder) -> SubtaskScoring {
    match list.subtasks.len() {
        1 if config.is_original => return SubtaskScoring::Each,
        1 if list.cases.len() > 1 => folder.note(
            "the only subtask is all or nothing, as in CMS; for task-maker's share for each test, set `score_type: sum`".into(),
        ),
        _ => {}
    }
    SubtaskScoring::All
}

fn subtask_name(index: usize, name: Option<&String>) -> String {
    let name = name.map(|name| safe_name(name.as_ref()).replace(['/', '\\'], "_"));
    name.filter(|name| !name.starts_with('.')).unwrap_or(format!("subtask{index}"))
}

fn too_many_tests(error: Error) -> Error {
    error.remedy(format!(
        "a task may have {MAX_TESTS} tests, counted once for each of their subtasks"
    ))
}

/// A subtask has the tests of those that it depends on, which may come later or depend on it.
fn from_list(list: &TestList, scoring: SubtaskScoring, folder: &Folder) -> Result<Vec<Subtask>> {
    let listed = &list.subtasks;
    let mut own_cases = vec![Vec::new(); listed.len()];
    for (number, case) in list.cases.iter().enumerate() {
        case.subtask.into_iter().for_each(|subtask| own_cases[subtask].push(number));
    }
    let mut dependencies = vec![BTreeSet::new(); listed.len()];
    for (subtask, direct) in listed.iter().zip(&mut dependencies) {
        for &(line, name) in &subtask.dependencies {
            if name == "*" {
                direct.extend(0..listed.len());
                break;
            }
            let found = listed.iter().position(|other| other.name.as_deref() == Some(name));
            direct.insert(found.ok_or_else(|| {
                line.error(&format!("there is no subtask called `{name}`"))
                    .remedy("use a name that a subtask has, or * for all")
            })?);
        }
    }

    let (mut subtasks, mut total) = (Vec::new(), 0);
    for (index, subtask) in listed.iter().enumerate() {
        let (mut reached, mut pending) = (vec![false; listed.len()], vec![index]);
        reached[index] = true;
        while let Some(next) = pending.pop() {
            let direct = dependencies[next].iter().copied();
            pending.extend(direct.filter(|&other| !std::mem::replace(&mut reached[other], true)));
        }
        let reached = own_cases.iter().zip(reached).filter(|(_, is_reached)| *is_reached);
        let cases = Vec::from_iter(reached.flat_map(|(cases, _)| cases).copied());
        total += cases.len();
        if cases.is_empty() {
            return Err(subtask
                .line
                .error("this subtask has no tests")
                .remedy("add one, or remove the subtask"));
        }
        if total > MAX_TESTS {
            return Err(too_many_tests(subtask.line.error("there are too many tests")));
        }
        let name = subtask_name(index, subtask.name.as_ref());
        subtasks.push(Subtask {
            name,
            points: subtask.points,
            scoring,
            cases,
            listed: Some(index),
        });
    }
    let points: Score = listed.iter().map(|subtask| Score::from_points(subtask.points)).sum();
    if let Some(first) = listed.first().filter(|_| points != Score::HUNDRED) {
        folder.warn(format!(
            "{}: the subtasks have {points} points in all, and CMS imports only a total of 100",
            first.line.location()
        ));
    }
    Ok(subtasks)
}

/// Each item is `[points, tests]`, or has those as `max_score` and `testcases`.
fn from_parameters(
    parameters: &Yaml,
    scoring: SubtaskScoring,
    list: &TestList,
) -> Result<Vec<Subtask>> {
    const FORM: &str = "write [[POINTS, TESTS], ...], where TESTS is a count, a regular expression or a list of names";
    let items = parameters.items();
    if !parameters.is_list() || !(1..=MAX_GROUPS).contains(&items.len()) {
        return Err(parameters.error(&format!("expected 1 to {MAX_GROUPS} subtasks")).remedy(FORM));
    }
    let split = |item: &Yaml| {
        let (points, tests) = match &item.items()[..] {
            _ if item.is_map() => (item.get("max_score"), item.get("testcases")),
            [points, tests, ..] => (points.clone(), tests.clone()),
            _ => Default::default(),
        };
        let points = points.number(0.0..=MAX_POINTS)?.filter(|_| !tests.is_null());
        Ok((points.ok_or_else(|| item.error("expected points and tests").remedy(FORM))?, tests))
    };
    let items = items.iter().map(split).collect::<Result<Vec<_>>>()?;
    // Scalars reach us as text, so a pattern such as "007" is told from a count by its zero.
    let is_count = |tests: &Yaml| {
        tests.as_text().is_some_and(|it| it.parse::<usize>().is_ok() && !it.starts_with('0'))
    };
    let are_counts = items.iter().all(|(_, tests)| is_count(tests));
    let mut names = Vec::from_iter((0..list.cases.len()).map(|number| (codename(number), number)));
    names.sort();

    let (mut subtasks, mut total) = (Vec::new(), 0);
    let mut is_scored = vec![false; names.len()];
    for (index, (points, tests)) in items.iter().enumerate() {
        let cases = if are_counts {
            let count = whole_number(tests, 1, MAX_TESTS)?.unwrap_or_default();
            let taken = names.get(total..total + count).ok_or_else(|| {
                tests
                    .error(&format!("there are only {}", text::count(names.len(), "test")))
                    .remedy("make the subtasks' counts add up to n_input")
            })?;
            taken.iter().map(|(_, number)| *number).collect()
        } else {
            select(tests, &names)?
        };
        total += cases.len();
        if total > MAX_TESTS {
            return Err(too_many_tests(tests.error("there are too many tests")));
        }
        cases.iter().for_each(|&number| is_scored[number] = true);
        let listed = (list.subtasks.len() == items.len()).then_some(index);
        let name = subtask_name(index, listed.and_then(|it| list.subtasks[it].name.as_ref()));
        subtasks.push(Subtask { name, points: *points, scoring, cases, listed });
    }
    let cases = Vec::from_iter((0..names.len()).filter(|&number| !is_scored[number]));
    if !cases.is_empty() {
        subtasks.push(Subtask {
            name: "unscored".into(),
            points: 0.0,
            scoring,
            cases,
            listed: None,
        });
    }
    Ok(subtasks)
}

/// The tests that a list names, or whose names start with a match of a regular expression.
fn select(tests: &Yaml, names: &[(String, usize)]) -> Result<Vec<usize>> {
    let remedy = "name tests by their numbers, in three digits: 000, 001 and so on";
    let mut cases = BTreeSet::new();
    if let Some(pattern) = tests.as_text() {
        let pattern =
            RegexBuilder::new(&format!("^(?:{pattern})")).size_limit(MAX_PATTERN_BYTES).build();
        let pattern = pattern.map_err(|cause| {
            tests.error(&cause.to_string()).remedy("write a regular expression without look-around")
        })?;
        cases.extend(names.iter().filter(|(name, _)| pattern.is_match(name)).map(|(_, it)| *it));
    } else {
        for item in tests.items() {
            let name = item.text()?.unwrap_or_default();
            let number = name.parse().ok().filter(|number| *number < names.len());
            cases.insert(
                number.ok_or_else(|| {
                    item.error(&format!("there is no test `{name}`")).remedy(remedy)
                })?,
            );
        }
    }
    if cases.is_empty() {
        return Err(tests.error("this matches no test").remedy(remedy));
    }
    Ok(cases.into_iter().collect())
}

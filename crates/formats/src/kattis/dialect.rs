//! Choosing between Kattis's and DOMjudge's reading of the legacy scoring keys, which give the same
//! package different scores.

use judge_core::error::Result;
use judge_core::problem::{Expected, Solution};
use judge_core::units::Score;
use judge_core::verdict::Verdict;

use super::data::{DataFolder, DataItem};
use super::package::Package;
use super::programs::Programs;
use super::rules;
use super::rules::LegacyScoring;
use super::settings::Settings;
use crate::context::Dialect;

/// The parts of a package that say what its scores should be.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    pub data: &'a DataFolder,
    pub settings: &'a Settings,
    pub solutions: &'a [Solution],
}

/// What a folder is worth under one dialect.
struct Reading {
    /// Absent where the score has no bound.
    max_score: Option<Score>,
    /// It, or a folder in it, can earn more than its `range` allows.
    exceeds_range: bool,
}

/// Says which dialect it chose, unless the user did or the package can be read only one way.
pub fn choose(
    package: &Package,
    claims: Claims,
    programs: &mut Programs,
    requested: Option<Dialect>,
) -> Result<Dialect> {
    if !package.config.is_scoring || rules::is_aggregated(package, claims.data) {
        if requested.is_some() {
            package.folder.note(
                "--dialect has no effect: the package does not score by the legacy rules".into(),
            );
        }
        return Ok(Dialect::Kattis);
    }
    if let Some(dialect) = requested {
        return Ok(dialect);
    }
    let Some((dialect, reason)) = infer(package, claims, programs)? else {
        return Ok(Dialect::Kattis);
    };
    let (name, other) = match dialect {
        Dialect::Kattis => ("Kattis", "domjudge"),
        Dialect::Domjudge => ("DOMjudge", "kattis"),
    };
    package
        .folder
        .note(format!("scored as on {name}, since {reason}; --dialect {other} changes that"));
    Ok(dialect)
}

/// The dialect that the strongest claim fits, and the reason. `None` if only Kattis can be meant.
fn infer(
    package: &Package,
    claims: Claims,
    programs: &mut Programs,
) -> Result<Option<(Dialect, String)>> {
    let Claims { data, settings, solutions } = claims;
    let has_grader = |folder: &DataFolder| folder.config.get("grading").as_text() == Some("custom");
    if package.config.min_objective.is_some() || data.any_folder(&has_grader) {
        return Ok(None);
    }
    let mut read = |dialect| Reader { package, dialect, programs }.read(data, settings, true);
    let (kattis, domjudge) = (read(Dialect::Kattis)?, read(Dialect::Domjudge)?);
    let full_score = solutions.iter().filter(|it| it.must_pass()).filter_map(expected_score).max();
    let fits = |reading: &Reading| full_score.is_some() && reading.max_score == full_score;
    if let Some(score) = full_score.filter(|_| fits(&kattis) != fits(&domjudge)) {
        let dialect = if fits(&kattis) { Dialect::Kattis } else { Dialect::Domjudge };
        return Ok(Some((dialect, format!("an accepted solution expects {score} points"))));
    }
    if uses_what_domjudge_lacks(package, data) || domjudge.max_score == Some(Score::ZERO) {
        return Ok(None);
    }
    let keeps_points = |solution: &&Solution| {
        let is_rejected =
            matches!(solution.expected, Some(Expected::Verdict(it)) if it != Verdict::Ac);
        is_rejected && expected_score(solution).is_some_and(|score| score > Score::ZERO)
    };
    let (dialect, reason) = if solutions.iter().any(|solution| keeps_points(&solution)) {
        (Dialect::Domjudge, "a rejected solution expects points")
    } else if kattis.exceeds_range != domjudge.exceeds_range {
        let dialect = if kattis.exceeds_range { Dialect::Domjudge } else { Dialect::Kattis };
        (dialect, "only then do its scores stay within `range`")
    } else if package.checker_writes_score {
        (Dialect::Domjudge, "its validator writes score.txt without `validation: custom score`")
    } else if package.config.ini.is_map() {
        (Dialect::Domjudge, "it has a domjudge-problem.ini")
    } else {
        (Dialect::Kattis, "nothing in it points to DOMjudge")
    };
    Ok(Some((dialect, reason.into())))
}

/// The least that the solution expects for all tests together.
fn expected_score(solution: &Solution) -> Option<Score> {
    let overall = solution.expectations.iter().filter(|it| it.scope.is_none());
    overall.filter_map(|expectation| Some(expectation.score?.0)).max()
}

fn uses_what_domjudge_lacks(package: &Package, data: &DataFolder) -> bool {
    let tolerates_failure = |folder: &DataFolder| {
        let flags = folder.config.get("grader_flags").words().unwrap_or_default();
        flags
            .iter()
            .any(|flag| ["always_accept", "accept_if_any_accepted"].contains(&flag.as_str()))
    };
    // Kattis passes `accept_score` down to the folders below.
    let passes_score_down =
        |folder: &DataFolder| folder.config.has("accept_score") && !folder.has_own_cases();
    package.config.validation_has("score")
        || data.any_folder(&|folder| tolerates_failure(folder) || passes_score_down(folder))
}

struct Reader<'r, 'p> {
    package: &'r Package<'r>,
    dialect: Dialect,
    programs: &'r mut Programs<'p>,
}

impl Reader<'_, '_> {
    fn read(&mut self, folder: &DataFolder, settings: &Settings, is_root: bool) -> Result<Reading> {
        let package = self.package;
        let scoring =
            LegacyScoring::read(package, self.dialect, folder, settings, self.programs, is_root)?;
        let (mut parts, mut exceeds_range) = (Vec::new(), false);
        let is_judged = |name: &str| !is_root || ["sample", "secret"].contains(&name);
        for entry in folder.entries.iter().filter(|entry| is_judged(entry.name())) {
            match entry {
                DataItem::Case(_) => parts.push(scoring.max_test_score()),
                DataItem::Folder(inner) if inner.cases().is_empty() => {}
                DataItem::Folder(inner) => {
                    let settings = settings.overlay(package, &inner.config)?;
                    let reading = self.read(inner, &settings, false)?;
                    exceeds_range |= reading.exceeds_range;
                    parts.push(reading.max_score.map(Score::points));
                }
            }
        }
        let reachable = scoring.reachable_score(&parts);
        exceeds_range |= reachable.zip(scoring.range_max).is_some_and(|(score, max)| score > max);
        Ok(Reading { max_score: reachable.or(scoring.range_max), exceeds_range })
    }
}

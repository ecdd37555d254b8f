//! The jury's own solutions, and whether they do what the package says.

use super::{Judgement, TestResult};
use crate::error::Result;
use crate::language::Languages;
use crate::problem::{Demand, Expected, Problem, Solution};
use crate::program::{Engine, Source};
use crate::text;
use crate::units::Score;
use crate::verdict::Verdict;

pub fn solution_source(
    problem: &Problem,
    solution: &Solution,
    languages: &Languages,
) -> Result<Source> {
    let source = Source::of_package(problem, &solution.path, solution.name.clone(), languages)?;
    Ok(source.with_usual_runtime(problem, languages))
}

/// Why the solution cannot be run on this machine, if it cannot.
pub fn skip_reason(engine: &Engine, problem: &Problem, solution: &Solution) -> Option<String> {
    let source = solution_source(problem, solution, &engine.languages);
    source.and_then(|source| engine.toolchain(&source.language)).err().map(|error| error.message)
}

/// What was expected, as the end of "it should ...", if the judgement on all tests falls short of it.
pub fn disagreement(
    problem: &Problem,
    solution: &Solution,
    judgement: &Judgement,
) -> Option<String> {
    if !solution.demands.is_empty() {
        let unmet = solution.demands.iter().find_map(|demand| unmet(problem, demand, judgement));
        let foreseen = solution.demands.iter().any(|it| it.overall.contains(&judgement.verdict));
        let unjudged = matches!(judgement.verdict, Verdict::Ce | Verdict::Je) && !foreseen;
        return unmet.or(unjudged.then(|| "compile, and be judged".into()));
    }
    let (holds, expected) = match solution.expected? {
        Expected::Verdict(Verdict::Ac) => {
            (judgement.is_perfect(), "get AC with the full score".into())
        }
        Expected::Verdict(verdict) => (judgement.verdict == verdict, format!("get {verdict}")),
        Expected::Mixed => return None,
        Expected::Partial => (
            Score::ZERO < judgement.score && judgement.score < judgement.max_score,
            "earn some points, but not all".into(),
        ),
    };
    (!holds).then_some(expected)
}

fn unmet(problem: &Problem, demand: &Demand, judgement: &Judgement) -> Option<String> {
    let place =
        demand.scope.as_ref().map_or(String::new(), |scope| format!(" in {}", scope.written));
    let tests = || judgement.tests.iter().filter(|test| demand.covers(&test.name));
    let Demand { overall, permitted, required, .. } = demand;

    let stray = tests().find(|test| !permitted.is_empty() && !permitted.contains(&test.verdict));
    let lacking = !required.is_empty() && !tests().any(|test| required.contains(&test.verdict));
    let by_tests = match stray {
        _ if lacking => Some(format!("get {} on some test{place}", either(required))),
        // The first failure is shown anyway.
        Some(test) if test.message == judgement.message && test.verdict == judgement.verdict => {
            Some(format!("get {} on every test{place}", either(permitted)))
        }
        Some(TestResult { name, verdict, .. }) => {
            Some(format!("get {} on every test{place} ({name} is {verdict})", either(permitted)))
        }
        None if !overall.is_empty() && required.is_empty() => {
            Some(format!("get {}", either(overall)))
        }
        None => None,
    };
    if by_tests.is_some() && !overall.contains(&judgement.verdict) {
        return by_tests;
    }
    if demand.below_full_score && !judgement.is_unbounded && judgement.score >= judgement.max_score
    {
        return Some("earn less than the full score".into());
    }
    if let Some((least, most)) = demand.score
        && !scores(problem, demand, judgement).iter().all(|score| (least..=most).contains(score))
    {
        let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
        return Some(format!("earn {range} points{place}"));
    }
    // Messages are kept as they are shown.
    let words = text::excerpt(demand.message.as_ref()?.as_bytes(), usize::MAX, 300);
    (!tests().any(|test| test.message.contains(&words)))
        .then(|| format!("make the checker say \"{words}\" of some test{place}"))
}

/// The scores of the groups that the demand names.
fn scores(problem: &Problem, demand: &Demand, judgement: &Judgement) -> Vec<Score> {
    if demand.covers("secret") || !problem.has_points() {
        return vec![judgement.score];
    }
    judgement.groups.iter().filter(|it| demand.covers(&it.name)).map(|it| it.score).collect()
}

/// `WA or TLE`. The verdicts that a format lumps in with those go without saying.
fn either(verdicts: &[Verdict]) -> String {
    let is_lumped = |verdict: &&Verdict| match verdict {
        Verdict::Mle => verdicts.contains(&Verdict::Rte),
        Verdict::Ole => verdicts.iter().any(|other| *other != Verdict::Ole),
        _ => false,
    };
    let named: Vec<String> =
        verdicts.iter().filter(|it| !is_lumped(it)).map(Verdict::to_string).collect();
    named.join(" or ")
}

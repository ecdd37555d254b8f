//! The jury's own solutions, and whether they do what their folders say.

use super::Judgement;
use crate::error::Result;
use crate::language::Languages;
use crate::problem::{Expected, Problem, Solution};
use crate::program::{Engine, Source};
use crate::units::Score;
use crate::verdict::Verdict;

pub fn solution_source(
    problem: &Problem,
    solution: &Solution,
    languages: &Languages,
) -> Result<Source> {
    Source::read_jury(&solution.path, solution.name.clone(), &problem.root, languages)
}

/// Why the solution cannot be run on this machine, if it cannot.
pub fn skip_reason(engine: &Engine, problem: &Problem, solution: &Solution) -> Option<String> {
    let source = solution_source(problem, solution, &engine.languages);
    source.and_then(|source| engine.toolchain(&source.language)).err().map(|error| error.message)
}

/// What was expected, as the end of "it should ...", if the judgement on all tests falls short of it.
pub fn disagreement(
    _problem: &Problem,
    solution: &Solution,
    judgement: &Judgement,
) -> Option<String> {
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

//! Keeping a result for as long as the program, the test, the limits and the checker stay the same.

use std::path::Path;

use super::TestResult;
use crate::error::{Error, Result};
use crate::problem::{Awards, Checker, JuryProgram, Limits, Test};
use crate::program::Engine;
use crate::store::{Key, Store};
use crate::testset::{Jury, TestFiles};
use crate::verdict::Verdict;

/// A measurement within this share of its limit could fall on the other side next time.
const NEAR: f64 = 0.2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reuse {
    #[default]
    Never,
    /// Run every test, and keep the results for next time.
    Refresh,
    Always,
}

impl Reuse {
    pub fn unless_fresh(fresh: bool) -> Self {
        if fresh { Self::Refresh } else { Self::Always }
    }
}

pub fn conditions(engine: &Engine, jury: &Jury, test: &Test, files: &TestFiles) -> Result<Key> {
    let (problem, setup) = (jury.problem, jury.problem.setup(test));
    let content = |path: &Path| Key::of_file(path).map_err(|cause| Error::unreadable(path, &cause));
    let program = |named: &JuryProgram| Ok((jury.program(&named.path)?.key, named.protocol));
    let (comparison, checker) = match &problem.checker {
        Checker::Compare(comparison) => (Some(setup.comparison.unwrap_or(*comparison)), None),
        Checker::Program(checker) => (None, Some(checker)),
    };
    let programs = |named: &mut dyn Iterator<Item = &JuryProgram>| {
        named.map(program).collect::<Result<Vec<_>>>()
    };
    let checkers = programs(&mut checker.into_iter().chain(&problem.further_checkers))?;
    let interactor = programs(&mut problem.interactor.iter())?;
    // Where a test's points cannot change its result, the groups that share it share that too.
    let is_capped = matches!(setup.worth.awards, Awards::Part | Awards::AllOrNothing)
        && !(checkers.is_empty() && interactor.is_empty());
    let worth =
        (setup.worth.awards, is_capped.then_some(setup.worth.accepted), setup.testlib_points);
    let laid = problem
        .building
        .includes
        .iter()
        .flat_map(|(id, files)| files.iter().map(move |it| (id.as_str(), it)));
    let laid = laid
        .chain(setup.files.iter().map(|file| ("", file)))
        .map(|(language, file)| Ok((language, &file.name, content(&file.path)?)))
        .collect::<Result<Vec<_>>>()?;
    let data = (content(&files.input)?, content(&files.answer)?, laid, &setup.arguments);
    let running = (problem.limits, problem.passes, &problem.streams);
    let checking = (comparison, checkers, interactor, &setup.checker_args, worth);
    let judge = (env!("CARGO_PKG_VERSION"), engine.sandbox.tier());
    Ok(Key::of("conditions", &(data, running, checking, judge)))
}

pub fn recall(store: &Store, key: Key, test: &Test) -> Option<TestResult> {
    let kept = serde_json::from_slice(&store.read(key)?).ok()?;
    Some(TestResult { name: test.name.clone(), group: test.group, reused: true, ..kept })
}

/// An unsteady result is written as nothing, so that it also displaces an earlier one.
pub fn remember(store: &Store, key: Key, result: &TestResult, limits: &Limits) {
    let bytes = serde_json::to_vec(result).ok().filter(|_| is_steady(result, limits));
    if bytes.is_some() || store.exists(key) {
        // Failing to keep a result only costs time.
        _ = store.write(key, &bytes.unwrap_or_default());
    }
}

fn is_steady(result: &TestResult, limits: &Limits) -> bool {
    let is_near = |share: f64| (share - 1.0).abs() < NEAR;
    // A program is stopped as soon as it passes the memory or wall limit, so those always look near.
    let near_memory =
        result.verdict != Verdict::Mle && is_near(result.memory as f64 / limits.memory as f64);
    let near_wall =
        result.verdict != Verdict::Tle && is_near(result.wall.div_duration_f64(limits.wall()));
    result.verdict != Verdict::Je
        && !is_near(result.cpu.div_duration_f64(limits.time))
        && !near_memory
        && !near_wall
}

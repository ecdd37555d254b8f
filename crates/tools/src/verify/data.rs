//! The tests themselves: whether they are valid, distinct, and the same each time they are made.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use judge_core::error::Result;
use judge_core::finding::Finding;
use judge_core::problem::{Input, Problem, Test, TestConfig};
use judge_engine::program::jury_limits;
use judge_engine::testset::error_on_test;

use super::bounds;
use super::findings::{error, join_names, warning};
use super::prepared::{HashedFile, PreparedTest};
use super::verifier::Verifier;

pub type TestInput<'a> = (&'a Test, HashedFile);

pub fn prepare_inputs<'a>(verifier: &Verifier<'a>) -> Result<Vec<TestInput<'a>>> {
    let tests = Vec::from_iter(&verifier.problem().tests);
    verifier.run_stage("preparing tests", &tests, |worker, &test| {
        Ok((
            test,
            HashedFile::new(&verifier.engine.cache, verifier.jury.prepare_input(worker, test)?)?,
        ))
    })
}

pub fn prepare_answers<'a>(
    verifier: &Verifier,
    inputs: &[TestInput<'a>],
) -> Result<Vec<PreparedTest<'a>>> {
    verifier.run_stage("writing answers", inputs, |worker, (test, input)| {
        let answer = HashedFile::new(
            &verifier.engine.cache,
            verifier.jury.prepare_test(worker, test)?.answer,
        )?;
        Ok(PreparedTest { test, input: input.clone(), answer })
    })
}

/// The valid inputs, and a finding for each of the others or else for the bounds that none reaches.
pub fn validate<'a>(
    verifier: &Verifier,
    inputs: &[TestInput<'a>],
) -> Result<(Vec<TestInput<'a>>, Vec<Finding>)> {
    let validations = verifier.run_stage("validating", inputs, |worker, (test, input)| {
        verifier.validate(worker, test, input).map_err(|cause| error_on_test(test, cause))
    })?;
    let (mut valid, mut findings, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
    for ((test, input), validation) in inputs.iter().zip(validations) {
        match validation.rejection {
            None => valid.push((*test, input.clone())),
            Some(rejection) => findings.push(invalid_test(&test.name, &input.path, &rejection)),
        }
        bounds.push((*test, validation.bounds));
    }
    // An invalid test may be the one that is meant to reach a bound.
    if findings.is_empty() {
        findings = bounds::find_unreached(verifier.problem(), &bounds);
    }
    Ok((valid, findings))
}

/// Names the usual invisible causes, which a validator's message rarely does.
pub fn invalid_test(name: &str, input: &Path, rejection: &str) -> Finding {
    let start = judge_core::files::head(input, 4096);
    let remedy = match start.as_slice() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "the file is in UTF-16; save it as UTF-8",
        [0xef, 0xbb, 0xbf, ..] => {
            "the file starts with a byte-order mark; save it as UTF-8 without one"
        }
        _ if start.contains(&b'\r') => {
            "the file has Windows or old Mac line ends (CR); save it with LF"
        }
        _ => "fix the input or its generator; if the statement allows it, fix the validator",
    };
    let gap = if rejection.contains('\n') { "\n" } else { " " };
    error("invalid-test", format!("{name} is invalid:{gap}{rejection}"), remedy)
}

pub fn find_duplicates(problem: &Problem, cases: &[PreparedTest]) -> Vec<Finding> {
    // Where groups earn points of their own, a test that two of them share counts in both.
    let overlap = |earlier: &PreparedTest, later: &PreparedTest| {
        let (first, second) = (earlier.test.group, later.test.group);
        let is_shared_file = || {
            matches!(later.test.input, Input::File(_))
                && earlier.input.path.canonicalize().ok() == later.input.path.canonicalize().ok()
        };
        first == second
            || (!problem.has_points() || problem.groups[second].requires.contains(&first))
                && !is_shared_file()
    };
    let mut sets: Vec<Vec<&PreparedTest>> = Vec::new();
    let mut by_content: HashMap<_, Vec<usize>> = HashMap::new();
    for case in cases {
        // An interactor may keep its secret in the answer file.
        let secret =
            (problem.is_interactive() || problem.is_multi_pass()).then_some(case.answer.key);
        let TestConfig { arguments, files, checker_args, .. } = problem.test_config(case.test);
        let files = Vec::from_iter(files.iter().map(|file| &file.path));
        let content = (case.input.key, secret, arguments, files, checker_args);
        let alike = by_content.entry(content).or_default();
        match alike.iter().find(|&&set| overlap(sets[set][0], case)) {
            Some(&set) => sets[set].push(case),
            None => {
                alike.push(sets.len());
                sets.push(vec![case]);
            }
        }
    }
    let finding = |set: &Vec<&PreparedTest>| {
        let is_generated =
            |case: &&PreparedTest| matches!(case.test.input, Input::Generated { .. });
        let remedy = if set.iter().all(is_generated) {
            "keep one, or vary the generator's arguments; check that it is given {seed} and uses it"
        } else {
            "keep one of them"
        };
        let names = join_names(set.iter().map(|case| case.test.name.as_str()));
        warning("duplicate-tests", format!("{names} have the same input"), remedy)
    };
    sets.iter().filter(|set| set.len() > 1).map(finding).collect()
}

/// Runs each generator command again. `generated_at` is when the first runs had finished.
pub fn check_determinism(
    verifier: &Verifier,
    inputs: &[TestInput],
    generated_at: SystemTime,
) -> Result<Vec<Finding>> {
    let generated: Vec<_> = inputs
        .iter()
        // The input may come from a retry, with another seed.
        .filter(|(test, _)| verifier.problem().test_config(test).generator.retries == 0)
        .filter_map(|(test, input)| match &test.input {
            Input::Generated { generator, arguments, .. } => {
                Some((*test, input.key, generator.as_path(), arguments))
            }
            Input::File(_) => None,
        })
        .collect();
    let repeated = verifier.run_stage(
        "generating again",
        &generated,
        |worker, &(test, first, generator, arguments)| {
            let (jury, problem) = (&verifier.jury, verifier.problem());
            let (program, config) =
                (jury.program(generator)?, &problem.test_config(test).generator);
            verifier.cache_entry("second run", &(program.key, arguments, first)).get_or_compute(
                || {
                    wait_for_next_second(generated_at);
                    let second = jury
                        .generate_input(
                            worker,
                            program,
                            arguments,
                            config,
                            jury_limits(&problem.limits),
                        )
                        .map_err(|cause| error_on_test(test, cause))?;
                    Ok(HashedFile::new(&verifier.engine.cache, second.path().into())?.key == first)
                },
            )
        },
    )?;

    let mut nondeterministic = std::collections::BTreeMap::<_, Vec<&str>>::new();
    for ((test, _, generator, _), _) in generated.iter().zip(repeated).filter(|(_, same)| !same) {
        nondeterministic
            .entry(verifier.problem().display_path(generator))
            .or_default()
            .push(&test.name);
    }
    let finding = |(generator, tests)| {
        error(
            "unsteady-generator",
            format!("{generator} prints other bytes on a second run, for {}", join_names(tests)),
            "take all randomness from a {seed} argument: not from the clock, an address or the order of a hash table",
        )
    };
    Ok(nondeterministic.into_iter().map(finding).collect())
}

/// A generator that is seeded by `time(0)` repeats itself until the clock's second changes.
fn wait_for_next_second(since: SystemTime) {
    // The clock behind `time` lags by up to a kernel tick.
    const LAG: Duration = Duration::from_millis(20);
    let into_second =
        since.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().subsec_nanos();
    let wait = Duration::from_secs(1) + LAG - Duration::from_nanos(into_second.into());
    std::thread::sleep(wait.saturating_sub(since.elapsed().unwrap_or(wait)));
}

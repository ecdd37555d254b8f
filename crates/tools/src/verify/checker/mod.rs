//! Whether the checker accepts the jury's answers, and rejects what it should.

mod evidence;
mod probes;
mod right_outputs;

use judge_core::error::Result;
use judge_core::finding::Finding;
use judge_core::problem::{Answer, Input, Test};
use judge_core::verdict::Verdict;
use judge_engine::testset::{JuryNeeds, JuryPrograms};

use self::right_outputs::{RightOutputs, prepare_test};
use crate::verify::findings::{downgrade_if_imported, error};
use crate::verify::prepared::{HashedFile, PreparedTest};
use crate::verify::seed_input;
use crate::verify::solutions::GradedSolution;
use crate::verify::verifier::{CheckOutcome, Verifier};

/// Tests whose answers are changed to make probes.
const MAX_PROBED_TESTS: usize = 8;
/// A file that is no larger can hold nothing but a line break.
const MAX_BLANK_BYTES: u64 = 2;

pub fn check(
    verifier: &Verifier,
    cases: &[PreparedTest],
    solutions: &[GradedSolution],
) -> Result<Vec<Finding>> {
    let problem = verifier.problem();
    // The built-in comparison accepts every answer, and nothing else.
    if JuryPrograms::required_paths(
        problem,
        &[],
        JuryNeeds { checking: true, ..JuryNeeds::default() },
    )
    .is_empty()
    {
        return Ok(Vec::new());
    }
    let outcomes = verifier.run_stage("checking answers", cases, |worker, case| {
        verifier.check_file(worker, case, &case.answer)
    })?;
    let (mut findings, mut usable) = (Vec::new(), Vec::new());
    for (case, outcome) in cases.iter().zip(outcomes) {
        // A checker that needs no answer is often given an empty one.
        let is_placeholder = || -> Result<bool> {
            let is_hidden_file =
                matches!(case.test.answer, Answer::File(_)) && !problem.is_sample(case.test);
            Ok(is_hidden_file
                && case.answer.size <= MAX_BLANK_BYTES
                && case.answer.read()?.trim_ascii().is_empty())
        };
        if outcome.verdict.is_accepted() || is_placeholder()? {
            usable.push((case, outcome.verdict.is_accepted()));
        } else if !problem.is_sample(case.test)
            && solutions.iter().any(GradedSolution::is_accepted_as_expected)
        {
            // In an imported package, a hidden answer may be a note for the checker rather than an
            // output.
            findings.push(downgrade_if_imported(problem, rejected_answer(case, &outcome)));
            usable.push((case, false));
        } else {
            findings.push(rejected_answer(case, &outcome));
        }
    }

    let chosen = seed_input::sample_by_size(&usable, MAX_PROBED_TESTS, |(case, _)| {
        case.answer.size + case.input.size / 64
    });
    let right_outputs = RightOutputs { verifier, solutions };
    let outputs =
        verifier.run_stage("probing the checker", &chosen, |worker, &&(case, has_answer)| {
            let output = if has_answer {
                Some(case.answer.read()?)
            } else {
                right_outputs.outputs(worker, case)?.pop()
            };
            Ok(output.map(|output| (case, output)))
        })?;
    let outputs = outputs.into_iter().flatten().collect();
    findings.extend(
        verifier.with_probe_time_limit(|verifier| {
            probes::findings(verifier, outputs, &right_outputs)
        })?,
    );
    Ok(findings)
}

fn rejected_answer(case: &PreparedTest, outcome: &CheckOutcome) -> Finding {
    let does = if outcome.verdict == Verdict::Je { "fails on" } else { "rejects" };
    let author = match case.test.answer {
        Answer::FromReference => "the reference solution, which wrote it",
        _ => "the answer file",
    };
    error(
        "answer-rejected",
        format!("the checker {does} the jury's answer to {}\n{}", case.test.name, outcome.message),
        format!("fix the checker, or {author}"),
    )
}

/// The outputs that the setter has listed as wrong.
pub fn check_invalid_outputs(verifier: &Verifier) -> Result<Vec<Finding>> {
    let problem = verifier.problem();
    let findings =
        verifier.run_stage("checking outputs", &problem.invalid_outputs, |worker, listed| {
            let name = problem.display_path(&listed.output);
            if listed.answer.is_none() && problem.reference.is_none() {
                return Ok(Some(error(
                    "jury-failure",
                    format!("{name} has no answer to be checked against"),
                    "put an .ans file beside it, or add an accepted solution",
                )));
            }
            let answer = listed.answer.clone().map_or(Answer::FromReference, Answer::File);
            let group = problem.tests.last().map_or(0, |test| test.group);
            let test = Test::extra(name.clone(), group, Input::File(listed.input.clone()), answer);
            let case = prepare_test(worker, problem, &test)?;
            let outcome = verifier.check_file(
                worker,
                &case,
                &HashedFile::new(&verifier.engine.cache, listed.output.clone())?,
            )?;
            Ok(match outcome.verdict {
                Verdict::Je => Some(error(
                    "checker-crashes",
                    format!("the checker fails on {name}\n{}", outcome.message),
                    probes::CRASH_REMEDY,
                )),
                _ if outcome.credit > 0.0 => Some(error(
                    "invalid-output-accepted",
                    format!("the checker accepts {name}"),
                    "make it check the rule that this output breaks",
                )),
                _ => None,
            })
        })?;
    Ok(findings.into_iter().flatten().collect())
}

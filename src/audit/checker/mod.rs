//! Whether the checker accepts the jury's answers, and rejects what it should.

mod evidence;
mod probes;

use super::auditor::{Auditor, Case, Document, Opinion};
use super::solutions::Graded;
use super::{Finding, error, excused_if_imported, specimen, without_help};
use crate::error::{Fault, Result};
use crate::problem::{Answer, Input, Problem, Setup, Test};
use crate::program::Worker;
use crate::testset::{Jury, Needs};
use crate::verdict::Verdict;

/// Tests whose answers are changed to make probes.
const PROBED: usize = 8;
/// A file that is no larger can hold nothing but a line break.
const BLANK: u64 = 2;

pub fn examine(auditor: &Auditor, cases: &[Case], solutions: &[Graded]) -> Result<Vec<Finding>> {
    let problem = auditor.problem();
    // The built-in comparison accepts every answer, and nothing else.
    if Jury::sources(problem, &[], Needs { checking: true, ..Needs::default() }).is_empty() {
        return Ok(Vec::new());
    }
    let opinions = auditor.stage("checking answers", cases, |worker, case| {
        auditor.check_file(worker, case, &case.answer)
    })?;
    let (mut findings, mut usable) = (Vec::new(), Vec::new());
    for (case, opinion) in cases.iter().zip(opinions) {
        // A checker that needs no answer is often given an empty one.
        let is_placeholder = || -> Result<bool> {
            let is_hidden_file =
                matches!(case.test.answer, Answer::File(_)) && !problem.is_sample(case.test);
            Ok(is_hidden_file
                && case.answer.size <= BLANK
                && case.answer.read()?.trim_ascii().is_empty())
        };
        if opinion.verdict.is_accepted() || is_placeholder()? {
            usable.push((case, opinion.verdict.is_accepted()));
        } else if !problem.is_sample(case.test) && solutions.iter().any(Graded::is_rightly_accepted)
        {
            // There, a hidden answer may be a note for the checker rather than an output.
            findings.push(excused_if_imported(problem, rejected_answer(case, &opinion)));
            usable.push((case, false));
        } else {
            findings.push(rejected_answer(case, &opinion));
        }
    }

    let chosen =
        specimen::by_size(&usable, PROBED, |(case, _)| case.answer.size + case.input.size / 64);
    let witnesses = Witnesses { auditor, solutions };
    let outputs =
        auditor.stage("probing the checker", &chosen, |worker, &&(case, has_answer)| {
            let output = if has_answer {
                Some(case.answer.read()?)
            } else {
                witnesses.outputs(worker, case)?.pop()
            };
            Ok(output.map(|output| (case, output)))
        })?;
    let outputs = outputs.into_iter().flatten().collect();
    findings.extend(auditor.impatiently(|auditor| probes::findings(auditor, outputs, &witnesses))?);
    Ok(findings)
}

fn rejected_answer(case: &Case, opinion: &Opinion) -> Finding {
    let does = if opinion.verdict == Verdict::Je { "fails on" } else { "rejects" };
    let author = match case.test.answer {
        Answer::FromReference => "the reference solution, which wrote it",
        _ => "the answer file",
    };
    error(
        "answer-rejected",
        format!(
            "the checker {does} the jury's answer to {}\n{}",
            case.test.name,
            without_help(&opinion.message)
        ),
        format!("fix the checker, or {author}"),
    )
}

/// The accepted solutions: whatever they print is right.
struct Witnesses<'a> {
    auditor: &'a Auditor<'a>,
    solutions: &'a [Graded],
}

impl Witnesses<'_> {
    fn outputs(&self, worker: &mut Worker, case: &Case) -> Result<Vec<Vec<u8>>> {
        let mut problem = self.auditor.problem().clone();
        let input = Input::File(case.input.path.clone());
        let setup = Some(Setup { reference: None, ..problem.setup(case.test).clone() }.into());
        let test = Test { input, answer: Answer::FromReference, setup, ..case.test.clone() };
        let mut outputs = Vec::new();
        for graded in self.solutions.iter().filter(|graded| graded.is_rightly_accepted()) {
            problem.reference = Some(graded.solution.path.clone());
            match answered(worker, &problem, &test) {
                // Such as one that builds only with the files that submissions are given.
                Err(cause) if cause.fault == Fault::Jury => {}
                case => outputs.push(case?.answer.read()?),
            }
        }
        Ok(outputs)
    }
}

/// Builds the reference solution if the test needs it.
fn answered<'a>(worker: &mut Worker, problem: &Problem, test: &'a Test) -> Result<Case<'a>> {
    let mut programs = Vec::new();
    for path in Jury::sources(problem, &[test], Needs { answers: true, ..Needs::default() }) {
        programs.push((path, worker.build_jury(problem, path)?));
    }
    let files = Jury::new(problem, programs).files(worker, test)?;
    Ok(Case { test, input: Document::at(files.input)?, answer: Document::at(files.answer)? })
}

/// The outputs that the setter has listed as wrong.
pub fn check_listed(auditor: &Auditor) -> Result<Vec<Finding>> {
    let problem = auditor.problem();
    let findings =
        auditor.stage("checking outputs", &problem.invalid_outputs, |worker, listed| {
            let name = problem.describe(&listed.output);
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
            let case = answered(worker, problem, &test)?;
            let opinion =
                auditor.check_file(worker, &case, &Document::at(listed.output.clone())?)?;
            Ok(match opinion.verdict {
                Verdict::Je => Some(error(
                    "checker-crashes",
                    format!("the checker fails on {name}\n{}", without_help(&opinion.message)),
                    probes::CRASH_REMEDY,
                )),
                _ if opinion.credit > 0.0 => Some(error(
                    "invalid-output-accepted",
                    format!("the checker accepts {name}"),
                    "make it check the rule that this output breaks",
                )),
                _ => None,
            })
        })?;
    Ok(findings.into_iter().flatten().collect())
}

//! What every format's output-only tasks need once they are loaded.

use std::path::PathBuf;

use judge_core::error::{Error, Result};
use judge_core::language::Languages;
use judge_core::outputs::{self, OutputNames, OutputReader};
use judge_core::problem::{Answer, Problem, Test};

/// Names the outputs, and settles where the answers come from. Other tasks stay as they are.
pub fn complete(mut problem: Problem, languages: &Languages) -> Result<Problem> {
    if !problem.is_output_only() {
        return Ok(problem);
    }
    problem.output_stems = outputs::assign_stems(&problem);
    if problem.time_limit_rule.is_some() {
        problem.set_time_limit(problem.limits.jury.time);
    }
    // A test without a file must not cost the tests after it.
    problem.scoring.nodes.iter_mut().for_each(|node| node.rule.stop_on_reject = false);

    let is_outputs = |path: &PathBuf| outputs::are_outputs(&problem, path, languages);
    let Some(folder) = problem.reference.clone().filter(is_outputs) else { return Ok(problem) };
    let accepted = problem.solutions.iter().filter(|it| it.must_pass());
    let is_program = |path: &PathBuf| path.is_dir() || languages.detect(path, b"").is_some();
    let program = accepted.map(|it| it.path.clone()).find(|it| is_program(it) && !is_outputs(it));
    problem.reference = program;
    if problem.reference.is_none() {
        take_answers(&mut problem, folder)?;
    }
    Ok(problem)
}

/// Where no program can write them, the accepted outputs are the answers.
fn take_answers(problem: &mut Problem, folder: PathBuf) -> Result<()> {
    let lacks_answer = |test: &Test| {
        test.answer == Answer::FromReference && problem.test_config(test).reference.is_none()
    };
    if !problem.tests.iter().any(lacks_answer) {
        return Ok(());
    }
    let shown = problem.display_path(&folder);
    let files = OutputReader::read(&[&folder])?;
    let listed = Vec::from_iter(files.iter().map(|it| (it.name.as_str(), it.bytes.as_slice())));
    let paired = OutputNames::new(problem)
        .pair(&listed)
        .map_err(|error| Error { message: format!("{shown}: {}", error.message), ..error })?;
    let answer = |test: &Test| {
        if !lacks_answer(test) {
            return Ok(test.answer.clone());
        }
        let index = problem.output_stems.get(&test.name).and_then(|it| paired.files.get(&**it));
        let path = index.map(|&index| folder.join(&files[index].name)).filter(|it| it.is_file());
        path.map(Answer::File).ok_or_else(|| {
            Error::input(format!("the test {} has no answer, and {shown} gives none", test.name))
                .remedy("put an .ans file beside its input, or add an accepted program to write it")
        })
    };
    let answers = problem.tests.iter().map(answer).collect::<Result<Vec<_>>>()?;
    problem.tests.iter_mut().zip(answers).for_each(|(test, answer)| test.answer = answer);
    Ok(())
}

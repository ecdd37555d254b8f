//! Outputs that are known to be right, because a jury solution printed them.

use judge_core::error::{Fault, Result};
use judge_core::problem::{Answer, Input, Problem, Test, TestConfig};
use judge_engine::program::Worker;
use judge_engine::testset::{JuryNeeds, JuryPrograms};

use crate::verify::prepared::{HashedFile, PreparedTest};
use crate::verify::solutions::GradedSolution;
use crate::verify::verifier::Verifier;

/// The accepted solutions: whatever they print is right.
pub struct RightOutputs<'a> {
    pub verifier: &'a Verifier<'a>,
    pub solutions: &'a [GradedSolution],
}

impl RightOutputs<'_> {
    pub fn outputs(&self, worker: &mut Worker, case: &PreparedTest) -> Result<Vec<Vec<u8>>> {
        let mut problem = self.verifier.problem().clone();
        let input = Input::File(case.input.path.clone());
        let config = Some(
            TestConfig {
                reference: None,
                checksums: None,
                ..problem.test_config(case.test).clone()
            }
            .into(),
        );
        let test = Test { input, answer: Answer::FromReference, config, ..case.test.clone() };
        let mut outputs = Vec::new();
        for graded in self.solutions.iter().filter(|graded| graded.is_accepted_as_expected()) {
            if graded.source.is_outputs() {
                let paired = graded.source.pair_outputs(self.verifier.problem())?;
                outputs.extend(paired.output_for(case.test).map(Vec::from));
                continue;
            }
            problem.reference = Some(graded.solution.path.clone());
            match prepare_test(worker, &problem, &test) {
                // Skips a solution that fails here, such as one that builds only with the files
                // that submissions are given.
                Err(cause) if cause.fault == Fault::Jury => {}
                case => outputs.push(case?.answer.read()?),
            }
        }
        Ok(outputs)
    }
}

/// Builds the reference solution if the test needs it.
pub fn prepare_test<'a>(
    worker: &mut Worker,
    problem: &Problem,
    test: &'a Test,
) -> Result<PreparedTest<'a>> {
    let mut programs = Vec::new();
    for path in JuryPrograms::required_paths(
        problem,
        &[test],
        JuryNeeds { answers: true, ..JuryNeeds::default() },
    ) {
        programs.push((path, worker.build_jury_program(problem, path)?));
    }
    let files = JuryPrograms::new(problem, programs).prepare_test(worker, test)?;
    Ok(PreparedTest {
        test,
        input: HashedFile::new(&worker.engine.cache, files.input)?,
        answer: HashedFile::new(&worker.engine.cache, files.answer)?,
    })
}

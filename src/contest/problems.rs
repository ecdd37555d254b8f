//! The problems being hosted: built, checked, and replaceable while the contest runs.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::edition::Edition;
use crate::error::{Error, Result};
use crate::grade;
use crate::problem::{Answer, Input, Problem, Test};
use crate::program::{Engine, locked};
use crate::testset::{Jury, Needs, Observer};
use crate::text;

pub struct Hosted {
    pub problem: Problem,
    /// What submissions are judged by, whatever happens to the problem's folder.
    pub edition: Arc<Edition>,
    pub samples: Vec<Sample>,
}

pub enum Sample {
    Batch {
        input: PathBuf,
        answer: PathBuf,
    },
    /// A dialogue in Kattis's notation. The input is the interactor's, and stays with the jury.
    Interactive {
        dialogue: PathBuf,
    },
}

/// By the id that each has in the contest.
#[derive(Default)]
pub struct Problems(Mutex<HashMap<String, Arc<Hosted>>>);

impl Problems {
    pub fn get(&self, id: &str) -> Option<Arc<Hosted>> {
        locked(&self.0).get(id).cloned()
    }

    pub fn editions(&self) -> HashMap<String, Arc<Edition>> {
        locked(&self.0).iter().map(|(id, hosted)| (id.clone(), hosted.edition.clone())).collect()
    }

    pub fn set(&self, id: &str, hosted: Hosted) {
        locked(&self.0).insert(id.into(), Arc::new(hosted));
    }
}

/// All tests, or for a trial run the samples.
pub fn tests_of(problem: &Problem, is_trial: bool) -> Vec<&Test> {
    problem.tests.iter().filter(|test| !is_trial || problem.is_sample(test)).collect()
}

impl Hosted {
    /// Builds the jury's programs, makes and validates the tests, and judges the reference solution.
    /// Also returns warnings.
    pub fn prepare(
        engine: &Engine,
        mut problem: Problem,
        observe: Observer,
    ) -> Result<(Self, Vec<String>)> {
        let mut warnings = grade::settle(engine, &mut problem, observe)?;
        let tests = tests_of(&problem, false);
        let needs = Needs { answers: true, checking: true, validating: true };
        let jury = Jury::build(engine, &problem, &tests, needs, observe)?;
        let files = jury.prepare(engine, &tests, observe)?;
        let pairs: Vec<_> = tests.iter().zip(&files).collect();
        let complaints = engine.try_map(&pairs, |worker, (test, files)| {
            let complaint = jury.validate_test(worker, test, &files.input)?;
            Ok(complaint
                .map(|complaint| format!("the validator rejects {}: {complaint}", test.name)))
        })?;
        warnings.extend(complaints.into_iter().flatten().take(1));
        warnings.extend(try_reference(engine, &problem, &tests, observe)?);

        let edition = Arc::new(Edition::make(engine, &problem, &files)?);

        let kept = pairs.iter().zip(&edition.problem.tests);
        let shown = kept.filter(|((test, _), _)| problem.is_sample(test));
        let samples = shown.filter_map(|((_, files), kept)| match (&kept.input, &kept.answer) {
            (Input::File(input), Answer::File(answer)) if !problem.is_interactive() => {
                Some(Sample::Batch { input: input.clone(), answer: answer.clone() })
            }
            _ => {
                let dialogue = files.input.with_extension("interaction");
                dialogue.is_file().then_some(Sample::Interactive { dialogue })
            }
        });
        let samples = samples.collect();
        Ok((Self { problem, edition, samples }, warnings))
    }
}

/// A judge error is only a warning too: the server must come back up during a contest.
fn try_reference(
    engine: &Engine,
    problem: &Problem,
    tests: &[&Test],
    observe: Observer,
) -> Result<Option<String>> {
    let Some(path) = &problem.reference else { return Ok(None) };
    let name = problem.describe(path);
    let source =
        crate::program::Source::read_jury(path, name.clone(), &problem.root, &engine.languages)?;
    let options = grade::Options { reuse: grade::Reuse::Always, ..Default::default() };
    let judgement = grade::grade(engine, problem, tests, &[source], options, observe).pop();
    let judgement =
        judgement.ok_or_else(|| Error::machine("the reference solution was not judged"))?;
    Ok((!judgement.verdict.is_accepted()).then(|| {
        let message = text::excerpt(judgement.message.as_bytes(), 3, 200);
        format!("the reference solution {name} gets {}: {message}", judgement.verdict)
    }))
}

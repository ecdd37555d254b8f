//! Turning a candidate input into a case with a right answer, and deciding whether a program fails it.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::case::{Case, Origin};
use super::recipe::Recipe;
use super::setbacks::{Setback, Setbacks};
use crate::error::{Doing, Error, Fault, Result};
use crate::grade::{self, TestResult, run_test};
use crate::language::Languages;
use crate::problem::{self, Allowance, Answer, Expected, Input, Problem, Test};
use crate::program::{Built, Credit, Engine, Program, Source, Worker, jury_limits};
use crate::sandbox::Limits;
use crate::testset::{Jury, Needs, Observer};
use crate::text;
use crate::verdict::Verdict;

const SHOWN_DIALOGUE: usize = 12;

pub struct Lab<'p> {
    pub jury: Jury<'p>,
    pub reference: Option<Arc<Program>>,
    pub setbacks: Setbacks,
    /// For generators and the reference, so that no one input uses up the budget.
    limits: Limits,
}

/// An input that nothing has checked yet.
pub struct Draft {
    pub file: NamedTempFile,
    pub group: usize,
    pub origin: Origin,
}

/// The problem's reference, or else its first accepted solution.
pub fn reference_path(problem: &Problem) -> Option<&Path> {
    problem.reference.as_deref().or(accepted(problem).next().map(|solution| &*solution.path))
}

pub fn accepted(problem: &Problem) -> impl Iterator<Item = &problem::Solution> {
    let solutions = problem.solutions.iter();
    solutions.filter(|solution| solution.expected == Some(Expected::Verdict(Verdict::Ac)))
}

/// One of the problem's solutions, or another program of the jury's, with the files that it needs.
pub fn jury_source(problem: &Problem, path: &Path, languages: &Languages) -> Result<Source> {
    match problem.solutions.iter().find(|solution| solution.path == path) {
        Some(own) => grade::solution_source(problem, own, languages),
        None => Source::read_jury(path, problem.describe(path), &problem.root, languages),
    }
}

/// Builds a solution, which must compile.
pub fn build(engine: &Engine, problem: &Problem, source: &Source) -> Result<Arc<Program>> {
    compiled(
        source,
        engine.map(&[source], |worker, source| grade::build(worker, problem, source)).remove(0)?,
    )
}

pub fn compiled(source: &Source, built: Built) -> Result<Arc<Program>> {
    match built {
        Built::Program(program) => Ok(program),
        Built::Rejected(message) => Err(Error::input(format!("{} does not compile", source.name))
            .detail(text::excerpt(message.as_bytes(), 40, 400))),
    }
}

/// Whether `result` is worse than `model`, an accepted result on the same input.
pub fn falls_short(result: &TestResult, model: Credit) -> bool {
    let share = |credit| match credit {
        Credit::Fraction(share @ ..1.0) | Credit::Points(share) => share,
        _ => f64::INFINITY,
    };
    !result.verdict.is_accepted() || share(result.credit) < share(model)
}

impl<'p> Lab<'p> {
    /// `reference` stands in for the problem's own.
    pub fn open(
        engine: &Engine,
        problem: &'p Problem,
        reference: Option<&Source>,
        budget: Duration,
        observe: Observer,
    ) -> Result<Self> {
        let tests: Vec<&Test> = problem.tests.iter().collect();
        let needs = Needs { answers: true, checking: true, validating: true };
        let jury = Jury::build(engine, problem, &tests, needs, observe)?;
        let own = |path| {
            let built = build(engine, problem, &jury_source(problem, path, &engine.languages)?);
            built.map_err(|error| Error { fault: Fault::Jury, ..error })
        };
        let reference = reference.map(|source| build(engine, problem, source));
        let reference = reference.or_else(|| reference_path(problem).map(own)).transpose()?;
        let time = problem.limits.jury.time.min((budget / 4).max(problem.limits.time * 3));
        let patience = Allowance { time, ..problem.limits.jury };
        Ok(Self {
            jury,
            reference,
            setbacks: Setbacks::default(),
            limits: jury_limits(&problem::Limits { jury: patience, ..problem.limits }),
        })
    }

    pub fn problem(&self) -> &'p Problem {
        self.jury.problem
    }

    /// Whether a wrong answer can be told from a right one on a new input.
    pub fn can_answer(&self) -> bool {
        self.reference.is_some() || !self.needs_answers()
    }

    fn needs_answers(&self) -> bool {
        !self.problem().is_interactive() && !self.problem().is_multi_pass()
    }

    /// The group whose bounds an edited copy of a test must keep. Samples often have none.
    pub fn home(&self, test: &Test) -> usize {
        let problem = self.problem();
        let last_secret = || problem.tests.iter().rfind(|test| !problem.is_sample(test));
        problem.is_sample(test).then(last_secret).flatten().unwrap_or(test).group
    }

    pub fn write(
        &self,
        worker: &Worker,
        text: &str,
        group: usize,
        origin: Origin,
    ) -> Result<Draft> {
        let store = &worker.engine.store;
        let mut file = store.new_file()?;
        file.write_all(text.as_bytes()).map_err(|cause| store.failure(&cause))?;
        Ok(Draft { file, group, origin })
    }

    pub fn generate(
        &self,
        worker: &mut Worker,
        recipe: Recipe,
        seed: u32,
    ) -> Result<Option<Draft>> {
        let (generator, arguments) = (&recipe.generator, recipe.arguments_with(seed));
        let made =
            self.jury.write_input(worker, generator, &arguments, &recipe.generation, self.limits);
        let (group, origin) = (recipe.group, Origin::Generated(recipe, seed));
        let made = self.setbacks.absorb(Setback::Generator, &origin, made)?;
        Ok(made.map(|file| Draft { file, group, origin }))
    }

    fn is_valid(&self, said: Result<Option<String>>, origin: &Origin) -> Result<bool> {
        // Some validators crash on what they do not expect. That is a refusal too.
        let setback = if origin.is_given() { Setback::Jury } else { Setback::Invalid };
        let Some(refusal) = self.setbacks.absorb(setback, origin, said)? else { return Ok(false) };
        if let Some(reason) = &refusal {
            let error = Error::jury("the validator rejects the input").detail(reason);
            self.setbacks.note(Setback::Invalid, origin, error);
        }
        Ok(refusal.is_none())
    }

    /// The case, if the draft is valid and the reference can answer it.
    pub fn admit(&self, worker: &mut Worker, draft: Draft) -> Result<Option<Case>> {
        let Draft { file, group, origin } = draft;
        if !self.is_valid(self.jury.validate(worker, file.path(), Some(group)), &origin)? {
            return Ok(None);
        }
        let (input, mut answer) = (Input::File(file.path().into()), Answer::Unneeded);
        let mut temporary = vec![file.into_temp_path()];
        if let Some(reference) = self.reference.as_ref().filter(|_| self.needs_answers()) {
            let setup = &self.problem().groups[group].setup;
            let made = self.jury.write_answer(worker, reference, setup, &temporary[0], self.limits);
            let Some(file) = self.setbacks.absorb(Setback::Jury, &origin, made)? else {
                return Ok(None);
            };
            answer = Answer::File(file.path().into());
            temporary.push(file.into_temp_path());
        }
        let case = self.case(worker, Test::extra("found".into(), group, input, answer), origin)?;
        Ok(Some(Case { lacks_answer: !self.can_answer(), _temporary: temporary, ..case }))
    }

    /// The case of one of the problem's tests, if it is valid.
    pub fn admit_test(&self, worker: &mut Worker, test: &Test) -> Result<Option<Case>> {
        let case = self.own_case(worker, test)?;
        let said = self.jury.validate_test(worker, test, &case.files.input);
        Ok(self.is_valid(said, &case.origin)?.then_some(case))
    }

    pub fn own_case(&self, worker: &mut Worker, test: &Test) -> Result<Case> {
        self.case(worker, test.clone(), Origin::Test(test.name.clone()))
    }

    fn case(&self, worker: &mut Worker, test: Test, origin: Origin) -> Result<Case> {
        let files = self.jury.files(worker, &test)?;
        let size = files.input.metadata().doing("read an input")?.len();
        Ok(Case { test, files, size, lacks_answer: false, origin, _temporary: Vec::new() })
    }

    pub fn run(&self, worker: &mut Worker, program: &Program, case: &Case) -> TestResult {
        run_test(worker, &self.jury, program, &case.test, &case.files, None)
    }

    /// A run that records the end of its dialogue, which changes its timing.
    pub fn run_to_show(&self, worker: &mut Worker, program: &Program, case: &Case) -> TestResult {
        run_test(worker, &self.jury, program, &case.test, &case.files, Some(SHOWN_DIALOGUE))
    }

    /// The program's result, if it fails where the reference does not.
    pub fn failure(
        &self,
        worker: &mut Worker,
        program: &Program,
        case: &Case,
    ) -> Option<TestResult> {
        let result = self.run(worker, program, case);
        let needs_answer = matches!(result.verdict, Verdict::Ac | Verdict::Wa | Verdict::Je);
        if !falls_short(&result, Credit::Full) || (needs_answer && case.lacks_answer) {
            return None;
        }
        if result.verdict == Verdict::Je {
            return self.set_aside(case, format!("judging {} failed", program.name), &result);
        }
        let is_plain = matches!(case.origin, Origin::Test(_)) && !result.verdict.is_accepted();
        let Some(reference) = self.reference.as_ref().filter(|_| !is_plain) else {
            // Points alone do not say how many there were to earn.
            let has_points = matches!(result.credit, Credit::Points(_));
            return (!has_points || !result.verdict.is_accepted()).then_some(result);
        };
        let model = self.run(worker, reference, case);
        match model.verdict {
            Verdict::Ac => falls_short(&result, model.credit).then_some(result),
            // A brute force may be too slow to be accepted, and still have written the answer.
            Verdict::Tle | Verdict::Mle if case.answer().is_some() => {
                (!result.verdict.is_accepted()).then_some(result)
            }
            verdict => {
                let what = format!("the reference solution {} gets {verdict}", reference.name);
                self.set_aside(case, what, &model)
            }
        }
    }

    fn set_aside(&self, case: &Case, what: String, result: &TestResult) -> Option<TestResult> {
        self.setbacks.note(Setback::Jury, &case.origin, Error::jury(what).detail(&result.message));
        None
    }
}

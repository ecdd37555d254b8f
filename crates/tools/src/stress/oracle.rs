//! Validates and answers candidate inputs, and decides whether a program fails on one.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use judge_core::error::{Context, Error, Fault, Result};
use judge_core::language::Languages;
use judge_core::problem::{Answer, Expected, Input, JuryLimits, Problem, Test};
use judge_core::sync::lock;
use judge_core::verdict::Verdict;
use judge_core::{problem, text};
use judge_engine::grade;
use judge_engine::grade::{TestResult, run_test};
use judge_engine::program::{Credit, Engine, Program, Source, Worker, jury_limits};
use judge_engine::testset::{JuryNeeds, JuryPrograms, Observer};
use judge_sandbox::RunLimits;
use tempfile::NamedTempFile;

use super::case::{Origin, TestCase};
use super::generator::GeneratorCommand;
use super::skipped::{SkipReason, SkippedInputs};

const TRANSCRIPT_LINES: usize = 12;
const MIN_VARIED_GENERATOR_TIME: Duration = Duration::from_secs(1);

pub struct Oracle<'p> {
    pub jury: JuryPrograms<'p>,
    pub reference: Option<Arc<Program>>,
    /// The reference is the program under test, so an input that it cannot answer is kept.
    pub tests_reference: bool,
    pub skipped: SkippedInputs,
    /// The limits for generators and the reference, capped so that one input cannot use up the time budget.
    limits: RunLimits,
    /// The longest that an unchanged generator command has taken.
    slowest_generator: Mutex<Duration>,
}

/// An input that has not been validated yet.
pub struct CandidateInput {
    pub file: NamedTempFile,
    pub group: usize,
    pub origin: Origin,
}

/// The problem's reference, or else its first accepted solution.
pub fn reference_path(problem: &Problem) -> Option<&Path> {
    problem
        .reference
        .as_deref()
        .or(accepted_solutions(problem).next().map(|solution| &*solution.path))
}

pub fn accepted_solutions(problem: &Problem) -> impl Iterator<Item = &problem::Solution> {
    let solutions = problem.solutions.iter();
    solutions.filter(|solution| solution.expected == Some(Expected::Verdict(Verdict::Ac)))
}

/// Reads one of the problem's solutions, or another jury program, with the files that it imports.
pub fn read_jury_source(problem: &Problem, path: &Path, languages: &Languages) -> Result<Source> {
    match problem.solutions.iter().find(|solution| solution.path == path) {
        Some(solution) => grade::solution_source(problem, solution, languages),
        None => {
            Source::read_jury_program(path, problem.display_path(path), &problem.root, languages)
        }
    }
}

/// Builds a solution as a submission. A compile error is an error here, not a verdict.
pub fn build(engine: &Engine, problem: &Problem, source: &Source) -> Result<Arc<Program>> {
    let mut builds =
        engine.map(&[source], |worker, source| worker.build_submission(problem, source));
    builds.remove(0)?.into_program(|message| compile_error(source, &message))
}

pub fn compile_error(source: &Source, message: &str) -> Error {
    if let Some(error) = source.missing_testlib(message) {
        return error;
    }
    Error::input(format!("{} does not compile", source.name)).detail(text::excerpt(
        message.as_bytes(),
        40,
        400,
    ))
}

/// Whether `result` is rejected, or scores worse than `baseline`, the credit of an accepted run on the same input.
pub fn is_worse_than(problem: &Problem, result: &TestResult, baseline: Credit) -> bool {
    let share = |credit| match credit {
        Credit::Points(points) if problem.objective.is_min() => -points,
        Credit::Fraction(share @ ..1.0) | Credit::Points(share) => share,
        _ => f64::INFINITY,
    };
    !result.verdict.is_accepted() || share(result.credit) < share(baseline)
}

impl<'p> Oracle<'p> {
    /// Builds the jury's programs. `reference`, if given, replaces the problem's reference solution.
    pub fn new(
        engine: &Engine,
        problem: &'p Problem,
        reference: Option<&Source>,
        budget: Duration,
        observe: Observer,
    ) -> Result<Self> {
        let tests: Vec<&Test> = problem.tests.iter().collect();
        let needs = JuryNeeds { answers: true, checking: true, validating: true };
        let jury = JuryPrograms::build(engine, problem, &tests, needs, observe)?;
        let build_reference = |path| {
            let built =
                build(engine, problem, &read_jury_source(problem, path, &engine.languages)?);
            built.map_err(|error| Error { fault: Fault::Jury, ..error })
        };
        let reference = reference.map(|source| build(engine, problem, source));
        let reference =
            reference.or_else(|| reference_path(problem).map(build_reference)).transpose()?;
        let limits =
            reference.as_ref().map_or(problem.limits, |it| problem.limits_for(&it.language.id));
        let time = limits.jury.time.min((budget / 4).max(limits.time * 3));
        let capped = JuryLimits { time, ..problem.limits.jury };
        Ok(Self {
            jury,
            reference,
            tests_reference: false,
            skipped: SkippedInputs::default(),
            limits: jury_limits(&problem::Limits { jury: capped, ..problem.limits }),
            slowest_generator: Mutex::default(),
        })
    }

    pub fn problem(&self) -> &'p Problem {
        self.jury.problem
    }

    /// Whether a wrong answer can be told from a right one on a new input.
    pub fn can_answer(&self) -> bool {
        self.reference.is_some() || !self.needs_answers()
    }

    pub fn is_reference(&self, program: &Program) -> bool {
        self.reference.as_ref().is_some_and(|reference| reference.key == program.key)
    }

    fn needs_answers(&self) -> bool {
        !self.problem().is_interactive() && !self.problem().is_multi_pass()
    }

    /// The group whose constraints a mutated copy of `test` must meet. Samples often have none, so they
    /// use the last secret test's group.
    pub fn validation_group(&self, test: &Test) -> usize {
        let problem = self.problem();
        let last_secret = || problem.tests.iter().rfind(|test| !problem.is_sample(test));
        problem.is_sample(test).then(last_secret).flatten().unwrap_or(test).group
    }

    pub fn write_input(
        &self,
        worker: &Worker,
        text: &str,
        group: usize,
        origin: Origin,
    ) -> Result<CandidateInput> {
        let cache = &worker.engine.cache;
        let mut file = cache.temp_file()?;
        file.write_all(text.as_bytes()).map_err(|cause| cache.write_error(&cause))?;
        Ok(CandidateInput { file, group, origin })
    }

    pub fn generate(
        &self,
        worker: &mut Worker,
        command: GeneratorCommand,
        seed: u32,
    ) -> Result<Option<CandidateInput>> {
        let (generator, arguments) = (&command.generator, command.arguments_with(seed));
        let (mut limits, started) = (self.limits, Instant::now());
        if !command.is_trusted {
            // With arguments that its author never meant, a generator may not end.
            let usual = *lock(&self.slowest_generator);
            limits.cpu = limits.cpu.min((usual * 3).max(MIN_VARIED_GENERATOR_TIME));
        }
        let generated =
            self.jury.generate_input(worker, generator, &arguments, &command.config, limits);
        if command.is_trusted {
            let mut slowest = lock(&self.slowest_generator);
            *slowest = started.elapsed().max(*slowest);
        }
        let (group, origin) = (command.group, Origin::Generated(command, seed));
        let generated =
            self.skipped.skip_on_jury_error(SkipReason::GeneratorFailed, &origin, generated)?;
        Ok(generated.map(|file| CandidateInput { file, group, origin }))
    }

    fn is_valid(&self, validation: Result<Option<String>>, origin: &Origin) -> Result<bool> {
        // Some validators crash on unexpected input. For a mutated input that counts as a rejection.
        let reason = if origin.is_trusted() { SkipReason::JuryFailed } else { SkipReason::Invalid };
        let Some(rejection) = self.skipped.skip_on_jury_error(reason, origin, validation)? else {
            return Ok(false);
        };
        if let Some(message) = &rejection {
            let error = Error::jury("the validator rejects the input").detail(message);
            self.skipped.record(SkipReason::Invalid, origin, error);
        }
        Ok(rejection.is_none())
    }

    /// Validates and answers the candidate. `None` if it is invalid, or a trusted reference fails on it.
    pub fn prepare_candidate(
        &self,
        worker: &mut Worker,
        candidate: CandidateInput,
    ) -> Result<Option<TestCase>> {
        let CandidateInput { file, group, origin } = candidate;
        if !self.is_valid(self.jury.validate_in_group(worker, file.path(), Some(group)), &origin)? {
            return Ok(None);
        }
        let (input, mut answer) = (Input::File(file.path().into()), Answer::Unneeded);
        let mut temporary = vec![file.into_temp_path()];
        if let Some(reference) = self.reference.as_ref().filter(|_| self.needs_answers()) {
            let config = &self.problem().groups[group].config;
            let generated =
                self.jury.generate_answer(worker, reference, config, &temporary[0], self.limits);
            let is_crash = generated.as_ref().is_err_and(|error| error.fault == Fault::Jury);
            if !(is_crash && self.tests_reference) {
                let Some(file) =
                    self.skipped.skip_on_jury_error(SkipReason::JuryFailed, &origin, generated)?
                else {
                    return Ok(None);
                };
                answer = Answer::File(file.path().into());
                temporary.push(file.into_temp_path());
            }
        }
        let lacks_answer = self.needs_answers() && answer == Answer::Unneeded;
        let case =
            self.prepare_case(worker, Test::extra("found".into(), group, input, answer), origin)?;
        Ok(Some(TestCase { lacks_answer, _temporary: temporary, ..case }))
    }

    /// Prepares one of the problem's tests. `None` if it is invalid.
    pub fn prepare_valid_test(&self, worker: &mut Worker, test: &Test) -> Result<Option<TestCase>> {
        let case = self.prepare_test(worker, test)?;
        let validation = self.jury.validate_test(worker, test, &case.files.input);
        Ok(self.is_valid(validation, &case.origin)?.then_some(case))
    }

    pub fn prepare_test(&self, worker: &mut Worker, test: &Test) -> Result<TestCase> {
        self.prepare_case(worker, test.clone(), Origin::Test(test.name.clone()))
    }

    fn prepare_case(&self, worker: &mut Worker, test: Test, origin: Origin) -> Result<TestCase> {
        let files = self.jury.prepare_test(worker, &test)?;
        let size = files.input.metadata().context("read an input")?.len();
        Ok(TestCase {
            test,
            files,
            size,
            lacks_answer: false,
            origin,
            is_set_aside: false.into(),
            _temporary: Vec::new(),
        })
    }

    pub fn run(&self, worker: &mut Worker, program: &Program, case: &TestCase) -> TestResult {
        run_test(worker, &self.jury, program, &case.test, &case.files, None)
    }

    /// Like `run`, but records the end of the interaction, which changes the timing.
    pub fn run_with_transcript(
        &self,
        worker: &mut Worker,
        program: &Program,
        case: &TestCase,
    ) -> TestResult {
        run_test(worker, &self.jury, program, &case.test, &case.files, Some(TRANSCRIPT_LINES))
    }

    /// The program's result, if it fails where the reference does not, or is the reference and fails.
    pub fn find_failure(
        &self,
        worker: &mut Worker,
        program: &Program,
        case: &TestCase,
    ) -> Option<TestResult> {
        let result = self.run(worker, program, case);
        let needs_answer = matches!(result.verdict, Verdict::Ac | Verdict::Wa | Verdict::Je);
        if needs_answer && case.lacks_answer {
            let message = format!("{} failed once, but not when it was run again", program.name);
            return self.tests_reference.then(|| self.skip(case, message, &result))?;
        }
        if !is_worse_than(self.problem(), &result, Credit::Full) {
            return None;
        }
        if self.is_reference(program) {
            // A judge error counts too: it is how a testlib checker rejects the jury's answer.
            return (!result.verdict.is_accepted()).then_some(result);
        }
        if result.verdict == Verdict::Je {
            return self.skip(case, format!("judging {} failed", program.name), &result);
        }
        let fails_existing_test =
            matches!(case.origin, Origin::Test(_)) && !result.verdict.is_accepted();
        let Some(reference) = self.reference.as_ref().filter(|_| !fails_existing_test) else {
            // Without a reference run, the most points that this input allows are unknown.
            let has_points = matches!(result.credit, Credit::Points(_));
            return (!has_points || !result.verdict.is_accepted()).then_some(result);
        };
        let baseline = self.run(worker, reference, case);
        match baseline.verdict {
            Verdict::Ac => {
                is_worse_than(self.problem(), &result, baseline.credit).then_some(result)
            }
            // A brute force may be too slow to be accepted, and still have written the answer.
            Verdict::Tle | Verdict::Mle if case.answer().is_some() => {
                (!result.verdict.is_accepted()).then_some(result)
            }
            verdict => {
                let message = format!("the reference solution {} gets {verdict}", reference.name);
                self.skip(case, message, &baseline)
            }
        }
    }

    fn skip(&self, case: &TestCase, message: String, result: &TestResult) -> Option<TestResult> {
        if !case.is_set_aside.swap(true, Ordering::Relaxed) {
            let error = Error::jury(message).detail(result.full_message());
            self.skipped.record_undecided(&case.origin, error);
        }
        None
    }
}

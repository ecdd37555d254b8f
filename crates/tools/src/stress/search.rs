//! The `stress` search for one source, from building it to diagnosing its failure.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use judge_core::error::{Error, Result};
use judge_core::problem::{Checker, Problem, Test};
use judge_core::verdict::Verdict;
use judge_core::{text, units};
use judge_engine::grade::TestResult;
use judge_engine::program::{Engine, Program, Source, Worker};
use judge_engine::testset::{Observer, ProgressEvent};
use tracing::{debug, info, info_span};

use super::case::TestCase;
use super::counterexample::{Counterexample, CounterexampleShrinker, MIN_SHRINK_TIME};
use super::deadline::{Countdown, Deadline};
use super::generator::GeneratorCommand;
use super::input_stream::{InputStream, Next};
use super::oracle::Oracle;
use super::sanitizer::Diagnosis;
use super::{input_stream, oracle, sanitizer};

pub struct StressOptions {
    pub source: Source,
    /// Replaces the problem's reference solution.
    pub reference: Option<Source>,
    /// Generators with their arguments. If there are any, they replace the problem's tests and generators.
    pub generators: Vec<(Source, Vec<String>)>,
    pub group: Option<usize>,
    pub budget: Duration,
    pub seed: u64,
}

pub struct StressResult {
    pub inputs_tried: usize,
    /// Inputs that the source did not pass, but on which a jury program failed as well.
    pub inputs_undecided: usize,
    pub failure: Option<Failure>,
    /// The search ended early, as it had no new input left.
    pub inputs_exhausted: bool,
    pub warnings: Vec<String>,
}

pub struct Failure {
    pub counterexample: Counterexample,
    pub diagnosis: Option<Diagnosis>,
}

pub fn stress(
    engine: &Engine,
    problem: &Problem,
    options: &StressOptions,
    observe: Observer,
) -> Result<StressResult> {
    let _span = info_span!("stress", problem = ?problem.id, source = ?options.source.name, seed = options.seed).entered();
    observe(ProgressEvent::Stage("compiling", 1));
    let program = oracle::build(engine, problem, &options.source)?;
    let mut oracle =
        Oracle::new(engine, problem, options.reference.as_ref(), options.budget, observe)?;
    let is_reference = oracle.is_reference(&program);
    // Whoever names a reference vouches for it, so its crash stays the jury's failure.
    oracle.tests_reference = is_reference && options.reference.is_none();

    let is_wanted = |test: &&Test| options.group.is_none_or(|group| group == test.group);
    let mut tests: Vec<&Test> = problem.tests.iter().filter(is_wanted).collect();
    let mut commands = input_stream::generator_commands(&oracle, &tests)?;
    if !options.generators.is_empty() {
        let group =
            options.group.or(tests.last().map(|test| oracle.validation_group(test))).unwrap_or(0);
        commands = engine.try_map(&options.generators, |worker, (source, arguments)| {
            let generator = worker
                .build(source, problem.limits.compile)?
                .into_program(|message| oracle::compile_error(source, &message))?;
            Ok(GeneratorCommand {
                generator,
                arguments: arguments.clone(),
                config: Default::default(),
                group,
                is_trusted: true,
            })
        })?;
        tests.clear();
    }
    let blocker = input_stream::why_no_new_inputs(&oracle, &commands);
    let inputs =
        InputStream::new(&oracle, tests, commands, &[&options.source], options.group, options.seed);
    let search = Search { engine, oracle: &oracle, inputs: &inputs, program: &program, observe };

    let (deadline, tried) = (Deadline::after(options.budget), AtomicUsize::new(0));
    let found = search.find_counterexample(deadline, &tried)?;
    let inputs_exhausted = found.is_none() && !deadline.has_passed();
    let inputs_undecided = oracle.skipped.undecided_count();
    let mut warnings = Vec::new();
    let failure = match (found, blocker) {
        (Some(counterexample), _) => {
            Some(search.shrink_and_diagnose(counterexample, options, &mut warnings)?)
        }
        (None, Some(blocker)) => {
            let add_it = || {
                "add what is missing, or name it: --generator \"gen.py 10 {seed}\" --reference brute.py".into()
            };
            let remedy = problem.skipped_validator_remedy().filter(|_| oracle.can_answer());
            return Err(Error::input(format!(
                "cannot make new inputs for {}: {blocker}",
                problem.name
            ))
            .detail(format!(
                "{} passes the {} that it ran on",
                options.source.name,
                text::count(tried.into_inner(), "test")
            ))
            .remedy(remedy.unwrap_or_else(add_it)));
        }
        (None, None) => {
            oracle.skipped.require_working_jury(inputs.generated_count() > 0)?;
            if inputs.generated_count() == 0 {
                warnings.push(input_stream::NO_NEW_INPUT_WARNING.into());
            }
            None
        }
    };
    if is_reference {
        warnings.extend(reference_warning(problem, &options.source, failure.is_some()));
    }
    warnings.extend(oracle.skipped.warnings());
    Ok(StressResult {
        inputs_tried: tried.into_inner(),
        inputs_undecided,
        failure,
        inputs_exhausted,
        warnings,
    })
}

/// What the result means, given that the source wrote the answers itself.
fn reference_warning(problem: &Problem, source: &Source, has_failed: bool) -> Option<String> {
    let is_checked = matches!(problem.checker, Checker::Program(_)) || problem.is_interactive();
    let consequence = match (has_failed, is_checked) {
        (true, _) => "either it is wrong, or one of the jury's other programs is",
        (false, false) => {
            "on new inputs its output was compared with its own; name another with --reference"
        }
        (false, true) => return None,
    };
    Some(format!("{} is the reference solution, so {consequence}", source.name))
}

struct Search<'a, 'p> {
    engine: &'a Engine,
    oracle: &'a Oracle<'p>,
    inputs: &'a InputStream<'a, 'p>,
    program: &'a Program,
    observe: Observer<'a>,
}

impl Search<'_, '_> {
    fn find_counterexample(
        &self,
        deadline: Deadline,
        tried: &AtomicUsize,
    ) -> Result<Option<Counterexample>> {
        let countdown = Countdown::start("searching", deadline, self.observe);
        let outcome = OnceLock::new();
        self.engine.run_workers(usize::MAX, |worker, ()| {
            match self.inputs.next(worker) {
                Ok(Next::Case(case)) => {
                    let number = tried.fetch_add(1, Ordering::Relaxed) + 1;
                    let _span = info_span!("input", number).entered();
                    debug!(origin = ?case.origin.to_string(), bytes = case.size, "trying an input");
                    // A busy machine can cause a TLE, or make a checker time out.
                    let found =
                        self.oracle.find_failure(worker, self.program, &case).filter(|result| {
                            !matches!(result.verdict, Verdict::Tle | Verdict::Je)
                                || self.fails_again(worker, &case, result)
                        });
                    if let Some(result) = found {
                        let origin = case.origin.to_string();
                        info!(verdict = %result.verdict, ?origin, "found a failing input");
                        _ = outcome.set(Ok(Counterexample::new(case.into(), result)));
                    }
                }
                Ok(Next::Miss) => {}
                Ok(Next::Exhausted) => return false,
                Err(error) => _ = outcome.set(Err(error)),
            }
            countdown.update(|| text::count(tried.load(Ordering::Relaxed), "input"));
            outcome.get().is_none() && !deadline.has_passed()
        });
        outcome.into_inner().transpose()
    }

    fn fails_again(&self, worker: &mut Worker, case: &TestCase, first: &TestResult) -> bool {
        self.oracle.run(worker, self.program, case).verdict == first.verdict
    }

    fn shrink_and_diagnose(
        &self,
        counterexample: Counterexample,
        options: &StressOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Failure> {
        let (oracle, problem) = (self.oracle, self.oracle.problem());
        let deadline = Deadline::after(options.budget.max(MIN_SHRINK_TIME));
        let countdown = Countdown::start("shrinking", deadline, self.observe);
        let mut shrunk = self.engine.try_map(&[counterexample], |worker, counterexample| {
            let fails = &|worker: &mut Worker, case: &TestCase| {
                countdown.update(|| units::size(case.size));
                let failure = oracle.find_failure(worker, self.program, case);
                failure.filter(|result| self.fails_again(worker, case, result))
            };
            let mut counterexample = counterexample.clone();
            CounterexampleShrinker { oracle, inputs: self.inputs, fails, deadline }
                .shrink(worker, &mut counterexample)?;
            let again = oracle.run_with_transcript(worker, self.program, &counterexample.case);
            let is_reproducible = again.verdict == counterexample.result.verdict;
            counterexample.result.transcript = again.transcript.filter(|_| is_reproducible);
            Ok((counterexample, is_reproducible))
        })?;
        let (counterexample, is_reproducible) = shrunk.remove(0);
        if !is_reproducible {
            warnings.push("the source does not always fail this input: it may be random, near a limit, or read memory that it never set".into());
        }
        if !problem.has_validator() {
            let effect =
                "so nothing checked this input, and only a generator's arguments could be shrunk";
            warnings.push(match problem.skipped_validator_remedy() {
                Some(remedy) => format!("the validator was skipped, {effect}; {remedy}"),
                None => format!("the problem has no validator, {effect}"),
            });
        }

        let mut diagnosis = None;
        let is_crash = counterexample.result.verdict == Verdict::Rte;
        if sanitizer::applies_to(&options.source.language)
            && (is_crash || counterexample.result.verdict == Verdict::Wa)
        {
            (self.observe)(ProgressEvent::Stage("running with sanitizers", 1));
            let mut diagnosed = self.engine.map(&[&counterexample.case], |worker, case| {
                sanitizer::diagnose(worker, &oracle.jury, &options.source, case)
            });
            match diagnosed.remove(0) {
                Ok(found) => diagnosis = found,
                Err(error) if is_crash => warnings.push(format!(
                    "cannot name the line, as the source cannot be built with sanitizers; install the compiler's libasan and libubsan\n{}",
                    error.detail.unwrap_or(error.message)
                )),
                Err(_) => {}
            }
        }
        Ok(Failure { counterexample, diagnosis })
    }
}

//! Finding an input for each program within one time budget.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use judge_core::cache::Key;
use judge_core::error::{Error, Result};
use judge_core::files::head;
use judge_core::problem::{Problem, Test};
use judge_core::sync::lock;
use judge_core::text;
use judge_core::verdict::Verdict;
use judge_engine::grade::{TestResult, run_test_with_excerpts};
use judge_engine::program::{BuildResult, Engine, Program, Worker};
use judge_engine::testset::{Observer, ProgressEvent, TestFiles};
use tracing::info_span;

use super::explanation::{Example, Explanation, Failing};
use super::pool::{self, Found, MAX_SHOWN_BYTES, Pool};
use crate::stress::case::TestCase;
use crate::stress::counterexample::{Counterexample, CounterexampleShrinker};
use crate::stress::deadline::Deadline;
use crate::stress::input_stream::{self, InputStream, Next};
use crate::stress::oracle::Oracle;
use crate::stress::{Diagnosis, sanitizer};

/// The same for every run, so that the same class gets much the same inputs.
const SEED: u64 = 1;
const MAX_NEW_INPUTS: usize = 40;
const MAX_ATTEMPTS: usize = 400;
/// Shares of the time by which new inputs are made, and by which shrinking ends.
const NEW_INPUTS_SHARE: f64 = 0.1;
const SHRINKING_SHARE: f64 = 0.55;
const SHOWN_LINES: usize = 1000;
const SHOWN_ANSWER_BYTES: u64 = 8 * MAX_SHOWN_BYTES;

struct Target<'a> {
    failing: &'a Failing<'a>,
    /// Absent if it cannot be built again.
    program: Option<Arc<Program>>,
    /// Indices among the problem's tests, the smallest input first.
    failed_tests: Vec<usize>,
    /// A program that only exceeds limits would spend the whole limit on each large input.
    max_bytes: u64,
    state: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The ids of the pool's inputs that it has run on.
    tried: HashSet<usize>,
    best: Option<(Arc<Found>, TestResult)>,
}

struct Search<'a, 'p> {
    oracle: &'a Oracle<'p>,
    inputs: &'a InputStream<'a, 'p>,
    pool: &'a Pool,
    /// Made once for all programs, the smallest first.
    new_inputs: Vec<Arc<TestCase>>,
    /// Generators without a seed make the hidden tests again.
    are_new_inputs_secret: bool,
    deadline: Deadline,
    shrinking_deadline: Deadline,
    /// Of the time that is left for shrinking, what one program may take.
    shrinking_share: f64,
}

pub fn run(
    engine: &Engine,
    problem: &Problem,
    failing: &[Failing],
    time: Duration,
    observe: Observer,
) -> Result<(Vec<Explanation>, Vec<String>)> {
    let _span = info_span!("explain", problem = ?problem.id, programs = failing.len()).entered();
    let oracle = &Oracle::new(engine, problem, None, time, observe)?;
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let mut commands = input_stream::generator_commands(oracle, &tests)?;
    if let Some(reason) = input_stream::why_no_new_inputs(oracle, &commands) {
        return Err(Error::input(reason));
    }
    let deadline = Deadline::after(time);
    let shrinking_deadline = deadline.fraction(SHRINKING_SHARE);
    let has_seeds = commands.iter().any(|command| command.is_seeded());
    commands.retain(|command| command.is_seeded() || !has_seeds);
    let are_new_inputs_secret = !has_seeds && !commands.is_empty();
    let generators = Vec::from_iter(commands.iter().map(|it| (it.generator.key, &it.arguments)));
    let root = problem.root.canonicalize().unwrap_or_default();
    let key = Key::new("failing inputs", &(root.as_os_str().as_encoded_bytes(), generators));

    let files = oracle.jury.prepare_tests(engine, &tests, observe)?;
    let pool = &Pool::new(problem, &files);
    pool.recall(engine, oracle, key)?;
    let samples = tests.iter().copied().filter(|test| pool::is_public(problem, test)).collect();
    let inputs = &InputStream::new(oracle, samples, commands, &[], None, SEED);
    let mut new_inputs = make_inputs(engine, inputs, deadline.fraction(NEW_INPUTS_SHARE))?;
    new_inputs.retain(|case| !pool.is_hidden_test(case));
    let targets = targets(engine, problem, failing, &files);
    let (order, kinds) = most_common_first(&targets);
    let shrinking_share = (engine.worker_count() as f64 / kinds as f64).clamp(0.2, 0.6);
    let search = Search {
        oracle,
        inputs,
        pool,
        new_inputs,
        are_new_inputs_secret,
        deadline,
        shrinking_deadline,
        shrinking_share,
    };

    let step = |target: &Target| observe(ProgressEvent::Step(&target.failing.source.name));
    observe(ProgressEvent::Stage("looking for failing inputs", 2 * targets.len()));
    engine.try_map(&order, |worker, target| search.find(worker, target).map(|()| step(target)))?;
    let mut explanations = engine.map(&targets, |worker, target| {
        step(target);
        search.conclude(worker, target)
    });
    pool.remember(engine, problem, key)?;
    let mut warnings = oracle.skipped.warnings();
    warnings.extend(search.diagnose(engine, &targets, &mut explanations, observe));
    let unexplained = explanations.iter().any(|explanation| explanation.example.is_none());
    if unexplained && shrinking_deadline.has_passed() {
        warnings
            .push("the search for failing inputs ran out of time; raise --explain-seconds".into());
    }
    Ok((explanations, warnings))
}

fn make_inputs(
    engine: &Engine,
    inputs: &InputStream,
    deadline: Deadline,
) -> Result<Vec<Arc<TestCase>>> {
    let (made, attempts) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    engine.run_workers(usize::MAX, |worker, ()| {
        match inputs.next(worker) {
            Ok(Next::Case(case)) => lock(&made).push(Ok(Arc::from(case))),
            Ok(Next::Miss) => {}
            Ok(Next::Exhausted) => return false,
            Err(error) => lock(&made).push(Err(error)),
        }
        let has_attempts = attempts.fetch_add(1, Ordering::Relaxed) < MAX_ATTEMPTS;
        has_attempts && lock(&made).len() < MAX_NEW_INPUTS && !deadline.has_passed()
    });
    let mut made: Vec<Arc<TestCase>> = lock(&made).drain(..).collect::<Result<_>>()?;
    made.sort_by_key(|case| case.size);
    Ok(made)
}

fn targets<'a>(
    engine: &Engine,
    problem: &Problem,
    failing: &'a [Failing<'a>],
    files: &[TestFiles],
) -> Vec<Target<'a>> {
    let sizes = Vec::from_iter(files.iter().map(|it| it.input.metadata().map_or(0, |it| it.len())));
    let indices: HashMap<&str, usize> = problem.tests.iter().map(|it| &*it.name).zip(0..).collect();
    let programs =
        engine.map(failing, |worker, it| match worker.build_submission(problem, it.source) {
            Ok(BuildResult::Program(program)) => Some(program),
            _ => None,
        });
    let target = |(failing, program): (&'a Failing<'a>, _)| {
        let failures = failing.judgement.tests.iter().filter(|test| !test.verdict.is_accepted());
        let mut failures = Vec::from_iter(failures.filter_map(|test| {
            let index = *indices.get(&*test.name)?;
            let is_slow = matches!(test.verdict, Verdict::Tle | Verdict::Mle);
            (!is_slow || sizes[index] <= MAX_SHOWN_BYTES).then_some((is_slow, sizes[index], index))
        }));
        failures.sort();
        let is_quick = failures.first().is_some_and(|(is_slow, ..)| !is_slow);
        Target {
            failing,
            program,
            failed_tests: failures.into_iter().map(|(.., index)| index).collect(),
            max_bytes: if is_quick { u64::MAX } else { MAX_SHOWN_BYTES },
            state: Mutex::default(),
        }
    };
    failing.iter().zip(programs).map(target).collect()
}

/// Programs that fail the same tests tend to have the same mistake. So one of each kind goes first,
/// the commonest kind before the others. Also returns the number of kinds.
fn most_common_first<'t, 'a>(targets: &'t [Target<'a>]) -> (Vec<&'t Target<'a>>, usize) {
    let mut counts: HashMap<&[usize], usize> = HashMap::new();
    let mut numbered = Vec::new();
    for target in targets {
        let count = counts.entry(&target.failed_tests).or_default();
        *count += 1;
        numbered.push((*count, target));
    }
    numbered.sort_by_key(|(number, it)| (*number, std::cmp::Reverse(counts[&it.failed_tests[..]])));
    (numbered.into_iter().map(|(_, target)| target).collect(), counts.len())
}

impl Search<'_, '_> {
    /// Runs the program on the pool's inputs that are better than what it has, until one fails.
    fn try_pool(&self, worker: &mut Worker, target: &Target, program: &Program) {
        let mut state = lock(&target.state);
        for found in self.pool.best_first() {
            let is_better = state.best.as_ref().is_none_or(|(best, _)| found.rank() < best.rank());
            if !is_better || self.deadline.has_passed() {
                return;
            }
            if found.case.size <= target.max_bytes
                && state.tried.insert(found.id)
                && let Some(result) = self.oracle.find_failure(worker, program, &found.case)
            {
                state.best = Some((found, result));
            }
        }
    }

    fn find(&self, worker: &mut Worker, target: &Target) -> Result<()> {
        let Some(program) = &target.program else { return Ok(()) };
        self.try_pool(worker, target, program);
        // An input that stayed large for one program would stay so for another of its kind.
        let is_served = |(found, _): &(Arc<Found>, _)| {
            found.is_shown() || found.failed_tests == target.failed_tests
        };
        if lock(&target.state).best.as_ref().is_some_and(is_served)
            || self.shrinking_deadline.has_passed()
        {
            return Ok(());
        }
        let deadline = self.shrinking_deadline.fraction(self.shrinking_share);
        let Some((mut counterexample, is_from_secret)) =
            self.first_failure(worker, target, program, deadline)?
        else {
            return Ok(());
        };
        let fails = &|worker: &mut Worker, case: &TestCase| {
            (!self.pool.is_hidden_test(case))
                .then(|| self.oracle.find_failure(worker, program, case))?
        };
        let (oracle, inputs) = (self.oracle, self.inputs);
        CounterexampleShrinker { oracle, inputs, fails, deadline }
            .shrink(worker, &mut counterexample)?;
        let Counterexample { case, result, original_size, shrinking_timed_out, .. } =
            counterexample;
        // A search that was cut short, or that ended on a large input, may have kept most of the test.
        let is_reduced = case.size <= MAX_SHOWN_BYTES
            && (!shrinking_timed_out || case.size * 10 <= original_size);
        let found = self.pool.add(case, is_from_secret && !is_reduced, &target.failed_tests);
        let mut state = lock(&target.state);
        state.tried.insert(found.id);
        if state.best.as_ref().is_none_or(|(best, _)| found.rank() < best.rank()) {
            state.best = Some((found, result));
        }
        Ok(())
    }

    /// A new input that the program fails, or else the smallest test. Also says if that is secret.
    fn first_failure(
        &self,
        worker: &mut Worker,
        target: &Target,
        program: &Program,
        deadline: Deadline,
    ) -> Result<Option<(Counterexample, bool)>> {
        let problem = self.oracle.problem();
        let test = target.failed_tests.first().map(|&index| &problem.tests[index]);
        let test = test.map(|test| self.oracle.prepare_test(worker, test)).transpose()?;
        // Without a validator, only a generated input can be shrunk.
        let rival = test.as_ref().filter(|_| problem.has_validator());
        let max_bytes = rival.map_or(target.max_bytes, |test| test.size.max(MAX_SHOWN_BYTES));
        let deadline = deadline.fraction(0.3);
        for case in
            self.new_inputs.iter().take_while(|it| it.size <= max_bytes && !deadline.has_passed())
        {
            if let Some(result) = self.oracle.find_failure(worker, program, case) {
                return Ok(Some((
                    Counterexample::new(case.clone(), result),
                    self.are_new_inputs_secret,
                )));
            }
        }
        let Some(case) = test else { return Ok(None) };
        self.inputs.add_to_corpus(&case)?;
        let is_secret = !pool::is_public(problem, &case.test);
        let result = self.oracle.find_failure(worker, program, &case);
        Ok(result.map(|result| (Counterexample::new(case.into(), result), is_secret)))
    }

    /// Tries what others have found since, and records the program's output.
    fn conclude(&self, worker: &mut Worker, target: &Target) -> Explanation {
        let Some(program) = &target.program else { return Explanation::default() };
        self.try_pool(worker, target, program);
        let Some((found, first)) = lock(&target.state).best.clone() else {
            return Explanation::default();
        };
        let TestCase { test, files, size, .. } = &*found.case;
        if !found.is_shown() {
            let large_input = Some(*size).filter(|size| *size > MAX_SHOWN_BYTES);
            return Explanation { large_input, ..Explanation::default() };
        }
        let again = (first.verdict != Verdict::Tle)
            .then(|| run_test_with_excerpts(worker, &self.oracle.jury, program, test, files));
        let result = again.filter(|again| again.verdict == first.verdict).unwrap_or(first);
        let [input, answer] = [&files.input, &files.answer].map(|path| {
            let start = head(path, SHOWN_ANSWER_BYTES + 1);
            let cut = if start.len() as u64 > SHOWN_ANSWER_BYTES { "…" } else { "" };
            text::excerpt(&start, SHOWN_LINES, start.len() * 4) + cut
        });
        Explanation { example: Some(Example { input, answer, result }), ..Explanation::default() }
    }

    /// Names the line at fault, for crashes first and while there is time. Returns warnings.
    fn diagnose(
        &self,
        engine: &Engine,
        targets: &[Target],
        explanations: &mut [Explanation],
        observe: Observer,
    ) -> Vec<String> {
        let mut jobs = Vec::from_iter(targets.iter().enumerate().filter_map(|(index, target)| {
            let ((found, result), source) =
                (lock(&target.state).best.clone()?, target.failing.source);
            let applies = sanitizer::applies_to(&source.language)
                && matches!(result.verdict, Verdict::Rte | Verdict::Wa);
            applies.then_some((result.verdict != Verdict::Rte, index, source, found))
        }));
        jobs.sort_by_key(|(is_wrong_answer, ..)| *is_wrong_answer);
        observe(ProgressEvent::Stage("running with sanitizers", jobs.len()));
        let outcomes = engine.map(&jobs, |worker, (_, _, source, found)| {
            observe(ProgressEvent::Step(&source.name));
            (!self.deadline.has_passed())
                .then(|| sanitizer::diagnose(worker, &self.oracle.jury, source, &found.case))
        });
        let (mut skipped, mut failed) = (0, 0);
        for ((_, index, _, found), outcome) in jobs.iter().zip(outcomes) {
            match outcome {
                None => skipped += 1,
                Some(Err(_)) => failed += 1,
                Some(Ok(it)) if found.is_secret => {
                    explanations[*index].diagnosis = it.and_then(line_only)
                }
                Some(Ok(it)) => explanations[*index].diagnosis = it,
            }
        }
        let warnings = [
            (skipped, "not run with sanitizers for lack of time; raise --explain-seconds"),
            (
                failed,
                "could not be built with sanitizers; install the compiler's libasan and libubsan",
            ),
        ];
        let warnings = warnings.into_iter().filter(|(count, _)| *count > 0);
        warnings.map(|(count, what)| format!("{} {what}", text::count(count, "program"))).collect()
    }
}

/// A sanitizer's message quotes values, and a program can forge one that quotes its whole input.
fn line_only(diagnosis: Diagnosis) -> Option<Diagnosis> {
    let message = "undefined behaviour or a memory error".into();
    diagnosis.code.is_some().then_some(Diagnosis { message, ..diagnosis })
}

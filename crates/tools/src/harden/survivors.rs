//! Proving survivors wrong: searching for inputs that they fail, and shrinking those.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use judge_core::error::Result;
use judge_core::sync::lock;
use judge_core::text;
use judge_core::verdict::Verdict;
use judge_engine::grade::TestResult;
use judge_engine::program::{Engine, Worker};
use tracing::{info, info_span};

use super::original::Original;
use super::runner::{Subject, Survivor};
use crate::stress::case::TestCase;
use crate::stress::counterexample::{Counterexample, CounterexampleShrinker};
use crate::stress::deadline::{Countdown, Deadline};
use crate::stress::input_stream::{InputStream, Next};
use crate::stress::oracle::{Oracle, is_worse_than};

/// The new inputs that a survivor must pass for the search to be complete.
pub const MIN_INPUTS: usize = 100;
/// Inputs are made in batches, so that a survivor's sandbox is set up once for many runs.
const BATCH_SIZE: usize = 32;
const BATCH_TIME: Duration = Duration::from_millis(250);
/// A slow survivor gets no more of a batch than fits in this time, unless there is time for all to
/// get [`MIN_INPUTS`].
const TIME_PER_SURVIVOR: Duration = Duration::from_millis(80);
/// A TLE or MLE counts only if the original stays this many times below the limit.
const LIMIT_MARGIN: u32 = 3;

pub struct CounterexampleSearch<'a, 'p> {
    pub oracle: &'a Oracle<'p>,
    pub inputs: &'a InputStream<'a, 'p>,
    pub originals: &'a [Original<'a>],
}

/// A survivor, and the first input that it was seen to fail.
pub struct TrackedSurvivor {
    pub survivor: Survivor,
    pub counterexample: OnceLock<Counterexample>,
    /// It was run on every input that the stream could make.
    pub has_tried_all: bool,
    /// Its runs in the rounds that have ended.
    earlier_runs: usize,
    runs_in_round: AtomicUsize,
    /// On all its runs.
    spent: Mutex<Duration>,
}

impl TrackedSurvivor {
    pub fn new(survivor: Survivor) -> Self {
        Self {
            survivor,
            counterexample: OnceLock::new(),
            has_tried_all: false,
            earlier_runs: 0,
            runs_in_round: 0.into(),
            spent: Mutex::default(),
        }
    }

    pub fn is_unproved(&self) -> bool {
        self.counterexample.get().is_none()
    }

    pub fn runs(&self) -> usize {
        self.earlier_runs + self.runs_in_round.load(Ordering::Relaxed)
    }

    /// Whether more time could give it the inputs that a complete search needs.
    pub fn lacks_inputs(&self) -> bool {
        self.is_unproved() && !self.has_tried_all && self.runs() < MIN_INPUTS
    }

    /// How long the inputs that it lacks would take. Unknown before its first run.
    fn time_needed(&self) -> Option<Duration> {
        let runs = self.runs();
        (*lock(&self.spent) * MIN_INPUTS.saturating_sub(runs) as u32).checked_div(runs as u32)
    }

    /// `exhausted_after` is the number of inputs in the round, if the stream ran out.
    pub fn end_round(&mut self, exhausted_after: Option<usize>) {
        let runs = std::mem::take(self.runs_in_round.get_mut());
        self.earlier_runs += runs;
        self.has_tried_all |= exhausted_after == Some(runs);
    }
}

/// A shrunk input, and the index and result of each survivor that fails it.
pub struct KillingInput {
    pub counterexample: Counterexample,
    pub results: Vec<(usize, TestResult)>,
}

impl CounterexampleSearch<'_, '_> {
    /// The survivor's result, if it fails conclusively twice where the reference and its original pass.
    fn confirmed_failure(
        &self,
        worker: &mut Worker,
        survivor: &Survivor,
        case: &TestCase,
    ) -> Option<TestResult> {
        let (oracle, problem) = (self.oracle, self.oracle.problem());
        let limits = problem.limits_for(&survivor.program.language.id);
        let result = oracle.find_failure(worker, &survivor.program, case)?;
        let baseline = match survivor.subject {
            Subject::Mutant(original, _) => &self.originals[original].program,
            Subject::Original(_) | Subject::Submission(_) => oracle.reference.as_ref()?,
        };
        let baseline_time_limit = problem.limits_for(&baseline.language.id).time;
        let baseline = oracle.run(worker, baseline, case);
        let is_conclusive = |result: &TestResult| match result.verdict {
            // Only CPU time counts, as wall time depends on the machine's load.
            Verdict::Tle => {
                result.cpu > limits.time
                    && !result.is_just_over
                    && baseline.cpu * LIMIT_MARGIN <= baseline_time_limit
            }
            Verdict::Mle => baseline.memory * u64::from(LIMIT_MARGIN) <= limits.memory,
            _ => is_worse_than(problem, result, baseline.credit),
        };
        let mut repeats = || {
            let again = oracle.run(worker, &survivor.program, case);
            again.verdict == result.verdict && is_conclusive(&again)
        };
        (baseline.verdict.is_accepted() && is_conclusive(&result) && repeats()).then_some(result)
    }

    /// Tries one batch of new inputs on every survivor that is not yet proved wrong.
    /// Returns false when there is no such survivor, or no new input. `are_inputs_few` says that
    /// the stream is known to run out.
    pub fn step(
        &self,
        worker: &mut Worker,
        tracked_survivors: &[TrackedSurvivor],
        are_inputs_few: bool,
        deadline: Deadline,
    ) -> Result<bool> {
        let unproved =
            || tracked_survivors.iter().enumerate().filter(|(_, tracked)| tracked.is_unproved());
        let (mut batch, mut has_more) = (Vec::new(), unproved().next().is_some());
        let batch_end = Deadline::after(BATCH_TIME.min(deadline.remaining() / 2));
        while has_more && batch.len() < BATCH_SIZE {
            match self.inputs.next(worker)? {
                Next::Case(case) => batch.push(Arc::<TestCase>::from(case)),
                Next::Miss => {}
                Next::Exhausted => has_more = false,
            }
            if batch_end.has_passed() {
                break;
            }
        }
        let lacking = tracked_survivors.iter().filter(|tracked| tracked.lacks_inputs());
        let needed: Option<Duration> = lacking.map(TrackedSurvivor::time_needed).sum();
        let available = deadline.remaining() * worker.engine.worker_count() as u32;
        let can_complete = needed.is_some_and(|needed| needed < available);
        for (index, tracked) in unproved().take_while(|_| !deadline.has_passed()) {
            let _span = info_span!("survivor", index).entered();
            let started = Instant::now();
            // No input comes twice, so when few are left, each is tried however long it takes.
            let is_scarce = (are_inputs_few && tracked.lacks_inputs()) || batch.len() < BATCH_SIZE;
            let has_time = || {
                let is_needed = is_scarce || (can_complete && tracked.lacks_inputs());
                started.elapsed() < TIME_PER_SURVIVOR || (is_needed && !deadline.has_passed())
            };
            for case in batch.iter().take_while(|_| has_time()) {
                tracked.runs_in_round.fetch_add(1, Ordering::Relaxed);
                if let Some(result) = self.confirmed_failure(worker, &tracked.survivor, case) {
                    info!(verdict = %result.verdict, input = ?case.origin.to_string(), "proved wrong");
                    _ = tracked.counterexample.set(Counterexample::new(case.clone(), result));
                    break;
                }
            }
            *lock(&tracked.spent) += started.elapsed();
            worker.while_idle(|| ());
        }
        Ok(has_more)
    }

    /// Shrinks the counterexamples to a few small inputs that together kill every survivor proved wrong.
    pub fn shrink_counterexamples(
        &self,
        engine: &Engine,
        tracked_survivors: &[TrackedSurvivor],
        deadline: Deadline,
        countdown: &Countdown,
    ) -> Result<Vec<KillingInput>> {
        let proved = tracked_survivors.iter().enumerate();
        let proved: Vec<(usize, &Counterexample)> = proved
            .filter_map(|(index, tracked)| Some((index, tracked.counterexample.get()?)))
            .collect();
        let (killing_inputs, left) =
            (Mutex::new(Vec::<KillingInput>::new()), AtomicUsize::new(proved.len()));
        engine.try_map(&proved, |worker, &(index, counterexample)| {
            let _span = info_span!("survivor", index).entered();
            let fails = &|worker: &mut Worker, case: &TestCase| {
                countdown.update(|| text::count(lock(&killing_inputs).len(), "hole"));
                self.confirmed_failure(worker, &tracked_survivors[index].survivor, case)
            };
            // Most survivors fail an input that is already shrunk, so the others can take twice their share of time.
            let share =
                2.0 * engine.worker_count() as f64 / left.fetch_sub(1, Ordering::Relaxed) as f64;
            let known: Vec<_> = lock(&killing_inputs)
                .iter()
                .map(|killing_input| killing_input.counterexample.case.clone())
                .collect();
            let mut known = known.iter().enumerate().take_while(|_| !deadline.has_passed());
            if let Some((at, result)) =
                known.find_map(|(at, case)| Some((at, fails(worker, case)?)))
            {
                lock(&killing_inputs)[at].results.push((index, result));
                return Ok(());
            }
            let mut counterexample = counterexample.clone();
            if self.oracle.problem().has_validator() {
                let (oracle, inputs, deadline) =
                    (self.oracle, self.inputs, deadline.fraction(share));
                CounterexampleShrinker { oracle, inputs, fails, deadline }
                    .shrink(worker, &mut counterexample)?;
            }
            let (mut killing_inputs, text) =
                (lock(&killing_inputs), counterexample.case.read_text());
            let result = (index, counterexample.result.clone());
            match killing_inputs.iter_mut().find(|killing_input| {
                text.is_some() && killing_input.counterexample.case.read_text() == text
            }) {
                Some(same) => same.results.push(result),
                None => killing_inputs.push(KillingInput { counterexample, results: vec![result] }),
            }
            Ok(())
        })?;
        Ok(std::mem::take(&mut lock(&killing_inputs)))
    }

    /// Runs the survivors that are still unproved on the shrunk inputs, since many share a mistake.
    pub fn try_on_unproved(
        &self,
        engine: &Engine,
        tracked_survivors: &[TrackedSurvivor],
        killing_inputs: &mut [KillingInput],
        deadline: Deadline,
    ) {
        let unproved = tracked_survivors.iter().enumerate().filter(|(_, it)| it.is_unproved());
        let failures = engine.map(&Vec::from_iter(unproved), |worker, &(index, tracked)| {
            let inputs = killing_inputs.iter().enumerate();
            inputs.take_while(|_| !deadline.has_passed()).find_map(|(at, input)| {
                let case = &input.counterexample.case;
                let result = self.confirmed_failure(worker, &tracked.survivor, case)?;
                _ = tracked.counterexample.set(Counterexample::new(case.clone(), result.clone()));
                Some((at, (index, result)))
            })
        });
        failures.into_iter().flatten().for_each(|(at, it)| killing_inputs[at].results.push(it));
    }
}

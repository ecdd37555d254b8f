//! An input that a program fails, and shrinking it while it stays valid and fails the same way.

use std::sync::Arc;
use std::time::Duration;

use judge_core::error::Result;
use judge_core::verdict::Verdict;
use judge_engine::grade::TestResult;
use judge_engine::kit::Rng;
use judge_engine::program::Worker;
use tracing::{debug, info, info_span};

use super::case::{Origin, TestCase};
use super::deadline::Deadline;
use super::generator::{GeneratorCommand, new_seed};
use super::input_stream::InputStream;
use super::oracle::{CandidateInput, Oracle};
use super::shrink::{ShrinkStep, complexity, shrink};

pub const MIN_SHRINK_TIME: Duration = Duration::from_secs(10);
/// A failure may be rare at a small size, so each size gets this many seeds.
const SEEDS_PER_SIZE: usize = 4;

#[derive(Clone)]
pub struct Counterexample {
    pub case: Arc<TestCase>,
    pub result: TestResult,
    /// Where the first failing input came from. Safe to print.
    pub origin: String,
    pub original_size: u64,
    /// Shrinking ran out of time.
    pub shrinking_timed_out: bool,
}

/// Runs the program on a case, and returns its result if it fails.
pub type FailureCheck<'a> = &'a dyn Fn(&mut Worker, &TestCase) -> Option<TestResult>;

pub struct CounterexampleShrinker<'a, 'p> {
    pub oracle: &'a Oracle<'p>,
    pub inputs: &'a InputStream<'a, 'p>,
    pub fails: FailureCheck<'a>,
    pub deadline: Deadline,
}

/// The same verdict and, for a crash, the same signal or exit code. A time just over the limit would
/// not fail reliably.
fn is_same_failure(first: &TestResult, other: &TestResult) -> bool {
    first.verdict == other.verdict
        && (first.verdict != Verdict::Rte || first.message == other.message)
        && !other.is_just_over
}

impl Counterexample {
    pub(crate) fn new(case: Arc<TestCase>, result: TestResult) -> Self {
        let (origin, original_size) = (case.origin.to_string(), case.size);
        Self { case, result, origin, original_size, shrinking_timed_out: false }
    }
}

impl CounterexampleShrinker<'_, '_> {
    /// Without a validator only the generator's arguments are lowered, as edited text may be invalid.
    pub fn shrink(&self, worker: &mut Worker, counterexample: &mut Counterexample) -> Result<()> {
        let _span = info_span!("shrink", from_bytes = counterexample.case.size).entered();
        if let Origin::Generated(command, seed) = counterexample.case.origin.clone() {
            self.lower_arguments(worker, counterexample, command, seed)?;
        }
        if let Some(text) =
            counterexample.case.read_text().filter(|_| self.oracle.problem().has_validator())
        {
            let (group, origin) = (
                self.inputs.validation_group(&counterexample.case),
                counterexample.case.origin.edited(),
            );
            let mut failed = Ok(());
            shrink(text, &self.inputs.extremes(), self.deadline, &mut |text| {
                // Releases the shared lock, so that a worker waiting for exclusive use can run.
                worker.while_idle(|| ());
                let candidate = failed
                    .clone()
                    .and_then(|()| self.oracle.write_input(worker, text, group, origin.clone()));
                candidate
                    .and_then(|candidate| self.try_candidate(worker, counterexample, candidate))
                    .unwrap_or_else(|error| {
                        failed = Err(error);
                        ShrinkStep::Passes
                    })
            });
            failed?;
        }
        counterexample.shrinking_timed_out = self.deadline.has_passed();
        info!(
            bytes = counterexample.case.size,
            timed_out = counterexample.shrinking_timed_out,
            "finished"
        );
        Ok(())
    }

    fn try_candidate(
        &self,
        worker: &mut Worker,
        counterexample: &mut Counterexample,
        candidate: CandidateInput,
    ) -> Result<ShrinkStep> {
        let Some(case) = self.oracle.prepare_candidate(worker, candidate)? else {
            return Ok(ShrinkStep::Invalid);
        };
        match (self.fails)(worker, &case)
            .filter(|result| is_same_failure(&counterexample.result, result))
        {
            Some(result) => (counterexample.case, counterexample.result) = (Arc::new(case), result),
            None => return Ok(ShrinkStep::Passes),
        }
        debug!(bytes = counterexample.case.size, "a simpler input fails too");
        Ok(ShrinkStep::Fails)
    }

    fn lower_arguments(
        &self,
        worker: &mut Worker,
        counterexample: &mut Counterexample,
        mut command: GeneratorCommand,
        seed: u32,
    ) -> Result<()> {
        let deadline =
            self.deadline.fraction(if self.oracle.problem().has_validator() { 0.25 } else { 1.0 });
        let mut rng = Rng::new(seed.into());
        let others = if command.is_seeded() { SEEDS_PER_SIZE - 1 } else { 0 };
        let seeds: Vec<u32> =
            [seed].into_iter().chain((0..others).map(|_| new_seed(&mut rng))).collect();
        // First lower each argument that cuts the number of tokens, as a narrower range of values could
        // prevent that later. Then lower all at once, since one often bounds another, and then the rest.
        let each =
            |counts_only| command.sizes().into_iter().map(move |(at, _)| (Some(at), counts_only));
        let rounds: Vec<_> = each(true).chain([(None, true)]).chain(each(false)).collect();
        for (chosen, counts_only) in rounds {
            let mut sizes = command.sizes();
            sizes.retain(|&(position, _)| chosen.is_none_or(|chosen| chosen == position));
            let largest = sizes.iter().map(|&(_, size)| size).max().unwrap_or(0);
            let caps =
                std::iter::successors(Some(1), |cap| Some(cap + 1 + cap / 3 + cap / 64 * 64));
            'caps: for cap in caps.take_while(|&cap| cap < largest) {
                let smaller =
                    command.with_sizes(sizes.iter().map(|&(at, size)| (at, size.min(cap))));
                for &seed in &seeds {
                    if deadline.has_passed() {
                        return Ok(());
                    }
                    let Some(candidate) = self.oracle.generate(worker, smaller.clone(), seed)?
                    else {
                        break;
                    };
                    if !is_simpler(&candidate, &counterexample.case, counts_only) {
                        break;
                    }
                    if self.try_candidate(worker, counterexample, candidate)? == ShrinkStep::Fails {
                        command = smaller;
                        break 'caps;
                    }
                }
            }
        }
        Ok(())
    }
}

fn is_simpler(candidate: &CandidateInput, case: &TestCase, needs_fewer_tokens: bool) -> bool {
    let size = candidate.file.as_file().metadata().map_or(u64::MAX, |metadata| metadata.len());
    let texts = || Some((case.read_text()?, std::fs::read_to_string(candidate.file.path()).ok()?));
    size < case.size
        && texts().is_none_or(|(old, new)| {
            let (old, new) = (complexity(&old), complexity(&new));
            if needs_fewer_tokens { new.0 < old.0 } else { new < old }
        })
}

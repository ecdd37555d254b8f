//! Proving survivors wrong: searching for inputs that they fail, and shrinking those.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::case::Case;
use super::clock::{Countdown, Deadline};
use super::lab::{Lab, falls_short};
use super::screen::{Original, Survivor};
use super::supply::{Next, Supply};
use super::witness::{Shrinking, Witness};
use crate::error::Result;
use crate::grade::TestResult;
use crate::program::{Engine, Worker, locked};
use crate::text;
use crate::verdict::Verdict;

/// Inputs are made in batches, so that a survivor's sandbox is set up once for many runs.
const BATCH: usize = 32;
const BATCH_TIME: Duration = Duration::from_millis(250);
/// A slow survivor gets no more of a batch than fits in this time.
const TURN: Duration = Duration::from_millis(80);
/// A broken limit proves nothing unless the original stays this many times below it.
const MARGIN: u32 = 3;

pub struct Prover<'a, 'p> {
    pub lab: &'a Lab<'p>,
    pub supply: &'a Supply<'a, 'p>,
    pub originals: &'a [Original<'a>],
}

/// A survivor, and the first input that it was seen to fail.
pub struct Suspect {
    pub survivor: Survivor,
    pub witness: std::sync::OnceLock<Witness>,
}

/// A shrunk input, and the suspects that fail it, by index.
pub struct Catch {
    pub witness: Witness,
    pub results: Vec<(usize, TestResult)>,
}

impl Prover<'_, '_> {
    /// The survivor's result if it fails twice, clearly, where the reference and its original pass.
    fn proof(&self, worker: &mut Worker, survivor: &Survivor, case: &Case) -> Option<TestResult> {
        let (lab, limits) = (self.lab, &self.lab.problem().limits);
        let result = lab.failure(worker, &survivor.program, case)?;
        let model = match survivor.mutation {
            Some(_) => &self.originals[survivor.original].program,
            None => lab.reference.as_ref()?,
        };
        let model = lab.run(worker, model, case);
        let is_clear = |result: &TestResult| match result.verdict {
            // Only CPU time counts: a busy machine stretches wall time at will.
            Verdict::Tle => {
                result.cpu > limits.time
                    && !result.is_just_over
                    && model.cpu * MARGIN <= limits.time
            }
            Verdict::Mle => model.memory * u64::from(MARGIN) <= limits.memory,
            _ => falls_short(result, model.credit),
        };
        let mut repeats = || {
            let again = lab.run(worker, &survivor.program, case);
            again.verdict == result.verdict && is_clear(&again)
        };
        (model.verdict.is_accepted() && is_clear(&result) && repeats()).then_some(result)
    }

    /// Tries one batch of new inputs on every suspect that is not yet proved wrong.
    /// False when there is no such suspect, or no new input.
    pub fn step(
        &self,
        worker: &mut Worker,
        suspects: &[Suspect],
        deadline: Deadline,
    ) -> Result<bool> {
        let open = || suspects.iter().filter(|suspect| suspect.witness.get().is_none());
        let (mut batch, mut flows) = (Vec::new(), open().next().is_some());
        let batch_end = Deadline::after(BATCH_TIME.min(deadline.left() / 2));
        while flows && batch.len() < BATCH {
            match self.supply.next(worker)? {
                Next::Case(case) => batch.push(Arc::<Case>::from(case)),
                Next::Miss => {}
                Next::Dry => flows = false,
            }
            if batch_end.has_passed() {
                break;
            }
        }
        for suspect in open().take_while(|_| !deadline.has_passed()) {
            let began = Instant::now();
            // An input never comes twice, so when they are scarce none is passed over.
            let is_scarce = batch.len() < BATCH;
            let has_time = || began.elapsed() < TURN || (is_scarce && !deadline.has_passed());
            for case in batch.iter().take_while(|_| has_time()) {
                if let Some(result) = self.proof(worker, &suspect.survivor, case) {
                    _ = suspect.witness.set(Witness::new(case.clone(), result));
                    break;
                }
            }
            worker.idle(|| ());
        }
        Ok(flows)
    }

    /// Few small inputs that between them catch every suspect that was proved wrong.
    pub fn catches(
        &self,
        engine: &Engine,
        suspects: &[Suspect],
        deadline: Deadline,
        countdown: &Countdown,
    ) -> Result<Vec<Catch>> {
        let proved = suspects.iter().enumerate();
        let proved: Vec<(usize, &Witness)> =
            proved.filter_map(|(index, suspect)| Some((index, suspect.witness.get()?))).collect();
        let (catches, left) = (Mutex::new(Vec::<Catch>::new()), AtomicUsize::new(proved.len()));
        engine.try_map(&proved, |worker, &(index, witness)| {
            let fails = &|worker: &mut Worker, case: &Case| {
                countdown.show(|| text::count(locked(&catches).len(), "hole"));
                self.proof(worker, &suspects[index].survivor, case)
            };
            // Most will be caught by an input that is shrunk already, so each may take a double share.
            let share = 2.0 * engine.workers() as f64 / left.fetch_sub(1, Ordering::Relaxed) as f64;
            let known: Vec<_> =
                locked(&catches).iter().map(|catch| catch.witness.case.clone()).collect();
            let mut known = known.iter().enumerate().take_while(|_| !deadline.has_passed());
            if let Some((at, result)) =
                known.find_map(|(at, case)| Some((at, fails(worker, case)?)))
            {
                locked(&catches)[at].results.push((index, result));
                return Ok(());
            }
            let mut witness = witness.clone();
            if self.lab.problem().has_validator() {
                let (lab, supply, deadline) = (self.lab, self.supply, deadline.share(share));
                Shrinking { lab, supply, fails, deadline }.shrink(worker, &mut witness)?;
            }
            let (mut catches, text) = (locked(&catches), witness.case.text());
            let result = (index, witness.result.clone());
            match catches
                .iter_mut()
                .find(|catch| text.is_some() && catch.witness.case.text() == text)
            {
                Some(same) => same.results.push(result),
                None => catches.push(Catch { witness, results: vec![result] }),
            }
            Ok(())
        })?;
        Ok(std::mem::take(&mut locked(&catches)))
    }
}

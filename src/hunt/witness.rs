//! A case that a program fails, and making it small while it stays valid and fails the same way.

use std::sync::Arc;

use super::case::{Case, Origin};
use super::clock::Deadline;
use super::kit::Rng;
use super::lab::{Draft, Lab};
use super::recipe::{Recipe, new_seed};
use super::shrink::{Outcome, complexity, shrink};
use super::supply::Supply;
use crate::error::Result;
use crate::grade::TestResult;
use crate::program::Worker;
use crate::verdict::Verdict;

/// A failure may be rare at a small size, so each size gets this many seeds.
const SEEDS_FOR_A_SIZE: usize = 4;

#[derive(Clone)]
pub struct Witness {
    pub case: Arc<Case>,
    pub result: TestResult,
    /// Where the first failing input came from. Safe to print.
    pub origin: String,
    pub first_size: u64,
    /// Shrinking ran out of time.
    pub is_unfinished: bool,
}

/// The failing result on a case, if there is one.
pub type Verdicts<'a> = &'a dyn Fn(&mut Worker, &Case) -> Option<TestResult>;

pub struct Shrinking<'a, 'p> {
    pub lab: &'a Lab<'p>,
    pub supply: &'a Supply<'a, 'p>,
    pub fails: Verdicts<'a>,
    pub deadline: Deadline,
}

/// The same verdict and, for a crash, the same signal or exit code. A time just over the limit would
/// not fail reliably.
fn is_alike(first: &TestResult, other: &TestResult) -> bool {
    first.verdict == other.verdict
        && (first.verdict != Verdict::Rte || first.message == other.message)
        && !other.is_just_over
}

impl Witness {
    pub(super) fn new(case: Arc<Case>, result: TestResult) -> Self {
        let (origin, first_size) = (case.origin.to_string(), case.size);
        Self { case, result, origin, first_size, is_unfinished: false }
    }
}

impl Shrinking<'_, '_> {
    /// Without a validator only the generator's arguments are lowered, as edited text may be invalid.
    pub fn shrink(&self, worker: &mut Worker, witness: &mut Witness) -> Result<()> {
        if let Origin::Generated(recipe, seed) = witness.case.origin.clone() {
            self.lower_arguments(worker, witness, recipe, seed)?;
        }
        if let Some(text) = witness.case.text().filter(|_| self.lab.problem().has_validator()) {
            let (group, origin) = (self.supply.home(&witness.case), witness.case.origin.edited());
            let mut failed = Ok(());
            shrink(text, &self.supply.extremes(), self.deadline, &mut |text| {
                // Lets in a worker that waits to time a run alone.
                worker.idle(|| ());
                let draft = failed
                    .clone()
                    .and_then(|()| self.lab.write(worker, text, group, origin.clone()));
                draft.and_then(|draft| self.offer(worker, witness, draft)).unwrap_or_else(|error| {
                    failed = Err(error);
                    Outcome::Passes
                })
            });
            failed?;
        }
        witness.is_unfinished = self.deadline.has_passed();
        Ok(())
    }

    fn offer(&self, worker: &mut Worker, witness: &mut Witness, draft: Draft) -> Result<Outcome> {
        let Some(case) = self.lab.admit(worker, draft)? else { return Ok(Outcome::Invalid) };
        match (self.fails)(worker, &case).filter(|result| is_alike(&witness.result, result)) {
            Some(result) => (witness.case, witness.result) = (Arc::new(case), result),
            None => return Ok(Outcome::Passes),
        }
        Ok(Outcome::Fails)
    }

    fn lower_arguments(
        &self,
        worker: &mut Worker,
        witness: &mut Witness,
        mut recipe: Recipe,
        seed: u32,
    ) -> Result<()> {
        let deadline =
            self.deadline.share(if self.lab.problem().has_validator() { 0.25 } else { 1.0 });
        let mut rng = Rng::new(seed.into());
        let others = if recipe.is_seeded() { SEEDS_FOR_A_SIZE - 1 } else { 0 };
        let seeds: Vec<u32> =
            [seed].into_iter().chain((0..others).map(|_| new_seed(&mut rng))).collect();
        // Counts go first, as a smaller range of values may keep them from shrinking. Then all sizes
        // at once, since one often bounds another, and then whatever is left.
        let each =
            |counts_only| recipe.sizes().into_iter().map(move |(at, _)| (Some(at), counts_only));
        let rounds: Vec<_> = each(true).chain([(None, true)]).chain(each(false)).collect();
        for (chosen, counts_only) in rounds {
            let mut sizes = recipe.sizes();
            sizes.retain(|&(position, _)| chosen.is_none_or(|chosen| chosen == position));
            let largest = sizes.iter().map(|&(_, size)| size).max().unwrap_or(0);
            let caps =
                std::iter::successors(Some(1), |cap| Some(cap + 1 + cap / 3 + cap / 64 * 64));
            'caps: for cap in caps.take_while(|&cap| cap < largest) {
                let smaller = recipe.resized(sizes.iter().map(|&(at, size)| (at, size.min(cap))));
                for &seed in &seeds {
                    if deadline.has_passed() {
                        return Ok(());
                    }
                    let Some(draft) = self.lab.generate(worker, smaller.clone(), seed)? else {
                        break;
                    };
                    if !is_simpler(&draft, &witness.case, counts_only) {
                        break;
                    }
                    if self.offer(worker, witness, draft)? == Outcome::Fails {
                        recipe = smaller;
                        break 'caps;
                    }
                }
            }
        }
        Ok(())
    }
}

fn is_simpler(draft: &Draft, case: &Case, needs_fewer_tokens: bool) -> bool {
    let size = draft.file.as_file().metadata().map_or(u64::MAX, |metadata| metadata.len());
    let texts = || Some((case.text()?, std::fs::read_to_string(draft.file.path()).ok()?));
    size < case.size
        && texts().is_none_or(|(old, new)| {
            let (old, new) = (complexity(&old), complexity(&new));
            if needs_fewer_tokens { new.0 < old.0 } else { new < old }
        })
}

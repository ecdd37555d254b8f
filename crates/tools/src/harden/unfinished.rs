//! What a search left undone. Only if that is nothing does finding no hole mean something.

use super::runner::MutantCounts;
use super::survivors::{CounterexampleSearch, MIN_INPUTS, TrackedSurvivor};
use crate::stress::case::TestCase;

/// With tests this short, a validator may allow fewer than [`MIN_INPUTS`] inputs. With longer ones,
/// running out shows only that the search cannot make inputs that it accepts.
const MAX_TINY_INPUT_BYTES: u64 = 6;

#[derive(Debug, PartialEq)]
pub enum Unfinished {
    NoMutants,
    Untested {
        untested: usize,
        total: usize,
    },
    /// Survivors that there was no time to run on enough inputs.
    FewRuns {
        survivors: usize,
        /// The inputs of the survivor that got the fewest.
        fewest: usize,
    },
    /// Only so many new inputs could be made.
    FewInputs(usize),
    JuryFailed,
    /// So many submissions got a judge error.
    Unjudged(usize),
}

pub fn find(
    counts: &[MutantCounts],
    tracked_survivors: &[TrackedSurvivor],
    search: &CounterexampleSearch,
    tests: &[TestCase],
) -> Vec<Unfinished> {
    let sum = |count: fn(&MutantCounts) -> usize| counts.iter().map(count).sum::<usize>();
    let (total, untested) = (sum(|counts| counts.total), sum(|counts| counts.untested));
    let mut unfinished = Vec::new();
    if !counts.is_empty() && sum(|counts| counts.not_compiled) == total {
        unfinished.push(Unfinished::NoMutants);
    }
    if untested > 0 {
        unfinished.push(Unfinished::Untested { untested, total });
    }

    // An input may come again in a later round, and counts once.
    let made = search.inputs.generated_count();
    let (tried_all, others): (Vec<_>, Vec<_>) = (tracked_survivors.iter())
        .filter(|tracked| tracked.is_unproved() && tracked.runs().min(made) < MIN_INPUTS)
        .partition(|tracked| tracked.has_tried_all);
    if let Some(fewest) = others.iter().map(|tracked| tracked.runs().min(made)).min() {
        unfinished.push(Unfinished::FewRuns { survivors: others.len(), fewest });
    }
    let are_all_inputs = made > 0
        && search.oracle.problem().has_validator()
        && tests.iter().all(|test| test.size <= MAX_TINY_INPUT_BYTES);
    if !tried_all.is_empty() && !are_all_inputs {
        unfinished.push(Unfinished::FewInputs(made));
    }
    if search.oracle.skipped.has_jury_failure() {
        unfinished.push(Unfinished::JuryFailed);
    }
    unfinished
}

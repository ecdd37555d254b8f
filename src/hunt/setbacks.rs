//! Inputs that had to be set aside because one of the jury's programs failed on them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::case::Origin;
use crate::error::{Error, Fault, Result};
use crate::program::locked;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setback {
    /// The validator, the reference, the checker or the interactor failed.
    Jury,
    /// One of them passed a limit, as a slow but right reference may.
    Limit,
    Generator,
    Invalid,
}

/// For each kind, and whether the input was a given one: how many, and the first.
#[derive(Default)]
pub struct Setbacks(Mutex<BTreeMap<(Setback, bool), (usize, Error)>>);

impl Setbacks {
    pub fn note(&self, setback: Setback, origin: &Origin, error: Error) {
        // Guesses are expected to be refused.
        if origin.is_given() || matches!(setback, Setback::Jury | Setback::Limit) {
            let first = Error { message: format!("on {origin}, {}", error.message), ..error };
            locked(&self.0).entry((setback, origin.is_given())).or_insert((0, first)).0 += 1;
        }
    }

    /// A jury program's failure is noted and gives nothing; the machine's is still an error.
    pub fn absorb<T>(
        &self,
        setback: Setback,
        origin: &Origin,
        done: Result<T>,
    ) -> Result<Option<T>> {
        match done {
            Err(error) if error.fault == Fault::Jury => {
                // Only a broken limit comes with a remedy, and that is for the problem's own limits.
                let is_limit = setback == Setback::Jury && error.remedy.is_some();
                let setback = if is_limit { Setback::Limit } else { setback };
                self.note(setback, origin, Error { remedy: None, ..error });
                Ok(None)
            }
            done => done.map(Some),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let warning = |(count, first): &(usize, Error)| {
            format!("set aside {}; {first}", text::count(*count, "input"))
        };
        locked(&self.0).values().map(warning).collect()
    }

    /// "Nothing found" is worth nothing from a jury that fails on its own inputs, or made no new one.
    pub fn require_sound_jury(&self, made_inputs: bool) -> Result<()> {
        let noted = locked(&self.0);
        let fatal = noted.get(&(Setback::Jury, true)).or(noted.values().find(|_| !made_inputs));
        fatal.map_or(Ok(()), |(_, first)| {
            Err(first
                .clone()
                .remedy("the search depends on the jury's programs: fix this one first"))
        })
    }
}

//! What is known of a machine that judges, and how it is found out.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::contest::records::Submission;
use crate::error::Result;
use crate::language::Language;
use crate::program::Engine;
use crate::sandbox::Tier;

#[derive(Clone, PartialEq)]
pub struct Profile {
    pub name: String,
    pub tier: Tier,
    /// The version of each language that passed its self-test, by id.
    pub toolchains: BTreeMap<String, String>,
    /// Jobs that it runs at once.
    pub slots: usize,
    /// As a multiple of the server's. Absent for the server itself.
    pub speed: Option<f64>,
    /// The ids of the problems that it could not set up.
    pub unfit: BTreeSet<String>,
    /// What the jury should look into. Safe to print.
    pub troubles: Vec<String>,
}

impl Profile {
    pub fn of_server(engine: &Engine, slots: usize, toolchains: BTreeMap<String, String>) -> Self {
        Self {
            name: super::local::NAME.into(),
            tier: engine.sandbox.tier(),
            toolchains,
            slots: slots.min(engine.workers()),
            speed: None,
            unfit: BTreeSet::new(),
            troubles: Vec::new(),
        }
    }

    pub fn takes(&self, submission: &Submission) -> bool {
        self.toolchains.contains_key(&submission.language)
            && !self.unfit.contains(&submission.problem)
    }
}

/// Really tries each language: its version, or why it does not work.
pub fn try_languages(engine: &Engine, languages: &[Arc<Language>]) -> Vec<Result<String>> {
    engine.map(languages, |worker, language| {
        worker.try_language(language)?;
        worker.version(language)
    })
}

/// How long a fixed mix of arithmetic, branches and scattered reads takes on one core. A machine may
/// be busy as it starts, so this is CPU time, of the quickest of many short rounds.
pub fn pace() -> Duration {
    const WORDS: usize = 1 << 15;
    let spent = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let mut table = vec![1_u64; WORDS];
    let round = |_| {
        let (began, mut state) = (spent(), black_box(1_u64));
        for _ in 0..WORDS {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let word = &mut table[(state >> 40) as usize % WORDS];
            match *word >> 62 {
                0 => state ^= *word,
                _ => state = state.rotate_left(7) ^ (*word / (state >> 48 | 1)),
            }
            *word = state;
        }
        black_box(state);
        spent() - began
    };
    (0..100).map(round).min().unwrap_or_default()
}

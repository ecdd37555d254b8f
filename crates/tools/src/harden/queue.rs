//! The mutants of one solution that are not decided yet, and the order of their tests.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::mutate::Mutation;
use super::original::Original;

/// A kill of a mutant on the same line says this much more about a test than another kill.
const SAME_LINE_WEIGHT: f64 = 20.0;

/// Declared in the order in which a mutant may pass through them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Running from a schema.
    Screen,
    /// Running its own build, under a tight time limit.
    Build,
    /// Running under the real limit, having been far slower than its original. That takes long and
    /// teaches little, so these come last.
    Slow,
}

pub struct Mutant {
    /// Its position among the solution's mutants.
    pub number: usize,
    pub mutation: Mutation,
    /// A test that it is likely to fail.
    pub suspect_test: Option<usize>,
}

pub struct MutantQueue {
    to_screen: VecDeque<Mutant>,
    /// By number, so that those that get a build are a fair sample too.
    to_build: BTreeMap<usize, Mutant>,
    slow: VecDeque<Mutant>,
    /// The time spent on each stage.
    spent: [Duration; 3],
    /// A worker is compiling the schema for the next mutants to screen.
    pub awaits_schema: bool,
}

impl MutantQueue {
    pub fn new(mutations: &[(usize, Mutation)], can_screen: bool) -> Self {
        let mut queue = Self {
            to_screen: VecDeque::new(),
            to_build: BTreeMap::new(),
            slow: VecDeque::new(),
            spent: Default::default(),
            awaits_schema: false,
        };
        for (number, mutation) in mutations.iter().cloned() {
            let is_screened = can_screen && mutation.may_be_in_schema();
            let stage = if is_screened { Stage::Screen } else { Stage::Build };
            queue.push(stage, Mutant { number, mutation, suspect_test: None });
        }
        queue
    }

    pub fn len(&self) -> usize {
        self.to_screen.len() + self.to_build.len() + self.slow.len()
    }

    pub fn has_only_slow_mutants(&self) -> bool {
        self.len() == self.slow.len()
    }

    /// The queue with the least of these goes next.
    pub fn priority(&self) -> impl Ord + use<> {
        let is_blocked = self.awaits_schema && self.to_build.is_empty();
        (self.has_only_slow_mutants(), is_blocked, self.spent.iter().sum::<Duration>())
    }

    pub fn record_time(&mut self, stage: Stage, time: Duration) {
        self.spent[stage as usize] += time;
    }

    pub fn push(&mut self, stage: Stage, mutant: Mutant) {
        match stage {
            Stage::Screen => self.to_screen.push_back(mutant),
            Stage::Build => _ = self.to_build.insert(mutant.number, mutant),
            Stage::Slow => self.slow.push_back(mutant),
        }
    }

    /// Screening decides the most mutants, and only builds find survivors, so they share the time.
    pub fn pop(&mut self) -> Option<(Stage, Mutant)> {
        let [screening, building, _] = self.spent;
        if (self.to_screen.is_empty() || self.awaits_schema || building < screening)
            && let Some((_, mutant)) = self.to_build.pop_first()
        {
            return Some((Stage::Build, mutant));
        }
        // Building one is better than waiting for the schema.
        let stage = if self.awaits_schema { Stage::Build } else { Stage::Screen };
        let screened = self.to_screen.pop_front().map(|mutant| (stage, mutant));
        screened.or_else(|| Some((Stage::Slow, self.slow.pop_front()?)))
    }
}

/// Which tests have killed mutants.
pub struct Kills {
    by_test: Vec<usize>,
    /// The tests, for each solution's index and line.
    by_line: BTreeMap<(usize, usize), Vec<usize>>,
}

impl Kills {
    pub fn new(tests: usize) -> Self {
        Self { by_test: vec![0; tests], by_line: BTreeMap::new() }
    }

    pub fn record(&mut self, place: (usize, usize), test: usize) {
        self.by_test[test] += 1;
        self.by_line.entry(place).or_default().push(test);
    }

    /// Orders the tests by kills per second of run time, the highest first.
    pub fn test_order(
        &self,
        original: &Original,
        place: (usize, usize),
        mutant: &Mutant,
    ) -> Vec<usize> {
        let mut rates = Vec::from_iter(self.by_test.iter().map(|&kills| kills as f64 + 0.1));
        for &test in self.by_line.get(&place).into_iter().flatten() {
            rates[test] += SAME_LINE_WEIGHT;
        }
        if let Some(test) = mutant.suspect_test {
            rates[test] = f64::INFINITY;
        }
        let rate = |test: usize| rates[test] / original.run_time(test).as_secs_f64();
        let mut order = Vec::from_iter(0..rates.len());
        order.sort_by(|&a, &b| rate(b).total_cmp(&rate(a)));
        order
    }
}

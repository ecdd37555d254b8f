//! Running mutants on the problem's tests, to keep those that pass them all.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::case::Case;
use super::clock::Deadline;
use super::harden::{Subject, Tally};
use super::lab::falls_short;
use super::mutate::Mutation;
use crate::error::Result;
use crate::grade::{self, TestResult, run_test};
use crate::problem::Problem;
use crate::program::{Built, Program, Worker, locked};
use crate::testset::Jury;
use crate::verdict::Verdict;

/// A solution that passes every test.
pub struct Original<'a> {
    pub subject: &'a Subject,
    pub program: Arc<Program>,
    /// Its result on each test.
    pub results: Vec<TestResult>,
}

/// A program that passes every test: a mutant, or an original that may be wrong itself.
pub struct Survivor {
    pub original: usize,
    pub mutation: Option<Mutation>,
    pub program: Arc<Program>,
}

struct Queue {
    waiting: VecDeque<Mutation>,
    /// Mutants that were far slower than their original. Seeing them reach the real limit takes
    /// long and teaches little, so they come last.
    slow: VecDeque<Mutation>,
    spent: Duration,
    /// How many mutants each test has caught.
    catches: Vec<usize>,
    tally: Tally,
}

enum Fate {
    NotCompiled,
    Caught(usize),
    Slow,
    OutOfTime,
    Survived(Arc<Program>),
}

pub struct Screen<'a> {
    jury: &'a Jury<'a>,
    /// For each original, the jury of its `hurried` problem.
    hurried: &'a [Jury<'a>],
    originals: &'a [Original<'a>],
    tests: &'a [Case],
    queues: Mutex<Vec<Queue>>,
}

impl Original<'_> {
    /// The problem with a time limit that an endless loop reaches soon.
    pub fn hurried(&self, problem: &Problem) -> Problem {
        let slowest = self.results.iter().map(|result| result.cpu).max().unwrap_or_default();
        let mut hurried = problem.clone();
        let time = slowest * 3 + Duration::from_millis(50);
        if time < problem.limits.time {
            let wall = (time * 4 + Duration::from_millis(400)).min(problem.limits.wall());
            (hurried.limits.time, hurried.limits.wall) = (time, Some(wall));
        }
        hurried
    }
}

impl<'a> Screen<'a> {
    pub fn new(
        jury: &'a Jury<'a>,
        hurried: &'a [Jury<'a>],
        originals: &'a [Original<'a>],
        tests: &'a [Case],
    ) -> Self {
        let queue = |original: &Original| {
            let waiting = VecDeque::from(original.subject.mutations());
            Queue {
                tally: Tally { total: waiting.len(), ..Tally::default() },
                waiting,
                slow: VecDeque::new(),
                spent: Duration::ZERO,
                catches: vec![0; tests.len()],
            }
        };
        let queues = Mutex::new(originals.iter().map(queue).collect());
        Self { jury, hurried, originals, tests, queues }
    }

    /// For each original. Survivors are in none of the counts yet.
    pub fn tallies(&self) -> Vec<Tally> {
        let tally = |queue: &Queue| Tally {
            untested: queue.waiting.len() + queue.slow.len(),
            ..queue.tally
        };
        locked(&self.queues).iter().map(tally).collect()
    }

    pub fn untested(&self) -> usize {
        self.tallies().iter().map(|tally| tally.untested).sum()
    }

    pub fn has_only_slow_ones(&self) -> bool {
        self.untested() > 0 && locked(&self.queues).iter().all(|queue| queue.waiting.is_empty())
    }

    /// Settles one mutant, of the original that has had the least time. False when none is left.
    pub fn step(
        &self,
        worker: &mut Worker,
        deadline: Deadline,
        takes_slow: bool,
        survivors: &Mutex<Vec<Survivor>>,
    ) -> Result<bool> {
        let Some((original, mutation, was_slow)) = self.take(takes_slow) else { return Ok(false) };
        let began = Instant::now();
        let fate = self.fate(worker, original, &mutation, was_slow, deadline)?;
        let queue = &mut locked(&self.queues)[original];
        queue.spent += began.elapsed();
        match fate {
            Fate::NotCompiled => queue.tally.not_compiled += 1,
            Fate::Caught(test) => {
                queue.catches[test] += 1;
                queue.tally.caught += 1;
            }
            Fate::Slow | Fate::OutOfTime => queue.slow.push_back(mutation),
            Fate::Survived(program) => {
                locked(survivors).push(Survivor { original, mutation: Some(mutation), program })
            }
        }
        Ok(true)
    }

    fn take(&self, takes_slow: bool) -> Option<(usize, Mutation, bool)> {
        let mut queues = locked(&self.queues);
        let open = queues.iter_mut().enumerate();
        let open = open.filter(|(_, queue)| {
            !queue.waiting.is_empty() || (takes_slow && !queue.slow.is_empty())
        });
        let (original, queue) =
            open.min_by_key(|(_, queue)| (queue.waiting.is_empty(), queue.spent))?;
        let was_slow = queue.waiting.is_empty();
        Some((original, queue.waiting.pop_front().or_else(|| queue.slow.pop_front())?, was_slow))
    }

    /// The most catches for the time come first.
    fn test_order(&self, original: usize) -> Vec<usize> {
        const OVERHEAD: f64 = 0.002;
        let (queues, results) = (locked(&self.queues), &self.originals[original].results);
        let promise = |test: usize| {
            let catches: usize = queues.iter().map(|queue| queue.catches[test]).sum();
            (catches as f64 + 0.1) / (results[test].cpu.as_secs_f64() + OVERHEAD)
        };
        let mut order: Vec<usize> = (0..self.tests.len()).collect();
        order.sort_by(|&a, &b| promise(b).total_cmp(&promise(a)));
        order
    }

    fn fate(
        &self,
        worker: &mut Worker,
        index: usize,
        mutation: &Mutation,
        was_slow: bool,
        deadline: Deadline,
    ) -> Result<Fate> {
        let (original, limits) = (&self.originals[index], &self.jury.problem.limits);
        let Built::Program(program) =
            grade::build(worker, self.jury.problem, &original.subject.mutant(mutation))?
        else {
            return Ok(Fate::NotCompiled);
        };
        let jury = if was_slow { self.jury } else { &self.hurried[index] };
        for test in self.test_order(index) {
            if deadline.has_passed() {
                return Ok(Fate::OutOfTime);
            }
            let case = &self.tests[test];
            let result = run_test(worker, jury, &program, &case.test, &case.files, None);
            if result.verdict == Verdict::Tle && jury.problem.limits != *limits {
                return Ok(Fate::Slow);
            }
            if falls_short(&result, original.results[test].credit) {
                return Ok(Fate::Caught(test));
            }
        }
        Ok(Fate::Survived(program))
    }
}

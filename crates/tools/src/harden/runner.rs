//! Running mutants on the problem's tests, to keep those that pass them all.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use judge_core::error::Result;
use judge_core::problem::Problem;
use judge_core::sync::lock;
use judge_core::verdict::Verdict;
use judge_engine::grade::run_test;
use judge_engine::program::{BuildResult, Program, Worker};
use judge_engine::testset::JuryPrograms;
use serde::Serialize;
use tracing::{info, info_span};

use super::mutate::Mutation;
use super::original::Original;
use super::queue::{Kills, Mutant, MutantQueue, Stage};
use super::screen::{Screen, Screening};
use crate::stress::case::TestCase;
use crate::stress::deadline::Deadline;
use crate::stress::oracle::is_worse_than;

/// The mutants in one schema. The time to compile it grows faster than their number.
const SCHEMA_SIZE: usize = 250;

/// The number of mutants with each outcome. The five outcomes add up to `total`.
#[derive(Clone, Copy, Default, Serialize)]
pub struct MutantCounts {
    pub total: usize,
    pub not_compiled: usize,
    pub caught: usize,
    pub proved_wrong: usize,
    pub unproved: usize,
    pub untested: usize,
}

/// A program that passes every test.
pub struct Survivor {
    pub subject: Subject,
    pub program: Arc<Program>,
}

/// Each has the index of its original, or of the submission.
pub enum Subject {
    Mutant(usize, Mutation),
    /// An unchanged solution may be wrong itself.
    Original(usize),
    Submission(usize),
}

enum MutantStatus {
    NotCompiled,
    Killed(usize),
    /// It goes on to this stage, with a test that it may fail.
    Undecided(Stage, Option<usize>),
    Survived(Arc<Program>),
}

/// What the mutants of one original are run with.
struct Family<'a> {
    original: &'a Original<'a>,
    mutations: Vec<(usize, Mutation)>,
    /// The problem under [`Original::with_tight_limits`].
    tight_problem: Problem,
    /// For each [`SCHEMA_SIZE`] mutations, their screen if they can have one.
    screens: Vec<OnceLock<Option<Screen<'a>>>>,
}

/// Each list has an entry for each original.
struct Progress {
    queues: Vec<MutantQueue>,
    counts: Vec<MutantCounts>,
    kills: Kills,
}

pub struct MutantRunner<'a> {
    jury: &'a JuryPrograms<'a>,
    tests: &'a [TestCase],
    families: Vec<Family<'a>>,
    progress: Mutex<Progress>,
}

impl<'a> MutantRunner<'a> {
    pub fn new(
        jury: &'a JuryPrograms<'a>,
        originals: &'a [Original<'a>],
        tests: &'a [TestCase],
    ) -> Self {
        let (mut families, mut queues, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for original in originals {
            let mutations = Vec::from_iter((0..).zip(original.target.mutations()));
            queues.push(MutantQueue::new(&mutations, original.target.can_be_screened()));
            counts.push(MutantCounts { total: mutations.len(), ..MutantCounts::default() });
            let screens = mutations.chunks(SCHEMA_SIZE).map(|_| OnceLock::new()).collect();
            let tight_problem = original.with_tight_limits(jury.problem, Duration::MAX);
            families.push(Family { original, mutations, tight_problem, screens });
        }
        let progress = Mutex::new(Progress { queues, counts, kills: Kills::new(tests.len()) });
        Self { jury, tests, families, progress }
    }

    /// The counts for each original. Survivors are not yet counted as proved wrong or unproved.
    pub fn counts(&self) -> Vec<MutantCounts> {
        let progress = lock(&self.progress);
        let count = |(counts, queue): (&MutantCounts, &MutantQueue)| MutantCounts {
            untested: queue.len(),
            ..*counts
        };
        progress.counts.iter().zip(&progress.queues).map(count).collect()
    }

    pub fn untested(&self) -> usize {
        lock(&self.progress).queues.iter().map(MutantQueue::len).sum()
    }

    pub fn has_only_slow_mutants(&self) -> bool {
        lock(&self.progress).queues.iter().all(MutantQueue::has_only_slow_mutants)
    }

    /// Tests one mutant of the original that has had the least time. Returns false when none is left.
    pub fn step(
        &self,
        worker: &mut Worker,
        deadline: Deadline,
        include_slow: bool,
        survivors: &Mutex<Vec<Survivor>>,
    ) -> Result<bool> {
        let Some((index, stage, mutant)) = self.pop_mutant(include_slow) else { return Ok(false) };
        let (family, started) = (&self.families[index], Instant::now());
        let screen = match stage {
            Stage::Screen => self.screen(worker, index, mutant.number, deadline)?,
            Stage::Build | Stage::Slow => None,
        };
        let target = family.original.target;
        let line = target.changed_lines(&mutant.mutation).first().map_or(0, |change| change.line);
        let _span =
            info_span!("mutant", source = ?target.source.name, kind = ?mutant.mutation.kind, line)
                .entered();
        let order = lock(&self.progress).kills.test_order(family.original, (index, line), &mutant);
        let status = match screen.map(|screen| screen.run(worker, mutant.number, &order)) {
            Some(Screening::Killed(test)) => MutantStatus::Killed(test),
            Some(Screening::Slow(test)) => MutantStatus::Undecided(Stage::Slow, Some(test)),
            Some(Screening::Undecided(test)) => MutantStatus::Undecided(Stage::Build, test),
            None if stage == Stage::Screen => MutantStatus::Undecided(Stage::Build, None),
            None => {
                self.build_and_run(worker, family, &mutant.mutation, stage, &order, deadline)?
            }
        };
        let Progress { queues, counts, kills } = &mut *lock(&self.progress);
        queues[index].record_time(stage, started.elapsed());
        match status {
            MutantStatus::NotCompiled => {
                info!("does not compile");
                counts[index].not_compiled += 1;
            }
            MutantStatus::Killed(test) => {
                info!(test = ?self.tests[test].test.name, in_schema = screen.is_some(), "killed");
                kills.record((index, line), test);
                counts[index].caught += 1;
            }
            MutantStatus::Undecided(next, suspect_test) => {
                info!(?next, "postponed");
                queues[index].push(next, Mutant { suspect_test, ..mutant });
            }
            MutantStatus::Survived(program) => {
                info!("survived");
                let subject = Subject::Mutant(index, mutant.mutation);
                lock(survivors).push(Survivor { subject, program })
            }
        }
        Ok(true)
    }

    fn pop_mutant(&self, include_slow: bool) -> Option<(usize, Stage, Mutant)> {
        let queues = &mut lock(&self.progress).queues;
        let pending = queues.iter_mut().enumerate().filter(|(_, queue)| {
            queue.len() > 0 && (include_slow || !queue.has_only_slow_mutants())
        });
        let (index, queue) = pending.min_by_key(|(_, queue)| queue.priority())?;
        let (stage, mutant) = queue.pop()?;
        let screen = &self.families[index].screens[mutant.number / SCHEMA_SIZE];
        queue.awaits_schema |= stage == Stage::Screen && screen.get().is_none();
        Some((index, stage, mutant))
    }

    /// The screen for a mutant, built if it is the first to need it.
    fn screen(
        &self,
        worker: &mut Worker,
        index: usize,
        number: usize,
        deadline: Deadline,
    ) -> Result<Option<&Screen<'a>>> {
        let Family { original, mutations, screens, .. } = &self.families[index];
        let (screen, first) = (&screens[number / SCHEMA_SIZE], number - number % SCHEMA_SIZE);
        if screen.get().is_none() {
            let mutations = &mutations[first..mutations.len().min(first + SCHEMA_SIZE)];
            _ = screen
                .set(Screen::build(worker, self.jury, original, self.tests, mutations, deadline)?);
            lock(&self.progress).queues[index].awaits_schema = false;
        }
        Ok(screen.get().and_then(Option::as_ref))
    }

    fn build_and_run(
        &self,
        worker: &mut Worker,
        Family { original, tight_problem, .. }: &Family,
        mutation: &Mutation,
        stage: Stage,
        order: &[usize],
        deadline: Deadline,
    ) -> Result<MutantStatus> {
        let limits = |jury: &JuryPrograms| jury.problem.limits_for(&original.program.language.id);
        let BuildResult::Program(program) =
            worker.build_submission(self.jury.problem, &original.target.mutant(mutation))?
        else {
            return Ok(MutantStatus::NotCompiled);
        };
        let problem = if stage == Stage::Slow { self.jury.problem } else { tight_problem };
        let jury = self.jury.with_problem(problem);
        for &test in order {
            if deadline.has_passed() {
                return Ok(MutantStatus::Undecided(stage, None));
            }
            let case = &self.tests[test];
            let result = run_test(worker, &jury, &program, &case.test, &case.files, None);
            if result.verdict == Verdict::Tle && limits(&jury) != limits(self.jury) {
                return Ok(MutantStatus::Undecided(Stage::Slow, Some(test)));
            }
            if is_worse_than(problem, &result, original.results[test].credit) {
                return Ok(MutantStatus::Killed(test));
            }
        }
        Ok(MutantStatus::Survived(program))
    }
}

//! Sharing the tests of one or more programs among workers.

use std::cell::Cell;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use judge_core::sync::lock;
use tracing::{Span, info_span};

use super::job::{Attempt, GradingJob};
use super::result::TestResult;
use super::score::ScoreSummary;
use super::test_queue::TestQueue;
use crate::program::{Engine, Program, Worker};
use crate::testset::{Observer, ProgressEvent};

/// Less work is not worth starting another container for.
const MIN_WORK_PER_CORE: Duration = Duration::from_millis(20);

/// The results of the needed tests, in test order, and what they add up to.
pub type GradedTests = (ScoreSummary, Vec<TestResult>);

/// Tests each program, on all workers.
pub fn run_all(
    engine: &Engine,
    job: &GradingJob,
    programs: &[&Arc<Program>],
    observe: Observer,
) -> Vec<GradedTests> {
    let (schedule, runs) =
        (Schedule::new(job, programs, observe), job.plan.tests.len() * programs.len());
    observe(ProgressEvent::Stage("testing", runs));
    engine.run_workers(runs, |worker, current| schedule.step(worker, current, &|| ()));
    engine.map(&Vec::from_iter(0..programs.len()), |worker, &index| schedule.finish(worker, index))
}

/// Tests one program on this worker, and on the cores that are idle meanwhile.
pub fn run_one(worker: &mut Worker, job: &GradingJob, program: &Arc<Program>) -> GradedTests {
    let programs = [program];
    let schedule = Schedule::new(job, &programs, &|_| ());
    let borrowed_step = |worker: &mut Worker| schedule.step(worker, &mut None, &|| ());
    worker.with_idle_cores(borrowed_step, |worker, borrow_cores| {
        let (began, mut runs) = (Instant::now(), 0);
        // Between tests, another worker may run alone.
        while worker.while_idle(|| schedule.wait_for_test(0)) {
            runs += 1;
            let test_began = Instant::now();
            let borrow = || {
                let startable = lock(&schedule.queues)[0].startable();
                borrow_cores(cores_to_borrow(
                    began.elapsed(),
                    runs,
                    test_began.elapsed(),
                    startable,
                ));
            };
            borrow();
            schedule.step(worker, &mut None, &borrow);
        }
    });
    schedule.finish(worker, 0)
}

/// A worker has spent `elapsed` on so many `runs`, and `current` of that on the last one.
fn cores_to_borrow(elapsed: Duration, runs: u32, current: Duration, startable: usize) -> usize {
    if elapsed < MIN_WORK_PER_CORE {
        return 0;
    }
    let work_left = current.max(elapsed / runs).as_micros() * startable as u128;
    startable.min((work_left / MIN_WORK_PER_CORE.as_micros()) as usize)
}

struct Schedule<'a> {
    job: &'a GradingJob<'a>,
    programs: &'a [&'a Arc<Program>],
    observe: Observer<'a>,
    /// One of each for each program.
    spans: Vec<Span>,
    queues: Mutex<Vec<TestQueue<'a>>>,
    run_ended: Condvar,
}

/// A test that a worker has taken. It is recorded when dropped, so that nobody waits for ever after
/// a panic.
struct TakenTest<'s, 'a> {
    schedule: &'s Schedule<'a>,
    program: usize,
    attempt: Attempt,
    result: Option<TestResult>,
}

impl Drop for TakenTest<'_, '_> {
    fn drop(&mut self) {
        lock(&self.schedule.queues)[self.program].record(self.attempt.position, self.result.take());
        self.schedule.run_ended.notify_all();
    }
}

impl<'a> Schedule<'a> {
    fn new(job: &'a GradingJob, programs: &'a [&'a Arc<Program>], observe: Observer<'a>) -> Self {
        let spans = programs.iter().map(|program| info_span!("grade", source = ?program.name));
        let queues = programs.iter().map(|_| TestQueue::new(job.plan, job.options));
        let (spans, queues) = (spans.collect(), Mutex::new(queues.collect()));
        Self { job, programs, observe, spans, queues, run_ended: Condvar::new() }
    }

    /// Runs one test, if any can start. `current` is the program that the worker ran last. `on_poll`
    /// is called at short intervals during the run.
    fn step(&self, worker: &mut Worker, current: &mut Option<usize>, on_poll: &dyn Fn()) -> bool {
        let Some(mut taken) = self.take(*current, worker.may_run_alone()) else { return false };
        let (program, attempt) = (*current.insert(taken.program), taken.attempt);
        let _entered = self.spans[program].enter();
        let (must_give_way, was_cancelled) = (worker.give_way_check(), Cell::new(false));
        let cancelled = || {
            on_poll();
            if must_give_way() || !lock(&self.queues)[program].is_needed(attempt.position) {
                was_cancelled.set(true);
            }
            was_cancelled.get()
        };
        let result = self.job.run_test(worker, self.programs[program], attempt, &cancelled);
        (self.observe)(ProgressEvent::Step(&result.name));
        taken.result = (!was_cancelled.get()).then_some(result);
        true
    }

    /// A worker stays with its program, whose container is already started; then starts a new one;
    /// then helps the others.
    fn take(&self, current: Option<usize>, may_run_alone: bool) -> Option<TakenTest<'_, 'a>> {
        let mut queues = lock(&self.queues);
        let fresh = queues.iter().position(TestQueue::is_untouched);
        current.into_iter().chain(fresh).chain(0..queues.len()).find_map(|program| {
            let attempt = queues[program].take(may_run_alone)?;
            Some(TakenTest { schedule: self, program, attempt, result: None })
        })
    }

    /// Waits until one of the program's tests can start. False once all results are in.
    fn wait_for_test(&self, program: usize) -> bool {
        let queues = self.run_ended.wait_while(lock(&self.queues), |queues| {
            !queues[program].is_complete() && queues[program].peek(true).is_none()
        });
        !queues.unwrap_or_else(PoisonError::into_inner)[program].is_complete()
    }

    fn finish(&self, worker: &mut Worker, program: usize) -> GradedTests {
        let _entered = self.spans[program].enter();
        let mut results = lock(&self.queues)[program].take_results();
        if let Some((position, failure)) =
            results.iter_mut().find(|(_, result)| !result.verdict.is_accepted())
        {
            self.job.add_transcript(worker, self.programs[program], *position, failure);
        }
        let summary = self.job.summarize(worker, &results);
        (summary, results.into_iter().map(|(_, result)| result).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_are_borrowed_only_for_enough_work() {
        let cores = |elapsed, runs, current, startable| {
            let [elapsed, current] = [elapsed, current].map(Duration::from_millis);
            cores_to_borrow(elapsed, runs, current, startable)
        };
        assert_eq!(cores(5, 1, 5, 29), 0, "the first run includes starting a container");
        assert_eq!(cores(25, 25, 0, 5), 0, "a few tiny tests are left");
        assert_eq!(cores(25, 25, 0, 100), 5, "many tiny tests are left");
        assert_eq!(cores(20, 1, 20, 9), 9, "the first test is slow");
        assert_eq!(cores(1100, 1000, 100, 3), 3, "slow tests follow tiny ones");
        assert_eq!(cores(5000, 2, 100, 0), 0);
    }
}

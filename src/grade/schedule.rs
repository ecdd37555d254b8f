//! Sharing the tests of several programs among the workers, with results that do not depend on who ran what.

use std::sync::{Arc, Mutex};

use super::score::Tally;
use super::{Grader, TestResult};
use crate::program::{Engine, Program, Worker, locked};
use crate::testset::{Activity, Observer};

/// The results of the tests that matter, in test order, and what they add up to.
pub type Graded = (Tally, Vec<TestResult>);

/// One program's way through the tests.
#[derive(Default)]
struct Course {
    results: Vec<Option<Box<TestResult>>>,
    matter: Vec<bool>,
    /// Every test before this one has been started or passed over.
    next: usize,
}

impl Course {
    fn new(count: usize) -> Self {
        Self { results: vec![None; count], matter: vec![true; count], next: 0 }
    }

    fn take_next(&mut self) -> Option<usize> {
        let position = (self.next..self.matter.len()).find(|&position| self.matter[position]);
        self.next = position.map_or(self.matter.len(), |position| position + 1);
        position
    }

    fn record(&mut self, grader: &Grader, position: usize, result: TestResult) {
        let narrows = !result.verdict.is_accepted() && !grader.options.all && self.matter[position];
        self.results[position] = Some(Box::new(result));
        if narrows {
            let failed = |position: usize| {
                self.results[position].as_ref().is_some_and(|result| !result.verdict.is_accepted())
            };
            self.matter = grader.plan.still_matter(failed, grader.options.verdict_only);
        }
    }

    /// A test that was run ahead, and turned out not to matter, is left out.
    fn finish(self, worker: &mut Worker, grader: &Grader, program: &Program) -> Graded {
        let run =
            self.results.into_iter().enumerate().filter(|(position, _)| self.matter[*position]);
        let mut kept: Vec<_> =
            run.filter_map(|(position, result)| Some((position, *result?))).collect();
        if let Some((position, failure)) =
            kept.iter_mut().find(|(_, result)| !result.verdict.is_accepted())
        {
            grader.explain(worker, program, *position, failure);
        }
        (grader.tally(worker, &kept), kept.into_iter().map(|(_, result)| result).collect())
    }
}

pub fn run_one(worker: &mut Worker, grader: &Grader, program: &Program) -> Graded {
    let mut course = Course::new(grader.plan.tests.len());
    while let Some(position) = course.take_next() {
        course.record(grader, position, grader.run_test(worker, program, position, &|| false));
        // Between tests, another worker may have the machine to itself.
        worker.idle(|| ());
    }
    course.finish(worker, grader, program)
}

/// The same for each program, on all workers.
pub fn run_all(
    engine: &Engine,
    grader: &Grader,
    programs: &[&Arc<Program>],
    observe: Observer,
) -> Vec<Graded> {
    let count = grader.plan.tests.len();
    let courses = Mutex::new(programs.iter().map(|_| Course::new(count)).collect::<Vec<_>>());
    observe(Activity::Stage("testing", count * programs.len()));

    engine.work(count * programs.len(), |worker, current: &mut Option<usize>| {
        let Some((index, position)) = take_next(&mut locked(&courses), *current) else {
            return false;
        };
        *current = Some(index);
        let cancelled = || !locked(&courses)[index].matter[position];
        let result = grader.run_test(worker, programs[index], position, &cancelled);
        observe(Activity::Step(&result.name));
        locked(&courses)[index].record(grader, position, result);
        true
    });

    engine.map(&Vec::from_iter(0..programs.len()), |worker, &index| {
        let course = std::mem::take(&mut locked(&courses)[index]);
        course.finish(worker, grader, programs[index])
    })
}

/// A worker stays with its program, whose cell is warm; then starts a new one; then helps the others.
fn take_next(courses: &mut [Course], current: Option<usize>) -> Option<(usize, usize)> {
    let fresh = courses.iter().position(|course| course.next == 0);
    current
        .into_iter()
        .chain(fresh)
        .chain(0..courses.len())
        .find_map(|index| Some((index, courses[index].take_next()?)))
}

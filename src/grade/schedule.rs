//! Sharing the tests of several programs among the workers, with results that do not depend on who ran what.

use std::sync::{Arc, Mutex};

use super::{Grader, TestResult, score};
use crate::program::{Engine, Program, locked};
use crate::testset::{Activity, Observer};

/// One program's way through the tests.
struct Course {
    results: Vec<Option<TestResult>>,
    matter: Vec<bool>,
    /// Every test before this one has been started or passed over.
    next: usize,
}

impl Course {
    fn has_work(&mut self) -> bool {
        while self.matter.get(self.next) == Some(&false) {
            self.next += 1;
        }
        self.next < self.matter.len()
    }
}

/// For each program, the results of the tests that matter, in test order.
pub fn run_all(
    engine: &Engine,
    grader: &Grader,
    programs: &[&Arc<Program>],
    observe: Observer,
) -> Vec<Vec<TestResult>> {
    let count = grader.tests.len();
    let course = |_| Course { results: vec![None; count], matter: vec![true; count], next: 0 };
    let courses = Mutex::new(programs.iter().map(course).collect::<Vec<_>>());
    observe(Activity::Stage("testing", count * programs.len()));

    engine.work(count * programs.len(), |worker, current: &mut Option<usize>| {
        let Some((index, position)) = take_next(&mut locked(&courses), *current) else {
            return false;
        };
        *current = Some(index);
        let cancelled = || !locked(&courses)[index].matter[position];
        let result = grader.run_test(worker, programs[index], position, &cancelled);
        observe(Activity::Step(&result.name));

        let course = &mut locked(&courses)[index];
        let narrows =
            !result.verdict.is_accepted() && !grader.options.all && course.matter[position];
        course.results[position] = Some(result);
        if narrows {
            let failed = |position: usize| {
                course.results[position]
                    .as_ref()
                    .is_some_and(|result| !result.verdict.is_accepted())
            };
            course.matter = score::still_matter(&grader.jury.problem.groups, grader.tests, failed);
        }
        true
    });

    let courses = std::mem::take(&mut *locked(&courses));
    let finishing: Vec<_> = courses.into_iter().map(Mutex::new).zip(programs).collect();
    engine.map(&finishing, |worker, (course, program)| {
        let Course { results, matter, .. } = &mut *locked(course);
        // A test that was run ahead, and turned out not to matter, is left out.
        let mut kept: Vec<_> = (0..count)
            .filter(|&position| matter[position])
            .filter_map(|position| Some((position, results[position].take()?)))
            .collect();
        if let Some((position, failure)) =
            kept.iter_mut().find(|(_, result)| !result.verdict.is_accepted())
        {
            grader.explain(worker, program, *position, failure);
        }
        kept.into_iter().map(|(_, result)| result).collect()
    })
}

/// A worker stays with its program, whose cell is warm; then starts a new one; then helps the others.
fn take_next(courses: &mut [Course], current: Option<usize>) -> Option<(usize, usize)> {
    let index = current
        .filter(|&index| courses[index].has_work())
        .or_else(|| courses.iter().position(|course| course.next == 0))
        .or_else(|| courses.iter_mut().position(Course::has_work))?;
    courses[index].next += 1;
    Some((index, courses[index].next - 1))
}

//! One program's progress through the tests. Runs may end in any order, or be cancelled, and the
//! results are still those of one test after another.

use super::job::{Attempt, GradeOptions};
use super::plan::TestPlan;
use super::result::TestResult;

#[derive(Clone)]
enum TestState {
    Waiting,
    Running,
    /// It ended just over the time limit on a borrowed core, and has yet to run alone.
    JustOver,
    Done(Box<TestResult>),
}

pub struct TestQueue<'a> {
    plan: &'a TestPlan<'a>,
    options: GradeOptions,
    tests: Vec<TestState>,
    needed: Vec<bool>,
    /// Every test before this one has its final result, or is skipped.
    first_open: usize,
    /// No needed test from `first_open` up to this one is waiting.
    next: usize,
    /// What the tests before `first_open` have left of the room for kept outputs.
    room_for_output: Option<u64>,
    /// The size of the outputs of later tests, which are not yet cut to their share of that.
    uncut_bytes: u64,
}

impl<'a> TestQueue<'a> {
    pub fn new(plan: &'a TestPlan<'a>, options: GradeOptions) -> Self {
        Self {
            plan,
            options,
            tests: vec![TestState::Waiting; plan.tests.len()],
            needed: vec![true; plan.tests.len()],
            first_open: 0,
            next: 0,
            room_for_output: options.kept_output_bytes,
            uncut_bytes: 0,
        }
    }

    pub fn is_untouched(&self) -> bool {
        self.next == 0
    }

    pub fn is_complete(&self) -> bool {
        self.first_open == self.tests.len()
    }

    pub fn is_needed(&self, position: usize) -> bool {
        self.needed[position]
    }

    /// An upper bound on the tests that could start now.
    pub fn startable(&self) -> usize {
        self.peek(false).map_or(0, |attempt| self.tests.len() - attempt.position)
    }

    /// What [`Self::take`] would give.
    pub fn peek(&self, may_run_alone: bool) -> Option<Attempt> {
        let attempt = |position, is_rerun| Attempt {
            position,
            is_rerun,
            room_for_output: self.room_for_output,
        };
        // Only now is it certain to be needed, and worth stopping all workers for.
        if may_run_alone && matches!(self.tests.get(self.first_open), Some(TestState::JustOver)) {
            return Some(attempt(self.first_open, true));
        }
        // This bounds the memory for the outputs of tests that run ahead of a slow one.
        let may_run_ahead =
            self.options.kept_output_bytes.is_none_or(|max| self.uncut_bytes <= max);
        (self.next < self.tests.len() && (may_run_ahead || self.next == self.first_open))
            .then(|| attempt(self.next, false))
    }

    /// Each attempt must be passed to [`Self::record`].
    pub fn take(&mut self, may_run_alone: bool) -> Option<Attempt> {
        let attempt = self.peek(may_run_alone)?;
        self.tests[attempt.position] = TestState::Running;
        self.advance();
        Some(attempt)
    }

    /// Without a result, the test is run again if it is needed.
    pub fn record(&mut self, position: usize, result: Option<TestResult>) {
        match result.filter(|_| self.needed[position]) {
            None => (self.tests[position], self.next) = (TestState::Waiting, self.first_open),
            Some(result) if result.needs_rerun() => {
                self.tests[position] = TestState::JustOver;
            }
            Some(result) => {
                let may_skip_tests = !result.verdict.is_accepted()
                    && (!self.options.all || self.options.all_until_slow);
                self.uncut_bytes +=
                    result.kept_output.as_ref().map_or(0, |it| it.start.len() as u64);
                self.tests[position] = TestState::Done(Box::new(result));
                if may_skip_tests {
                    self.update_needed();
                }
            }
        }
        self.advance();
    }

    /// The results by position. A test that was run ahead, and turned out not to be needed, is left
    /// out.
    pub fn take_results(&mut self) -> Vec<(usize, TestResult)> {
        let tests = std::mem::take(&mut self.tests).into_iter().enumerate();
        let results = tests.filter_map(|(position, test)| match test {
            TestState::Done(result) if self.needed[position] => Some((position, *result)),
            _ => None,
        });
        results.collect()
    }

    fn update_needed(&mut self) {
        let failed = |position: usize| match &self.tests[position] {
            TestState::Done(result) => !result.verdict.is_accepted(),
            _ => false,
        };
        self.needed = self.plan.needed_tests(failed, self.options.verdict_only);
        if self.options.all {
            let is_slow = |test: &TestState| matches!(test, TestState::Done(result) if result.is_slow_failure());
            let count =
                self.tests.iter().position(is_slow).map_or(self.tests.len(), |last| last + 1);
            self.needed[..count].fill(true);
        }
        // A later failure that no longer counts may have ruled out a test that is needed after all.
        self.next = self.first_open;
    }

    /// Moves `first_open` and `next` on. Kept outputs get their room here, so in test order.
    fn advance(&mut self) {
        while let Some(test) = self.tests.get_mut(self.first_open) {
            let is_needed = self.needed[self.first_open];
            if let TestState::Done(result) = test {
                if let Some((output, room)) =
                    result.kept_output.as_mut().zip(self.room_for_output.as_mut())
                {
                    self.uncut_bytes -= output.start.len() as u64;
                    output.start.truncate(if is_needed { *room as usize } else { 0 });
                    output.start.shrink_to_fit();
                    *room -= output.start.len() as u64;
                }
            } else if is_needed {
                break;
            }
            self.first_open += 1;
        }
        let is_due = |&position: &usize| {
            self.needed[position] && matches!(self.tests[position], TestState::Waiting)
        };
        let count = self.tests.len();
        self.next = (self.next.max(self.first_open)..count).find(is_due).unwrap_or(count);
    }
}

#[cfg(test)]
mod tests {
    use judge_core::problem::{Answer, Group, Input, Problem, Test};
    use judge_core::verdict::Verdict;

    use super::*;
    use crate::grade::result::KeptOutput;

    const ROOM: u64 = 10;

    struct Random(u64);

    impl Random {
        fn below(&mut self, bound: usize) -> usize {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (self.0 >> 33) as usize % bound
        }
    }

    /// How a program does on a test.
    struct Behaviour {
        is_just_over: bool,
        /// The size of its output, if that is wrong.
        wrong_output: Option<u64>,
    }

    /// Four groups of three tests. The first two groups are in a node of their own.
    fn random_problem(random: &mut Random) -> Problem {
        let test = |position: usize| Test {
            name: position.to_string(),
            group: position / 3,
            input: Input::File("1.in".into()),
            answer: Answer::Unneeded,
            config: None,
        };
        let (groups, tests) = (vec![Group::default(); 5], (3..15).map(test).collect());
        let mut problem = Problem::new("p".into(), "p".as_ref(), groups, tests);
        for (index, node) in problem.scoring.nodes.iter_mut().enumerate().skip(1) {
            node.parent = Some(usize::from([2, 3].contains(&index)));
            node.rule.stop_on_reject = random.below(2) == 0;
            node.rule.for_verdict_only = random.below(5) == 0;
            node.requires = (2..index).filter(|_| random.below(3) == 0).collect();
        }
        problem
    }

    fn run(test: &Test, behaviour: &Behaviour, attempt: Attempt, is_borrowed: bool) -> TestResult {
        let result = TestResult::new(test);
        if behaviour.is_just_over && is_borrowed {
            return TestResult { verdict: Verdict::Tle, is_just_over: true, ..result };
        }
        let kept_output = behaviour.wrong_output.map(|size| KeptOutput {
            start: vec![0; size.min(attempt.room_for_output.unwrap()) as usize],
            size,
        });
        let verdict = match behaviour.wrong_output {
            Some(0..3) => Verdict::Tle,
            Some(_) => Verdict::Wa,
            None => Verdict::Ac,
        };
        TestResult { verdict, kept_output, runs: 1 + u32::from(behaviour.is_just_over), ..result }
    }

    /// Core 0 is the job's own. The others are borrowed, and often taken back.
    fn grade(
        mut queue: TestQueue,
        behaviours: &[Behaviour],
        cores: usize,
        random: &mut Random,
    ) -> Vec<(usize, TestResult)> {
        let mut running = vec![None; cores];
        while !queue.is_complete() {
            assert!(running.iter().any(Option::is_some) || queue.peek(true).is_some(), "stuck");
            assert!(queue.uncut_bytes <= (cores as u64 + 1) * ROOM);
            let core = random.below(cores);
            let Some(attempt) = running[core].take() else {
                running[core] = queue.take(core == 0);
                continue;
            };
            let Attempt { position, is_rerun, .. } = attempt;
            assert!(!is_rerun || (core == 0 && position == queue.first_open));
            let result = run(queue.plan.tests[position], &behaviours[position], attempt, core > 0);
            queue.record(position, (core == 0 || random.below(4) > 0).then_some(result));
        }
        queue.take_results()
    }

    #[test]
    fn the_results_do_not_depend_on_the_schedule() {
        let random = &mut Random(1);
        for round in 0..3000 {
            let problem = random_problem(random);
            let tests = Vec::from_iter(&problem.tests);
            let plan = &TestPlan::new(&problem, &tests);
            let behaviours = Vec::from_iter(tests.iter().map(|_| Behaviour {
                is_just_over: random.below(6) == 0,
                wrong_output: (random.below(3) == 0).then(|| random.below(12) as u64),
            }));
            let options = GradeOptions {
                all: round % 4 == 0,
                all_until_slow: round % 8 == 0,
                verdict_only: round % 4 == 1,
                kept_output_bytes: Some(ROOM),
                ..GradeOptions::default()
            };
            let [alone, shared] = [1, 2 + round % 5]
                .map(|cores| grade(TestQueue::new(plan, options), &behaviours, cores, random));
            assert_eq!(format!("{alone:?}"), format!("{shared:?}"), "round {round}");
            let outputs = alone.iter().filter_map(|(_, result)| result.kept_output.as_ref());
            let (kept, printed) = outputs
                .fold((0, 0), |(kept, all), it| (kept + it.start.len() as u64, all + it.size));
            assert_eq!(kept, printed.min(ROOM), "round {round}");
        }
    }
}

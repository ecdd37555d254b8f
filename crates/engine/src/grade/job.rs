//! Prepared tests, ready to be run on any number of programs.

use judge_core::cache::Key;
use judge_core::verdict::Verdict;
use tracing::{info, info_span};

use super::plan::TestPlan;
use super::result::TestResult;
use super::score::ScoreSummary;
use super::test_run::TestRun;
use super::transcript::Transcript;
use super::{passes, reuse, score};
use crate::program::{Program, Worker, jury_limits};
use crate::result_cache::{ResultCache, Reuse};
use crate::testset::{JuryPrograms, TestFiles};

/// Lines of the transcript that a rerun keeps to explain a failure.
const RERUN_TRANSCRIPT_LINES: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct GradeOptions {
    /// Run even the tests that cannot change the result.
    pub all: bool,
    /// With `all`, run none of those after one that ran out of time or memory.
    pub all_until_slow: bool,
    /// Stop at the first failure that decides the verdict, even if more points could be earned.
    pub verdict_only: bool,
    /// Record up to this many of the last lines of each interactive test.
    pub transcript_lines: Option<usize>,
    /// Run the first failed interactive test again, to record its transcript.
    pub rerun_for_transcript: bool,
    /// Keep the input, output and stderr of every test, and more of them.
    pub long_excerpts: bool,
    /// Keep the start of every failed test's output, also after a crash or beside a diff.
    pub failed_output_excerpts: bool,
    /// Keep the outputs of failed tests, up to this size in all. Not for use with `reuse`.
    pub kept_output_bytes: Option<u64>,
    pub reuse: Reuse,
    /// A time limit is inferred from these runs, which then need not be repeated under it.
    pub is_timing: bool,
}

/// Tests that are ready to be run.
pub struct GradingJob<'a> {
    pub jury: JuryPrograms<'a>,
    pub plan: &'a TestPlan<'a>,
    pub files: Vec<TestFiles>,
    /// For each test, a hash of all that decides its result besides the program. Empty without
    /// reuse.
    pub test_keys: Vec<Key>,
    pub options: GradeOptions,
}

/// A test to run.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub position: usize,
    /// It has ended just over the time limit once, and is now to run alone.
    pub is_rerun: bool,
    /// Keep up to this many bytes of the output, if the test fails.
    pub room_for_output: Option<u64>,
}

impl GradingJob<'_> {
    fn test_run<'t>(
        &'t self,
        program: &'t Program,
        position: usize,
        cancelled: &'t dyn Fn() -> bool,
    ) -> TestRun<'t> {
        let (test, files) = (self.plan.tests[position], &self.files[position]);
        TestRun {
            jury: &self.jury,
            program,
            test,
            files,
            feedback: &[],
            transcript_lines: self.options.transcript_lines,
            long_excerpts: self.options.long_excerpts,
            failed_output_excerpts: self.options.failed_output_excerpts,
            room_for_output: None,
            cancelled,
        }
    }

    pub fn run_test(
        &self,
        worker: &mut Worker,
        program: &Program,
        Attempt { position, is_rerun, room_for_output }: Attempt,
        cancelled: &dyn Fn() -> bool,
    ) -> TestResult {
        let test_run = TestRun { room_for_output, ..self.test_run(program, position, cancelled) };
        let (test, limits) = (test_run.test, test_run.limits());
        let _span = info_span!("test", name = ?test.name).entered();
        let results = ResultCache::new(worker.engine, self.options.reuse);
        let recorded =
            (test_run.transcript_lines, test_run.long_excerpts, test_run.failed_output_excerpts);
        let key = self.test_keys.get(position);
        let entry = key
            .filter(|_| !self.options.is_timing)
            .map(|key| results.entry("test result", &(program.key, key, limits, recorded)));
        let of_this_test =
            |result| TestResult { name: test.name.clone(), group: test.group, ..result };
        if let Some(cached) = entry.as_ref().and_then(|entry| entry.get()) {
            return TestResult { reused: true, ..of_this_test(cached) };
        }
        let timed_run = key.map(|&key| reuse::TimedRun::new(worker.engine, &test_run, key));
        let result = match timed_run.as_ref().and_then(reuse::TimedRun::take) {
            Some(result) => of_this_test(result),
            None if is_rerun => passes::rerun_alone(worker, &test_run),
            None => passes::run_with_retry(worker, &test_run),
        };
        if let Some(timed_run) = timed_run.filter(|_| self.options.is_timing) {
            timed_run.keep(&result);
        }
        if cancelled() {
            info!("cancelled");
        } else {
            info!(verdict = %result.verdict, cpu = ?result.cpu, memory_kib = result.memory / 1024, "finished");
        }
        if let Some(entry) = entry {
            entry.set(reuse::is_reproducible(&result, &limits).then_some(&result));
        }
        result
    }

    pub fn summarize(&self, worker: &mut Worker, results: &[(usize, TestResult)]) -> ScoreSummary {
        let mut placed = vec![None; self.plan.tests.len()];
        results.iter().for_each(|(position, result)| placed[*position] = Some(result));
        let limits = jury_limits(&self.jury.problem.limits);
        score::summarize(self.plan, &placed, &mut |(path, arguments), parts| {
            worker.run_grader(self.jury.program(path)?, arguments, limits, parts)
        })
    }

    /// Adds the transcript of a second, recorded run. Its verdict is not used.
    pub fn add_transcript(
        &self,
        worker: &mut Worker,
        program: &Program,
        position: usize,
        result: &mut TestResult,
    ) {
        if self.options.rerun_for_transcript
            && self.jury.problem.is_interactive()
            && result.transcript.is_none()
            && result.verdict != Verdict::Je
        {
            let recorded = TestRun {
                transcript_lines: Some(RERUN_TRANSCRIPT_LINES),
                ..self.test_run(program, position, &|| false)
            };
            let rerun = passes::run(worker, &recorded);
            result.transcript =
                rerun.transcript.map(|transcript| Transcript { is_rerun: true, ..transcript });
        }
    }
}

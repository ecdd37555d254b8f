//! Catching most mutants of a C++ or Rust solution without a build for each.
//!
//! A [`Screen`] runs them from one [`Schema`]. It calls a mutant caught only for a failure that its
//! own build would have too. Every other mutant gets that build.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use judge_core::error::Result;
use judge_core::problem::Problem;
use judge_core::verdict::Verdict;
use judge_engine::grade::{TestResult, run_test, run_test_with_excerpts};
use judge_engine::program::{BuildResult, Program, Source, Worker};
use judge_engine::testset::JuryPrograms;
use regex_lite::Regex;
use tracing::{info, info_span};

use super::mutate::{MUTANT_VARIABLE, Mutation, Schema};
use super::original::Original;
use crate::stress::case::TestCase;
use crate::stress::deadline::Deadline;
use crate::stress::oracle::is_worse_than;

/// Fewer mutants are built sooner one by one.
const MIN_MUTANTS: usize = 12;
/// A schema that does not compile is tried again at most once for this many of its mutants.
const MUTANTS_PER_ATTEMPT: usize = 8;
const MIN_ATTEMPTS: usize = 4;
/// The tests that one mutant gets take the original no longer than this: less than a build does.
const TIME_PER_MUTANT: Duration = Duration::from_millis(300);
/// A mutant with undefined behaviour on this many tests is likely to have it on all that it fails.
const MAX_UNCONFIRMED_FAILURES: usize = 3;
const SANITIZED_TIME: Duration = Duration::from_millis(500);
/// They add to the language's `debug` flags. The pattern makes an unset variable differ between
/// the two builds, as AddressSanitizer does for memory from `malloc`.
const SANITIZED_FLAGS: [&str; 4] = [
    "-g0",
    "-ftrivial-auto-var-init=pattern",
    "-fsanitize=float-cast-overflow",
    "-D_GLIBCXX_SANITIZE_VECTOR",
];
/// No report is read, so none is worth looking up its lines.
const SANITIZER_OPTIONS: &str =
    "detect_leaks=0:symbolize=0:exitcode=97:max_malloc_fill_size=16777216";

pub enum Screening {
    Killed(usize),
    /// On this test it was far slower than the original.
    Slow(usize),
    /// With a test that it may fail.
    Undecided(Option<usize>),
}

/// A schema's program, and the problem with the limits to run it under.
struct SchemaBuild {
    program: Arc<Program>,
    problem: Problem,
}

pub struct Screen<'a> {
    jury: &'a JuryPrograms<'a>,
    original: &'a Original<'a>,
    tests: &'a [TestCase],
    numbers: HashSet<usize>,
    /// Built as a submission is.
    optimized: SchemaBuild,
    /// For C++. Undefined behaviour may fail in one build and pass in another, so a failure counts
    /// only if this one repeats it exactly.
    sanitized: Option<SchemaBuild>,
    /// For each test, whether the schema passes it as the original.
    is_faithful: Vec<OnceLock<bool>>,
}

impl SchemaBuild {
    /// `None` is the original.
    fn program_as(&self, mutant: Option<usize>) -> Program {
        let mut program = Program::clone(&self.program);
        let number = mutant.unwrap_or(i32::MAX as usize).to_string();
        Arc::make_mut(&mut program.language).environment.insert(MUTANT_VARIABLE.into(), number);
        program
    }
}

impl<'a> Screen<'a> {
    /// `None` if too few of the mutations fit into a schema that compiles in time.
    pub fn build(
        worker: &mut Worker,
        jury: &'a JuryPrograms<'a>,
        original: &'a Original<'a>,
        tests: &'a [TestCase],
        mutations: &[(usize, Mutation)],
        deadline: Deadline,
    ) -> Result<Option<Self>> {
        let _span = info_span!("schema", source = ?original.target.source.name).entered();
        let Some(schema) = original.target.schema(mutations) else { return Ok(None) };
        let mut problem = original.with_tight_limits(jury.problem, TIME_PER_MUTANT);
        problem.build_config.code_limit = None;
        let Some((source, program, numbers)) =
            build_schema(worker, &problem, original, schema, deadline)?
        else {
            return Ok(None);
        };
        let mut sanitized = None;
        if original.target.is_cpp() {
            sanitized = build_sanitized(worker, &problem, &source)?;
            if sanitized.is_none() {
                info!("cannot be built with sanitizers");
                return Ok(None);
            }
        }
        info!(mutants = numbers.len(), of = mutations.len(), "built");
        let optimized = SchemaBuild { program, problem };
        let is_faithful = vec![OnceLock::new(); tests.len()];
        Ok(Some(Self { jury, original, tests, numbers, optimized, sanitized, is_faithful }))
    }

    /// Runs a mutant on as many tests as are worth it, in this order.
    pub fn run(&self, worker: &mut Worker, number: usize, order: &[usize]) -> Screening {
        if !self.numbers.contains(&number) {
            return Screening::Undecided(None);
        }
        let jury = self.jury.with_problem(&self.optimized.problem);
        let program = self.optimized.program_as(Some(number));
        let (mut time_left, mut unconfirmed) = (TIME_PER_MUTANT, Vec::new());
        for &test in order.iter().filter(|&&it| self.is_faithful[it].get() != Some(&false)) {
            let Some(left) = time_left.checked_sub(self.original.run_time(test)) else { continue };
            time_left = left;
            let case = &self.tests[test];
            let result = run_test(worker, &jury, &program, &case.test, &case.files, None);
            if !self.fails(&result, test) || !self.is_faithful(worker, test) {
                continue;
            }
            match result.verdict {
                Verdict::Tle => return Screening::Slow(test),
                Verdict::Mle | Verdict::Je => return Screening::Undecided(Some(test)),
                _ if self
                    .repeat(worker, Some(number), test)
                    .is_some_and(|it| self.fails(&it, test)) =>
                {
                    return Screening::Killed(test);
                }
                _ => unconfirmed.push(test),
            }
            if unconfirmed.len() == MAX_UNCONFIRMED_FAILURES {
                break;
            }
        }
        Screening::Undecided(unconfirmed.first().copied())
    }

    fn fails(&self, result: &TestResult, test: usize) -> bool {
        is_worse_than(self.jury.problem, result, self.original.results[test].credit)
    }

    fn is_faithful(&self, worker: &mut Worker, test: usize) -> bool {
        // Not `get_or_init`: a worker that waited there would block one that must run alone.
        self.is_faithful[test].get().copied().unwrap_or_else(|| {
            let passes = self.repeat(worker, None, test).is_some_and(|it| !self.fails(&it, test));
            *self.is_faithful[test].get_or_init(|| passes)
        })
    }

    /// The result, unless it may depend on how the program was built.
    fn repeat(
        &self,
        worker: &mut Worker,
        mutant: Option<usize>,
        test: usize,
    ) -> Option<TestResult> {
        let case = &self.tests[test];
        let mut run = |build: &SchemaBuild| {
            let (jury, program) =
                (self.jury.with_problem(&build.problem), build.program_as(mutant));
            run_test_with_excerpts(worker, &jury, &program, &case.test, &case.files)
        };
        let result = run(&self.optimized);
        let overflows_stack = (self.optimized.program.language.too_deep.iter())
            .any(|phrase| result.stderr.as_ref().is_some_and(|it| it.contains(phrase)));
        if overflows_stack || matches!(result.verdict, Verdict::Tle | Verdict::Mle | Verdict::Je) {
            return None;
        }
        let is_same = |other: TestResult| {
            (other.verdict, other.credit, &other.message, &other.output, &other.stderr)
                == (result.verdict, result.credit, &result.message, &result.output, &result.stderr)
        };
        self.sanitized.as_ref().map(run).is_none_or(is_same).then_some(result)
    }
}

/// A schema that compiles, and the numbers of the mutants that are left in it.
type CompiledSchema = (Source, Arc<Program>, HashSet<usize>);

/// Takes mutants out until the schema compiles.
fn build_schema(
    worker: &mut Worker,
    problem: &Problem,
    original: &Original,
    mut schema: Schema,
    deadline: Deadline,
) -> Result<Option<CompiledSchema>> {
    let attempts = MIN_ATTEMPTS.max(schema.numbers().len() / MUTANTS_PER_ATTEMPT);
    for _ in 0..attempts {
        if schema.numbers().len() < MIN_MUTANTS || deadline.has_passed() {
            break;
        }
        let text = schema.text();
        let source = original.target.with_text(&text.text);
        let mut source = source.with_problem_runtime(problem, &worker.engine.languages);
        source.is_language_detected = false;
        if !original.target.is_cpp() {
            // One line for each error, so that the message has room for all.
            let flags = ["--error-format=short", "-Awarnings"].map(String::from);
            Arc::make_mut(&mut source.language).flags.extend(flags);
        }
        match worker.build_submission(problem, &source)? {
            BuildResult::Program(program) => {
                return Ok(Some((source, program, schema.numbers().collect())));
            }
            BuildResult::CompileError(message) => {
                let lines = error_lines(&message);
                info!(?lines, "rejected");
                // No line is named if the compiler ran out of time or memory.
                if lines.is_empty() || !schema.remove_rejected(&text, &lines) {
                    break;
                }
            }
        }
    }
    Ok(None)
}

fn build_sanitized(
    worker: &mut Worker,
    problem: &Problem,
    source: &Source,
) -> Result<Option<SchemaBuild>> {
    let Some(mut source) = source.for_debugging(problem, &worker.engine.languages) else {
        return Ok(None);
    };
    let language = Arc::make_mut(&mut source.language);
    language.flags.extend(SANITIZED_FLAGS.map(String::from));
    let options = ["ASAN_OPTIONS", "UBSAN_OPTIONS"].map(|it| (it.into(), SANITIZER_OPTIONS.into()));
    language.environment.extend(options);
    let mut problem = Problem { limits: problem.limits.for_debugging(), ..problem.clone() };
    (problem.limits.time, problem.limits.wall) = (SANITIZED_TIME, None);
    Ok(match worker.build_submission(&problem, &source)? {
        BuildResult::Program(program) => Some(SchemaBuild { program, problem }),
        BuildResult::CompileError(_) => None,
    })
}

/// The lines of the program's own files that have an error, or that use a template or macro with one.
fn error_lines(message: &str) -> Vec<usize> {
    let place = r"(?m)^[^/:\n][^:\n]*:(\d+):\d+: +";
    let cause = "(error|required from here|note: in expansion of|note: .*requested here)";
    let pattern = Regex::new(&format!("{place}{cause}")).expect("the pattern is valid");
    pattern.captures_iter(message).filter_map(|found| found[1].parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_traced_to_the_programs_own_lines() {
        let message = "a.cpp:1:2: warning: unused\n/usr/include/set:3:4: error: no match\n\
            a.cpp:5:6:   required from here\na.cpp:7:8: error: no match\n\
            a.cpp:9:1: note: in expansion of macro 'rep'\nb c.rs:11:2: error[E0600]: cannot apply";
        assert_eq!(error_lines(message), [5, 7, 9, 11]);
    }
}

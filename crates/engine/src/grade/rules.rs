//! From a run's resource usage and the checker's result to a verdict. These functions are pure.

use std::time::Duration;

use judge_core::compare::{DiffLine, Mismatch};
use judge_core::error::{Error, Fault, Result};
use judge_core::language::Language;
use judge_core::problem::{CheckerScore, Limits, Problem, TestPoints};
use judge_core::units;
use judge_core::units::{MIB, Score};
use judge_core::verdict::Verdict;
use judge_sandbox::{Captured, KillReason, MAX_THREADS, RunLimits, Termination, Usage};

use crate::program::{CheckResult, Credit, NextPass, describe_termination};

pub struct Decision {
    pub verdict: Verdict,
    pub credit: Credit,
    pub message: String,
    /// What to do about a judge error.
    pub remedy: Option<String>,
    pub is_machine_fault: bool,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
    pub next_pass: Option<NextPass>,
}

impl Decision {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            credit: Credit::Full,
            message: message.into(),
            remedy: None,
            is_machine_fault: false,
            hint: None,
            diff: Vec::new(),
            next_pass: None,
        }
    }

    /// A later checker's decision, which keeps an earlier one's score unless it gives its own.
    pub fn inherit_credit(self, earlier: &Self) -> Self {
        Self {
            credit: if self.credit == Credit::Full { earlier.credit } else { self.credit },
            ..self
        }
    }

    pub fn with_hint(self, hint: Option<&str>) -> Self {
        Self { hint: hint.map(String::from), ..self }
    }
}

impl From<CheckResult> for Decision {
    fn from(check_result: CheckResult) -> Self {
        match check_result {
            CheckResult::Accepted { credit, message, next_pass } => {
                Self { credit, next_pass, ..Self::new(Verdict::Ac, message) }
            }
            CheckResult::Rejected { points, message } => Self {
                credit: points.map_or(Credit::Full, Credit::Points),
                ..Self::new(Verdict::Wa, message)
            },
        }
    }
}

impl From<Option<Mismatch>> for Decision {
    fn from(mismatch: Option<Mismatch>) -> Self {
        match mismatch {
            None => Self::new(Verdict::Ac, ""),
            Some(Mismatch { message, hint, diff }) => {
                Self { hint, diff, ..Self::new(Verdict::Wa, message) }
            }
        }
    }
}

impl From<Error> for Decision {
    fn from(error: Error) -> Self {
        let message = error.description();
        // By now the input has been read once, so a file that cannot be read counts too.
        let is_machine_fault = error.fault != Fault::Jury;
        Self { remedy: error.remedy, is_machine_fault, ..Self::new(Verdict::Je, message) }
    }
}

/// A solution runs this far past the time limit, to tell a near miss from a clear one.
pub const TIME_MARGIN_PERCENT: u32 = 25;

fn cpu_kill_time(limits: &Limits) -> Duration {
    limits.time + limits.time * TIME_MARGIN_PERCENT / 100 + Duration::from_millis(10)
}

/// Where the sandbox stops a solution.
pub fn solution_limits(limits: &Limits) -> RunLimits {
    let Limits { memory, output, processes, is_stack_unlimited, .. } = *limits;
    // A file may pass the memory limit, so that it is seen as memory and not as a failed write.
    RunLimits {
        cpu: cpu_kill_time(limits),
        wall: limits.wall(),
        memory,
        output,
        file_size: memory + MIB,
        processes,
        is_stack_unlimited,
    }
}

pub fn is_just_over(usage: &Usage, limits: &Limits) -> bool {
    usage.kill_reason.is_none() && usage.cpu > limits.time
}

/// The limit that a solution exceeded or else how it crashed, if it did either.
pub fn run_failure(captured: &Captured, limits: &Limits, language: &Language) -> Option<Decision> {
    let usage = &captured.usage;
    let crashed = usage.kill_reason.is_none() && usage.termination != Termination::Exit(0);
    let mentions = |phrases: &[String]| {
        crashed && phrases.iter().any(|phrase| captured.stderr.contains(phrase))
    };
    let exceeded = [
        (usage.memory > limits.memory, KillReason::Memory),
        (usage.cpu > limits.time, KillReason::Cpu),
        (mentions(&language.out_of_memory), KillReason::Memory),
    ];
    let exceeded = exceeded.into_iter().find_map(|(exceeded, limit)| exceeded.then_some(limit));
    // Whatever killed it after the time limit, it had exceeded that limit first.
    let broken = if usage.cpu > limits.time && usage.kill_reason.is_some() {
        Some(KillReason::Cpu)
    } else {
        usage.kill_reason.or(exceeded)
    };
    let too_deep = mentions(&language.too_deep);

    let mut decision = match broken {
        Some(KillReason::Cpu) => cpu_limit_exceeded(usage, limits),
        Some(KillReason::Wall) => wall_limit_exceeded(usage, limits),
        Some(KillReason::Memory) => memory_limit_exceeded(usage, limits, too_deep),
        Some(KillReason::Output) => Decision::new(
            Verdict::Ole,
            format!("the program passed the output limit of {}", units::size(limits.output)),
        )
        .with_hint(Some("it may print in a loop that never ends")),
        Some(KillReason::Processes) => Decision::new(
            Verdict::Rte,
            format!(
                "the program had too many processes or threads: {}",
                describe_task_limits(limits)
            ),
        ),
        Some(KillReason::Cancelled) => Decision::new(Verdict::Je, "the run was cancelled"),
        None if crashed => Decision::new(
            Verdict::Rte,
            format!("the program {}", describe_termination(usage.termination)),
        )
        .with_hint(crash_hint(usage.termination, too_deep)),
        None => return None,
    };
    mention_denied_tasks(&mut decision, usage, limits);
    Some(decision)
}

pub fn cpu_limit_exceeded(usage: &Usage, limits: &Limits) -> Decision {
    let how = if usage.kill_reason.is_some() { "was stopped after" } else { "took" };
    let (used, limit) = (units::time(usage.cpu), units::time(limits.time));
    Decision::new(
        Verdict::Tle,
        format!("the program {how} {used} of CPU time; the limit is {limit}"),
    )
}

fn wall_limit_exceeded(usage: &Usage, limits: &Limits) -> Decision {
    let (wall, cpu, limit) =
        (units::time(usage.wall), units::time(usage.cpu), units::time(limits.wall()));
    if usage.cpu > limits.wall() / 2 {
        return Decision::new(
            Verdict::Tle,
            format!("the program was stopped after {wall} of wall time; the wall limit is {limit}"),
        );
    }
    Decision::new(Verdict::Tle, format!("the program was idle: it used {cpu} of CPU time in {wall} of wall time; the wall limit is {limit}"))
        .with_hint(Some("it sleeps, or waits for something that never comes"))
}

/// The solution and its `partner` were both blocked at the wall limit. `left_unread` is whether
/// the solution had replies to read.
pub fn deadlock(usage: &Usage, left_unread: bool, partner: &str) -> Decision {
    let (cpu, wall) = (units::time(usage.cpu), units::time(usage.wall));
    let remedy = if left_unread {
        format!("read the {partner}'s replies")
    } else {
        "flush the output after each line".into()
    };
    let message = format!(
        "both sides were waiting for each other, idle with {cpu} of CPU time in {wall}; {remedy}"
    );
    let how = "fflush(stdout) in C, std::endl in C++, print(..., flush=True) in Python, flush() in Java and Rust";
    Decision::new(Verdict::Tle, message).with_hint((!left_unread).then_some(how))
}

fn memory_limit_exceeded(usage: &Usage, limits: &Limits, too_deep: bool) -> Decision {
    let limit = units::size(limits.memory);
    let message = if usage.memory > limits.memory {
        format!("the program used {} of memory; the limit is {limit}", units::size(usage.memory))
    } else {
        format!("the program ran out of memory; the limit is {limit}")
    };
    let is_stack = too_deep
        || usage.stack > usage.memory / 2
        || usage.termination == Termination::Signal(libc::SIGSEGV);
    Decision::new(Verdict::Mle, message).with_hint(
        is_stack.then_some("a stack overflow: a recursion may never end, or go too deep"),
    )
}

fn crash_hint(termination: Termination, too_deep: bool) -> Option<&'static str> {
    match termination {
        _ if too_deep => Some(
            "a stack overflow: a recursion never ends, or goes deeper than the language allows",
        ),
        Termination::Signal(libc::SIGSEGV | libc::SIGBUS) => Some(
            "probably an index out of range, a bad pointer, or a stack overflow from a huge local array",
        ),
        Termination::Signal(libc::SIGFPE) => Some("probably a division or remainder by zero"),
        Termination::Signal(libc::SIGABRT) => {
            Some("probably a failed assertion or an uncaught exception")
        }
        Termination::Signal(libc::SIGILL | libc::SIGTRAP) => Some(
            "probably a function that ends without returning its value, or an instruction that this CPU lacks",
        ),
        _ => None,
    }
}

fn describe_task_limits(limits: &Limits) -> String {
    format!("`limits.processes` is {}, and there may be {MAX_THREADS} threads", limits.processes)
}

/// A refused fork may be the real cause of any failure.
pub fn mention_denied_tasks(decision: &mut Decision, usage: &Usage, limits: &Limits) {
    let refused = if usage.fork_refused { "process" } else { "thread" };
    if (usage.fork_refused || usage.thread_refused)
        && !matches!(decision.verdict, Verdict::Ac | Verdict::Je)
    {
        decision.message +=
            &format!(" (it was refused a new {refused}: {})", describe_task_limits(limits));
    }
}

/// Checks that the score a checker gave is allowed for the test.
pub fn check_credit(decision: Decision, points: TestPoints, problem: &Problem) -> Decision {
    if !decision.verdict.is_accepted() || decision.next_pass.is_some() {
        return decision;
    }
    let max_points = Score::from_points(points.accepted);
    let given = Score::from_points(credited_points(decision.credit, points));
    let fault = match (points.checker_score, decision.credit) {
        (CheckerScore::Required, Credit::Full | Credit::Fraction(_)) => {
            "accepted the output without writing the score.txt that this problem needs".into()
        }
        (CheckerScore::Forbidden, Credit::Fraction(_) | Credit::Points(_)) => {
            "gave a score, but the package allows none for this test".into()
        }
        (CheckerScore::Partial | CheckerScore::AllOrNothing, _)
            if given > max_points && max_points > Score::ZERO =>
        {
            format!("gave {given} points, but the test is worth {max_points}")
        }
        (CheckerScore::AllOrNothing, _) if given < max_points => {
            let gap = if decision.message.is_empty() { "" } else { ": " };

            let message = format!(
                "only partly right, and this problem is all or nothing{gap}{}",
                decision.message
            );
            return Decision::new(Verdict::Wa, message);
        }
        _ => return decision,
    };
    Decision::new(Verdict::Je, format!("{} {fault}", problem.describe_checker()))
}

fn credited_points(credit: Credit, points: TestPoints) -> f64 {
    match credit {
        Credit::Full => points.accepted,
        Credit::Fraction(fraction) => points.accepted * fraction,
        Credit::Points(points) => points,
    }
}

pub fn test_score(verdict: Verdict, credit: Credit, points: TestPoints) -> f64 {
    match points.checker_score {
        CheckerScore::AnyEvenIfRejected if verdict == Verdict::Wa && credit != Credit::Full => {
            credited_points(credit, points)
        }
        _ if !verdict.is_accepted() => points.rejected,
        CheckerScore::Any | CheckerScore::AnyEvenIfRejected | CheckerScore::Required => {
            credited_points(credit, points)
        }
        CheckerScore::Partial => credited_points(credit, points).min(points.accepted),
        CheckerScore::AllOrNothing | CheckerScore::Forbidden | CheckerScore::Ignored => {
            points.accepted
        }
    }
}

/// How an interactive run ended.
pub struct InteractionEnd {
    /// Absent when the judge killed the interactor.
    pub interactor_result: Option<Result<CheckResult>>,
    /// The interactor decided on what the solution wrote, before it saw EOF.
    pub decided_before_eof: bool,
    pub solution_failure: Option<Decision>,
}

pub fn decide_interaction(end: InteractionEnd) -> Decision {
    let InteractionEnd { interactor_result: check_result, decided_before_eof, solution_failure } =
        end;
    match (check_result, solution_failure) {
        (Some(Err(error)), _) => error.into(),
        (Some(Ok(rejection @ CheckResult::Rejected { .. })), _) if decided_before_eof => {
            rejection.into()
        }
        (_, Some(failure)) => failure,
        (Some(Ok(check_result)), None) => check_result.into(),
        (None, None) => Decision::new(Verdict::Je, "the run was cancelled"),
    }
}

//! From the sandbox's facts to a verdict. These functions are pure.

use std::time::Duration;

use crate::compare::{DiffLine, Mismatch};
use crate::error::Error;
use crate::language::Language;
use crate::problem::{Awards, Limits, Problem, Worth};
use crate::program::{Credit, Ruling, Sequel, ending_in_words};
use crate::sandbox::{self, Captured, Ending, Stop, THREAD_CAP, Usage};
use crate::units::{self, MIB, Score};
use crate::verdict::Verdict;

pub struct Decision {
    pub verdict: Verdict,
    pub credit: Credit,
    pub message: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
    pub sequel: Option<Sequel>,
}

impl Decision {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            credit: Credit::Full,
            message: message.into(),
            hint: None,
            diff: Vec::new(),
            sequel: None,
        }
    }

    /// A later checker's decision, which keeps an earlier one's score unless it gives its own.
    pub fn after(self, earlier: &Self) -> Self {
        Self {
            credit: if self.credit == Credit::Full { earlier.credit } else { self.credit },
            ..self
        }
    }

    pub fn hint(self, hint: Option<&str>) -> Self {
        Self { hint: hint.map(String::from), ..self }
    }
}

impl From<Ruling> for Decision {
    fn from(ruling: Ruling) -> Self {
        match ruling {
            Ruling::Accepted { credit, message, sequel } => {
                Self { credit, sequel, ..Self::new(Verdict::Ac, message) }
            }
            Ruling::Rejected { message } => Self::new(Verdict::Wa, message),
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
        Self::new(Verdict::Je, error.to_string())
    }
}

/// A solution runs this far past the time limit, to tell a near miss from a clear one.
fn grace(limits: &Limits) -> Duration {
    limits.time + limits.time / 4 + Duration::from_millis(10)
}

/// Where the sandbox stops a solution.
pub fn stopping_points(limits: &Limits) -> sandbox::Limits {
    let Limits { memory, output, processes, .. } = *limits;
    // A file may pass the memory limit, so that it is seen as memory and not as a failed write.
    sandbox::Limits {
        cpu: grace(limits),
        wall: limits.wall(),
        memory,
        output,
        file_size: memory + MIB,
        processes,
    }
}

pub fn is_just_over(usage: &Usage, limits: &Limits) -> bool {
    usage.stopped.is_none() && usage.cpu > limits.time
}

/// The limit that a solution broke or else how it crashed, if it did either.
pub fn failure(ran: &Captured, limits: &Limits, language: &Language) -> Option<Decision> {
    let usage = &ran.usage;
    let crashed = usage.stopped.is_none() && usage.ending != Ending::Exit(0);
    let says =
        |phrases: &[String]| crashed && phrases.iter().any(|phrase| ran.stderr.contains(phrase));
    let exceeded = [
        (usage.memory > limits.memory, Stop::Memory),
        (usage.cpu > limits.time, Stop::Cpu),
        (says(&language.out_of_memory), Stop::Memory),
    ];
    let exceeded = exceeded.into_iter().find_map(|(exceeded, limit)| exceeded.then_some(limit));
    // Whatever stopped it during the grace, it had passed the time limit first.
    let broken = if usage.cpu > limits.time && usage.stopped.is_some() {
        Some(Stop::Cpu)
    } else {
        usage.stopped.or(exceeded)
    };
    let too_deep = says(&language.too_deep);

    let mut decision = match broken {
        Some(Stop::Cpu) => too_slow(usage, limits),
        Some(Stop::Wall) => idle(usage, limits),
        Some(Stop::Memory) => too_large(usage, limits, too_deep),
        Some(Stop::Output) => Decision::new(
            Verdict::Ole,
            format!("the program passed the output limit of {}", units::size(limits.output)),
        )
        .hint(Some("it may print in a loop that never ends")),
        Some(Stop::Processes) => Decision::new(
            Verdict::Rte,
            format!("the program had too many processes or threads: {}", task_limits(limits)),
        ),
        Some(Stop::Cancelled) => Decision::new(Verdict::Je, "the run was cancelled"),
        None if crashed => {
            Decision::new(Verdict::Rte, format!("the program {}", ending_in_words(usage.ending)))
                .hint(crash_hint(usage.ending, too_deep))
        }
        None => return None,
    };
    mention_refusals(&mut decision, usage, limits);
    Some(decision)
}

fn too_slow(usage: &Usage, limits: &Limits) -> Decision {
    let how = if usage.stopped.is_some() { "was stopped after" } else { "took" };
    let (used, limit) = (units::time(usage.cpu), units::time(limits.time));
    Decision::new(
        Verdict::Tle,
        format!("the program {how} {used} of CPU time; the limit is {limit}"),
    )
}

fn idle(usage: &Usage, limits: &Limits) -> Decision {
    let (wall, cpu, limit) =
        (units::time(usage.wall), units::time(usage.cpu), units::time(limits.wall()));
    if usage.cpu > limits.wall() / 2 {
        return Decision::new(
            Verdict::Tle,
            format!("the program was stopped after {wall} of wall time; the wall limit is {limit}"),
        );
    }
    Decision::new(Verdict::Tle, format!("the program was idle: it used {cpu} of CPU time in {wall} of wall time; the wall limit is {limit}"))
        .hint(Some("it sleeps, or waits for something that never comes"))
}

fn too_large(usage: &Usage, limits: &Limits, too_deep: bool) -> Decision {
    let limit = units::size(limits.memory);
    let message = if usage.memory > limits.memory {
        format!("the program used {} of memory; the limit is {limit}", units::size(usage.memory))
    } else {
        format!("the program ran out of memory; the limit is {limit}")
    };
    let is_stack =
        too_deep || usage.stack > usage.memory / 2 || usage.ending == Ending::Signal(libc::SIGSEGV);
    Decision::new(Verdict::Mle, message)
        .hint(is_stack.then_some("a stack overflow: a recursion may never end, or go too deep"))
}

fn crash_hint(ending: Ending, too_deep: bool) -> Option<&'static str> {
    match ending {
        _ if too_deep => Some(
            "a stack overflow: a recursion never ends, or goes deeper than the language allows",
        ),
        Ending::Signal(libc::SIGSEGV | libc::SIGBUS) => Some(
            "probably an index out of range, a bad pointer, or a stack overflow from a huge local array",
        ),
        Ending::Signal(libc::SIGFPE) => Some("probably a division or remainder by zero"),
        Ending::Signal(libc::SIGABRT) => {
            Some("probably a failed assertion or an uncaught exception")
        }
        Ending::Signal(libc::SIGILL | libc::SIGTRAP) => Some(
            "probably a function that ends without returning its value, or an instruction that this CPU lacks",
        ),
        _ => None,
    }
}

fn task_limits(limits: &Limits) -> String {
    format!("`limits.processes` is {}, and there may be {THREAD_CAP} threads", limits.processes)
}

/// A refused fork may be the real cause of any failure.
pub fn mention_refusals(decision: &mut Decision, usage: &Usage, limits: &Limits) {
    let refused = if usage.fork_refused { "process" } else { "thread" };
    if (usage.fork_refused || usage.thread_refused)
        && !matches!(decision.verdict, Verdict::Ac | Verdict::Je)
    {
        decision.message += &format!(" (it was refused a new {refused}: {})", task_limits(limits));
    }
}

/// Holds a checker's credit against what the test is worth.
pub fn settle_credit(decision: Decision, worth: Worth, problem: &Problem) -> Decision {
    if !decision.verdict.is_accepted() || decision.sequel.is_some() {
        return decision;
    }
    let most = Score::from_points(worth.accepted);
    let given = Score::from_points(given(decision.credit, worth));
    let fault = match (worth.awards, decision.credit) {
        (Awards::Required, Credit::Full | Credit::Fraction(_)) => {
            "accepted the output without writing the score.txt that this problem needs".into()
        }
        (Awards::Forbidden, Credit::Fraction(_) | Credit::Points(_)) => {
            "gave a score, but the package allows none for this test".into()
        }
        (Awards::Part | Awards::AllOrNothing, _) if given > most && most > Score::ZERO => {
            format!("gave {given} points, but the test is worth {most}")
        }
        (Awards::AllOrNothing, _) if given < most => {
            let gap = if decision.message.is_empty() { "" } else { ": " };
            let said = &decision.message;
            let message =
                format!("only partly right, and this problem is all or nothing{gap}{said}");
            return Decision::new(Verdict::Wa, message);
        }
        _ => return decision,
    };
    Decision::new(Verdict::Je, format!("{} {fault}", problem.decider()))
}

fn given(credit: Credit, worth: Worth) -> f64 {
    match credit {
        Credit::Full => worth.accepted,
        Credit::Fraction(fraction) => worth.accepted * fraction,
        Credit::Points(points) => points,
    }
}

/// The score of an accepted test.
pub fn earned(credit: Credit, worth: Worth) -> f64 {
    match worth.awards {
        Awards::Any | Awards::Required => given(credit, worth),
        Awards::Part => given(credit, worth).min(worth.accepted),
        Awards::AllOrNothing | Awards::Forbidden | Awards::Ignored => worth.accepted,
    }
}

/// How an interactive run ended.
pub struct Conversation {
    /// Absent when we stopped the interactor.
    pub ruling: Option<Result<Ruling, Error>>,
    /// It ruled on what the solution wrote, without having seen its end.
    pub ruled_before_eof: bool,
    pub solution_failure: Option<Decision>,
}

pub fn interactive(conversation: Conversation) -> Decision {
    let Conversation { ruling, ruled_before_eof, solution_failure } = conversation;
    match (ruling, solution_failure) {
        (Some(Err(error)), _) => error.into(),
        (Some(Ok(rejection @ Ruling::Rejected { .. })), _) if ruled_before_eof => rejection.into(),
        (_, Some(failure)) => failure,
        (Some(Ok(ruling)), None) => ruling.into(),
        (None, None) => Decision::new(Verdict::Je, "the run was cancelled"),
    }
}

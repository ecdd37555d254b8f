//! An audit as a setter reads it, on a terminal or as a page, and as a script does.

mod matrix;
mod page;
mod plot;
mod terminal;

use serde::Serialize;
use serde_json::json;

pub use page::html;
pub use terminal::{overview, text};

use super::finding::Severity;
use super::json::{self, Report};
use crate::audit::{Audit, Bound};
use crate::error::Result;
use crate::problem::Problem;
use crate::sandbox::{Sandbox, Tier};
use crate::{text, units};

/// What became of one of the problems that the user named.
pub struct Outcome {
    /// Safe to print.
    pub named: String,
    pub result: Result<(Problem, Audit)>,
}

/// `extra`'s keys after `common`'s.
#[derive(Serialize)]
struct Extended<Common> {
    #[serde(flatten)]
    common: Common,
    #[serde(flatten)]
    extra: serde_json::Value,
}

pub fn json(outcome: &Outcome, sandbox: &Sandbox) -> serde_json::Value {
    let (problem, audit) = match &outcome.result {
        Ok(audited) => audited,
        Err(error) => {
            return json!(Extended {
                common: json::of_error(error),
                extra: json!({"problem": outcome.named})
            });
        }
    };
    let bound = |bound: &Bound| json!({"source": bound.solution, "test": bound.test, "cpu_ms": units::milliseconds(bound.time), "stopped": bound.is_cut_short});
    let timing = &audit.timing;
    let time_limit = json!({
        "limit_ms": units::milliseconds(problem.limits.time),
        "suggested_ms": timing.suggestion.map(units::milliseconds),
        "slowest_accepted": timing.slowest_accepted.as_ref().map(bound),
        "fastest_too_slow": timing.fastest_too_slow.as_ref().map(bound),
    });
    let judgements = Vec::from_iter(audit.solutions.iter().map(|graded| graded.judgement.clone()));
    json!(Extended {
        common: Report::new(problem, sandbox, &judgements, Some(&audit.findings)),
        extra: json!({"time_limit": time_limit, "notices": audit.notices, "reused_checks": audit.reused_checks}),
    })
}

fn facts(problem: &Problem, tier: Tier) -> String {
    let (time, memory) = (units::time(problem.limits.time), units::size(problem.limits.memory));
    format!("{} · {time} · {memory} · sandbox: {tier}", text::count(problem.tests.len(), "test"))
}

/// The worst severity among the findings, and their tally.
fn summary(audit: &Audit) -> (Option<Severity>, String) {
    let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning")];
    let found =
        Vec::from_iter(kinds.into_iter().filter(|(severity, _)| audit.count(*severity) > 0));
    let counts = Vec::from_iter(
        found.iter().map(|(severity, noun)| text::count(audit.count(*severity), noun)),
    );
    match found.first() {
        Some((worst, _)) => (Some(*worst), counts.join(", ")),
        None => (None, "verified: no findings".into()),
    }
}

fn margins(audit: &Audit) -> Vec<String> {
    let sides = [
        ("slowest accepted", &audit.timing.slowest_accepted),
        ("fastest too slow", &audit.timing.fastest_too_slow),
    ];
    let line = |(side, bound): (&str, &Option<Bound>)| {
        bound.as_ref().map(|bound| {
            format!("{side}: {} ({} on {})", bound.time_in_words(), bound.solution, bound.test)
        })
    };
    sides.into_iter().filter_map(line).collect()
}

fn reuse(audit: &Audit) -> Option<String> {
    let runs = Vec::from_iter(audit.solutions.iter().flat_map(|graded| &graded.judgement.tests));
    let reused = runs.iter().filter(|run| run.reused).count();
    (reused + audit.reused_checks > 0).then(|| {
        let (runs, checks) =
            (text::count(runs.len(), "run"), text::count(audit.reused_checks, "check"));
        format!("reused {reused} of {runs}, and {checks}; --fresh runs them again")
    })
}

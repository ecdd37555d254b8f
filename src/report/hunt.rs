//! What `stress` and `harden` found, for people and as JSON. The JSON keys are a promise.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::json::SCHEMA;
use super::run::evidence;
use super::style::{self, BOLD, DIM, indent, paint};
use crate::hunt::{Diagnosis, Failure, Hardening, Hole, Miss, Stressing, Tally, Witness};
use crate::problem::Problem;
use crate::program::Source;
use crate::sandbox::Tier;
use crate::{text, units};

const SHOWN_MISSES: usize = 3;
const SHOWN_CHANGES: usize = 3;

pub struct Context<'a> {
    pub problem: &'a Problem,
    pub sandbox: Tier,
    pub seed: u32,
}

/// Where an input was saved.
pub struct Saved {
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

impl Context<'_> {
    fn heading(&self, inputs: usize) -> String {
        let (inputs, Self { seed, sandbox, .. }) = (text::count(inputs, "input"), self);
        let facts = format!("· {inputs} tried · seed {seed} · sandbox: {sandbox}");
        format!("{} {}\n", paint(BOLD, &self.problem.name), paint(DIM, facts))
    }

    fn group(&self, witness: &Witness) -> &str {
        &self.problem.groups[witness.case.test.group].name
    }

    pub fn stress(&self, source: &Source, found: &Stressing, saved: &Saved) -> String {
        let mut out = self.heading(found.inputs_tried);
        let Some(Failure { witness, diagnosis }) = &found.failure else {
            let end = if found.ran_dry { "no new input was left" } else { "the time was up" };
            let nothing = paint(style::GOOD.bold(), "nothing found");
            return out + &format!("{nothing} · {} passed every input until {end}\n", source.name);
        };
        let mut result = witness.result.clone();
        result.name = text::path(&saved.input);
        result.hint = result.hint.filter(|_| diagnosis.is_none());
        out += &evidence(&result);
        if let Some(Diagnosis { file, line, message, code }) = diagnosis {
            let place = paint(BOLD, format!("{file}:{line}"));
            _ = writeln!(out, "  {} {place}: {message}", paint(style::HELP, "sanitizer:"));
            out += &indent(code.as_deref().unwrap_or_default(), 4);
        }
        _ = writeln!(out, "  {} {}", paint(DIM, "found with:"), witness.origin);
        let verdict = result.verdict;
        let words = if verdict.is_accepted() { "only partly right" } else { verdict.in_words() };
        let verdict = paint(style::BAD.bold(), format!("{verdict} {words}"));
        out + &format!("\n{verdict} · saved {} · {}\n", result.name, sizes(witness))
    }

    pub fn harden(&self, found: &Hardening, saved: &[Saved]) -> String {
        let mut out = self.heading(found.inputs_tried);
        for (hole, saved) in found.holes.iter().zip(saved) {
            out += &self.hole(hole, saved);
        }
        let all = total(found);
        out += &table(found, all);
        let mut parts = vec![match found.holes.len() {
            0 => paint(style::GOOD.bold(), "no hole found"),
            holes => {
                let them = if holes == 1 { "it" } else { "them" };
                format!(
                    "{} · add {them} to the tests",
                    paint(style::BAD.bold(), text::count(holes, "missing input") + " saved")
                )
            }
        }];
        if all.untested > 0 {
            parts.push(format!(
                "no time for {}: raise --seconds",
                text::count(all.untested, "mutant")
            ));
        }
        out + "\n" + &parts.join(" · ") + "\n"
    }

    fn hole(&self, hole: &Hole, saved: &Saved) -> String {
        let witness = &hole.witness;
        let facts = format!("· valid in group {} · {}", self.group(witness), sizes(witness));
        let mut out =
            format!("\n{} {}\n", paint(BOLD, text::path(&saved.input)), paint(DIM, facts));
        out += &indent(witness.result.input.as_deref().unwrap_or_default(), 4);
        out.extend(hole.misses.iter().take(SHOWN_MISSES).map(miss));
        if let Some(more @ 1..) = hole.misses.len().checked_sub(SHOWN_MISSES) {
            _ = writeln!(
                out,
                "  {}",
                paint(DIM, format!("and {more} more; --json lists them all"))
            );
        }
        out
    }

    fn document(&self, inputs_tried: usize, warnings: &[String], own: Value) -> Value {
        let shared = json!({
            "schema": SCHEMA,
            "problem": self.problem.id,
            "sandbox": self.sandbox,
            "seed": self.seed,
            "inputs_tried": inputs_tried,
            "warnings": warnings,
        });
        joined(shared, own)
    }

    fn input_json(&self, witness: &Witness, saved: &Saved, own: Value) -> Value {
        let shared = json!({
            "input": saved.input.to_string_lossy(),
            "group": self.group(witness),
            "origin": witness.origin,
            "bytes": witness.case.size,
            "original_bytes": witness.first_size,
            "shrinking_timed_out": witness.is_unfinished,
        });
        joined(shared, own)
    }

    pub fn stress_json(&self, source: &Source, found: &Stressing, saved: &Saved) -> Value {
        let failure = found.failure.as_ref().map(|Failure { witness, diagnosis }| {
            let result = &witness.result;
            let own = json!({
                "verdict": result.verdict,
                "message": result.message,
                "stderr": result.stderr,
                "transcript": result.dialogue,
                "sanitizer": diagnosis,
            });
            self.input_json(witness, saved, own)
        });
        let own =
            json!({"source": source.name, "language": source.language.id, "failure": failure});
        self.document(found.inputs_tried, &found.warnings, own)
    }

    pub fn harden_json(&self, found: &Hardening, saved: &[Saved]) -> Value {
        let mutant = |Miss { subject, kind, changes, result }: &Miss| {
            json!({
                "source": subject.source.name,
                "kind": kind,
                "changes": changes,
                "verdict": result.verdict,
                "message": result.message,
            })
        };
        let holes = found.holes.iter().zip(saved).map(|(hole, saved)| {
            let answer = saved.answer.as_ref().map(|path| path.to_string_lossy());
            let mutants: Value = hole.misses.iter().map(mutant).collect();
            self.input_json(&hole.witness, saved, json!({"answer": answer, "mutants": mutants}))
        });
        let solutions = found.tallies.iter().map(|(subject, tally)| {
            let source = &subject.source;
            json!({"source": source.name, "language": source.language.id, "counts": tally})
        });
        let own = json!({
            "counts": total(found),
            "solutions": solutions.collect::<Value>(),
            "holes": holes.collect::<Value>(),
        });
        self.document(found.inputs_tried, &found.warnings, own)
    }
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn sizes(witness: &Witness) -> String {
    let mut sizes = units::size(witness.case.size);
    if witness.first_size > witness.case.size {
        _ = write!(sizes, ", shrunk from {}", units::size(witness.first_size));
    }
    sizes + if witness.is_unfinished { "; more --seconds may shrink it further" } else { "" }
}

fn miss(Miss { subject, changes, result, .. }: &Miss) -> String {
    let verdict = paint(style::of_verdict(result.verdict), result.verdict);
    let how = changes.first().map_or(", unchanged,".into(), |change| format!(":{}", change.line));
    let message = result.message.lines().next().unwrap_or_default();
    let mut out = format!(
        "  {}{how} passes every test, but gets {verdict}: {message}\n",
        subject.source.name
    );
    for change in changes.iter().take(SHOWN_CHANGES) {
        _ = writeln!(out, "    {}", paint(style::GOOD, format!("- {}", change.before)));
        _ = writeln!(out, "    {}", paint(style::BAD, format!("+ {}", change.after).trim_end()));
    }
    if let Some(more @ 1..) = changes.len().checked_sub(SHOWN_CHANGES) {
        _ = writeln!(
            out,
            "    {}",
            paint(DIM, format!("and likewise on {}", text::count(more, "more line")))
        );
    }
    out
}

fn total(found: &Hardening) -> Tally {
    let sum =
        |count: fn(&Tally) -> usize| found.tallies.iter().map(|(_, tally)| count(tally)).sum();
    Tally {
        total: sum(|tally| tally.total),
        not_compiled: sum(|tally| tally.not_compiled),
        caught: sum(|tally| tally.caught),
        proved_wrong: sum(|tally| tally.proved_wrong),
        unproved: sum(|tally| tally.unproved),
        untested: sum(|tally| tally.untested),
    }
}

fn table(found: &Hardening, all: Tally) -> String {
    const TITLES: [&str; 6] =
        ["mutants", "not compiled", "caught", "proved wrong", "unproved", "untested"];
    let mut rows: Vec<_> =
        found.tallies.iter().map(|(subject, tally)| (&*subject.source.name, *tally)).collect();
    rows.extend((rows.len() > 1).then_some(("in all", all)));
    let mut out = format!("\n  {}\n", paint(DIM, TITLES.join("  ")));
    for (name, Tally { total, not_compiled, caught, proved_wrong, unproved, untested }) in rows {
        for (title, count) in
            TITLES.iter().zip([total, not_compiled, caught, proved_wrong, unproved, untested])
        {
            _ = write!(out, "  {count:0$}", title.len());
        }
        _ = writeln!(out, "  {name}");
    }
    out
}

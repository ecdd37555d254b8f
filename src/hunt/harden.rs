//! Finding the bugs that a problem's tests let through, by mutating its accepted solutions.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use serde::Serialize;

use super::clock::{Countdown, Deadline};
use super::lab::{self, Lab};
use super::mutate::{self, ChangedLine, Kind, Mutation, Syntax};
use super::proof::{Catch, Prover, Suspect};
use super::screen::{Original, Screen, Survivor};
use super::supply::{self, Supply};
use super::witness::Witness;
use crate::error::{Error, Result};
use crate::grade::{self, Judgement, Reuse, TestResult};
use crate::language::Languages;
use crate::problem::{Problem, Test};
use crate::program::{Engine, Source, Worker, locked};
use crate::testset::{Jury, Needs, Observer};
use crate::text;

const MOST_SOLUTIONS: usize = 6;
const LARGEST_SOLUTION: usize = 256 << 10;
/// Of the time that is left, the share for running mutants on the tests before the search begins.
const SCREENING: f64 = 0.65;
/// The search's share, when all that waits for it is mutants that probably never end.
const SEARCHING: f64 = 0.7;
const LEAST_SHRINKING: Duration = Duration::from_secs(10);

pub struct Plan {
    pub budget: Duration,
    pub seed: u64,
    /// Of the unchanged solutions' results.
    pub reuse: Reuse,
}

/// A solution that can be mutated.
pub struct Subject {
    pub source: Source,
    text: String,
    syntax: Syntax,
}

/// What became of the mutants. The five outcomes add up to the total.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub total: usize,
    pub not_compiled: usize,
    pub caught: usize,
    pub proved_wrong: usize,
    pub unproved: usize,
    pub untested: usize,
}

pub struct Hardening<'s> {
    pub tallies: Vec<(&'s Subject, Tally)>,
    pub holes: Vec<Hole<'s>>,
    pub inputs_tried: usize,
    pub warnings: Vec<String>,
}

/// An input that the tests lack.
pub struct Hole<'s> {
    pub witness: Witness,
    pub misses: Vec<Miss<'s>>,
}

/// A wrong program that passes every test.
pub struct Miss<'s> {
    pub subject: &'s Subject,
    /// Absent when the solution is wrong as it stands.
    pub kind: Option<Kind>,
    pub changes: Vec<ChangedLine>,
    pub result: TestResult,
}

impl Subject {
    fn new(source: Source) -> Option<Self> {
        let syntax = Syntax::of(&source.language)?;
        let bytes = Some(source.entry_text()).filter(|bytes| bytes.len() <= LARGEST_SOLUTION)?;
        Some(Self { text: String::from_utf8_lossy(bytes).into_owned(), source, syntax })
    }

    pub(super) fn mutations(&self) -> Vec<Mutation> {
        mutate::mutations(&self.text, self.syntax)
    }

    pub(super) fn mutant(&self, mutation: &Mutation) -> Source {
        self.source.with_entry_text(mutation.apply(&self.text).into_bytes())
    }
}

/// The named solutions, or else the problem's accepted ones, the reference first.
pub fn subjects(
    problem: &Problem,
    named: &[PathBuf],
    languages: &Languages,
) -> Result<Vec<Subject>> {
    let remedy = "mutants are made of C, C++, Rust, Python and Java sources of at most 256 KiB: name an accepted one with --solution";
    let read = |path: &std::path::Path| lab::jury_source(problem, path, languages);
    let required = |path: &PathBuf| {
        let refusal = || Error::input(format!("cannot mutate {}", text::path(path))).remedy(remedy);
        Subject::new(read(path)?).ok_or_else(refusal)
    };
    if !named.is_empty() {
        return named.iter().map(required).collect();
    }
    let reference = lab::reference_path(problem);
    let others = lab::accepted(problem).map(|solution| &*solution.path);
    let paths = reference.into_iter().chain(others.filter(|&path| Some(path) != reference));
    let found: Vec<_> =
        paths.flat_map(read).filter_map(Subject::new).take(MOST_SOLUTIONS).collect();
    if found.is_empty() {
        let message = format!("{} has no accepted solution to mutate", problem.name);
        return Err(Error::input(message).remedy(remedy));
    }
    Ok(found)
}

pub fn harden<'s>(
    engine: &Engine,
    problem: &Problem,
    subjects: &'s [Subject],
    Plan { budget, seed, reuse }: Plan,
    observe: Observer,
) -> Result<Hardening<'s>> {
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let mut lab = Lab::open(engine, problem, None, budget, observe)?;
    let mut warnings = Vec::new();
    let originals = originals(engine, problem, subjects, reuse, &mut warnings, observe)?;
    lab.reference = lab.reference.or(originals.first().map(|first| first.program.clone()));
    let recipes = supply::recipes(&lab, &tests)?;
    if let Some(obstacle) = supply::obstacle(&lab, &recipes) {
        return Err(Error::input(format!(
            "cannot make new inputs for {}: {obstacle}",
            problem.name
        ))
        .remedy("add a validator, or a generator whose command has {seed}"));
    }
    if !problem.has_validator() {
        warnings.push(
            "the problem has no validator, so inputs came only from new seeds, and were not shrunk"
                .into(),
        );
    }

    let sources: Vec<&Source> = originals.iter().map(|original| &original.subject.source).collect();
    let supply = Supply::new(&lab, Vec::new(), recipes, &sources, None, seed);
    let cases = engine.try_map(&tests, |worker, test| lab.own_case(worker, test))?;
    cases.iter().try_for_each(|case| supply.learn(case))?;
    let hurried: Vec<Problem> =
        originals.iter().map(|original| original.hurried(problem)).collect();
    let checking = Needs { checking: true, ..Needs::default() };
    let hurried =
        hurried.iter().map(|problem| Jury::build(engine, problem, &[], checking, &|_| ()));
    let hurried = hurried.collect::<Result<Vec<_>>>()?;
    let screen = Screen::new(&lab.jury, &hurried, &originals, &cases);
    let prover = Prover { lab: &lab, supply: &supply, originals: &originals };

    let suspects = hunt(engine, &screen, &prover, Deadline::after(budget), observe)?;
    let deadline = Deadline::after((budget / 2).max(LEAST_SHRINKING));
    let countdown = Countdown::start("shrinking", deadline, observe);
    let catches = prover.catches(engine, &suspects, deadline, &countdown)?;
    if catches.is_empty() {
        lab.setbacks.require_sound_jury(supply.made() > 0 || suspects.is_empty())?;
    }
    if supply.made() == 0 && !suspects.is_empty() {
        warnings.push(supply::NOTHING_NEW.into());
    }
    warnings.extend(lab.setbacks.warnings());

    let mut tallies = screen.tallies();
    for suspect in suspects.iter().filter(|suspect| suspect.survivor.mutation.is_some()) {
        let tally = &mut tallies[suspect.survivor.original];
        *suspect.witness.get().map_or(&mut tally.unproved, |_| &mut tally.proved_wrong) += 1;
    }
    Ok(Hardening {
        tallies: originals.iter().map(|original| original.subject).zip(tallies).collect(),
        holes: catches.into_iter().map(|catch| hole(catch, &suspects, &originals)).collect(),
        inputs_tried: supply.made(),
        warnings,
    })
}

/// The subjects that pass every test. It is an error if none does.
fn originals<'s>(
    engine: &Engine,
    problem: &Problem,
    subjects: &'s [Subject],
    reuse: Reuse,
    warnings: &mut Vec<String>,
    observe: Observer,
) -> Result<Vec<Original<'s>>> {
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let sources: Vec<Source> = subjects.iter().map(|subject| subject.source.clone()).collect();
    let options = grade::Options { all: true, reuse, ..Default::default() };
    let judgements = grade::grade(engine, problem, &tests, &sources, options, observe);
    let (mut originals, mut refusals) = (Vec::new(), Vec::new());
    for (subject, judgement) in subjects.iter().zip(judgements) {
        let passed = judgement.tests.iter().filter(|test| test.verdict.is_accepted()).count();
        if passed < tests.len() {
            refusals.push(refusal(&judgement));
            continue;
        }
        let program = lab::build(engine, problem, &subject.source)?;
        originals.push(Original { subject, program, results: judgement.tests });
    }
    if originals.is_empty() {
        return Err(Error::jury("no solution passes every test, so there is none to mutate")
            .detail(refusals.join("\n"))
            .remedy("`judge verify` shows what is wrong"));
    }
    warnings.extend(refusals.iter().map(|refusal| format!("not mutated: {refusal}")));
    Ok(originals)
}

fn refusal(judgement: &Judgement) -> String {
    let (verdict, place, message) =
        match judgement.tests.iter().find(|test| !test.verdict.is_accepted()) {
            Some(test) => (test.verdict, format!(" on {}", test.name), &test.message),
            None => (judgement.verdict, String::new(), &judgement.message),
        };
    format!(
        "{} gets {verdict}{place}: {}",
        judgement.source,
        message.lines().next().unwrap_or_default()
    )
}

/// Screens and searches by turns. Either gets the time that the other leaves.
fn hunt(
    engine: &Engine,
    screen: &Screen,
    prover: &Prover,
    deadline: Deadline,
    observe: Observer,
) -> Result<Vec<Suspect>> {
    let countdown = Countdown::start("hardening", deadline, observe);
    let reference = prover.lab.reference.as_ref().map(|reference| reference.key);
    let unchanged = prover
        .originals
        .iter()
        .enumerate()
        .filter(|(_, original)| Some(original.program.key) != reference);
    let survivors: Vec<Survivor> = unchanged
        .map(|(original, Original { program, .. })| Survivor {
            original,
            mutation: None,
            program: program.clone(),
        })
        .collect();
    let (survivors, mut suspects) = (Mutex::new(survivors), Vec::new());
    let (mut takes_slow, mut searched) = (false, 0);
    loop {
        work_until(engine, deadline.share(SCREENING), |worker| {
            countdown.show(|| format!("{} to test", text::count(screen.untested(), "mutant")));
            screen.step(worker, deadline, takes_slow, &survivors)
        })?;
        let new = std::mem::take(&mut *locked(&survivors)).into_iter();
        suspects.extend(new.map(|survivor| Suspect { survivor, witness: OnceLock::new() }));
        takes_slow = screen.has_only_slow_ones();
        let search_end = match (takes_slow, suspects.len() > searched) {
            (false, _) => deadline,
            (true, true) => deadline.share(SEARCHING),
            (true, false) => deadline.share(0.0),
        };
        searched = suspects.len();
        work_until(engine, search_end, |worker| {
            countdown.show(|| format!("{} tried", text::count(prover.supply.made(), "new input")));
            prover.step(worker, &suspects, deadline)
        })?;
        if deadline.has_passed() || screen.untested() == 0 {
            return Ok(suspects);
        }
        prover.supply.start_over();
    }
}

/// Has every worker take steps until there are none left, one fails, or the time is up.
fn work_until(
    engine: &Engine,
    deadline: Deadline,
    step: impl Fn(&mut Worker) -> Result<bool> + Sync,
) -> Result<()> {
    let failure = OnceLock::new();
    engine.work(usize::MAX, |worker, ()| {
        !deadline.has_passed()
            && failure.get().is_none()
            && step(worker).map_err(|error| failure.set(error)).unwrap_or(false)
    });
    failure.into_inner().map_or(Ok(()), Err)
}

fn hole<'s>(catch: Catch, suspects: &[Suspect], originals: &[Original<'s>]) -> Hole<'s> {
    let miss = |(index, result): (usize, TestResult)| {
        let Survivor { original, mutation, .. } = &suspects[index].survivor;
        let subject = originals[*original].subject;
        let changes = mutation.iter().flat_map(|mutation| mutation.changed_lines(&subject.text));
        Miss {
            subject,
            kind: mutation.as_ref().map(|mutation| mutation.kind),
            changes: changes.collect(),
            result,
        }
    };
    Hole { witness: catch.witness, misses: catch.results.into_iter().map(miss).collect() }
}

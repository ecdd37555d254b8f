//! Mutation testing: finding the bugs that a problem's tests miss, and inputs that expose them.
//!
//! `mutate` makes small changes to the accepted solutions (`target`), and `runner` runs each mutant
//! on the tests, in the order of `queue`. `screen` spares most of them a build. For those that pass,
//! `survivors` searches for an input that they fail.
//! `submissions` adds other people's programs to those.
//! `unfinished` says what the time or the inputs did not suffice for.

mod mutate;
mod original;
mod queue;
mod result;
mod runner;
mod screen;
mod submissions;
mod survivors;
mod target;
mod unfinished;

use std::sync::{Mutex, Once, OnceLock};
use std::time::Duration;

use judge_core::error::{Error, Result};
use judge_core::problem::{Problem, Test};
use judge_core::sync::lock;
use judge_core::text;
use judge_engine::grade;
use judge_engine::grade::Reuse;
use judge_engine::program::{Engine, Source, Worker};
use judge_engine::testset::Observer;
use tracing::{info, info_span};

pub use self::mutate::{ChangedLine, MutationKind};
use self::original::Original;
pub use self::result::{HardenResult, MissingTest, SearchedProgram};
pub use self::runner::MutantCounts;
use self::runner::{MutantRunner, Subject, Survivor};
pub use self::submissions::SubmissionCounts;
use self::submissions::{describe_failure, passes_all};
pub use self::survivors::MIN_INPUTS;
use self::survivors::{CounterexampleSearch, KillingInput, TrackedSurvivor};
pub use self::target::{MutationTarget, Targets, load_targets};
pub use self::unfinished::Unfinished;
use crate::stress::case::TestCase;
use crate::stress::counterexample::MIN_SHRINK_TIME;
use crate::stress::deadline::{Countdown, Deadline};
use crate::stress::input_stream::InputStream;
use crate::stress::oracle::Oracle;
use crate::stress::{input_stream, oracle};

/// Of the time that is left, the share for running mutants on the tests before the search begins.
const TESTING_SHARE: f64 = 0.65;
/// The search's share of the remaining time while mutants are left to test. It gets the larger one
/// only for survivors that lack inputs.
const SEARCH_SHARES: [f64; 2] = [0.25, 0.7];
/// From this many, it is suspect that most submissions fail one input.
const MIN_SUSPECT_FAILURES: usize = 3;

pub struct HardenOptions {
    pub budget: Duration,
    pub seed: u64,
    /// Whether cached results of the unchanged solutions are used.
    pub reuse: Reuse,
}

pub fn harden<'s>(
    engine: &Engine,
    problem: &Problem,
    targets: &'s Targets,
    HardenOptions { budget, seed, reuse }: HardenOptions,
    observe: Observer,
) -> Result<HardenResult<'s>> {
    let _span = info_span!("harden", problem = ?problem.id, seed).entered();
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let mut oracle = Oracle::new(engine, problem, None, budget, observe)?;
    let mut warnings = Vec::new();
    if !targets.left_out.is_empty() {
        let names = text::list_first(&targets.left_out, 5, 100);
        warnings.push(format!("not mutated: {names}; --solution chooses which are"));
    }
    let originals =
        grade_originals(engine, problem, &targets.chosen, reuse, &mut warnings, observe)?;
    oracle.reference = oracle.reference.or(originals.first().map(|first| first.program.clone()));
    if oracle.reference.is_none() {
        return Err(Error::input(format!("{} has no solution to compare with", problem.name))
            .remedy("name a right one with --solution"));
    }
    let commands = input_stream::generator_commands(&oracle, &tests)?;
    if let Some(blocker) = input_stream::why_no_new_inputs(&oracle, &commands) {
        let add_one = || "add a validator, or a generator whose command has {seed}".into();
        return Err(Error::input(format!(
            "cannot make new inputs for {}: {blocker}",
            problem.name
        ))
        .remedy(problem.skipped_validator_remedy().unwrap_or_else(add_one)));
    }
    warnings.extend(validator_warning(problem));
    let submissions = &targets.submissions;
    let (mut unchanged, mut submission_counts) =
        submissions::find_survivors(engine, problem, submissions, reuse, &mut warnings, observe)?;
    for (index, Original { program, .. }) in originals.iter().enumerate() {
        if !oracle.is_reference(program) {
            unchanged
                .push(Survivor { subject: Subject::Original(index), program: program.clone() });
        }
    }
    let describe = |it: &Survivor| SearchedProgram::new(&it.subject, &originals, submissions);

    let sources = originals.iter().map(|original| &original.target.source);
    let submitted = unchanged.iter().map(describe).filter(|it| it.is_submission);
    let sources = Vec::from_iter(sources.chain(submitted.map(|it| it.source)));
    let inputs = InputStream::new(&oracle, Vec::new(), commands, &sources, None, seed);
    let cases = engine.try_map(&tests, |worker, test| oracle.prepare_test(worker, test))?;
    cases.iter().try_for_each(|case| inputs.add_to_corpus(case))?;
    let runner = MutantRunner::new(&oracle.jury, &originals, &cases);
    let search = CounterexampleSearch { oracle: &oracle, inputs: &inputs, originals: &originals };

    let deadline = Deadline::after(budget);
    let tracked_survivors =
        run_and_search(engine, &runner, &search, &cases, unchanged, deadline, observe)?;
    let deadline = Deadline::after((budget / 2).max(MIN_SHRINK_TIME));
    let countdown = Countdown::start("shrinking", deadline, observe);
    let mut killing_inputs =
        search.shrink_counterexamples(engine, &tracked_survivors, deadline, &countdown)?;
    let deadline = Deadline::after(deadline.remaining().max(MIN_SHRINK_TIME));
    search.try_on_unproved(engine, &tracked_survivors, &mut killing_inputs, deadline);
    if killing_inputs.is_empty() {
        oracle
            .skipped
            .require_working_jury(inputs.generated_count() > 0 || tracked_survivors.is_empty())?;
    }
    if inputs.generated_count() == 0 && !tracked_survivors.is_empty() {
        warnings.push(input_stream::NO_NEW_INPUT_WARNING.into());
    }
    warnings.extend(oracle.skipped.warnings());

    let (mut all_counts, mut unproved) = (runner.counts(), Vec::new());
    for tracked in &tracked_survivors {
        match (&tracked.survivor.subject, tracked.is_unproved()) {
            (&Subject::Mutant(original, _), true) => {
                all_counts[original].unproved += 1;
                unproved.push(describe(&tracked.survivor));
            }
            (&Subject::Mutant(original, _), false) => all_counts[original].proved_wrong += 1,
            (Subject::Submission(_), true) => submission_counts.unproved += 1,
            (Subject::Submission(_), false) => submission_counts.proved_wrong += 1,
            (Subject::Original(_), _) => {}
        }
    }
    unproved.sort_by_cached_key(|mutant| {
        let changes = mutant.changes.iter().map(|change| (change.line, change.after.clone()));
        (&mutant.source.name, Vec::from_iter(changes))
    });
    let missing_test = |KillingInput { counterexample, mut results }| {
        results.sort_by_key(|(index, _)| *index);
        let bug =
            |(index, result): (usize, _)| (describe(&tracked_survivors[index].survivor), result);
        MissingTest { counterexample, bugs: results.into_iter().map(bug).collect() }
    };
    let missing_tests = Vec::from_iter(killing_inputs.into_iter().map(missing_test));
    warnings.extend(reference_warning(&missing_tests, submission_counts));
    let mut unfinished = unfinished::find(&all_counts, &tracked_survivors, &search, &cases);
    let unjudged = submission_counts.untested;
    unfinished.extend((unjudged > 0).then_some(Unfinished::Unjudged(unjudged)));
    Ok(HardenResult {
        counts: originals.iter().map(|original| original.target).zip(all_counts).collect(),
        submission_counts,
        missing_tests,
        unproved,
        inputs_tried: inputs.generated_count(),
        unfinished,
        warnings,
    })
}

fn validator_warning(problem: &Problem) -> Option<String> {
    let only_seeds = "so inputs came only from new seeds, and were not shrunk";
    match (problem.has_validator(), problem.skipped_validator_remedy()) {
        (true, None) => None,
        (true, Some(remedy)) => {
            Some(format!("a validator was skipped, so an input may break its rules; {remedy}"))
        }
        (false, Some(remedy)) => Some(format!("the validator was skipped, {only_seeds}; {remedy}")),
        (false, None) => Some(format!("the problem has no validator, {only_seeds}")),
    }
}

fn reference_warning(missing_tests: &[MissingTest], counts: SubmissionCounts) -> Option<String> {
    let failing = |it: &MissingTest| it.bugs.iter().filter(|(it, _)| it.is_submission).count();
    let (failing, all) =
        (missing_tests.iter().map(failing).max()?, counts.proved_wrong + counts.unproved);
    (failing >= MIN_SUSPECT_FAILURES && failing * 2 > all).then(|| {
        format!("{failing} of {all} submissions fail one input: check that the statement allows it, and that the reference solution is right")
    })
}

/// Grades the unchanged solutions, and returns those that pass every test. It is an error if none does.
fn grade_originals<'s>(
    engine: &Engine,
    problem: &Problem,
    targets: &'s [MutationTarget],
    reuse: Reuse,
    warnings: &mut Vec<String>,
    observe: Observer,
) -> Result<Vec<Original<'s>>> {
    let tests: Vec<&Test> = problem.tests.iter().collect();
    let sources: Vec<Source> = targets.iter().map(|target| target.source.clone()).collect();
    // The options of `verify`, whose results can then be reused.
    let options = grade::GradeOptions {
        all: true,
        failed_output_excerpts: true,
        reuse,
        ..Default::default()
    };
    let judgements = grade::grade(engine, problem, &tests, &sources, options, observe);
    let (mut originals, mut rejections) = (Vec::new(), Vec::new());
    for (target, judgement) in targets.iter().zip(judgements) {
        if !passes_all(&judgement, problem) {
            rejections.push(describe_failure(&judgement));
            continue;
        }
        let program = oracle::build(engine, problem, &target.source)?;
        originals.push(Original { target, program, results: judgement.tests });
    }
    if originals.is_empty() && !targets.is_empty() {
        return Err(Error::jury("no solution passes every test, so there is none to mutate")
            .detail(rejections.join("\n"))
            .remedy("`judge verify` shows what is wrong"));
    }
    warnings.extend(rejections.iter().map(|rejection| format!("not mutated: {rejection}")));
    Ok(originals)
}

/// Alternates between testing mutants and searching for inputs that the survivors fail. Time that one
/// does not use goes to the other.
fn run_and_search(
    engine: &Engine,
    runner: &MutantRunner,
    search: &CounterexampleSearch,
    tests: &[TestCase],
    unchanged: Vec<Survivor>,
    deadline: Deadline,
    observe: Observer,
) -> Result<Vec<TrackedSurvivor>> {
    let countdown = Countdown::start("hardening", deadline, observe);
    let (survivors, mut tracked_survivors) = (Mutex::new(unchanged), Vec::new());
    let (mut include_slow, mut are_inputs_few, completion) = (false, false, Once::new());
    info!(mutants = runner.untested(), "started");
    loop {
        work_until(engine, deadline.fraction(TESTING_SHARE), |worker| {
            countdown.update(|| format!("{} to test", text::count(runner.untested(), "mutant")));
            runner.step(worker, deadline, include_slow, &survivors)
        })?;
        let new = std::mem::take(&mut *lock(&survivors)).into_iter();
        tracked_survivors.extend(new.map(TrackedSurvivor::new));
        include_slow = runner.has_only_slow_mutants();
        let shares = if runner.untested() > 0 { SEARCH_SHARES } else { [1.0; 2] };
        let [earliest_end, latest_end] = shares.map(|share| deadline.fraction(share));
        work_until(engine, latest_end, |worker| {
            countdown.update(|| {
                format!("{} tried", text::count(search.inputs.generated_count(), "new input"))
            });
            let has_more = search.step(worker, &tracked_survivors, are_inputs_few, deadline)?;
            if unfinished::find(&runner.counts(), &tracked_survivors, search, tests).is_empty() {
                completion.call_once(|| info!("the search is complete, and goes on while it can"));
            }
            let lack_inputs = || tracked_survivors.iter().any(TrackedSurvivor::lacks_inputs);
            Ok(has_more && (!earliest_end.has_passed() || lack_inputs()))
        })?;
        let mut needs_another_round = runner.untested() > 0;
        let exhausted_after = search.inputs.exhausted_after();
        tracked_survivors.iter_mut().for_each(|tracked| tracked.end_round(exhausted_after));
        if exhausted_after.is_some() && !are_inputs_few {
            // A slow survivor got only a part of each batch, and there is time for the rest.
            needs_another_round |= tracked_survivors.iter().any(TrackedSurvivor::lacks_inputs);
            are_inputs_few = true;
        }
        if deadline.has_passed() || !needs_another_round {
            return Ok(tracked_survivors);
        }
        search.inputs.reset();
    }
}

/// Calls `step` on every worker until it returns false or an error, or the deadline passes.
fn work_until(
    engine: &Engine,
    deadline: Deadline,
    step: impl Fn(&mut Worker) -> Result<bool> + Sync,
) -> Result<()> {
    let failure = OnceLock::new();
    engine.run_workers(usize::MAX, |worker, ()| {
        !deadline.has_passed()
            && failure.get().is_none()
            && step(worker).map_err(|error| failure.set(error)).unwrap_or(false)
    });
    failure.into_inner().map_or(Ok(()), Err)
}

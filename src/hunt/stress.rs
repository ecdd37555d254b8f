//! Finding a small valid input that one source fails.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::case::Case;
use super::clock::{Countdown, Deadline};
use super::lab::{self, Lab};
use super::recipe::Recipe;
use super::sanitizer::{self, Diagnosis};
use super::supply::{self, Next, Supply};
use super::witness::{Shrinking, Witness};
use crate::error::{Error, Result};
use crate::grade::TestResult;
use crate::problem::{Problem, Test};
use crate::program::{Engine, Program, Source, Worker};
use crate::testset::{Activity, Observer};
use crate::text;
use crate::verdict::Verdict;

const LEAST_SHRINKING: Duration = Duration::from_secs(10);

pub struct Request {
    pub source: Source,
    /// Instead of the problem's reference solution.
    pub reference: Option<Source>,
    /// Generators with their arguments, instead of the problem's.
    pub generators: Vec<(Source, Vec<String>)>,
    pub group: Option<usize>,
    pub budget: Duration,
    pub seed: u64,
}

pub struct Stressing {
    pub inputs_tried: usize,
    pub failure: Option<Failure>,
    /// The search ended early, as it had no new input left.
    pub ran_dry: bool,
    pub warnings: Vec<String>,
}

pub struct Failure {
    pub witness: Witness,
    pub diagnosis: Option<Diagnosis>,
}

pub fn stress(
    engine: &Engine,
    problem: &Problem,
    request: &Request,
    observe: Observer,
) -> Result<Stressing> {
    observe(Activity::Stage("compiling", 1));
    let program = lab::build(engine, problem, &request.source)?;
    let lab = Lab::open(engine, problem, request.reference.as_ref(), request.budget, observe)?;

    let is_wanted = |test: &&Test| request.group.is_none_or(|group| group == test.group);
    let mut tests: Vec<&Test> = problem.tests.iter().filter(is_wanted).collect();
    let mut recipes = supply::recipes(&lab, &tests)?;
    if !request.generators.is_empty() {
        let group = request.group.or(tests.last().map(|test| lab.home(test))).unwrap_or(0);
        recipes = engine.try_map(&request.generators, |worker, (source, arguments)| {
            let generator = lab::compiled(source, worker.build(source, problem.limits.compile)?)?;
            Ok(Recipe {
                generator,
                arguments: arguments.clone(),
                generation: Default::default(),
                group,
                is_given: true,
            })
        })?;
        tests.clear();
    }
    let obstacle = supply::obstacle(&lab, &recipes);
    let supply = Supply::new(&lab, tests, recipes, &[&request.source], request.group, request.seed);
    let hunter = Hunter { engine, lab: &lab, supply: &supply, program: &program, observe };

    let (deadline, tried) = (Deadline::after(request.budget), AtomicUsize::new(0));
    let found = hunter.search(deadline, &tried)?;
    let ran_dry = found.is_none() && !deadline.has_passed();
    let mut warnings = Vec::new();
    let failure = match (found, obstacle) {
        (Some(witness), _) => Some(hunter.explain(witness, request, &mut warnings)?),
        (None, Some(obstacle)) => {
            return Err(Error::input(format!("cannot make new inputs for {}: {obstacle}", problem.name))
                .detail(format!("{} passes the {} that it ran on", request.source.name, text::count(tried.into_inner(), "test")))
                .remedy("add what is missing, or name it: --generator \"gen.py 10 {seed}\" --reference brute.py"));
        }
        (None, None) => {
            lab.setbacks.require_sound_jury(supply.made() > 0)?;
            if supply.made() == 0 {
                warnings.push(supply::NOTHING_NEW.into());
            }
            None
        }
    };
    warnings.extend(lab.setbacks.warnings());
    Ok(Stressing { inputs_tried: tried.into_inner(), failure, ran_dry, warnings })
}

struct Hunter<'a, 'p> {
    engine: &'a Engine,
    lab: &'a Lab<'p>,
    supply: &'a Supply<'a, 'p>,
    program: &'a Program,
    observe: Observer<'a>,
}

impl Hunter<'_, '_> {
    fn search(&self, deadline: Deadline, tried: &AtomicUsize) -> Result<Option<Witness>> {
        let countdown = Countdown::start("searching", deadline, self.observe);
        let ending = OnceLock::new();
        self.engine.work(usize::MAX, |worker, ()| {
            match self.supply.next(worker) {
                Ok(Next::Case(case)) => {
                    tried.fetch_add(1, Ordering::Relaxed);
                    // A busy machine can cause a TLE, but no other failure.
                    let found = self.lab.failure(worker, self.program, &case).filter(|result| {
                        result.verdict != Verdict::Tle || self.fails_again(worker, &case, result)
                    });
                    if let Some(result) = found {
                        _ = ending.set(Ok(Witness::new(case.into(), result)));
                    }
                }
                Ok(Next::Miss) => {}
                Ok(Next::Dry) => return false,
                Err(error) => _ = ending.set(Err(error)),
            }
            countdown.show(|| text::count(tried.load(Ordering::Relaxed), "input"));
            ending.get().is_none() && !deadline.has_passed()
        });
        ending.into_inner().transpose()
    }

    fn fails_again(&self, worker: &mut Worker, case: &Case, first: &TestResult) -> bool {
        self.lab.run(worker, self.program, case).verdict == first.verdict
    }

    fn explain(
        &self,
        witness: Witness,
        request: &Request,
        warnings: &mut Vec<String>,
    ) -> Result<Failure> {
        let (lab, problem) = (self.lab, self.lab.problem());
        let deadline = Deadline::after(request.budget.max(LEAST_SHRINKING));
        let countdown = Countdown::start("shrinking", deadline, self.observe);
        let mut shrunk = self.engine.try_map(&[witness], |worker, witness| {
            let fails = &|worker: &mut Worker, case: &Case| {
                countdown.show(|| crate::units::size(case.size));
                let failure = lab.failure(worker, self.program, case);
                failure.filter(|result| self.fails_again(worker, case, result))
            };
            let mut witness = witness.clone();
            Shrinking { lab, supply: self.supply, fails, deadline }.shrink(worker, &mut witness)?;
            let again = lab.run_to_show(worker, self.program, &witness.case);
            let is_steady = again.verdict == witness.result.verdict;
            witness.result.dialogue = again.dialogue.filter(|_| is_steady);
            Ok((witness, is_steady))
        })?;
        let (witness, is_steady) = shrunk.remove(0);
        if !is_steady {
            warnings.push("the source does not always fail this input: it may be random, near a limit, or read memory that it never set".into());
        }
        if !problem.has_validator() {
            warnings.push("the problem has no validator, so nothing checked this input, and only a generator's arguments could be shrunk".into());
        }

        let mut diagnosis = None;
        let is_crash = witness.result.verdict == Verdict::Rte;
        if sanitizer::applies_to(&request.source.language)
            && (is_crash || witness.result.verdict == Verdict::Wa)
        {
            (self.observe)(Activity::Stage("running with sanitizers", 1));
            match sanitizer::diagnose(self.engine, problem, &request.source, &witness.case) {
                Ok(found) => diagnosis = found,
                Err(error) if is_crash => warnings.push(format!(
                    "cannot name the line, as the source cannot be built with sanitizers; install the compiler's libasan and libubsan\n{}",
                    error.detail.unwrap_or(error.message)
                )),
                Err(_) => {}
            }
        }
        Ok(Failure { witness, diagnosis })
    }
}

//! Verifying a problem: its data, its validator, its checker, its solutions and its time limit.

mod bounds;
mod checker;
mod coverage;
mod data;
mod findings;
mod interactor;
mod prepared;
mod seed_input;
mod solutions;
mod statement;
mod timing;
mod validator;
mod verifier;

pub use coverage::{Coverage, TestCoverage, is_catch};
pub use data::invalid_test;
use judge_core::error::{Fault, Result};
use judge_core::finding::{Finding, Severity};
use judge_core::problem::{Format, Problem, Solution, Test};
use judge_engine::grade;
use judge_engine::program::Engine;
use judge_engine::result_cache::{ResultCache, Reuse};
use judge_engine::testset::{Builds, JuryNeeds, JuryPrograms, Observer, TestFiles, build_all};
pub use solutions::GradedSolution;
pub use timing::{SlowestRun, TimeMargins};
use tracing::info_span;
pub use verifier::VerifyOptions;

use self::findings::{jury_failure, warning};
use self::solutions::RunnableSolution;
use self::verifier::Verifier;

#[derive(Default)]
pub struct Verification {
    pub solutions: Vec<GradedSolution>,
    /// For each of the problem's tests, if the solutions were run.
    pub test_files: Vec<TestFiles>,
    pub timing: TimeMargins,
    /// Errors first.
    pub findings: Vec<Finding>,
    /// What was left out, and why. These are not faults in the problem.
    pub notices: Vec<String>,
    /// Solutions that cannot run on this machine. Each has a notice.
    pub skipped_solutions: usize,
    /// Calls of validators, generators and checkers whose result was reused from an earlier run.
    pub reused_checks: usize,
}

impl Verification {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// A jury program's failure is a finding. Only a machine failure ends the verification.
    fn record_jury_failure<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(cause) if cause.fault == Fault::Machine => Err(cause),
            Err(cause) => {
                self.findings.push(jury_failure(cause));
                Ok(None)
            }
        }
    }

    fn add_findings(&mut self, found: Result<Vec<Finding>>) -> Result<()> {
        let found = self.record_jury_failure(found)?;
        self.findings.extend(found.into_iter().flatten());
        Ok(())
    }
}

/// Also infers the problem's time limit, if the package gives none.
pub fn verify(
    engine: &Engine,
    problem: &mut Problem,
    options: VerifyOptions,
    observe: Observer,
) -> Result<Verification> {
    verify_live(engine, problem, options, observe, &|_| ())
}

/// Like [`verify`], and calls `show` with the findings so far after each check.
pub fn verify_live(
    engine: &Engine,
    problem: &mut Problem,
    options: VerifyOptions,
    observe: Observer,
    show: &dyn Fn(&[Finding]),
) -> Result<Verification> {
    let mut verification = Verification::default();
    let _span = info_span!("verify", problem = ?problem.id).entered();
    let reuse = Reuse::from_fresh_flag(options.fresh);
    if problem.time_limit_rule.is_some() {
        // Timing would build only the accepted solutions. All at once keep the cores busy, and share
        // a precompiled header.
        let runnable = solutions::read(engine, problem, &mut Vec::new())?;
        build(engine, problem, &runnable, observe, &mut Verification::default())?;
    }
    if let Some(notices) = verification
        .record_jury_failure(grade::finalize_problem(engine, problem, reuse, observe))?
    {
        verification.notices = notices;
        let runnable = solutions::read(engine, problem, &mut verification.notices)?;
        verification.skipped_solutions = problem.solutions.len() - runnable.len();
        verification.findings.extend(solutions::none_accepted_can_run(problem, &runnable));
        let jury = build(engine, problem, &runnable, observe, &mut verification)?;
        show(&verification.findings);
        let results = &ResultCache::new(engine, reuse);
        let verifier = Verifier { engine, jury, options, observe, results };
        if !run_checks(&verifier, &runnable, &mut verification, show)? {
            verification.notices.push("no solution was run, because a jury program fails".into());
        }
        verification.reused_checks = results.earlier_hits();
    }
    verification.findings.extend(statement::check(problem));
    verification.findings.extend(missing_parts(problem));
    let package_warning = |what: &String| Finding {
        severity: Severity::Warning,
        code: "package",
        message: what.clone(),
        remedy: None,
    };
    verification.findings.extend(problem.warnings.iter().map(package_warning));
    verification.findings.sort_by_key(|finding| finding.severity == Severity::Warning);
    Ok(verification)
}

/// Builds the jury's programs and the solutions, and returns those of the jury's that compile.
fn build<'p>(
    engine: &Engine,
    problem: &'p Problem,
    runnable: &[RunnableSolution],
    observe: Observer,
    verification: &mut Verification,
) -> Result<JuryPrograms<'p>> {
    verification.notices.extend(untested_graders(problem, runnable));
    let tests = Vec::from_iter(&problem.tests);
    let needs = JuryNeeds { answers: true, checking: true, validating: true };
    // A reference solution is also a jury program, and must not be compiled twice at once.
    let jury_paths = JuryPrograms::required_paths(problem, &tests, needs);
    let others = runnable.iter().filter(|it| !jury_paths.contains(&&*it.solution.path));
    let sources =
        Vec::from_iter(others.map(|it| &it.source).filter(|it| !it.is_outputs()).cloned());
    let Builds { jury, jury_errors, submissions } =
        build_all(engine, problem, &tests, needs, &sources, observe);
    for error in jury_errors.into_iter().chain(submissions.into_iter().filter_map(Result::err)) {
        verification.record_jury_failure::<()>(Err(error))?;
    }
    Ok(jury)
}

/// A grader is built only with a solution. If it is broken, every submission gets a compile error.
fn untested_graders(problem: &Problem, runnable: &[RunnableSolution]) -> Option<String> {
    let grader = problem.build_config.grader.as_ref()?;
    let used =
        Vec::from_iter(runnable.iter().filter_map(|it| grader.files_for(&it.source.language)));
    let untested = grader.files.iter().filter(|(_, files)| !used.contains(&files.as_slice()));
    let ids = judge_core::text::list_first(untested.map(|(id, _)| id), 30, 60);
    (!ids.is_empty()).then(|| format!("no solution that runs here tests the grader for: {ids}"))
}

/// Runs every check that the working jury programs allow. Returns whether the solutions were run.
fn run_checks(
    verifier: &Verifier,
    runnable: &[RunnableSolution],
    verification: &mut Verification,
    show: &dyn Fn(&[Finding]),
) -> Result<bool> {
    let problem = verifier.problem();
    let tests: Vec<&Test> = problem.tests.iter().collect();
    if !verifier.has_programs(&tests, JuryNeeds::default()) {
        return Ok(false);
    }
    let Some(inputs) = verification.record_jury_failure(data::prepare_inputs(verifier))? else {
        return Ok(false);
    };
    let generated_at = std::time::SystemTime::now();

    if problem.has_validator()
        && verifier.has_programs(&[], JuryNeeds { validating: true, ..JuryNeeds::default() })
    {
        if let Some((valid, invalid)) =
            verification.record_jury_failure(data::validate(verifier, &inputs))?
        {
            verification.findings.extend(invalid);
            verification.add_findings(validator::probe(verifier, &valid))?;
        }
        verification.add_findings(validator::check_invalid_inputs(verifier))?;
        show(&verification.findings);
    }

    let can_judge = verifier
        .has_programs(&tests, JuryNeeds { answers: true, checking: true, validating: false });
    let cases = if can_judge {
        verification.record_jury_failure(data::prepare_answers(verifier, &inputs))?
    } else {
        None
    };
    if let Some(cases) = &cases {
        verification.solutions = solutions::grade(verifier, runnable);
        verification.test_files = cases.iter().map(|case| case.files()).collect();
        verification.findings.extend(solutions::findings(problem, &verification.solutions));
        show(&verification.findings);
        if problem.is_interactive() || problem.is_multi_pass() {
            let found = interactor::probe(verifier, cases, &mut verification.notices);
            verification.add_findings(found)?;
        } else {
            verification.add_findings(checker::check(verifier, cases, &verification.solutions))?;
            verification.add_findings(checker::check_invalid_outputs(verifier))?;
        }
        show(&verification.findings);
        if !problem.is_output_only() {
            verification.timing = timing::measure(verifier, &verification.solutions);
            verification.findings.extend(verification.timing.findings(problem.limits.time));
        }
        for GradedSolution { solution, judgement, .. } in &verification.solutions {
            let notices = judgement.notices.iter();
            verification.notices.extend(notices.map(|it| format!("{}: {it}", solution.name)));
        }
        verification.findings.extend(data::find_duplicates(problem, cases));
    }
    show(&verification.findings);
    verification.add_findings(data::check_determinism(verifier, &inputs, generated_at))?;
    Ok(cases.is_some())
}

fn missing_parts(problem: &Problem) -> Vec<Finding> {
    let remedy =
        |native, imported| if problem.format == Format::Native { native } else { imported };
    let skipped_remedy = problem.skipped_validator_remedy();
    let parts = [
        (
            problem.has_validator(),
            "missing-validator",
            "there is no validator to run, so no input was checked",
            skipped_remedy.as_deref().unwrap_or(remedy(
                "write one, and name it as `program` under [validator] in problem.toml",
                "add one to the package",
            )),
        ),
        (
            !problem.statements.is_empty(),
            "missing-statement",
            "there is no statement",
            remedy("write it in statement.md", "add one to the package"),
        ),
        (
            problem.solutions.iter().any(Solution::must_pass),
            "missing-solution",
            "there is no accepted solution, so nothing shows that the tests can be passed",
            remedy("put one in solutions/accepted/", "add one to the package"),
        ),
    ];
    let missing = parts.into_iter().filter(|(present, ..)| !present);
    missing.map(|(_, code, what, remedy)| warning(code, what, remedy)).collect()
}

//! Completing a loaded problem with what only running its programs can tell.

use std::io;
use std::path::PathBuf;

use judge_core::cache::Key;
use judge_core::error::{Error, Result, with_remedy};
use judge_core::problem::{Answer, Problem, TaskType, Test};
use tracing::{info, info_span};

use super::test_run::TestRun;
use super::{interactive, run_twice, time_limit};
use crate::program::{Engine, Program, Worker};
use crate::result_cache::Reuse;
use crate::testset::{JuryNeeds, JuryPrograms, Observer, ProgressEvent};

/// Generates missing interactive answers, and infers the time limit if the package gives none.
/// `reuse` applies to the measured time. Returns notices for the user.
pub fn finalize_problem(
    engine: &Engine,
    problem: &mut Problem,
    reuse: Reuse,
    observe: Observer,
) -> Result<Vec<String>> {
    generate_interactive_answers(engine, problem, observe)?;
    let rule = problem.time_limit_rule;
    Ok(Vec::from_iter(
        rule.map(|rule| time_limit::infer_time_limit(engine, problem, rule, reuse, observe)),
    ))
}

fn generate_interactive_answers(
    engine: &Engine,
    problem: &mut Problem,
    observe: Observer,
) -> Result<()> {
    let is_missing = |test: &Test| test.answer == Answer::Unneeded;
    let (true, Some(reference)) = (problem.interactor_writes_answers, &problem.reference) else {
        return Ok(());
    };
    let tests: Vec<&Test> = problem.tests.iter().filter(|test| is_missing(test)).collect();
    if tests.is_empty() {
        return Ok(());
    }
    let needs = JuryNeeds { checking: true, ..JuryNeeds::default() };
    let jury = JuryPrograms::build(engine, problem, &tests, needs, observe)?;
    let built =
        engine.try_map(&[reference], |worker, path| worker.build_jury_program(problem, path))?;
    observe(ProgressEvent::Stage("writing answers", tests.len()));
    let answers = engine.try_map(&tests, |worker, test| {
        generate_answer(worker, &jury, &built[0], test)
            .inspect(|_| observe(ProgressEvent::Step(&test.name)))
    })?;
    for (test, answer) in problem.tests.iter_mut().filter(|test| is_missing(test)).zip(answers) {
        test.answer = Answer::File(answer);
    }
    Ok(())
}

fn generate_answer(
    worker: &mut Worker,
    jury: &JuryPrograms,
    program: &Program,
    test: &Test,
) -> Result<PathBuf> {
    let (files, cache) = (&jury.prepare_test(worker, test)?, &worker.engine.cache);
    let input = cache
        .content_hash(&files.input)
        .map_err(|cause| Error::unreadable(&files.input, &cause))?;
    let task_type = &jury.problem.task_type;
    let interactor = task_type.interactor().map(|it| jury.program(&it.path)).transpose()?;
    let programs = (program.key, interactor.map(|interactor| interactor.key));
    let config = jury.problem.test_config(test);
    let mut key =
        Key::new("interactive answer", &(programs, input, &config.arguments, &config.checker_args));
    if let TaskType::RunTwice(task) = task_type {
        let runs = (task.is_second_interactive, &jury.problem.io_files);
        key = Key::new("answer of two runs", &(key, runs));
    }
    let _span = info_span!("generate", test = ?test.name).entered();
    if let Some(path) = cache.find(key) {
        info!(kind = "answer", %key, "cache hit");
        return Ok(path);
    }
    info!(kind = "answer", %key, "cache miss");
    let test_run = TestRun::new(jury, program, test, files);
    let interaction = match task_type {
        TaskType::Interactive(it) => interactive::run_interaction(worker, &test_run, it),
        TaskType::RunTwice(task) => run_twice::run_both(worker, &test_run, task),
        _ => return Ok(files.answer.clone()),
    };
    let interaction = cache.require_intact(test_run.data_files()).and(interaction)?;
    if !interaction.decision.verdict.is_accepted() {
        let (name, verdict) = (&program.name, interaction.decision.verdict);
        return Err(Error::jury(format!(
            "{}: {name} gets {verdict}, so there is no answer",
            test.name
        ))
        .detail(with_remedy(&interaction.decision.message, &interaction.decision.remedy)));
    }
    let mut file = cache.temp_file()?;
    if let Some(mut output) = interaction.output {
        io::copy(&mut output, &mut file).map_err(|cause| cache.write_error(&cause))?;
    }
    cache.publish_file(key, file)
}

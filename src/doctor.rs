//! `judge doctor`

use std::sync::Arc;

use clap::Args;
use judge_core::error::{Error, Result};
use judge_core::language::Language;
use judge_core::text;
use judge_engine::program::{Engine, Spread, Worker};
use judge_engine::testset::ProgressEvent;
use judge_engine::toolchain::Toolchain;
use judge_sandbox::Tier;
use judge_tools::report::doctor::{Check, DoctorReport, Status, Timing};
use judge_tools::report::json::SCHEMA;
use judge_tools::report::progress::ProgressBar;

use crate::exit::Exit;
use crate::options::{EngineFlags, Environment};
use crate::{cache, output};

#[derive(Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    engine: EngineFlags,
}

impl DoctorArgs {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let environment = Environment::load()?;
        let mut machine = vec![ok("cache", cache::describe(&environment.cache)?)];
        let engine = self.engine.start(environment, Vec::new());
        let tier = engine.as_ref().ok().map(|engine| engine.sandbox.tier());
        let languages = match &engine {
            Ok(engine) => {
                machine.extend(resources(engine));
                try_languages(engine)
            }
            Err(error) => {
                machine.push(failed("sandbox", Status::Broken, error));
                Vec::new()
            }
        };
        let timing = engine.as_ref().ok().map(measure_timing);
        let tiers =
            [Tier::Namespaces, Tier::Landlock].map(|candidate| try_tier(candidate, tier)).into();
        let report = DoctorReport {
            schema: SCHEMA,
            sandbox: tier,
            tiers,
            open: tier.map(known_gaps).unwrap_or_default(),
            machine,
            timing,
            languages,
        };
        if json {
            output::print_json(&report)?;
        } else {
            output::print(&report.render())?;
        }
        Ok(if report.is_healthy() { Exit::Success } else { Exit::Failure })
    }
}

fn ok(id: &str, message: String) -> Check {
    Check { id: id.into(), status: Status::Ok, message, remedy: None }
}

fn missing(id: &str, message: String, remedy: &str) -> Check {
    Check { id: id.into(), status: Status::Missing, message, remedy: Some(remedy.into()) }
}

fn failed(id: &str, status: Status, error: &Error) -> Check {
    let message = Error { remedy: None, ..error.clone() }.to_string();
    Check { id: id.into(), status, message, remedy: error.remedy.clone() }
}

fn try_tier(tier: Tier, chosen: Option<Tier>) -> Check {
    let version = judge_sandbox::landlock_version().filter(|_| tier == Tier::Landlock);
    let version =
        version.map_or(String::new(), |version| format!(", with Landlock version {version}"));
    match judge_sandbox::Sandbox::probe(tier) {
        Ok(()) => ok(
            &tier.to_string(),
            format!("{}{version}", if chosen == Some(tier) { "in use" } else { "available" }),
        ),
        Err(error) => failed(&tier.to_string(), Status::Missing, &error),
    }
}

fn known_gaps(tier: Tier) -> Vec<&'static str> {
    match tier {
        Tier::Namespaces => Vec::new(),
        Tier::Landlock => vec![
            "a program can tell whether a path that it guesses exists, and where a link points; not a file's content, size or dates",
            "a program can tell which process ids are in use; it cannot read, signal or trace those processes",
        ],
        Tier::None => vec!["everything: programs run with your rights"],
    }
}

fn resources(engine: &Engine) -> Vec<Check> {
    let cgroup = match engine.sandbox.cgroup() {
        Ok(path) => {
            ok("cgroup", format!("hard limits and exact accounting in {}", text::path(path)))
        }
        Err(error) => missing(
            "cgroup",
            format!("{}, so memory is watched rather than capped", error.message),
            &format!("optional: {}", error.remedy.as_deref().unwrap_or_default()),
        ),
    };
    let mut checks =
        vec![ok("workers", format!("{}, each pinned to a core", engine.worker_count())), cgroup];
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Stack).maximum {
        let message = format!(
            "stacks cannot pass {}, whatever the memory limit",
            judge_core::units::size(limit)
        );
        checks.push(missing(
            "stack",
            message,
            "start judge from a shell in which `ulimit -Hs` says unlimited",
        ));
    }
    checks
}

fn measure_timing(engine: &Engine) -> Timing {
    let progress = ProgressBar::new();
    progress.observe(ProgressEvent::Stage("timing a program", 1));
    match Spread::measure(engine) {
        Ok(spread) => Timing::new(spread, engine.worker_count()),
        Err(error) => {
            let error = Error { message: format!("not measured: {}", error.message), ..error };
            Timing { check: failed("spread", Status::Missing, &error), spread: None }
        }
    }
}

fn try_languages(engine: &Engine) -> Vec<Check> {
    let progress = ProgressBar::new();
    progress.observe(ProgressEvent::Stage("trying languages", engine.languages.all().len()));
    engine.map(engine.languages.all(), |worker, language| {
        let check = match try_language(worker, language) {
            Ok(message) => ok(&language.id, message),
            Err(error) => failed(
                &language.id,
                if language.is_on_path() { Status::Broken } else { Status::Missing },
                &error,
            ),
        };
        progress.observe(ProgressEvent::Step(&language.name));
        check
    })
}

fn try_language(worker: &mut Worker, language: &Arc<Language>) -> Result<String> {
    let engine = worker.engine;
    // This also refreshes what later runs believe about shims.
    let toolchain = Toolchain::find(language, &engine.languages, &engine.cache, true)?;
    let untried =
        if worker.test_toolchain(language)? { "" } else { " (not tried: it has no `sample`)" };
    Ok(format!(
        "{}{untried}\n{}",
        worker.toolchain_version(language)?,
        text::escape(toolchain.tool.as_bytes())
    ))
}

//! `judge doctor`

use std::sync::Arc;

use clap::Args;

use super::options::{Machine, Setting};
use super::{Exit, cache, output};
use crate::error::{Error, Result};
use crate::language::{Language, Toolchain};
use crate::program::{Engine, Worker};
use crate::report::doctor::{Check, Checkup, Status};
use crate::report::json::SCHEMA;
use crate::report::progress::Progress;
use crate::sandbox::{self, Tier};
use crate::testset::Activity;
use crate::text;

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    machine: Machine,
}

impl Doctor {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let mut machine = vec![works("cache", cache::describe(&setting.store)?)];
        let engine = self.machine.start(setting, Vec::new());
        let tier = engine.as_ref().ok().map(|engine| engine.sandbox.tier());
        let languages = match &engine {
            Ok(engine) => {
                machine.extend(resources(engine));
                try_languages(engine)
            }
            Err(error) => {
                machine.push(fails("sandbox", Status::Broken, error));
                Vec::new()
            }
        };
        let tiers =
            [Tier::Namespaces, Tier::Landlock].map(|candidate| try_tier(candidate, tier)).into();
        let checkup = Checkup {
            schema: SCHEMA,
            sandbox: tier,
            tiers,
            open: tier.map(left_open).unwrap_or_default(),
            machine,
            languages,
        };
        if json {
            output::print_json(&checkup)?;
        } else {
            output::print(&checkup.show())?;
        }
        Ok(if checkup.is_healthy() { Exit::Success } else { Exit::Failure })
    }
}

fn works(id: &str, message: String) -> Check {
    Check { id: id.into(), status: Status::Ok, message, remedy: None }
}

fn lacks(id: &str, message: String, remedy: &str) -> Check {
    Check { id: id.into(), status: Status::Missing, message, remedy: Some(remedy.into()) }
}

fn fails(id: &str, status: Status, error: &Error) -> Check {
    let message = Error { remedy: None, ..error.clone() }.to_string();
    Check { id: id.into(), status, message, remedy: error.remedy.clone() }
}

fn try_tier(tier: Tier, chosen: Option<Tier>) -> Check {
    let version = sandbox::landlock_version().filter(|_| tier == Tier::Landlock);
    let version =
        version.map_or(String::new(), |version| format!(", with Landlock version {version}"));
    match tier.probe() {
        Ok(()) => works(
            &tier.to_string(),
            format!("{}{version}", if chosen == Some(tier) { "in use" } else { "available" }),
        ),
        Err(refusal) => lacks(&tier.to_string(), refusal, tier.remedy()),
    }
}

fn left_open(tier: Tier) -> Vec<&'static str> {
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
            works("cgroup", format!("hard limits and exact accounting in {}", text::path(path)))
        }
        Err(reason) => lacks(
            "cgroup",
            format!("{reason}, so memory is watched rather than capped"),
            "optional: systemd-run --user --scope -p Delegate=yes judge ...",
        ),
    };
    let mut checks =
        vec![works("workers", format!("{}, each pinned to a core", engine.workers())), cgroup];
    if let Some(most) = rustix::process::getrlimit(rustix::process::Resource::Stack).maximum {
        let message =
            format!("stacks cannot pass {}, whatever the memory limit", crate::units::size(most));
        checks.push(lacks(
            "stack",
            message,
            "start judge from a shell in which `ulimit -Hs` says unlimited",
        ));
    }
    checks
}

fn try_languages(engine: &Engine) -> Vec<Check> {
    let progress = Progress::new();
    progress.observe(Activity::Stage("trying languages", engine.languages.all().len()));
    engine.map(engine.languages.all(), |worker, language| {
        let check = match try_language(worker, language) {
            Ok(message) => works(&language.id, message),
            Err(error) => fails(
                &language.id,
                if Toolchain::is_on_path(language) { Status::Broken } else { Status::Missing },
                &error,
            ),
        };
        progress.observe(Activity::Step(&language.name));
        check
    })
}

fn try_language(worker: &mut Worker, language: &Arc<Language>) -> Result<String> {
    let engine = worker.engine;
    // This also refreshes what later runs believe about shims.
    let toolchain = Toolchain::find(language, &engine.languages, &engine.store, true)?;
    let untried =
        if worker.try_language(language)? { "" } else { " (not tried: it has no `sample`)" };
    Ok(format!(
        "{}{untried}\n{}",
        worker.version(language)?,
        text::escape(toolchain.tool.as_bytes())
    ))
}

//! The flags that every command which runs programs shares.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::output;
use crate::error::Result;
use crate::language::Languages;
use crate::problem::Problem;
use crate::program::Engine;
use crate::report::progress::Progress;
use crate::report::style;
use crate::sandbox::{Sandbox, Tier};
use crate::store::Store;
use crate::{grade, package};

pub const PROBLEM_HELP: &str = "A folder with problem.toml or with .in and .ans files, a Kattis or Polygon package (folder or zip), or a bundled problem's id";

#[derive(Args)]
pub struct Machine {
    /// Programs to run at once, at most one for each CPU [default: one for each physical core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// How to confine programs
    #[arg(long, value_enum, value_name = "TIER", default_value = "auto", env = "JUDGE_SANDBOX")]
    sandbox: Choice,
    /// Run every test again instead of reusing a result; builds and generated tests are kept
    #[arg(long)]
    pub fresh: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// The best tier that this machine allows; never none
    Auto,
    /// Linux namespaces and seccomp
    Namespaces,
    /// Landlock and seccomp, where namespaces are refused
    Landlock,
    /// Limits only: programs can do whatever you can
    None,
}

/// What can be loaded without running anything.
pub struct Setting {
    pub store: Store,
    pub languages: Languages,
}

impl Setting {
    pub fn load() -> Result<Self> {
        Ok(Self { languages: Languages::load()?, store: Store::open()? })
    }

    pub fn problem(&self, named: &Path) -> Result<Problem> {
        package::load(named, &self.store, &self.languages, None)
    }
}

impl Machine {
    pub fn tier(&self) -> Option<Tier> {
        match self.sandbox {
            Choice::Auto => None,
            Choice::Namespaces => Some(Tier::Namespaces),
            Choice::Landlock => Some(Tier::Landlock),
            Choice::None => Some(Tier::None),
        }
    }

    /// Starts the engine for a problem that is going to be judged, and settles the problem's limits.
    pub fn start_for(
        &self,
        setting: Setting,
        problem: &mut Problem,
        hidden: &[PathBuf],
    ) -> Result<Engine> {
        let engine = self.start(setting, [&problem.secret_folders(), hidden].concat())?;
        settle(&engine, problem)?;
        Ok(engine)
    }

    /// No program will see `hidden`, nor the cache.
    pub fn start(&self, setting: Setting, mut hidden: Vec<PathBuf>) -> Result<Engine> {
        hidden.push(setting.store.root().into());
        let sandbox = Sandbox::new(self.tier(), hidden, setting.store.vacant_folder())?;
        if sandbox.tier() == Tier::None {
            output::warn(&style::warning(
                "the sandbox is off: programs run unconfined, and can read and change whatever you can",
            ));
        }
        Ok(Engine::new(setting.store, setting.languages, sandbox, self.jobs.map(usize::from)))
    }
}

/// Completes a loaded problem with what only running its programs can tell, and prints its notices.
pub fn settle(engine: &Engine, problem: &mut Problem) -> Result<()> {
    let progress = Progress::new();
    let notices = grade::settle(engine, problem, &|activity| progress.observe(activity))?;
    drop(progress);
    notices.iter().for_each(|notice| output::warn(&style::warning(notice)));
    Ok(())
}

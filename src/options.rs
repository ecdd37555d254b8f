//! Flags that several commands share.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use judge_core::cache::Cache;
use judge_core::compare::{Mode, Tolerance};
use judge_core::error::{Error, Result};
use judge_core::language::Languages;
use judge_core::problem::{Checker, IoFiles, Limits, Problem, TaskType};
use judge_core::units::MIB;
use judge_engine::grade;
use judge_engine::program::Engine;
use judge_formats::{Dialect, LoadOptions};
use judge_sandbox::{Sandbox, Tier};
use judge_tools::report::progress::ProgressBar;

use crate::output;

/// The version, and a hash of the source that this binary was built from.
const BUILD_ID: &str = env!("JUDGE_BUILD_ID");
pub const PROBLEM_HELP: &str = "A folder with problem.toml or with .in and .ans files, a Kattis, Polygon, CMS, TPS or Library Checker package (folder or zip), or a bundled problem's id";
const MAX_SEARCH_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

#[derive(Args)]
pub struct EngineFlags {
    /// Programs to run at once, at most one for each CPU [default: one for each physical core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// How to confine programs
    #[arg(long, value_enum, value_name = "TIER", default_value = "auto", env = "JUDGE_SANDBOX")]
    sandbox: SandboxChoice,
    /// Run every test again instead of reusing a result; builds and generated tests are kept
    #[arg(long)]
    pub fresh: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SandboxChoice {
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
pub struct Environment {
    pub cache: Cache,
    pub languages: Languages,
}

impl Environment {
    pub fn load() -> Result<Self> {
        Ok(Self { languages: Languages::load()?, cache: Cache::open()? })
    }

    /// Loads a problem and prints its notices. `others` are the command's other files and folders,
    /// which are never searched for tests.
    pub fn problem(&self, named: &Path, flags: &LoadFlags, others: &[PathBuf]) -> Result<Problem> {
        judge_formats::load(named, &self.cache, &self.languages, flags.options(others))
            .inspect(|problem| print_notices(problem, None))
    }
}

/// Says what the loader skipped or converted. `label` tells one problem of several from the others.
pub fn print_notices(problem: &Problem, label: Option<&str>) {
    let prefix = label.map(|label| format!("{label}: ")).unwrap_or_default();
    problem.warnings.iter().for_each(|warning| output::warn(&format!("{prefix}{warning}")));
    problem.notes.iter().for_each(|note| output::note(&format!("{prefix}{note}")));
}

#[derive(Args)]
pub struct LoadFlags {
    /// Whose rules score a Kattis package [default: those that its own claims fit]
    #[arg(long, value_enum, value_name = "SYSTEM")]
    dialect: Option<DialectChoice>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DialectChoice {
    Kattis,
    Domjudge,
}

impl LoadFlags {
    pub fn options<'a>(&self, excluded: &'a [PathBuf]) -> LoadOptions<'a> {
        let dialect = self.dialect.map(|choice| match choice {
            DialectChoice::Kattis => Dialect::Kattis,
            DialectChoice::Domjudge => Dialect::Domjudge,
        });
        LoadOptions { dialect, excluded, ..LoadOptions::default() }
    }

    /// The value of `--dialect`, as it is typed.
    pub fn dialect_name(&self) -> Option<String> {
        Some(self.dialect?.to_possible_value()?.get_name().into())
    }
}

impl EngineFlags {
    pub fn tier(&self) -> Option<Tier> {
        match self.sandbox {
            SandboxChoice::Auto => None,
            SandboxChoice::Namespaces => Some(Tier::Namespaces),
            SandboxChoice::Landlock => Some(Tier::Landlock),
            SandboxChoice::None => Some(Tier::None),
        }
    }

    /// Starts the engine for a problem that is going to be judged, and infers its time limit if it has none.
    pub fn start_for(
        &self,
        environment: Environment,
        problem: &mut Problem,
        hidden: &[PathBuf],
    ) -> Result<Engine> {
        let engine = self.start(environment, [&problem.secret_folders(), hidden].concat())?;
        finalize(&engine, problem)?;
        Ok(engine)
    }

    /// No program will see `hidden`, nor the cache.
    pub fn start(&self, environment: Environment, mut hidden: Vec<PathBuf>) -> Result<Engine> {
        hidden.push(environment.cache.root().into());
        let sandbox = Sandbox::new(self.tier(), hidden, environment.cache.empty_folder())?;
        if sandbox.tier() == Tier::None {
            output::warn(
                "the sandbox is off: programs run unconfined, and can read and change whatever you can",
            );
        }
        let Environment { cache, languages } = environment;
        let engine = Engine::new(cache, languages, sandbox, self.jobs.map(usize::from), BUILD_ID);
        if let Some(command) = precompile_command(&engine) {
            engine.allow_background_precompiling(command);
        }
        Ok(engine)
    }
}

/// `judge precompile` for this engine's cache, unless the user wants nothing done in the background.
fn precompile_command(engine: &Engine) -> Option<Command> {
    if std::env::var_os("JUDGE_NO_BACKGROUND").is_some_and(|value| !value.is_empty()) {
        return None;
    }
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.args(["precompile", "-j1", "--sandbox", &engine.sandbox.tier().to_string()]);
    command.arg(engine.cache.root());
    Some(command)
}

/// Infers the problem's time limit, if it has none.
pub fn finalize(engine: &Engine, problem: &mut Problem) -> Result<()> {
    let progress = ProgressBar::new();
    let notices = grade::finalize_problem(engine, problem, grade::Reuse::Always, &|event| {
        progress.observe(event)
    })?;
    drop(progress);
    output::warn_all(&notices);
    Ok(())
}

#[derive(Args)]
pub struct LimitFlags {
    /// CPU seconds, instead of the problem's limit
    #[arg(long, value_name = "SECONDS", value_parser = |argument: &str| number(argument, Limits::SECONDS_RANGE))]
    pub time_limit: Option<f64>,
    /// MiB of memory, instead of the problem's limit
    #[arg(long, value_name = "MIB", value_parser = |argument: &str| number(argument, Limits::MEBIBYTES_RANGE))]
    pub memory_limit: Option<f64>,
    /// Give programs their input as a file of this name, instead of on stdin
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    pub input_file: Option<String>,
    /// Take programs' output from the file of this name, instead of from stdout
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    pub output_file: Option<String>,
    /// Accept numbers within this absolute or relative error, such as 1e-6
    #[arg(long, value_name = "X", value_parser = |argument: &str| number(argument, 0.0..=1e9))]
    pub tolerance: Option<f64>,
}

impl LimitFlags {
    pub fn apply(&self, mut problem: Problem) -> Result<Problem> {
        if let Some(seconds) = self.time_limit {
            problem.set_time_limit(Duration::from_secs_f64(seconds));
        }
        let limits = &mut problem.limits;
        limits.memory = self.memory_limit.map_or(limits.memory, |size| (size * MIB as f64) as u64);
        if self.input_file.is_some() || self.output_file.is_some() {
            problem.io_files_override = Some(self.io_files(&problem)?);
        }
        if let Some(error) = self.tolerance {
            set_tolerance(&mut problem, Tolerance { absolute: error, relative: error })?;
        }
        Ok(problem)
    }

    fn io_files(&self, problem: &Problem) -> Result<IoFiles> {
        let obstacle = match problem.task_type {
            TaskType::TwoSteps => Some("run in two steps"),
            _ => problem.is_interactive().then_some("interactive"),
        };
        if let Some(kind) = obstacle {
            return Err(Error::input(format!(
                "this problem is {kind}, so programs cannot use files"
            ))
            .remedy("leave out --input-file and --output-file"));
        }
        let input = self.input_file.clone().or(problem.io_files.input.clone());
        let output = self.output_file.clone().or(problem.io_files.output.clone());
        match (&input, &output) {
            (Some(name), Some(other)) if name == other => {
                Err(Error::input(format!("{name} is both the input's file and the output's"))
                    .remedy("give --input-file and --output-file different names"))
            }
            _ => Ok(IoFiles { input, output }),
        }
    }
}

fn set_tolerance(problem: &mut Problem, tolerance: Tolerance) -> Result<()> {
    let refusal = |reason: &str| {
        Error::input(format!("--tolerance does not apply to this problem: {reason}"))
            .remedy("leave it out, or change how the problem checks outputs")
    };
    let by_program = refusal(&format!("{} does its own comparing", problem.describe_checker()));
    let (Checker::Compare(usual), None) = (&mut problem.checker, problem.task_type.interactor())
    else {
        return Err(by_program);
    };
    let of_groups = problem.groups.iter_mut().map(|group| &mut group.config);
    let configs = of_groups.chain(problem.tests.iter_mut().flat_map(|test| &mut test.config));
    let own = configs.flat_map(|config| &mut Arc::make_mut(config).comparison);
    for comparison in own.chain([usual]) {
        if comparison.mode == Mode::Exact {
            return Err(refusal("it compares bytes exactly"));
        }
        comparison.tolerance = Some(tolerance);
    }
    Ok(())
}

fn file_name(argument: &str) -> std::result::Result<String, &'static str> {
    IoFiles::is_valid_name(argument).then(|| argument.into()).ok_or(IoFiles::NAME_RULE)
}

fn number(argument: &str, range: RangeInclusive<f64>) -> std::result::Result<f64, String> {
    let value = argument.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        format!("give a number from {} to {}, without a unit", range.start(), range.end())
    })
}

#[derive(Args)]
pub struct SeedFlag {
    /// Start the search from this number [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

impl SeedFlag {
    pub fn chosen(&self) -> Result<u32> {
        let drawn = || {
            getrandom::u32().map_err(|cause| Error::machine(format!("cannot draw a seed: {cause}")))
        };
        self.seed.map_or_else(drawn, Ok)
    }
}

pub fn parse_seconds(argument: &str) -> std::result::Result<Duration, String> {
    let value = argument.parse().ok().filter(|value| (0.1..=MAX_SEARCH_SECONDS).contains(value));
    value
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("give a number from 0.1 to {MAX_SEARCH_SECONDS}, without a unit"))
}

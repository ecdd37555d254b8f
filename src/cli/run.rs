//! `judge run`

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::{Exit, output};
use crate::error::{Error, Result};
use crate::grade::{self, Judgement};
use crate::problem::{Limits, Problem, Test};
use crate::program::Source;
use crate::report::json::Report;
use crate::report::progress::Progress;
use crate::report::run::RunView;
use crate::report::style;
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict;

const SHOWN_WARNINGS: usize = 3;
const TRANSCRIPT_LINES_OF_ONE_TEST: usize = 100_000;
const TRANSCRIPT_LINES_OF_EACH_TEST: usize = 200;

#[derive(Args)]
pub struct Run {
    #[arg(help = PROBLEM_HELP)]
    problem: PathBuf,
    /// Source files, or folders that each hold one program
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Run every test, even those that can no longer change the result
    #[arg(long)]
    all: bool,
    /// Run only the tests or groups whose names match; may be repeated
    #[arg(long = "test", value_name = "GLOB")]
    tests: Vec<String>,
    #[command(flatten)]
    limits: LimitFlags,
    /// The sources' language, instead of going by their extensions
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// Record and show the dialogue of each interactive test
    #[arg(long)]
    transcript: bool,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Args)]
pub struct LimitFlags {
    /// CPU seconds, instead of the problem's limit
    #[arg(long, value_name = "SECONDS", value_parser = |typed: &str| number(typed, Limits::SECONDS))]
    time_limit: Option<f64>,
    /// MiB of memory, instead of the problem's limit
    #[arg(long, value_name = "MIB", value_parser = |typed: &str| number(typed, Limits::MEBIBYTES))]
    memory_limit: Option<f64>,
}

impl LimitFlags {
    pub fn apply(&self, mut problem: Problem) -> Problem {
        if let Some(seconds) = self.time_limit {
            problem.set_time_limit(Duration::from_secs_f64(seconds));
        }
        let limits = &mut problem.limits;
        limits.memory = self.memory_limit.map_or(limits.memory, |size| (size * MIB as f64) as u64);
        problem
    }
}

fn number(typed: &str, range: RangeInclusive<f64>) -> std::result::Result<f64, String> {
    let value = typed.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        format!("give a number from {} to {}, without a unit", range.start(), range.end())
    })
}

impl Run {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let mut problem = self.limits.apply(setting.problem(&self.problem)?);
        let language = self.language.as_ref().map(|id| setting.languages.by_id(id)).transpose()?;
        let sources: Vec<Source> = self
            .sources
            .iter()
            .map(|path| Source::read(path, &setting.languages, language))
            .collect::<Result<_>>()?;
        if self.transcript && problem.interactor.is_none() {
            output::warn(&style::warning(
                "this problem is not interactive, so there is no transcript",
            ));
        }

        // Input validators have no say in a verdict.
        let warnings = problem.warnings.iter().filter(|warning| !warning.starts_with("input_"));
        warnings.take(SHOWN_WARNINGS).for_each(|warning| output::warn(&style::warning(warning)));

        let engine = self.machine.start_for(setting, &mut problem, &self.sources)?;
        let tests = select(&problem, &self.tests)?;
        let lines = if tests.len() == 1 {
            TRANSCRIPT_LINES_OF_ONE_TEST
        } else {
            TRANSCRIPT_LINES_OF_EACH_TEST
        };
        let options = grade::Options {
            all: self.all,
            transcript: self.transcript.then_some(lines),
            explain: !json,
            ..Default::default()
        };
        let view = RunView {
            problem: &problem,
            partial: tests.len() < problem.tests.len(),
            transcripts: self.transcript,
        };
        if !json {
            output::print(&view.heading(tests.len(), engine.sandbox.tier()))?;
        }
        let progress = Progress::new();
        let judgements = grade::grade(&engine, &problem, &tests, &sources, options, &|activity| {
            progress.observe(activity)
        });
        drop(progress);

        report_judge_errors(&judgements);
        if json {
            output::print_json(&Report::new(&problem, &engine.sandbox, &judgements, None))?;
        } else {
            for ((judgement, source), path) in judgements.iter().zip(&sources).zip(&self.sources) {
                let language =
                    engine.languages.by_id(&judgement.language).unwrap_or(&source.language);
                output::print(
                    &view.judgement(judgement, &language.name, |test| self.rerun(path, test)),
                )?;
            }
        }
        let exit = |judgement: &Judgement| match judgement {
            _ if judgement.has_judge_error() => Exit::JudgeError,
            _ if judgement.is_perfect() => Exit::Success,
            _ => Exit::Failure,
        };
        Ok(judgements.iter().map(exit).max().unwrap_or(Exit::Success))
    }

    /// The command that runs one test again, under the same conditions.
    fn rerun(&self, source: &Path, test: &str) -> String {
        let path = |path: &Path| {
            text::path(&if path.to_string_lossy().starts_with('-') {
                Path::new(".").join(path)
            } else {
                path.into()
            })
        };
        let mut words = vec!["judge".into(), "run".into(), path(&self.problem), path(source)];
        let flags = [
            ("--test", Some(test.to_string())),
            ("--time-limit", self.limits.time_limit.map(|seconds| seconds.to_string())),
            ("--memory-limit", self.limits.memory_limit.map(|size| size.to_string())),
            ("--language", self.language.clone()),
            ("--sandbox", self.machine.tier().map(|tier| tier.to_string())),
        ];
        for (flag, value) in flags.into_iter().filter_map(|(flag, value)| Some((flag, value?))) {
            words.extend(if value.starts_with('-') {
                vec![format!("{flag}={value}")]
            } else {
                vec![flag.into(), value]
            });
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}

/// What kept sources from being tested at all, once for each cause.
fn report_judge_errors(judgements: &[Judgement]) {
    let untested = judgements
        .iter()
        .filter(|judgement| judgement.verdict == Verdict::Je && judgement.tests.is_empty());
    let causes: std::collections::BTreeSet<&str> =
        untested.map(|judgement| judgement.message.as_str()).collect();
    for cause in causes {
        output::warn(&style::error(&Error::machine(cause)));
    }
}

/// A pattern matches a test's full name, its name within its group, or its group's name.
fn select<'p>(problem: &'p Problem, patterns: &[String]) -> Result<Vec<&'p Test>> {
    let mut chosen = vec![patterns.is_empty(); problem.tests.len()];
    for typed in patterns {
        let pattern = glob::Pattern::new(typed).ok();
        let exact = problem.tests.iter().any(|test| test.name == *typed);
        let matches = |test: &Test| {
            let group = problem.groups[test.group].name.as_str();
            let own = test.name.get(group.len() + 1..).unwrap_or_default();
            let top = group.split('/').next().unwrap_or(group);
            let fits = |name: &&str| {
                name == typed || pattern.as_ref().is_some_and(|pattern| pattern.matches(name))
            };
            if exact {
                test.name == *typed
            } else {
                [test.name.as_str(), group, top, own].iter().any(fits)
            }
        };
        if !problem.tests.iter().any(matches) {
            let groups: Vec<&str> =
                problem.groups.iter().map(|group| group.name.as_str()).take(10).collect();
            return Err(Error::input(format!(
                "no test matches `{}`",
                text::clip(typed.as_bytes(), 100)
            ))
            .remedy(format!(
                "tests have names such as {}; the groups are {}",
                problem.tests[0].name,
                groups.join(", ")
            )));
        }
        chosen.iter_mut().zip(&problem.tests).for_each(|(chosen, test)| *chosen |= matches(test));
    }
    Ok(problem
        .tests
        .iter()
        .zip(chosen)
        .filter_map(|(test, chosen)| chosen.then_some(test))
        .collect())
}

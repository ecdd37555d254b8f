//! `judge export`

mod contest;
mod problem;
mod records;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use contest::ContestExport;
use judge_core::error::{Error, Result};
use judge_core::text;
use judge_formats::export::KattisVersion;
use judge_server::db;
use judge_tools::report::json::SCHEMA;
use problem::write_problem;
use serde_json::json;

use crate::exit::Exit;
use crate::options::{EngineFlags, Environment, LoadFlags, PROBLEM_HELP};
use crate::{interrupt, output};

#[derive(Args)]
pub struct ExportArgs {
    #[arg(value_name = "PROBLEM", help = format!("{PROBLEM_HELP}; with --format clics, a contest's folder, data folder or backup"))]
    source: PathBuf,
    /// A new folder, or a new .zip or .kpp file; nothing is ever replaced
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// A version of the Kattis format for a problem, or clics for a contest
    #[arg(long, value_enum, default_value = "legacy")]
    format: Format,
    /// With --format clics: the contest's data folder, if it is not in the contest's own
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// With --format clics: which of a site's contests
    #[arg(long, value_name = "ID")]
    contest: Option<String>,
    #[command(flatten)]
    load: LoadFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For DOMjudge, Kattis and problemtools
    Legacy,
    /// For BAPCtools
    #[value(name = "2025-09")]
    V2025,
    /// A whole contest, as a CLICS contest package
    Clics,
}

impl ExportArgs {
    pub fn execute(self, json: bool) -> Result<Exit> {
        interrupt::clean_up_on_signals()?;
        let version = match self.format {
            Format::Legacy => KattisVersion::Legacy,
            Format::V2025 => KattisVersion::V2025,
            Format::Clics => {
                let Self { source, out, data, contest, engine, .. } = self;
                return ContestExport { source, out, data, contest, engine }.execute(json);
            }
        };
        if self.data.is_some() || self.contest.is_some() || db::find_in(&self.source).is_some() {
            return Err(Error::input("a contest cannot be written as a Kattis package")
                .remedy("give --format clics"));
        }
        let environment = Environment::load()?;
        let mut problem = environment.problem(&self.source, &self.load, &[])?;
        let (sandbox, notices) =
            write_problem(&self.engine, environment, &mut problem, None, version, &self.out)?;
        output::warn_all(&notices);
        if json {
            output::print_json(&json!({
                "schema": SCHEMA, "problem": problem.id, "sandbox": sandbox,
                "format": version.to_string(), "path": self.out.to_string_lossy(), "warnings": notices,
                "notices": problem.all_notices(),
            }))?;
        } else {
            let (tests, out) = (text::count(problem.tests.len(), "test"), text::path(&self.out));
            output::print(&format!(
                "wrote {} to {out}: a {version} Kattis package with {tests}\n",
                problem.name
            ))?;
        }
        Ok(Exit::Success)
    }
}

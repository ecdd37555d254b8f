//! `judge export --format clics`: a contest as a CLICS contest package.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use judge_contest::clock;
use judge_contest::records::ContestProblem;
use judge_contest::visibility::{ContestView, Viewer};
use judge_core::error::{Context, Error, Result};
use judge_core::problem::Format;
use judge_core::staging::StagedFolder;
use judge_core::text;
use judge_formats::export;
use judge_formats::export::{ExportPlan, FileMode, FileTree, KattisVersion, PackageWriter};
use judge_server::config::ContestConfig;
use judge_server::db::Snapshot;
use judge_server::problems::Manifest;
use judge_server::{config, db};
use judge_tools::report::json::SCHEMA;
use serde_json::json;

use super::problem::write_problem;
use super::records;
use crate::exit::Exit;
use crate::options::{EngineFlags, Environment};
use crate::{output, stored_contest};

pub struct ContestExport {
    pub source: PathBuf,
    pub out: PathBuf,
    pub data: Option<PathBuf>,
    /// Its id, in a site's data.
    pub contest: Option<String>,
    pub engine: EngineFlags,
}

impl ContestExport {
    pub fn execute(&self, json: bool) -> Result<Exit> {
        let (of_site, id) = stored_contest::in_site(&self.source)?.unzip();
        let named = self.data.as_ref().or(of_site.as_ref()).unwrap_or(&self.source);
        let path =
            db::find_in(named).or(named.is_file().then(|| named.clone())).ok_or_else(|| {
                Error::input(format!("{} has no {}", text::path(named), db::FILE_NAME))
                    .remedy("name the data folder of `judge serve`, or give it with --data")
            })?;
        export::check_destination(&self.out)?;
        let snapshot = Snapshot::load_contest(&path, self.contest.as_deref().or(id.as_deref()))?;
        let view = ContestView::new(&snapshot.state, Viewer::Jury, clock::now());
        let (mut package, mut notices) = (PackageWriter::create(&self.out)?, Vec::new());
        if view.clock().finalized.is_none() {
            notices.push("the results are not final, and resolvers want them to be: finalise them on the jury's page".into());
        }
        if view.is_frozen() {
            notices.push("the board is frozen, and the package has the frozen results".into());
        }
        if view.clock().window.is_some() {
            notices.push("each team had its own clock, which CLICS cannot say: other tools must rank by each submission's contest_time, not by its time".into());
        }
        if view.rules().lower_is_better {
            notices.push("lower scores are better here, which CLICS cannot say: other tools must take the ranks from scoreboard.json".into());
        }
        let zips = self.add_problems(&mut package, &snapshot, &mut notices)?;
        notices.extend(records::write(&mut package, &snapshot, view, &zips)?);
        package.finish()?;

        output::warn_all(&notices);
        if json {
            output::print_json(&json!({
                "schema": SCHEMA, "contest": view.id(), "format": "clics",
                "path": self.out.to_string_lossy(), "warnings": notices,
                "notices": notices,
            }))?;
        } else {
            output::print(&format!(
                "wrote {} to {}: a CLICS contest package with {}, {} and {}\n",
                text::escape(view.name().as_bytes()),
                text::path(&self.out),
                text::count(zips.len(), "problem"),
                text::count(view.teams().count(), "team"),
                text::count(view.scored_submissions(0).count(), "submission"),
            ))?;
        }
        Ok(Exit::Success)
    }

    /// An earlier release stored no problems: `contest.toml`, in the named folder or above it, leads to them.
    fn find_config(&self, id: &str) -> Result<ContestConfig> {
        let languages = Environment::load()?.languages;
        let named = std::path::absolute(&self.source).context("find the current folder")?;
        let locate = |folder| config::file_in(folder).ok();
        let mut files = named.ancestors().take(3).filter_map(locate);
        let found =
            files.find(|file| file.is_file()).map(|file| ContestConfig::load(&file, &languages));
        let candidates = found.transpose()?.into_iter().chain([ContestConfig::practice()]);
        candidates.into_iter().find(|config| config.settings.id == id).ok_or_else(|| {
            Error::input(
                "name the folder with its contest.toml, and give the data folder with --data",
            )
        })
    }

    /// Returns where each problem's zip is. The results matter most, so a problem that fails is only
    /// left out.
    fn add_problems(
        &self,
        package: &mut PackageWriter,
        snapshot: &Snapshot,
        notices: &mut Vec<String>,
    ) -> Result<BTreeMap<String, String>> {
        let scratch =
            StagedFolder::new_in(&std::env::temp_dir()).context("make a temporary folder")?;
        let mut zips = BTreeMap::new();
        for (ContestProblem { id, .. }, number) in snapshot.state.contest.problems.iter().zip(1..) {
            let zip = scratch.path().join(format!("{number}.zip"));
            match self.export_problem(id, snapshot, &zip) {
                Ok(own) => {
                    let name = format!("problems/{id}/{id}.zip");
                    let mut file = File::open(&zip).context("read a temporary file")?;
                    let size = file.metadata().context("read a temporary file")?.len();
                    package.add_from(&name, FileMode::Ordinary, size, &mut file)?;
                    notices.extend(own.iter().map(|notice| format!("{id}: {notice}")));
                    zips.insert(id.clone(), name);
                }
                Err(error) => notices.push(format!("left out {id}: {}", error.message)),
            }
        }
        Ok(zips)
    }

    /// As a Kattis package, in the oldest version that can hold it, or else as it is. Returns notices.
    fn export_problem(&self, id: &str, snapshot: &Snapshot, out: &Path) -> Result<Vec<String>> {
        let (environment, contest) = (Environment::load()?, &snapshot.state.contest);
        let (cache, languages) = (&environment.cache, &environment.languages);
        let manifest = contest.versions.get(id).map(|&it| Manifest::parse(&snapshot.manifest(it)?));
        let manifest = manifest.transpose()?;
        let (mut problem, recorded, config_file) = match &manifest {
            Some(manifest) => {
                let (problem, files) =
                    manifest.load(cache, languages, &|hash, to| snapshot.read_file(hash, to))?;
                (problem, Some((manifest, files)), None)
            }
            None => {
                let config = self.find_config(&contest.id)?;
                let source = config
                    .source(id)
                    .ok_or_else(|| Error::input("contest.toml does not list it"))?;
                (source.load(cache, languages)?, None, config.file)
            }
        };
        let is_legacy = problem.format != Format::Kattis
            && ExportPlan::new(&problem, KattisVersion::Legacy).is_ok();
        let version = if is_legacy { KattisVersion::Legacy } else { KattisVersion::V2025 };
        let holds_contest = config_file.is_some_and(|file| problem.require_inside(&file).is_ok());
        let notices =
            match write_problem(&self.engine, environment, &mut problem, recorded, version, out) {
                Ok((_, notices)) => notices,
                // A copy of its folder would give away the passwords.
                Err(error) if holds_contest => return Err(error),
                Err(error) => {
                    let mut tree = FileTree::default();
                    let links = tree.add_folder("", &problem.root, &problem.root)?;
                    tree.write(out)?;
                    let links = links
                        .iter()
                        .map(|link| format!("left out the link {}", text::escape(link.as_bytes())));
                    let why =
                        format!("packed as it is, and not as a Kattis package: {}", error.message);
                    [why].into_iter().chain(links).collect()
                }
            };
        let of_loader = problem.all_notices().into_iter().map(String::from);
        Ok(of_loader.chain(notices).collect())
    }
}

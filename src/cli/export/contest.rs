//! `judge export --format clics`: a contest as a CLICS contest package.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Export, write_problem};
use crate::cli::options::Setting;
use crate::cli::{Exit, output};
use crate::contest::clics::events::Cursor;
use crate::contest::clics::{self, Catalogue, Endpoint, Scribe, scoreboard};
use crate::contest::config::{self, Config};
use crate::contest::records::Role;
use crate::contest::visibility::{View, Viewer};
use crate::contest::{clock, feed, id_from};
use crate::db::{self, Snapshot};
use crate::error::{Doing, Error, Result};
use crate::package::export::{self, Plan, Tree, Version};
use crate::problem::Format;
use crate::report::json::SCHEMA;
use crate::report::style;
use crate::{package, text};

const CHUNK: usize = 1 << 20;

/// A package in the making. Its files wait on disk, since a contest's runs can be very many.
struct Package {
    scratch: TempDir,
    tree: Tree,
    files: usize,
    notices: Vec<String>,
}

impl Package {
    /// Where to write the next file. The ending makes the exporter of problems write a zip.
    fn place(&mut self) -> PathBuf {
        self.files += 1;
        self.scratch.path().join(format!("{}.zip", self.files))
    }

    fn add(&mut self, name: &str, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<()> {
        let path = self.place();
        self.tree.add_file(name, &path);
        let written = File::create(path).map(BufWriter::new).and_then(|mut file| {
            parts.into_iter().try_for_each(|part| file.write_all(part.as_ref()))?;
            file.flush()
        });
        written.doing("write a temporary file")
    }

    fn add_object(&mut self, stem: &str, object: Value) -> Result<()> {
        self.add(&format!("{stem}.json"), [format!("{object:#}\n")])
    }

    /// With an object on each line.
    fn add_list(
        &mut self,
        endpoint: Endpoint,
        objects: impl IntoIterator<Item = Value>,
    ) -> Result<()> {
        let commas = std::iter::once("").chain(std::iter::repeat(","));
        let lines = commas.zip(objects).map(|(comma, object)| format!("{comma}\n{object}"));
        let parts = ["[".into()].into_iter().chain(lines).chain(["\n]\n".into()]);
        self.add(&format!("{}.json", endpoint.name()), parts)
    }

    /// All that the API tells an admin. `zips` are the problems' packages, by id.
    fn add_records(
        &mut self,
        snapshot: &Snapshot,
        view: View,
        zips: &BTreeMap<String, String>,
    ) -> Result<()> {
        let (catalogue, ledger) = (Catalogue { view }, &snapshot.ledger);
        let admin = ledger.accounts.values().find(|account| account.role == Role::Admin);
        self.add_object("api", clics::information())?;
        self.add_object("contest", catalogue.contest())?;
        self.add_object("state", catalogue.state())?;
        self.add_object(
            "scoreboard",
            scoreboard::with_rows(scoreboard::heading(view), &view.standings()),
        )?;
        for endpoint in Endpoint::collections() {
            if endpoint.is_of_submissions() {
                self.add_list(
                    endpoint,
                    view.counting(0).flat_map(|own| catalogue.about(own, endpoint)),
                )?;
                continue;
            }
            let mut objects = catalogue.list(endpoint, admin);
            for problem in objects.iter_mut().filter(|_| endpoint == Endpoint::Problems) {
                let id = problem["id"].as_str().unwrap_or_default();
                if let Some(zip) = zips.get(id) {
                    problem["package"] = clics::file_reference(zip.clone(), &format!("{id}.zip"));
                }
            }
            self.add_list(endpoint, objects)?;
        }
        for submission in view.counting(0) {
            let name = format!("submissions/{}/{}", submission.id, clics::FILES);
            self.add(&name, [clics::zip_of(&snapshot.sources(submission.id)?)?])?;
        }

        let (mut scribe, mut log) = (Scribe::default(), Vec::new());
        loop {
            let (entries, has_caught_up) = scribe.step(ledger, view.now());
            log.extend(entries);
            if has_caught_up {
                break;
            }
        }
        let mut cursor = Cursor::default();
        let chunks = std::iter::repeat_with(|| cursor.read(&log, admin, CHUNK));
        self.add(feed::FILE_NAME, chunks.take_while(|chunk| !chunk.is_empty()))
    }
}

impl Export {
    pub(super) fn contest(&self, json: bool) -> Result<Exit> {
        let named = self.data.as_ref().unwrap_or(&self.source);
        let path =
            db::find_in(named).or(named.is_file().then(|| named.clone())).ok_or_else(|| {
                Error::input(format!("{} has no {}", text::path(named), db::FILE_NAME))
                    .remedy("name the data folder of `judge serve`, or give it with --data")
            })?;
        export::check_free(&self.out)?;
        let snapshot = Snapshot::read(&path)?;
        let view = View::new(&snapshot.ledger, Viewer::Jury, clock::now());
        let scratch = tempfile::tempdir().doing("make a temporary folder")?;
        let mut package = Package { scratch, tree: Tree::default(), files: 0, notices: Vec::new() };
        if view.clock().finalized.is_none() {
            package.notices.push("the results are not final, and resolvers want them to be: finalise them on the jury's page".into());
        }
        if view.is_frozen() {
            package
                .notices
                .push("the board is frozen, and the package has the frozen results".into());
        }
        let zips = self.add_problems(&mut package, view)?;
        package.add_records(&snapshot, view, &zips)?;
        package.tree.write(&self.out)?;

        package.notices.iter().for_each(|notice| output::warn(&style::warning(notice)));
        if json {
            output::print_json(&json!({
                "schema": SCHEMA, "contest": view.id(), "format": "clics",
                "path": self.out.to_string_lossy(), "warnings": package.notices,
            }))?;
        } else {
            output::print(&format!(
                "wrote {} to {}: a CLICS contest package with {}, {} and {}\n",
                text::escape(view.name().as_bytes()),
                text::path(&self.out),
                text::count(zips.len(), "problem"),
                text::count(view.teams().count(), "team"),
                text::count(view.counting(0).count(), "submission"),
            ))?;
        }
        Ok(Exit::Success)
    }

    /// The data folder has no problems: `contest.toml`, in the named folder or above it, leads to them.
    fn configuration(&self, id: &str) -> Result<Config> {
        let languages = Setting::load()?.languages;
        let named = std::path::absolute(&self.source).doing("find the current folder")?;
        let mut files = named.ancestors().take(3).map(|folder| folder.join(config::FILE_NAME));
        let found = files.find(|file| file.is_file()).map(|file| Config::read(&file, &languages));
        let candidates = found.transpose()?.into_iter().chain([Config::practice()]);
        candidates.into_iter().find(|config| config.id == id).ok_or_else(|| {
            Error::input(
                "name the folder with its contest.toml, and give the data folder with --data",
            )
        })
    }

    /// Returns where each problem's zip is. The results matter most, so a problem that fails is only
    /// left out.
    fn add_problems(&self, package: &mut Package, view: View) -> Result<BTreeMap<String, String>> {
        let mut zips = BTreeMap::new();
        let config = match self.configuration(view.id()) {
            Ok(config) => config,
            Err(error) => {
                package.notices.push(format!("left out the problems' files: {}", error.message));
                return Ok(zips);
            }
        };
        for path in &config.problems {
            let place = package.place();
            match self.pack(path, &config, &place) {
                Ok((id, notices)) if view.problem(&id).is_some() => {
                    let name = format!("problems/{id}/{id}.zip");
                    package.tree.add_file(&name, &place);
                    package.notices.extend(notices.iter().map(|notice| format!("{id}: {notice}")));
                    zips.insert(id, name);
                }
                Ok(_) => {}
                Err(error) => package.notices.push(format!(
                    "left out {}: {}",
                    text::path(path),
                    error.message
                )),
            }
        }
        Ok(zips)
    }

    /// As a Kattis package, in the oldest version that can hold it, or else as it is. Returns its
    /// id, and notices.
    fn pack(&self, path: &Path, config: &Config, out: &Path) -> Result<(String, Vec<String>)> {
        let setting = Setting::load()?;
        let salt = config.seed_salt.as_deref();
        let mut problem = package::load(path, &setting.store, &setting.languages, salt)?;
        let is_legacy =
            problem.format != Format::Kattis && Plan::new(&problem, Version::Legacy).is_ok();
        let version = if is_legacy { Version::Legacy } else { Version::V2025 };
        let holds_contest =
            config.file.as_ref().is_some_and(|file| problem.require_inside(file).is_ok());
        let notices = match write_problem(&self.machine, setting, &mut problem, version, out) {
            Ok((_, notices)) => notices,
            // A copy of its folder would give away the passwords.
            Err(error) if holds_contest => return Err(error),
            Err(error) => {
                let mut tree = Tree::default();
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
        Ok((id_from(&problem.id), notices))
    }
}

//! A CLICS contest package's configuration, of 2023-06 or 2026-01, as an ordinary contest folder.

mod accounts;
mod files;
mod problems;
mod settings;

use std::path::Path;

use files::Package;

use crate::contest::config;
use crate::error::Result;
use crate::language::Languages;
use crate::package::export::{Content, Tree};
use crate::store::Store;

const ACCOUNTS_FILE: &str = "accounts.csv";

pub struct Imported {
    /// The files and the problems' folders that were written.
    pub names: Vec<String>,
    /// What was not taken over, or needs a look. Safe to print.
    pub notices: Vec<String>,
}

/// Writes all of the new folder, or nothing.
pub fn import(named: &Path, out: &Path, store: &Store, languages: &Languages) -> Result<Imported> {
    let (mut package, mut tree) = (Package::open(named)?, Tree::default());
    let contest = package.contest()?;
    let mut text = settings::of_contest(&mut package, &contest, languages)?;
    let mut names = vec![config::FILE_NAME.to_owned()];
    let affiliations = settings::Affiliations::read(&mut package)?;
    let main_group = contest.get("main_scoreboard_group_id");
    if let Some(sheet) = accounts::sheet(&mut package, main_group.text()?, &affiliations.hidden)? {
        text += &format!("accounts = \"{ACCOUNTS_FILE}\"\n");
        tree.add(ACCOUNTS_FILE, Content::Secret(sheet.into()));
        names.push(ACCOUNTS_FILE.into());
    }
    let problems = problems::gather(&mut package, &contest, &mut tree)?;
    text += &problems::listing(&problems);
    text += &affiliations.tables;
    tree.add_bytes(config::FILE_NAME, text);
    tree.write(out)?;

    for problem in problems.iter().filter(|problem| problem.is_copied) {
        package.notices.extend(problem.reconcile(out, store, languages));
        names.push(problem.path.clone());
    }
    Ok(Imported { names, notices: package.close() })
}

/// As a TOML string.
fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

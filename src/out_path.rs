//! Writing to the places that `--out`, `--html` and `--csv` name. See [`judge_core::written`] for the rule.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::files::head;
use judge_core::spreadsheet::Cell;
use judge_core::written::{Content, Job, Writer};
use judge_core::{spreadsheet, staging, text, written};

use crate::output;

pub const REPORT_NAME: &str = "index.html";

/// Whether files can be made in the folder, which need not exist yet.
pub fn check_folder(folder: &Path, flag: &str) -> Result<()> {
    let made = tempfile::tempfile_in(staging::nearest_existing(folder));
    made.map(drop).map_err(|cause| written::unwritable(folder, flag, &cause))
}

/// Saves an input or answer that a search found. Returns where it went.
pub fn save_found(command: &str, problem: &Path, from: &Path, to: &Path) -> Result<PathBuf> {
    let mut writer = Writer::new(to.parent().unwrap_or(to), "--out")?;
    let job = Job::new(command, &writer.identify(problem));
    let path = writer.write(&job, to, Content::CopyOf(from))?;
    output::warn_all(&writer.warnings());
    Ok(path)
}

/// Copies each of a problem's prepared files to its path in the folder.
pub fn save_tests(problem: &Path, folder: &Path, copies: &[(&Path, PathBuf)]) -> Result<()> {
    let writer = Writer::new(folder, "--out")?;
    writer.copy_all(&Job::new("gen", &writer.identify(problem)), copies)
}

/// Saves a command's page about `sources` in the folder. Returns where it went.
pub fn save_report(
    command: &str,
    folder: &Path,
    sources: &[PathBuf],
    page: &str,
) -> Result<PathBuf> {
    let mut writer = Writer::new(folder, "--html")?;
    let sources = Vec::from_iter(sources.iter().map(|source| writer.identify(source)));
    let job = Job::new(command, &sources).covering(&sources);
    let path = writer.write(&job, &folder.join(REPORT_NAME), Content::Page(page))?;
    output::warn_all(&writer.warnings());
    Ok(path)
}

/// Saves a file made from `sources`, which `flag` named. Returns where it went.
pub fn save_file(
    flag: &'static str,
    sources: &[&PathBuf],
    path: &Path,
    bytes: &[u8],
) -> Result<PathBuf> {
    if path.is_dir() {
        return Err(written::unwritable(path, flag, &ErrorKind::IsADirectory.into()));
    }
    let mut writer = Writer::new(path.parent().unwrap_or(path), flag)?;
    let job = Job::new(flag, &Vec::from_iter(sources.iter().map(|it| writer.identify(it))));
    let path = writer.write(&job, path, Content::Bytes(bytes))?;
    output::warn_all(&writer.warnings());
    Ok(path)
}

/// Saves a statement or a booklet, in whichever language. Returns where it went.
pub fn save_statement(source: &Path, path: &Path, content: Content) -> Result<PathBuf> {
    let mut writer = Writer::new(path.parent().unwrap_or(path), "--out")?;
    let path = writer.write(&Job::new("statement", &writer.identify(source)), path, content)?;
    output::warn_all(&writer.warnings());
    Ok(path)
}

/// Whether `--csv` names stdout, which `--json` then cannot have.
pub fn prints_csv(csv: Option<&Path>, json: bool) -> Result<bool> {
    let prints_csv = csv == Some(Path::new("-"));
    if json && prints_csv {
        return Err(Error::input("--json and `--csv -` cannot both have stdout")
            .remedy("give --csv a file"));
    }
    Ok(prints_csv)
}

/// Saves a table made from `sources`, or prints it if the path is `-`.
pub fn save_csv(
    command: &str,
    sources: &[&PathBuf],
    path: &Path,
    header: &[impl Display],
    rows: impl IntoIterator<Item = Vec<Cell>>,
) -> Result<()> {
    if path == Path::new("-") {
        return output::print(&spreadsheet::to_string(header, rows)?);
    }
    if path.is_dir() {
        return Err(written::unwritable(path, "--csv", &ErrorKind::IsADirectory.into()));
    }
    let mut writer = Writer::new(path.parent().unwrap_or(path), "--csv")?;
    let job = Job::new(command, &Vec::from_iter(sources.iter().map(|it| writer.identify(it))));
    let table = spreadsheet::file_content(header, rows)?;
    let content = Content::Bytes(table.as_bytes());
    // Were an older table left under the name, a script would take it for the new one.
    if starts_like(path, header) {
        writer.write_with_backup(&job, path, content)?;
    } else {
        writer.write(&job, path, content)?;
    }
    output::warn_all(&writer.warnings());
    Ok(())
}

/// Whether the file is a table with the same first columns. Later ones depend on the problem.
fn starts_like(path: &Path, header: &[impl Display]) -> bool {
    let columns = Vec::from_iter(header.iter().take(3).map(ToString::to_string)).join(",");
    text::strip_bom(head(path, 100)).starts_with(columns.as_bytes())
}

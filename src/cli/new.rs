//! `judge new`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use include_dir::{Dir, include_dir};

use super::{Exit, output};
use crate::error::{self, Error, Result};
use crate::report::json::SCHEMA;
use crate::report::style::{self, paint};
use crate::text;

static PLAIN: Dir = include_dir!("$CARGO_MANIFEST_DIR/starters/plain");
static CHECKER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starters/checker");
static INTERACTIVE: Dir = include_dir!("$CARGO_MANIFEST_DIR/starters/interactive");
static CONTEST: Dir = include_dir!("$CARGO_MANIFEST_DIR/starters/contest");

#[derive(Args)]
pub struct New {
    /// The folder to write to; no file in it is ever replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A problem with many right answers, and a program that checks them
    #[arg(long, group = "kind")]
    checker: bool,
    /// A problem where the solution talks to an interactor
    #[arg(long, group = "kind")]
    interactive: bool,
    /// A contest of the bundled problems, ready to serve
    #[arg(long, group = "kind")]
    contest: bool,
}

impl New {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let (starter, what, next) = match self {
            Self { checker: true, .. } => (&CHECKER, "a problem with a checker", "verify"),
            Self { interactive: true, .. } => (&INTERACTIVE, "an interactive problem", "verify"),
            Self { contest: true, .. } => (&CONTEST, "a contest", "serve"),
            _ => (&PLAIN, "a problem", "verify"),
        };
        let files = files_in(starter);
        self.write(&files)?;

        let names = Vec::from_iter(files.iter().map(|file| text::path(file.path())));
        let folder = text::path(&self.folder);
        if json {
            output::print_json(
                &serde_json::json!({"schema": SCHEMA, "folder": folder, "files": names}),
            )?;
        } else {
            let typed =
                if folder.starts_with('-') { format!("./{folder}") } else { folder.clone() };
            let command = shlex::try_join(["judge", next, &typed]).unwrap_or_default();
            let (names, command) =
                (style::indent(&names.join("\n"), 2), paint(style::BOLD, command));
            output::print(&format!("wrote {what} to {folder}:\n{names}next: {command}\n"))?;
        }
        Ok(Exit::Success)
    }

    /// Writes all of the files, or none.
    fn write(&self, files: &[&include_dir::File]) -> Result<()> {
        let paths = Vec::from_iter(files.iter().map(|file| self.folder.join(file.path())));
        if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::input(format!(
                "{} exists already, so nothing was written",
                text::path(taken)
            ))
            .remedy("name a new folder"));
        }
        for (written, (path, file)) in paths.iter().zip(files).enumerate() {
            if let Err(cause) = create(path, file.contents()) {
                paths[..written].iter().for_each(|ours| _ = fs::remove_file(ours));
                let message =
                    format!("cannot write {}: {}", text::path(path), error::reason(&cause));
                return Err(Error::input(message).remedy("name a folder that you may write to"));
            }
        }
        Ok(())
    }
}

fn files_in<'a>(folder: &Dir<'a>) -> Vec<&'a include_dir::File<'a>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}

fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(content).inspect_err(|_| _ = fs::remove_file(path))
}

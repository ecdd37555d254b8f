//! The files that a run finds in its working folder.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use super::Program;
use crate::error::{Doing, Error, Result};
use crate::problem::{NamedFile, Problem, Setup};
use crate::sandbox::{Cell, Scratch};

#[derive(Default)]
pub struct Workplace<'a> {
    pub files: Vec<&'a NamedFile>,
    /// The input is laid under this name, instead of being on stdin.
    pub input_name: Option<&'a str>,
    /// Files are collected from the folder afterwards.
    pub collects: bool,
}

impl<'a> Workplace<'a> {
    pub fn of_solution(problem: &'a Problem, setup: &'a Setup, program: &Program) -> Self {
        let language = &program.language;
        let is_data = |file: &&NamedFile| {
            !language.claims(file.name.as_ref()) && !language.accompanies(file.name.as_ref())
        };
        let included = problem.building.included(super::family(language)).iter().filter(is_data);
        Self {
            files: included.chain(&setup.files).collect(),
            input_name: problem.streams.input.as_deref(),
            collects: problem.streams.output.is_some(),
        }
    }

    /// Lays the files for the cell's next run. An ordinary run needs no folder, and saves asking for it.
    pub fn furnish(&self, cell: &mut Cell) -> Result<Option<Scratch>> {
        if self.files.is_empty() && self.input_name.is_none() && !self.collects {
            return Ok(None);
        }
        let scratch = cell.scratch()?;
        self.files.iter().try_for_each(|file| lay(&scratch, &file.name, &file.path))?;
        Ok(Some(scratch))
    }

    /// The same, with the input. Returns the run's stdin too.
    pub fn prepare(
        &self,
        cell: &mut Cell,
        input: Option<&Path>,
    ) -> Result<(OwnedFd, Option<Scratch>)> {
        let scratch = self.furnish(cell)?;
        match (input, self.input_name.zip(scratch.as_ref())) {
            (Some(input), None) => return Ok((cell.input(input)?, scratch)),
            (Some(input), Some((name, scratch))) => lay(scratch, name, input)?,
            (None, _) => {}
        }
        Ok((cell.input_from(|_| Ok(()))?, scratch))
    }
}

pub(super) fn lay(scratch: &Scratch, name: &str, path: &Path) -> Result<()> {
    let mut file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let copied = scratch.create(name).and_then(|mut copy| io::copy(&mut file, &mut copy));
    copied.map(drop).doing("hand a test to a program")
}

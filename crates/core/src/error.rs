//! Why a command could not do its job: what is wrong, where, and what to do about it.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use crate::{text, units};

pub type Result<T> = std::result::Result<T, Error>;

/// Whose mistake an error is. It decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The command line, or a file that it names.
    Input,
    /// A generator, validator, reference solution, checker or interactor.
    Jury,
    /// The disk, the kernel or a missing toolchain.
    Machine,
}

/// All text in an error is safe to print.
#[derive(Clone, Debug)]
pub struct Error {
    pub fault: Fault,
    pub message: String,
    /// Lines shown under the message: a quoted source line, or a program's stderr.
    pub detail: Option<String>,
    pub remedy: Option<String>,
    /// A jury program was killed at its time, memory or output limit.
    pub exceeded_limit: bool,
}

impl Error {
    fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), detail: None, remedy: None, exceeded_limit: false }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Fault::Input, message)
    }

    /// Bad input at a place that is safe to print. The cause may quote that input.
    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self::input(format!("{place}: {}", text::clip(cause.to_string().as_bytes(), 300)))
    }

    pub fn jury(message: impl Into<String>) -> Self {
        Self::new(Fault::Jury, message)
    }

    pub fn machine(message: impl Into<String>) -> Self {
        Self::new(Fault::Machine, message)
    }

    /// A file that the user named cannot be read.
    pub fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self::input(format!("cannot read {}: {}", text::path(path), reason(cause)))
            .remedy("check the path, and that you may read it")
    }

    pub fn changed_while_read(path: &Path) -> Self {
        Self::input(format!("{} changed while it was being read", text::path(path)))
            .remedy("try again once it is saved")
    }

    /// The machine failed while the judge tried to do `what`.
    pub fn io(what: impl Display, cause: &io::Error) -> Self {
        let error = Self::machine(format!("cannot {what}: {}", reason(cause)));
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                error.remedy(DISK_FULL_REMEDY)
            }
            _ => error,
        }
    }

    /// The message and the lines below it, without the remedy.
    pub fn description(&self) -> String {
        match &self.detail {
            Some(detail) => format!("{}\n{detail}", self.message),
            None => self.message.clone(),
        }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()).filter(|detail| !detail.is_empty()), ..self }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

pub const DISK_FULL_REMEDY: &str = "the disk is full: free some space, run `judge cache clear`, or point JUDGE_CACHE and TMPDIR at another disk";

/// Reads a file that the user named, refusing anything but a regular file of at most `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path).map_err(|cause| Error::unreadable(path, &cause))?;
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a regular file", text::path(path)))
            .remedy("name a file"));
    }
    if metadata.len() > limit {
        let (size, limit) = (units::size(metadata.len()), units::size(limit));
        return Err(Error::input(format!("{} is too large: {size}", text::path(path)))
            .remedy(format!("such a file may be at most {limit}")));
    }
    std::fs::read(path).map_err(|cause| Error::unreadable(path, &cause))
}

/// The operating system's message, without the `(os error 2)`.
pub fn reason(cause: &io::Error) -> String {
    let message = cause.to_string();
    text::escape(message.split(" (os error").next().unwrap_or(&message).as_bytes())
}

/// A message with its remedy on a line below, for printing as plain text.
pub fn with_remedy(message: &str, remedy: &Option<String>) -> String {
    match remedy {
        Some(remedy) => format!("{message}\nhelp: {remedy}"),
        None => message.into(),
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_remedy(&self.description(), &self.remedy))
    }
}

/// Names what the judge was doing when the machine failed.
pub trait Context<T> {
    fn context(self, what: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> Context<T> for std::result::Result<T, E> {
    fn context(self, what: &str) -> Result<T> {
        self.map_err(|cause| Error::io(what, &cause.into()))
    }
}

//! Results go to stdout and everything else to stderr, with colour only where it is wanted.

use std::io::{self, Write};

use serde::Serialize;

use crate::error::{Doing, Result};

pub fn print(text: &str) -> Result<()> {
    finish(anstream::stdout().lock().write_all(text.as_bytes()))
}

pub fn print_json(document: &impl Serialize) -> Result<()> {
    let mut line = serde_json::to_vec(document).doing("write JSON")?;
    line.push(b'\n');
    finish(io::stdout().lock().write_all(&line))
}

/// A reader that has seen enough, such as `head`, is no error.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.doing("write the results"),
    }
}

pub fn warn(text: &str) {
    // There is nowhere left to report this failing.
    _ = anstream::stderr().lock().write_all(text.as_bytes());
}

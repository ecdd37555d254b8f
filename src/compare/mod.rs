//! Comparing a program's output with the answer, in constant memory.
//!
//! `matching` alone decides the verdict. Only after a rejection does `explain`
//! read the texts again, for the message, the `diff` and the `hint`.

mod bytes;
mod canonical;
mod decimal;
mod diff;
mod explain;
mod flags;
mod hint;
mod matching;
mod place;
mod source;
mod stray;
#[cfg(test)]
mod tests;

use std::io;

use serde::{Deserialize, Serialize};

pub use bytes::BOM;
pub use flags::Repeats;
pub use source::Source;
use source::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The same tokens, whatever whitespace lies between them.
    #[default]
    Tokens,
    /// The same tokens on the same lines.
    Lines,
    /// The same bytes.
    Exact,
    /// As `Tokens`, but a byte order mark counts: the ICPC default validator.
    RawTokens,
    /// As `RawTokens`, with the same whitespace too: its `space_change_sensitive`.
    Spaced,
}

/// Passing either bound is enough. `relative` is relative to the answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// `case_sensitive` and `tolerance` do not apply to `Mode::Exact`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub mode: Mode,
    pub case_sensitive: bool,
    pub tolerance: Option<Tolerance>,
}

/// Why an output was rejected. Every string is bounded and safe to show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mismatch {
    pub message: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DiffLine {
    pub side: Side,
    /// Counted from 1: in the answer for `Side::Expected`, otherwise in the output.
    pub number: u64,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    Both,
    Expected,
    Output,
}

impl Comparison {
    /// `None` if the output is accepted, as one identical to the answer always is.
    pub fn check(&self, output: &dyn Source, answer: &dyn Source) -> io::Result<Option<Mismatch>> {
        let (mut output, mut answer) = (Span::whole(output), Span::whole(answer));
        if self.skips_bom() {
            (output, answer) = matching::without_bom(output, answer)?;
        }
        let difference = matching::first_difference(self, output, answer)?;
        difference.map(|difference| explain::mismatch(self, output, answer, difference)).transpose()
    }

    /// Whether a byte order mark at the start of an answer is no part of it.
    pub fn skips_bom(&self) -> bool {
        matches!(self.mode, Mode::Tokens | Mode::Lines)
    }
}

impl Tolerance {
    /// Plain `f64` arithmetic, so that borderline cases fall as they do in the ICPC default validator.
    fn allows(&self, got: f64, expected: f64) -> bool {
        let error = (got - expected).abs();
        error <= self.absolute || error <= self.relative * expected.abs()
    }
}

//! One input that programs can be judged on.

use std::fmt;

use tempfile::TempPath;

use super::recipe::Recipe;
use crate::problem::Test;
use crate::testset::TestFiles;
use crate::units::MIB;

/// A larger input is neither varied nor shrunk by its text.
pub const LARGEST_TEXT: u64 = 16 * MIB;

#[derive(Clone)]
pub enum Origin {
    /// One of the problem's tests, by name.
    Test(String),
    Generated(Recipe, u32),
    /// An edited copy of what is named.
    Edited(String),
}

pub struct Case {
    pub test: Test,
    pub files: TestFiles,
    pub size: u64,
    /// Without an answer, only a crash or a broken limit shows a failure.
    pub(super) lacks_answer: bool,
    pub(super) origin: Origin,
    /// Deleted with the case, so that candidates never reach the cache.
    pub(super) _temporary: Vec<TempPath>,
}

impl Origin {
    /// Whether the problem's author, or the user, vouches for such an input.
    pub fn is_given(&self) -> bool {
        match self {
            Self::Test(_) => true,
            Self::Generated(recipe, _) => recipe.is_given,
            Self::Edited(_) => false,
        }
    }

    pub fn edited(&self) -> Self {
        match self {
            Self::Edited(_) => self.clone(),
            _ => Self::Edited(self.to_string()),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test(name) => write!(f, "the test {name}"),
            Self::Generated(recipe, seed) => write!(f, "`{}`", recipe.command(*seed)),
            Self::Edited(base) => write!(f, "a variation of {base}"),
        }
    }
}

impl Case {
    pub(super) fn text(&self) -> Option<String> {
        (self.size <= LARGEST_TEXT).then(|| std::fs::read_to_string(&self.files.input).ok())?
    }

    /// The file with the right answer, where the problem has such a thing.
    pub fn answer(&self) -> Option<&std::path::Path> {
        (self.test.answer != crate::problem::Answer::Unneeded).then_some(&self.files.answer)
    }
}

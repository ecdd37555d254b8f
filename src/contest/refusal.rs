//! Why a request was not carried out, in words for whoever made it.

use crate::error::{Error, Fault};

pub type Granted<T> = Result<T, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    Invalid,
    NotLoggedIn,
    Forbidden,
    NotFound,
    /// It does not fit the contest's present state.
    Conflict,
    TooLarge,
    TooOften,
    /// The machine failed; the same request may work later.
    Unavailable,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub ground: Ground,
    pub message: String,
}

impl Ground {
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { ground: self, message: message.into() }
    }

    pub fn unless(self, holds: bool, message: impl Into<String>) -> Granted<()> {
        if holds { Ok(()) } else { Err(self.because(message)) }
    }
}

/// What does not exist and what may not be seen get the same answer.
pub fn no_such(thing: &str) -> Refusal {
    Ground::NotFound.because(format!("There is no such {thing}."))
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let ground =
            if error.fault == Fault::Machine { Ground::Unavailable } else { Ground::Invalid };
        ground.because(error.to_string())
    }
}

impl Refusal {
    /// For the command line.
    pub fn into_error(self) -> Error {
        match self.ground {
            Ground::Unavailable => Error::machine(self.message),
            _ => Error::input(self.message),
        }
    }
}

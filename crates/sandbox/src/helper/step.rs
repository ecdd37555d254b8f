//! The helper's steps: logging them, and naming the one that failed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, io};

use rustix::net::SendFlags;

use crate::protocol::{LOG_STEPS_VARIABLE, Reply};

static LOGGING: AtomicBool = AtomicBool::new(false);

pub fn init_logging() {
    LOGGING.store(std::env::var_os(LOG_STEPS_VARIABLE).is_some(), Ordering::Relaxed);
}

pub fn is_logging() -> bool {
    LOGGING.load(Ordering::Relaxed)
}

/// Has the judge log the step that comes next. The arguments are evaluated only if it wants that.
///
/// It must not be used once a program has started, when the judge takes every message for an event of the run.
macro_rules! log_step {
    ($($format:tt)+) => {
        if $crate::helper::step::is_logging() {
            $crate::helper::step::send_step(format_args!($($format)+));
        }
    };
}
pub(super) use log_step;

pub fn send_step(step: fmt::Arguments) {
    if let Ok(bytes) = postcard::to_stdvec(&Reply::Step(step.to_string())) {
        // Descriptor 0 is the socket.
        _ = rustix::net::send(rustix::stdio::stdin(), &bytes, SendFlags::NOSIGNAL);
    }
}

/// A step that failed. `step` completes the sentence "cannot ...".
#[derive(Debug)]
pub struct StepError {
    pub step: String,
    pub errno: Option<i32>,
}

pub type Result<T> = std::result::Result<T, StepError>;

pub trait StepContext<T> {
    fn step(self, step: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> StepContext<T> for std::result::Result<T, E> {
    fn step(self, step: &str) -> Result<T> {
        self.map_err(|cause| match cause.into() {
            cause if cause.raw_os_error().is_some() => {
                StepError { step: step.into(), errno: cause.raw_os_error() }
            }
            cause => StepError { step: format!("{step}: {cause}"), errno: None },
        })
    }
}

/// The result of a libc call that returns -1 and sets errno.
pub fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

//! What a run is asked to do, and what is known about it afterwards.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Threads that one run may have at once.
pub const THREAD_CAP: u32 = 512;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The first is the program's path, as the cell sees it.
    pub arguments: Vec<String>,
    /// `NAME=value` pairs: all that the program gets.
    pub environment: Vec<String>,
    pub limits: Limits,
    /// The program talks to another one, so track when it is only waiting for it.
    pub converses: bool,
}

/// The points at which a run is stopped. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    /// Resident memory plus scratch files.
    pub memory: u64,
    pub output: u64,
    pub file_size: u64,
    pub processes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exit(i32),
    Signal(i32),
}

/// Why we stopped a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Output,
    Processes,
    /// Its result no longer mattered.
    Cancelled,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Usage {
    pub ending: Ending,
    pub stopped: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak of resident memory plus scratch files, in bytes.
    pub memory: u64,
    /// The main stack's size when last seen, in bytes.
    pub stack: u64,
    pub fork_refused: bool,
    pub thread_refused: bool,
}

/// The state of a run that is still going.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// Wall time, less the time spent queueing for the core.
    pub elapsed: Duration,
    /// Time spent on anything but waiting for its partner.
    pub busy: Duration,
    /// It is blocked reading or writing.
    pub waiting: bool,
}

//! Runs one command confined and reports facts about it. Knows nothing of problems or verdicts.
//!
//! A [`Cell`] is a warm helper process with a fixed view of the machine. It runs one
//! command at a time, and gives each a clean scratch folder.
#![allow(unsafe_code)]

mod capture;
mod cell;
mod cores;
mod delegation;
mod exposure;
mod facts;
mod helper;
mod input;
mod link;
mod scratch;
mod wire;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub use capture::{Captured, Stderr, StderrPipe};
pub use cell::{Cell, News, View};
pub use cores::{Core, claim_cores, physical_cores};
pub use facts::{Command, Ending, Limits, Progress, Stop, THREAD_CAP, Usage};
pub use helper::run_if_helper;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
pub use scratch::Scratch;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use delegation::Delegation;
use link::Link;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Namespaces,
    Landlock,
    None,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        })
    }
}

impl Tier {
    /// Really tries the tier. The error says which step the machine refused.
    pub fn probe(self) -> std::result::Result<(), String> {
        Link::start(self).map(drop)
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Namespaces => {
                "allow user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0), or run as root outside a container"
            }
            Self::Landlock => {
                "use Linux 5.13 or later, with `landlock` in the kernel's `lsm=` list"
            }
            Self::None => "use Linux 5.13 or later, with /proc mounted",
        }
    }
}

/// The kernel's Landlock version, if it has one.
pub fn landlock_version() -> Option<u32> {
    helper::landlock_version()
}

pub struct Sandbox {
    tier: Tier,
    hidden: Vec<PathBuf>,
    vacant: PathBuf,
    delegation: std::result::Result<Delegation, String>,
    /// The helper that proved the tier works; the first cell takes it.
    spare: Mutex<Option<Link>>,
}

impl Sandbox {
    /// Opens the named tier, or else the best one that confines. No program sees `hidden`,
    /// even where it lies inside a system folder. `vacant` is a folder on disk that stays empty.
    pub fn new(named: Option<Tier>, hidden: Vec<PathBuf>, vacant: PathBuf) -> Result<Self> {
        // Each worker holds a dozen descriptors or more, which on many cores passes the usual soft limit.
        let open_files = getrlimit(Resource::Nofile);
        _ = setrlimit(Resource::Nofile, Rlimit { current: open_files.maximum, ..open_files });
        let delegation = Delegation::claim();
        let hidden = hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let candidates = named.map_or(vec![Tier::Namespaces, Tier::Landlock], |tier| vec![tier]);
        let mut refusals = Vec::new();
        for &tier in &candidates {
            match Link::start(tier) {
                Ok(link) => {
                    return Ok(Self {
                        tier,
                        hidden,
                        vacant,
                        delegation,
                        spare: Mutex::new(Some(link)),
                    });
                }
                Err(refusal) => refusals.push(format!("{tier}: {refusal}")),
            }
        }
        let remedies: Vec<_> = candidates.iter().map(|tier| tier.remedy()).collect();
        Err(Error::machine("this machine refuses the sandbox")
            .detail(refusals.join("\n"))
            .remedy(format!("{}; `judge doctor` shows what works here", remedies.join("; or "))))
    }

    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The delegated cgroup that gives hard limits, or why there is none.
    pub fn cgroup(&self) -> std::result::Result<&std::path::Path, &str> {
        self.delegation.as_ref().map(Delegation::path).map_err(String::as_str)
    }

    pub fn cell(&self, view: &View) -> Result<Cell> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let link = spare
            .map_or_else(|| Link::start(self.tier), Ok)
            .map_err(|cause| link::failure(&cause))?;
        Cell::open(link, self, view)
    }
}

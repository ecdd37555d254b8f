//! A core of the worker pool. Jobs take turns on it, and it can be borrowed while none wants it.

use std::sync::{Arc, Mutex, MutexGuard, TryLockError, TryLockResult};
use std::time::{Duration, Instant};

use judge_core::cache::Key;
use judge_core::sync::lock;
use judge_sandbox::{Container, Core};

/// A shorter pause is only the gap between two steps, or between two jobs of a full queue.
const MIN_IDLE_TIME: Duration = Duration::from_millis(20);

/// Counts threads. Each counts until it drops its token, so a panic leaves the count right.
#[derive(Default)]
pub struct Users(Arc<()>);

pub type UserToken = Arc<()>;

impl Users {
    pub fn add(&self) -> UserToken {
        self.0.clone()
    }

    pub fn any(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

pub struct Slot {
    pub core: Core,
    /// The most recently used comes last.
    pub containers: Vec<(Key, Container)>,
}

/// Two jobs that want one core, such as judging and preparing a problem, take turns step by step.
pub struct SharedCore {
    /// Held by whoever is next, so that a worker cannot take back the slot that it has just left.
    next_turn: Mutex<()>,
    slot: Mutex<Slot>,
    /// Those that have the slot or wait for it, other than a borrower.
    jobs: Users,
    borrowers: Users,
    last_job_left: Mutex<Instant>,
}

/// The use of a core, by a job or by a borrower.
pub struct Turn<'c> {
    core: &'c SharedCore,
    job: Option<UserToken>,
    pub slot: MutexGuard<'c, Slot>,
}

impl SharedCore {
    pub(super) fn new(core: Core) -> Self {
        Self {
            next_turn: Mutex::default(),
            slot: Mutex::new(Slot { core, containers: Vec::new() }),
            jobs: Users::default(),
            borrowers: Users::default(),
            last_job_left: Mutex::new(Instant::now()),
        }
    }

    /// Whether a job has this core or waits for it. A borrower is no job.
    pub fn has_job(&self) -> bool {
        self.jobs.any()
    }

    pub(super) fn take_turn(&self) -> Turn<'_> {
        let job = Some(self.jobs.add());
        let _next = lock(&self.next_turn);
        Turn { core: self, job, slot: lock(&self.slot) }
    }

    /// If the core is idle, keeps other borrowers from starting a thread for it.
    pub(super) fn reserve(&self) -> Option<UserToken> {
        let is_idle = !self.has_job()
            && !self.borrowers.any()
            && lock(&self.last_job_left).elapsed() >= MIN_IDLE_TIME;
        is_idle.then(|| self.borrowers.add())
    }

    pub(super) fn try_borrow(&self) -> Option<Turn<'_>> {
        Some(Turn { core: self, job: None, slot: unless_blocked(self.slot.try_lock())? })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.job.is_some() {
            *lock(&self.core.last_job_left) = Instant::now();
        }
    }
}

/// Ignores poisoning, as [`lock`] does.
pub fn unless_blocked<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

//! A time budget.

use std::time::{Duration, Instant};

use crate::testset::{Activity, Observer};

#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self(Instant::now() + time)
    }

    pub fn left(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    pub fn has_passed(self) -> bool {
        self.left().is_zero()
    }

    /// The end of this share of the time that is left.
    pub fn share(self, share: f64) -> Self {
        Self::after(self.left().mul_f64(share.min(1.0)))
    }
}

/// A stage of the work whose steps are seconds.
pub struct Countdown<'a> {
    began: Instant,
    shown: std::sync::atomic::AtomicU64,
    observe: Observer<'a>,
}

impl<'a> Countdown<'a> {
    pub fn start(name: &str, deadline: Deadline, observe: Observer<'a>) -> Self {
        observe(Activity::Stage(name, deadline.left().as_secs_f64().ceil() as usize));
        Self { began: Instant::now(), shown: 0.into(), observe }
    }

    pub fn show(&self, state: impl Fn() -> String) {
        let now = self.began.elapsed().as_secs();
        for _ in self.shown.fetch_max(now, std::sync::atomic::Ordering::Relaxed)..now {
            (self.observe)(Activity::Step(&state()));
        }
    }
}

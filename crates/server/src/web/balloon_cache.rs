//! The balloons to deliver, brought up to date once for each change, however many request them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use judge_contest::clock::{self, Phase};
use judge_contest::deliveries::{Delivery, LiveDeliveries};
use judge_contest::visibility::{ContestView, Viewer};
use judge_core::sync::lock;

use crate::db::Database;

#[derive(Default)]
pub struct BalloonCache(Mutex<Option<(LiveDeliveries, Arc<Balloons>)>>);

pub struct Balloons {
    pub deliveries: Vec<Delivery>,
    /// A hash of `deliveries`, so a frozen verdict does not change it.
    pub fingerprint: u64,
    /// The state's revision, and the phase.
    version: (u64, Phase),
}

impl BalloonCache {
    /// It locks the state for short steps, so the caller must not hold that.
    pub fn current(&self, database: &Database) -> Arc<Balloons> {
        let mut cached = lock(&self.0);
        // Taken out, so that a panic leaves nothing half-made behind.
        let (live, previous) = cached.take().unzip();
        let mut live = live.unwrap_or_default();
        let balloons = loop {
            let state = database.state();
            let view = ContestView::new(&state, Viewer::Participants, clock::now());
            let version = (state.revision, view.phase());
            if let Some(previous) = previous.as_ref().filter(|it| it.version == version) {
                break previous.clone();
            }
            if live.step(view) {
                drop(state);
                break Balloons::new(live.list(), version).into();
            }
        };
        *cached = Some((live, balloons.clone()));
        balloons
    }
}

impl Balloons {
    fn new(deliveries: Vec<Delivery>, version: (u64, Phase)) -> Self {
        let mut hasher = DefaultHasher::new();
        for row in &deliveries {
            (row.submission.id, row.is_solved, row.is_delivered).hash(&mut hasher);
        }
        Self { deliveries, fingerprint: hasher.finish(), version }
    }
}

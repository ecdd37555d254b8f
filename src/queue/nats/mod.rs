//! Judging on other machines, through NATS JetStream. See `docs/workers.md`.
//!
//! Workers that can do the same jobs form a pool, which pulls from one consumer of a work queue.
//! The server puts a job there only when the pool has a free slot, so the order of judging is still
//! decided by [`super::Queue`]. JetStream hands the job of a dead worker to another. Nothing in
//! NATS has to survive: whatever goes missing there is handed out again from the database.

mod address;
mod bus;
mod dispatch;
mod link;
mod objects;
mod results;
mod roll;
mod simulated;
mod staff;
mod stock;
mod wire;

pub use address::Address;
pub use bus::Bus;
pub use dispatch::Dispatcher;
pub use link::{Link, Reception};
pub use simulated::simulate_worker;
pub use staff::Staff;
pub use wire::{Presence, Toolchain};

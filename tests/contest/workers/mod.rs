//! `judge serve --nats` and `judge worker`, with a real `nats-server` on loopback.

mod admission;
mod cluster;
mod failures;
mod faults;
mod judging;

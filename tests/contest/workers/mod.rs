//! `judge serve --nats` and `judge worker`, with a real `nats-server` on loopback; and the
//! server's own workers.

mod admission;
mod agreement;
mod cache;
pub mod cluster;
mod communication;
mod failures;
mod faults;
mod idle_cores;
mod judging;
mod kits;
mod limits;
mod logging;
mod olympiad;
mod outputs;
mod reload;
mod replicas;

//! Searching for inputs that a program fails: one source for `stress`, and mutants of the accepted
//! solutions for `harden`.

mod case;
mod clock;
mod harden;
#[path = "../kit.rs"]
mod kit;
mod lab;
mod layout;
mod lists;
mod mutate;
mod proof;
mod recipe;
mod sanitizer;
mod screen;
mod setbacks;
mod shrink;
mod stress;
mod supply;
mod vary;
mod witness;

pub use harden::{Hardening, Hole, Miss, Plan, Tally, harden, subjects};
pub use lab::jury_source;
pub use sanitizer::Diagnosis;
pub use stress::{Failure, Request, Stressing, stress};
pub use witness::Witness;

#[cfg(test)]
fn same_cases_each_time() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

//! `judge serve` and `judge standings`, through the real binary, sandbox and a real browser.

mod accounts;
mod browser;
mod clics;
#[path = "../common/mod.rs"]
mod common;
mod contestants;
mod durability;
mod jury;
mod roles;
mod secrecy;
mod server;
mod standings;
mod webdriver;
mod workers;

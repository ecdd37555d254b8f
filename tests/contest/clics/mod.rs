//! The CLICS Contest API, its clients, and contest packages.

mod caller;
mod client;
mod feed;
mod package;
mod routes;
mod secrecy;
mod submitting;

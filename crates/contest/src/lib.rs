//! A contest's records and rules: what may be done, who may see what, and who leads.
//!
//! The crate uses no files, SQL, network or async code, and does not run programs. The rules take
//! the current time as an argument, so they can be tested without a server.
//!
//! # Main types
//!
//! - [`records`] has the stored facts: the contest, accounts, submissions, judgings and so on.
//! - [`ContestState`](state::ContestState) holds all of them in memory.
//! - [`Transaction`](transaction::Transaction) has a method for each action that changes them.
//! - [`ContestView`](visibility::ContestView) is the state as one viewer may see it.
//!
//! # Writing
//!
//! The server calls an action, such as `submit`, on a `Transaction`. The action checks the rules
//! against the state, and either fails with a [`RequestError`](error::RequestError) or adds
//! [`Change`](state::Change)s. The server stores those in its database, then applies them to the
//! state.
//!
//! Each team has a [`personal_clock`], and [`access`] says who takes part and who sees what.
//!
//! An [`assignment`] is a contest with a deadline, and with points that one submission earns.
//!
//! [`setup`] compares the organiser's files with the record, and says what a change would do.
//!
//! # Sites
//!
//! A site's own record has the shape of a contest without problems. Its state has the users as they
//! are outside any contest, and their sessions. A server of one contest has no such record: that
//! contest stands in for it. [`sharing`] guards a problem that two contests have.
//!
//! # Reading
//!
//! Everything that is shown to a user goes through a `ContestView`, which hides problems before the
//! start, frozen verdicts, and other teams' sources. From a view come the [`standings`], the
//! [`resolver`]'s steps, and the JSON objects and event feed of [`clics`]. Standings can be narrowed
//! to one of their [`groups`], and [`combined`] with other contests'.

pub mod access;
pub mod accounts;
pub mod assignment;
mod assignment_grades;
pub mod balloon;
mod blockers;
pub mod clics;
pub mod clock;
pub mod combined;
pub mod config_text;
pub mod deliveries;
pub mod error;
pub mod feedback;
mod group_spellings;
pub mod groups;
mod id;
mod journal;
mod participation;
pub mod password;
pub mod personal_clock;
pub mod presentation;
pub mod print_job;
mod printing;
pub mod records;
pub mod report;
pub mod reschedule;
pub mod resolver;
mod result_counts;
pub mod rules;
pub mod settings;
pub mod setup;
pub mod sharing;
mod solves;
pub mod standings;
mod standings_csv;
pub mod state;
pub mod team_search;
pub mod test_scores;
pub mod time_input;
pub mod timing;
pub mod transaction;
mod versions;
pub mod visibility;

pub use id::{ID_REMEDY, id_from_name, is_valid_id, unique_id_from_name};

//! The jury's pages.

pub mod accounts;
pub mod control;
pub mod lists;
pub mod rejudges;
pub mod resolver;

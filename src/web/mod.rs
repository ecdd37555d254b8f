//! A contest's pages.

//! A contest's state in SQLite.

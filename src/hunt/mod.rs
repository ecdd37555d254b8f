//! Searching for failing inputs.

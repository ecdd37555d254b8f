//! The audit of a problem.

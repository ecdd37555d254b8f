//! A contest and its standings.

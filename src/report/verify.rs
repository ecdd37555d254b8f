//! Views of an audit.

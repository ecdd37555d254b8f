//! Views of failing inputs.

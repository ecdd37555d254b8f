//! Packages that were imported.

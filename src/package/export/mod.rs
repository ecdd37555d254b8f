//! Writing Kattis packages.

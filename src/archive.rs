//! Unpacking untrusted archives.

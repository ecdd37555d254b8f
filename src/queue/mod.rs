//! Handing submissions to workers.

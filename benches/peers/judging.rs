use crate::harness::Bench;

pub fn measure(_bench: &Bench) {}

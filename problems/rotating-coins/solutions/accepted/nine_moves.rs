//! Needs all nine rounds, and names other corners, out of order and with spaces.

use std::io;

const MOVES: &[&str] = &["D C B A", "DB", "DB", "C B", "CA", "DBC", " B D ", "DA", "BD"];

fn read_number() -> i32 {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    line.trim().parse().unwrap()
}

fn main() {
    for _ in 0..read_number() {
        for corners in MOVES {
            // Rust flushes stdout at each line break.
            println!("{corners}");
            if read_number() == 1 {
                break;
            }
        }
    }
}

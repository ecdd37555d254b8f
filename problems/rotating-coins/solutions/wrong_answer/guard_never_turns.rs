//! Walks through every position of coins that stay where they are.

use std::io;

const MOVES: &[&str] = &["ABCD", "A", "B", "A", "C", "A", "B", "A"];

fn read_number() -> i32 {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    line.trim().parse().unwrap()
}

fn main() {
    for _ in 0..read_number() {
        for corners in MOVES.iter().cycle() {
            // Rust flushes stdout at each line break.
            println!("{corners}");
            match read_number() {
                0 => {}
                1 => break,
                _ => return,
            }
        }
    }
}

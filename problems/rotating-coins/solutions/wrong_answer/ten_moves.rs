//! Always wins, but may need a tenth round.

use std::io;

const MOVES: &[&str] = &["ABCD", "ABCD", "ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC"];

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

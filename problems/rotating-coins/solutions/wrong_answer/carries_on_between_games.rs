//! Goes on through its moves in a new game, instead of starting them again.

use std::io;

const MOVES: &[&str] = &["ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC"];

fn read_number() -> i32 {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    line.trim().parse().unwrap()
}

fn main() {
    let mut moves = MOVES.iter().cycle();
    for _ in 0..read_number() {
        for corners in moves.by_ref() {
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

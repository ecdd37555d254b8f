//! Up to turning, the faces are equal, opposite pairs, adjacent pairs, or three and one.
//! ABCD wins the first kind and AC the second; AB and A change the others into earlier kinds.

use std::io;

const MOVES: &[&str] = &["ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC"];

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

//! Keeps its moves in a buffer, so both sides wait for ever.

use std::io::{self, BufWriter, Write};

const MOVES: &[&str] = &["ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC"];

fn read_number() -> i32 {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    line.trim().parse().unwrap()
}

fn main() {
    let mut output = BufWriter::new(io::stdout());
    for _ in 0..read_number() {
        for corners in MOVES {
            writeln!(output, "{corners}").unwrap();
            if read_number() == 1 {
                break;
            }
        }
    }
}

//! Takes from every pile even when some are empty, so that any odd pile wins.

use std::io;

fn lowie_wins(piles: &[u32]) -> bool {
    piles.iter().any(|size| size % 2 == 1)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let piles: Vec<u32> =
        input.split_whitespace().skip(1).map(|size| size.parse().unwrap()).collect();
    println!("{}", if lowie_wins(&piles) { "lowie" } else { "imitater" });
}

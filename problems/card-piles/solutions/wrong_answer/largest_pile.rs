//! Looks at the largest pile instead of the smallest.

use std::io;

fn lowie_wins(piles: &[u32]) -> bool {
    let total: u32 = piles.iter().sum();
    let largest = piles.iter().max().unwrap();
    total % 2 == 1 || (piles.len().is_multiple_of(2) && largest % 2 == 1)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let piles: Vec<u32> =
        input.split_whitespace().skip(1).map(|size| size.parse().unwrap()).collect();
    println!("{}", if lowie_wins(&piles) { "lowie" } else { "imitater" });
}

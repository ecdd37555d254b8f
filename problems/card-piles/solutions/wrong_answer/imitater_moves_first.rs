//! Lets Imitater move first.

use std::io;

fn first_player_wins(piles: &[u32]) -> bool {
    let total: u32 = piles.iter().sum();
    let smallest = piles.iter().min().unwrap();
    total % 2 == 1 || (piles.len().is_multiple_of(2) && smallest % 2 == 1)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let piles: Vec<u32> =
        input.split_whitespace().skip(1).map(|size| size.parse().unwrap()).collect();
    println!("{}", if first_player_wins(&piles) { "imitater" } else { "lowie" });
}

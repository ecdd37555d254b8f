//! With an odd number of piles every move flips the total's parity, so that parity decides.
//! With an even number, the lost positions are those with an even total and an even smallest pile:
//! every move leaves them, and every other position has a move back.

use std::io;

pub fn lowie_wins(piles: &[u32]) -> bool {
    let total: u32 = piles.iter().sum();
    let smallest = piles.iter().min().unwrap();
    total % 2 == 1 || (piles.len().is_multiple_of(2) && smallest % 2 == 1)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let piles: Vec<u32> =
        input.split_whitespace().skip(1).map(|size| size.parse().unwrap()).collect();
    println!("{}", if lowie_wins(&piles) { "lowie" } else { "imitater" });
}

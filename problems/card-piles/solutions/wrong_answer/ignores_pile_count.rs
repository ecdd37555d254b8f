//! Lets an odd smallest pile win whatever the number of piles.

use std::io;

fn lowie_wins(piles: &[u32]) -> bool {
    let total: u32 = piles.iter().sum();
    let smallest = piles.iter().min().unwrap();
    total % 2 == 1 || smallest % 2 == 1
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let piles: Vec<u32> =
        input.split_whitespace().skip(1).map(|size| size.parse().unwrap()).collect();
    println!("{}", if lowie_wins(&piles) { "lowie" } else { "imitater" });
}

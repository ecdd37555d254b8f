//! Searches the whole game, which only the small group allows.

use std::collections::HashMap;
use std::io;

/// Whether the player to move wins. `known` remembers positions, with their piles sorted.
pub fn mover_wins(mut piles: Vec<u32>, known: &mut HashMap<Vec<u32>, bool>) -> bool {
    piles.sort();
    if let Some(&wins) = known.get(&piles) {
        return wins;
    }
    let wins = moves(&piles).any(|next| !mover_wins(next, known));
    known.insert(piles, wins);
    wins
}

fn moves(piles: &[u32]) -> impl Iterator<Item = Vec<u32>> + '_ {
    let from_one = (0..piles.len()).filter(move |&index| piles[index] > 0).map(move |index| {
        let mut next = piles.to_vec();
        next[index] -= 1;
        next
    });
    let from_every: Option<Vec<u32>> = piles.iter().map(|size| size.checked_sub(1)).collect();
    from_one.chain(from_every)
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let piles: Vec<u32> =
        input.split_whitespace().skip(1).map(|size| size.parse().unwrap()).collect();
    println!("{}", if mover_wins(piles, &mut HashMap::new()) { "lowie" } else { "imitater" });
}

//! The plain rules. They share no code with the problem's own programs.

use std::collections::BTreeSet;

pub const SURE_WIN: [&str; 8] = ["ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC"];

/// Whether each of A, B, C and D shows tails.
pub type Coins = [bool; 4];

pub fn all_starts() -> BTreeSet<Coins> {
    (0..16).map(|bits| [1, 2, 4, 8].map(|bit| bits & bit != 0)).collect()
}

/// The coins after a round, unless it wins.
pub fn round(mut coins: Coins, quarter_turns: usize, corners: &str) -> Option<Coins> {
    coins.rotate_right(quarter_turns);
    for corner in corners.bytes() {
        coins[usize::from(corner - b'A')] ^= true;
    }
    coins.contains(&!coins[0]).then_some(coins)
}

/// Where the coins may be after a round that does not win.
pub fn survivors(positions: &BTreeSet<Coins>, corners: &str) -> BTreeSet<Coins> {
    positions
        .iter()
        .flat_map(|&coins| (0..4).filter_map(move |turns| round(coins, turns, corners)))
        .collect()
}

pub struct Game {
    pub start: Coins,
    pub quarter_turns: Vec<usize>,
}

impl Game {
    /// From faces such as `HTTH` and turns such as `0 90 270`.
    pub fn parse(faces: &str, degrees: &str) -> Self {
        let start: Vec<bool> = faces.chars().map(|face| face == 'T').collect();
        let quarter =
            |angle| ["0", "90", "180", "270"].iter().position(|&known| known == angle).unwrap();
        Self {
            start: start.try_into().unwrap(),
            quarter_turns: degrees.split(' ').map(quarter).collect(),
        }
    }

    /// The games of a seeded test's input.
    pub fn parse_all(input: &str) -> Vec<Self> {
        let lines = input.lines().skip(1).map(|line| line.split_once(' ').unwrap());
        lines.map(|(faces, degrees)| Self::parse(faces, degrees)).collect()
    }

    /// Counted from 1.
    pub fn winning_round(&self, moves: &[&str]) -> Option<usize> {
        let mut coins = self.start;
        for (number, (&turns, corners)) in (1..).zip(self.quarter_turns.iter().zip(moves)) {
            let Some(next) = round(coins, turns, corners) else { return Some(number) };
            coins = next;
        }
        None
    }
}

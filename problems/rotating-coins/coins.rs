//! The table, and the two guards that turn it.

use std::fmt::{self, Display};

pub const MAX_GAMES: usize = 100;
pub const ROUNDS: usize = 9;
pub const ANGLES: [&str; 4] = ["0", "90", "180", "270"];

/// A set of corners, with A as the lowest bit: those to flip, or those that show tails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Corners(pub u8);

impl Corners {
    pub const ALL: Self = Self(0b1111);

    /// 1 to 4 distinct letters from `ABCD`, with any spaces.
    pub fn from_letters(line: &str) -> Option<Self> {
        let mut corners = 0;
        for letter in line.chars().filter(|&letter| letter != ' ') {
            let corner = 1 << "ABCD".find(letter)?;
            if corners & corner != 0 {
                return None;
            }
            corners |= corner;
        }
        (corners != 0).then_some(Self(corners))
    }

    pub fn letters(self) -> String {
        (0..4)
            .zip('A'..)
            .filter(|&(corner, _)| self.has(corner))
            .map(|(_, letter)| letter)
            .collect()
    }

    /// `H` or `T` for each corner.
    pub fn from_faces(faces: &str) -> Option<Self> {
        (0..=Self::ALL.0).map(Self).find(|tails| tails.faces() == faces)
    }

    pub fn faces(self) -> String {
        (0..4).map(|corner| if self.has(corner) { 'T' } else { 'H' }).collect()
    }

    fn has(self, corner: u8) -> bool {
        self.0 & (1 << corner) != 0
    }

    /// The tails after one round, unless it wins. A quarter turn takes the coin on A to B.
    fn after_round(self, quarter_turns: u8, flipped: Self) -> Option<Self> {
        let turned = ((self.0 << quarter_turns) | (self.0 >> (4 - quarter_turns))) & Self::ALL.0;
        Some(Self(turned ^ flipped.0)).filter(|&tails| tails != Self(0) && tails != Self::ALL)
    }
}

/// All that a guard chooses in one game.
#[derive(Clone, Copy)]
pub struct Plan {
    pub start: Corners,
    pub quarter_turns: [u8; ROUNDS],
}

impl Plan {
    pub fn angles(&self) -> String {
        self.quarter_turns.map(|turns| ANGLES[usize::from(turns)]).join(" ")
    }
}

impl Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.start.faces(), self.angles())
    }
}

/// One game, as the positions that fit the replies so far, each with a plan that leads to it.
#[derive(Clone)]
pub struct Guard {
    adversarial: bool,
    rounds_played: usize,
    positions: Vec<(Corners, Plan)>,
}

impl Guard {
    pub fn following(plan: Plan) -> Self {
        Self { adversarial: false, rounds_played: 0, positions: vec![(plan.start, plan)] }
    }

    /// Follows every plan at once, so only moves that beat them all win.
    pub fn adversarial() -> Self {
        let starts = (0..=Corners::ALL.0).map(Corners);
        let positions =
            starts.map(|start| (start, Plan { start, quarter_turns: [0; ROUNDS] })).collect();
        Self { adversarial: true, rounds_played: 0, positions }
    }

    /// Plays a round. Returns a plan under which the game is not won yet, if there is one.
    pub fn survives(&mut self, flipped: Corners) -> Option<Plan> {
        for (tails, mut plan) in std::mem::take(&mut self.positions) {
            let planned = plan.quarter_turns[self.rounds_played];
            for quarter_turns in if self.adversarial { 0..=3 } else { planned..=planned } {
                let Some(next) = tails.after_round(quarter_turns, flipped) else { continue };
                if self.positions.iter().all(|&(known, _)| known != next) {
                    plan.quarter_turns[self.rounds_played] = quarter_turns;
                    self.positions.push((next, plan));
                }
            }
        }
        self.rounds_played += 1;
        self.positions.first().map(|&(_, plan)| plan)
    }
}

//! A fight, as the input file gives it.

use std::fmt::{self, Display};

pub const MAX_VALUE: i64 = 1_000_000_000;
pub const MAX_CARDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Card {
    LayInto,
    PowerUp,
    Whack,
    Haymaker,
    SurpassLimits,
    DirtyTactics,
    Bandages,
    Xzodiac,
}

impl Card {
    pub const ALL: [Self; 8] = [
        Self::LayInto,
        Self::PowerUp,
        Self::Whack,
        Self::Haymaker,
        Self::SurpassLimits,
        Self::DirtyTactics,
        Self::Bandages,
        Self::Xzodiac,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::LayInto => "Lay into",
            Self::PowerUp => "Power up",
            Self::Whack => "Whack",
            Self::Haymaker => "Haymaker",
            Self::SurpassLimits => "Surpass limits",
            Self::DirtyTactics => "Dirty tactics",
            Self::Bandages => "Bandages",
            Self::Xzodiac => "Xzodiac",
        }
    }
}

#[derive(Clone)]
pub struct Fight {
    pub hero_health: i64,
    pub enemy_health: i64,
    pub base_damage: i64,
    pub hand: Vec<Card>,
}

impl Display for Fight {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{} {} {}", self.hero_health, self.enemy_health, self.base_damage)?;
        writeln!(formatter, "{}", self.hand.len())?;
        self.hand.iter().try_for_each(|card| writeln!(formatter, "{}", card.name()))
    }
}

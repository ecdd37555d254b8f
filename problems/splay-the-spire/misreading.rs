//! The rules as a contestant may get them wrong, and how far a hand gets under them.

use std::str::FromStr;

use crate::fight::{Card, Fight, MAX_VALUE};

/// The statement's rules, with at most one number changed or one clause misread.
#[derive(Clone, Copy)]
pub struct Rules {
    hero_strength: i64,
    enemy_strength: i64,
    lay_into_hits: i64,
    lay_into_damage: i64,
    power_up: i64,
    whack_hits: i64,
    whack_damage: i64,
    haymaker_hits: i64,
    haymaker_damage: i64,
    haymaker_cost: i64,
    surpass_factor: i64,
    dirty_tactics: i64,
    bandages: i64,
    xzodiac_factor: i64,
    least_strike: i64,
    hero_dead_at: i64,
    enemy_dead_at: i64,
    most_turns: i64,
    passes: i64,
    clause: Option<Clause>,
}

pub const STATEMENT: Rules = Rules {
    hero_strength: 0,
    enemy_strength: 0,
    lay_into_hits: 4,
    lay_into_damage: 1,
    power_up: 2,
    whack_hits: 1,
    whack_damage: 6,
    haymaker_hits: 1,
    haymaker_damage: 10,
    haymaker_cost: 3,
    surpass_factor: 2,
    dirty_tactics: 2,
    bandages: 8,
    xzodiac_factor: 2,
    least_strike: 0,
    hero_dead_at: 0,
    enemy_dead_at: 0,
    most_turns: i64::MAX,
    passes: 0,
    clause: None,
};

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    StrengthCountsOnce,
    HaymakerCostGrows,
    HaymakerCostIsAStrike,
    BothDeadWins,
    DeadEnemyStrikes,
    EnemyStrengthStopsAtZero,
    DirtyTacticsActsLate,
    HealthIsCapped,
    XzodiacWinsTies,
    XzodiacUsesStartingHealth,
    XzodiacActsAfterStrike,
    IdleXzodiacIsUnplayable,
    RepeatsCountOnce,
}

/// `NUMBER=VALUE`, or the name of a clause.
impl FromStr for Rules {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut rules = STATEMENT;
        match text.split_once('=') {
            Some((name, value)) => *rules.number(name).ok_or(())? = value.parse().map_err(drop)?,
            None => rules.clause = Some(Clause::named(text).ok_or(())?),
        }
        Ok(rules)
    }
}

impl Clause {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "strength-counts-once" => Self::StrengthCountsOnce,
            "haymaker-cost-grows" => Self::HaymakerCostGrows,
            "haymaker-cost-is-a-strike" => Self::HaymakerCostIsAStrike,
            "both-dead-wins" => Self::BothDeadWins,
            "dead-enemy-strikes" => Self::DeadEnemyStrikes,
            "enemy-strength-stops-at-zero" => Self::EnemyStrengthStopsAtZero,
            "dirty-tactics-acts-late" => Self::DirtyTacticsActsLate,
            "health-is-capped" => Self::HealthIsCapped,
            "xzodiac-wins-ties" => Self::XzodiacWinsTies,
            "xzodiac-uses-starting-health" => Self::XzodiacUsesStartingHealth,
            "xzodiac-acts-after-strike" => Self::XzodiacActsAfterStrike,
            "idle-xzodiac-is-unplayable" => Self::IdleXzodiacIsUnplayable,
            "repeats-count-once" => Self::RepeatsCountOnce,
            _ => return None,
        })
    }
}

/// The healthiest enemy that a hand can beat, and the number of orders that beat it.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub enemy_health: i64,
    pub orders: usize,
}

#[derive(Clone, Copy)]
struct State {
    health: i64,
    strength: i64,
    enemy_strength: i64,
    damage_dealt: i64,
    turns: i64,
    passes: i64,
    /// How many of each card are left, in the order of `Card::ALL`.
    left: [u8; Card::ALL.len()],
}

impl Rules {
    /// Ignores the fight's own enemy health.
    pub fn reach(&self, fight: &Fight) -> Reach {
        let mut left = [0; Card::ALL.len()];
        for &card in &fight.hand {
            left[card as usize] =
                if self.has(Clause::RepeatsCountOnce) { 1 } else { left[card as usize] + 1 };
        }
        let start = State {
            health: fight.hero_health,
            strength: self.hero_strength,
            enemy_strength: self.enemy_strength,
            damage_dealt: 0,
            turns: 0,
            passes: 0,
            left,
        };
        let mut reach = Reach::default();
        self.explore(fight, start, &mut reach);
        reach
    }

    fn explore(&self, fight: &Fight, state: State, reach: &mut Reach) {
        if state.health <= self.hero_dead_at
            || state.turns == self.most_turns
            || state.damage_dealt == MAX_VALUE
        {
            return;
        }
        if state.passes < self.passes {
            let health = state.health - self.strike(fight, state);
            self.explore(fight, State { health, passes: state.passes + 1, ..state }, reach);
        }
        for card in Card::ALL.into_iter().filter(|&card| state.left[card as usize] > 0) {
            let Some(mut next) = self.play(fight, state, card) else { continue };
            let strike = self
                .strike(fight, if self.has(Clause::DirtyTacticsActsLate) { state } else { next });
            let last_health =
                next.health - if self.has(Clause::DeadEnemyStrikes) { strike } else { 0 };
            let may_win = last_health > self.hero_dead_at || self.has(Clause::BothDeadWins);
            if may_win && next.damage_dealt > state.damage_dealt {
                let enemy_health = (next.damage_dealt + self.enemy_dead_at).min(MAX_VALUE);
                if enemy_health > reach.enemy_health {
                    *reach = Reach { enemy_health, orders: 0 };
                }
                reach.orders += usize::from(enemy_health == reach.enemy_health);
            }
            if next.health > self.hero_dead_at {
                next.health -= strike;
                self.explore(fight, next, reach);
            }
        }
    }

    fn play(&self, fight: &Fight, mut state: State, card: Card) -> Option<State> {
        let strength = state.strength;
        state.left[card as usize] -= 1;
        state.turns += 1;
        match card {
            Card::LayInto if self.has(Clause::StrengthCountsOnce) => {
                state.damage_dealt += self.lay_into_hits * self.lay_into_damage + strength;
            }
            Card::LayInto => {
                state.damage_dealt += self.lay_into_hits * (self.lay_into_damage + strength)
            }
            Card::PowerUp => state.strength += self.power_up,
            Card::Whack => state.damage_dealt += self.whack_hits * (self.whack_damage + strength),
            Card::Haymaker => {
                state.damage_dealt += self.haymaker_hits * (self.haymaker_damage + strength);
                state.health -= match self.clause {
                    Some(Clause::HaymakerCostGrows) => self.haymaker_cost + strength,
                    Some(Clause::HaymakerCostIsAStrike) => {
                        (self.haymaker_cost + state.enemy_strength).max(0)
                    }
                    _ => self.haymaker_cost,
                };
            }
            Card::SurpassLimits => state.strength *= self.surpass_factor,
            Card::DirtyTactics if self.has(Clause::EnemyStrengthStopsAtZero) => {}
            Card::DirtyTactics => state.enemy_strength -= self.dirty_tactics,
            Card::Bandages if self.has(Clause::HealthIsCapped) => {
                state.health = fight.hero_health.min(state.health + self.bandages);
            }
            Card::Bandages => state.health += self.bandages,
            Card::Xzodiac if self.xzodiac_wins(fight, state) => state.damage_dealt = MAX_VALUE,
            Card::Xzodiac if self.has(Clause::IdleXzodiacIsUnplayable) => return None,
            Card::Xzodiac => {}
        }
        Some(state)
    }

    fn xzodiac_wins(&self, fight: &Fight, state: State) -> bool {
        let health = match self.clause {
            Some(Clause::XzodiacUsesStartingHealth) => fight.hero_health,
            Some(Clause::XzodiacActsAfterStrike) => state.health - self.strike(fight, state),
            _ => state.health,
        };
        health > self.hero_dead_at
            && state.strength + i64::from(self.has(Clause::XzodiacWinsTies))
                > self.xzodiac_factor * health
    }

    fn strike(&self, fight: &Fight, state: State) -> i64 {
        (fight.base_damage + state.enemy_strength).max(self.least_strike)
    }

    fn has(&self, clause: Clause) -> bool {
        self.clause == Some(clause)
    }

    fn number(&mut self, name: &str) -> Option<&mut i64> {
        Some(match name {
            "hero-strength" => &mut self.hero_strength,
            "enemy-strength" => &mut self.enemy_strength,
            "lay-into-hits" => &mut self.lay_into_hits,
            "lay-into-damage" => &mut self.lay_into_damage,
            "power-up" => &mut self.power_up,
            "whack-hits" => &mut self.whack_hits,
            "whack-damage" => &mut self.whack_damage,
            "haymaker-hits" => &mut self.haymaker_hits,
            "haymaker-damage" => &mut self.haymaker_damage,
            "haymaker-cost" => &mut self.haymaker_cost,
            "surpass-factor" => &mut self.surpass_factor,
            "dirty-tactics" => &mut self.dirty_tactics,
            "bandages" => &mut self.bandages,
            "xzodiac-factor" => &mut self.xzodiac_factor,
            "least-strike" => &mut self.least_strike,
            "hero-dead-at" => &mut self.hero_dead_at,
            "enemy-dead-at" => &mut self.enemy_dead_at,
            "most-turns" => &mut self.most_turns,
            "passes" => &mut self.passes,
            _ => return None,
        })
    }
}

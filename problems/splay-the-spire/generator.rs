//! Searches for fights on a knife's edge, because uniformly random ones are nearly all trivial.
//!
//! - `against MISREADING SEED`: the misreading changes whether any order wins, so it fails in
//!   whatever order a solution searches.
//! - `win MAX_DAMAGE SEED`: one order wins, and none would with a point less of the hero's health.
//! - `loss MAX_DAMAGE SEED`: no order wins, but one would with a point more.

mod fight;
mod kit;
mod misreading;

use fight::{Card, Fight, MAX_CARDS, MAX_VALUE};
use kit::{Fault, Rng};
use misreading::{Rules, STATEMENT};

/// Hundreds of times what any search needs, and an end to those that can find nothing.
const ATTEMPTS: usize = 100_000;

fn main() {
    kit::generate(|args| {
        let kind: String = args.positional("the kind of fight")?;
        match kind.as_str() {
            "against" => {
                let misreading = args.positional("the misreading")?;
                search(args.positional("the seed")?, |rng| flipped_by(&misreading, rng))
            }
            "win" | "loss" => {
                let (won, max_damage) =
                    (kind == "win", args.positional("the greatest base damage")?);
                search(args.positional("the seed")?, |rng| {
                    decided_by_one_point(won, max_damage, rng)
                })
            }
            _ => Err(Fault::JudgeError("the kind of fight must be against, win or loss".into())),
        }
    })
}

fn search(seed: u64, attempt: impl Fn(&mut Rng) -> Option<Fight>) -> kit::Result<Fight> {
    let mut rng = Rng::new(seed);
    let found = (0..ATTEMPTS).find_map(|_| attempt(&mut rng));
    found.ok_or(Fault::JudgeError("found no such fight".into()))
}

fn flipped_by(misreading: &Rules, rng: &mut Rng) -> Option<Fight> {
    let cards = rng.int(5..=MAX_CARDS);
    let mut fight = random_fight(cards, 6, rng);
    let (right, wrong) =
        (STATEMENT.reach(&fight).enemy_health, misreading.reach(&fight).enemy_health);
    if right == wrong {
        return None;
    }
    fight.enemy_health = rng.int(right.min(wrong) + 1..=right.max(wrong));
    Some(fight)
}

fn decided_by_one_point(won: bool, max_damage: i64, rng: &mut Rng) -> Option<Fight> {
    let weaker = random_fight(MAX_CARDS, max_damage, rng);
    let stronger = Fight { hero_health: weaker.hero_health + 1, ..weaker.clone() };
    if stronger.hero_health > MAX_VALUE {
        return None;
    }
    let reach = STATEMENT.reach(&stronger);
    if reach.orders != 1 || STATEMENT.reach(&weaker).enemy_health >= reach.enemy_health {
        return None;
    }
    Some(Fight { enemy_health: reach.enemy_health, ..if won { stronger } else { weaker } })
}

/// A hero who lasts about as long as the hand does, against an enemy whose health is still to be set.
fn random_fight(cards: usize, max_damage: i64, rng: &mut Rng) -> Fight {
    // Strength is what most rules turn on, and only Power up starts it.
    let mut hand = vec![Card::PowerUp];
    while hand.len() < cards {
        let card = if rng.chance(0.2) { *rng.pick(&hand) } else { *rng.pick(&Card::ALL) };
        hand.push(card);
    }
    rng.shuffle(&mut hand);
    let base_damage = rng.int(1..=max_damage);
    let strikes = rng.int(1..=cards as i64 - 1);
    let hero_health = (strikes * base_damage + rng.int(-10..=6)).max(1);
    Fight { hero_health, enemy_health: MAX_VALUE, base_damage, hand }
}

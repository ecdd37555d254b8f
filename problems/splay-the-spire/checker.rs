//! Replays the jury's cards and the contestant's.

mod fight;
mod kit;

use fight::{Card, Fight, MAX_CARDS, MAX_VALUE};
use kit::{Fault, Reader, Score};

/// Far more than a hand, so that a list which is too long is refused by its first wrong turn.
const MAX_LISTED: usize = 100;

fn main() {
    kit::check(|input, answer, output| {
        let fight = read_fight(input)?;
        match (read_win(&fight, answer)?, read_win(&fight, output)?) {
            (Some(_), None) => {
                Err(output.fault("the output says that no order wins, but one does"))
            }
            (None, Some(cards)) => {
                let names: Vec<_> = cards.iter().map(|card| card.name()).collect();
                let order = names.join(", ");
                Err(Fault::JudgeError(format!(
                    "the jury says that no order wins, but this one does: {order}"
                )))
            }
            _ => Ok(Score::Full),
        }
    })
}

fn read_fight(input: &mut Reader) -> kit::Result<Fight> {
    let hero_health = input.int("the hero's health", 1..=MAX_VALUE)?;
    let enemy_health = input.int("the enemy's health", 1..=MAX_VALUE)?;
    let base_damage = input.int("the enemy's base damage", 1..=MAX_VALUE)?;
    let count = input.int("the number of cards", 1..=MAX_CARDS)?;
    Ok(Fight { hero_health, enemy_health, base_damage, hand: read_cards(input, count)? })
}

/// A whole answer: cards that really win, or the claim that none do.
fn read_win(fight: &Fight, reader: &mut Reader) -> kit::Result<Option<Vec<Card>>> {
    let first = reader.word("the number of cards, or \"Engin vinningsleid!\"")?;
    if first.eq_ignore_ascii_case("Engin") {
        reader.one_of(&["vinningsleid!"])?;
        reader.end()?;
        return Ok(None);
    }
    let Some(count) = first.parse().ok().filter(|count| (1..=MAX_LISTED).contains(count)) else {
        let expected =
            format!("a number of cards from 1 to {}, or \"Engin vinningsleid!\"", fight.hand.len());
        return Err(reader.fault(format!("expected {expected}, found {}", kit::quote(first))));
    };
    let cards = read_cards(reader, count)?;
    replay(fight, &cards).map_err(|reason| reader.fault(reason))?;
    reader.end()?;
    Ok(Some(cards))
}

fn read_cards(reader: &mut Reader, count: usize) -> kit::Result<Vec<Card>> {
    (1..=count).map(|number| read_card(reader, &format!("card {number} of {count}"))).collect()
}

/// No two cards share a first word, so it tells whether a second belongs to the name.
fn read_card(reader: &mut Reader, place: &str) -> kit::Result<Card> {
    let mut name = reader.word(place)?;
    let starts_name = |card: Card| {
        card.name().split_once(' ').is_some_and(|(first, _)| first.eq_ignore_ascii_case(&name))
    };
    if Card::ALL.into_iter().any(starts_name) && !reader.at_end()? {
        name = format!("{name} {}", reader.word(place)?);
    }
    let card = Card::ALL.into_iter().find(|card| card.name().eq_ignore_ascii_case(&name));
    card.ok_or_else(|| reader.fault(format!("{place}: {} is not a card", kit::quote(name))))
}

/// Fails with the reason unless the win falls on the last card.
fn replay(fight: &Fight, cards: &[Card]) -> Result<(), String> {
    let Fight { mut hero_health, mut enemy_health, base_damage, mut hand } = fight.clone();
    let (mut strength, mut enemy_strength) = (0, 0);
    for (turn, &card) in (1..).zip(cards) {
        let Some(index) = hand.iter().position(|&held| held == card) else {
            return Err(format!("turn {turn}: {} is not left in the hand", card.name()));
        };
        hand.swap_remove(index);
        match card {
            Card::LayInto => enemy_health -= 4 * (1 + strength),
            Card::PowerUp => strength += 2,
            Card::Whack => enemy_health -= 6 + strength,
            Card::Haymaker => {
                enemy_health -= 10 + strength;
                hero_health -= 3;
            }
            Card::SurpassLimits => strength *= 2,
            Card::DirtyTactics => enemy_strength -= 2,
            Card::Bandages => hero_health += 8,
            Card::Xzodiac if strength > 2 * hero_health => enemy_health = 0,
            Card::Xzodiac => {}
        }
        if hero_health > 0 && enemy_health > 0 {
            hero_health -= (base_damage + enemy_strength).max(0);
        }
        if hero_health <= 0 {
            return Err(format!("turn {turn}: the hero dies, at {hero_health} health"));
        }
        if enemy_health <= 0 {
            return match cards.len() {
                listed if listed == turn => Ok(()),
                listed => {
                    Err(format!("the fight is won on turn {turn}, but {listed} cards are listed"))
                }
            };
        }
    }
    Err(format!(
        "turn {}: the list ends with the enemy alive, at {enemy_health} health",
        cards.len()
    ))
}

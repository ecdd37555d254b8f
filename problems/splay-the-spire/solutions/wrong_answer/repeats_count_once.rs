//! Keeps the hand as a set, which loses repeated cards.

use std::io;

#[derive(Clone, Copy)]
struct State {
    hero_health: i64,
    enemy_health: i64,
    strength: i64,
    /// The enemy's base damage plus its strength.
    strike: i64,
}

/// The state after the card, before the enemy strikes.
fn play(mut state: State, card: &str) -> State {
    match card {
        "Lay into" => state.enemy_health -= 4 * (1 + state.strength),
        "Power up" => state.strength += 2,
        "Whack" => state.enemy_health -= 6 + state.strength,
        "Haymaker" => {
            state.enemy_health -= 10 + state.strength;
            state.hero_health -= 3;
        }
        "Surpass limits" => state.strength *= 2,
        "Dirty tactics" => state.strike -= 2,
        "Bandages" => state.hero_health += 8,
        "Xzodiac" if state.strength > 2 * state.hero_health => state.enemy_health = 0,
        _ => {}
    }
    state
}

fn winning_order<'a>(state: State, hand: &[&'a str]) -> Option<Vec<&'a str>> {
    (0..hand.len()).find_map(|index| {
        let mut rest = hand.to_vec();
        let card = rest.remove(index);
        let mut next = play(state, card);
        if next.enemy_health <= 0 {
            return (next.hero_health > 0).then(|| vec![card]);
        }
        next.hero_health -= next.strike.max(0);
        if next.hero_health <= 0 {
            return None;
        }
        let mut order = winning_order(next, &rest)?;
        order.insert(0, card);
        Some(order)
    })
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let lines: Vec<&str> = input.lines().collect();
    let numbers: Vec<i64> = lines[0].split(' ').map(|number| number.parse().unwrap()).collect();
    let start = State {
        hero_health: numbers[0],
        enemy_health: numbers[1],
        strength: 0,
        strike: numbers[2],
    };
    let mut hand = lines[2..].to_vec();
    hand.sort();
    hand.dedup();
    match winning_order(start, &hand) {
        Some(order) => println!("{}\n{}", order.len(), order.join("\n")),
        None => println!("Engin vinningsleid!"),
    }
}

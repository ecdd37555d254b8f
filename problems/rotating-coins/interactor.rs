//! Plays the guard. The validator describes the input file, which the player never sees.

mod coins;
mod kit;

use coins::{ANGLES, Corners, Guard, MAX_GAMES, Plan, ROUNDS};
use kit::{Channel, Fault, Reader, Score};

fn main() {
    kit::interact(|input, _, player| {
        let guards = read_guards(input)?;
        player.send(guards.len());
        play_all(guards, player).inspect_err(|_| player.send(-1))?;
        Ok(Score::Full)
    })
}

fn read_guards(input: &mut Reader) -> kit::Result<Vec<Guard>> {
    let adversarial = input.one_of(&["seeded", "adversarial"])? == 1;
    let games = input.int("the number of games", 1..=MAX_GAMES)?;
    if adversarial {
        return Ok(vec![Guard::adversarial(); games]);
    }
    (0..games).map(|_| read_plan(input).map(Guard::following)).collect()
}

fn read_plan(input: &mut Reader) -> kit::Result<Plan> {
    let faces = input.word("a start")?;
    let start = Corners::from_faces(&faces)
        .ok_or_else(|| input.fault(format!("{} is not a start", kit::quote(faces))))?;
    let mut quarter_turns = [0; ROUNDS];
    for turns in &mut quarter_turns {
        *turns = input.one_of(&ANGLES)? as u8;
    }
    Ok(Plan { start, quarter_turns })
}

/// Sends every reply but the `-1` of a loss.
fn play_all(guards: Vec<Guard>, player: &mut Channel) -> kit::Result<()> {
    for (game, guard) in (1..).zip(guards) {
        play(game, guard, player)?;
    }
    player.end().map_err(|fault| explain(fault, "after the last game"))
}

fn play(game: usize, mut guard: Guard, player: &mut Channel) -> kit::Result<()> {
    let mut moves = Vec::new();
    loop {
        let round = moves.len() + 1;
        let flipped = read_move(player)
            .map_err(|fault| explain(fault, &format!("game {game}, round {round}")))?;
        moves.push(flipped.letters());
        match guard.survives(flipped) {
            None => {
                player.send(1);
                return Ok(());
            }
            Some(_) if round < ROUNDS => player.send(0),
            Some(plan) => {
                let (start, angles, moves) = (plan.start.faces(), plan.angles(), moves.join(" "));
                let witness = format!("start {start} with turns {angles} beats the moves {moves}");
                return Err(
                    player.fault(format!("game {game}: no win in {ROUNDS} rounds: {witness}"))
                );
            }
        }
    }
}

fn read_move(player: &mut Reader) -> kit::Result<Corners> {
    const MOVE: &str = "1 to 4 distinct letters from ABCD";
    let line = player.line(MOVE)?;
    Corners::from_letters(&line)
        .ok_or_else(|| player.fault(format!("expected {MOVE}, found {}", kit::quote(line))))
}

/// Says when the player went wrong.
fn explain(fault: Fault, moment: &str) -> Fault {
    match fault {
        Fault::WrongAnswer(reason) => Fault::WrongAnswer(format!("{moment}: {reason}")),
        other => other,
    }
}

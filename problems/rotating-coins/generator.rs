//! `GAMES SEED [--start FACES]`: plans for the seeded guard.
//!
//! Unless a start is given, they are dealt from shuffled packs of all 16, so 16 games cover them all.

#[allow(dead_code, reason = "nothing is played here")]
mod coins;
mod kit;

use coins::{Corners, Plan};
use kit::{Fault, Rng};

fn main() {
    kit::generate(|args| {
        let mut starts: Vec<Corners> = match args.option::<String>("--start")? {
            Some(faces) => vec![
                Corners::from_faces(&faces)
                    .ok_or(Fault::JudgeError("--start must be four of H and T".into()))?,
            ],
            None => (0..=Corners::ALL.0).map(Corners).collect(),
        };
        let games: usize = args.positional("the number of games")?;
        let mut rng = Rng::new(args.positional("the seed")?);

        let mut input = format!("seeded {games}\n");
        for game in 0..games {
            let place = game % starts.len();
            if place == 0 {
                rng.shuffle(&mut starts);
            }
            let plan = Plan {
                start: starts[place],
                quarter_turns: std::array::from_fn(|_| rng.int(0..=3)),
            };
            input += &format!("{plan}\n");
        }
        Ok(input)
    })
}

//! `PILES LOW HIGH SEED --total PARITY --min PARITY [--min-at first|middle|last]`
//!
//! Prints sizes from `LOW` to `HIGH`. One pile is the smallest, and the next smallest is one card
//! larger, so a solution that overlooks the smallest gets its parity wrong.

mod kit;

use kit::{Args, Fault, Rng};

/// Ends the search when the parities cannot be met.
const ATTEMPTS: usize = 10_000;

fn main() {
    kit::generate(|args| {
        let total_parity = parity(args, "--total")?;
        let min_parity = parity(args, "--min")?;
        let min_at: Option<String> = args.option("--min-at")?;
        let count: usize = args.positional("the number of piles")?;
        let (low, high): (u32, u32) =
            (args.positional("the least size")?, args.positional("the greatest size")?);
        let mut rng = Rng::new(args.positional("the seed")?);
        if count < 2 || high < low + 2 {
            return Err(Fault::JudgeError(
                "needs two piles or more, and three sizes or more".into(),
            ));
        }
        let min_index = match min_at.as_deref() {
            Some("first") => 0,
            Some("middle") => count / 2,
            Some("last") => count - 1,
            Some(_) => {
                return Err(Fault::JudgeError("--min-at must be first, middle or last".into()));
            }
            None => rng.int(0..=count - 1),
        };

        let piles = (0..ATTEMPTS)
            .map(|_| random_piles(count, low, high, min_index, &mut rng))
            .find(|piles| {
                piles.iter().sum::<u32>() % 2 == total_parity && piles[min_index] % 2 == min_parity
            })
            .ok_or(Fault::JudgeError("found no piles with these parities".into()))?;
        let sizes: Vec<String> = piles.iter().map(u32::to_string).collect();
        Ok(format!("{count}\n{}\n", sizes.join(" ")))
    })
}

fn parity(args: &mut Args, name: &str) -> kit::Result<u32> {
    match args.option::<String>(name)?.as_deref() {
        Some("even") => Ok(0),
        Some("odd") => Ok(1),
        _ => Err(Fault::JudgeError(format!("{name} must be even or odd"))),
    }
}

fn random_piles(count: usize, low: u32, high: u32, min_index: usize, rng: &mut Rng) -> Vec<u32> {
    let min = rng.int(low..=(low + 1).max(low.midpoint(high)));
    let mut piles: Vec<u32> = (2..count).map(|_| rng.int(min + 1..=high)).collect();
    piles.push(min + 1);
    rng.shuffle(&mut piles);
    piles.insert(min_index, min);
    piles
}

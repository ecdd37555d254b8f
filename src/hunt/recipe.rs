//! A generator's command, to be run with other seeds or other sizes.

use std::sync::Arc;

use super::kit::Rng;
use super::layout::integer;
use crate::problem::Generation;
use crate::program::Program;
use crate::text;

pub const SEED: &str = "{seed}";

#[derive(Clone)]
pub struct Recipe {
    pub generator: Arc<Program>,
    /// With `{seed}` where a seed goes.
    pub arguments: Vec<String>,
    pub generation: Generation,
    pub group: usize,
    /// Its arguments are as the problem or the user gave them, so what it prints should be valid.
    pub is_given: bool,
}

pub fn new_seed(rng: &mut Rng) -> u32 {
    rng.int(0..=i32::MAX as u32)
}

impl Recipe {
    pub fn is_seeded(&self) -> bool {
        self.arguments.iter().any(|word| word.contains(SEED))
    }

    pub fn arguments_with(&self, seed: u32) -> Vec<String> {
        self.arguments.iter().map(|word| word.replace(SEED, &seed.to_string())).collect()
    }

    /// Safe to print.
    pub fn command(&self, seed: u32) -> String {
        let arguments = self.arguments_with(seed);
        let quoted = shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default();
        format!("{} {}", self.generator.name, text::clip(quoted.as_bytes(), 400)).trim_end().into()
    }

    /// The positions and values of the arguments such as `100` and `--n=100`.
    pub fn sizes(&self) -> Vec<(usize, i128)> {
        let size = |word: &str| integer(word.rsplit('=').next()?).filter(|&size| size > 0);
        let words = self.arguments.iter().enumerate();
        words.filter_map(|(position, word)| Some((position, size(word)?))).collect()
    }

    pub fn resized(&self, sizes: impl IntoIterator<Item = (usize, i128)>) -> Self {
        let mut resized = Self { is_given: false, ..self.clone() };
        for (position, size) in sizes {
            let word = &mut resized.arguments[position];
            word.replace_range(word.rfind('=').map_or(0, |at| at + 1).., &size.to_string());
        }
        resized
    }

    /// Mostly smaller: small inputs run faster, and meet more coincidences.
    pub fn varied(&self, rng: &mut Rng, landmarks: &[i128]) -> Self {
        let sizes = self.sizes().into_iter().map(|(position, size)| match rng.int(0..=6) {
            0..=1 => (position, size),
            2..=3 => (position, rng.int(1..=10).into()),
            4 => (position, (size as f64).powf(rng.fraction()).ceil() as i128),
            5 if !landmarks.is_empty() => (position, *rng.pick(landmarks)),
            _ => (position, size + rng.pick(&[-1, 1])),
        });
        let mut varied = self.resized(sizes.collect::<Vec<_>>());
        // A testlib generator takes its seed from all its arguments, even those that it ignores.
        if !self.is_seeded() && rng.chance(0.5) {
            varied.arguments.push(SEED.into());
        }
        varied
    }
}

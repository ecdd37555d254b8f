//! An input as lines of tokens, which is how shrinking and varying see it.

use std::rc::Rc;

/// A token's line, and its position there.
pub type Place = (usize, usize);

#[derive(Clone)]
pub struct Layout {
    pub lines: Vec<Vec<Rc<str>>>,
}

/// An integer of at most 19 digits, written the plain way. `007` is a word.
pub fn integer(token: &str) -> Option<i128> {
    let digits = token.strip_prefix('-').unwrap_or(token);
    let is_plain = token == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
    (is_plain && digits.len() <= 19).then(|| token.parse().ok()).flatten()
}

/// The least power of ten that is not below the number's magnitude, with the number's sign.
pub fn round_bound(number: i128) -> i128 {
    let digits = (number.abs() - 1).checked_ilog10().map_or(0, |log| log + 1);
    number.signum() * 10i128.pow(digits)
}

impl Layout {
    pub fn parse(text: &str) -> Self {
        let tokens = |line: &str| line.split_ascii_whitespace().map(Rc::from).collect();
        Self { lines: text.lines().map(tokens).collect() }
    }

    pub fn render(&self) -> String {
        self.lines.iter().map(|line| line.join(" ") + "\n").collect()
    }

    pub fn token(&self, (line, position): Place) -> &str {
        &self.lines[line][position]
    }

    pub fn number(&self, place: Place) -> Option<i128> {
        integer(self.token(place))
    }

    pub fn set(&mut self, (line, position): Place, value: impl ToString) {
        self.lines[line][position] = value.to_string().into();
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        let lines = self.lines.iter().enumerate();
        lines.flat_map(|(line, tokens)| (0..tokens.len()).map(move |position| (line, position)))
    }

    pub fn numbers(&self) -> impl Iterator<Item = (Place, i128)> {
        self.places().filter_map(|place| Some((place, self.number(place)?)))
    }

    /// A copy in which the integers at these places are replaced.
    pub fn mapped(&self, places: &[Place], mut change: impl FnMut(i128) -> i128) -> Self {
        let mut changed = self.clone();
        for &place in places {
            if let Some(number) = self.number(place) {
                changed.set(place, change(number));
            }
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_integers_are_numbers() {
        let found = ["0", "-12", "007", "-0", "+1", "1.5", "", "11111111111111111111"].map(integer);
        assert_eq!(found, [Some(0), Some(-12), None, None, None, None, None, None]);
    }

    #[test]
    fn bounds_are_rounded_away_from_zero() {
        assert_eq!([0, 1, 2, 10, 11, -995].map(round_bound), [0, 1, 10, 10, 100, -1000]);
    }
}

//! New inputs made from known ones by small random changes. Only a validator can tell which are valid.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::kit::Rng;
use super::layout::{Layout, Place, round_bound};
use super::lists::{List, lists};

const MOST_LANDMARKS: usize = 200;
/// An input with more tokens is mostly cut short first.
const LONG: usize = 1000;
/// A list grows to at most this many tokens.
const LONGEST: usize = 300_000;
/// And to this many bytes: its items may be long, and a square grows both ways.
const LARGEST: usize = 8 << 20;

/// The numbers written in these sources. Bounds and thresholds are among them.
pub fn landmarks<'a>(sources: impl IntoIterator<Item = &'a [u8]>) -> Arc<[i128]> {
    static NUMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\b(\d[\d_']*)(?:(e| ?\*\* ?| ?<< ?)(\d\d?))?").ok());
    let mut found = BTreeSet::new();
    for source in sources {
        let source = String::from_utf8_lossy(source);
        let written = NUMBER.iter().flat_map(|pattern| pattern.captures_iter(&source));
        found.extend(written.take(MOST_LANDMARKS * 10).filter_map(|parts| {
            let base: i64 = parts[1].replace(['_', '\''], "").parse().ok()?;
            let Some((operator, power)) = parts.get(2).zip(parts.get(3)) else { return Some(base) };
            let power = power.as_str().parse().ok()?;
            match operator.as_str().trim() {
                "e" => base.checked_mul(10i64.checked_pow(power)?),
                "**" => base.checked_pow(power),
                _ => base.checked_mul(2i64.checked_pow(power)?),
            }
        }));
    }
    found.into_iter().take(MOST_LANDMARKS).map(i128::from).collect()
}

pub struct Varier<'a> {
    pub rng: &'a mut Rng,
    pub landmarks: &'a [i128],
    /// Another valid input, to borrow words and lines from.
    pub donor: &'a Layout,
}

impl Varier<'_> {
    pub fn vary(&mut self, mut layout: Layout) -> Layout {
        if layout.places().count() > LONG && self.rng.chance(0.6) {
            layout = self.cut_short(layout);
        }
        loop {
            let guesses = lists(&layout);
            let counted = guesses.iter().filter(|list| list.count.is_some()).count();
            let among = if counted > 0 && self.rng.chance(0.85) { counted } else { guesses.len() };
            let list = &guesses[self.early_index(among)];
            layout = match self.rng.int(0..=10) {
                0..=2 if list.length > 0 => self.rearrange(&layout, list),
                3..=4 if list.length > 0 => self.refill(&layout, list),
                5 => self.borrow_line(layout),
                6 => self.fold(&layout, &guesses),
                _ => self.change_token(layout),
            };
            if self.rng.chance(0.55) {
                return layout;
            }
        }
    }

    /// A problem with only long tests gets short ones to build on.
    fn cut_short(&mut self, layout: Layout) -> Layout {
        let kept: Vec<usize> = (0..self.rng.int(1..=30)).collect();
        let mut long = lists(&layout);
        long.retain(|list| list.length > kept.len());
        let list = long.get(self.early_index(long.len().min(3)));
        list.map(|list| list.select(&layout, &kept)).unwrap_or(layout)
    }

    /// Brings all numbers but the counts into a small range, which makes ties and dense graphs.
    fn fold(&mut self, layout: &Layout, lists: &[List]) -> Layout {
        let range = i128::from(self.rng.int(2..=10));
        let counts: BTreeSet<Place> = lists.iter().filter_map(|list| list.count).collect();
        let (first, rest): (Vec<Place>, _) = layout
            .places()
            .filter(|place| !counts.contains(place))
            .partition(|place| place.0 < 2 && place.1 == 0);
        // A line's first number, so early, is likely to bound the others.
        let folded = layout.mapped(&first, |number| number.min(range));
        folded.mapped(&rest, |number| number.signum() * ((number.abs() - 1) % range + 1))
    }

    /// An index below `length`, early ones more often: an input's first numbers matter most.
    fn early_index(&mut self, length: usize) -> usize {
        let last = length.saturating_sub(1);
        let reach = if self.rng.chance(0.4) { last.min(3) } else { last };
        self.rng.int(0..=reach)
    }

    fn landmark(&mut self) -> i128 {
        // The largest are likely to be the bounds.
        let from_top = self.early_index(self.landmarks.len());
        let base = self.landmarks.iter().nth_back(from_top).unwrap_or(&1);
        base + self.rng.pick(&[0, 0, 0, 1, -1])
    }

    fn rearrange(&mut self, layout: &Layout, list: &List) -> Layout {
        let mut items: Vec<usize> = (0..list.length).collect();
        let (one, other) = (*self.rng.pick(&items), *self.rng.pick(&items));
        let longest = (LONGEST * list.length / layout.places().count().max(1)).min(LONGEST);
        match self.rng.int(0..=9) {
            0 => _ = items.remove(one),
            1 => items.insert(other, one),
            2 => items[other] = one,
            3 => items.reverse(),
            4 => self.rng.shuffle(&mut items),
            5 => items.fill(one),
            6 => {
                let amount = |&item: &usize| layout.number(*list.amounts(layout, &[item]).last()?);
                items.sort_by_cached_key(amount);
            }
            7 => {
                let length = usize::try_from(self.landmark()).unwrap_or(0);
                let length = if length <= longest { length } else { list.length };
                items = items.into_iter().cycle().take(length).collect();
            }
            _ => items = items.into_iter().skip(one).take(self.rng.int(1..=4)).collect(),
        }
        if list.fits(layout, &items, LARGEST) {
            list.select(layout, &items)
        } else {
            layout.clone()
        }
    }

    /// Gives all items one value, or values that lie close together, or the other sign.
    fn refill(&mut self, layout: &Layout, list: &List) -> Layout {
        let places = list.amounts(layout, &(0..list.length).collect::<Vec<_>>());
        let own = places.get(self.early_index(places.len())).and_then(|&at| layout.number(at));
        let base = if self.rng.chance(0.4) {
            self.landmark()
        } else {
            self.number_like(own.unwrap_or(1), layout)
        };
        let spread = *self.rng.pick(&[0, 0, 0, 1, -1, -3]);
        let negates = self.rng.chance(0.1);
        layout.mapped(&places, |own| match negates {
            true => -own.abs(),
            false => base + i128::from(self.rng.int(spread.min(0)..=spread.max(0))),
        })
    }

    fn borrow_line(&mut self, mut layout: Layout) -> Layout {
        let line = self.early_index(layout.lines.len());
        let from =
            if self.rng.chance(0.5) { line } else { self.early_index(self.donor.lines.len()) };
        if let Some((own, other)) = layout.lines.get_mut(line).zip(self.donor.lines.get(from)) {
            own.clone_from(other);
        }
        layout
    }

    fn any_place(&mut self, layout: &Layout) -> Option<Place> {
        let line = self.early_index(layout.lines.len());
        let last = layout.lines.get(line)?.len().checked_sub(1)?;
        let anywhere = self.rng.int(0..=last);
        Some((line, *self.rng.pick(&[0, last, anywhere, anywhere, anywhere])))
    }

    fn change_token(&mut self, mut layout: Layout) -> Layout {
        let Some(place) = self.any_place(&layout) else { return layout };
        if let Some(number) = layout.number(place) {
            let changed = self.number_like(number, &layout);
            layout.set(place, changed);
        } else if let Some(other) = self.any_place(self.donor) {
            let other = self.donor.token(other);
            let mut letters: Vec<char> = layout.token(place).chars().collect();
            if letters.is_empty() || self.rng.chance(0.4) {
                layout.set(place, other);
            } else {
                let alphabet: Vec<char> = letters.iter().copied().chain(other.chars()).collect();
                let at = self.rng.int(0..=letters.len() - 1);
                letters[at] = *self.rng.pick(&alphabet);
                layout.set(place, String::from_iter(letters));
            }
        }
        layout
    }

    fn number_like(&mut self, number: i128, layout: &Layout) -> i128 {
        let step = *self.rng.pick(&[1, -1, 1, -1, 2, -2]);
        match self.rng.int(0..=11) {
            0..=2 => number + step,
            3 => *self.rng.pick(&[0, 1, 1, 2, -1]),
            4 => self.rng.int(1..=20).into(),
            5 => *self.rng.pick(&[number * 2, number / 2, -number, number * 10]),
            6 => round_bound(number) - self.rng.pick(&[0, 0, 1]),
            7 => number * i128::from(self.rng.int(0..=2000)) / 1000,
            8..=9 => self.landmark() * self.rng.pick(&[1, 1, 1, 1, -1]),
            _ => {
                let other = self.any_place(layout).and_then(|place| layout.number(place));
                other.unwrap_or(number) + self.rng.pick(&[0, 0, step])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn landmarks_are_read_in_every_notation() {
        let source = b"i64 a = 2e5, b = 10**9, c = 1 << 20, d = 1_000, e = 7'000LL, f = 9e99;";
        assert_eq!(*landmarks([&source[..]]), [1000, 7000, 200_000, 1 << 20, 1_000_000_000]);
    }

    fn variations(text: &str) -> BTreeSet<String> {
        let (layout, mut rng) = (Layout::parse(text), Rng::new(1));
        let mut varier = Varier { rng: &mut rng, landmarks: &[6, 500], donor: &layout };
        (0..3000).map(|_| varier.vary(layout.clone()).render()).collect()
    }

    #[test]
    fn the_usual_corner_cases_come_up() {
        let made = variations("3\n20 10 30\n");
        for corner in [
            "1\n10\n",
            "3\n10 20 30\n",
            "3\n500 500 500\n",
            "3\n-20 -10 -30\n",
            "6\n20 10 30 20 10 30\n",
        ] {
            assert!(made.contains(corner), "{corner:?}");
        }
    }

    #[test]
    fn neither_long_items_nor_squares_grow_without_bound() {
        for text in [format!("1\n{}\n", "a".repeat(50_000)), "2\nab\ncd\n".into()] {
            let (layout, mut rng) = (Layout::parse(&text), Rng::new(1));
            let mut varier = Varier { rng: &mut rng, landmarks: &[5000], donor: &layout };
            for list in lists(&layout).iter().flat_map(|list| [list; 30]) {
                assert!(varier.rearrange(&layout, list).render().len() <= LARGEST);
            }
        }
    }

    #[test]
    fn odd_inputs_are_varied_too() {
        for text in ["", "\n\n", "é ab\n", "9999999999999999999\n-9999999999999999999\n"] {
            assert!(!variations(text).is_empty());
        }
    }
}

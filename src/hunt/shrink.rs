//! Making a failing text smaller: fewer items with their counts repaired, then smaller numbers.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::clock::Deadline;
use super::layout::{Layout, Place, round_bound};
use super::lists::{List, lists};
use crate::store::Key;

/// Misses in a row after which a pass moves on. It starts low, so that the large gains come first.
const PATIENCE: [usize; 4] = [2, 16, 128, 1024];
/// Up to this many numbers are also lowered two at a time.
const PAIRED_NUMBERS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Fails,
    Passes,
    Invalid,
}

/// Orders inputs from the simplest.
pub fn complexity(text: &str) -> (usize, usize, &str) {
    (text.split_ascii_whitespace().count(), text.len(), text)
}

struct Shrinker<'a> {
    text: String,
    layout: Layout,
    extremes: &'a [i128],
    deadline: Deadline,
    attempt: &'a mut dyn FnMut(&str) -> Outcome,
    known: HashMap<Key, Outcome>,
    patience: usize,
    gains: usize,
}

/// Offers ever simpler texts to `attempt`; the last one that fails is the result.
/// `extremes` are the least and the greatest number known from valid inputs.
pub fn shrink(
    text: String,
    extremes: &[i128],
    deadline: Deadline,
    attempt: &mut dyn FnMut(&str) -> Outcome,
) {
    let (layout, known) = (Layout::parse(&text), HashMap::new());
    let mut shrinker =
        Shrinker { text, layout, extremes, deadline, attempt, known, patience: 0, gains: 0 };
    for patience in PATIENCE {
        shrinker.patience = patience;
        while !deadline.has_passed() && shrinker.improve() {}
    }
}

impl Shrinker<'_> {
    /// Runs the passes until one gains something.
    fn improve(&mut self) -> bool {
        let passes: [fn(&mut Self); 4] = [
            |shrinker| shrinker.each_list(Self::drop_items),
            |shrinker| shrinker.each_list(Self::concentrate),
            Self::lower_numbers,
            Self::round_decimals,
        ];
        let before = self.gains;
        passes.into_iter().any(|pass| {
            pass(self);
            self.gains > before
        })
    }

    fn offer(&mut self, layout: Layout) -> Outcome {
        let text = layout.render();
        if self.deadline.has_passed() || complexity(&text) >= complexity(&self.text) {
            return Outcome::Passes;
        }
        let key = Key::of_bytes(text.as_bytes());
        let outcome = *self.known.entry(key).or_insert_with(|| (self.attempt)(&text));
        if outcome == Outcome::Fails {
            // A word that lost its last letter is no token any more.
            (self.layout, self.text) = (Layout::parse(&text), text);
            self.gains += 1;
        }
        outcome
    }

    fn accepts(&mut self, layout: Layout) -> bool {
        self.offer(layout) == Outcome::Fails
    }

    fn may_go_on(&self, misses: usize) -> bool {
        misses < self.patience && !self.deadline.has_passed()
    }

    fn each_list(&mut self, pass: fn(&mut Self, List)) {
        let before = self.gains;
        for list in lists(&self.layout) {
            // Any gain makes the other guesses stale.
            if self.gains == before && !self.deadline.has_passed() {
                pass(self, list);
            }
        }
    }

    fn drop_items(&mut self, mut list: List) {
        let mut size = list.length.div_ceil(2);
        while size > 0 {
            let (mut end, mut misses) = (list.length, 0);
            while end > 0 && self.may_go_on(misses) {
                let start = end.saturating_sub(size);
                misses += 1;
                if self.keep_only(&list, &without(list.length, start..end)) {
                    let Some(shorter) = list.found_again(&self.layout) else { return };
                    (list, misses) = (shorter, 0);
                }
                end = start.min(list.length);
            }
            size = (size / 2).min(list.length.div_ceil(2));
        }
        let all = without(list.length, 0..0);
        self.accepts(renumbered(&self.layout, &list.labels(&self.layout, &all)));
    }

    /// Where the count bounds other numbers, dropping items is valid only if those follow it down.
    fn keep_only(&mut self, list: &List, items: &[usize]) -> bool {
        let outcome = self.offer(list.select(&self.layout, items));
        let (Outcome::Invalid, Some(count)) = (outcome, list.count) else {
            return outcome == Outcome::Fails;
        };
        let labels = list.labels(&self.layout, items);
        if self.accepts(list.select(&renumbered(&self.layout, &labels), items)) {
            return true;
        }
        let old = self.layout.number(count).unwrap_or_default();
        let new = old - (list.length - items.len()) as i128;
        let shorter = list.select(&self.layout, items);
        let beyond = shorter.numbers().filter(|&(_, number)| new < number && number <= old);
        let (beside, below): (Vec<Place>, _) = beyond
            .map(|(place, _)| place)
            .filter(|place| place.0 >= count.0)
            .partition(|place| place.0 == count.0);
        [beside, below].iter().any(|places| self.accepts(shorter.mapped(places, |_| new)))
    }

    /// An overflow needs fewer items when each is as large as can be.
    fn concentrate(&mut self, list: List) {
        let Some(last) = list.length.checked_sub(1).filter(|&last| last > 0) else { return };
        let amounts = list.amounts(&self.layout, &without(list.length, 0..0));
        let own = || amounts.iter().filter_map(|&place| self.layout.number(place));
        let Some((least, greatest)) = own().min().zip(own().max()) else { return };
        let seen = [greatest, least.min(0)].into_iter().chain(self.extremes.iter().copied());
        let values: BTreeSet<i128> = seen.flat_map(|value| [value, round_bound(value)]).collect();
        for kept in [list.length / 2, last] {
            let items = without(kept, 0..0);
            for &value in values.iter().rev().filter(|value| value.abs() > 1) {
                if self.accepts(list.select(&self.layout.mapped(&amounts, |_| value), &items)) {
                    return;
                }
            }
        }
        // Where values must differ, the last one's amount can still go to another.
        let [.., moved] = amounts[..] else { return };
        let (amount, items) = (self.layout.number(moved).unwrap_or(0), without(last, 0..0));
        for &place in amounts.iter().rev().skip(1).take(self.patience) {
            let merged = self.layout.mapped(&[place], |own| own + amount);
            if self.accepts(list.select(&merged, &items)) {
                return;
            }
        }
    }

    fn lower_numbers(&mut self) {
        let places: Vec<Place> = self.layout.numbers().map(|(place, _)| place).collect();
        let counts: BTreeSet<Place> =
            lists(&self.layout).iter().filter_map(|list| list.count).collect();
        let data: Vec<Place> = places.iter().copied().filter(|at| !counts.contains(at)).collect();
        let mut size = data.len();
        while size > 1 {
            self.each(data.chunks(size), |shrinker, chunk| {
                [0, 1].into_iter().any(|value| shrinker.replace(chunk, |_| value))
            });
            size /= 2;
        }
        while self.replace(&data, |number| number - number / 2) {}

        let mut equal: BTreeMap<i128, Vec<Place>> = BTreeMap::new();
        for (place, number) in self.layout.numbers() {
            equal.entry(number).or_default().push(place);
        }
        self.each(equal.values().rev().map(Vec::as_slice).filter(|set| set.len() > 1), Self::lower);
        let large = |shrinker: &Self, above: i128| -> Vec<Place> {
            let numbers = shrinker.layout.numbers();
            numbers.filter(|(_, number)| number.abs() > above).map(|(place, _)| place).collect()
        };
        let large_ones = large(self, 1);
        if large_ones.len() <= PAIRED_NUMBERS {
            for (index, &first) in large_ones.iter().enumerate() {
                for &second in &large_ones[index + 1..] {
                    while self.replace(&[first, second], |number| number - number / 2) {}
                    self.lower(&[first, second]);
                }
            }
        }
        self.each(large(self, 0).chunks(1), Self::lower);
    }

    fn each<'p>(
        &mut self,
        sets: impl Iterator<Item = &'p [Place]>,
        step: impl Fn(&mut Self, &[Place]) -> bool,
    ) {
        let mut misses = 0;
        for set in sets {
            if !self.may_go_on(misses) {
                return;
            }
            misses = if step(self, set) { 0 } else { misses + 1 };
        }
    }

    fn replace(&mut self, places: &[Place], change: impl FnMut(i128) -> i128) -> bool {
        !self.deadline.has_passed() && self.accepts(self.layout.mapped(places, change))
    }

    /// Moves the numbers towards zero by the same amount, in steps that keep their parity longest.
    fn lower(&mut self, places: &[Place]) -> bool {
        let room = |shrinker: &Self| {
            let numbers = places.iter().filter_map(|&place| shrinker.layout.number(place));
            numbers.map(i128::abs).min().unwrap_or(0)
        };
        let (before, whole) = (self.gains, room(self));
        let by = |step: i128| move |number: i128| number - number.signum() * step;
        if !(0..whole.min(4)).any(|left| self.replace(places, by(whole - left))) {
            for step in
                (0..whole.checked_ilog2().map_or(0, |log| log + 1)).rev().map(|log| 1 << log)
            {
                if step <= room(self) {
                    self.replace(places, by(step));
                }
            }
        }
        self.replace(places, i128::abs);
        self.gains > before
    }

    /// Keeps the number of places, which validators often fix.
    fn round_decimals(&mut self) {
        let is_decimal = |token: &str| token.contains('.') && token.parse::<f64>().is_ok();
        let places = self.layout.places().filter(|&place| is_decimal(self.layout.token(place)));
        self.each(places.collect::<Vec<_>>().chunks(1), |shrinker, places| {
            let token = shrinker.layout.token(places[0]).to_owned();
            let (whole, fraction) = token.split_once('.').unwrap_or_default();
            ["0", "1", whole].into_iter().any(|whole| {
                let mut rounded = shrinker.layout.clone();
                rounded.set(places[0], format!("{whole}.{}", "0".repeat(fraction.len())));
                shrinker.accepts(rounded)
            })
        });
    }
}

fn without(length: usize, dropped: Range<usize>) -> Vec<usize> {
    (0..length).filter(|item| !dropped.contains(item)).collect()
}

/// Closes the gaps between the numbers at these places, as a permutation or a tree needs.
fn renumbered(layout: &Layout, places: &[Place]) -> Layout {
    let used: BTreeSet<i128> = places.iter().filter_map(|&place| layout.number(place)).collect();
    let first = i128::from(!used.contains(&0));
    let ranks: BTreeMap<i128, i128> = used.into_iter().zip(first..).collect();
    layout.mapped(places, |number| ranks[&number])
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::kit::Rng;
    use super::*;

    type Rows = [Vec<i64>];

    fn shrunk(rows: &Rows, is_valid: fn(&Rows) -> bool, fails: fn(&Rows) -> bool) -> String {
        let line = |row: &Vec<i64>| row.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
        let mut best: String = rows.iter().map(|row| line(row) + "\n").collect();
        assert!(is_valid(rows) && fails(rows));
        shrink(best.clone(), &[], Deadline::after(Duration::from_secs(600)), &mut |text| {
            let row = |line: &str| line.split_whitespace().flat_map(str::parse).collect();
            let rows: Vec<Vec<i64>> = text.lines().map(row).collect();
            if rows.is_empty() || rows.iter().any(Vec::is_empty) || !is_valid(&rows) {
                return Outcome::Invalid;
            }
            if !fails(&rows) {
                return Outcome::Passes;
            }
            best = text.into();
            Outcome::Fails
        });
        best
    }

    fn is_array(rows: &Rows) -> bool {
        matches!(rows, [n, values] if n[..] == [values.len() as i64]
            && values.iter().all(|value| (1..=1_000_000_000).contains(value)))
    }

    #[test]
    fn an_overflow_needs_only_three_numbers() {
        for seed in 0..10 {
            let mut rng = Rng::new(seed);
            let values = (0..200).map(|_| rng.int(1..=1_000_000_000)).collect();
            let overflows = |rows: &Rows| rows[1].iter().sum::<i64>() > i32::MAX.into();
            let text = shrunk(&[vec![200], values], is_array, overflows);
            let sum: i64 = text.split_whitespace().skip(1).flat_map(str::parse::<i64>).sum();
            assert_eq!((&text[..2], sum), ("3\n", 1 << 31), "{text}");
        }
    }

    #[test]
    fn a_permutation_stays_one() {
        let mut values: Vec<i64> = (1..=50).collect();
        Rng::new(1).shuffle(&mut values);
        let is_valid =
            |rows: &Rows| is_array(rows) && (1..=rows[0][0]).all(|v| rows[1].contains(&v));
        let falls_twice = |rows: &Rows| rows[1].windows(3).any(|w| w[0] > w[1] && w[1] > w[2]);
        assert_eq!(shrunk(&[vec![50], values], is_valid, falls_twice), "3\n3 2 1\n");
    }

    #[test]
    fn a_tree_stays_one() {
        let mut rng = Rng::new(2);
        let edges = (2..=40).map(|child| vec![rng.int(1..=child - 1), child]);
        let rows: Vec<_> = [vec![40]].into_iter().chain(edges).collect();
        let is_tree = |rows: &Rows| {
            let is_edge = |(edge, child): (&Vec<i64>, i64)| matches!(edge[..], [up, own] if own == child && (1..own).contains(&up));
            rows[0] == [rows.len() as i64] && rows[1..].iter().zip(2..).all(is_edge)
        };
        let forks = |rows: &Rows| rows[1..].iter().filter(|edge| edge[0] == 1).count() > 1;
        assert_eq!(shrunk(&rows, is_tree, forks), "3\n1 2\n1 3\n");
    }

    #[test]
    fn one_case_of_many_is_kept() {
        let case = |n: i64| [vec![n], (0..n).map(|index| n * 10 + index).collect()];
        let rows: Vec<_> = [vec![30]].into_iter().chain((1..=30).flat_map(case)).collect();
        let is_valid =
            |rows: &Rows| rows[0] == [rows.len() as i64 / 2] && rows[1..].chunks(2).all(is_array);
        let fails = |rows: &Rows| rows[1..].chunks(2).any(|case| case[1].contains(&73));
        assert_eq!(shrunk(&rows, is_valid, fails), "1\n1\n73\n");
    }

    #[test]
    fn a_number_bounded_by_the_count_follows_it() {
        let is_valid = |rows: &Rows| {
            matches!(rows, [head, values] if head.len() == 2 && head[0] == values.len() as i64
                && (1..=head[0]).contains(&head[1]))
        };
        let takes_all = |rows: &Rows| rows[0][0] == rows[0][1];
        assert_eq!(shrunk(&[vec![20, 20], vec![-55; 20]], is_valid, takes_all), "1 1\n0\n");
    }
}

//! Guessing which numbers of an input count which of its parts, so that items can be dropped or
//! repeated with the count kept right. A wrong guess only makes an input that the validator rejects.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::layout::{Layout, Place, integer};

/// A line with more tokens than this is data, and only its first token may be a count.
const WIDEST_HEADER: usize = 6;
const MOST_HEADERS: usize = 24;
const MOST_UNCOUNTED: usize = 16;

/// Where a list has one piece for each item.
#[derive(Clone, PartialEq)]
enum Part {
    /// Item `i` is the lines from `starts[i]` to `starts[i + 1]`.
    Rows { starts: Vec<usize> },
    /// The tokens of a line, from this one on.
    Tokens(Place),
    /// The letters of a token.
    Letters(Place),
}

#[derive(Clone)]
pub struct List {
    pub count: Option<Place>,
    pub length: usize,
    /// Tells it from the other guesses for its count, and mostly stays as the input changes.
    shape: (usize, usize),
    /// Rows come last. A part that is one short, as a tree's edges are, has nothing for item 0.
    parts: Vec<Part>,
}

impl Part {
    fn length(&self, layout: &Layout) -> usize {
        match *self {
            Self::Rows { ref starts } => starts.len() - 1,
            Self::Tokens((line, first)) => layout.lines[line].len() - first,
            Self::Letters(place) => layout.token(place).len(),
        }
    }
}

impl List {
    fn new(layout: &Layout, count: Option<Place>, shape: (usize, usize), parts: Vec<Part>) -> Self {
        let length = parts.iter().map(|part| part.length(layout)).max().unwrap_or(0);
        Self { count, length, shape, parts }
    }

    /// The same guess, for an input that has changed.
    pub fn found_again(&self, layout: &Layout) -> Option<Self> {
        let mut same_count = lists(layout).into_iter().filter(|list| list.count == self.count);
        same_count.find(|list| list.shape == self.shape)
    }

    fn own_items(&self, layout: &Layout, part: &Part, items: &[usize]) -> Vec<usize> {
        let missing = self.length - part.length(layout);
        items.iter().filter_map(|item| item.checked_sub(missing)).collect()
    }

    /// The input with these items in this order, and the count changed to match.
    pub fn select(&self, layout: &Layout, items: &[usize]) -> Layout {
        let growth = items.len() as i128 - self.length as i128;
        let mut chosen = layout.mapped(self.count.as_slice(), |count| count + growth);
        for part in &self.parts {
            let items = self.own_items(layout, part, items).into_iter();
            match *part {
                Part::Tokens((line, first)) => {
                    let tokens = items.map(|item| layout.lines[line][first + item].clone());
                    chosen.lines[line].splice(first.., tokens);
                }
                Part::Letters(place) => {
                    let letters = layout.token(place).as_bytes();
                    chosen.set(place, items.map(|item| letters[item] as char).collect::<String>());
                }
                Part::Rows { ref starts } => {
                    let rows = items.flat_map(|item| &chosen.lines[starts[item]..starts[item + 1]]);
                    let rows: Vec<_> = rows.cloned().collect();
                    chosen.lines.splice(starts[0]..starts[starts.len() - 1], rows);
                }
            }
        }
        chosen
    }

    /// Whether [`Self::select`] would give at most about this many bytes. It takes no longer to tell.
    pub fn fits(&self, layout: &Layout, items: &[usize], most: usize) -> bool {
        let bytes = |tokens: &[Rc<str>]| tokens.iter().map(|token| token.len() + 1).sum::<usize>();
        let mut lines: Vec<usize> = layout.lines.iter().map(|line| bytes(line).max(1)).collect();
        let mut total = 0;
        self.parts.iter().all(|part| {
            let items = self.own_items(layout, part, items).into_iter();
            // Rows come last, so those of a square are counted as they have grown.
            match *part {
                Part::Tokens((line, first)) => {
                    lines[line] = items.map(|it| layout.token((line, first + it)).len() + 1).sum();
                    total += lines[line];
                }
                Part::Letters((line, _)) => {
                    lines[line] = items.len();
                    total += lines[line];
                }
                Part::Rows { ref starts } => {
                    let size = |ends: &[usize]| lines[ends[0]..ends[1]].iter().sum();
                    let rows: Vec<usize> = starts.windows(2).map(size).collect();
                    total += items.map(|item| rows[item]).sum::<usize>();
                }
            }
            total <= most
        })
    }

    /// The items' tokens. `columns` picks among those of a row, given how many it has.
    fn places(
        &self,
        layout: &Layout,
        items: &[usize],
        columns: fn(usize) -> Range<usize>,
    ) -> Vec<Place> {
        let mut places = Vec::new();
        for part in &self.parts {
            let items = self.own_items(layout, part, items).into_iter();
            match *part {
                Part::Tokens((line, first)) => {
                    places.extend(items.map(|item| (line, first + item)))
                }
                Part::Letters(_) => {}
                Part::Rows { ref starts } => {
                    for line in items.flat_map(|item| starts[item]..starts[item + 1]) {
                        places.extend(columns(layout.lines[line].len()).map(|at| (line, at)));
                    }
                }
            }
        }
        places
    }

    /// Where the items keep an amount: in a row, last.
    pub fn amounts(&self, layout: &Layout, items: &[usize]) -> Vec<Place> {
        self.places(layout, items, |width| width.saturating_sub(1)..width)
    }

    /// Where the items may name vertices or positions: in a row, the first two.
    pub fn labels(&self, layout: &Layout, items: &[usize]) -> Vec<Place> {
        self.places(layout, items, |width| 0..width.min(2))
    }
}

/// The likeliest come first.
pub fn lists(layout: &Layout) -> Vec<List> {
    let lines = &layout.lines;
    let width = |line: usize| lines.get(line).map(Vec::len);
    let changes_width = |&line: &usize| {
        line < 3 || width(line - 1) != width(line) || width(line + 1) != width(line)
    };
    let mut headers: BTreeSet<usize> =
        (0..lines.len()).filter(changes_width).take(MOST_HEADERS).collect();
    let mut found: Vec<List> = Vec::new();
    for _ in 0..MOST_HEADERS {
        let Some(line) = headers.pop_first() else { break };
        let counts = if lines[line].len() > WIDEST_HEADER { 1 } else { lines[line].len() };
        for position in 0..counts {
            let guesses = counted_by(layout, (line, position));
            // Where rows end, the count of the next list may stand.
            headers.extend(guesses.iter().filter_map(|list| match list.parts.last()? {
                Part::Rows { starts } => starts.last().copied().filter(|&end| end < lines.len()),
                _ => None,
            }));
            found.extend(guesses);
        }
    }
    found.extend(uncounted(layout));
    found
}

fn counted_by(layout: &Layout, count: Place) -> Vec<List> {
    let Some(value @ 1..) = layout.number(count).and_then(|value| usize::try_from(value).ok())
    else {
        return Vec::new();
    };
    let (across, down) = (columns(layout, count, value), rows(layout, count.0, value));
    let mut found: Vec<List> = Vec::new();
    let mut add = |shape, parts: Vec<Part>| {
        if !parts.is_empty() && found.iter().all(|known| known.parts != parts) {
            found.push(List::new(layout, Some(count), shape, parts));
        }
    };
    for (shape, parts) in (1..).zip(&across) {
        add((shape, 0), parts.clone());
    }
    for (shape, rows) in (1..).zip(down) {
        let Some(rows) = rows else { continue };
        add((0, shape), vec![rows.clone()]);
        // A square, or a tree with a line of weights.
        for (other, parts) in (1..).zip(&across[..2]).filter(|(_, parts)| !parts.is_empty()) {
            add((other, shape), [&parts[..], std::slice::from_ref(&rows)].concat());
        }
    }
    found
}

/// Sets of lines that may each hold a token or a letter for every item.
fn columns(layout: &Layout, (header, position): Place, count: usize) -> [Vec<Part>; 5] {
    let fits = |length: usize| length == count || (length + 1 == count && length > 1);
    let part = |line: usize| match layout.lines[line].as_slice() {
        tokens if fits(tokens.len()) => Some(Part::Tokens((line, 0))),
        [word] if word.is_ascii() && fits(word.len()) => Some(Part::Letters((line, 0))),
        _ => None,
    };
    let later = || (header + 1..layout.lines.len()).map(part);
    let run: Vec<Part> = later().skip_while(Option::is_none).map_while(|part| part).collect();
    let alone = |index: usize| run.get(index).cloned().into_iter().collect();
    let inline = (layout.lines[header].len() - position - 1 == count)
        .then_some(Part::Tokens((header, position + 1)));
    [run.clone(), alone(0), alone(1), later().flatten().collect(), inline.into_iter().collect()]
}

/// Runs of lines that may hold a line, or a block of them, for every item.
fn rows(layout: &Layout, header: usize, count: usize) -> Vec<Option<Part>> {
    let (lines, body) = (&layout.lines, header + 1);
    let run = |start: usize, length: usize| {
        let end = start.checked_add(length).filter(|&end| start < end && end <= lines.len())?;
        let is_whole = lines.get(end).is_none_or(|next| next.len() != lines[end - 1].len());
        (start >= body && (is_whole || (start == body && length == count)))
            .then(|| Part::Rows { starts: (start..=end).collect() })
    };
    let runs = [count, count - 1].into_iter().flat_map(|length| {
        [body, lines.len().saturating_sub(length), body + 1].map(|start| run(start, length))
    });
    let stride = (lines.len() - body) / count;
    let even = blocks(layout, body, count, |_| (stride > 1).then_some(stride));
    // Cases that each start with a line which says how many lines follow.
    let headed = (0..3).flat_map(|position| (0..4).map(move |extra| (position, extra))).find_map(
        |(position, extra)| {
            blocks(layout, body, count, |line| {
                usize::try_from(integer(line.get(position)?)?).ok()?.checked_add(extra)
            })
        },
    );
    [even, headed].into_iter().chain(runs).collect()
}

/// The blocks, if exactly `count` of them fill the rest of the input.
fn blocks(
    layout: &Layout,
    mut start: usize,
    count: usize,
    length: impl Fn(&[Rc<str>]) -> Option<usize>,
) -> Option<Part> {
    let mut starts = vec![start];
    for _ in 0..count {
        start = start.checked_add(length(layout.lines.get(start)?).filter(|&lines| lines > 0)?)?;
        starts.push(start);
    }
    (start == layout.lines.len()).then_some(Part::Rows { starts })
}

/// All the lines, the tokens of a line, and the letters of a word.
fn uncounted(layout: &Layout) -> impl Iterator<Item = List> {
    let lines = 0..layout.lines.len();
    let all = ((0, 0), Part::Rows { starts: (0..=lines.end).collect() });
    let tokens = lines.filter(|&line| layout.lines[line].len() > 1);
    let tokens = tokens.map(|line| ((line + 1, 0), Part::Tokens((line, 0))));
    let words = layout.places().filter(|&place| {
        let word = layout.token(place);
        word.len() > 1 && word.is_ascii() && (word.len() > 19 || word.parse::<f64>().is_err())
    });
    let letters = words.map(|place| ((place.0 + 1, place.1 + 1), Part::Letters(place)));
    let parts = [all].into_iter().chain(tokens.take(MOST_UNCOUNTED));
    let parts = parts.chain(letters.take(MOST_UNCOUNTED));
    parts.map(|(shape, part)| List::new(layout, None, shape, vec![part]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[track_caller]
    fn can_keep(input: &str, items: &[usize], expected: &str) {
        let layout = Layout::parse(input);
        let fitting =
            lists(&layout).into_iter().filter(|list| items.iter().all(|&i| i < list.length));
        let made: Vec<String> = fitting.map(|list| list.select(&layout, items).render()).collect();
        assert!(made.iter().any(|text| text == expected), "{made:?}");
    }

    #[test]
    fn counts_are_repaired_in_the_usual_formats() {
        can_keep("3\n7 8 9\n", &[0, 2], "2\n7 9\n");
        can_keep("3 7 8 9\n", &[1], "1 8\n");
        can_keep("3\n7 8 9\n4 5 6\n", &[2, 2], "2\n9 9\n6 6\n");
        can_keep("9 9\n3\na\nb c\nd\n", &[1], "9 9\n1\nb c\n");
        can_keep("2 3\n#..\n.#.\n", &[0, 1], "2 2\n#.\n.#\n");
        can_keep("2\n5 6\n7 8\n", &[1], "1\n8\n");
        can_keep("3\n7 8 9\n1 2\n1 3\n", &[0, 1], "2\n7 8\n1 2\n");
        can_keep("3\n7\n8\n9\n2\n5\n6\n", &[1], "3\n7\n8\n9\n1\n6\n");
        can_keep("2\n1\n7\n3\n4 5 6\n", &[1], "1\n3\n4 5 6\n");
        can_keep("2\n1\n7 7\n2\n4 5\n6 6\n", &[1], "1\n2\n4 5\n6 6\n");
    }

    proptest! {
        #![proptest_config(crate::hunt::same_cases_each_time())]

        #[test]
        fn keeping_every_item_changes_nothing(text in "(([0-4]|é|ab|9999999999999999999)[ \n]\n?){0,20}") {
            let layout = Layout::parse(&text);
            for list in lists(&layout) {
                let all: Vec<usize> = (0..list.length).collect();
                prop_assert_eq!(list.select(&layout, &all).render(), layout.render());
                list.select(&layout, &all[list.length / 2..]);
                layout.mapped(&list.amounts(&layout, &all), |_| 0);
            }
        }
    }
}

//! The few lines around a difference, as a diff.

use std::io;

use similar::{Algorithm, DiffTag};

use super::bytes::{self, is_space};
use super::place::Place;
use super::source::Span;
use super::{Comparison, DiffLine, Mode, Side, matching};
use crate::text;

const MOST_LINES: usize = 8;
const WIDTH: usize = 96;
const CONTEXT_LINES: usize = 2;
/// Changed lines shown from each text.
const CHANGED_LINES: usize = 3;
/// Lines searched for the place where the texts agree again.
const LOOKAHEAD_LINES: usize = 12;
/// Lines are read only this far from the difference.
const REACH: u64 = 16 * 1024;

/// Where each text first goes its own way.
pub struct Focus<'a> {
    pub got: Place<'a>,
    pub expected: Place<'a>,
    /// Spell out the line feed of a changed line, to make whitespace before it visible.
    pub show_line_ends: bool,
}

impl<'a> Focus<'a> {
    pub fn new(got: Place<'a>, expected: Place<'a>) -> Self {
        Focus { got, expected, show_line_ends: false }
    }
}

struct Line {
    number: u64,
    /// With the line feed. Of a very long line, only the part within reach.
    bytes: Vec<u8>,
    whole: bool,
    /// The index in `bytes` that must be visible.
    column: usize,
}

pub fn around(comparison: &Comparison, focus: Focus) -> io::Result<Vec<DiffLine>> {
    let show = |side: Side, line: &Line| -> io::Result<DiffLine> {
        let bytes = match comparison.mode {
            Mode::Exact | Mode::Spaced if focus.show_line_ends && side != Side::Both => &line.bytes,
            Mode::Exact | Mode::Spaced => line.bytes.strip_suffix(b"\n").unwrap_or(&line.bytes),
            _ => bytes::trim_end(&line.bytes),
        };
        let text = window(Span::whole(&bytes), line.column.min(bytes.len()) as u64, WIDTH)?;
        Ok(DiffLine { side, number: line.number, text })
    };
    let mut diff = Vec::new();
    let (got, expected) = (lines_before(focus.got)?, lines_before(focus.expected)?);
    for (got, expected) in got.iter().zip(&expected) {
        if !same(comparison, got, expected)? {
            break;
        }
        diff.insert(0, show(Side::Both, got)?);
    }

    let (got, expected) =
        (lines_from(focus.got, comparison.mode)?, lines_from(focus.expected, comparison.mode)?);
    let change = first_change(comparison, &got, &expected)?;
    let limit = if comparison.mode == Mode::Tokens {
        comparable_lines(&got, &expected, &change)
    } else {
        CHANGED_LINES
    };
    for (side, lines) in
        [(Side::Expected, &expected[..change.expected]), (Side::Output, &got[..change.got])]
    {
        for line in lines.iter().take(limit) {
            diff.push(show(side, line)?);
        }
    }
    if change.got.max(change.expected) <= limit {
        for line in got.iter().skip(change.got).take(change.then_equal.min(CONTEXT_LINES)) {
            diff.push(show(Side::Both, line)?);
        }
    }
    diff.truncate(MOST_LINES);
    Ok(diff)
}

/// How many lines of each text are changed, and how many equal lines follow.
#[derive(Default)]
struct Change {
    got: usize,
    expected: usize,
    then_equal: usize,
}

fn first_change(comparison: &Comparison, got: &[Line], expected: &[Line]) -> io::Result<Change> {
    // With a tolerance, sameness is not transitive, so each line is named after the first expected line that it matches.
    let name = |line: &Line, unique: usize| -> io::Result<usize> {
        for (index, candidate) in expected.iter().enumerate() {
            if same(comparison, line, candidate)? {
                return Ok(index);
            }
        }
        Ok(unique)
    };
    let old = expected
        .iter()
        .zip(0..)
        .map(|(line, index)| name(line, index))
        .collect::<io::Result<Vec<_>>>()?;
    let mut new = Vec::new();
    for (index, line) in got.iter().enumerate() {
        let unique = expected.len() + index;
        let name = match expected.get(index) {
            Some(opposite) if same(comparison, line, opposite)? => old[index],
            _ => name(line, unique)?,
        };
        // The first lines hold the difference, even if they look alike.
        new.push(if index == 0 && old.first() == Some(&name) { unique } else { name });
    }
    // Among repeated lines, one wrong line could also be told as an insertion here and a deletion later.
    let agree = old.iter().zip(&new).skip(1).take_while(|(old, new)| old == new).count();
    if agree >= CONTEXT_LINES && (old.len() == new.len() || old.len().min(new.len()) > agree + 1) {
        return Ok(Change { got: 1, expected: 1, then_equal: agree });
    }
    let mut change = Change::default();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            change.then_equal = new.len();
            break;
        }
        (change.expected, change.got) = (old.end, new.end);
    }
    Ok(change)
}

/// Where line breaks are forgiven, later lines can be called changed only while both texts break alike.
fn comparable_lines(got: &[Line], expected: &[Line], change: &Change) -> usize {
    let count = |line: &Line| bytes::tokens(&line.bytes).count();
    let mut pairs = got[..change.got].iter().zip(&expected[..change.expected]).take(CHANGED_LINES);
    pairs
        .position(|(got, expected)| count(got) != count(expected))
        .map_or(CHANGED_LINES, |unlike| unlike.max(1))
}

fn same(comparison: &Comparison, got: &Line, expected: &Line) -> io::Result<bool> {
    Ok(got.whole
        && expected.whole
        && matching::matches(comparison, Span::whole(&got.bytes), Span::whole(&expected.bytes))?)
}

/// The whole lines just above the place's, nearest first.
fn lines_before(place: Place) -> io::Result<Vec<Line>> {
    let start = place.line_start.saturating_sub(REACH);
    let bytes = place.text.take(place.line_start).skip(start).head(REACH as usize)?;
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    if start > 0 {
        lines.next();
    }
    let numbered = lines.rev().zip((1..place.line).rev()).take(CONTEXT_LINES);
    Ok(numbered
        .map(|(bytes, number)| Line { number, bytes: bytes.to_vec(), whole: true, column: 0 })
        .collect())
}

/// The place's line and those after it, without the blank ones that the mode forgives.
fn lines_from(place: Place, mode: Mode) -> io::Result<Vec<Line>> {
    let start = place.line_start.max(place.offset.saturating_sub(REACH));
    let column = (place.offset - start) as usize;
    let bytes = place.text.skip(start).head(column + REACH as usize)?;
    let reaches_end = bytes.len() < column + REACH as usize;
    let forgives_end = !matches!(mode, Mode::Exact | Mode::Spaced);
    let bytes = if forgives_end && reaches_end { bytes::trim_end(&bytes) } else { &bytes };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').zip(place.line..);
    let wanted = lines
        .filter(|(bytes, _)| mode != Mode::Tokens || !bytes.iter().all(|&byte| is_space(byte)));
    let lines = wanted.take(LOOKAHEAD_LINES).map(|(bytes, number)| {
        let first = number == place.line;
        let whole =
            (reaches_end || bytes.ends_with(b"\n")) && (!first || start == place.line_start);
        Line { number, bytes: bytes.to_vec(), whole, column: if first { column } else { 0 } }
    });
    // Nothing is known about a later line that is cut short.
    Ok(lines.filter(|line| line.whole || line.number == place.line).collect())
}

/// Enough bytes to fill `width` columns and tell that there are more.
pub fn bytes_for(width: usize) -> usize {
    4 * width + 4
}

/// About `width` escaped columns of the text that include the byte at `column`, with `…` at each cut.
pub fn window(text: Span, column: u64, width: usize) -> io::Result<String> {
    let start = column.saturating_sub(bytes_for(width) as u64);
    let bytes = text.skip(start).head(2 * bytes_for(width))?;
    let column = ((column - start) as usize).min(bytes.len());
    let columns = |bytes: &[u8]| text::escape(bytes).chars().count();
    if start == 0 && (columns(&bytes[..column]) <= width * 3 / 4 || columns(&bytes) <= width) {
        return Ok(text::clip(&bytes, width));
    }
    let starts_character = |index: usize| bytes.get(index).is_none_or(|byte| byte & 0xc0 != 0x80);
    let mut candidates = column.saturating_sub(width / 2)..column;
    let first = candidates
        .find(|&index| starts_character(index) && columns(&bytes[index..column]) <= width / 2);
    Ok(format!("…{}", text::clip(&bytes[first.unwrap_or(column)..], width)))
}

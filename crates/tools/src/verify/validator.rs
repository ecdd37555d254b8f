//! Whether the validator rejects what it should.
//!
//! A change to a real input proves nothing unless it is certainly wrong, and in free text almost
//! nothing is. So each probe asks for evidence first: from the tests, or from the validator itself.

use std::ops::Range;

use judge_core::error::Result;
use judge_core::finding::Finding;
use judge_core::problem::{Answer, Input, Test};

use super::data::TestInput;
use super::findings::{downgrade_if_imported, error, join_names, warning};
use super::prepared::HashedFile;
use super::seed_input;
use super::seed_input::{BINARY_JUNK, JUNK_WORD, quote, splice};
use super::verifier::Verifier;

/// Inputs that are read to learn the format, and those of them that are changed.
const MAX_SEED_INPUTS: usize = 24;
const MAX_CHANGED_INPUTS: usize = 3;

struct SeedInput<'a> {
    test: &'a Test,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Line {
    First,
    Second,
    Last,
}

impl Line {
    fn range_in(self, bytes: &[u8]) -> Option<Range<usize>> {
        let mut lines = seed_input::lines(bytes);
        match self {
            Self::First => lines.next(),
            Self::Second => lines.nth(1),
            Self::Last => lines.last(),
        }
    }
}

/// A changed input, from an input and one of its lines; or nothing, where it does not apply.
type Change = fn(&[u8], Range<usize>) -> Option<Vec<u8>>;

const SPACING: [(&str, Change); 4] = [
    ("a space at the start of a line", |bytes, line| Some(insert(bytes, line.start, b" "))),
    ("a space at the end of a line", |bytes, line| Some(insert(bytes, line.end, b" "))),
    ("two spaces for one", |bytes, line| {
        Some(insert(bytes, line.start + memchr::memchr(b' ', &bytes[line])?, b" "))
    }),
    ("a Windows line end", |bytes, line| Some(insert(bytes, line.end, b"\r"))),
];
const ENDINGS: [(&str, Change); 2] = [
    ("a blank line at the end", |bytes, _| Some(seed_input::with_line_added(bytes, b""))),
    ("no line break at the end", |bytes, line| Some(bytes[..line.end].to_vec())),
];
const NUMERALS: [(&str, Change); 2] = [
    ("a leading zero", |bytes, line| before_number(bytes, line, b"0")),
    ("a plus sign", |bytes, line| before_number(bytes, line, b"+")),
];

fn insert(bytes: &[u8], at: usize, extra: &[u8]) -> Vec<u8> {
    splice(bytes, at..at, extra)
}

fn before_number(bytes: &[u8], line: Range<usize>, extra: &[u8]) -> Option<Vec<u8>> {
    let starts = seed_input::tokens(&bytes[line.clone()]).map(|token| line.start + token.start);
    Some(insert(bytes, starts.filter(|&start| bytes[start].is_ascii_digit()).last()?, extra))
}

/// A changed input, and whether the validator accepted it.
struct ValidatorProbe<'a> {
    test: &'a Test,
    bytes: Vec<u8>,
    is_valid: bool,
}

impl ValidatorProbe<'_> {
    fn example(&self) -> String {
        format!("{} (made from {})", quote(&self.bytes), self.test.name)
    }
}

struct Prober<'a> {
    verifier: &'a Verifier<'a>,
    seeds: &'a [SeedInput<'a>],
}

pub fn probe(verifier: &Verifier, valid: &[TestInput]) -> Result<Vec<Finding>> {
    let mut seeds = Vec::new();
    for (test, input) in seed_input::sample_by_size(valid, MAX_SEED_INPUTS, |(_, input)| input.size)
    {
        seeds.push(SeedInput { test, bytes: input.read()? });
    }
    verifier.with_probe_time_limit(|verifier| Prober { verifier, seeds: &seeds }.findings())
}

impl<'a> Prober<'a> {
    fn findings(&self) -> Result<Vec<Finding>> {
        let Some(smallest) = self.seeds.first() else { return Ok(Vec::new()) };
        let whole = [Vec::new(), BINARY_JUNK.to_vec()].map(|bytes| (smallest.test, bytes));
        let whole = self.try_all(&whole)?;
        let mut findings = Vec::new();
        if whole[0].is_valid && !smallest.bytes.trim_ascii().is_empty() {
            findings.push(error(
                "validator-accepts-empty",
                "the validator accepts an empty file",
                "make it fail when the input ends early; if an empty input is valid, add one as a test",
            ));
        }
        let is_text = |seed: &SeedInput| str::from_utf8(&seed.bytes).is_ok();
        if whole[1].is_valid && self.seeds.iter().all(is_text) {
            // It accepts anything, so there is no need to go into detail.
            findings.push(error(
                "validator-accepts-junk",
                format!("the validator accepts a file of random bytes: {}", quote(BINARY_JUNK)),
                "make it read the whole input, and exit with 43 on anything that the statement does not allow",
            ));
            return Ok(findings);
        }
        findings.extend(self.check_junk_for_numbers()?);
        let problem = self.verifier.problem();
        findings
            .extend(self.check_trailing_junk()?.map(|found| downgrade_if_imported(problem, found)));
        findings.extend(self.check_strictness()?);
        Ok(findings)
    }

    fn try_all(&self, inputs: &[(&'a Test, Vec<u8>)]) -> Result<Vec<ValidatorProbe<'a>>> {
        self.verifier.run_stage("probing the validator", inputs, |worker, &(test, ref bytes)| {
            let is_valid = self.verifier.is_valid(worker, test, bytes)?;
            Ok(ValidatorProbe { test, bytes: bytes.clone(), is_valid })
        })
    }

    /// Makes the change at each of these lines of a few inputs.
    fn try_change(&self, lines: &[Line], change: Change) -> Result<Vec<ValidatorProbe<'a>>> {
        let mut inputs = Vec::new();
        for SeedInput { test, bytes } in seed_input::sample_evenly(self.seeds, MAX_CHANGED_INPUTS) {
            let mut places: Vec<_> = lines.iter().filter_map(|line| line.range_in(bytes)).collect();
            places.dedup();
            inputs.extend(places.into_iter().filter_map(|at| Some((*test, change(bytes, at)?))));
        }
        self.try_all(&inputs)
    }

    fn first_valid(&self, lines: &[Line], change: Change) -> Result<Option<ValidatorProbe<'a>>> {
        Ok(self.try_change(lines, change)?.into_iter().find(|probe| probe.is_valid))
    }

    /// The lines of which this holds in every input that has them.
    fn lines_where(&self, holds: impl Fn(&[u8]) -> bool) -> Vec<Line> {
        let always = |line: &Line| {
            let mut inputs = self.seeds.iter().map(|seed| &seed.bytes);
            inputs.all(|bytes| line.range_in(bytes).is_none_or(|line| holds(&bytes[line])))
        };
        [Line::First, Line::Second, Line::Last].into_iter().filter(always).collect()
    }

    fn check_junk_for_numbers(&self) -> Result<Option<Finding>> {
        let numeric = self.lines_where(seed_input::is_all_numbers);
        let accepted = self.first_valid(&numeric, |bytes, line| {
            let last = seed_input::tokens(&bytes[..line.end]).last()?;
            Some(splice(bytes, last, JUNK_WORD))
        })?;
        Ok(accepted.map(|probe| {
            error(
                "validator-accepts-junk",
                format!("the validator accepts junk in place of a number\n{}", probe.example()),
                "make it read every value, and check its form and its range",
            )
        }))
    }

    /// A line that is refused as the last one, but let through after it, was never read.
    fn check_trailing_junk(&self) -> Result<Option<Finding>> {
        let added = self.try_change(&[Line::Last], |bytes, _| {
            Some(seed_input::with_line_added(bytes, JUNK_WORD))
        })?;
        let Some(probe) = added.first().filter(|_| added.iter().all(|probe| probe.is_valid)) else {
            return Ok(None);
        };
        let as_last: Change = |bytes, line| Some(splice(bytes, line, JUNK_WORD));
        Ok(self.first_valid(&[Line::Last], as_last)?.is_none().then(|| {
            error(
                "validator-accepts-junk",
                format!(
                    "the validator accepts junk after the end of the input\n{}",
                    probe.example()
                ),
                "make it check that nothing follows the last line",
            )
        }))
    }

    /// The lines that are not free text: they hold numbers, or the validator allows no extra word.
    fn structured_lines(&self) -> Result<Vec<Line>> {
        let one_more_word: Change = |bytes, line| {
            let last = seed_input::tokens(&bytes[..line.end]).last()?;
            Some(insert(bytes, last.end, &[b" ", &bytes[last]].concat()))
        };
        let numeric = self.lines_where(seed_input::is_all_numbers);
        let mut structured = Vec::new();
        for line in self.lines_where(|text| !text.starts_with(b" ")) {
            if numeric.contains(&line) || self.first_valid(&[line], one_more_word)?.is_none() {
                structured.push(line);
            }
        }
        Ok(structured)
    }

    fn check_strictness(&self) -> Result<Option<Finding>> {
        let structured = self.structured_lines()?;
        let last = Vec::from_iter(structured.iter().copied().filter(|line| *line == Line::Last));
        // Where the tests have leading zeros or signs, those are strings of digits or part of the
        // format.
        let plain = self.lines_where(|text| {
            let is_plain =
                |token: Range<usize>| !matches!(text[token], [b'0', b'0'..=b'9', ..] | [b'+', ..]);
            seed_input::is_all_numbers(text) && seed_input::tokens(text).all(is_plain)
        });
        let mut accepted = Vec::new();
        for (changes, lines) in [(&SPACING[..], structured), (&ENDINGS, last), (&NUMERALS, plain)] {
            for &(what, change) in changes {
                accepted.extend(self.first_valid(&lines, change)?.map(|probe| (what, probe)));
            }
        }
        let examples =
            accepted.iter().map(|(what, probe)| format!("\n{what}: {}", probe.example()));
        Ok((!accepted.is_empty()).then(|| {
            warning(
                "lax-validator",
                format!("the validator is lax about the format; it accepts{}", String::from_iter(examples)),
                "make it read byte by byte: such input breaks solutions in some languages and not in others",
            )
        }))
    }
}

/// An input in a folder with a group's name must be invalid in that group; any other, in all
/// groups.
pub fn check_invalid_inputs(verifier: &Verifier) -> Result<Vec<Finding>> {
    let problem = verifier.problem();
    let mut groups = Vec::from_iter(problem.tests.iter().map(|test| test.group));
    groups.dedup();
    let name = |&group: &usize| problem.groups[group].name.as_str();
    let findings = verifier.run_stage("validating", &problem.invalid_inputs, |worker, path| {
        let input = HashedFile::new(&verifier.engine.cache, path.clone())?;
        let is_own = |group: &&usize| path.parent().is_some_and(|up| up.ends_with(name(group)));
        let own = groups.iter().find(is_own).map(std::slice::from_ref);
        let mut accepting = Vec::new();
        for group in own.unwrap_or(&groups) {
            let test =
                Test::extra(String::new(), *group, Input::File(path.clone()), Answer::Unneeded);
            if verifier.validate(worker, &test, &input)?.rejection.is_none() {
                accepting.push(name(group));
            }
        }
        let place = if accepting.len() < groups.len() {
            format!(" in {}", join_names(accepting.iter().copied()))
        } else {
            String::new()
        };
        Ok((!accepting.is_empty()).then(|| {
            error(
                "invalid-input-accepted",
                format!("the validator accepts {}{place}", problem.display_path(path)),
                "make it check the rule that this input breaks",
            )
        }))
    })?;
    Ok(findings.into_iter().flatten().collect())
}

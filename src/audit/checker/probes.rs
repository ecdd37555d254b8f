//! Feeding the checker damaged copies of right outputs.
//!
//! A crash is always a fault. Acceptance is one only where the damaged output cannot be right:
//! a problem may allow an empty list, a shorter list, or any text.

use super::Witnesses;
use super::evidence::{self, Shape};
use crate::audit::auditor::{Auditor, Case, Opinion};
use crate::audit::specimen::{self, BINARY_JUNK, HUGE_NUMBER, JUNK_WORD, quoted, splice};
use crate::audit::{Finding, Severity, error, listed, warning, without_help};
use crate::error::Result;
use crate::verdict::Verdict;

pub const CRASH_REMEDY: &str = "make it reject whatever it cannot read, and check each value's range before using it; a crash is a judge error, not a wrong answer";
/// From this many answers on, a pattern in their lengths is no coincidence.
const CONVINCING: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Damage {
    Emptied,
    FirstValueCut,
    LastValueCut,
    /// The last number loses its last digit, and is then raised by `plus`.
    LastDigitCut {
        plus: u128,
    },
    CutInHalf,
    JunkText,
    JunkBytes,
    JunkAtEnd,
    JunkAdded,
    NotANumber,
    /// The first or last number is replaced.
    Number {
        is_last: bool,
        with: &'static [u8],
    },
}

impl Damage {
    fn all() -> Vec<Self> {
        use Damage::*;
        let numbers = [HUGE_NUMBER, b"2000000000", b"-1", b"0"]
            .into_iter()
            .flat_map(|with| [false, true].map(|is_last| Number { is_last, with }));
        [Emptied, FirstValueCut, LastValueCut, CutInHalf]
            .into_iter()
            .chain([JunkText, JunkBytes, JunkAtEnd, JunkAdded, NotANumber])
            .chain([0, 1].map(|plus| LastDigitCut { plus }))
            .chain(numbers)
            .collect()
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Emptied => "empty output",
            Self::FirstValueCut
            | Self::LastValueCut
            | Self::LastDigitCut { .. }
            | Self::CutInHalf => "truncated output",
            Self::JunkText | Self::JunkAtEnd | Self::JunkAdded | Self::NotANumber => "junk",
            Self::JunkBytes => "bytes that are no text",
            Self::Number { .. } => "a number out of range",
        }
    }

    /// Those that only look for crashes need few tests.
    fn tests(self) -> usize {
        if matches!(self, Self::Number { .. } | Self::CutInHalf) { 2 } else { usize::MAX }
    }

    fn apply(self, output: &[u8]) -> Option<Vec<u8>> {
        let last = specimen::tokens(output).last();
        let mut numbers =
            specimen::tokens(output).filter(|at| specimen::number(&output[at.clone()]).is_some());
        Some(match self {
            Self::Emptied => last.map(|_| Vec::new())?,
            Self::FirstValueCut => output[specimen::tokens(output).nth(1)?.start..].to_vec(),
            Self::LastValueCut => {
                let kept = output[..last?.start].trim_ascii_end();
                (!kept.is_empty()).then(|| [kept, b"\n"].concat())?
            }
            Self::LastDigitCut { plus } => {
                let whole: u128 = str::from_utf8(&output[last.clone()?]).ok()?.parse().ok()?;
                // A single digit, or a tenth, is too often another right answer.
                let cut =
                    (whole >= 100 && !whole.is_multiple_of(10)).then_some(whole / 10 + plus)?;
                splice(output, last?, cut.to_string().as_bytes())
            }
            Self::CutInHalf => output[..last?.end / 2].to_vec(),
            Self::JunkText => [JUNK_WORD, b"\n"].concat(),
            Self::JunkBytes => BINARY_JUNK.to_vec(),
            Self::JunkAtEnd => splice(output, last?, JUNK_WORD),
            Self::JunkAdded => last.map(|_| specimen::with_line_added(output, JUNK_WORD))?,
            Self::NotANumber => {
                splice(output, numbers.last().filter(|at| Some(at) == last.as_ref())?, b"nan")
            }
            Self::Number { is_last, with } => {
                splice(output, if is_last { numbers.last() } else { numbers.next() }?, with)
            }
        })
    }
}

/// A right output.
struct Specimen<'a> {
    case: &'a Case<'a>,
    output: Vec<u8>,
    credit: f64,
    shape: Shape,
}

struct Tried<'a> {
    damage: Damage,
    specimen: &'a Specimen<'a>,
    output: Vec<u8>,
    opinion: Opinion,
}

impl Tried<'_> {
    /// Fewer points for a damaged output may be just what the problem promises.
    fn is_accepted(&self) -> bool {
        self.opinion.credit >= self.specimen.credit
    }

    fn example(&self) -> String {
        let Specimen { case, output, .. } = self.specimen;
        format!(
            "on {}: {}, where {} is right",
            case.test.name,
            quoted(&self.output),
            quoted(output)
        )
    }
}

struct Results<'a> {
    specimens: &'a [Specimen<'a>],
    tried: Vec<Tried<'a>>,
    witnesses: &'a Witnesses<'a>,
}

pub fn findings(
    auditor: &Auditor,
    outputs: Vec<(&Case, Vec<u8>)>,
    witnesses: &Witnesses,
) -> Result<Vec<Finding>> {
    // The undamaged output goes first, to see that the checker is quick enough to be probed.
    let specimens = auditor.stage("probing the checker", &outputs, |worker, (case, output)| {
        let credit = auditor.check(worker, case, output).credit;
        Ok(Specimen { case, output: output.clone(), credit, shape: Shape::of(case, output)? })
    })?;
    let specimens = Vec::from_iter(specimens.into_iter().filter(|specimen| specimen.credit > 0.0));
    let tried = auditor.stage("probing the checker", &Damage::all(), |worker, &damage| {
        let mut tried = Vec::new();
        let damaged =
            specimens.iter().filter_map(|whole| Some((whole, damage.apply(&whole.output)?)));
        for &(specimen, ref output) in specimen::spread(&Vec::from_iter(damaged), damage.tests()) {
            let opinion = auditor.check(worker, specimen.case, output);
            let has_crashed = opinion.verdict == Verdict::Je;
            tried.push(Tried { damage, specimen, output: output.clone(), opinion });
            if has_crashed {
                break;
            }
        }
        Ok(tried)
    })?;
    let results =
        Results { specimens: &specimens, tried: tried.into_iter().flatten().collect(), witnesses };
    let found = [
        results.crashes(),
        results.empty()?,
        results.truncated()?.or_else(|| results.truncated_number()),
        results.junk(),
        results.trailing_junk(),
    ];
    Ok(found.into_iter().flatten().collect())
}

impl<'a> Results<'a> {
    fn with(&self, damage: Damage) -> impl Iterator<Item = &Tried<'a>> {
        self.tried.iter().filter(move |tried| tried.damage == damage)
    }

    fn accepted(&self, damage: Damage) -> impl Iterator<Item = &Tried<'a>> {
        self.with(damage).filter(|tried| tried.is_accepted())
    }

    fn always_accepts(&self, damage: Damage) -> bool {
        self.with(damage).all(Tried::is_accepted)
    }

    fn accepts_on(&self, damage: Damage, specimen: &Specimen) -> bool {
        self.accepted(damage).any(|tried| std::ptr::eq(tried.specimen, specimen))
    }

    fn is_length_dictated(&self, damage: Damage) -> bool {
        let shapes = Vec::from_iter(self.with(damage).map(|tried| &tried.specimen.shape));
        (shapes.len() >= CONVINCING || self.always_accepts(damage))
            && evidence::is_length_dictated(&shapes)
    }

    /// The first of these, unless an accepted solution shows that so short an output can be right.
    fn unless_witnessed<'t>(&self, suspects: Vec<&'t Tried<'a>>) -> Result<Option<&'t Tried<'a>>> {
        let length = |output: &Vec<u8>| specimen::tokens(output).count();
        let witnessed =
            self.witnesses.auditor.stage("probing the checker", &suspects, |worker, tried| {
                let outputs = self.witnesses.outputs(worker, tried.specimen.case)?;
                Ok(outputs.iter().any(|output| length(output) <= length(&tried.output)))
            })?;
        Ok(suspects.first().copied().filter(|_| !witnessed.contains(&true)))
    }

    fn crashes(&self) -> Option<Finding> {
        let crashes =
            Vec::from_iter(self.tried.iter().filter(|tried| tried.opinion.verdict == Verdict::Je));
        let mut kinds = Vec::new();
        for kind in crashes.iter().map(|tried| tried.damage.in_words()) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        let first = crashes.first()?;
        let said = without_help(&first.opinion.message);
        let what = format!("the checker fails on {}\n{}\n{said}", listed(kinds), first.example());
        Some(error("checker-crashes", what, CRASH_REMEDY))
    }

    fn empty(&self) -> Result<Option<Finding>> {
        let is_ever_right = self.specimens.iter().any(|right| right.output.trim_ascii().is_empty());
        let is_wrong = |tried: &&Tried| {
            // A failed read leaves a zero behind.
            let is_zero = specimen::number(tried.specimen.output.trim_ascii()) == Some(0.0);
            self.always_accepts(Damage::Emptied)
                || !is_ever_right && (is_zero || self.is_length_dictated(Damage::Emptied))
        };
        let proof =
            self.unless_witnessed(self.accepted(Damage::Emptied).filter(is_wrong).collect())?;
        Ok(proof.map(|tried| {
            error(
                "checker-accepts-empty",
                format!("the checker accepts empty output\n{}", tried.example()),
                "make it reject output that ends early; if nothing is a right output there, add an accepted solution that prints nothing",
            )
        }))
    }

    fn truncated(&self) -> Result<Option<Finding>> {
        let ignores_the_end = self
            .with(Damage::LastValueCut)
            .all(|cut| cut.is_accepted() && self.accepts_on(Damage::JunkAtEnd, cut.specimen));
        // Where the length is free and the end is checked, a shorter output is most likely right.
        if !ignores_the_end && !self.is_length_dictated(Damage::LastValueCut) {
            return Ok(None);
        }
        // The problem may ask for any part of a list, of which the jury prints the whole.
        let may_be_right = !ignores_the_end && self.always_accepts(Damage::FirstValueCut);
        let severity = if may_be_right { Severity::Warning } else { Severity::Error };
        // Where any text will do, so will a shorter one.
        let is_picky = |tried: &&Tried| !self.accepts_on(Damage::JunkText, tried.specimen);
        let proof =
            self.unless_witnessed(self.accepted(Damage::LastValueCut).filter(is_picky).collect())?;
        Ok(proof.map(|tried| {
            let finding = error(
                "checker-accepts-truncated",
                format!("the checker accepts output without its last value\n{}", tried.example()),
                "make it read and check every value; if a shorter output is right, add an accepted solution that prints one",
            );
            Finding { severity, ..finding }
        }))
    }

    /// A shorter number may be in range, but then so is its neighbour.
    fn truncated_number(&self) -> Option<Finding> {
        let [cut, neighbour] = [0, 1].map(|plus| Damage::LastDigitCut { plus });
        let is_prefix_test = self.always_accepts(cut) && self.accepted(neighbour).next().is_none();
        let tried = self.accepted(cut).nth(1).filter(|_| is_prefix_test)?;
        Some(error(
            "checker-accepts-truncated",
            format!("the checker accepts a number without its last digit\n{}", tried.example()),
            "make it compare whole values, and not only as far as the output goes",
        ))
    }

    fn junk(&self) -> Option<Finding> {
        let first_word = |right: &'a Specimen| {
            specimen::tokens(&right.output).next().map(|at| &right.output[at])
        };
        let is_numeric = self.specimens.iter().all(|right| specimen::is_all_numbers(&right.output))
            && self.specimens.iter().any(|right| first_word(right).is_some());
        // Such as NO, which a checker may take anything but YES for.
        let is_keyword = |own: &'a Specimen| {
            !self.always_accepts(Damage::JunkText)
                && self
                    .specimens
                    .iter()
                    .filter(|other| first_word(other) == first_word(own))
                    .count()
                    > 1
        };
        let text =
            self.accepted(Damage::JunkText).find(|tried| is_numeric || is_keyword(tried.specimen));
        let nan = self
            .accepted(Damage::NotANumber)
            .find(|tried| is_numeric && !self.accepts_on(Damage::JunkAtEnd, tried.specimen));
        let tried = text.or(self.accepted(Damage::JunkBytes).next()).or(nan)?;
        let remedy = match tried.damage {
            Damage::NotANumber => {
                "every comparison with nan is false: accept if the error is small, rather than reject if it is large"
            }
            _ => "make it reject whatever it cannot read",
        };
        Some(error(
            "checker-accepts-junk",
            format!("the checker accepts junk\n{}", tried.example()),
            remedy,
        ))
    }

    /// Junk that is refused as the last value, but let through after it, was never read.
    fn trailing_junk(&self) -> Option<Finding> {
        let is_unread = self.always_accepts(Damage::JunkAdded)
            && self.accepted(Damage::JunkAtEnd).next().is_none();
        let tried = self.accepted(Damage::JunkAdded).next().filter(|_| is_unread)?;
        Some(warning(
            "lax-checker",
            format!("the checker ignores whatever follows a right output\n{}", tried.example()),
            "make it check that nothing but blanks is left",
        ))
    }
}

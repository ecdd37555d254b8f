//! Audits as one page that needs no other file.

use askama::Template;

use super::Outcome;
use super::matrix::Matrix;
use super::plot::Plot;
use crate::error::{Error, Result};
use crate::report::finding::{Finding, Severity};
use crate::sandbox::Tier;

#[derive(Template)]
#[template(path = "verify/index.html")]
struct Page<'a> {
    sections: Vec<Section<'a>>,
}

#[derive(Default)]
struct Section<'a> {
    name: &'a str,
    facts: String,
    /// A class of the style sheet.
    state: &'static str,
    summary: String,
    cards: Vec<Card<'a>>,
    notes: Vec<String>,
    margins: Vec<String>,
    solutions: Option<(Matrix<'a>, Plot<'a>)>,
}

struct Card<'a> {
    severity: &'static str,
    code: &'a str,
    title: &'a str,
    detail: &'a str,
    remedy: &'a str,
}

fn class(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

impl<'a> From<&'a Finding> for Card<'a> {
    fn from(finding: &'a Finding) -> Self {
        let (what, remedy) =
            finding.message.rsplit_once("\nhelp: ").unwrap_or((&finding.message, ""));
        let (title, detail) = what.split_once('\n').unwrap_or((what, ""));
        Self { severity: class(finding.severity), code: finding.code, title, detail, remedy }
    }
}

impl<'a> From<&'a Error> for Card<'a> {
    fn from(error: &'a Error) -> Self {
        let [detail, remedy] =
            [&error.detail, &error.remedy].map(|text| text.as_deref().unwrap_or_default());
        Self { severity: "error", code: "", title: &error.message, detail, remedy }
    }
}

impl<'a> Section<'a> {
    fn new(outcome: &'a Outcome, tier: Tier) -> Self {
        let (problem, audit) = match &outcome.result {
            Ok(audited) => audited,
            Err(error) => {
                let (summary, cards) = ("not verified".into(), vec![error.into()]);
                return Self {
                    name: &outcome.named,
                    state: "error",
                    summary,
                    cards,
                    ..Self::default()
                };
            }
        };
        let (worst, summary) = super::summary(audit);
        Self {
            name: &problem.name,
            facts: super::facts(problem, tier),
            state: worst.map_or("sound", class),
            summary,
            cards: audit.findings.iter().map(Card::from).collect(),
            notes: audit.notices.iter().cloned().chain(super::reuse(audit)).collect(),
            margins: super::margins(audit),
            solutions: (!audit.solutions.is_empty())
                .then(|| (Matrix::new(problem, audit), Plot::new(audit, problem.limits.time))),
        }
    }
}

pub fn html(outcomes: &[Outcome], tier: Tier) -> Result<String> {
    let page =
        Page { sections: outcomes.iter().map(|outcome| Section::new(outcome, tier)).collect() };
    page.render().map_err(|cause| Error::machine(format!("cannot make the report: {cause}")))
}

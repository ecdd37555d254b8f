//! What `contest.toml` says of how a contest is shown, which changes no result. A stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::balloon::{self, Balloon};
use super::records::Contest;
use crate::error::{Error, Result};
use crate::text;

const LONGEST_LABEL: usize = 10;
const LONGEST_COLOUR: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presentation {
    pub formal_name: Option<String>,
    /// One for each problem.
    pub markings: Vec<Marking>,
    /// By id.
    pub organizations: BTreeMap<String, Organization>,
    pub groups: BTreeMap<String, Group>,
    /// How many ranks get gold, silver and bronze.
    pub medals: Option<[u16; 3]>,
}

/// What is absent goes by the problem's place in the list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marking {
    pub label: Option<String>,
    pub color: Option<String>,
    pub rgb: Option<String>,
}

/// Its keys are CLICS's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Organization {
    pub name: String,
    pub formal_name: Option<String>,
    pub country: Option<Country>,
    pub icpc_id: Option<String>,
}

/// Its keys are CLICS's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub icpc_id: Option<String>,
}

/// A code of ISO 3166-1 alpha-3.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Country(String);

impl TryFrom<String> for Country {
    type Error = &'static str;

    fn try_from(code: String) -> std::result::Result<Self, Self::Error> {
        let is_code = code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_alphabetic());
        let refusal = "invalid value, expected a country's three letters, such as \"NLD\",";
        is_code.then(|| Self(code.to_ascii_uppercase())).ok_or(refusal)
    }
}

impl Marking {
    /// The error has no place yet.
    pub fn check(&self) -> Result<()> {
        let fits = |typed: &Option<String>, most: usize| {
            typed.as_ref().is_none_or(|typed| {
                !typed.is_empty() && text::clip(typed.trim().as_bytes(), most) == *typed
            })
        };
        let (message, remedy) = if !fits(&self.label, LONGEST_LABEL) {
            ("this cannot be a label", format!("give from 1 to {LONGEST_LABEL} visible characters"))
        } else if !fits(&self.color, LONGEST_COLOUR) {
            ("this cannot name a colour", format!("give from 1 to {LONGEST_COLOUR} characters"))
        } else if self.rgb.as_ref().is_some_and(|rgb| balloon::channels(rgb).is_none()) {
            ("`rgb` is not a colour", "write one such as \"#f00\" or \"#ff8800\"".into())
        } else {
            return Ok(());
        };
        Err(Error::input(message).remedy(remedy))
    }

    /// Of the problem with this number.
    pub fn label(&self, problem: usize) -> String {
        self.label.clone().unwrap_or_else(|| usual_label(problem))
    }
}

/// A, B, ... Z, AA, AB, ...
pub fn usual_label(index: usize) -> String {
    let before = if index < 26 { String::new() } else { usual_label(index / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (index % 26) as u8))
}

impl Contest {
    /// With the labels and colours that its presentation gives, so that a reloaded problem keeps them.
    pub(super) fn marked(mut self) -> Self {
        for (index, problem) in self.problems.iter_mut().enumerate() {
            let marking = self.presentation.markings.get(index).cloned().unwrap_or_default();
            problem.label = marking.label(index);
            problem.balloon = Balloon::new(index, marking.color.as_deref(), marking.rgb.as_deref());
        }
        self
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels_go_on_after_z() {
        assert_eq!([0, 25, 26, 52].map(super::usual_label), ["A", "Z", "AA", "BA"]);
    }
}

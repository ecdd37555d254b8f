//! Something wrong, or suspect, in a problem.

use serde::Serialize;

use super::style::{self, paint};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    /// Safe to print. Its first line stands alone.
    pub message: String,
}

impl Finding {
    pub fn show(&self) -> String {
        let label = match self.severity {
            Severity::Error => paint(style::BAD.bold(), "error:"),
            Severity::Warning => paint(style::WARY.bold(), "warning:"),
        };
        let (first, rest) = self.message.split_once('\n').unwrap_or((&self.message, ""));
        format!("{label} {first}\n{}", style::indent(rest, 2))
    }
}

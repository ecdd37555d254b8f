//! A finding on a terminal.

use super::style::{self, paint};
pub use crate::finding::{Finding, Severity};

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

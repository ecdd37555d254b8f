//! The few colours and layouts that all terminal views share. Colour is never the only signal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::error::Error;
use crate::verdict::Verdict;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARY: Style = AnsiColor::Yellow.on_default();
pub const HELP: Style = AnsiColor::Cyan.on_default();

/// Styles are stripped on the way out unless it goes to a terminal that wants them.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD.bold(),
        Verdict::Je => WARY.bold(),
        _ => BAD.bold(),
    }
}

/// Each line indented, and ended by a newline.
pub fn indent(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{:spaces$}{line}", "").trim_end().to_owned() + "\n").collect()
}

pub fn error(error: &Error) -> String {
    let mut shown = format!("{} {}\n", paint(BAD.bold(), "error:"), error.message);
    shown += &indent(error.detail.as_deref().unwrap_or_default(), 2);
    if let Some(remedy) = &error.remedy {
        shown += &format!("{} {remedy}\n", paint(HELP.bold(), "help:"));
    }
    shown
}

pub fn warning(message: &str) -> String {
    format!("{} {message}\n", paint(WARY.bold(), "warning:"))
}

//! The report of `judge doctor`: which sandbox tiers and languages work on this machine, and how steady its times are.

use std::fmt::Write;

use judge_engine::grade::TIME_MARGIN_PERCENT;
use judge_engine::program::Spread;
use judge_sandbox::Tier;
use serde::Serialize;

use super::style;
use super::style::{BOLD, DIM, indent, paint};

#[derive(Serialize)]
pub struct DoctorReport {
    pub schema: u32,
    /// The tier that would be used.
    pub sandbox: Option<Tier>,
    pub tiers: Vec<Check>,
    /// What a program can still reach under that tier on this kernel.
    pub open: Vec<&'static str>,
    pub machine: Vec<Check>,
    /// `None` if no sandbox works.
    pub timing: Option<Timing>,
    pub languages: Vec<Check>,
}

#[derive(Serialize)]
pub struct Timing {
    #[serde(flatten)]
    pub check: Check,
    /// `None` if it could not be measured.
    pub spread: Option<Spread>,
}

impl Timing {
    /// Past the judge's margin, a solution that can pass may be stopped and get no second run.
    pub fn new(spread: Spread, workers: usize) -> Self {
        let Spread { idle_percent, busy_percent, .. } = spread;
        let remedy = if idle_percent > TIME_MARGIN_PERCENT || workers == 1 {
            "stop other programs, or judge on a machine whose cores are its own, with turbo boost off"
        } else {
            "use fewer workers: find how many with `judge doctor -j N`, and give that to `serve --local-workers`"
        };
        let is_wide = idle_percent.max(busy_percent) > TIME_MARGIN_PERCENT;
        let message = format!(
            "the same work takes up to {idle_percent}% longer when idle, and {busy_percent}% with {} busy\n{}",
            judge_core::text::count(workers, "worker"),
            match is_wide {
                true => format!(
                    "too wide for a contest: over {TIME_MARGIN_PERCENT}%, a solution near the time limit passes or fails by chance"
                ),
                false => format!("up to {TIME_MARGIN_PERCENT}% is fit for a contest"),
            }
        );
        let status = if is_wide { Status::Warning } else { Status::Ok };
        let remedy = is_wide.then(|| remedy.into());
        Self { check: Check { id: "spread".into(), status, message, remedy }, spread: Some(spread) }
    }
}

#[derive(Serialize)]
pub struct Check {
    pub id: String,
    pub status: Status,
    pub message: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Absent, and the judge does without it.
    Missing,
    /// It works, but not well enough for a contest.
    Warning,
    Broken,
}

impl DoctorReport {
    pub fn is_healthy(&self) -> bool {
        self.sandbox.is_some()
            && self
                .machine
                .iter()
                .chain(&self.languages)
                .all(|check| check.status != Status::Broken)
    }

    pub fn render(&self) -> String {
        let mut out = section("Sandbox", &self.tiers);
        for gap in &self.open {
            _ = writeln!(out, "  {} {gap}", paint(style::WARN, "open:"));
        }
        out += &format!("\n{}", section("Machine", &self.machine));
        if let Some(timing) = &self.timing {
            out += &format!("\n{}", section("Timing", std::slice::from_ref(&timing.check)));
        }
        if !self.languages.is_empty() {
            out += &format!("\n{}", section("Languages", &self.languages));
        }
        out
    }
}

fn section(title: &str, checks: &[Check]) -> String {
    let width = checks.iter().map(|check| check.id.len()).max().unwrap_or(0).max(10);
    let mut out = format!("{}\n", paint(BOLD, title));
    for check in checks {
        let status = match check.status {
            Status::Ok => paint(style::GOOD, "ok     "),
            Status::Missing => paint(DIM, "missing"),
            Status::Warning => paint(style::WARN, "warning"),
            Status::Broken => paint(style::BAD.bold(), "broken "),
        };
        let (first, rest) = check.message.split_once('\n').unwrap_or((&check.message, ""));
        _ = write!(out, "  {status} {:width$}  {first}\n{}", check.id, indent(rest, width + 12));
        if let Some(remedy) = &check.remedy {
            out += &indent(&format!("{} {remedy}", paint(style::HELP, "help:")), width + 12);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use judge_engine::program::RunTimes;

    use super::*;

    /// A machine whose fastest run takes 100 ms.
    fn report(idle_ms: f64, busy_ms: f64, workers: usize) -> DoctorReport {
        let [idle, busy] = [idle_ms, busy_ms].map(|slow| RunTimes::new(vec![100.0, slow]));
        DoctorReport {
            schema: 1,
            sandbox: Some(Tier::Landlock),
            tiers: Vec::new(),
            open: Vec::new(),
            machine: Vec::new(),
            timing: Some(Timing::new(Spread::new(idle, busy), workers)),
            languages: Vec::new(),
        }
    }

    #[test]
    fn a_spread_within_the_margin_is_only_reported() {
        let text = report(103.0, 125.0, 4).render();
        assert!(text.contains("up to 3% longer when idle, and 25% with 4 workers busy"), "{text}");
        assert!(!text.contains("warning") && !text.contains("help:"), "{text}");
    }

    #[test]
    fn a_wider_one_is_a_warning_with_the_remedy_for_its_cause() {
        for (report, remedy) in [
            (report(103.0, 126.0, 4), "use fewer workers"),
            (report(126.0, 103.0, 4), "stop other programs"),
            (report(103.0, 126.0, 1), "stop other programs"),
        ] {
            let text = report.render();
            assert!(text.contains("warning") && text.contains(remedy), "{text}");
            assert!(report.is_healthy());
        }
    }
}

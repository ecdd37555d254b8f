//! A judgement's runs. A contest has millions, so they become JSON only when sent, and by no `Value`.

use std::sync::Arc;

use judge_core::verdict::Verdict;
use serde::Serialize;

use crate::clock::Millis;
use crate::records::RunSummary;

#[derive(Hash)]
pub(super) struct Runs {
    pub judgement_id: String,
    pub time: String,
    pub contest_time: String,
    pub runs: Arc<[RunSummary]>,
    pub has_times: bool,
}

#[derive(Serialize)]
pub(super) struct Run<'a> {
    contest_time: &'a str,
    pub id: String,
    judgement_id: &'a str,
    judgement_type_id: Verdict,
    ordinal: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_time: Option<f64>,
    time: &'a str,
}

impl Runs {
    pub fn objects(&self) -> impl Iterator<Item = Run<'_>> {
        self.runs.iter().map(|run| Run {
            contest_time: &self.contest_time,
            id: [&self.judgement_id, ".", &run.ordinal.to_string()].concat(),
            judgement_id: &self.judgement_id,
            judgement_type_id: run.verdict,
            ordinal: run.ordinal,
            run_time: self.has_times.then(|| seconds(run.cpu_ms.into())),
            time: &self.time,
        })
    }
}

pub(super) fn seconds(duration: Millis) -> f64 {
    duration as f64 / 1000.0
}

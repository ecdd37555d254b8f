//! How a contest is scored. See `docs/scoring.md`. These types are stored as JSON.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScoringMode {
    /// Teams are ranked by problems solved, then by penalty time.
    #[default]
    Icpc,
    /// Teams are ranked by points, with the best score on each subtask.
    Ioi,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct ScoringRules {
    pub scoring: ScoringMode,
    /// Penalty minutes for each rejected submission before a problem is solved.
    pub penalty: i64,
    /// Under IOI rules, the lowest total wins. It follows from the problems, so it is not stored.
    #[serde(skip)]
    pub lower_is_better: bool,
}

impl Default for ScoringRules {
    fn default() -> Self {
        Self { scoring: ScoringMode::Icpc, penalty: 20, lower_is_better: false }
    }
}

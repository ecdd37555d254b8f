//! Grading submissions: building them, running the tests that can change the result, and scoring.

mod batch;
mod channel;
mod check;
mod communication;
mod finalize;
mod hints;
mod interactive;
mod job;
mod judgement;
mod opened_files;
mod output_buffer;
mod output_only;
mod own_input;
mod passes;
mod plan;
mod play;
mod process;
mod result;
mod reuse;
mod rules;
mod run_twice;
mod schedule;
mod score;
mod solutions;
mod submissions;
mod test_queue;
mod test_run;
mod time_limit;
mod transcript;
mod two_steps;

pub use check::check_output;
pub use finalize::finalize_problem;
pub use job::GradeOptions;
pub use judgement::Judgement;
pub use own_input::{OWN_INPUT, require_own_input, run_on_input};
pub use passes::{run_test, run_test_with_excerpts};
pub use play::{Player, play, require_playable};
pub use result::{GroupResult, KeptOutput, TestResult};
pub use rules::{TIME_MARGIN_PERCENT, test_score};
pub use solutions::{skip_reason, solution_source, unmet_expectation};
pub use submissions::{grade, grade_on_worker};
pub use transcript::{Speaker, Transcript, TranscriptLine};

pub use crate::result_cache::Reuse;

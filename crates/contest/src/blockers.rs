//! What keeps a contest's results from being final.

use judge_core::text;

use crate::clock::{Millis, Phase};
use crate::records::Submission;
use crate::state::ContestState;

impl ContestState {
    /// The reasons why the results cannot be made final yet, such as "2 judge errors".
    pub fn finalize_blockers(&self, now: Millis) -> Vec<String> {
        let questions = Some(self.unanswered_questions().count()).filter(|&count| count > 0);
        let mut blockers = self.result_blockers(now);
        blockers.extend(questions.map(|count| text::count(count, "unanswered question")));
        blockers
    }

    /// Why the standings may still change.
    pub fn result_blockers(&self, now: Millis) -> Vec<String> {
        let mut blockers = Vec::new();
        let clock = &self.contest.clock;
        if clock.phase(now) != Phase::Ended {
            let is_overtime = clock.end().is_some_and(|end| end <= now);
            let reason =
                if is_overtime { "a team has extra time" } else { "the contest is not over" };
            blockers.push(reason.into());
        }
        let is_scored = |submission: &&Submission| self.is_scored(submission);
        let unjudged = self.queued.iter().filter_map(|&id| self.submission_of_judging(id));
        let counts = [
            (unjudged.filter(is_scored).count(), "unjudged submission"),
            (self.judge_errors().filter(is_scored).count(), "judge error"),
            (self.stale_submissions().filter(is_scored).count(), "stale verdict"),
            (self.rejudges.keys().filter(|&&id| self.is_rejudge_open(id)).count(), "open rejudge"),
        ];
        for (count, noun) in counts {
            if count > 0 {
                blockers.push(text::count(count, noun));
            }
        }
        blockers
    }
}

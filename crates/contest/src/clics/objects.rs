//! The CLICS objects that one viewer may see. The API, the event feed and the export all use these.

use std::collections::HashSet;

use judge_core::units::Score;
use judge_core::verdict::Verdict;
use serde::Serialize;
use serde_json::{Value, json};

use super::runs::{Runs, seconds};
use super::{Endpoint, FILES_ZIP_NAME, ZIP_MIME_TYPE};
use crate::clock::{Millis, Phase, format_abstime, format_reltime};
use crate::feedback::Feedback;
use crate::id::unique_id_from_name;
use crate::records::{Account, Clarification, ContestLanguage, Role, Submission, SubmissionKind};
use crate::visibility::ContestView;

const VERDICTS: [(Verdict, &str); 8] = [
    (Verdict::Ac, "Accepted"),
    (Verdict::Wa, "Wrong Answer"),
    (Verdict::Tle, "Time Limit Exceeded"),
    (Verdict::Mle, "Memory Limit Exceeded"),
    (Verdict::Ole, "Output Limit Exceeded"),
    (Verdict::Rte, "Run-Time Error"),
    (Verdict::Ce, "Compile Error"),
    (Verdict::Je, "Judging Error"),
];

#[derive(Clone, Copy)]
pub struct ClicsObjects<'a> {
    pub view: ContestView<'a>,
}

/// Adds a property only if it has a value, because the schemas allow null only for some properties.
pub(super) fn set_if_some(object: &mut Value, property: &str, value: Option<impl Serialize>) {
    if let Some(value) = value {
        object[property] = json!(value);
    }
}

fn non_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

pub fn file_reference(href: String, filename: &str) -> Value {
    json!([{"href": href, "filename": filename, "mime": ZIP_MIME_TYPE}])
}

/// Show this only to the account's owner and to admins: a username is not public.
pub fn account(account: &Account) -> Value {
    json!({
        "id": account.id, "username": account.username, "name": account.name,
        "type": account.role, "team_id": account.is_team().then_some(&account.id),
    })
}

fn language(language: &ContestLanguage) -> Value {
    let command = |words: &[String]| {
        let (command, arguments) = words.split_first()?;
        Some(json!({"command": command, "args": arguments.join(" ")}))
    };
    let mut object = json!({
        "id": language.id, "name": language.name, "entry_point_required": false,
        "extensions": language.extensions,
    });
    // ICPC Tools log an exception for null.
    set_if_some(&mut object, "compiler", command(&language.compiler));
    set_if_some(&mut object, "runner", command(&language.runner));
    object
}

/// Gives a judgement the type that another tool needs, and keeps its own beside it.
pub(super) fn replace_judgement_type(judgement: &mut Value, verdict: Verdict) {
    let original = std::mem::replace(&mut judgement["judgement_type_id"], json!(verdict));
    judgement["original_judgement_type_id"] = original;
}

fn with_id((id, properties): (String, impl Serialize)) -> Value {
    let mut object = json!(properties);
    object["id"] = id.into();
    object
}

impl<'a> ClicsObjects<'a> {
    fn contest_time(&self, time: Millis) -> String {
        format_reltime(self.view.clock().contest_time(time))
    }

    /// By the clock of the submission's author.
    fn own_contest_time(&self, submission: &Submission, time: Millis) -> String {
        format_reltime(self.view.clock_of(submission).contest_time(time))
    }

    /// Its duration and its freeze last until the contest is over for everybody. So a tool that knows
    /// only these and each submission's `contest_time` counts and freezes the same ones as we do.
    pub fn contest(&self) -> Value {
        let (view, clock) = (self.view, self.view.clock());
        let duration = clock.schedule.duration + clock.overtime;
        let freeze = clock.time_until_freeze().map(|before| duration - before).filter(|&it| it > 0);
        let mut contest = json!({
            "id": view.id(), "shortname": view.id(), "name": view.name(),
            "formal_name": view.presentation().formal_name.as_deref().unwrap_or(view.name()),
            "start_time": clock.start().map(format_abstime),
            "duration": format_reltime(duration),
            "scoreboard_freeze_duration": freeze.map(format_reltime),
            "scoreboard_type": if view.is_ioi() { "score" } else { "pass-fail" },
        });
        let paused = clock.paused_countdown.filter(|_| clock.start().is_none());
        let thaw = clock.thawed.or(clock.scheduled_thaw());
        set_if_some(&mut contest, "countdown_pause_time", paused.map(format_reltime));
        set_if_some(&mut contest, "scoreboard_thaw_time", thaw.map(format_abstime));
        set_if_some(&mut contest, "window", clock.window.map(format_reltime));
        set_if_some(&mut contest, "penalty_time", (!view.is_ioi()).then_some(view.rules().penalty));
        contest
    }

    /// The properties of the `state` object, each with its time if that has passed.
    pub(super) fn state_times(&self) -> [(&'static str, Option<Millis>); 6] {
        let (clock, phase) = (self.view.clock(), self.view.phase());
        let frozen = clock.freeze_time().filter(|&time| time <= self.view.now());
        let thawed = frozen.and(clock.thawed);
        // Nothing changes any more once the results are both final and public.
        let final_and_public = clock.finalized.filter(|_| !self.view.is_frozen());
        [
            ("started", clock.start().filter(|_| phase != Phase::NotStarted)),
            ("frozen", frozen),
            ("ended", clock.last_end().filter(|_| phase == Phase::Ended)),
            ("thawed", thawed),
            ("finalized", clock.finalized),
            (
                "end_of_updates",
                final_and_public.and(final_and_public.max(thawed)).map(|last| last + 1),
            ),
        ]
    }

    pub fn state(&self) -> Value {
        self.state_times()
            .into_iter()
            .map(|(name, time)| (name, time.map(format_abstime)))
            .collect()
    }

    /// All objects of an endpoint. Only the list of accounts depends on `caller`.
    pub fn list(&self, endpoint: Endpoint, caller: Option<&Account>) -> Vec<Value> {
        let view = self.view;
        match endpoint {
            Endpoint::Contest => vec![self.contest()],
            Endpoint::State => vec![self.state()],
            Endpoint::JudgementTypes => VERDICTS.map(|verdict| self.judgement_type(verdict)).into(),
            Endpoint::Languages => {
                let outputs = view.has_outputs().then(ContestLanguage::outputs);
                view.languages()
                    .iter()
                    .chain(view.former_languages())
                    .chain(&outputs)
                    .map(language)
                    .collect()
            }
            Endpoint::Problems => self.problems(),
            Endpoint::Groups => view.groups().into_iter().map(with_id).collect(),
            Endpoint::Organizations => view.organizations().into_iter().map(with_id).collect(),
            Endpoint::Teams => {
                let teams = view.accounts().filter(|account| account.is_participant());
                teams.map(|team| self.team(team)).collect()
            }
            Endpoint::Accounts => match caller {
                Some(admin) if admin.role == Role::Admin => view.accounts().map(account).collect(),
                caller => caller.into_iter().map(account).collect(),
            },
            Endpoint::Submissions | Endpoint::Judgements | Endpoint::Runs => view
                .scored_submissions(0)
                .flat_map(|submission| self.submission_objects(submission, endpoint))
                .collect(),
            Endpoint::Clarifications => {
                view.clarifications().filter_map(|message| self.clarification(message)).collect()
            }
            Endpoint::Awards => super::awards::list(view, &view.standings()),
        }
    }

    /// One object by id. Unlike [`Self::list`], this also finds a practice submission, and finds a
    /// jury member as a team, since such a submission refers to its author by `team_id`.
    pub fn find(&self, endpoint: Endpoint, id: &str, caller: Option<&Account>) -> Option<Value> {
        let candidates = match endpoint {
            Endpoint::Teams => vec![self.team(self.view.account(id)?)],
            _ if endpoint.is_per_submission() => {
                self.submission_objects(self.submission_for_id(id)?, endpoint)
            }
            _ => self.list(endpoint, caller),
        };
        candidates.into_iter().find(|object| object["id"] == id)
    }

    fn judgement_type(&self, (verdict, name): (Verdict, &str)) -> Value {
        let is_rejection = !matches!(verdict, Verdict::Ac | Verdict::Ce | Verdict::Je);
        let penalty = is_rejection && !self.view.is_ioi();
        json!({"id": verdict, "name": name, "solved": verdict.is_accepted(), "penalty": penalty})
    }

    fn problems(&self) -> Vec<Value> {
        let numbered = self.view.scored_problems().into_iter().zip(1..);
        numbered
            .map(|(problem, ordinal): (_, u32)| {
                let mut object = json!({
                    "id": problem.id, "label": problem.label, "name": problem.name, "ordinal": ordinal,
                    "color": problem.balloon.name, "rgb": problem.balloon.rgb,
                    "time_limit": seconds(problem.time_limit), "test_data_count": problem.tests,
                });
                set_if_some(&mut object, "output_only", problem.is_output_only.then_some(true));
                set_if_some(&mut object, "max_score", problem.max_score.filter(|_| self.view.is_ioi()));
                set_if_some(&mut object, "objective", problem.lower_is_better.then_some("min"));
                object
            })
            .collect()
    }

    pub(super) fn team(&self, team: &Account) -> Value {
        let (details, configured) = (&team.details, self.view.presentation());
        // A group or organisation that only hidden teams belong to is not listed, so it must not be
        // referred to either.
        let is_on_board = team.competes() && self.view.can_see_board();
        let organization = non_empty(&details.organization)
            .map(unique_id_from_name)
            .filter(|id| is_on_board || configured.organizations.contains_key(id));
        let mut seen = HashSet::new();
        let groups = details.groups.iter().map(|written| self.view.group_id(written));
        let groups = groups.filter(|id| is_on_board || configured.groups.contains_key(id));
        let groups = groups.filter(|id| seen.insert(id.clone()));
        let formal_name = non_empty(&details.formal_name);
        let mut object = json!({
            "id": team.id, "label": non_empty(&details.label).unwrap_or(&team.id),
            "name": formal_name.unwrap_or(&team.name), "display_name": formal_name.and(Some(&team.name)),
            "icpc_id": non_empty(&details.icpc_id), "organization_id": organization,
            "group_ids": Vec::from_iter(groups), "hidden": !team.competes(),
        });
        set_if_some(
            &mut object,
            "extra_penalty",
            Some(team.extra_penalty).filter(|&minutes| minutes != 0),
        );
        if let Some(clock) = self.view.distinct_clock_of(&team.id) {
            set_if_some(&mut object, "start_time", clock.start().map(format_abstime));
            set_if_some(&mut object, "end_time", clock.end().map(format_abstime));
        }
        object
    }

    /// The submission that a submission, judgement or run id belongs to. A practice submission is in
    /// no list, since other tools would put it on their scoreboard, but its author can get it by id.
    pub fn submission_for_id(&self, id: &str) -> Option<&'a Submission> {
        let submission = self.view.submission(id.split(['-', '.']).next()?.parse().ok()?)?;
        let is_practice = submission.kind == SubmissionKind::Practice
            && !submission.ignored
            && self.view.problem(&submission.problem).is_some();
        (is_practice || self.view.is_scored(submission)).then_some(submission)
    }

    /// The submission itself, its judgement or its runs.
    pub fn submission_objects(&self, submission: &Submission, endpoint: Endpoint) -> Vec<Value> {
        match endpoint {
            Endpoint::Judgements => Vec::from_iter(self.judgement(submission)),
            Endpoint::Runs => {
                self.runs(submission).iter().flat_map(Runs::objects).map(|run| json!(run)).collect()
            }
            _ => vec![self.submission(submission)],
        }
    }

    pub fn submission(&self, submission: &Submission) -> Value {
        let id = submission.id;
        let readable = self.view.readable_submission(id);
        let href = format!("contests/{}/submissions/{id}/files", self.view.id());
        json!({
            "id": id.to_string(), "team_id": submission.account, "problem_id": submission.problem,
            "language_id": submission.language, "time": format_abstime(submission.time),
            "contest_time": format_reltime(self.view.contest_time(submission)),
            "entry_point": readable.and_then(|submission| submission.entry_point.as_ref()),
            "files": readable.map_or(json!([]), |_| file_reference(href, FILES_ZIP_NAME)),
        })
    }

    /// Not the judging's id: those are numbered across all teams, so gaps would reveal the jury's
    /// hidden submissions and rejudges.
    fn judgement_id(&self, submission: &Submission) -> String {
        match self.view.rejudge_id(submission) {
            None => submission.id.to_string(),
            Some(rejudge) => format!("{}-{rejudge}", submission.id),
        }
    }

    /// The judgement that counts, once it is complete.
    pub(super) fn judgement(&self, submission: &Submission) -> Option<Value> {
        let result = self.view.result(submission)?;
        let mut object = json!({
            "id": self.judgement_id(submission), "submission_id": submission.id.to_string(),
            "judgement_type_id": result.verdict, "valid": true,
            "start_time": format_abstime(result.started),
            "start_contest_time": self.own_contest_time(submission, result.started),
            "end_time": format_abstime(result.ended),
            "end_contest_time": self.own_contest_time(submission, result.ended),
        });
        let slowest = self.view.runs(submission).filter(|_| self.has_run_times(submission));
        let slowest = slowest.and_then(|runs| runs.iter().map(|run| run.cpu_ms).max());
        set_if_some(&mut object, "max_run_time", slowest.map(|duration| seconds(duration.into())));
        if self.view.is_ioi() {
            let points = self.view.points(submission, result);
            let scaled = self.view.scaled_result(submission, result);
            object["score"] = json!(points);
            set_if_some(&mut object, "max_score", scaled.max_score);
            let before_penalty = Some(scaled.score).filter(|&score| score != points);
            set_if_some(&mut object, "score_before_penalty", before_penalty);
            // An assignment does not join the subtasks of several submissions.
            let subtasks = self.view.assignment().is_none().then_some(&result.subtasks);
            set_if_some(&mut object, "subtask_scores", subtasks);
        }
        if self.view.presentation().partial_as_accepted && self.is_scored_rejection(submission) {
            replace_judgement_type(&mut object, Verdict::Ac);
        }
        Some(object)
    }

    /// ICPC Tools count a score only if its judgement type is a solve.
    pub fn is_scored_rejection(&self, submission: &Submission) -> bool {
        let result = self.view.result(submission).filter(|_| self.view.is_ioi());
        result.is_some_and(|result| {
            self.view.points(submission, result) > Score::ZERO
                && !matches!(result.verdict, Verdict::Ac | Verdict::Je)
        })
    }

    fn has_run_times(&self, submission: &Submission) -> bool {
        self.view.feedback_on(&submission.problem) == Feedback::Full
    }

    pub(super) fn runs(&self, submission: &Submission) -> Option<Runs> {
        let (runs, ended) = (self.view.runs(submission)?, self.view.result(submission)?.ended);
        Some(Runs {
            judgement_id: self.judgement_id(submission),
            time: format_abstime(ended),
            contest_time: self.own_contest_time(submission, ended),
            runs: runs.clone(),
            has_times: self.has_run_times(submission),
        })
    }

    /// False if the team that sent or received it does not take part.
    fn is_listed(&self, message: &Clarification) -> bool {
        message
            .team()
            .is_none_or(|team| self.view.account(team).is_some_and(Account::is_participant))
    }

    pub fn clarification(&self, message: &Clarification) -> Option<Value> {
        let question = message.reply_to.and_then(|id| self.view.clarification(id));
        let question = question.filter(|question| self.is_listed(question));
        self.is_listed(message).then(|| {
            json!({
                "id": message.id.to_string(), "from_team_id": message.from, "to_team_id": message.to,
                "reply_to_id": question.map(|question| question.id.to_string()),
                "problem_id": message.problem.as_ref().filter(|id| self.view.problem(id).is_some()),
                "text": message.text, "time": format_abstime(message.time),
                "contest_time": self.contest_time(message.time),
            })
        })
    }
}

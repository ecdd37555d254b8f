//! What one viewer may see, as CLICS's objects. The API, its feed and the export all come from here.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Endpoint, FILES, ZIP, set};
use crate::contest::clock::{Millis, Phase, abstime, reltime};
use crate::contest::distinct_id;
use crate::contest::presentation::{Group, Organization};
use crate::contest::records::{
    Account, Clarification, LanguageEntry, Purpose, Role, Run, Submission,
};
use crate::contest::visibility::View;
use crate::verdict::Verdict;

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
pub struct Catalogue<'a> {
    pub view: View<'a>,
}

/// All runs of one judgement. They are many, so they become objects only on their way out.
#[derive(Hash)]
pub struct Runs {
    pub judgement: String,
    time: String,
    contest_time: String,
    runs: Arc<[Run]>,
}

impl Runs {
    pub fn objects(&self) -> impl Iterator<Item = Value> {
        self.runs.iter().map(|run| {
            json!({
                "id": format!("{}.{}", self.judgement, run.ordinal), "judgement_id": self.judgement,
                "ordinal": run.ordinal, "judgement_type_id": run.verdict, "time": self.time,
                "contest_time": self.contest_time, "run_time": seconds(run.cpu_ms.into()),
            })
        })
    }
}

fn seconds(length: Millis) -> f64 {
    length as f64 / 1000.0
}

fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

pub fn file_reference(href: String, filename: &str) -> Value {
    json!([{"href": href, "filename": filename, "mime": ZIP}])
}

/// Only for its holder and for admins: a username is not public.
pub fn account(account: &Account) -> Value {
    json!({
        "id": account.id, "username": account.username, "name": account.name,
        "type": account.role, "team_id": (!account.is_jury()).then_some(&account.id),
    })
}

fn language(language: &LanguageEntry) -> Value {
    let command = |words: &[String]| {
        let (command, arguments) = words.split_first()?;
        Some(json!({"command": command, "args": arguments.join(" ")}))
    };
    json!({
        "id": language.id, "name": language.name, "entry_point_required": false,
        "extensions": language.extensions,
        "compiler": command(&language.compiler), "runner": command(&language.runner),
    })
}

fn with_id((id, properties): (String, impl serde::Serialize)) -> Value {
    let mut object = json!(properties);
    object["id"] = id.into();
    object
}

impl<'a> Catalogue<'a> {
    fn contest_time(&self, moment: Millis) -> String {
        reltime(self.view.clock().elapsed(moment))
    }

    pub fn contest(&self) -> Value {
        let (view, clock) = (self.view, self.view.clock());
        let mut contest = json!({
            "id": view.id(), "shortname": view.id(), "name": view.name(),
            "formal_name": view.presentation().formal_name.as_deref().unwrap_or(view.name()),
            "start_time": clock.start().map(abstime), "duration": reltime(clock.schedule.duration),
            "scoreboard_freeze_duration": Some(clock.schedule.freeze).filter(|&length| length > 0).map(reltime),
            "scoreboard_type": if view.is_ioi() { "score" } else { "pass-fail" },
        });
        let (paused, thaw) = (
            clock.paused.filter(|_| clock.start().is_none()),
            clock.thawed.or(clock.planned_thaw()),
        );
        set(&mut contest, "countdown_pause_time", paused.map(reltime));
        set(&mut contest, "scoreboard_thaw_time", thaw.map(abstime));
        set(&mut contest, "penalty_time", (!view.is_ioi()).then_some(view.rules().penalty));
        contest
    }

    /// The state's properties, with the moments that have come.
    pub(super) fn milestones(&self) -> [(&'static str, Option<Millis>); 6] {
        let (clock, phase) = (self.view.clock(), self.view.phase());
        let frozen = clock.freezes().filter(|&moment| moment <= self.view.now());
        let thawed = frozen.and(clock.thawed);
        let settled = clock.finalized.filter(|_| !self.view.is_frozen());
        [
            ("started", clock.start().filter(|_| phase != Phase::Waiting)),
            ("frozen", frozen),
            ("ended", clock.end().filter(|_| phase == Phase::Over)),
            ("thawed", thawed),
            ("finalized", clock.finalized),
            ("end_of_updates", settled.and(settled.max(thawed)).map(|last| last + 1)),
        ]
    }

    pub fn state(&self) -> Value {
        self.milestones().into_iter().map(|(name, moment)| (name, moment.map(abstime))).collect()
    }

    /// A whole collection. `caller` is who asks, which only the accounts depend on.
    pub fn list(&self, endpoint: Endpoint, caller: Option<&Account>) -> Vec<Value> {
        let view = self.view;
        match endpoint {
            Endpoint::Contest => vec![self.contest()],
            Endpoint::State => vec![self.state()],
            Endpoint::JudgementTypes => VERDICTS.map(|own| self.judgement_type(own)).into(),
            Endpoint::Languages => {
                view.languages().iter().chain(view.former_languages()).map(language).collect()
            }
            Endpoint::Problems => self.problems(),
            Endpoint::Groups => self.groups().into_iter().map(with_id).collect(),
            Endpoint::Organizations => self.organizations().into_iter().map(with_id).collect(),
            Endpoint::Teams => {
                view.accounts().filter(|own| !own.is_jury()).map(|own| self.team(own)).collect()
            }
            Endpoint::Accounts => match caller {
                Some(admin) if admin.role == Role::Admin => view.accounts().map(account).collect(),
                caller => caller.into_iter().map(account).collect(),
            },
            Endpoint::Submissions | Endpoint::Judgements | Endpoint::Runs => {
                view.counting(0).flat_map(|own| self.about(own, endpoint)).collect()
            }
            Endpoint::Clarifications => {
                view.clarifications().filter_map(|message| self.clarification(message)).collect()
            }
            Endpoint::Awards => super::awards::of(view, &view.standings()),
        }
    }

    /// One object. This also finds a practice submission, and a jury member as the team that made it.
    pub fn find(&self, endpoint: Endpoint, id: &str, caller: Option<&Account>) -> Option<Value> {
        let candidates = match endpoint {
            Endpoint::Teams => vec![self.team(self.view.account(id)?)],
            _ if endpoint.is_of_submissions() => self.about(self.submission_behind(id)?, endpoint),
            _ => self.list(endpoint, caller),
        };
        candidates.into_iter().find(|object| object["id"] == id)
    }

    fn judgement_type(&self, (verdict, name): (Verdict, &str)) -> Value {
        let costs = !matches!(verdict, Verdict::Ac | Verdict::Ce | Verdict::Je);
        let penalty = costs && !self.view.is_ioi();
        json!({"id": verdict, "name": name, "solved": verdict.is_accepted(), "penalty": penalty})
    }

    fn problems(&self) -> Vec<Value> {
        let numbered = self.view.problems().iter().zip(1..);
        numbered
            .map(|(problem, ordinal): (_, u32)| {
                let mut object = json!({
                    "id": problem.id, "label": problem.label, "name": problem.name, "ordinal": ordinal,
                    "color": problem.balloon.name, "rgb": problem.balloon.rgb,
                    "time_limit": seconds(problem.time_limit), "test_data_count": problem.tests,
                });
                set(&mut object, "max_score", problem.max_score.filter(|_| self.view.is_ioi()));
                object
            })
            .collect()
    }

    /// Those that `contest.toml` has, and those that a team on the board names.
    pub(super) fn groups(&self) -> BTreeMap<String, Group> {
        let mut all = self.view.presentation().groups.clone();
        for name in self.view.public().accounts().flat_map(|team| &team.details.groups) {
            all.entry(distinct_id(name))
                .or_insert_with(|| Group { name: name.clone(), ..Group::default() });
        }
        all
    }

    fn organizations(&self) -> BTreeMap<String, Organization> {
        let mut all = self.view.presentation().organizations.clone();
        for name in
            self.view.public().accounts().filter_map(|team| given(&team.details.organization))
        {
            all.entry(distinct_id(name))
                .or_insert_with(|| Organization { name: name.into(), ..Organization::default() });
        }
        all
    }

    pub fn is_member(&self, team: &str, group: &str) -> bool {
        let team = self.view.account(team);
        team.is_some_and(|team| team.details.groups.iter().any(|name| distinct_id(name) == group))
    }

    pub(super) fn team(&self, team: &Account) -> Value {
        let (details, declared) = (&team.details, self.view.presentation());
        // What only a hidden team names is not listed, so it cannot be referred to.
        let organization = given(&details.organization)
            .map(distinct_id)
            .filter(|id| team.competes() || declared.organizations.contains_key(id));
        let groups = details.groups.iter().map(|name| distinct_id(name));
        let groups = groups.filter(|id| team.competes() || declared.groups.contains_key(id));
        let formal_name = given(&details.formal_name);
        let mut object = json!({
            "id": team.id, "label": given(&details.label).unwrap_or(&team.id),
            "name": formal_name.unwrap_or(&team.name), "display_name": formal_name.and(Some(&team.name)),
            "icpc_id": given(&details.icpc_id), "organization_id": organization,
            "group_ids": Vec::from_iter(groups), "hidden": !team.competes(),
        });
        set(&mut object, "extra_penalty", Some(team.extra_penalty).filter(|&minutes| minutes != 0));
        object
    }

    /// The submission that the id of a submission, a judgement or a run belongs to. One for practice
    /// is in no list, since other tools would put it on the board, but its author can ask for it.
    pub fn submission_behind(&self, id: &str) -> Option<&'a Submission> {
        let submission = self.view.submission(id.split(['-', '.']).next()?.parse().ok()?)?;
        let is_practice = submission.purpose == Purpose::Practice
            && !submission.ignored
            && self.view.problem(&submission.problem).is_some();
        (is_practice || self.view.counts(submission)).then_some(submission)
    }

    /// The submission itself, its judgement or its runs.
    pub fn about(&self, submission: &Submission, endpoint: Endpoint) -> Vec<Value> {
        match endpoint {
            Endpoint::Judgements => Vec::from_iter(self.judgement(submission)),
            Endpoint::Runs => self.runs(submission).iter().flat_map(Runs::objects).collect(),
            _ => vec![self.submission(submission)],
        }
    }

    pub fn submission(&self, submission: &Submission) -> Value {
        let (id, open) = (submission.id, self.view.open(submission.id));
        let href = format!("contests/{}/submissions/{id}/files", self.view.id());
        json!({
            "id": id.to_string(), "team_id": submission.account, "problem_id": submission.problem,
            "language_id": submission.language, "time": abstime(submission.time),
            "contest_time": self.contest_time(submission.time),
            "entry_point": open.and_then(|own| own.entry_point.as_ref()),
            "files": open.map_or(json!([]), |_| file_reference(href, FILES)),
        })
    }

    /// Judgings are numbered across all teams, and so would tell of the jury's hidden work.
    fn judgement_id(&self, submission: &Submission) -> String {
        match self.view.rejudge_of(submission) {
            None => submission.id.to_string(),
            Some(rejudge) => format!("{}-{rejudge}", submission.id),
        }
    }

    /// Only the one that counts, once it is complete.
    pub(super) fn judgement(&self, submission: &Submission) -> Option<Value> {
        let outcome = self.view.outcome(submission)?;
        let mut object = json!({
            "id": self.judgement_id(submission), "submission_id": submission.id.to_string(),
            "judgement_type_id": outcome.verdict,
            "start_time": abstime(outcome.started), "start_contest_time": self.contest_time(outcome.started),
            "end_time": abstime(outcome.ended), "end_contest_time": self.contest_time(outcome.ended),
        });
        let slowest =
            self.view.runs(submission).and_then(|runs| runs.iter().map(|run| run.cpu_ms).max());
        set(&mut object, "max_run_time", slowest.map(|length| seconds(length.into())));
        if self.view.is_ioi() {
            object["score"] = json!(outcome.score);
            object["max_score"] = json!(outcome.max_score);
            object["subtask_scores"] = json!(outcome.subtasks);
        }
        Some(object)
    }

    pub(super) fn runs(&self, submission: &Submission) -> Option<Runs> {
        let (runs, ended) = (self.view.runs(submission)?, self.view.outcome(submission)?.ended);
        Some(Runs {
            judgement: self.judgement_id(submission),
            time: abstime(ended),
            contest_time: self.contest_time(ended),
            runs: runs.clone(),
        })
    }

    /// Whether the team that wrote or got it is still a team.
    fn is_listed(&self, message: &Clarification) -> bool {
        let party = message.from.as_ref().or(message.to.as_ref());
        party.is_none_or(|team| self.view.account(team).is_some_and(|team| !team.is_jury()))
    }

    pub fn clarification(&self, message: &Clarification) -> Option<Value> {
        let question = message.reply_to.and_then(|id| self.view.clarification(id));
        let question = question.filter(|question| self.is_listed(question));
        self.is_listed(message).then(|| {
            json!({
                "id": message.id.to_string(), "from_team_id": message.from, "to_team_id": message.to,
                "reply_to_id": question.map(|question| question.id.to_string()),
                "problem_id": message.problem.as_ref().filter(|id| self.view.problem(id).is_some()),
                "text": message.text, "time": abstime(message.time),
                "contest_time": self.contest_time(message.time),
            })
        })
    }
}

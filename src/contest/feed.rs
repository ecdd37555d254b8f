//! Standings from a CLICS event feed, of version 2020-03 or later.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, Read};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::clock::{self, MINUTE, Millis};
use super::records::ProblemEntry;
use super::standings::{self, Attempt, Mark, Rules, Scoring, Standings, Team};
use crate::error::{Error, Result, reason};
use crate::text;
use crate::units::{MIB, Score};

pub const FILE_NAME: &str = "event-feed.ndjson";
const LONGEST_LINE: u64 = 256 * MIB;

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    id: Option<Value>,
    /// Up to 2021-11 an event has an operation, and its id is its own and not the object's.
    op: Option<String>,
    #[serde(default)]
    data: Value,
}

/// A RELTIME; or whole minutes, as 2023-06 gives the penalty.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
struct Length(Millis);

impl TryFrom<Value> for Length {
    type Error = String;

    fn try_from(value: Value) -> std::result::Result<Self, String> {
        let minutes = || value.as_i64()?.checked_mul(MINUTE);
        let length = value.as_str().and_then(clock::parse_reltime).or_else(minutes);
        length.map(Self).ok_or_else(|| format!("{value} is not a time such as \"1:30:00\""))
    }
}

#[derive(Default, Deserialize)]
struct Contest {
    duration: Option<Length>,
    scoreboard_freeze_duration: Option<Length>,
    scoreboard_type: Option<String>,
    penalty_time: Option<Length>,
    main_scoreboard_group_id: Option<String>,
}

#[derive(Deserialize)]
struct JudgementType {
    solved: Option<bool>,
    penalty: Option<bool>,
}

#[derive(Deserialize)]
struct Problem {
    label: Option<String>,
    name: Option<String>,
    ordinal: Option<i64>,
    max_score: Option<Score>,
}

#[derive(Deserialize)]
struct Group {
    hidden: Option<bool>,
}

#[derive(Deserialize)]
struct Entrant {
    name: Option<String>,
    display_name: Option<String>,
    hidden: Option<bool>,
    group_ids: Option<Vec<String>>,
    /// Our own extension.
    extra_penalty: Option<i64>,
}

#[derive(Deserialize)]
struct Submission {
    team_id: Option<String>,
    problem_id: String,
    contest_time: Length,
}

#[derive(Deserialize)]
struct Judgement {
    submission_id: String,
    judgement_type_id: Option<String>,
    simplified_judgement_type_id: Option<String>,
    current: Option<bool>,
    /// DOMjudge's word for `current`.
    valid: Option<bool>,
    score: Option<Score>,
    /// Our own extensions. Without subtasks, the best whole score counts.
    max_score: Option<Score>,
    #[serde(default)]
    subtask_scores: BTreeMap<String, Score>,
}

/// Objects by id, each with the number of its first appearance.
struct Collection<T> {
    objects: HashMap<String, (usize, T)>,
    created: usize,
}

impl<T> Default for Collection<T> {
    fn default() -> Self {
        Self { objects: HashMap::new(), created: 0 }
    }
}

impl<T: DeserializeOwned> Collection<T> {
    fn hear(&mut self, event: Event) -> serde_json::Result<()> {
        let deleted = if event.op.is_some() { event.data.get("id") } else { event.id.as_ref() };
        match (&event.data, deleted.and_then(Value::as_str)) {
            (data, Some(id)) if data.is_null() || event.op.as_deref() == Some("delete") => {
                self.objects.remove(id);
            }
            (Value::Null, _) => self.objects.clear(),
            (Value::Array(all), _) => {
                self.objects.clear();
                all.iter().try_for_each(|object| self.put(object))?;
            }
            (object, _) => self.put(object)?,
        }
        Ok(())
    }

    fn put(&mut self, object: &Value) -> serde_json::Result<()> {
        let id = object["id"].as_str().ok_or_else(|| serde::de::Error::missing_field("id"))?;
        self.created += 1;
        let number = self.objects.get(id).map_or(self.created, |&(number, _)| number);
        self.objects.insert(id.into(), (number, T::deserialize(object)?));
        Ok(())
    }

    fn get(&self, id: &str) -> Option<&T> {
        self.objects.get(id).map(|(_, object)| object)
    }

    fn in_order(&self) -> impl Iterator<Item = (&String, &T)> {
        let mut all: Vec<_> = self.objects.iter().collect();
        all.sort_by_key(|(_, (number, _))| number);
        all.into_iter().map(|(id, (_, object))| (id, object))
    }
}

#[derive(Default)]
pub struct Feed {
    contest: Option<Contest>,
    is_thawed: bool,
    types: Collection<JudgementType>,
    problems: Collection<Problem>,
    groups: Collection<Group>,
    teams: Collection<Entrant>,
    submissions: Collection<Submission>,
    judgements: Collection<Judgement>,
    /// The number of a last line that breaks off, as in a feed that is still being saved.
    pub broken_off: Option<usize>,
}

impl Feed {
    /// `name` is for errors.
    pub fn read(mut reader: impl BufRead, name: &str) -> Result<Self> {
        let remedy =
            "give a CLICS event feed, with one JSON event on each line, or a contest's data folder";
        let mut feed = Self::default();
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            let length = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            match length
                .map_err(|cause| Error::input(format!("cannot read {name}: {}", reason(&cause))))?
            {
                0 => break,
                length if length as u64 == LONGEST_LINE => {
                    return Err(Error::input(format!("{name}:{number}: this line is too long"))
                        .remedy(remedy));
                }
                _ => {}
            }
            let event = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if event.is_empty() {
                continue;
            }
            match serde_json::from_slice(event).and_then(|event| feed.hear(event)) {
                Ok(()) => {}
                Err(cause) if cause.is_eof() && !line.ends_with(b"\n") => {
                    feed.broken_off = Some(number)
                }
                Err(cause) => {
                    let cause = cause.to_string();
                    let cause = text::clip(
                        cause.split(" at line ").next().unwrap_or(&cause).as_bytes(),
                        200,
                    );
                    return Err(Error::input(format!("{name}:{number}: {cause}"))
                        .detail(text::clip(event, 100))
                        .remedy(remedy));
                }
            }
        }
        if feed.contest.is_none() && feed.teams.objects.is_empty() {
            return Err(Error::input(format!("{name} describes no contest")).remedy(remedy));
        }
        Ok(feed)
    }

    fn hear(&mut self, event: Event) -> serde_json::Result<()> {
        match event.kind.as_str() {
            "contest" | "contests" => {
                self.contest = Option::deserialize(event.data.get(0).unwrap_or(&event.data))?
            }
            "state" => self.is_thawed = event.data["thawed"].is_string(),
            "judgement-types" => self.types.hear(event)?,
            "problems" => self.problems.hear(event)?,
            "groups" => self.groups.hear(event)?,
            "teams" => self.teams.hear(event)?,
            "submissions" => self.submissions.hear(event)?,
            "judgements" => self.judgements.hear(event)?,
            _ => {}
        }
        Ok(())
    }

    /// For the public, verdicts in the freeze are left out unless the feed has thawed.
    pub fn standings(&self, for_public: bool) -> Standings {
        let unknown = Contest::default();
        let contest = self.contest.as_ref().unwrap_or(&unknown);
        let is_ioi = contest.scoreboard_type.as_deref() == Some("score");
        let rules = Rules {
            scoring: if is_ioi { Scoring::Ioi } else { Scoring::Icpc },
            penalty: contest
                .penalty_time
                .map_or(Rules::default().penalty, |length| length.0 / MINUTE),
        };
        let end = contest.duration.map_or(Millis::MAX, |length| length.0);
        let freeze = contest.scoreboard_freeze_duration.filter(|_| for_public && !self.is_thawed);
        let freezes = end.saturating_sub(freeze.map_or(0, |length| length.0));

        let mut problems: Vec<_> = self.problems.in_order().collect();
        problems.sort_by_key(|(_, problem)| problem.ordinal);
        let problems = problems.into_iter().map(|(id, problem)| ProblemEntry {
            id: id.clone(),
            label: problem.label.as_ref().unwrap_or(id).clone(),
            name: problem.name.as_ref().unwrap_or(id).clone(),
            ..ProblemEntry::default()
        });
        let teams = self.teams.in_order().filter(|(_, team)| self.is_on_board(team, contest));
        let teams = teams.map(|(id, team)| Team {
            id: id.clone(),
            name: team.display_name.as_ref().or(team.name.as_ref()).unwrap_or(id).clone(),
            extra_penalty: team.extra_penalty.unwrap_or(0),
        });
        // Of several judgements, the newest counts.
        let current = self
            .judgements
            .in_order()
            .filter(|(_, judgement)| judgement.current.or(judgement.valid) != Some(false));
        let current: HashMap<&String, &Judgement> =
            current.map(|(_, judgement)| (&judgement.submission_id, judgement)).collect();
        let attempts = self.submissions.in_order().filter_map(|(id, submission)| {
            let time = Some(submission.contest_time.0).filter(|time| (0..end).contains(time))?;
            let judgement = current.get(id).filter(|_| time < freezes);
            let mark = judgement
                .and_then(|judgement| self.mark(judgement, &submission.problem_id, is_ioi));
            Some(Attempt {
                team: submission.team_id.as_ref()?,
                problem: &submission.problem_id,
                time,
                mark,
            })
        });
        standings::standings(rules, problems.collect(), teams.collect(), attempts.collect())
    }

    fn is_on_board(&self, team: &Entrant, contest: &Contest) -> bool {
        let groups = team.group_ids.as_deref().unwrap_or_default();
        let is_hidden =
            |id: &String| self.groups.get(id).is_some_and(|group| group.hidden == Some(true));
        team.hidden != Some(true)
            && !groups.iter().any(is_hidden)
            && contest.main_scoreboard_group_id.as_ref().is_none_or(|main| groups.contains(main))
    }

    fn mark<'j>(&self, judgement: &'j Judgement, problem: &str, is_ioi: bool) -> Option<Mark<'j>> {
        let verdict = judgement
            .judgement_type_id
            .as_deref()
            .or(judgement.simplified_judgement_type_id.as_deref());
        let verdict = verdict.filter(|&verdict| verdict != "JE")?;
        let kind = self.types.get(verdict);
        let is_accepted = kind.and_then(|kind| kind.solved).unwrap_or(verdict == "AC");
        let score = judgement.score.unwrap_or_default();
        let full = judgement.max_score.or(self.problems.get(problem)?.max_score).filter(|_| is_ioi);
        Some(Mark {
            solved: is_accepted && full.is_none_or(|full| score >= full),
            penalised: kind.and_then(|kind| kind.penalty).unwrap_or(verdict != "CE"),
            score,
            subtasks: &judgement.subtask_scores,
        })
    }
}

//! The contest's own keys, its languages, groups and organisations, as the text of `contest.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::files::{Package, is_hidden, required, some_of, text_of};
use super::quoted;
use crate::contest::clock::{self, MINUTE, Millis};
use crate::contest::config::MOST_PENALTY;
use crate::contest::presentation::{Country, Group, Organization};
use crate::contest::{distinct_id, id_from};
use crate::error::{Error, Result};
use crate::language::Languages;
use crate::package::yaml::Yaml;

/// Each key that is read, and then its names before 2021-11, which many files still have.
const KEYS: [&str; 10] = [
    "id short-name short_name shortname",
    "name",
    "formal_name",
    "start_time start-time",
    "duration",
    "scoreboard_freeze_duration scoreboard-freeze-length scoreboard-freeze-duration",
    "scoreboard_type",
    "penalty_time penalty-time",
    "main_scoreboard_group_id",
    "problemset problems",
];

fn length(value: &Yaml) -> Result<Option<Millis>> {
    let parse = |text| {
        clock::parse_length(text).ok_or_else(|| {
            value
                .error(&format!("`{text}` is not a length of time"))
                .remedy("write one such as 5:00:00")
        })
    };
    value.text()?.map(parse).transpose()
}

/// Minutes in 2023-06, and a length of time in 2026-01.
fn penalty(value: &Yaml) -> Result<Option<Millis>> {
    let parse = |text: &str| {
        let length = || clock::parse_length(text).filter(|length| length % MINUTE == 0);
        let minutes = text.parse().ok().or_else(|| Some(length()? / MINUTE));
        minutes.filter(|minutes| (0..=MOST_PENALTY.into()).contains(minutes)).ok_or_else(|| {
            value
                .error(&format!("`{text}` cannot be the penalty"))
                .remedy(format!("give up to {MOST_PENALTY} whole minutes, as 20 or 0:20:00"))
        })
    };
    value.text()?.map(parse).transpose()
}

fn start(value: &Yaml) -> Result<Option<Millis>> {
    let parse = |text| {
        clock::parse_abstime(text).ok_or_else(|| {
            value
                .error(&format!("`{text}` is not a date with a time and an offset"))
                .remedy("write one such as 2027-01-15T17:00:00+01:00")
        })
    };
    value.text()?.map(parse).transpose()
}

pub fn of_contest(package: &mut Package, contest: &Yaml, known: &Languages) -> Result<String> {
    package.note_unread(contest, std::slice::from_ref(contest), &KEYS.join(" "));
    let [id, name, formal_name, start_time, duration, freeze, scoring, penalty_time, ..] = KEYS
        .map(|names| {
            names.split(' ').map(|name| contest.get(name)).reduce(Yaml::or).unwrap_or_default()
        });
    let Some(duration) = length(&duration)?.filter(|&length| length > 0) else {
        return Err(contest
            .error("`duration` is missing, or zero")
            .remedy("add one such as 5:00:00"));
    };
    let frozen_for = length(&freeze)?.filter(|&length| length > 0);
    if frozen_for > Some(duration) {
        return Err(freeze.error("the freeze is longer than the contest").remedy("shorten it"));
    }
    let starts = start(&start_time)?;
    if let Some(starts) = starts.filter(|starts| starts + duration <= clock::now()) {
        package.notices.push(format!(
            "the contest started at {} and is over; to hold it again, change or remove `start` in contest.toml",
            clock::on_the_wall(starts)
        ));
    }
    let (formal_name, name) = (formal_name.text()?, name.text()?.or(formal_name.text()?));
    let lines = [
        ("id", id.text()?.map(|id| quoted(&id_from(id)))),
        ("name", name.map(quoted)),
        ("formal_name", formal_name.filter(|_| formal_name != name).map(quoted)),
        ("start", starts.map(|moment| clock::abstime(moment).replace(".000", ""))),
        ("duration", Some(quoted(&clock::in_words(duration)))),
        ("freeze", frozen_for.map(|length| quoted(&clock::in_words(length)))),
        ("scoring", scoring.choice(&[("pass-fail", "icpc"), ("score", "ioi")])?.map(quoted)),
        ("penalty", penalty(&penalty_time)?.map(|minutes| minutes.to_string())),
        ("languages", languages(package, known)?),
    ];
    Ok(lines.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect())
}

/// Only which ones are offered is taken over, not their commands.
fn languages(package: &mut Package, known: &Languages) -> Result<Option<String>> {
    let keys = "id name extensions entry_point_required entry_point_name";
    let (mut offered, mut unknown) = (BTreeSet::new(), Vec::new());
    for language in package.list("languages", keys)? {
        let id = required(&language, "id")?;
        match known.by_id(&id) {
            Ok(language) => _ = offered.insert(quoted(&language.id)),
            Err(_) => unknown.push(id),
        }
    }
    if !unknown.is_empty() {
        let unknown = some_of(unknown);
        package
            .notices
            .push(format!("left out the languages that `judge doctor` does not list: {unknown}"));
    }
    Ok((!offered.is_empty()).then(|| format!("[{}]", Vec::from_iter(offered).join(", "))))
}

pub struct Affiliations {
    /// As TOML.
    pub tables: String,
    /// The groups whose teams DOMjudge keeps off the board.
    pub hidden: BTreeSet<String>,
}

impl Affiliations {
    pub fn read(package: &mut Package) -> Result<Self> {
        let (mut groups, mut hidden) = (BTreeMap::new(), BTreeSet::new());
        for object in
            package.list_or_table("groups", "id icpc_id name type hidden", &["id", "name"])?
        {
            let (id, text) = (required(&object, "id")?, |key| text_of(&object, key));
            let name = text("name")?.unwrap_or(id.clone());
            groups.insert(
                distinct_id(&id),
                Group { name, kind: text("type")?, icpc_id: text("icpc_id")? },
            );
            hidden.extend(is_hidden(&object)?.then_some(id));
        }
        let mut organizations = BTreeMap::new();
        for object in package.list("organizations", "id icpc_id name formal_name country")? {
            let (id, text) = (required(&object, "id")?, |key| text_of(&object, key));
            let country = text("country")?.map(Country::try_from).transpose().map_err(|_| {
                object
                    .get("country")
                    .error("this is no country's code")
                    .remedy("write three letters, such as NLD")
            })?;
            let (formal_name, icpc_id) = (text("formal_name")?, text("icpc_id")?);
            let name = text("name")?.or(formal_name.clone()).unwrap_or(id.clone());
            organizations
                .insert(distinct_id(&id), Organization { name, formal_name, country, icpc_id });
        }
        Ok(Self {
            tables: tables("groups", groups)? + &tables("organizations", organizations)?,
            hidden,
        })
    }
}

fn tables(key: &str, by_id: BTreeMap<String, impl Serialize>) -> Result<String> {
    if by_id.is_empty() {
        return Ok(String::new());
    }
    let text = toml::to_string(&BTreeMap::from([(key, by_id)]));
    Ok(format!(
        "\n{}",
        text.map_err(|cause| Error::machine(format!("cannot write the {key}: {cause}")))?
    ))
}

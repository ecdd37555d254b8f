//! `contest.toml`, and how it meets the contest that the data folder remembers.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::value::Datetime;

use super::clock::{self, MINUTE, Millis, Phase, Schedule};
use super::edit::Edit;
use super::ledger::Change;
use super::presentation::{Group, Marking, Organization, Presentation, usual_label};
use super::records::{Contest, LanguageEntry, ProblemEntry, Purpose};
use super::standings::{Rules, Scoring};
use super::{ID_REMEDY, id_from, is_valid_id};
use crate::error::{Error, Result};
use crate::language::{Language, Languages};
use crate::toml_file::TomlFile;
use crate::{package, text};

pub const FILE_NAME: &str = "contest.toml";
pub const MOST_PROBLEMS: usize = 200;
pub const MOST_PENALTY: u32 = 100_000;
const LONGEST_NAME: usize = 200;
const SUBMISSIONS_PER_MINUTE: u32 = 10;
const SOURCE_KIB: u32 = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: Option<Spanned<String>>,
    name: Option<String>,
    formal_name: Option<String>,
    start: Option<Spanned<toml::Value>>,
    duration: Spanned<String>,
    freeze: Option<Spanned<String>>,
    #[serde(default)]
    scoring: Scoring,
    penalty: Option<Spanned<u32>>,
    problems: Spanned<Vec<Spanned<toml::Value>>>,
    languages: Option<Spanned<Vec<Spanned<String>>>>,
    accounts: Option<String>,
    registration: Option<bool>,
    submissions_per_minute: Option<Spanned<u32>>,
    source_limit: Option<Spanned<u32>>,
    seed_salt: Option<String>,
    medals: Option<Spanned<Vec<u16>>>,
    #[serde(default)]
    organizations: BTreeMap<Spanned<String>, Organization>,
    #[serde(default)]
    groups: BTreeMap<Spanned<String>, Group>,
}

/// A problem that is listed as a table.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    path: String,
    label: Option<String>,
    color: Option<String>,
    rgb: Option<String>,
}

pub struct Config {
    /// Absent for the practice contest.
    pub file: Option<PathBuf>,
    pub id: String,
    pub name: String,
    pub schedule: Schedule,
    pub rules: Rules,
    /// Paths, or ids of bundled problems.
    pub problems: Vec<PathBuf>,
    /// Absent: all that work on this machine.
    pub languages: Option<Vec<String>>,
    pub accounts: Option<PathBuf>,
    pub registration: bool,
    pub submissions_per_minute: u32,
    pub source_limit: u64,
    pub seed_salt: Option<String>,
    pub presentation: Presentation,
}

impl Config {
    /// Five hours on the bundled problems, open to anybody.
    pub fn practice() -> Self {
        Self {
            file: None,
            id: "practice".into(),
            name: "Practice contest".into(),
            schedule: Schedule { start: None, duration: 300 * MINUTE, freeze: 0 },
            rules: Rules::default(),
            problems: package::bundled_ids().map(PathBuf::from).collect(),
            languages: None,
            accounts: None,
            registration: true,
            submissions_per_minute: SUBMISSIONS_PER_MINUTE,
            source_limit: u64::from(SOURCE_KIB) * 1024,
            seed_salt: None,
            presentation: Presentation::default(),
        }
    }

    /// `named` is the file, or the folder that holds it.
    pub fn read(named: &Path, languages: &Languages) -> Result<Self> {
        let path = if named.is_file() { named.into() } else { named.join(FILE_NAME) };
        if !path.exists() {
            return Err(Error::input(format!("there is no {}", text::path(&path)))
                .remedy("`judge new --contest DIR` writes one, and `judge serve` alone hosts a practice contest"));
        }
        let folder = path.parent().unwrap_or(named);
        let file = TomlFile::read(&path)?;
        let written: Written = file.parse()?;
        let id = written.id.as_ref().map_or(Ok("contest".into()), |id| checked_id(&file, id))?;
        let number = |value: &Option<Spanned<u32>>, default: u32, least: u32, most: u32| match value
        {
            Some(value) if !(least..=most).contains(value.get_ref()) => Err(file
                .error(value, "this number is out of range")
                .remedy(format!("give one from {least} to {most}"))),
            value => Ok(value.as_ref().map_or(default, |value| *value.get_ref())),
        };
        let (problems, markings) = written.problems(&file, folder)?.into_iter().unzip();
        let name = written.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        Ok(Self {
            name: name
                .unwrap_or(&id)
                .replace(char::is_control, " ")
                .chars()
                .take(LONGEST_NAME)
                .collect(),
            id,
            schedule: written.schedule(&file)?,
            rules: Rules {
                scoring: written.scoring,
                penalty: number(&written.penalty, 20, 0, MOST_PENALTY)?.into(),
            },
            problems,
            presentation: written.presentation(&file, markings)?,
            languages: written.languages(&file, languages)?,
            accounts: written.accounts.as_ref().map(|name| folder.join(name)),
            registration: written.registration.unwrap_or(written.accounts.is_none()),
            submissions_per_minute: number(
                &written.submissions_per_minute,
                SUBMISSIONS_PER_MINUTE,
                1,
                u32::MAX,
            )?,
            source_limit: u64::from(number(&written.source_limit, SOURCE_KIB, 1, 4096)?) * 1024,
            seed_salt: written.seed_salt,
            file: Some(path),
        })
    }

    /// Whether the problem of this number is one of the bundled ones, and not a folder.
    pub fn is_bundled(&self, problem: usize) -> bool {
        package::bundled_ids().any(|id| self.problems[problem] == Path::new(id))
            && !self.problems[problem].is_dir()
    }
}

fn checked_id(file: &TomlFile, id: &Spanned<String>) -> Result<String> {
    if is_valid_id(id.get_ref()) {
        return Ok(id.get_ref().clone());
    }
    Err(file.error(id, "this is not a valid id").remedy(ID_REMEDY))
}

fn by_id<T: Clone>(
    file: &TomlFile,
    tables: &BTreeMap<Spanned<String>, T>,
) -> Result<BTreeMap<String, T>> {
    tables.iter().map(|(id, table)| Ok((checked_id(file, id)?, table.clone()))).collect()
}

impl Written {
    fn schedule(&self, file: &TomlFile) -> Result<Schedule> {
        let length = |typed: &Spanned<String>, least: Millis| {
            clock::parse_length(typed.get_ref()).filter(|&length| length >= least).ok_or_else(
                || {
                    file.error(typed, "this is not a length of time").remedy(
                        "write one such as \"2h\", \"1h 30m\" or \"5:00:00\", of at most ten years",
                    )
                },
            )
        };
        let duration = length(&self.duration, 1)?;
        let freeze = self.freeze.as_ref().map_or(Ok(0), |typed| length(typed, 0))?;
        if let Some(typed) = self.freeze.as_ref().filter(|_| freeze > duration) {
            return Err(file
                .error(typed, "the freeze is longer than the contest")
                .remedy("it is counted back from the end, so give at most the duration"));
        }
        let start = self.start.as_ref().map(|typed| {
            moment(typed.get_ref()).ok_or_else(|| {
                file.error(typed, "this is not a date with a time")
                    .remedy("write one such as 2027-01-15T17:00:00+01:00; without the offset, it is this machine's time")
            })
        });
        Ok(Schedule { start: start.transpose()?, duration, freeze })
    }

    fn problems(&self, file: &TomlFile, folder: &Path) -> Result<Vec<(PathBuf, Marking)>> {
        if !(1..=MOST_PROBLEMS).contains(&self.problems.get_ref().len()) {
            return Err(file
                .error(&self.problems, &format!("a contest has from 1 to {MOST_PROBLEMS} problems"))
                .remedy("list their folders, or the ids of bundled problems"));
        }
        let mut labels = HashSet::new();
        let locate = |(index, named): (usize, &Spanned<toml::Value>)| {
            let Listed { path: typed, label, color, rgb } = match named.get_ref() {
                toml::Value::String(path) => Listed { path: path.clone(), ..Listed::default() },
                table => table.clone().try_into().map_err(|cause: toml::de::Error| {
                    file.error(named, cause.message().trim_end()).remedy(
                        "write a problem as \"sum\", or as { path = \"sum\", label = \"S\", color = \"red\", rgb = \"#f00\" }",
                    )
                })?,
            };
            let marking = Marking { label, color, rgb };
            marking.check().map_err(|error| Error {
                remedy: error.remedy,
                ..file.error(named, &error.message)
            })?;
            if !labels.insert(marking.label(index).to_lowercase()) {
                let message = format!("two problems have the label {}", marking.label(index));
                return Err(file.error(named, &message).remedy("give each its own `label`"));
            }
            let path = folder.join(&typed);
            match package::bundled_ids().find(|id| *id == typed) {
                Some(id) if !path.is_dir() => Ok((id.into(), marking)),
                _ if path.exists() && !typed.is_empty() => Ok((path, marking)),
                _ => Err(file.error(named, "there is no such problem").remedy(format!(
                    "paths are relative to this file, and the bundled problems are {}",
                    package::bundled_ids().collect::<Vec<_>>().join(", ")
                ))),
            }
        };
        self.problems.get_ref().iter().enumerate().map(locate).collect()
    }

    fn presentation(&self, file: &TomlFile, markings: Vec<Marking>) -> Result<Presentation> {
        let medals = self.medals.as_ref().map(|counts| {
            counts.get_ref().as_slice().try_into().map_err(|_| {
                file.error(counts, "these are not three numbers")
                    .remedy("say how many ranks get gold, silver and bronze, such as [4, 4, 4]")
            })
        });
        Ok(Presentation {
            formal_name: self.formal_name.clone(),
            markings,
            organizations: by_id(file, &self.organizations)?,
            groups: by_id(file, &self.groups)?,
            medals: medals.transpose()?,
        })
    }

    fn languages(&self, file: &TomlFile, known: &Languages) -> Result<Option<Vec<String>>> {
        let Some(listed) = &self.languages else { return Ok(None) };
        if listed.get_ref().is_empty() {
            return Err(file
                .error(listed, "no language is listed")
                .remedy("leave the key out to offer all"));
        }
        let id = |named: &Spanned<String>| match known.by_id(named.get_ref()) {
            Ok(language) => Ok(language.id.clone()),
            Err(error) => Err(Error { remedy: error.remedy, ..file.error(named, &error.message) }),
        };
        listed.get_ref().iter().map(id).collect::<Result<_>>().map(Some)
    }
}

fn moment(typed: &toml::Value) -> Option<Millis> {
    let typed: Datetime = typed.as_datetime().copied().or_else(|| typed.as_str()?.parse().ok())?;
    typed.time?;
    let timestamp = match typed.offset {
        Some(_) => typed.to_string().parse().ok()?,
        None => {
            let civil: jiff::civil::DateTime = typed.to_string().parse().ok()?;
            civil.to_zoned_datetime(jiff::tz::TimeZone::system()).ok()?.timestamp()
        }
    };
    Some(jiff::Timestamp::as_millisecond(timestamp))
}

impl ProblemEntry {
    pub fn new(index: usize, problem: &crate::problem::Problem) -> Self {
        let most = problem.scoring.nodes.first().and_then(|root| root.most);
        let points = problem.groups.iter().filter_map(|group| group.points);
        Self {
            id: id_from(&problem.id),
            label: usual_label(index),
            name: problem.name.clone(),
            time_limit: (problem.limits.time.as_secs_f64() * 1000.0).round() as Millis,
            tests: problem.tests.len(),
            max_score: most.or_else(|| points.clone().next().map(|_| points.sum())),
            ..Self::default()
        }
    }
}

impl LanguageEntry {
    pub fn new(language: &Language) -> Self {
        let spelled = |word: &String| match word.as_str() {
            "{tool}" => language.tool.iter().take(1).cloned().collect(),
            "{flags}" => language.flags.clone(),
            "{sources}" => vec!["{files}".into()],
            // These only make a build quicker.
            "{linker}" | "{precompiled}" => Vec::new(),
            _ => vec![word.replace("{home}/bin/", "")],
        };
        Self {
            id: language.id.clone(),
            name: language.name.clone(),
            extensions: language.extensions.clone(),
            compiler: language.compile.iter().flat_map(spelled).collect(),
            runner: language.run.iter().flat_map(spelled).collect(),
        }
    }
}

impl Edit<'_> {
    /// Takes over the configuration. A time that the jury changed stays, unless the file's has been
    /// edited since. Returns what could not be taken over.
    pub fn configure(
        &mut self,
        config: &Config,
        problems: Vec<ProblemEntry>,
        languages: Vec<LanguageEntry>,
    ) -> Vec<&'static str> {
        let old = &self.ledger.contest;
        let (mut clock, mut configured, wanted) = (old.clock, old.configured, config.schedule);
        let mut notices = Vec::new();
        let is_final = clock.finalized.is_some();
        if is_final && (wanted != configured || config.rules != old.rules) {
            notices.push(
                "the results are final, so the new times and rules in contest.toml are not used",
            );
        }
        if !is_final && wanted.start != configured.start {
            let has_begun = clock.phase(self.now) != Phase::Waiting
                && self.ledger.submissions.values().any(|own| own.purpose == Purpose::Contest);
            if has_begun {
                notices.push("the contest has submissions, so the new start in contest.toml is not used; to hold it afresh, give another --data folder");
            } else {
                (clock.schedule.start, configured.start, clock.thawed) =
                    (wanted.start, wanted.start, None);
            }
        }
        if !is_final && (wanted.duration, wanted.freeze) != (configured.duration, configured.freeze)
        {
            (configured.duration, configured.freeze) = (wanted.duration, wanted.freeze);
            clock.schedule = Schedule { start: clock.schedule.start, ..wanted };
        }
        let is_former = |language: &&LanguageEntry| {
            languages.iter().all(|offered| offered.id != language.id)
                && self.ledger.has_submissions_in(&language.id)
        };
        let former_languages =
            old.languages.iter().chain(&old.former_languages).filter(is_former).cloned().collect();
        let contest = Contest {
            id: config.id.clone(),
            name: config.name.clone(),
            rules: if is_final { old.rules } else { config.rules },
            clock,
            configured,
            problems,
            languages,
            registration: config.registration,
            submissions_per_minute: config.submissions_per_minute,
            source_limit: config.source_limit,
            roster_hash: old.roster_hash.clone(),
            presentation: config.presentation.clone(),
            former_languages,
        }
        .marked();
        if contest != *old {
            self.changes.push(Change::Contest(contest));
            self.log(super::records::SERVER, "took over the contest's configuration");
        }
        notices
    }
}

//! `problem.yaml`, with DOMjudge's `domjudge-problem.ini` and `.timelimit`.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{DOMJUDGE_MANIFEST, MANIFEST};
use crate::error::{self, Result};
use crate::package::folder::{Folder, unsupported};
use crate::package::yaml::Yaml;
use crate::package::{IMPORTED_PROCESSES, MOST_PASSES};
use crate::problem::{Allowance, Building, Format, Limits, Timing};
use crate::text;
use crate::units::MIB;

const KEYS: &str = "problem_format_version type name uuid version author credits source source_url \
    license rights_owner embargo_until limits validation validator_flags grading scoring keywords \
    languages allow_file_writing constants";
const LIMIT_KEYS: &str = "time_limit time_multiplier time_safety_margin time_multipliers \
    time_resolution memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes generator_time visualizer_time";
const LONGEST_CONSTANT: usize = 1024;

pub struct Config {
    pub yaml: Yaml,
    pub ini: Yaml,
    pub format: Format,
    pub name: Option<String>,
    pub is_scoring: bool,
    pub is_interactive: bool,
    pub passes: u32,
    /// The words of the legacy `validation` key.
    pub validation: Vec<String>,
    pub limits: Limits,
    pub timing: Option<Timing>,
    /// Its constants, languages and code limit.
    pub building: Building,
}

impl Config {
    pub fn read(folder: &Folder) -> Result<Self> {
        let yaml =
            folder.find(MANIFEST)?.map(|path| Yaml::read(&path)).transpose()?.unwrap_or_default();
        let (ini, keys) = (read_ini(folder)?, yaml.get("limits"));
        yaml.unknown_keys(KEYS)
            .into_iter()
            .chain(keys.unknown_keys(LIMIT_KEYS))
            .for_each(|it| folder.warn(it));

        let version = yaml.get("problem_format_version");
        let format = match version.text()? {
            None | Some("legacy" | "legacy-icpc") => Format::KattisLegacy,
            Some(known) if ["2023-07", "2025-09"].contains(&known.trim_end_matches("-draft")) => {
                Format::Kattis
            }
            Some(other) => {
                let feature = format!("the version `{}`", text::clip(other.as_bytes(), 40));
                return Err(unsupported(&version.place(), &feature));
            }
        };
        let kinds =
            known_words(&yaml.get("type"), &["pass-fail", "scoring", "interactive", "multi-pass"])?;
        let validation = known_words(
            &yaml.get("validation"),
            &["default", "custom", "interactive", "score", "multi-pass"],
        )?;
        let is = |kind: &str| kinds.iter().chain(&validation).any(|word| word == kind);
        let objective = yaml.get("grading").or(yaml.get("scoring")).get("objective");
        if is("scoring") && objective.choice(&[("max", false), ("min", true)])? == Some(true) {
            return Err(unsupported(&objective.place(), "scores where less is better"));
        }
        let passes = keys.get("validation_passes").number(1.0..=f64::from(MOST_PASSES))?;
        let time = time_limit(folder, &keys, &ini)?;
        Ok(Self {
            format,
            name: name(&yaml.get("name").or(ini.get("name"))),
            is_scoring: is("scoring"),
            is_interactive: is("interactive"),
            passes: if is("multi-pass") { passes.map_or(2, |passes| passes as u32) } else { 1 },
            limits: limits(&keys, time)?,
            timing: time.is_none().then(|| timing(&keys, format)).transpose()?,
            building: Building {
                constants: constants(&yaml.get("constants"))?,
                languages: yaml
                    .get("languages")
                    .words()?
                    .into_iter()
                    .filter(|id| id != "all")
                    .collect(),
                code_limit: keys.get("code").number(1.0..=1e9)?.map(|size| size as u64 * 1024),
                ..Building::default()
            },
            validation,
            yaml,
            ini,
        })
    }

    pub fn validates(&self, word: &str) -> bool {
        self.validation.iter().any(|known| known == word)
    }

    /// An answer file tells such a problem's validator nothing that it must have.
    pub fn needs_answers(&self) -> bool {
        !self.is_interactive && self.passes == 1
    }
}

fn known_words(value: &Yaml, known: &[&str]) -> Result<Vec<String>> {
    let words = value.words()?;
    match words.iter().find(|word| !known.contains(&word.as_str())) {
        None => Ok(words),
        Some(word) => Err(unsupported(
            &value.place(),
            &format!("`{}` problems", text::clip(word.as_bytes(), 40)),
        )),
    }
}

fn name(value: &Yaml) -> Option<String> {
    let first = value.entries().next().map(|(_, name)| name);
    let chosen = value.get("en").or(first.unwrap_or(value.clone()));
    chosen.as_text().filter(|name| !name.trim().is_empty()).map(String::from)
}

/// Lines of `key = value`, as a map.
fn read_ini(folder: &Folder) -> Result<Yaml> {
    let Some(path) = folder.find(DOMJUDGE_MANIFEST)? else { return Ok(Yaml::default()) };
    let bytes = text::without_bom(error::read_limited(&path, MIB)?);
    let source = String::from_utf8_lossy(&bytes);
    let pairs =
        source.split(['\n', '\r']).filter_map(|line| line.split_once('=')).map(|(key, value)| {
            let value = value.trim();
            let quoted = ['"', '\'']
                .iter()
                .find_map(|quote| Some(value.strip_prefix(*quote)?.rsplit_once(*quote)?.0));
            (
                key.trim().to_lowercase(),
                quoted.unwrap_or_else(|| value.split(';').next().unwrap_or(value).trim()),
            )
        });
    Ok(Yaml::of_pairs(&text::path(&path), pairs.filter(|(_, value)| !value.is_empty())))
}

fn time_limit(folder: &Folder, keys: &Yaml, ini: &Yaml) -> Result<Option<Duration>> {
    let mut given = keys.get("time_limit");
    if let Some(path) = folder.find(".timelimit")?.filter(|_| given.is_null()) {
        let written = text::without_bom(error::read_limited(&path, 1024)?);
        let pair = [("seconds", &*String::from_utf8_lossy(written.trim_ascii()))];
        given = Yaml::of_pairs(&text::path(&path), pair.into_iter()).get("seconds");
    }
    Ok(given.or(ini.get("timelimit")).number(Limits::SECONDS)?.map(Duration::from_secs_f64))
}

fn limits(keys: &Yaml, time: Option<Duration>) -> Result<Limits> {
    let bytes = |key: &str| {
        Ok(keys.get(key).number(Limits::MEBIBYTES)?.map(|size| (size * MIB as f64) as u64))
    };
    // For compilers and validators these are guarantees, so they never lower our own.
    let allowance = |kind: &str, own: Allowance| -> Result<Allowance> {
        let time = keys.get(&format!("{kind}_time")).number(Limits::SECONDS)?;
        let memory: Result<Option<u64>> = bytes(&format!("{kind}_memory"));
        Ok(Allowance {
            time: own.time.max(Duration::from_secs_f64(time.unwrap_or(0.0))),
            memory: own.memory.max(memory?.unwrap_or(0)),
        })
    };
    let default = Limits::default();
    Ok(Limits {
        time: time.unwrap_or(default.time),
        memory: bytes("memory")?.unwrap_or(2048 * MIB),
        output: bytes("output")?.unwrap_or(8 * MIB),
        processes: IMPORTED_PROCESSES,
        compile: allowance("compilation", default.compile)?,
        jury: allowance("generator", allowance("validation", default.jury)?)?,
        ..default
    })
}

fn timing(keys: &Yaml, format: Format) -> Result<Timing> {
    let factor =
        keys.get("time_multipliers").get("ac_to_time_limit").or(keys.get("time_multiplier"));
    let usual = if format == Format::KattisLegacy { 5.0 } else { 2.0 };
    let resolution = keys.get("time_resolution").number(Limits::SECONDS)?.unwrap_or(1.0);
    Ok(Timing {
        factor: factor.number(1.0..=1e6)?.unwrap_or(usual),
        resolution: Duration::from_secs_f64(resolution),
    })
}

fn constants(all: &Yaml) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for (name, constant) in all.entries() {
        let plain = constant.get("value").or(constant.clone());
        let variants =
            constant.entries().map(|(variant, value)| (format!("{name}.{variant}"), value));
        for (name, value) in [(name.into(), plain.clone()), (format!("{name}.value"), plain)]
            .into_iter()
            .chain(variants)
        {
            let written = value.text()?.unwrap_or_default();
            if name.len().max(written.len()) > LONGEST_CONSTANT {
                return Err(value
                    .error("this constant is too long")
                    .remedy(format!("use at most {LONGEST_CONSTANT} bytes")));
            }
            constants.insert(name, written.to_string());
        }
    }
    Ok(constants)
}

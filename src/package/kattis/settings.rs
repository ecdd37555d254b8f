//! The keys of `testdata.yaml`, `test_group.yaml` and a test's own file, each inherited from above.

use super::Package;
use super::data::Case;
use crate::compare::{Comparison, Repeats};
use crate::error::Result;
use crate::package::folder::unsupported;
use crate::package::yaml::Yaml;
use crate::problem::{Format, Setup};

const KEYS: &str = "on_reject grading grader_flags accept_score reject_score range \
    input_validator_flags output_validator_flags max_score score_aggregation require_pass scoring \
    args input_validator_args output_validator_args answer_validator_args static_validator_args \
    input_visualizer_args output_visualizer_args full_feedback hint description";

#[derive(Clone, Default)]
pub struct Settings {
    /// The nearest last.
    configs: Vec<Yaml>,
}

impl Settings {
    /// These settings with a nearer file's laid over them.
    pub fn under(&self, package: &Package, config: &Yaml) -> Result<Self> {
        if config.has("static_validation_score") {
            return Err(unsupported(
                &config.get("static_validation_score").place(),
                "static validators",
            ));
        }
        config.unknown_keys(KEYS).into_iter().for_each(|warning| package.folder.warn(warning));
        let own = Some(config.clone()).filter(|config| !config.is_null());
        Ok(Self { configs: self.configs.iter().cloned().chain(own).collect() })
    }

    /// The nearest value under any of these spellings.
    pub fn get(&self, spellings: &[&str]) -> Yaml {
        let find =
            |config: &Yaml| spellings.iter().find(|key| config.has(key)).map(|key| config.get(key));
        self.configs.iter().rev().find_map(find).unwrap_or_default()
    }

    /// All but the test's place in the scoring.
    pub fn setup(&self, package: &Package, case: Option<&Case>) -> Result<Setup> {
        let config = package.config;
        let making = case.and_then(|case| case.making.clone()).unwrap_or_default();
        let mut setup = Setup {
            arguments: self.get(&["args"]).words()?,
            files: case.map(|case| case.files.clone()).unwrap_or_default(),
            reference: making.reference,
            generation: making.generation,
            ..Setup::default()
        };

        let validating = self.get(&["input_validator_args", "input_validator_flags"]);
        if let Some(name) = validating.get("name").as_text().filter(|_| validating.has("flags")) {
            setup.args_by_validator.insert(name.into(), validating.get("flags").words()?);
        } else if validating.is_map() {
            let words = |(name, words): (&str, Yaml)| Ok((name.to_string(), words.words()?));
            setup.args_by_validator = validating.entries().map(words).collect::<Result<_>>()?;
        } else {
            setup.validator_args = validating.words()?;
        }

        let for_all = config.yaml.get("validator_flags").or(config.ini.get("special_compare_args"));
        let own = self.get(&["output_validator_args", "output_validator_flags"]);
        if own.is_map() {
            return Err(unsupported(&own.place(), "choosing an output validator for each group"));
        }
        let flags = [for_all.words()?, own.words()?].concat();
        if package.has_checker {
            setup.checker_args = flags;
        } else {
            let repeats =
                if config.format == Format::Kattis { Repeats::Refused } else { Repeats::LastWins };
            let is_own = Comparison::from_flags(&for_all.words()?, repeats).is_ok();
            let comparison = Comparison::from_flags(&flags, repeats).map_err(|problem| {
                let place = if is_own { &own } else { &for_all };
                place.error(&problem).remedy("correct the default validator's flags")
            })?;
            setup.comparison = Some(comparison);
        }
        Ok(setup)
    }
}

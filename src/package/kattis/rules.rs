//! Each version's scoring keys, as rules of the scoring tree.

use super::Package;
use super::data::DataFolder;
use super::programs::Programs;
use super::settings::Settings;
use crate::error::Result;
use crate::package::yaml::Yaml;
use crate::problem::{Awards, Format, Rule, ScoreRule, VerdictRule, Worth};
use crate::units::Score;

const MOST_POINTS: f64 = 1e9;

/// Whether the package scores by `max_score` and `score_aggregation`, rather than by graders.
pub fn is_aggregated(package: &Package, data: &DataFolder) -> bool {
    let by_graders = data.uses(&["on_reject", "grading", "grader_flags", "accept_score", "range"]);
    let by_aggregation = data.uses(&["max_score", "score_aggregation", "require_pass", "scoring"]);
    package.config.is_scoring
        && (by_aggregation || (package.config.format == Format::Kattis && !by_graders))
}

/// A folder under the legacy rules, which also serve every pass-fail problem.
pub struct Graded {
    pub rule: Rule,
    pub worth: Worth,
    /// The end of its `range`.
    pub bound: Option<Score>,
}

impl Graded {
    pub fn read(
        package: &Package,
        settings: &Settings,
        programs: &mut Programs,
        is_root: bool,
    ) -> Result<Self> {
        let config = package.config;
        // Old packages give these in problem.yaml.
        let get = |key: &str| config.yaml.get("grading").get(key).or(settings.get(&[key]));
        let stops = [("break", true), ("continue", false), ("first_error", true), ("grade", false)];
        let mut rule = Rule {
            verdict: VerdictRule::WorstError,
            stops: get("on_reject").choice(&stops)?.unwrap_or(true),
            rejected_scores_nothing: is_root,
            ..Rule::default()
        };
        let (flags, grading) =
            (settings.get(&["grader_flags"]).words()?, settings.get(&["grading"]));
        if grading.choice(&[("default", false), ("custom", true)])? == Some(true) {
            rule.grader = Some((programs.grader(&grading)?, flags));
        } else {
            flags.iter().for_each(|flag| apply(flag, &mut rule, is_root));
        }
        let awards = match config.format {
            _ if !config.is_scoring || !package.has_checker => Awards::Forbidden,
            _ if config.validates("score") => Awards::Required,
            Format::Kattis => Awards::Any,
            _ => Awards::Forbidden,
        };
        let score = |key| get(key).number(-MOST_POINTS..=MOST_POINTS);
        let worth = Worth {
            accepted: score("accept_score")?.unwrap_or(1.0),
            rejected: score("reject_score")?.unwrap_or(0.0),
            awards,
        };
        Ok(Self { rule, worth, bound: upper_bound(&get("range"))? })
    }

    /// The most that one of its tests can earn.
    pub fn most_of_test(&self) -> Option<f64> {
        (self.worth.awards == Awards::Forbidden)
            .then(|| self.worth.accepted.max(self.worth.rejected))
    }

    /// The most that it can earn, given that of each part.
    pub fn most(&self, parts: &[Option<f64>]) -> Option<Score> {
        let parts =
            if self.rule.last_only { &parts[parts.len().saturating_sub(1)..] } else { parts };
        let all: Option<Vec<f64>> = parts.iter().copied().collect();
        let reachable = match self.rule.score {
            _ if self.rule.grader.is_some() => None,
            ScoreRule::Least => parts.iter().flatten().copied().reduce(f64::min),
            ScoreRule::Greatest => all.and_then(|all| all.into_iter().reduce(f64::max)),
            ScoreRule::Average => all.map(|all| all.iter().sum::<f64>() / all.len() as f64),
            ScoreRule::Sum | ScoreRule::AllOrNothing => all.map(|all| all.iter().sum()),
        };
        reachable.map(Score::from_points).into_iter().chain(self.bound).min()
    }
}

/// Like problemtools' default grader, this ignores the flags that it does not know.
fn apply(flag: &str, rule: &mut Rule, is_root: bool) {
    match flag {
        "worst_error" | "no_errors" => rule.verdict = VerdictRule::WorstError,
        "first_error" => rule.verdict = VerdictRule::FirstError,
        "always_accept" => rule.verdict = VerdictRule::AlwaysAccept,
        "sum" => rule.score = ScoreRule::Sum,
        "avg" => rule.score = ScoreRule::Average,
        "min" => rule.score = ScoreRule::Least,
        "max" => rule.score = ScoreRule::Greatest,
        "ignore_sample" => rule.last_only = is_root,
        "accept_if_any_accepted" => rule.accepts_any = true,
        _ => {}
    }
}

fn upper_bound(range: &Yaml) -> Result<Option<Score>> {
    let ends: Option<Vec<f64>> = range.words()?.iter().map(|word| word.parse().ok()).collect();
    match ends.as_deref() {
        Some([]) => Ok(None),
        Some(&[low, high]) if low <= high => {
            Ok((high <= MOST_POINTS).then(|| Score::from_points(high)))
        }
        _ => Err(range.error("this is no range").remedy("give two numbers, such as `0 100`")),
    }
}

/// `secret`, or a group in it, under the rules of 2025-09.
pub struct Aggregated {
    pub score: ScoreRule,
    pub most: Option<Score>,
    pub requires: Yaml,
}

impl Aggregated {
    pub fn read(folder: &DataFolder, is_secret: bool) -> Result<Self> {
        // The draft kept these under `scoring`.
        let get = |key: &str, drafted: &str| {
            folder.config.get(key).or(folder.config.get("scoring").get(drafted))
        };
        let kinds = [
            ("pass-fail", ScoreRule::AllOrNothing),
            ("sum", ScoreRule::Sum),
            ("min", ScoreRule::Least),
        ];
        let usual = if is_secret { ScoreRule::Sum } else { ScoreRule::AllOrNothing };
        let score = get("score_aggregation", "aggregation").choice(&kinds)?.unwrap_or(usual);
        let written = get("max_score", "score");
        let most = match written.as_text() {
            Some("unbounded") => None,
            _ => written
                .number(0.0..=MOST_POINTS)?
                .map(Score::from_points)
                .or(is_secret.then_some(Score::HUNDRED)),
        };
        if most.is_none() && score == ScoreRule::AllOrNothing {
            return Err(folder
                .config
                .error("a pass-fail group needs a `max_score`")
                .remedy("give it one"));
        }
        Ok(Self { score, most, requires: get("require_pass", "require_pass") })
    }

    /// Of each of its tests, if it has this many.
    pub fn worth(&self, tests: usize) -> Worth {
        let (accepted, awards) = match (self.score, self.most) {
            (ScoreRule::AllOrNothing, _) => (0.0, Awards::Forbidden),
            (_, None) => (0.0, Awards::Required),
            (ScoreRule::Sum, Some(most)) => (most.points() / tests as f64, Awards::Part),
            (_, Some(most)) => (most.points(), Awards::Part),
        };
        Worth { accepted, rejected: 0.0, awards }
    }
}

//! Each version's scoring keys, as rules of the scoring tree.

use judge_core::error::Result;
use judge_core::problem::{CheckerScore, Format, Node, Rule, ScoreRule, TestPoints, VerdictRule};
use judge_core::units::Score;

use super::data::DataFolder;
use super::package::Package;
use super::programs::Programs;
use super::settings::Settings;
use crate::context::Dialect;
use crate::folder::unsupported;
use crate::limits::MAX_POINTS;
use crate::yaml::Yaml;

/// Whether each value stops the group at its first failure.
const ON_REJECT: [(&str, bool); 4] =
    [("break", true), ("continue", false), ("first_error", true), ("grade", false)];

/// On DOMjudge, `on_reject: break` only makes a group's result known early. Its remaining tests are
/// still judged, and count, unless that decides the whole submission.
pub fn adjust_domjudge_breaks(nodes: &mut [Node], has_checker: bool) {
    let mut last_child = vec![0; nodes.len()];
    for (index, node) in nodes.iter().enumerate().skip(1) {
        last_child[node.parent.unwrap_or(0)] = index;
    }
    let mut ends_judging = vec![true; nodes.len()];
    for index in 1..nodes.len() {
        let parent = nodes[index].parent.unwrap_or(0);
        ends_judging[index] = ends_judging[parent]
            && (nodes[parent].rule.stop_on_reject || last_child[parent] == index);
        let rule = &mut nodes[index].rule;
        rule.stop_on_reject &= ends_judging[index];
        // Without a checker, such a group has nothing left to earn after a failure.
        rule.stop_on_reject |= rule.default_score.is_some() && !has_checker;
    }
}

/// Whether the package scores by `max_score` and `score_aggregation`, rather than by graders.
pub fn is_aggregated(package: &Package, data: &DataFolder) -> bool {
    let by_graders =
        data.uses_any_key(&["on_reject", "grading", "grader_flags", "accept_score", "range"]);
    let by_aggregation =
        data.uses_any_key(&["max_score", "score_aggregation", "require_pass", "scoring"]);
    package.config.is_scoring
        && (by_aggregation || (package.config.format == Format::Kattis && !by_graders))
}

/// A folder's scoring under the legacy rules, which are also used for every pass-fail problem.
pub struct LegacyScoring {
    pub rule: Rule,
    pub points: TestPoints,
    /// The ends of its `range`.
    pub range_min: Option<Score>,
    pub range_max: Option<Score>,
    /// Its tests' scores come from the checker, so their maximum is unknown.
    is_scored_by_checker: bool,
}

impl LegacyScoring {
    pub fn read(
        package: &Package,
        dialect: Dialect,
        folder: &DataFolder,
        settings: &Settings,
        programs: &mut Programs,
        is_root: bool,
    ) -> Result<Self> {
        match dialect {
            Dialect::Kattis => Self::read_kattis(package, settings, programs, is_root),
            Dialect::Domjudge => Self::read_domjudge(package, folder, is_root),
        }
    }

    /// DOMjudge makes a group of each folder that has a configuration file. A group inherits
    /// nothing, has its first failure's verdict, and keeps its score whatever that is.
    fn read_domjudge(package: &Package, folder: &DataFolder, is_root: bool) -> Result<Self> {
        let config = &folder.config;
        if config.get("grading").as_text() == Some("custom") {
            return Err(unsupported(
                &config.get("grading").location(),
                "graders under DOMjudge's rules",
            ));
        }
        let mut flags = Rule::default();
        let words = config.get("grader_flags").words()?;
        words.iter().for_each(|flag| apply_grader_flag(flag, &mut flags, is_root));
        let ignores_sample = is_root
            && folder
                .folder("sample")
                .is_some_and(|it| flags.last_part_only || it.config.is_null());
        let breaks = config.get("on_reject").choice(&ON_REJECT)?.unwrap_or(!config.is_null());
        let accept_score = config.get("accept_score").number(-MAX_POINTS..=MAX_POINTS)?;
        let default_score =
            accept_score.filter(|_| folder.has_own_cases() && !is_root).map(Score::from_points);
        let rule = Rule {
            score: flags.score,
            default_score,
            stop_on_reject: breaks && !ignores_sample,
            last_part_only: ignores_sample,
            ..Rule::default()
        };
        let checker_score = match package.has_checker {
            false => CheckerScore::Forbidden,
            true if folder.name == "sample" && config.is_null() => CheckerScore::Ignored,
            true => CheckerScore::AnyEvenIfRejected,
        };
        let points = TestPoints { checker_score, ..TestPoints::default() };
        let [range_min, range_max] = bounds(&config.get("range"))?;
        let is_scored_by_checker = package.checker_writes_score
            && checker_score != CheckerScore::Ignored
            && (default_score.is_none() || range_max.is_some());
        Ok(Self { rule, points, range_min, range_max, is_scored_by_checker })
    }

    fn read_kattis(
        package: &Package,
        settings: &Settings,
        programs: &mut Programs,
        is_root: bool,
    ) -> Result<Self> {
        let config = package.config;
        // Old packages give these in problem.yaml.
        let get = |key: &str| config.yaml.get("grading").get(key).or(settings.get(&[key]));
        let mut rule = Rule {
            verdict: VerdictRule::WorstError,
            stop_on_reject: get("on_reject").choice(&ON_REJECT)?.unwrap_or(true),
            zero_if_rejected: is_root,
            ..Rule::default()
        };
        let (flags, grading) =
            (settings.get(&["grader_flags"]).words()?, settings.get(&["grading"]));
        if grading.choice(&[("default", false), ("custom", true)])? == Some(true) {
            rule.grader = Some((programs.grader(&grading)?, flags));
        } else {
            flags.iter().for_each(|flag| apply_grader_flag(flag, &mut rule, is_root));
        }
        let checker_score = match config.format {
            _ if !config.is_scoring || !package.has_checker => CheckerScore::Forbidden,
            _ if config.validation_has("score") => CheckerScore::Required,
            Format::Kattis => CheckerScore::Any,
            _ => CheckerScore::Forbidden,
        };
        let score = |key| get(key).number(-MAX_POINTS..=MAX_POINTS);
        let points = TestPoints {
            accepted: score("accept_score")?.unwrap_or(1.0),
            rejected: score("reject_score")?.unwrap_or(0.0),
            checker_score,
        };
        let is_scored_by_checker = checker_score != CheckerScore::Forbidden;
        let [range_min, range_max] = bounds(&get("range"))?;
        Ok(Self { rule, points, range_min, range_max, is_scored_by_checker })
    }

    /// The maximum score of one of its tests, if that is known.
    pub fn max_test_score(&self) -> Option<f64> {
        (!self.is_scored_by_checker).then(|| self.points.accepted.max(self.points.rejected))
    }

    /// The folder's maximum score, given that of each test and subfolder.
    pub fn max_score(&self, parts: &[Option<f64>]) -> Option<Score> {
        self.reachable_score(parts).into_iter().chain(self.range_max).min()
    }

    /// The same by its rule alone, whatever its `range` says.
    pub fn reachable_score(&self, parts: &[Option<f64>]) -> Option<Score> {
        let parts =
            if self.rule.last_part_only { &parts[parts.len().saturating_sub(1)..] } else { parts };
        let all: Option<Vec<f64>> = parts.iter().copied().collect();
        let reachable = match self.rule.score {
            _ if self.rule.grader.is_some() => None,
            _ if self.rule.default_score.is_some() && !self.is_scored_by_checker => {
                self.rule.default_score.map(Score::points)
            }
            ScoreRule::Min | ScoreRule::Product => parts.iter().flatten().copied().reduce(f64::min),
            ScoreRule::Max => all.and_then(|all| all.into_iter().reduce(f64::max)),
            ScoreRule::Average => all.map(|all| all.iter().sum::<f64>() / all.len() as f64),
            ScoreRule::Sum | ScoreRule::AllOrNothing => all.map(|all| all.iter().sum()),
        };
        reachable.map(Score::from_points)
    }
}

/// Like problemtools' default grader, this ignores the flags that it does not know.
fn apply_grader_flag(flag: &str, rule: &mut Rule, is_root: bool) {
    match flag {
        "worst_error" | "no_errors" => rule.verdict = VerdictRule::WorstError,
        "first_error" => rule.verdict = VerdictRule::FirstError,
        "always_accept" => rule.verdict = VerdictRule::AlwaysAccept,
        "sum" => rule.score = ScoreRule::Sum,
        "avg" => rule.score = ScoreRule::Average,
        "min" => rule.score = ScoreRule::Min,
        "max" => rule.score = ScoreRule::Max,
        "ignore_sample" => rule.last_part_only = is_root,
        "accept_if_any_accepted" => rule.accept_if_any_accepted = true,
        _ => {}
    }
}

/// The ends of a range, each absent if it is infinite.
fn bounds(range: &Yaml) -> Result<[Option<Score>; 2]> {
    let ends: Option<Vec<f64>> = range.words()?.iter().map(|word| word.parse().ok()).collect();
    match ends.as_deref() {
        Some([]) => Ok([None; 2]),
        Some(&[low, high]) if low <= high => {
            Ok([low, high].map(|end| (end.abs() <= MAX_POINTS).then(|| Score::from_points(end))))
        }
        _ => Err(range.error("this is no range").remedy("give two numbers, such as `0 100`")),
    }
}

/// The scoring of `secret`, or of a group in it, under the rules of 2025-09.
pub struct GroupScoring {
    pub score: ScoreRule,
    pub max_score: Option<Score>,
    pub requires: Yaml,
}

impl GroupScoring {
    pub fn read(folder: &DataFolder, is_secret: bool) -> Result<Self> {
        // The draft kept these under `scoring`.
        let get = |key: &str, draft_key: &str| {
            folder.config.get(key).or(folder.config.get("scoring").get(draft_key))
        };
        let kinds = [
            ("pass-fail", ScoreRule::AllOrNothing),
            ("sum", ScoreRule::Sum),
            ("min", ScoreRule::Min),
        ];
        let default_rule = if is_secret { ScoreRule::Sum } else { ScoreRule::AllOrNothing };
        let score = get("score_aggregation", "aggregation").choice(&kinds)?.unwrap_or(default_rule);
        let value = get("max_score", "score");
        let max_score = match value.as_text() {
            Some("unbounded") => None,
            _ => value
                .number(0.0..=MAX_POINTS)?
                .map(Score::from_points)
                .or(is_secret.then_some(Score::HUNDRED)),
        };
        if max_score.is_none() && score == ScoreRule::AllOrNothing {
            return Err(folder
                .config
                .error("a pass-fail group needs a `max_score`")
                .remedy("give it one"));
        }
        Ok(Self { score, max_score, requires: get("require_pass", "require_pass") })
    }

    /// The points of each test, in a group with this many tests.
    pub fn test_points(&self, tests: usize) -> TestPoints {
        let (accepted, checker_score) = match (self.score, self.max_score) {
            (ScoreRule::AllOrNothing, _) => (0.0, CheckerScore::Forbidden),
            (_, None) => (0.0, CheckerScore::Required),
            (ScoreRule::Sum, Some(max_score)) => {
                (max_score.points() / tests as f64, CheckerScore::Partial)
            }
            (_, Some(max_score)) => (max_score.points(), CheckerScore::Partial),
        };
        TestPoints { accepted, rejected: 0.0, checker_score }
    }
}

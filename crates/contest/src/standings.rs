//! The standings, as a pure function of the submissions. See `docs/scoring.md`.

mod scorer;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use judge_core::error::{Error, Result};
use judge_core::text;
use judge_core::units::Score;
use judge_core::verdict::Verdict;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) use self::scorer::{ScoredRow, Scorer};
use crate::clock::Millis;
use crate::records::{ContestProblem, JudgingResult};
use crate::rules::{ScoringMode, ScoringRules};

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Team {
    pub id: String,
    pub name: String,
    pub extra_penalty: i64,
    /// Its name. Empty if it has none.
    pub organization: String,
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Group {
    /// In lower case, since `Juniors` and `juniors` are one group.
    pub id: String,
    pub name: String,
}

impl Group {
    /// A team's groups, from the id and the name of each.
    pub(crate) fn list<'a>(all: impl Iterator<Item = (&'a String, &'a String)>) -> Vec<Self> {
        let by_id = BTreeMap::from_iter(all.map(|(id, name)| (id.to_lowercase(), name)));
        let mut groups =
            Vec::from_iter(by_id.into_iter().map(|(id, name)| Self { id, name: name.clone() }));
        groups.sort_by(|one, other| one.name.cmp(&other.name));
        groups
    }
}

/// A submission, reduced to what the standings need.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a> {
    pub team: &'a str,
    pub problem: &'a str,
    /// Since the start of the contest.
    pub time: Millis,
    /// `None` makes it pending: it is unjudged, a judge error, or frozen.
    pub result: Option<AttemptResult<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct AttemptResult<'a> {
    pub solved: bool,
    /// Whether a rejection costs penalty time.
    pub penalised: bool,
    pub score: Score,
    pub subtasks: &'a BTreeMap<String, Score>,
}

impl<'a> AttemptResult<'a> {
    /// `None` for a judge error.
    pub(crate) fn from_judging(result: &'a JudgingResult) -> Option<Self> {
        (result.verdict != Verdict::Je).then(|| Self {
            solved: result.is_solve(),
            penalised: result.verdict != Verdict::Ce,
            score: result.score,
            subtasks: &result.subtasks,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Standings {
    pub rules: ScoringRules,
    pub problems: Vec<ContestProblem>,
    /// Best first; tied teams are sorted by name.
    pub rows: Vec<TeamRow>,
    /// Empty unless it is a combined ranking.
    pub parts: Vec<Part>,
}

/// One of the contests that a combined ranking sums.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub id: String,
    pub name: String,
    /// Where its problems are among all.
    pub columns: Range<usize>,
    /// By id, for the teams on its scoreboard.
    pub totals: HashMap<String, Total>,
}

/// A copy shares the team and the cells, so one board after another takes little more memory.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct TeamRow {
    pub rank: usize,
    pub team: Arc<Team>,
    /// One for each problem.
    pub cells: Arc<[ProblemResult]>,
}

/// One cell of the scoreboard. The counts stop at the submission that solved the problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct ProblemResult {
    pub judged: u32,
    /// How many of the judged submissions cost penalty time, if the problem is solved.
    pub rejected: u32,
    pub pending: u32,
    pub solve_minute: Option<i64>,
    pub is_first_to_solve: bool,
    pub score: Score,
    /// The minute in which the score last improved.
    pub score_minute: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    pub solved: usize,
    /// In minutes.
    pub penalty: i64,
    /// The minute of the last solve.
    pub last_solve: i64,
    pub score: Score,
}

/// Score, problems solved, score where lower is better, penalty and last solve. A smaller key is
/// better, and equal keys tie.
pub type RankKey = (Reverse<Score>, Reverse<usize>, Score, i64, i64);

/// The rank, the [`name_order`] and the id.
type SortKey = (RankKey, (String, String), String);

impl ScoringRules {
    pub(crate) fn for_problems(self, problems: &[ContestProblem]) -> Self {
        let is_min = problems.iter().any(|problem| problem.lower_is_better);
        Self { lower_is_better: is_min && self.scoring == ScoringMode::Ioi, ..self }
    }

    /// Refuses problems whose scores these rules cannot add up.
    pub fn check_problems(self, problems: &[ContestProblem]) -> Result<()> {
        let find = |is_min| problems.iter().find(|problem| problem.lower_is_better == is_min);
        let (ScoringMode::Ioi, Some(min), Some(max)) = (self.scoring, find(true), find(false))
        else {
            return Ok(());
        };
        let [min, max] = [min, max].map(|problem| text::clip(problem.id.as_bytes(), 60));
        Err(Error::input(format!(
            "a lower score is better in {min} and a higher one in {max}, so their total cannot rank teams"
        ))
        .remedy("hold them as separate contests, or rank by problems solved with scoring = \"icpc\""))
    }

    /// Where lower is better, there is no score without a solve: 0 would look like the best.
    pub fn shown_score(self, score: Score, has_solve: bool) -> Option<Score> {
        (has_solve || !self.lower_is_better).then_some(score)
    }
}

impl TeamRow {
    pub fn total(&self, rules: ScoringRules) -> Total {
        let solves = self.cells.iter().filter_map(|cell| Some((cell.solve_minute?, cell.rejected)));
        let penalties = solves.clone().map(|(minute, rejected)| {
            minute.saturating_add(rules.penalty.saturating_mul(rejected.into()))
        });
        Total {
            solved: solves.clone().count(),
            penalty: match rules.scoring {
                ScoringMode::Icpc => penalties.fold(self.team.extra_penalty, i64::saturating_add),
                ScoringMode::Ioi => 0,
            },
            last_solve: solves.map(|(minute, _)| minute).max().unwrap_or(0),
            score: self.cells.iter().map(|cell| cell.score).sum(),
        }
    }

    pub fn rank_key(&self, rules: ScoringRules) -> RankKey {
        let total = self.total(rules);
        match rules.scoring {
            ScoringMode::Icpc => (
                Reverse(Score::ZERO),
                Reverse(total.solved),
                Score::ZERO,
                total.penalty,
                total.last_solve,
            ),
            // Leaving a problem out lowers the total, so the solves come first.
            ScoringMode::Ioi if rules.lower_is_better => {
                (Reverse(Score::ZERO), Reverse(total.solved), total.score, 0, 0)
            }
            ScoringMode::Ioi => (Reverse(total.score), Reverse(0), Score::ZERO, 0, 0),
        }
    }

    /// The order of the rows: by rank, then by name.
    pub(crate) fn sort_key(&self, rules: ScoringRules) -> SortKey {
        (self.rank_key(rules), name_order(&self.team.name), self.team.id.clone())
    }
}

/// The key that sorts names. Accents and case matter only as a tie-break.
pub fn name_order(name: &str) -> (String, String) {
    (fold(name), name.to_owned())
}

/// The text in lower case and without accents.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    String::from_iter(text.nfkd().filter(|&c| !is_combining_mark(c))).to_lowercase()
}

/// Computes the standings. Attempts in the same millisecond count in the order given, and those of
/// an unknown team or problem are ignored.
pub(crate) fn standings(
    rules: ScoringRules,
    problems: Vec<ContestProblem>,
    teams: Vec<Team>,
    attempts: Vec<Attempt>,
) -> Standings {
    let row_of: HashMap<&str, usize> = teams.iter().map(|team| team.id.as_str()).zip(0..).collect();
    let mut by_row = vec![Vec::new(); teams.len()];
    for (number, attempt) in (0..).zip(attempts) {
        if let Some(&row) = row_of.get(attempt.team) {
            by_row[row].push((number, attempt));
        }
    }
    let scorer = Scorer::new(rules, problems);
    let rows = teams.into_iter().zip(by_row).map(|(team, attempts)| scorer.row(team, attempts));
    scorer.rank(Vec::from_iter(rows).iter())
}

/// Like [`standings`], but every team of one section ranks above those of the next. Each section has
/// its own first solves.
pub(crate) fn in_sections(
    rules: ScoringRules,
    problems: Vec<ContestProblem>,
    sections: impl Iterator<Item = Vec<Team>>,
    attempts: Vec<Attempt>,
) -> Standings {
    let mut rows = Vec::new();
    for teams in sections {
        let (section, above) =
            (standings(rules, problems.clone(), teams, attempts.clone()), rows.len());
        rows.extend(section.rows.into_iter().map(|row| TeamRow { rank: above + row.rank, ..row }));
    }
    Standings { rules, problems, rows, parts: Vec::new() }
}

impl Standings {
    /// Assigns ranks to rows that are already sorted.
    pub(crate) fn ranked(
        rules: ScoringRules,
        problems: Vec<ContestProblem>,
        mut rows: Vec<TeamRow>,
    ) -> Self {
        let mut previous = None;
        for (row, position) in rows.iter_mut().zip(1..) {
            let key = row.rank_key(rules);
            row.rank = match previous {
                Some((previous_key, rank)) if previous_key == key => rank,
                _ => position,
            };
            previous = Some((key, row.rank));
        }
        Self { rules, problems, rows, parts: Vec::new() }
    }

    /// Keeps only some teams, and ranks them among themselves.
    pub fn filter_teams(&self, keep: impl Fn(&Team) -> bool) -> Self {
        let rows = self.rows.iter().filter(|row| keep(&row.team)).cloned().collect();
        Self { parts: self.parts.clone(), ..Self::ranked(self.rules, self.problems.clone(), rows) }
    }

    pub fn is_ioi(&self) -> bool {
        self.rules.scoring == ScoringMode::Ioi
    }
}

//! The scoreboard's HTML table.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use askama::Template;
use judge_contest::records::ContestProblem;
use judge_contest::standings::{Group, Part, ProblemResult, Standings, TeamRow};
use judge_core::units::Score;

use super::response::url_encode;
use super::widgets::Label;

/// The numbers of problems that board.css has a size of type for.
const SIZES: [usize; 5] = [8, 14, 20, 26, 40];
/// A combined ranking with more problems than this shows only its contests' totals.
const MAX_COMBINED_PROBLEMS: usize = 16;
/// A longer name gets smaller type, so that its row stays low.
const LONG_NAME_CHARS: usize = 36;

/// What each page of a table takes from all of its rows. Most of that is how much detail they need, so
/// that results which rank differently do not look the same.
pub struct Summary {
    total_decimals: i32,
    subtotal_decimals: i32,
    /// By problem.
    decimals: Vec<i32>,
    /// The pairs of problems solved and penalty among which the last solve decides.
    broken_ties: HashSet<(usize, i64)>,
    /// By problem, how many teams have solved it.
    solves: Vec<usize>,
}

impl Summary {
    /// `rows` are all that will be shown under the heading of `standings`.
    pub fn new<'a>(standings: &Standings, rows: impl Iterator<Item = &'a TeamRow> + Clone) -> Self {
        let totals = Vec::from_iter(rows.clone().map(|row| row.total(standings.rules)));
        let keys = totals.iter().map(|total| ((total.solved, total.penalty), total.last_solve));
        let keys = Vec::from_iter(BTreeSet::from_iter(keys));
        let broken_ties = keys.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        // Row by row, since each has its cells in a place of its own.
        let scores = standings.problems.iter().map(|problem| Vec::from_iter(problem.max_score));
        let (mut scores, mut solves) = (Vec::from_iter(scores), vec![0; standings.problems.len()]);
        for row in rows.filter(|_| standings.is_ioi()) {
            scores.iter_mut().zip(&*row.cells).for_each(|(all, cell)| all.push(cell.score));
        }
        for row in &standings.rows {
            for (count, cell) in solves.iter_mut().zip(&*row.cells) {
                *count += usize::from(cell.solve_minute.is_some());
            }
        }
        let subtotals = standings.parts.iter().flat_map(|part| part.totals.values());
        Self {
            total_decimals: decimals(totals.iter().map(|total| total.score)),
            subtotal_decimals: decimals(subtotals.map(|total| total.score)),
            decimals: scores.into_iter().map(|all| decimals(all.into_iter())).collect(),
            broken_ties: broken_ties.map(|pair| pair[0].0).collect(),
            solves,
        }
    }
}

/// The fewest decimals, from 2, that tell these scores from each other and from 0. A score has 6.
fn decimals(scores: impl Iterator<Item = Score>) -> i32 {
    let mut distinct = BTreeSet::from([Score::ZERO]);
    distinct.extend(scores);
    let is_enough = |&decimals: &i32| {
        distinct.iter().map(|score| score.rounded(decimals)).is_sorted_by(|low, high| low < high)
    };
    (2..6).find(is_enough).unwrap_or(6)
}

/// What a table says above its rows.
#[derive(Clone, Default)]
pub struct Captions {
    /// Of a combined ranking.
    pub title: String,
    /// If the table has only its teams.
    pub group: Option<Group>,
    /// Such as that the board is frozen.
    pub notices: Vec<String>,
}

/// Where a page is among those of a long table.
pub struct PageLinks {
    /// Pages and rows count from 1.
    pub current: usize,
    pub last: usize,
    pub shown: RangeInclusive<usize>,
    /// How many teams have `words`, in a search.
    pub found: Option<usize>,
    pub words: String,
    /// How each link starts.
    pub query: String,
}

impl PageLinks {
    /// Those that are offered, each with whether some are left out before it. With steps of 10, any of
    /// 100 pages is a few clicks away.
    fn numbers(&self) -> Vec<(usize, bool)> {
        let near = [-10, -1, 0, 1, 10].map(|step| self.current.saturating_add_signed(step));
        let all = near.into_iter().chain([1, self.last]).map(|it| it.clamp(1, self.last));
        let all = BTreeSet::from_iter(all);
        all.iter().map(|&number| (number, number > 1 && !all.contains(&(number - 1)))).collect()
    }

    fn link(&self, number: impl std::fmt::Display) -> String {
        let search = self.found.map(|_| format!("team={}&", url_encode(&self.words)));
        format!("{}{}page={number}", self.query, search.unwrap_or_default())
    }
}

/// One that follows the totals.
enum Column<'a> {
    /// With its index.
    Problem(usize),
    Subtotal(&'a Part),
}

#[derive(Template)]
#[template(path = "web/board.html")]
pub struct Table<'a> {
    pub standings: &'a Standings,
    summary: &'a Summary,
    captions: &'a Captions,
    columns: Vec<Column<'a>>,
    shows_problems: bool,
    /// `None` for all rows.
    page: Option<(Vec<&'a TeamRow>, PageLinks)>,
}

impl<'a> Table<'a> {
    pub fn new(standings: &'a Standings, summary: &'a Summary, captions: &'a Captions) -> Self {
        let Standings { problems, parts, .. } = standings;
        let shows_problems = parts.is_empty() || problems.len() <= MAX_COMBINED_PROBLEMS;
        let of_part = |part: &'a Part| {
            let problems = part.columns.clone().filter(move |_| shows_problems);
            problems.map(Column::Problem).chain([Column::Subtotal(part)])
        };
        let columns = match parts.is_empty() {
            true => (0..problems.len()).map(Column::Problem).collect(),
            false => parts.iter().flat_map(of_part).collect(),
        };
        Self { standings, summary, captions, columns, shows_problems, page: None }
    }

    /// With only these rows.
    pub fn page(self, rows: Vec<&'a TeamRow>, links: PageLinks) -> Self {
        Self { page: Some((rows, links)), ..self }
    }

    fn rows(&self) -> Vec<&'a TeamRow> {
        let all = || self.standings.rows.iter().collect();
        self.page.as_ref().map_or_else(all, |(rows, _)| rows.clone())
    }

    pub fn row<'r>(&'r self, row: &'r TeamRow) -> Row<'r> {
        Row { standings: self.standings, summary: self.summary, columns: &self.columns, row }
    }

    fn size(&self) -> usize {
        // In all sizes but the first, a subtotal is wider than a problem.
        let count = self.columns.len();
        let width = if count <= SIZES[0] { count } else { count + self.standings.parts.len() / 2 };
        SIZES.into_iter().find(|&size| width <= size).unwrap_or(width)
    }

    fn problem(&self, index: &usize) -> &ContestProblem {
        &self.standings.problems[*index]
    }

    /// Two contests may have a problem with the same id.
    fn label(problem: &ContestProblem) -> Label {
        Label::new(std::slice::from_ref(problem), &problem.id)
    }

    /// The headings of the columns between the team and the problems.
    fn totals(&self) -> &'static [&'static str] {
        if self.standings.rules.lower_is_better {
            &["Solved", "Score"]
        } else if self.standings.is_ioi() {
            &["Score"]
        } else {
            &["Solved", "Penalty"]
        }
    }

    fn solves(&self, problem: &usize) -> usize {
        self.summary.solves[*problem]
    }
}

#[derive(Template)]
#[template(path = "web/board_row.html")]
pub struct Row<'a> {
    standings: &'a Standings,
    summary: &'a Summary,
    columns: &'a [Column<'a>],
    row: &'a TeamRow,
}

impl Row<'_> {
    fn total_score(&self) -> Score {
        self.row.total(self.standings.rules).score.rounded(self.summary.total_decimals)
    }

    fn cell(&self, problem: &usize) -> &ProblemResult {
        &self.row.cells[*problem]
    }

    /// The team's figure in one contest, and what goes under it.
    fn subtotal(&self, part: &Part) -> (String, String) {
        let Some(total) = part.totals.get(&self.row.team.id) else {
            return ("–".into(), String::new());
        };
        let score = total.score.rounded(self.summary.subtotal_decimals).to_string();
        match self.standings.is_ioi() {
            true if !self.standings.rules.lower_is_better => (score, String::new()),
            _ if total.solved == 0 && total.penalty == 0 => ("0".into(), String::new()),
            true => (total.solved.to_string(), score),
            false => (total.solved.to_string(), total.penalty.to_string()),
        }
    }

    /// The minute of the last solve, if the rank depends on it.
    fn tie_break(&self) -> Option<i64> {
        let total = self.row.total(self.standings.rules);
        let is_needed = self.summary.broken_ties.contains(&(total.solved, total.penalty));
        is_needed.then_some(total.last_solve)
    }

    /// How many rejections cost no penalty.
    fn free_tries(&self, cell: &ProblemResult) -> u32 {
        let counted = cell.rejected + u32::from(cell.solve_minute.is_some());
        if self.standings.is_ioi() { 0 } else { cell.judged.saturating_sub(counted) }
    }

    /// The cell's CSS class, symbol and number. The symbol says all that the colour does.
    fn cell_content(&self, problem: &usize) -> (&'static str, &'static str, String) {
        let cell = self.cell(problem);
        let score = || {
            let score = self.standings.rules.shown_score(cell.score, cell.solve_minute.is_some());
            score
                .filter(|_| self.standings.is_ioi() && cell.judged > 0)
                .map(|score| score.rounded(self.summary.decimals[*problem]).to_string())
                .unwrap_or_default()
        };
        let solve =
            |minute: i64| if self.standings.is_ioi() { score() } else { minute.to_string() };
        match cell.solve_minute {
            Some(minute) if cell.is_first_to_solve => ("first", "★", solve(minute)),
            Some(minute) => ("solved", "✓", solve(minute)),
            None if cell.pending > 0 => ("pending", "?", score()),
            None if cell.score > Score::ZERO => ("partial", "", score()),
            None => ("failed", "✗", score()),
        }
    }
}

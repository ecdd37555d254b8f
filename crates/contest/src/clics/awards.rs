//! The awards that follow from the standings, once the contest is over.

use std::collections::BTreeMap;

use judge_core::units::Score;
use serde_json::{Value, json};

use crate::clock::Phase;
use crate::id::unique_id_from_name;
use crate::standings::{Standings, TeamRow};
use crate::visibility::ContestView;

fn award<'r>(id: &str, citation: String, rows: impl IntoIterator<Item = &'r TeamRow>) -> Value {
    let teams = Vec::from_iter(rows.into_iter().map(|row| &row.team.id));
    json!({"id": unique_id_from_name(id), "citation": citation, "team_ids": teams})
}

/// A team without any points gets no award.
fn rows_with_points(standings: &Standings) -> impl Iterator<Item = &TeamRow> {
    standings.rows.iter().filter(|row| {
        let total = row.total(standings.rules);
        total.solved > 0 || total.score > Score::ZERO
    })
}

fn winners(standings: &Standings) -> impl Iterator<Item = &TeamRow> {
    rows_with_points(standings).filter(|row| row.rank == 1)
}

/// Empty until the contest has ended. `standings` must be those of `view`.
pub fn list(view: ContestView, standings: &Standings) -> Vec<Value> {
    if view.phase() != Phase::Ended || !view.can_see_board() {
        return Vec::new();
    }
    let mut awards = vec![award("winner", "Winner".into(), winners(standings))];
    if let Some(counts) = view.presentation().medals {
        awards.extend(medals(standings, counts.map(usize::from)));
    }
    for (column, problem) in standings.problems.iter().enumerate() {
        awards.push(award(
            &format!("first-to-solve-{}", problem.id),
            format!("First to solve problem {}", problem.label),
            standings.rows.iter().filter(|row| row.cells[column].is_first_to_solve),
        ));
    }
    for (id, group) in view.groups() {
        let in_group = standings.filter_teams(|team| view.is_in_group(&team.id, &id));
        let citation = format!("Winner of {}", group.name);
        awards.push(award(&format!("group-winner-{id}"), citation, winners(&in_group)));
    }
    awards
}

fn medals(standings: &Standings, counts: [usize; 3]) -> Vec<Value> {
    let mut awards = Vec::new();
    let mut last_rank = 0;
    for (metal, count) in ["Gold", "Silver", "Bronze"].into_iter().zip(counts) {
        let ranks = last_rank + 1..=last_rank + count;
        let rows = rows_with_points(standings).filter(|row| ranks.contains(&row.rank));
        awards.push(award(
            &format!("{}-medal", metal.to_lowercase()),
            format!("{metal} medal"),
            rows,
        ));
        last_rank += count;
    }
    if !standings.is_ioi() {
        awards.extend(ranks(standings, last_rank));
    }
    awards
}

/// Ranks as at the ICPC World Finals: below the medals only the number solved counts, and teams
/// below the median get an honorable mention instead.
fn ranks(standings: &Standings, last_medal: usize) -> Vec<Value> {
    let solved = |row: &TeamRow| row.total(standings.rules).solved;
    let median = standings.rows.get(standings.rows.len() / 2).map_or(0, solved);
    let (mut ranked, mut unranked) = (BTreeMap::<usize, Vec<&TeamRow>>::new(), Vec::new());
    let mut rank_by_solved = BTreeMap::new();
    for row in &standings.rows {
        let rank = match solved(row) {
            1.. if row.rank <= last_medal => row.rank,
            count if count >= median.max(1) => *rank_by_solved.entry(count).or_insert(row.rank),
            _ => {
                unranked.push(row);
                continue;
            }
        };
        ranked.entry(rank).or_default().push(row);
    }
    let ranked = ranked
        .into_iter()
        .map(|(rank, rows)| award(&format!("rank-{rank}"), format!("Rank {rank}"), rows));
    ranked.chain([award("honorable-mention", "Honorable mention".into(), unranked)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::ScoringRules;
    use crate::standings::{ProblemResult, Team};

    #[test]
    fn below_the_medals_teams_rank_by_the_number_solved() {
        let row = |(solved, rank): (usize, usize)| TeamRow {
            rank,
            team: Team { id: rank.to_string(), ..Team::default() }.into(),
            cells: vec![
                ProblemResult { solve_minute: Some(1), ..ProblemResult::default() };
                solved
            ]
            .into(),
        };
        let rows = [4, 3, 3, 3, 2, 2, 1, 0].into_iter().zip(1..).map(row).collect();
        let standings = Standings::ranked(ScoringRules::default(), Vec::new(), Vec::new());
        let standings = Standings { rows, ..standings };
        let awards = medals(&standings, [1, 0, 1]).into_iter();
        let awards = awards.map(|award| format!("{} {}", award["id"], award["team_ids"]));
        assert_eq!(
            Vec::from_iter(awards).join(" ").replace('"', ""),
            "gold-medal [1] silver-medal [] bronze-medal [2] rank-1 [1] rank-2 [2] rank-3 [3,4] \
             rank-5 [5,6] honorable-mention [7,8]"
        );
    }
}

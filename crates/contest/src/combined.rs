//! A ranking that sums several contests of a site, as a two-day olympiad needs.
//!
//! It is made of finished [`Standings`], so it shows nothing that they do not.

use std::collections::BTreeMap;
use std::sync::Arc;

use judge_core::error::{Error, Result};

use crate::rules::{ScoringMode, ScoringRules};
use crate::standings::{Part, ProblemResult, Standings, Team, TeamRow};

/// One of the contests to sum.
pub struct ContestStandings<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub standings: &'a Standings,
}

/// The rules that all of these contests have. Each comes with its id.
pub fn common_rules<'a>(
    mut contests: impl Iterator<Item = (&'a str, ScoringRules)>,
) -> Result<ScoringRules> {
    let (first, rules) = contests.next().unwrap_or_default();
    for (other, other_rules) in contests {
        let key = match rules.scoring {
            scoring if scoring != other_rules.scoring => "scoring",
            ScoringMode::Icpc if rules.penalty != other_rules.penalty => "penalty",
            _ => continue,
        };
        let message = format!("{first} and {other} differ in `{key}`, so they cannot be summed");
        return Err(Error::input(message).remedy(format!("give both the same `{key}`")));
    }
    Ok(rules)
}

/// Ranks every team that is in any of the standings, as if they were one contest.
pub fn combine(contests: &[ContestStandings]) -> Result<Standings> {
    let problems = Vec::from_iter(contests.iter().flat_map(|it| &it.standings.problems).cloned());
    let rules = common_rules(contests.iter().map(|it| (it.id, it.standings.rules)))?;
    rules.check_problems(&problems)?;
    let (rules, mut rows, mut parts) = (rules.for_problems(&problems), BTreeMap::new(), Vec::new());
    let mut start = 0;
    for &ContestStandings { id, name, standings } in contests {
        let columns = start..start + standings.problems.len();
        for row in &standings.rows {
            let sum = rows.entry(&row.team.id).or_insert_with(|| TeamRow {
                rank: 0,
                team: Arc::default(),
                cells: vec![ProblemResult::default(); problems.len()].into(),
            });
            // A finalised contest keeps the groups of its day. The last contest's count.
            let extra_penalty = sum.team.extra_penalty.saturating_add(row.team.extra_penalty);
            sum.team = Team { extra_penalty, ..Team::clone(&row.team) }.into();
            Arc::make_mut(&mut sum.cells)[columns.clone()].copy_from_slice(&row.cells);
        }
        let totals = standings.rows.iter().map(|row| (row.team.id.clone(), row.total(rules)));
        start = columns.end;
        parts.push(Part { id: id.into(), name: name.into(), columns, totals: totals.collect() });
    }
    let mut rows = Vec::from_iter(rows.into_values());
    rows.sort_by_cached_key(|row| row.sort_key(rules));
    Ok(Standings { parts, ..Standings::ranked(rules, problems, rows) })
}

#[cfg(test)]
mod tests {
    use judge_core::spreadsheet;
    use judge_core::units::Score;

    use super::*;
    use crate::clock::MINUTE;
    use crate::records::ContestProblem;
    use crate::standings::{Attempt, AttemptResult, standings};

    /// One problem. Each team has its extra penalty, and the minute and points of its one submission.
    fn day(scoring: ScoringMode, is_min: bool, teams: &[(&str, i64, i64, u8)]) -> Standings {
        let subtasks = &BTreeMap::new();
        let problems = vec![ContestProblem { lower_is_better: is_min, ..Default::default() }];
        let attempts = teams.iter().map(|&(team, _, minute, points)| {
            let score = Score::from_points(points.into());
            let result = AttemptResult { solved: points > 0, penalised: true, score, subtasks };
            Attempt { team, problem: "", time: minute * MINUTE, result: Some(result) }
        });
        let teams = teams.iter().map(|&(id, extra_penalty, ..)| Team {
            id: id.into(),
            extra_penalty,
            ..Team::default()
        });
        let rules = ScoringRules { scoring, ..ScoringRules::default() }.for_problems(&problems);
        standings(rules, problems, teams.collect(), attempts.collect())
    }

    fn csv(one: &Standings, two: &Standings) -> Result<String> {
        let days = [("one", one), ("two", two)];
        let sum =
            combine(&days.map(|(id, standings)| ContestStandings { id, name: id, standings }))?;
        spreadsheet::to_string(&sum.csv_header(), sum.csv_rows())
    }

    #[test]
    fn solves_and_penalties_add_up() {
        let one =
            day(ScoringMode::Icpc, false, &[("a", 5, 10, 1), ("b", 0, 40, 1), ("c", 0, 1, 1)]);
        let two =
            day(ScoringMode::Icpc, false, &[("a", 5, 50, 1), ("b", 0, 30, 1), ("d", 0, 1, 0)]);
        assert_eq!(
            csv(&one, &two).unwrap(),
            "rank,team,name,solved,penalty,score,one_solved,one_penalty,two_solved,two_penalty\n\
             1,b,,2,70,0,1,40,1,30\n2,a,,2,70,0,1,15,1,55\n3,c,,1,1,0,1,1,,\n4,d,,0,0,0,,,0,0\n"
        );
    }

    #[test]
    fn where_lower_is_better_a_missed_day_is_no_gain() {
        let one = day(ScoringMode::Ioi, true, &[("a", 0, 1, 9), ("b", 0, 1, 2)]);
        let two = day(ScoringMode::Ioi, true, &[("a", 0, 1, 9), ("b", 0, 1, 0)]);
        assert!(csv(&one, &two).unwrap().ends_with("\n1,a,,2,0,18,9,9\n2,b,,1,0,2,2,\n"));
    }

    #[test]
    fn different_rules_are_not_summed() {
        let [icpc, high, low] =
            [(ScoringMode::Icpc, false), (ScoringMode::Ioi, false), (ScoringMode::Ioi, true)]
                .map(|(scoring, is_min)| day(scoring, is_min, &[]));
        let mut mild = icpc.clone();
        mild.rules.penalty = 5;
        for (one, two, cause) in [
            (&icpc, &high, "`scoring`"),
            (&icpc, &mild, "`penalty`"),
            (&high, &low, "a lower score"),
        ] {
            assert!(csv(one, two).unwrap_err().message.contains(cause));
        }
    }
}

//! `judge standings` on event feeds, which is also where the scoring rules are pinned.

use serde_json::{Value, json};

use crate::common::{self, Finished};

fn event(kind: &str, data: Value) -> String {
    format!("{}\n", json!({"type": kind, "id": data.get("id"), "data": data}))
}

/// The contest, the problems A and B, and these teams.
fn opening(contest: Value, teams: &[&str]) -> String {
    let problems =
        json!([{"id": "b", "label": "B", "ordinal": 2}, {"id": "a", "label": "A", "ordinal": 1}]);
    let teams =
        teams.iter().map(|name| event("teams", json!({"id": name.to_lowercase(), "name": name})));
    event("contest", contest) + &event("problems", problems) + &teams.collect::<String>()
}

/// For each `team problem time verdict`, a submission and its judgement.
fn attempts(table: &str) -> (String, Vec<String>) {
    let attempt = |(line, id): (&str, u32)| {
        let ([team, problem, time, verdict], id) =
            (line.split_whitespace().collect::<Vec<_>>().try_into().unwrap(), id.to_string());
        let verdict: Option<&str> = Some(verdict).filter(|&verdict| verdict != "?");
        (
            event(
                "submissions",
                json!({"id": id, "team_id": team, "problem_id": problem, "contest_time": time}),
            ),
            event(
                "judgements",
                json!({"id": id, "submission_id": id, "judgement_type_id": verdict}),
            ),
        )
    };
    table.trim().lines().zip(1..).map(attempt).unzip()
}

fn standings(feed: &str, flags: &[&str]) -> Finished {
    let folder = common::folder(&[("event-feed.ndjson", feed)]);
    common::finish(common::judge().arg("standings").arg(folder.path()).args(flags))
}

#[track_caller]
fn rows(feed: &str, flags: &[&str]) -> Vec<String> {
    let finished = standings(feed, &[flags, &["--csv", "-"]].concat());
    assert_eq!(
        finished.stdout.lines().next(),
        Some("rank,team,name,solved,penalty,score"),
        "{}",
        finished.stderr
    );
    finished.stdout.lines().skip(1).map(String::from).collect()
}

const ICPC: &str = "
    ann a 0:05:00     WA
    ann a 0:06:00     CE
    ann a 0:07:00     JE
    ann a 0:10:59.999 AC
    ann a 0:11:00     WA
    ann b 0:50:00     AC
    ben a 0:35:00     AC
    ben b 0:45:30     AC
    cat a 0:35:40     AC
    cat b 0:45:00     AC
    dan a 0:01:00     TLE
    dan b 0:02:00     ?
    dan b 1:00:00     AC
    dan a -0:00:01    AC";

#[test]
fn icpc_rules_hold_in_both_versions_whatever_the_order_of_judging() {
    let (submissions, mut judgements) = attempts(ICPC);
    for penalty in [json!(20), json!("0:20:00")] {
        let contest = json!({"duration": "1:00:00", "scoreboard_freeze_duration": "0:15:00", "penalty_time": penalty});
        let start = opening(contest, &["Zoe", "Dan", "Cat", "Émile", "Ben", "Ann"]) + &submissions;
        let table = standings(&(start.clone() + &judgements.concat()), &[]).stdout;
        for _ in 0..3 {
            judgements.rotate_left(5);
            judgements.swap(0, 7);
            assert_eq!(standings(&(start.clone() + &judgements.concat()), &[]).stdout, table);
        }
        let feed = start + &judgements.concat();
        let ranked = [
            "1,ben,Ben,2,80,0",
            "1,cat,Cat,2,80,0",
            "3,ann,Ann,2,80,0",
            "4,dan,Dan,0,0,0",
            "4,émile,Émile,0,0,0",
            "4,zoe,Zoe,0,0,0",
        ];
        assert_eq!(rows(&feed, &[]), ranked);
        assert_eq!(rows(&feed, &["--public"])[..2], ["1,ann,Ann,1,30,0", "2,ben,Ben,1,35,0"]);
    }
}

#[test]
fn the_first_solve_waits_for_earlier_submissions() {
    let first = |verdict: &str| {
        let (submissions, judgements) =
            attempts(&format!("ann a 0:01:00 {verdict}\nben a 0:01:01 AC"));
        let feed = opening(json!({}), &["Ann", "Ben"]) + &submissions + &judgements.concat();
        let document = standings(&feed, &["--json"]).json();
        let row = document["rows"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["problems"][0]["first"] == true);
        row.map(|row| row["team"].as_str().unwrap().to_owned()).unwrap_or_default()
    };
    assert_eq!(["AC", "WA", "?"].map(first), ["ann", "ben", ""]);
}

#[test]
fn later_events_replace_and_delete_earlier_ones() {
    let (submissions, judgements) =
        attempts("ann a 0:01:00 WA\nann a 0:02:00 AC\nann b 0:03:00 AC\nben a 0:04:00 AC");
    let feed = opening(json!({"penalty_time": 7}), &["Ann", "Ben"])
        + &submissions
        + &judgements.concat()
        + "\n";
    let again = |current| json!({"id": "9", "submission_id": "1", "judgement_type_id": "AC", "current": current});
    for (more, expected) in [
        (String::new(), "1,ann,Ann,2,12,0"),
        (event("judgements", again(json!(null))), "1,ann,Ann,2,4,0"),
        (event("judgements", again(json!(false))), "1,ann,Ann,2,12,0"),
        (
            event("judgement-types", json!({"id": "WA", "solved": false, "penalty": false})),
            "1,ann,Ann,2,5,0",
        ),
        (json!({"type": "submissions", "id": "3", "data": null}).to_string(), "1,ben,Ben,1,4,0"),
        (
            json!({"type": "teams", "id": "e7", "op": "delete", "data": {"id": "ann"}}).to_string(),
            "1,ben,Ben,1,4,0",
        ),
        (event("teams", json!({"id": "ann", "hidden": true})), "1,ben,Ben,1,4,0"),
        (
            event("contest", json!({"main_scoreboard_group_id": "g"}))
                + &event("teams", json!({"id": "x", "group_ids": ["g"]})),
            "1,x,x,0,0,0",
        ),
        ("{\"type\": \"tea".into(), "1,ann,Ann,2,12,0"),
    ] {
        assert_eq!(rows(&(feed.clone() + &more), &[])[0], expected, "after {more}");
    }
}

#[test]
fn a_scored_contest_takes_the_best_score_and_ignores_time() {
    let (submissions, _) =
        attempts("ann a 0:01:00 ?\nann a 0:02:00 ?\nann b 0:03:00 ?\nben a 4:00:00 ?");
    let judgements = [40.5, 10.0, 9.5, 50.0].iter().zip(1..).map(|(score, id): (_, u32)| {
        event("judgements", json!({"id": id.to_string(), "submission_id": id.to_string(), "judgement_type_id": "WA", "score": score}))
    });
    let feed = opening(json!({"scoreboard_type": "score"}), &["Ann", "Ben", "Cat"])
        + &submissions
        + &judgements.collect::<String>();
    assert_eq!(rows(&feed, &[]), ["1,ann,Ann,0,0,50", "1,ben,Ben,0,0,50", "3,cat,Cat,0,0,0"]);
}

#[test]
fn a_bad_feed_names_its_line_and_a_name_cannot_steer_the_terminal() {
    let start = opening(json!({}), &["\u{1b}[2J"]);
    assert!(standings(&start, &[]).stdout.contains("\\x1b[2J"));
    let untimely =
        event("submissions", json!({"id": "1", "problem_id": "a", "contest_time": "noon"}));
    for (feed, words) in [
        (start.clone() + "rank,team\n", "ndjson:4:"),
        (start + &untimely, "\"noon\" is not a time"),
        (String::new(), "no contest"),
    ] {
        let finished = standings(&feed, &[]);
        assert!(finished.code == 2 && finished.stderr.contains(words), "{}", finished.stderr);
    }
}

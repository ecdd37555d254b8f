//! Contests that are over and still frozen, with results that are written straight into the database.

use std::fs;

use rusqlite::params;
use tempfile::TempDir;

use crate::server::{RIGHT, Server, contest, data, serve};

/// A team, a problem's index, a minute, a verdict and a score. An empty verdict is unjudged.
pub type Attempt<'a> = (&'a str, usize, i64, &'a str, f64);

/// It lasted 300 minutes, and froze after 240. `teams` are ids and names, besides `ada` and `bob`.
/// Every source is a right one, so a rejudge accepts it.
pub fn past_contest(
    keys: &str,
    problems: usize,
    teams: &[(&str, &str)],
    attempts: &[Attempt],
) -> TempDir {
    let start =
        jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() - 6 * 3600).unwrap();
    let ids = Vec::from_iter((0..problems).map(|index| format!("p{index}")));
    let folder = contest(&format!(
        "start = {start}\nduration = '5h'\nfreeze = '1h'\nproblems = {ids:?}\n{keys}"
    ));
    for id in &ids {
        let problem = folder.path().join(id);
        fs::create_dir(&problem).unwrap();
        let settings = "name = 'Sum'\n[[group]]\nname = 'all'\nfiles = ['*.in']\n";
        for (name, text) in [("problem.toml", settings), ("1.in", "1 2\n"), ("1.ans", "3\n")] {
            fs::write(problem.join(name), text).unwrap();
        }
    }
    drop(Server::start(&mut serve(folder.path())));

    let mut database = rusqlite::Connection::open(data(&folder).join("contest.db")).unwrap();
    let tx = database.transaction().unwrap();
    let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| _ = tx.execute(sql, values).unwrap();
    for (id, name) in teams {
        run(
            "INSERT INTO users (id, username, name, role, password_hash, details)
             SELECT ?1, ?1, ?2, role, password_hash, details FROM users WHERE id = 'bob'",
            params![id, name],
        );
    }
    for (&(team, problem, minute, verdict, score), id) in attempts.iter().zip(1_i64..) {
        let time = start.as_millisecond() + minute * 60_000;
        run(
            "INSERT INTO submissions (contest, id, account, problem, language, time, purpose, judging, ignored, balloon_delivered)
             VALUES (1, ?1, ?2, ?3, 'c', ?4, 'contest', ?1, 0, 0)",
            params![id, team, ids[problem], time],
        );
        run("INSERT INTO sources VALUES (1, ?1, 'a.c', ?2)", params![id, RIGHT.as_bytes()]);
        run(
            "INSERT INTO judgings (contest, id, submission, verdict, score, max_score, subtasks, started, ended, worker, version, scoring)
             SELECT 1, ?1, ?1, nullif(?2, ''), ?3, 100, '{}', ?4, ?4, 'local', versions.id, document ->> '$.rules.scoring'
             FROM versions, contests WHERE problem = ?5",
            params![id, verdict, score, time, ids[problem]],
        );
    }
    tx.commit().unwrap();
    folder
}

/// 150 teams with long names, and 20 problems. Ada is far down.
pub fn finals() -> TempDir {
    let names = [
        "Universidade Estadual Paulista Júlio de Mesquita Filho",
        "Massachusetts Institute of Technology",
        "St. Petersburg National Research University of Information Technologies, Mechanics and Optics",
        "Łódź University of Technology",
        "KAIST",
        "Friedrich-Alexander-Universität Erlangen-Nürnberg",
        "Rheinisch-WestfälischeTechnischeHochschuleAachen",
    ];
    let teams =
        (0..148).map(|index| (format!("t{index}"), format!("{} {index}", names[index % 7])));
    let teams = Vec::from_iter(teams);
    let mut attempts = vec![("ada", 0, 100, "AC", 100.0), ("ada", 1, 150, "AC", 100.0)];
    for (team, (id, _)) in teams.iter().enumerate() {
        for problem in 0..20 {
            let luck = (team * 7919 + problem * 104_729 + team * problem * 31) % 997;
            if luck % 170 < team + problem * 3 {
                continue;
            }
            let minute = (luck % 290) as i64 + 9;
            let failures = ["WA", "CE", "TLE"].into_iter().take(luck % 7 % 4 * (luck % 2));
            attempts.extend(failures.map(|verdict| (&**id, problem, minute - 5, verdict, 0.0)));
            let (verdict, score) = if luck % 5 == 1 { ("WA", 0.0) } else { ("AC", 100.0) };
            attempts.push((id, problem, minute, verdict, score));
        }
    }
    let teams = Vec::from_iter(teams.iter().map(|(id, name)| (&**id, &**name)));
    past_contest("name = 'World Finals'", 20, &teams, &attempts)
}

/// 620 teams, which is enough for pages. Team `tN` has rank N, up to 249, and Ada has rank 250. The last
/// team has a frozen solve of both problems. All but the first 50 are in the group `Open`.
pub fn open_round() -> TempDir {
    let name = |number| if number % 200 == 7 { "Łódź Straße" } else { "Team" };
    let teams =
        (1..=618).map(|number| (format!("t{number}"), format!("{} {number}", name(number))));
    let teams = Vec::from_iter(teams);
    let teams = Vec::from_iter(teams.iter().map(|(id, name)| (&**id, &**name)));
    let mut attempts = vec![("t618", 0, 250, "AC", 100.0), ("t618", 1, 251, "AC", 100.0)];
    for (id, rank) in teams[..249].iter().map(|team| team.0).chain(["ada"]).zip(1..) {
        // The penalty is the rank.
        attempts.extend((rank > 200).then_some([(id, 0, 0, "WA", 0.0); 2]).into_iter().flatten());
        attempts.push((id, 0, if rank > 200 { rank - 40 } else { rank }, "AC", 100.0));
    }
    let folder = past_contest("name = 'Open round'", 2, &teams, &attempts);
    let sql = "UPDATE users SET details = json_set(details, '$.groups', json_array('Open'))
               WHERE id GLOB 't[0-9]*' AND substr(id, 2) + 0 > 50";
    rusqlite::Connection::open(data(&folder).join("contest.db")).unwrap().execute(sql, []).unwrap();
    folder
}

//! Editing `contest.toml` between two starts.

use std::fs;

use tempfile::TempDir;

use crate::common::have;
use crate::common::snapshot::{assert_snapshot, cases};
use crate::server::{Client, RIGHT, Server, WRONG, contest, field_value, write};
use crate::versions::verdicts;

/// Replaces these keys.
pub fn edit(folder: &TempDir, keys: &str) {
    let text = fs::read_to_string(folder.path().join("contest.toml")).unwrap();
    let mut table: toml::Table = text.parse().unwrap();
    table.extend(keys.parse::<toml::Table>().unwrap());
    write(folder, "contest.toml", table.to_string());
}

/// It is in its second hour of three. Ada has solved `sum` at her second try, and Bob has not.
fn under_way(keys: &str) -> (TempDir, Server) {
    let start = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(70);
    let folder = contest(&format!("start = '{start:.0}'\nduration = '3h'\n{keys}"));
    let server = Server::running(&folder);
    for (team, source) in [("ada", WRONG), ("ada", RIGHT), ("bob", WRONG)] {
        let team = server.client(team);
        team.verdict(&team.submit(source));
    }
    (folder, server)
}

fn restart(folder: &TempDir, server: Server, keys: &str) -> (Server, Client) {
    drop(server);
    edit(folder, keys);
    let server = Server::running(folder);
    let root = server.client("root");
    (server, root)
}

pub fn notices(server: &Server) -> String {
    let all = server.startup["notices"].as_array().unwrap().iter();
    let all = Vec::from_iter(all.map(|notice| notice.as_str().unwrap()));
    assert!(all.iter().all(|notice| server.log().contains(notice)), "{}", server.log());
    all.join("\n")
}

pub fn waiting_change(admin: &Client) -> String {
    field_value(&admin.page("/jury/changes"), "change").into()
}

pub fn solved(client: &Client, path: &str) -> usize {
    client.board(path).iter().filter(|row| row.split(',').nth(3) == Some("1")).count()
}

#[test]
fn a_change_that_would_alter_results_is_held_and_says_what_it_would_do() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, mut server) = under_way("freeze = '2h'");
    let boards =
        |root: &Client| ["/scoreboard.csv", "/jury/scoreboard.csv"].map(|it| root.board(it));
    let (before, original) =
        (boards(&server.client("root")), fs::read(folder.path().join("contest.toml")).unwrap());
    let mut said = Vec::new();
    for keys in [
        "duration = '1h'\nfreeze = '1m'",
        "freeze = '5m'",
        "penalty = 5",
        "scoring = 'ioi'",
        "problems = ['sum/small']",
        "problems = ['sum/small', 'sum']",
        "problems = ['sum', 'absent']",
    ] {
        write(&folder, "contest.toml", &original);
        let root;
        (server, root) = restart(&folder, server, keys);
        assert_eq!(boards(&root), before, "{keys}");
        assert!(root.page("/jury").contains("Changes in contest.toml are not applied"), "{keys}");
        said.push((keys, notices(&server)));
    }
    assert_snapshot!(cases(said));
}

#[test]
fn harmless_changes_are_applied_and_a_longer_contest_stays_frozen() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, server) = under_way("freeze = '2h'");
    let keys = "duration = '9h'\nname = 'Longer'\nproblems = ['sum', 'sum/small']";
    let (server, root) = restart(&folder, server, keys);
    assert_eq!(notices(&server), "");
    assert_eq!(server.api("root").json("")["duration"], "9:00:00.000");
    assert_eq!([solved(&root, "/scoreboard.csv"), solved(&root, "/jury/scoreboard.csv")], [0, 1]);
    let added = root.act("/submit", &[("problem", "small"), ("language", "c"), ("source", WRONG)]);
    assert_eq!(root.verdict(&added), "✓ Accepted");
}

#[test]
fn a_renamed_folder_keeps_its_results_by_its_id() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, server) = under_way("");
    fs::rename(folder.path().join("sum"), folder.path().join("sum-fixed")).unwrap();
    let (server, root) = restart(&folder, server, "");
    assert!(notices(&server).contains("the recorded version stays in use"), "{}", server.log());
    assert_eq!(root.verdict(&root.submit(RIGHT)), "✓ Accepted");

    let (server, root) = restart(&folder, server, "problems = ['sum-fixed']");
    let advice = r#"{ path = "sum-fixed", id = "sum" }"#;
    assert!(notices(&server).contains(advice), "{}", server.log());
    assert_eq!(solved(&root, "/scoreboard.csv"), 1);
    root.post("/jury/problems/sum/reload", &[]).assert_error(400, "no folder for the problem sum");

    let (server, root) = restart(&folder, server, &format!("problems = [{advice}]"));
    assert_eq!((notices(&server), solved(&root, "/scoreboard.csv")), (String::new(), 1));
    assert_eq!(root.verdict(&root.submit(RIGHT)), "✓ Accepted");
}

#[test]
fn an_admin_sees_the_effect_and_decides_until_the_results_are_final() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, server) = under_way("");
    let (server, root) = restart(&folder, server, "problems = ['sum/small']");
    let page = root.page("/jury/changes");
    for words in ["Take 1 solve off the board", "Rank 1, 1 solved", "Rank 1, 0 solved, penalty 0"] {
        assert!(page.contains(words), "{words} is not in {page}");
    }
    let change = waiting_change(&root);
    root.act("/jury/changes/decline", &[("change", &change)]);
    let (server, root) = restart(&folder, server, "");
    assert_eq!((notices(&server), solved(&root, "/scoreboard.csv")), (String::new(), 1));

    root.act("/jury/changes/apply", &[("change", &change)]);
    root.post("/jury/changes/apply", &[("change", &change)]).assert_error(409, "no longer waiting");
    assert_eq!((solved(&root, "/scoreboard.csv"), root.get("/problems/sum").status), (0, 404));
    let added = root.act("/submit", &[("problem", "small"), ("language", "c"), ("source", RIGHT)]);
    assert_eq!(root.verdict(&added), "✓ Accepted");

    let (server, root) = restart(&folder, server, "problems = ['sum']");
    root.act("/jury/changes/apply", &[("change", &waiting_change(&root))]);
    assert_eq!(verdicts(&folder), ["WA 1", "AC 1", "WA 1", "AC 2"]);
    root.act("/jury/end", &[]);
    root.act("/jury/finalize", &[]);
    let board = root.board("/scoreboard.csv");
    assert_eq!(solved(&root, "/scoreboard.csv"), 1, "the solve is back, and is not stale");

    let (server, root) = restart(&folder, server, "problems = ['sum/small']");
    assert!(notices(&server).contains("it cannot be applied: the results are final"));
    root.post("/jury/changes/apply", &[("change", &change)]).assert_error(409, "final");
    assert_eq!(root.board("/scoreboard.csv"), board);
}

//! From an upload to a verdict, through restarts and a restore.

use serde_json::json;

use super::{assert_has, audited, confirm, package, preview, send, upload};
use crate::common::{self, have, zip};
use crate::server::{RIGHT, Server, WRONG, contest, query, serve, site, started, write};
use crate::versions::{apply_when_done, shown, verdicts};

#[test]
fn a_new_version_shows_its_effect_and_outlasts_a_restart() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let (ada, root) = (server.client("ada"), server.client("root"));
    assert_eq!(ada.verdict(&ada.submit(WRONG)), "✗ Wrong answer");
    let archive = package(&[("solutions/wrong_answer/passes.c", WRONG)]);
    let (path, page) = upload(&root, "sum (2).zip", &archive);
    assert_has(&page, &["✗ 1 error", "wrong_answer/passes.c", "missing-validator", "✓ Accepted"]);
    assert!(!page.contains("<i>"));
    assert_eq!(send(&root, "sum (2).zip", &archive).header("location"), path, "it is stored once");

    let taken = root.post(&format!("{path}/use"), &[("contest", "test"), ("id", "sum")]);
    taken.assert_error(409, "has a problem with the id sum");
    let shown_first = preview(&root, &path, &[("replace", "test/sum")]);
    assert_has(
        &shown_first.1,
        &["Make 1 verdict stale", "audit found errors", "was <bdi>Secret Sum"],
    );
    let unseen = root.post(&format!("{path}/preview"), &[("problem", "sum")]);
    unseen.assert_error(409, "something else than you were shown");
    assert!(ada.page("/problems/sum").contains("Secret Sum"));
    confirm(&root, &shown_first, "yes");
    assert_eq!(verdicts(&folder), ["WA 1"]);
    apply_when_done(&root, "/jury/rejudges/1");
    assert_eq!(verdicts(&folder), ["AC 2"]);
    confirm(&root, &preview(&root, &path, &[("contest", "test"), ("id", "second")]), "");
    root.act(&format!("{path}/delete"), &[]);

    drop(server);
    let server = Server::running(&folder);
    let (ada, root) = (server.client("ada"), server.client("root"));
    assert_eq!(server.startup["notices"], json!([]));
    assert_eq!(root.post("/jury/problems/sum/reload", &[]).status, 200);
    for id in ["sum", "second"] {
        assert!(ada.page(&format!("/problems/{id}")).contains("Add the two numbers"));
    }
    assert!(!root.page("/jury").contains("class=\"alert\" href"));

    write(&folder, "sum/statement.md", "From the folder.");
    shown(&root, "Folder changed");
    drop(server);
    let server = Server::running(&folder);
    let root = server.client("root");
    assert!(server.startup["notices"][0].to_string().contains("uploaded version stays in use"));
    assert!(root.page("/problems/sum").contains("Add the two numbers"));
    assert_eq!(root.post("/jury/problems/sum/reload", &[("folder", "yes")]).status, 200);
    assert!(root.page("/problems/sum").contains("From the folder"));
    assert_has(&root.page("/jury"), &["1 verdict is stale", "/problems/second"]);
}

#[test]
fn a_backup_is_all_that_another_machine_needs() {
    if !have(&["gcc", "rustc", "python3"]) {
        return;
    }
    let keys = started(10) + "problems = ['sum', 'rotating-coins']";
    let folder = site(&[("filed", &keys)]);
    let server = Server::start(&mut serve(folder.path()));
    let root = server.client("root");
    let fields =
        [("name", "Week 1"), ("start", "now"), ("duration", "2h"), ("languages", "c, python3")];
    assert_eq!(root.act("/jury/contests/new", &fields), "/c/week-1/jury");
    let kattis = zip(&[
        ("sum/problem.yaml", "name: Kattis sum"),
        ("sum/.timelimit", "2"),
        ("sum/data/secret/1.in", "1000 2\n"),
        ("sum/data/secret/1.ans", "1002\n"),
    ]);
    let (used, _) = upload(&root, "sum.zip", &kattis);
    confirm(&root, &preview(&root, &used, &[("contest", "week-1")]), "");
    let python = [("problem", "sum"), ("language", "python3"), ("source", "print(1002)")];
    let ada = server.client("ada").at("week-1");
    assert_eq!(ada.verdict(&ada.act("/submit", &python)), "✓ Accepted", "no contest had Python");
    let (unused, _) = upload(&root, "plain.zip", &zip(&[("1.in", "5 5\n"), ("1.ans", "10\n")]));
    root.at("filed").act("/jury/settings", &[("name", "Renamed")]);
    let backup = common::folder(&[("judge-data/contest.db", root.post("/jury/backup", &[]).bytes)]);
    drop((server, folder));

    let mut command = common::judge();
    command.args(["serve", "--json", "--listen", "127.0.0.1:0", "--data", "judge-data"]);
    let server =
        Server::start(command.current_dir(&backup).env("JUDGE_CACHE", backup.path().join("cache")));
    let (ada, root) = (server.client("ada"), server.client("root"));
    assert_has(&ada.page("/"), &["Week 1", "Renamed"]);
    let (week, filed) = (ada.at("week-1"), ada.at("filed"));
    assert_eq!(week.verdict(&week.submit(WRONG)), "✗ Wrong answer");
    assert_eq!(filed.verdict(&filed.submit(RIGHT)), "✓ Accepted");
    let quits = [("problem", "rotating-coins"), ("language", "c"), ("source", "int main(void) {}")];
    assert_eq!(filed.verdict(&filed.act("/submit", &quits)), "✗ Wrong answer");

    root.act(&format!("{unused}/audit"), &[]);
    assert_has(&audited(&root, &unused), &["missing-statement"]);
    confirm(&root, &preview(&root, &unused, &[("contest", "filed")]), "");
    root.at("filed").act("/jury/settings", &[("name", "Restored")]);
    assert_has(
        &filed.page("/"),
        &["Restored", "/problems/sum", "/problems/rotating-coins", "/problems/plain"],
    );
    assert_eq!(query(&backup, "SELECT 'broken' FROM pragma_foreign_key_check"), [""; 0]);
}

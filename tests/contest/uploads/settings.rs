//! Creating, editing and deleting contests.

use serde_json::json;

use super::{assert_has, confirm, package, preview, seen, upload};
use crate::changes::edit;
use crate::common::have;
use crate::server::{
    Client, RIGHT, Server, contest, field_value, query, serve, site, started, write,
};
use crate::versions::{apply_when_done, shown, verdicts};

const SETTINGS: &str = "/jury/settings";
const PROBLEMS: &str = "/jury/settings/problems";

/// Posts an edit that must be shown first, with these words, and then confirms it.
#[track_caller]
fn ask_and_confirm(admin: &Client, path: &str, fields: &[(&str, &str)], words: &[&str]) {
    let question = admin.post(path, fields);
    assert_eq!(question.status, 200, "{question}");
    assert_has(&question.text, words);
    admin.act(path, &[fields, &[("seen", seen(&question.text))]].concat());
}

fn list(admin: &Client) -> String {
    field_value(&admin.page(SETTINGS), "list").into()
}

#[test]
fn an_edit_is_checked_and_shown_first_and_lasts_until_the_file_changes_its_key() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(&(started(30) + "freeze = '2h'"));
    let server = Server::running(&folder);
    let (ada, root) = (server.client("ada"), server.client("root"));
    ada.verdict(&ada.submit(RIGHT));

    for (key, value, words) in [
        ("duration", "soon", "`duration`: this is not a length of time"),
        ("duration", "1h", "`freeze`: the freeze is longer than the contest"),
        ("duration", "", "give the contest"),
        ("source_limit", "9999", "give one from 1 to 4096"),
        ("penalty", "1.5", "is not a whole number"),
        ("medals", "1 2", "not three numbers"),
        ("scoring", "best", "`scoring`: unknown value"),
        ("languages", "cobol", "`languages`"),
        ("time_factor", "c = 1000", "`time_factor`: this value is out of range"),
        ("groups", "x = ", "groups:1:"),
        ("start", "in 1h", "the contest has submissions"),
    ] {
        let refused = root.post(SETTINGS, &[("name", "Kept in the form"), (key, value)]);
        assert!(refused.status >= 400, "{key}: {refused}");
        assert_has(&refused.text, &[words, "value=\"Kept in the form\""]);
    }
    assert!(!ada.page("/").contains("Kept in the form"));

    let harmless =
        [("name", "Edited"), ("source_limit", "1"), ("print_command", "lp"), ("accounts", "x")];
    root.act(SETTINGS, &harmless);
    assert_eq!(ada.try_to_submit(&"x".repeat(2000)).status, 413);
    assert!(!query(&folder, "SELECT document FROM contests")[0].contains("print_command"));
    root.act(SETTINGS, &[("name", "Old"), ("was.name", "Old"), ("formal_name", "From an old tab")]);
    assert!(ada.page("/").contains("Edited"));

    let frozen = server.visitor().board("/scoreboard.csv");
    assert_has(&root.post(SETTINGS, &[("freeze", "")]).text, &["Reveal 1 frozen result"]);
    assert_eq!(server.visitor().board("/scoreboard.csv"), frozen);
    ask_and_confirm(&root, SETTINGS, &[("freeze", "")], &["freeze 2h → not set"]);
    root.act("/jury/extend", &[("by", "30m")]);
    root.act(SETTINGS, &[("duration", "2h")]);
    assert_has(&root.page("/jury"), &["<dt>Length</dt><dd>2h</dd>"]);
    ask_and_confirm(
        &root,
        SETTINGS,
        &[("time_factor", "c = 2"), ("seed_salt", "pepper")],
        &["up to 1 verdict stale"],
    );
    shown(&root, "Review rejudge 1");
    apply_when_done(&root, "/jury/rejudges/1");
    assert_eq!(verdicts(&folder), ["AC 2"]);
    assert!(!root.page("/jury/log").contains("pepper"));

    let (path, _) = upload(&root, "extra.zip", &package(&[]));
    let old_list = list(&root);
    confirm(&root, &preview(&root, &path, &[("contest", "test")]), "");
    root.post(PROBLEMS, &[("list", &old_list)]).assert_error(409, "has changed");
    let fields = [("list", &*list(&root)), ("listed.extra", "yes"), ("label.extra", "B")];
    ask_and_confirm(&root, PROBLEMS, &fields, &["Take 1 solve off the board", "Rank 1, 1 solved"]);
    drop(server);

    let server = Server::running(&folder);
    let root = server.client("root");
    assert_eq!(server.startup["notices"], json!([]));
    assert_eq!(root.get("/problems/sum").status, 404);
    let fields = [
        ("list", &*list(&root)),
        ("listed.extra", "yes"),
        ("listed.sum", "yes"),
        ("place.sum", "1"),
    ];
    ask_and_confirm(&root, PROBLEMS, &fields, &["Count 1 more submission"]);
    let board = server.visitor().board("/scoreboard.csv");
    assert!(board[0].starts_with("1,ada,Ada <b>,1,"), "{board:?}");
    drop(server);

    edit(&folder, "name = 'From the file'\nproblems = [{ path = 'sum', color = 'red' }]");
    let server = Server::running(&folder);
    assert_has(&server.startup["notices"].to_string(), &["`name` was set on the pages"]);
    assert_has(
        &server.client("ada").page("/"),
        &["From the file", "/problems/extra", "up to 1 KiB"],
    );
    assert_eq!(server.visitor().board("/scoreboard.csv"), board);
}

#[test]
fn an_edit_leaves_a_held_change_of_the_file_held() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(&started(30));
    let server = Server::running(&folder);
    let ada = server.client("ada");
    ada.verdict(&ada.submit(RIGHT));
    drop(server);
    edit(&folder, "duration = '10m'");
    let server = Server::running(&folder);
    let root = server.client("root");
    root.act(SETTINGS, &[("name", "Edited")]);
    assert_has(
        &root.page("/jury"),
        &["Edited", "<dt>Length</dt><dd>2h</dd>", "not applied: duration"],
    );
}

#[test]
fn a_contest_without_submissions_can_be_deleted() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = site(&[("filed", "")]);
    let server = Server::start(&mut serve(folder.path()));
    let root = server.client("root");
    let create =
        |id| root.post("/jury/contests/new", &[("id", id), ("duration", "1h"), ("languages", "c")]);
    create("filed").assert_error(409, "has a contest with the id filed");
    create("no good").assert_error(400, "`id`");
    root.post("/jury/contests/new", &[("name", "No length")]).assert_error(400, "`duration`");
    assert_eq!(server.client("jo").post("/jury/contests/new", &[]).status, 403);
    assert_eq!(query(&folder, "SELECT document FROM contests").len(), 2);

    let (path, _) = upload(&root, "sum.zip", &package(&[]));
    for id in ["kept", "gone"] {
        assert_eq!(create(id).status, 303);
        confirm(&root, &preview(&root, &path, &[("contest", id)]), "");
        root.at(id).act("/jury/announce", &[("text", "Welcome")]);
    }
    ask_and_confirm(
        &root.at("kept"),
        SETTINGS,
        &[("start", "now")],
        &["Start the contest at once"],
    );
    let ada = server.client("ada").at("kept");
    ada.verdict(&ada.submit(RIGHT));
    root.at("kept").post("/jury/delete", &[]).assert_error(409, "has submissions");
    root.at("filed").post("/jury/delete", &[]).assert_error(409, "take it out of site.toml");
    root.at("gone").act("/jury/delete", &[]);
    assert_eq!(root.get("/c/gone/").status, 404);
    assert_eq!(query(&folder, "SELECT 'broken' FROM pragma_foreign_key_check"), [""; 0]);
    drop(server);

    let server = Server::start(&mut serve(folder.path()));
    assert_eq!(server.startup["contests"], json!(["filed", "kept"]));
    let ada = server.client("ada").at("kept");
    assert_eq!(ada.verdict(&ada.submit(RIGHT)), "✓ Accepted");
}

#[test]
fn a_private_contest_is_opened_only_once_that_is_confirmed() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = site(&[("filed", "")]);
    let accounts = "username,password,role,groups\nada,ada-password,team,Year 9\n\
                    bob,bob-password,team,\nroot,root-password,admin,\n";
    write(&folder, "accounts.csv", accounts);
    let server = Server::start(&mut serve(folder.path()));
    let root = server.client("root");
    let usual = [("id", "class"), ("start", "now"), ("duration", "2h"), ("languages", "c")];
    let private = [
        ("participants", "Year 9; Year 10"),
        ("statements", "participants"),
        ("scoreboard", "jury"),
    ];
    root.act("/jury/contests/new", &[&usual[..], &private].concat());
    let (path, _) = upload(&root, "sum.zip", &package(&[]));
    confirm(&root, &preview(&root, &path, &[("contest", "class")]), "");
    let [ada, bob, root] = ["ada", "bob", "root"].map(|it| server.client(it).at("class"));
    ada.verdict(&ada.submit(RIGHT));
    let reads = |client: &Client| client.get("/problems/sum").text.contains("Add the two numbers");
    assert_eq!([reads(&ada), reads(&bob)], [true, false]);

    root.post(SETTINGS, &[("window", "3h")]).assert_error(400, "`window`: the window is longer");
    ask_and_confirm(&root, SETTINGS, &[("scoreboard", "")], &["results to everybody"]);
    assert!(server.visitor().at("class").board("/scoreboard.csv")[0].starts_with("1,ada,"));
    root.act(SETTINGS, &[("participants", "")]);
    assert!(reads(&bob));
}

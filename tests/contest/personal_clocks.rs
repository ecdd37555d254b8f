//! Windows, extra time and virtual participation, on a server.

use crate::common::{self, have};
use crate::server::{RIGHT, Server, between, contest, data, field_value, serve, started, write};

#[track_caller]
fn assert_refused(folder: &tempfile::TempDir, message: &str) {
    let finished = common::finish(&mut serve(folder.path()));
    assert!(finished.code == 2 && finished.stderr.contains(message), "{}", finished.stderr);
}

#[test]
fn a_weekend_with_a_window_and_then_a_virtual_contest() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(&format!("{}duration = '2 days'\nwindow = '4h'", started(600)));
    let server = Server::start(&mut serve(folder.path()));
    let [ada, jo] = ["ada", "jo"].map(|name| server.client(name));
    assert!(ada.page("/").contains("You have 4h"));
    ada.try_to_submit(RIGHT).assert_error(403, "Press Start");
    let (mut page_events, mut feed) = (ada.event_data("/events"), server.api("ada").follow(""));
    let waiting = page_events.next();
    ada.act("/start", &[]);
    assert_ne!(page_events.next(), waiting);
    assert!(feed.all(|event| event["type"] != "problems"), "it ends at the team's start");
    assert!(server.api("ada").feed().contains("Secret Sum"));
    let submission = ada.submit(RIGHT);
    assert_eq!(ada.verdict(&submission), "✓ Accepted");
    assert!(between(&ada.page(&submission), "<dt>Time</dt><dd>", " ").starts_with("0:"));
    assert!(jo.page("/jury/clocks").contains("1 not started, 1 running, 0 finished"));
    let own_times = server.api("ada").json("teams/ada");
    assert!(own_times["end_time"].is_string());
    assert!(server.api("bob").json("teams/ada")["end_time"].is_null());
    let page = ada.page("/scoreboard");
    assert!(page.contains("of its own time") && page.contains("class=\"first\""), "{page}");

    drop(server);
    let server = Server::start(&mut serve(folder.path()));
    let [ada, bob, root] = ["ada", "bob", "root"].map(|name| server.client(name));
    ada.act("/start", &[]);
    assert_eq!(server.api("ada").json("teams/ada"), own_times, "a second Start changes nothing");
    assert_eq!(bob.board("/scoreboard.csv"), ["1,ada,Ada <b>,0,0,0", "1,bob,Bob,0,0,0"]);
    assert_eq!(bob.post("/virtual", &[]).status, 409);
    root.act("/jury/end", &[]);
    let real = bob.board("/scoreboard.csv");
    assert!(real[0].starts_with("1,ada,Ada <b>,1,"));
    bob.post("/start", &[]).assert_error(409, "too late");

    assert!(bob.page("/").contains("Start a virtual contest"));
    bob.act("/virtual", &[]);
    let submission = bob.submit(RIGHT);
    bob.verdict(&submission);
    assert!(bob.page(&submission).contains(">virtual<"));
    assert!(bob.page("/").contains("virtual total: <strong>1 problem solved"));
    assert!(bob.page("/scoreboard.csv").contains("bob,Bob (virtual),1,"));
    assert_eq!(root.board("/jury/scoreboard.csv"), real);
    bob.act("/virtual", &[("leave", "yes")]);
    assert_eq!(bob.board("/scoreboard.csv"), real);
}

#[test]
fn extra_time_comes_from_the_sheet_and_from_the_jury() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(&started(130));
    let sheet = |extra_time: &str| {
        let rows = "bob,bob-password,,\njo,jo-password,judge,\nroot,root-password,admin,";
        let sheet =
            format!("username,password,role,Extra time\nada,ada-password,,{extra_time}\n{rows}");
        write(&folder, "accounts.csv", sheet);
    };
    sheet("25%");
    assert_refused(&folder, "cannot be an extra time");
    sheet("2h");
    let server = Server::start(&mut serve(folder.path()));
    let [ada, bob, jo, root] = ["ada", "bob", "jo", "root"].map(|name| server.client(name));
    assert!(ada.page("/").contains("2h of extra time"));
    assert!(bob.page("/").contains("Your time is over"));
    for team in [&ada, &bob] {
        team.verdict(&team.submit(RIGHT));
    }
    let solved = || server.public_api().values("submissions", "team_id");
    assert_eq!(solved(), "ada");
    root.post("/jury/finalize", &[]).assert_error(409, "a team has extra time");

    jo.post("/jury/clocks/bob", &[("extra_time", "soon")]).assert_error(400, "such as 30m");
    let preview = jo.post("/jury/clocks/bob", &[("extra_time", "90")]);
    preview.assert_error(409, "puts 1 submission of bob");
    assert_eq!(solved(), "ada");
    let seen = field_value(&preview.text, "seen");
    jo.act("/jury/clocks/bob", &[("extra_time", "90"), ("seen", seen)]);
    assert_eq!(solved(), "ada bob");
    assert!(jo.page("/jury/log").contains("from none to 1h 30m: 1 submission put on the board"));

    drop(server);
    sheet("");
    let server = Server::start(&mut serve(folder.path()));
    server.wait_for_log("takes 1 submission of ada off the board");
    let root = server.client("root");
    root.act("/jury/end", &[]);
    root.act("/jury/finalize", &[]);
    write(&folder, "feed.ndjson", server.api("root").feed());
    let [stored, exported] = [data(&folder), folder.path().join("feed.ndjson")].map(|source| {
        common::finish(common::judge().args(["standings", "--json"]).arg(source)).json()
    });
    assert_eq!(stored["rows"], exported["rows"]);
    assert_eq!(stored["rows"][1]["solved"], 1);
}

#[test]
fn impossible_keys_are_explained() {
    for (keys, message) in [
        ("window = '3h'", "the window is longer than the contest"),
        ("window = '1h'\nfreeze = '90m'", "the window is shorter than the freeze"),
        ("window = 'long'", "this is not a length of time"),
        ("participants = [' ']", "no group is listed"),
        ("statements = 'jury'", "participants must be able to read the statements"),
        ("scoreboard = 'private'", "public, participants, jury"),
    ] {
        assert_refused(&contest(keys), message);
    }
}

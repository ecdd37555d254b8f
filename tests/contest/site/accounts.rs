//! Changing a user who is in several contests.

use crate::common::have;
use crate::server::{Client, RIGHT, Server, between, field_value, serve, site, started, write};

fn teams(client: &Client, contest: &str) -> String {
    let rows = client.at(contest).board("/scoreboard.csv");
    Vec::from_iter(rows.iter().map(|row| between(row, ",", ","))).join(" ")
}

#[test]
fn a_past_contest_keeps_its_teams_and_a_running_one_asks_first() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = site(&[("old", &started(10)), ("live", &started(10)), ("next", "")]);
    let server = Server::start(&mut serve(folder.path()));
    let [ada, bob, root] = ["ada", "bob", "root"].map(|name| server.client(name));
    for team in [ada.at("old"), bob.at("live")] {
        team.verdict(&team.submit(RIGHT));
    }
    root.at("old").act("/jury/end", &[]);
    root.at("next").act("/jury/accounts/bob/disqualify", &[]);
    assert_eq!(["old", "live", "next"].map(|it| teams(&root, it)), ["ada bob", "bob ada", "ada"]);
    drop(server);

    let accounts = "username,password,role,hidden,contests\nada,,team,yes,\nbob,,team,yes,\n\
                    cy,cy-password,team,,\njo,,judge,,live; nxet\nroot,,admin,,\n";
    write(&folder, "accounts.csv", accounts);
    let server = Server::start(&mut serve(folder.path()));
    for words in [
        "In live: Bob leaves the scoreboard",
        "jo is limited to nxet, but there is no such contest",
    ] {
        server.wait_for_log(words);
    }
    let [jo, root] = [server.client("jo"), Client { url: server.url.clone(), ..root }];
    let boards = || ["old", "live", "next"].map(|it| teams(&root, it));
    assert_eq!(boards(), ["ada bob", "bob cy", "cy"]);
    assert!(root.page("/").contains("held for an admin"));
    assert!(!jo.at("live").page("/jury/changes").contains("accounts.csv"));

    let apply = |from_file: &str| {
        let preview = root.page(&format!("/jury/accounts/import?from_file={from_file}"));
        let seen = field_value(&preview, "seen");
        root.act("/jury/accounts/import", &[("seen", seen), ("from_file", from_file)]);
    };
    apply("yes");
    assert_eq!(boards(), ["ada bob", "cy", "cy"]);
    for (account, key, value) in
        [("ada", "role", "judge"), ("jo", "contests", "next"), ("cy", "role", "staff")]
    {
        root.act(&format!("/jury/accounts/{account}/role"), &[(key, value)]);
        apply("");
    }
    assert_eq!(boards(), ["ada bob", "", ""]);
    assert_eq!(["old", "live", "next"].map(|it| jo.at(it).get("/jury").status), [403, 403, 200]);
    root.act("/jury/accounts/cy/role", &[("role", "team")]);
    apply("");
    assert_eq!(boards(), ["ada bob", "cy", "cy"], "cy came too late for the first");
}

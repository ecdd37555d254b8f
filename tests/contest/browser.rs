//! The bundled problems as a contest: with no arguments, and played through in Chromium.

use crate::common::{self, checkout, have};
use crate::server::{Server, contest, serve, write};
use crate::webdriver::{Browser, ENTER, RIGHT_ARROW};

fn solution(path: &str) -> String {
    checkout(&format!("problems/{path}")).display().to_string()
}

#[test]
fn with_no_arguments_it_hosts_a_practice_contest() {
    let here = tempfile::tempdir().unwrap();
    let server = Server::start(
        common::judge().current_dir(&here).args(["serve", "--json", "--listen", "0"]),
    );
    assert!(server.log().contains("tests and solutions are public"));
    assert!(
        here.path().join("judge-data/contest.db").is_file() && server.welcome["sandbox"] != "none"
    );
    let admin =
        server.log_in("admin", server.welcome["passwords"]["admin"].as_str().unwrap()).unwrap();
    let team = server.session_of(
        &server.visitor().post("/register", &[("username", "eve"), ("password", "long enough")]),
    );
    assert!(
        team.page("/scoreboard").contains("eve") && team.page("/").contains("href=\"/scoreboard\"")
    );

    let source =
        std::fs::read(solution("rotating-coins/solutions/wrong_answer/flips_nothing.rs")).unwrap();
    let trial = team.upload(
        "/submit",
        &[("problem", "rotating-coins"), ("trial", "yes")],
        &[("a.rs", &source)],
    );
    assert_eq!(team.verdict(trial.header("location")), "✗ Wrong answer");
    let [own, jurys] = [&team, &admin].map(|client| client.page(trial.header("location")));
    assert!(
        own.contains("Dialogue") && !own.contains("s input</h3>") && jurys.contains("s input</h3>")
    );
    assert!(team.page("/problems/rotating-coins/files/1.interaction").starts_with("<2"));
    assert_eq!(team.get("/problems/rotating-coins/files/1.in").status, 404);
}

#[test]
fn a_whole_contest_is_played_in_a_browser() {
    if !have(&["chromedriver", "python3"]) {
        return;
    }
    let keys = "id = 'test'\nduration = '2h'\nlanguages = ['python3']\naccounts = 'accounts.csv'\n\
                problems = ['card-piles', 'rotating-coins', 'splay-the-spire']\n";
    let folder = contest("");
    write(&folder, "contest.toml", keys);
    let server = Server::start(&mut serve(folder.path()));
    let address = server.url.trim_start_matches("http://").to_owned();
    let browser = Browser::open(&server.url);
    let log_in = |username: &str| {
        browser.go("/login");
        browser.fill("username", username);
        browser.fill("password", &format!("{username}-password{ENTER}"));
        browser.sees(".who", &(username[..1].to_uppercase() + &username[1..]));
    };
    let upload = |problem: &str, path: &str| {
        browser.go("/");
        browser.click(problem);
        browser.fill("file", &solution(path));
        browser.click("Submit");
        browser.sees("#verdict", "Accepted");
    };

    log_in("ada");
    browser.sees("main", "Waiting for the start");
    server.client("root").act("/jury/start", &[]);
    browser.sees(".clock", "Ends in 1:59:");
    browser.click("Card Piles");
    browser.sees("math", "1000");
    browser.fill("source", "print('lowie')");
    browser.click("Python");
    browser.click("Submit");
    browser.sees("#verdict", "Wrong answer");
    upload("Card Piles", "card-piles/solutions/accepted/parity.py");
    browser.go("/clarifications");
    browser.fill("text", "May a pile be empty?");
    browser.click("Send");
    browser.sees("#threads", "Not answered yet");

    log_in("jo");
    browser.go("/clarifications");
    browser.fill("text", "Not at the start.");
    browser.click("Answer everybody");
    browser.sees("#threads", "The jury, to everybody");
    log_in("bob");
    browser.sees("header", "New message");
    browser.go("/scoreboard");
    browser.sees("tr[data-team=ada]", "★");
    assert_eq!(browser.errors(), serde_json::json!([]));

    // The freeze begins now, rather than after a wait. The open page must get over the restart.
    let started: i64 =
        crate::server::query(&folder, "SELECT document -> '$.clock.schedule.start' FROM contest")
            [0]
        .parse()
        .unwrap();
    let left = started + 7_200_000 - jiff::Timestamp::now().as_millisecond();
    write(&folder, "contest.toml", format!("{keys}freeze = '{left}ms'"));
    drop(server);
    let server = Server::start(
        common::judge().arg("serve").arg(folder.path()).args(["--json", "--listen", &address]),
    );
    browser.sees("#board", "Frozen");
    browser.errors();
    upload("Rotating Coins", "rotating-coins/solutions/accepted/eight_moves.py");
    upload("Splay", "splay-the-spire/solutions/accepted/shortest.py");
    browser.go("/scoreboard");
    assert_eq!(browser.text("tbody .team"), "Ada <b> Bob");
    assert_eq!(browser.text("tr.own .pending"), "? 1 try ? 1 try");

    log_in("root");
    browser.click("Rejudge");
    browser.sees("main", "2 of 2 judged, 0 with another result");
    browser.click("Apply");
    browser.sees("main", "Applied");
    browser.go("/jury");
    browser.click("End now");
    browser.confirm();
    browser.click("resolver");
    browser.sees("#caption", "Press Space");
    for (caption, order) in [
        ("Bob, problem B…", "1 Ada <b> 2 Bob"),
        ("Ada <b>", "1 Bob 2 Ada <b>"),
        ("Bob, problem C…", "1 Bob 2 Ada <b>"),
        ("Rank 1: Bob", "1 Bob 2 Ada <b>"),
        ("First place: Bob", "1 Bob 2 Ada <b>"),
    ] {
        browser.press(RIGHT_ARROW);
        browser.sees("#caption", caption);
        assert_eq!(browser.text("tbody :is(.rank, .team)"), order);
    }
    assert!(server.visitor().board("/scoreboard.csv")[0].starts_with("1,ada"));
    browser.click("Thaw");
    browser.sees("tfoot", "Solved by 1 1 1");
    browser.go("/jury");
    browser.click("Finalise");
    browser.confirm();
    browser.sees(".clock", "Final results");
    assert!(server.visitor().board("/scoreboard.csv")[0].starts_with("1,bob,Bob,2,"));
    assert_eq!(browser.errors(), serde_json::json!([]));
}

//! A problem that two contests have.

use super::access::{api, assert_hidden, everything};
use crate::clics::api_client::request;
use crate::common::{have, zip};
use crate::server::{RIGHT, Server, eventually, serve, site, started, write};

const STATEMENT: &str = "A plus";

#[test]
fn no_contest_gives_away_the_problem_of_one_that_is_not_over() {
    if !have(&["gcc"]) {
        return;
    }
    let shared = "problems = ['../sum']";
    let [past, running] = [500, 10].map(|minutes| started(minutes) + shared);
    let folder =
        site(&[("old", &past), ("live", &running), ("next", shared), ("copy", &started(500))]);
    // Its own folder and tests, under the same name and statement.
    write(
        &folder,
        "copy/sum/problem.toml",
        std::fs::read(folder.path().join("sum/problem.toml")).unwrap(),
    );
    let server = Server::start(&mut serve(folder.path()));
    server.wait_for_log("live and next both have the problem sum");
    let (ada, root) = (server.client("ada"), server.client("root"));
    let (old, live) = (ada.at("old"), ada.at("live"));
    root.at("old").act("/jury/announce", &[("problem", "sum"), ("text", "Just add them")]);

    let secrets = [STATEMENT, "Just add them", "1 2\n"];
    for contest in ["old", "copy"] {
        assert_hidden(everything(&ada.at(contest), &api(&server, "ada", contest)), &secrets);
    }
    assert_hidden(everything(&server.visitor().at("live"), &api(&server, "ada", "next")), &secrets);
    old.get("/problems/sum").assert_error(404, "closed for now");
    assert!(live.page("/problems/sum").contains(STATEMENT), "a running contest's teams need it");
    assert!(root.at("old").page("/problems/sum").contains("so it is closed to practice here"));

    root.at("next").act("/jury/start", &[]);
    assert!(old.page("/problems/sum").contains(STATEMENT), "anybody can read it in the others");
    assert!(!old.page("/clarifications").contains("Just add them"));
    old.try_to_submit(RIGHT).assert_error(403, "closed for now");
    let trial = [("problem", "sum"), ("language", "c"), ("source", RIGHT), ("trial", "yes")];
    old.post("/submit", &trial).assert_error(403, "closed for now");
    let submission = request(&zip(&[("a.c", RIGHT)]));
    api(&server, "ada", "old").post("submissions", &submission).assert_error(403, "closed for now");
    assert_eq!(live.verdict(&live.submit(RIGHT)), "✓ Accepted");

    // One ends by the jury's hand, and the other by its clock.
    root.at("live").act("/jury/end", &[]);
    live.try_to_submit(RIGHT).assert_error(403, "closed for now");
    root.at("next").act("/jury/clock", &[("end", "in 2s")]);
    eventually("the message", || {
        old.page("/clarifications").contains("Just add them").then_some(())
    });
    assert_eq!(old.verdict(&old.submit(RIGHT)), "✓ Accepted");
}

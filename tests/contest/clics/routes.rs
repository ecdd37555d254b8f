//! Every route of the API with every role, and the guards around it.

use serde_json::{Value, json};

use super::api_client::{AFFILIATED, AFFILIATIONS, ApiClient, COLLECTIONS, request, with};
use crate::common::{have, zip};
use crate::server::{RIGHT, Server, WRONG, contest, eventually, serve, write};

/// The method, the path, and the status for the public, a team, a judge and an admin. The submission
/// and the question are another team's. What is sent is an empty object.
const ROUTES: &[(&str, &str, [u16; 4])] = &[
    ("GET", "", [200; 4]),
    ("PATCH", "", [401, 403, 403, 400]),
    ("GET", "access", [200; 4]),
    ("GET", "account", [404, 200, 200, 200]),
    ("GET", "state", [200; 4]),
    ("GET", "scoreboard", [200; 4]),
    ("GET", "scoreboard?group_id=north", [200; 4]),
    ("GET", "scoreboard?group_id=south", [400; 4]),
    ("GET", "judgement-types/AC", [200; 4]),
    ("GET", "languages/c", [200; 4]),
    ("GET", "problems/sum", [200; 4]),
    ("GET", "groups/north", [200; 4]),
    ("GET", "organizations/kth", [200; 4]),
    ("GET", "teams/ada", [200; 4]),
    ("GET", "teams/cy", [404, 404, 200, 200]),
    ("GET", "teams/root", [404, 404, 200, 200]),
    ("GET", "accounts/bob", [404, 200, 404, 200]),
    ("GET", "submissions/1", [200; 4]),
    ("GET", "submissions/1.1", [404; 4]),
    ("GET", "submissions/1/files", [401, 403, 200, 200]),
    ("GET", "submissions/1/source-code", [401, 403, 200, 200]),
    ("GET", "submissions/1/compiler-message", [401, 403, 200, 200]),
    ("GET", "submissions/9/files", [401, 404, 404, 404]),
    ("POST", "submissions", [401, 400, 400, 400]),
    ("PUT", "submissions/9", [405; 4]),
    ("GET", "judgements/1", [200; 4]),
    ("GET", "runs/1.3", [404, 404, 200, 200]),
    ("GET", "clarifications/1", [404, 404, 200, 200]),
    ("POST", "clarifications", [401, 400, 400, 400]),
    ("GET", "awards/winner", [404; 4]),
    ("POST", "awards", [405; 4]),
    ("DELETE", "teams/ada", [405; 4]),
    ("GET", "persons", [404; 4]),
    ("GET", "event-feed?since_token=12", [400; 4]),
    ("GET", "event-feed?since_id=12", [400; 4]),
];

/// Each object is also found by its id, and has only the properties that `access` lists.
fn check_collections(client: &ApiClient) {
    let access = client.json("access");
    for name in COLLECTIONS {
        let mut listed = access["endpoints"].as_array().unwrap().iter();
        let listed = listed
            .find(|endpoint| endpoint["type"] == name)
            .map(|endpoint| endpoint["properties"].as_array().unwrap());
        for object in client.json(name).as_array().unwrap() {
            assert_eq!(client.json(&format!("{name}/{}", object["id"].as_str().unwrap())), *object);
            for property in object.as_object().unwrap().keys() {
                assert!(listed.unwrap().contains(&json!(property)), "{name} has {property}");
            }
        }
    }
}

#[test]
fn every_route_answers_each_role_as_it_should() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(AFFILIATIONS);
    write(&folder, "accounts.csv", AFFILIATED);
    let server = Server::running(&folder);
    let clients = [server.public_api(), server.api("bob"), server.api("jo"), server.api("root")];
    let ([public, bob, jo, root], ada) = (&clients, server.api("ada"));
    assert_eq!([ada.submit_and_wait(RIGHT), bob.submit_and_wait(WRONG)], ["AC", "WA"]);
    assert_eq!(
        ada.post("clarifications", &json!({"text": "Why?", "problem_id": "sum"})).status,
        201
    );

    for &(method, path, expected) in ROUTES {
        let statuses = clients.each_ref().map(|client| {
            let response = client.send(method, path, if method == "GET" { "" } else { "{}" });
            assert_eq!(response.header("access-control-allow-origin"), "*");
            assert_eq!(
                response.header("www-authenticate").starts_with("Basic"),
                response.status == 401
            );
            if response.status >= 400 {
                assert!(
                    response.json()["code"] == response.status
                        && response.json()["message"].is_string()
                );
            }
            response.status
        });
        assert_eq!(statuses, expected, "{method} {path}");
    }
    clients.iter().for_each(check_collections);
    let top = ApiClient { url: server.url.clone(), ..public.clone() };
    for path in ["api", "api/", "api/v4/"] {
        assert_eq!(top.json(path)["version"], "2023-06");
    }
    assert_eq!(top.values("api/contests", "shortname"), "test");
    top.get("api/contests/other/teams").assert_error(404, "no such contest");

    assert_eq!(
        clients.each_ref().map(|client| client.values("accounts", "id")),
        ["", "bob", "jo", "ada bob cy jo root"]
    );
    assert_eq!(public.values("groups", "name"), "Year 1 North");
    assert_eq!(public.values("organizations", "country"), "null SWE");
    assert_eq!(public.values("teams?organization_id=kth", "id"), "ada");
    assert_eq!(jo.values("teams?organization_id=", "hidden"), "true");
    assert_eq!(public.values("submissions?problem_id=sum&team_id=bob&strict=1", "id"), "2");
    assert_eq!(public.values("judgements?judgement_type_id=WA", "submission_id"), "2");
    assert_eq!(jo.values("runs?judgement_id=2", "judgement_type_id"), "AC AC WA");
    assert_eq!(
        public.json("scoreboard")["rows"][0],
        json!({
            "rank": 1, "team_id": "ada", "score": {"num_solved": 1, "total_time": 0, "time": 0},
            "problems": [{"problem_id": "sum", "num_judged": 1, "num_pending": 0, "solved": true, "time": 0}],
        })
    );
    assert_eq!(public.json("scoreboard?group_id=north")["rows"].as_array().unwrap().len(), 1);

    let answer = |more: Value| jo.post("clarifications", &with(json!({"text": "So."}), more));
    answer(json!({"reply_to_id": "1", "to_team_id": "bob"}))
        .assert_error(400, "the team that asked");
    answer(json!({"to_team_id": "nobody"})).assert_error(400, "no such team");
    answer(json!({"from_team_id": "bob"})).assert_error(403, "Only an admin");
    let created = answer(json!({"reply_to_id": "1", "to_team_id": "ada"}));
    assert_eq!(created.header("location"), "/api/contests/test/clarifications/2");
    answer(json!({"reply_to_id": "1"}));
    let asking = |more: Value| bob.post("clarifications", &with(json!({"text": "Me?"}), more));
    asking(json!({"to_team_id": "ada"})).assert_error(403, "only to the jury");
    asking(json!({"reply_to_id": "1"})).assert_error(400, "no such clarification");
    root.post("clarifications", &json!({"text": "By phone", "from_team_id": "bob"}));
    let replies = [&ada, bob, public].map(|client| client.values("clarifications", "reply_to_id"));
    assert_eq!(replies, ["null 1 1", "null null", "null"]);
    assert_eq!(jo.values("clarifications?from_team_id=&to_team_id=", "id"), "3");
}

#[test]
fn only_basic_authentication_counts_and_guessing_is_limited() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let (ada, root) = (server.api("ada"), server.client("root"));
    let (question, submission) = (json!({"text": "Why?"}), request(&zip(&[("a.c", RIGHT)])));
    let with_cookie = server.public_api().with("cookie", &root.cookie);
    assert_eq!(with_cookie.post("clarifications", &question).status, 401);
    assert_eq!(with_cookie.get("account").status, 404);
    for (header, value) in [("origin", "http://127.0.0.1:1"), ("sec-fetch-site", "cross-site")] {
        let from_elsewhere = ada.clone().with(header, value);
        from_elsewhere.post("submissions", &submission).assert_error(403, "may only read");
        assert_eq!(from_elsewhere.json("account")["team_id"], "ada");
    }
    let preflight = server.public_api().send("OPTIONS", "submissions", "");
    assert_eq!((preflight.status, preflight.header("access-control-allow-methods")), (204, "GET"));
    server.public_api().with("authorization", "Bearer x").get("state").assert_error(401, "Basic");

    server
        .public_api()
        .with_credentials(&format!("{}:x", "a".repeat(2000)))
        .get("state")
        .assert_error(401, "too long");

    let events = ada.follow("");
    root.act("/jury/accounts/ada/reset", &[]);
    assert_eq!(ada.get("state").status, 401, "the old password is forgotten at once");
    root.act("/jury/announce", &[("text", "Too late for her")]);
    assert!(events.into_iter().all(|event| event["type"] != "clarifications"), "and its feed ends");

    let bob = server.api("bob");
    assert_eq!(bob.get("state").status, 200);
    assert_eq!(
        [(); 10].map(|()| server.public_api().with_credentials("bob:guess").get("state").status),
        [401; 10]
    );
    bob.get("state").assert_error(429, "Too many tries");
    assert_eq!(bob.with("x-forwarded-for", "127.0.0.2").get("state").status, 200);

    let mut feeds = Vec::from_iter((0..32).map(|_| server.public_api().follow("")));
    server.public_api().get("event-feed").assert_error(429, "32 feeds");
    assert!(server.api("jo").feed().contains("Too late"), "others are not held up");
    feeds.pop();
    eventually("a free feed slot", || {
        server.public_api().feed().contains("Too late").then_some(())
    });
}

#[test]
fn an_admin_sets_the_start_and_the_thaw() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("freeze = '2h'");
    let server = Server::start(&mut serve(folder.path()));
    let (root, public, pages) = (server.api("root"), server.public_api(), server.client("root"));
    let within = |millis: i64| {
        let moment = jiff::Timestamp::now() + jiff::SignedDuration::from_millis(millis);
        format!("{moment:.3}")
    };
    assert_eq!(public.values("problems", "id"), "");
    assert!(!public.feed().contains("sum") && root.feed().contains("Secret Sum"));

    let planned = root.patch(json!({"start_time": "2999-01-15T17:00:00+01"})).json();
    assert_eq!(planned["start_time"], "2999-01-15T16:00:00.000+00:00");
    root.patch(json!({"start_time": within(20_000)})).assert_error(403, "30 seconds");
    root.patch(json!({"start_time": "soon"})).assert_error(400, "must be like");
    root.patch(json!({"start_time": null, "duration": "1:00:00"})).assert_error(400, "either");
    root.patch(json!({"start_time": null, "id": "other"})).assert_error(409, "not this contest");
    let paused =
        root.patch(json!({"start_time": null, "countdown_pause_time": "0:03:38.749"})).json();
    assert_eq!(
        (&paused["start_time"], &paused["countdown_pause_time"]),
        (&json!(null), &json!("0:03:38.749"))
    );

    let mut events = public.follow("");
    pages.act("/jury/start", &[("in", "0.3s")]);
    assert!(
        events.any(|event| event["type"] == "problems"),
        "the feed announces the start without any request"
    );
    root.patch(json!({"start_time": null})).assert_error(403, "has started");
    root.patch(json!({"scoreboard_thaw_time": within(0)})).assert_error(403, "not before the end");
    assert_eq!(server.api("ada").submit_and_wait(RIGHT), "AC");
    pages.act("/jury/end", &[]);
    assert_eq!(root.patch(json!({"scoreboard_thaw_time": within(3_600_000)})).status, 204);
    assert_eq!(public.values("judgements", "id"), "");
    assert!(pages.page("/jury").contains("; thaws"));
    assert!(root.patch(json!({"scoreboard_thaw_time": within(300)})).status < 300);
    assert!(events.any(|event| event["type"] == "judgements"), "and the board thaws by itself");
    root.patch(json!({"scoreboard_thaw_time": within(0)})).assert_error(403, "thawed already");
}

//! The event feed: replaying it gives the endpoints and the scoreboard, and can be resumed.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::api_client::{AFFILIATED, AFFILIATIONS, ApiClient, COLLECTIONS};
use crate::common::{self, have};
use crate::server::{BROKEN, Client, RIGHT, Server, WRONG, contest, data, write};

/// Passes the sample and the large tests, where `WRONG` passes the small ones.
const ONLY_LARGE: &str = r#"#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a == 20 ? 0 : a + b); }"#;

/// A client's copy of the contest: objects by type and id.
type Objects = BTreeMap<(String, String), Value>;

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn references(object: &Value) -> Vec<(String, String)> {
    let of_property = |(property, value): (&String, &Value)| {
        let kind = match property.trim_end_matches('s').strip_suffix("_id")? {
            "icpc" => return None,
            "from_team" | "to_team" => "team",
            "reply_to" => "clarification",
            kind => kind,
        };
        let ids = value.as_array().cloned().unwrap_or(vec![value.clone()]);
        let kind = kind.replace('_', "-") + "s";
        Some(ids.into_iter().filter(Value::is_string).map(move |id| (kind.clone(), text(&id))))
    };
    object.as_object().unwrap().iter().filter_map(of_property).flatten().collect()
}

/// Applies the events in order, and checks after each that every reference resolves.
fn replay(events: impl IntoIterator<Item = Value>) -> Objects {
    let mut known = Objects::new();
    for event in events {
        let key = (text(&event["type"]), text(&event["id"]));
        match &event["data"] {
            Value::Null => assert!(known.remove(&key).is_some(), "{event} deletes nothing"),
            data => assert_ne!(
                known.insert(key, data.clone()).as_ref(),
                Some(data),
                "an event changes nothing"
            ),
        }
        for reference in known.values().flat_map(references) {
            assert!(known.contains_key(&reference), "after {event}, there is no {reference:?}");
        }
    }
    known
}

fn endpoints(client: &ApiClient) -> Objects {
    let singles = [("contest", ""), ("state", "state")];
    let mut all =
        Objects::from(singles.map(|(kind, path)| ((kind.into(), "".into()), client.json(path))));
    for kind in COLLECTIONS {
        for object in client.json(kind).as_array().unwrap() {
            all.insert((kind.into(), text(&object["id"])), object.clone());
        }
    }
    all
}

fn events(feed: &str) -> Vec<Value> {
    feed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn standings(source: &std::path::Path, flags: &[&str]) -> Value {
    common::finish(common::judge().args(["standings", "--json"]).arg(source).args(flags)).json()
}

fn standings_of_feed(feed: &str, flags: &[&str]) -> Value {
    standings(common::folder(&[("event-feed.ndjson", feed)]).path(), flags)
}

/// One property of a score in each row of a scoreboard.
fn scores(client: &ApiClient, property: &str) -> String {
    let board = client.json("scoreboard");
    let rows = board["rows"].as_array().unwrap().iter();
    Vec::from_iter(rows.map(|row| format!("{} {}", text(&row["team_id"]), row["score"][property])))
        .join(", ")
}

fn reload_and_rejudge(jury: &Client, decision: &str) {
    assert_eq!(jury.post("/jury/problems/sum/reload", &[]).status, 200);
    jury.act(&format!("{}/{decision}", jury.rejudge("problem", "sum")), &[]);
}

#[test]
fn whatever_the_jury_does_the_feed_matches_the_endpoints_and_the_board() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(&format!("medals = [1, 0, 1]\n{AFFILIATIONS}"));
    write(&folder, "accounts.csv", AFFILIATED.to_owned() + "dee,dee-password,Dee,,Gone,Lost,\n");
    let server = Server::running(&folder);
    let [ada, bob, cy, dee, jo, root] =
        ["ada", "bob", "cy", "dee", "jo", "root"].map(|name| server.api(name));
    let (pages, readers) = (server.client("root"), [&server.public_api(), &ada, &dee, &jo, &root]);
    let live = readers.map(|reader| reader.follow(""));
    let check = |step: &str| {
        let feeds = readers.map(ApiClient::feed);
        for (reader, feed) in readers.iter().zip(&feeds) {
            assert_eq!(replay(events(feed)), endpoints(reader), "after {step}");
        }
        let board = standings(&data(&folder), &[]);
        for feed in [&feeds[0], &feeds[4]] {
            assert_eq!(standings_of_feed(feed, &[]), board, "after {step}");
        }
    };

    let verdicts =
        [(&dee, RIGHT), (&ada, BROKEN), (&ada, WRONG), (&ada, RIGHT), (&bob, WRONG), (&bob, RIGHT)];
    assert_eq!(
        verdicts.map(|(team, source)| team.submit_and_wait(source)),
        ["AC", "CE", "WA", "AC", "WA", "AC"]
    );
    assert_eq!([&cy, &jo].map(|off_the_board| off_the_board.submit_and_wait(RIGHT)), ["AC"; 2]);
    let trial = [("problem", "sum"), ("language", "c"), ("source", RIGHT), ("trial", "yes")];
    server.client("ada").act("/submit", &trial);
    ada.post("clarifications", &json!({"text": "Why?"}));
    jo.post("clarifications", &json!({"text": "So.", "reply_to_id": "1"}));
    check("submitting");

    pages.act("/jury/submissions/5/ignore", &[]);
    pages.act("/jury/accounts/ada/penalty", &[("minutes", "7")]);
    pages.act("/jury/accounts/dee/disqualify", &[]);
    check("sanctions");
    assert_eq!(scores(&ada, "total_time"), "bob 0, ada 27");

    write(&folder, "sum/large/1.ans", "191\n");
    reload_and_rejudge(&pages, "cancel");
    assert_eq!(ada.values("judgements", "id"), "2 3 4 6");
    reload_and_rejudge(&pages, "apply");
    assert_eq!(ada.values("judgements", "id"), "2-2 3-2 4-2 6-2");
    pages.act("/jury/submissions/5/ignore", &[("undo", "yes")]);
    pages.act("/jury/accounts/bob/penalty", &[("minutes", "999")]);
    pages.act("/jury/end", &[]);
    assert_eq!(ada.submit_and_wait(WRONG), "AC", "practice");
    check("rejudging");
    assert_eq!(scores(&jo, "num_solved"), "ada 1, bob 1", "the ignored one was rejudged too");

    pages.act("/jury/accounts/ada/disqualify", &[]);
    check("the winner's disqualification");
    pages.act("/jury/accounts/ada/disqualify", &[("undo", "yes")]);
    pages.act("/jury/finalize", &[]);
    check("the end");
    for award in ["winner", "gold-medal", "first-to-solve-sum", "group-winner-north", "rank-1"] {
        assert_eq!(bob.json(&format!("awards/{award}"))["team_ids"], json!(["ada"]), "{award}");
    }
    pages.act("/jury/announce", &[("text", "Goodbye")]);
    for (reader, live) in readers.iter().zip(live) {
        let received = Vec::from_iter(live);
        assert_eq!(received, events(&reader.feed()));
        let last = received.iter().position(|event| event["data"]["end_of_updates"].is_string());
        assert_eq!(last, Some(received.len() - 1));
    }
}

#[test]
fn an_ioi_feed_has_the_subtasks_and_resumes_anywhere() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("scoring = 'ioi'");
    let server = Server::running(&folder);
    let [ada, bob, jo] = ["ada", "bob", "jo"].map(|name| server.api(name));
    let early = events(&jo.feed()).pop().unwrap();
    for (team, source) in [(&ada, WRONG), (&bob, ONLY_LARGE), (&ada, ONLY_LARGE)] {
        assert_eq!(team.submit_and_wait(source), "WA");
    }
    assert_eq!(scores(&bob, "score"), "ada 100, bob 70");
    assert_eq!(standings_of_feed(&server.public_api().feed(), &[]), standings(&data(&folder), &[]));

    let since = |client: &ApiClient, event: &Value| {
        client.get(&format!("event-feed?stream=false&since_token={}", text(&event["token"])))
    };
    let all = events(&jo.feed());
    for (index, event) in all.iter().enumerate() {
        let rest = events(&since(&jo, event).text);
        let repeated = rest.len() - all[index + 1..].len();
        assert!(all.ends_with(&rest) && (repeated == 0 || event["type"] == "runs"), "{event}");
    }
    let last = all.last().unwrap();
    since(&bob, last).assert_error(400, "token is not valid");
    let mut resumed = jo.follow(&format!("?since_token={}", text(&last["token"])));
    let id = bob.submit(RIGHT);
    assert_eq!(resumed.next().unwrap()["id"], id);
    bob.verdict(&id);
    server.client("jo").act("/jury/submissions/1/ignore", &[]);

    drop(server);
    let server = Server::running(&folder);
    let jo = server.api("jo");
    since(&jo, last).assert_error(400, "Start again");
    let known = all.iter().take_while(|event| **event != early).chain([&early]).cloned();
    assert_eq!(replay(known.chain(events(&since(&jo, &early).text))), endpoints(&jo));
}

#[test]
fn a_long_contest_is_listed_whole() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    drop(Server::running(&folder));
    let copies = "BEGIN;
        WITH RECURSIVE ids(id) AS (SELECT 1 UNION SELECT id + 1 FROM ids WHERE id < 450)
        INSERT INTO submissions (contest, id, account, problem, language, time, purpose, judging, ignored, balloon_delivered)
        SELECT 1, ids.id, iif(ids.id > 420, 'bob', 'ada'), 'sum', 'c', document ->> '$.clock.schedule.start', 'contest', ids.id, 0, 0
        FROM ids, contests;
        INSERT INTO judgings (contest, id, submission, verdict, score, max_score, subtasks, started, ended, worker)
        SELECT 1, id, id, 'WA', 0, 100, '{}', time, time, 'local' FROM submissions;
        COMMIT";
    rusqlite::Connection::open(data(&folder).join("contest.db"))
        .unwrap()
        .execute_batch(copies)
        .unwrap();
    let server = Server::running(&folder);
    let ids = |range: std::ops::RangeInclusive<u32>| {
        Vec::from_iter(range.map(|id| id.to_string())).join(" ")
    };
    assert_eq!(server.public_api().values("judgements", "id"), ids(1..=450));
    assert_eq!(server.public_api().values("submissions?team_id=bob", "id"), ids(421..=450));
    assert_eq!(standings_of_feed(&server.public_api().feed(), &[]), standings(&data(&folder), &[]));
}

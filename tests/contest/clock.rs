//! Setting the clock on the pages, a submission's time, and balloons.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::changes::solved;
use crate::common::have;
use crate::server::{
    Client, RIGHT, Response, Server, between, contest, data, eventually, field_value, query, serve,
};

/// Presses Confirm on a preview.
fn confirm(root: &Client, preview: &str) -> Response {
    let form = between(preview, "id=\"preview\"", "</form>");
    let field = |name| (name, field_value(form, name));
    root.post("/jury/clock", &["start", "end", "freeze", "seen"].map(field))
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

#[test]
fn new_times_and_their_effect_are_shown_before_they_are_set() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("freeze = '2h'");
    let server = Server::start(serve(folder.path()).env("TZ", "JST-9"));
    let [ada, bob, root] = ["ada", "bob", "root"].map(|name| server.client(name));
    root.get("/jury/clock?start=soon").assert_error(400, "Write it like now, in 5m, 17:00");
    root.get("/jury/clock?start=now&freeze=3h").assert_error(400, "between the start and the end");
    let preview = root.page("/jury/clock?start=17:00&end=by+15m&freeze=1h");
    for words in ["17:00:00 JST", "19:15:00 JST", "18:15:00 JST", "UTC+09"] {
        assert!(preview.contains(words), "{words} is not in {preview}");
    }
    assert!(root.page("/jury").contains("not set"), "a preview changes nothing");
    assert_eq!(confirm(&root, &root.page("/jury/clock?start=in+1h")).status, 303);
    assert_eq!(confirm(&root, &root.page("/jury/clock?start=now")).status, 303);

    ada.verdict(&ada.submit(RIGHT));
    let never = [("freeze", "never")];
    root.post("/jury/clock", &never)
        .assert_error(409, "reveals the frozen results of 1 submission");
    let outdated = root.page("/jury/clock?freeze=never");
    bob.verdict(&bob.submit(RIGHT));
    confirm(&root, &outdated).assert_error(409, "frozen results of 2 submissions");
    assert_eq!(solved(&ada, "/scoreboard.csv"), 0);

    let postponed = root.page("/jury/clock?start=in+1h");
    assert!(postponed.contains("2 submissions, with 2 solves, off the board"), "{postponed}");
    assert_eq!(confirm(&root, &root.page("/jury/clock?freeze=never")).status, 303);
    assert_eq!(solved(&ada, "/scoreboard.csv"), 2);
    confirm(&root, &postponed).assert_error(409, "Nothing was changed yet");
    let log = root.page("/jury/log");
    assert!(log.contains("JST → none; 2 submissions revealed"), "{log}");
}

#[test]
fn a_late_extension_keeps_the_freeze_and_counts_what_was_sent_meanwhile() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("freeze = '1h'");
    let server = Server::start(&mut serve(folder.path()));
    let [ada, root] = ["ada", "root"].map(|name| server.client(name));
    root.act("/jury/start", &[("in", "in 5m")]);
    root.act("/jury/start", &[("in", "17:00")]);
    root.act("/jury/start", &[("in", "0:00:00")]);
    root.act("/jury/end", &[]);
    let late = ada.submit(RIGHT);
    ada.verdict(&late);
    assert!(ada.page(&late).contains("tag\">practice"));
    drop(server);

    let server = Server::start(&mut serve(folder.path()));
    let [ada, root] = ["ada", "root"].map(|name| server.client(name));
    root.post("/jury/extend", &[("by", "1:30")]).assert_error(400, "1h 30m");
    root.act("/jury/extend", &[("by", "by 45m")]);
    assert!(!ada.page(&late).contains("tag\">practice"));
    assert_eq!([solved(&root, "/jury/scoreboard.csv"), solved(&ada, "/scoreboard.csv")], [1, 0]);
}

#[test]
fn a_submission_is_as_old_as_its_last_byte() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server =
        Server::start(serve(folder.path()).args(["--start-now", "--local-workers", "0", "-vv"]));
    let ada = server.client("ada");
    let part = |name: &str, value: &str| {
        format!("--cut\r\nContent-Disposition: form-data; name={name}\r\n\r\n{value}\r\n")
    };
    let parts = [("csrf", &*ada.csrf), ("problem", "sum"), ("file; filename=a.c", RIGHT)];
    let body = parts.map(|(name, value)| part(name, value)).concat() + "--cut--\r\n";
    let begin = |path: &str| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\nCookie: {}\r\n\
             Authorization: Basic YWRhOmFkYS1wYXNzd29yZA==\r\nExpect: 100-continue\r\n\
             Content-Type: multipart/form-data; boundary=cut\r\nContent-Length: {}\r\n\r\n",
            ada.cookie,
            body.len()
        );
        stream.write_all(head.as_bytes()).unwrap();
        // "100 Continue" says that the server is waiting for the body.
        stream.read_exact(&mut [0; 25]).unwrap();
        stream
    };
    let mut streams = ["/submit", "/api/contests/test/submissions"].map(begin);
    let waiting = now();
    let sent = eventually("the next millisecond", || Some(now()).filter(|&now| now > waiting));

    // Neither can be stored until this connection lets go.
    let blocker = rusqlite::Connection::open(data(&folder).join("contest.db")).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    streams.iter_mut().for_each(|stream| stream.write_all(body.as_bytes()).unwrap());
    eventually("both", || (server.log().matches("request has arrived").count() == 2).then_some(()));
    let arrived = now();
    drop(blocker);
    for mut stream in streams {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    // A machine so slow that SQLite gave up on the first has still stored the second.
    let times = query(&folder, "SELECT format('%d', time) FROM submissions");
    let is_right = |time: &String| (sent..=arrived).contains(&time.parse().unwrap());
    assert!(!times.is_empty() && times.iter().all(is_right), "{sent} {times:?} {arrived}");
}

#[test]
fn a_balloon_stays_delivered_whichever_submission_solves() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let [ada, root] = ["ada", "root"].map(|name| server.client(name));
    for _ in 0..2 {
        ada.verdict(&ada.submit(RIGHT));
    }
    let states = || {
        let page = root.page("/jury/balloons");
        [">Deliver<", "✓ Delivered", "no longer solved"].map(|words| page.matches(words).count())
    };
    root.act("/jury/submissions/1/ignore", &[]);
    root.act("/jury/balloons/2", &[]);
    root.act("/jury/submissions/1/ignore", &[("undo", "yes")]);
    root.act(&format!("{}/apply", root.rejudge("scope", "all")), &[]);
    assert_eq!(states(), [0, 1, 0]);
    root.act("/jury/balloons/1", &[("undo", "yes")]);
    assert_eq!(states(), [1, 0, 0]);
    root.act("/jury/balloons/1", &[]);
    root.act("/jury/submissions/1/ignore", &[]);
    root.act("/jury/submissions/2/ignore", &[]);
    assert_eq!(states(), [0, 1, 1]);
    let log = root.page("/jury/log");
    assert!(log.contains(") for problem A (Secret Sum) as delivered"), "{log}");
}

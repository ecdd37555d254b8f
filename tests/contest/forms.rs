//! Every form acts once, however often it is sent.

use std::thread;

use crate::common::have;
use crate::server::{Client, RIGHT, Response, Server, WRONG, contest, field_value, query};

fn token(client: &Client, path: &str) -> String {
    field_value(&client.page(path), "form_token").into()
}

fn send(client: &Client, path: &str, token: &str, fields: &[(&str, &str)]) -> Response {
    client.post(path, &[fields, &[("form_token", token)]].concat())
}

/// Sends the form four times at once. Returns one of the responses, which must be alike.
fn send_at_once(client: &Client, path: &str, token: &str, fields: &[(&str, &str)]) -> Response {
    let [first, others @ ..] = thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| send(client, path, token, fields)))
            .map(|it| it.join().unwrap())
    });
    assert!(first.status < 400, "{path}: {first}");
    for other in others {
        assert_eq!(other.to_string(), first.to_string(), "{path}");
        assert_eq!(other.header("location"), first.header("location"), "{path}");
    }
    first
}

#[test]
fn a_submission_is_made_once_even_across_a_restart() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let ada = server.client("ada");
    let program = |source| [("problem", "sum"), ("language", "c"), ("source", source)];
    let submit = |client: &Client, token: &str, source| {
        send(client, "/submit", token, &program(source)).header("location").to_owned()
    };
    let first = token(&ada, "/submit");
    assert_eq!(token(&ada, "/submit"), first, "a live region would differ at each refresh");
    assert_eq!(send(&ada, "/submit", &first, &program("")).status, 400);
    let response = send_at_once(&ada, "/submit", &first, &program(WRONG));
    assert_eq!(response.header("location"), "/submissions/1");
    assert_eq!(submit(&ada, &first, RIGHT), "/submissions/2", "the same page, edited");

    drop(server);
    let server = Server::running(&folder);
    let ada = Client { url: server.url.clone(), ..ada };
    assert_eq!(submit(&ada, &first, WRONG), "/submissions/1");
    assert_eq!(submit(&ada, &token(&ada, "/submit"), WRONG), "/submissions/3", "a reloaded page");
    assert_eq!([ada.submit(WRONG), ada.submit(WRONG)], ["/submissions/4", "/submissions/5"]);
}

#[test]
fn the_other_forms_act_once() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("registration = true");
    let server = Server::running(&folder);
    let (visitor, root) = (server.visitor(), server.client("root"));
    let fields = [("username", "eve"), ("password", "long enough")];
    let registration = token(&visitor, "/register");
    send_at_once(&visitor, "/register", &registration, &fields);
    let eve = server.client_after_login(&send(&visitor, "/register", &registration, &fields));
    send(&visitor, "/register", &token(&visitor, "/register"), &fields).assert_error(409, "taken");
    eve.verdict(&eve.submit(RIGHT));
    send_at_once(&eve, "/clarifications", &token(&eve, "/"), &[("text", "Why?")]);
    assert_eq!(query(&folder, "SELECT text FROM clarifications"), ["Why?"]);
    send_at_once(&eve, "/logout", &token(&eve, "/"), &[]);

    let page = token(&root, "/jury");
    let forms: [(&str, &[(&str, &str)]); 9] = [
        ("/jury/extend", &[("by", "15m")]),
        ("/jury/announce", &[("text", "Hello")]),
        ("/jury/clarifications/1/answer", &[("text", "Because")]),
        ("/jury/rejudges", &[("scope", "all")]),
        ("/jury/problems/sum/reload", &[]),
        ("/jury/accounts", &[("username", "fay")]),
        ("/jury/accounts/bob/reset", &[]),
        ("/jury/accounts/ada/reset", &[]),
        // This one ends the session, and its response has the only copy of the password.
        ("/jury/accounts/root/reset", &[]),
    ];
    let logged = || query(&folder, "SELECT action FROM log WHERE actor = 'root'").len();
    for (path, fields) in forms {
        let before = logged();
        let first = send_at_once(&root, path, &page, fields);
        assert_eq!(send(&root, path, &page, fields).text, first.text, "{path}");
        assert_eq!(logged(), before + 1, "{path}");
    }
}

#[test]
fn only_the_latest_receipts_are_kept() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    drop(Server::running(&folder));
    query(
        &folder,
        "INSERT INTO form_receipts VALUES ('a', 'ada', 1, NULL), ('b', 'ada', 500, NULL)",
    );
    let server = Server::running(&folder);
    let ada = server.client("ada");
    send(&ada, "/clarifications", &token(&ada, "/"), &[("text", "Why?")]);
    let numbers = query(&folder, "SELECT '' || number FROM form_receipts ORDER BY number");
    assert_eq!(numbers, ["500", "501"]);
}

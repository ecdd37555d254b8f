//! Every route with every role, and the guards around forms and logins.

use std::collections::BTreeSet;

use crate::clics::api_client::request;
use crate::common::{checkout, have, zip};
use crate::server::{Client, RIGHT, Response, Server, between, contest, write};

/// The method, the route, and the status for the public, a team, a judge and an admin. The posts
/// are empty, and are ordered so that none changes the status of a later row.
pub const ROUTES: &[(&str, &str, [u16; 4])] = &[
    ("GET", "/", [200; 4]),
    ("GET", "/assets/{name}", [200; 4]),
    ("GET", "/events", [200; 4]),
    ("GET", "/healthz", [200; 4]),
    ("GET", "/login", [200; 4]),
    ("POST", "/login", [401; 4]),
    ("GET", "/register", [404; 4]),
    ("POST", "/register", [403; 4]),
    ("GET", "/problems/{problem}", [200; 4]),
    ("GET", "/problems/{problem}/files/{name}", [200; 4]),
    ("GET", "/problems/{problem}/attachments/{*name}", [404; 4]),
    ("GET", "/problems/{problem}/editorial", [404; 4]),
    ("GET", "/problems/{problem}/editorial/files/{name}", [404; 4]),
    ("GET", "/scoreboard", [200; 4]),
    ("GET", "/scoreboard/projector", [200; 4]),
    ("GET", "/scoreboard.csv", [200; 4]),
    ("GET", "/scoreboard.html", [200; 4]),
    ("GET", "/clarifications", [200; 4]),
    ("POST", "/clarifications", [401, 400, 403, 403]),
    ("POST", "/start", [401, 409, 409, 409]),
    ("POST", "/virtual", [401, 409, 403, 403]),
    ("GET", "/submit", [303, 200, 200, 200]),
    ("POST", "/submit", [401, 400, 400, 400]),
    ("GET", "/submissions", [303, 200, 200, 200]),
    ("GET", "/submissions/{id}", [303, 404, 200, 200]),
    ("GET", "/submissions/{id}/files/{number}", [303, 404, 200, 200]),
    ("GET", "/print", [303, 200, 200, 200]),
    ("POST", "/print", [401, 400, 400, 400]),
    ("GET", "/password", [303, 200, 200, 200]),
    ("POST", "/password", [401, 400, 400, 400]),
    ("GET", "/submissions/{id}/tests/{number}/{part}", [303, 404, 200, 200]),
    ("GET", "/team/submission/{id}", [303; 4]),
    ("GET", "/jury", [303, 403, 200, 200]),
    ("POST", "/jury/announce", [401, 403, 400, 400]),
    ("POST", "/jury/clarifications/{id}/answer", [401, 403, 400, 400]),
    ("GET", "/jury/scoreboard", [303, 403, 200, 200]),
    ("GET", "/jury/scoreboard.csv", [303, 403, 200, 200]),
    ("GET", "/jury/scoreboard.html", [303, 403, 200, 200]),
    ("GET", "/jury/submissions", [303, 403, 200, 200]),
    ("POST", "/jury/submissions/{id}/ignore", [401, 403, 303, 303]),
    ("GET", "/jury/judgings/{id}/tests/{number}/{part}", [303, 403, 200, 200]),
    ("POST", "/jury/materials", [401, 403, 400, 400]),
    ("GET", "/jury/class", [303, 403, 404, 404]),
    ("GET", "/jury/class/{*name}", [303, 403, 404, 404]),
    ("POST", "/jury/gradebook", [401, 403, 403, 404]),
    ("GET", "/jury/similar", [303, 403, 200, 200]),
    ("GET", "/jury/similar/{name}", [303, 403, 404, 404]),
    ("GET", "/jury/queue", [303, 403, 200, 200]),
    ("GET", "/jury/log", [303, 403, 200, 200]),
    ("GET", "/jury/balloons", [303, 403, 200, 200]),
    ("POST", "/jury/balloons/{id}", [401, 403, 303, 303]),
    ("GET", "/jury/printouts", [303, 403, 200, 200]),
    ("GET", "/jury/printouts/{id}", [303, 403, 404, 404]),
    ("POST", "/jury/printouts/{id}", [401, 403, 400, 400]),
    ("POST", "/jury/problems/{problem}/reload", [401, 403, 200, 200]),
    ("GET", "/jury/changes", [303, 403, 200, 200]),
    ("POST", "/jury/changes/apply", [401, 403, 403, 409]),
    ("POST", "/jury/changes/decline", [401, 403, 403, 409]),
    ("POST", "/jury/rejudges", [401, 403, 400, 400]),
    ("GET", "/jury/rejudges/{id}", [303, 403, 200, 200]),
    ("POST", "/jury/rejudges/{id}/apply", [401, 403, 303, 409]),
    ("POST", "/jury/rejudges/{id}/cancel", [401, 403, 409, 409]),
    ("GET", "/jury/settings", [303, 403, 403, 200]),
    ("POST", "/jury/settings", [401, 403, 403, 303]),
    ("POST", "/jury/settings/problems", [401, 403, 403, 409]),
    ("POST", "/jury/delete", [401, 403, 403, 409]),
    ("GET", "/jury/uploads", [303, 403, 403, 200]),
    ("POST", "/jury/uploads", [401, 403, 403, 400]),
    ("GET", "/jury/uploads/{id}", [303, 403, 403, 404]),
    ("POST", "/jury/uploads/{id}/use", [401, 403, 403, 404]),
    ("GET", "/jury/uploads/{id}/preview", [303, 403, 403, 404]),
    ("POST", "/jury/uploads/{id}/preview", [401, 403, 403, 404]),
    ("POST", "/jury/uploads/{id}/audit", [401, 403, 403, 404]),
    ("POST", "/jury/uploads/{id}/delete", [401, 403, 403, 404]),
    ("GET", "/jury/clock", [303, 403, 403, 200]),
    ("POST", "/jury/clock", [401, 403, 403, 400]),
    ("GET", "/jury/clocks", [303, 403, 200, 200]),
    ("POST", "/jury/clocks/{account}", [401, 403, 400, 400]),
    ("POST", "/jury/start", [401, 403, 403, 409]),
    ("POST", "/jury/extend", [401, 403, 403, 400]),
    ("POST", "/jury/end", [401, 403, 403, 303]),
    ("GET", "/jury/resolver", [303, 403, 200, 200]),
    ("POST", "/jury/thaw", [401, 403, 403, 409]),
    ("POST", "/jury/finalize", [401, 403, 403, 409]),
    ("POST", "/jury/backup", [401, 403, 403, 200]),
    ("GET", "/jury/accounts", [303, 403, 403, 200]),
    ("POST", "/jury/accounts", [401, 403, 403, 400]),
    ("GET", "/jury/accounts/import", [303, 403, 403, 200]),
    ("POST", "/jury/accounts/import", [401, 403, 403, 409]),
    ("POST", "/jury/accounts/{account}/role", [401, 403, 403, 400]),
    ("POST", "/jury/accounts/{account}/reset", [401, 403, 403, 303]),
    ("POST", "/jury/accounts/{account}/disqualify", [401, 403, 403, 303]),
    ("POST", "/jury/accounts/{account}/penalty", [401, 403, 403, 400]),
    ("GET", "/jury/slips", [303, 403, 403, 200]),
    ("GET", "/jury/slips.csv", [303, 403, 403, 200]),
    ("POST", "/jury/slips/forget", [401, 403, 403, 303]),
    ("POST", "/logout", [401, 303, 303, 303]),
];

pub fn example_path(route: &str) -> String {
    let name = if route.starts_with("/assets") { "style.css" } else { "1.in" };
    let values = [
        ("{*name}", name),
        ("{name}", name),
        ("{problem}", "sum"),
        ("{id}", "1"),
        ("{number}", "1"),
        ("{part}", "input"),
        ("{ranking}", "all"),
        ("{account}", "ada"),
    ];
    values.iter().fold(route.into(), |path, (parameter, value)| path.replace(parameter, value))
}

/// Every path that can be read, except the event stream, which never ends.
pub fn readable_paths() -> Vec<String> {
    let readable =
        ROUTES.iter().filter(|(method, route, _)| *method == "GET" && *route != "/events");
    readable.map(|(_, route, _)| example_path(route)).collect()
}

#[test]
fn the_table_has_every_route() {
    let source = std::fs::read_to_string(checkout("crates/server/src/web/routes.rs")).unwrap();
    let source = source.split("fn site_routes").next().unwrap();
    let route = |rest: &str| {
        let (path, handler) = rest.split_once('"').unwrap();
        format!("{} /{path}", between(handler, "(", ",").trim())
    };
    let served: BTreeSet<String> = source.split("\"/").skip(1).map(route).collect();
    assert_eq!(
        served,
        ROUTES.iter().map(|(method, route, _)| format!("{method} {route}")).collect()
    );
}

#[test]
fn every_route_answers_each_role_as_it_should() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let clients =
        [server.visitor(), server.client("bob"), server.client("jo"), server.client("root")];
    let ada = server.client("ada");
    ada.verdict(&ada.submit(RIGHT));
    ada.act("/clarifications", &[("text", "Why?")]);
    clients[2].rejudge("scope", "all");
    assert_eq!(clients[1].get("/events?board=jury").status, 404);

    for path in readable_paths().iter().filter(|path| !path.ends_with(".csv")) {
        assert!(!clients[3].get(path).text.contains("Ada <b>"), "a name is markup in {path}");
    }

    for &(method, route, expected) in ROUTES {
        let path = example_path(route);
        let statuses = clients.each_ref().map(|client| {
            if method == "GET" {
                let response = client.reading(&path).call().unwrap();
                assert!(response.headers().contains_key("content-security-policy"), "{path}");
                assert_eq!(response.headers()["x-content-type-options"], "nosniff");
                return response.status().as_u16();
            }
            let from_elsewhere = client.posting(&path).header("origin", "http://127.0.0.1:1");
            let status = Response::new(from_elsewhere.send_form([("csrf", &client.csrf)])).status;
            assert!(
                status == 403 || client.cookie.is_empty() && status == 401,
                "{path} from another site"
            );
            if !client.cookie.is_empty() && route != "/login" {
                let with_another_token = Client { csrf: ada.csrf.clone(), ..client.clone() };
                assert_eq!(
                    with_another_token.post(&path, &[]).status,
                    403,
                    "{path} without its token"
                );
            }
            client.post(&path, &[]).status
        });
        assert_eq!(statuses, expected, "{method} {route}");
    }
    assert_eq!(clients[3].get("/jury").status, 303, "a cookie is invalid after logging out");
}

#[test]
fn staff_have_only_their_two_queues_and_their_password() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("freeze = '2h'");
    let accounts =
        "username,password,role,Seat\nada,ada-password,team,14\nsam,sam-password,staff\n";
    write(&folder, "accounts.csv", accounts);
    let server = Server::running(&folder);
    let (ada, sam) = (server.client("ada"), server.client("sam"));
    ada.verdict(&ada.submit(RIGHT));
    assert!(sam.page("/jury/balloons").contains("No balloons"), "the solve is frozen");
    let page = sam.page("/jury/printouts");
    assert_eq!(between(&page, "<nav", "</nav>").matches("<a ").count(), 2, "{page}");
    let (api, public) = (server.api("sam"), server.public_api());
    for path in ["teams", "submissions", "judgements", "clarifications"] {
        assert_eq!(api.json(path), public.json(path), "{path}");
    }
    assert_eq!(api.json("account")["type"], "staff");
    assert!(!api.feed().contains("\"type\":\"judgements\""));
    let submission = request(&zip(&[("a.c", RIGHT)]));
    api.post("submissions", &submission).assert_error(403, "Staff cannot submit");

    let admin = server.log_in("admin", server.startup["passwords"]["admin"].as_str().unwrap());
    for path in ["/jury/end", "/jury/thaw"] {
        admin.as_ref().unwrap().act(path, &[]);
    }
    let page = sam.page("/jury/balloons");
    assert!(page.contains("Deliver<") && page.contains("Seat 14"), "{page}");
    assert!(!public.get("teams").text.contains("Seat 14"));
    let mut events = sam.event_data("/events");
    let before = events.next();
    sam.act("/jury/balloons/1", &[]);
    assert_ne!(events.next(), before, "the page is live");

    for &(method, route, [public, _, judge, _]) in ROUTES {
        let path = example_path(route);
        let status = match method {
            "GET" => sam.reading(&path).call().unwrap().status().as_u16(),
            _ => sam.post(&path, &[]).status,
        };
        let expected = match route {
            "/" => 303,
            "/logout" | "/password" => judge,
            _ if ["/jury/balloons", "/jury/printouts"].iter().any(|it| route.starts_with(it)) => {
                judge
            }
            "/login" | "/register" | "/assets/{name}" | "/events" | "/healthz" => public,
            _ => 403,
        };
        assert_eq!(status, expected, "{method} {route}");
    }
}

#[test]
fn a_school_behind_one_address_is_not_locked_out() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("registration = true");
    let server = Server::running(&folder);
    let (visitor, proven) = (server.visitor(), server.api("jo"));
    assert_eq!(proven.get("state").status, 200);
    for number in 0..102 {
        let fields = [("username", &*format!("pupil{number}")), ("password", "long enough")];
        let failed = visitor.post("/login", &fields);
        assert!(failed.status >= 400 && failed.text.contains("is wrong"), "{failed}");
    }
    visitor.act("/register", &[("username", "pupil7"), ("password", "long enough")]);
    assert!(server.log_in("root", "root-password").is_some());
    assert!(server.log_in("pupil7", "long enough").is_some());
    assert_eq!(proven.get("state").status, 200);
}

#[test]
fn logins_are_guarded() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let log_in = |password: &str, next: &str, header: (&str, &str)| {
        let fields = [("username", " ADA"), ("password", password), ("next", next)];
        Response::new(
            server.visitor().posting("/login").header(header.0, header.1).send_form(fields),
        )
    };
    let plain = ("accept", "*/*");
    let response = log_in("ada-password", "/submit", plain);
    assert!(response.header("set-cookie").ends_with("HttpOnly; SameSite=Lax"));
    assert_eq!(response.header("location"), "/submit");
    let of_group = "/jury/resolver?group=north%20side";
    assert_eq!(
        server.visitor().get(of_group).header("location"),
        "/login?next=%2Fjury%2Fresolver%3Fgroup%3Dnorth%2520side"
    );
    assert_eq!(log_in("ada-password", of_group, plain).header("location"), of_group);
    for elsewhere in ["//127.0.0.1:1", "/\\127.0.0.1:1", "http://127.0.0.1:1"] {
        let response = log_in("ada-password", elsewhere, ("x-forwarded-proto", "https"));
        assert!(response.header("set-cookie").ends_with("; Secure"));
        assert_eq!(response.header("location"), "/");
    }
    assert_eq!(log_in("ada-password", "", ("sec-fetch-site", "same-site")).status, 403);

    assert_eq!([(); 10].map(|()| log_in("guess", "", plain).status), [401; 10]);
    log_in("ada-password", "", plain).assert_error(429, "Too many tries");
    assert!(server.log_in("bob", "bob-password").is_some(), "a neighbour is not locked out");
    let from_her_own_machine = log_in("ada-password", "", ("x-forwarded-for", "127.0.0.2"));
    assert_eq!(from_her_own_machine.status, 303);
}

//! Every route, for every role, across contests.

use crate::clics::api_client::{ApiClient, COLLECTIONS, request};
use crate::common::{checkout, have, zip};
use crate::roles::{ROUTES, example_path, readable_paths};
use crate::server::{Client, RIGHT, Server, between, serve, site, started, write};

const ACCOUNTS: &str = "username,password,role,contests
ada,ada-password,team,
bob,bob-password,team,
jo,jo-password,judge,other
sam,sam-password,staff,other
root,root-password,admin,
";

/// What the site answers outside its contests: to the public, a team, a judge and an admin.
const SITE_ROUTES: &[(&str, &str, [u16; 4])] = &[
    ("GET", "/", [200; 4]),
    ("GET", "/jury", [303; 4]),
    ("GET", "/jury/contests/new", [303, 403, 403, 200]),
    ("POST", "/jury/contests/new", [401, 403, 403, 400]),
    ("GET", "/team/submission/{id}", [303, 404, 404, 404]),
    // The site has no combined ranking. `rankings.rs` tries one with each role.
    ("GET", "/rankings/{ranking}", [303; 4]),
    ("GET", "/rankings/{ranking}/", [303; 4]),
    ("GET", "/rankings/{ranking}/scoreboard", [404; 4]),
    ("GET", "/rankings/{ranking}/scoreboard/projector", [404; 4]),
    ("GET", "/rankings/{ranking}/scoreboard.csv", [404; 4]),
    ("GET", "/rankings/{ranking}/scoreboard.html", [404; 4]),
    ("GET", "/rankings/{ranking}/jury/scoreboard", [303, 404, 404, 404]),
    ("GET", "/rankings/{ranking}/jury/scoreboard.csv", [303, 404, 404, 404]),
    ("GET", "/rankings/{ranking}/jury/scoreboard.html", [303, 404, 404, 404]),
];

pub fn api(server: &Server, username: &str, contest: &str) -> ApiClient {
    ApiClient { url: format!("{}/api/contests/{contest}", server.url), ..server.api(username) }
}

/// All that the user can read of a contest, each with its address.
pub fn everything(client: &Client, api: &ApiClient) -> Vec<(String, String)> {
    let pages = readable_paths().into_iter().map(|path| (client.get(&path).text, path));
    let others =
        ["scoreboard", "submissions/1", "submissions/1/source-code", "event-feed?stream=false"];
    let endpoints =
        COLLECTIONS.into_iter().chain(others).map(|path| (api.get(path).text, path.into()));
    pages.chain(endpoints).map(|(text, path)| (path, text)).collect()
}

#[track_caller]
pub fn assert_hidden(responses: Vec<(String, String)>, secrets: &[&str]) {
    for (path, text) in responses {
        assert_eq!(secrets.iter().find(|secret| text.contains(**secret)), None, "{path}: {text}");
    }
}

fn status(client: &Client, method: &str, route: &str) -> u16 {
    match method {
        "GET" => client.reading(&example_path(route)).call().unwrap().status().as_u16(),
        _ => client.post(&example_path(route), &[]).status,
    }
}

#[test]
fn the_table_has_every_route_of_a_site() {
    let source = std::fs::read_to_string(checkout("crates/server/src/web/routes.rs")).unwrap();
    let rows = between(&source, "fn site_routes", "\n}").split("(\"").skip(1);
    let served = Vec::from_iter(rows.map(|rest| rest.split('"').next().unwrap()));
    assert_eq!(served, Vec::from_iter(SITE_ROUTES.iter().map(|(_, route, _)| *route)));
}

#[test]
fn no_role_reaches_one_contest_through_another() {
    if !have(&["gcc"]) {
        return;
    }
    let frozen = started(10) + "freeze = '2h'";
    let folder = site(&[("main", &frozen), ("other", &started(10)), ("next", "")]);
    write(&folder, "accounts.csv", ACCOUNTS);
    let server = Server::start(&mut serve(folder.path()));
    let [ada, bob, jo, sam, root] = ["ada", "bob", "jo", "sam", "root"].map(|it| server.client(it));
    let source = format!("{RIGHT} // only in main");
    ada.at("main").verdict(&ada.at("main").submit(&source));
    ada.at("main").act("/clarifications", &[("text", "Asked in main")]);
    root.at("main").rejudge("scope", "all");
    root.at("next").act("/jury/announce", &[("problem", "sum"), ("text", "Said of next")]);

    // The jury of `other` learns nothing more of the two others there, nor anybody on the site's pages.
    let secrets =
        ["only in main", "Asked in main", "Said of next", "Sum of next", "judgement_type_id"];
    for (username, client) in [("ada", &ada), ("jo", &jo), ("sam", &sam)] {
        let of_other = everything(&client.at("other"), &api(&server, username, "other"));
        assert_hidden(of_other, &[&secrets[..4], &["Sum of main"]].concat());
        assert_hidden(everything(client, &api(&server, username, "none")), &secrets);
        assert_hidden(everything(&client.at("next"), &api(&server, username, "next")), &secrets);
    }
    for (username, client) in [("bob", &bob), ("jo", &jo), ("sam", &sam)] {
        assert_hidden(everything(&client.at("main"), &api(&server, username, "main")), &secrets);
    }
    let shown = everything(&root.at("main"), &api(&server, "root", "main"));
    for secret in ["only in main", "Asked in main", "judgement_type_id"] {
        assert!(shown.iter().any(|(_, text)| text.contains(secret)), "{secret}");
    }
    assert_eq!(jo.at("other").get("/jury").status, 200);
    assert_eq!(sam.at("other").get("/jury/balloons").status, 200);
    assert_eq!(jo.at("main").get("/events?board=jury").status, 404);
    let as_guest = api(&server, "jo", "main");
    as_guest.post("submissions", &request(&zip(&[("a.c", RIGHT)]))).assert_error(403, "no part");
    assert_eq!(as_guest.post("clarifications", &serde_json::json!({"text": "Hello"})).status, 403);
    assert_eq!(root.get("/c/other/api/contests/main/problems").status, 404);

    let clients = [server.visitor(), bob, jo, root];
    for &(method, route, expected) in SITE_ROUTES {
        assert_eq!(clients.each_ref().map(|it| status(it, method, route)), expected, "{route}");
    }
    let [public, bob, jo, root] = &clients;
    for &(method, route, [of_public, of_team, ..]) in ROUTES {
        if ["/healthz", "/logout"].contains(&route) {
            continue;
        }
        let in_main = |client: &Client| status(&client.at("main"), method, route);
        assert_eq!([in_main(public), in_main(bob)], [of_public, of_team], "{method} {route}");
        let needs_role = [303, 401].contains(&of_public)
            && !["/login", "/team/submission/{id}"].contains(&route);
        let of_guest = match route {
            "/password" => of_team,
            _ if needs_role => 403,
            _ => of_public,
        };
        assert_eq!([in_main(jo), in_main(&sam)], [of_guest; 2], "{method} {route} for a guest");
        if route.starts_with("/jury/") {
            for client in [bob, jo, &sam] {
                let status = status(client, method, route);
                assert!([403, 404].contains(&status), "{method} {route} of the site: {status}");
            }
        }
    }
    assert!(root.page("/jury/log").contains("added the judge account jo"));
}

//! `participants`, `statements`, `scoreboard` and `window`, on every route and for every role.

use crate::clics::api_client::{ApiClient, COLLECTIONS, request};
use crate::common::{have, zip};
use crate::roles::{ROUTES, example_path, readable_paths};
use crate::server::{Client, RIGHT, Server, contest, serve, site, started, write};

const ACCOUNTS: &str = "username,password,name,role,groups,organization,contests
ada,ada-password,Lovelace,team,Juniors;Tuesday,Marylebone,
bob,bob-password,Bob,team,juniors,,
cy,cy-password,Cy,team,seniors,,
sam,sam-password,Sam,staff,,,
lim,lim-password,Lim,judge,,,open
jo,jo-password,Jo,judge,,,
root,root-password,Root,admin,,,
";
const NAMES: [&str; 5] = ["Lovelace", "Marylebone", "Tuesday", "\"ada\"", ",ada,"];
const PROBLEMS: [&str; 3] = ["Sum of ", "A plus", "Mind the carry"];
const RESULTS: [&str; 3] = ["class=\"first\"", "\"submission_id\":", "Deliver<"];

struct User {
    name: &'static str,
    pages: Client,
    api: ApiClient,
}

impl User {
    /// The public has no name.
    fn new(server: &Server, name: &'static str) -> Self {
        match name {
            "" => Self { name, pages: server.visitor(), api: server.public_api() },
            _ => Self { name, pages: server.client(name), api: server.api(name) },
        }
    }

    fn at(&self, contest: &str) -> Self {
        let url = self.api.url.replace("/contests/test", &format!("/contests/{contest}"));
        Self {
            name: self.name,
            pages: self.pages.at(contest),
            api: ApiClient { url, ..self.api.clone() },
        }
    }

    /// Every page, file and document that it can get.
    fn reads(&self) -> String {
        let files = ["image-1", "samples.zip"].map(|name| format!("/problems/sum/files/{name}"));
        let pages =
            readable_paths().into_iter().chain(files).filter(|path| !path.contains("assets"));
        let pages = pages.map(|path| self.pages.get(&path).text);
        let others = [
            "",
            "state",
            "account",
            "scoreboard",
            "scoreboard?group_id=Tuesday",
            "teams/ada",
            "problems/sum",
            "groups/Tuesday",
            "submissions/1",
            "judgements/1",
            "clarifications/1",
            "judgements?submission_id=1",
            "submissions/1/source-code",
            "event-feed?stream=false",
        ];
        pages.chain(COLLECTIONS.iter().chain(&others).map(|path| self.api.get(path).text)).collect()
    }

    #[track_caller]
    fn assert_sees(&self, contest: &str, [names, problems, results]: [bool; 3]) {
        let (user, case) = (self.at(contest), format!("{:?} in {contest}", self.name));
        let text = user.reads();
        for (words, is_seen) in
            [(&NAMES[..], names), (&PROBLEMS, problems), (&RESULTS[..2], results)]
        {
            // Staff have only their queues and the API, so they may see less.
            for word in words.iter().filter(|_| !is_seen || self.name != "sam") {
                assert_eq!(text.contains(word), is_seen, "{case}: {word}");
            }
        }
        assert_eq!(user.pages.get("/problems/sum/files/1.in").status == 200, problems, "{case}");
        let stream = user.pages.reading("/events?board=public").call().unwrap();
        assert_eq!(stream.status() == 200, names, "{case}");
    }
}

#[test]
fn each_role_sees_what_the_keys_allow() {
    if !have(&["gcc"]) {
        return;
    }
    let contests = [
        ("class", "statements = 'participants'\nscoreboard = 'jury'"),
        ("club", "scoreboard = 'participants'"),
        ("open", "statements = 'participants'"),
        ("weekend", "window = '1h'"),
    ];
    let keys =
        contests.map(|(_, keys)| format!("{}participants = ['juniors']\n{keys}", started(5)));
    let folder =
        site(&Vec::from_iter(contests.iter().zip(&keys).map(|(it, keys)| (it.0, &**keys))));
    write(&folder, "accounts.csv", ACCOUNTS);
    let server = Server::start(&mut serve(folder.path()));
    let [public, ada, bob, cy, sam, lim, jo, root] =
        ["", "ada", "bob", "cy", "sam", "lim", "jo", "root"].map(|name| User::new(&server, name));
    ada.pages.at("weekend").act("/start", &[]);
    for (id, _) in contests {
        let ada = ada.pages.at(id);
        ada.verdict(&ada.submit(RIGHT));
        jo.pages.at(id).act("/jury/announce", &[("text", "Mind the carry")]);
        assert_eq!(jo.pages.at(id).board("/jury/scoreboard.csv").len(), 2, "cy is not on it");
    }

    let (all, nothing) = ([true; 3], [false; 3]);
    for user in [&public, &cy, &sam, &lim] {
        user.assert_sees("class", nothing);
        user.assert_sees("weekend", [true, false, false]);
    }
    for user in [&public, &cy, &lim] {
        user.assert_sees("club", [false, true, false]);
    }
    for user in [&public, &cy, &sam] {
        user.assert_sees("open", [true, false, true]);
    }
    bob.assert_sees("class", [false, true, false]);
    bob.assert_sees("club", all);
    bob.assert_sees("weekend", [true, false, false]);
    jo.assert_sees("class", all);
    assert_eq!(ada.at("class").api.values("judgements", "judgement_type_id"), "AC");
    assert!(ada.at("class").api.feed().contains(RESULTS[1]));
    let has_balloon = |id| sam.pages.at(id).page("/jury/balloons").contains(RESULTS[2]);
    assert_eq!(contests.map(|(id, _)| has_balloon(id)), [false, true, true, false]);
    sam.at("club").api.get("scoreboard").assert_error(403, "only for the participants");

    for (user, is_listed) in
        [(&public, false), (&cy, false), (&lim, false), (&bob, true), (&sam, true)]
    {
        let api = ApiClient { url: format!("{}/api", server.url), ..user.api.clone() };
        assert_eq!(api.values("contests", "id").contains("class"), is_listed, "{}", user.name);
        assert_eq!(user.pages.page("/").contains("/c/class/"), is_listed, "{}", user.name);
    }

    // Whoever has no part gets no further than the public on any route.
    let submission = request(&zip(&[("a.c", RIGHT)]));
    for user in [&cy, &sam, &lim].map(|user| user.at("class")) {
        user.api.post("submissions", &submission).assert_error(403, "");
        user.api.post("clarifications", &serde_json::json!({"text": "Why?"})).assert_error(403, "");
        for &(method, route, [public, ..]) in ROUTES {
            let is_own = ["/logout", "/password"].contains(&route)
                || user.name == "sam"
                    && ["balloons", "printouts"].iter().any(|queue| route.contains(queue));
            let needs_login = [303, 401].contains(&public)
                && !["/login", "/team/submission/{id}"].contains(&route);
            let is_private = route.starts_with("/problems") || route.starts_with("/scoreboard");
            if !is_own && (needs_login || is_private) {
                let path = example_path(route);
                let response = if method == "GET" {
                    user.pages.get(&path)
                } else {
                    user.pages.post(&path, &[])
                };
                assert_eq!(response.status, 403, "{}: {method} {route}", user.name);
            }
        }
    }

    // A team's results decide whether it may leave, and outlast its groups once they are over.
    for id in ["class", "club", "weekend"] {
        root.pages.at(id).act("/jury/end", &[]);
    }
    let sheet: (&str, &[u8]) = ("moved.csv", b"username,groups\nada,seniors\n");
    let preview = root.pages.upload("/jury/accounts", &[("preview", "yes")], &[sheet]);
    assert!(
        root.pages
            .page(preview.header("location"))
            .contains("In open: Lovelace leaves the scoreboard")
    );
    assert_eq!(root.pages.upload("/jury/accounts", &[], &[sheet]).status, 303);
    let teams = |id| root.pages.at(id).board("/jury/scoreboard.csv").len();
    assert_eq!(contests.map(|(id, _)| teams(id)), [2, 2, 1, 2]);
    public.assert_sees("class", nothing);
    public.assert_sees("weekend", all);
    cy.pages.at("class").post("/virtual", &[]).assert_error(403, "only for");
    cy.pages.at("club").act("/virtual", &[]);
    cy.assert_sees("club", [false, true, false]);
}

#[test]
fn an_edit_that_reveals_or_moves_results_is_held() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest(&format!("{}scoreboard = 'jury'", started(30)));
    write(&folder, "accounts.csv", ACCOUNTS.replace(",open", ","));
    let server = Server::start(&mut serve(folder.path()));
    let ada = server.client("ada");
    ada.verdict(&ada.submit(RIGHT));
    drop(server);

    let file = std::fs::read_to_string(folder.path().join("contest.toml")).unwrap();
    let keys = "statements = 'participants'\nwindow = '1h'\nparticipants = ['seniors']\n";
    write(&folder, "contest.toml", file.replace("\"jury\"", "\"public\"") + keys);
    let server = Server::start(&mut serve(folder.path()));
    let (log, root) = (server.log(), server.client("root"));
    for held in [
        "participants every team → seniors\n  it would take 1 solve off the board",
        "scoreboard jury → public\n  it would show the teams' names and results to everybody",
        "window none → 1h\n  it would take 1 solve off the board",
    ] {
        assert!(log.contains(held), "{log}");
    }
    for path in ["/problems/sum", "/scoreboard"] {
        assert_eq!(server.visitor().get(path).status, 303, "{path}");
    }
    root.act("/jury/end", &[]);
    root.act("/jury/finalize", &[]);
    let changes = root.page("/jury/changes");
    let token = crate::server::between(&changes, "<button name=\"change\" value=\"", "\"");
    root.act("/jury/changes/apply", &[("change", token)]);
    assert!(
        server.visitor().page("/scoreboard").contains("Lovelace"),
        "it is published afterwards"
    );
}

#[test]
fn a_group_without_teams_is_reported() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("participants = ['junoirs']");
    let server = Server::running(&folder);
    for text in [server.log(), server.client("jo").page("/jury")] {
        assert!(text.contains("lists junoirs, but no team has that"), "{text}");
    }
}

//! Setting a contest up: its file, its accounts, and their passwords.

use crate::common::{self, have};
use crate::server::{Server, between, contest, data, query, serve, write};

#[test]
fn passwords_are_generated_shown_once_and_stored_only_as_hashes() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    // As Excel saves it in much of Europe.
    write(&folder, "accounts.csv", b"Class 7b;;\r\nName;User name;Password\r\nZo\xeb;zoe@school.test;\r\n=1+1;max;max-password\r\n;;\r\n");
    let server = Server::running(&folder);
    let passwords = server.welcome["passwords"].as_object().unwrap().clone();
    assert_eq!(passwords.keys().collect::<Vec<_>>(), ["admin", "zoe@school.test"]);
    let [for_admin, for_zoe] =
        ["admin", "zoe@school.test"].map(|name| passwords[name].as_str().unwrap());
    let (admin, zoe) = (
        server.log_in("admin", for_admin).unwrap(),
        server.log_in("Zoe@school.test", for_zoe).unwrap(),
    );
    assert_eq!(admin.board("/scoreboard.csv"), ["1,max,'=1+1,0,0,0", "1,account-1,Zoë,0,0,0"]);
    assert!(admin.page("/jury/slips").contains(for_zoe));
    assert!(
        query(&folder, "SELECT password_hash FROM accounts")
            .iter()
            .all(|hash| hash.starts_with("$argon2id$"))
    );
    for file in std::fs::read_dir(data(&folder)).unwrap() {
        let stored =
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned();
        assert!(
            ![for_zoe, "max-password", between(&zoe.cookie, "=", ";")]
                .iter()
                .any(|secret| stored.contains(secret))
        );
    }

    admin.act("/jury/slips/forget", &[]);
    admin.act("/jury/accounts/max/reset", &[]);
    let for_max = between(&admin.page("/jury/slips"), "class=\"password\">", "<").to_owned();
    drop(server);
    let server = Server::start(serve(folder.path()).args(["--reset-password", "admin"]));
    assert_eq!(server.welcome["passwords"].as_object().unwrap().len(), 1);
    assert!(
        server.log_in("admin", for_admin).is_none()
            && server.log_in("max", "max-password").is_none()
    );
    assert!(
        server.log_in("max", &for_max).is_some()
            && server.log_in("zoe@school.test", for_zoe).is_some()
    );
}

#[test]
fn registration_makes_teams_and_nothing_more() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("registration = true");
    let server = Server::running(&folder);
    let register = |username, password, name| {
        let fields =
            [("username", username), ("password", password), ("name", name), ("role", "admin")];
        server.visitor().post("/register", &fields)
    };
    register("ROOT", "long enough", "New").is_refused(409, "username is taken");
    register("eve", "long enough", "bob").is_refused(409, "name is taken");
    register("eve", "short", "Eve").is_refused(400, "at least 8");
    register("eve", "long enough", "Eve\u{202e}").is_refused(400, "cannot be a name");
    let eve = server.session_of(&register("eve", "long enough", "Eve"));
    assert_eq!((eve.get("/submit").status, eve.get("/jury").status), (200, 403));

    let root = server.client("root");
    let import =
        |content: &str| root.upload("/jury/accounts", &[], &[("more.csv", content.as_bytes())]);
    import("username,role\nnew,team\nother,boss\n").is_refused(400, "more.csv:3");
    import("username,role\nroot,team\n").is_refused(409, "without an admin");
    assert_eq!(root.board("/scoreboard.csv").len(), 3, "a refused file adds nobody");
    assert_eq!(import("username,role\neve,judge\n").header("location"), "/jury/slips");
    assert_eq!(eve.get("/jury").status, 303, "who took the name first does not get its role");
    assert!(server.log_in("eve", "long enough").is_none());

    root.act("/jury/end", &[]);
    assert_eq!(register("late", "long enough", "").status, 303);
    assert_eq!(
        root.board("/scoreboard.csv").len(),
        2,
        "who registers after the end is off the board"
    );
}

#[test]
fn a_contest_that_cannot_be_hosted_says_where_and_why() {
    let refusal = |folder: &tempfile::TempDir, words: &str| {
        let finished = common::finish(&mut serve(folder.path()));
        assert!(
            finished.code == 2 && finished.stderr.contains(words),
            "{words}: {}",
            finished.stderr
        );
        assert!(finished.stderr.contains("help:") && !data(folder).exists());
    };
    for (keys, words) in [
        ("frezze = '1h'", "did you mean `freeze`"),
        ("duration = '90'", "not a length of time"),
        ("freeze = '3h'", "longer than the contest"),
        ("start = 2027-01-15", "not a date with a time"),
        ("scoring = 'acm'", "icpc, ioi"),
        ("id = 'a b'", "not a valid id"),
        ("problems = []", "from 1 to 200 problems"),
        ("problems = ['sums']", "no such problem"),
        ("problems = ['sum', './sum']", "both have the id `sum`"),
        ("languages = ['cobol']", "unknown language"),
        ("submissions_per_minute = 0", "out of range"),
        ("accounts = 'nobody.csv'", "cannot read"),
    ] {
        refusal(&contest(keys), words);
    }
    let folder = contest("");
    write(&folder, "accounts.csv", "username\nada\n---\n");
    refusal(&folder, "accounts.csv:3: \"---\" cannot be a username");
    write(&folder, "accounts.csv", "username\nada\nAda\n");
    refusal(&folder, "accounts.csv:3: the username Ada is on line 2 too");
}

#[test]
fn a_problem_that_does_not_build_stops_the_server_before_it_starts() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    write(
        &folder,
        "sum/problem.toml",
        "name = 'Sum'\n[checker]\nprogram = 'c.c'\n[[group]]\nname = 'a'\nfiles = ['small/*.in']",
    );
    write(&folder, "sum/c.c", "not C");
    let finished = common::finish(&mut serve(folder.path()));
    assert!(
        finished.code == 3 && finished.stderr.contains("problem A (sum)"),
        "{}",
        finished.stderr
    );
}

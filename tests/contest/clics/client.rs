//! `judge submit`.

use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::common::{self, Finished, have};
use crate::server::{BROKEN, RIGHT, Server, WRONG, contest, serve};

/// In a folder that is also the home.
fn submit(home: &TempDir, url: &str, arguments: &str) -> Command {
    let mut command = common::judge();
    command.current_dir(home).env("HOME", home.path()).env("JUDGE_URL", url).stdin(Stdio::null());
    command.env_remove("NETRC").env_remove("JUDGE_USER").env_remove("JUDGE_PASSWORD");
    command.arg("submit").args(arguments.split(' '));
    command
}

fn home() -> TempDir {
    common::folder(&[
        (
            ".netrc",
            "machine other login x password y\nmachine 127.0.0.1 login ada password ada-password\n",
        ),
        ("sum.c", RIGHT),
        ("a.c", WRONG),
        ("sum/broken.c", BROKEN),
        ("notes.c", RIGHT),
        ("sum.rs", "fn main() {}"),
    ])
}

#[track_caller]
fn fails(finished: Finished, code: i32, words: &str) {
    assert!(
        finished.code == code && finished.stderr.contains(words),
        "{}: {}",
        finished.code,
        finished.stderr
    );
}

#[test]
fn it_waits_for_the_verdict_and_exits_by_it() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, home) =
        (contest("scoring = 'ioi'\nfreeze = '2h'\nproblems = ['sum', 'sum/small']"), home());
    let server = Server::running(&folder);
    let run = |arguments: &str| common::finish(&mut submit(&home, &server.url, arguments));

    let right = run("sum.c");
    assert_eq!(
        (right.code, &*right.stdout),
        (0, "AC  accepted, 100 of 100 points\n"),
        "{}",
        right.stderr
    );
    assert!(
        right.stderr.contains(&format!("A (Secret Sum) in C: {}/team/submission/1", server.url))
    );
    let partly = run("a.c --json");
    let reported = partly.submission();
    assert_eq!(
        (partly.code, &reported["verdict"], &reported["score"]),
        (1, &"WA".into(), &30.into())
    );
    let broken = run("sum/broken.c");
    assert!(broken.code == 1 && broken.stdout.contains("undeclared"), "{}", broken.stdout);

    fails(run("notes.c"), 2, "--problem one of A (sum), B (small)");
    fails(run("notes.c -p z"), 2, "no problem `z`");
    fails(run("sum.rs"), 2, "--language one of c");
    fails(run("sum.c sum.c"), 2, "two files");
    fails(run("sum.c --user bob"), 2, "no password for 127.0.0.1");
    fails(run("sum.c --contest final"), 2, "--contest one of test");
    let as_bob = |password: &str, url: &str| {
        common::finish(
            submit(&home, url, "notes.c -p b -u bob --json").env("JUDGE_PASSWORD", password),
        )
    };
    fails(as_bob("guess", &server.url), 2, "refuses the username or the password");
    let in_url = as_bob("", &server.url.replace("//", "//bob:secret@"));
    assert!(in_url.code == 2 && !(in_url.stderr + &in_url.stdout).contains("secret"));
    assert_eq!(server.public().each("submissions", "id"), "1 2 3", "none of those was sent");

    server.client("root").act("/jury/end", &[]);
    let practice = as_bob("bob-password", &format!("{}/api/", server.url));
    assert_eq!((practice.code, &practice.json()["problem"]), (0, &"small".into()));
}

#[test]
fn without_a_verdict_it_says_that_the_submission_is_stored() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, home) = (contest(""), home());
    let server = Server::start(serve(folder.path()).args(["--local-workers", "0"]));
    let url = server.url.clone();
    let run = |arguments: &str| common::finish(&mut submit(&home, &url, arguments));
    fails(run("sum.c"), 2, "wait for it to start");
    server.client("root").act("/jury/start", &[]);
    let sent = run("notes.c --wait 0 --json");
    assert!(sent.code == 0 && sent.submission()["verdict"].is_null(), "{}", sent.stderr);
    fails(run("sum.c --wait 1"), 3, "do not send it again");
}

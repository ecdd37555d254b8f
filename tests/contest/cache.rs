//! A server whose cache is deleted or damaged while it runs.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::common::have;
use crate::server::{Client, RIGHT, Server, WRONG, contest, query, serve, write};

/// With one test that is too large to travel in the problem's manifest.
pub fn contest_with_large_test() -> TempDir {
    let folder = contest("");
    write(&folder, "sum/large/2.in", format!("{}5 6\n", " ".repeat(100_000)));
    write(&folder, "sum/large/2.ans", "11\n");
    folder
}

pub fn empty_every_entry(cache: &Path) {
    for file in walkdir::WalkDir::new(cache.join("judge-v1/entries")) {
        let path = file.unwrap().into_path();
        if path.is_file() {
            fs::remove_file(&path).and_then(|()| fs::write(&path, "")).unwrap();
        }
    }
}

#[track_caller]
pub fn assert_judges_rightly(team: &Client) {
    let verdicts = [RIGHT, WRONG].map(|source| team.verdict(&team.submit(source)));
    assert_eq!(verdicts, ["✓ Accepted", "✗ Wrong answer"]);
}

fn start(folder: &TempDir, cache: &TempDir) -> Server {
    let mut command = serve(folder.path());
    Server::start(command.args(["--start-now", "-v", "-j", "1"]).env("JUDGE_CACHE", cache.path()))
}

#[test]
fn the_served_version_is_restored_though_its_folder_has_changed() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, cache) = (contest_with_large_test(), tempfile::tempdir().unwrap());
    let server = start(&folder, &cache);
    let ada = server.client("ada");
    assert_judges_rightly(&ada);
    write(&folder, "sum/large/2.ans", "12\n");

    fs::remove_dir_all(&cache).unwrap();
    assert_judges_rightly(&ada);
    empty_every_entry(cache.path());
    assert_judges_rightly(&ada);
}

#[test]
fn a_judging_that_loses_the_cache_starts_over() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, cache) = (contest(""), tempfile::tempdir().unwrap());
    let server = start(&folder, &cache);
    let ada = server.client("ada");
    let slow = format!("#include <unistd.h>\n{}", RIGHT.replace("printf", "sleep(1); printf"));
    let submission = ada.submit(&slow);
    server.wait_for_log("finished verdict");
    // This fails if the server is already filling the folder again.
    _ = fs::remove_dir_all(&cache);
    assert_eq!(ada.verdict(&submission), "✓ Accepted");
    assert_eq!(query(&folder, "SELECT count(*) || '' FROM judgings"), ["1"]);
    server.wait_for_log("starting over");
}

#[test]
fn an_idle_server_makes_the_files_that_speed_up_a_compiler() {
    if !have(&["javac"]) {
        return;
    }
    let (folder, cache) = (contest("languages = ['java']"), tempfile::tempdir().unwrap());
    let mut command = serve(folder.path());
    command.args(["--start-now", "-v", "-j", "1"]).env("JUDGE_CACHE", cache.path());
    let server = Server::start(command.env_remove("JUDGE_NO_BACKGROUND"));
    let ada = server.client("ada");
    let verdict = |addend: &str| {
        let source = format!(
            "public class Main {{ public static void main(String[] args) {{ \
             var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + {addend}); }} }}"
        );
        let fields = [("problem", "sum"), ("language", "java"), ("source", &source)];
        ada.verdict(&ada.act("/submit", &fields))
    };
    assert_eq!(verdict("0"), "✗ Wrong answer");
    server.wait_for_log("precompiled language=\"java\"");
    assert_eq!(verdict("in.nextInt()"), "✓ Accepted");
    server.wait_for_log("compiled with precompiled files succeeded=true");
}

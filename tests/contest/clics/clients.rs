//! What other systems' clients need: BAPCtools, which runs for real, and ICPC Tools.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::api_client::{ApiClient, request, with};
use super::submit_command::{home, submit};
use crate::common::{self, have, zip};
use crate::server::{BROKEN, RIGHT, Server, WRONG, contest, eventually, write};

const GREEDY: &str = "char all[200 << 20];
int main(void) { for (long i = 0; i < sizeof all; i += 512) ((volatile char *)all)[i] = 1; }";

#[test]
fn bapctools_counts_solves_and_downloads_every_verdict() {
    if !have(&["gcc", "bt"]) {
        return;
    }
    let folder = contest("freeze = '1m'\nproblems = ['sum', 'faulty']");
    let manifest = fs::read_to_string(folder.path().join("sum/problem.toml")).unwrap();
    write(&folder, "sum/problem.toml", manifest + "[limits]\nmemory = 32\ntime = 20\n");
    fs::create_dir_all(folder.path().join("faulty/tests")).unwrap();
    write(&folder, "faulty/problem.toml", "name = 'Faulty'\n[checker]\nprogram = 'checker.c'\n");
    write(&folder, "faulty/checker.c", "int main(void) { return 7; }");
    ["faulty/tests/1.in", "faulty/tests/1.ans"]
        .into_iter()
        .for_each(|name| write(&folder, name, "1 2\n"));
    let server = Server::running(&folder);
    let (ada, jo) = (server.api("ada"), server.api("jo"));
    let verdicts = [BROKEN, WRONG, GREEDY, RIGHT].map(|source| ada.submit_and_wait(source));
    assert_eq!(verdicts, ["CE", "WA", "MLE", "AC"]);
    let faulty = with(request(&zip(&[("a.c", RIGHT)])), json!({"problem_id": "faulty"}));
    assert_eq!(ada.post("submissions", &faulty).status, 201);
    assert_eq!(jo.verdict("5"), "JE");

    let work =
        common::folder(&[("sum/problem.yaml", "problem_format_version: 2025-09\nname: Sum\n")]);
    for command in ["solve_stats", "download_submissions"] {
        let mut bt = Command::new("bt");
        bt.args([command, "--no-bar", "--api", &server.url, "-u", "jo", "-p", "jo-password"]);
        bt.envs(["TMPDIR", "XDG_CONFIG_HOME", "MPLCONFIGDIR"].map(|name| (name, work.path())));
        let ran = common::finish(bt.env("no_proxy", "127.0.0.1").current_dir(&work));
        assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    }
    let stats = fs::read_to_string(work.path().join("solve_stats/problem_stats.tex")).unwrap();
    assert!(stats.contains(r"{\solvestatsA}{\printsolvestats{4}{1}{0}}"), "{stats}");
    for (verdict, source) in [
        ("compiler_error", BROKEN),
        ("wrong_answer", WRONG),
        ("run_time_error", GREEDY),
        ("accepted", RIGHT),
    ] {
        let files = fs::read_dir(work.path().join("submissions/sum").join(verdict)).unwrap();
        let read = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
        assert_eq!(Vec::from_iter(read), [source]);
    }

    let as_domjudge = ApiClient { url: jo.url.replace("/api/", "/api/v4/"), ..jo.clone() };
    assert_eq!(as_domjudge.json("judgements/3")["original_judgement_type_id"], "MLE");
    assert_eq!(as_domjudge.values("judgements?judgement_type_id=RTE", "id"), "3");
    assert_eq!(jo.values("judgements", "judgement_type_id"), "CE WA MLE AC JE");
}

/// ICPC Tools' rule: the best score among the judgements whose type is `solved`.
fn best_counted_score(feed: &str) -> f64 {
    let events = Vec::from_iter(feed.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    let all = |kind: &'static str| {
        events.iter().filter(move |event| event["type"] == kind).map(|event| &event["data"])
    };
    let counted = all("judgements").filter(|judgement| {
        all("judgement-types")
            .any(|kind| kind["id"] == judgement["judgement_type_id"] && kind["solved"] == true)
    });
    counted.map(|judgement| judgement["score"].as_f64().unwrap()).fold(0.0, f64::max)
}

#[test]
fn partial_scores_can_come_as_accepted_which_changes_no_verdict_of_ours() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, home) = (contest("scoring = 'ioi'"), home());
    let run_export = |name: &str| {
        let mut command = common::judge();
        command.arg("export").arg(folder.path()).args(["--format", "clics", "--out", name]);
        common::finish(command.current_dir(&home)).stderr
    };
    let export = |name: &str| {
        let (said, out) = (run_export(name), home.path().join(name));
        assert!(!said.contains("lower score"), "{said}");
        let feed = fs::read_to_string(out.join("event-feed.ndjson")).unwrap();
        let mut ranking = common::judge();
        let ranked = common::finish(ranking.arg("standings").arg(out).args(["--csv", "-"]));
        assert!(ranked.stdout.contains("1,ada,Ada <b>,0,0,30"), "{ranked}");
        (best_counted_score(&feed), said.contains("partial_as_accepted = true"))
    };
    let server = Server::running(&folder);
    let verdicts = [WRONG, "int main(void) {}"].map(|it| server.api("ada").submit_and_wait(it));
    assert_eq!(verdicts, ["WA", "WA"]);
    assert_eq!(export("before"), (0.0, true));
    drop(server);

    let keys = fs::read_to_string(folder.path().join("contest.toml")).unwrap();
    write(&folder, "contest.toml", keys + "partial_as_accepted = true\n");
    let server = Server::running(&folder);
    let root = server.api("root");
    assert_eq!(root.values("judgements", "judgement_type_id"), "AC WA");
    assert_eq!(root.values("judgements", "original_judgement_type_id"), "WA null");
    eventually("the feed", || (best_counted_score(&root.feed()) == 30.0).then_some(()));
    assert_eq!(export("after"), (30.0, false));
    let submitted = common::finish(&mut submit(&home, &server.url, "a.c --json"));
    assert_eq!((submitted.code, &submitted.submission()["verdict"]), (1, &json!("WA")));

    let large_only = "#include <stdio.h>\nint main(void) { puts(\"735191\"); }";
    assert_eq!(server.api("ada").submit_and_wait(large_only), "AC");
    assert!(run_export("joined").contains("will give a lower score to: Ada <b>"));
}

#[test]
fn a_language_has_no_null_command() {
    if !have(&["gcc"]) {
        return;
    }
    // The language of outputs has neither a compiler nor a runner.
    let folder = contest("");
    let manifest = fs::read_to_string(folder.path().join("sum/problem.toml")).unwrap();
    write(&folder, "sum/problem.toml", format!("type = 'output-only'\n{manifest}"));
    let languages = Server::running(&folder).api("root").get("languages").text;
    assert!(languages.contains("\"outputs\"") && !languages.contains("null"), "{languages}");
}

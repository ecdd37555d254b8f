//! Grading again: after nothing, after a fix, and after an interruption.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::common::{self, have};
use crate::{OVERFLOWS, RIGHT, grade, problem};

#[test]
fn a_fixed_test_alone_is_run_again_and_changes_are_listed() {
    if !have(&["gcc"]) {
        return;
    }
    let (problem, cache) = (problem(), tempfile::tempdir().unwrap());
    let class = common::folder(&[("ann.c", RIGHT), ("bo.c", OVERFLOWS), ("cy.pdf", "")]);
    let run = |flags: &[&str]| {
        common::finish(grade(&problem, &class).env("JUDGE_CACHE", cache.path()).args(flags))
    };
    let answer = problem.path().join("small/1.ans");

    fs::write(&answer, "12\n").unwrap();
    let first = run(&[]).stdout;
    assert!(!first.contains("Reused") && !first.contains("changed"), "{first}");
    let again = "Reused 6 of 6 results; ran nothing.\nNo grade changed since the last run.\n";
    assert!(run(&[]).stdout.ends_with(again));

    fs::write(&answer, "2\n").unwrap();
    let fixed = run(&[]).stdout;
    let expected = "Reused 4 of 6 results; ran 2, on small/1.\n2 grades changed since the last run:\n  \
                    ann: WA 70 → AC 100\n  bo: WA 0 → WA 30\n";
    assert!(fixed.ends_with(expected), "{fixed}");

    fs::write(class.path().join("bo.c"), RIGHT).unwrap();
    let fresh = run(&["--fresh", "--json"]).json();
    assert_eq!(fresh["results"], json!({"reused": 0, "ran": 6}));
    let (before, after) =
        (json!({"verdict": "WA", "score": 30}), json!({"verdict": "AC", "score": 100}));
    assert_eq!(fresh["changes"], json!([{"student": "bo", "before": before, "after": after}]));
}

fn holds_a_result(cache: &Path) -> bool {
    walkdir::WalkDir::new(cache).max_depth(3).into_iter().flatten().any(|entry| {
        let mut start = [0; 17];
        let read = fs::File::open(entry.path()).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok()
            && entry.path().to_string_lossy().contains("entries")
            && start == *br#"{"name":"sample/1"#
    })
}

#[test]
fn an_interrupted_run_resumes() {
    if !have(&["gcc"]) {
        return;
    }
    let dawdles =
        format!("#include <unistd.h>\n{}", RIGHT.replace("printf", "if (a < 0) sleep(2); printf"));
    let (problem, cache) = (problem(), tempfile::tempdir().unwrap());
    let class = common::folder(&[("ann.c", dawdles)]);
    let command = || -> Command {
        let mut command = grade(&problem, &class);
        command.env("JUDGE_CACHE", cache.path()).args(["--json", "-j1"]);
        command
    };
    let mut first = command().stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !holds_a_result(cache.path()) {
        assert!(first.try_wait().unwrap().is_none(), "it ended without keeping a result");
        std::thread::sleep(Duration::from_millis(10));
    }
    first.kill().unwrap();
    first.wait().unwrap();

    let resumed = common::finish(&mut command()).submission();
    assert!(resumed["verdict"] == "AC" && resumed["tests"][0]["reused"] == true, "{resumed}");
}

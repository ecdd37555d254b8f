//! A result is reused for as long as all that it depends on is unchanged, and no longer.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{finish, have, judge, read};
use crate::support::{broken, copy_with, findings};

/// With a cache of its own, which no other test fills.
fn verify(problem: &Path, flags: &[&str]) -> Value {
    let mut command = judge();
    command.env("JUDGE_CACHE", problem.join(".cache")).args(["verify", "--json"]).arg(problem);
    finish(command.args(flags)).json()
}

/// For each run, whether it was reused.
fn reused(report: &Value) -> Vec<bool> {
    let solutions = report["submissions"].as_array().unwrap().iter();
    let runs = solutions.flat_map(|solution| solution["tests"].as_array().unwrap());
    runs.map(|run| run["reused"].as_bool().unwrap()).collect()
}

#[test]
fn only_what_has_changed_is_run_again() {
    if !have(&["gcc"]) {
        return;
    }
    let wrong = read(broken("unexpected-verdict/solutions/accepted/unswapped.c"));
    let problem = copy_with("lax-checker", &[("solutions/wrong_answer/unswapped.c", &wrong)]);
    let problem = problem.path();
    let first = verify(problem, &[]);
    assert_eq!((reused(&first), &first["reused_checks"]), (vec![false; 4], &0.into()));

    let second = verify(problem, &[]);
    assert_eq!(reused(&second), [true; 4]);
    assert!(second["reused_checks"].as_u64().unwrap() > 4);
    assert_eq!(second["findings"], first["findings"]);

    let fresh = verify(problem, &["--fresh"]);
    assert_eq!((reused(&fresh), &fresh["reused_checks"]), (vec![false; 4], &0.into()));

    fs::write(problem.join("tests/2.in"), "100 5\n").unwrap();
    let edited = verify(problem, &[]);
    assert_eq!(reused(&edited), [true, false, true, false]);
    assert_eq!(findings(&edited), ["error invalid-test", "warning lax-checker"]);

    let fix = |file: &str, from, to| {
        fs::write(problem.join(file), read(problem.join(file)).replace(from, to)).unwrap()
    };
    fix("validator.c", "a > 99", "a > 100");
    fix("checker.c", "next_is(a)", "next_is(a) && at_end()");
    assert_eq!(verify(problem, &[])["findings"], Value::Array(Vec::new()));
}

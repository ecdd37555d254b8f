//! Each deliberate fault gives exactly its own finding, with a remedy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{checkout, have, read};
use crate::support::{assert_clean, broken, copy_with, findings, text, verify};

/// Each row of the guide's table, as `severity code`.
fn documented() -> BTreeSet<String> {
    let row = |line: &str| match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
        [_, code, severity @ ("error" | "warning"), ..] => {
            Some(format!("{severity} {}", code.trim_matches('`')))
        }
        _ => None,
    };
    read(checkout("docs/verify.md")).lines().filter_map(row).collect()
}

#[test]
fn each_documented_finding_has_a_problem_that_triggers_it() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let (mut seen, mut messages) = (BTreeSet::new(), BTreeMap::new());
    for entry in fs::read_dir(broken("")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name == "sound" || name == "README.md" {
            continue;
        }
        let finished = verify(broken(&name), &[]);
        let report = finished.json();
        let mut found = findings(&report);
        if name.starts_with("validator-accepts-junk") {
            assert_eq!(found.pop().unwrap(), "warning lax-validator");
        }
        let [only] = found.as_slice() else { panic!("{name}: {report}") };
        let (severity, code) = only.split_once(' ').unwrap();
        assert_eq!(code, name.split('.').next().unwrap(), "{report}");
        assert_eq!(finished.code, i32::from(severity == "error"), "{name}");
        let message = text(&report["findings"][0]["message"]);
        assert!(message.contains("\nhelp: "), "{report}");
        // These quote measured times, or a compiler.
        if !["time-limit-tight", "time-limit-loose", "jury-failure"].contains(&code) {
            messages.insert(name, message.to_owned());
        }
        seen.insert(only.clone());
    }
    assert_eq!(seen, documented());
    assert_snapshot!(cases(messages));
}

#[test]
fn the_problem_without_a_fault_has_no_findings() {
    if have(&["gcc"]) {
        assert_clean(&verify(broken("sound"), &["--strict"]));
    }
}

#[test]
fn a_limit_near_an_accepted_solution_is_raised_to_twice_its_time() {
    if !have(&["gcc"]) {
        return;
    }
    let report = verify(broken("time-limit-tight"), &[]).json();
    let slowest = &report["time_limit"]["slowest_accepted"];
    assert_eq!([&slowest["source"], &slowest["test"]], ["accepted/unhurried.c", "tests/1"]);
    assert_eq!(report["time_limit"]["suggested_ms"], 600.0);
    assert!(text(&report["findings"][0]["message"]).ends_with("set the time limit to 600 ms"));
}

#[test]
fn a_limit_near_a_too_slow_solution_is_lowered() {
    if have(&["gcc"]) {
        let limit = &verify(broken("time-limit-loose"), &[]).json()["time_limit"];
        assert_eq!(limit["fastest_too_slow"]["stopped"], false);
        assert_eq!(limit["suggested_ms"], 200.0);
    }
}

#[test]
fn an_accepted_solution_that_times_out_is_timed_to_its_end() {
    if !have(&["gcc"]) {
        return;
    }
    let manifest = read(broken("time-limit-tight/problem.toml")).replace("0.4", "0.1");
    let report =
        verify(copy_with("time-limit-tight", &[("problem.toml", &manifest)]).path(), &[]).json();
    assert_eq!(findings(&report), ["error unexpected-verdict", "warning time-limit-tight"]);
    assert_eq!(report["time_limit"]["suggested_ms"], 600.0);
}

#[test]
fn only_the_listed_cases_that_get_through_are_reported() {
    if !have(&["gcc"]) {
        return;
    }
    for (problem, case) in
        [("invalid-input-accepted", "negative.in"), ("invalid-output-accepted", "unswapped.out")]
    {
        let report = verify(broken(problem), &[]).json();
        assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report}");
        assert!(text(&report["findings"][0]["message"]).contains(case), "{report}");
    }
}

#[test]
fn a_checker_that_hangs_on_a_probe_is_a_finding() {
    if !have(&["gcc"]) {
        return;
    }
    let checker = read(broken("checker-accepts-empty/checker.c"))
        .replace("EOF) return ACCEPT;", "EOF) for (;;) {}");
    let manifest =
        read(broken("checker-accepts-empty/problem.toml")) + "[limits]\njury_time = 0.2\n";
    let problem =
        copy_with("checker-accepts-empty", &[("checker.c", &checker), ("problem.toml", &manifest)]);
    assert_eq!(findings(&verify(problem.path(), &[]).json()), ["error checker-crashes"]);
}

#[test]
fn a_failing_generator_is_a_finding_and_the_rest_is_still_reported() {
    if !have(&["gcc"]) {
        return;
    }
    let problem =
        copy_with("unsteady-generator", &[("generator.c", "int main(void) { return 3; }")]);
    fs::remove_file(problem.path().join("statement.md")).unwrap();
    let finished = verify(problem.path(), &[]);
    assert_eq!(findings(&finished.json()), ["error jury-failure", "warning missing-statement"]);
    assert_eq!(finished.code, 1);
}

#[test]
fn solutions_are_graded_although_the_validator_does_not_compile() {
    if have(&["gcc"]) {
        assert_eq!(verify(broken("jury-failure"), &[]).submission()["verdict"], "AC");
    }
}

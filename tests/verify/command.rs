//! Arguments, exit codes and the three forms of the report.

use std::fs;

use serde_json::Value;

use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{finish, folder, have, judge, read};
use crate::support::{assert_clean, broken, copy_with, findings, text, verify};

#[test]
fn a_problem_that_cannot_be_loaded_does_not_stop_the_others() {
    if !have(&["gcc"]) {
        return;
    }
    let unloadable = folder(&[("problem.toml", "nmae = \"x\"")]);
    let problems = [broken("invalid-test"), unloadable.path().into(), broken("sound")];
    let finished = finish(judge().args(["verify", "--json"]).args(&problems));
    let lines: Vec<Value> =
        finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((finished.code, lines.len()), (2, 3));
    assert_eq!(findings(&lines[0]), ["error invalid-test"]);
    assert!(lines[1]["error"].is_object());
    assert_eq!(lines[1]["problem"], unloadable.path().to_str().unwrap());
    assert_eq!([&lines[2]["problem"], &lines[2]["submissions"][0]["verdict"]], ["sound", "AC"]);
}

#[test]
fn a_kattis_package_is_verified_and_a_lenient_validator_is_only_a_warning() {
    if !have(&["gcc"]) {
        return;
    }
    let part = |name: &str| read(broken("validator-accepts-junk.after-the-end").join(name));
    let package = folder(&[
        ("problem.yaml", "name: Swap\n".into()),
        ("problem_statement/problem.tex", "Swap".into()),
        ("data/secret/1.in", "1 2\n".into()),
        ("data/secret/1.ans", "2 1\n".into()),
        ("input_validators/validator.c", part("validator.c")),
        ("submissions/accepted/swap.c", part("solutions/accepted/swap.c")),
        ("submissions/wrong_answer/swap.c", part("solutions/accepted/swap.c")),
    ]);
    let found = findings(&verify(package.path(), &[]).json());
    assert_eq!(
        found,
        ["error unexpected-verdict", "warning validator-accepts-junk", "warning lax-validator"]
    );
}

#[test]
fn advice_does_not_ask_for_what_is_already_there() {
    if !have(&["gcc"]) {
        return;
    }
    let swap = read(broken("sound/solutions/accepted/swap.c"));
    let package = folder(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nname: Swap\ntype: scoring\nlimits: {time_limit: 1}\n",
        ),
        ("statement/problem.en.tex", "Swap"),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "2 1\n"),
        ("input_validators/bounds.viva", "<a b>;"),
        ("submissions/submissions.yaml", "accepted/swap.c: {score: 50}\n"),
        ("submissions/accepted/swap.c", &swap),
    ]);
    let report = verify(package.path(), &[]).json();
    let messages = report["findings"].as_array().unwrap().iter();
    assert_snapshot!(cases(
        messages.map(|finding| (text(&finding["code"]), text(&finding["message"])))
    ));
}

#[test]
fn a_warning_fails_only_with_strict() {
    if have(&["gcc"]) {
        let code = |flags| verify(broken("missing-statement"), flags).code;
        assert_eq!([code(&[]), code(&["--strict"])], [0, 1]);
    }
}

#[test]
fn the_matrix_has_a_row_for_each_solution() {
    if !have(&["gcc"]) {
        return;
    }
    assert_snapshot!(finish(judge().args(["verify", "--fresh"]).arg(broken("unexpected-verdict"))));
}

#[test]
fn several_problems_end_with_an_overview() {
    if have(&["gcc"]) {
        let arguments = ["verify", "--fresh", "sound", "missing-statement", "absent"];
        assert_snapshot!(finish(judge().current_dir(broken("")).args(arguments)));
    }
}

#[test]
fn json_has_the_findings_the_runs_and_the_time_limit() {
    if have(&["gcc"]) {
        // With one test, the slowest run is always the same.
        let problem = copy_with("missing-statement", &[]);
        fs::remove_file(problem.path().join("tests/2.in")).unwrap();
        assert_snapshot!(verify(problem.path(), &["--fresh"]));
    }
}

#[test]
fn a_solution_whose_compiler_is_missing_is_skipped() {
    if !have(&["gcc"]) {
        return;
    }
    let table = "[go]\ntool = [\"no-such-compiler\"]\n";
    let problem = copy_with(
        "sound",
        &[
            ("solutions/accepted/x.go", "package main"),
            ("solutions/accepted/y.scala", "main"),
            ("languages.toml", table),
        ],
    );
    let mut command = judge();
    command.env("JUDGE_LANGUAGES", problem.path().join("languages.toml"));
    let finished = finish(command.args(["verify", "--json"]).arg(problem.path()));
    assert_clean(&finished);
    assert_snapshot!(format!("{:#}", finished.json()["notices"]));
    assert_eq!(finished.json()["submissions"].as_array().unwrap().len(), 1);

    let last_line = || {
        let mut command = judge();
        command.env("JUDGE_LANGUAGES", problem.path().join("languages.toml"));
        finish(command.arg("verify").arg(problem.path())).stdout.lines().last().unwrap().to_owned()
    };
    assert_eq!(last_line(), "no findings · 2 solutions skipped");
    let path = |name: &str| problem.path().join(name);
    fs::rename(path("solutions/accepted/swap.c"), path("swap.c")).unwrap();
    let manifest = fs::read_to_string(path("problem.toml")).unwrap();
    fs::write(path("problem.toml"), format!("reference = 'swap.c'\n{manifest}")).unwrap();
    assert_eq!(last_line(), "1 warning · 2 solutions skipped");
}

#[test]
fn a_too_slow_solution_stops_early_unless_all_tests_are_asked_for() {
    if !have(&["gcc"]) {
        return;
    }
    let runs = |flags| {
        verify(broken("time-limit-loose"), flags).json()["submissions"][1]["tests"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([runs(&[]), runs(&["--all"])], [1, 2]);
}

#[test]
fn a_solution_that_is_wrong_before_it_is_slow_stops_there_too() {
    if !have(&["gcc"]) {
        return;
    }
    let solution =
        "#include <stdio.h>\nint main(void) { volatile int n = getchar(); while (n > '2'); }";
    let mut files = vec![
        ("problem.toml".to_owned(), "name = 'Slow'\n[limits]\ntime = 0.2"),
        ("solutions/wrong_answer/slow.c".into(), solution),
    ];
    for test in ["1", "2", "3", "4", "5"] {
        files.extend(["in", "ans"].map(|extension| (format!("tests/{test}.{extension}"), test)));
    }
    let problem = folder(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, text))));
    let tests = verify(problem.path(), &[]).submission()["tests"].clone();
    let verdicts = tests.as_array().unwrap().iter().map(|test| text(&test["verdict"]));
    assert_eq!(Vec::from_iter(verdicts), ["WA", "WA", "TLE"]);
}

#[test]
fn the_runs_that_infer_a_time_limit_are_not_repeated_under_it() {
    if !have(&["gcc"]) {
        return;
    }
    let solution = crate::common::c_that_prints("42");
    let package = folder(&[
        ("problem.yaml", "name: Answer\n"),
        ("data/secret/1.in", "1\n"),
        ("data/secret/1.ans", "42\n"),
        ("submissions/accepted/only.c", &solution),
    ]);
    let finished = verify(package.path(), &["--fresh", "-vv"]);
    let is_run = |line: &&str| line.contains(" run program=") && line.contains("only.c");
    assert_eq!(finished.stderr.lines().filter(is_run).count(), 1, "{}", finished.stderr);
    let test = &finished.submission()["tests"][0];
    assert_eq!((text(&test["verdict"]), test["reused"].as_bool()), ("AC", Some(false)));
}

#[test]
fn the_page_stands_alone_and_shows_the_setters_text_as_text() {
    if !have(&["gcc"]) {
        return;
    }
    let manifest = read(broken("sound/problem.toml")).replace("Swap", "<script>Swap");
    let files =
        [("problem.toml", &*manifest), ("solutions/accepted/unswapped <img>.c", "#error <iframe>")];
    let (problem, out) = (copy_with("sound", &files), tempfile::tempdir().unwrap());
    let report = out.path().join("new/report");
    assert_eq!(verify(problem.path(), &["--html", report.to_str().unwrap()]).code, 1);

    assert_eq!(fs::read_dir(&report).unwrap().count(), 1);
    let page = read(report.join("index.html"));
    for tag in ["script", "img", "iframe"] {
        assert!(
            page.contains(&format!("&#60;{tag}&#62;")) && !page.contains(&format!("<{tag}")),
            "{tag}"
        );
    }
    assert!(["src=", "<link", "url("].iter().all(|reference| !page.contains(reference)));
    assert!(page.contains("<circle class=\"AC\"") && page.contains("limit 2 s"));
}

#[test]
fn a_report_folder_that_cannot_be_made_is_refused_at_once() {
    let blocked = folder(&[("file", "")]);
    let finished =
        verify(broken("sound"), &["--html", blocked.path().join("file").to_str().unwrap()]);
    assert_snapshot!(finished);
}

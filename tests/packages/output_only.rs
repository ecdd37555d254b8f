//! Output-only tasks, and Kattis's `submit-answer`.

use std::fs;

use serde_json::json;

use crate::common::snapshot::assert_snapshot;
use crate::common::{self, finish, folder, judge, zip};
use crate::package::{ECHO, Package, YAML_2025, assert_contains, load_error, names, result};

const MANIFEST: &str = r#"name = "Echo"
type = "output-only"
limits.output = 0.001
[[group]]
name = "sample"
files = ["data/sample/*.in"]
[[group]]
name = "tests"
points = 90
scoring = "each"
files = ["data/secret/*.in"]
"#;

fn with_tests(package: Package) -> Package {
    let cases =
        [("sample/1", "s\n"), ("secret/1", "a\n"), ("secret/2", "b\n"), ("secret/3", "c\n")];
    cases.into_iter().fold(package, |package, (name, word)| package.case(name, word, word))
}

fn task() -> Package {
    with_tests(Package::empty().with("problem.toml", MANIFEST))
}

#[test]
fn outputs_are_read_from_a_folder_a_zip_or_loose_files() {
    let files: [(&str, &[u8]); 5] = [
        ("me/output_001.txt", b"a"),
        ("me/2.OUT.txt", b"\xff\xfeb\0\r\0\n\0"),
        ("me/3.out", b"c\r\n"),
        ("me/3.in", b"x"),
        ("__MACOSX/me/._3.out", b"x"),
    ];
    let (task, outputs, packed) = (task(), folder(&files), folder(&[("all.zip", zip(&files))]));
    for source in [outputs.path().into(), packed.path().join("all.zip")] {
        let submission = common::run(task.root(), source, &[]).submission();
        assert_eq!(
            [result(&submission), names(&submission)],
            ["AC 90/90", "tests/1 tests/2 tests/3"]
        );
        assert_eq!(submission["notices"], json!(["ignored, as no test's output: me/3.in"]));
    }
    let loose = ["me/3.out", "me/output_001.txt"].map(|name| outputs.path().join(name));
    let finished = common::run(task.root(), &loose[0], &[loose[1].to_str().unwrap()]);
    assert_eq!(result(&finished.submission()), "WA 60/90");
    assert_eq!(finished.json()["submissions"].as_array().unwrap().len(), 1);
}

#[test]
fn the_report_says_what_is_missing_and_what_was_ignored() {
    let task =
        task().with("../mine/1.out", "a").with("../mine/3.out", "x").with("../mine/4.out", "");
    let mut command = judge();
    assert_snapshot!(finish(command.current_dir(task.root()).args(["run", ".", "../mine"])));
}

#[test]
fn doubtful_files_are_refused() {
    let task = task();
    let error =
        |files: &[(&str, &str)]| load_error(&common::run(task.root(), folder(files).path(), &[]));
    assert_contains(
        error(&[("1.out", "a"), ("output1.txt", "b")]),
        "1.out and output1.txt are both for 1.in, and they differ",
    );
    assert_contains(error(&[("answer.txt", "a")]), "in files called 1.out, 2.out, 3.out");
    let packed = folder(&[("bad.zip", zip(&[("../1.out", b"a")]))]);
    let finished = common::run(task.root(), packed.path().join("bad.zip"), &[]);
    assert_contains(load_error(&finished), "holds an unsafe path");
    let large = common::run(task.root(), folder(&[("1.out", "a".repeat(2000))]).path(), &[]);
    assert_eq!(result(&large.submission()), "OLE 0/90");
}

#[test]
fn tests_of_one_name_are_told_apart_by_their_groups() {
    let task = Package::kattis(&format!("{YAML_2025}type: submit-answer"))
        .case("secret/a/1", "x", "x")
        .case("secret/b/1", "y", "y");
    let run = |files: &[(&str, &str)]| common::run(task.root(), folder(files).path(), &[]);
    assert_eq!(
        result(&run(&[("a/1.out", "x"), ("secret-b-1.out", "y")]).submission()),
        "AC 100/100"
    );
    assert_contains(
        load_error(&run(&[("1.out", "x")])),
        "could be for secret-a-1.in or for secret-b-1.in",
    );
}

#[test]
fn solutions_are_programs_or_outputs_and_survive_an_export() {
    needs!("gcc");
    let task = task()
        .with("solutions/accepted/all/1.out", "a")
        .with("solutions/accepted/all/2.out", "b")
        .with("solutions/accepted/all/3.out", "c")
        .with("solutions/partially_accepted/one.zip", zip(&[("2.out", b"b")]));
    let results = |root| {
        let finished = finish(judge().arg("verify").arg(root).arg("--json"));
        assert_eq!(finished.code, 0, "{}", finished.stdout);
        Vec::from_iter(finished.json()["submissions"].as_array().unwrap().iter().map(result))
    };
    // The accepted outputs are the answer, until a program can write it.
    fs::remove_file(task.root().join("data/secret/2.ans")).unwrap();
    assert_eq!(results(task.root()), ["AC 90/90", "WA 30/90"]);
    let task = task.with("solutions/accepted/echo.c", ECHO);
    assert_eq!(results(task.root()), ["AC 90/90", "AC 90/90", "WA 30/90"]);

    let out = task.root().with_file_name("exported");
    let export =
        |format| task.command("export", &["--format", format, "--out", out.to_str().unwrap()]);
    assert_contains(load_error(&export("legacy")), "give --format 2025-09");
    assert_eq!(export("2025-09").code, 0);
    assert_contains(fs::read_to_string(out.join("problem.yaml")).unwrap(), "submit-answer");
    assert_eq!(results(out), ["AC 90/90", "AC 90/90", "WA 30/90"]);
}

#[test]
fn outputs_have_no_time_and_no_samples() {
    let words = [("1", "a"), ("2", "b"), ("3", "c")];
    let task = words.iter().fold(task(), |task, (name, word)| {
        task.with(&format!("solutions/accepted/all/{name}.out"), word)
    });
    let report = finish(judge().arg("verify").arg(task.root())).stdout;
    let row = report.lines().find(|line| line.contains("accepted/all")).unwrap();
    assert!(row.ends_with("AC 90") && !report.contains(" ms"), "{report}");
    let outputs = task.root().join("solutions/accepted/all");
    let refused = common::run(task.root(), outputs, &["--test", "sample"]);
    assert_contains(load_error(&refused), "names only samples");
}

#[test]
fn a_class_hands_in_outputs() {
    let hand_ins = folder(&[
        ("ann/1.out", b"a".to_vec()),
        ("ann/notes.txt", b"hard".to_vec()),
        ("bob.zip", zip(&[("out/1.txt", b"a"), ("out/2.txt", b"b"), ("out/3.txt", b"c")])),
        ("cat/echo.c", ECHO.into()),
    ]);
    let task = task();
    assert_snapshot!(
        finish(judge().arg("grade").arg(task.root()).arg(hand_ins.path()).args(["--csv", "-"]))
            .stdout
    );
}

#[test]
fn what_needs_a_running_program_is_refused() {
    let task = task();
    let (source, out) = (task.outside("echo.c", ECHO), task.root().with_file_name("found"));
    let out = out.to_str().unwrap();
    for finished in [
        task.command("stress", &[source.to_str().unwrap(), "--out", out]),
        task.command("harden", &["--out", out]),
    ] {
        assert_contains(load_error(&finished), "is output-only");
    }
    let task = task
        .with("problem.toml", format!("{MANIFEST}[interactor]\nprogram = 'i.c'"))
        .with("i.c", ECHO);
    assert_contains(task.load_error(), "problem.toml:2:8");
}

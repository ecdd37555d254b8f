//! `judge grade`, from outside the binary.

mod assignments;
mod bad_hand_ins;
#[path = "../common/mod.rs"]
mod common;
mod deadlines;
mod explain;
mod exports;
mod gradebooks;
mod pages;
mod rerun;
mod reuse;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use common::snapshot::{assert_snapshot, cases};
use common::{Finished, zip};
use tempfile::TempDir;

const RIGHT: &str = r#"#include <stdio.h>
int main(void) { long long a, b; scanf("%lld %lld", &a, &b); printf("%lld\n", a + b); }
"#;
const OVERFLOWS: &str = r#"#include <stdio.h>
int main(void) { long long a, b; scanf("%lld %lld", &a, &b); printf("%d\n", (int)(a + b)); }
"#;

/// Adding two numbers: 30 points for small ones and 70 for large ones.
fn problem() -> TempDir {
    let toml = r#"name = "Sum"
        [[group]]
        name = "sample"
        files = ["sample/*.in"]
        [[group]]
        name = "small"
        points = 30
        files = ["small/*.in"]
        [[group]]
        name = "large"
        points = 70
        files = ["large/*.in"]"#;
    common::folder(&[
        ("problem.toml", toml),
        ("sample/1.in", "1111 2222\n"),
        ("sample/1.ans", "3333\n"),
        ("small/1.in", "-5 7\n"),
        ("small/1.ans", "2\n"),
        ("large/wide-sum.in", "70000000001 80000000002\n"),
        ("large/wide-sum.ans", "150000000003\n"),
    ])
}

fn grade(problem: impl AsRef<Path>, hand_ins: impl AsRef<Path>) -> Command {
    let mut command = common::judge();
    command.arg("grade").arg(problem.as_ref()).arg(hand_ins.as_ref());
    command
}

/// A run with `--csv -`.
struct Grades {
    finished: Finished,
    rows: Vec<BTreeMap<String, String>>,
}

impl Grades {
    #[track_caller]
    fn run(command: &mut Command, code: i32) -> Self {
        let run = common::finish(command.args(["--csv", "-"]));
        assert_eq!(run.code, code, "{}{}", run.stdout, run.stderr);
        let rows =
            csv::Reader::from_reader(run.stdout.as_bytes()).deserialize().flatten().collect();
        Self { finished: run, rows }
    }

    /// Grades these files as a folder and as a zip, which must agree.
    #[track_caller]
    fn from_files<C: AsRef<[u8]>>(files: &[(&str, C)], flags: &[&str]) -> Self {
        let (problem, folder) = (problem(), common::folder(files));
        let packed = common::folder(&[("class.zip", zip(files))]);
        let grades = Self::run(grade(&problem, &folder).args(flags), 0);
        let from_zip = Self::run(grade(&problem, packed.path().join("class.zip")).args(flags), 0);
        assert_eq!(grades.finished.stdout, from_zip.finished.stdout);
        grades
    }

    /// `name: score` for each row.
    fn scores(&self) -> Vec<String> {
        self.rows.iter().map(|row| format!("{}: {}", row["name"], row["score"])).collect()
    }

    #[track_caller]
    fn assert_note(&self, name: &str, words: &str) {
        let row = self.rows.iter().find(|row| row["name"] == name);
        assert!(row.is_some_and(|row| row["note"].contains(words)), "{}", self.finished.stdout);
    }
}

#[test]
fn everyone_gets_a_row_that_excel_can_open() {
    if !common::have(&["gcc"]) {
        return;
    }
    let class = common::folder(&[
        ("Zoe\u{308} Ek.c", RIGHT),
        ("Zoe\u{308} Ek.pdf", "a report"),
        ("=1+1.c", OVERFLOWS),
        ("Émile, \"E\"/report.docx", "a report"),
        ("Bo.pdf", "a report"),
        ("Cy/.DS_Store", ""),
        ("README.txt", "about the class"),
        ("__MACOSX/._Bo.c", "junk"),
    ]);
    let (problem, csv) = (problem(), class.path().join("marks.txt"));
    // The second run must not take the first one's CSV file for a hand-in.
    let runs = ["first run", "second run"].map(|label| {
        (label, common::finish(grade(&problem, &class).arg("--fresh").arg("--csv").arg(&csv)))
    });
    assert_snapshot!(cases(runs));
    let no_source = "no source file in a known language; the hand-in holds";
    let expected = [
        "\u{feff}name,verdict,score,max_score,small,large,tests_passed,note,id,language,source",
        "'=1+1,WA,30,100,30,0,2,fails large/wide-sum,,c,'=1+1.c",
        &format!("Bo,CE,0,100,0,0,0,{no_source} Bo.pdf,,,Bo.pdf"),
        "Cy,CE,0,100,0,0,0,the hand-in is empty,,,Cy",
        &format!(r#""Émile, ""E""",CE,0,100,0,0,0,{no_source} report.docx,,,"Émile, ""E""""#),
        "Zoë Ek,AC,100,100,30,70,3,,,c,Zoë Ek.c\r\n",
    ];
    assert_eq!(fs::read_to_string(csv).unwrap(), expected.join("\r\n"));
}

#[test]
fn json_has_the_shape_from_run_for_every_student() {
    if !common::have(&["gcc"]) {
        return;
    }
    let class = common::folder(&[("ann.pdf", ""), ("bo.c", OVERFLOWS), ("cy.c", "int main(")]);
    let problem = problem();
    let document = common::finish(grade(&problem, &class).arg("--json")).json();
    let from_run = common::run(problem.path(), class.path().join("bo.c"), &[]).submission();
    let submissions = document["submissions"].as_array().unwrap();
    for submission in submissions {
        assert!(from_run.as_object().unwrap().keys().all(|key| submission.get(key).is_some()));
    }
    let summary = |one: &serde_json::Value| {
        ["student", "source", "verdict", "score", "has_program"]
            .map(|key| one[key].to_string())
            .join(" ")
    };
    assert_eq!(
        submissions.iter().map(summary).collect::<Vec<_>>(),
        [
            r#""ann" "ann.pdf" "CE" 0 false"#,
            r#""bo" "bo.c" "WA" 30 true"#,
            r#""cy" "cy.c" "CE" 0 true"#
        ]
    );
    assert!(document["schema"] == 1 && document["changes"].is_null());
}

#[test]
fn json_lists_students_tests_and_reuse() {
    if common::have(&["gcc"]) {
        let class = common::folder(&[("ann.pdf", ""), ("bo.c", OVERFLOWS)]);
        assert_snapshot!(common::finish(
            grade(problem().path(), &class).args(["--json", "--fresh"])
        ));
    }
}

#[test]
fn quick_gives_the_same_grade_and_limits_can_be_set() {
    if !common::have(&["gcc"]) {
        return;
    }
    let tests = common::folder(&[("1.in", "1 1"), ("1.ans", "3"), ("2.in", "1 1"), ("2.ans", "2")]);
    let class = common::folder(&[("ann.c", RIGHT)]);
    let outcome = |flags: &[&str]| {
        let row = Grades::run(grade(&tests, &class).args(flags), 0).rows.remove(0);
        ["verdict", "score", "tests_passed"].map(|column| row[column].clone())
    };
    assert_eq!(outcome(&[]), ["WA", "0", "1"]);
    assert_eq!(outcome(&["--quick"]), ["WA", "0", "0"]);
    assert_eq!(outcome(&["--memory-limit", "0.01"]), ["MLE", "0", "0"]);
}

#[test]
fn a_missing_compiler_gives_no_grade_instead_of_zero() {
    if !common::have(&["gcc"]) {
        return;
    }
    let table = common::folder(&[("languages.toml", "[go]\ntool = [\"no-such-compiler\"]")]);
    let class = common::folder(&[("ann.c", RIGHT), ("bo.go", "package main\nfunc main() {}")]);
    let problem = problem();
    let mut command = grade(&problem, &class);
    command.arg("--fresh").env("JUDGE_LANGUAGES", table.path().join("languages.toml"));
    let grades = Grades::run(&mut command, 3);
    assert_eq!(grades.scores(), ["ann: 100", "bo: "]);
    assert_eq!([&grades.rows[1]["verdict"], &grades.rows[1]["small"]], ["JE", ""]);
    assert_snapshot!(grades.finished.stderr);
}

#[test]
fn bad_usage_is_explained() {
    let (problem, files) =
        (problem(), common::folder(&[("a.c", ""), ("b.zip", ""), ("none/.x", "")]));
    let run = |name| (name, common::finish(&mut grade(&problem, files.path().join(name))));
    assert_snapshot!(cases(["missing", "a.c", "b.zip", "none"].map(run)));
}

//! Several problems in one run: which file is for which.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{self, have, write_file};
use crate::{Grades, OVERFLOWS, RIGHT};

pub const GAP: &str = r#"#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a > b ? a - b : b - a); }
"#;
pub const DEADLINE: &str =
    "due = 2027-01-15T23:59:00+01:00\nlate = { percent_per_day = 10, days = 3 }\n";

/// A folder with the assignment `week`: `sum` for 100 points, and `max-gap` for 20.
pub struct Course(TempDir);

impl Course {
    /// `rules` is the rest of `assignment.toml`.
    pub fn new<C: AsRef<[u8]>>(rules: &str, files: &[(&str, C)]) -> Self {
        let course = Self(common::folder(files));
        let problems =
            r#"problems = ["sum", { path = "max-gap", points = 20, files = ["*gap*", "task2*"] }]"#;
        let own = [
            ("assignment.toml", &*format!("name = 'Week 1'\n{problems}\n{rules}")),
            (
                "sum/problem.toml",
                "name = 'Sum'\n[[group]]\nname = 'all'\npoints = 100\nscoring = 'each'\nfiles = ['*.in']",
            ),
            ("sum/1.in", "1 2\n"),
            ("sum/1.ans", "3\n"),
            ("sum/2.in", "3000000000 1\n"),
            ("sum/2.ans", "3000000001\n"),
            ("max-gap/problem.toml", "name = 'Max gap'"),
            ("max-gap/tests/1.in", "2 9\n"),
            ("max-gap/tests/1.ans", "7\n"),
        ];
        own.iter().for_each(|(name, text)| course.write(&format!("week/{name}"), text));
        course
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write_file(self.path(name), content);
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = common::judge();
        command.current_dir(&self.0).arg("grade").args(words.split(' '));
        command
    }

    #[track_caller]
    pub fn grade(&self, words: &str) -> Grades {
        Grades::run(&mut self.command(words), 0)
    }
}

/// These cells of each row.
pub fn columns(grades: &Grades, headings: &[&str]) -> Vec<String> {
    let line = |row: &std::collections::BTreeMap<String, String>| {
        Vec::from_iter(headings.iter().map(|heading| &*row[*heading])).join("|")
    };
    grades.rows.iter().map(line).collect()
}

#[test]
fn files_go_to_their_problems_and_each_student_gets_one_page() {
    if !have(&["gcc"]) {
        return;
    }
    let files = [
        ("class/ann/sum.c", RIGHT),
        ("class/ann/Task2.c", GAP),
        ("class/bo/lab/sum/main.c", OVERFLOWS),
        ("class/bo/lab/MaxGap/main.c", GAP),
        ("class/cy/sum.c", RIGHT),
        ("class/cy/other.c", GAP),
        ("class/di/gap.c", "int main(void) { does not compile }"),
        ("class/di/second_try.c", GAP),
        ("class/ed/report.pdf", ""),
        ("class/fay_sum.c", RIGHT),
        ("class/max-gap-fay.c", RIGHT),
    ];
    let rules = "penalty = 20\nwindow = '4h'\n[students.Di]\nfiles = { max-gap = 'second_try.c' }";
    let course = Course::new(rules, &files);
    assert_snapshot!(common::finish(
        &mut course.command("week class --fresh --html out --csv a.csv")
    ));
    let grades = course.grade("week/assignment.toml class");
    assert_eq!(
        columns(&grades, &["name", "score", "sum", "max-gap", "max-gap verdict", "max-gap file"]),
        [
            "ann|120|100|20|AC|Task2.c",
            "bo|70|50|20|AC|lab/MaxGap/main.c",
            "cy|100|100||not handed in|",
            "di|20||20|AC|second_try.c",
            "ed|0|||not handed in|",
            "fay|100|100|0|WA|max-gap-fay.c",
        ]
    );
    let page = fs::read_to_string(course.path("out/students/cy.html")).unwrap();
    for words in ["100/120 points", "Sum", "Max gap", "not handed in", "other.c"] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("wrong answer") && !page.contains("compile"));
    let document = common::finish(&mut course.command("week class --json")).json();
    assert_eq!(document["students"][1]["points"], serde_json::json!({"sum": 50, "max-gap": 20}));
    assert_eq!(document["problems"][1]["submissions"][2]["verdict"], serde_json::Value::Null);

    // Without the file, the folder is an assignment in which each problem keeps its own points.
    fs::remove_file(course.path("week/assignment.toml")).unwrap();
    assert_eq!(course.grade("week class").scores()[..2], ["ann: 100", "bo: 150"]);
}

#[test]
fn a_file_that_was_not_graded_is_in_a_warning() {
    if !have(&["gcc"]) {
        return;
    }
    let files = [
        ("class/Lab_ann_attempt_2027-01-15-10-00-00_first.c", RIGHT),
        ("class/Lab_ann_attempt_2027-01-15-11-00-00_gap.c", GAP),
        ("class/Lab_bo_attempt_2027-01-15-10-00-00_sum_old.c", OVERFLOWS),
        ("class/Lab_bo_attempt_2027-01-15-10-00-00_sum_new.c", RIGHT),
    ];
    let grades = Course::new("", &files).grade("week class");
    assert_eq!(grades.scores(), ["ann: 20", "bo: 0"]);
    for words in ["match no problem, for ann;", "no points, for bo (sum);"] {
        assert!(grades.finished.stderr.contains(words), "{}", grades.finished);
    }
}

#[test]
fn outputs_go_to_their_problems_beside_programs() {
    if !have(&["gcc"]) {
        return;
    }
    let reads_data =
        RIGHT.replace("long long a, b;", r#"long long a, b; fgetc(fopen("1.txt", "r"));"#);
    let files = [
        ("class/ann/maze/1.out", "left"),
        ("class/ann/tour_1.out", "left"),
        ("class/ann/sum.c", &reads_data),
        ("class/ann/1.txt", "data"),
        ("class/bo/1.out", "left"),
        ("week/maze/problem.toml", "name = 'Maze'\ntype = 'output-only'"),
        ("week/maze/tests/1.in", "1"),
        ("week/maze/tests/1.ans", "left"),
        ("week/tour/problem.toml", "name = 'Tour'\ntype = 'output-only'"),
        ("week/tour/tests/1.in", "2"),
        ("week/tour/tests/1.ans", "right"),
        ("week/one.toml", "problems = ['sum', 'maze']"),
        ("week/both.toml", "problems = ['sum', 'maze', 'tour']"),
    ];
    let course = Course::new("", &files);
    assert_eq!(course.grade("week/one.toml class").scores(), ["ann: 200", "bo: 100"]);
    let grades = course.grade("week/both.toml class");
    assert_eq!(
        columns(&grades, &["name", "sum", "maze", "tour", "tour file"]),
        ["ann|100|100|0|tour_1.out", "bo||||"]
    );
    assert!(grades.finished.stderr.contains("match no problem, for bo;"), "{}", grades.finished);
}

#[test]
fn a_sample_that_another_file_stands_in_for_is_not_shown() {
    if !have(&["gcc"]) {
        return;
    }
    let files = [
        ("add/problem.yaml", "problem_format_version: 2025-09\nname: Add"),
        ("add/data/sample/1.in", "7351 1\n"),
        ("add/data/sample/1.in.statement", "1 1\n"),
        ("add/data/sample/1.ans", "7352\n"),
        ("add/data/sample/2.in", "8462 1\n"),
        ("add/data/sample/2.ans", "8463\n"),
        ("add/data/secret/1.in", "1 2\n"),
        ("add/data/secret/1.ans", "3\n"),
        ("class/ann.c", GAP),
    ];
    let course = Course::new("", &files);
    course.grade("add class --html out --time-limit 2");
    let page = fs::read_to_string(course.path("out/students/ann.html")).unwrap();
    assert!(page.contains("8462 1") && !page.contains("7351 1"), "{page}");
}

#[test]
fn a_project_has_its_data_files_but_not_its_own_tests() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let in_c = r#"#include <stdio.h>
int main(void) {
    long long a, b, one;
    FILE *own = fopen("input.txt", "r");
    fscanf(fopen("data/one.txt", "r"), "%lld", &one);
    fscanf(own ? own : stdin, "%lld %lld", &a, &b);
    printf("%lld\n", (a + b) * one);
}"#;
    let in_python = "import pathlib\none = int(pathlib.Path(__file__).with_name('one').read_text())\n\
        print(sum(map(int, input().split())) * one * int(open('one').read()))";
    let files = [
        ("class/ann/sum/src/main.c", in_c),
        ("class/ann/sum/src/input.txt", "5 5"),
        ("class/ann/sum/data/one.txt", "1"),
        ("class/bo/sum.py", in_python),
        ("class/bo/one", "1"),
    ];
    let course = Course::new("", &files);
    assert_eq!(course.grade("week class").scores(), ["ann: 100", "bo: 100"]);
    course.write("class/ann/sum/data/one.txt", "2");
    assert_eq!(course.grade("week/sum class").scores(), ["ann: 0", "bo: 100"]);
}

#[test]
fn an_output_file_that_was_handed_in_is_not_taken_for_the_output() {
    if have(&["gcc"]) {
        let files = [("class/ann/gap.c", "int main(void) {}"), ("class/ann/result.txt", "7\n")];
        let grades = Course::new("", &files).grade("week/max-gap class --output-file result.txt");
        assert_eq!(grades.scores(), ["ann: 0"]);
    }
}

#[test]
fn mistakes_name_the_place_and_the_remedy() {
    let roster = "roster = '../roster.csv'\n";
    let mistakes = [
        ("dew = 2027-01-15T23:59:00", ""),
        ("due = 2027-01-15", ""),
        ("late = { percent_per_day = 10 }", ""),
        ("[students.ann]\nfiles = { gap = 'a.c' }", ""),
        (&format!("{roster}[students.'Ann Le']\ndue = 2027-01-15T23:59:00"), ""),
        (&format!("{roster}[students.'Bo Ek']\ndue = 2027-01-15T23:59:00"), ""),
        ("roster = 'sum/1.in'", ""),
        ("", " --gradebook out.csv"),
        (roster, " --gradebook out.csv"),
        ("", " --file *.c"),
    ];
    let files = [("class/ann.c", ""), ("roster.csv", "name,id\nAnn Lee,1\nBo Ek,2\nBo Ek,3")];
    assert_snapshot!(cases(mistakes.map(|(rules, flags)| {
        let finished =
            common::finish(&mut Course::new(rules, &files).command(&format!("week class{flags}")));
        assert_eq!(finished.code, 2, "{finished}");
        (format!("{}{flags}", rules.replace('\n', " ")), finished.stderr)
    })));
}

#[test]
fn the_starter_verifies_and_grades_its_own_hand_ins() {
    if !have(&["python3"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for words in [&["new", "week", "--assignment"][..], &["verify", "week"]] {
        let finished = common::finish(common::judge().current_dir(&folder).args(words));
        assert_eq!(finished.code, 0, "{finished}");
    }
    let week = folder.path().join("week");
    let grades = Grades::run(&mut crate::grade(&week, week.join("hand-ins")), 0);
    assert_eq!(
        columns(&grades, &["name", "sum", "max-gap verdict", "days_late"]),
        ["Ann Lee|10|WA|0", "Bo Ek|10|not handed in|2", "Cy Roy||not handed in|"]
    );
}

//! What a command may replace when it writes to a place that already has files.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{self, Finished, have, write_file};
use crate::{OVERFLOWS, RIGHT};

/// A problem `sum` with a copy `other`, a class, and late work. Each command gets an empty cache.
struct Course(TempDir);

impl Course {
    fn new() -> Self {
        let mut files = Vec::new();
        let problem = [
            ("problem.toml", "name = 'Sum'"),
            ("tests/1.in", "3000000000 1\n"),
            ("tests/1.ans", "3000000001\n"),
            ("solutions/accepted/sum.c", RIGHT),
        ];
        for id in ["sum", "other"] {
            files.extend(problem.map(|(name, text)| (format!("{id}/{name}"), text)));
        }
        let class = [("class/ann.c", RIGHT), ("class/bo.c", OVERFLOWS), ("late/cy.c", RIGHT)];
        let files = files.iter().map(|(name, text)| (name.as_str(), *text)).chain(class);
        Self(common::folder(&Vec::from_iter(files)))
    }

    #[track_caller]
    fn run(&self, words: &str, code: i32) -> Finished {
        let cache = tempfile::tempdir().unwrap();
        let mut command = common::judge();
        command.current_dir(&self.0).env("JUDGE_CACHE", cache.path()).args(words.split(' '));
        let finished = common::finish(&mut command);
        assert_eq!(finished.code, code, "{finished}");
        finished
    }

    #[track_caller]
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        write_file(self.0.path().join(name), text);
    }

    /// The files under a folder that are not hidden.
    fn list(&self, folder: impl AsRef<Path>) -> String {
        let walk = walkdir::WalkDir::new(self.0.path().join(folder)).sort_by_file_name();
        let files = walk.into_iter().flatten().filter(|entry| entry.path().is_file());
        let names = files.map(|entry| entry.file_name().to_str().unwrap().to_owned());
        Vec::from_iter(names.filter(|name| name != ".judge-written")).join(" ")
    }
}

#[test]
fn late_work_destroys_neither_the_pages_nor_the_grades_of_the_class() {
    if !have(&["gcc"]) {
        return;
    }
    let course = Course::new();
    course.run("grade sum class --html out --csv grades.csv --reveal-hidden", 0);
    let kept = ["out/index.html", "out/students/ann.html", "out/students/bo.html"];
    let (pages, grades) = (kept.map(|name| course.read(name)), course.read("grades.csv"));
    assert_snapshot!(course.run("grade sum late --html out --csv grades.csv", 0).stderr);
    assert_eq!(kept.map(|name| course.read(name)), pages);
    assert_eq!(course.read("grades-old-1.csv"), grades);
    assert!(course.read("out/index-2.html").contains("students/cy.html"));

    // The same path, now with one student.
    fs::remove_file(course.0.path().join("class/ann.c")).unwrap();
    course.run("grade sum class --html out", 0);
    assert_eq!(course.list("out"), "index-2.html index.html ann.html bo.html cy.html");
    assert!(!course.read("out/index.html").contains("ann.html"));
}

#[test]
fn grading_again_replaces_only_its_own_unedited_files() {
    if !have(&["gcc"]) {
        return;
    }
    let course = Course::new();
    course.run("grade sum class --html out --csv grades.csv", 0);
    course.write("class/bo.c", RIGHT);
    let again = course.run("grade ./sum/ class --html out --csv grades.csv", 0);
    assert_eq!(again.stderr, "The overview is out/index.html\n");
    assert!(course.read("out/students/bo.html").contains("100/100"));
    assert!(course.read("grades.csv").contains("bo,AC"));

    // A newer download, under another name.
    course.write("late/ann.c", OVERFLOWS);
    course.write("late/bo.c", RIGHT);
    let edited = course.read("out/students/ann.html").replace("</main>", "Well done!</main>");
    course.write("out/students/ann.html", &edited);
    let runs = [1, 2].map(|run| (run, course.run("grade sum late --html out", 0).stderr));
    assert_snapshot!(cases(runs));
    assert_eq!(course.read("out/students/ann.html"), edited);
    assert!(course.read("out/index.html").contains("students/ann-2.html"));
    assert_eq!(course.list("out"), "index.html ann-2.html ann.html bo.html cy.html");
}

#[test]
fn a_page_of_anything_else_is_kept() {
    if !have(&["gcc"]) {
        return;
    }
    let course = Course::new();
    course.write("site/index.html", "my home page");
    let commands = [
        "verify sum --html site",
        "verify sum other --html site",
        "verify other --html site",
        "grade sum late --html site",
        "grade other late --html site --reveal-hidden",
    ];
    assert_snapshot!(cases(commands.map(|words| (words, course.run(words, 0).stderr))));
    assert_eq!(course.read("site/index.html"), "my home page");
    assert!(course.read("site/index-2.html").contains("2 problems"));
}

#[test]
fn a_table_replaces_its_own_sets_an_older_one_aside_and_leaves_any_other_file() {
    let course = Course::new();
    let feed = |team: &str| {
        let contest = r#"{"type": "contest", "data": {"id": "c", "duration": "5:00:00"}}"#;
        let team =
            format!(r#"{{"type": "teams", "id": "1", "data": {{"id": "1", "name": "{team}"}}}}"#);
        course.write("feed.ndjson", &format!("{contest}\n{team}\n"));
    };
    let save = |name: &str| course.run(&format!("standings feed.ndjson --csv {name}"), 0).stderr;
    for team in ["Ants", "Bees"] {
        feed(team);
        assert_eq!(save("out/ranks.csv"), "");
        assert!(course.read("out/ranks.csv").contains(team));
    }
    let edited = course.read("out/ranks.csv").replace("Bees", "Bees (guests)");
    course.write("out/ranks.csv", &edited);
    course.write("out/prizes.csv", "team,prize\n");
    assert_snapshot!(cases(["out/ranks.csv", "out/prizes.csv"].map(|name| (name, save(name)))));
    assert_eq!(course.read("out/ranks-old-1.csv"), edited);
    assert_eq!(course.read("out/prizes.csv"), "team,prize\n");
    assert_eq!(course.read("out/ranks.csv"), course.read("out/prizes-2.csv"));
}

#[test]
fn gen_writes_all_tests_or_none() {
    let course = Course::new();
    course.run("gen sum --out out", 0);
    course.write("sum/tests/1.in", "1 2\n");
    course.write("sum/tests/1.ans", "3\n");
    let written = course.run("gen sum --out out --json", 0).json();
    let [input, answer] = ["input", "answer"].map(|key| written["tests"][0][key].as_str().unwrap());
    assert_eq!(course.read(input) + &course.read(answer), "1 2\n3\n");
    assert_eq!(course.list("out"), "1.ans 1.in");

    let another_problem = course.run("gen other --out out", 2);
    course.write(answer, "edited\n");
    course.write("sum/tests/1.in", "2 1\n");
    let edited = course.run("gen sum --out out", 2);
    assert_snapshot!(cases([("another problem", another_problem), ("edited", edited)]));
    assert_eq!(course.read(input) + &course.read(answer), "1 2\nedited\n");
}

#[test]
fn stress_replaces_only_an_input_that_it_saved() {
    if !have(&["gcc"]) {
        return;
    }
    let course = Course::new();
    let find = |input: &str| {
        course.write(
            "gen.c",
            &format!("#include <stdio.h>\nint main(void) {{ puts(\"{input}\"); }}"),
        );
        let wrong =
            RIGHT.replace("a + b", &format!("a + b + (a * 10 + b == {})", input.replace(' ', "")));
        course.write("wrong.c", &wrong);
        let words =
            "stress sum wrong.c --generator gen.c --seconds 300 --seed 1 --json --out found.in";
        let report = course.run(words, 1);
        (report.stdout.contains("\"found-2.in\""), report.stderr.contains("kept found.in"))
    };
    course.write("found.in", "");
    for input in ["1 2", "1 3"] {
        assert_eq!(find(input), (false, false));
        assert_eq!(course.read("found.in").trim(), input);
    }
    course.write("found.in", "mine");
    assert_eq!(find("1 4"), (true, true));
    assert_eq!(course.read("found.in") + &course.read("found-2.in"), "mine1 4\n");
}

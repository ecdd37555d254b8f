//! The overview, and what a feedback page may show.

use std::fs;
use std::path::Path;

use crate::common::{self, have};
use crate::{OVERFLOWS, RIGHT, grade, problem};

/// Tries to carry each test out through its output and its stderr.
const ECHOES: &str = r#"#include <stdio.h>
int main(void) { char s[99]; fgets(s, 99, stdin); printf("<u>%s", s); fprintf(stderr, "<u>%s", s); }
"#;

fn write_pages(problem: impl AsRef<Path>, class: impl AsRef<Path>, out: &Path, flags: &[&str]) {
    let run = common::finish(grade(problem, class).arg("--html").arg(out).args(flags));
    assert_eq!(run.code, 0, "{}", run.stderr);
}

fn page(out: &Path, name: &str) -> String {
    fs::read_to_string(out.join(name)).unwrap()
}

#[test]
fn feedback_shows_samples_and_hides_the_rest_unless_asked() {
    if !have(&["gcc"]) {
        return;
    }
    let (problem, class) =
        (problem(), common::folder(&[("<u>Eve.c", ECHOES), ("Quentin.c", RIGHT)]));
    let out = &class.path().join("pages");
    let secrets = ["70000000001", "150000000003", "telling"];

    write_pages(&problem, &class, out, &["--reveal-hidden"]);
    let revealing = page(out, "students/u-eve.html");
    assert!(secrets.iter().all(|secret| revealing.contains(secret)));

    fs::write(out.join("students/mine.html"), "the teacher's own").unwrap();
    fs::write(out.join("students/left.html"), &revealing).unwrap();
    write_pages(&problem, &class, out, &[]);
    let (feedback, overview) = (page(out, "students/u-eve.html"), page(out, "index.html"));
    assert!(feedback.contains("1111 2222") && feedback.contains("3333"));
    for hidden in secrets.into_iter().chain(["Quentin", "href", "<u>"]) {
        assert!(!feedback.contains(hidden), "{hidden}");
    }
    assert!(!overview.contains("<u>") && !overview.contains(secrets[0]));
    assert!(out.join("students/mine.html").exists() && !out.join("students/left.html").exists());
}

#[test]
fn an_interactor_gives_nothing_away() {
    if !have(&["gcc"]) {
        return;
    }
    let interactor = r#"#include <stdio.h>
int main(int count, char **words) {
    char secret[99], path[999];
    fgets(secret, 99, fopen(words[1], "r"));
    sprintf(path, "%s/judgemessage.txt", words[3]);
    fprintf(fopen(path, "w"), "expected %s", secret);
    printf("told %s", secret);
    fflush(stdout);
    getchar();
    return 43;
}"#;
    let problem = common::folder(&[
        ("problem.toml", "name = \"Guess\"\n[interactor]\nprogram = \"interactor.c\""),
        ("interactor.c", interactor),
        ("tests/1.in", "swordfish\n"),
    ]);
    let (class, out) = (common::folder(&[("eve.c", ECHOES)]), tempfile::tempdir().unwrap());
    write_pages(&problem, &class, out.path(), &[]);
    assert!(!page(out.path(), "students/eve.html").contains("swordfish"));
    write_pages(&problem, &class, out.path(), &["--reveal-hidden"]);
    let revealing = page(out.path(), "students/eve.html");
    assert!(revealing.contains("expected swordfish") && revealing.contains("told swordfish"));
}

#[test]
fn the_overview_groups_students_by_the_tests_that_they_fail() {
    if !have(&["gcc"]) {
        return;
    }
    let files = [
        ("a b.c", OVERFLOWS),
        ("a-b.c", RIGHT),
        ("c.c", OVERFLOWS),
        ("d.c", ECHOES),
        ("e.pdf", ""),
    ];
    let out = tempfile::tempdir().unwrap();
    write_pages(problem().path(), common::folder(&files).path(), out.path(), &[]);
    let overview = page(out.path(), "index.html");
    let links = |section: &str| {
        let section = section.split("</section>").next().unwrap();
        let links =
            section.split("href=\"students/").skip(1).map(|rest| rest.split('"').next().unwrap());
        links
            .inspect(|link| assert!(out.path().join("students").join(link).exists()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let groups: Vec<String> = overview.split("<section").skip(1).map(links).collect();
    assert_eq!(groups, ["a-b.html c.html", "d.html", "e.html", "a-b-2.html"]);
}

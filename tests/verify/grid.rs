//! Which solution fails which test: the page's grid, and the terminal's table of many groups.

use std::path::Path;

use crate::common::snapshot::assert_snapshot;
use crate::common::{finish, folder, have, judge, read};
use crate::support::verify;

/// Repeats its number, unless that meets the condition.
fn solution(condition: &str, mistake: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ int n; scanf(\"%d\", &n); \
         if ({condition}) {{ {mistake} }} else printf(\"%d\\n\", n); }}"
    )
}

fn page(problem: &Path) -> String {
    let out = tempfile::tempdir().unwrap();
    verify(problem, &["--html", out.path().to_str().unwrap()]);
    read(out.path().join("index.html"))
}

#[track_caller]
fn element<'a>(page: &'a str, start: &str, tag: &str) -> &'a str {
    let rest = page.split_once(start).unwrap_or_else(|| panic!("no {start}")).1;
    rest.split_once(&format!("</{tag}>")).unwrap().0
}

#[test]
fn every_failure_opens_to_its_input_output_and_message() {
    if !have(&["gcc"]) {
        return;
    }
    let crash = r#"printf("<b>half %d", n); fputs("<i>why", stderr); return 3;"#;
    let mut files = vec![
        ("problem.toml".to_owned(), "name = 'Echo'".to_owned()),
        ("solutions/accepted/right.c".into(), solution("0", "")),
        ("solutions/run_time_error/large.c".into(), solution("n > 101", crash)),
        ("solutions/wrong_answer/one.c".into(), solution("n == 102", r#"puts("no");"#)),
    ];
    files.extend((101..=140).map(|n| (format!("tests/{n}.in"), format!("{n}\n"))));
    let page = page(folder(&Vec::from_iter(files.iter().map(|(it, text)| (&**it, text)))).path());

    assert_eq!(page.matches("<article id=").count(), 40);
    for test in 1..40 {
        assert!(page.contains(&format!("href=\"#p1-t{test}-s1\"")));
        let panel = element(&page, &format!("<aside id=\"p1-t{test}\""), "aside");
        let failure = element(panel, &format!("id=\"p1-t{test}-s1\""), "article");
        let n = 101 + test;
        assert!(element(panel, "Input, 4 bytes", "pre").contains(&format!(">{n}<")));
        for part in [&format!("&#60;b&#62;half {n}"), "&#60;i&#62;why", "exit code 3"] {
            assert!(failure.contains(part), "{failure}");
        }
    }
    let wrong = element(&page, "id=\"p1-t1-s2\"", "article");
    assert!(element(wrong, "<h4>Output", "pre").contains(">no<") && wrong.contains("- 102"));

    assert_eq!(
        element(&page, "Only one test catches", "ul").split_once("<li>").unwrap().1.trim(),
        "wrong_answer/one.c, on <a href=\"#p1-t1\">tests/102</a></li>"
    );
    let row = |name| element(&page, &format!(">tests/{name}</a></th>"), "tr");
    assert!(row(101).contains(">nothing<") && row(103).contains(">1; nothing new<"));
    assert!(row(102).contains(">2; only catch of wrong_answer/one.c<"));
}

#[test]
fn each_failed_interactive_test_has_its_dialogue() {
    if !have(&["gcc"]) {
        return;
    }
    let interactor = r#"#include <stdio.h>
int main(int count, char **paths) {
    int n, reply = 0;
    fscanf(fopen(paths[1], "r"), "%d", &n), printf("%d\n", n), fflush(stdout), scanf("%d", &reply);
    return reply == n ? 42 : 43;
}"#;
    let problem = folder(&[
        ("problem.toml", "name = 'Echo'\n[interactor]\nprogram = 'talk.c'"),
        ("talk.c", interactor),
        ("tests/1.in", "1\n"),
        ("tests/2.in", "2\n"),
        ("solutions/wrong_answer/a.c", &solution("1", r#"printf("%d\n", -n);"#)),
    ]);
    let page = page(problem.path());
    for n in 1..=2 {
        let failure = element(&page, &format!("id=\"p1-t{}-s0\"", n - 1), "article");
        assert!(
            failure.contains(&format!("&#60; {n}<")) && failure.contains(&format!("&#62; -{n}<"))
        );
    }
}

#[test]
fn with_fifty_groups_a_solution_has_one_line() {
    if !have(&["gcc"]) {
        return;
    }
    let group = |n| format!("[[group]]\nname = 'part{n}'\npoints = 2\nfiles = ['tests/{n}.in']\n");
    let wrong = r#"puts("no"); return n == 50;"#;
    let mut files = vec![
        (
            "problem.toml".to_owned(),
            format!("name = 'Echo'\n{}", String::from_iter((1..=50).map(group))),
        ),
        ("solutions/accepted/right.c".into(), solution("0", "")),
        ("solutions/partially_accepted/odd.c".into(), solution("n % 2", wrong)),
        ("solutions/partially_accepted/small.c".into(), solution("n == 3 || n > 30", wrong)),
    ];
    files.extend((1..=50).map(|n| (format!("tests/{n}.in"), format!("{n}\n"))));
    let problem = folder(&Vec::from_iter(files.iter().map(|(it, text)| (&**it, text))));
    let report = finish(judge().args(["verify", "--fresh"]).arg(problem.path())).stdout;
    let measured = regex_lite::Regex::new(r"time +memory +|>?[\d.]+ m?s +[\d.]+ \w+ +").unwrap();
    assert_snapshot!(measured.replace_all(report.split("\n\n").nth(1).unwrap(), ""));
}

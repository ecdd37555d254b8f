//! Polygon packages. The programs keep to testlib's conventions without using it.

use crate::package::{ECHO, Package, findings, names, result, says};

/// An answer that starts with a digit is the points to give.
const CHECKER: &str = r#"#include "lib.h"
int main(int n, char **v) {
    char got[99] = "", want[99] = "";
    fscanf(fopen(v[2], "r"), "%98s", got);
    fscanf(fopen(v[3], "r"), "%98s", want);
    if (*want >= '0' && *want <= '9') return fprintf(stderr, "points %s", want), 7;
    return !*want ? 3 : strcmp(got, want) != 0;
}"#;
/// Rejects CR, and words that start with the group's name.
const VALIDATOR: &str = r#"#include "lib.h"
int main(int n, char **v) {
    for (int c; (c = getchar()) != EOF;) if (c == '\r' || (n == 5 && c == *v[4])) return 3;
}"#;
const GENERATOR: &str = r#"#include "lib.h"
int main(int n, char **v) { fprintf(n > 2 ? fopen(v[2], "w") : stdout, "%s\n", v[1]); }"#;

fn polygon(judging: &str, testset: &str, assets: &str) -> Package {
    let manifest = format!(
        r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem short-name="echo">
  <names><name language="english" value="Echo &amp; co"/></names>
  <judging {judging}><testset name="tests">
    <time-limit>300</time-limit><memory-limit>268435456</memory-limit>
    <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
    {testset}
  </testset></judging>
  <files><executables><executable><source path="files/gen.c"/><binary path="files/gen.exe"/></executable></executables></files>
  <assets>
    <checker type="testlib"><source path="files/check.c" type="c.gcc"/></checker>
    <validators><validator><source path="files/val.c"/></validator></validators>
    {assets}
  </assets>
</problem>"#
    );
    Package::empty()
        .with("problem.xml", manifest.replace('\n', "\r\n"))
        .with("files/lib.h", "#include <stdio.h>\n#include <string.h>\n")
        .with("files/check.c", CHECKER)
        .with("files/val.c", VALIDATOR)
        .with("files/gen.c", GENERATOR)
        .with("solutions/main.c", ECHO)
}

const MAIN: &str =
    r#"<solutions><solution tag="main"><source path="solutions/main.c"/></solution></solutions>"#;

#[test]
fn missing_tests_and_answers_are_made_and_crlf_is_dropped() {
    needs!("gcc");
    let tests = r#"<tests><test method="manual" sample="true"/><test method="generated" cmd="gen it's"/>
        <test method="generated" cmd="gen word 3" from-file="3"/></tests>"#;
    let package =
        polygon("", tests, MAIN).with("tests/01", "a\r\nb\r\n").with("tests/03.a", "word\r\n");
    let submission = package.echo(&[]);
    assert_eq!(
        (result(&submission), names(&submission)),
        ("AC 100/100".into(), "sample/01 tests/02 tests/03".into())
    );
    assert_eq!(package.command("validate", &[]).code, 0);
    let local =
        "#include <stdio.h>\nint main(void) {\n#ifdef ONLINE_JUDGE\nputs(\"a\");\n#endif\n}";
    assert_eq!(package.run("a.c", local, &["--test", "sample"]).code, 0);
}

#[test]
fn groups_follow_their_policies_and_dependencies() {
    needs!("gcc");
    let testset = r#"<tests>
        <test cmd="gen a" group="x" points="5"/><test cmd="gen a" group="y" points="10"/>
        <test cmd="gen a" group="y" points="10"/><test cmd="gen a" group="y" points="10"/>
        <test cmd="gen z" group="z" points="0"/><test cmd="gen a" group="z" points="65"/>
      </tests><groups>
        <group name="x" points-policy="complete-group"><dependencies><dependency group="y"/></dependencies></group>
        <group name="y" points-policy="each-test"/><group name="z" points="65.0" points-policy="complete-group"/>
      </groups>"#;
    for (judging, expected) in
        [("", "WA 79/100"), (r#"treat-points-from-checker-as-percent="true""#, "WA 75.4/100")]
    {
        let package =
            polygon(judging, testset, MAIN).with("tests/02.a", "b").with("tests/03.a", "4");
        let submission = package.echo(&[]);
        assert_eq!(
            (result(&submission), names(&submission)),
            (expected.into(), "y/02 y/03 y/04 z/05 z/06".into())
        );
        says(&package.findings("validate", "invalid-test")[0], "z/05");
    }
}

#[test]
fn an_interactors_output_goes_to_the_checker_and_becomes_the_answer() {
    needs!("gcc");
    let interactor = r#"#include "lib.h"
int main(int n, char **v) {
    char word[99];
    fscanf(fopen(v[1], "r"), "%98s", word), puts(word), fflush(stdout), scanf("%98s", word);
    fputs(word, fopen(v[2], "w"));
}"#;
    let assets = format!(r#"<interactor><source path="files/talk.c"/></interactor>{MAIN}"#);
    let package = polygon("", r#"<tests><test cmd="gen a"/></tests>"#, &assets)
        .with("files/talk.c", interactor);
    assert_eq!(package.echo(&[])["verdict"], "AC");
    let other = "#include <stdio.h>\nint main(void) { puts(\"b\"); }";
    assert_eq!(package.run("a.c", other, &[]).submission()["verdict"], "WA");
}

#[test]
fn tags_are_expectations() {
    needs!("gcc");
    let tags = [
        "rejected",
        "wrong-answer",
        "time-limit-exceeded-or-accepted",
        "memory-limit-exceeded",
        "do-not-run",
    ];
    let solutions = tags.map(|tag| {
        format!(r#"<solution tag="{tag}"><source path="solutions/{tag}.c"/></solution>"#)
    });
    let package = polygon(
        "",
        "<test-count>1</test-count>",
        &format!("<solutions>{}</solutions>", solutions.concat()),
    );
    let package =
        tags.iter().fold(package, |package, tag| package.with(&format!("solutions/{tag}.c"), ECHO));
    let finished = package.with("tests/01", "a\n").with("tests/01.a", "b\n").command("verify", &[]);
    let faults = findings(&finished, "unexpected-verdict");
    assert_eq!(faults.len(), 2, "{faults:?}");
    tags[2..4].iter().for_each(|tag| says(faults.concat(), tag));
    says(findings(&finished, "package").concat(), "do-not-run.c is skipped");
}

#[test]
fn programs_in_other_languages_are_done_without() {
    needs!("gcc");
    let solutions = r#"<validator><source path="files/val.pas"/></validator><solutions>
        <solution tag="main"><source path="solutions/main.pas"/></solution>
        <solution tag="accepted"><source path="solutions/main.c"/></solution></solutions>"#;
    let package = polygon("", r#"<tests><test cmd="gen a"/></tests>"#, solutions)
        .with("files/val.pas", "")
        .with("solutions/main.pas", "");
    assert_eq!(package.echo(&[])["verdict"], "AC");
    says(package.findings("validate", "package").concat(), "files/val.pas is skipped");
}

#[test]
fn stress_builds_a_source_as_polygon_does_for_the_sanitizers_too() {
    needs!("gcc");
    let source = "int main(void) {\n#ifdef ONLINE_JUDGE\n*(volatile int *)0 = 1;\n#endif\n}";
    let package = polygon("", r#"<tests><test cmd="gen a"/></tests>"#, MAIN);
    let [source, out] =
        [("a.c", source), ("found", "")].map(|(name, text)| package.outside(name, text));
    let flags = [source.to_str().unwrap(), "--out", out.to_str().unwrap()];
    assert_eq!(package.command("stress", &flags).json()["failure"]["sanitizer"]["line"], 3);
}

#[test]
fn what_cannot_be_judged_is_refused() {
    let one = r#"<tests><test cmd="gen a"/></tests>"#;
    let circle = r#"<tests><test cmd="gen a" group="x"/></tests>
        <groups><group name="x"><dependencies><dependency group="x"/></dependencies></group></groups>"#;
    for (judging, testset, assets, words) in [
        (r#"run-count="2""#, one, MAIN, "does not support Polygon's run-twice"),
        (r#"input-file="../x""#, one, MAIN, "cannot name a solution's file"),
        ("", one, "", "test 1 has no answer"),
        ("", circle, MAIN, "go in a circle"),
        ("", r#"<tests><test cmd="other"/></tests>"#, MAIN, "needs the generator `other`"),
        ("", "<test-count>4000000000</test-count>", MAIN, "has 4000000000 tests"),
        ("", one, &MAIN.replace("solutions/main.c", "/bin/sh"), "leads out of the package"),
        ("", &"<a>".repeat(200_000), MAIN, "problem.xml"),
    ] {
        says(polygon(judging, testset, assets).refusal(), words);
    }
}

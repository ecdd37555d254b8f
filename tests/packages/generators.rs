//! BAPCtools' `generators.yaml`.

use std::fs;

use crate::package::{ECHO, NEW, Package, names, says};

fn described(generators_yaml: &str) -> Package {
    Package::kattis(NEW)
        .with("generators/generators.yaml", generators_yaml)
        .with("generators/say.sh", "echo \"$@\"")
        .with("submissions/accepted/echo.c", ECHO)
}

/// Each test as `name=input/answer`.
fn generated(package: &Package) -> Vec<String> {
    let out = package.root().with_file_name("out");
    let report = package.command("gen", &["--out", out.to_str().unwrap()]).json();
    let read = |path: &serde_json::Value| fs::read_to_string(path.as_str().unwrap()).unwrap();
    let show = |test: &serde_json::Value| {
        let name = test["name"].as_str().unwrap();
        format!("{name}={}/{}", read(&test["input"]).trim(), read(&test["answer"]).trim())
    };
    report["tests"].as_array().unwrap_or_else(|| panic!("{report}")).iter().map(show).collect()
}

#[test]
fn cases_are_numbered_counted_copied_and_included() {
    needs!("gcc");
    let package = described(
        "data:
  sample:
    data:
      - '': {in: y, ans: given}
      - shown: {in.statement: x, ans.statement: x}
  secret:
    data:
      - small:
          data:
            - span: {generate: 'say.sh n{count} \"a b\"', count: 9..=10}
            - manual: {copy: manual/one}
      - large:
          include: [small]
          data: {files: 'files.sh {name}'}",
    );
    let package = package
        .with("generators/manual/one.in", "one")
        .with("generators/files.sh", "echo i > $1.in; echo o > $1.ans");
    let small = ["3-span-09=n9 a b/n9", "4-span-10=n10 a b/n10", "5-manual=one/one"];
    let mut expected = vec!["sample/1=y/given".to_string()];
    for group in ["1-small", "2-large"] {
        expected.extend(small.map(|case| format!("secret/{group}/{case}")));
    }
    expected.push("secret/2-large/files=i/o".into());
    assert_eq!(generated(&package), expected);
}

#[test]
fn seeds_are_those_of_bapctools_and_retries_count_up() {
    needs!("gcc");
    let package = described(
        "random_salt: s
data:
  secret:
    data:
      a: {generate: 'say.sh {seed:1}', count: 2}
      b: {generate: 'picky.sh {seed}', retries: 10}",
    );
    let package = package.with("generators/picky.sh", "[ $(($1 % 10)) = 0 ] && echo $1");
    assert_eq!(
        generated(&package),
        [
            "secret/a-1=837642205/837642205",
            "secret/a-2=905661304/905661304",
            "secret/b=201460710/201460710"
        ]
    );
}

#[test]
fn shipped_secret_tests_win_and_a_shortfall_is_reported() {
    needs!("gcc");
    let package =
        described("data: {secret: {data: {a: say.sh 1, b: say.sh 2}}}").cases("secret", "AC");
    assert_eq!(names(&package.echo(&[])), "secret/1");
    says(&package.findings("validate", "package")[0], "lists 2 secret tests");
}

#[test]
fn mistakes_name_their_key() {
    for (rule, words) in [
        ("missing.py 1", "data.secret.data.a: there is no file `missing.py`"),
        ("{generate: say.sh, count: 1000000}", "a.count: this is no count"),
        ("{include: [nothing]}", "exactly one earlier"),
        ("../../../../../../../bin/sh", "leads out of the package"),
    ] {
        says(described(&format!("data: {{secret: {{data: {{a: {rule}}}}}}}")).refusal(), words);
    }
}

//! `judge harden`

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{Finished, finish, folder, have, judge, run};
use crate::{
    SAMPLES, VALIDATOR, assert_output, assert_valid, generated, search, sum_problem,
    sum_solution_with,
};

const SHORT_LIMIT: &str = "[limits]\ntime = 0.1\n";
/// Accepts a digit from 1 to 9. With so few inputs a search ends by itself, having tried them all.
const DIGIT_VALIDATOR: &str = "#include <stdio.h>\nint main(void) { int c = getchar(); return !('1' <= c && c <= '9' && getchar() == 10 && getchar() < 0); }";

#[track_caller]
pub fn harden(problem: &Path, flags: &[&str]) -> Finished {
    search("harden", problem, &problem.join("holes"), flags)
}

fn mutants(report: &Value) -> Vec<(&Value, &Value)> {
    let holes = report["holes"].as_array().unwrap().iter();
    holes
        .flat_map(|hole| {
            hole["mutants"].as_array().unwrap().iter().map(move |mutant| (hole, mutant))
        })
        .collect()
}

/// "Is the digit below 5?", tested on 1 and 9 alone.
pub fn digit_problem(name: &str, source: &str) -> tempfile::TempDir {
    let tests = "[[group]]\nname = \"secret\"\nfiles = [\"tests/*.in\", \"holes/*.in\"]\n";
    let reference = format!("reference = \"{name}\"\n");
    folder(&[
        ("problem.toml", &*format!("name = \"Digit\"\n{reference}{VALIDATOR}{tests}")),
        ("validator.c", DIGIT_VALIDATOR),
        ("tests/1.in", "1\n"),
        ("holes/9.in", "9\n"),
        (name, source),
    ])
}

/// The `<=` mutant must be reported with the input 5, and be caught once that is a test.
#[track_caller]
fn assert_finds_boundary(name: &str, source: &str) -> tempfile::TempDir {
    let problem = digit_problem(name, source);
    let finished = harden(problem.path(), &["--json", "--seconds", "600"]);
    assert_output(&finished, 1, "holes");
    let report = finished.json();
    let is_boundary = |(_, mutant): &(&Value, &Value)| {
        mutant["changes"][0]["after"].as_str().unwrap().contains("<= 5")
    };
    let (hole, mutant) = mutants(&report).into_iter().find(is_boundary).unwrap();
    assert_eq!((&mutant["kind"], &mutant["verdict"]), (&json!("comparison"), &json!("WA")));
    assert_eq!(fs::read_to_string(hole["input"].as_str().unwrap()).unwrap(), "5\n");
    assert_eq!(fs::read_to_string(hole["answer"].as_str().unwrap()).unwrap(), "b\n");

    let counts = &report["counts"];
    let count = |key: &str| counts[key].as_u64().unwrap() as usize;
    let outcomes = ["not_compiled", "caught", "proved_wrong", "unproved", "untested"].map(count);
    assert_eq!((outcomes.iter().sum(), count("untested")), (count("total"), 0));
    assert_eq!(count("proved_wrong"), mutants(&report).len());
    problem
}

#[test]
fn the_saved_inputs_catch_the_mutants() {
    if !have(&["gcc"]) {
        return;
    }
    let source = "#include <stdio.h>\nint main(void) {\n    long n;\n    scanf(\"%ld\", &n);\n    puts(n < 5 ? \"a\" : \"b\");\n}\n";
    let problem = assert_finds_boundary("digit.c", source);
    let again = harden(problem.path(), &["--json", "--seconds", "600", "--strict"]);
    assert_eq!((again.code, &again.json()["holes"]), (0, &json!([])));
    assert_eq!(again.json()["complete"], true);
    // Narrowing the type changes nothing for a digit, so it is listed as unproved.
    let unproved = again.json()["unproved"].as_array().unwrap().clone();
    assert_eq!(again.json()["counts"]["unproved"], unproved.len());
    assert!(unproved.iter().any(|mutant| mutant["changes"][0]["after"] == "int n;"));
}

#[test]
fn the_report_shows_each_missing_test_with_its_mutants() {
    if !have(&["gcc"]) {
        return;
    }
    let source =
        "#include <stdio.h>\nint main(void) {\n    puts(getchar() < '5' ? \"a\" : \"b\");\n}\n";
    let report = |format: &[&str]| {
        harden(digit_problem("digit.c", source).path(), &[&["--seconds", "600"], format].concat())
    };
    assert_snapshot!(cases([("text", report(&[])), ("JSON", report(&["--json"]))]));
}

#[test]
fn python_is_mutated() {
    if have(&["gcc", "python3"]) {
        assert_finds_boundary("digit.py", "print('a' if int(input()) < 5 else 'b')\n");
    }
}

#[test]
fn rust_is_mutated() {
    if have(&["gcc"]) {
        let read =
            "std::io::read_to_string(std::io::stdin()).unwrap().trim().parse::<u8>().unwrap()";
        assert_finds_boundary(
            "digit.rs",
            &format!("fn main() {{ println!(\"{{}}\", if {read} < 5 {{ 'a' }} else {{ 'b' }}) }}"),
        );
    }
}

#[test]
fn java_is_mutated() {
    if have(&["gcc", "javac"]) {
        let body = "System.out.println(System.in.read() % '0' < 5 ? 'a' : 'b');";
        assert_finds_boundary(
            "Digit.java",
            &format!(
                "public class Digit {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
            ),
        );
    }
}

#[test]
fn a_narrow_sum_is_shown_with_its_line_and_a_small_input() {
    if !have(&["gcc"]) {
        return;
    }
    let overflow = sum_solution_with("long long sum", "int sum").replace("%lld", "%d");
    let files = [("overflow.c", &*overflow), ("holes/1.in", "1\n1\n")];
    let holes = "[[group]]\nname = \"secret\"\nfiles = [\"holes/*.in\"]\n";
    let problem = sum_problem(&[SHORT_LIMIT, VALIDATOR, SAMPLES, holes], &files);
    let path = problem.path();
    assert_eq!(run(path, path.join("overflow.c"), &[]).code, 0);
    let finished = harden(path, &["--seconds", "100"]);
    assert_output(&finished, 1, "sum.c:5 passes every test, but gets WA");
    assert_output(&finished, 1, "    - long long sum = 0;\n    + int sum = 0;\n");
    for input in fs::read_dir(path.join("holes")).unwrap().map(|entry| entry.unwrap().path()) {
        if input.extension().unwrap() == "in" {
            assert_valid(path, &input);
            assert!(fs::read_to_string(input).unwrap().split_whitespace().count() <= 6);
        }
    }
    assert_eq!(run(path, path.join("overflow.c"), &[]).code, 1);
}

#[test]
fn a_wrong_solution_is_reported_instead_of_its_mutants() {
    if !have(&["gcc"]) {
        return;
    }
    let source = |test: &str| {
        format!("#include <stdio.h>\nint main(void) {{ puts({test} ? \"a\" : \"b\"); }}\n")
    };
    let problem = digit_problem("digit.c", &source("getchar() < '5'"));
    fs::write(problem.path().join("wrong.c"), source("getchar() <= '1'")).unwrap();
    let report =
        harden(problem.path(), &["--json", "--seconds", "600", "--solution", "wrong.c"]).json();
    let [(hole, solution)] = mutants(&report)[..] else { panic!("{report}") };
    assert_eq!((&solution["kind"], &solution["changes"]), (&Value::Null, &json!([])));
    assert_eq!(fs::read_to_string(hole["input"].as_str().unwrap()).unwrap(), "2\n");
}

#[test]
fn mutants_left_untested_at_the_time_limit_are_counted() {
    if have(&["gcc"]) {
        let padding = "sum += 1 - 1;\n".repeat(1000);
        let long = sum_solution_with("printf", &(padding + "printf"));
        let problem = sum_problem(&[VALIDATOR, SAMPLES], &[("solutions/accepted/sum.c", &long)]);
        let finished = harden(problem.path(), &["--seconds", "0.1"]);
        assert_output(&finished, 0, "\ninconclusive · no time for ");
        assert_output(&finished, 0, "mutants: raise --seconds");
        let strict = harden(problem.path(), &["--seconds", "0.1", "--strict", "--json"]);
        assert_eq!((strict.code, &strict.json()["complete"]), (1, &json!(false)));
    }
}

#[test]
fn a_search_with_few_inputs_or_no_mutants_is_inconclusive() {
    if !have(&["gcc"]) {
        return;
    }
    let generator = "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) { printf(\"%ld\\n\", atol(v[1]) % 5); }";
    let echo = "#include <stdio.h>\nint main(void) { long c = getchar(); putchar(c); }";
    let five_inputs = sum_problem(
        &[&generated("{seed}")],
        &[("generator.c", generator), ("solutions/accepted/sum.c", echo)],
    );
    let no_mutants = digit_problem("digit.c", "int main(void) {}");
    let report =
        |problem: tempfile::TempDir| harden(problem.path(), &["--seconds", "600", "--strict"]);
    assert_snapshot!(cases([
        ("five inputs", report(five_inputs)),
        ("no mutants", report(no_mutants))
    ]));
}

#[test]
fn a_validator_that_allows_few_variations_does_not_complete_the_search() {
    if !have(&["gcc"]) {
        return;
    }
    let problem = folder(&[
        ("problem.toml", &*format!("name = 'Word'\n{VALIDATOR}")),
        ("validator.c", &DIGIT_VALIDATOR.replace("int c =", "char w[9]; fgets(w, 9, stdin); if (__builtin_strcmp(w, \"password\") || getchar() != 10) return 1; int c =")),
        ("tests/1.in", "password\n1\n"),
        ("solutions/accepted/wide.c", "int main(void) { long unused; }"),
    ]);
    let finished = harden(problem.path(), &["--seconds", "600", "--strict"]);
    assert_output(&finished, 1, "\ninconclusive · only ");
}

#[test]
fn a_reference_that_crashes_on_a_new_input_leaves_the_search_incomplete() {
    if !have(&["gcc"]) {
        return;
    }
    let source = "#include <stdio.h>\nint main(void) { long c = getchar(); if (!(c ^ '2')) __builtin_trap(); }";
    let finished =
        harden(digit_problem("digit.c", source).path(), &["--seconds", "600", "--strict"]);
    assert_output(&finished, 1, "\ninconclusive · a jury program failed on new inputs");
}

#[test]
fn a_slow_survivor_gets_every_input_when_there_are_few() {
    if !have(&["gcc"]) {
        return;
    }
    let validator = "#include <stdio.h>\nint main(void) { int n; char c; return !(scanf(\"%d%c\", &n, &c) == 2 && c == 10 && getchar() < 0 && 1 <= n && n <= 40 && ftell(stdin) == 2 + (n > 9)); }";
    let source = "#include <unistd.h>\nint main(void) { long slept = usleep(0x8000); }";
    let problem = digit_problem("digit.c", source);
    fs::write(problem.path().join("validator.c"), validator).unwrap();
    assert_output(
        &harden(problem.path(), &["--seconds", "600", "--strict"]),
        0,
        "\nno hole found\n",
    );
}

#[test]
fn a_mutant_keeps_bytes_that_are_not_utf8() {
    if !have(&["gcc"]) {
        return;
    }
    let problem = digit_problem("digit.c", "");
    let source =
        b"#include <stdio.h>\nint main(void) {\nputs(getchar() < '5' ? \"\xe9\" : \"\xe8\");\n}\n";
    fs::write(problem.path().join("digit.c"), source).unwrap();
    let report = harden(problem.path(), &["--json", "--seconds", "600"]).json();
    let [(hole, mutant)] = mutants(&report)[..] else { panic!("{report}") };
    assert_eq!(mutant["changes"][0]["after"], r#"puts(getchar() <= '5' ? "\xe9" : "\xe8");"#);
    assert_eq!(fs::read(hole["answer"].as_str().unwrap()).unwrap(), b"\xe8\n");
}

#[test]
fn what_is_missing_is_named() {
    if !have(&["gcc"]) {
        return;
    }
    let problem =
        sum_problem(&[&generated("3 9 {seed}")], &[("a.js", ""), ("a.c", "int main(void) {}")]);
    let plain = crate::common::folder(&[("1.in", "1\n"), ("1.ans", "1\n")]);
    assert_snapshot!(cases([
        ("no source of inputs", harden(sum_problem(&[SAMPLES], &[]).path(), &[])),
        ("unsupported language", harden(problem.path(), &["--solution", "a.js"])),
        ("wrong solution", harden(problem.path(), &["--solution", "a.c"])),
        ("no solution", harden(plain.path(), &[])),
    ]));
}

#[test]
fn a_skipped_validator_names_the_tool_to_install() {
    if !have(&["gcc"]) {
        return;
    }
    let package = folder(&[
        ("problem.yaml", "name: Digit\n"),
        (".timelimit", "1\n"),
        ("data/secret/1.in", "1\n"),
        ("data/secret/1.ans", ""),
        ("input_validators/digit.ctd", "INT(1, 9) NEWLINE\n"),
        ("submissions/accepted/digit.c", "int main(void) {}"),
    ]);
    // A PATH with the compiler, and without `pyctd`.
    let (path, tools) = (std::env::var_os("PATH").unwrap(), tempfile::tempdir().unwrap());
    let gcc = std::env::split_paths(&path).map(|it| it.join("gcc")).find(|it| it.is_file());
    std::os::unix::fs::symlink(gcc.unwrap(), tools.path().join("gcc")).unwrap();
    let mut command = judge();
    command.env("PATH", tools.path()).current_dir(&package).args(["harden", ".", "--out", "holes"]);
    let words =
        "its validator cannot run here\nhelp: to run input_validators/digit.ctd, install `pyctd`";
    assert_output(&finish(&mut command), 2, words);
}

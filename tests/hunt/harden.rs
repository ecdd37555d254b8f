use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Finished, have, run};
use crate::{SAMPLES, VALIDATOR, assert_ends, assert_valid, generated, hunt, sum_but, sum_with};

const SHORT_LIMIT: &str = "[limits]\ntime = 0.1\n";
/// Accepts a digit from 1 to 9. With so few inputs a search ends by itself, having tried them all.
const DIGIT_VALIDATOR: &str = "#include <stdio.h>\nint main(void) { int c = getchar(); return !('1' <= c && c <= '9' && getchar() == 10 && getchar() < 0); }";

#[track_caller]
fn harden(problem: &Path, flags: &[&str]) -> Finished {
    hunt("harden", problem, &problem.join("holes"), flags)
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
fn digit_problem(name: &str, source: &str) -> tempfile::TempDir {
    let tests = "[[group]]\nname = \"secret\"\nfiles = [\"tests/*.in\", \"holes/*.in\"]\n";
    let reference = format!("reference = \"{name}\"\n");
    crate::common::folder(&[
        ("problem.toml", &*format!("name = \"Digit\"\n{reference}{VALIDATOR}{tests}")),
        ("validator.c", DIGIT_VALIDATOR),
        ("tests/1.in", "1\n"),
        ("holes/9.in", "9\n"),
        (name, source),
    ])
}

/// The `<=` mutant must be reported with the input 5, and be caught once that is a test.
#[track_caller]
fn finds_the_boundary(name: &str, source: &str) -> tempfile::TempDir {
    let problem = digit_problem(name, source);
    let finished = harden(problem.path(), &["--json", "--seconds", "600"]);
    assert_ends(&finished, 1, "holes");
    let report = finished.json();
    let is_it = |(_, mutant): &(&Value, &Value)| {
        mutant["changes"][0]["after"].as_str().unwrap().contains("<= 5")
    };
    let (hole, mutant) = mutants(&report).into_iter().find(is_it).unwrap();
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
fn the_saved_inputs_close_the_holes() {
    if !have(&["gcc"]) {
        return;
    }
    let source = "#include <stdio.h>\nint main(void) {\n    long n;\n    scanf(\"%ld\", &n);\n    puts(n < 5 ? \"a\" : \"b\");\n}\n";
    let problem = finds_the_boundary("digit.c", source);
    let again = harden(problem.path(), &["--json", "--seconds", "600"]);
    assert_eq!((again.code, &again.json()["holes"]), (0, &json!([])));
    // Narrowing the type changes nothing for a digit, so it is counted and not reported.
    assert!(again.json()["counts"]["unproved"].as_u64().unwrap() > 0);
}

#[test]
fn python_is_mutated() {
    if have(&["gcc", "python3"]) {
        finds_the_boundary("digit.py", "print('a' if int(input()) < 5 else 'b')\n");
    }
}

#[test]
fn rust_is_mutated() {
    if have(&["gcc"]) {
        let read =
            "std::io::read_to_string(std::io::stdin()).unwrap().trim().parse::<u8>().unwrap()";
        finds_the_boundary(
            "digit.rs",
            &format!("fn main() {{ println!(\"{{}}\", if {read} < 5 {{ 'a' }} else {{ 'b' }}) }}"),
        );
    }
}

#[test]
fn java_is_mutated() {
    if have(&["gcc", "javac"]) {
        let body = "System.out.println(System.in.read() % '0' < 5 ? 'a' : 'b');";
        finds_the_boundary(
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
    let overflow = sum_but("long long sum", "int sum").replace("%lld", "%d");
    let files = [("overflow.c", &*overflow), ("holes/1.in", "1\n1\n")];
    let holes = "[[group]]\nname = \"secret\"\nfiles = [\"holes/*.in\"]\n";
    let problem = sum_with(&[SHORT_LIMIT, VALIDATOR, SAMPLES, holes], &files);
    let path = problem.path();
    assert_eq!(run(path, path.join("overflow.c"), &[]).code, 0);
    let finished = harden(path, &["--seconds", "100"]);
    assert_ends(&finished, 1, "sum.c:5 passes every test, but gets WA");
    assert_ends(&finished, 1, "    - long long sum = 0;\n    + int sum = 0;\n");
    for input in fs::read_dir(path.join("holes")).unwrap().map(|entry| entry.unwrap().path()) {
        if input.extension().unwrap() == "in" {
            assert_valid(path, &input);
            assert!(fs::read_to_string(input).unwrap().split_whitespace().count() <= 6);
        }
    }
    assert_eq!(run(path, path.join("overflow.c"), &[]).code, 1);
}

#[test]
fn a_solution_that_is_wrong_as_it_stands_takes_the_blame_from_its_mutants() {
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
fn mutants_without_time_are_counted() {
    if have(&["gcc"]) {
        let padding = "sum += 1 - 1;\n".repeat(1000);
        let long = sum_but("printf", &(padding + "printf"));
        let problem = sum_with(&[VALIDATOR, SAMPLES], &[("solutions/accepted/sum.c", &long)]);
        assert_ends(&harden(problem.path(), &["--seconds", "0.1"]), 0, "mutants: raise --seconds");
    }
}

#[test]
fn what_is_missing_is_named() {
    if !have(&["gcc"]) {
        return;
    }
    assert_ends(
        &harden(sum_with(&[SAMPLES], &[]).path(), &[]),
        2,
        "no generator, and no validator",
    );
    let problem =
        sum_with(&[&generated("3 9 {seed}")], &[("a.js", ""), ("a.c", "int main(void) {}")]);
    assert_ends(&harden(problem.path(), &["--solution", "a.js"]), 2, "cannot mutate a.js");
    assert_ends(&harden(problem.path(), &["--solution", "a.c"]), 3, "a.c gets WA on secret/");
    let plain = crate::common::folder(&[("1.in", "1\n"), ("1.ans", "1\n")]);
    assert_ends(&harden(plain.path(), &[]), 2, "no accepted solution to mutate");
}

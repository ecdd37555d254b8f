//! Running mutants from one program decides each as its own build does.

use serde_json::Value;

use crate::common::have;
use crate::harden::{digit_problem, harden};

/// With 238609295 the product overflows for a 9, and the optimiser hides that: the mutant passes.
const CPP: &str = r#"#include <cstdio>
#define TWICE(x) ((x) * 2)
int main() {
    int digit = getchar() % '0', product = digit * 238609294;
    const char *word = "word", *end = word + 3;
    auto bonus = [&] { return TWICE(digit) + (end - word); };
    int sum = 0;
    if (digit < 5) sum += bonus();
    else sum = digit / 2;
    printf("%d %d\n", sum, product > 0);
}
"#;
const RUST: &str = r#"fn main() {
    let digit: usize = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let mut sum = 0;
    for step in digit..10 {
        sum += step;
    }
    println!("{}", match digit { small if small < 5 => sum, _ => sum * 2 });
}
"#;

/// The changed lines of the mutants that pass the tests, how many do not compile, and how many are
/// caught without a build of their own.
fn decisions(name: &str, source: &str) -> (Vec<String>, Value, usize) {
    let finished =
        harden(digit_problem(name, source).path(), &["--json", "--seconds", "600", "-v"]);
    let report = finished.json();
    assert_eq!(report["counts"]["untested"], 0);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let proved = list(&report["holes"]).into_iter().flat_map(|hole| list(&hole["mutants"]));
    let survivors = proved.chain(list(&report["unproved"]));
    let mut survivors = Vec::from_iter(survivors.map(|mutant| mutant["changes"].to_string()));
    survivors.sort();
    let in_schema = finished.stderr.matches("in_schema=true").count();
    (survivors, report["counts"]["not_compiled"].clone(), in_schema)
}

/// `clock` is a line that names a clock, and so gets each mutant a build. Returns the survivors.
#[track_caller]
fn assert_same_decisions(name: &str, source: &str, clock: &str) -> Vec<String> {
    let (survivors, not_compiled, in_schema) = decisions(name, source);
    assert!(in_schema > 0 && not_compiled != 0, "{in_schema} {not_compiled}");
    assert_eq!(decisions(name, &format!("{source}{clock}")), (survivors.clone(), not_compiled, 0));
    survivors
}

#[test]
fn cpp_mutants_are_decided_as_by_their_own_builds() {
    if have(&["gcc", "g++"]) {
        let survivors = assert_same_decisions("digit.cpp", CPP, "struct chrono;\n");
        assert!(survivors.iter().any(|it| it.contains("238609295")), "{survivors:#?}");
    }
}

#[test]
fn rust_mutants_are_decided_as_by_their_own_builds() {
    if have(&["gcc"]) {
        let survivors = assert_same_decisions("digit.rs", RUST, "use std::time::Instant;\n");
        assert!(survivors.iter().any(|it| it.contains("small <= 5")), "{survivors:#?}");
    }
}

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Finished, checkout, finish, folder, have, judge};
use crate::{
    SAMPLES, VALIDATOR, assert_ends, assert_valid, fixture, generated, hunt, sum_but, sum_with,
};

/// The reported failure, and the saved input.
#[track_caller]
fn failure(problem: impl AsRef<OsStr>, source: &Path, flags: &[&str]) -> (Value, String) {
    let place = tempfile::tempdir().unwrap();
    let out = place.path().join("found.in");
    let words = [&[source.to_str().unwrap(), "--json", "--seconds", "300"], flags].concat();
    let finished = hunt("stress", &problem, &out, &words);
    assert_ends(&finished, 1, "failure");
    let report = finished.json();
    if !finished.stderr.contains("no validator") {
        assert_valid(problem, &out);
    }
    (report["failure"].clone(), fs::read_to_string(out).unwrap())
}

/// A short search with a source in the problem's folder, which must save nothing.
#[track_caller]
fn fruitless(problem: &Path, source: &str, flags: &[&str]) -> Finished {
    let out = problem.join("found.in");
    let finished = hunt("stress", problem, &out, &[&[source], flags].concat());
    assert!(!out.exists());
    finished
}

#[test]
fn an_overflow_found_at_200_comes_out_at_3() {
    if !have(&["gcc"]) {
        return;
    }
    let flags = ["--generator", "generator.c 200 1000000000 {seed}"];
    let (failure, input) = failure(fixture("sum"), &fixture("sources/overflow.c"), &flags);
    assert!(failure["origin"].as_str().unwrap().starts_with("`generator.c 200 1000000000 "));
    assert_eq!((&input[..2], &failure["verdict"]), ("3\n", &json!("WA")), "{input}");
    assert_eq!(input.split_whitespace().skip(1).flat_map(str::parse::<i64>).sum::<i64>(), 1 << 31);
    assert_eq!(failure["sanitizer"]["code"], "sum += value;");
}

#[test]
fn a_crash_stays_that_crash_and_gets_its_line() {
    if !have(&["gcc", "g++"]) {
        return;
    }
    let flags = ["--generator", "generator.c 200 100000 {seed}"];
    for (file, line, smallest) in
        [("null_pointer.c", 12, "1\n991\n"), ("past_the_end.cpp", 10, "6\n1 1 1 1 1 1\n")]
    {
        let (failure, input) = failure(fixture("sum"), &fixture("sources").join(file), &flags);
        assert_eq!((&failure["verdict"], &*input), (&json!("RTE"), smallest));
        assert_eq!(
            (&failure["sanitizer"]["file"], &failure["sanitizer"]["line"]),
            (&json!(file), &json!(line))
        );
    }
}

#[test]
fn missing_sanitizers_lose_only_the_line() {
    if !have(&["gcc"]) {
        return;
    }
    // The flag hides a part of AddressSanitizer from the linker, and is harmless without it.
    let place = folder(&[("languages.toml", "[c]\nflags = [\"-Wl,--wrap=__asan_init\"]")]);
    let out = place.path().join("found.in");
    let mut command = judge();
    command.env("JUDGE_LANGUAGES", place.path().join("languages.toml")).arg("stress");
    command.args([fixture("sum"), fixture("sources/null_pointer.c")]).arg("--out").arg(&out);
    command.args(["--generator", "generator.c 1 100000 {seed}", "--seed", "1", "--seconds", "300"]);
    assert_ends(&finish(&mut command), 1, "install the compiler's libasan");
    assert_eq!(fs::read_to_string(out).unwrap(), "1\n991\n");
}

#[test]
fn a_checker_decides() {
    let source = checkout("problems/splay-the-spire/solutions/wrong_answer/haymaker_is_free.rs");
    let (failure, input) = failure("splay-the-spire", &source, &["--group", "extremes"]);
    assert_eq!((&failure["verdict"], &*input), (&json!("WA"), "1 1 1\n1\nHaymaker\n"));
}

#[test]
fn an_interactor_decides() {
    let source = checkout("problems/rotating-coins/solutions/wrong_answer/textbook.rs");
    let (failure, input) = failure("rotating-coins", &source, &["--group", "seeded"]);
    assert!(input.starts_with("seeded 1\n") && input.ends_with(" 0 0 0 0 0 0 0 0 0\n"), "{input}");
    assert_eq!(failure["transcript"]["lines"][0]["from"], "solution", "{failure}");
}

#[test]
fn an_endless_loop_is_found() {
    if !have(&["gcc"]) {
        return;
    }
    let source = sum_but("sum += value;", "sum += value; for (volatile int v = value; v == 2;);");
    let problem = sum_with(&["[limits]\ntime = 0.1\n", VALIDATOR, SAMPLES], &[("loop.c", &source)]);
    let (failure, input) = failure(problem.path(), &problem.path().join("loop.c"), &[]);
    assert_eq!((&failure["verdict"], &*input), (&json!("TLE"), "1\n2\n"));
}

#[test]
fn a_right_source_passes() {
    if have(&["gcc"]) {
        let problem = sum_with(&[VALIDATOR, SAMPLES, &generated("5 9 {seed}")], &[]);
        let finished = fruitless(problem.path(), "solutions/accepted/sum.c", &["--seconds", "1"]);
        assert_ends(&finished, 0, "nothing found");
    }
}

#[test]
fn without_a_validator_only_arguments_shrink() {
    if have(&["gcc"]) {
        let problem = sum_with(&[&generated("200 1000000000 {seed}")], &[]);
        let flags = ["--generator", "generator.c 200 1000000000 {seed}"];
        let (_, input) = failure(problem.path(), &fixture("sources/overflow.c"), &flags);
        let numbers: Vec<i64> = input.split_whitespace().flat_map(str::parse).collect();
        assert!(numbers[0] < 10 && numbers.len() as i64 == numbers[0] + 1, "{input}");
    }
}

#[test]
fn a_plain_folder_needs_a_generator_and_a_reference() {
    if !have(&["gcc"]) {
        return;
    }
    let problem = folder(&[("1.in", "1\n5\n"), ("1.ans", "5\n")]);
    let [source, generator, reference] =
        ["sources/overflow.c", "sum/generator.c", "sum/solutions/accepted/sum.c"]
            .map(|path| fixture(path).to_str().unwrap().to_owned());
    assert_ends(&fruitless(problem.path(), &source, &[]), 2, "no reference solution");
    assert_ends(
        &fruitless(problem.path(), &source, &["--reference", &reference]),
        2,
        "no generator",
    );
    let command = format!("'{generator}' 9 1000000000 {{seed}}");
    let flags = ["--reference", &reference, "--generator", &command];
    assert_eq!(failure(problem.path(), source.as_ref(), &flags).0["verdict"], "WA");
}

#[test]
fn a_failing_jury_is_not_blamed_on_the_source() {
    if !have(&["gcc"]) {
        return;
    }
    let crashing = sum_but("printf", "return 1; printf");
    let problem = sum_with(&[VALIDATOR, SAMPLES], &[("crashing.c", &crashing)]);
    let search = |flags: &[&str]| {
        fruitless(problem.path(), "crashing.c", &[flags, &["--seconds", "0.5"]].concat())
    };
    let finished = search(&["--generator", "generator.c 5 9 {seed}", "--reference", "crashing.c"]);
    assert_ends(&finished, 3, "the reference solution crashing.c ended with exit code 1");
    assert_ends(&search(&["--generator", "generator.c"]), 3, "the generator generator.c ended");
}

#[test]
fn bad_usage_is_refused_before_the_search() {
    if !have(&["gcc"]) {
        return;
    }
    let problem = sum_with(&[VALIDATOR, SAMPLES], &[("broken.c", "int main( {")]);
    let path = problem.path();
    assert_ends(&fruitless(path, "broken.c", &[]), 2, "broken.c does not compile");
    assert_ends(&fruitless(path, "broken.c", &["--group", "big"]), 2, "the groups are sample");
    assert_ends(&fruitless(path, "broken.c", &["--generator", "'a"]), 2, "is no command");
    assert_ends(&fruitless(path, "broken.c", &["--seconds", "nan"]), 2, "give a number");
    assert_ends(
        &hunt("stress", path, &path.join("broken.c"), &["broken.c"]),
        2,
        "which is a program",
    );
    assert_ends(
        &hunt("stress", path, &path.join("samples"), &["broken.c"]),
        2,
        "which is a folder",
    );
    assert_eq!(fs::read_to_string(path.join("broken.c")).unwrap(), "int main( {");
}

#[test]
fn a_kattis_package_needs_no_generator() {
    if !have(&["gcc"]) {
        return;
    }
    let read = |path| fs::read_to_string(fixture(path)).unwrap();
    let package = folder(&[
        ("problem.yaml", "name: Sum\n"),
        ("data/sample/1.in", "1\n5\n"),
        ("data/sample/1.ans", "5\n"),
        ("data/secret/inner/1.in", "4\n1 2 3 4\n"),
        ("data/secret/inner/1.ans", "10\n"),
        ("input_validators/validator.c", &read("sum/validator.c")),
        ("submissions/accepted/sum.c", &read("sum/solutions/accepted/sum.c")),
    ]);
    let (failure, input) = failure(package.path(), &fixture("sources/overflow.c"), &[]);
    assert_eq!((&input[..2], &failure["verdict"]), ("3\n", &json!("WA")), "{input}");
}

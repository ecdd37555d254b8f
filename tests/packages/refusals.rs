//! Packages that are unsupported, broken, or reach beyond themselves.

use std::io::Write;
use std::path::Path;

use crate::common;
use crate::package::{ECHO, NEW, Package, refusal, says};

pub fn write_zip(path: &Path, files: &[(&str, &str)]) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    for (name, content) in files {
        let options = zip::write::SimpleFileOptions::default();
        if let Some(target) = content.strip_prefix("-> ") {
            zip.add_symlink(*name, target, options).unwrap();
        } else {
            zip.start_file(*name, options).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap();
}

#[test]
fn unsupported_features_and_bad_values_are_named() {
    let scoring = &format!("{NEW}type: scoring");
    let group = "data/secret/test_group.yaml";
    for (problem_yaml, file, content, words) in [
        ("type: submit-answer", "x", "", "type: judge does not support `submit-answer`"),
        ("type: scoring\ngrading: {objective: min}", "x", "", "where less is better"),
        ("problem_format_version: 2031-01", "x", "", "the version `2031-01`"),
        (NEW, "static_validator/a.py", "", "static validators"),
        ("", "domjudge-problem.ini", "special_compare = float", "live on a DOMjudge server"),
        ("validation: custom", "x", "", "needs an output validator"),
        ("validation: custom", "output_validators/v.hs", "", "v.hs cannot be run"),
        ("validator_flags: sloppy", "x", "", "problem.yaml: validator_flags: "),
        ("limits: {memory: lots}", "x", "", "limits.memory: `lots` will not do"),
        ("name: [", "x", "", "problem.yaml: "),
        ("", ".timelimit", "-1", ".timelimit"),
        ("", "data/secret/2.in", "", "2.in has no answer"),
        ("type: scoring", group, "grading: custom", "needs one grader"),
        (scoring, group, "require_pass: later", "require_pass: there is no such group"),
        (scoring, "data/secret/g/test_group.yaml", "max_score: 5", "both groups and tests"),
    ] {
        let package = Package::kattis(problem_yaml).cases("secret", "AC").cases("secret/g", "AC");
        says(package.with(file, content).refusal(), words);
    }
}

#[test]
fn unknown_keys_and_stray_links_only_warn() {
    let package = Package::kattis("limits: {memroy: 1}").cases("secret", "AC");
    let package =
        package.link("data/secret/loop", "..").link("data/secret/notes.txt", "/nonexistent");
    let warnings = package.findings("validate", "package").join("\n");
    for words in [
        "did you mean `memory`?",
        "loop is a link that goes in a circle",
        "notes.txt is a link to nothing",
    ] {
        says(&warnings, words);
    }
}

#[test]
fn links_cannot_leave_the_package() {
    for name in [
        "data/secret/2.in",
        "data/secret/2.ans",
        "data/secret/testdata.yaml",
        "domjudge-problem.ini",
        "include",
        "output_validator/run",
    ] {
        let package = Package::kattis("").cases("secret", "AC");
        let private = package.outside("private", "a\n");
        says(package.link(name, private).refusal(), &format!("{name} leads out of the package"));
    }
}

#[test]
fn a_header_that_lies_outside_is_not_compiled_in() {
    needs!("gcc");
    let package = Package::kattis("validation: custom").cases("secret", "AC");
    let header = package.outside("private.h", "#define CODE 42\n");
    let source = "#include \"code.h\"\nint main(void) { return CODE; }";
    let package =
        package.with("output_validators/v/v.c", source).link("output_validators/v/code.h", header);
    says(&package.echo(&[])["message"], "does not compile");
}

#[test]
fn a_packages_scripts_are_confined() {
    needs!("gcc");
    let package = Package::kattis(NEW).cases("secret", "AC");
    let private = package.outside("private", "kept");
    let script = format!("echo changed > {0}; grep -q . {0} && exit 43; ", private.display());
    let package = package
        .with("output_validator/build", format!("{script}exit 0"))
        .with("output_validator/run", script + "exit 42");
    assert_eq!(package.echo(&[])["verdict"], "AC");
    assert_eq!(std::fs::read_to_string(private).unwrap(), "kept");
}

#[test]
fn yaml_bombs_are_refused() {
    let level = |it: u32| format!("l{it}: &l{it} [{}]\n", format!("*l{}, ", it - 1).repeat(9));
    let laughs = String::from("l0: &l0 [a]\n") + &(1..12).map(level).collect::<String>();
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(5000));
    for bomb in [laughs, wide, format!("a: {}", "[".repeat(100_000))] {
        says(Package::kattis(&bomb).cases("secret", "AC").refusal(), "problem.yaml");
    }
}

#[test]
fn constants_cannot_blow_a_file_up() {
    let package =
        Package::kattis(&format!("constants: {{a: {}}}", "x".repeat(1000))).cases("secret", "AC");
    says(package.with("data/testdata.yaml", "#{{a}}\n".repeat(1000)).refusal(), "the constant `a`");
}

#[test]
fn an_archive_cannot_reach_outside_and_its_errors_name_it() {
    let package = Package::empty();
    let (path, echo) = (package.outside("p.zip", ""), package.outside("echo.c", ECHO));
    for (entry, words) in [
        (("../escaped", ""), "escaped"),
        (("data/secret/1.in", "-> ../../../private"), "leads out of the package"),
        (("data/secret/1.in", ""), "p.zip/data/secret/1.in has no answer"),
    ] {
        write_zip(&path, &[("problem.yaml", ""), entry]);
        says(refusal(&common::run(&path, &echo, &[])), words);
    }
}

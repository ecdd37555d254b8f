//! Resident memory: what counts, and what must not.

use std::fs::File;

use crate::support::{Graded, Problem, TINY_KIB, native};

const TOUCH: &str = "memory/touch.c";
const JAVA: &str = "memory/Main.java";
const NODE: &str = "memory/heap.js";
const GO: &str = "memory/heap.go";

fn within(mebibytes: u32, input: &str) -> Problem {
    Problem::new().limit("memory", mebibytes).test(input, "done")
}

#[test]
fn too_much_heap_is_mle() {
    needs!("gcc");
    within(64, "heap 256").grade(TOUCH).is("MLE");
}

#[test]
fn a_brief_peak_just_over_the_limit_is_mle() {
    needs!("gcc");
    within(8, "heap 10").grade(TOUCH).is("MLE");
}

#[test]
fn too_much_of_a_global_array_is_mle() {
    needs!("gcc");
    within(64, "global 256").grade(TOUCH).is("MLE");
}

#[test]
fn too_much_stack_is_mle_with_a_hint() {
    needs!("gcc");
    let graded = within(64, "stack 256").grade(TOUCH);
    let hint = graded.is("MLE").tests()[0]["hint"].as_str();
    assert!(hint.is_some_and(|hint| hint.contains("stack")), "{graded}");
}

#[test]
fn too_large_a_python_list_is_mle() {
    needs!("python3");
    within(64, "hold 8").grade("memory/hold_list.py").is("AC");
    within(64, "hold 256").grade("memory/hold_list.py").is("MLE");
}

#[test]
fn too_large_a_java_array_is_mle() {
    needs!("javac", "java");
    within(256, "hold 512").grade(JAVA).is("MLE");
}

#[test]
fn too_large_a_javascript_heap_is_mle() {
    needs!("node");
    within(128, "hold 512").grade(NODE).is("MLE");
}

#[test]
fn too_large_a_go_heap_is_mle() {
    needs!("go");
    within(64, "hold 256").grade(GO).is("MLE");
}

#[test]
fn the_reported_memory_is_what_this_test_touched() {
    needs!("gcc");
    let graded = within(64, "heap 48").test("heap 0", "done").grade_serially(TOUCH);
    assert!(
        (47.0..60.0).contains(&(graded.is("AC").measurement("memory_kib") / 1024.0)),
        "{graded}"
    );
    assert!(graded.tests()[1]["memory_kib"].as_f64().unwrap() < TINY_KIB, "{graded}");
}

/// Four children share the memory, so none alone is near the limit.
fn memory_of_children_counts(children: &str) {
    needs!("gcc");
    let problem = within(256, &format!("{children} 96")).limit("processes", 8);
    let graded = problem.grade(TOUCH);
    assert!(graded.is("AC").measurement("memory_kib") >= 90.0 * 1024.0, "{graded}");
    problem.limit("memory", 64).grade(TOUCH).is("MLE");
}

#[test]
fn memory_of_children_never_waited_for_counts() {
    memory_of_children_counts("children");
}

#[test]
fn memory_of_children_counts_with_sigchld_ignored() {
    memory_of_children_counts("ignored-children");
}

fn crowd(mebibytes: u32, input: &str) -> Graded {
    within(mebibytes, input).limit("processes", 16).grade("memory/crowd.c")
}

#[test]
fn a_brief_joint_peak_of_busy_children_is_mle() {
    needs!("gcc");
    crowd(128, "own 60").is("MLE");
}

#[test]
fn children_that_copy_their_parents_pages_are_mle() {
    needs!("gcc");
    crowd(128, "copied 60").is("MLE");
}

#[test]
fn memory_that_children_share_borrow_or_take_in_turn_counts_once() {
    needs!("gcc");
    for input in ["shared 100", "borrowed 100", "in-turn 50"] {
        let graded = crowd(128, input);
        assert!(graded.is("AC").measurement("memory_kib") < 110.0 * 1024.0, "{graded}");
    }
}

pub fn is_denied_or_counted(method: &str) {
    needs!("gcc");
    let problem = Problem::new().limit("memory", 32).test(method, "denied");
    let graded = problem.grade("memory/hide.c");
    assert!(["AC", "MLE"].contains(&graded.verdict()), "{graded}");
    assert_eq!(native::run("memory/hide.c", &problem.path("tests/001.in")), "allowed");
}

#[test]
fn a_memfd_hides_nothing() {
    is_denied_or_counted("memfd");
}

#[test]
fn system_v_shared_memory_hides_nothing() {
    is_denied_or_counted("system-v");
}

#[test]
fn posix_shared_memory_hides_nothing() {
    is_denied_or_counted("posix");
}

#[test]
fn a_shared_mapping_hides_nothing() {
    is_denied_or_counted("shared-mapping");
}

#[test]
fn scratch_files_hide_nothing() {
    is_denied_or_counted("files");
}

#[test]
fn unlinked_scratch_files_hide_nothing() {
    is_denied_or_counted("unlinked-files");
}

#[test]
fn a_huge_global_array_barely_touched_is_ac() {
    needs!("gcc");
    within(64, "global 1").grade(TOUCH).is("AC");
}

#[test]
fn a_huge_allocation_barely_touched_is_ac() {
    needs!("gcc");
    within(64, "heap 1").grade(TOUCH).is("AC");
}

#[test]
fn the_stack_may_use_most_of_the_limit() {
    needs!("gcc");
    within(64, "stack 52").grade(TOUCH).is("AC");
}

fn recurses_a_million_deep(source: &str) {
    within(512, "recurse 1000000").grade(source).is("AC");
}

#[test]
fn cpp_recurses_a_million_deep() {
    needs!("g++");
    recurses_a_million_deep("memory/recurse.cpp");
}

#[test]
fn rust_recurses_a_million_deep() {
    recurses_a_million_deep("memory/recurse.rs");
}

#[test]
fn java_recurses_a_million_deep() {
    needs!("javac", "java");
    recurses_a_million_deep(JAVA);
}

#[test]
fn javascript_recurses_a_million_deep() {
    needs!("node");
    recurses_a_million_deep(NODE);
}

#[test]
fn a_brief_program_is_reported_with_its_own_peak_however_it_ends() {
    needs!("gcc");
    let inputs = [("heap", 4), ("heap", 0), ("heap", 1), ("crash", 0), ("crash", 2), ("exec", 2)];
    let problem = inputs.iter().fold(Problem::new(), |problem, (place, mebibytes)| {
        problem.test(format!("{place} {mebibytes}"), "done")
    });
    let graded = Graded::by(problem.command(TOUCH).args(["--all", "-j", "1"]));
    assert_eq!(graded.tests().len(), inputs.len(), "{graded}");
    for (test, (place, mebibytes)) in graded.tests().iter().zip(inputs) {
        assert_eq!(test["verdict"], if place == "crash" { "RTE" } else { "AC" }, "{graded}");
        let rest = test["memory_kib"].as_f64().unwrap() - f64::from(mebibytes) * 1024.0;
        assert!((1.0..TINY_KIB).contains(&rest), "{place} {mebibytes}: {graded}");
    }
}

#[test]
fn a_tiny_program_passes_under_a_tiny_limit() {
    needs!("gcc");
    within(2, "heap 0").grade(TOUCH).is("AC");
}

#[test]
fn a_large_judge_does_not_inflate_a_tiny_program() {
    needs!("gcc");
    let folder = tempfile::tempdir().unwrap();
    let ballast = folder.path().join("ballast.so");
    native::compile("memory/ballast.c", &["-shared", "-fPIC"], &ballast);
    let problem = within(1024, "heap 0");
    let graded = Graded::by(problem.command(TOUCH).env("LD_PRELOAD", &ballast));
    assert!(graded.finished.stderr.contains("ballast loaded"), "{graded}");
    assert!((1.0..TINY_KIB).contains(&graded.is("AC").measurement("memory_kib")), "{graded}");
}

#[test]
fn a_streamed_input_is_not_the_programs_memory() {
    needs!("gcc");
    let problem = Problem::new().limit("memory", 64).test("", "200000000");
    File::create(problem.path("tests/001.in")).unwrap().set_len(200_000_000).unwrap();
    let graded = problem.grade("memory/count_bytes.c");
    assert!(graded.is("AC").measurement("memory_kib") < TINY_KIB, "{graded}");
}

/// Makes twice the limit in garbage, so the runtime must know to collect it.
fn passes_under_256_mib(source: &str) {
    within(256, "churn 512").grade(source).is("AC");
}

#[test]
fn java_passes_under_256_mib() {
    needs!("javac", "java");
    passes_under_256_mib(JAVA);
}

#[test]
fn go_passes_under_256_mib() {
    needs!("go");
    passes_under_256_mib(GO);
}

#[test]
fn node_passes_under_256_mib() {
    needs!("node");
    passes_under_256_mib(NODE);
}

//! Nothing that one run leaves reaches the next.

use crate::common::processes::Marker;
use crate::support::{Problem, native};

const LEFTOVERS: &str = "confinement/leftovers.c";

fn is_not_found_by_the_next_run(kind: &str) {
    needs!("gcc");
    let marker = Marker::new();
    let (leave, find) = (format!("leave {kind} {}", marker.0), format!("find {kind} {}", marker.0));
    let problem = Problem::new().limit("processes", 4).test(leave, "done").test(find, "nothing");
    problem.grade_serially(LEFTOVERS).is("AC");
    assert!(marker.processes().is_empty(), "{:?}", marker.processes());

    let scratch = tempfile::tempdir().unwrap();
    let unconfined =
        |test| native::output_in(scratch.path(), native::command(LEFTOVERS), &problem.path(test));
    assert_eq!([unconfined("tests/001.in"), unconfined("tests/002.in")], ["done", "found"]);
    // A lingering process would keep writing while its folder is removed.
    drop(marker);
}

#[test]
fn a_file_in_the_working_folder() {
    is_not_found_by_the_next_run("file");
}

#[test]
fn a_file_in_the_home_folder() {
    is_not_found_by_the_next_run("HOME");
}

#[test]
fn a_file_in_the_temporary_folder() {
    is_not_found_by_the_next_run("TMPDIR");
}

#[test]
fn system_v_shared_memory() {
    is_not_found_by_the_next_run("system-v");
}

#[test]
fn posix_shared_memory() {
    is_not_found_by_the_next_run("posix");
}

#[test]
fn a_key() {
    is_not_found_by_the_next_run("key");
}

#[test]
fn a_lock() {
    is_not_found_by_the_next_run("lock");
}

#[test]
fn a_process() {
    is_not_found_by_the_next_run("process");
}

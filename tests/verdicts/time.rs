//! CPU time, wall time, and the caps on processes and threads.

use crate::common::processes::Marker;
use crate::support::{Graded, Problem, native};

const CLOCK: &str = "time/clock.c";
const SPAWN: &str = "time/spawn.c";

#[test]
fn working_past_the_limit_is_tle_and_is_not_run_again() {
    needs!("gcc");
    let graded =
        Problem::new().limit("time", 0.2).limit("wall", 60).test("work 30000", "done").grade(CLOCK);
    graded.is("TLE");
    assert!((200.0..30_000.0).contains(&graded.measurement("cpu_ms")), "{graded}");
    assert!(!graded.message().contains("idle"), "{graded}");
    assert_ne!(graded.tests()[0]["runs"], 2, "{graded}");
}

fn is_idle(problem: Problem, wall_ms: f64) {
    needs!("gcc");
    let graded = problem.grade(CLOCK);
    graded.is("TLE").says("idle");
    let numbers =
        graded.message().split(' ').filter(|word| word.contains(|c: char| c.is_ascii_digit()));
    assert!(numbers.count() >= 2, "the message should give both times\n{graded}");
    assert!(
        graded.measurement("wall_ms") >= wall_ms && graded.measurement("cpu_ms") < wall_ms,
        "{graded}"
    );
}

#[test]
fn sleeping_is_idle_tle_after_twice_the_limit_and_a_second() {
    is_idle(Problem::new().limit("time", 0.25).test("sleep", "done"), 1500.0);
}

#[test]
fn blocking_on_a_read_is_idle_tle() {
    is_idle(Problem::new().limit("time", 0.5).limit("wall", 0.5).test("block", "done"), 500.0);
}

/// Four workers spend 150 ms each, so none alone is near the limit.
fn shared_work_counts(workers: &str, processes: u32) {
    needs!("gcc");
    let problem = Problem::new()
        .limit("processes", processes)
        .limit("wall", 60)
        .test(format!("{workers} 150"), "done");
    let graded = problem.grade(CLOCK);
    assert!(graded.is("AC").measurement("cpu_ms") >= 450.0, "{graded}");
    problem.limit("time", 0.3).grade(CLOCK).is("TLE");
}

#[test]
fn time_of_threads_counts() {
    shared_work_counts("threads", 1);
}

#[test]
fn time_of_children_never_waited_for_counts() {
    shared_work_counts("children", 8);
}

#[test]
fn time_of_children_counts_with_sigchld_ignored() {
    shared_work_counts("ignored-children", 8);
}

fn needs_a_process_allowance(call: &str) {
    needs!("gcc");
    Problem::new().test(call, "refused").grade(SPAWN).is("AC");
    Problem::new().limit("processes", 2).test(call, "started").grade(SPAWN).is("AC");
}

#[test]
fn fork_fails_by_default() {
    needs_a_process_allowance("fork");
}

#[test]
fn vfork_fails_by_default() {
    needs_a_process_allowance("vfork");
}

#[test]
fn posix_spawn_fails_by_default() {
    needs_a_process_allowance("posix-spawn");
}

#[test]
fn a_crash_after_a_refused_fork_names_the_limit() {
    needs!("gcc");
    Problem::new().test("fork-or-fail", "").grade(SPAWN).is("RTE").says("limits.processes");
}

#[test]
fn a_wrong_answer_after_a_refused_fork_names_the_limit() {
    needs!("gcc");
    Problem::new().test("fork", "started").grade(SPAWN).is("WA").says("limits.processes");
}

#[test]
fn a_refused_fork_is_not_blamed_in_the_next_test() {
    needs!("gcc");
    let graded = Problem::new()
        .test("fork", "refused")
        .test("thread", "something else")
        .grade_serially(SPAWN);
    assert!(!graded.is("WA").message().contains("limits.processes"), "{graded}");
}

#[test]
fn a_detached_child_holding_stdout_is_killed_and_not_waited_for() {
    needs!("gcc");
    let marker = Marker::new();
    let problem = Problem::new().limit("processes", 4).test(format!("leave {}", marker.0), "done");
    // The child outsleeps the wall limit, so waiting for it would be TLE.
    problem.grade("time/detach.c").is("AC");
    assert!(marker.processes().is_empty(), "{:?}", marker.processes());

    assert_eq!(native::run("time/detach.c", &problem.path("tests/001.in")), "done");
    assert!(!marker.processes().is_empty());
}

#[test]
fn endless_processes_are_refused_past_the_cap_and_the_next_run_is_unharmed() {
    needs!("gcc");
    let problem = Problem::new().limit("processes", 16).test("many-processes 16", "refused");
    problem
        .test("fork", "started")
        .test("many-processes 16", "refused")
        .grade_serially(SPAWN)
        .is("AC");
}

#[test]
fn endless_threads_are_refused_past_the_cap_and_the_next_run_is_unharmed() {
    needs!("gcc");
    let problem = Problem::new().test("many-threads 512", "refused");
    problem
        .test("thread", "started")
        .test("many-threads 512", "refused")
        .grade_serially(SPAWN)
        .is("AC");
}

#[test]
fn killing_itself_with_sigkill_is_rte() {
    needs!("gcc");
    Problem::new().test("sigkill", "done").grade(CLOCK).is("RTE").says("SIGKILL");
}

#[test]
fn killing_itself_with_sigxcpu_is_rte() {
    needs!("gcc");
    Problem::new().test("sigxcpu", "done").grade(CLOCK).is("RTE").says("SIGXCPU");
}

/// A first test of 850 ms against a limit of 800, beside a second job.
fn just_over_the_limit(input: &str, flags: &[&str]) -> Graded {
    let problem = Problem::new()
        .limit("time", 0.8)
        .limit("wall", 60)
        .test(input, "done")
        .test("work 100", "done");
    let graded = Graded::by(problem.command(CLOCK).args(["--all", "-j", "2"]).args(flags));
    assert_eq!(graded.tests()[0]["runs"], 2, "{graded}");
    assert_ne!(graded.tests()[1]["runs"], 2, "{graded}");
    graded
}

#[test]
fn finishing_just_over_the_limit_twice_is_tle() {
    needs!("gcc");
    just_over_the_limit("work 850", &[]).is("TLE");
}

#[test]
fn the_second_result_stands_after_finishing_just_over_the_limit() {
    needs!("gcc");
    // Only an unconfined program can remember that it has run before.
    let folder = tempfile::tempdir().unwrap();
    let input = format!("work-once 850 {}", folder.path().join("ran").display());
    just_over_the_limit(&input, &["--sandbox", "none"]).is("AC");
}

#[test]
fn a_run_is_pinned_to_one_core() {
    needs!("gcc");
    let problem = Problem::new().test("", "1").test("", "1");
    // With nothing to compile the second time, the solution gets the helper that probed the tier.
    for _ in 0..2 {
        problem.grade("time/cores.c").is("AC");
    }
}

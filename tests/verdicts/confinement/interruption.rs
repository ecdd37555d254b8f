//! A judge that is stopped leaves no process, and a cache that still works.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Signal, kill_process, kill_process_group};

use crate::common::processes::{Marker, Process, descendants, eventually, pid};
use crate::compiling::greeting;
use crate::support::{Graded, Problem, launched_by, native};

enum Stop {
    /// A terminal signals the whole foreground group.
    CtrlC,
    Sigkill,
}

/// Starts a judge, and stops it once its descendants look `ready`.
fn interrupt(
    stop: Stop,
    problem: &Problem,
    source: &str,
    cache: &Path,
    ready: impl Fn(&[Process]) -> bool,
) {
    // What a killed judge cannot remove is removed with this folder.
    let temporary = tempfile::tempdir().unwrap();
    let mut launcher = native::command("confinement/launcher.c");
    launcher.arg("clean").process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    let mut command = launched_by(launcher, &problem.command(source));
    let mut judge =
        command.env("JUDGE_CACHE", cache).env("TMPDIR", temporary.path()).spawn().unwrap();

    let mut processes = Vec::new();
    eventually(|| {
        processes = descendants(judge.id());
        ready(&processes) || judge.try_wait().unwrap().is_some()
    });
    assert_eq!(judge.try_wait().unwrap(), None, "the judge ended before it could be stopped");
    match stop {
        Stop::CtrlC => kill_process_group(pid(judge.id()), Signal::INT).unwrap(),
        Stop::Sigkill => kill_process(pid(judge.id()), Signal::KILL).unwrap(),
    }
    let stopped = eventually(|| judge.try_wait().unwrap().is_some());
    judge.kill().unwrap();
    assert!(!judge.wait().unwrap().success() && stopped, "the judge carried on");
    assert!(ready(&processes), "never ready: {processes:?}");
    eventually(|| !processes.iter().any(Process::is_alive));
    processes.retain(Process::is_alive);
    assert!(processes.is_empty(), "left behind: {processes:?}");
}

fn during_a_test(stop: Stop) {
    needs!("gcc");
    let (marker, cache, source) = (Marker::new(), tempfile::tempdir().unwrap(), "time/detach.c");
    let problem_for = |word| {
        Problem::new()
            .limit("processes", 4)
            .limit("wall", 300)
            .test(format!("{word} {}", marker.0), "done")
    };
    let has_forked = |processes: &[Process]| {
        processes.iter().filter(|process| process.name == marker.0).count() >= 2
    };
    interrupt(stop, &problem_for("stay"), source, cache.path(), has_forked);
    assert!(eventually(|| marker.processes().is_empty()), "{:?}", marker.processes());
    Graded::by(problem_for("leave").command(source).env("JUDGE_CACHE", cache.path())).is("AC");
}

fn during_a_build(stop: Stop) {
    needs!("gcc");
    let (problem, cache, source) =
        (greeting(), tempfile::tempdir().unwrap(), "compiling/slow_build.c");
    interrupt(stop, &problem, source, cache.path(), |processes| {
        processes.iter().any(|process| process.name == "cc1")
    });
    Graded::by(problem.command(source).env("JUDGE_CACHE", cache.path())).is("AC");
}

#[test]
fn ctrl_c_during_a_test() {
    during_a_test(Stop::CtrlC);
}

#[test]
fn sigkill_during_a_test() {
    during_a_test(Stop::Sigkill);
}

#[test]
fn ctrl_c_during_a_build() {
    during_a_build(Stop::CtrlC);
}

#[test]
fn sigkill_during_a_build() {
    during_a_build(Stop::Sigkill);
}

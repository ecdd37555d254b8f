//! What the sandbox's helper process tells the user: its steps under `-vv`, and why it ended.

use std::fs;
use std::process::Stdio;

use rustix::process::{Signal, kill_process};

use crate::common::processes::{descendants, eventually, pid};
use crate::interactive::{PLAYER, interactive};
use crate::output::ECHO;
use crate::support::{Graded, Problem};

#[test]
fn each_set_up_step_is_logged_in_order_with_vv() {
    needs!("gcc");
    // More output than a pipe holds, so the run ends only if the judge reads it while logging.
    let text = "1\n".repeat(100_000);
    let graded = Graded::by(Problem::new().test(&text, &text).command(ECHO).arg("-vv"));
    let tier_steps: &[&str] = match graded.is("AC").finished.json()["sandbox"].as_str().unwrap() {
        "namespaces" => &["create mount, PID", "bind-mount /usr/bin", "mount a tmpfs at /scratch"],
        _ => &["with Landlock version", "make a scratch folder", "allow reading /usr/bin"],
    };
    let run_steps = [
        "install a seccomp filter",
        "child: set RLIMIT_NOFILE to 128",
        "child: drop all capabilities",
        "child: exec /",
        "run finished",
    ];
    let log = &graded.finished.stderr;
    let mut lines = log.lines();
    for step in tier_steps.iter().chain(&run_steps) {
        assert!(lines.any(|line| line.contains(step)), "{step:?} is missing or early in\n{log}");
    }
}

#[test]
fn steps_are_not_logged_with_one_v() {
    needs!("gcc");
    let graded = Graded::by(Problem::new().test("", "").command(ECHO).arg("-v"));
    let log = &graded.is("AC").finished.stderr;
    assert!(log.contains("sandbox ready") && !log.contains("child: "), "{log}");
}

#[test]
fn logging_steps_changes_no_interactive_verdict() {
    needs!("gcc");
    for (input, verdict) in [("plain ask+right", "AC"), ("plain wrong+crash", "WA")] {
        Graded::by(interactive().input(input).command(PLAYER).arg("-vv")).is(verdict);
    }
}

#[test]
fn the_status_and_stderr_of_a_helper_that_dies_reach_the_error_and_the_log() {
    needs!("gcc");
    // The helper is killed before it can remove its scratch folder.
    let temporary = tempfile::tempdir().unwrap();
    let problem = Problem::new().test("sleep", "done");
    let mut command = problem.command("time/clock.c");
    command.arg("-v").env("TMPDIR", temporary.path());
    let judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    let mut program = None;
    eventually(|| {
        program = descendants(judge.id()).into_iter().find(|process| process.name == "main");
        program.is_some()
    });
    let program = program.expect("the program never started");
    fs::write(format!("/proc/{}/fd/2", program.parent), "last words\n").unwrap();
    kill_process(pid(program.parent), Signal::KILL).unwrap();

    let output = judge.wait_with_output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(3), "{printed}");
    let (log, error): (Vec<_>, Vec<_>) = printed.lines().partition(|line| line.contains(" INFO "));
    for text in [log.join("\n"), error.join("\n")] {
        assert!(text.contains("ended with signal: 9") && text.contains("last words"), "{printed}");
    }
    assert!(eventually(|| !program.is_alive()));
}

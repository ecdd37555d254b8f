//! An idle core takes tests of a judging that is under way, and gives way to a new submission.

use std::fs;

use rustix::process::{Signal, kill_process};
use tempfile::TempDir;

use super::cluster::{Nats, Worker, all_judged, can_run};
use crate::common::processes::{Marker, pid};
use crate::common::{have, skip};
use crate::server::{RIGHT, Server, contest, eventually, serve, write};
use crate::test_files::file;

/// The first number of each test's input.
const TESTS: [u32; 3] = [1, 20, 735190];

/// A solution that waits for a signal on each test. Its process is named after the test.
struct Gated([Marker; 3]);

impl Gated {
    fn new() -> Self {
        Self(TESTS.map(|_| Marker::new()))
    }

    /// SIGUSR1 makes it print the answer, and SIGUSR2 the input's first number.
    fn source(&self) -> String {
        let ([first, second, _], [one, two, three]) = (TESTS, self.0.each_ref().map(|it| &it.0));
        format!(
            r#"#include <signal.h>
            #include <stdio.h>
            #include <sys/prctl.h>
            int main(void) {{
                int a, b, signal;
                sigset_t all;
                scanf("%d %d", &a, &b);
                sigfillset(&all);
                sigprocmask(SIG_BLOCK, &all, 0);
                prctl(PR_SET_NAME, a == {first} ? "{one}" : a == {second} ? "{two}" : "{three}");
                sigwait(&all, &signal);
                printf("%d\n", signal == SIGUSR1 ? a + b : a);
            }}"#
        )
    }

    fn running(&self) -> [bool; 3] {
        self.0.each_ref().map(|it| !it.processes().is_empty())
    }

    fn wait_for_two_runs(&self) {
        eventually("two runs at once", || (self.running() == [true, true, false]).then_some(()));
    }

    /// Ends one test, and waits until just these are running.
    #[track_caller]
    fn finish(&self, test: usize, signal: Signal, running: [bool; 3]) {
        eventually(&format!("the runs {running:?}"), || {
            for process in self.0[test].processes() {
                // It may have ended meanwhile.
                _ = kill_process(pid(process.id), signal);
            }
            (self.running() == running).then_some(())
        });
    }
}

fn has_two_cores() -> bool {
    std::thread::available_parallelism().unwrap().get() >= 2 || skip("there is one core")
}

fn patient_contest() -> TempDir {
    let folder = contest("");
    let problem = fs::read_to_string(folder.path().join("sum/problem.toml")).unwrap();
    write(&folder, "sum/problem.toml", format!("limits.time = 60\nlimits.wall = 600\n{problem}"));
    folder
}

fn check(server: &Server, folder: &TempDir, worker: &str) {
    let [ada, bob, jo] = ["ada", "bob", "jo"].map(|name| server.client(name));
    let gated = Gated::new();
    ada.submit(&gated.source());
    gated.wait_for_two_runs();
    // Both cores are taken for as long as it likes, and yet a new submission is judged.
    assert_eq!(bob.verdict(&bob.submit(RIGHT)), "✓ Accepted");
    // The test that gave way starts again, and may end before an earlier one.
    gated.wait_for_two_runs();
    gated.finish(1, Signal::USR1, [true, false, true]);
    gated.finish(0, Signal::USR1, [false, false, true]);
    gated.finish(2, Signal::USR1, [false; 3]);
    all_judged(folder);

    // The first failure in test order is the one reported, though a later one came sooner.
    let gated = Gated::new();
    ada.submit(&gated.source());
    gated.wait_for_two_runs();
    gated.finish(1, Signal::USR2, [true, false, false]);
    gated.finish(0, Signal::USR2, [false; 3]);
    all_judged(folder);
    assert_eq!(file(&jo, 3, 1, "output"), "1\n");
    assert_eq!(jo.get("/jury/judgings/3/tests/2/output").status, 404);

    // The verdict does not wait for a test that is no longer needed.
    let gated = Gated::new();
    ada.submit(&gated.source());
    gated.wait_for_two_runs();
    gated.finish(0, Signal::USR2, [false; 3]);
    assert_eq!(all_judged(folder), ["AC", "AC", "WA", "WA"].map(|it| format!("{it} {worker}")));
}

#[test]
fn on_the_server() {
    if !have(&["gcc"]) || !has_two_cores() {
        return;
    }
    let folder = patient_contest();
    let server = Server::start(serve(folder.path()).args(["--start-now", "-j", "2"]));
    check(&server, &folder, "local");
}

#[test]
fn on_a_worker() {
    if !can_run() || !has_two_cores() {
        return;
    }
    let (nats, folder, home) = (Nats::start(), patient_contest(), tempfile::tempdir().unwrap());
    let flags = ["--nats", &nats.url()];
    let server =
        Server::start(serve(folder.path()).args(flags).args(["--start-now", "--local-workers=0"]));
    let mut command = Worker::command_on(2, home.path(), flags);
    let _worker = Worker::spawn(command.args(["--name", "far", "--language", "c"]), home);
    check(&server, &folder, "far");
}

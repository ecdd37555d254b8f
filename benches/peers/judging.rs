//! What judging costs: a test, a start, a large output, a dialogue, and how it scales.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use crate::harness::Target::{AtLeast, AtMost};
use crate::harness::{Bench, compile, medians, peer, show_figure, show_result, show_time, time};
use crate::isolate::Isolate;

const DOUBLE: &str = r#"#include <stdio.h>
int main(void) { int n; if (scanf("%d", &n) == 1) printf("%d\n", 2 * n); }
"#;
const COPY: &str = r#"#include <unistd.h>
static char b[1 << 17];
int main(void) { for (long n; (n = read(0, b, sizeof b)) > 0;) if (write(1, b, n) != n) return 1; }
"#;
const SPIN: &str = r#"#include <stdio.h>
int main(void) {
    int n; volatile unsigned x = 1;
    if (scanf("%d", &n) != 1) return 1;
    for (long i = 0; i < 100000000; i++) x = x * 1664525 + 1013904223;
    printf("%d\n", 2 * n);
}
"#;
const ASKER: &str = r#"#include <stdio.h>
int main(void) {
    for (int i = 1, reply; i <= 50000; i++) { printf("%d\n", i); fflush(stdout); if (scanf("%d", &reply) != 1 || reply != i) return 43; }
    printf("0\n"); return 42;
}
"#;
const ECHO: &str = r#"#include <stdio.h>
int main(void) { for (int n; scanf("%d", &n) == 1 && n;) { printf("%d\n", n); fflush(stdout); } }
"#;
/// The tests are raw, or the CRLF that is to be compared would be converted first.
const LARGE_LIMITS: &str =
    "name = \"Large\"\nraw_tests = true\n[limits]\ntime = 10\noutput = 256\n";

pub fn measure(bench: &Bench) {
    type Measurement = fn(&Bench);
    let all: [(&str, Measurement); 7] = [
        ("per-test: one more tiny test at -j 1", per_test),
        ("peers-cost: the same in other tools", per_test_elsewhere),
        ("start: a one-test problem, all built", start_to_exit),
        ("copy: a solution that copies 100 MB", large_copy),
        ("spacing: 100 MB whose spacing differs", large_spacing),
        ("dialogue: 50,000 interactive round trips", round_trips),
        ("scaling: more tests, and more cores", scaling),
    ];
    for (name, measurement) in all {
        if bench.is_selected(name) {
            measurement(bench);
        }
    }
}

/// A Kattis package of tiny tests, whose `data` folder is also a plain problem for us.
fn doubling(bench: &Bench, tests: usize, version: &str) -> String {
    let name = format!("double{tests}{}", &version[..1]);
    if !bench.path(&name).exists() {
        let identity = format!("name: Double\nuuid: 8ee7605a-26ce-4f3f-9f63-{tests:012}\n");
        let limits = if version == "legacy" { "" } else { "limits:\n  time_limit: 1.0\n" };
        bench.write(
            &format!("{name}/problem.yaml"),
            format!("problem_format_version: {version}\n{identity}{limits}"),
        );
        bench.write(&format!("{name}/submissions/accepted/double.c"), DOUBLE);
        bench.write(&format!("{name}/problem_statement/problem.en.tex"), "\\problemname{Double}\n");
        bench.write(&format!("{name}/statement/problem.en.tex"), "\\problemname{Double}\n");
        fs::remove_dir_all(bench.path(&name).join(if version == "legacy" {
            "statement"
        } else {
            "problem_statement"
        }))
        .unwrap();
        fs::create_dir_all(bench.path(&name).join("data/sample")).unwrap();
        for test in 0..tests {
            bench.write(&format!("{name}/data/secret/{test:05}.in"), format!("{test}\n"));
            bench.write(&format!("{name}/data/secret/{test:05}.ans"), format!("{}\n", 2 * test));
        }
    }
    name
}

pub fn plain(bench: &Bench, tests: usize) -> String {
    doubling(bench, tests, "2025-09") + "/data"
}

/// Times `judge run`, after one run that builds everything.
fn judging(
    bench: &Bench,
    problem: &str,
    source: &str,
    flags: &[&str],
) -> impl FnMut() -> f64 + use<> {
    let mut command = bench.judge();
    command.arg("run").arg(problem).arg(bench.write("solution.c", source)).args(flags);
    time(&mut command, 0);
    move || time(&mut command, 0)
}

/// Runs `work` on a thread pinned to one core, which its children inherit.
/// Bare processes are often faster that way.
fn pinned(work: impl FnOnce() -> f64 + Send) -> f64 {
    let pin_and_work = || {
        let mut only = CpuSet::new();
        only.set(sched_getcpu());
        sched_setaffinity(None, &only).unwrap();
        work()
    };
    std::thread::scope(|scope| scope.spawn(pin_and_work).join().unwrap())
}

/// Seconds for each of `count` spawns.
fn spawns(command: &[&Path], input: &Path, count: u32) -> f64 {
    let began = Instant::now();
    for _ in 0..count {
        let mut spawn = Command::new(command[0]);
        assert!(
            spawn
                .args(&command[1..])
                .stdin(File::open(input).unwrap())
                .stdout(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
    }
    began.elapsed().as_secs_f64() / f64::from(count)
}

fn per_test(bench: &Bench) {
    let (program, input) = (compile(bench, "double", DOUBLE), bench.write("21.in", "21\n"));
    let bare = || spawns(&[&program], &input, 1000);
    for tier in ["namespaces", "landlock"] {
        let [mut few, mut many] = [1, 1001].map(|tests| {
            judging(bench, &plain(bench, tests), DOUBLE, &["-j", "1", "--sandbox", tier])
        });
        let [free, fixed, ours] =
            medians(7, [&mut || bare(), &mut || pinned(bare), &mut || (many() - few()) / 1000.0]);
        show_time("bare spawn, unpinned", free);
        show_time("bare spawn, pinned", fixed);
        show_time(&format!("judge, {tier}"), ours);
        show_result("against the faster bare spawn", ours / free.min(fixed), "x", AtMost(2.0));
    }
}

fn per_test_elsewhere(bench: &Bench) {
    let (program, input) = (compile(bench, "double", DOUBLE), bench.write("21.in", "21\n"));
    if let Some(bwrap) = peer("bwrap") {
        let flags = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
            .map(Path::new);
        show_time(
            "bubblewrap, without comparing",
            spawns(&[&[bwrap.as_path()], &flags[..], &[&program]].concat(), &input, 200),
        );
    }
    if let Some(isolate) = Isolate::boxes(bench, &program, 1).first() {
        let line = isolate.run_line();
        let line = Vec::from_iter(line.iter().map(PathBuf::as_path));
        let (bare, boxed) = (|| spawns(&[&program], &input, 500), || spawns(&line, &input, 100));
        let [free, fixed, boxed_free, boxed_fixed] = medians(
            5,
            [&mut || bare(), &mut || pinned(bare), &mut || boxed(), &mut || pinned(boxed)],
        );
        let (bare, boxed) = (free.min(fixed), boxed_free.min(boxed_fixed));
        show_time("bare spawn, pinned if that is faster", bare);
        show_time("isolate likewise, without comparing", boxed);
        show_figure("isolate against the bare spawn", boxed / bare, "x");
    }
    if let Some(verifyproblem) = peer("verifyproblem") {
        let run = |tests| {
            time(
                bench.command(&verifyproblem).arg(doubling(bench, tests, "legacy")).args([
                    "-p",
                    "submissions",
                    "-t",
                    "1",
                ]),
                0,
            )
        };
        show_time("problemtools, unconfined", medians(3, [&mut || (run(101) - run(1)) / 100.0])[0]);
    }
    if let Some(bt) = peer("bt") {
        let [mut few, mut many] = [1, 101].map(|tests| bapctools(bench, &bt, tests));
        show_time("BAPCtools, unconfined", medians(3, [&mut || (many() - few()) / 100.0])[0]);
    }
}

fn bapctools(bench: &Bench, bt: &Path, tests: usize) -> impl FnMut() -> f64 + use<> {
    let mut command = bench.command(bt);
    command.current_dir(bench.path(&doubling(bench, tests, "2025-09"))).args([
        "run",
        "--no-generate",
        "--no-bar",
        "-j",
        "1",
    ]);
    time(&mut command, 0);
    move || time(&mut command, 0)
}

fn start_to_exit(bench: &Bench) {
    let mut ours = judging(bench, &plain(bench, 1), DOUBLE, &[]);
    let Some(bt) = peer("bt") else { return show_time("judge", medians(21, [&mut ours])[0]) };
    let [ours, theirs] = medians(15, [&mut ours, &mut bapctools(bench, &bt, 1)]);
    show_time("BAPCtools", theirs);
    show_time("judge", ours);
    show_result("against BAPCtools", ours / theirs, "x", AtMost(0.05));
}

/// The same numbers, five to a line, until the plainly spaced form would have 100 MB.
fn write_numbers(path: &Path, gap: &str, line_end: &str) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let (mut state, mut plain_size) = (1u64, 0);
    for index in 1.. {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let number = ((state >> 33) % 1_000_000).to_string();
        write!(file, "{number}{}", if index % 5 == 0 { line_end } else { gap }).unwrap();
        plain_size += number.len() + 1;
        if plain_size >= 100_000_000 && index % 5 == 0 {
            break;
        }
    }
    // Writing back to the disk must not overlap with the measurement.
    file.into_inner().unwrap().sync_all().unwrap();
}

fn large_problem(bench: &Bench, name: &str, gap: &str, line_end: &str) -> [PathBuf; 2] {
    bench.write(&format!("{name}/problem.toml"), LARGE_LIMITS);
    let [input, answer] =
        ["in", "ans"].map(|extension| bench.write(&format!("{name}/tests/1.{extension}"), ""));
    write_numbers(&input, gap, line_end);
    write_numbers(&answer, " ", "\n");
    [input, answer]
}

fn large_copy(bench: &Bench) {
    large_problem(bench, "copy", " ", "\n");
    let mut piped = || {
        time(bench.command("sh").args(["-c", "cat copy/tests/1.in | cmp - copy/tests/1.ans"]), 0)
    };
    for tier in ["namespaces", "landlock"] {
        let [theirs, ours] =
            medians(9, [&mut piped, &mut judging(bench, "copy", COPY, &["--sandbox", tier])]);
        show_time("cat | cmp", theirs);
        show_time(&format!("judge, {tier}"), ours);
        show_result("against cat | cmp", ours / theirs, "x", AtMost(3.0));
        let peak =
            peak_memory(bench.judge().args(["run", "copy", "solution.c", "--sandbox", tier]));
        show_result("the judge's peak memory, memfds included", peak, "MiB", AtMost(64.0));
    }
}

/// In MiB: the process's peak resident size, plus the most that its memfds were seen to hold.
fn peak_memory(command: &mut Command) -> f64 {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let process = PathBuf::from(format!("/proc/{}", child.id()));
    let (mut resident, mut held) = (0, 0);
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(process.join("status")).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
        });
        resident = resident.max(peak.unwrap_or(0) * 1024);
        let open = fs::read_dir(process.join("fd"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let memfds = open.filter(|path| {
            fs::read_link(path).is_ok_and(|target| target.to_string_lossy().starts_with("/memfd:"))
        });
        held = held.max(memfds.filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum());
    }
    (resident + held) as f64 / f64::from(1 << 20)
}

fn large_spacing(bench: &Bench) {
    let [output, answer] = large_problem(bench, "spacing", "  ", "\r\n");
    let mut ours = judging(bench, "spacing", COPY, &[]);
    let Some(verifyproblem) = peer("verifyproblem") else {
        return show_time("judge", medians(3, [&mut ours])[0]);
    };
    let prefix = verifyproblem.canonicalize().unwrap().ancestors().nth(2).unwrap().to_owned();
    let pattern = prefix.join("lib/python*/*-packages/problemtools/support/default_validator");
    let validator = glob::glob(pattern.to_str().unwrap()).unwrap().next().unwrap().unwrap();
    let mut theirs = || {
        time(
            bench
                .command(&validator)
                .args([&output, &answer])
                .arg("./")
                .stdin(File::open(&output).unwrap()),
            42,
        )
    };
    let [ours, theirs] = medians(3, [&mut ours, &mut theirs]);
    show_time("problemtools' default_validator", theirs);
    show_time("judge, running the solution too", ours);
    show_result("faster than problemtools", theirs / ours, "x", AtLeast(8.0));
}

fn round_trips(bench: &Bench) {
    bench.write(
        "dialogue/problem.toml",
        "name = \"Echo\"\n[limits]\ntime = 20\n[interactor]\nprogram = \"asker.c\"\n",
    );
    bench.write("dialogue/asker.c", ASKER);
    bench.write("dialogue/tests/1.in", "");
    let (asker, echo) = (compile(bench, "asker", ASKER), compile(bench, "echo", ECHO));
    let bare = || {
        let began = Instant::now();
        let mut first =
            Command::new(&echo).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let second = Command::new(&asker)
            .stdin(first.stdout.take().unwrap())
            .stdout(first.stdin.take().unwrap())
            .status();
        assert_eq!((second.unwrap().code(), first.wait().unwrap().code()), (Some(42), Some(0)));
        began.elapsed().as_secs_f64()
    };
    let [free, fixed, ours] = medians(
        9,
        [&mut || bare(), &mut || pinned(bare), &mut judging(bench, "dialogue", ECHO, &[])],
    );
    show_time("bare pipes", free);
    show_time("bare pipes, pinned to one core", fixed);
    show_time("judge, start to exit", ours);
    show_result("against bare pipes", ours / free, "x", AtMost(1.2));
}

fn scaling(bench: &Bench) {
    let [mut few, mut many] =
        [1000, 10_000].map(|tests| judging(bench, &plain(bench, tests), DOUBLE, &["-j", "1"]));
    let [few, many] = medians(3, [&mut few, &mut many]);
    show_time("1,000 tests", few);
    show_time("10,000 tests", many);
    show_result("10,000 against 1,000", many / few, "x", AtMost(11.0));
    let [mut one, mut two] =
        ["1", "2"].map(|jobs| judging(bench, &plain(bench, 20), SPIN, &["-j", jobs]));
    let [one, two] = medians(3, [&mut one, &mut two]);
    show_time("20 CPU-bound tests, -j 1", one);
    show_time("20 CPU-bound tests, -j 2", two);
    show_result("-j 2 against -j 1", one / two, "x", AtLeast(1.8));
}

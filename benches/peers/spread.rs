//! What is measured, beside isolate: how far a time moves between runs, and a trivial program's memory.

use std::{fs, thread};

use judge_engine::program::{RunTimes, SPREAD_PROGRAM, Spread};
use serde_json::Value;

use crate::harness::Target::AtMost;
use crate::harness::{Bench, compile, show_figure, show_result, show_time};
use crate::isolate::Isolate;

/// Runs of each worker before the other contender has its turn.
const RUNS_IN_A_TURN: usize = 4;
const TRIVIAL: &str = "#include <stdio.h>\nint main(void) { puts(\"0\"); }\n";

pub fn measure(bench: &Bench) {
    if bench.is_selected("spread: the time of the same work, run after run") {
        time_spread(bench);
    }
    if bench.is_selected("own-memory: what a trivial C program is reported with") {
        trivial_memory(bench);
    }
}

/// One measurement of each test of the problem, from the JSON report.
fn judged(bench: &Bench, problem: &str, source: &str, flags: &[&str], key: &str) -> Vec<f64> {
    let mut command = bench.judge();
    command.args(["run", problem, source, "--json", "--time-limit", "60"]).args(flags);
    let output = command.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success(), "{command:?}\n{report}");
    let tests = report["submissions"][0]["tests"].as_array().unwrap();
    tests.iter().map(|test| test[key].as_f64().unwrap()).collect()
}

fn time_spread(bench: &Bench) {
    let size = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (turns, steps): (u64, u64) =
        (size("JUDGE_BENCH_SPREAD_TURNS", 8), size("JUDGE_BENCH_SPREAD_STEPS", 200_000_000));
    let cores = judge_sandbox::physical_cores();
    let program = compile(bench, "spread", SPREAD_PROGRAM);
    let input = bench.write("spread.in", format!("{steps}\n"));
    let answer = bench.command(&program).stdin(fs::File::open(&input).unwrap()).output().unwrap();
    let ours = |workers: usize| {
        let problem = format!("spread{workers}");
        for test in 0..workers * RUNS_IN_A_TURN {
            bench.write(&format!("{problem}/{test}.in"), format!("{steps}\n"));
            bench.write(&format!("{problem}/{test}.ans"), &answer.stdout);
        }
        judged(bench, &problem, "spread.c", &["-j", &workers.to_string()], "cpu_ms")
    };
    let boxes = Isolate::boxes(bench, &program, cores);
    // Pinned as our workers are, which isolate's manual also advises.
    let theirs = |workers| -> Vec<f64> {
        let cores = judge_sandbox::claim_cores(workers);
        thread::scope(|scope| {
            let input = &input;
            let running = Vec::from_iter(boxes.iter().zip(&cores).map(|(isolate, core)| {
                scope.spawn(move || {
                    core.pin();
                    [(); RUNS_IN_A_TURN].map(|()| isolate.measure(input, "time") * 1000.0)
                })
            }));
            running.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
        })
    };
    let (mut our_times, mut their_times) = ([vec![], vec![]], [vec![], vec![]]);
    for _ in 0..turns {
        for (phase, workers) in [1, cores].into_iter().enumerate() {
            our_times[phase].extend(ours(workers));
            their_times[phase].extend(theirs(workers));
        }
    }
    for (name, [idle, busy]) in [("isolate", their_times), ("judge", our_times)] {
        if idle.is_empty() {
            continue;
        }
        let spread = Spread::new(RunTimes::new(idle), RunTimes::new(busy));
        for (phase, times, percent) in
            [("idle", spread.idle, spread.idle_percent), ("busy", spread.busy, spread.busy_percent)]
        {
            show_time(&format!("{name}, {phase}: median of {}", times.runs), times.median_ms / 1e3);
            show_figure(&format!("{name}, {phase}: spread"), percent.into(), "%");
        }
    }
}

fn trivial_memory(bench: &Bench) {
    const RUNS: usize = 21;
    let median = |mut sizes: Vec<f64>| {
        sizes.sort_by(f64::total_cmp);
        sizes[RUNS / 2]
    };
    let program = compile(bench, "trivial", TRIVIAL);
    for test in 0..RUNS {
        bench.write(&format!("zero/{test}.in"), "");
        bench.write(&format!("zero/{test}.ans"), "0\n");
    }
    let theirs = Isolate::boxes(bench, &program, 1).first().map(|isolate| {
        median([(); RUNS].map(|()| isolate.measure(&bench.path("zero/0.in"), "max-rss")).into())
    });
    if let Some(theirs) = theirs {
        show_figure("isolate", theirs, "KiB");
    }
    for tier in ["namespaces", "landlock"] {
        let ours = median(judged(bench, "zero", "trivial.c", &["--sandbox", tier], "memory_kib"));
        show_result(&format!("judge, {tier}"), ours, "KiB", AtMost(1024.0));
        if let Some(theirs) = theirs {
            show_result("against isolate", ours / theirs, "x", AtMost(1.0));
        }
    }
}

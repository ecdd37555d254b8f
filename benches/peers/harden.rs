//! `harden` on the bundled problems: mutants decided in a minute, and the time to a complete search.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;
use std::{env, thread};

use crate::harness::Target::{AtLeast, AtMost};
use crate::harness::{Bench, peer, show_result, show_time, time};

const PROBLEMS: [&str; 3] = ["splay-the-spire", "card-piles", "rotating-coins"];
/// A solution of the first problem, and the command that builds it as a submission.
const SOLUTIONS: [(&str, &str); 2] = [
    (
        "depth_first.rs",
        "rustc --edition=2024 -Copt-level=3 -Ccodegen-units=1 -Cstrip=symbols -Ctarget-feature=+crt-static",
    ),
    ("permutations.cpp", "g++ -O2 -std=gnu++20 -pipe -fuse-ld=gold -static"),
];
const DECISIONS: [&str; 3] = ["runner: killed", "runner: survived", "runner: does not compile"];
const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

fn bundled(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("problems").join(name)
}

fn budget() -> f64 {
    env::var("JUDGE_BENCH_SECONDS").map_or(60.0, |seconds| seconds.parse().unwrap())
}

/// Runs `harden` from an empty cache until `is_done` accepts a line of its log. Returns the seconds
/// since its first mutant, or `None` if its time ran out first.
fn harden_until(
    bench: &Bench,
    judge: &Path,
    arguments: &[&Path],
    mut is_done: impl FnMut(&str) -> bool,
) -> Option<f64> {
    let cache = tempfile::tempdir_in(bench.path("")).unwrap();
    let mut command = bench.command(judge);
    command.env("JUDGE_CACHE", cache.path()).arg("harden").args(arguments);
    command.args(["--out", "holes", "--seed", "1", "-v", "--seconds", &budget().to_string()]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut began, mut seconds) = (None, None);
    for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
        if line.contains("harden: started") || line.contains(":mutant{") {
            began.get_or_insert_with(Instant::now);
        }
        if is_done(&line) {
            seconds = began.map(|began| began.elapsed().as_secs_f64());
            child.kill().unwrap();
            break;
        }
    }
    let status = child.wait().unwrap();
    assert!(seconds.is_some() || matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
    seconds
}

/// `total` is the number of mutants. An earlier build does not log it, so it is kept from this one.
fn mutants_per_minute(bench: &Bench, judge: &Path, solution: &Path, total: &mut usize) -> f64 {
    let mut decided = 0;
    let arguments = [&*bundled(PROBLEMS[0]), Path::new("--solution"), solution];
    let seconds = harden_until(bench, judge, &arguments, |line| {
        if let Some((_, count)) = line.split_once("harden: started mutants=") {
            *total = count.parse().unwrap();
        }
        decided += usize::from(DECISIONS.iter().any(|words| line.contains(words)));
        decided > 0 && decided == *total
    });
    60.0 * decided as f64 / seconds.unwrap_or_else(budget)
}

/// No method that compiles each mutant can decide more than this.
fn compiles_per_minute(bench: &Bench, command: &[&str], solution: &Path) -> f64 {
    const ROUNDS: usize = 3;
    let (cores, began) = (thread::available_parallelism().unwrap().get(), Instant::now());
    thread::scope(|scope| {
        for core in 0..cores {
            scope.spawn(move || {
                let mut compiler = bench.command(command[0]);
                compiler.args(&command[1..]).arg(solution).args(["-o", &format!("mutant{core}")]);
                (0..ROUNDS).for_each(|_| _ = time(&mut compiler, 0));
            });
        }
    });
    60.0 * (cores * ROUNDS) as f64 / began.elapsed().as_secs_f64()
}

fn measure_rate(bench: &Bench, name: &str, command: &[&str]) {
    let solution = bundled(PROBLEMS[0]).join("solutions/accepted").join(name);
    let show_rate = |label: &str, rate: f64| println!("  {label:<44} {rate:>9.0} a minute");
    let mut total = 0;
    let rate = mutants_per_minute(bench, Path::new(JUDGE), &solution, &mut total);
    show_rate(&format!("judge harden, {total} mutants"), rate);
    let compiles = compiles_per_minute(bench, command, &solution);
    show_rate(&format!("{} on all cores", command[0]), compiles);
    show_result("mutants, of plain compiles", rate / compiles, "x", AtLeast(5.0));
    match env::var_os("JUDGE_BENCH_EARLIER") {
        Some(judge) => {
            let earlier = mutants_per_minute(bench, Path::new(&judge), &solution, &mut total);
            show_rate("the earlier judge", earlier);
            show_result("mutants, of the earlier judge's", rate / earlier, "x", AtLeast(5.0));
        }
        None => println!("  skipped: JUDGE_BENCH_EARLIER names no earlier judge"),
    }
}

pub fn measure(bench: &Bench) {
    for (name, command) in SOLUTIONS {
        let command = Vec::from_iter(command.split(' '));
        if bench.is_selected(&format!("harden: mutants of {name} decided"))
            && peer(command[0]).is_some()
        {
            measure_rate(bench, name, &command);
        }
    }
    for name in PROBLEMS {
        if !bench.is_selected(&format!("harden: a complete search of {name}")) {
            continue;
        }
        let is_complete = |line: &str| line.contains("the search is complete");
        match harden_until(bench, Path::new(JUDGE), &[&bundled(name)], is_complete) {
            Some(seconds) => show_result("complete after", seconds, "s", AtMost(60.0)),
            None => show_time("MISSED: not complete after", budget()),
        }
    }
}

//! `judge verify` beside problemtools, on real Kattis packages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use crate::compiling::NewSources;
use crate::harness::Target::AtLeast;
use crate::harness::{Bench, peer, show_result, show_time};
use crate::verify::verifyproblem;

/// `JUDGE_BENCH_PACKAGES` names their folders, separated as in `PATH`.
pub fn measure(bench: &Bench) {
    if !bench.is_selected("packages: verify real ones") {
        return;
    }
    let Some(folders) = env::var_os("JUDGE_BENCH_PACKAGES") else {
        return println!("  skipped: JUDGE_BENCH_PACKAGES names no folders");
    };
    let Some(problemtools) = peer("verifyproblem") else { return };
    let packages = Vec::from_iter(env::split_paths(&folders).map(|it| it.canonicalize().unwrap()));
    let verify = |cache: &Path, packages: &[PathBuf]| {
        time_audit(bench.judge().env("JUDGE_CACHE", cache).arg("verify").args(packages))
    };
    // Whoever has compiled C++ before has the header, and nothing of these packages.
    let used = NewSources::cpp(bench, "");
    used.judge();
    used.wait();
    let empty = bench.path("packages-cache");

    println!(
        "  {:<24} {:>14} {:>14} {:>14} {:>14}",
        "", "verifyproblem", "empty cache", "only the header", "unchanged"
    );
    let mut sums = [0.0; 4];
    for package in packages.chunks(1) {
        let audits = [
            time_audit(&mut verifyproblem(bench, &problemtools, &package[0])),
            verify(&empty, package),
            verify(&used.cache, package),
            verify(&used.cache, package),
        ];
        fs::remove_dir_all(&empty).unwrap();
        print!("  {:<24}", package[0].file_name().unwrap().display());
        for (sum, (seconds, has_passed)) in sums.iter_mut().zip(audits) {
            *sum += seconds;
            print!(" {seconds:>7.2} s {}", if has_passed { "pass" } else { "FAIL" });
        }
        println!();
    }
    let [theirs, cold, with_header, unchanged] = sums;
    let (together, _) = verify(&empty, &packages);
    show_time("verifyproblem, in all", theirs);
    for (label, seconds) in [
        ("each on an empty cache", cold),
        ("all in one command, on an empty cache", together),
        ("each with only the header cached", with_header),
    ] {
        show_time(&format!("judge, {label}"), seconds);
        show_result("times as fast", theirs / seconds, "x", AtLeast(4.0));
    }
    show_result("unchanged, times as fast", theirs / unchanged, "x", AtLeast(50.0));
}

/// The seconds, and whether it found no error. Real packages have errors, and finding one is work too.
fn time_audit(command: &mut Command) -> (f64, bool) {
    let began = Instant::now();
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}\n{output:?}");
    (began.elapsed().as_secs_f64(), output.status.success())
}

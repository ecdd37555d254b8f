//! Grading a class on 21 tests, against BAPCtools on the same programs and data.

use std::{env, fs, thread};

use crate::harness::Target::{AtLeast, AtMost};
use crate::harness::{Bench, medians, peer, show_result, show_time, time};

const TESTS: u64 = 21;
/// Each prints the sum of its input, except for the numbers above `LIMIT`.
const PROGRAMS: [(&str, &str); 3] = [
    ("py", "input()\nprint(sum(x for x in map(int, input().split()) if x <= LIMIT))\n"),
    (
        "c",
        r#"#include <stdio.h>
int main(void) {
    long long n, x, sum = 0;
    if (scanf("%lld", &n) != 1) return 1;
    while (n-- && scanf("%lld", &x) == 1) if (x <= LIMIT) sum += x;
    printf("%lld\n", sum);
}
"#,
    ),
    (
        "cpp",
        r#"#include <bits/stdc++.h>
using namespace std;
int main() {
    int n; cin >> n;
    vector<long long> v(n);
    for (auto &x : v) cin >> x;
    long long sum = 0;
    for (auto x : v) if (x <= LIMIT) sum += x;
    cout << sum << endl;
}
"#,
    ),
];

/// `JUDGE_BENCH_STUDENTS` sets the size of the class, and `JUDGE_BENCH_LANGUAGES` its mix, as extensions.
pub fn measure(bench: &Bench) {
    if !bench.is_selected("class: hand-ins on 21 tests, from an empty cache") {
        return;
    }
    let students = env::var("JUDGE_BENCH_STUDENTS").map_or(200, |count| count.parse().unwrap());
    let mix = env::var("JUDGE_BENCH_LANGUAGES").unwrap_or("py c cpp".into());
    write_problem(bench);
    write_class(bench, students, &Vec::from_iter(mix.split_whitespace()));
    let jobs = thread::available_parallelism().unwrap().to_string();
    println!("  {students} hand-ins in {mix}, at -j {jobs}");

    let mut judge = bench.judge();
    judge.env("JUDGE_CACHE", bench.path("class-cache"));
    judge.args(["grade", "sum/data", "class", "--csv", "grades.csv", "-j", &jobs]);
    let first = time(&mut judge, 0);
    let accepted = fs::read_to_string(bench.path("grades.csv")).unwrap().matches(",AC,").count();
    assert_eq!(accepted, (0..students).filter(|&student| is_right(student)).count());
    let [again] = medians(5, [&mut || time(&mut judge, 0)]);
    show_time("judge", first);
    show_time("judge, unchanged", again);
    show_result("unchanged, of the first", 100.0 * again / first, "%", AtMost(2.0));

    if let Some(bt) = peer("bt") {
        let mut bt = bench.command(bt);
        bt.current_dir(bench.path("sum")).env("XDG_CONFIG_HOME", same_python(bench));
        let theirs = time(bt.args(["run", "--no-generate", "--no-bar", "--all", "-j", &jobs]), 0);
        show_time("BAPCtools, unconfined", theirs);
        show_result("faster than BAPCtools", theirs / first, "x", AtLeast(8.0));
    }
}

/// A Kattis package, whose `data` folder is also a plain problem for us.
fn write_problem(bench: &Bench) {
    let identity = "name: Sum\nuuid: 5b0c2f1e-7d43-4a86-9c15-3e8f6a2d9b70\n";
    let yaml = format!("problem_format_version: 2025-09\n{identity}limits:\n  time_limit: 2.0\n");
    bench.write("sum/problem.yaml", yaml);
    bench.write("sum/statement/problem.en.tex", "\\problemname{Sum}\n");
    for test in 0..TESTS {
        let name = format!("sum/data/{}/{test:02}", if test == 0 { "sample" } else { "secret" });
        let numbers = || 1..=50 * test + 1;
        let line = Vec::from_iter(numbers().map(|number| number.to_string())).join(" ");
        bench.write(&format!("{name}.in"), format!("{}\n{line}\n", numbers().count()));
        bench.write(&format!("{name}.ans"), format!("{}\n", numbers().sum::<u64>()));
    }
}

fn is_right(student: usize) -> bool {
    student % 4 != 3
}

/// No two programs are alike, so no build or result is reused between students.
fn write_class(bench: &Bench, students: usize, mix: &[&str]) {
    for (student, extension) in (0..students).zip(mix.iter().cycle()) {
        let (_, program) = PROGRAMS.iter().find(|(own, _)| own == extension).unwrap();
        let (folder, limit) = match is_right(student) {
            true => ("accepted", 10_000 + student),
            false => ("wrong_answer", 1 + student % 1000),
        };
        let program = program.replace("LIMIT", &limit.to_string());
        bench.write(&format!("class/student{student}.{extension}"), &program);
        bench.write(&format!("sum/submissions/{folder}/student{student}.{extension}"), &program);
    }
}

/// Settings that make BAPCtools run CPython as we do, since its default, PyPy, is slower to start.
fn same_python(bench: &Bench) -> std::path::PathBuf {
    let found = bench.command("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    let python = String::from_utf8(found.unwrap().stdout).unwrap().trim().to_owned();
    let commands =
        format!("  compile: '{python} -m py_compile {{files}}'\n  run: '{python} {{mainfile}}'\n");
    bench.write("config/bapctools/languages.yaml", format!("python3:\n{commands}"));
    bench.path("config")
}

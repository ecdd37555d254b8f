//! `judge verify` beside problemtools, on the same 200 tests, validator and 5 solutions.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::harness::{Bench, Target, medians, peer, show_result, show_time, time};

const TESTS: u64 = 200;
const ROUNDS: usize = 3;

const VALIDATOR: &str = r#"#include <cstdio>
#include <cstdlib>
long number(long max, int after) {
    long value = 0;
    int byte = getchar();
    if (byte < '1' || byte > '9') exit(43);
    for (; byte >= '0' && byte <= '9' && value <= max; byte = getchar()) value = value * 10 + byte - '0';
    if (value > max || byte != after) exit(43);
    return value;
}
int main() {
    for (long n = number(1000, '\n'); n > 0; n--) number(1000000000, n > 1 ? ' ' : '\n');
    return getchar() == EOF ? 42 : 43;
}
"#;
const CPP: &str = r#"#include <iostream>
int main() {
    TYPE n, value, sum = 0;
    for (std::cin >> n; n > 0 && std::cin >> value; n--) sum += value;
    std::cout << sum << '\n';
}
"#;
const C: &str = r#"#include <stdio.h>
int main(void) {
    long long value, sum = 0;
    if (scanf("%lld", &value) != 1) return 1;
    while (scanf("%lld", &value) == 1) sum += value;
    printf("%lld\n", sum + ERROR);
}
"#;
const PYTHON: &str = "#!/usr/bin/env python3\ninput()\nprint(sum(map(int, input().split())))\n";

/// Writes the problem to `native/sum` and, as a Kattis package, to `kattis/sum`.
fn write_problem(bench: &Bench) {
    let both = |native: &str, kattis: &str, content: &str| {
        bench.write(&format!("native/sum/{native}"), content);
        bench.write(&format!("kattis/sum/{kattis}"), content);
    };
    for test in 1..=TESTS {
        let values = Vec::from_iter(
            (1..=test * 5).map(|index| (index * test * 7_654_321) % 999_999_937 + 1),
        );
        let words = Vec::from_iter(values.iter().map(u64::to_string)).join(" ");
        let name = format!("data/{}/{test:03}", if test == 1 { "sample" } else { "secret" });
        let (input, answer) = (format!("{name}.in"), format!("{name}.ans"));
        both(&input, &input, &format!("{}\n{words}\n", values.len()));
        both(&answer, &answer, &format!("{}\n", values.iter().sum::<u64>()));
    }
    let solutions = [
        ("accepted/sum.cpp", CPP.replace("TYPE", "long long")),
        ("accepted/sum.c", C.replace("ERROR", "0")),
        ("accepted/sum.py", PYTHON.into()),
        ("wrong_answer/overflows.cpp", CPP.replace("TYPE", "unsigned")),
        ("wrong_answer/off_by_one.c", C.replace("ERROR", "1")),
    ];
    for (name, source) in solutions {
        both(&format!("solutions/{name}"), &format!("submissions/{name}"), &source);
    }
    both("validator.cpp", "input_validators/validator.cpp", VALIDATOR);
    both(
        "statement.tex",
        "problem_statement/problem.en.tex",
        "\\problemname{Sum}\nAdd the numbers.\n",
    );
    bench.write("kattis/sum/problem.yaml", "name: Sum\n");
    bench.write(
        "native/sum/problem.toml",
        "name = \"Sum\"\n[limits]\ntime = 1\n[validator]\nprogram = \"validator.cpp\"\n\
         [[group]]\nname = \"sample\"\nfiles = [\"data/sample/*.in\"]\n\
         [[group]]\nname = \"secret\"\nfiles = [\"data/secret/*.in\"]\n",
    );
}

/// It gets every core too, and leaves out the statement, which we do not typeset.
pub fn verifyproblem(bench: &Bench, program: &Path, package: &Path) -> Command {
    let cores = std::thread::available_parallelism().unwrap().to_string();
    let mut command = bench.command(program);
    command.arg(package).args(["-j", &cores, "-p", "config", "data", "submissions", "validators"]);
    command
}

pub fn measure(bench: &Bench) {
    if !bench.is_selected("verify: 200 tests, 5 solutions") {
        return;
    }
    let Some(problemtools) = peer("verifyproblem") else { return };
    write_problem(bench);
    let cache = bench.path("verify-cache");
    let ours = || {
        time(bench.judge().env("JUDGE_CACHE", &cache).args(["verify", "--strict", "native/sum"]), 0)
    };
    let [theirs, cold, unchanged] = medians(
        ROUNDS,
        [
            &mut || time(&mut verifyproblem(bench, &problemtools, "kattis/sum".as_ref()), 0),
            &mut || {
                _ = fs::remove_dir_all(&cache);
                ours()
            },
            &mut || ours(),
        ],
    );
    show_time("verifyproblem, on all cores", theirs);
    show_time("judge verify, empty cache", cold);
    show_time("judge verify, unchanged", unchanged);
    show_result("cold, times as fast", theirs / cold, "×", Target::AtLeast(3.0));
    show_result("unchanged, times as fast", theirs / unchanged, "×", Target::AtLeast(50.0));
}

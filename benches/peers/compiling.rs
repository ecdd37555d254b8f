//! A new source, from start to verdict, against its plain compiler.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::harness::Target::AtMost;
use crate::harness::{Bench, medians, peer, show_result, show_time, time};
use crate::judging::plain;

const CPP: &str = "#include <bits/stdc++.h>
using namespace std;
int main() { int n; cin >> n; vector<int> v(2, n); sort(v.begin(), v.end()); cout << v[0] + v[1] << endl; }
";
const PREAMBLES: [(&str, &str); 3] = [
    ("nothing above the include", ""),
    ("a #define above it", "#define ll long long\n"),
    (
        "two pragmas above it",
        "#pragma GCC optimize(\"O3\")\n#pragma GCC optimize(\"unroll-loops\")\n",
    ),
];
const JAVA: &str = "import java.util.*;
public class Main {
    public static void main(String[] args) {
        int[] halves = new int[2];
        Arrays.fill(halves, new Scanner(System.in).nextInt());
        System.out.println(halves[0] + halves[1]);
    }
}
";
const KOTLIN: &str = "fun main() {
    val half = readLine()!!.trim().toInt()
    println(List(2) { half }.sum())
}
";

/// Sources with one text and file name, on a cache of their own.
pub struct NewSources<'a> {
    bench: &'a Bench,
    name: &'a str,
    text: String,
    pub cache: PathBuf,
}

impl<'a> NewSources<'a> {
    fn new(bench: &'a Bench, name: &'a str, text: String) -> Self {
        let cache = bench.path("compiling-cache");
        _ = fs::remove_dir_all(&cache);
        Self { bench, name, text, cache }
    }

    pub fn cpp(bench: &'a Bench, preamble: &str) -> Self {
        Self::new(bench, "new.cpp", format!("{preamble}{CPP}"))
    }

    /// Each differs from all before, so it is always compiled.
    pub fn judge(&self) -> f64 {
        static VERSION: AtomicUsize = AtomicUsize::new(0);
        let version = VERSION.fetch_add(1, Ordering::Relaxed);
        let source = self.bench.write(self.name, format!("{}// {version}\n", self.text));
        let mut judge = self.bench.judge();
        judge.env("JUDGE_CACHE", &self.cache).env_remove("JUDGE_NO_BACKGROUND");
        time(judge.arg("run").arg(plain(self.bench, 1)).arg(source), 0)
    }

    /// Waits for what the runs so far have left to the background.
    pub fn wait(&self) {
        std::thread::sleep(Duration::from_secs(1));
        File::open(self.cache.join("judge-v1/precompiling")).unwrap().lock().unwrap();
        std::thread::sleep(Duration::from_millis(200));
    }

    fn compile(&self, command: &[&str]) -> f64 {
        time(self.bench.command(command[0]).arg(self.name).args(&command[1..]), 0)
    }

    fn compare(&self, label: &str, command: &[&str], rounds: usize, target: f64) {
        self.judge();
        self.wait();
        let [ours, theirs] = medians(rounds, [&mut || self.judge(), &mut || self.compile(command)]);
        show_time(command[0], theirs);
        show_time("judge", ours);
        show_result(label, ours / theirs, "x", AtMost(target));
    }
}

const GCC: [&str; 4] = ["g++", "-O2", "-o", "new"];

pub fn measure(bench: &Bench) {
    if bench.is_selected("header: a new bits/stdc++.h submission") {
        for (label, preamble) in PREAMBLES {
            NewSources::cpp(bench, preamble).compare(label, &GCC, 5, 0.4);
        }
    }
    if bench.is_selected("first-runs: two C++ sources in a row, on an empty cache") {
        first_runs(bench);
    }
    if bench.is_selected("jvm: a new Java or Kotlin submission") {
        let java = ("Java", "Main.java", JAVA, "javac", 11);
        for (label, name, text, tool, rounds) in [java, ("Kotlin", "new.kt", KOTLIN, "kotlinc", 3)]
        {
            if peer(tool).is_some() {
                let sources = NewSources::new(bench, name, text.into());
                sources.compare(label, &[tool, "-d", "classes"], rounds, 0.6);
            }
        }
    }
}

fn first_runs(bench: &Bench) {
    let sources = NewSources::cpp(bench, "");
    let [first, second, plain, same] = medians(
        5,
        [
            &mut || NewSources::cpp(bench, "").judge(),
            &mut || {
                let seconds = sources.judge();
                sources.wait();
                seconds
            },
            &mut || sources.compile(&GCC),
            &mut || sources.compile(&[&GCC[..], &["-std=gnu++20"]].concat()),
        ],
    );
    show_time("judge, the first", first);
    show_time("judge, the second", second);
    show_time("g++ -O2", plain);
    show_time("g++ -O2 -std=gnu++20, the judge's standard", same);
    show_result("the slower, against g++ -O2", first.max(second) / plain, "x", AtMost(1.2));
    show_result("against the same standard", first.max(second) / same, "x", AtMost(1.2));
}

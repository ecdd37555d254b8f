//! Precompiled files are made for a batch or in the background, and affect only the compile time.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::common::{Finished, finish, have};
use crate::{exits, judge_in, workspace};

const HEADER: &str = "#include <bits/stdc++.h>\n";
const PRAGMAS: &str = "#pragma GCC optimize(\"Ofast,unroll-loops\")\n#define NDEBUG\n";
const USED: &str = "compiled with precompiled files succeeded=true";

fn printing(before: &str, value: &str) -> String {
    format!("{before}{HEADER}using namespace std;\nint main() {{ cout << ({value}); }}\n")
}

fn run(folder: &TempDir, cache: &str, sources: &str) -> Command {
    let mut command = judge_in(folder, &format!("run p {sources} --json -v -j1"));
    command.env("JUDGE_CACHE", folder.path().join(cache));
    command
}

fn cached_files(folder: &TempDir, cache: &str, name: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder.path().join(cache).join("judge-v1/entries"));
    files.into_iter().flatten().map(|it| it.into_path()).filter(|it| it.ends_with(name)).collect()
}

/// Runs a source with background work allowed, and waits until that has made this file and ended.
fn run_and_wait(folder: &TempDir, source: &str, made: &str) -> Finished {
    let finished = exits(0, run(folder, "cache", source).env_remove("JUDGE_NO_BACKGROUND"));
    let is_made = |_| {
        std::thread::sleep(Duration::from_millis(200));
        !cached_files(folder, "cache", made).is_empty()
    };
    assert!((0..4500).any(is_made), "{made} was never made");
    File::open(folder.path().join("cache/judge-v1/precompiling")).unwrap().lock().unwrap();
    finished
}

/// Builds the source with the files and without them, and compares what the compiler made.
fn assert_same_build(folder: &TempDir, source: &str, output: &str) {
    let contents = |cache| {
        Vec::from_iter(cached_files(folder, cache, output).iter().map(|it| fs::read(it).unwrap()))
    };
    assert!(exits(0, &mut run(folder, "cache", source)).stderr.contains(USED));
    assert!(!exits(0, &mut run(folder, "empty", source)).stderr.contains(USED));
    let ordinary = contents("empty");
    assert!(ordinary.len() == 1 && contents("cache").contains(&ordinary[0]));
}

#[test]
fn a_batch_makes_the_header_and_it_never_changes_a_result() {
    if !have(&["g++"]) {
        return;
    }
    let strings = "stoi(string(\"4\") + to_string(2 * ONLINE_JUDGE))";
    let cases = [
        ("plain.cpp", printing("// a comment\n", strings), "AC", true),
        ("macro.cpp", printing("#define LIFE 42\n", "LIFE"), "AC", true),
        ("linker.cpp", printing("#pragma comment(linker, \"/STACK:9\")\n", "42"), "AC", true),
        ("unused.cpp", printing("#define _USE_MATH_DEFINES\n", "42"), "AC", true),
        // The header undefines this name, and that one breaks it.
        ("undefined.cpp", printing("#define max(a, b) 0\n", "max(41, 42)"), "AC", false),
        ("breaks.cpp", printing("#define vector 42\n", "42"), "CE", false),
        ("asserts.cpp", printing("#define NDEBUG\n", "assert(false), 42"), "AC", false),
        ("reordered.cpp", printing("#include <set>\n", "42"), "AC", false),
        ("forgot.cpp", "int main() { std::cout << 42; }\n".into(), "CE", false),
    ];
    let folder = workspace(&Vec::from_iter(cases.iter().map(|it| (it.0, it.1.as_str()))));
    let names = Vec::from_iter(cases.iter().map(|it| it.0)).join(" ");
    let finished = finish(&mut run(&folder, "cache", &names));
    for (index, (name, _, verdict, is_used)) in cases.iter().enumerate() {
        let mut lines = finished.stderr.lines().filter(|line| line.contains(name));
        let found =
            (&finished.json()["submissions"][index]["verdict"], lines.any(|it| it.contains(USED)));
        assert_eq!(found, (&(*verdict).into(), *is_used), "{name}\n{}", finished.stderr);
    }
    assert_eq!(cached_files(&folder, "cache", "stdc++.h.gch").len(), 1);
}

#[test]
fn one_source_with_pragmas_gets_its_header_in_the_background() {
    if !have(&["g++"]) {
        return;
    }
    let sorted = "[] { vector<string> v{\"2\", \"4\"}; sort(v.rbegin(), v.rend()); assert(false); return v[0] + v[1]; }()";
    let folder = workspace(&[
        ("first.cpp", &printing(PRAGMAS, "42")),
        ("second.cpp", &printing(&format!("#define LOCAL_SIZE 9\n{PRAGMAS}"), sorted)),
    ]);
    assert!(!run_and_wait(&folder, "first.cpp", "stdc++.h.gch").stderr.contains(USED));
    assert_same_build(&folder, "second.cpp", "out/main");
}

#[test]
fn java_compiles_to_the_same_classes_with_its_archive() {
    let program = |value| {
        format!(
            "public class Main {{ public static void main(String[] a) {{ System.out.println({value}); }} }}"
        )
    };
    if have(&["javac"]) {
        let folder = workspace(&[
            ("a.java", &program("42")),
            ("b.java", &program("\"4\" + (a.length + 2)")),
        ]);
        run_and_wait(&folder, "a.java", "classes.jsa");
        assert_same_build(&folder, "b.java", "Main.class");
    }
}

#[test]
fn kotlin_compiles_to_the_same_classes_with_its_archive() {
    if have(&["kotlinc", "javac"]) {
        let folder = workspace(&[
            ("a.kt", "fun main() = println(42)\n"),
            ("b.kt", "fun main() = println(listOf(40, 2).sumOf { it })\n"),
        ]);
        run_and_wait(&folder, "a.kt", "classes.jsa");
        assert_same_build(&folder, "b.kt", "MainKt.class");
    }
}

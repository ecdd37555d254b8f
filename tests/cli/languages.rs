//! The language table, shims, and `doctor`'s trial of each language.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;

use crate::common::have;
use crate::common::snapshot::assert_snapshot;
use crate::{assert_contains, exits, judge_in, workspace};

fn with_table(folder: &TempDir, arguments: &str) -> Command {
    let mut command = judge_in(folder, arguments);
    command.env("XDG_CONFIG_HOME", folder.path());
    command
}

fn first_on_path(folder: &TempDir, script: &str, command: &mut Command) {
    let script = folder.path().join(script);
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    command.env(
        "PATH",
        format!("{}:{}", script.parent().unwrap().display(), std::env::var("PATH").unwrap()),
    );
}

#[test]
fn every_built_in_language_works_in_both_tiers() {
    let tools = "gcc g++ python3 pypy3 javac kotlinc go node mcs fpc ghc ocamlopt ruby php";
    if !have(&Vec::from_iter(tools.split(' '))) {
        return;
    }
    let folder = workspace(&[]);
    for tier in ["namespaces", "landlock"] {
        if !crate::tiers::is_available(tier) {
            continue;
        }
        // The samples differ for each tier, so that the second tier cannot reuse the builds of the first.
        let table = include_str!("../../crates/core/src/language/languages.toml")
            .parse::<toml::Table>()
            .unwrap();
        let marked = table.iter().map(|(id, keys)| {
            let sample =
                keys.get("sample").unwrap_or(&table["python3"]["sample"]).as_str().unwrap();
            format!("[{id}]\nsample = {:?}\n", format!("{sample}{}", "\n".repeat(tier.len())))
        });
        fs::create_dir_all(folder.path().join("judge")).unwrap();
        fs::write(folder.path().join("judge/languages.toml"), marked.collect::<String>()).unwrap();
        let report =
            exits(0, &mut with_table(&folder, &format!("doctor --json --sandbox {tier}"))).json();
        let languages = report["languages"].as_array().unwrap();
        assert_eq!((languages.len(), &report["sandbox"]), (15, &tier.into()));
        assert!(languages.iter().all(|language| language["status"] == "ok"), "{report}");
        // How wide the spread is depends on the machine's load.
        for phase in ["idle", "busy"] {
            let spread = &report["timing"]["spread"];
            assert!(spread[phase]["runs"].as_u64() >= Some(3), "{report}");
            assert!(spread[phase]["fastest_ms"].as_f64() > Some(0.0), "{report}");
            assert!(spread[format!("{phase}_percent")].is_u64(), "{report}");
        }
    }
}

#[test]
fn doctor_gives_the_remedy_for_a_missing_language() {
    let finished = exits(0, judge_in(&workspace(&[]), "doctor").env("PATH", "/nonexistent"));
    assert_contains(&finished.stdout, &["missing spread      not measured: C needs `gcc`"]);
    // The sections before this one describe the machine.
    assert_snapshot!(finished.stdout.split_once("\nLanguages\n").unwrap().1);
}

#[test]
fn a_user_adds_a_language() {
    let table = "[shell]\nextensions = [\"sh\"]\ntool = [\"sh\"]\nrun = [\"{tool}\", \"{program}/{entry}\"]\nprocesses = 4";
    let folder =
        workspace(&[("judge/languages.toml", table), ("a.sh", "n=$(cat); echo $((2 * n))")]);
    assert_eq!(
        exits(0, &mut with_table(&folder, "run p a.sh --json")).submission()["language"],
        "shell"
    );
}

#[test]
fn changed_flags_make_a_new_build() {
    let source = r#"fn main() { println!("{}", if cfg!(right) { 42 } else { 0 }); }"#;
    let folder = workspace(&[
        ("judge/languages.toml", "[rust]\nflags = [\"--cfg=right\"]"),
        ("a.rs", source),
    ]);
    exits(1, &mut judge_in(&folder, "run p a.rs"));
    exits(0, &mut with_table(&folder, "run p a.rs"));
}

#[test]
fn a_broken_toolchain_is_never_the_contestants_compile_error() {
    let folder = workspace(&[("judge/languages.toml", "[rust]\nflags = [\"--no-such-flag\"]")]);
    let finished = exits(3, &mut with_table(&folder, "run p double.rs --json"));
    assert_eq!(finished.submission()["verdict"], "JE");
    assert_contains(&finished.stderr, &["Rust toolchain", "no-such-flag"]);
}

/// The shim needs a file in a private folder, so it would fail in the sandbox.
#[test]
fn the_tool_behind_a_shim_is_the_one_that_runs() {
    let java = "class A { public static void main(String[] a) { System.out.print(42); } }";
    for (tool, source, text) in [
        ("python3", "a.py", "print(42)"),
        ("node", "a.js", "console.log(42)"),
        ("javac", "A.java", java),
    ] {
        if !have(&[tool]) {
            continue;
        }
        let shim = format!("#!/bin/sh\n. \"${{0%/*}}/../settings\" && exec {tool} \"$@\"\n");
        let settings = format!("PATH='{}'", std::env::var("PATH").unwrap());
        let script = format!("home/shims/{tool}");
        let folder = workspace(&[(&script, &shim), ("home/settings", &settings), (source, text)]);
        let mut command = judge_in(&folder, &format!("run p {source}"));
        first_on_path(&folder, &script, &mut command);
        exits(0, &mut command);
    }
}

/// A stand-in for conda's compilers, which need a folder beside `bin`.
#[test]
fn a_conda_environment_shows_its_sysroot_and_nothing_private() {
    let compiler = "#!/bin/sh\nroot=${0%/bin/*}\ncat $root/envs/secret && exit 1\n\
                    cp $root/x86_64-conda-linux-gnu/sysroot/start out/main";
    let folder = workspace(&[
        ("judge/languages.toml", "[c]\nrun = ['/bin/sh', '{program}/main']"),
        ("conda/conda-meta/history", ""),
        ("conda/envs/secret", ""),
        ("conda/bin/gcc", compiler),
        ("conda/x86_64-conda-linux-gnu/sysroot/start", "echo 42"),
        ("a.c", ""),
    ]);
    let mut command = with_table(&folder, "run p a.c");
    first_on_path(&folder, "conda/bin/gcc", &mut command);
    exits(0, &mut command);
}

#[test]
fn a_toolchain_file_beside_a_submission_is_ignored() {
    let folder = workspace(&[("rust-toolchain.toml", "[toolchain]\npath = \"/nonexistent\"")]);
    exits(
        0,
        judge_in(&folder, "run p double.rs")
            .env("JUDGE_CACHE", folder.path().join("cache"))
            .env_remove("RUSTUP_TOOLCHAIN"),
    );
}

#[test]
fn a_source_named_like_a_standard_module_does_not_shadow_it() {
    if have(&["python3"]) {
        let folder = workspace(&[("string.py", "import string\nprint(string.digits[4] + '2')")]);
        exits(0, &mut judge_in(&folder, "run p string.py"));
    }
}

#[test]
fn rust_of_either_edition_compiles() {
    let older = r#"fn main() { let gen = 42; println!("{gen}"); }"#;
    let newer = r#"fn main() { if let Some(n) = Some(42) && n > 0 { println!("{n}"); } }"#;
    exits(
        0,
        &mut judge_in(
            &workspace(&[("older.rs", older), ("newer.rs", newer)]),
            "run p older.rs newer.rs",
        ),
    );
}

#[test]
fn globals_too_large_to_link_statically_still_link() {
    if have(&["gcc"]) {
        let source = "#include <stdio.h>\nstatic volatile char big[3000000000];\nint main(void) { printf(\"%d\", big[7] + 42); }";
        exits(0, &mut judge_in(&workspace(&[("a.c", source)]), "run p a.c"));
    }
}

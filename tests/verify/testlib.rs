//! Programs that include `testlib.h`, with a stand-in for it.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::common::{Finished, checkout, finish, folder, have, judge, read};
use crate::support::{findings, text};

const GROUPS: &str = "[[group]]\nname = 'small'\npoints = 30\nfiles = ['small/*.in']\n\
                      [[group]]\nname = 'large'\npoints = 70\nrequires = ['small']\nfiles = ['large/*.in']\n";
const CHECKED: &str =
    "[checker]\nprogram = 'checker.cpp'\n[validator]\nprogram = 'jury/validator.cpp'\n";

fn fixture(name: &str) -> String {
    read(checkout("testdata/testlib").join(name))
}

/// A folder with the problem `echo`, and the shared header in `config/`.
fn setting(keys: &str, files: &[(&str, &str)]) -> TempDir {
    let usual = [
        ("config/judge/testlib.h", &*fixture("testlib.h")),
        ("echo/problem.toml", &format!("name = 'Echo'\n{keys}\n{GROUPS}")),
        ("echo/statement.md", "Print n."),
        ("echo/checker.cpp", &fixture("checker.cpp")),
        ("echo/interactor.cpp", &fixture("interactor.cpp")),
        ("echo/jury/validator.cpp", &fixture("validator.cpp")),
        ("echo/solutions/accepted/echo.py", "print(input())"),
        ("echo/solutions/wrong_answer/two.py", "input()\nprint(2)"),
        ("echo/small/1.in", "1\n"),
        ("echo/small/2.in", "10\n"),
        ("echo/large/1.in", "99\n"),
    ];
    folder(&[&usual, files].concat())
}

fn run_in(folder: &Path, words: &str) -> Finished {
    let mut command = judge();
    finish(
        command
            .env("XDG_CONFIG_HOME", folder.join("config"))
            .current_dir(folder)
            .args(words.split(' ')),
    )
}

#[test]
fn a_checker_and_a_validator_need_no_keys_and_are_exported_with_the_shared_header() {
    if !have(&["g++", "python3"]) {
        return;
    }
    let folder = setting(CHECKED, &[("eleven.in", "11\n")]);
    let run = |words| run_in(folder.path(), words);
    let report = run("verify echo --json").json();
    assert_eq!(findings(&report), ["warning unreached-bound"], "{report}");
    let message = text(&report["findings"][0]["message"]);
    assert!(
        message.starts_with("no test in the group large reaches the upper bound of n (100)\n"),
        "{message}"
    );
    assert_eq!(run("validate echo eleven.in --group small").code, 1);
    assert_eq!(run("validate echo eleven.in --group large").code, 0);

    assert_eq!(run("export echo --out exported").code, 0);
    fs::remove_dir_all(folder.path().join("config")).unwrap();
    fs::write(folder.path().join("exported/data/secret/1-small/1.in"), "11\n").unwrap();
    assert!(run("validate exported").stdout.contains("violates the range"));
    let solutions = "echo/solutions/accepted/echo.py --json";
    fs::write(folder.path().join("exported/data/secret/1-small/1.in"), "1\n").unwrap();
    assert_eq!(
        run_in(folder.path(), &format!("run exported {solutions}")).submission()["score"],
        100
    );
}

#[test]
fn an_interactor_needs_no_key() {
    if have(&["g++", "python3"]) {
        let folder = setting("[interactor]\nprogram = 'interactor.cpp'", &[]);
        let words =
            "run echo echo/solutions/accepted/echo.py echo/solutions/wrong_answer/two.py --json";
        let report = run_in(folder.path(), words).json();
        assert_eq!([0, 1].map(|index| &report["submissions"][index]["verdict"]), ["AC", "WA"]);
    }
}

#[test]
fn a_missing_header_is_asked_for_once() {
    // A header that is installed for the whole system would be found.
    let is_installed =
        ["/usr", "/usr/local"].iter().any(|it| Path::new(it).join("include/testlib.h").exists());
    if have(&["g++", "python3"]) && (!is_installed || crate::common::skip("testlib.h is installed"))
    {
        let folder = setting(CHECKED, &[]);
        let shared = folder.path().join("config/judge/testlib.h");
        fs::remove_file(&shared).unwrap();
        let report = run_in(folder.path(), "verify echo --json").json();
        let [only] = report["findings"].as_array().unwrap().as_slice() else { panic!("{report}") };
        let message = text(&only["message"]);
        assert!(
            message.starts_with("checker.cpp includes testlib.h, which was not found"),
            "{message}"
        );
        assert!(
            message.contains(&format!("{}, once for all problems", shared.display())),
            "{message}"
        );
    }
}

#[test]
fn a_header_that_was_changed_for_another_judge_is_not_taken_for_testlib() {
    if !have(&["g++", "python3"]) {
        return;
    }
    let run = |header: &str| {
        let checker = "#include \"testlib.h\"\nint main() { return ACCEPTED; }";
        let folder = setting(CHECKED, &[("echo/testlib.h", header), ("echo/checker.cpp", checker)]);
        run_in(folder.path(), "run echo echo/solutions/accepted/echo.py")
    };
    assert_eq!(run("#define OK_EXIT_CODE 42\n#define ACCEPTED OK_EXIT_CODE").code, 0);
    let unclear = run("#define ACCEPTED 0\nconst char* message = \"translate:success\";");
    assert!(
        unclear.code == 2 && unclear.stderr.contains("protocol = \"cms\""),
        "{}",
        unclear.stderr
    );
}

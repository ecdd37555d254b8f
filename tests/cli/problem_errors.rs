//! A mistake in a problem is refused with its file, its line and a remedy.

use crate::{assert_has, exits, judge_in, workspace};

/// The manifest follows a first line with the name.
#[track_caller]
fn refuses(manifest: &str, line: usize, words: &[&str]) {
    let manifest = format!("name = \"Double\"\n{manifest}");
    let folder = workspace(&[
        ("p/problem.toml", &manifest),
        ("p/tests/1.in", ""),
        ("p/tests/1.ans", ""),
        ("p/gen.rs", ""),
    ]);
    let stderr = exits(2, &mut judge_in(&folder, "run p double.rs")).stderr;
    let quoted = format!("{line} | {}", manifest.lines().nth(line - 1).unwrap());
    assert_has(
        &stderr,
        &[&[format!("p/problem.toml:{line}:").as_str(), &quoted, "help: "], words].concat(),
    );
}

#[test]
fn an_unknown_key_gets_the_nearest_known_one() {
    refuses("[limits]\nmemroy = 5", 3, &["did you mean `memory`?"]);
    refuses("[limit]", 2, &["did you mean `limits`?"]);
    refuses(
        "[[group]]\nname = \"a\"\ngenerate = [\n{ command = \"gen.rs\", cuont = 2 }]",
        5,
        &["did you mean `count`?"],
    );
    refuses("[checker]\ncompare = \"token\"", 3, &["did you mean `tokens`?"]);
}

#[test]
fn a_value_of_the_wrong_kind() {
    refuses("[limits]\ntime = \"1s\"", 3, &["expected a number", "without quotes or a unit"]);
    refuses("[limits]\ntime = 1,5", 3, &["a decimal point"]);
    refuses("[group]\nname = \"a\"", 2, &["double brackets"]);
    refuses("reference = “a.rs”", 2, &["curly quotes"]);
    refuses("```", 2, &["remove the ``` lines"]);
}

#[test]
fn a_value_out_of_range() {
    for value in [
        "time = 0",
        "time = nan",
        "time = inf",
        "memory = -1",
        "memory = 268435456",
        "processes = 0",
    ] {
        refuses(&format!("[limits]\n{value}"), 3, &["out of range"]);
    }
    refuses("[checker]\ntolerance = -1", 3, &["out of range"]);
    refuses(
        "[[group]]\nname = \"a\"\ngenerate = [{ command = \"gen.rs\", count = 99999999999 }]",
        4,
        &["out of range"],
    );
}

#[test]
fn keys_that_contradict_each_other() {
    refuses("[checker]\nprogram = \"gen.rs\"\ntolerance = 0.1", 4, &["its own comparing"]);
    refuses("[checker]\ncompare = \"exact\"\ntolerance = 0.1", 4, &["forgives nothing"]);
    refuses("[checker]\nprotocol = \"testlib\"", 3, &["needs a program"]);
}

#[test]
fn groups_that_cannot_be() {
    let group = |name: &str, rest: &str| {
        format!("[[group]]\nname = \"{name}\"\nfiles = [\"tests/*.in\"]\n{rest}\n")
    };
    refuses(&group("../up", ""), 3, &["folder"]);
    refuses(&(group("a", "") + &group("a", "")), 7, &["two groups"]);
    refuses(&group("a", "requires = [\"a\"]"), 5, &["only those above"]);
    refuses(
        &(group("small", "") + &group("b", "requires = [\"smal\"]")),
        9,
        &["did you mean `small`?"],
    );
    refuses("[[group]]\nname = \"a\"", 3, &["no tests"]);
}

#[test]
fn files_that_are_not_there() {
    refuses("[validator]\nprogram = \"gem.rs\"", 3, &["did you mean gen.rs?"]);
    refuses("[[group]]\nname = \"a\"\nfiles = [\"data/*.in\"]", 4, &["no file matches"]);
    refuses("[[group]]\nname = \"a\"\nfiles = [\"tests/*\"]", 4, &["answer file 1.ans"]);
    refuses("[[group]]\nname = \"a\"\ngenerate = [\"gen.rs {sede}\"]", 4, &["{seed}"]);
}

#[test]
fn a_manifest_saved_on_windows_reads_the_same() {
    let text = "\u{feff}name = \"Größe\"\r\n[limits]\r\ntime = 3\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let folder = workspace(&[("p/tests/1.in", "1"), ("p/tests/1.out", "2")]);
        std::fs::write(folder.path().join("p/problem.toml"), bytes).unwrap();
        assert_has(
            &exits(0, &mut judge_in(&folder, "run p double.rs")).stdout,
            &["Größe · 1 test · 3 s"],
        );
    }
}

#[test]
fn mistakes_on_the_command_line() {
    let folder = workspace(&[("notes.txt", "")]);
    for (arguments, words) in [
        ("run card-pile double.rs", "did you mean `card-piles`?"),
        ("run double.rs p", "name the problem first"),
        ("run p absent.rs", "cannot read absent.rs"),
        ("run p notes.txt", "--language"),
        ("run p double.rs --language cobol", "the languages are"),
        ("run p double.rs --test 7", "tests/1"),
        ("run p double.rs --time-limit nan", "give a number"),
        ("run p /dev/zero --language c", "not a regular file"),
    ] {
        assert_has(&exits(2, &mut judge_in(&folder, arguments)).stderr, &[words]);
    }
}

#[test]
fn with_json_an_error_is_a_document_too() {
    let document = exits(2, &mut judge_in(&workspace(&[]), "run absent double.rs --json")).json();
    assert_eq!(document["schema"], 1);
    assert_has(document["error"]["message"].as_str().unwrap(), &["absent"]);
}

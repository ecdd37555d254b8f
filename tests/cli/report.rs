//! What a contestant reads.

use crate::common::checkout;
use crate::{assert_has, exits, judge_in, workspace};

/// Without the last line, whose measurements vary.
fn steady_part(report: &str) -> &str {
    let start = report.find("\n\n").unwrap() + 2;
    &report[start..report.trim_end().rfind('\n').unwrap()]
}

#[test]
fn a_wrong_answer_shows_the_input_the_difference_and_how_to_rerun() {
    let folder = workspace(&[("my sol.rs", r#"fn main() { println!("Enter n: 42"); }"#)]);
    let stdout =
        exits(1, judge_in(&folder, "run p 'my sol.rs' --time-limit 5").env_remove("JUDGE_SANDBOX"))
            .stdout;
    let (shown, hint) = steady_part(&stdout).split_once("  hint: ").unwrap();
    let expected = r#"my sol.rs (Rust)
  WA  tests  0/1 passed

  WA on tests/1: line 1, token 1: expected "42", got "Enter"
  input:
    21
  diff (- expected, + output):
    1 - 42
    1 + Enter n: 42
"#;
    assert_eq!(shown, expected);
    assert_has(
        hint,
        &["prompt", "\n  rerun: judge run p 'my sol.rs' --test tests/1 --time-limit 5\n"],
    );
    assert_has(
        stdout.lines().last().unwrap(),
        &["WA wrong answer · time ", " of 5 s · memory ", " of 1024 MiB"],
    );

    let rerun = hint.split_once("rerun: judge ").unwrap().1;
    assert_eq!(
        steady_part(&exits(1, judge_in(&folder, rerun).env_remove("JUDGE_SANDBOX")).stdout),
        steady_part(&stdout)
    );
}

#[test]
fn messages_name_the_contestants_own_file() {
    let folder = workspace(&[
        ("typo.rs", "fn main() { oops }"),
        ("panics.rs", "fn main() { panic!(\"no\") }"),
    ]);
    assert_has(
        &exits(1, &mut judge_in(&folder, "run p typo.rs")).stdout,
        &["--> typo.rs:1:13", "CE compile error"],
    );
    assert_has(
        &exits(1, &mut judge_in(&folder, "run p panics.rs")).stdout,
        &["exit code 101", "panics.rs:1:13"],
    );
}

#[test]
fn colour_appears_only_when_wanted() {
    let folder = workspace(&[]);
    let coloured = |variables: &[(&str, &str)]| {
        let finished =
            exits(0, judge_in(&folder, "run p double.rs").envs(variables.iter().copied()));
        assert_eq!(finished.stderr, "");
        finished.stdout.contains('\x1b')
    };
    assert_eq!(
        [
            coloured(&[]),
            coloured(&[("CLICOLOR_FORCE", "1")]),
            coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
        ],
        [false, true, false]
    );
}

#[test]
fn a_transcript_is_of_the_run_itself() {
    let solution = checkout("problems/rotating-coins/solutions/accepted/eight_moves.rs");
    let folder = workspace(&[]);
    let ran = exits(
        0,
        judge_in(&folder, "run rotating-coins --test sample --transcript --json").arg(solution),
    );
    let transcript = &ran.submission()["tests"][0]["transcript"];
    assert_eq!(transcript["is_rerun"], false);
    assert_eq!(transcript["lines"][1], serde_json::json!({"from": "solution", "text": "ABCD"}));
}

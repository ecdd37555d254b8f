//! Output-only tasks in a contest.

use judge_core::archive::{self, UnpackLimits};
use tempfile::TempDir;

use crate::common::{self, zip};
use crate::server::{Client, Response, Server, between, contest, serve, write};

const TASK: &str = r#"name = "Sums"
type = "output-only"
[[group]]
name = "sample"
files = ["samples/*.in", "large/3.in"]
[[group]]
name = "small"
points = 10
scoring = "each"
files = ["small/*.in"]
[[group]]
name = "large"
points = 90
files = ["large/*.in"]
"#;

/// `small` has `small-1`, `a` and `b`. `large` has `large-1` and `3`, which is a sample too.
pub fn output_only_contest(keys: &str) -> TempDir {
    let folder = contest(keys);
    write(&folder, "sum/problem.toml", TASK);
    for (test, answer) in [("small/a", "7"), ("small/b", "8"), ("large/3", "735193")] {
        write(&folder, &format!("sum/{test}.in"), format!("input of {test}"));
        write(&folder, &format!("sum/{test}.ans"), answer);
    }
    folder
}

pub fn send(client: &Client, files: &[(&str, &[u8])]) -> Response {
    client.upload("/submit", &[("problem", "sum")], files)
}

/// The submission's path and its verdict.
#[track_caller]
fn judged(client: &Client, files: &[(&str, &[u8])]) -> (String, String) {
    let response = send(client, files);
    assert_eq!(response.status, 303, "{response}");
    (response.header("location").into(), client.verdict(response.header("location")))
}

#[test]
fn inputs_are_handed_out_from_the_start_and_answers_never() {
    let folder = output_only_contest("");
    let server = Server::start(&mut serve(folder.path()));
    let (ada, files) = (server.client("ada"), "/problems/sum/files");
    for name in ["inputs.zip", "input-a.in"] {
        assert_eq!(ada.get(&format!("{files}/{name}")).status, 404);
    }
    send(&ada, &[("x.out", b"7")]).assert_error(403, "has not started");

    server.client("root").act("/jury/start", &[]);
    assert_eq!(ada.page(&format!("{files}/input-a.in")), "input of small/a");
    let names = |name: &str| {
        let limits = UnpackLimits { entries: 99, bytes: 9999, depth: 1 };
        let files = archive::unzip(&ada.get(&format!("{files}/{name}")).bytes, name, limits);
        Vec::from_iter(files.unwrap().into_iter().map(|(name, _)| name)).join(" ")
    };
    assert_eq!(names("inputs.zip"), "small-1.in a.in b.in large-1.in 3.in");
    assert_eq!(names("samples.zip"), "1.in 1.ans");
    let (path, verdict) = judged(&ada, &[("3.out", b"0")]);
    assert_eq!(verdict, "✗ Wrong answer");
    assert!(!(ada.page("/problems/sum") + &ada.page(&path)).contains("735193"));
}

#[test]
fn full_feedback_has_no_answer_until_the_tests_are_opened() {
    let folder = output_only_contest("feedback = 'full'");
    let server = Server::running(&folder);
    let (ada, root) = (server.client("ada"), server.client("root"));
    let (path, _) = judged(&ada, &[("3.out", b"0")]);
    let learned = || {
        let (page, answer) = (ada.page(&path), ada.get(&format!("{path}/tests/1/answer")).text);
        [page.contains("large/3"), page.contains("735193"), answer.contains("735193")]
    };
    assert_eq!(learned(), [true, false, false]);
    root.act("/jury/end", &[]);
    root.act("/jury/materials", &[("open", "tests")]);
    assert_eq!(learned(), [true; 3]);
}

#[test]
fn each_tests_best_result_counts() {
    let folder = output_only_contest("scoring = 'ioi'");
    let server = Server::running(&folder);
    let ada = server.client("ada");
    let first =
        zip::<&[u8]>(&[("me/large/1.out", b"735191"), ("me/a.txt", b"7"), ("me/notes.md", b"?")]);
    let (path, verdict) = judged(&ada, &[("all.zip", &first)]);
    assert_eq!(verdict, "Partly right, 3.33 / 100");
    let page = ada.page(&path);
    assert!(page.contains("me/notes.md") && page.contains("small-1.out, b.out, 3.out"), "{page}");

    // A worse output costs nothing, and a subtask's tests may come apart.
    let (second, _) = judged(&ada, &[("a.out", b"0"), ("3.out", b"735193\r\n")]);
    assert_eq!(ada.board("/scoreboard.csv")[0], "1,ada,Ada <b>,0,0,93.333333");
    assert!(between(&ada.page("/problems/sum"), "Total", "</tr>").contains("93.33"));
    judged(&ada, &[("output_b.txt", b"8"), ("small-1.out", b"42")]);
    let board = ada.board("/scoreboard.csv");
    assert_eq!(board[0], "1,ada,Ada <b>,1,0,100");

    write(&folder, "feed.ndjson", server.api("root").feed());
    let feed = folder.path().join("feed.ndjson");
    let ranked = common::finish(common::judge().arg("standings").arg(feed).args(["--csv", "-"]));
    assert_eq!(Vec::from_iter(ranked.stdout.lines().skip(1)), board, "{}", ranked.stderr);

    server.client("jo").act(&format!("/jury{second}/ignore"), &[]);
    assert_eq!(ada.board("/scoreboard.csv")[0], "1,ada,Ada <b>,0,0,10");
}

#[test]
fn uploads_have_a_limit_of_their_own_and_must_fit_the_tests() {
    let folder = output_only_contest("output_limit = 2\nsource_limit = 1");
    let server = Server::running(&folder);
    let ada = server.client("ada");
    judged(&ada, &[("a.out", &vec![b' '; 2 << 20])]);
    let packed = zip(&[("a.out", &vec![b' '; 3 << 20])]);
    send(&ada, &[("small.zip", &packed)]).assert_error(400, "of 2 MiB in all when unpacked");
    send(&ada, &[("a.out", b"7"), ("A.txt", b"8")]).assert_error(400, "are both for a.in");
    send(&ada, &[("1.out", b"7")]).assert_error(400, "could be for large-1.in or for small-1.in");
    send(&ada, &[("cut.zip", &packed[..99])]).assert_error(400, "is damaged");
    ada.try_to_submit("int main() {}").assert_error(400, "this task takes outputs");
}

#[test]
fn the_submit_command_sends_a_folder() {
    let folder = output_only_contest("scoring = 'ioi'");
    let server = Server::running(&folder);
    let home =
        common::folder(&[("out/large-1.out", "735191"), ("out/3.out", "735193"), ("out/3.in", "")]);
    let mut command = common::judge();
    command.current_dir(&home).env("JUDGE_PASSWORD", "ada-password");
    let finished =
        common::finish(command.args(["submit", "out", "-u", "ada", "--url", &server.url]));
    common::snapshot::assert_snapshot!(finished.stdout);
    assert!(server.public_api().values("/languages", "id").contains("outputs"));
}

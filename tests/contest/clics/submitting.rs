//! Submitting by the standard request, and by DOMjudge's form.

use serde_json::{Value, json};

use super::caller::{Caller, request, unzipped, with, zip};
use crate::common::have;
use crate::server::{RIGHT, Reply, Server, contest, query};

/// As DOMjudge's client sends it.
fn form(caller: &Caller, fields: &[(&str, &str)], files: &[(&str, &str)]) -> Reply {
    let fields = fields.iter().map(|(name, value)| (format!("\"{name}\""), value));
    let files = files.iter().map(|(name, text)| (format!("\"code[]\"; filename=\"{name}\""), text));
    let part = |(name, text)| {
        format!("--cut\r\nContent-Disposition: form-data; name={name}\r\n\r\n{text}\r\n")
    };
    let body = String::from_iter(fields.chain(files).map(part)) + "--cut--\r\n";
    caller.clone().with("content-type", "multipart/form-data; boundary=cut").send(
        "POST",
        "submissions",
        body,
    )
}

#[test]
fn both_requests_are_taken_and_bad_ones_are_refused() {
    if !have(&["gcc", "python3"]) {
        return;
    }
    let folder = contest("languages = ['c', 'python3']\nsource_limit = 4");
    let server = Server::running(&folder);
    let (ada, root) = (server.caller("ada"), server.caller("root"));
    let good = request(&zip(&[("a.c", "#include \"sum.h\""), ("sum.h", RIGHT)]));
    let send = |more: Value| ada.post("submissions", &with(good.clone(), more));

    let reply = send(json!({"team_id": "ada", "entry_point": "a.c", "time": null}));
    assert_eq!((reply.status, reply.header("location")), (201, "/api/contests/test/submissions/1"));
    assert_eq!(reply.json(), ada.json("submissions/1"));
    assert_eq!(reply.json()["entry_point"], json!(null), "C has none");
    assert_eq!(reply.json()["files"][0]["href"], "contests/test/submissions/1/files");
    assert_eq!(unzipped(&ada.get("submissions/1/files").bytes, "sum.h"), RIGHT);
    assert_eq!(ada.verdict("1"), "AC");

    let reply = form(&ada, &[("problem", "sum"), ("language", "c")], &[("a.c", RIGHT)]);
    assert_eq!(reply.json()["id"], "2");
    assert_eq!(server.visitor().get("/team/submission/2").header("location"), "/submissions/2");
    let scripts = [
        ("add.py", "def add(a, b): return a + b"),
        ("go.py", "from add import *\nprint(add(*map(int, input().split())))"),
    ];
    let reply =
        form(&root, &[("problem", "a"), ("entry_point", "go.py"), ("team_id", "bob")], &scripts);
    assert_eq!(
        ["team_id", "language_id", "entry_point"].map(|key| reply.json()[key].clone()),
        ["bob", "python3", "go.py"]
    );
    assert_eq!([ada.verdict("2"), ada.verdict("3")], ["AC"; 2]);
    assert_eq!(
        query(&folder, "SELECT actor FROM log WHERE action = 'made submission 3 for bob'"),
        ["root"]
    );

    let file = good["files"][0].clone();
    for (more, status, words) in [
        (json!({"team_id": "bob"}), 403, "Only an admin"),
        (json!({"time": "2027-01-15T17:00:00Z"}), 400, "Leave out `time`"),
        (json!({"id": "9"}), 400, "Leave out `id`"),
        (json!({"problem_id": "product"}), 400, "one of the problems"),
        (json!({"problem_id": 1}), 400, "must be a string"),
        (json!({"language_id": "cpp"}), 400, "contest's languages"),
        (json!({"language_id": null}), 400, "`language_id` is missing"),
        (json!({"files": [file, file]}), 400, "one zip"),
        (json!({"files": [with(file.clone(), json!({"mime": "text/x-c"}))]}), 400, "`mime`"),
        (json!({"files": [{"data": "?"}]}), 400, "base64"),
        (json!({"files": [{"data": "A".repeat(90_000)}]}), 413, "too large"),
    ] {
        send(more).is_refused(status, words);
    }
    ada.send("POST", "submissions", "[".repeat(9000)).is_refused(400, "not a JSON object");
    form(&ada, &[("problem", "sum"), ("language", "c")], &[]).is_refused(400, "empty");
    form(&ada, &[], &[("a.c", RIGHT)]).is_refused(400, "`problem` is missing");

    let mut bomb = zip(&[("a.c", &" ".repeat(1 << 20))]);
    // Its directory now declares one byte.
    let directory = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[directory + 24..directory + 28].copy_from_slice(&1u32.to_le_bytes());
    let names = Vec::from_iter((0..65).map(|number| format!("{number}.c")));
    let many = zip(&Vec::from_iter(names.iter().map(|name| (&**name, "x"))));
    for (archive, words) in [
        (bomb, "the submission is"),
        (zip(&[("a.c", &" ".repeat(4097))]), "more than 4 KiB"),
        (many, "more than 64 files"),
        (RIGHT.into(), "not an archive"),
        (zip(&[]), "empty"),
    ] {
        ada.post("submissions", &request(&archive)).is_refused(400, words);
    }
    for name in ["../a.c", "/a.c", "src/a.c", "src\\a.c", "-a.c", "a\n.c"] {
        ada.post("submissions", &request(&zip(&[(name, RIGHT)])))
            .is_refused(400, "Rename the file");
    }
    assert_eq!(root.each("submissions", "id"), "1 2 3");
}

//! Submitting by the standard request, and by DOMjudge's form.

use serde_json::{Value, json};

use super::api_client::{ApiClient, request, unzipped, with};
use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{have, zip};
use crate::server::{RIGHT, Response, Server, contest, query};

/// Submits a multipart form, as DOMjudge's client does.
fn form(client: &ApiClient, fields: &[(&str, &str)], files: &[(&str, &str)]) -> Response {
    let fields = fields.iter().map(|(name, value)| (format!("\"{name}\""), value));
    let files = files.iter().map(|(name, text)| (format!("\"code[]\"; filename=\"{name}\""), text));
    let part = |(name, text)| {
        format!("--cut\r\nContent-Disposition: form-data; name={name}\r\n\r\n{text}\r\n")
    };
    let body = String::from_iter(fields.chain(files).map(part)) + "--cut--\r\n";
    client.clone().with("content-type", "multipart/form-data; boundary=cut").send(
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
    let (ada, root) = (server.api("ada"), server.api("root"));
    let good = request(&zip(&[("a.c", "#include \"sum.h\""), ("sum.h", RIGHT)]));
    let send = |more: Value| ada.post("submissions", &with(good.clone(), more));

    let response = send(json!({"team_id": "ada", "entry_point": "a.c", "time": null}));
    assert_eq!(
        (response.status, response.header("location")),
        (201, "/api/contests/test/submissions/1")
    );
    assert_eq!(response.json(), ada.json("submissions/1"));
    assert_eq!(response.json()["entry_point"], json!(null), "C has none");
    assert_eq!(response.json()["files"][0]["href"], "contests/test/submissions/1/files");
    assert_eq!(unzipped(&ada.get("submissions/1/files").bytes, "sum.h"), RIGHT);
    assert_eq!(ada.verdict("1"), "AC");

    let response = form(&ada, &[("problem", "sum"), ("language", "c")], &[("a.c", RIGHT)]);
    assert_eq!(response.json()["id"], "2");
    assert_eq!(server.visitor().get("/team/submission/2").header("location"), "/submissions/2");
    let scripts = [
        ("add.py", "def add(a, b): return a + b"),
        ("go.py", "from add import *\nprint(add(*map(int, input().split())))"),
    ];
    let response =
        form(&root, &[("problem", "a"), ("entry_point", "go.py"), ("team_id", "bob")], &scripts);
    assert_eq!(
        ["team_id", "language_id", "entry_point"].map(|key| response.json()[key].clone()),
        ["bob", "python3", "go.py"]
    );
    assert_eq!([ada.verdict("2"), ada.verdict("3")], ["AC"; 2]);
    assert_eq!(
        query(&folder, "SELECT actor FROM log WHERE action = 'made submission 3 for bob (Bob)'"),
        ["root"]
    );

    let file = good["files"][0].clone();
    let with_mime = with(file.clone(), json!({"mime": "text/x-c"}));
    let bad_requests = [
        ("another team", send(json!({"team_id": "bob"}))),
        ("a time", send(json!({"time": "2027-01-15T17:00:00Z"}))),
        ("an id", send(json!({"id": "9"}))),
        ("unknown problem", send(json!({"problem_id": "product"}))),
        ("numeric problem", send(json!({"problem_id": 1}))),
        ("unknown language", send(json!({"language_id": "cpp"}))),
        ("no language", send(json!({"language_id": null}))),
        ("two zips", send(json!({"files": [file, file]}))),
        ("wrong mime", send(json!({"files": [with_mime]}))),
        ("not base64", send(json!({"files": [{"data": "?"}]}))),
        ("too large", send(json!({"files": [{"data": "A".repeat(90_000)}]}))),
        ("deep JSON", ada.send("POST", "submissions", "[".repeat(9000))),
        ("form without files", form(&ada, &[("problem", "sum"), ("language", "c")], &[])),
        ("form without a problem", form(&ada, &[], &[("a.c", RIGHT)])),
    ];
    assert_snapshot!("bad_requests", cases(bad_requests));

    let mut bomb = zip(&[("a.c", &" ".repeat(1 << 20))]);
    // Make the zip's central directory declare a size of one byte.
    let directory = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[directory + 24..directory + 28].copy_from_slice(&1u32.to_le_bytes());
    let names = Vec::from_iter((0..65).map(|number| format!("{number}.c")));
    let many = zip(&Vec::from_iter(names.iter().map(|name| (&**name, "x"))));
    let bad_archives = [
        ("larger than declared", bomb),
        ("over the source limit", zip(&[("a.c", &" ".repeat(4097))])),
        ("too many files", many),
        ("not a zip", RIGHT.into()),
        ("empty", zip::<&str>(&[])),
    ];
    let responses =
        bad_archives.map(|(label, zip)| (label, ada.post("submissions", &request(&zip))));
    assert_snapshot!("bad_archives", cases(responses));
    for name in ["../a.c", "/a.c", "src/a.c", "src\\a.c", "-a.c", "a\n.c"] {
        ada.post("submissions", &request(&zip(&[(name, RIGHT)])))
            .assert_error(400, "Rename the file");
    }
    assert_eq!(root.values("submissions", "id"), "1 2 3");
}

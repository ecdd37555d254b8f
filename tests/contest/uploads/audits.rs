//! Auditing uploads: in every format, and in the background.

use super::{assert_has, confirm, package, preview, send, upload};
use crate::common::{have, zip};
use crate::server::{RIGHT, Server, WRONG, contest, eventually, serve};

const POLYGON: &str = r#"<problem short-name="sum"><judging><testset name="tests">
<time-limit>2000</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual"/></tests></testset></judging>
<assets><checker type="testlib"><source path="files/check.cpp" type="cpp.g++17"/></checker></assets></problem>"#;
const CHECKER: &str = r#"#include "testlib.h"
int main(int, char **v) { return number(v[2]) != number(v[3]); }"#;
const HEADER: &str = r#"#include <stdio.h>
int number(char *path) { int n = -1; fscanf(fopen(path, "r"), "%d", &n); return n; }"#;
const TPS: &str = r#"{"name": "sum", "title": "Sum", "type": "Batch", "time_limit": 2,
"memory_limit": 256, "has_grader": false, "has_checker": false}"#;
const INPUT: &str = "1000 2\n";
const ANSWER: &str = "1002\n";

#[test]
fn a_package_of_each_format_is_audited_and_judges() {
    if !have(&["gcc", "g++"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let (ada, root) = (server.client("ada"), server.client("root"));
    let packages: [(&str, &[(&str, &str)]); 5] = [
        (
            "domjudge",
            &[
                ("domjudge-problem.ini", "timelimit = 2"),
                ("data/secret/1.in", INPUT),
                ("data/secret/1.ans", ANSWER),
            ],
        ),
        (
            "polygon",
            &[
                ("problem.xml", POLYGON),
                ("files/check.cpp", CHECKER),
                ("files/testlib.h", HEADER),
                ("tests/01", INPUT),
                ("tests/01.a", ANSWER),
            ],
        ),
        (
            "cms",
            &[
                (
                    "sum/task.yaml",
                    "name: sum\ntime_limit: 2\nmemory_limit: 256\ninfile: ''\noutfile: ''\nn_input: 1",
                ),
                ("sum/input/input0.txt", INPUT),
                ("sum/output/output0.txt", ANSWER),
                ("__MACOSX/sum/._task.yaml", ""),
            ],
        ),
        (
            "tps",
            &[
                ("problem.json", TPS),
                (
                    "subtasks.json",
                    r#"{"subtasks": {"full": {"index": 0, "score": 100, "validators": []}}}"#,
                ),
                ("solutions.json", r#"{"model.c": {"verdict": "model_solution"}}"#),
                ("gen/data", "@subtask full\nmanual 1.in\n"),
                ("gen/manual/1.in", INPUT),
                ("solution/model.c", RIGHT),
            ],
        ),
        (
            "library",
            &[
                ("common/testlib.h", HEADER),
                (
                    "sum/info.toml",
                    "title = 'Sum'\ntimelimit = 2\n[[tests]]\nname = 'example.in'\nnumber = 1",
                ),
                ("sum/gen/example_00.in", INPUT),
                ("sum/checker.cpp", CHECKER),
                ("sum/sol/correct.cpp", RIGHT),
            ],
        ),
    ];
    for (id, files) in packages {
        let (path, page) = upload(&root, &format!("{id}.zip"), &zip(files));
        assert!(page.contains("1 test") && !page.contains("jury-failure"), "{id}: {page}");
        confirm(&root, &preview(&root, &path, &[("contest", "test"), ("id", id)]), "");
        let verdicts = [RIGHT, WRONG].map(|source| {
            ada.verdict(
                &ada.act("/submit", &[("problem", id), ("language", "c"), ("source", source)]),
            )
        });
        assert_eq!(verdicts, ["✓ Accepted", "✗ Wrong answer"], "{id}");
    }
}

#[test]
fn a_long_audit_shows_its_findings_lets_judging_go_on_and_can_be_ended() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let start = || Server::start(serve(folder.path()).args(["--start-now", "--jobs", "1"]));
    let server = start();
    // Its solution takes a second on each test, so the audit outlasts every wait here.
    let names = Vec::from_iter(
        (0..1000).flat_map(|it| [format!("tests/t{it}.in"), format!("tests/t{it}.ans")]),
    );
    let contents = Vec::from_iter((0..1000).flat_map(|it| [format!("{it}\n"), "3\n".into()]));
    let mut files =
        Vec::from_iter(names.iter().zip(&contents).map(|(name, text)| (&**name, &**text)));
    files.extend([
        ("problem.toml", "name = 'Slow'\n[limits]\ntime = 60\n[validator]\nprogram = 'broken.c'"),
        ("broken.c", "int main(void) { return undeclared; }"),
        (
            "solutions/accepted/right.c",
            "#include <stdio.h>\n#include <unistd.h>\nint main(void) { sleep(1); puts(\"3\"); }",
        ),
    ]);
    let path =
        send(&server.client("root"), "slow.zip", &package(&files)).header("location").to_owned();
    let is_under_way = |server: &Server| {
        let root = server.client("root");
        let page = eventually("the solutions' turn", || {
            Some(root.page(&path)).filter(|it| it.contains("Now: testing"))
        });
        assert_has(&page, &["Being audited", "undeclared"]);
    };
    is_under_way(&server);
    drop(server);

    let server = start();
    is_under_way(&server);
    let (ada, root) = (server.client("ada"), server.client("root"));
    for submission in [(); 3].map(|()| ada.submit(RIGHT)) {
        assert_eq!(ada.verdict(&submission), "✓ Accepted");
    }
    assert_has(&root.page(&path), &["Being audited"]);
    root.act(&format!("{path}/delete"), &[]);
    assert_has(&upload(&root, "next.zip", &package(&[])).1, &["1 warning"]);
}

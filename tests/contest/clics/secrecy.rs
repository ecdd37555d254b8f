//! What the API and its feed must not tell.

use serde_json::json;

use super::caller::{COLLECTIONS, Caller};
use crate::common::have;
use crate::server::{RIGHT, Server, WRONG, contest, data, write};

fn everything(caller: &Caller) -> Vec<(&'static str, u16, String)> {
    let more = [
        "",
        "state",
        "scoreboard",
        "event-feed?stream=false",
        "awards/winner",
        "submissions/1",
        "submissions/1/files",
        "submissions/1/compiler-message",
        "judgements/1",
        "judgements/1-1",
        "judgements?submission_id=1",
        "judgements?judgement_type_id=AC",
        "runs/1.1",
        "runs?judgement_id=1",
    ];
    let read = |path| {
        let reply = caller.get(path);
        (path, reply.status, reply.text)
    };
    COLLECTIONS.into_iter().chain(more).map(read).collect()
}

#[test]
fn changing_frozen_verdicts_changes_no_public_byte() {
    if !have(&["gcc"]) {
        return;
    }
    for scoring in ["icpc", "ioi"] {
        let folder = contest(&format!("freeze = '2h'\nscoring = '{scoring}'"));
        let server = Server::running(&folder);
        let outsiders =
            |server: &Server| [server.public(), server.caller("bob")].each_ref().map(everything);
        let (ada, root) = (server.caller("ada"), server.client("root"));
        assert_eq!(
            [WRONG, RIGHT].map(|source| ada.judged(source)),
            ["WA", "AC"],
            "a team sees its own"
        );
        ada.post("clarifications", &json!({"text": "Is greedy right?"}));
        root.act("/jury/end", &[]);
        let before = outsiders(&server);
        for (path, _, text) in before.iter().flatten() {
            let secrets =
                ["greedy", "submission_id", "files.zip", "run_time", "password\"", "root"];
            let secret = secrets.iter().find(|secret| text.contains(**secret));
            assert_eq!(secret, None, "{path}: {text}");
        }
        let own = ada.feed();
        assert!(own.contains("submission_id") && !own.contains("run_time"), "{own}");

        write(&folder, "sum/large/1.ans", "191\n");
        root.post("/jury/problems/sum/reload", &[]);
        root.act(&format!("{}/apply", root.rejudge("problem", "sum")), &[]);
        assert_eq!(ada.each("judgements", "judgement_type_id"), "AC WA");
        assert_eq!(outsiders(&server), before, "under {scoring} rules");

        // Nor does a feed that is made afresh depend on them.
        drop(server);
        let database = rusqlite::Connection::open(data(&folder).join("contest.db")).unwrap();
        let afresh = outsiders(&Server::running(&folder));
        database
            .execute("UPDATE judgings SET verdict = 'TLE', score = 0, ended = ended + 999", [])
            .unwrap();
        let server = Server::running(&folder);
        assert_eq!(outsiders(&server), afresh, "under {scoring} rules");

        server.client("root").act("/jury/thaw", &[]);
        assert_eq!(server.public().feed().matches("\"judgement_type_id\":\"TLE\"").count(), 2);
    }
}

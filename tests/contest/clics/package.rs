//! Contest packages: importing, exporting, and a real archiver.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::api_client::{AFFILIATED, AFFILIATIONS, ApiClient, unzipped};
use super::feed::standings;
use crate::common::snapshot::{assert_snapshot, cases};
use crate::common::{self, Finished, have, read, zip};
use crate::server::{RIGHT, Server, WRONG, contest, data, write};

const CONTEST: &str = "id: test\nname: Test\nformal_name: The \"Test\" Open\nduration: 5:00:00
scoreboard_freeze_duration: 1:00:00\nscoreboard_type: pass-fail\npenalty_time: 0:07:00
main_scoreboard_group_id: g\nbanner: [{filename: b.png}]\n";
const PROBLEMS: &str = "- {id: card-piles, label: Z, ordinal: 2}
- {id: sum, label: S1, ordinal: 1, color: sky blue, rgb: '#0af', time_limit: 3.5}\n";
const TEAMS: &str = r#"[
{"id": "7", "label": "seat 7", "name": "Owls Ltd", "display_name": "=Owls \ud83e\udd89", "organization_id": "kth", "group_ids": ["g"], "photo": [{}]},
{"id": 8, "name": "Gu\u202eests", "group_ids": []}]"#;
const ACCOUNTS: &str =
    "- {id: a, username: owls, password: 1.50, type: team, team_id: 7, ip: 10.0.0.7}
- {id: b, username: owls2, password: x, type: team, team_id: 7}
- {id: c, username: root, password: -0x1F, type: admin}
- {id: d, username: press, password: x, type: analyst}\n";
const PACKAGE: [(&str, &str); 11] = [
    ("contest.yaml", CONTEST),
    ("problems.yaml", PROBLEMS),
    ("teams.json", TEAMS),
    ("accounts.yaml", ACCOUNTS),
    ("groups.json", r#"[{"id": "g", "name": "Students"}]"#),
    ("organizations.json", r#"[{"id": "kth", "name": "KTH", "country": "SWE"}]"#),
    ("languages.json", r#"[{"id": "c"}, {"id": "cobol"}]"#),
    ("persons.json", "[]"),
    ("sum/problem.yaml", "name: Sum\n"),
    ("sum/data/secret/1.in", "1 2\n"),
    ("sum/data/secret/1.ans", "3\n"),
];

fn import(package: &Path, out: &Path) -> Finished {
    common::finish(common::judge().arg("new").arg(out).args(["--contest", "--from"]).arg(package))
}

#[test]
fn a_package_becomes_a_contest_and_what_is_ignored_is_listed() {
    if !have(&["gcc"]) {
        return;
    }
    let problems =
        "- {id: sum, label: S1, color: sky blue, rgb: '#0af', time_limit: 3.5, name: Adding}";
    let package = common::folder(&[&PACKAGE[..], &[("problems.yaml", problems)]].concat());
    let (out, outside) = (tempfile::tempdir().unwrap(), common::folder(&[("diary", "private")]));
    symlink(outside.path(), package.path().join("sum/attachments")).unwrap();
    let imported = import(package.path(), out.path());
    assert_snapshot!(imported);
    let accounts = out.path().join("accounts.csv");
    assert_eq!(accounts.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(read(accounts).contains(",'=Owls"), "a name is no formula");
    assert!(import(package.path(), out.path()).stderr.contains("new or empty folder"));

    let server = Server::running(&out);
    let (owls, root) = (
        server.public_api().with_credentials("owls:1.50"),
        server.public_api().with_credentials("root:-0x1F"),
    );
    let keys = ["formal_name", "duration", "scoreboard_freeze_duration", "penalty_time"];
    let contest = owls.json("");
    assert_eq!(
        json!(keys.map(|key| &contest[key])),
        json!(["The \"Test\" Open", "5:00:00.000", "1:00:00.000", 7])
    );
    assert_eq!(
        owls.json("teams"),
        json!([{
            "id": "7", "label": "seat 7", "name": "Owls Ltd", "display_name": "=Owls 🦉", "icpc_id": null,
            "organization_id": "kth", "group_ids": ["g"], "hidden": false,
        }])
    );
    assert_eq!(root.values("teams", "hidden"), "false true");
    assert_eq!(owls.submit_and_wait(RIGHT), "AC");
    let pages = server.log_in("root", "-0x1F").unwrap();
    pages.post("/jury/problems/sum/reload", &[]);
    assert_eq!(
        owls.json("problems"),
        json!([{
            "id": "sum", "label": "S1", "name": "Sum", "ordinal": 1, "color": "sky blue", "rgb": "#0af",
            "time_limit": 3.5, "test_data_count": 1,
        }])
    );
    assert!(pages.page("/jury/balloons").contains("c1\">S1</span> sky blue"));
}

#[test]
fn a_zip_and_the_old_tables_are_read() {
    let tables = [
        (
            "contest.json",
            r#"{"duration": "2:00:00.000", "start_time": "2014-06-25T10:00:00+01", "scoreboard_type": "score"}"#,
        ),
        ("problems.yaml", PROBLEMS),
        ("teams.tsv", "File_Version\t1\r\n7\t2014\tg\tOwls\tKTH Stockholm\tKTH\tSWE\r\n"),
        (
            "accounts.tsv",
            "accounts\t1\r\nteam\tWhoever\tteam-007\tpass word\r\n\r\njudge\tJo\tjo\tx\r\n",
        ),
    ];
    let names = tables.map(|(name, _)| format!("wrapped/{name}"));
    let files = Vec::from_iter(names.iter().zip(tables).map(|(name, (_, text))| (&**name, text)));
    let folder = common::folder(&[("package.zip", zip(&files))]);
    let out = folder.path().join("out");
    let imported = import(&folder.path().join("package.zip"), &out);
    assert_snapshot!(imported);
    assert_eq!(
        read(out.join("accounts.csv")),
        "\u{feff}username,password,name,role,team_id,organization,groups,icpc_id
team-007,pass word,Owls,team,7,KTH Stockholm,g,2014\njo,x,Jo,judge,,,,\n"
    );
    assert_eq!(
        read(out.join("contest.toml")),
        r##"start = 2014-06-25T09:00:00+00:00
duration = "2h"
scoring = "ioi"
accounts = "accounts.csv"
problems = [
    { path = "problems/sum", label = "S1", color = "sky blue", rgb = "#0af" },
    { path = "card-piles", label = "Z" },
]
"##
    );
}

#[test]
fn the_old_lists_of_problems_are_read() {
    let (contest, list) = ("duration: 5:00:00\n", "\n- {letter: Q, short-name: card-piles}\n");
    let layouts = [
        [contest.into(), format!("problemset:{list}")],
        [contest.into(), format!("problems:{list}")],
        [format!("{contest}problemset:{list}"), String::new()],
    ];
    for texts in layouts {
        let files = ["config/contest.yaml", "config/problemset.yaml"].into_iter().zip(texts);
        let folder = common::folder(&Vec::from_iter(files.filter(|(_, text)| !text.is_empty())));
        let out = folder.path().join("out");
        let imported = import(folder.path(), &out);
        assert!(
            imported.code == 0 && !imported.stderr.contains("not taken"),
            "{}",
            imported.stderr
        );
        assert!(read(out.join("contest.toml")).contains(r#"{ path = "card-piles", label = "Q" }"#));
    }
}

#[test]
fn a_bad_package_names_its_place_and_nothing_is_written() {
    let mistakes = [
        ("contest.yaml", "id: x"),
        ("contest.yaml", "duration: 300"),
        ("contest.yaml", "duration: 5:00:00\npenalty_time: 0:00:30"),
        ("contest.yaml", "duration: 5:00:00\nstart_time: 2027-01-15 17:00"),
        ("accounts.yaml", "- {username: a, type: teem}"),
        ("problems.yaml", "- id: ../sum"),
        ("problems.yaml", "- {id: a, label: B}\n- id: b"),
        ("problems.yaml", "- {id: a, rgb: red}"),
        ("problems.yaml", "problems: []"),
        ("teams.json", "[{\"id\": 1},\n]"),
        ("teams.json", "[{\"id\": 1}, {\"id\": \"1\"}]"),
        ("accounts.yaml", "- {username: a b, type: team}"),
        ("accounts.yaml", "- {username: a, type: team, password: ' x'}"),
        ("organizations.json", r#"[{"id": "a", "country": "SE"}]"#),
    ];
    assert_snapshot!(cases(mistakes.map(|(name, text)| {
        let package = common::folder(&[&PACKAGE[..], &[(name, text)]].concat());
        let finished = import(package.path(), &package.path().join("out"));
        assert!(finished.code == 2 && !package.path().join("out").exists(), "{finished}");
        (format!("{name}: {text}"), finished.stderr)
    })));
}

#[test]
fn bad_labels_and_team_ids_are_refused() {
    let mistakes = [
        ("problems = [{path = 'sum', lable = 'X'}]", ""),
        ("problems = ['sum', {path = 'sum/small', label = 'a'}]", ""),
        ("medals = [3]", ""),
        ("organizations.a = {name = 'A', country = 'Sweden'}", ""),
        ("groups.'a b' = {name = 'A'}", ""),
        ("", "a,1,\nb,1,"),
        ("", "a,1/2,"),
        ("", "a,1,maybe"),
    ];
    assert_snapshot!(cases(mistakes.map(|(keys, accounts)| {
        let folder = contest(keys);
        write(&folder, "accounts.csv", format!("username,team_id,hidden\n{accounts}"));
        let finished = common::finish(&mut crate::server::serve(folder.path()));
        assert_eq!(finished.code, 2, "{finished}");
        (format!("{keys}{accounts}"), finished.stderr)
    })));
}

/// A finished contest with two submissions.
fn finished_contest() -> (tempfile::TempDir, Server) {
    let folder = contest(&format!(
        "scoring = 'ioi'\nproblems = [{{path = 'sum', label = 'S'}}, 'sum/small']\n{AFFILIATIONS}"
    ));
    write(&folder, "accounts.csv", AFFILIATED);
    let server = Server::running(&folder);
    assert_eq!(
        [server.api("ada").submit_and_wait(WRONG), server.api("bob").submit_and_wait(RIGHT)],
        ["WA", "AC"]
    );
    let root = server.client("root");
    root.act("/jury/end", &[]);
    root.act("/jury/finalize", &[]);
    (folder, server)
}

#[test]
fn an_exported_contest_is_what_the_api_says_and_can_be_held_again() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, server) = finished_contest();
    let (root, out) = (server.api("root"), folder.path().join("test.zip"));
    let export = |format: &str| {
        common::finish(
            common::judge()
                .arg("export")
                .arg(data(&folder))
                .args(["--format", format, "--out"])
                .arg(&out),
        )
    };
    assert_snapshot!(cases(["legacy", "clics"].map(|format| (format, export(format)))));
    let package = std::fs::read(&out).unwrap();
    for name in
        ["state", "scoreboard", "teams", "accounts", "submissions", "judgements", "runs", "awards"]
    {
        let stored: Value =
            serde_json::from_str(&unzipped(&package, &format!("{name}.json"))).unwrap();
        assert_eq!(stored, root.json(name), "{name}");
    }
    assert_eq!(standings(&out, &[]), standings(&data(&folder), &[]));
    let mut archive = ::zip::ZipArchive::new(std::io::Cursor::new(&package)).unwrap();
    for (id, source) in [(1, WRONG), (2, RIGHT)] {
        let mut files = Vec::new();
        let mut entry = archive.by_name(&format!("submissions/{id}/files.zip")).unwrap();
        std::io::copy(&mut entry, &mut files).unwrap();
        assert_eq!(unzipped(&files, "a.c"), source);
    }

    let again = tempfile::tempdir().unwrap();
    let imported = import(&out, again.path());
    assert_eq!(imported.code, 0, "{}", imported.stderr);
    assert!(again.path().join("problems/small/problem.yaml").exists());
    let server_again = Server::running(&again);
    let password = server_again.startup["passwords"]["root"].as_str().unwrap();
    let root_again: ApiClient =
        server_again.public_api().with_credentials(&format!("root:{password}"));
    for path in ["", "problems", "groups", "organizations", "teams", "accounts", "languages"] {
        assert_eq!(root_again.json(path), root.json(path), "{path}");
    }
    let id = root_again.submit(WRONG);
    root_again.verdict(&id);
    assert_eq!(root_again.json(&format!("judgements/{id}"))["score"], 30);
}

#[test]
fn clics_archiver_saves_the_whole_contest() {
    if !have(&["gcc", "clics-archiver"]) {
        return;
    }
    let (folder, server) = finished_contest();
    let out = folder.path().join("saved");
    let mut archiver = Command::new("clics-archiver");
    archiver.args(["--base-url", &format!("{}/api", server.url), "--contest-id", "test"]);
    archiver.args(["--username", "root", "--password", "root-password"]);
    let finished = common::finish(archiver.arg("--output").arg(&out));
    let log = finished.stdout + &finished.stderr;
    assert!(finished.code == 0 && !log.contains("ERROR") && !log.contains("WARNING"), "{log}");
    assert_eq!(
        unzipped(&std::fs::read(out.join("submissions/2/files.zip")).unwrap(), "a.c"),
        RIGHT
    );
    let board: Value = serde_json::from_str(&read(out.join("scoreboard.json"))).unwrap();
    assert_eq!(board, server.api("jo").json("scoreboard"));
    assert_eq!(standings(&out, &[]), standings(&data(&folder), &[]));
    assert_eq!(import(&out, &folder.path().join("again")).code, 0);
}

//! Importing accounts into a contest that has some: what is kept, shown, held and refused.

use tempfile::TempDir;

use crate::common::have;
use crate::common::snapshot::assert_snapshot;
use crate::server::{Client, RIGHT, Response, Server, between, contest, field_value, query, write};

pub const PREVIEW: &str = "/jury/accounts/import";
const HELD: &str = "/jury/accounts/import?from_file=yes";

pub fn sheet(folder: &TempDir) -> String {
    std::fs::read_to_string(folder.path().join("accounts.csv")).unwrap()
}

pub fn restart_with(server: Server, folder: &TempDir, sheet: &str) -> Server {
    drop(server);
    write(folder, "accounts.csv", sheet);
    Server::running(folder)
}

pub fn upload(admin: &Client, sheet: &str) -> Response {
    admin.upload("/jury/accounts", &[], &[("more.csv", sheet.as_bytes())])
}

pub fn preview(admin: &Client, sheet: &str) -> String {
    let files = [("more.csv", sheet.as_bytes())];
    admin.page(admin.upload("/jury/accounts", &[("preview", "yes")], &files).header("location"))
}

pub fn seen(preview: &str) -> (&str, &str) {
    ("seen", field_value(preview, "seen"))
}

fn reset(admin: &Client, account: &str) -> String {
    let slips = admin.page(&admin.act(&format!("/jury/accounts/{account}/reset"), &[]));
    assert_eq!(slips.matches("class=\"password\"").count(), 1, "only that slip");
    between(&slips, "class=\"password\">", "<").into()
}

/// The lines that the start printed about the accounts file.
fn said(server: &Server) -> String {
    let log = server.log();
    Vec::from_iter(log.lines().filter(|line| line.contains("accounts.csv"))).join("\n")
}

#[test]
fn a_reset_password_stays_until_a_sheet_gives_a_new_one() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let root = server.client("root");
    let password = reset(&root, "ada");
    let longer = sheet(&folder) + "cy,cy-password,Cy,team\n";
    assert_eq!(upload(&root, &longer).status, 303);
    assert!(preview(&root, &longer).contains("after the sheet's: ada."));
    let server = restart_with(server, &folder, &(longer.replace("bob-", "new-") + "di,,Di,\n"));
    assert_snapshot!(said(&server));
    assert!(server.log_in("ada", "ada-password").is_none());
    assert!(server.log_in("ada", &password).is_some());
    assert!(server.log_in("bob", "new-password").is_some());

    let root = server.client("root");
    preview(&root, "username,password\nada,uploaded\n");
    reset(&root, "ada");
    assert!(root.page(PREVIEW).contains("has changed meanwhile"));
    upload(&root, "username,password\nada,uploaded\n");
    let server = restart_with(server, &folder, &longer);
    assert!(server.log_in("ada", "uploaded").is_some(), "her row in the file is as it was");
    assert!(server.log_in("bob", "bob-password").is_some(), "his row has changed back");
}

#[test]
fn a_reset_in_an_earlier_release_stays_too() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let password = reset(&server.client("root"), "ada");
    query(&folder, "DELETE FROM sheet_passwords");
    let server = restart_with(server, &folder, &sheet(&folder));
    let server = restart_with(server, &folder, &(sheet(&folder) + "cy,,Cy,\n"));
    assert!(server.log_in("ada", &password).is_some());
}

#[test]
fn adding_a_row_checks_no_other_password_on_its_own() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let hashes = "SELECT hash FROM sheet_passwords UNION SELECT batch_hash FROM sheet_passwords";
    assert!(query(&folder, hashes).iter().all(|hash| hash.starts_with("$argon2id$")));
    // A password that was checked against these would count as new.
    query(&folder, "UPDATE users SET password_hash = 'spoilt' WHERE role = 'team'");
    query(
        &folder,
        "UPDATE sheet_passwords SET hash = 'spoilt' WHERE username_key IN ('ada', 'bob')",
    );
    let server = restart_with(server, &folder, &(sheet(&folder) + "cy,cy-password,Cy,\n"));
    assert_eq!(said(&server), "accounts.csv: added cy");
    let page = preview(&server.client("root"), &(sheet(&folder) + "di,di-password,Di,\n"));
    assert!(page.contains("adds 1 account, changes 0, and leaves 5 alone"), "{page}");
}

#[test]
fn an_upload_is_shown_first_and_never_makes_a_judge_a_team() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let root = server.client("root");
    for clash in ["username,role\nJO,team\n", "username,password,name\njo,for-pupil,Jo Pupil\n"] {
        upload(&root, clash).assert_error(409, "username of the judge account");
    }
    let page = preview(&root, "username,name,role\njo,Jo Pupil,team\nbob,Robert,\ncy,Cy,\n");
    for words in ["adds 1 account, changes 1,", "Not imported: The row for jo", "Robert"] {
        assert!(page.contains(words), "{words}: {page}");
    }
    let accounts =
        || query(&folder, "SELECT name || ' ' || role FROM users WHERE id > 'b' ORDER BY id");
    assert_eq!(accounts(), ["Bob team", "Jo judge", "Root admin"]);
    upload(&root, "username\ncy\n");
    root.post(PREVIEW, &[seen(&page)]).assert_error(409, "something else");
    root.act(PREVIEW, &[seen(&root.page(PREVIEW))]);
    assert_eq!(accounts(), ["Robert team", "Cy team", "Jo judge", "Root admin"]);

    let page = root.page(&root.act("/jury/accounts/jo/role", &[("role", "team")]));
    root.act(PREVIEW, &[seen(&page)]);
    assert_eq!(accounts()[2], "Jo team");
    assert!(server.log_in("jo", "jo-password").is_none());
}

#[test]
fn a_change_of_results_in_the_file_is_held_and_after_finalising_refused() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    for team in ["ada", "bob"].map(|name| server.client(name)) {
        team.verdict(&team.submit(RIGHT));
    }
    let ranked = |server: &Server| server.visitor().board("/scoreboard.csv").len();
    let hidden = "username,name,role,hidden\nbob,,,yes\ncy,Cy,,\njo,,team,\n";
    let server = restart_with(server, &folder, hidden);
    // Bob's rank depends on the minute in which he solved it.
    assert_snapshot!(said(&server).replace("rank 2", "rank 1"));
    let server = restart_with(server, &folder, hidden);
    assert_eq!(ranked(&server), 3, "only Cy is new");
    let jo = server.client("jo");
    assert!(jo.page("/jury").contains("accounts.csv are held"));
    assert!(jo.page("/jury/changes").contains("Bob leaves the scoreboard"));
    let root = server.client("root");
    let page = root.page(HELD);
    assert!(page.contains("Bob leaves the scoreboard"), "{page}");
    root.act(PREVIEW, &[seen(&page), ("from_file", "yes")]);
    assert_eq!(ranked(&server), 2);
    assert!(!root.page("/jury").contains("are held"));

    let promoted = "username,role,hidden\nada,judge,\nbob,,no\n";
    let server = restart_with(server, &folder, promoted);
    let (root, board) = (server.client("root"), server.visitor().board("/scoreboard.csv"));
    let page = root.page(HELD);
    assert!(page.contains("gets to see every source") && page.contains("Bob joins"), "{page}");
    root.act(PREVIEW, &[("discard", "yes"), ("from_file", "yes")]);
    let server = restart_with(server, &folder, promoted);
    assert_eq!(said(&server), "", "the admin has decided");

    let root = server.client("root");
    root.act("/jury/end", &[]);
    root.act("/jury/finalize", &[]);
    for row in ["ada,judge,,", "ada,,yes,", "ada,,,juniors", "bob,,no,", "cy,staff,,"] {
        upload(&root, &format!("username,role,hidden,groups\n{row}"))
            .assert_error(409, "are final");
    }
    let page = root.page("/jury/accounts");
    assert!(
        !["Disqualify", "/penalty", "/ada/role", "/root/role"].iter().any(|it| page.contains(it))
    );
    let server = restart_with(server, &folder, &format!("{promoted}late,team,no\n"));
    let root = server.client("root");
    root.act(PREVIEW, &[seen(&root.page(HELD)), ("from_file", "yes")]);
    assert_eq!(root.board("/scoreboard.csv"), board);
}

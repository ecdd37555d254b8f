//! Importing the sheet that an organiser has, however long it is.

use std::fs::File;
use std::process::Stdio;

use crate::account_imports::{PREVIEW, preview, restart_with, seen};
use crate::common::{Background, have, zip};
use crate::server::{Client, Server, between, contest, eventually, query, serve, write};

const HEADINGS: &str = "First name,Last name,E-mail,School,Division";

/// The rows as an `.ods` file.
fn workbook(rows: &[&str]) -> Vec<u8> {
    let cell = |text: &str| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let row = |row: &&str| {
        format!(
            "<table:table-row>{}</table:table-row>",
            String::from_iter(row.split(',').map(cell))
        )
    };
    let rows = String::from_iter(rows.iter().map(row));
    zip(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &format!(r#"<doc><table:table table:name="S">{rows}</table:table></doc>"#)),
    ])
}

fn pupils(count: usize) -> String {
    let rows = (0..count).map(|number| format!("Pupil,{number},,North,Juniors\n"));
    format!("{HEADINGS}\n{}", String::from_iter(rows))
}

#[test]
fn a_workbook_without_usernames_gives_the_same_accounts_each_time() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("accounts = 'pupils.ods'");
    let (zoe, namesake) =
        ("Zoë,Berg,zoe@north.test,North,Juniors", "Zoë,Berg,zoe@south.test,South,Seniors");
    write(&folder, "pupils.ods", workbook(&["Winter cup", HEADINGS, namesake, zoe]));
    let server = Server::running(&folder);
    let passwords = server.startup["passwords"].as_object().unwrap().clone();
    assert_eq!(Vec::from_iter(passwords.keys()), ["admin", "zoe.berg", "zoe.berg2"]);
    let log_in = |username| server.log_in(username, passwords[username].as_str().unwrap()).unwrap();
    let admin = log_in("admin");
    let row = format!(
        "zoe.berg,{},Zoë Berg,team,zoe@north.test,North,",
        passwords["zoe.berg"].as_str().unwrap()
    );
    let slips = admin.page("/jury/slips.csv");
    assert!(slips.contains(&row));
    let current = passwords["zoe.berg"].as_str().unwrap();
    log_in("zoe.berg").act(
        "/password",
        &[("current", current), ("new", "her own one"), ("again", "her own one")],
    );
    assert!(preview(&admin, &slips).contains("after the sheet's: zoe.berg."));
    assert!(!server.public_api().feed().contains("north.test"));

    let again = workbook(&[HEADINGS, "Zoë,Berg,zoe@east.test,East,Juniors", zoe, namesake]);
    admin.upload("/jury/accounts", &[("preview", "yes")], &[("again.ods", &again)]);
    let page = admin.page(PREVIEW);
    assert!(page.contains("adds 1 account, changes 0,") && page.contains("zoe.berg3"), "{page}");
    admin.act(PREVIEW, &[seen(&page)]);
    assert!(log_in("zoe.berg2").page("/").contains("Zoë Berg"));
    let ambiguous = [("b.csv", b"Name,Surname\nAda,King\n".as_slice())];
    admin.upload("/jury/accounts", &[], &ambiguous).assert_error(400, "are ambiguous");
    drop(server);
    write(&folder, "pupils.ods", again);
    assert!(Server::running(&folder).startup["passwords"].as_object().unwrap().is_empty());
}

#[test]
fn a_long_sheet_is_prepared_while_the_pages_answer() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("registration = true");
    let server = Server::running(&folder);
    let (root, users) = (server.client("root"), || query(&folder, "SELECT id FROM users").len());
    // It is cancelled long before it could end.
    assert!(preview(&root, &pupils(10_000)).contains("of 10000"));
    eventually("progress", || (!root.page(PREVIEW).contains(">0 of")).then_some(()));
    assert!(root.page("/jury/accounts").contains("Your import"));
    root.post("/jury/accounts/bob/role", &[("role", "judge")])
        .assert_error(409, "still being prepared");
    root.act(PREVIEW, &[("discard", "yes")]);
    assert!(root.page(PREVIEW).contains("No import is waiting"));

    preview(&root, &pupils(51));
    let page =
        eventually("the preview", || Some(root.page(PREVIEW)).filter(|it| it.contains("adds 51")));
    assert_eq!(users(), 4);
    root.act(PREVIEW, &[seen(&page)]);
    assert_eq!(users(), 55);

    // The line that says that the server is ready waits for a long import.
    let server = restart_with(server, &folder, &pupils(52));
    assert_eq!(
        Vec::from_iter(server.startup["passwords"].as_object().unwrap().keys()),
        ["pupil.51"]
    );
    drop(server);

    write(&folder, "accounts.csv", pupils(10_000));
    let log = folder.path().join("log");
    let mut command = serve(folder.path());
    let _process = Background(
        command.stdout(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap(),
    );
    let url = eventually("the address", || {
        let said = std::fs::read_to_string(&log).unwrap();
        said.contains("/ answers").then(|| between(&said, "Meanwhile ", "/ answers").to_owned())
    });
    let root = Client { url, ..root };
    assert!(root.page("/jury/accounts").contains("of 10000"));
    let fields = [("username", "pupil.99"), ("password", "long enough")];
    root.post("/register", &fields).assert_error(503, "when the import is done");
    assert_eq!(users(), 56);
}

//! An upload gets no file but its own, and one that is refused leaves nothing behind.

use std::io::Cursor;

use super::{assert_has, confirm, package, preview, send, upload};
use crate::common::{self, have, zip};
use crate::connections::{connect, receives};
use crate::server::{Server, contest, data, eventually, query, serve};

const COUNTS: &str = "SELECT format('%d %d %d %d %d', (SELECT count(*) FROM uploads),
    (SELECT count(*) FROM files), (SELECT count(*) FROM file_chunks), (SELECT count(*) FROM versions),
    (SELECT count(*) FROM log))";

fn with_link(target: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new_append(Cursor::new(package(&[]))).unwrap();
    zip.add_symlink("tests/2.in", target, zip::write::SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_refused_upload_changes_nothing() {
    if !have(&["gcc"]) {
        return;
    }
    let (folder, config) = (contest(""), common::folder(&[("judge/testlib.h", "// The server's")]));
    let server = Server::start(serve(folder.path()).env("XDG_CONFIG_HOME", config.path()));
    let root = server.client("root");
    let before = query(&folder, COUNTS);

    let hidden = folder.path().join("sum/large").display().to_string();
    let with_keys = |keys: &str| package(&[("problem.toml", &format!("name = 'x'\n{keys}"))]);
    let files = |pattern: &str| with_keys(&format!("[[group]]\nname = 'a'\nfiles = ['{pattern}']"));
    let checker = [
        ("problem.toml", "name = 'x'\n[checker]\nprogram = 'check.cpp'"),
        ("check.cpp", "#include \"testlib.h\""),
    ];
    for (archive, words) in [
        (b"no archive".to_vec(), "sum.zip is damaged"),
        (zip(&[("notes.txt", "")]), "sum.zip has no problem.toml and no tests"),
        (with_keys("colour = 1"), "sum.zip/problem.toml:2:1: unknown key"),
        (zip(&[("a/problem.toml", ""), ("b/problem.toml", "")]), "holds several problems: a, b"),
        (zip(&[("inner.zip", "")]), "holds another archive"),
        (package(&[("../1.in", "")]), "unsafe path"),
        (with_link(&format!("{hidden}/1.in")), "leads out of the package"),
        (with_link("../../../../sum/large/1.in"), "leads out of the package"),
        (files(&format!("{hidden}/*.in")), "lies outside the package"),
        (files("../../../sum/large/*.in"), "lies outside the package"),
        (files("../../../nothing/*.in"), "lies outside the package"),
        (with_keys(&format!("reference = '{hidden}'")), "lies outside the package"),
        (with_keys("[validator]\nprogram = '../../../sum/larg'"), "lies outside the package"),
        (package(&checker), "uses testlib.h, and does not hold it"),
    ] {
        send(&root, "sum.zip", &archive).assert_error(400, words);
    }
    let archive = package(&[]);
    let two = [("a.zip", &archive[..]), ("b.zip", &archive[..])];
    root.upload("/jury/uploads", &[], &two).assert_error(400, "one package at a time");
    let too_large = format!(
        "POST /jury/uploads HTTP/1.1\r\nhost: judge\r\ncookie: {}\r\ncontent-length: {}\r\n\
         content-type: multipart/form-data; boundary=cut\r\n\r\n",
        root.cookie,
        2_u64 << 30
    );
    assert!(receives(&mut connect(&server, &too_large), "That is too large"));
    assert_eq!(send(&server.client("jo"), "sum.zip", &archive).status, 403);
    assert_eq!(query(&folder, COUNTS), before);
    eventually("the files' removal", || {
        let mut names = std::fs::read_dir(data(&folder)).unwrap().map(|it| it.unwrap().file_name());
        names.all(|name| name.to_string_lossy().starts_with("contest.db")).then_some(())
    });

    // The compiler is in the sandbox, and so cannot quote the contest's own test.
    let reads_a_test = format!("#include \"{hidden}/1.in\"");
    let broken = [
        ("problem.toml", "name = 'x'\n[checker]\nprogram = 'check.c'"),
        ("check.c", &reads_a_test),
    ];
    let (path, page) = upload(&root, "broken.zip", &package(&broken));
    assert_has(&page, &["jury-failure"]);
    assert!(!page.contains("735190"));
    assert_has(
        &preview(&root, &path, &[("replace", "test/sum")]).1,
        &["Nothing was changed", "check.c"],
    );
    root.act(&format!("{path}/delete"), &[]);
    let without_log = |counts: Vec<String>| counts[0].rsplit_once(' ').unwrap().0.to_owned();
    assert_eq!(without_log(query(&folder, COUNTS)), without_log(before));
}

#[test]
fn a_server_without_a_sandbox_runs_no_upload() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let root = server.client("root");
    let (path, _) = upload(&root, "sum.zip", &package(&[]));
    confirm(&root, &preview(&root, &path, &[("replace", "test/sum")]), "");
    drop(server);

    let server = Server::start(serve(folder.path()).args(["--sandbox", "none"]));
    let root = server.client("root");
    assert_has(&server.startup["notices"].to_string(), &["has no sandbox"]);
    assert_has(&root.page("/jury"), &["no files to judge problem A"]);
    send(&root, "other.zip", &package(&[])).assert_error(400, "has no sandbox");
    assert_has(&preview(&root, &path, &[("contest", "test"), ("id", "b")]).1, &["has no sandbox"]);
}

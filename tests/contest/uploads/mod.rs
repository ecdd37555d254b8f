//! Uploading problems, and creating and editing contests on the pages.

mod audits;
mod problems;
mod refusals;
mod settings;

use crate::common::zip;
use crate::server::{Client, RIGHT, Response, eventually, field_value};

/// A problem that `RIGHT` solves. `files` add to it, or replace its own.
pub fn package(files: &[(&str, &str)]) -> Vec<u8> {
    let own = [
        ("problem.toml", "name = 'Uploaded <i>sum'"),
        ("statement.md", "Add the two numbers."),
        ("tests/1.in", "1 2\n"),
        ("tests/1.ans", "3\n"),
        ("solutions/accepted/right.c", RIGHT),
    ];
    let own = own.into_iter().filter(|(name, _)| files.iter().all(|file| file.0 != *name));
    zip(&Vec::from_iter(own.chain(files.iter().copied())))
}

fn send(admin: &Client, name: &str, archive: &[u8]) -> Response {
    admin.upload("/jury/uploads", &[], &[(name, archive)])
}

/// Returns the upload's path, and its page once it is audited.
#[track_caller]
fn upload(admin: &Client, name: &str, archive: &[u8]) -> (String, String) {
    let response = send(admin, name, archive);
    assert_eq!(response.status, 303, "{response}");
    let path = response.header("location").to_owned();
    let page = audited(admin, &path);
    (path, page)
}

fn audited(admin: &Client, path: &str) -> String {
    eventually("the audit", || Some(admin.page(path)).filter(|it| !it.contains("badge pending")))
}

/// Returns the preview's path, and its page once the problem is prepared.
#[track_caller]
fn preview(admin: &Client, upload: &str, fields: &[(&str, &str)]) -> (String, String) {
    let path = admin.act(&format!("{upload}/use"), fields);
    let page = eventually("the preview", || {
        Some(admin.page(&path)).filter(|it| !it.contains("<progress"))
    });
    (path, page)
}

#[track_caller]
fn seen(page: &str) -> &str {
    field_value(page, "seen")
}

#[track_caller]
fn confirm(admin: &Client, (path, page): &(String, String), rejudge: &str) {
    let (path, problem) = path.split_once("?problem=").unwrap();
    admin.act(path, &[("problem", problem), ("seen", seen(page)), ("rejudge", rejudge)]);
}

#[track_caller]
fn assert_has(page: &str, words: &[&str]) {
    for words in words {
        assert!(page.contains(words), "no {words} in {page}");
    }
}

//! A release's folder of fixtures.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::common::{checkout, read};

const FOLDER: &str = "testdata/releases";

pub struct Release {
    pub version: String,
}

impl Release {
    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir(checkout(FOLDER)).unwrap().map(Result::unwrap);
        let folders = entries.filter(|entry| entry.path().is_dir());
        let all = Vec::from_iter(
            folders.map(|folder| Self { version: folder.file_name().into_string().unwrap() }),
        );
        assert!(!all.is_empty(), "{FOLDER} is empty");
        all
    }

    pub fn path(&self, name: &str) -> PathBuf {
        checkout(FOLDER).join(&self.version).join(name)
    }

    /// A script's steps, without blank lines and comments.
    pub fn script(&self, name: &str) -> Vec<String> {
        let text = read(self.path(&format!("scripts/{name}.txt")));
        text.lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(String::from)
            .collect()
    }

    /// `{"step", "result"}` for each step of a script.
    pub fn recording(&self, name: &str) -> Vec<Value> {
        let text = read(self.path(&format!("recorded/{name}.ndjson")));
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn flags(&self) -> Value {
        serde_json::from_str(&read(self.path("recorded/flags.json"))).unwrap()
    }
}

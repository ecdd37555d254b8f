//! A test's files, with the hashes that identify their content.

use std::path::PathBuf;

use judge_core::cache::{Cache, Key};
use judge_core::error::{Error, Result};
use judge_core::problem::Test;
use judge_engine::testset::TestFiles;

/// A file, and what identifies its content.
#[derive(Clone)]
pub struct HashedFile {
    pub path: PathBuf,
    pub key: Key,
    pub size: u64,
}

impl HashedFile {
    pub fn new(cache: &Cache, path: PathBuf) -> Result<Self> {
        let read = cache.content_hash(&path).and_then(|key| Ok((key, path.metadata()?.len())));
        let (key, size) = read.map_err(|cause| Error::unreadable(&path, &cause))?;
        Ok(Self { path, key, size })
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        std::fs::read(&self.path).map_err(|cause| Error::unreadable(&self.path, &cause))
    }
}

pub struct PreparedTest<'a> {
    pub test: &'a Test,
    pub input: HashedFile,
    pub answer: HashedFile,
}

impl PreparedTest<'_> {
    pub fn files(&self) -> TestFiles {
        TestFiles { input: self.input.path.clone(), answer: self.answer.path.clone() }
    }
}

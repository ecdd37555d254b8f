//! The contest in the terms of CLICS 2023-06, the ICPC's standard API. See `docs/api.md`.
//!
//! - [`ClicsObjects`] gives the JSON objects of each [`Endpoint`], as one viewer may see them.
//! - [`EventFeed`] turns changes of those objects into a log, which an [`events::Cursor`] reads.
//!   A server keeps that log short in a [`FeedLog`].
//! - [`ParsedFeed`] goes the other way: it computes standings from any system's event feed.

pub mod awards;
pub mod domjudge;
mod endpoint;
mod event_feed;
pub mod events;
mod feed_archive;
mod feed_log;
mod objects;
mod parsed_feed;
mod runs;
pub mod scoreboard;

pub use endpoint::{Endpoint, access};
pub use event_feed::EventFeed;
pub use feed_archive::FeedArchive;
pub use feed_log::{FeedLog, FeedReader};
use judge_core::archive;
use judge_core::error::Result;
pub use objects::{ClicsObjects, account, file_reference};
pub use parsed_feed::{EVENT_FEED_FILE_NAME, ParsedFeed};
use serde_json::{Value, json};

use crate::records::SubmissionFile;

pub const ZIP_MIME_TYPE: &str = "application/zip";
/// The name of the archive of a submission's files.
pub const FILES_ZIP_NAME: &str = "files.zip";

/// The response of the API's root endpoint.
pub fn api_information() -> Value {
    json!({
        "version": "2023-06",
        "version_url": "https://ccs-specs.icpc.io/2023-06/contest_api",
        "provider": {"name": "judge", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// A submission's files as a zip archive, which is how CLICS transfers them.
pub fn zip_files(files: &[SubmissionFile]) -> Result<Vec<u8>> {
    archive::zip(files.iter().map(|file| (&*file.name, &*file.content)))
}

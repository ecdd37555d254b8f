//! The contest in the terms of CLICS 2023-06, the ICPC's standard. See `docs/api.md`.

pub mod awards;
mod catalogue;
mod endpoint;
pub mod events;
pub mod import;
pub mod scoreboard;
mod scribe;

pub use catalogue::{Catalogue, account, file_reference};
pub use endpoint::{Endpoint, access};
pub use scribe::Scribe;
use serde_json::{Value, json};

use super::records::SourceFile;
use crate::archive;
use crate::error::Result;

pub const ZIP: &str = "application/zip";
/// The name of the archive of a submission's files.
pub const FILES: &str = "files.zip";

/// What the API's root says.
pub fn information() -> Value {
    json!({
        "version": "2023-06",
        "version_url": "https://ccs-specs.icpc.io/2023-06/contest_api",
        "provider": {"name": "judge", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// A submission's files, as CLICS carries them.
pub fn zip_of(files: &[SourceFile]) -> Result<Vec<u8>> {
    archive::zip(files.iter().map(|file| (&*file.name, &*file.content)))
}

/// Adds a property if it has a value. The schemas let only some properties be null.
fn set(object: &mut Value, property: &str, value: Option<impl serde::Serialize>) {
    if let Some(value) = value {
        object[property] = json!(value);
    }
}

//! The files of a CLICS contest package. An archive is not unpacked, as it may hold
//! gigabytes of tests and submissions.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use judge_contest::clics::{EVENT_FEED_FILE_NAME as FEED_NAME, ParsedFeed};
use judge_core::archive::{self, Archive, UnpackLimits};
use judge_core::error::{Error, Result, reason};
use judge_core::units::MIB;
use judge_core::{text, units};
use judge_formats::yaml::Yaml;
use serde_json::Value;

pub const SUBMISSIONS_NAME: &str = "submissions.json";
const ARCHIVE_LIMITS: UnpackLimits =
    UnpackLimits { entries: 1_000_000, bytes: 8192 * MIB, depth: 32 };
const MAX_FILE_BYTES: u64 = 256 * MIB;
/// The endpoints that people write, and that may be YAML.
const YAML_ENDPOINTS: [&str; 2] = ["contest", "problems"];
const NUMERIC_KEYS: [&str; 3] = ["penalty_time", "ordinal", "max_score"];
/// Keys from before 2021-11, which many YAML files still have, and their present names.
const OLD_KEYS: [(&str, &str); 6] = [
    ("penalty-time", "penalty_time"),
    ("scoreboard-type", "scoreboard_type"),
    ("scoreboard-freeze-length", "scoreboard_freeze_duration"),
    ("scoreboard-freeze-duration", "scoreboard_freeze_duration"),
    ("short-name", "id"),
    ("letter", "label"),
];

pub enum Package {
    Folder(PathBuf),
    Archive {
        archive: Archive,
        path: PathBuf,
        /// The package's folder inside the archive.
        root: Vec<String>,
    },
}

impl Package {
    /// An archive, a folder, or the folder of one of the package's files.
    pub fn at(path: &Path) -> Result<Self> {
        if archive::is_archive(path) {
            return Self::archive(path);
        }
        Ok(Self::Folder(if path.is_dir() { path.into() } else { path.with_file_name("") }))
    }

    fn archive(path: &Path) -> Result<Self> {
        let archive = Archive::open(path, text::path(path), ARCHIVE_LIMITS)?;
        let folders = archive.entries().iter().filter_map(|entry| {
            let mut parts = Vec::from_iter(entry.components().map(String::from));
            [FEED_NAME, SUBMISSIONS_NAME].contains(&&*parts.pop()?).then_some(parts)
        });
        // Deeper ones are those of shadow systems.
        let root = folders.min_by_key(Vec::len).unwrap_or_default();
        Ok(Self::Archive { archive, path: path.into(), root })
    }

    pub fn display_name(&self, file: &str) -> String {
        let (Self::Folder(path) | Self::Archive { path, .. }) = self;
        text::path(&path.join(file))
    }

    /// `None` if the package has no such file.
    pub fn open(&mut self, file: &str) -> Result<Option<Box<dyn Read + '_>>> {
        match self {
            Self::Folder(folder) => match File::open(folder.join(file)) {
                Ok(file) => Ok(Some(Box::new(file))),
                Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
                Err(cause) => Err(Error::unreadable(&folder.join(file), &cause)),
            },
            Self::Archive { archive, root, .. } => {
                let wanted = || root.iter().map(String::as_str).chain(file.split('/'));
                let found = archive.entries().iter().find(|entry| entry.components().eq(wanted()));
                let Some(entry) = found.cloned() else { return Ok(None) };
                Ok(Some(Box::new(archive.content(&entry)?.take(ARCHIVE_LIMITS.bytes))))
            }
        }
    }

    /// Reads each endpoint's own file, for a package without an event feed.
    pub fn read_endpoints(&mut self) -> Result<ParsedFeed> {
        let mut feed = ParsedFeed::default();
        for endpoint in ParsedFeed::ENDPOINTS {
            let has_yaml = YAML_ENDPOINTS.contains(&endpoint);
            for extension in if has_yaml { &["json", "yaml", "yml"][..] } else { &["json"] } {
                let file = format!("{endpoint}.{extension}");
                if let Some(document) = self.read_document(&file)? {
                    feed.add_endpoint(endpoint, document, &self.display_name(&file))?;
                    break;
                }
            }
        }
        Ok(feed)
    }

    fn read_document(&mut self, file: &str) -> Result<Option<Value>> {
        let name = self.display_name(file);
        let Some(reader) = self.open(file)? else { return Ok(None) };
        let source = read_text(reader, &name)?;
        if !file.ends_with(".json") {
            return Ok(Some(to_json(&Yaml::parse_verbatim(&name, &source)?, false)));
        }
        serde_json::from_str(&source).map(Some).map_err(|cause| {
            Error::at(name, cause)
                .remedy("correct the JSON; it allows no comments, and no comma after the last item")
        })
    }
}

pub fn read_text(reader: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    read.map_err(|cause| Error::input(format!("cannot read {name}: {}", reason(&cause))))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::input(format!("{name} is larger than {}", units::size(MAX_FILE_BYTES)))
            .remedy("name the contest's event feed, saved as UTF-8"));
    }
    Ok(text::decode(&bytes))
}

/// A scalar's type goes by its key, since an id or a label may look like a number.
fn to_json(yaml: &Yaml, is_numeric: bool) -> Value {
    if yaml.is_list() {
        return yaml.items().iter().map(|item| to_json(item, false)).collect();
    }
    if yaml.is_map() {
        let pair = |(key, value): (&str, Yaml)| {
            let renamed = OLD_KEYS.into_iter().find(|&(old, new)| old == key && !yaml.has(new));
            let key = renamed.map_or(key, |(_, new)| new);
            (key.to_owned(), to_json(&value, NUMERIC_KEYS.contains(&key)))
        };
        return yaml.entries().map(pair).collect();
    }
    let number = yaml.as_text().filter(|_| is_numeric).and_then(|text| text.parse().ok());
    number.map_or_else(|| yaml.as_text().into(), Value::Number)
}

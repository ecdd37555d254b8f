//! The files of a project that its program may read when it runs.

use std::path::Path;

use judge_core::text::is_among;
use judge_engine::program::Source;
use memchr::memmem;

use super::work::StudentFile;

/// Documents, and what compilers make.
const IGNORED_EXTENSIONS: &str = "pdf doc docx odt rtf ppt pptx pages ipynb mp4 mov \
    o obj a so dll exe pdb ilk class jar pyc gch pch hi ppu cmi cmx";
/// A student's own tests. Many programs read such a file in place of stdin, if it is there.
const TEST_EXTENSIONS: &str = "in inp out ans";
const TEST_STEMS: &str = "in inp input out output stdin stdout test sample";

pub fn is_data(name: &str) -> bool {
    let name = name.rsplit('/').next().unwrap_or_default().to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let stem = stem.trim_end_matches(|c: char| !c.is_alphabetic());
    let is_test = is_among(TEST_EXTENSIONS, extension)
        || (["", "txt"].contains(&extension) && is_among(TEST_STEMS, stem));
    !is_test && !is_among(IGNORED_EXTENSIONS, extension)
}

/// Gives the program each data file under its path from the nearest folder that also holds `entry`,
/// and under any longer path that the source spells out, as `src/words.txt`.
pub fn attach(source: Source, entry: &str, data_files: &[StudentFile]) -> Source {
    let is_spelled = |path: &str| {
        source.files().any(|(_, text, _)| memmem::find(text, path.as_bytes()).is_some())
    };
    let mut placed = Vec::new();
    for (below, folder) in Path::new(entry).ancestors().zip(Path::new(entry).ancestors().skip(1)) {
        for file in data_files {
            let path = Path::new(&file.name);
            let Some(name) = path.strip_prefix(folder).ok().and_then(Path::to_str) else {
                continue;
            };
            if !path.starts_with(below) || is_spelled(name) {
                placed.push((name.to_owned(), file.bytes.clone()));
            }
        }
    }
    source.with_data_files(placed)
}

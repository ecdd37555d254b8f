//! Adding a folder to a package just as it is.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::WalkDir;

use super::copy::MOST_ENTRIES;
use super::tree::{Content, Tree};
use crate::error::{Error, Result};
use crate::text;

impl Tree {
    /// Each name gets `prefix` before it. Links become copies, if they lead to something in the
    /// folder or in `surroundings`. Returns the names of the other links.
    pub fn add_folder(
        &mut self,
        prefix: &str,
        folder: &Path,
        surroundings: &Path,
    ) -> Result<Vec<String>> {
        let real =
            |path: &Path| path.canonicalize().map_err(|cause| Error::unreadable(path, &cause));
        let name = |path: &Path| {
            format!("{prefix}{}", path.strip_prefix(folder).unwrap_or(path).to_string_lossy())
        };
        let (bounds, mut left_out) = ([real(folder)?, real(surroundings)?], Vec::new());
        let mut walk = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
        for _ in 0..MOST_ENTRIES {
            let entry = match walk.next() {
                None => return Ok(left_out),
                Some(Ok(entry)) => entry,
                Some(Err(error)) if error.path().is_some_and(Path::is_symlink) => {
                    left_out.extend(error.path().map(name));
                    continue;
                }
                Some(Err(error)) => return Err(Error::unreadable(folder, &error.into())),
            };
            let (name, target) = (name(entry.path()), real(entry.path())?);
            let metadata = target.metadata().map_err(|cause| Error::unreadable(&target, &cause))?;
            let is_inside = bounds.iter().any(|bound| target.starts_with(bound));
            if metadata.is_dir() && (!is_inside || entry.file_name() == ".git") {
                walk.skip_current_dir();
            }
            match metadata.permissions().mode() & 0o100 {
                _ if !is_inside => left_out.push(name),
                _ if !metadata.is_file() => {}
                0 => self.add_file(name, &target),
                _ => self.add(name, Content::Executable(target)),
            }
        }
        Err(Error::input(format!("{} holds more than {MOST_ENTRIES} files", text::path(folder)))
            .remedy("keep only the problem in its folder"))
    }
}

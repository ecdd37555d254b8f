//! Carrying a Kattis package's files over as they are.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::WalkDir;

use super::Package;
use super::tree::{Content, safe_name};
use crate::error::{self, Error, Result};
use crate::problem::{Answer, Input, MOST_TESTS};
use crate::units::MIB;

pub(super) const MOST_ENTRIES: usize = 5 * MOST_TESTS;

impl Package<'_> {
    /// The whole package, with the tests and the time limit that it leaves to its tools.
    pub(super) fn copy(&mut self) -> Result<()> {
        let problem = self.problem;
        self.copy_as("", &problem.root)?;
        let (config, time_limit) =
            (problem.root.join("problem.yaml"), problem.root.join(".timelimit"));
        if self.material.time_was_inferred || time_limit.exists() {
            self.add_time_limit_file();
        }
        if !self.is_legacy()
            && let Ok(yaml) = String::from_utf8(error::read_limited(&config, MIB)?)
        {
            self.tree.add_bytes("problem.yaml", yaml.replacen("2023-07-draft", "2025-09", 1));
        }
        for (test, case) in problem.tests.iter().zip(&self.material.tests) {
            let (name, setup) = (format!("data/{}", test.name), problem.setup(test));
            let is_new = !self.tree.has(&format!("{name}.in"));
            if is_new && (problem.has_points() || !setup.files.is_empty()) {
                return Err(self.refusal("scoring or files that only generators.yaml describes"));
            }
            if is_new || !matches!(test.input, Input::File(_)) {
                self.tree.add_file(format!("{name}.in"), &case.input);
            }
            if is_new || !matches!(test.answer, Answer::File(_)) {
                self.tree.add_file(format!("{name}.ans"), &case.answer);
            }
            if is_new && !self.is_legacy() {
                let mut yaml = self.arguments(setup).to_yaml();
                if !setup.args_by_validator.is_empty() {
                    return Err(
                        self.refusal("generated tests with arguments for each input validator")
                    );
                }
                self.tree
                    .add_bytes(format!("{name}.yaml"), yaml.list("args", &setup.arguments).bytes());
            }
        }
        Ok(())
    }

    pub(super) fn copy_into(&mut self, folder: &str, path: &Path) -> Result<()> {
        let name = safe_name(&path.file_name().unwrap_or_default().to_string_lossy());
        self.copy_as(&self.unused(folder, &name), path)
    }

    /// A file or a folder, without the names that the format ignores and the links that lead outside.
    pub(super) fn copy_as(&mut self, name: &str, path: &Path) -> Result<()> {
        let problem = self.problem;
        let mut left_out = Vec::new();
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let wanted = walk.filter_entry(|entry| {
            let own = entry.file_name().to_string_lossy();
            let kept = entry.depth() == 0
                || (safe_name(&own) == own && problem.require_inside(entry.path()).is_ok());
            if !kept && !own.starts_with('.') {
                left_out.push(problem.describe(entry.path()));
            }
            kept
        });
        let (mut broken, mut files) = (Vec::new(), Vec::new());
        for (count, entry) in wanted.enumerate() {
            if count == MOST_ENTRIES {
                return Err(self.refusal(&format!("more than {MOST_ENTRIES} files")));
            }
            let entry = match entry {
                Ok(entry) if entry.file_type().is_file() => entry,
                Ok(_) => continue,
                Err(error) if error.path().is_some_and(Path::is_symlink) => {
                    broken.extend(error.path().map(|path| problem.describe(path)));
                    continue;
                }
                Err(error) => return Err(Error::unreadable(path, &error.into())),
            };
            let target = format!("{name}/{}", entry.relative_path().to_string_lossy());
            let source = entry.path();
            let metadata = source.metadata().map_err(|cause| Error::unreadable(source, &cause))?;
            let content = match metadata.permissions().mode() & 0o100 {
                0 if !source.ends_with("build") && !source.ends_with("run") => {
                    Content::File(source.into(), 0)
                }
                _ => Content::Executable(source.into()),
            };
            files.push((target, content));
        }
        files
            .into_iter()
            .for_each(|(name, content)| self.tree.add(name.trim_matches('/'), content));
        let reason =
            "the format does not allow its name, or it is a link to nothing in the package";
        let notices =
            left_out.iter().chain(&broken).map(|path| format!("left out {path}: {reason}"));
        self.notices.extend(notices);
        Ok(())
    }
}

//! Which parts of the machine a program may read.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Programs and their libraries. Not all of /usr, since /usr/src and /usr/local hold people's work.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/nix/store",
    "/gnu/store",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exposure {
    /// A file or folder of the host, seen read-only at `inside`.
    Path {
        host: OsString,
        inside: OsString,
    },
    Link {
        at: OsString,
        target: OsString,
    },
}

/// The system's folders and `extra`, at their own paths, less everything under `hidden`.
pub fn expose(extra: &[PathBuf], hidden: &[PathBuf]) -> Vec<Exposure> {
    let mut exposures = Vec::new();
    let mut roots = Vec::new();
    for path in SYSTEM.iter().map(Path::new).chain(extra.iter().map(PathBuf::as_path)) {
        let Ok(real) = path.canonicalize() else { continue };
        if real != path {
            exposures.push(Exposure::Link { at: path.into(), target: real.clone().into() });
        }
        roots.push(real);
    }
    roots.sort();
    roots.dedup_by(|later, earlier| later.starts_with(earlier));
    // A link inside an exposed folder is seen there already.
    exposures.retain(
        |link| !matches!(link, Exposure::Link { at, .. } if lies_under(Path::new(at), &roots)),
    );
    for root in roots {
        carve(root, hidden, &mut exposures);
    }
    exposures
}

fn lies_under(link: &Path, roots: &[PathBuf]) -> bool {
    let folder = link.parent().and_then(|parent| parent.canonicalize().ok());
    folder.is_some_and(|folder| roots.iter().any(|root| folder.starts_with(root)))
}

/// Exposes `path` whole or, if something hidden lies inside, entry by entry around it.
fn carve(path: PathBuf, hidden: &[PathBuf], exposures: &mut Vec<Exposure>) {
    if hidden.contains(&path) {
        return;
    }
    if !hidden.iter().any(|secret| secret.starts_with(&path)) {
        exposures.push(Exposure::Path { host: path.clone().into(), inside: path.into() });
        return;
    }
    for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
        match fs::read_link(entry.path()) {
            Ok(target) => {
                exposures.push(Exposure::Link { at: entry.path().into(), target: target.into() })
            }
            Err(_) => carve(entry.path(), hidden, exposures),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_folder_is_carved_out_of_an_exposed_one() {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        for folder in ["lib/problems/secret", "lib/problems/other", "lib/runtime"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        let mut seen: Vec<PathBuf> =
            expose(&[root.join("lib")], &[root.join("lib/problems/secret")])
                .into_iter()
                .filter_map(|exposure| match exposure {
                    Exposure::Path { host, .. } => {
                        Path::new(&host).strip_prefix(&root).ok().map(PathBuf::from)
                    }
                    Exposure::Link { .. } => None,
                })
                .collect();
        seen.sort();
        assert_eq!(seen, [Path::new("lib/problems/other"), Path::new("lib/runtime")]);
    }
}

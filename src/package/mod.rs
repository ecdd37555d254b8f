//! Loading a `Problem` from whatever the user names.

mod bundled;
mod data_files;
pub mod export;
mod native;
mod schema;
mod seeds;

use std::path::Path;

use crate::error::{Error, Result};
use crate::language::Languages;
use crate::problem::{Answer, Group, Problem};
use crate::store::Store;
use crate::text;

pub use bundled::ids as bundled_ids;

const MANIFEST: &str = "problem.toml";

/// Loads a folder or, where no such path exists, a bundled problem. `salt` is mixed into every `{seed}`.
pub fn load(
    named: &Path,
    store: &Store,
    languages: &Languages,
    salt: Option<&str>,
) -> Result<Problem> {
    if named.is_dir() {
        return load_folder(named, languages, salt);
    }
    if named.is_file() && named.ends_with(MANIFEST) {
        return load_folder(
            named.parent().filter(|parent| *parent != Path::new("")).unwrap_or(".".as_ref()),
            languages,
            salt,
        );
    }
    let typed = named.to_string_lossy();
    // A file is no problem, so a compiled solution with a bundled problem's name does not hide it.
    if let Some(folder) = bundled::unpack(&typed, store)? {
        return load_folder(&folder, languages, salt);
    }
    let bundled =
        format!("the bundled problems are {}", bundled_ids().collect::<Vec<_>>().join(", "));
    if named.exists() {
        return Err(Error::input(format!("{} is a file, not a problem", text::path(named)))
            .remedy(format!("name the problem first: a folder with {MANIFEST} or with .in and .ans files; {bundled}")));
    }
    let guess = text::nearest(&typed, bundled_ids())
        .map_or(String::new(), |id| format!("did you mean `{id}`? "));
    Err(Error::input(format!("there is no folder or bundled problem called {}", text::path(named)))
        .remedy(guess + &bundled))
}

fn load_folder(root: &Path, languages: &Languages, salt: Option<&str>) -> Result<Problem> {
    let real = root.canonicalize().map_err(|cause| Error::unreadable(root, &cause))?;
    let id = text::path(real.file_name().unwrap_or("problem".as_ref()).as_ref());
    if root.join(MANIFEST).symlink_metadata().is_ok() {
        return native::load(root, id, languages, salt);
    }
    // As a plain folder it would be judged without its checker and limits.
    if let Some(other) =
        ["problem.yaml", "problem.xml"].into_iter().find(|name| root.join(name).exists())
    {
        return Err(Error::input(format!(
            "{} has a {other}, a format that judge does not read",
            text::path(root)
        ))
        .remedy(format!("describe the problem in a {MANIFEST}")));
    }
    load_plain(root, id)
}

/// Pairs of input and answer files, with no configuration.
fn load_plain(root: &Path, id: String) -> Result<Problem> {
    let tests = data_files::all_under(root, Answer::FromReference)?;
    if tests.is_empty() {
        return Err(Error::input(format!("{} has no {MANIFEST} and no tests", text::path(root)))
            .remedy("put each input in NAME.in and its answer in NAME.ans or NAME.out"));
    }
    data_files::require_answers(&tests, "add that file beside it")?;
    let group = Group { name: data_files::DEFAULT_GROUP.into(), ..Group::default() };
    Ok(Problem::new(id, root, vec![group], tests))
}

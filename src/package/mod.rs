//! Loading a `Problem` from whatever the user names.

mod bundled;
mod data_files;
pub mod export;
mod folder;
mod kattis;
mod native;
mod polygon;
mod schema;
mod seeds;
pub mod yaml;
mod zipped;

use std::path::Path;

use crate::archive;
use crate::error::{Error, Result};
use crate::language::Languages;
use crate::problem::{Answer, Group, Problem};
use crate::store::Store;
use crate::text;

pub use bundled::ids as bundled_ids;
pub use zipped::unpack_into;

const MANIFEST: &str = "problem.toml";
/// The files that tell a folder's format, the one that wins first.
const MARKERS: [&str; 4] =
    [MANIFEST, kattis::MANIFEST, polygon::MANIFEST, kattis::DOMJUDGE_MANIFEST];
const MOST_GROUPS: usize = 1000;
const MOST_PASSES: u32 = 100;
/// Other judges let a solution start processes, and some packages count on it.
const IMPORTED_PROCESSES: u32 = 64;

/// Loads a folder, an archive or, where no such path exists, a bundled problem. `salt` is mixed into every `{seed}`.
pub fn load(
    named: &Path,
    store: &Store,
    languages: &Languages,
    salt: Option<&str>,
) -> Result<Problem> {
    let from_folder = |root: &Path, id| load_folder(root, id, store, languages, salt);
    if named.is_dir() {
        return from_folder(named, None);
    }
    if named.is_file() && MARKERS.iter().any(|marker| named.ends_with(marker)) {
        let parent = named.parent().filter(|parent| *parent != Path::new(""));
        return from_folder(parent.unwrap_or(".".as_ref()), None);
    }
    if archive::is_archive(named) {
        let name = text::path(named.file_name().unwrap_or_default().as_ref());
        let (root, shown) = (zipped::unpack(named, store)?, text::path(named));
        let in_archive = |message: &str| message.replace(&text::path(&root), &shown);
        return from_folder(&root, archive::stem(&name).map(String::from))
            .map_err(|error| Error { message: in_archive(&error.message), ..error });
    }
    let typed = named.to_string_lossy();
    // A file is no problem, so a compiled solution with a bundled problem's name does not hide it.
    if let Some(folder) = bundled::unpack(&typed, store)? {
        return from_folder(&folder, None);
    }
    let bundled =
        format!("the bundled problems are {}", bundled_ids().collect::<Vec<_>>().join(", "));
    if named.exists() {
        return Err(Error::input(format!("{} is a file, not a problem", text::path(named)))
            .remedy(format!("name the problem first: a folder with {MANIFEST} or with .in and .ans files, or a Kattis or Polygon package; {bundled}")));
    }
    let guess = text::nearest(&typed, bundled_ids())
        .map_or(String::new(), |id| format!("did you mean `{id}`? "));
    Err(Error::input(format!("there is no folder or bundled problem called {}", text::path(named)))
        .remedy(guess + &bundled))
}

fn load_folder(
    root: &Path,
    id: Option<String>,
    store: &Store,
    languages: &Languages,
    salt: Option<&str>,
) -> Result<Problem> {
    let real = root.canonicalize().map_err(|cause| Error::unreadable(root, &cause))?;
    let id =
        id.unwrap_or_else(|| text::path(real.file_name().unwrap_or("problem".as_ref()).as_ref()));
    let has = |name: &&str| root.join(name).symlink_metadata().is_ok();
    // A legacy package may do without its problem.yaml.
    let is_bare_kattis =
        || has(&"data/secret") && ["submissions", "problem_statement"].iter().any(has);
    match MARKERS.into_iter().find(has) {
        Some(MANIFEST) => native::load(root, id, languages, salt),
        Some(polygon::MANIFEST) => polygon::load(root, id, store, languages),
        None if !is_bare_kattis() => load_plain(root, id),
        _ => kattis::load(root, id, store, languages, salt),
    }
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

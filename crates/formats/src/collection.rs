//! A folder that holds several problems, and is none itself.

use std::path::{Path, PathBuf};

use judge_core::archive;

use crate::context::LoadContext;
use crate::foreign::ForeignPackage;
use crate::limits::MAX_DEPTH;
use crate::walk::{self, Links};
use crate::{pairing, test_search};

/// The problems under the folder, sorted. Empty if it is a problem itself, or holds none.
pub fn members(root: &Path, context: LoadContext) -> Vec<PathBuf> {
    if (context.is_package)(root) || ForeignPackage::at(root).is_some() {
        return Vec::new();
    }
    let listing = walk::list(root, MAX_DEPTH, Links::Follow, context);
    let top = |path: &Path| {
        root.join(path.strip_prefix(root).unwrap_or(path).iter().next().unwrap_or_default())
    };
    let is_ours = |path: &PathBuf| !test_search::is_hand_in_folder(&top(path));
    let mut members = Vec::from_iter(listing.packages.into_iter().filter(is_ours));
    let paired =
        pairing::group(root, &listing.files).into_iter().filter(|it| !it.answers.is_empty());
    let inputs = listing.files.iter().filter(|path| test_search::is_input(path));
    let inputs = inputs.chain(paired.flat_map(|it| it.inputs)).filter(|path| is_ours(path));
    let mut input_tops = Vec::from_iter(inputs.map(|input| top(input)));
    input_tops.sort();
    input_tops.dedup();
    // One package among tests is more likely their export than their peer.
    let is_own_test = |path: &PathBuf| {
        let relative = path.strip_prefix(root).unwrap_or(path);
        let first = Path::new(relative.iter().next().unwrap_or_default());
        test_search::looks_like_test(relative)
            && (members.is_empty() || first == relative || test_search::is_named_for_tests(first))
    };
    if members.len() < 2 && listing.files.iter().any(is_own_test) {
        return Vec::new();
    }
    let is_plain_problem =
        |folder: &PathBuf| folder.is_dir() && !members.iter().any(|it| it.starts_with(folder));
    input_tops.retain(is_plain_problem);
    members.extend(input_tops);
    let is_archive =
        |path: &&PathBuf| top(path) == **path && archive::is_archive(path) && is_ours(path);
    members.extend(listing.files.iter().filter(is_archive).cloned());
    members.sort();
    members
}

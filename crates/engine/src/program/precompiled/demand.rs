//! The precompiled files that this process's sources have wanted, and that are not there yet.

use std::collections::{BTreeMap, HashSet};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use judge_core::cache::Key;

use super::recipe::{Recipe, Setup};

/// Contestants choose their pragmas, and each choice would take over 100 MiB of the cache.
const MAX_PRAGMA_RECIPES: usize = 6;

#[derive(Default)]
pub struct Demand {
    wanted: BTreeMap<Key, Wanted>,
    pragma_recipes: usize,
    /// Present if files may be made in the background.
    background: Option<Command>,
}

struct Wanted {
    recipe: Recipe,
    /// The builds that would have been quicker.
    builds: HashSet<Key>,
    /// A worker has begun to make the files, or has failed to.
    is_claimed: bool,
}

impl Demand {
    pub(super) fn allow_background(&mut self, command: Command) {
        self.background = Some(command);
    }

    pub(super) fn forbid_background(&mut self) {
        self.background = None;
    }

    /// Returns how many builds have wanted these files.
    pub(super) fn add(&mut self, setup: &Setup, build: Key) -> usize {
        if setup.recipe.has_own_options() && !self.wanted.contains_key(&setup.key()) {
            if self.pragma_recipes == MAX_PRAGMA_RECIPES {
                return 0;
            }
            self.pragma_recipes += 1;
        }
        let wanted = self.entry(setup);
        if !wanted.is_claimed {
            wanted.builds.insert(build);
        }
        wanted.builds.len()
    }

    /// Whether the caller is the first to try to make these files.
    pub(super) fn claim(&mut self, setup: &Setup) -> bool {
        !std::mem::replace(&mut self.entry(setup).is_claimed, true)
    }

    pub(super) fn release(&mut self, setup: &Setup) {
        self.entry(setup).is_claimed = false;
    }

    pub(super) fn forget(&mut self, key: Key) {
        self.wanted.remove(&key);
    }

    pub(super) fn next_for_background(&self) -> Option<Recipe> {
        self.background.as_ref().and(self.unclaimed().first().copied()).cloned()
    }

    fn entry(&mut self, setup: &Setup) -> &mut Wanted {
        self.wanted.entry(setup.key()).or_insert_with(|| Wanted {
            recipe: setup.recipe.clone(),
            builds: HashSet::new(),
            is_claimed: false,
        })
    }

    /// The most wanted first.
    fn unclaimed(&self) -> Vec<&Recipe> {
        let mut wanted = Vec::from_iter(self.wanted.values().filter(|it| !it.is_claimed));
        wanted.sort_by_key(|it| std::cmp::Reverse(it.builds.len()));
        wanted.into_iter().map(|it| &it.recipe).collect()
    }
}

impl Drop for Demand {
    fn drop(&mut self) {
        let Some(mut command) = self.background.take() else { return };
        let recipes = self.unclaimed();
        if let (false, Ok(json)) = (recipes.is_empty(), serde_json::to_string(&recipes)) {
            // With our streams it would keep a pipeline waiting. If it fails, only time is lost.
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            _ = command.arg(json).process_group(0).spawn();
        }
    }
}

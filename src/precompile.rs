//! `judge precompile`, a hidden command. A judge that has finished starts it in the background, to
//! make the files that would have made its compiles quicker.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use judge_core::error::{Context, Error, Result};
use judge_engine::program::Recipe;

use crate::exit::Exit;
use crate::options::{EngineFlags, Environment};

/// A script that deletes its cache as soon as the judge ends must not find it made again.
const START_DELAY: Duration = Duration::from_millis(300);
const LOWEST_PRIORITY: i32 = 19;

#[derive(Args)]
pub struct PrecompileArgs {
    #[command(flatten)]
    engine: EngineFlags,
    cache_root: PathBuf,
    recipes: String,
}

impl PrecompileArgs {
    pub fn execute(self) -> Result<Exit> {
        let recipes: Vec<Recipe> = serde_json::from_str(&self.recipes)
            .map_err(|cause| Error::input(format!("these are no recipes: {cause}")))?;
        _ = rustix::process::setpriority_process(None, LOWEST_PRIORITY);
        std::thread::sleep(START_DELAY);
        // One at a time, so that the next finds the files made.
        let path = self.cache_root.join("precompiling");
        let turn = File::create(&path).and_then(|file| file.lock().map(|()| file));
        let _turn = turn.context("wait for another judge")?;
        let is_cache_deleted = || !path.exists();
        if !is_cache_deleted() {
            let engine = self.engine.start(Environment::load()?, Vec::new())?;
            engine.map(&recipes, |worker, recipe| {
                if !is_cache_deleted() {
                    worker.precompile(recipe, &is_cache_deleted);
                }
            });
        }
        Ok(Exit::Success)
    }
}

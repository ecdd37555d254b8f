//! Files that are made once for a toolchain, and make later compiles quicker: a precompiled C++
//! header, or what a language's `fast.setup` leaves.
//!
//! No result depends on whether they are there. They hold no part of any source but compiler
//! options, and a source that fails with them is compiled again in the ordinary way.

mod demand;
mod header;
mod preamble;
mod recipe;

use std::cell::Cell;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError, TryRecvError};
use std::time::Duration;

use judge_core::cache::Key;
use judge_core::error::Result;
use judge_core::sync::lock;
use tracing::info;

pub(super) use self::demand::Demand;
pub use self::recipe::Recipe;
use self::recipe::{Setup, fast_compile};
use super::compiler::{CompileOutput, CompileStep};
use super::engine::{Engine, Worker};
use super::source::Source;

const IDLE_CHECK_INTERVAL: Duration = Duration::from_millis(500);

impl Engine {
    /// Lets files that too few sources need be made when nobody waits: by
    /// [`Self::with_idle_precompiling`], or else by `command`. That is started when the engine is
    /// dropped, with a JSON list of recipes as its last argument.
    pub fn allow_background_precompiling(&self, command: Command) {
        lock(&self.demand).allow_background(command);
    }

    /// While `serve` runs, wanted files are made on an idle core. That stops as soon as a job needs
    /// the core, and starts over later.
    pub fn with_idle_precompiling(&self, serve: impl FnOnce()) {
        let (serving, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(IDLE_CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let Some(recipe) = lock(&self.demand).next_for_background() else { continue };
                    self.on_idle_core(|worker, must_give_way| {
                        let has_ended = || ended.try_recv() != Err(TryRecvError::Empty);
                        worker.precompile(&recipe, &|| must_give_way() || has_ended());
                    });
                }
            });
            let _serving = serving;
            serve();
        });
        // A service that stops leaves no process behind.
        lock(&self.demand).forbid_background();
    }

    /// Announces sources that are about to be built, so that a batch has its files from the start.
    /// Says of each whether it would gain from files that are not there yet.
    pub fn expect_builds(&self, sources: &[Source]) -> Vec<bool> {
        let announce = |source: &Source| {
            let build = self.build_key(source).ok().filter(|&key| !self.cache.exists(key))?;
            let recipe = fast_compile(source)?.recipe;
            let setup = recipe.setup(self)?;
            let is_known = self.cache.exists(setup.key()) || self.cache.exists(failure_key(&setup));
            (!is_known).then(|| lock(&self.demand).add(&setup, build))
        };
        sources.iter().map(|source| announce(source).is_some()).collect()
    }
}

impl Worker<'_> {
    /// The output of a quicker compile, if there is one and it succeeds.
    pub(super) fn try_fast_compile(
        &mut self,
        step: CompileStep,
        source: &Source,
    ) -> Result<Option<CompileOutput>> {
        let Some(fast) = fast_compile(source) else { return Ok(None) };
        let Some(support) = self.files_for(&fast.recipe, source) else { return Ok(None) };
        let step = CompileStep { command: &fast.command, support: Some(&support), ..step };
        let output = self.run_compiler(step)?;
        info!(succeeded = output.succeeded, "compiled with precompiled files");
        Ok(output.succeeded.then_some(output))
    }

    /// Makes a recipe's files, unless they are there.
    pub fn precompile(&mut self, recipe: &Recipe, cancelled: &dyn Fn() -> bool) {
        if let Some(setup) = recipe.setup(self.engine) {
            self.make(&setup, cancelled);
        }
    }

    /// The folder of the files, if they are cached or now worth the wait.
    fn files_for(&mut self, recipe: &Recipe, source: &Source) -> Option<PathBuf> {
        let (engine, setup) = (self.engine, recipe.setup(self.engine)?);
        if let Some(folder) = engine.find_support(setup.key()) {
            return Some(folder);
        }
        if engine.cache.exists(failure_key(&setup)) {
            return None;
        }
        let sources = lock(&engine.demand).add(&setup, engine.build_key(source).ok()?);
        let is_worth_it = sources >= recipe.cost_in_compiles() * engine.worker_count().max(2);
        is_worth_it.then(|| self.make(&setup, &|| false))?
    }

    fn make(&mut self, setup: &Setup, cancelled: &dyn Fn() -> bool) -> Option<PathBuf> {
        let engine = self.engine;
        // While another worker makes them, compiling without them is better than waiting.
        lock(&engine.demand).claim(setup).then_some(())?;
        let was_cancelled = Cell::new(false);
        let cancelled = &|| {
            was_cancelled.set(was_cancelled.get() || cancelled());
            was_cancelled.get()
        };
        match self.make_support(CompileStep { cancelled, ..setup.step() }) {
            Ok(Ok(folder)) => {
                info!(language = ?setup.step().language.id, "precompiled");
                // They may be needed again, if the cache loses them.
                lock(&engine.demand).forget(setup.key());
                return Some(folder);
            }
            _ if cancelled() => lock(&engine.demand).release(setup),
            Ok(Err(output)) if output.exceeded_limit.is_none() => {
                info!(message = ?output.excerpt(), "cannot precompile for this toolchain");
                _ = engine.cache.write(failure_key(setup), b"");
            }
            // Another process may have better luck.
            _ => {}
        }
        None
    }
}

/// Marks a setup that this toolchain refuses.
fn failure_key(setup: &Setup) -> Key {
    Key::new("failed", &setup.key())
}

//! The pool: a worker on each core, with the cells that it keeps warm.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, Weak};

use super::Program;
use crate::error::Result;
use crate::language::{Language, Languages, Toolchain};
use crate::sandbox::{self, Cell, Core, Sandbox, View};
use crate::store::{Key, Store};

/// Enough for a solution, its checker or interactor, a generator, a validator, a reference and a compiler.
const WARM_CELLS: usize = 6;

/// All that is needed to build and run programs.
pub struct Engine {
    // First, so that the cells are gone before the cache is trimmed.
    slots: Vec<Mutex<Slot>>,
    pub sandbox: Sandbox,
    pub languages: Languages,
    pub store: Store,
    toolchains: Mutex<HashMap<String, Result<Arc<Toolchain>>>>,
    programs: Mutex<Vec<Weak<Program>>>,
    /// Held shared by each busy worker, and exclusively by one that wants the machine to itself.
    floor: RwLock<()>,
    /// Lets one worker make a toolchain's support files while the others wait for them.
    pub(super) making_support: Mutex<()>,
    /// Compiles so far that a precompiled header would have sped up.
    pub(super) slow_compiles: AtomicUsize,
}

struct Slot {
    core: Core,
    /// The most recently used comes last.
    cells: Vec<(Key, Cell)>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Role {
    Solution,
    Jury,
}

pub struct Worker<'e> {
    pub engine: &'e Engine,
    slot: MutexGuard<'e, Slot>,
    on_floor: Option<RwLockReadGuard<'e, ()>>,
}

impl Engine {
    /// There is never more than one worker for each CPU; by default, one for each physical core.
    pub fn new(store: Store, languages: Languages, sandbox: Sandbox, jobs: Option<usize>) -> Self {
        let cores = sandbox::claim_cores(jobs.unwrap_or_else(sandbox::physical_cores));
        Self {
            slots: cores
                .into_iter()
                .map(|core| Mutex::new(Slot { core, cells: Vec::new() }))
                .collect(),
            sandbox,
            languages,
            store,
            toolchains: Mutex::default(),
            programs: Mutex::default(),
            floor: RwLock::default(),
            making_support: Mutex::default(),
            slow_compiles: AtomicUsize::new(0),
        }
    }

    pub fn workers(&self) -> usize {
        self.slots.len()
    }

    pub fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        let find = || Toolchain::find(language, &self.languages, &self.store, false).map(Arc::new);
        locked(&self.toolchains).entry(language.id.clone()).or_insert_with(find).clone()
    }

    /// Notes the program, so that its build is not evicted while somebody holds it.
    pub(super) fn enrol(&self, program: Program) -> Arc<Program> {
        let (program, mut programs) = (Arc::new(program), locked(&self.programs));
        programs.retain(|known| known.strong_count() > 0);
        programs.push(Arc::downgrade(&program));
        program
    }

    pub(super) fn is_running_from(&self, entry: &std::path::Path) -> bool {
        locked(&self.programs)
            .iter()
            .filter_map(Weak::upgrade)
            .any(|program| program.folder.starts_with(entry))
    }

    /// Has up to `most` workers each call `step`, with a state of its own, until that returns false.
    pub fn work<S: Default>(&self, most: usize, step: impl Fn(&mut Worker, &mut S) -> bool + Sync) {
        std::thread::scope(|scope| {
            for slot in self.slots.iter().take(most) {
                scope.spawn(|| {
                    let mut worker = Worker { engine: self, slot: locked(slot), on_floor: None };
                    worker.slot.core.pin();
                    let mut state = S::default();
                    loop {
                        worker.take_floor();
                        if !step(&mut worker, &mut state) {
                            break;
                        }
                    }
                });
            }
        });
    }

    /// The job's result for each item, in their order.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        job: impl Fn(&mut Worker, &T) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::with_capacity(items.len()));
        self.work(items.len(), |worker, ()| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return false };
            let result = job(worker, item);
            locked(&results).push((index, result));
            true
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Like `map`, but starts no item after one has failed, and gives the earliest failure.
    pub fn try_map<T: Sync, R: Send>(
        &self,
        items: &[T],
        job: impl Fn(&mut Worker, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let failed = std::sync::atomic::AtomicBool::new(false);
        let attempt = |worker: &mut Worker, item: &T| {
            (!failed.load(Ordering::Relaxed))
                .then(|| job(worker, item).inspect_err(|_| failed.store(true, Ordering::Relaxed)))
        };
        self.map(items, attempt).into_iter().flatten().collect()
    }
}

impl Worker<'_> {
    /// Steps off first, which lets in a worker that is waiting to be alone.
    fn take_floor(&mut self) {
        self.on_floor = None;
        self.on_floor = Some(self.engine.floor.read().unwrap_or_else(PoisonError::into_inner));
    }

    /// Waits for something without keeping another worker from being alone.
    pub fn idle<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        self.on_floor = None;
        let result = wait();
        self.take_floor();
        result
    }

    /// Does the job once all other workers are idle, and keeps them so until it is done.
    pub fn alone<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        self.on_floor = None;
        let exclusive = self.engine.floor.write();
        let result = job(self);
        drop(exclusive);
        self.take_floor();
        result
    }

    /// Lends a cell that sees this program and no other.
    pub fn with_cell<R>(
        &mut self,
        program: &Program,
        role: Role,
        job: impl FnOnce(&mut Self, &mut Cell) -> Result<R>,
    ) -> Result<R> {
        self.with_view(
            Key::of("cell", &(program.key, program.made, role)),
            || program.view(role),
            job,
        )
    }

    /// A cell in which a job failed may still be running something, so it is not kept.
    pub(super) fn with_view<R>(
        &mut self,
        key: Key,
        view: impl FnOnce() -> View,
        job: impl FnOnce(&mut Self, &mut Cell) -> Result<R>,
    ) -> Result<R> {
        let mut cell = match self.slot.cells.iter().position(|(known, _)| *known == key) {
            Some(index) => self.slot.cells.remove(index).1,
            None => self.engine.sandbox.cell(&view())?,
        };
        let result = job(self, &mut cell)?;
        if self.slot.cells.len() == WARM_CELLS {
            self.slot.cells.remove(0);
        }
        self.slot.cells.push((key, cell));
        Ok(result)
    }
}

/// A panic in one worker is reported when the pool is joined, so the data is still fine to use.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

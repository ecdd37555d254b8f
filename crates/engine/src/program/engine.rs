//! The worker pool: a worker on each core, with the containers that it keeps for reuse.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, Weak};

use judge_core::cache::{Cache, Key};
use judge_core::error::Result;
use judge_core::language::{Language, Languages};
use judge_core::sync::lock;
use judge_sandbox::{Container, Sandbox, Visibility};
use tracing::{Span, info};

use super::background::Priority;
use super::executable::{Program, ProgramRole};
use super::precompiled::Demand;
use super::shared_core::{SharedCore, Turn, Users, unless_blocked};
use crate::toolchain::Toolchain;

/// Enough for a solution, its checker or interactor, a generator, a validator, a reference and a
/// compiler.
const MAX_WARM_CONTAINERS: usize = 6;

/// All that is needed to build and run programs.
pub struct Engine {
    // First, so that the containers are gone before the cache is trimmed.
    cores: Vec<SharedCore>,
    pub sandbox: Sandbox,
    pub languages: Languages,
    pub cache: Cache,
    /// Identifies the build of the judge itself. Cached results hold only for the build that made
    /// them.
    pub build_id: &'static str,
    toolchains: Mutex<HashMap<String, Result<Arc<Toolchain>>>>,
    programs: Mutex<Vec<Weak<Program>>>,
    /// For each build under way, the lock that its worker holds.
    build_locks: Mutex<HashMap<Key, Arc<Mutex<()>>>>,
    /// Held shared by each busy worker, and exclusively by one that must run alone.
    exclusive_use: RwLock<()>,
    /// The workers that run alone, or wait to.
    exclusive_users: Users,
    pub(super) demand: Mutex<Demand>,
    /// The accepted runs by which a time limit was last inferred.
    pub(crate) timed_runs: Mutex<HashMap<Key, Vec<u8>>>,
}

pub struct Worker<'e> {
    pub engine: &'e Engine,
    pub core: &'e SharedCore,
    /// `None` only in [`Self::without_core`].
    turn: Option<Turn<'e>>,
    shared_use: Option<RwLockReadGuard<'e, ()>>,
    /// It has an idle core on loan. It never waits for another worker, so it cannot deadlock.
    is_borrower: bool,
}

impl Engine {
    /// There is never more than one worker for each CPU; by default, one for each physical core.
    pub fn new(
        cache: Cache,
        languages: Languages,
        sandbox: Sandbox,
        jobs: Option<usize>,
        build_id: &'static str,
    ) -> Self {
        let cores = judge_sandbox::claim_cores(jobs.unwrap_or_else(judge_sandbox::physical_cores));
        Self {
            cores: cores.into_iter().map(SharedCore::new).collect(),
            sandbox,
            languages,
            cache,
            build_id,
            toolchains: Mutex::default(),
            programs: Mutex::default(),
            build_locks: Mutex::default(),
            exclusive_use: RwLock::default(),
            exclusive_users: Users::default(),
            demand: Mutex::default(),
            timed_runs: Mutex::default(),
        }
    }

    pub fn worker_count(&self) -> usize {
        self.cores.len()
    }

    pub fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        let find = || Toolchain::find(language, &self.languages, &self.cache, false).map(Arc::new);
        lock(&self.toolchains).entry(language.id.clone()).or_insert_with(find).clone()
    }

    /// Tracks the program, so that its build is not evicted while it is in use.
    pub(super) fn register(&self, program: Program) -> Arc<Program> {
        let (program, mut programs) = (Arc::new(program), lock(&self.programs));
        programs.retain(|known| known.strong_count() > 0);
        programs.push(Arc::downgrade(&program));
        program
    }

    /// Lets one worker compile a source while the others that need it wait.
    pub(super) fn build_lock(&self, key: Key) -> Arc<Mutex<()>> {
        let mut locks = lock(&self.build_locks);
        locks.retain(|_, held| Arc::strong_count(held) > 1);
        locks.entry(key).or_default().clone()
    }

    pub(super) fn is_build_in_use(&self, entry: &std::path::Path) -> bool {
        lock(&self.programs)
            .iter()
            .filter_map(Weak::upgrade)
            .any(|program| program.folder.starts_with(entry))
    }

    /// Has up to `max_workers` workers each call `step`, with a state of its own, until that
    /// returns false.
    pub fn run_workers<S: Default>(
        &self,
        max_workers: usize,
        step: impl Fn(&mut Worker, &mut S) -> bool + Sync,
    ) {
        let (span, priority) = (Span::current(), Priority::current());
        priority.unwind_if_stopped();
        std::thread::scope(|scope| {
            for core in self.cores.iter().skip(priority.spared(self.cores.len())).take(max_workers)
            {
                scope.spawn(|| {
                    let _entered = span.enter();
                    let turn = core.take_turn();
                    turn.slot.core.pin();
                    let mut worker = Worker {
                        engine: self,
                        core,
                        turn: Some(turn),
                        shared_use: None,
                        is_borrower: false,
                    };
                    worker.reacquire_shared_use();
                    let mut state = S::default();
                    while step(&mut worker, &mut state)
                        && worker.without_core(|| priority.may_go_on())
                    {}
                });
            }
        });
        priority.unwind_if_stopped();
    }

    /// Calls `job` on an idle core, if there is one, with a check of whether that is wanted back.
    pub(super) fn on_idle_core(&self, job: impl Fn(&mut Worker, &dyn Fn() -> bool)) {
        let idle = self.cores.iter().rev().find_map(|core| Some((core, core.reserve()?)));
        if let Some((core, _reservation)) = idle {
            self.run_borrower(core, |worker| {
                let must_give_way = worker.give_way_check();
                job(worker, &must_give_way);
                false
            });
        }
    }

    /// Calls `step` on this core until it returns false, or the core is wanted back.
    fn run_borrower(&self, core: &SharedCore, step: impl Fn(&mut Worker) -> bool) {
        let Some(turn) = core.try_borrow() else { return };
        let Some(shared_use) = unless_blocked(self.exclusive_use.try_read()) else { return };
        turn.slot.core.pin();
        info!("borrowed an idle core");
        let (turn, shared_use) = (Some(turn), Some(shared_use));
        let mut worker = Worker { engine: self, core, turn, shared_use, is_borrower: true };
        let must_give_way = worker.give_way_check();
        while !must_give_way() && step(&mut worker) {}
    }

    /// The job's result for each item, in their order.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        job: impl Fn(&mut Worker, &T) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::with_capacity(items.len()));
        self.run_workers(items.len(), |worker, ()| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return false };
            let result = job(worker, item);
            lock(&results).push((index, result));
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

impl<'e> Worker<'e> {
    /// Calls `job` with a function that borrows up to so many idle cores. Each repeats `step`, on a
    /// thread of its own, until that returns false or the core is wanted back.
    pub(crate) fn with_idle_cores(
        &mut self,
        step: impl Fn(&mut Worker) -> bool + Sync,
        job: impl FnOnce(&mut Self, &dyn Fn(usize)),
    ) {
        let (engine, step, span) = (self.engine, &step, &Span::current());
        std::thread::scope(|scope| {
            job(self, &|max_cores| {
                let cores = engine.cores.iter().filter(|_| !engine.exclusive_users.any());
                let idle = cores.filter_map(|core| Some((core, core.reserve()?)));
                for (core, reservation) in idle.take(max_cores) {
                    // Without another thread, the job only takes longer.
                    _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                        span.in_scope(|| engine.run_borrower(core, step));
                        drop(reservation);
                    });
                }
            });
        });
    }

    /// Tells a borrower that a job wants its core, or that a worker must run alone.
    pub(crate) fn give_way_check(&self) -> impl Fn() -> bool + use<'e> {
        let Self { engine, core, is_borrower, .. } = *self;
        move || is_borrower && (core.has_job() || engine.exclusive_users.any())
    }

    /// A borrower may not, since that would hold up the jobs that it must give way to.
    pub(crate) fn may_run_alone(&self) -> bool {
        !self.is_borrower
    }

    /// Releases the shared lock first, so that a worker waiting for exclusive use can run.
    fn reacquire_shared_use(&mut self) {
        self.shared_use = None;
        self.shared_use =
            Some(self.engine.exclusive_use.read().unwrap_or_else(PoisonError::into_inner));
    }

    /// Calls `wait` without the shared lock, so that it does not block a worker that must run
    /// alone.
    pub fn while_idle<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        self.shared_use = None;
        let result = wait();
        self.reacquire_shared_use();
        result
    }

    /// Like [`Self::while_idle`], and lets another job, or a borrower, use this worker's core.
    pub fn without_core<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        (self.shared_use, self.turn) = (None, None);
        let result = wait();
        self.turn = Some(self.core.take_turn());
        self.reacquire_shared_use();
        result
    }

    fn containers(&mut self) -> &mut Vec<(Key, Container)> {
        &mut self.turn.get_or_insert_with(|| self.core.take_turn()).slot.containers
    }

    /// Waits until all other workers are idle, and keeps them idle while `job` runs.
    pub(crate) fn run_exclusively<R>(&mut self, job: impl FnOnce(&mut Self) -> R) -> R {
        self.shared_use = None;
        let exclusive = (self.engine.exclusive_users.add(), self.engine.exclusive_use.write());
        let result = job(self);
        drop(exclusive);
        self.reacquire_shared_use();
        result
    }

    /// Calls `job` with a container that can read this program and no other.
    pub(crate) fn with_container<R>(
        &mut self,
        program: &Program,
        role: ProgramRole,
        job: impl FnOnce(&mut Self, &mut Container) -> Result<R>,
    ) -> Result<R> {
        let key = Key::new("program", &(program.key, role));
        let result = self.with_container_for(key, || program.visibility(role), job);
        self.engine.cache.require_intact(program.folder.parent()).and(result)
    }

    /// A container in which a job failed may still be running something, so it is not reused.
    pub(super) fn with_container_for<R>(
        &mut self,
        key: Key,
        visibility: impl FnOnce() -> Visibility,
        job: impl FnOnce(&mut Self, &mut Container) -> Result<R>,
    ) -> Result<R> {
        let position = self.containers().iter().position(|(known, _)| *known == key);
        let warm = position.map(|index| self.containers().remove(index).1);
        let mut container = match warm.filter(|container| !container.is_stale()) {
            Some(container) => container,
            None => self.engine.sandbox.start_container(&visibility())?,
        };
        let result = job(self, &mut container);
        // A program that lost its files has failed through no fault of its own.
        if container.is_stale() {
            return Err(self.engine.cache.report_loss());
        }
        let result = result?;
        if self.containers().len() == MAX_WARM_CONTAINERS {
            self.containers().remove(0);
        }
        self.containers().push((key, container));
        Ok(result)
    }
}

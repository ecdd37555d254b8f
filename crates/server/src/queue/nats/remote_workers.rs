//! The slots of a `judge worker` process. Each prepares problems, and judges one job after another.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use judge_contest::records::SubmissionFile;
use judge_core::cache::Key;
use judge_core::error::{Error, Result};
use judge_core::sync::lock;
use judge_core::units::MIB;
use judge_engine::grade::Judgement;
use judge_engine::program::{Engine, Worker};
use tokio::runtime::Handle;
use tracing::{info, info_span};

use super::bus::HEARTBEAT_INTERVAL;
use super::connection::{Delivery, PULL_TIMEOUT, WorkerConnection};
use super::readiness::{Readiness, SlotAction};
use super::wire::MAX_TRIES;
use crate::problem_version::ProblemVersion;
use crate::problems::require_sandbox;
use crate::queue::healing::judge_with_intact_cache;
use crate::queue::recovery::PAUSE_AFTER_CRASH;
use crate::queue::retries::catch_panic;

/// With less free space, the self-test's sample may compile where a submission does not.
const MIN_FREE_BYTES: u64 = 64 * MIB;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct RemoteWorkers {
    connection: Arc<WorkerConnection>,
    runtime: Handle,
    readiness: Readiness,
}

#[derive(Default)]
struct Slot {
    /// Whether the heartbeat counts this slot.
    is_offered: bool,
}

/// What a slot needs its core for.
enum Task<'c> {
    Prepare(Key),
    Judge(Box<Delivery<'c>>),
}

impl RemoteWorkers {
    pub fn new(connection: Arc<WorkerConnection>, runtime: Handle) -> Self {
        Self { connection, runtime, readiness: Readiness::default() }
    }

    /// Judges until [`WorkerConnection::leave`] is called.
    pub fn run(&self, engine: &Engine) {
        engine.with_idle_precompiling(|| {
            engine.run_workers(usize::MAX, |worker, slot: &mut Slot| {
                // JetStream redelivers a job that was dropped half done.
                if let Err(crash) = catch_panic(|| self.step(worker, slot)) {
                    (self.connection.bus.alert)(&format!(
                        "judging starts again after this: {crash}"
                    ));
                    worker.while_idle(|| std::thread::sleep(PAUSE_AFTER_CRASH));
                }
                !self.connection.is_leaving()
            });
        });
    }

    /// While the slot waits, a judging on another slot can borrow its core.
    fn step(&self, worker: &mut Worker, slot: &mut Slot) {
        match worker.without_core(|| self.next_task(slot)) {
            Some(Task::Prepare(key)) => _ = self.prepare(worker, key),
            Some(Task::Judge(delivery)) => self.handle(worker, slot, *delivery),
            None => {}
        }
    }

    /// `None` once the worker is leaving.
    fn next_task(&self, slot: &mut Slot) -> Option<Task<'_>> {
        while !self.connection.is_leaving() {
            let Some(versions) = self.connection.assignment().and_then(|it| it.versions) else {
                std::thread::sleep(POLL_INTERVAL);
                continue;
            };
            let action = self.readiness.next_action(&Vec::from_iter(versions));
            self.offer(slot, action == SlotAction::TakeJob);
            match action {
                SlotAction::Prepare(key) => return Some(Task::Prepare(key)),
                SlotAction::Wait => std::thread::sleep(POLL_INTERVAL),
                SlotAction::TakeJob => {
                    if let Some(delivery) = self.runtime.block_on(self.connection.next_job()) {
                        return Some(Task::Judge(Box::new(delivery)));
                    }
                }
            }
        }
        None
    }

    fn offer(&self, slot: &mut Slot, is_offered: bool) {
        if std::mem::replace(&mut slot.is_offered, is_offered) != is_offered {
            self.connection.offer_slot(is_offered);
        }
    }

    /// Fetches the version and builds its programs. If that fails, the server sends no more of its
    /// jobs until a later try succeeds.
    fn prepare(&self, worker: &mut Worker, key: Key) -> Result<Arc<ProblemVersion>> {
        let state = self.readiness.version_state(key);
        let mut state = worker.while_idle(|| lock(&state));
        if let Some(version) = &state.version {
            return Ok(version.clone());
        }
        let attempt = || {
            if self.connection.assignment().is_some_and(|it| it.need_sandbox.contains(&key)) {
                require_sandbox(worker.engine)?;
            }
            let version = self.fetch(worker, key)?;
            version.build_jury(worker)?;
            Ok(state.version.insert(Arc::new(version)).clone())
        };
        let prepared = catch_panic(attempt).flatten();
        info!(version = %key, ok = prepared.is_ok(), "prepared a problem");
        let failure = prepared.as_ref().err().map(one_line);
        if let Some(failure) = &failure {
            if state.failures == 0 {
                (self.connection.bus.alert)(&format!("a problem cannot be judged here: {failure}"));
            }
            state.record_failure();
        }
        self.connection.update_heartbeat(|heartbeat| {
            heartbeat.failed_versions.retain(|(version, _)| *version != key);
            heartbeat.failed_versions.extend(failure.map(|failure| (key, failure)));
        });
        prepared
    }

    /// Downloads the parts that the cache lacks, or has damaged.
    fn fetch(&self, worker: &mut Worker, key: Key) -> Result<ProblemVersion> {
        let engine = worker.engine;
        let fetch =
            |part| self.runtime.block_on(self.connection.bus.fetch_part(part, &engine.cache));
        worker.while_idle(|| ProblemVersion::open(engine, key, fetch))
    }

    fn handle(&self, worker: &mut Worker, slot: &mut Slot, delivery: Delivery) {
        let (judging, name) = (delivery.request.id.judging.id, self.connection.name());
        let _span = info_span!("job", judging, worker = ?name).entered();
        info!(tries = delivery.tries, "job received");
        let finish = |worker: &mut Worker, delivery: Delivery, judgement| {
            worker.while_idle(|| self.runtime.block_on(delivery.finish(judgement)));
        };
        if delivery.tries > MAX_TRIES {
            let cause =
                format!("{MAX_TRIES} tries to judge this ended with the worker gone or failing");
            return finish(
                worker,
                delivery,
                Err(Error::machine(cause).remedy("look at the workers' messages, then rejudge it")),
            );
        }
        let request = &delivery.request;
        let judgement = self.prepare(worker, request.version).and_then(|version| {
            let source = self.connection.bus.unpack::<Vec<(String, Vec<u8>)>>(&request.source);
            let files = worker.while_idle(|| self.runtime.block_on(source))?.into_iter();
            let files: Vec<_> =
                files.map(|(name, content)| SubmissionFile { name, content }).collect();
            let restore = |worker: &mut Worker| self.fetch(worker, version.key).map(drop);
            let judge = |worker: &mut Worker| request.options.judge(worker, &version, &files);
            judge_with_intact_cache(worker, &version, restore, judge)
        });
        // A broken machine can make even a checker crash, so any judge error is a reason to test it.
        if judgement.as_ref().map_or(true, Judgement::has_judge_error)
            && let Err(failure) = self_test(worker, &request.options.language)
        {
            return self.recover(worker, slot, delivery, &failure);
        }
        finish(worker, delivery, judgement);
    }

    /// Requeues the job, and waits until the self-test passes again.
    fn recover(&self, worker: &mut Worker, slot: &mut Slot, delivery: Delivery, failure: &Error) {
        let (language, failure) = (delivery.request.options.language.clone(), one_line(failure));
        self.readiness.self_test_failed();
        // The other slots' pull requests must expire first, or they would use up the job's tries.
        self.runtime.block_on(delivery.requeue(PULL_TIMEOUT + HEARTBEAT_INTERVAL));
        (self.connection.bus.alert)(&format!(
            "taking no jobs until the self-test passes again: {failure}"
        ));
        self.offer(slot, false);
        self.connection.update_heartbeat(|heartbeat| heartbeat.self_test_failure = Some(failure));
        while !self.connection.is_leaving() && self_test(worker, &language).is_err() {
            worker.while_idle(|| std::thread::sleep(HEARTBEAT_INTERVAL));
        }
        if self.readiness.self_test_passed() {
            self.connection.update_heartbeat(|heartbeat| heartbeat.self_test_failure = None);
        }
    }
}

/// Whether the cache can be written to, and the language still works in the sandbox.
fn self_test(worker: &mut Worker, language: &str) -> Result<()> {
    let cache = &worker.engine.cache;
    let mut file = cache.temp_file()?;
    file.write_all(&vec![1; MIB as usize]).map_err(|cause| cache.write_error(&cause))?;
    let free_bytes =
        rustix::fs::fstatvfs(&file).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    if free_bytes.is_ok_and(|free_bytes| free_bytes < MIN_FREE_BYTES) {
        return Err(cache.write_error(&std::io::ErrorKind::StorageFull.into()));
    }
    if language == judge_core::outputs::LANGUAGE_ID {
        return Ok(());
    }
    let language = worker.engine.languages.by_id(language)?;
    catch_panic(|| worker.test_toolchain(language))?.map(drop)
}

fn one_line(error: &Error) -> String {
    let parts = [Some(&error.message), error.detail.as_ref(), error.remedy.as_ref()];
    let lines = parts.into_iter().flatten().filter_map(|part| part.lines().next());
    lines.collect::<Vec<_>>().join("; ")
}

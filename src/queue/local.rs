//! Judging on this machine.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::Handle;

use super::job::NO_PROBLEM;
use super::{Job, Profile, Queue};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::program::{Engine, Worker, locked};

const RETRY_PAUSE: Duration = Duration::from_secs(1);

type Chore = Box<dyn FnOnce(&Engine) + Send>;

/// The engine's workers. They judge until a chore needs the whole engine, such as reloading a problem.
pub struct Crew {
    queue: Arc<Queue>,
    chores: Mutex<Vec<Chore>>,
    is_stopping: AtomicBool,
}

/// Really tries each language: its version, or why it does not work.
pub fn try_languages(engine: &Engine, languages: &[Arc<Language>]) -> Vec<Result<String>> {
    engine.map(languages, |worker, language| {
        worker.try_language(language)?;
        worker.version(language)
    })
}

impl Profile {
    pub fn of_this_machine(
        name: &str,
        engine: &Engine,
        slots: usize,
        toolchains: BTreeMap<String, String>,
    ) -> Self {
        let (tier, slots) = (engine.sandbox.tier(), slots.min(engine.workers()));
        Self { name: name.into(), tier, toolchains, slots }
    }
}

impl Crew {
    pub fn new(queue: Arc<Queue>) -> Self {
        Self { queue, chores: Mutex::default(), is_stopping: AtomicBool::new(false) }
    }

    /// Has the chore done once the jobs in hand are finished, and waits for it.
    pub fn pause_for<R: Send + 'static>(
        &self,
        chore: impl FnOnce(&Engine) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (sender, receiver) = std::sync::mpsc::channel();
        locked(&self.chores).push(Box::new(move |engine| _ = sender.send(chore(engine))));
        self.queue.database.notify();
        receiver.recv().unwrap_or_else(|_| Err(Error::machine("the server is stopping")))
    }

    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        self.queue.database.notify();
    }

    fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::SeqCst)
    }

    fn is_called_off(&self) -> bool {
        self.is_stopping() || !locked(&self.chores).is_empty()
    }

    /// Works until it is stopped. With no slots, it only does chores.
    pub fn run(&self, engine: &Engine, profile: &Profile, runtime: &Handle) {
        if profile.slots > 0 {
            self.queue.register(profile.clone());
        }
        while !self.is_stopping() {
            // Each subscription comes before the look, so that no news slips in between.
            let mut news = self.queue.database.subscribe();
            engine.work(profile.slots, |worker, ()| {
                let mut news = self.queue.database.subscribe();
                if self.is_called_off() {
                    return false;
                }
                match self.queue.claim(&profile.name, |id| profile.toolchains.contains_key(id)) {
                    Some(job) => self.judge(worker, &profile.name, &job),
                    None => _ = worker.idle(|| runtime.block_on(news.changed())),
                }
                true
            });
            if !self.is_called_off() {
                _ = runtime.block_on(news.changed());
            }
            let chores = std::mem::take(&mut *locked(&self.chores));
            chores.into_iter().for_each(|chore| chore(engine));
        }
    }

    fn judge(&self, worker: &mut Worker, name: &str, job: &Job) {
        let attempt = AssertUnwindSafe(|| {
            let hosted = self.queue.problems.get(&job.problem).ok_or(Error::machine(NO_PROBLEM))?;
            job.judge(worker, &hosted.problem)
        });
        let judged =
            catch_unwind(attempt).unwrap_or_else(|_| Err(Error::machine("the judge crashed")));
        let mut has_complained = false;
        while !(has_complained && self.is_stopping()) {
            let stored = match &judged {
                Ok(judgement) => self.queue.finish(job.judging, name, judgement),
                Err(error) => self.queue.fail(job.judging, name, &error.to_string()),
            };
            let Err(refusal) = stored else { return };
            if !std::mem::replace(&mut has_complained, true) {
                (self.queue.alarm)(&format!(
                    "a verdict is waiting to be stored: {}",
                    refusal.message
                ));
            }
            worker.idle(|| std::thread::sleep(RETRY_PAUSE));
        }
        self.queue.release(job.judging);
    }
}

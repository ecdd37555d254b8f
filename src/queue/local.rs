//! Judging on this machine.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::Handle;

use super::{Job, Profile, Queue};
use crate::error::{Error, Result};
use crate::program::{Engine, Worker, locked};

/// The server's own name and id among the workers.
pub const NAME: &str = "local";
const RETRY_PAUSE: Duration = Duration::from_secs(1);

type Chore = Box<dyn FnOnce(&Engine) + Send>;

/// The engine's workers. They judge until a chore needs the whole engine, such as reloading a problem.
pub struct Crew {
    queue: Arc<Queue>,
    chores: Mutex<Vec<Chore>>,
    is_stopping: AtomicBool,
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
            self.queue.register(NAME, profile.clone());
        }
        while !self.is_stopping() {
            // Each subscription comes before the look, so that no news slips in between.
            let mut news = self.queue.database.subscribe();
            engine.work(profile.slots, |worker, ()| {
                let mut news = self.queue.database.subscribe();
                if self.is_called_off() {
                    return false;
                }
                match self.queue.claim(Some(NAME), |submission| profile.takes(submission)) {
                    Some(job) => self.judge(worker, &job),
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

    fn judge(&self, worker: &mut Worker, job: &Job) {
        let judged = job.task.judge(worker, &job.edition, &job.files);
        let mut has_complained = false;
        // Whatever stops the server may have killed the program too, which is no verdict.
        while !self.is_stopping() {
            let Err(refusal) = self.queue.conclude(job.judging, NAME, &judged) else { return };
            if !std::mem::replace(&mut has_complained, true) {
                (self.queue.alarm)(&format!(
                    "a verdict is waiting to be stored: {}",
                    refusal.message
                ));
            }
            worker.idle(|| std::thread::sleep(RETRY_PAUSE));
        }
    }
}

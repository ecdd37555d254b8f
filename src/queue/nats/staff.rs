//! A worker's slots: each sets up problems, and judges one job after another.

use std::collections::HashMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::bus::BEAT;
use super::link::{Delivery, LONGEST_PULL, Link};
use super::wire::MOST_TRIES;
use crate::contest::edition::Edition;
use crate::contest::records::SourceFile;
use crate::error::{Error, Result};
use crate::program::{Engine, Worker, locked};
use crate::store::Key;
use crate::units::MIB;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// With less room than this, a sample may build where a submission does not.
const LEAST_ROOM: u64 = 64 * MIB;

/// An edition, or what came of the tries to set it up.
#[derive(Default)]
struct Shelf {
    edition: Option<Arc<Edition>>,
    failures: u32,
    retry_at: Option<Instant>,
}

pub struct Staff {
    link: Arc<Link>,
    runtime: Handle,
    /// A shelf is locked while its edition is being set up.
    shelves: Mutex<HashMap<Key, Arc<Mutex<Shelf>>>>,
    /// Whether it has tried to set up each problem that there was when it joined.
    has_settled_in: AtomicBool,
    /// How many slots fail their self-test. They all share the machine, so then none takes a job.
    ailing: AtomicUsize,
}

#[derive(Default)]
struct Slot {
    is_offered: bool,
}

impl Staff {
    pub fn new(link: Arc<Link>, runtime: Handle) -> Self {
        let (shelves, has_settled_in, ailing) = Default::default();
        Self { link, runtime, shelves, has_settled_in, ailing }
    }

    /// Works until the link is left.
    pub fn run(&self, engine: &Engine) {
        engine.work(usize::MAX, |worker, slot: &mut Slot| {
            let editions = self.link.briefing().and_then(|briefing| briefing.editions);
            let Some(editions) = editions.map(|by_id| Vec::from_iter(by_id.into_values())) else {
                worker.idle(|| std::thread::sleep(BEAT / 10));
                return !self.link.is_leaving();
            };
            let due = self.next_to_set_up(&editions);
            self.offer(slot, due.is_none() && self.is_fit());
            if let Some(edition) = due {
                _ = self.set_up(worker, edition);
            } else if !slot.is_offered {
                worker.idle(|| std::thread::sleep(BEAT / 10));
            } else if let Some(delivery) = worker.idle(|| self.runtime.block_on(self.link.next())) {
                self.handle(worker, slot, delivery);
            }
            !self.link.is_leaving()
        });
    }

    fn offer(&self, slot: &mut Slot, is_offered: bool) {
        if std::mem::replace(&mut slot.is_offered, is_offered) != is_offered {
            self.link.offer_slot(is_offered);
        }
    }

    fn is_fit(&self) -> bool {
        let is_tried = |shelf: &Arc<Mutex<Shelf>>| {
            shelf.try_lock().is_ok_and(|shelf| shelf.edition.is_some() || shelf.failures > 0)
        };
        if locked(&self.shelves).values().all(is_tried) {
            self.has_settled_in.store(true, Ordering::SeqCst);
        }
        self.has_settled_in.load(Ordering::SeqCst) && self.ailing.load(Ordering::SeqCst) == 0
    }

    /// Problems are set up ahead of their first job, so that no team waits for that.
    fn next_to_set_up(&self, current: &[Key]) -> Option<Key> {
        let mut shelves = locked(&self.shelves);
        shelves.retain(|key, shelf| current.contains(key) || Arc::strong_count(shelf) > 1);
        let is_due = |key: &&Key| {
            let Ok(mut shelf) = shelves.entry(**key).or_default().try_lock() else { return false };
            let is_due =
                shelf.edition.is_none() && shelf.retry_at.is_none_or(|at| at <= Instant::now());
            if is_due {
                // So that no other slot picks it meanwhile.
                shelf.retry_at = Some(Instant::now() + LONGEST_PAUSE);
            }
            is_due
        };
        current.iter().find(is_due).copied()
    }

    fn shelf(&self, key: Key) -> Arc<Mutex<Shelf>> {
        locked(&self.shelves).entry(key).or_default().clone()
    }

    /// Fetches the edition and builds its programs. If that fails, the server sends no more of its
    /// jobs until a later try succeeds.
    fn set_up(&self, worker: &mut Worker, key: Key) -> Result<Arc<Edition>> {
        let shelf = self.shelf(key);
        let mut shelf = worker.idle(|| locked(&shelf));
        if let Some(edition) = &shelf.edition {
            return Ok(edition.clone());
        }
        let engine = worker.engine;
        let fetch = |part| self.runtime.block_on(self.link.bus.fetch_part(part, &engine.store));
        let opened = worker.idle(|| Edition::open(engine, key, fetch)).and_then(|edition| {
            edition.jury(worker)?;
            Ok(shelf.edition.insert(Arc::new(edition)).clone())
        });
        let failure = opened.as_ref().err().map(one_line);
        if let Some(failure) = &failure {
            if shelf.failures == 0 {
                (self.link.bus.alarm)(&format!("a problem cannot be judged here: {failure}"));
            }
            shelf.retry_at =
                Some(Instant::now() + LONGEST_PAUSE.min(BEAT * (1 << shelf.failures.min(8))));
            shelf.failures += 1;
        }
        self.link.update(|presence| {
            presence.unfit.retain(|(edition, _)| *edition != key);
            presence.unfit.extend(failure.map(|failure| (key, failure)));
        });
        opened
    }

    fn handle(&self, worker: &mut Worker, slot: &mut Slot, delivery: Delivery) {
        let finish = |worker: &mut Worker, delivery: Delivery, judged| {
            worker.idle(|| self.runtime.block_on(delivery.finish(judged)));
        };
        if delivery.tries > MOST_TRIES {
            let cause =
                format!("{MOST_TRIES} tries to judge this ended with the worker gone or failing");
            return finish(
                worker,
                delivery,
                Err(Error::machine(cause).remedy("look at the workers' messages, then rejudge it")),
            );
        }
        let order = &delivery.order;
        let judged = self.set_up(worker, order.edition).and_then(|edition| {
            let source = self.link.bus.unwrap::<Vec<(String, Vec<u8>)>>(&order.source);
            let files = worker.idle(|| self.runtime.block_on(source))?.into_iter();
            let files: Vec<_> = files.map(|(name, content)| SourceFile { name, content }).collect();
            order.task.judge(worker, &edition, &files)
        });
        if judged.as_ref().is_ok_and(|judgement| !judgement.has_judge_error()) {
            return finish(worker, delivery, judged);
        }
        // A checker that crashes would crash anywhere. Any other failure may be this machine's.
        let language = order.task.language.clone();
        if let Err(ailment) = self_test(worker, &language) {
            return self.recover(worker, slot, delivery, &ailment);
        }
        let was_whole = self.check_files(worker, order.edition);
        let blames_jury = was_whole && judged.as_ref().is_ok_and(|it| !it.tests.is_empty());
        if blames_jury || delivery.tries == MOST_TRIES {
            finish(worker, delivery, judged);
        } else {
            self.runtime.block_on(delivery.hand_back(BEAT));
        }
    }

    /// Whether the edition's files are all still there. If not, it will be fetched again.
    fn check_files(&self, worker: &mut Worker, key: Key) -> bool {
        let shelf = self.shelf(key);
        let mut shelf = worker.idle(|| locked(&shelf));
        shelf.edition.take_if(|edition| !edition.is_whole()).is_none()
    }

    /// Gives the job up, and waits until the self-test passes again.
    fn recover(&self, worker: &mut Worker, slot: &mut Slot, delivery: Delivery, ailment: &Error) {
        let (language, ailment) = (delivery.order.task.language.clone(), one_line(ailment));
        self.ailing.fetch_add(1, Ordering::SeqCst);
        // The other slots' requests for jobs must lapse first, or they would use up its tries.
        self.runtime.block_on(delivery.hand_back(LONGEST_PULL + BEAT));
        (self.link.bus.alarm)(&format!(
            "taking no jobs until the self-test passes again: {ailment}"
        ));
        self.offer(slot, false);
        self.link.update(|presence| presence.ailment = Some(ailment));
        while !self.link.is_leaving() && self_test(worker, &language).is_err() {
            worker.idle(|| std::thread::sleep(BEAT));
        }
        if self.ailing.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.link.update(|presence| presence.ailment = None);
        }
    }
}

/// Whether the cache can be written to, and the language still works in the sandbox.
fn self_test(worker: &mut Worker, language: &str) -> Result<()> {
    let store = &worker.engine.store;
    let mut file = store.new_file()?;
    file.write_all(&vec![1; MIB as usize]).map_err(|cause| store.failure(&cause))?;
    let room = rustix::fs::fstatvfs(&file).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    if room.is_ok_and(|room| room < LEAST_ROOM) {
        return Err(store.failure(&std::io::ErrorKind::StorageFull.into()));
    }
    worker.try_language(worker.engine.languages.by_id(language)?).map(drop)
}

fn one_line(error: &Error) -> String {
    let parts = [Some(&error.message), error.detail.as_ref(), error.remedy.as_ref()];
    let lines = parts.into_iter().flatten().filter_map(|part| part.lines().next());
    lines.collect::<Vec<_>>().join("; ")
}

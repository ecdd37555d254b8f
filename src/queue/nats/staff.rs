//! A worker's slots: each sets up problems, and judges one job after another.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::bus::BEAT;
use super::link::{Delivery, Link};
use super::wire::MOST_TRIES;
use crate::contest::edition::Edition;
use crate::contest::records::SourceFile;
use crate::error::{Error, Result};
use crate::program::{Engine, Worker, locked};
use crate::store::Key;
use crate::units::MIB;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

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
}

#[derive(Default)]
struct Slot {
    is_offered: bool,
}

impl Staff {
    pub fn new(link: Arc<Link>, runtime: Handle) -> Self {
        Self { link, runtime, shelves: Mutex::default() }
    }

    /// Works until the link is left.
    pub fn run(&self, engine: &Engine) {
        engine.work(usize::MAX, |worker, slot: &mut Slot| {
            match self.link.briefing().and_then(|briefing| briefing.editions) {
                None => worker.idle(|| std::thread::sleep(BEAT / 10)),
                Some(editions) => {
                    match self.next_to_set_up(&editions.into_values().collect::<Vec<_>>()) {
                        Some(edition) => {
                            self.offer(slot, false);
                            _ = self.set_up(worker, edition);
                        }
                        None => {
                            self.offer(slot, true);
                            if let Some(delivery) =
                                worker.idle(|| self.runtime.block_on(self.link.next()))
                            {
                                self.handle(worker, slot, delivery);
                            }
                        }
                    }
                }
            }
            !self.link.is_leaving()
        });
    }

    fn offer(&self, slot: &mut Slot, is_offered: bool) {
        if std::mem::replace(&mut slot.is_offered, is_offered) != is_offered {
            self.link.offer_slot(is_offered);
        }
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

    /// Fetches the edition and builds its programs. If that fails, the server sends no more of its
    /// jobs until a later try succeeds.
    fn set_up(&self, worker: &mut Worker, key: Key) -> Result<Arc<Edition>> {
        let shelf = locked(&self.shelves).entry(key).or_default().clone();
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
        let mut health = self_test(worker, &language);
        let blames_jury = health.is_ok() && judged.as_ref().is_ok_and(|it| !it.tests.is_empty());
        if blames_jury || delivery.tries == MOST_TRIES {
            finish(worker, delivery, judged);
        } else {
            self.runtime.block_on(delivery.hand_back());
        }
        let Err(ailment) = &health else { return };
        let ailment = one_line(ailment);
        (self.link.bus.alarm)(&format!(
            "taking no jobs until the self-test passes again: {ailment}"
        ));
        self.offer(slot, false);
        self.link.update(|presence| presence.ailment = Some(ailment));
        while health.is_err() && !self.link.is_leaving() {
            worker.idle(|| std::thread::sleep(BEAT));
            health = self_test(worker, &language);
        }
        self.link.update(|presence| presence.ailment = None);
    }
}

/// Whether the cache can be written to, and the language still works in the sandbox.
fn self_test(worker: &mut Worker, language: &str) -> Result<()> {
    let store = &worker.engine.store;
    store.new_file()?.write_all(&vec![1; MIB as usize]).map_err(|cause| store.failure(&cause))?;
    worker.try_language(worker.engine.languages.by_id(language)?).map(drop)
}

fn one_line(error: &Error) -> String {
    let parts = [Some(&error.message), error.detail.as_ref(), error.remedy.as_ref()];
    let lines = parts.into_iter().flatten().filter_map(|part| part.lines().next());
    lines.collect::<Vec<_>>().join("; ")
}

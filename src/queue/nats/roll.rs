//! The workers that the server has heard from, and the pools that they form.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::bus::BEAT;
use super::stock::Stocked;
use super::wire::{Identity, Presence, Ticket, Toolchain, VERSION};
use crate::language::Languages;
use crate::queue::{Profile, Queue};
use crate::sandbox::Tier;
use crate::store::Key;
use crate::text;

const MOST_WORKERS: usize = 2000;
const MOST_SLOTS: usize = 1024;
const MOST_LISTED: usize = 200;
pub const LONGEST_NAME: usize = 60;
/// A pool from which nobody has been heard for this long gets no new jobs.
const QUIET: Duration = BEAT.saturating_mul(3);

struct Member {
    presence: Presence,
    profile: Profile,
    pool: String,
    heard: Instant,
}

/// Workers with the same languages and the same problems.
pub struct Pool<'r> {
    /// Any one of them.
    pub profile: &'r Profile,
    /// A silent worker's count until it is struck off, as do the jobs that it holds.
    pub slots: usize,
    pub is_awake: bool,
}

pub struct Roll {
    queue: Arc<Queue>,
    /// By the id of the process.
    members: HashMap<String, Member>,
    refused: BTreeSet<String>,
    /// The server's own, to compare with.
    settings: HashMap<String, Key>,
    pace: Duration,
}

pub fn plain(words: &str, width: usize) -> String {
    text::clip(words.as_bytes(), width)
}

impl Roll {
    pub fn new(queue: Arc<Queue>, languages: &Languages, pace: Duration) -> Self {
        let settings = languages.all().iter().map(|it| (it.id.clone(), Toolchain::settings(it)));
        let (members, refused) = Default::default();
        Self { queue, members, refused, settings: settings.collect(), pace }
    }

    /// Returns the worker's pool, or why it is refused.
    pub fn hear(&mut self, message: &[u8], stocked: &Stocked) -> Result<String, String> {
        let mut presence = self.admit(message).inspect_err(|refusal| {
            if self.refused.len() < MOST_WORKERS && self.refused.insert(refusal.clone()) {
                (self.queue.alarm)(refusal);
            }
        })?;
        presence.slots = presence.slots.min(MOST_SLOTS);
        let (id, profile) = (presence.id.clone(), self.profile(&presence, stocked));
        let abilities = (VERSION, Vec::from_iter(profile.toolchains.keys()), &profile.unfit);
        let pool = Key::of("pool", &abilities).to_string()[..12].to_owned();
        if presence.is_leaving {
            self.members.remove(&id);
            self.queue.retire(&id);
            return Ok(pool);
        }
        let old = self.members.get(&id).map(|member| &member.profile);
        if old != Some(&profile) {
            let is_new = |trouble: &&String| old.is_none_or(|old| !old.troubles.contains(trouble));
            for trouble in profile.troubles.iter().filter(is_new) {
                (self.queue.alarm)(&format!("the worker {} {trouble}", profile.name));
            }
            self.queue.register(&id, profile.clone());
        }
        presence.in_hand.iter().for_each(|ticket| self.queue.attribute(ticket.judging, &id));
        self.members
            .insert(id, Member { presence, profile, pool: pool.clone(), heard: Instant::now() });
        Ok(pool)
    }

    fn admit(&self, message: &[u8]) -> Result<Presence, String> {
        let garbled = |_| "a worker's report cannot be read".to_owned();
        let Identity { name, version } = serde_json::from_slice(message).map_err(garbled)?;
        let (name, version) = (plain(&name, LONGEST_NAME), plain(&version, 40));
        if version != VERSION {
            return Err(format!(
                "the worker {name} is refused: it is judge {version}, and the server is {VERSION}; install the same on both"
            ));
        }
        let presence: Presence = serde_json::from_slice(message).map_err(garbled)?;
        if self.members.len() >= MOST_WORKERS && !self.members.contains_key(&presence.id) {
            return Err(format!("the worker {name} is refused: there are {MOST_WORKERS} already"));
        }
        Ok(presence)
    }

    fn profile(&self, presence: &Presence, stocked: &Stocked) -> Profile {
        let listed = || presence.toolchains.iter().take(MOST_LISTED);
        let reason = |edition| presence.unfit.iter().find(|(key, _)| key == edition);
        let unfit: BTreeMap<&String, &String> = stocked
            .iter()
            .flatten()
            .filter_map(|(id, edition)| Some((id, &reason(edition)?.1)))
            .collect();

        let mut troubles = Vec::new();
        if presence.tier == Tier::None {
            troubles.push("runs programs unconfined".into());
        }
        let differing = listed()
            .filter(|(id, it)| self.settings.get(*id).is_some_and(|own| *own != it.settings));
        troubles.extend(differing.map(|(id, _)| {
            format!(
                "has other settings for {id} than the server; give both the same languages.toml"
            )
        }));
        troubles.extend(
            unfit.iter().map(|(id, why)| format!("cannot judge {id}: {}", plain(why, 400))),
        );
        troubles.extend(
            presence.ailment.iter().map(|why| format!("fails its self-test: {}", plain(why, 400))),
        );
        Profile {
            name: plain(&presence.name, LONGEST_NAME),
            tier: presence.tier,
            toolchains: listed().map(|(id, it)| (plain(id, 40), plain(&it.version, 100))).collect(),
            slots: presence.slots,
            speed: Some(self.pace.div_duration_f64(presence.pace.max(Duration::from_nanos(1)))),
            unfit: unfit.into_keys().cloned().collect(),
            troubles,
        }
    }

    /// Removes those that have been silent for too long. Returns the name and the pool of each.
    pub fn strike_off(&mut self, timeout: Duration) -> Vec<(String, String)> {
        let silent = self.members.extract_if(|_, member| member.heard.elapsed() > timeout);
        let retire = |(id, member): (String, Member)| {
            self.queue.retire(&id);
            (member.profile.name, member.pool)
        };
        silent.map(retire).collect()
    }

    /// By id, without those that have no slot.
    pub fn pools(&self) -> BTreeMap<&str, Pool<'_>> {
        let (mut pools, now) = (BTreeMap::new(), Instant::now());
        for Member { profile, pool, heard, .. } in
            self.members.values().filter(|it| it.profile.slots > 0)
        {
            let pool = pools.entry(&**pool).or_insert(Pool { profile, slots: 0, is_awake: false });
            pool.slots += profile.slots;
            pool.is_awake |= now - *heard < QUIET;
        }
        pools
    }

    /// Each job that a worker says it has, with that worker's pool.
    pub fn in_hand(&self) -> impl Iterator<Item = (Ticket, &str)> {
        self.members.values().flat_map(|member| {
            member.presence.in_hand.iter().map(|&ticket| (ticket, &*member.pool))
        })
    }
}

//! Turns changes of the ledger into the feed's entries. It looks at what changed through each
//! audience's view, and writes down only what differs from what that audience was last told.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::catalogue::Runs;
use super::events::{Audience, Entry, News};
use super::{Catalogue, Endpoint};
use crate::contest::clock::{Millis, Phase};
use crate::contest::ledger::{Ledger, Subject};
use crate::contest::visibility::{View, Viewer};

/// The ledger is locked for a step, so a step looks at no more submissions than this.
const STEP: usize = 200;
const SETUP: [Endpoint; 6] = [
    Endpoint::Contest,
    Endpoint::JudgementTypes,
    Endpoint::Languages,
    Endpoint::Problems,
    Endpoint::Groups,
    Endpoint::Organizations,
];

/// Objects that are looked at together. They refer only to topics before their own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Setup,
    Account(Arc<str>),
    State,
    Submission(u64),
    Clarification(u64),
    Awards,
}

/// An object, as one audience knows it.
type Key = (Topic, Audience, Endpoint, Box<str>);

enum Item {
    Object(Endpoint, Value),
    Runs(Runs),
}

#[derive(Default)]
pub struct Scribe {
    /// How much of the ledger's journal has been read.
    read: usize,
    /// The state at the last step, and at the last one that caught up.
    seen_state: Value,
    told_state: Value,
    submissions_due: BTreeSet<u64>,
    clarifications_due: BTreeSet<u64>,
    are_awards_due: bool,
    told: BTreeMap<Key, (u64, News)>,
    /// Their deletion waits until nothing refers to them any more.
    gone: BTreeSet<Key>,
    written: Vec<Entry>,
    /// Audiences are mostly told the same, and then share one copy of it.
    shared: HashMap<u64, News>,
}

/// The contest at one moment.
#[derive(Clone, Copy)]
struct Scene<'a> {
    ledger: &'a Ledger,
    now: Millis,
}

impl<'a> Scene<'a> {
    fn as_seen_by(self, viewer: Viewer<'a>) -> Catalogue<'a> {
        Catalogue { view: View::new(self.ledger, viewer, self.now) }
    }
}

impl Scribe {
    /// Whether the last event has been written.
    pub fn is_finished(&self) -> bool {
        self.told_state["end_of_updates"].is_string()
    }

    /// The next entries, and whether they bring the log up to date.
    pub fn step(&mut self, ledger: &Ledger, now: Millis) -> (Vec<Entry>, bool) {
        if self.is_finished() {
            return (Vec::new(), true);
        }
        let scene = Scene { ledger, now };
        self.follow_journal(scene);
        for _ in 0..STEP {
            let Some(id) = self.submissions_due.pop_first() else { break };
            self.tell_submission(scene, id);
        }
        self.are_awards_due |= !self.written.is_empty();
        let has_caught_up = self.submissions_due.is_empty();
        if has_caught_up {
            self.conclude(scene);
        }
        self.shared.clear();
        (std::mem::take(&mut self.written), has_caught_up)
    }

    /// Tells at once of what others refer to, and notes the rest as due.
    fn follow_journal(&mut self, scene: Scene) {
        let (ledger, state) = (scene.ledger, scene.as_seen_by(Viewer::Public).state());
        let (mut is_all_due, mut accounts) = (state != self.seen_state, BTreeSet::new());
        for subject in &ledger.journal[self.read..] {
            match subject {
                Subject::Contest => is_all_due = true,
                Subject::Account(id) => _ = accounts.insert(id),
                Subject::Submission(id) => _ = self.submissions_due.insert(*id),
                Subject::Clarification(id) => _ = self.clarifications_due.insert(*id),
            }
        }
        (self.read, self.seen_state) = (ledger.journal.len(), state);
        if is_all_due {
            accounts.extend(ledger.accounts.keys());
        } else if accounts.is_empty() {
            return;
        }
        self.tell_each(scene, Topic::Setup, None, |catalogue| {
            SETUP.into_iter().flat_map(|endpoint| listed(catalogue, endpoint)).collect()
        });
        for id in accounts {
            self.tell_account(scene, id);
            self.submissions_due.extend(ledger.submissions_of(id).map(|own| own.id));
        }
        self.clarifications_due.extend(ledger.clarifications.keys());
        if self.told_state["finalized"].is_null() {
            // Some readers stop at final results, so those wait for all else.
            let mut early = self.seen_state.clone();
            (early["finalized"], early["end_of_updates"]) = (Value::Null, Value::Null);
            self.tell_state(scene, &early);
        }
    }

    fn conclude(&mut self, scene: Scene) {
        while let Some(id) = self.clarifications_due.pop_first() {
            self.tell_clarification(scene, id);
        }
        if std::mem::take(&mut self.are_awards_due) || !self.gone.is_empty() {
            let is_over = scene.ledger.contest.clock.phase(scene.now) == Phase::Over;
            self.tell_each(scene, Topic::Awards, None, |catalogue| {
                if is_over { listed(catalogue, Endpoint::Awards) } else { Vec::new() }
            });
        }
        while let Some(key) = self.gone.pop_last() {
            let news = match self.told.remove(&key) {
                Some((_, News::Runs(runs))) => News::RunsGone(runs),
                _ => News::of(key.2, &Value::from(&*key.3), &Value::Null),
            };
            self.written.push(Entry { audience: key.1, digest: news.digest(), news });
        }
        let state = self.seen_state.clone();
        self.tell_state(scene, &state);
        self.told_state = state;
    }

    fn tell_state(&mut self, scene: Scene, state: &Value) {
        let items = |_: Catalogue| vec![Item::Object(Endpoint::State, state.clone())];
        self.tell_each(scene, Topic::State, None, items);
    }

    fn tell_account(&mut self, scene: Scene, id: &str) {
        let topic = Topic::Account(id.into());
        self.tell_each(scene, topic.clone(), Some(id), |catalogue| {
            let team = catalogue.view.account(id).filter(|account| !account.is_jury());
            Vec::from_iter(team.map(|team| Item::Object(Endpoint::Teams, catalogue.team(team))))
        });
        for audience in [Audience::Holder(id.into()), Audience::Admins] {
            let account = super::account(&scene.ledger.accounts[id]);
            self.tell(&topic, audience, vec![Item::Object(Endpoint::Accounts, account)]);
        }
    }

    fn tell_submission(&mut self, scene: Scene, id: u64) {
        let submission = &scene.ledger.submissions[&id];
        self.tell_each(scene, Topic::Submission(id), Some(&submission.account), |catalogue| {
            if !catalogue.view.counts(submission) {
                return Vec::new();
            }
            let items = [
                Some(Item::Object(Endpoint::Submissions, catalogue.submission(submission))),
                catalogue.judgement(submission).map(|own| Item::Object(Endpoint::Judgements, own)),
                catalogue.runs(submission).map(Item::Runs),
            ];
            items.into_iter().flatten().collect()
        });
    }

    fn tell_clarification(&mut self, scene: Scene, id: u64) {
        let all = &scene.ledger.clarifications;
        let question = &all[&all[&id].reply_to.unwrap_or(id)];
        let team = question.from.as_deref().or(question.to.as_deref());
        self.tell_each(scene, Topic::Clarification(id), team, |catalogue| {
            let seen =
                catalogue.view.clarification(id).and_then(|own| catalogue.clarification(own));
            Vec::from_iter(seen.map(|own| Item::Object(Endpoint::Clarifications, own)))
        });
    }

    /// Of all teams, only the `owner` can see more of a topic than the public.
    fn tell_each(
        &mut self,
        scene: Scene,
        topic: Topic,
        owner: Option<&str>,
        items: impl Fn(Catalogue) -> Vec<Item>,
    ) {
        let except: Option<Arc<str>> = owner.map(Arc::from);
        if let Some((owner, id)) = owner.zip(except.clone()) {
            self.tell(&topic, Audience::Team(id), items(scene.as_seen_by(Viewer::Team(owner))));
        }
        self.tell(&topic, Audience::Outsiders { except }, items(scene.as_seen_by(Viewer::Public)));
        self.tell(&topic, Audience::Jury, items(scene.as_seen_by(Viewer::Jury)));
    }

    /// The items are all that the audience now sees of the topic.
    fn tell(&mut self, topic: &Topic, audience: Audience, items: Vec<Item>) {
        let key = |endpoint, id: &str| (topic.clone(), audience.clone(), endpoint, id.into());
        let known = self.told.range(key(Endpoint::Contest, "")..).map(|(key, _)| key);
        self.gone.extend(known.take_while(|key| (&key.0, &key.1) == (topic, &audience)).cloned());
        for item in items {
            let (key, news): (Key, _) = match item {
                Item::Runs(runs) => (key(Endpoint::Runs, &runs.judgement), News::Runs(runs.into())),
                Item::Object(endpoint, object) => {
                    let id = if endpoint.is_collection() { &object["id"] } else { &Value::Null };
                    (
                        key(endpoint, id.as_str().unwrap_or_default()),
                        News::of(endpoint, id, &object),
                    )
                }
            };
            self.gone.remove(&key);
            let digest = news.digest();
            if self.told.get(&key).is_none_or(|(told, _)| *told != digest) {
                let news = self.shared.entry(digest).or_insert(news).clone();
                self.told.insert(key, (digest, news.clone()));
                self.written.push(Entry { audience: audience.clone(), news, digest });
            }
        }
    }
}

fn listed(catalogue: Catalogue, endpoint: Endpoint) -> Vec<Item> {
    let objects = catalogue.list(endpoint, None).into_iter();
    objects.map(|object| Item::Object(endpoint, object)).collect()
}

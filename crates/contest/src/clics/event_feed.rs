//! Turns changes of the contest into entries of the event feed's log.
//!
//! For everything that changed, it builds the objects that each audience may see, and publishes
//! those that differ from what was last published to that audience.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::Endpoint;
use super::events::{Audience, Event, FeedEntry};
use super::objects::{self, ClicsObjects};
use super::runs::Runs;
use crate::access::Visibility;
use crate::clock::{Millis, Phase};
use crate::journal::ChangeTarget;
use crate::records::{Account, Contest, Role};
use crate::state::ContestState;
use crate::visibility::{ContestView, Viewer};

/// Keeps a step short, because the caller locks the state during it.
const MAX_SUBMISSIONS_PER_STEP: usize = 200;
const SETUP: [Endpoint; 6] = [
    Endpoint::Contest,
    Endpoint::JudgementTypes,
    Endpoint::Languages,
    Endpoint::Problems,
    Endpoint::Groups,
    Endpoint::Organizations,
];

/// A set of objects that is rebuilt as a whole. Objects refer only to earlier topics.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Setup,
    Account(Arc<str>),
    State,
    Submission(u64),
    Clarification(u64),
    Awards,
}

/// Identifies an object as published to one audience. Keys sort in dependency order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    topic: Topic,
    audience: Audience,
    endpoint: Endpoint,
    id: Box<str>,
}

enum Item {
    Object(Endpoint, Value),
    Runs(Runs),
}

/// The settings that say who is in which audience.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Privacy {
    statements: Visibility,
    scoreboard: Visibility,
    has_window: bool,
}

impl Privacy {
    fn of(Contest { access, clock, .. }: &Contest) -> Self {
        let has_window = clock.window.is_some();
        Self { statements: access.statements, scoreboard: access.scoreboard, has_window }
    }

    fn sets_teams_apart(self) -> bool {
        self != Self::default()
    }
}

#[derive(Default)]
pub struct EventFeed {
    /// When this changes the feed starts again, since its earlier events were for other audiences.
    pub(super) privacy: Privacy,
    /// It then leaves out the events for everybody else.
    is_only_for_admins: bool,
    /// How much of [`ContestState::journal`] has been read.
    journal_position: usize,
    /// The CLICS `state` object at the last step.
    seen_state: Value,
    /// The same at the last step that caught up.
    published_state: Value,
    dirty_submissions: BTreeSet<u64>,
    dirty_clarifications: BTreeSet<u64>,
    are_awards_dirty: bool,
    /// The last event for each object, with its digest.
    published: BTreeMap<Key, (u64, Event)>,
    /// Objects that are gone. Their deletion is published last, when nothing refers to them any more.
    to_delete: BTreeSet<Key>,
    new_entries: Vec<FeedEntry>,
    /// This step's events by digest, so that audiences that get the same event share one copy.
    shared: HashMap<u64, Event>,
}

/// The contest at one time, for any viewer.
#[derive(Clone, Copy)]
struct ContestAt<'a> {
    state: &'a ContestState,
    now: Millis,
}

impl<'a> ContestAt<'a> {
    fn as_seen_by(self, viewer: Viewer<'a>) -> ClicsObjects<'a> {
        ClicsObjects { view: ContestView::new(self.state, viewer, self.now) }
    }
}

impl EventFeed {
    pub(super) fn for_admins() -> Self {
        Self { is_only_for_admins: true, ..Self::default() }
    }

    /// The account in the role that it reads the feed in. A team that does not take part, or has yet
    /// to press Start, gets what the public does.
    pub fn reader(state: &ContestState, account: &Account, now: Millis) -> Account {
        let view = ContestView::new(state, Viewer::from_account(Some(account)), now);
        let is_left_out = account.is_team()
            && Privacy::of(&state.contest).sets_teams_apart()
            && (account.is_outsider || view.clock().window.is_some() && view.must_wait_for_start());
        Account { role: if is_left_out { Role::Guest } else { account.role }, ..account.clone() }
    }

    /// Whether the last event has been written.
    pub fn is_finished(&self) -> bool {
        self.published_state["end_of_updates"].is_string()
    }

    /// The length of a [`Self::snapshot`].
    pub(super) fn published_count(&self) -> usize {
        self.published.len()
    }

    /// The latest entry for each object, each after those that it refers to. `None` while catching up,
    /// and once the results are final, since some readers stop at the state that says so.
    pub(super) fn snapshot(&self) -> Option<Vec<FeedEntry>> {
        let entries = self.published.iter().map(|(key, (digest, event))| FeedEntry {
            audience: key.audience.clone(),
            event: event.clone(),
            digest: *digest,
        });
        (self.dirty_submissions.is_empty() && self.published_state["finalized"].is_null())
            .then(|| entries.collect())
    }

    /// Returns the next entries, and whether they bring the log up to date.
    pub fn step(&mut self, state: &ContestState, now: Millis) -> (Vec<FeedEntry>, bool) {
        let privacy = Privacy::of(&state.contest);
        if privacy != self.privacy {
            *self =
                Self { privacy, is_only_for_admins: self.is_only_for_admins, ..Self::default() };
        }
        if self.is_finished() {
            return (Vec::new(), true);
        }
        let contest = ContestAt { state, now };
        self.read_journal(contest);
        for _ in 0..MAX_SUBMISSIONS_PER_STEP {
            let Some(id) = self.dirty_submissions.pop_first() else { break };
            self.publish_submission(contest, id);
        }
        self.are_awards_dirty |= !self.new_entries.is_empty();
        let has_caught_up = self.dirty_submissions.is_empty();
        if has_caught_up {
            self.finish_catching_up(contest);
        }
        self.shared.clear();
        (std::mem::take(&mut self.new_entries), has_caught_up)
    }

    /// Publishes the objects that others refer to at once, and marks the other changed ones as dirty.
    fn read_journal(&mut self, contest: ContestAt) {
        let state = contest.state;
        let state_object = contest.as_seen_by(Viewer::Public).state();
        let changes = state.journal.since(self.journal_position);
        let mut is_all_dirty = state_object != self.seen_state || changes.is_none();
        let mut accounts = BTreeSet::new();
        for target in changes.into_iter().flatten() {
            match target {
                ChangeTarget::Contest => is_all_dirty = true,
                ChangeTarget::Account(id) => _ = accounts.insert(id),
                ChangeTarget::Submission(id) => _ = self.dirty_submissions.insert(*id),
                ChangeTarget::Clarification(id) => _ = self.dirty_clarifications.insert(*id),
            }
        }
        self.journal_position = state.journal.end();
        self.seen_state = state_object;
        if is_all_dirty {
            accounts.extend(state.accounts.keys());
        } else if accounts.is_empty() {
            return;
        }
        self.publish_to_all(contest, Topic::Setup, None, |objects| {
            SETUP.into_iter().flat_map(|endpoint| collection_items(objects, endpoint)).collect()
        });
        for id in accounts {
            self.publish_account(contest, id);
            self.dirty_submissions.extend(state.submissions_by(id).map(|submission| submission.id));
        }
        self.dirty_clarifications.extend(state.clarifications.keys());
        if self.published_state["finalized"].is_null() {
            // Some readers stop once the results are final, so that is published after all else.
            let mut not_final = self.seen_state.clone();
            not_final["finalized"] = Value::Null;
            not_final["end_of_updates"] = Value::Null;
            self.publish_state(contest, &not_final);
        }
    }

    fn finish_catching_up(&mut self, contest: ContestAt) {
        while let Some(id) = self.dirty_clarifications.pop_first() {
            self.publish_clarification(contest, id);
        }
        if std::mem::take(&mut self.are_awards_dirty) || !self.to_delete.is_empty() {
            let has_ended = contest.state.contest.clock.phase(contest.now) == Phase::Ended;
            self.publish_to_all(contest, Topic::Awards, None, |objects| {
                if has_ended { collection_items(objects, Endpoint::Awards) } else { Vec::new() }
            });
        }
        while let Some(key) = self.to_delete.pop_last() {
            let event = match self.published.remove(&key) {
                Some((_, Event::Runs(runs))) => Event::RunsDeleted(runs),
                _ => Event::object(key.endpoint, &Value::from(&*key.id), &Value::Null),
            };
            self.new_entries.push(FeedEntry {
                audience: key.audience,
                digest: event.digest(),
                event,
            });
        }
        let state = self.seen_state.clone();
        self.publish_state(contest, &state);
        self.published_state = state;
    }

    fn publish_state(&mut self, contest: ContestAt, state: &Value) {
        let items = |_: ClicsObjects| vec![Item::Object(Endpoint::State, state.clone())];
        self.publish_to_all(contest, Topic::State, None, items);
    }

    fn publish_account(&mut self, contest: ContestAt, id: &str) {
        let topic = Topic::Account(id.into());
        self.publish_to_all(contest, topic.clone(), Some(id), |objects| {
            let team = objects.view.account(id).filter(|account| account.is_participant());
            Vec::from_iter(team.map(|team| Item::Object(Endpoint::Teams, objects.team(team))))
        });
        for audience in [Audience::Account(id.into()), Audience::Admins] {
            let account = objects::account(&contest.state.accounts[id]);
            self.publish(&topic, audience, vec![Item::Object(Endpoint::Accounts, account)]);
        }
    }

    fn publish_submission(&mut self, contest: ContestAt, id: u64) {
        let submission = &contest.state.submissions[&id];
        self.publish_to_all(contest, Topic::Submission(id), Some(&submission.account), |objects| {
            if !objects.view.is_scored(submission) {
                return Vec::new();
            }
            let items = [
                Some(Item::Object(Endpoint::Submissions, objects.submission(submission))),
                objects
                    .judgement(submission)
                    .map(|object| Item::Object(Endpoint::Judgements, object)),
                objects.runs(submission).map(Item::Runs),
            ];
            items.into_iter().flatten().collect()
        });
    }

    fn publish_clarification(&mut self, contest: ContestAt, id: u64) {
        let all = &contest.state.clarifications;
        let question = &all[&all[&id].reply_to.unwrap_or(id)];
        self.publish_to_all(contest, Topic::Clarification(id), question.team(), |objects| {
            let visible =
                objects.view.clarification(id).and_then(|message| objects.clarification(message));
            Vec::from_iter(visible.map(|object| Item::Object(Endpoint::Clarifications, object)))
        });
    }

    /// Publishes the topic to every audience. `owner` is the one team that may see more of it than
    /// the public.
    fn publish_to_all(
        &mut self,
        contest: ContestAt,
        topic: Topic,
        owner: Option<&str>,
        items: impl Fn(ClicsObjects) -> Vec<Item>,
    ) {
        if !self.is_only_for_admins {
            self.publish_outside_jury(contest, &topic, owner, &items);
        }
        self.publish(&topic, Audience::Jury, items(contest.as_seen_by(Viewer::Jury)));
    }

    fn publish_outside_jury(
        &mut self,
        contest: ContestAt,
        topic: &Topic,
        owner: Option<&str>,
        items: impl Fn(ClicsObjects) -> Vec<Item>,
    ) {
        let except: Option<Arc<str>> = owner.map(Arc::from);
        if let Some((owner, id)) = owner.zip(except.clone()) {
            self.publish(topic, Audience::Team(id), items(contest.as_seen_by(Viewer::Team(owner))));
        }
        let public = items(contest.as_seen_by(Viewer::Public));
        if self.privacy.sets_teams_apart() {
            self.publish(topic, Audience::NonTeams, public);
            let of_teams = items(contest.as_seen_by(Viewer::Participants));
            self.publish(topic, Audience::Teams { except }, of_teams);
        } else {
            self.publish(topic, Audience::NonJury { except }, public);
        }
    }

    /// `items` is everything that the audience now sees of the topic. Whatever else was published
    /// under it is marked for deletion.
    fn publish(&mut self, topic: &Topic, audience: Audience, items: Vec<Item>) {
        let key = |endpoint, id: &str| Key {
            topic: topic.clone(),
            audience: audience.clone(),
            endpoint,
            id: id.into(),
        };
        let published = self.published.range(key(Endpoint::Contest, "")..).map(|(key, _)| key);
        self.to_delete.extend(
            published.take_while(|key| key.topic == *topic && key.audience == audience).cloned(),
        );
        for item in items {
            let (key, event) = match item {
                Item::Runs(runs) => {
                    (key(Endpoint::Runs, &runs.judgement_id), Event::Runs(runs.into()))
                }
                Item::Object(endpoint, object) => {
                    let id = if endpoint.is_collection() { &object["id"] } else { &Value::Null };
                    (
                        key(endpoint, id.as_str().unwrap_or_default()),
                        Event::object(endpoint, id, &object),
                    )
                }
            };
            self.to_delete.remove(&key);
            let digest = event.digest();
            if self.published.get(&key).is_none_or(|(old_digest, _)| *old_digest != digest) {
                let event = self.shared.entry(digest).or_insert(event).clone();
                self.published.insert(key, (digest, event.clone()));
                self.new_entries.push(FeedEntry { audience: audience.clone(), event, digest });
            }
        }
    }
}

fn collection_items(objects: ClicsObjects, endpoint: Endpoint) -> Vec<Item> {
    objects.list(endpoint, None).into_iter().map(|object| Item::Object(endpoint, object)).collect()
}

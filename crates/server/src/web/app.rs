//! A contest that is open.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use judge_contest::clock::Millis;
use judge_contest::records::Account;
use judge_contest::visibility::{ContestView, Viewer};
use judge_core::sync::lock;
use judge_engine::program::Engine;

use super::arrivals::Arrivals;
use super::balloon_cache::BalloonCache;
use super::board_cache::Boards;
use super::editorial_content::Editorial;
use super::explanations::Explanations;
use super::feed_hub::FeedHub;
use super::hosting_state::HostingState;
use super::last_comparison::LastComparison;
use super::latest::Latest;
use super::paths;
use super::shared::Shared;
use super::statement::Statement;
use crate::config::ContestConfig;
use crate::db::Database;
use crate::problems::HostedProblems;
use crate::queue::QueuedContest;

/// All that is in memory of one contest. A site's own pages have one too, without problems.
///
/// A task that outlives its request must hold it weakly, or the contest could never be closed.
pub struct App {
    /// An edit on the pages replaces it.
    pub config: Latest<ContestConfig>,
    pub database: Arc<Database>,
    pub shared: Arc<Shared>,
    pub engine: Arc<Engine>,
    pub problems: Arc<HostedProblems>,
    /// What the paths of its pages start with: `/c/ID`, or nothing for the site's root.
    pub base: String,
    pub(super) hosting: HostingState,
    pub(super) statements: Mutex<HashMap<String, Arc<Statement>>>,
    pub(super) editorials: Mutex<HashMap<String, Arc<Editorial>>>,
    pub(super) boards: Boards,
    pub(super) balloons: BalloonCache,
    pub(super) arrivals: Arrivals,
    pub(super) feed: FeedHub,
    pub(super) explanations: Explanations,
    pub(super) last_comparison: LastComparison,
    /// A hash of the students and the deadline that the file's extensions were last matched with.
    pub(super) extensions_followed: AtomicU64,
    _in_queue: Arc<QueuedContest>,
}

impl App {
    pub(super) fn new(config: ContestConfig, database: Database, shared: Arc<Shared>) -> Self {
        let (database, problems) = (Arc::new(database), Arc::<HostedProblems>::default());
        let id = &config.settings.id;
        Self {
            base: if database.is_root() { String::new() } else { paths::contest_base(id) },
            _in_queue: shared.queue.contests.add(database.clone(), problems.clone(), id),
            config: Latest::new(config),
            boards: Boards::new(database.clone()),
            database,
            engine: shared.engine.clone(),
            shared,
            problems,
            hosting: HostingState::default(),
            statements: Mutex::default(),
            editorials: Mutex::default(),
            balloons: BalloonCache::default(),
            arrivals: Arrivals::default(),
            feed: FeedHub::default(),
            explanations: Explanations::default(),
            last_comparison: LastComparison::default(),
            extensions_followed: AtomicU64::default(),
        }
    }

    /// Whether this is a site's own record, and no contest.
    pub fn is_site(&self) -> bool {
        self.database.is_root() && self.shared.store.is_site()
    }

    /// The user with this id, in the role that they have here.
    pub(super) fn account(&self, id: &str) -> Option<Account> {
        self.database.state().accounts.get(id).cloned()
    }

    /// Show it only to a user whose view has the problem, and does not withhold it.
    pub(super) fn statement(&self, id: &str) -> Option<Arc<Statement>> {
        lock(&self.statements).get(id).cloned()
    }

    pub(super) fn has_editorial(&self, id: &str) -> bool {
        self.problems.get(id).is_some_and(|hosted| !hosted.problem.editorial.is_empty())
    }

    /// Changes whenever what this account may see does.
    pub(super) fn fingerprint(&self, account: Option<&Account>, now: Millis) -> u64 {
        let queue = account.filter(|account| account.is_jury()).map_or(0, |_| {
            self.shared.queue.revision() + self.hosting.revision() + self.shared.uploads.revision()
        });
        let mut queues = DefaultHasher::new();
        if account.is_some_and(Account::is_staff) {
            self.balloons.current(&self.database).fingerprint.hash(&mut queues);
        }
        let state = self.database.state();
        let view = ContestView::new(&state, Viewer::from_account(account), now);
        if let Some(account) = account.filter(|account| !account.is_jury()) {
            state.print_jobs_for(account).for_each(|job| (job.id, job.state).hash(&mut queues));
        }
        let readable = view.problems().iter().filter(|problem| !view.is_withheld(&problem.id));
        let statements = readable.filter_map(|problem| self.statement(&problem.id));
        let explained = account.map_or(0, |account| {
            self.explanations.revision((!account.is_jury()).then_some(&*account.id))
        });
        explained.hash(&mut queues);
        statements.fold(view.fingerprint() ^ queue ^ queues.finish(), |all, statement| {
            all ^ statement.hash
        })
    }
}

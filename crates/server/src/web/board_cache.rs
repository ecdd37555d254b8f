//! The rendered scoreboards. Each is brought up to date once for each change, however many request
//! it, and the contest's state is locked only for short steps of that.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use judge_contest::clics::scoreboard;
use judge_contest::clock::{self, Phase};
use judge_contest::error::Result;
use judge_contest::state::ContestState;
use judge_contest::visibility::{ContestView, LiveStandings, Viewer};
use judge_core::sync::lock;
use tokio::sync::Semaphore;

use super::blocking::blocking;
use super::board_table::Captions;
use super::rendered_board::RenderedBoard;
use crate::db::Database;

/// A board with more teams than this may lag, so that rendering it leaves time for judging.
const MAX_TEAMS_WITHOUT_LAG: usize = 100;

/// Twice this while the next board is being made, so that only one request waits for that.
const MAX_LAG: Duration = Duration::from_secs(1);

/// The most rows that a contest keeps of teams' own boards, each of which takes up to 2 KiB.
const MAX_OWN_ROWS: usize = 20_000;

/// Bounds the memory of the teams' own boards that are being made.
static OWN_RENDERINGS: Semaphore = Semaphore::const_new(4);

/// `/scoreboard` shows the public board even to the jury, whose laptop may be on the projector.
#[derive(Clone, PartialEq)]
pub enum BoardAudience {
    /// Whoever may see the scoreboard. Get it from `Boards::audience`, which checks that.
    Public,
    Jury,
    /// A team that has standings of its own.
    Team(Arc<str>),
}

#[derive(Clone)]
pub struct Boards {
    pub(super) database: Arc<Database>,
    public: Arc<CachedBoard>,
    jury: Arc<CachedBoard>,
    own: Arc<Mutex<OwnBoards>>,
}

/// By team, the least recently used first.
type OwnBoards = VecDeque<(Arc<str>, Arc<CachedBoard>)>;

#[derive(Default)]
struct CachedBoard {
    latest: Mutex<Option<Arc<Board>>>,
    /// Locked while the next board is made.
    standings: Arc<tokio::sync::Mutex<LiveStandings>>,
}

/// All that the public's and the jury's board depend on.
#[derive(Clone, Copy, PartialEq)]
struct BoardVersion {
    revision: u64,
    /// These decide what may be shown, so no board lags behind them.
    rules: (u64, Phase, bool),
}

pub struct Board {
    pub contest_id: String,
    pub contest_name: String,
    pub rendered: Arc<RenderedBoard>,
    /// It changes with `rendered`. A team's own board has its minute instead, which a stream can tell
    /// without rendering it.
    pub fingerprint: u64,
    pub json_header: scoreboard::Header,
    /// The API's scoreboard object, made on the first request for it.
    pub json: OnceLock<Bytes>,
    /// A hash of all that `rendered` shows, so it reveals nothing else.
    content: u64,
    version: BoardVersion,
    read_at: Instant,
}

impl BoardVersion {
    fn new(state: &ContestState, now: clock::Millis) -> Self {
        let clock = &state.contest.clock;
        let rules = (state.settings_revision, clock.phase(now), clock.is_frozen(now));
        Self { revision: state.revision, rules }
    }

    fn current(database: &Database) -> Self {
        Self::new(&database.state(), clock::now())
    }
}

/// What the board leaves out, or that the jury's has more than the others.
fn notice(view: ContestView) -> Option<String> {
    let frozen = || {
        let freeze = clock::format_duration(view.clock().schedule.freeze / 1000 * 1000);
        format!("❄ Frozen with {freeze} to go. Later submissions show as ? until the thaw.")
    };
    match view.own_board_minute() {
        _ if view.is_jury() && view.is_window_open() => Some(
            "This board would help those who have yet to start. Keep it off the projector.".into(),
        ),
        _ if view.is_jury() => view
            .is_frozen()
            .then(|| "❄ This board has the frozen results. Keep it off the projector.".into()),
        Some(minute) if view.own_phase() == Phase::Running => {
            let freeze = view.own_clock().is_frozen(view.now()).then(|| format!(" {}", frozen()));
            let freeze = freeze.unwrap_or_default();
            Some(format!(
                "Each team is shown as it stood in minute {minute} of its own time.{freeze}"
            ))
        }
        None if view.is_window_open() => Some(
            "Each team has its own clock. No result is public until everybody's time is over."
                .into(),
        ),
        _ => view.is_frozen().then(frozen),
    }
}

impl Board {
    /// It keeps what `previous` has rendered, if the changes since then do not show.
    fn next(
        database: &Database,
        audience: &BoardAudience,
        live: &mut LiveStandings,
        previous: Option<Arc<Self>>,
    ) -> Result<Self> {
        let viewer = match audience {
            BoardAudience::Public => Viewer::Scoreboard,
            BoardAudience::Jury => Viewer::Jury,
            BoardAudience::Team(id) => Viewer::Team(id),
        };
        let (state, now) = loop {
            let (state, now) = (database.state(), clock::now());
            if live.step(ContestView::new(&state, viewer, now)) {
                break (state, now);
            }
        };
        let view = ContestView::new(&state, viewer, now);
        let (version, read_at) = (BoardVersion::new(&state, now), Instant::now());
        let (frozen, own_minute) = (notice(view), view.own_board_minute());
        let json_header = scoreboard::Header::new(view, live.last_event());
        let (contest_id, contest_name) = (view.id().into(), view.name().into());
        drop(state);
        let mut hasher = DefaultHasher::new();
        (live.fingerprint(), &frozen).hash(&mut hasher);
        let content = hasher.finish();
        let rendered = match previous.filter(|previous| previous.content == content) {
            Some(previous) => previous.rendered.clone(),
            None => {
                let hides_results = *audience != BoardAudience::Jury && frozen.is_some();
                let captions = Captions { notices: Vec::from_iter(frozen), ..Captions::default() };
                RenderedBoard::new(live.standings(), captions, hides_results)?.into()
            }
        };
        Ok(Self {
            contest_id,
            contest_name,
            rendered,
            fingerprint: own_minute.map_or(content, |minute| minute as u64),
            json_header,
            json: OnceLock::new(),
            content,
            version,
            read_at,
        })
    }

    pub fn is_current(&self, database: &Database) -> bool {
        self.version == BoardVersion::current(database)
    }
}

impl Boards {
    pub fn new(database: Arc<Database>) -> Self {
        Self { database, public: Arc::default(), jury: Arc::default(), own: Arc::default() }
    }

    /// A large board may be a little out of date: see [`MAX_TEAMS_WITHOUT_LAG`].
    pub async fn current(&self, audience: BoardAudience) -> Result<Arc<Board>> {
        self.latest(audience, MAX_TEAMS_WITHOUT_LAG).await
    }

    /// Like [`Self::current`], but never lags, however many teams there are.
    pub async fn exact(&self, audience: BoardAudience) -> Result<Arc<Board>> {
        self.latest(audience, usize::MAX).await
    }

    fn cached(&self, audience: &BoardAudience) -> Arc<CachedBoard> {
        let team = match audience {
            BoardAudience::Public => return self.public.clone(),
            BoardAudience::Jury => return self.jury.clone(),
            BoardAudience::Team(id) => id,
        };
        let max_boards = MAX_OWN_ROWS / self.database.state().accounts.len().max(1);
        let mut own = lock(&self.own);
        let known = own.iter().position(|(id, _)| id == team).and_then(|index| own.remove(index));
        let cached = known.map(|(_, cached)| cached).unwrap_or_default();
        own.push_back((team.clone(), cached.clone()));
        let excess = own.len().saturating_sub(max_boards.max(1));
        own.drain(..excess);
        cached
    }

    async fn latest(
        &self,
        audience: BoardAudience,
        max_teams_without_lag: usize,
    ) -> Result<Arc<Board>> {
        let (cached, is_own) = (self.cached(&audience), matches!(audience, BoardAudience::Team(_)));
        // A team's own board also changes as its time passes, which only its standings can tell.
        let usable = |max_lag: Duration| {
            let board = lock(&cached.latest).clone().filter(|_| !is_own)?;
            let version = BoardVersion::current(&self.database);
            let may_lag = board.rendered.standings.rows.len() > max_teams_without_lag
                && board.version.rules == version.rules
                && board.read_at.elapsed() < max_lag;
            (board.version == version || may_lag).then_some(board)
        };
        let is_being_replaced = cached.standings.try_lock().is_err();
        if let Some(board) = usable(if is_being_replaced { 2 * MAX_LAG } else { MAX_LAG }) {
            return Ok(board);
        }
        let mut standings = cached.standings.clone().lock_owned().await;
        // The requests that waited share one rendering, even if a verdict has come in since.
        if let Some(board) = usable(MAX_LAG) {
            return Ok(board);
        }
        let permit = if is_own { OWN_RENDERINGS.acquire().await.ok() } else { None };
        let database = self.database.clone();
        blocking(move || {
            // Taken out, so that a panic leaves no half-made standings behind.
            let (mut live, previous) =
                (std::mem::take(&mut *standings), lock(&cached.latest).clone());
            let board = Arc::new(Board::next(&database, &audience, &mut live, previous)?);
            *standings = live;
            *lock(&cached.latest) = Some(board.clone());
            drop(permit);
            Ok(board)
        })
        .await
    }
}

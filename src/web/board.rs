//! The scoreboard: rendered once for each change, however many ask for it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use askama::Template;
use axum::body::Bytes;
use axum::http::header;

use super::layout::{Frame, Label};
use super::splice::Middle;
use super::visit::{Reply, Visit, blocking, download};
use super::{App, assets};
use crate::contest::clics::scoreboard;
use crate::contest::clock::{self, Phase};
use crate::contest::ledger::Ledger;
use crate::contest::refusal::Granted;
use crate::contest::standings::{Cell, Row, Standings};
use crate::contest::visibility::{View, Viewer};
use crate::error::Doing;
use crate::program::locked;
use crate::units::Score;

/// A board with more teams than this may lag, so that rendering it leaves time for judging.
const SMALL: usize = 100;
const LAG: Duration = Duration::from_secs(1);

/// `/scoreboard` is the public's even for the jury, whose laptop may be on the projector.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Public,
    Jury,
}

#[derive(Default)]
pub struct Boards([Slot; 2]);

#[derive(Default)]
struct Slot {
    latest: Mutex<Option<Arc<Board>>>,
    rendering: Arc<tokio::sync::Mutex<()>>,
}

/// All that a board depends on.
type Edition = (u64, Phase, bool);

pub struct Board {
    pub standings: Standings,
    /// A hash of the table, so it tells no more than that does.
    pub stamp: u64,
    /// For the API: all but the rows, and the whole once somebody has asked for it.
    pub heading: serde_json::Value,
    pub json: OnceLock<Bytes>,
    table: Middle,
    edition: Edition,
    made: Instant,
}

fn edition(ledger: &Ledger, now: clock::Millis) -> Edition {
    (ledger.revision, ledger.contest.clock.phase(now), ledger.contest.clock.is_frozen(now))
}

impl Board {
    fn render(app: &App, audience: Audience) -> Granted<Self> {
        let (ledger, now) = (app.database.ledger(), clock::now());
        let view = View::new(
            &ledger,
            if audience == Audience::Jury { Viewer::Jury } else { Viewer::Public },
            now,
        );
        let (standings, edition) = (view.standings(), edition(&ledger, now));
        let frozen = view.is_frozen().then(|| match audience {
            Audience::Public => format!(
                "Frozen with {} to go. Later submissions show as ? until the thaw.",
                clock::in_words(view.clock().schedule.freeze / 1000 * 1000)
            ),
            Audience::Jury => {
                "This board has the frozen results. Keep it off the projector.".into()
            }
        });
        let heading = scoreboard::heading(view);
        drop(ledger);
        let table = Table { standings: &standings, frozen }.render()?;
        let mut hasher = DefaultHasher::new();
        table.hash(&mut hasher);
        let table = Middle::new(table).doing("compress the board")?;
        let (stamp, json) = (hasher.finish(), OnceLock::new());
        Ok(Self { standings, stamp, heading, json, table, edition, made: Instant::now() })
    }

    pub fn is_current(&self, app: &App) -> bool {
        self.edition == edition(&app.database.ledger(), clock::now())
    }
}

pub async fn current(app: &Arc<App>, audience: Audience) -> Granted<Arc<Board>> {
    latest(app, audience, SMALL).await
}

/// One that does not lag, however large it is.
pub async fn exact(app: &Arc<App>, audience: Audience) -> Granted<Arc<Board>> {
    latest(app, audience, usize::MAX).await
}

async fn latest(app: &Arc<App>, audience: Audience, small: usize) -> Granted<Arc<Board>> {
    let slot = &app.boards.0[audience as usize];
    let usable = |is_being_replaced: bool| {
        let latest = locked(&slot.latest).clone();
        latest.filter(|board| {
            let may_lag = is_being_replaced || board.made.elapsed() < LAG;
            board.is_current(app) || board.standings.rows.len() > small && may_lag
        })
    };
    let is_being_replaced = slot.rendering.try_lock().is_err();
    if let Some(board) = usable(is_being_replaced) {
        return Ok(board);
    }
    let turn = slot.rendering.clone().lock_owned().await;
    // All who waited share the one rendering, even if a verdict has come in since.
    if let Some(board) = usable(false) {
        return Ok(board);
    }
    let app = app.clone();
    blocking(move || {
        let board = Arc::new(Board::render(&app, audience)?);
        *locked(&app.boards.0[audience as usize].latest) = Some(board.clone());
        drop(turn);
        Ok(board)
    })
    .await
}

#[derive(Template)]
#[template(path = "web/board.html")]
pub struct Table<'a> {
    pub standings: &'a Standings,
    pub frozen: Option<String>,
}

impl Table<'_> {
    fn solves(&self, problem: usize) -> usize {
        self.standings.rows.iter().filter(|row| row.cells[problem].solved.is_some()).count()
    }
}

#[derive(Template)]
#[template(path = "web/board_row.html")]
pub struct Line<'a> {
    standings: &'a Standings,
    row: &'a Row,
}

impl<'a> Line<'a> {
    pub fn new(standings: &'a Standings, row: &'a Row) -> Self {
        Self { standings, row }
    }

    /// The cell's class, its sign, and its figure. The sign says all that the colour does.
    fn face(&self, cell: &Cell) -> (&'static str, &'static str, String) {
        let score = || {
            if self.standings.is_ioi() && cell.judged > 0 {
                points(cell.score)
            } else {
                String::new()
            }
        };
        let solve =
            |minute: i64| if self.standings.is_ioi() { score() } else { minute.to_string() };
        match cell.solved {
            Some(minute) if cell.is_first => ("first", "★", solve(minute)),
            Some(minute) => ("solved", "✓", solve(minute)),
            None if cell.pending > 0 => ("pending", "?", score()),
            None if cell.score > Score::ZERO => ("partial", "", score()),
            None => ("failed", "✗", score()),
        }
    }
}

/// To two decimals at most.
pub fn points(score: Score) -> String {
    ((score.points() * 100.0).round() / 100.0).to_string()
}

#[derive(Template)]
#[template(path = "web/board_heading.html")]
struct Heading {
    is_jury: bool,
}

async fn show(visit: &Visit, audience: Audience, frame: Frame) -> Reply {
    let board = current(&visit.app, audience).await?;
    let is_jury = audience == Audience::Jury;
    let events = if is_jury { "/events?board=jury" } else { "/events?board=public" };
    let (mut head, tail) =
        visit.surroundings("Scoreboard", frame, events, visit.stamp ^ board.stamp)?;
    if frame != Frame::Stage {
        head += &Heading { is_jury }.render()?;
    }
    Ok(board.table.respond(head, tail, visit.header(header::ACCEPT_ENCODING)))
}

async fn csv(visit: Arc<Visit>, audience: Audience) -> Reply {
    let board = current(&visit.app, audience).await?;
    // By this mark, Excel knows UTF-8.
    let mut file = String::from('\u{feff}');
    board.standings.write_csv("-".as_ref(), |text| {
        file += text;
        Ok(())
    })?;
    download(&format!("{}.csv", visit.app.config.id), "text/csv; charset=utf-8", file)
}

#[derive(Template)]
#[template(path = "web/results.html")]
struct Results<'a> {
    name: &'a str,
    style: &'static str,
    table: &'a str,
}

/// One file that needs no server.
async fn html(visit: Arc<Visit>, audience: Audience) -> Reply {
    let (board, config) = (current(&visit.app, audience).await?, &visit.app.config);
    let page =
        Results { name: &config.name, style: assets::STYLE, table: board.table.text() }.render()?;
    download(&format!("{}.html", config.id), "text/html; charset=utf-8", page)
}

pub async fn public_page(visit: Arc<Visit>) -> Reply {
    show(&visit, Audience::Public, Frame::Wide).await
}

pub async fn projector(visit: Arc<Visit>) -> Reply {
    show(&visit, Audience::Public, Frame::Stage).await
}

pub async fn jury_page(visit: Arc<Visit>) -> Reply {
    show(&visit, Audience::Jury, Frame::Wide).await
}

pub async fn public_csv(visit: Arc<Visit>) -> Reply {
    csv(visit, Audience::Public).await
}

pub async fn jury_csv(visit: Arc<Visit>) -> Reply {
    csv(visit, Audience::Jury).await
}

pub async fn public_html(visit: Arc<Visit>) -> Reply {
    html(visit, Audience::Public).await
}

pub async fn jury_html(visit: Arc<Visit>) -> Reply {
    html(visit, Audience::Jury).await
}

//! The contest's pages and its API. The pages are rendered here, and every asset is inside the binary.

mod access;
mod actions;
mod api;
mod assets;
mod board;
mod clarifications;
mod form;
mod jury;
mod latex;
mod layout;
mod live;
mod login;
mod markup;
mod problems;
mod routes;
mod splice;
mod statement;
mod submissions;
mod visit;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::serve::ListenerExt;
use rustix::process::{Resource, getrlimit};
use tokio::sync::Semaphore;

use crate::contest::clock;
use crate::contest::config::Config;
use crate::contest::problems::Hosted;
use crate::contest::roster::Slip;
use crate::db::Database;
use crate::error::{Doing, Result};
use crate::program::{Engine, locked};
use crate::queue::Queue;
use crate::queue::local::Crew;

const MOST_OPEN_FILES: u64 = 16_384;

/// All that the handlers share.
pub struct App {
    pub config: Config,
    pub database: Arc<Database>,
    pub queue: Arc<Queue>,
    pub crew: Crew,
    pub engine: Engine,
    statements: Mutex<HashMap<String, Arc<statement::Statement>>>,
    /// New passwords, kept until the admin has printed them.
    slips: Mutex<Vec<Slip>>,
    gate: access::Gate,
    boards: board::Boards,
    feed: api::Feed,
    streams: Arc<Semaphore>,
}

impl App {
    pub fn new(config: Config, queue: Arc<Queue>, engine: Engine) -> Result<Self> {
        Ok(Self {
            config,
            database: queue.database.clone(),
            crew: Crew::new(queue.clone()),
            queue,
            engine,
            statements: Mutex::default(),
            slips: Mutex::default(),
            gate: access::Gate::new()?,
            boards: board::Boards::default(),
            feed: api::Feed::default(),
            // Half of the descriptors stay free for pages and for judging.
            streams: Arc::new(Semaphore::new(open_files() as usize / 2)),
        })
    }

    /// Shows and judges this version of the problem from now on. Returns warnings.
    pub fn host(&self, id: &str, hosted: Hosted) -> Result<Vec<String>> {
        let (statement, warnings) = statement::Statement::read(id, &hosted)?;
        locked(&self.statements).insert(id.into(), Arc::new(statement));
        self.queue.problems.set(id, hosted);
        Ok(warnings)
    }

    pub fn keep_slips(&self, new: Vec<Slip>) {
        let mut slips = locked(&self.slips);
        slips.retain(|old| new.iter().all(|slip| slip.username != old.username));
        slips.extend(new);
    }
}

/// The sandbox has raised the limit as far as it goes.
fn open_files() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(MOST_OPEN_FILES)
}

async fn thaw_as_planned(app: Arc<App>) {
    let mut news = app.database.subscribe();
    loop {
        let planned = app.database.ledger().contest.clock.planned_thaw();
        if planned.is_some_and(|moment| moment <= clock::now()) {
            let database = app.database.clone();
            // If the disk fails, the next round tries again.
            _ = visit::blocking(move || database.edit(|edit| edit.thaw_as_planned())).await;
        }
        tokio::time::sleep(live::PAUSE).await;
        live::wait(&mut news, planned).await;
    }
}

/// Answers requests until it is dropped.
pub async fn serve(app: Arc<App>, listener: std::net::TcpListener) -> Result<()> {
    listener.set_nonblocking(true).doing("listen")?;
    let listener = tokio::net::TcpListener::from_std(listener).doing("listen")?;
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::spawn(thaw_as_planned(app.clone()));
    let service = routes::router(app).into_make_service_with_connect_info::<SocketAddr>();
    axum::serve(listener, service).await.doing("serve")
}

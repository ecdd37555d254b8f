//! `judge serve`

mod accounts;
mod welcome;

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use welcome::Welcome;

use super::nats::Nats;
use super::options::{Machine, Setting};
use super::service::{self, warn};
use super::{Exit, output};
use crate::contest::clock::Phase;
use crate::contest::config::Config;
use crate::contest::edit::Edit;
use crate::contest::problems::Hosted;
use crate::contest::records::{LanguageEntry, ProblemEntry, SERVER};
use crate::contest::refusal::{Granted, Refusal};
use crate::db::{self, Database};
use crate::error::{Doing, Error, Result, reason};
use crate::problem::Problem;
use crate::program::Engine;
use crate::queue::nats::{Address, Bus, Dispatcher};
use crate::queue::{self, Profile, Queue};
use crate::report::progress::Progress;
use crate::web::{self, App};
use crate::{package, text};

#[derive(Args)]
pub struct Serve {
    /// A folder with contest.toml [default: a practice contest on the bundled problems]
    contest: Option<PathBuf>,
    /// The address and port to listen on; 0.0.0.0:8080 lets other machines in
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where to keep the contest's state [default: judge-data in the contest's folder, else in this one]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Start the contest at once, unless it has started
    #[arg(long)]
    start_now: bool,
    /// Submissions to judge at once on this machine [default: as --jobs]
    #[arg(long, value_name = "N")]
    local_workers: Option<u16>,
    /// Give this account a new password, and print it; may be repeated
    #[arg(long, value_name = "USERNAME")]
    reset_password: Vec<String>,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    nats: Nats,
    /// How long a worker may be silent before its jobs go to others
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u16).range(3..=3600))]
    worker_timeout: u16,
}

fn edit<R>(database: &Database, action: impl FnOnce(&mut Edit) -> Granted<R>) -> Result<R> {
    database.edit(action).map_err(Refusal::into_error)
}

impl Serve {
    pub fn execute(mut self, json: bool) -> Result<Exit> {
        let setting = Setting::load()?;
        let config = match &self.contest {
            Some(named) => Config::read(named, &setting.languages)?,
            None => Config::practice(),
        };
        let problems = load_problems(&config, &setting)?;
        let roster = config.accounts.as_deref().map(accounts::Roster::read).transpose()?;
        let listener = self.bind()?;
        let beside = config.file.as_deref().and_then(Path::parent).unwrap_or("".as_ref());
        let data = self.data.clone().unwrap_or(beside.join(db::DEFAULT_FOLDER));
        let database = Arc::new(open(&data, &config)?);
        let (runtime, nats) = (service::runtime()?, self.nats.address());
        let bus = nats.as_ref().map(|address| runtime.block_on(connect(address))).transpose()?;

        let secrets = [Some(data.clone()), config.file.clone(), config.accounts.clone()]
            .into_iter()
            .flatten()
            .chain(nats.iter().flat_map(Address::secrets));
        let hidden = problems.iter().flat_map(Problem::secret_folders).chain(secrets).collect();
        self.machine.jobs = self.machine.jobs.or(self.local_workers.filter(|&count| count > 0));
        let engine = self.machine.start(setting, hidden)?;
        let (languages, mut toolchains) = try_languages(&engine, &config, nats.is_some())?;
        toolchains.extend(try_former_languages(&engine, &database, &languages));
        let slots = self.local_workers.map_or(usize::MAX, usize::from);
        let profile = Profile::of_server(&engine, slots, toolchains);
        let queue = Queue::new(database, Arc::default(), Arc::new(warn));
        let app = Arc::new(App::new(config, Arc::new(queue), engine)?);
        let entries = host_problems(&app, problems)?;

        let notices =
            edit(&app.database, |edit| Ok(edit.configure(&app.config, entries, languages)))?;
        notices.into_iter().for_each(warn);
        let slips = accounts::enrol(&app.database, roster, &self.reset_password)?;
        if self.start_now || self.contest.is_none() {
            edit(&app.database, |edit| match edit.ledger.contest.clock.phase(edit.now) {
                Phase::Waiting => edit.start(SERVER, edit.now),
                _ => Ok(()),
            })?;
        }
        let address = listener.local_addr().doing("listen")?;
        app.keep_slips(slips.clone());
        let timeout = Duration::from_secs(self.worker_timeout.into());
        let dispatcher = bus.map(|bus| {
            runtime.block_on(Dispatcher::start(
                bus,
                app.queue.clone(),
                &app.engine.languages,
                timeout,
            ))
        });
        let nats = nats.as_ref().map(Address::shown);
        let welcome =
            Welcome { app: &app, address, data: &data, profile: &profile, nats, slips: &slips };
        run(runtime, &app, listener, profile.clone(), dispatcher, || welcome.print(json))?;
        Ok(Exit::Success)
    }

    fn bind(&self) -> Result<TcpListener> {
        let address = match self.listen.parse::<u16>() {
            Ok(port) => format!("127.0.0.1:{port}"),
            Err(_) => self.listen.clone(),
        };
        let listener = TcpListener::bind(&address).map_err(|cause| {
            Error::input(format!("cannot listen on {}: {}", text::clip(address.as_bytes(), 100), reason(&cause)))
                .remedy("give a free port on one of this machine's addresses, such as --listen 127.0.0.1:8081")
        })?;
        // The usual backlog of 128 is too short for the moment at which a contest starts.
        rustix::net::listen(&listener, 4096).doing("listen")?;
        Ok(listener)
    }
}

async fn connect(address: &Address) -> Result<Bus> {
    let bus = Bus::connect(address, Arc::new(warn)).await?;
    bus.check_vacant().await.map(|()| bus)
}

fn open(data: &Path, config: &Config) -> Result<Database> {
    let database = Database::open(data)?;
    let held = database.ledger().contest.id.clone();
    if held.is_empty() || held == config.id {
        return Ok(database);
    }
    Err(Error::input(format!(
        "{} holds the contest `{}`, not `{}`",
        text::path(data),
        text::escape(held.as_bytes()),
        config.id
    ))
    .remedy("give this contest a folder of its own, with --data"))
}

fn load_problems(config: &Config, setting: &Setting) -> Result<Vec<Problem>> {
    let load = |path: &PathBuf| {
        package::load(path, &setting.store, &setting.languages, config.seed_salt.as_deref())
    };
    let problems: Vec<Problem> = config.problems.iter().map(load).collect::<Result<_>>()?;
    let mut labels = BTreeMap::new();
    for (index, problem) in problems.iter().enumerate() {
        let ProblemEntry { id, label, .. } = ProblemEntry::new(index, problem);
        if let Some(other) = labels.insert(id.clone(), label.clone()) {
            return Err(Error::input(format!(
                "problems {other} and {label} both have the id `{id}`"
            ))
            .remedy("list each problem once, and give their folders different names"));
        }
    }
    if (0..problems.len()).any(|index| config.is_bundled(index)) {
        warn(
            "the bundled problems' tests and solutions are public: use them for practice, not for prizes",
        );
    }
    Ok(problems)
}

/// The languages to offer, and the version of each that works here. One that `contest.toml` lists
/// must, unless there are workers.
fn try_languages(
    engine: &Engine,
    config: &Config,
    has_workers: bool,
) -> Result<(Vec<LanguageEntry>, BTreeMap<String, String>)> {
    let wanted = engine.languages.all().iter().filter(|language| match &config.languages {
        Some(listed) => listed.contains(&language.id),
        None => engine.toolchain(language).is_ok(),
    });
    let wanted: Vec<_> = wanted.cloned().collect();
    output::warn(&format!(
        "Checking {} and {}…\n",
        text::count(wanted.len(), "language"),
        text::count(config.problems.len(), "problem")
    ));
    let (mut entries, mut versions) = (Vec::new(), BTreeMap::new());
    for (language, version) in wanted.iter().zip(queue::try_languages(engine, &wanted)) {
        match version {
            Ok(version) => _ = versions.insert(language.id.clone(), version),
            Err(error) if config.languages.is_none() => {
                warn(&format!("{} is not offered: {}", language.name, error.message));
                continue;
            }
            Err(error) if has_workers => {
                warn(&format!("{} is left to the workers: {}", language.name, error.message));
            }
            Err(error) => return Err(error),
        }
        entries.push(LanguageEntry::new(language));
    }
    if entries.is_empty() {
        return Err(
            Error::machine("no language works on this machine").remedy("run `judge doctor`")
        );
    }
    Ok((entries, versions))
}

/// Submissions in a language that is no longer offered may still wait, or be rejudged.
fn try_former_languages(
    engine: &Engine,
    database: &Database,
    offered: &[LanguageEntry],
) -> Vec<(String, String)> {
    let is_former = |id: &String| {
        offered.iter().all(|language| language.id != *id)
            && database.ledger().has_submissions_in(id)
    };
    let former = engine.languages.all().iter().filter(|language| is_former(&language.id));
    let former = Vec::from_iter(former.cloned());
    let tried = former.iter().zip(queue::try_languages(engine, &former));
    tried.filter_map(|(language, version)| Some((language.id.clone(), version.ok()?))).collect()
}

fn host_problems(app: &App, problems: Vec<Problem>) -> Result<Vec<ProblemEntry>> {
    let host = |(index, problem): (usize, Problem)| {
        let entry = ProblemEntry::new(index, &problem);
        let about = |message: &str| format!("problem {} ({}): {message}", entry.label, entry.id);
        let progress = Progress::new();
        let prepared =
            Hosted::prepare(&app.engine, problem, &|activity| progress.observe(activity));
        drop(progress);
        let warnings = prepared
            .and_then(|(hosted, warnings)| Ok([warnings, app.host(&entry.id, hosted)?].concat()));
        let warnings =
            warnings.map_err(|error| Error { message: about(&error.message), ..error })?;
        warnings.iter().for_each(|warning| warn(&about(warning)));
        Ok(entry)
    };
    problems.into_iter().enumerate().map(host).collect()
}

/// Serves and judges until it is interrupted. Jobs in hand here are judged again at the next start.
fn run(
    runtime: Runtime,
    app: &Arc<App>,
    listener: TcpListener,
    profile: Profile,
    dispatcher: Option<Dispatcher>,
    welcome: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let (judging, handle) = (app.clone(), runtime.handle().clone());
    let wait_for_crew =
        service::in_background(move || judging.crew.run(&judging.engine, &profile, &handle));
    let ((stop, is_stopped), handle) = (oneshot::channel::<()>(), runtime.handle().clone());
    let wait_for_dispatcher = service::in_background(move || {
        if let Some(dispatcher) = dispatcher {
            handle.block_on(futures_util::future::select(Box::pin(dispatcher.run()), is_stopped));
        }
    });
    let served = runtime.block_on(async {
        let interruption = service::interruption()?;
        welcome()?;
        tokio::select! {
            served = web::serve(app.clone(), listener) => served,
            () = interruption => Ok(()),
        }
    });
    app.crew.stop();
    drop(stop);
    wait_for_dispatcher();
    wait_for_crew();
    runtime.shutdown_timeout(service::GRACE);
    app.database.checkpoint();
    served
}

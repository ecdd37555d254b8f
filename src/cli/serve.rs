//! `judge serve`

mod accounts;

use std::collections::BTreeMap;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clap::Args;
use tokio::signal::unix::{SignalKind, signal};

use super::options::{Machine, Setting};
use super::{Exit, output};
use crate::contest::clock::{self, Phase};
use crate::contest::config::Config;
use crate::contest::edit::Edit;
use crate::contest::problems::Hosted;
use crate::contest::records::{LanguageEntry, ProblemEntry, SERVER};
use crate::contest::refusal::{Granted, Refusal};
use crate::contest::roster::Slip;
use crate::db::{self, Database};
use crate::error::{Doing, Error, Result, reason};
use crate::problem::Problem;
use crate::program::Engine;
use crate::queue::{Profile, Queue, local};
use crate::report::progress::Progress;
use crate::report::{json, style};
use crate::web::{self, App};
use crate::{package, text};

/// How long a stopping server waits for the jobs in hand. The rest are judged at the next start.
const GRACE: Duration = Duration::from_secs(2);
const MOST_BLOCKING_THREADS: usize = 32;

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
}

fn warn(message: &str) {
    output::warn(&style::warning(message));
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

        let secrets = [Some(data.clone()), config.file.clone(), config.accounts.clone()]
            .into_iter()
            .flatten();
        let hidden = problems.iter().flat_map(Problem::secret_folders).chain(secrets).collect();
        self.machine.jobs = self.machine.jobs.or(self.local_workers.filter(|&count| count > 0));
        let engine = self.machine.start(setting, hidden)?;
        let (languages, toolchains) = try_languages(&engine, &config)?;
        let slots = self.local_workers.map_or(usize::MAX, usize::from);
        let profile = Profile::of_this_machine("local", &engine, slots, toolchains);
        let queue = Queue::new(database, Arc::default(), Box::new(warn));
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
        let welcome = || self.welcome(&app, address, &data, &profile, &slips, json);
        app.keep_slips(slips.clone());
        run(&app, listener, profile.clone(), welcome).map(|()| Exit::Success)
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

    fn welcome(
        &self,
        app: &App,
        address: SocketAddr,
        data: &Path,
        profile: &Profile,
        slips: &[Slip],
        json: bool,
    ) -> Result<()> {
        let url = format!("http://{address}/");
        let generated: Vec<&Slip> = slips.iter().filter(|slip| slip.is_generated).collect();
        if json {
            let passwords: BTreeMap<_, _> =
                generated.iter().map(|slip| (&slip.username, &slip.password)).collect();
            let (contest, sandbox) = (&app.config.id, profile.tier);
            return output::print_json(&serde_json::json!({
                "schema": json::SCHEMA, "contest": contest, "url": url, "sandbox": sandbox, "passwords": passwords,
            }));
        }
        let contest = app.database.ledger().contest.clone();
        let when = |moment: Option<_>| moment.map(clock::on_the_wall).unwrap_or_default();
        let state = match contest.clock.phase(clock::now()) {
            Phase::Waiting if contest.clock.start().is_none() => {
                "waits for an admin to start it".into()
            }
            Phase::Waiting => format!("starts at {}", when(contest.clock.start())),
            Phase::Running => format!("runs until {}", when(contest.clock.end())),
            Phase::Over => {
                "is over, and open for practice; to hold it afresh, give another --data folder"
                    .into()
            }
        };
        let languages: Vec<&str> =
            contest.languages.iter().map(|language| language.id.as_str()).collect();
        let mut lines = vec![
            format!("{} {state}", style::paint(style::BOLD, text::escape(contest.name.as_bytes()))),
            format!(
                "  problems   {}",
                contest
                    .problems
                    .iter()
                    .map(|own| format!("{} {}", own.label, own.id))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            format!("  languages  {}", languages.join(", ")),
            format!(
                "  judging    {}, sandbox {}",
                text::count(profile.slots, "worker"),
                profile.tier
            ),
            format!("  data       {}\n", text::path(data)),
        ];
        lines.extend(generated.iter().map(|slip| {
            format!("{} password: {}", slip.username, style::paint(style::BOLD, &slip.password))
        }));
        lines.push(match generated.as_slice() {
            [] => "For a lost password, start again with --reset-password USERNAME.\n".into(),
            _ => "Keep this: a password is shown only once. Slips to print are on the jury's Accounts page.\n".into(),
        });
        let reach = match address.ip() {
            ip if ip.is_loopback() => " (this machine only; see --listen)",
            ip if ip.is_unspecified() => " (any address of this machine: `hostname -I` lists them)",
            _ => "",
        };
        lines.push(format!("Serving on {}{reach}\n", style::paint(style::HELP.bold(), url)));
        output::print(&lines.join("\n"))
    }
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

/// The languages to offer, and the version of each. One that `contest.toml` lists must work.
fn try_languages(
    engine: &Engine,
    config: &Config,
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
    for (language, version) in wanted.iter().zip(local::try_languages(engine, &wanted)) {
        match version {
            Ok(version) => {
                let (id, name, extensions) =
                    (language.id.clone(), language.name.clone(), language.extensions.clone());
                versions.insert(id.clone(), version);
                entries.push(LanguageEntry { id, name, extensions });
            }
            Err(error) if config.languages.is_some() => return Err(error),
            Err(error) => warn(&format!("{} is not offered: {}", language.name, error.message)),
        }
    }
    if entries.is_empty() {
        return Err(
            Error::machine("no language works on this machine").remedy("run `judge doctor`")
        );
    }
    Ok((entries, versions))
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

/// Serves and judges until it is interrupted.
fn run(
    app: &Arc<App>,
    listener: TcpListener,
    profile: Profile,
    welcome: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder
        .enable_all()
        .max_blocking_threads(MOST_BLOCKING_THREADS)
        .build()
        .doing("start the server")?;
    let (judging, handle) = (app.clone(), runtime.handle().clone());
    let (stopped, has_stopped) = mpsc::channel();
    std::thread::spawn(move || {
        judging.crew.run(&judging.engine, &profile, &handle);
        drop(judging);
        _ = stopped.send(());
    });
    let served = runtime.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt()).doing("watch for signals")?;
        let mut terminate = signal(SignalKind::terminate()).doing("watch for signals")?;
        welcome()?;
        tokio::select! {
            served = web::serve(app.clone(), listener) => served,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    });
    app.crew.stop();
    _ = has_stopped.recv_timeout(GRACE);
    runtime.shutdown_timeout(GRACE);
    app.database.checkpoint();
    served
}

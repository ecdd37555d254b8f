//! A NATS server on a free loopback port, and workers that use it. Dropping either is `kill -9`.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{self, Background, have};
use crate::server::{Server, eventually, query, serve};

pub fn can_run() -> bool {
    have(&["gcc", "nats-server"])
}

/// A correct solution that sleeps on the test whose first number is `on`.
pub fn slow_solution(on: u32, milliseconds: u32) -> String {
    format!(
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ int a, b; scanf(\"%d %d\", &a, &b); \
         if (a == {on}) usleep({milliseconds} * 1000); printf(\"%d\\n\", a + b); }}"
    )
}

/// Each judging's verdict and worker, once all are judged.
pub fn all_judged(folder: &TempDir) -> Vec<String> {
    let sql = "SELECT coalesce(verdict || ' ' || worker, '') FROM judgings ORDER BY id";
    eventually("all verdicts", || Some(query(folder, sql)).filter(|all| !all.contains(&"".into())))
}

pub struct Nats {
    process: Option<Background>,
    pub folder: TempDir,
    pub port: u16,
}

impl Nats {
    pub fn start() -> Self {
        Self::with("jetstream { store_dir: store }", tempfile::tempdir().unwrap())
    }

    pub fn with(configuration: &str, folder: TempDir) -> Self {
        fs::write(folder.path().join("nats.conf"), configuration).unwrap();
        let mut nats = Self { process: None, folder, port: 0 };
        nats.restart();
        nats
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// On the same port as before.
    pub fn restart(&mut self) {
        self.kill();
        let port = if self.port == 0 { "-1".into() } else { self.port.to_string() };
        let log = self.folder.path().join("nats.log");
        let mut start = || {
            let mut command = Command::new("nats-server");
            command.args(["-c", "nats.conf", "-a", "127.0.0.1", "-p", &port]);
            command.current_dir(&self.folder).stderr(fs::File::create(&log).unwrap());
            let mut process = Background(command.spawn().unwrap());
            let log_text = eventually("nats-server's start", || {
                let has_ended = process.0.try_wait().unwrap().is_some();
                let log_text = fs::read_to_string(&log).unwrap();
                (has_ended || log_text.contains("Server is ready")).then_some(log_text)
            });
            // For a moment, another test's outgoing connection may have the port.
            if log_text.contains("address already in use") {
                return None;
            }
            let port = crate::server::between(&log_text, "client connections on 127.0.0.1:", "\n");
            Some((Some(process), port.parse().unwrap()))
        };
        (self.process, self.port) = eventually("a free port", &mut start);
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// A server that judges nothing itself, and has a short worker timeout.
    pub fn server(&self, folder: &TempDir) -> Server {
        Server::start(serve(folder.path()).args(["--nats", &self.url()]).args(REMOTE_ONLY))
    }

    /// Starts a worker for C only, and waits until it has joined.
    pub fn worker(&self, name: &str) -> Worker {
        let worker = Worker::start(name, ["--nats", &self.url(), "--language", "c"], None);
        worker.joined();
        worker
    }

    /// Calls `f` with a connection of its own to NATS.
    pub fn with_jetstream<R>(&self, f: impl AsyncFnOnce(async_nats::jetstream::Context) -> R) -> R {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            f(async_nats::jetstream::new(async_nats::connect(self.url()).await.unwrap())).await
        })
    }
}

pub const REMOTE_ONLY: [&str; 5] = ["--start-now", "--local-workers", "0", "--worker-timeout", "3"];

pub struct Worker {
    pub process: Background,
    /// Its working folder, with its output and, unless it was given one, its cache.
    pub folder: TempDir,
}

impl Worker {
    pub fn command(folder: &Path, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        Self::command_on(1, folder, flags)
    }

    pub fn command_on(
        cores: usize,
        folder: &Path,
        flags: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Command {
        let mut command = common::judge();
        command.args(["worker", "--json", "-j", &cores.to_string()]).args(flags);
        command.current_dir(folder).env("JUDGE_CACHE", folder.join("cache"));
        command
    }

    pub fn start(
        name: &str,
        flags: impl IntoIterator<Item: AsRef<OsStr>>,
        cache: Option<PathBuf>,
    ) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Self::command(folder.path(), flags);
        command.args(["--name", name]).envs(cache.map(|cache| ("JUDGE_CACHE", cache)));
        Self::spawn(&mut command, folder)
    }

    pub fn spawn(command: &mut Command, folder: TempDir) -> Self {
        let file = |name| fs::File::create(folder.path().join(name)).unwrap();
        command.stdin(Stdio::null()).stdout(file("stdout")).stderr(file("stderr"));
        Self { process: Background(command.spawn().unwrap()), folder }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("stderr")).unwrap()
    }

    /// What it prints once a server has accepted it.
    pub fn joined(&self) -> Value {
        let joined: Value = eventually("the worker's admission", || {
            let printed = fs::read_to_string(self.folder.path().join("stdout")).unwrap();
            serde_json::from_str(printed.split_once('\n')?.0).ok()
        });
        assert!(joined["contest"].is_string(), "{joined}");
        joined
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.process.0), signal)
            .unwrap();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("a worker said: {}", self.log());
        } else {
            assert!(!self.log().contains("panicked"), "{}", self.log());
        }
    }
}

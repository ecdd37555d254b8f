//! `judge serve` on a free loopback port, and a client of it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::harness::Bench;

/// Killed with SIGKILL when dropped.
pub struct Process(pub Child);

pub struct Server {
    process: Process,
    address: String,
}

impl Server {
    pub fn start(bench: &Bench, contest: &str, flags: &[&str]) -> Self {
        let mut command = bench.judge();
        command.args(["serve", contest, "--json", "--listen", "127.0.0.1:0"]).args(flags);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut startup = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut startup).unwrap();
        Self { process: Process(process), address: between(&startup, "http://", "/").into() }
    }

    pub fn connect(&self) -> Connection {
        Connection {
            stream: BufReader::new(TcpStream::connect(&self.address).unwrap()),
            body: Vec::new(),
        }
    }

    /// The cookie's header. Every password is the same.
    pub fn session_cookie(&self, username: &str) -> String {
        let form = format!("username={username}&password=busy-password");
        let head = self.connect().request("POST /login", "", &form);
        format!("cookie: {}\r\n", between(&head, "set-cookie: ", ";"))
    }

    /// The cookie's header, and the forms' token.
    pub fn log_in(&self, username: &str) -> (String, String) {
        let (cookie, mut connection) = (self.session_cookie(username), self.connect());
        connection.request("GET /", &cookie, "");
        (
            cookie,
            between(str::from_utf8(&connection.body).unwrap(), "name=\"csrf\" value=\"", "\"")
                .into(),
        )
    }

    /// With that of the children that it has waited for.
    pub fn cpu_seconds(&self) -> f64 {
        cpu_seconds(self.process.0.id()).iter().sum()
    }

    pub fn own_cpu_seconds(&self) -> f64 {
        cpu_seconds(self.process.0.id())[0]
    }

    pub fn peak_mebibytes(&self) -> f64 {
        self.mebibytes("VmHWM:")
    }

    pub fn resident_mebibytes(&self) -> f64 {
        self.mebibytes("VmRSS:")
    }

    fn mebibytes(&self, field: &str) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        between(&status, field, "kB").trim().parse::<f64>().unwrap() / 1024.0
    }
}

/// A process's own, and that of the children that it has waited for.
pub fn cpu_seconds(process: u32) -> [f64; 2] {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let ticks = between(&stat, ") ", "\n").split(' ').skip(11).take(4);
    let ticks = Vec::from_iter(ticks.map(|ticks| ticks.parse::<f64>().unwrap()));
    [ticks[0] + ticks[1], ticks[2] + ticks[3]]
        .map(|sum| sum / rustix::param::clock_ticks_per_second() as f64)
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A minimal HTTP client, since it shares the machine with the server.
pub struct Connection {
    stream: BufReader<TcpStream>,
    pub body: Vec<u8>,
}

impl Connection {
    /// Returns the response's head, and keeps its body.
    pub fn request(&mut self, request: &str, headers: &str, form: &str) -> String {
        let about = format!(
            "content-type: application/x-www-form-urlencoded\r\ncontent-length: {}",
            form.len()
        );
        let request =
            format!("{request} HTTP/1.1\r\nhost: bench\r\n{headers}{about}\r\n\r\n{form}");
        self.stream.get_mut().write_all(request.as_bytes()).unwrap();
        let mut head = String::new();
        while self.stream.read_line(&mut head).unwrap() > 2 {}
        self.body.resize(between(&head, "content-length: ", "\r").parse().unwrap(), 0);
        self.stream.read_exact(&mut self.body).unwrap();
        head
    }
}

pub fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before)
        .and_then(|(_, rest)| rest.split(after).next())
        .unwrap_or_else(|| panic!("no {before} in {text}"))
}

//! Runs the steps of a script in a copy of a release's files, and gives each result as JSON.
//! `testdata/releases/README.md` lists the steps.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, read_to_string};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{self, Background, files_in, finish, read};
use crate::database;
use crate::release::Release;
use crate::server::{Client, Response, Server, agent, between, eventually, field_value};

/// Longer files are recorded as a hash.
const MAX_LITERAL_BYTES: usize = 200;

/// Session cookies, by `CONTEST/USERNAME`.
pub type Cookies = BTreeMap<String, String>;

pub struct Runner {
    server: Option<Server>,
    background: Vec<Background>,
    nats_url: String,
    cookies: Cookies,
    folder: TempDir,
}

/// Whether a step only reads stored times. Any other may show the time at which it ran.
pub fn has_fixed_times(step: &str) -> bool {
    !step.starts_with("retry") && step.split(' ').nth(1) == Some("GET")
}

impl Runner {
    pub fn new(release: &Release) -> Self {
        let files = files_in(&release.path("files"));
        let folder =
            common::folder(&Vec::from_iter(files.iter().map(|(name, bytes)| (&**name, bytes))));
        Self {
            server: None,
            background: Vec::new(),
            nats_url: String::new(),
            cookies: Cookies::new(),
            folder,
        }
    }

    /// With the databases and the sessions that the release left at the end of `hold-contests`.
    pub fn with_stored_contests(release: &Release) -> Self {
        let mut runner = Self::new(release);
        runner.cookies =
            serde_json::from_str(&read(release.path("recorded/cookies.json"))).unwrap();
        for stored in fs::read_dir(release.path("recorded/contests")).unwrap().map(Result::unwrap) {
            let contest = runner.folder.path().join(stored.file_name());
            fs::write(contest.join("contest.toml"), read(stored.path().join("contest.toml")))
                .unwrap();
            database::restore(&contest, &read(stored.path().join("contest.sql")));
        }
        runner
    }

    /// Stops every process, and hands over what is left.
    pub fn stop(self) -> (TempDir, Cookies) {
        (self.folder, self.cookies)
    }

    pub fn run(&mut self, step: &str) -> Value {
        let url = self.server.as_ref().map_or("", |server| &server.url);
        let words =
            shlex::split(&step.replace("{url}", url).replace("{nats}", &self.nats_url)).unwrap();
        match &Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["judge", arguments @ ..] => self.command(&[], arguments),
            ["env", rest @ ..] => {
                let judge = rest.iter().position(|word| *word == "judge").unwrap();
                self.command(&rest[..judge], &rest[judge + 1..])
            }
            ["start", "judge", "serve", arguments @ ..] => self.start_server(arguments),
            ["start", "judge", arguments @ ..] => self.start_judge(arguments),
            ["start", "nats-server"] => self.start_nats(),
            ["list", folder] => files_in(&self.path(folder))
                .iter()
                .map(|(name, bytes)| (name, content(bytes)))
                .collect(),
            ["copy", from, to] => {
                fs::copy(self.path(from), self.path(to)).map(|_| Value::Null).unwrap()
            }
            ["backdate", config, elapsed] => {
                let start = Timestamp::now() - elapsed.parse::<SignedDuration>().unwrap();
                self.prepend(config, &format!("start = {start:.0}"))
            }
            ["freeze-now", config] => {
                let keys: toml::Table = read(self.path(config)).parse().unwrap();
                let start: Timestamp = keys["start"].to_string().parse().unwrap();
                let duration: SignedDuration = keys["duration"].as_str().unwrap().parse().unwrap();
                let left = (start + duration).duration_since(Timestamp::now());
                self.prepend(config, &format!("freeze = \"{}ms\"", left.as_millis()))
            }
            ["retry", user, method, path, rest @ ..] => eventually(step, || {
                Some(self.request(user, method, path, rest))
                    .filter(|result| result["http"].as_u64() < Some(400))
            }),
            [user, method, path, rest @ ..] => self.request(user, method, path, rest),
            _ => panic!("unknown step: {step}"),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn prepend(&self, file: &str, line: &str) -> Value {
        fs::write(self.path(file), format!("{line}\n{}", read(self.path(file)))).unwrap();
        Value::Null
    }

    fn judge(&self, arguments: &[&str]) -> Command {
        let mut command = common::judge();
        command.current_dir(&self.folder).args(arguments).stdin(Stdio::null());
        command
    }

    fn command(&self, variables: &[&str], arguments: &[&str]) -> Value {
        let variables = variables.iter().map(|variable| variable.split_once('=').unwrap());
        let finished = finish(self.judge(arguments).envs(variables));
        let mut result = json!({"exit": finished.code});
        if arguments.contains(&"--json") {
            result["json"] = json_lines(&finished.stdout).collect();
        } else if arguments.ends_with(&["--csv", "-"]) {
            result["csv"] = csv_rows(&finished.stdout);
        }
        result
    }

    fn start_server(&mut self, arguments: &[&str]) -> Value {
        self.server = None;
        let mut command = self.judge(&["serve", "--json", "--listen", "127.0.0.1:0"]);
        self.server.insert(Server::start(command.args(arguments))).startup.clone()
    }

    /// Returns the first line that it prints.
    fn start_judge(&mut self, arguments: &[&str]) -> Value {
        let output = self.path("background.out");
        let mut command = self.judge(arguments);
        command.stdout(fs::File::create(&output).unwrap()).stderr(Stdio::null());
        self.background.push(Background(command.spawn().unwrap()));
        eventually("a first line", || serde_json::from_str(read(&output).split_once('\n')?.0).ok())
    }

    fn start_nats(&mut self) -> Value {
        let log = self.path("nats.log");
        let mut command = Command::new("nats-server");
        command.args(["-js", "-a", "127.0.0.1", "-p", "-1", "-sd"]).arg(self.path("nats"));
        self.background
            .push(Background(command.stderr(fs::File::create(&log).unwrap()).spawn().unwrap()));
        let log = eventually("nats-server", || {
            Some(read(&log)).filter(|log| log.contains("Server is ready"))
        });
        self.nats_url = format!("nats://{}", between(&log, "client connections on ", "\n"));
        Value::Null
    }

    /// A browser with this user's session. It logs in only if there is none yet.
    fn browser(&mut self, user: &str) -> Client {
        let server = self.server.as_ref().expect("no server was started");
        if user == "public" {
            return server.visitor();
        }
        let key = format!("{}/{user}", server.startup["contest"].as_str().unwrap());
        let cookie = self.cookies.entry(key).or_insert_with(|| server.client(user).cookie).clone();
        let browser = Client { cookie, ..server.visitor() };
        Client { csrf: field_value(&browser.page("/"), "csrf").into(), ..browser }
    }

    fn request(&mut self, user: &str, method: &str, path: &str, rest: &[&str]) -> Value {
        let (body, phrases) =
            rest.split_at(rest.iter().position(|word| *word == "shows").unwrap_or(rest.len()));
        let response = if path.starts_with("/api") {
            self.call_api(user, method, path, body.first().unwrap_or(&""))
        } else if method == "POST" {
            self.post_form(user, path, body)
        } else {
            let response = self.browser(user).reading(path).call().unwrap();
            // An event stream never ends, so its body is not read.
            if response
                .headers()
                .get("content-type")
                .is_some_and(|kind| kind == "text/event-stream")
            {
                return json!({"http": response.status().as_u16(), "type": "text/event-stream"});
            }
            Response::new(Ok(response))
        };
        let mut result = describe(&response);
        for phrase in phrases.iter().skip(1) {
            result["shows"][phrase] = response.text.contains(phrase).into();
        }
        result
    }

    fn call_api(&self, user: &str, method: &str, path: &str, body: &str) -> Response {
        let url = format!("{}{path}", self.server.as_ref().expect("no server was started").url);
        let mut request = ureq::http::Request::builder().method(method).uri(url);
        if user != "public" {
            let credentials = BASE64_STANDARD.encode(format!("{user}:{user}-password"));
            request = request.header("authorization", format!("Basic {credentials}"));
        }
        Response::new(match body {
            "" => agent().run(request.body(()).unwrap()),
            body => agent().run(request.body(body).unwrap()),
        })
    }

    /// `NAME=TEXT` is a field, `NAME=<FILE` a field with a file's text, and `@FILE` an upload.
    fn post_form(&mut self, user: &str, path: &str, words: &[&str]) -> Response {
        let (mut fields, mut uploads) = (Vec::new(), Vec::new());
        for word in words {
            match (word.split_once("=<"), word.split_once('=')) {
                (Some((name, file)), _) => fields.push((name, read(self.path(file)))),
                (_, Some((name, text))) => fields.push((name, text.into())),
                _ => uploads
                    .push((word.rsplit(['@', '/']).next().unwrap(), read(self.path(&word[1..])))),
            }
        }
        let fields = Vec::from_iter(fields.iter().map(|(name, text)| (*name, text.as_str())));
        let uploads = Vec::from_iter(uploads.iter().map(|(name, text)| (*name, text.as_bytes())));
        let browser = self.browser(user);
        if uploads.is_empty() {
            browser.post(path, &fields)
        } else {
            browser.upload(path, &fields, &uploads)
        }
    }
}

/// A response's status, redirect and type, and its body unless that is a page or an asset.
fn describe(response: &Response) -> Value {
    let kind = response.header("content-type").split(';').next().unwrap();
    let mut result = json!({"http": response.status});
    for (key, value) in [("type", kind), ("location", response.header("location"))] {
        if !value.is_empty() {
            result[key] = value.into();
        }
    }
    result["body"] = match kind {
        "application/json" => serde_json::from_str(&response.text).unwrap(),
        // The last event about each object.
        "application/x-ndjson" => json_lines(&response.text)
            .map(|event| (format!("{}/{}", event["type"], event["id"]).replace('"', ""), event))
            .collect(),
        "text/csv" => csv_rows(&response.text),
        "text/plain" | "application/octet-stream" => content(&response.bytes),
        "application/zip" => {
            let mut zip = zip::ZipArchive::new(Cursor::new(&response.bytes)).unwrap();
            let indexes = 0..zip.len();
            let entry = |index| {
                let file = zip.by_index(index).unwrap();
                let name = file.enclosed_name().unwrap().display().to_string();
                (name, content(read_to_string(file).unwrap().as_bytes()))
            };
            indexes.map(entry).collect()
        }
        _ => return result,
    };
    result
}

fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| line.into()))
}

/// An object for each row, so that a later release may add columns.
fn csv_rows(text: &str) -> Value {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize::<BTreeMap<String, String>>().map(|row| json!(row.unwrap())).collect()
}

fn content(bytes: &[u8]) -> Value {
    match str::from_utf8(bytes) {
        Ok(text) if text.len() <= MAX_LITERAL_BYTES => text.into(),
        _ => format!("blake3:{}", &blake3::hash(bytes).to_hex()[..16]).into(),
    }
}

//! A contest's folder, a server for it on a free loopback port, and clients of that.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::common;

pub const RIGHT: &str = r#"#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b); }"#;
/// Passes the sample and the small tests. It also tries to leak a hidden input through stderr.
pub const WRONG: &str = r#"#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); fprintf(stderr, "saw %d", a); printf("%d\n", (a + b) % 1000); }"#;
pub const BROKEN: &str = "int main(void) { return undeclared; }";
/// Part of a hidden input and of its answer.
pub const HIDDEN: &str = "73519";

const PROBLEM: &str = r#"name = "Secret Sum"
[[group]]
name = "sample"
files = ["samples/*.in"]
[[group]]
name = "small"
points = 30
files = ["small/*.in"]
[[group]]
name = "large"
points = 70
files = ["large/*.in"]
"#;
const ACCOUNTS: &str = "username,password,name,role
ada,ada-password,Ada <b>,team
bob,bob-password,Bob,
jo,jo-password,Jo,judge
root,root-password,Root,admin
";

/// A contest with the problem `sum`. `keys` are added to its `contest.toml`, and override the defaults.
pub fn contest(keys: &str) -> TempDir {
    let usual = "id = 'test'\nduration = '2h'\nproblems = ['sum']\nlanguages = ['c']\n\
                 accounts = 'accounts.csv'\nsubmissions_per_minute = 1000";
    let mut table: toml::Table = usual.parse().unwrap();
    table.extend(keys.parse::<toml::Table>().unwrap());
    common::folder(&[
        ("contest.toml", &*table.to_string()),
        ("accounts.csv", ACCOUNTS),
        ("sum/problem.toml", PROBLEM),
        ("sum/statement.md", "# Secret Sum\n\nPrint $a + b$. ![A plus](plus.svg)\n"),
        ("sum/plus.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
        ("sum/samples/1.in", "1 2\n"),
        ("sum/samples/1.ans", "3\n"),
        ("sum/small/1.in", "20 22\n"),
        ("sum/small/1.ans", "42\n"),
        ("sum/large/1.in", "735190 1\n"),
        ("sum/large/1.ans", "735191\n"),
    ])
}

/// A site with the accounts of [`contest`], and a contest for each id and keys. Each has a problem
/// `sum` of its own, named `Sum of ID`. With `problems = ['../sum']`, contests share one instead.
pub fn site(contests: &[(&str, &str)]) -> TempDir {
    let ids = Vec::from_iter(contests.iter().map(|(id, _)| id));
    let folder = contest("");
    std::fs::remove_file(folder.path().join("contest.toml")).unwrap();
    let keys = format!("name = 'Test site'\naccounts = 'accounts.csv'\ncontests = {ids:?}");
    write(&folder, "site.toml", keys);
    for (number, (id, keys)) in contests.iter().enumerate() {
        let usual =
            "duration = '2h'\nproblems = ['sum']\nlanguages = ['c']\nsubmissions_per_minute = 1000";
        let mut table: toml::Table = usual.parse().unwrap();
        table.extend(keys.parse::<toml::Table>().unwrap());
        write(&folder, &format!("{id}/contest.toml"), table.to_string());
        for file in [
            "plus.svg",
            "statement.md",
            "samples/1.in",
            "samples/1.ans",
            "large/1.in",
            "large/1.ans",
        ] {
            let content = std::fs::read(folder.path().join("sum").join(file)).unwrap();
            write(&folder, &format!("{id}/sum/{file}"), content);
        }
        let problem = PROBLEM.replace("Secret Sum", &format!("Sum of {id}"));
        write(&folder, &format!("{id}/sum/problem.toml"), problem);
        write(&folder, &format!("{id}/sum/small/1.in"), format!("{number} 0\n"));
        write(&folder, &format!("{id}/sum/small/1.ans"), format!("{number}\n"));
    }
    folder
}

/// The key that makes a contest start so many minutes ago.
pub fn started(minutes: i64) -> String {
    format!("start = {}\n", jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes))
}

pub fn write(folder: &TempDir, name: &str, content: impl AsRef<[u8]>) {
    common::write_file(folder.path().join(name), content);
}

pub fn data(folder: &TempDir) -> PathBuf {
    folder.path().join("judge-data")
}

/// The first column of each row of a query on the contest's database, as text.
pub fn query(folder: &TempDir, sql: &str) -> Vec<String> {
    let database = rusqlite::Connection::open(data(folder).join("contest.db")).unwrap();
    let mut statement = database.prepare(sql).unwrap();
    let rows = statement.query_map([], |row| row.get(0)).unwrap();
    rows.map(Result::unwrap).collect()
}

pub fn serve(folder: &Path) -> Command {
    let mut command = common::judge();
    command.arg("serve").arg(folder).args(["--json", "--listen", "127.0.0.1:0"]);
    command
}

#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

#[track_caller]
pub fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let rest = text.split_once(before).unwrap_or_else(|| panic!("no {before} in {text}")).1;
    rest.split(after).next().unwrap()
}

/// The value of the page's first field or button of this name.
#[track_caller]
pub fn field_value<'a>(page: &'a str, name: &str) -> &'a str {
    between(page, &format!("name=\"{name}\" value=\""), "\"")
}

/// Killed with SIGKILL when dropped.
pub struct Server {
    pub process: Child,
    /// The JSON that it prints once it is ready.
    pub startup: Value,
    /// Without the trailing slash.
    pub url: String,
    log: tempfile::NamedTempFile,
}

impl Server {
    pub fn running(folder: &TempDir) -> Self {
        Self::start(serve(folder.path()).arg("--start-now"))
    }

    pub fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut process =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let startup: Value = serde_json::from_str(&line).unwrap_or_default();
        let url = startup["url"].as_str().unwrap_or_default().trim_end_matches('/').into();
        let server = Self { process, startup, url, log };
        assert!(!server.url.is_empty(), "{line}{}", server.log());
        server
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// A line may be printed a moment after what it tells of is stored.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        eventually(&format!("the line {text:?}"), || self.log().contains(text).then_some(()));
    }

    pub fn visitor(&self) -> Client {
        Client { url: self.url.clone(), cookie: String::new(), csrf: String::new() }
    }

    /// Logs in as one of `ACCOUNTS`.
    pub fn client(&self, username: &str) -> Client {
        self.log_in(username, &format!("{username}-password")).unwrap()
    }

    pub fn log_in(&self, username: &str, password: &str) -> Option<Client> {
        let response =
            self.visitor().post("/login", &[("username", username), ("password", password)]);
        (response.status == 303).then(|| self.client_after_login(&response))
    }

    pub fn client_after_login(&self, response: &Response) -> Client {
        let cookie = response.header("set-cookie").split(';').next().unwrap().into();
        let client = Client { cookie, ..self.visitor() };
        let home = client.get("/");
        // Staff are led to their queues.
        let page =
            if home.status == 303 { client.page(home.header("location")) } else { home.text };
        Client { csrf: field_value(&page, "csrf").into(), ..client }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        assert!(std::thread::panicking() || !self.log().contains("panicked"), "{}", self.log());
    }
}

pub fn agent() -> ureq::Agent {
    let config =
        ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    config.timeout_global(Some(Duration::from_secs(180))).build().into()
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub cookie: String,
    pub csrf: String,
}

pub struct Response {
    pub status: u16,
    pub bytes: Vec<u8>,
    pub text: String,
    headers: ureq::http::HeaderMap,
}

impl Response {
    pub fn new(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Self {
        let (parts, mut body) = response.unwrap().into_parts();
        let bytes = body.read_to_vec().unwrap();
        let text = String::from_utf8_lossy(&bytes).into();
        Self { status: parts.status.as_u16(), bytes, text, headers: parts.headers }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.text.contains(words),
            "{}: {}",
            self.status,
            self.text
        );
    }
}

impl std::fmt::Display for Response {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {}", self.status, self.text)
    }
}

impl Client {
    /// The same login in one of a site's contests. Its paths, and those that it returns, are within that.
    pub fn at(&self, contest: &str) -> Self {
        Self { url: format!("{}/c/{contest}", self.url), ..self.clone() }
    }

    pub fn reading(&self, path: &str) -> ureq::RequestBuilder<ureq::typestate::WithoutBody> {
        agent().get(format!("{}{path}", self.url)).header("cookie", &self.cookie)
    }

    pub fn posting(&self, path: &str) -> ureq::RequestBuilder<ureq::typestate::WithBody> {
        agent().post(format!("{}{path}", self.url)).header("cookie", &self.cookie)
    }

    pub fn get(&self, path: &str) -> Response {
        Response::new(self.reading(path).call())
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let response = self.get(path);
        assert_eq!(response.status, 200, "{path}: {}", response.text);
        response.text
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        Response::new(self.posting(path).send_form([fields, &[("csrf", &self.csrf)]].concat()))
    }

    /// Posts a form that must be accepted, and returns the path that it redirects to.
    #[track_caller]
    pub fn act(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let response = self.post(path, fields);
        assert_eq!(response.status, 303, "{path}: {}", response.text);
        let (location, base) =
            (response.header("location"), self.url.find("/c/").map_or("", |at| &self.url[at..]));
        location.strip_prefix(base).unwrap_or(location).into()
    }

    pub fn upload(&self, path: &str, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Response {
        let part = |rest: String, content: &[u8]| {
            let head = format!("--cut\r\nContent-Disposition: form-data; name={rest}\r\n\r\n");
            [head.as_bytes(), content, b"\r\n"].concat()
        };
        let fields = [fields, &[("csrf", &self.csrf)]].concat();
        let fields =
            fields.iter().map(|(name, value)| part(format!("\"{name}\""), value.as_bytes()));
        let files = files
            .iter()
            .map(|(name, content)| part(format!("\"file\"; filename=\"{name}\""), content));
        let body: Vec<u8> = fields.chain(files).flatten().chain(*b"--cut--\r\n").collect();
        Response::new(
            self.posting(path).content_type("multipart/form-data; boundary=cut").send(body),
        )
    }

    pub fn try_to_submit(&self, source: &str) -> Response {
        self.post("/submit", &[("problem", "sum"), ("language", "c"), ("source", source)])
    }

    /// Returns the submission's path.
    #[track_caller]
    pub fn submit(&self, source: &str) -> String {
        self.act("/submit", &[("problem", "sum"), ("language", "c"), ("source", source)])
    }

    /// Waits for the verdict on a submission's page.
    #[track_caller]
    pub fn verdict(&self, path: &str) -> String {
        eventually("a verdict", || {
            let page = self.page(path);
            let badge = between(between(&page, "id=\"verdict\"", "</p>"), "<span", "</span>");
            let words = badge.split_once('>').unwrap().1;
            (!words.contains("Pending")).then(|| words.into())
        })
    }

    /// Begins a rejudge, and waits until it can be applied. Returns its path.
    pub fn rejudge(&self, key: &str, value: &str) -> String {
        let path = self.act("/jury/rejudges", &[(key, value)]);
        eventually("the rejudge", || (!self.page(&path).contains("disabled")).then_some(()));
        path
    }

    /// The rows of a board's CSV, without the heading.
    pub fn board(&self, path: &str) -> Vec<String> {
        self.page(path).lines().skip(1).map(String::from).collect()
    }

    /// The data of each server-sent event, as it arrives. It changes when the page needs a refresh.
    pub fn event_data(&self, path: &str) -> impl Iterator<Item = String> + use<> {
        let lines =
            BufReader::new(self.reading(path).call().unwrap().into_body().into_reader()).lines();
        // The first event only gives the server's time.
        lines.filter_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned())).skip(1)
    }
}

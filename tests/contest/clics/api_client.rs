//! A client of the API.

use std::io::{BufRead, BufReader, Cursor, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use ureq::http::Request;

use crate::common::zip;
use crate::server::{Response, Server, agent, eventually};

pub const COLLECTIONS: [&str; 12] = [
    "judgement-types",
    "languages",
    "problems",
    "groups",
    "organizations",
    "teams",
    "accounts",
    "submissions",
    "judgements",
    "runs",
    "clarifications",
    "awards",
];

/// The default accounts, and a hidden team. Some have an organisation and groups.
pub const AFFILIATED: &str = "username,password,name,role,organization,groups,hidden
ada,ada-password,Ada <b>,team,kth,north;Year 1,
bob,bob-password,Bob,,École 42,Year 1,
cy,cy-password,Cy,,Elsewhere,north;Alone,yes
jo,jo-password,Jo,judge,,,
root,root-password,Root,admin,,,
";
pub const AFFILIATIONS: &str = "organizations.kth = { name = 'KTH', country = 'swe' }
groups.north = { name = 'North', type = 'site' }
";

#[derive(Clone)]
pub struct ApiClient {
    /// The contest's URL, without a trailing slash.
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
}

pub fn unzipped(zip: &[u8], name: &str) -> String {
    let (mut zip, mut text) = (zip::ZipArchive::new(Cursor::new(zip)).unwrap(), String::new());
    zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

pub fn request(zip: &[u8]) -> Value {
    json!({"problem_id": "sum", "language_id": "c", "files": [{"data": BASE64_STANDARD.encode(zip)}]})
}

/// Adds properties to a JSON object.
pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

impl Response {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), "application/json");
        serde_json::from_str(&self.text).unwrap()
    }
}

impl Server {
    pub fn public_api(&self) -> ApiClient {
        ApiClient { url: format!("{}/api/contests/test", self.url), headers: Vec::new() }
    }

    /// Authenticates as an account whose password is `USERNAME-password`.
    pub fn api(&self, username: &str) -> ApiClient {
        self.public_api().with_credentials(&format!("{username}:{username}-password"))
    }
}

impl ApiClient {
    pub fn with_credentials(self, credentials: &str) -> Self {
        self.with("authorization", &format!("Basic {}", BASE64_STANDARD.encode(credentials)))
    }

    pub fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.into()));
        self
    }

    fn run(&self, method: &str, path: &str, body: &[u8]) -> ureq::http::Response<ureq::Body> {
        let request = Request::builder().method(method).uri(format!("{}/{path}", self.url));
        let request = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, value));
        match body {
            [] => agent().run(request.body(()).unwrap()).unwrap(),
            body => agent().run(request.body(body).unwrap()).unwrap(),
        }
    }

    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Response {
        Response::new(Ok(self.run(method, path, body.as_ref())))
    }

    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, object: &Value) -> Response {
        self.send("POST", path, object.to_string())
    }

    pub fn patch(&self, properties: Value) -> Response {
        self.send("PATCH", "", with(json!({"id": "test"}), properties).to_string())
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        let response = self.get(path);
        assert_eq!(response.status, 200, "{path}: {}", response.text);
        response.json()
    }

    /// One property of each object in a list, with spaces between.
    #[track_caller]
    pub fn values(&self, path: &str, property: &str) -> String {
        let list = self.json(path);
        let values = list.as_array().unwrap().iter().map(|object| object[property].to_string());
        Vec::from_iter(values).join(" ").replace('"', "")
    }

    /// Returns the submission's id.
    #[track_caller]
    pub fn submit(&self, source: &str) -> String {
        let response = self.post("submissions", &request(&zip(&[("a.c", source)])));
        assert_eq!(response.status, 201, "{}", response.text);
        response.json()["id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn verdict(&self, submission: &str) -> String {
        let path = format!("judgements?submission_id={submission}");
        eventually("a judgement", || {
            Some(self.values(&path, "judgement_type_id")).filter(|verdict| !verdict.is_empty())
        })
    }

    /// Submits, and waits for the verdict.
    #[track_caller]
    pub fn submit_and_wait(&self, source: &str) -> String {
        self.verdict(&self.submit(source))
    }

    /// The feed so far.
    pub fn feed(&self) -> String {
        self.get("event-feed?stream=false").text
    }

    /// The events as they come.
    #[track_caller]
    pub fn follow(&self, query: &str) -> impl Iterator<Item = Value> + use<> {
        let response = self.run("GET", &format!("event-feed{query}"), &[]);
        assert_eq!(response.headers()["content-type"], "application/x-ndjson");
        let lines = BufReader::new(response.into_body().into_reader()).lines().map(Result::unwrap);
        lines.filter(|line| !line.is_empty()).map(|line| serde_json::from_str(&line).unwrap())
    }
}

//! Just enough WebDriver to use Chromium as a person would.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::server::{Reply, agent, between, eventually};

pub const ENTER: &str = "\u{e007}";
pub const RIGHT_ARROW: &str = "\u{e014}";

pub struct Browser {
    driver: Child,
    session: String,
    site: String,
}

impl Browser {
    pub fn open(site: &str) -> Self {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let started = lines.find(|line| line.contains("successfully")).unwrap();
        let session = format!("http://127.0.0.1:{}/session", between(&started, "on port ", "."));
        let mut browser = Self { driver, session, site: site.into() };
        let mut flags = vec![
            "--headless",
            "--window-size=1280,900",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let wishes = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let session = browser.call("", json!({"capabilities": {"alwaysMatch": wishes}})).unwrap();
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn call(&self, path: &str, body: Value) -> Result<Value, String> {
        let reply = Reply::of(agent().post(format!("{}{path}", self.session)).send_json(body));
        let value = serde_json::from_str::<Value>(&reply.text).unwrap()["value"].take();
        if reply.status == 200 { Ok(value) } else { Err(reply.text) }
    }

    pub fn go(&self, path: &str) {
        self.call("/url", json!({"url": format!("{}{path}", self.site)})).unwrap();
    }

    /// Tries until the element is there, since a live page may replace it at any moment.
    #[track_caller]
    fn on(&self, xpath: &str, action: &str, body: Value) {
        eventually(xpath, || {
            let found = self.call("/element", json!({"using": "xpath", "value": xpath})).ok()?;
            let id = found.as_object()?.values().next()?.as_str()?;
            self.call(&format!("/element/{id}/{action}"), body.clone()).ok()
        });
    }

    /// Clicks the link, button or option that has these words.
    #[track_caller]
    pub fn click(&self, words: &str) {
        let kinds = "self::a or self::button or self::option";
        self.on(
            &format!(
                "//main//*[{kinds}][contains(., '{words}')][not(@disabled or ancestor::*[@hidden])]"
            ),
            "click",
            json!({}),
        );
    }

    pub fn confirm(&self) {
        eventually("a question", || self.call("/alert/accept", json!({})).ok());
    }

    /// Types into the first field of this name; for a file, its path.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        self.on(&format!("//main//*[@name='{name}']"), "value", json!({"text": text}));
    }

    pub fn press(&self, key: &str) {
        let strokes = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        self.call(
            "/actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}),
        )
        .unwrap();
    }

    /// The visible text of what the selector finds, with single spaces.
    pub fn text(&self, selector: &str) -> String {
        let script = "return [...document.querySelectorAll(arguments[0])].map(element => element.innerText ?? element.textContent).join(' ')";
        let text = self
            .call("/execute/sync", json!({"script": script, "args": [selector]}))
            .unwrap_or_default();
        text.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Waits, without loading the page again.
    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) {
        eventually(&format!("{words} in {selector}"), || {
            self.text(selector).contains(words).then_some(())
        });
    }

    /// Errors of scripts, and whatever the content security policy stopped.
    pub fn errors(&self) -> Value {
        self.call("/se/log", json!({"type": "browser"})).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = agent().delete(&self.session).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}

//! Headless Chromium, driven through chromedriver. Elements are named by CSS selectors, and are waited for.

use std::time::{Duration, Instant};

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::support::{Process, Test, json};

const PATIENCE: Duration = Duration::from_secs(120);
/// Five hours and three quarters ahead of UTC, all year.
pub const ZONE: &str = "Asia/Kathmandu";
const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1280,800",
];

pub struct Browser {
    client: Client,
    runtime: Runtime,
    /// chromedriver itself, for the logs that WebDriver has no command for.
    driver: crate::server::Client,
    _process: Process,
    _folder: Test,
}

impl Browser {
    pub fn open() -> Browser {
        Browser::with_scripts(true)
    }

    pub fn with_scripts(run_scripts: bool) -> Browser {
        let folder = Test::new().env("TZ", ZONE);
        let process = Process::spawn(folder.command("chromedriver").arg("--port=0")).wait_for("started successfully");
        let port = process.stdout().rsplit(' ').next().unwrap().trim().trim_end_matches('.');
        let url = format!("http://127.0.0.1:{port}");
        let mut flags = FLAGS.map(String::from).to_vec();
        flags.push(format!("--user-data-dir={}", folder.path("profile").display()));
        // Chromium does not start as root with its sandbox.
        flags.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".into()));
        let scripts = if run_scripts { 1 } else { 2 };
        let capabilities = json!({
            "goog:chromeOptions": {"args": flags, "prefs": {"profile.managed_default_content_settings.javascript": scripts}},
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.as_object().unwrap().clone());
        let client = runtime.block_on(builder.connect(&url)).unwrap();
        Browser { client, runtime, driver: crate::server::Client::new(&url), _process: process, _folder: folder }
    }

    pub fn go(&self, url: &str) -> &Self {
        self.runtime.block_on(self.client.goto(url)).unwrap();
        self
    }

    pub fn resize(&self, width: u32, height: u32) -> &Self {
        self.runtime.block_on(self.client.set_window_size(width, height)).unwrap();
        self
    }

    /// The body of a function, which gives what it returns.
    #[track_caller]
    pub fn evaluate(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, Vec::new())).unwrap()
    }

    /// Waits until the expression is true.
    #[track_caller]
    pub fn until(&self, condition: &str) -> &Self {
        let script = format!("return Boolean({condition})");
        let holds = || self.runtime.block_on(self.client.execute(&script, Vec::new())).is_ok_and(|held| held == true);
        self.patiently(condition, || holds().then_some(()));
        self
    }

    /// Waits until one of those elements holds this text.
    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) -> &Self {
        let (selector, text) = (json!(selector), json!(text));
        self.until(&format!(
            "[...document.querySelectorAll({selector})].some((one) => one.textContent.includes({text}))"
        ))
    }

    /// Of those that are visible.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let script = format!("return {all}.filter((one) => one.checkVisibility()).map((one) => one.textContent)");
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    #[track_caller]
    pub fn click(&self, selector: &str) -> &Self {
        self.runtime.block_on(self.find(selector).click()).unwrap();
        self
    }

    /// In place of what the field holds.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) -> &Self {
        let field = self.find(selector);
        self.runtime.block_on(async { field.clear().await.and(field.send_keys(text).await) }).unwrap();
        self
    }

    #[track_caller]
    pub fn choose(&self, selector: &str, value: &str) -> &Self {
        self.click(&format!("{selector} option[value={}]", json!(value)))
    }

    /// To whatever has the focus.
    pub fn press(&self, keys: &str) -> &Self {
        let stroke = |all: KeyActions, value| all.then(KeyAction::Down { value }).then(KeyAction::Up { value });
        let actions = keys.chars().fold(KeyActions::new("keyboard".into()), stroke);
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
        self
    }

    /// Fails if the console holds anything but these statuses, or if a page asked for anything outside `origin`.
    #[track_caller]
    pub fn had_no_trouble(&self, origin: &str, statuses: &[u16]) {
        let is_expected = |line: &String| statuses.iter().any(|status| line.contains(&format!("status of {status}")));
        let mut complaints = self.log("browser");
        complaints.retain(|line| !is_expected(line));
        assert_eq!(complaints, [""; 0]);
        let events = self.log("performance").into_iter().map(|line| serde_json::from_str::<Value>(&line).unwrap());
        let requests: Vec<String> = events
            .filter(|event| event["message"]["method"] == "Network.requestWillBeSent")
            .filter(|event| event["message"]["params"]["documentURL"].as_str().unwrap().starts_with(origin))
            .map(|event| event["message"]["params"]["request"]["url"].as_str().unwrap().to_owned())
            .collect();
        assert!(!requests.is_empty());
        assert!(requests.iter().all(|url| url.starts_with(origin) || url.starts_with("data:")), "{requests:#?}");
    }

    fn log(&self, kind: &str) -> Vec<String> {
        let session = self.runtime.block_on(self.client.session_id()).unwrap().unwrap();
        let reply = self.driver.post(&format!("/session/{session}/se/log"), json!({"type": kind}));
        let entries: Value = serde_json::from_str(&reply.is(200).text).unwrap();
        entries["value"].as_array().unwrap().iter().map(|entry| entry["message"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    fn find(&self, selector: &str) -> Element {
        self.patiently(selector, || self.runtime.block_on(self.client.find(Locator::Css(selector))).ok())
    }

    #[track_caller]
    fn patiently<T>(&self, what: &str, attempt: impl Fn() -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(found) = attempt() {
                return found;
            }
            assert!(Instant::now() < deadline, "never: {what}\n{:#}", self.evaluate("return document.body.innerText"));
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Browser {
    /// Killing chromedriver alone would leave Chromium running.
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}

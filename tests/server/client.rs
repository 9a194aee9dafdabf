//! A running `stepwell serve`, and callers of it.
//!
//! ```ignore
//! let server = Server::start(&test, &[]);
//! server.administrator.get("/api/runs").is(200).json()["runs"];
//! server.caller("ann", "operator", &["etl"]).post("/api/runs", json!({"package": "f/p/p.yaml"})).is(201);
//! ```

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::support::{Process, Test};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    pub process: Process,
    /// Such as `http://127.0.0.1:40123`.
    pub url: String,
    pub token: String,
    /// Holds `token`.
    pub administrator: Client,
}

impl Server {
    /// On a free port, unless `args` say where.
    #[track_caller]
    pub fn start(test: &Test, args: &[&str]) -> Server {
        let listen: &[&str] = if args.contains(&"--listen") { &[] } else { &["--listen", "0"] };
        let process = test.spawn(&[&["serve"], listen, args].concat()).wait_for("Listening on");
        let url = process.stdout().rsplit(' ').next().unwrap().trim().replace("0.0.0.0", "127.0.0.1");
        let name = format!("admin-{}", process.pid());
        let token =
            test.stepwell(&["token", "create", &name, "--role", "administrator"]).exits(0).stdout.trim().to_owned();
        Server { administrator: Client::new(&url).bearing(&token), process, url, token }
    }

    /// Opening it in a browser signs the administrator in.
    pub fn sign_in_link(&self) -> String {
        format!("{}/?token={}", self.url, self.token)
    }

    pub fn stranger(&self) -> Client {
        Client::new(&self.url)
    }

    /// Makes a token, and gives its secret.
    #[track_caller]
    pub fn new_token(&self, name: &str, role: &str, proxies: &[&str]) -> String {
        let created = self.administrator.post("/api/tokens", json!({"name": name, "role": role, "proxies": proxies}));
        created.is(201).json()["token"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn caller(&self, name: &str, role: &str, proxies: &[&str]) -> Client {
        self.stranger().bearing(&self.new_token(name, role, proxies))
    }
}

/// Follows no redirect, and keeps no cookie.
#[derive(Clone)]
pub struct Client {
    url: String,
    agent: ureq::Agent,
    headers: Vec<(String, String)>,
}

impl Client {
    pub fn new(url: &str) -> Client {
        Client { url: url.into(), agent: agent(RootCerts::new_with_certs(&[])), headers: Vec::new() }
    }

    pub fn trusting(&self, certificate: &str) -> Client {
        let roots = RootCerts::new_with_certs(&[Certificate::from_pem(certificate.as_bytes()).unwrap()]);
        Client { agent: agent(roots), ..self.clone() }
    }

    pub fn bearing(&self, token: &str) -> Client {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn with(&self, header: &str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.push((header.into(), value.into()));
        client
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.with("content-type", "application/json").send("POST", path, &body.to_string())
    }

    #[track_caller]
    pub fn post_form(&self, path: &str, form: &str) -> Reply {
        self.with("content-type", "application/x-www-form-urlencoded").send("POST", path, form)
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &str) -> Reply {
        let (head, mut body) = self.open(method, path, body).into_parts();
        let text = body.with_config().lossy_utf8(true).read_to_string().unwrap();
        Reply { request: format!("{method} {path}"), status: head.status.as_u16(), headers: head.headers, text }
    }

    /// Server-sent events, as they come.
    #[track_caller]
    pub fn follow(&self, path: &str) -> impl Iterator<Item = Sent> + use<> {
        let response = self.open("GET", path, "");
        assert_eq!(response.headers()["content-type"], "text/event-stream", "{path}: {}", response.status());
        let mut lines = BufReader::new(response.into_body().into_reader()).lines().map(Result::unwrap);
        std::iter::from_fn(move || {
            let mut sent = Sent::default();
            loop {
                match lines.next()?.split_once(": ") {
                    Some(("id", id)) => sent.id = id.into(),
                    Some(("event", name)) => sent.name = name.into(),
                    Some(("data", data)) => sent.data = serde_json::from_str(data).unwrap(),
                    None if !sent.data.is_null() => return Some(sent),
                    _ => {}
                }
            }
        })
    }

    /// Starts or resumes a run, and gives its address.
    #[track_caller]
    pub fn start(&self, path: &str, body: Value) -> String {
        self.post(path, body).is(201).header("location").to_owned()
    }

    /// Waits for the run at that address to say this.
    #[track_caller]
    pub fn hear(&self, run: &str, text: &str) {
        assert!(self.follow(&format!("{run}/events/live")).any(|sent| sent.data["text"] == text), "{run}: no {text}");
    }

    /// Waits for the run or job run at that address to end, and gives it.
    #[track_caller]
    pub fn ended(&self, run: &str) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let view = self.get(run).is(200).json();
            if view["status"] != "running" && view["status"] != "queued" {
                return view;
            }
            assert!(Instant::now() < deadline, "it never ended: {view:#}");
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    #[track_caller]
    fn open(&self, method: &str, path: &str, body: &str) -> Response<ureq::Body> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        match body {
            "" if method != "POST" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        }
        .unwrap()
    }
}

fn agent(roots: RootCerts) -> ureq::Agent {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let tls = TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider).build();
    let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    config.max_idle_connections(0).timeout_global(Some(PATIENCE)).tls_config(tls).build().into()
}

#[derive(Debug, Default)]
pub struct Sent {
    pub id: String,
    /// Empty for a plain message.
    pub name: String,
    pub data: Value,
}

#[derive(Debug)]
pub struct Reply {
    pub request: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn is(&self, status: u16) -> &Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    /// A JSON error with this status, whose cause holds this.
    #[track_caller]
    pub fn fails(&self, status: u16, cause: &str) -> &Self {
        assert!(self.is(status).json()["error"].as_str().unwrap().contains(cause), "no {cause:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn mentions(&self, text: &str) -> &Self {
        assert!(self.text.contains(text), "no {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn never_mentions(&self, text: &str) -> &Self {
        assert!(!self.text.contains(text), "{text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), "application/json", "{self:#?}");
        serde_json::from_str(&self.text).unwrap()
    }

    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

//! Each page and route on a large catalog, and whole runs through the API.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::bench::{Bench, STEPWELL, words};
use crate::jobs::{Server, apply_jobs};

const RUNS: u32 = 100_000;
const JOBS: usize = 10_000;
const EVENTS: u32 = 1_000_000;
const ROUNDS: usize = 9;
const STARTS: usize = 200;

/// `{big}` is the run with the many events.
const PATHS: &[&str] = &[
    "/",
    "/runs",
    "/runs?status=stopped&text=load-7",
    "/runs/{big}",
    "/durations?package=load-7",
    "/jobs",
    "/jobs/j7",
    "/job-runs",
    "/job-runs/1",
    "/projects",
    "/projects/f/p",
    "/packages/f/p/p.yaml",
    "/healthz",
    "/metrics",
    "/api/openapi.json",
    "/api/dashboard",
    "/api/runs",
    "/api/runs?before=500&limit=1000",
    "/api/runs?status=stopped&text=load-7",
    "/api/runs?text=nowhere",
    "/api/durations?package=load-7",
    "/api/runs/{big}",
    "/api/runs/{big}/events?limit=1000",
    "/api/runs/{big}/messages",
    "/api/runs/{big}/messages?before=end",
    "/api/runs/{big}/messages?severity=error",
    "/api/runs/{big}/messages?text=nowhere",
    "/api/jobs",
    "/api/jobs?search=j99&after=j990",
    "/api/jobs/j7",
    "/api/job-runs",
    "/api/job-runs/1",
    "/api/projects",
    "/api/projects/f/p",
    "/api/projects/f/p/package?file=p.yaml",
    "/api/environments",
    "/api/tokens",
];

pub struct Caller {
    pub server: Server,
    agent: ureq::Agent,
    url: String,
    bearer: String,
}

impl Caller {
    /// Deploys a package with one JavaScript step, and starts the first server of the catalog.
    pub fn start(bench: &Bench) -> Caller {
        std::fs::create_dir(bench.path("src")).unwrap();
        bench.write("src/p.yaml", "steps: [{name: A, js: '0'}]");
        bench.seconds(&words(&[STEPWELL, "deploy", "src", "f/p"]));
        let server = Server::start(bench, &["--listen=0", "--allow-all"]);
        let link = server.lines.iter().find(|line| line.contains("?token=")).unwrap();
        let (url, token) = link.rsplit(' ').next().unwrap().split_once("/?token=").unwrap();
        let agent = ureq::Agent::config_builder().proxy(None).build().into();
        Caller { server, agent, url: url.into(), bearer: format!("Bearer {token}") }
    }

    pub fn get(&self, path: &str) -> ureq::Body {
        let request = self.agent.get(format!("{}{path}", self.url)).header("authorization", &self.bearer);
        request.call().unwrap_or_else(|error| panic!("{path}: {error}")).into_body()
    }

    /// The time and the bytes of the whole answer.
    pub fn time(&self, path: &str) -> (Duration, u64) {
        let start = Instant::now();
        let bytes = std::io::copy(&mut self.get(path).into_reader(), &mut std::io::sink()).unwrap();
        (start.elapsed(), bytes)
    }

    /// Runs the deployed package. Gives the times until its number and its last event came, and that number.
    pub fn run(&self) -> (Duration, Duration, u64) {
        let start = Instant::now();
        let request = self.agent.post(format!("{}/api/runs", self.url)).header("authorization", &self.bearer);
        let started: Value =
            request.send_json(json!({"package": "f/p/p.yaml"})).unwrap().body_mut().read_json().unwrap();
        let (answered, run) = (start.elapsed(), started["run"].as_u64().unwrap());
        let stream = self.get(&format!("/api/runs/{run}/events/live")).read_to_string().unwrap();
        assert!(stream.trim_end().ends_with("\"status\":\"success\"}"), "{stream}");
        (answered, start.elapsed(), run)
    }
}

pub fn reads(bench: &Bench) {
    apply_jobs(bench, JOBS, |job| json!({"cron": format!("{} 3 29 2 *", job % 60)}));
    bench.seconds(&words(&[STEPWELL, "job", "start", "j7"]));
    crate::fill::fill_catalog(&bench.path("home"), RUNS);
    let talk = format!("for (let row = 0; row < {EVENTS}; row++) dts.events.fireInformation(0, '', `row ${{row}}`)");
    bench.seconds(&crate::events::talking(bench, "big", json!({"js": talk})));
    let (caller, big) = (Caller::start(bench), (RUNS + 2).to_string());
    println!("{RUNS} runs, {JOBS} jobs, and run {big} with {EVENTS} events\n{:52}{:>9}{:>9}", "", "first", "median");
    for path in PATHS.iter().map(|path| path.replace("{big}", &big)) {
        let (first, bytes) = caller.time(&path);
        let later = median((0..ROUNDS).map(|_| caller.time(&path).0));
        println!("{path:52}{first:>9.1?}{later:>9.1?}{:>7} kB", bytes.div_ceil(1000));
    }
    assert!(
        caller.get(&format!("/api/runs/{big}")).read_json::<Value>().unwrap()["events"].as_u64() > Some(EVENTS.into())
    );
    let (streamed, bytes) = caller.time(&format!("/api/runs/{big}/events/live"));
    println!("all its events as one stream: {streamed:.2?} for {} MB", bytes / 1_000_000);
}

pub fn runs(bench: &Bench) {
    let caller = Caller::start(bench);
    let times: Vec<_> = (0..STARTS).map(|_| caller.run()).collect();
    println!(
        "a run of one JavaScript step: its number after {:.1?}, the end of its live events after {:.1?} (medians of {STARTS})",
        median(times.iter().map(|time| time.0)),
        median(times.iter().map(|time| time.1)),
    );
}

fn median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times[times.len() / 2]
}

//! Workers on a PostgreSQL that syncs each commit: how they scale, what a run costs, and what the server takes.

use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stepwell_agent::{Submission, submit};
use stepwell_catalog::{Catalog, Location, Status};
use stepwell_runner::{Request, Runner};

use crate::background::Background;
use crate::bench::{Bench, STEPWELL, words};
use crate::peers::Temporal;
use crate::postgres_server::PostgresServer;

struct Farm<'a> {
    bench: &'a Bench,
    server: PostgresServer,
    url: String,
    runner: Runner,
}

impl<'a> Farm<'a> {
    /// Deploys a package for each name and its steps.
    fn new(bench: &'a Bench, packages: &[(&str, Vec<Value>)]) -> Self {
        let server = PostgresServer::start_durable();
        let url = server.url_with_password("postgres") + "?sslmode=disable";
        let catalog = Catalog::open_at(Location { url: Some(url.clone()), ..Location::local(&bench.path("home")) });
        let runner = Runner::open(bench.path("home"), bench.path("cache")).with_catalog(catalog.unwrap());
        let farm = Farm { bench, server, url, runner };
        std::fs::create_dir(bench.path("app")).unwrap();
        for (name, steps) in packages {
            bench.write(&format!("app/{name}.yaml"), &json!({"name": name, "steps": steps}).to_string());
        }
        assert!(farm.command(&["deploy", "app", "etl/app"]).status().unwrap().success());
        farm
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.bench.command(&words(&[&[STEPWELL], args].concat()));
        command.env("STEPWELL_CATALOG", &self.url);
        command
    }

    /// Returns once it has run the package, which only it could take.
    fn worker(&self, name: usize, capacity: usize, package: &str) -> Background {
        let label = format!("--label={name}");
        let worker = Background(self.command(&["worker", &label, &format!("--capacity={capacity}")]).spawn().unwrap());
        while self.runner.catalog().unwrap().workers().unwrap().len() <= name {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.run_remote(package, &[&label]);
        worker
    }

    /// The seconds of the whole process.
    fn run_remote(&self, package: &str, args: &[&str]) -> f64 {
        let (reference, start) = (format!("catalog:etl/app/{package}.yaml"), Instant::now());
        assert!(self.command(&[&["run", &reference, "--remote"], args].concat()).status().unwrap().success());
        start.elapsed().as_secs_f64()
    }

    /// The seconds from queueing the first until all have succeeded.
    fn burst(&self, package: &str, runs: usize) -> f64 {
        const SENDERS: usize = 4;
        let request = Request { package: format!("catalog:etl/app/{package}.yaml").into(), ..Request::default() };
        let queue =
            |_| submit(&self.runner, Submission { request: request.clone(), ..Submission::default() }).unwrap().run;
        let (catalog, start) = (self.runner.catalog().unwrap(), Instant::now());
        let mut queued: Vec<u64> = std::thread::scope(|scope| {
            let senders = [(); SENDERS].map(|()| scope.spawn(|| (0..runs / SENDERS).map(queue).collect::<Vec<_>>()));
            senders.into_iter().flat_map(|sender| sender.join().unwrap()).collect()
        });
        queued.sort_unstable();
        let status = |run: &u64| catalog.run(*run).unwrap().status;
        while status(queued.last().unwrap()).is_open() || catalog.workers().unwrap().iter().any(|one| one.running > 0) {
            std::thread::sleep(Duration::from_millis(10));
        }
        let seconds = start.elapsed().as_secs_f64();
        assert!(queued.iter().all(|run| status(run) == Status::Success));
        seconds
    }

    /// Transactions that wrote, bytes of log, and the nanoseconds of processor time of each of the server's processes.
    fn counters(&self) -> (f64, f64, HashMap<String, f64>) {
        let ask = |sql| self.server.psql("postgres", sql);
        let time = |pid: &str| {
            let figures = std::fs::read_to_string(format!("/proc/{pid}/schedstat")).ok()?;
            Some((pid.to_owned(), figures.split(' ').next()?.parse().ok()?))
        };
        let times = ask("SELECT pid FROM pg_stat_activity").lines().filter_map(time).collect();
        (
            ask("SELECT pg_current_xact_id()").parse().unwrap(),
            ask("SELECT pg_current_wal_lsn() - '0/0'").parse().unwrap(),
            times,
        )
    }
}

fn steps(count: usize, code: &str) -> Vec<Value> {
    (0..count).map(|step| json!({"name": format!("Step {step}"), "js": code})).collect()
}

pub fn waiting_runs(bench: &Bench) {
    const RUNS: usize = 96;
    const CAPACITY: usize = 4;
    let farm = Farm::new(bench, &[("wait", steps(1, "dts.sleep(1000)")), ("warm", steps(1, "0"))]);
    let _first = farm.worker(0, CAPACITY, "warm");
    let one = farm.burst("wait", RUNS);
    let _others = [1, 2, 3].map(|name| farm.worker(name, CAPACITY, "warm"));
    let four = farm.burst("wait", RUNS);
    println!("{RUNS} runs that wait 1 s, at a capacity of {CAPACITY}");
    println!("1 worker: {one:.2} s; 4 workers: {four:.2} s; {:.2} times as fast", one / four);
}

pub fn beside_temporal(bench: &Bench) {
    const STEPS: usize = 40;
    const ROUNDS: usize = 15;
    let farm = Farm::new(bench, &[("chain", steps(STEPS, "0"))]);
    let (_worker, mut temporal) = (farm.worker(0, 4, "chain"), Temporal::start(bench, STEPS));
    let mut round = |_| (farm.run_remote("chain", &[]), temporal.as_mut().map_or(f64::NAN, Temporal::seconds));
    round(0);
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2] * 1e3
    });
    println!("Stepwell, `run --remote` of {STEPS} JavaScript steps, the whole process: {ours:.0} ms");
    if temporal.is_some() {
        println!(
            "Temporal, {STEPS} empty activities, the workflow alone: {theirs:.0} ms, {:.1} times ours",
            theirs / ours
        );
    }
}

pub fn on_one_server(bench: &Bench) {
    let farm = Farm::new(bench, &[("short", steps(1, "0")), ("long", steps(500, "0"))]);
    let _workers = [0, 1, 2, 3].map(|name| farm.worker(name, 8, "short"));
    println!("4 workers at a capacity of 8, sharing this machine with PostgreSQL and the sender");
    println!(
        "{:22}{:>9}{:>11}{:>13}{:>20}{:>13}",
        "", "runs/s", "commits/s", "commits/run", "server's CPU/run", "log/run"
    );
    for (package, steps, runs) in [("short", 1, 2000), ("long", 500, 64)] {
        let before = farm.counters();
        let seconds = farm.burst(package, runs);
        let after = farm.counters();
        let time: f64 = after.2.iter().map(|(pid, time)| time - before.2.get(pid).unwrap_or(&0.0)).sum();
        let (title, commits, log, runs) =
            (format!("{runs} runs of {steps}"), after.0 - before.0, after.1 - before.1, runs as f64);
        println!(
            "{title:22}{:>9.0}{:>11.0}{:>13.1}{:>17.2} ms{:>10.1} kB",
            runs / seconds,
            commits / seconds,
            commits / runs,
            time / runs / 1e6,
            log / runs / 1e3
        );
    }
}

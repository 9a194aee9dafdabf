//! A catalog of its own on PostgreSQL, with a deployed project whose steps leave marks in the folder `out`.

use std::ops::Deref;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::jobs::apply;
use crate::sql::postgres_server::{PASSWORD, PostgresServer, USER};
use crate::support::{BINARY, Outcome, Process, Test, unindent};

pub const PACKAGE: &str = "catalog:etl/app/p.yaml";
/// Short enough to wait out, and long enough for a busy machine to renew.
pub const LEASE: &str = "--lease=4s";

/// Adds its first argument to `out/marks`. With a second, it then waits for a file of that name.
const MARK: &str = r#"
    const [mark, gate] = dts.args;
    dts.files.append("/out/marks", `${mark}\n`);
    console.log(`at ${mark}`);
    while (gate && !dts.files.exists(`/out/${gate}`)) {
      dts.files.append("/out/ticks", ".");
      dts.sleep(20);
    }
    if (mark === "Bad") throw new Error("it broke");
"#;

/// The keys of a step that leaves its name as a mark.
pub fn mark(name: &str) -> String {
    format!("name: {name}, script: mark.js, uses: [out], args: [{name}]")
}

/// The same, and then it waits for [`Cluster::open_gate`].
pub fn gated(name: &str) -> String {
    format!("name: {name}, script: mark.js, uses: [out], args: [{name}, gate]")
}

pub struct Cluster {
    test: Test,
    pub server: &'static PostgresServer,
    pub database: String,
}

impl Cluster {
    pub fn new(package: &str) -> Cluster {
        Cluster::on(PostgresServer::shared(), package)
    }

    /// With the proxy `writer`, which grants `out`.
    pub fn on(server: &'static PostgresServer, package: &str) -> Cluster {
        let database = server.create_database();
        let test = Test::new().env("STEPWELL_CATALOG", url(server.port, &database)).folder("out");
        let cluster = Cluster { test: test.file("app/mark.js", unindent(MARK)), server, database };
        cluster.deploy(package);
        apply(&cluster, "proxy", "{name: writer, write: [out]}").exits(0);
        cluster
    }

    pub fn deploy(&self, package: &str) {
        let head = "name: sample\nconnections: {out: {folder: ../out, write: true}}";
        self.write("app/p.yaml", format!("{head}\n{}", unindent(package)));
        self.stepwell(&["deploy", "app", "etl/app"]).exits(0);
    }

    pub fn worker(&self, name: &str, args: &[&str]) -> Process {
        self.worker_through(self.server.port, name, args)
    }

    /// As on another machine, it has a home of its own, and only the key in common.
    pub fn worker_through(&self, port: u16, name: &str, args: &[&str]) -> Process {
        let mut command = self.command(BINARY);
        command.env("STEPWELL_HOME", self.home().with_file_name(name));
        command.env("STEPWELL_KEY_FILE", self.home().join("catalog.key"));
        command.env("STEPWELL_CATALOG", url(port, &self.database));
        Process::spawn(command.args(["worker", "--name", name]).args(args)).wait_for("ready")
    }

    /// Starts `run --remote --json` with the proxy.
    pub fn send(&self, args: &[&str]) -> Process {
        self.spawn(&[&["run", PACKAGE, "--remote", "--json", "--proxy", "writer"], args].concat())
    }

    /// Gives the run's number.
    pub fn detach(&self, args: &[&str]) -> String {
        self.send(&[args, &["--detach"]].concat()).finish().exits(0).json_lines()[0]["run"].to_string()
    }

    pub fn open_gate(&self) {
        self.write("out/gate", "");
    }

    pub fn marks(&self) -> String {
        self.read("out/marks").unwrap_or_default().lines().collect::<Vec<_>>().join(" ")
    }

    pub fn query(&self, sql: &str) -> String {
        self.server.psql(&self.database, &format!("SET search_path = stepwell; {sql}"))
    }

    /// Kills the only worker that has work, and spares the test the wait for its leases to run out.
    pub fn kill(&self, worker: Process) {
        drop(worker);
        self.query("UPDATE pgmq.q_stepwell SET vt = now()");
    }

    /// Oldest first, each with the run that it resumes: `interrupted, success<1`.
    pub fn statuses(&self) -> String {
        self.query("SELECT string_agg(status || coalesce('<' || resumed_from, ''), ', ' ORDER BY id) FROM run")
    }

    pub fn workers(&self) -> Vec<Value> {
        self.stepwell(&["workers", "--json"]).exits(0).json_lines()
    }

    pub fn logs(&self, run: &str) -> Outcome {
        self.stepwell(&["logs", run, "--json"])
    }

    #[track_caller]
    pub fn comes_to(&self, statuses: &str) {
        self.eventually(|| self.statuses() == statuses);
    }

    /// Waits until no step that stands at the gate is running any more.
    #[track_caller]
    pub fn falls_silent(&self) {
        self.eventually(|| {
            let before = self.read("out/ticks");
            std::thread::sleep(Duration::from_secs(1));
            self.read("out/ticks") == before
        });
    }

    /// Neither a message, nor a request, nor a note is left.
    #[track_caller]
    pub fn is_tidy(&self) {
        let left =
            "SELECT (SELECT count(*) FROM pgmq.q_stepwell) + (SELECT count(*) FROM work) + count(*) FROM work_note";
        self.eventually(|| self.query(left) == "0");
    }

    #[track_caller]
    pub fn eventually(&self, holds: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(90);
        while !holds() {
            assert!(Instant::now() < deadline, "it never came to that: {}; marks: {}", self.statuses(), self.marks());
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Deref for Cluster {
    type Target = Test;

    fn deref(&self) -> &Test {
        &self.test
    }
}

pub fn url(port: u16, database: &str) -> String {
    format!("postgres://{USER}:{PASSWORD}@127.0.0.1:{port}/{database}?sslmode=disable")
}

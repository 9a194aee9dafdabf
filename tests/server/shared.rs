//! A server whose catalog is on PostgreSQL: its workers, and an outage.

use std::time::{Duration, Instant};

use super::{PACKAGE, Server, deploy};
use crate::jobs::apply;
use crate::sql::postgres_server::{PASSWORD, Shutdown};
use crate::support::{Test, json};

#[test]
fn runs_go_to_the_workers_once_there_are_any() {
    let test = Test::new().on_postgres().folder("data");
    let read = "js: \"console.log(dts.files.readText('/in/a.txt'))\"";
    let package = |more: &str| {
        let head = "parameters: {N: {type: int32, required: true}}, connections: {in: {folder: ../data}}";
        format!("{{{head}, steps: [{{name: A, uses: in, run_as: etl, {read}}}, {more}]}}")
    };
    deploy(&test, &package(""));
    apply(&test, "proxy", "{name: etl, read: [data]}").exits(0);
    let server = Server::start(&test, &[]);
    let ann = server.caller("ann", "operator", &["etl"]);
    let start = json!({"package": PACKAGE, "parameters": {"N": 1}});
    assert_eq!(ann.ended(&ann.start("/api/runs", start.clone()))["status"], "failure");
    assert_eq!(ann.get("/api/workers").json(), json!({"workers": []}));

    let worker = test.spawn(&["worker", "--name", "w1"]).wait_for("ready");
    assert_eq!(ann.get("/api/workers").json()["workers"][0]["state"], "ready");
    ann.get("/metrics").mentions("stepwell_workers{state=\"ready\"} 1\n");
    ann.post("/api/runs", json!({"package": PACKAGE})).fails(422, "`N` is required");
    server.administrator.post("/api/runs/1/resume", json!({})).fails(403, "`etl` is not granted");
    test.write("data/a.txt", "read there");
    ann.hear(&ann.start("/api/runs/1/resume", json!({})), "read there");
    let _worker = worker.wait_for("run 2");

    deploy(&test, &package(&format!("{{name: B, uses: in, {read}}}")));
    let ungranted = ann.start("/api/runs", start);
    assert_eq!(ann.ended(&ungranted)["status"], "failure", "a proxy for run_as is not the run's own");
    ann.get(&format!("{ungranted}/messages")).never_mentions("read there");

    let waiting = ann.post("/api/runs", json!({"package": PACKAGE, "parameters": {"N": 1}, "labels": ["gpu"]}));
    let run = waiting.is(201).mentions("no live worker has the label gpu").header("location");
    assert_eq!(ann.get(run).json()["status"], "queued");
    ann.post(&format!("{run}/stop"), json!({})).is(204);
    assert_eq!(ann.ended(run)["status"], "stopped");
}

#[test]
fn while_the_catalog_is_away_the_server_says_so_and_no_more() {
    let test = Test::new().on_own_postgres();
    let server = Server::start(&test, &[]);
    server.administrator.get("/api/runs").is(200);
    test.postgres().stop(Shutdown::Fast);
    std::thread::scope(|scope| {
        for path in ["/healthz", "/api/runs"] {
            let caller = &server.administrator;
            scope.spawn(move || _ = caller.get(path).fails(503, "does not answer").never_mentions(PASSWORD));
        }
    });
    test.postgres().start_again();
    let deadline = Instant::now() + Duration::from_secs(120);
    while server.administrator.get("/api/runs").status != 200 {
        assert!(Instant::now() < deadline, "the server never came back");
        std::thread::sleep(Duration::from_millis(100));
    }
}

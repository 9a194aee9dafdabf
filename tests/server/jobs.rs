//! Jobs through the API.

use serde_json::Value;

use super::{PACKAGE, SLOW, Server, deployed};
use crate::jobs::apply;
use crate::support::{Test, json};

#[test]
fn a_job_is_started_stopped_and_disabled() {
    let test = deployed(SLOW);
    let steps = format!("[{{name: A, package: '{PACKAGE}'}}, {{name: B, package: '{PACKAGE}'}}]");
    let schedule = "{once: '2200-01-01T02:30', zone: Asia/Tokyo}";
    apply(&test, "job", &format!("{{name: 'a job?', schedules: {schedule}, steps: {steps}}}")).exits(0);
    let server = Server::start(&test, &[]);
    let (ann, job) = (server.caller("ann", "operator", &[]), "/api/jobs/a%20job%3F");
    let view = ann.get(job).is(200).json();
    assert_eq!((&view["firings"], &view["steps"]), (&json!(["2200-01-01T02:30:00+09:00"]), &json!(["A", "B"])));
    assert_eq!(view["next"], "2199-12-31T17:30:00Z");
    server.administrator.post(&format!("{job}/disable"), json!({})).is(204);
    assert_eq!(ann.get(job).json()["next"], Value::Null);

    ann.post("/api/jobs/none/start", json!({})).fails(404, "no job `none`");
    ann.post("/api/jobs/none/stop", json!({})).fails(404, "no job `none`");
    ann.post(&format!("{job}/start"), json!({"step": "C"})).fails(400, "no step `C`");
    let job_run = ann.start(&format!("{job}/start"), json!({"step": "B"}));
    ann.post(&format!("{job}/start"), json!({})).fails(409, "already running, as job run 1");
    ann.post(&format!("{job}/stop"), json!({})).is(204);
    let ended = ann.ended(&job_run);
    assert_eq!([&ended["status"], &ended["cause"]], ["stopped", "manual, by ann"]);
    assert_eq!(ann.get("/api/job-runs?job=a+job%3F").json()["job_runs"][0]["status"], "stopped");
    server.process.wait_for("disabled the job a job?").wait_for("ann started the job").wait_for("ann stopped the job");
}

#[test]
fn a_job_run_has_a_grid_of_its_targets() {
    let test = Test::new().file("t/a.db", "").file("t/b.db", "this is no database, though it is long enough to be one");
    let step = |name, glob| {
        format!(
            "{{name: {name}, sql: SELECT * FROM sqlite_schema, targets: {{include: [{{database: 'sqlite:t/{glob}.db'}}]}}}}"
        )
    };
    apply(&test, "job", &format!("{{name: j, steps: [{}, {}]}}", step("One", "a"), step("All", "*"))).exits(0);
    let server = Server::start(&test, &["--allow-all"]);
    let caller = &server.administrator;
    let grid = &caller.ended(&caller.start("/api/jobs/j/start", json!({})))["grid"];
    let row = |at: usize| {
        let row = &grid["targets"][at];
        json!([row["target"], row["cells"][0]["status"], row["cells"][1]["status"]])
    };
    assert_eq!(grid["steps"], json!(["One", "All"]));
    assert_eq!(
        [row(0), row(1)],
        [json!(["sqlite:t/a.db", "success", "success"]), json!(["sqlite:t/b.db", null, "failure"])]
    );
}

#[test]
fn jobs_and_their_history_are_paged() {
    let test = deployed("{variables: {n: 0}, steps: [{name: A, set: '@n = 1'}]}");
    for name in ["b", "Load 2", "a", "load 1", "c"] {
        apply(&test, "job", &format!("{{name: {name}, steps: [{{name: S, package: '{PACKAGE}'}}]}}")).exits(0);
    }
    test.stepwell(&["job", "disable", "c"]).exits(0);
    let server = Server::start(&test, &[]);
    let caller = &server.administrator;
    let page = |path: &str, list: &str, key: &str| {
        let page = caller.get(path).is(200).json();
        json!([page[list].as_array().unwrap().iter().map(|row| &row[key]).collect::<Vec<_>>(), page["next"]])
    };
    let jobs = |query: &str| page(&format!("/api/jobs?{query}"), "jobs", "job");
    assert_eq!(jobs("limit=3"), json!([["Load 2", "a", "b"], "b"]));
    assert_eq!(jobs("limit=2&after=b"), json!([["c", "load 1"], null]));
    assert_eq!(jobs("search=LOAD"), json!([["Load 2", "load 1"], null]));
    assert_eq!(jobs("enabled=false"), json!([["c"], null]));
    for job in ["a", "b", "a", "a"] {
        caller.ended(&caller.start(&format!("/api/jobs/{job}/start"), json!({})));
    }
    assert_eq!(page("/api/job-runs?job=a&limit=2", "job_runs", "job_run"), json!([[4, 3], 3]));
    assert_eq!(page("/api/job-runs?job=a&limit=1&before=3", "job_runs", "job_run"), json!([[1], null]));
}

#[test]
fn the_dashboard_shows_a_job_that_failed_without_a_run() {
    for test in [Test::new(), Test::new().on_postgres()] {
        test.write("a.db", "");
        for (name, sql) in [("broken", "SELECT nonsense"), ("sound", "SELECT 1")] {
            let step = json!({"name": "Q", "sql": sql, "targets": {"include": [{"database": "sqlite:a.db"}]}});
            apply(&test, "job", &json!({"name": name, "steps": [step]}).to_string()).exits(0);
        }
        let server = Server::start(&test, &["--allow-all"]);
        let caller = &server.administrator;
        for (name, status) in [("broken", "failure"), ("sound", "success")] {
            assert_eq!(caller.ended(&caller.start(&format!("/api/jobs/{name}/start"), json!({})))["status"], status);
        }
        let failed = &caller.get("/api/dashboard").json()["failed_jobs"];
        assert_eq!((&failed[0]["job"], &failed[1]), (&json!("broken"), &Value::Null));
        caller.get("/").mentions("Jobs that failed").mentions("no such column: nonsense");
        caller.get("/metrics").mentions("stepwell_job_failures_last_day 1\n");
    }
}

//! Stored jobs whose attempts go to workers.

use super::cluster::{Cluster, LEASE, PACKAGE, gated, mark};
use crate::jobs::{apply, attempts, column, sqlite};
use crate::support::{Outcome, Signal};

fn with_job(package: &str, step: &str) -> Cluster {
    let cluster = Cluster::new(package);
    apply(&cluster, "job", &format!("{{name: j, steps: [{{name: S, {step}}}]}}")).exits(0);
    cluster
}

fn start(cluster: &Cluster) -> Outcome {
    cluster.stepwell(&["job", "start", "j", "--json"])
}

fn with_tenants(step: &str) -> Cluster {
    let targets = "run_as: writer, targets: {include: [{database: 'sqlite:out/t*.db'}]}";
    let output = "output: {database: 'sqlite:out/results.db', table: sizes}";
    let cluster = with_job("steps: [{name: A, js: '0'}]", &format!("{targets}, {output}, {step}"));
    for tenant in 1..=3 {
        sqlite(&cluster, &format!("out/t{tenant}.db")).execute_batch("CREATE TABLE visits (n)").unwrap();
    }
    cluster
}

const VISIT: &str =
    "sql: \"INSERT INTO visits VALUES (1); SELECT count(*) AS n, 1.5 AS x, x'00ff' AS b, NULL AS z FROM visits\"";
const RESULTS: &str = "SELECT target || ' ' || n || ' ' || x || ' ' || hex(b) FROM sizes WHERE z IS NULL ORDER BY 1";

#[test]
fn a_step_runs_here_until_there_are_workers_and_then_without_this_processs_grants() {
    let cluster = with_job(&format!("steps: [{{{}}}]", mark("A")), &format!("package: '{PACKAGE}'"));
    cluster.stepwell(&["job", "start", "j", "--allow-all"]).exits(0);
    let worker = cluster.worker("w", &[]);
    cluster
        .stepwell(&["job", "start", "j", "--allow-all"])
        .exits(1)
        .mentions("is not granted")
        .mentions("goes to a worker");
    cluster.stepwell(&["job", "start", "j", "--proxy=writer"]).exits(0).mentions("at A");
    worker.wait_for("success  step 1 of the job j (job run 3)");
    assert_eq!(cluster.marks(), "A A");
    cluster.is_tidy();
}

#[test]
fn a_step_waits_for_its_labels_and_its_binding_is_checked_on_the_worker() {
    let step = format!("package: '{PACKAGE}', run_as: writer, labels: [eu]");
    let cluster = with_job(&format!("steps: [{{{}}}]", mark("A")), &step);
    let waiting = cluster.spawn(&["job", "start", "j"]);
    cluster.eventually(|| cluster.query("SELECT count(*) FROM work") == "1");
    cluster.stepwell(&["proxy", "unbind", "writer", "j"]).exits(0);
    let _worker = cluster.worker("w", &["--label=eu"]);
    waiting.finish().exits(1).mentions("no live worker has the label eu").mentions("is not bound to the job");
    cluster.stepwell(&["proxy", "bind", "writer", "j"]).exits(0);
    start(&cluster).exits(0).ends("/A", "success");
    apply(&cluster, "job", "{name: k, steps: [{name: S, package: p.yaml, labels: ['a b']}]}")
        .exits(5)
        .mentions("not a label");
}

#[test]
fn retries_resume_and_timeouts_and_stops_reach_the_worker() {
    let retry = "retry: {times: 1, initial: 10ms, resume: true}";
    let cluster = with_job(
        &format!("steps: [{{{}}}, {{{}}}]", mark("A"), mark("Bad")),
        &format!("package: '{PACKAGE}', run_as: writer, {retry}"),
    );
    let _worker = cluster.worker("w", &[]);
    start(&cluster).exits(1).mentions("it broke");
    assert_eq!(
        (attempts(&cluster, &["status", "run"]), cluster.marks().as_str()),
        (vec!["failure 1".into(), "failure 2".into()], "A Bad Bad")
    );

    cluster.deploy(&format!("steps: [{{{}}}]\nfinally: [{{{}}}]", gated("B"), mark("F")));
    let running = cluster.spawn(&["job", "start", "j", "--json"]).wait_for("at B");
    cluster.stepwell(&["job", "stop", "j"]).exits(0);
    running.finish().exits(3).mentions("at F");

    let step = format!("{{name: S, package: '{PACKAGE}', labels: [nobody], timeout: 200ms}}");
    apply(&cluster, "job", &format!("{{name: j, steps: [{step}]}}")).exits(0);
    start(&cluster).exits(1).mentions("did not end within");
    cluster.is_tidy();
}

#[test]
fn a_step_follows_its_run_to_the_next_worker() {
    let cluster = with_job(
        &format!("steps: [{{{}}}, {{{}}}]", mark("A"), gated("B")),
        &format!("package: '{PACKAGE}', run_as: writer"),
    );
    let old = cluster.worker("old", &[LEASE]);
    let running = cluster.spawn(&["job", "start", "j", "--json"]).wait_for("at B");
    cluster.kill(old);
    cluster.open_gate();
    let _new = cluster.worker("new", &[]);
    running.finish().exits(0);
    assert_eq!(
        (attempts(&cluster, &["attempt", "status", "run"]), cluster.marks().as_str()),
        (vec!["1 success 2".into()], "A B B")
    );
}

#[test]
fn an_attempt_is_stopped_when_its_jobs_process_dies() {
    let cluster = with_job(&format!("steps: [{{{}}}]", gated("B")), &format!("package: '{PACKAGE}', run_as: writer"));
    let _worker = cluster.worker("w", &[]);
    cluster.spawn(&["job", "start", "j", "--json"]).wait_for("at B").signal(Signal::KILL).finish();
    cluster.stepwell(&["job", "history"]).exits(0);
    cluster.comes_to("stopped");
}

#[test]
fn a_retry_on_another_worker_repeats_only_the_write_of_the_output() {
    let cluster = with_tenants(&format!("{VISIT}, retry: {{times: 1000, initial: 100ms, multiplier: 1}}"));
    let results = sqlite(&cluster, "out/results.db");
    results.execute_batch("CREATE TABLE sizes (wrong)").unwrap();
    let old = cluster.worker("old", &[]);
    let running = cluster.spawn(&["job", "start", "j"]).wait_for("cannot write the output");
    let _new = cluster.worker("new", &[]);
    old.signal(Signal::TERM).finish().exits(0).mentions("failure  step 1 of the job j");
    results.execute_batch("DROP TABLE sizes").unwrap();
    running.finish().exits(0).mentions("3 targets");
    assert_eq!(
        column(&cluster, "out/results.db", RESULTS),
        [1, 2, 3].map(|n| format!("sqlite:out/t{n}.db 1 1.5 00FF"))
    );
}

#[test]
fn output_is_written_once_though_the_worker_died_after_writing_it() {
    let cluster = with_tenants(VISIT);
    let old = cluster.worker("old", &[LEASE, "--capacity=3"]);
    // Only the first piece of work, which lists the targets, can end.
    cluster.query(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not now''; END';
         CREATE TRIGGER hold BEFORE DELETE ON pgmq.q_stepwell FOR EACH ROW WHEN (old.msg_id > 1) EXECUTE FUNCTION refuse()",
    );
    let running = cluster.spawn(&["job", "start", "j"]);
    let count =
        || sqlite(&cluster, "out/results.db").query_row("SELECT count(*) FROM sizes", [], |row| row.get(0)).ok();
    cluster.eventually(|| count() == Some(3));
    cluster.kill(old);
    cluster.query("DROP TRIGGER hold ON pgmq.q_stepwell");
    let _new = cluster.worker("new", &[]);
    running.finish().exits(0);
    assert_eq!(
        column(&cluster, "out/results.db", RESULTS),
        [1, 2, 3].map(|n| format!("sqlite:out/t{n}.db 2 1.5 00FF"))
    );
}

#[test]
fn a_step_comes_back_when_the_workers_have_long_been_gone() {
    let step = format!("package: '{PACKAGE}', run_as: writer");
    let cluster = with_job(&format!("steps: [{{{}}}]", mark("A")), &step);
    cluster.worker("w", &[]).signal(Signal::TERM).finish().exits(0);
    let waiting = cluster.spawn(&["job", "start", "j"]);
    cluster.eventually(|| cluster.query("SELECT count(*) FROM work") == "1");
    cluster.query("UPDATE worker SET expires_ms = expires_ms - 3600000");
    waiting.finish().exits(0).mentions("no worker is running");
    assert_eq!(cluster.marks(), "A");
    cluster.is_tidy();
}

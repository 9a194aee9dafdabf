//! Timeouts and stops.

use super::database::{Database, script};
use crate::support::{Signal, json};

on_each_database!(
    a_timeout_ends_the_query_and_frees_its_locks,
    a_stop_ends_the_query_before_the_process_does,
    a_control_table_stops_a_step,
    a_control_query_that_makes_no_sense_is_an_error,
);

const INSERT: &str = "do INSERT INTO t (id) VALUES (1)";

fn a_timeout_ends_the_query_and_frees_its_locks(db: &Database) {
    let mut slow =
        script("A", &["begin", INSERT, "do INSERT INTO t (id) VALUES (2)", &format!("rows {}", db.endless())]);
    slow["timeout"] = "1s".into();
    let mut next = script("B", &[INSERT]);
    next["after"] = json!([{"step": "A", "result": "failure"}]);
    db.with_table().run(&format!("steps: [{slow}, {next}]")).fails("/A", "timeout").ends("/B", "success").said(&[]);
    db.holds(&[1]);
}

fn a_stop_ends_the_query_before_the_process_does(db: &Database) {
    let step = script("A", &["begin", INSERT, "say waiting", &format!("do {}", db.endless())]);
    let process = db.with_table().start(&format!("steps: [{step}]")).wait_for("waiting");
    std::thread::sleep(std::time::Duration::from_millis(100));
    process.signal(Signal::TERM).finish().exits(3).ends("/A", "stopped");
    assert!(!db.test.path("data/a.db-journal").exists());
    let impatient = db.pick(["SELECT 1", "SET lock_timeout = 1", "SET LOCK_TIMEOUT 1"]);
    db.script(&[&format!("do {impatient}"), INSERT]).said(&[]);
}

fn a_control_table_stops_a_step(db: &Database) {
    let outcome = db.with_table().run(
        "
        parallel: true
        absorb_stops: true
        steps:
          - name: Slow
            script: sql.wasm
            args: [sleep 100000]
            stop_when: {connection: db, every: 20ms, sql: 'SELECT id FROM t WHERE name = ?', params: [slow]}
          - name: Operator
            script: sql.wasm
            uses: [db]
            args: [\"do INSERT INTO t VALUES (0, 'slow')\", sleep 200, say now, do UPDATE t SET id = 1]
        ",
    );
    outcome.exits(0).ends("/Slow", "stopped");
    let at = |wanted| outcome.events.iter().position(|event| std::ptr::eq(event, wanted));
    assert!(at(outcome.matching(json!({"text": "now"}))[0]) < at(outcome.end("/Slow")), "{outcome}");
}

fn a_control_query_that_makes_no_sense_is_an_error(db: &Database) {
    let step = "{name: A, script: sql.wasm, args: [sleep 100000], stop_when: {connection: db, sql: SELECT 'maybe'}}";
    db.run(&format!("steps: [{step}]")).exits(1).mentions("the query gave `maybe`");
}

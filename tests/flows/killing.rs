//! A run is killed at 200 seeded points, and resumed after each.
//!
//! A kill between a database's commit and the journal's repeats that one step or transaction, so the package is
//! written as any that may be resumed should be: each of them can run twice. The steps within a transaction cannot,
//! and nor can the assignments, so losing or repeating one of those shows in the result.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::numbered;
use crate::support::{Outcome, Signal, Test, json};

const KILLS: usize = 200;
const THREADS: usize = 2;
const PACKAGE: &str = r#"
    variables: {i: 0, sum: 0, trail: "", rows: 0, loaded: 0, item: 0, items: 0}
    connections:
      f: {folder: data, write: true}
      db: {database: "sqlite:data/a.db", write: true}
    steps:
      - name: Tables
        connection: db
        sql: CREATE TABLE IF NOT EXISTS ledger (pass, id INTEGER, name); CREATE TABLE IF NOT EXISTS totals (pass, n)
      - name: Passes
        for: {init: "@i = 1", while: "@i <= 4", next: "@i = @i + 1"}
        steps:
          - {name: Count, set: ["@sum = @sum + @i", '@trail = @trail + (DT_WSTR,9)@i']}
          - name: Together
            transaction: db
            steps:
              - {name: Clear, connection: db, sql: "DELETE FROM ledger WHERE pass = ?", params: [{expr: "@i"}]}
              - name: Load
                flow:
                  from: {csv: /f/in.csv}
                  through: [{derive: {pass: "@i"}}, {filter: "(DT_I4)id % @i == 0"}]
                  to: {connection: db, table: ledger}
                  count_into: rows
              - {name: Add, set: "@loaded = @loaded + @rows"}
              - {name: Mark, connection: db, sql: "INSERT INTO ledger VALUES (?, -1, 'end')", params: [{expr: "@i"}]}
          - name: Total
            flow:
              from: {connection: db, sql: "SELECT pass, count(*) AS n FROM ledger GROUP BY pass"}
              to: {connection: db, table: totals, mode: upsert, key: [pass]}
      - name: Both
        parallel: true
        steps:
          - {name: Export, flow: {from: {connection: db, sql: "SELECT * FROM ledger ORDER BY 1, 2"}, to: {csv: /f/out.csv}}}
          - name: Each
            foreach: {items: [1, 20, 300], into: item, concurrent: 2}
            steps: [{name: Add, set: "@items = @items + @item"}]
"#;

fn fresh() -> Test {
    Test::package(PACKAGE).file("data/in.csv", numbered(600))
}

/// The final variables, tables and file.
fn state(test: &Test, last: &Outcome) -> (Value, String, Option<String>) {
    let tables = "SELECT (SELECT group_concat(pass || ':' || id, ' ' ORDER BY pass, id) FROM ledger) \
                  || (SELECT group_concat(pass || '=' || n, ' ' ORDER BY pass) FROM totals)";
    let database = rusqlite::Connection::open(test.path("data/a.db")).unwrap();
    let tables = database.query_row(tables, [], |row| row.get(0)).unwrap();
    (last.exits(0).end("/")["variables"].clone(), tables, test.read("data/out.csv"))
}

/// Checks that no step starts which has finished before, and adds those that finish.
fn follow(outcome: &Outcome, finished: &mut HashSet<String>) {
    let starts = outcome.matching(json!({"event": "pre_execute"}));
    let has_ended =
        |execution: &Value| !outcome.matching(json!({"event": "post_execute", "execution": execution})).is_empty();
    for start in starts {
        let (path, name) = (start["path"].as_str().unwrap(), format!("{} {}", start["path"], start["passes"]));
        assert!(!finished.contains(&name), "{name} ran again\n{outcome}");
        // A step within a transaction has finished only once the transaction has.
        let deciding = if path.contains("/Together/") { &start["parent"] } else { &start["execution"] };
        if start["container"] == false && has_ended(deciding) {
            finished.insert(name);
        }
    }
}

#[test]
fn a_run_that_is_killed_and_resumed_ends_as_an_undisturbed_one() {
    let (test, started) = (fresh(), Instant::now());
    let undisturbed = test.run(&["--allow-all"]);
    let (length, wanted) = (started.elapsed(), state(&test, &undisturbed));
    undisturbed.variable("trail", "1234").variable("loaded", 1250).variable("items", 321);
    std::thread::scope(|threads| {
        for seed in 1..=THREADS as u64 {
            let wanted = &wanted;
            threads.spawn(move || kill_and_resume(seed, length, wanted));
        }
    });
}

fn kill_and_resume(mut seed: u64, mut length: Duration, wanted: &(Value, String, Option<String>)) {
    let mut fraction = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut kills = 0;
    while kills < KILLS / THREADS {
        let (test, mut finished, before) = (fresh(), HashSet::new(), kills);
        let mut process = test.start(&["--allow-all"]);
        let last = loop {
            process = process.wait_for_event(json!({"path": "/"}));
            if kills - before < 8 {
                std::thread::sleep(length.mul_f64(fraction() / 2.0));
                process = process.signal(Signal::KILL);
            }
            let outcome = process.finish();
            follow(&outcome, &mut finished);
            if !outcome.matching(json!({"event": "post_execute", "path": "/"})).is_empty() {
                break Outcome { code: outcome.code.max(0), ..outcome };
            }
            kills += 1;
            process = test.spawn(&["resume", &outcome.exits(-9).run_id(), "--json", "--allow-all"]);
        };
        assert!(state(&test, &last) == *wanted, "the result differs after {} kills\n{last}", kills - before);
        if kills == before {
            // The machine has become faster than when the run was timed.
            length /= 2;
        }
    }
}

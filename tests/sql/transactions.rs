//! A task's own transactions, and a container's.

use super::database::{Database, says_parts, script};
use crate::support::json;

on_each_database!(
    a_task_commits_and_rolls_back,
    no_session_passes_to_the_next_task,
    a_containers_transaction_is_all_or_nothing,
    parallel_steps_share_the_transaction,
    a_task_cannot_end_the_containers_transaction,
    the_transaction_outlives_a_failed_and_a_cancelled_statement,
    an_aborted_transaction_is_never_committed_in_silence,
);

fn insert(id: u32) -> String {
    format!("do INSERT INTO t (id) VALUES ({id})")
}

fn a_task_commits_and_rolls_back(db: &Database) {
    let atomically = "atomically INSERT INTO t (id) VALUES (4); INSERT INTO missing VALUES (1)";
    let commands =
        ["commit", "begin", "begin", &insert(1), "rollback", "rollback", "begin", &insert(2), "commit", atomically];
    says_parts(&db.with_table().script(&commands), &["no transaction to commit", "open already", "missing"]);
    db.holds(&[2]);
}

fn no_session_passes_to_the_next_task(db: &Database) {
    let (create, name) = db.pick([("TEMP TABLE", "left_over"), ("TEMP TABLE", "left_over"), ("TABLE", "#left_over")]);
    let first = script("A", &[&format!("do CREATE {create} {name} (id INT)"), "begin", &insert(1), &insert(2)]);
    let second = script("B", &[&format!("rows SELECT * FROM {name}"), "commit", &insert(1)]);
    says_parts(&db.with_table().run(&format!("steps: [{first}, {second}]")), &["left_over", "no transaction"]);
    db.holds(&[1]);
}

fn a_containers_transaction_is_all_or_nothing(db: &Database) {
    let package = |last: &str| {
        let script = script("B", &["rows SELECT id FROM t", &insert(2)]);
        let sql = |name, sql| json!({"name": name, "connection": "db", "sql": sql});
        let steps = json!([sql("A", "INSERT INTO t (id) VALUES (1)"), script, sql("C", last)]);
        format!("steps: [{{name: T, transaction: db, steps: {steps}}}]")
    };
    db.with_table().run(&package("SELECT * FROM missing")).exits(1).ends("/T/B", "success").said(&["int64:1"]);
    db.holds(&[]);
    db.run(&package("SELECT 1")).exits(0);
    db.holds(&[1, 2]);
}

fn parallel_steps_share_the_transaction(db: &Database) {
    let step = |n: u32| {
        let copy = format!("every-thousandth {} -> INSERT INTO t (id) VALUES (? + {n})", db.numbers(50_000));
        script(&format!("S{n}"), &[&format!("hold {}", db.numbers(200_000)), &copy, "release"])
    };
    let steps = json!([step(0), step(1), step(2), step(3)]);
    db.with_table().run(&format!("transaction: db\nparallel: true\nsteps: {steps}")).exits(0).said(&["read 200000"; 4]);
    db.holds(&(1..50_000).step_by(1000).flat_map(|first| first..first + 4).collect::<Vec<_>>());
}

fn a_task_cannot_end_the_containers_transaction(db: &Database) {
    let savepoint = db.pick(["do SAVEPOINT s", "do SAVEPOINT s", "do SAVE TRAN s"]);
    let tries = ["begin", "commit", "rollback", "do SELECT 1; /* */ commit", "rows ROLLBACK", savepoint];
    let step = script("A", &[&[insert(1).as_str()], &tries[..]].concat());
    let outcome =
        db.with_table().run(&format!("transaction: db\nsteps: [{step}, {{name: B, connection: db, sql: COMMIT}}]"));
    says_parts(outcome.exits(1).ends("/B", "failure"), &["in a container's `transaction`"; 6]);
    db.holds(&[]);
}

fn the_transaction_outlives_a_failed_and_a_cancelled_statement(db: &Database) {
    let slow = json!({"name": "B", "connection": "db", "sql": db.endless(), "timeout": "300ms"});
    let (first, mut last) = (script("A", &[&insert(1), &insert(1)]), script("C", &[&insert(2)]));
    last["after"] = json!([{"step": "B", "result": "failure"}]);
    let outcome = db.with_table().run(&format!("transaction: db\nmax_errors: 2\nsteps: [{first}, {slow}, {last}]"));
    says_parts(outcome.exits(0).fails("/B", "timeout"), &["error"]);
    db.holds(&[1, 2]);
}

fn an_aborted_transaction_is_never_committed_in_silence(db: &Database) {
    let again = "do SET XACT_ABORT ON; INSERT INTO t (id) VALUES (1)";
    let abort = db.pick(["do INSERT OR ROLLBACK INTO t (id) VALUES (1)", &insert(1), again]).to_owned();
    db.with_table();
    for commit in ["commit", "do COMMIT"] {
        let outcome = db.script(&["begin", &insert(1), &abort, &insert(2), commit, "rows SELECT id FROM t"]);
        says_parts(&outcome, &["error", "transaction", "has rolled the transaction back"]);
    }
    let abort = db.pick([&abort, "do SELECT pg_terminate_backend(pg_backend_pid())", again]);
    let step = script("A", &[&insert(1), abort, &insert(2)]);
    let outcome = db.run(&format!("transaction: db\nsteps: [{step}]"));
    outcome.exits(1).ends("/A", "success").mentions("the transaction cannot be committed");
    db.holds(&[]);
}

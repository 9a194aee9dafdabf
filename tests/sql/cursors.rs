//! Streaming, and other statements while a cursor is open.

use super::database::{Database, says_parts};
use crate::support::json;

on_each_database!(
    statements_run_while_a_cursor_is_open,
    a_cursor_does_not_see_what_its_loop_inserts,
    a_cursor_closed_early_ends_its_query_and_spares_the_transaction,
    a_change_does_not_depend_on_its_rows_being_read,
    open_cursors_and_rows_set_aside_are_capped,
);

/// More than is set aside in memory.
const MANY: u64 = 400_000;
/// More than anyone waits for.
const COUNTLESS: u64 = 100_000_000_000;

fn statements_run_while_a_cursor_is_open(db: &Database) {
    let numbers = db.numbers(MANY);
    let outcome = db.with_table().script(&[
        &format!("hold {numbers}"),
        &format!("hold {}", db.numbers(3)),
        "begin",
        &format!("every-thousandth {numbers} -> INSERT INTO t (id) VALUES (?)"),
        "commit",
        "release",
        "release",
    ]);
    outcome.said(&["read 3", &format!("read {MANY}")]);
    db.holds(&(1..MANY.cast_signed()).step_by(1000).collect::<Vec<_>>());
}

fn a_cursor_does_not_see_what_its_loop_inserts(db: &Database) {
    db.with_table().execute(&format!("INSERT INTO t (id) {}", db.numbers(100_000)));
    let outcome =
        db.script(&["hold SELECT id FROM t", "do INSERT INTO t (id) VALUES (100001)", "do DROP TABLE t", "release"]);
    outcome.said(&["read 100000"]);
}

fn a_cursor_closed_early_ends_its_query_and_spares_the_transaction(db: &Database) {
    let first = format!("first {}", db.numbers(COUNTLESS));
    let insert = |id: u32| format!("do INSERT INTO t (id) VALUES ({id})");
    db.with_table().script(&[&first, "begin", &insert(1), &first, &insert(2), "commit"]).said(&["int64:1"; 2]);
    db.holds(&[1, 2]);
}

fn a_change_does_not_depend_on_its_rows_being_read(db: &Database) {
    let (before, after) = db.pick([("", "RETURNING id"), ("", "RETURNING id"), ("OUTPUT inserted.id", "")]);
    let insert = format!("first INSERT INTO t (id) {before} {} {after}", db.numbers(100_000));
    says_parts(&db.with_table().script(&[&insert]), &["int64:"]);
    db.script(&["rows SELECT max(id) FROM t"]).said(&["int64:100000"]);
}

fn open_cursors_and_rows_set_aside_are_capped(db: &Database) {
    let (few, countless) = (format!("hold {}", db.numbers(3)), format!("hold {}", db.numbers(COUNTLESS)));
    let limited = db.limited(json!({"sql_cursors": 2, "disk": "1MB"}));
    let outcome = limited.script(&[&few, &few, &few, "release", &countless, "do SELECT 1", "release"]);
    says_parts(&outcome, &["`limits.sql_cursors`", "read 3", "set aside so that another statement could run"]);
}

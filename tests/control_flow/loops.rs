//! `for` and `foreach`.

use super::package;
use crate::support::{Outcome, json};

#[test]
fn a_for_loop_tests_before_each_pass() {
    let test = package(
        "
        variables: {i: 9, sum: 0}
        steps:
          - name: L
            for: {init: '@i = 0', while: '@i < 4', next: '@i = @i + 1'}
            steps: [{name: A, set: '@sum = @sum + @i'}]",
    );
    test.run(&[]).exits(0).starts("/L/A", 4).variable("sum", 6).variable("i", 4);
}

fn five_items(limit: &str, task: &str) -> Outcome {
    package(&format!(
        "
        variables: {{i: 0}}
        steps:
          - name: L
            max_errors: {limit}
            foreach: {{items: [1, 2, 3, 4, 5], into: i}}
            steps: [{{name: A, read: [i], {task}}}, {{name: B, after: [{{step: A, result: failure}}], OK}}]"
    ))
    .run(&[])
}

#[test]
fn a_loop_at_its_limit_finishes_the_pass_and_starts_no_other() {
    let second = "js: 'if (dts.variables.get(`i`) === 2) throw 1'";
    five_items("1", second).exits(1).starts("/L/A", 2).starts("/L/B", 1).ends("/L", "failure");
    five_items("unlimited", second).exits(1).starts("/L/A", 5).ends("/L", "success");
    five_items("3", "ERR").exits(1).starts("/L/A", 3).ends("/L", "failure");
    five_items("1", &format!("propagate_errors: false, {second}")).exits(0).starts("/L/A", 5);
}

#[test]
fn records_go_to_variables_by_key_or_position_in_their_types() {
    let test = package(
        "
        variables: {price: {type: decimal}, day: {type: datetime}, name: '', rows: [[1, x], [2, y]]}
        steps:
          - {name: Keys, foreach: {items: [{p: 0.10, d: 2027-03-01}], into: {price: p, day: 1}}, steps: []}
          - {name: Positions, foreach: {in: rows, into: {name: 1}}, steps: []}
          - {name: Missing, max_errors: 9, foreach: {in: rows, into: {name: 2}}, steps: []}",
    );
    let outcome = test.run(&[]);
    outcome.exits(1).variable("price", "0.10").variable("day", "2027-03-01T00:00:00").variable("name", "y");
    outcome.ends("/Missing", "failure").mentions("item 1: it has no position 2");
}

#[test]
fn items_for_a_string_variable_keep_their_spelling() {
    let test = package(
        "
        variables: {s: '', all: ''}
        steps: [{name: L, foreach: {items: [001, 1.10], into: s}, steps: [{name: A, set: '@all = @all + @s'}]}]",
    );
    test.run(&[]).exits(0).variable("all", "0011.10");
}

#[test]
fn the_collection_is_fixed_when_the_loop_starts() {
    let test = package(
        "
        variables: {rows: [1, 2]}
        steps: [{name: L, foreach: {in: rows}, steps: [{name: A, write: [rows], js: 'dts.variables.set(`rows`, [1, 2, 3])'}]}]",
    );
    test.run(&[]).exits(0).starts("/L/A", 2);
}

#[test]
fn files_come_sorted_and_none_is_a_warning() {
    let test = package(
        "
        variables: {f: ''}
        connections: {inbox: {folder: in}}
        steps:
          - {name: L, foreach: {files: /inbox/*.csv, into: f}, steps: [{name: A, read: [f], js: 'console.log(dts.variables.get(`f`))'}]}
          - {name: None, foreach: {files: /inbox/*.xml, into: f}, steps: [{name: A, OK}]}",
    );
    let test = test.file("in/b.csv", "").file("in/a.csv", "").file("in/a.csvx", "");
    test.run(&[]).exits(5).mentions("--allow-read");
    let outcome = test.run(&["--allow-read", "in"]);
    outcome.exits(0).said(&["/inbox/a.csv", "/inbox/b.csv"]).starts("/None/A", 0);
    outcome.has_event(json!({"event": "warning", "path": "/None", "code": -2147368956}));
}

#[test]
fn a_concurrent_pass_has_its_own_variables_also_in_expressions_and_handlers() {
    let test = package(
        "
        variables: {i: 0, twice: {expr: '@i * 2'}, sum: 0, seen: 0}
        handlers: {warning: [{name: H, set: '@seen = @seen + @i'}]}
        steps:
          - name: L
            variables: {own: 0}
            foreach: {items: [1, 2, 3], into: i, concurrent: 3}
            steps:
              - {name: A, set: '@own = @own + @twice'}
              - {name: B, js: 'dts.sleep(50); console.warn(`w`)'}
              - {name: C, set: '@sum = @sum + @own'}",
    );
    test.run(&[]).exits(0).variable("sum", 12).variable("seen", 6).variable("i", 0);
}

#[test]
fn a_header_that_fails_fails_the_loop_whatever_its_limit() {
    let test = package("{variables: {i: 0}, steps: [{name: L, max_errors: 9, for: {while: '1 / @i > 0'}, steps: []}]}");
    test.run(&[]).exits(1).fails("/L", "expression");
}

#[test]
fn a_loop_that_never_waits_still_times_out() {
    package("steps: [{name: L, timeout: 50ms, for: {while: 'TRUE'}, steps: []}]")
        .run(&[])
        .exits(1)
        .fails("/L", "timeout");
}

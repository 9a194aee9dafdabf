//! Continuing a run.

use super::package;
use crate::support::{Outcome, Test, json};

fn resume(test: &Test, earlier: &Outcome, args: &[&str]) -> Outcome {
    test.stepwell(&[&["resume", &earlier.run_id(), "--json"], args].concat())
}

fn says(name: &str) -> String {
    format!("{{name: {name}, js: console.log(`{name}`)}}")
}

#[test]
fn finished_steps_are_kept_with_their_writes_and_fire_no_handlers() {
    let test = package(
        "
        parameters: {Region: north}
        variables: {n: 0, rows: [], starts: 0}
        steps:
          - name: A
            write: [n, rows]
            handlers: {pre_execute: [{name: H, set: '@starts = @starts + 1'}]}
            js: 'dts.variables.set(`n`, 1); dts.variables.set(`rows`, [{id: 7}])'
          - {name: B, read: [$Package::Region], write: [n, rows], script: b.js}
          - {name: C, OK}",
    );
    test.write("b.js", "dts.variables.set('n', 99); throw 1");
    let first = test.run(&["--param", "Region=south"]);
    let second = resume(&test, first.exits(1), &[]);
    test.write(
        "b.js",
        "const get = n => dts.variables.get(n); console.log(get('n'), get('rows')[0].id, get('$Package::Region'))",
    );
    let third = resume(&test, second.exits(1), &[]);
    third.exits(0).said(&["1 7 south"]).mentions("b.js has changed").variable("starts", 1).ends("/C", "success");
    third.ends_with("/A", json!({"kept": true})).starts("/A", 0).starts("/A/@pre_execute/H", 0);
}

#[test]
fn a_loop_keeps_its_collection_and_its_finished_passes_around_a_failed_one() {
    let test = package(
        "
        max_errors: 9
        variables: {i: 0, sum: 0, items: [1, 2, 3]}
        steps:
          - name: L
            max_errors: 9
            foreach: {in: items, into: i}
            steps: [{name: A, read: [i], script: a.js}, {name: B, set: '@sum = @sum + @i'}]",
    );
    test.write("a.js", "if (dts.variables.get('i') === 2) throw 1");
    let first = test.run(&[]);
    first.exits(0).variable("sum", 4);
    test.write("a.js", "console.log(dts.variables.get('i'))");
    let second = resume(&test, &first, &["--set", "items=[9]"]);
    second.exits(0).said(&["2"]).variable("sum", 6).variable("i", 3).ends_with("/", json!({"errors": 0}));
}

#[test]
fn a_branch_that_was_not_taken_stays_untaken() {
    let test = package(
        "
        variables: {n: 0}
        steps:
          - {name: A, set: '@n = 5'}
          - {name: Small, after: {step: A, when: '@n < 3'}, OK}
          - {name: Big, after: {step: A, when: '@n >= 3'}, set: '@n = 0'}
          - {name: Last, script: last.js}",
    );
    let test = test.file("last.js", "throw 1");
    let first = test.run(&[]);
    test.write("last.js", "");
    resume(&test, first.exits(1), &[]).exits(0).ends("/Small", "skipped").starts("/Big", 0).starts("/Last", 1);
}

#[test]
fn from_runs_a_finished_step_again_or_passes_over_a_failed_one() {
    let test = package(&format!("steps: [{}, {}, {{name: Bad, ERR}}, {}]", says("A"), says("B"), says("C")));
    let first = test.run(&[]);
    resume(&test, &first, &["--from", "/B"]).exits(1).said(&["B"]);
    resume(&test, &first, &["--from", "/C"]).exits(0).said(&["C"]);
    resume(&test, &first, &["--from", "/D"]).exits(6).mentions("no step /D");
}

#[test]
fn a_sensitive_value_is_given_or_made_again() {
    let test = package(
        "
        parameters: {Key: {sensitive: true}}
        variables: {token: {type: string, sensitive: true}}
        steps:
          - {name: Log in, set: '@token = @[$Package::Key] + \"!\"'}
          - {name: Load, OK}
          - {name: Last, read: [token], script: last.js}",
    );
    let test = test.file("last.js", "throw 1");
    let first = test.run(&["--param", "Key=hunter2"]);
    test.write("last.js", "console.log(dts.variables.get('token').length)");
    resume(&test, &first, &[]).exits(5).mentions("--param Key=");
    resume(&test, &first, &["--param", "Key=hunter2"]).exits(0).said(&["8"]).starts("/Log in", 1).starts("/Load", 0);
}

#[test]
fn a_running_run_and_a_kept_step_that_is_gone_are_refused() {
    let test = package(&format!("steps: [{}, {{name: B, js: 'console.log(`up`); dts.sleep(60000)'}}]", says("A")));
    let running = test.start(&[]).wait_for("up");
    test.stepwell(&["resume", &running.run_id()]).exits(5).mentions("still running");
    let first = running.signal(crate::support::Signal::KILL).finish();
    test.write_package(&format!("steps: [{}]", says("B")));
    resume(&test, &first, &[]).exits(5).mentions("/A finished in that run");
    test.stepwell(&["resume", "999"]).exits(4);
}

crate::also_on_postgres!(
    a_loop_keeps_its_collection_and_its_finished_passes_around_a_failed_one,
    a_sensitive_value_is_given_or_made_again
);

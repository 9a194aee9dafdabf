//! Stopping a run or a step.

use super::package;
use crate::support::{Signal, json};

#[test]
fn a_task_that_asks_gets_its_grace_and_no_more() {
    let test = package(
        "
        steps:
          - name: A
            grace: 300ms
            js: 'dts.events.fireQueryCancel(); console.log(`up`); while (!dts.events.fireQueryCancel()) dts.sleep(5); console.log(`tidied`); for (;;) {}'
          - {name: B, after: [{step: A, result: completion}], OK}",
    );
    let outcome = test.start(&[]).wait_for("up").signal(Signal::INT).finish();
    outcome.exits(3).said(&["up", "tidied"]).ends_with("/A", json!({"result": "stopped", "errors": 0})).starts("/B", 0);
}

#[test]
fn finally_outlives_one_stop_but_not_two() {
    let test = package(
        "
        finally: [{name: F, js: 'console.log(dts.variables.get(`System::Result`)); dts.sleep(60000)'}, {name: G, OK}]
        steps: [{name: A, js: 'console.log(`up`); dts.sleep(60000)'}]",
    );
    let outcome = test.start(&[]).wait_for("up").signal(Signal::TERM).wait_for("stopped").signal(Signal::TERM).finish();
    outcome.exits(3).ends("/@finally/F", "stopped").starts("/@finally/G", 0);
}

#[test]
fn a_stopped_step_ends_its_loop_unless_that_absorbs_it() {
    let yaml = |absorb: bool| {
        format!(
            "
            steps:
              - name: L
                absorb_stops: {absorb}
                foreach: {{items: [1, 2]}}
                steps:
                  - name: A
                    stop_when: '@[System::ProgressCount] == 7 && @[System::ElapsedSeconds] > 0'
                    js: 'dts.events.fireProgress(`p`, 1, 7); dts.sleep(60000)'
                  - {{name: B, after: [{{step: A, result: failure}}], OK}}"
        )
    };
    package(&yaml(false)).run(&[]).exits(3).starts("/L/A", 1).starts("/L/B", 1).ends("/L", "stopped");
    package(&yaml(true)).run(&[]).exits(0).starts("/L/A", 2).ends("/L/A", "stopped");
}

#[test]
fn a_stop_when_that_fails_fails_its_step() {
    let test =
        package("{variables: {n: 0}, steps: [{name: A, retry: {}, stop_when: '1 / @n > 0', js: dts.sleep(60000)}]}");
    test.run(&[]).exits(1).ends_with("/A", json!({"reason": "expression", "attempts": 1}));
}

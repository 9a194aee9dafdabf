//! Retries and timeouts.

use super::package;
use crate::support::json;

#[test]
fn a_failed_attempt_is_undone_but_for_what_handlers_wrote() {
    let test = package(
        "
        variables: {n: 0, seen: 0}
        handlers: {error: [{name: H, set: '@seen = @seen + 1'}]}
        steps:
          - name: S
            retry: {times: 5, initial: 1ms}
            variables: {own: 0}
            steps:
              - {name: A, set: ['@own = @own + 1', '@n = @n + @own', '@seen = @seen + 0']}
              - {name: B, js: 'if (dts.variables.get(`System::Attempt`) < 3) throw 1'}",
    );
    let outcome = test.run(&[]);
    outcome.exits(0).variable("n", 1).variable("seen", 2).starts("/S", 1).starts("/S/A", 3);
    outcome.ends_with("/S", json!({"attempts": 3, "errors": 0})).ends_with("/", json!({"errors": 0}));
}

#[test]
fn waits_grow_to_their_cap() {
    let outcome =
        package("steps: [{name: A, retry: {times: 4, initial: 2ms, multiplier: 3, max: 20ms}, ERR}]").run(&[]);
    let waits: Vec<_> =
        outcome.matching(json!({"event": "retry"})).iter().map(|event| event["wait_ms"].clone()).collect();
    assert_eq!(waits, [2, 6, 18, 20]);
    outcome.exits(1).ends_with("/A", json!({"attempts": 5})).ends_with("/", json!({"errors": 1}));
}

#[test]
fn fail_package_reaches_beyond_a_retrying_step_only_from_its_last_attempt() {
    let yaml = |attempts: u32| {
        format!(
            "
            max_errors: unlimited
            steps:
              - name: S
                retry: {{times: 1, initial: 1ms}}
                steps: [{{name: A, fail_package: true, js: 'if (dts.variables.get(`System::Attempt`) <= {attempts}) throw 1'}}]
              - {{name: B, after: [{{step: S, result: completion}}], OK}}"
        )
    };
    package(&yaml(1)).run(&[]).exits(0).ends("/B", "success");
    package(&yaml(2)).run(&[]).exits(1).ends("/B", "skipped");
}

#[test]
fn timeout_ends_the_retries_and_attempt_timeout_one_attempt() {
    let test = package(
        "
        parallel: true
        steps:
          - {name: A, timeout: 500ms, retry: {initial: 1h, max: 1h}, ERR}
          - {name: B, retry: {times: 2, initial: 1ms, attempt_timeout: 50ms}, js: dts.sleep(60000)}",
    );
    let outcome = test.run(&[]);
    outcome.exits(1).ends_with("/A", json!({"reason": "timeout", "attempts": 1}));
    outcome.ends_with("/B", json!({"reason": "timeout", "attempts": 3})).mentions("attempt_timeout");
}

#[test]
fn a_retrying_step_keeps_its_variables_but_not_its_slot_while_it_waits() {
    let test = package(
        "
        parallel: true
        max_concurrent: 1
        variables: {n: 0}
        steps:
          - name: A
            write: [n]
            retry: {times: 1, initial: 500ms}
            js: 'console.log(`A`); if (dts.variables.get(`System::Attempt`) < 2) throw 1'
          - {name: Writer, write: [n], js: console.log(`writer`)}
          - {name: Other, js: console.log(`other`)}",
    );
    test.run(&[]).exits(0).said(&["A", "other", "A", "writer"]);
}

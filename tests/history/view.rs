//! `show --json` on runs that are over.

use super::{columns, has, show, step};
use crate::support::{Test, json};

#[test]
fn the_outline_has_every_step_with_its_constraints_and_limits() {
    let test = Test::package(
        "
        variables: {n: 0}
        max_errors: unlimited
        steps:
          - {name: Report, set: '@n = 5', after: [{step: Load, result: failure, when: '@n == 0'}]}
          - {name: Load, description: Reads it, js: throw new Error('no file'), fuel: 1e9, memory: 64MiB, after: []}
          - {name: Then, steps: [{name: Inner, set: '@n = 1'}]}
          - {name: Call, package: child.yaml, after: [Report], max_errors: {expr: '@n + 1'}}
        handlers:
          warning: [{name: Never, set: '@n = 2'}]
        finally: [{name: Tidy, set: '@n = @n + 1'}]
        ",
    )
    .file("child.yaml", "{name: child, variables: {m: 0}, steps: [{name: Off, disabled: true, set: '@m = 1'}]}");
    test.run(&[]).exits(0);
    test.write_package("steps: []");
    let view = show(&test, "1");
    has(&view, json!({"run": 1, "package": "p", "status": "success", "errors": 1, "has_outline": true}));
    assert_eq!(
        columns(&view["steps"], &["path", "kind", "parent", "state", "errors"]),
        [
            "/ steps null success 1",
            "/Report set 0 success 0",
            "/Load script 0 failure 1",
            "/Then steps 0 skipped 0",
            "/Then/Inner set 3 not_run 0",
            "/Call package 0 success 0",
            "/Call/child steps 5 success 0",
            "/Call/child/Off set 6 disabled 0",
            "/@warning handler 0 not_run 0",
            "/@warning/Never set 8 not_run 0",
            "/@finally handler 0 success 0",
            "/@finally/Tidy set 10 success 0",
        ]
    );
    has(step(&view, "/"), json!({"max_errors": {"value": null, "expression": null}, "children": [1, 2, 3, 5, 8, 10]}));
    has(
        step(&view, "/Report"),
        json!({"after": [{"from": 2, "outcome": "failure", "when": "@n == 0", "or_when": null}]}),
    );
    has(step(&view, "/Call"), json!({"max_errors": {"value": 6, "expression": "@n + 1"}}));
    let load = step(&view, "/Load");
    has(load, json!({"description": "Reads it", "reason": "exception", "attempts": 1}));
    let limits = ["max_errors", "fuel_limit", "memory_limit"].map(|key| load[key]["value"].as_u64().unwrap());
    assert_eq!(limits, [1, 1_000_000_000, 64 << 20]);
    assert!(load["fuel"].as_u64() > Some(0) && load["memory_bytes"].as_u64() > Some(0));
    assert!(load["first_error"].as_str().unwrap().contains("no file"));
    assert_eq!(columns(&view["notable_errors"], &["path"]), ["/Load"]);
    assert_eq!(
        columns(&view["variables"], &["scope", "name", "type", "value"]),
        ["/ n int64 6", "/Call/child m int64 null"]
    );
}

#[test]
fn passes_and_attempts_are_counted_and_drawn() {
    let test = Test::package(
        "
        variables: {i: 0}
        max_errors: unlimited
        steps:
          - name: Loop
            max_errors: 5
            for: {init: '@i = 0', while: '@i < 3', next: '@i = @i + 1'}
            steps:
              - name: Box
                max_errors: 2
                steps: [{name: Divide, set: '@i = @i + 0 / (@i - 1)', retry: {times: 1, initial: 1ms}}]
        ",
    );
    test.run(&[]).exits(0);
    let view = show(&test, "1");
    assert_eq!(
        columns(&view["steps"], &["name", "state", "passes", "errors"]),
        ["p success 0 1", "Loop success 3 1", "Box success 0 1", "Divide mixed 0 1"]
    );
    let divide = step(&view, "/Loop/Box/Divide");
    has(&divide["results"], json!({"success": 2, "failure": 1}));
    assert_eq!(columns(&divide["spans"], &["state"]), ["success", "failure", "failure", "success"]);
    has(divide, json!({"started": divide["spans"][0]["start"], "ended": divide["spans"][3]["end"]}));
}

#[test]
fn a_resumed_run_shows_what_it_kept_and_the_two_point_at_each_other() {
    let test =
        Test::package("{name: p, variables: {n: 0}, steps: [{name: A, set: '@n = 1'}, {name: B, set: '@n = @n / 0'}]}");
    test.run(&[]).exits(1);
    test.stepwell(&["resume", "1"]).exits(1);
    has(&show(&test, "1"), json!({"resumed_from": null, "resumed_by": 2}));
    let view = show(&test, "2");
    has(&view, json!({"resumed_from": 1, "resumed_by": null}));
    assert_eq!(columns(&view["steps"], &["state"]), ["failure", "kept", "failure"]);
}

#[test]
fn a_run_without_an_outline_is_shown_from_what_it_recorded() {
    let test = Test::package("{name: p, variables: {n: 0}, steps: [{name: Box, steps: [{name: A, set: '@n = 1'}]}]}");
    test.run(&[]).exits(0);
    test.run(&["--log-level", "none"]).exits(0);
    rusqlite::Connection::open(test.home().join("catalog.db")).unwrap().execute("DELETE FROM run_outline", []).unwrap();
    let view = show(&test, "1");
    has(&view, json!({"has_outline": false}));
    assert_eq!(
        columns(&view["steps"], &["name", "kind", "state"]),
        ["p steps success", "Box steps success", "A task success"]
    );
    assert_eq!(columns(&view["variables"], &["name", "value"]), ["n 1"]);
    assert_eq!(columns(&show(&test, "2")["steps"], &["name", "state"]), ["p success"]);
}

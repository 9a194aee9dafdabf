//! Handlers and `finally`.

use super::package;
use crate::support::json;

fn three_levels(settings: &str) -> crate::support::Outcome {
    let handler = |level| {
        format!(
            "handlers: {{error: [{{name: H, js: 'console.log(`{level}`, dts.variables.get(`System::SourceName`))'}}]}}"
        )
    };
    let (a, s, p) = (handler("A"), handler("S"), handler("P"));
    package(&format!("{{{p}, steps: [{{name: S, {s}, steps: [{{name: A, {a}, {settings} ERR}}]}}]}}")).run(&[])
}

#[test]
fn an_event_climbs_from_its_source_unless_errors_do_not_propagate() {
    three_levels("").exits(1).said(&["A A", "S A", "P A"]).ends("/S/A/@error/H", "success");
    three_levels("propagate_errors: false,").exits(0).said(&["A A"]).mentions("bad row");
}

#[test]
fn error_runs_for_each_error_and_task_failed_once_after_the_last_attempt() {
    let test = package(
        "
        variables: {e: 0, f: 0}
        handlers: {error: [{name: H, set: '@e = @e + 1'}], task_failed: [{name: H, set: '@f = @f + 1'}]}
        steps: [{name: A, retry: {times: 1, initial: 1ms}, js: 'for (const i of [1, 2, 3]) dts.events.fireError(i, `t`, `e`)'}]",
    );
    test.run(&[]).exits(1).variable("e", 6).variable("f", 1);
}

#[test]
fn every_event_has_a_handler_that_sees_it() {
    let show = |names: &str| {
        format!(
            "[{{name: H, js: 'console.log(...`{names}`.split(` `).map(n => `${{dts.variables.get(`System::` + n)}}`))'}}]"
        )
    };
    let test = package(&format!(
        "
        steps:
          - name: A
            variables: {{v: {{value: 0, notify: true}}}}
            write: [v]
            handlers:
              pre_execute: {}
              information: {}
              warning: {}
              progress: {}
              custom:Ping: {}
              variable_changed: {}
              post_execute: {}
            js: |
              dts.events.fireInformation(3, 'part', 'hello')
              dts.events.fireWarning(4, 'part', 'careful')
              dts.events.fireProgress('reading', 40, 400)
              dts.events.fireCustomEvent('Ping', 'pong', [1, 2])
              dts.variables.set('v', 5); dts.variables.set('v', 5)
              dts.executionValue = 9",
        show("SourcePath"),
        show("ErrorCode SubComponent"),
        show("ErrorDescription"),
        show("PercentComplete ProgressCount ProgressDescription"),
        show("EventName EventText EventArguments"),
        show("VariableName VariableValue"),
        show("Result ExecutionValue"),
    ));
    test.run(&[]).exits(0).said(&[
        "/A",
        "hello",
        "3 part",
        "careful",
        "40 400 reading",
        "Ping pong 1,2",
        "v 5",
        "success 9",
    ]);
}

#[test]
fn a_handlers_events_stay_within_it_but_its_errors_count() {
    let test = package(
        "
        variables: {v: {value: 0, notify: true}}
        handlers:
          error: [{name: H, ERR, handlers: {error: [{name: Inner, set: '@v = @v + 1'}]}}]
          variable_changed: [{name: H, set: '@v = @v + 100'}]
        steps: [{name: A, ERR}]",
    );
    test.run(&[]).exits(1).starts("/@error/H", 1).variable("v", 1).ends_with("/", json!({"errors": 2}));
}

#[test]
fn a_handler_never_waits_for_the_step_that_set_it_off() {
    let test = package(
        "
        max_concurrent: 1
        variables: {n: 0}
        handlers: {warning: [{name: H, set: '@n = @n + 10'}]}
        steps:
          - name: S
            retry: {times: 1}
            steps: [{name: A, write: [n], js: 'console.warn(`w`); dts.variables.set(`n`, dts.variables.get(`n`) + 1)'}]",
    );
    test.run(&[]).exits(0).variable("n", 11);
}

#[test]
fn a_timeout_ends_the_handler_that_its_task_waits_for() {
    let test = package(
        "
        handlers: {warning: [{name: Slow, js: dts.sleep(60000)}], error: [{name: After, OK}]}
        steps: [{name: A, timeout: 500ms, js: console.warn(`w`)}]",
    );
    test.run(&[]).exits(1).fails("/A", "timeout").ends("/@warning/Slow", "stopped").ends("/@error/After", "success");
}

#[test]
fn finally_sees_the_result_and_the_last_error_and_can_fail_its_owner() {
    let test = package(
        "
        max_errors: 9
        parallel: true
        steps:
          - name: Slow
            timeout: 100ms
            steps: [{name: A, js: dts.sleep(60000)}]
            finally: [{name: F, js: 'console.log(dts.variables.get(`System::Result`), dts.variables.get(`System::ErrorDescription`))'}]
          - {name: Fine, OK, finally: [{name: F, ERR}]}",
    );
    let outcome = test.run(&[]);
    outcome.exits(0).said(&["failure the step took longer than 100ms (`timeout`)"]);
    outcome.ends("/Slow/A", "stopped").fails("/Slow", "timeout").fails("/Fine", "errors");
}

#[test]
fn a_handler_can_tell_the_packages_own_events_by_their_id() {
    let test = package(
        "
        handlers: {pre_execute: [{name: H, if: '@[System::SourceID] == @[System::PackageID]', OK}]}
        steps: [{name: A, OK}]",
    );
    test.run(&[]).exits(0).starts("/@pre_execute/H", 1);
}

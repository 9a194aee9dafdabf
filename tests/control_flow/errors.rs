//! Error counts and results.

use super::package;
use crate::support::json;

fn firing(errors: u32, limit: &str, package_limit: &str) -> crate::support::Outcome {
    package(&format!(
        "
        max_errors: {package_limit}
        steps:
          - {{name: A, max_errors: {limit}, js: 'for (let i = 0; i < {errors}; i++) dts.events.fireError(i, `t`, `e`)'}}
          - {{name: B, OK}}"
    ))
    .run(&[])
}

#[test]
fn a_script_goes_on_after_an_error() {
    let yaml = "
        variables: {n: 0}
        steps: [{name: A, write: [n], js: 'dts.events.fireError(1, `t`, `e`); dts.variables.set(`n`, 1)'}]";
    package(yaml).run(&[]).exits(1).fails("/A", "errors").fails("/", "errors").variable("n", 1);
}

#[test]
fn each_level_fails_when_the_count_reaches_its_own_limit() {
    firing(2, "3", "3").exits(0).ends_with("/A", json!({"result": "success", "errors": 2}));
    firing(3, "3", "3").exits(1).ends("/A", "failure");
    firing(2, "3", "1").exits(1).ends("/A", "success").ends("/B", "success").ends_with("/", json!({"errors": 2}));
    firing(1, "1", "5").exits(0).ends("/A", "failure").ends("/B", "skipped");
    firing(100, "unlimited", "unlimited").exits(0).ends_with("/", json!({"errors": 100}));
}

#[test]
fn a_tolerant_container_lets_its_successor_run_but_the_package_still_counts() {
    let test = package("steps: [{name: S, max_errors: unlimited, steps: [{name: A, ERR}]}, {name: B, OK}]");
    test.run(&[]).exits(1).ends("/S/A", "failure").ends("/S", "success").ends("/B", "success");
}

#[test]
fn nested_levels_can_alternate() {
    let test =
        package("{max_errors: 2, steps: [{name: O, steps: [{name: I, max_errors: 2, steps: [{name: A, ERR}]}]}]}");
    test.run(&[]).exits(0).ends("/O/I/A", "failure").ends("/O/I", "success").ends("/O", "failure");
}

#[test]
fn an_exception_is_one_error_and_a_caught_one_is_none() {
    let test =
        package("steps: [{name: A, js: 'try { throw 1 } catch {}'}, {name: B, max_errors: 9, js: 'throw Error(`x`)'}]");
    test.run(&[]).exits(1).ends("/A", "success").fails("/B", "exception").ends_with("/", json!({"errors": 1}));
}

#[test]
fn a_reported_failure_adds_an_error_only_if_the_task_fired_none() {
    let test = package(
        "
        max_errors: 3
        parallel: true
        steps:
          - {name: Quiet, js: 'dts.taskResult = `failure`'}
          - {name: Loud, max_errors: 9, js: 'dts.events.fireError(1, `t`, `e`); dts.taskResult = `failure`'}",
    );
    test.run(&[]).exits(0).fails("/Quiet", "reported").fails("/Loud", "reported").ends_with("/", json!({"errors": 2}));
}

#[test]
fn warnings_and_information_never_fail_a_step_and_are_all_delivered() {
    let outcome = package(
        "
        steps:
          - name: A
            js: |
              for (let i = 0; i < 50; i++) dts.events.fireWarning(i, 't', 'w')
              for (const text of ['one', 'two']) dts.events.fireInformation(0, 't', text, '', 0, false)",
    )
    .run(&[]);
    assert_eq!(outcome.exits(0).said(&["one", "two"]).texts("warning").len(), 50);
}

#[test]
fn reaching_the_limit_interrupts_nothing() {
    let test = package("steps: [{name: X, js: dts.sleep(100)}, {name: Y, OK}, {name: A, after: [], ERR}]");
    test.run(&[]).exits(1).ends("/X", "success").ends("/Y", "success");
}

#[test]
fn a_halt_reaches_nested_steps_but_not_handlers_or_finally() {
    let test = package(
        "
        on_max_errors: halt
        finally: [{name: F, OK}]
        handlers: {task_failed: [{name: H, OK}]}
        steps:
          - {name: S, max_errors: 9, steps: [{name: A, ERR}, {name: B, after: [{step: A, result: failure}], OK}]}
          - {name: C, OK}",
    );
    let outcome = test.run(&[]);
    outcome.exits(1).ends("/S/B", "skipped").ends("/C", "skipped");
    outcome.ends("/@finally/F", "success").ends("/@task_failed/H", "success");
}

#[test]
fn fail_package_starts_nothing_more_and_fails_what_it_cuts_short() {
    let test = package(
        "
        max_errors: unlimited
        variables: {failed: false}
        parallel: true
        steps:
          - name: S
            steps:
              - {name: X, read: [failed], js: 'console.log(`up`); while (!dts.variables.get(`failed`)) dts.sleep(5)'}
              - {name: Y, OK}
          - {name: A, fail_package: true, js: 'dts.sleep(100); throw 1', finally: [{name: F, set: '@failed = TRUE'}]}
          - {name: B, after: [{step: A, result: completion}], OK}",
    );
    test.run(&[]).exits(1).ends("/S/X", "success").ends("/S/Y", "skipped").ends("/S", "failure").ends("/B", "skipped");
}

#[test]
fn fail_parent_fails_one_level_whatever_its_limit() {
    let test = package(
        "{max_errors: 9, steps: [{name: S, max_errors: unlimited, steps: [{name: A, fail_parent: true, ERR}]}]}",
    );
    test.run(&[]).exits(0).fails("/S", "child");
}

#[test]
fn a_forced_result_steers_constraints_and_keeps_the_counts() {
    let failed = package("steps: [{name: A, force_result: failure, OK}, {name: B, OK}]").run(&[]);
    failed.exits(1).fails("/A", "forced").ends("/B", "skipped").ends_with("/", json!({"errors": 1}));
    let rescued = package("steps: [{name: A, force_result: success, ERR}, {name: B, OK}]").run(&[]);
    rescued.exits(1).ends_with("/A", json!({"result": "success", "errors": 1})).ends("/B", "success");
}

#[test]
fn past_the_log_quota_errors_still_count_and_the_cut_is_marked() {
    let outcome = package(
        "
        max_errors: unlimited
        steps: [{name: A, js: 'for (let i = 0; i < 500; i++) dts.events.fireError(i, `t`, `e`); throw Error(`last`)'}]",
    )
    .file("proxy.yaml", "limits: {log: 4KiB}")
    .run(&["--proxy", "proxy.yaml"]);
    outcome.exits(0).ends_with("/", json!({"errors": 501})).mentions("last");
    assert!(outcome.texts("error").len() < 50);
    assert!(matches!(outcome.texts("warning")[..], [cut] if cut.contains("limits.log")));
}

#[test]
fn a_run_past_a_ceiling_ends_and_fails_without_its_finally() {
    let spin = "{name: A, js: 'for (;;) {}'}";
    let cases = [
        ("timeout: 200ms", spin, "timeout"),
        ("fuel: 50000000", spin, "fuel"),
        ("steps: 40", "{name: L, for: {while: 'TRUE'}, steps: []}", "limit"),
        ("pending: 2", "{name: L, foreach: {items: [1, 2, 3, 4], concurrent: 4}, steps: [{name: A, OK}]}", "limit"),
        ("journal: 10KB", "{name: L, for: {while: 'TRUE'}, steps: [{name: A, set: '@s = @s + \"x\"'}]}", "limit"),
    ];
    for (ceiling, step, reason) in cases {
        let yaml = format!("{{max_errors: unlimited, variables: {{s: ''}}, finally: [{spin}], steps: [{step}]}}");
        let outcome = package(&yaml)
            .file("proxy.yaml", format!("limits: {{run: {{{ceiling}}}}}"))
            .run(&["--proxy", "proxy.yaml"]);
        let setting = ceiling.split(':').next().unwrap();
        outcome.exits(1).fails("/", reason).mentions(&format!("limits.run.{setting}")).starts("/@finally/A", 0);
    }
}

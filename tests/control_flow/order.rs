//! Constraints, disabled steps and concurrency.

use super::package;

#[test]
fn a_failure_takes_the_failure_and_completion_branches_and_still_fails_the_package() {
    let test = package(
        "
        steps:
          - {name: A, ERR}
          - {name: B, OK}
          - {name: C, after: [{step: B, result: completion}], OK}
          - {name: D, after: [{step: A, result: failure}], OK}
          - {name: E, after: [{step: A, result: completion}], OK}",
    );
    test.run(&[]).exits(1).ends("/B", "skipped").ends("/C", "skipped").ends("/D", "success").ends("/E", "success");
}

#[test]
fn a_container_completes_though_its_last_step_is_skipped() {
    let test = package(
        "steps: [{name: S, steps: [{name: A, ERR}, {name: B, OK}]}, {name: C, after: [{step: S, result: completion}], OK}]",
    );
    test.run(&[]).exits(1).ends("/C", "success");
}

#[test]
fn a_disabled_step_is_a_success_for_what_follows() {
    let test = package(
        "
        variables: {go: false}
        steps:
          - {name: A, disabled: true, steps: [{name: Inner, ERR}]}
          - {name: B, if: '@go', ERR}
          - {name: C, OK}
          - {name: D, after: [{step: A, result: failure}], OK}",
    );
    let outcome = test.run(&[]);
    outcome.exits(0).ends("/A", "disabled").ends("/B", "disabled").ends("/C", "success").ends("/D", "skipped");
    outcome.starts("/B", 0).never_mentions("Inner");
}

#[test]
fn expressions_narrow_and_widen_constraints() {
    let test = package(
        "
        max_errors: 9
        steps:
          - {name: Bad, ERR}
          - {name: Good, after: [], OK}
          - {name: Any result, after: [{step: Bad, result: completion, when: 'TRUE'}], OK}
          - {name: Narrowed, after: [{step: Good, when: 'FALSE'}], OK}
          - {name: Widened, after: [{step: Bad, or_when: 'TRUE'}], OK}
          - {name: After skipped, after: [{step: Narrowed, or_when: 'TRUE'}], OK}",
    );
    let outcome = test.run(&[]);
    outcome.exits(0).ends("/Any result", "success").ends("/Narrowed", "skipped").ends("/Widened", "success");
    outcome.ends("/After skipped", "skipped");
}

#[test]
fn exclusive_branches_meet_only_with_join_any() {
    let test = package(
        "
        variables: {n: 0, v: 0}
        steps:
          - {name: A, write: [n], value_into: v, js: 'dts.variables.set(`n`, 5); dts.executionValue = 7'}
          - {name: B, after: [{step: A, when: '@n > 3 && @v == 7'}], OK}
          - {name: C, after: [{step: A, when: '@n <= 3'}], OK}
          - {name: All, after: [B, C], OK}
          - {name: Any, after: [B, C], join: any, OK}
          - {name: Once, after: [A, B], join: any, OK}",
    );
    test.run(&[]).exits(0).ends("/B", "success").ends("/All", "skipped").starts("/Any", 1).starts("/Once", 1);
}

#[test]
fn a_condition_that_fails_or_is_null_is_an_error() {
    for condition in ["1 / @zero > 0", "@nothing"] {
        let head = "max_errors: unlimited\nvariables: {zero: 0, nothing: {type: bool}}\n";
        let constraint =
            format!("{head}steps: [{{name: A, OK}}, {{name: B, after: {{step: A, when: '{condition}'}}, OK}}]");
        package(&constraint).run(&[]).exits(1).fails("/", "expression").ends("/B", "skipped").mentions("p.yaml:3");
        let own = format!("{head}steps: [{{name: A, if: '{condition}', js: console.log(1)}}]");
        package(&own).run(&[]).exits(0).fails("/A", "expression").said(&[]);
    }
}

/// Each of `count` tasks waits until all have started.
fn rendezvous(count: usize) -> String {
    let names: Vec<String> = (0..count).map(|n| format!("v{n}")).collect();
    let variables: Vec<String> = names.iter().map(|name| format!("{name}: false")).collect();
    let script = |name| {
        format!("dts.variables.set(`{name}`, true); while (!{names:?}.every(v => dts.variables.get(v))) dts.sleep(5)")
    };
    let step =
        |name| format!("{{name: {name}, timeout: 30s, read: {names:?}, write: [{name}], js: '{}'}}", script(name));
    format!(
        "variables: {{{}}}, steps: [{}]",
        variables.join(", "),
        names.iter().map(step).collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn a_containers_own_limit_replaces_the_default() {
    let count = std::thread::available_parallelism().unwrap().get() + 4;
    let yaml = format!("steps: [{{name: S, parallel: true, max_concurrent: {count}, {}}}]", rendezvous(count));
    package(&yaml).run(&[]).exits(0);
}

#[test]
fn tasks_beyond_the_limit_wait_and_start_in_the_files_order() {
    let step = |name| format!("{{name: {name}, js: 'console.log(`{name}`); dts.sleep(20); console.log(`{name}`)'}}");
    let yaml = format!("{{parallel: true, max_concurrent: 1, steps: [{}]}}", ["A", "B", "C"].map(step).join(", "));
    package(&yaml).run(&[]).exits(0).said(&["A", "A", "B", "B", "C", "C"]);
}

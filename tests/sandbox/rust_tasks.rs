use super::with_guests;
use crate::support::{Outcome, Signal, json};

fn run(args: &str) -> Outcome {
    with_guests(&format!("steps: [{{name: A, script: task.wasm, args: [{args}]}}]")).run(&[])
}

fn progress(outcome: &Outcome) -> Vec<(i64, i64)> {
    let events = outcome.matching(json!({"event": "progress"}));
    events.iter().map(|event| (event["percent"].as_i64().unwrap(), event["count"].as_i64().unwrap())).collect()
}

#[test]
fn events_and_printed_lines_keep_their_order() {
    let outcome = run("events");
    let events = outcome.events.iter().filter(|event| event["event"] != "task_failed");
    let told: Vec<_> =
        events.filter_map(|event| Some(format!("{} {}", event["event"].as_str()?, event["text"].as_str()?))).collect();
    assert_eq!(
        told.join(", "),
        "information one, information two, warning three, warning four, error five, progress six, custom seven, \
         log eight, information nine"
    );
    outcome.has_event(json!({"text": "two", "code": 2, "sub_component": "Reader"}));
    outcome.has_event(json!({"name": "Seven", "arguments": [7, "vii"]})).fails("/A", "errors");
}

#[test]
fn every_type_of_variable_crosses_both_ways() {
    let test = with_guests(
        r#"
        parameters: {Region: north}
        variables:
          Flag: false
          Small: {type: int32, value: 1}
          Big: 9007199254740992
          Real: 1.25
          Text: ""
          Money: {type: decimal, value: "12.50"}
          When: {type: datetime, value: "2027-01-31T18:00:00"}
          List: [1]
          Blob: {type: bytes, value: null}
          Gone: here
        steps:
          - name: A
            script: task.wasm
            args: [variables]
            read: [$Package::Region]
            write: [Flag, Small, Big, Real, Text, Money, When, List, Blob, Gone]
        "#,
    );
    let variables = json!({
        "Flag": true, "Small": 2, "Big": 9007199254740993_i64, "Real": 2.5, "Text": "northé", "Money": "-12.50",
        "When": "2027-01-31T18:00:00+01:00", "List": [[1], 2], "Blob": "aGk=", "Gone": null,
    });
    test.run(&[]).exits(0).ends_with("/", json!({"variables": variables}));
}

#[test]
fn mistakes_with_variables_can_be_handled() {
    let test = with_guests(
        "
        variables: {Hidden: 1, Big: 5000000000}
        steps: [{name: A, script: task.wasm, args: [mistakes], write: [Big]}]
        ",
    );
    let outcome = test.run(&[]);
    outcome.exits(0).variable("Big", 5_000_000_000_i64).mentions("`read`").mentions("cannot be read as i32");
    assert_eq!(outcome.texts("information").len(), 5);
}

#[test]
fn what_a_task_returns_is_its_execution_value() {
    let test = with_guests("variables: {n: 0}\nsteps: [{name: A, script: task.wasm, args: [value], value_into: n}]");
    test.run(&[]).exits(0).variable("n", 7);
    run("bad-value").fails("/A", "exception").mentions("execution value");
}

#[test]
fn a_task_can_report_failure() {
    run("failure").exits(1).fails("/A", "reported");
}

#[test]
fn a_returned_error_names_its_place_and_keeps_its_code() {
    run("question-mark, x").fails("/A", "exception").mentions("invalid digit found in string (at task/src/lib.rs:");
    run("fault").has_event(json!({"event": "error", "code": 547})).mentions("no such customer");
}

#[test]
fn a_panic_is_one_error_with_its_message_and_place() {
    let outcome = run("panic");
    outcome.fails("/A", "exception");
    let [error] = outcome.texts("error")[..] else { panic!("{outcome}") };
    assert!(error.starts_with("the task panicked at task/src/lib.rs:"), "{error}");
    assert!(error.ends_with(": row 1 is short\nby two columns"), "{error}");
    assert_eq!(outcome.texts("warning"), [""; 0]);
}

#[test]
fn progress_is_fired_only_when_there_is_news() {
    assert_eq!(progress(&run("tenths")), (1..=10).map(|tenth| (tenth * 10, tenth * 100)).collect::<Vec<_>>());
    assert_eq!(progress(&run("bytes")), [(25, 250), (100, 1000)]);
    assert_eq!(progress(&run("unknown-length")).last(), Some(&(100, 3)));
}

#[test]
fn each_attempt_gets_a_fresh_instance() {
    let step = "script: task.wasm, args: [count-runs]";
    with_guests(&format!("steps: [{{name: A, {step}}}, {{name: B, {step}}}]")).run(&[]).said(&["0", "0"]);
}

#[test]
fn a_task_that_asks_whether_to_stop_may_tidy_up() {
    let test = with_guests("steps: [{name: A, script: task.wasm, args: [tidy]}]");
    test.start(&[]).wait_for("waiting").signal(Signal::INT).finish().exits(3).said(&["waiting", "tidied up"]);
}

//! `show --json` on runs that are running, or whose process died.

use super::{columns, has, show, show_when, step};
use crate::support::{Signal, Test, json};

#[test]
fn a_running_step_shows_its_progress_counts_and_variables_until_it_is_interrupted() {
    let test = Test::package(
        "
        parameters: {Region: north}
        variables: {Rows: 0}
        max_errors: 9
        steps:
          - name: Load
            max_errors: 3
            variables: {Local: start}
            write: [Rows, Local]
            js: |
              dts.variables.set('Rows', 250);
              dts.variables.set('Local', 'half');
              dts.events.fireError(1, '', 'row 7 is short');
              dts.events.fireProgress('Reading', 25, 250);
              console.log('up');
              dts.sleep(600000);
          - {name: Later, set: '@Rows = 0'}
        ",
    );
    let run = test.start(&["--param", "Region=south"]).wait_for("up");
    let view =
        show_when(&test, |view| step(view, "/")["errors"] == 1 && step(view, "/Load")["progress"]["percent"] == 25);
    assert_eq!(
        columns(&view["steps"], &["state", "errors", "ended"]),
        ["running 1 null", "running 1 null", "waiting 0 null"]
    );
    let variables = ["/ $Package::Region south", "/ Rows 250", "/Load Local half"];
    assert_eq!(columns(&view["variables"], &["scope", "name", "value"]), variables);
    let load = step(&view, "/Load");
    has(&load["progress"], json!({"text": "Reading", "count": 250}));
    assert!(load["progress"]["rate"].is_f64() && load["fuel"].as_u64() > Some(0), "{load}");
    assert_eq!(load["spans"][0]["end"], view["as_of"]);

    run.signal(Signal::KILL).finish();
    let view = show(&test, "1");
    assert_eq!(columns(&view["steps"], &["state", "errors"]), ["interrupted 1", "interrupted 1", "not_run 0"]);
    assert_eq!(columns(&view["variables"], &["scope", "name", "value"]), variables);
    assert_eq!(view, show(&test, "1"));
}

#[test]
fn secrets_are_masked_and_huge_values_cut_while_it_runs_and_after() {
    let test = Test::package(
        r#"
        parameters:
          Token: {type: string, sensitive: true, required: true}
          Url: none
        variables:
          Later: {type: string, sensitive: true}
          Derived: ''
          Copied: ''
          Huge: ''
        steps:
          - {name: Derive, description: Signs in with hunter2-xyz, set: '@Derived = REVERSE(@[$Package::Token])'}
          - {name: Learn, set: '@Later = "swordfish"'}
          - name: Wait
            if: '@Later == "swordfish"'
            read: [$Package::Token]
            write: [Copied, Huge]
            js: |
              const token = dts.variables.get('$Package::Token');
              dts.variables.set('Copied', `key=${token}`);
              dts.variables.set('Huge', 'x'.repeat(995) + token.repeat(20000));
              console.log(token, 'up');
              dts.sleep(600000);
        "#,
    );
    let run = test.start(&["--param", "Token=hunter2-xyz", "--param", "Url=/?k=hunter2-xyz"]).wait_for("*** up");
    let live = show_when(&test, |view| view["variables"][5]["cut"] == true);
    run.signal(Signal::INT).finish().exits(3);
    let huge = format!("Huge {}*****", "x".repeat(995));
    for view in [live, show(&test, "1")] {
        assert_eq!(
            columns(&view["variables"], &["name", "value"]),
            ["$Package::Token ***", "$Package::Url /?k=***", "Later ***", "Derived ***", "Copied key=***", &huge]
        );
        has(step(&view, "/Derive"), json!({"description": "Signs in with ***"}));
        has(step(&view, "/Wait"), json!({"condition": r#"@Later == "***""#}));
    }
    test.stepwell(&["logs", "1"]).mentions("*** up");
    for secret in ["hunter2", "2retnuh", "swordfish"] {
        assert!(!test.catalog_holds(secret), "{secret}");
    }
}

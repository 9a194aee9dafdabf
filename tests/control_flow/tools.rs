//! `check`'s warnings, the schema and the graph.

use super::package;

#[test]
fn check_warns_of_likely_mistakes() {
    let cases = [
        ("steps: [{name: A, max_errors: 3, OK}]", "higher `max_errors` than `p`"),
        ("steps: [{name: A, timeout: 1s, retry: {initial: 5s}, OK}]", "before its first retry"),
        (
            "steps: [{name: A, OK}, {name: B, after: [A, {step: A, result: failure}], OK}]",
            "both to succeed and to fail",
        ),
        ("steps: [{name: A, absorb_stops: true, OK}]", "do nothing on a task"),
        ("handlers: {variable_changed: []}\nsteps: []", "never runs"),
        ("parameters: {Key: {sensitive: true, default: hunter2}}\nsteps: []", "`Key` has a default"),
    ];
    for (yaml, warning) in cases {
        package(yaml).stepwell(&["check", "p.yaml"]).exits(0).mentions(warning).never_mentions("hunter2");
    }
    let sound = package("steps: [{name: A, max_errors: 3, propagate_errors: false, OK}]");
    sound.stepwell(&["check", "p.yaml"]).exits(0).never_mentions("warning");
}

#[test]
fn the_schema_describes_every_key_of_a_step() {
    let outcome = package("steps: [{name: A, zzzzzz: 1}]").run(&[]);
    let keys = outcome.stderr.split("it can be one of: ").nth(1).unwrap().trim();
    let schema: serde_json::Value = serde_json::from_str(&package("").stepwell(&["schema"]).stdout).unwrap();
    let described: Vec<_> = schema["definitions"]["Step"]["properties"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(described.join(", "), keys);
    assert!(schema["properties"]["max_errors"]["description"].is_string());
}

#[test]
fn the_graph_keeps_names_as_text() {
    let test = package(
        r#"
        steps:
          - {name: 'Say "hi" <b>', OK}
          - {name: L, after: {step: 'Say "hi" <b>', result: failure}, for: {while: '1 < 2'}, steps: [{name: A, OK}]}"#,
    );
    test.stepwell(&["graph", "p.yaml"]).exits(0).stdout_is(
        r#"
        flowchart TD
            n1["Say #34;hi#34; #60;b#62;"]
            subgraph n2["L (while 1 #60; 2)"]
                n3["A"]
            end
            n1 -->|"failure"| n2
        "#,
    );
}

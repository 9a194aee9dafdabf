//! `eval`, `schema` and `graph`.

use crate::support::{Test, json};

#[test]
fn eval_prints_a_value_with_its_type() {
    let test = Test::new();
    let outcome = test.stepwell(&["eval", "--json", "--var", "User::n=30", "@n + 1"]);
    assert_eq!(outcome.exits(0).json_lines(), [json!({"type": "DT_I4", "value": 31})]);
    test.stepwell(&["eval", "-1 + 3"]).exits(0).stdout_is("2 (DT_I4)");
    test.stepwell(&["eval", "UPPER(@s)", "--var", r#"s="é""#]).exits(0).stdout_is(r#""É" (DT_WSTR[..])"#);
    assert!(!test.home().exists());
}

#[test]
fn eval_points_at_the_fault() {
    let test = Test::new();
    test.stepwell(&["eval", "1 + @missing"]).exits(1).stdout_is("").mentions("    ^^^^^^^^");
    test.stepwell(&["eval", "1 / 0"]).exits(1);
    test.stepwell(&["eval", "@s", "--var", "s=text"]).exits(6).mentions("double quotes");
}

#[test]
fn the_schema_is_json_that_knows_the_keys() {
    let outcome = Test::new().stepwell(&["schema"]);
    let schema: serde_json::Value = serde_json::from_str(&outcome.exits(0).stdout).unwrap();
    assert!(schema["$schema"].is_string());
    outcome.mentions("\"max_errors\"");
}

#[test]
fn the_graph_is_mermaid_and_needs_no_grant_or_parameter() {
    let package = "
        parameters: {Day: {type: string, required: true}}
        connections: {inbox: {folder: in}}
        steps: [{name: Load, uses: [inbox], js: '1'}, {name: Alert, after: [{step: Load, result: failure}], js: '1'}]
    ";
    let test = Test::package(package);
    test.stepwell(&["graph", "p.yaml"]).exits(0).stdout_is(
        r#"
        flowchart TD
            n1["Load"]
            n2["Alert"]
            n1 -->|"failure"| n2
        "#,
    );
    test.stepwell(&["graph", "nowhere.yaml"]).exits(4);
}

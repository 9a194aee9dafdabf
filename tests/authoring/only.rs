//! `stepwell run --only`

use crate::support::{Test, json};

const PACKAGE: &str = r#"
    variables: {Log: "", Item: "", Turn: 0, Done: false}
    connections: {secret: {folder: secret}}
    finally: [{name: Last, set: '@Log = @Log + "finally"'}]
    steps:
      - {name: First, uses: [secret], js: "throw 1"}
      - name: Group
        variables: {Own: own}
        steps:
          - {name: Before, set: '@Own = "changed"'}
          - {name: Use, after: [{step: Before, result: failure}], set: '@Log = @Log + @Own'}
      - name: Each
        foreach: {items: [a, b], into: Item}
        steps: [{name: Note, set: '@Log = @Log + @Item'}, {name: Other, set: '@Log = "other"'}]
      - name: Until
        for: {init: '@Turn = 5', while: '!@Done'}
        steps: [{name: Work, set: '@Turn = @Turn + 1'}, {name: End, set: '@Done = true'}]
      - {name: Call, package: child.yaml, into: {Log: Said}}
      - {name: Again, package: child.yaml}
      - {name: Guarded, if: '@Done', set: '@Log = "ran"'}
"#;

fn package() -> Test {
    let child = r#"{name: child, variables: {Said: ""}, steps: [{name: A, set: '@Said = "a"'}, {name: B, set: '@Said = @Said + "b"'}]}"#;
    Test::package(PACKAGE).file("child.yaml", child)
}

#[test]
fn one_step_runs_within_its_containers_variables_and_needs_only_its_own_grants() {
    let outcome = package().run(&["--only", "/Group/Use"]);
    outcome.exits(0).variable("Log", "own");
    let paths: Vec<_> = outcome.matching(json!({"event": "post_execute"})).iter().map(|end| &end["path"]).collect();
    assert_eq!(paths, ["/Group/Use", "/Group", "/"]);
}

#[test]
fn foreach_gives_every_item_and_for_one_pass() {
    package().run(&["--only", "Each/Note"]).exits(0).variable("Log", "ab");
    package().run(&["--only", "/Until/Work"]).exits(0).variable("Turn", 6);
}

#[test]
fn a_container_runs_whole_and_a_path_may_lead_into_a_child_package() {
    package().run(&["--only", "/Call"]).exits(0).variable("Log", "ab");
    package().run(&["--only", "/Call/child/B"]).exits(0).variable("Log", "b");
}

#[test]
fn a_condition_still_guards_its_step() {
    package().run(&["--only", "/Guarded"]).ends("/Guarded", "disabled");
    package().run(&["--only", "/Guarded", "--set", "Done=true"]).variable("Log", "ran");
}

#[test]
fn an_unknown_path_is_wrong_usage() {
    package().run(&["--only", "/Group/Usee"]).exits(6).mentions("no step `Usee` in /Group").mentions("`Use`?");
}

#[test]
fn resuming_such_a_run_keeps_to_the_step() {
    let test =
        Test::package("steps: [{name: A, script: a.js}, {name: B, js: console.log('B')}]").file("a.js", "throw 1");
    let run = test.run(&["--only", "/A"]).exits(1).run_id();
    test.write("a.js", "console.log('A')");
    test.stepwell(&["resume", &run, "--json"]).exits(0).said(&["A"]);
}

//! One run shows all the mistakes in a file's structure, and only those.

use std::fs;

use super::IDLE;
use crate::support::{Test, json, repository};

fn errors(stderr: &str) -> Vec<&str> {
    stderr.lines().filter_map(|line| line.strip_prefix("error: ")).collect()
}

#[test]
fn a_package_shows_all_its_structural_mistakes() {
    let test = Test::package(
        "
        x-shared: &shared {steps: [], timout: 1s}
        variabels: {}
        connections: {a: {folder: a, write: yes}}
        steps:
          - {name: A, <<: *shared}
          - {name: B, <<: *shared}
          - {name: C, steps: [], retry: 3}
          - {steps: []}
          - {name: D, steps: {name: E}}
          - {name: F, steps: [], after: [{step: A, wen: 'true'}]}
        ",
    );
    let outcome = test.stepwell(&["check", "p.yaml"]);
    assert_eq!(
        errors(&outcome.exits(5).mentions("did you mean `timeout`?").mentions("p.yaml:10:").stderr),
        [
            "unknown key `variabels`",
            "expected `true` or `false`",
            "unknown key `timout`",
            "expected keys with values",
            "`name` is missing",
            "expected a list",
            "unknown key `wen`"
        ]
    );
}

#[test]
fn nothing_that_is_right_is_shown_beside_a_mistake() {
    let samples =
        fs::read_dir(repository("sample-tasks")).unwrap().map(|sample| sample.unwrap().path().join("package.yaml"));
    let others = ["tests/import/fixtures/Orders.yaml", "tests/languages/conformance/package.yaml"].map(repository);
    for package in samples.filter(|file| file.exists()).chain(others) {
        let test = Test::new().file("p.yaml", fs::read_to_string(&package).unwrap() + "\nwrong: 1\n");
        assert_eq!(errors(&test.stepwell(&["check", "p.yaml"]).stderr), ["unknown key `wrong`"], "{package:?}");
    }
}

#[test]
fn a_job_is_told_what_was_probably_meant() {
    for (keys, hint) in [
        ("  retry: 3", "`retry: {times: 3}`"),
        ("  parameters: {a: 1}", "under `with`"),
        ("  js: '1'", "this belongs in a package"),
        ("  targets: [a]", "{include: [{database: URL}]}"),
        ("notify: on-call", "{when: failure, operator: NAME}"),
        ("cron: '0 3 * * *'", "under `schedules`"),
        ("schedules: 0 3 * * *", "{cron: \"0 3 * * *\"}"),
        ("schedules:\n  cron: */5 * * * *", "in quotes"),
        ("max_visits: 0", "a whole number of 1 or more"),
        ("owner: a\nshedules: []\nenabeld: true", "did you mean `enabled`?"),
    ] {
        let job = format!("name: j\nsteps:\n- name: A\n  package: p.yaml\n{keys}\n");
        Test::package(IDLE).file("j.yaml", job).stepwell(&["job", "next", "j.yaml"]).exits(5).mentions(hint);
    }
}

#[test]
fn jobs_have_a_schema() {
    let schema: serde_json::Value =
        serde_json::from_str(&Test::new().stepwell(&["schema", "job"]).exits(0).stdout).unwrap();
    assert_eq!((&schema["title"], &schema["required"]), (&json!("Stepwell job"), &json!(["name", "steps"])));
    let step = &schema["definitions"]["Step"];
    assert!(step["properties"]["on_failure"] != json!(null) && step["patternProperties"]["^x-"] == true, "{step}");
    assert!(schema["definitions"]["Schedule"]["properties"]["cron"].is_object());
}

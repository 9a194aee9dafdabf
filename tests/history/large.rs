//! Runs that are large enough for snapshots.

use super::{columns, has, show, step};
use crate::support::{Test, json};

#[test]
fn a_long_loop_reads_the_same_with_its_snapshot_and_without() {
    let test = Test::package(
        "
        variables: {i: 0, n: 0}
        max_errors: unlimited
        steps:
          - name: Loop
            max_errors: unlimited
            for: {init: '@i = 0', while: '@i < 4000', next: '@i = @i + 1'}
            steps: [{name: Divide, set: '@n = 1 / (@i - 77)'}]
          - name: Talk
            js: for (let row = 0; row < 9000; row++) console.log(`row ${row}`)
        ",
    );
    let run = test.run(&[]);
    assert_eq!(test.stepwell(&["logs", "1", "--json"]).stdout, run.exits(0).stdout);
    let (view, printed) = (show(&test, "1"), test.stepwell(&["show", "1"]).stdout);
    has(&view, json!({"events": run.events.len()}));
    has(step(&view, "/Loop"), json!({"passes": 4000, "errors": 1}));
    let spans = &step(&view, "/Loop/Divide")["spans"];
    let counts: Vec<u64> = columns(spans, &["count"]).iter().map(|count| count.parse().unwrap()).collect();
    assert_eq!((counts.iter().sum::<u64>(), counts.len() <= 40), (4000, true));
    assert_eq!(columns(spans, &["state"])[..2], ["failure", "success"]);

    let catalog = rusqlite::Connection::open(test.home().join("catalog.db")).unwrap();
    for _ in 0..2 {
        assert_eq!(catalog.execute("DELETE FROM run_snapshot", []).unwrap(), 1);
        assert_eq!((&show(&test, "1"), &test.stepwell(&["show", "1"]).stdout), (&view, &printed));
    }
}

#[test]
fn a_package_of_ten_thousand_steps_is_shown_whole() {
    let steps: Vec<_> = (0..10_000).map(|step| json!({"name": format!("S{step}"), "set": "@n = @n + 1"})).collect();
    let test = Test::package(&json!({"name": "p", "variables": {"n": 0}, "steps": steps}).to_string());
    test.stepwell(&["run", "p.yaml"]).exits(0);
    let view = show(&test, "1");
    assert_eq!(columns(&view["steps"], &["state"]), ["success"; 10_001]);
    assert_eq!(columns(&step(&view, "/S9999")["after"], &["from"]), ["9999"]);
}

//! The filters of `runs`.

use super::fill::fill_catalog;
use super::has;
use crate::support::{Signal, Test, json};

const QUICK: &str = "{name: p, variables: {n: 0}, steps: [{name: Add, set: '@n = @n + 1'}]}";

#[track_caller]
fn listed(test: &Test, args: &[&str]) -> Vec<u64> {
    let runs = test.stepwell(&[&["runs", "--json"], args].concat()).exits(0).json_lines();
    runs.iter().map(|run| run["run"].as_u64().unwrap()).collect()
}

#[test]
fn runs_are_filtered_by_status_text_time_and_job() {
    let test = Test::package("steps: [{name: Wait, js: 'console.log(\"up\"); dts.sleep(600000)'}]")
        .file("quick.yaml", QUICK)
        .file("100%.yaml", "{name: Übersicht, variables: {n: 0}, steps: [{name: A, set: '@n = 1 / @n'}]}")
        .file("j.yaml", "{name: nightly, steps: [{name: First, package: quick.yaml}]}");
    test.start(&[]).wait_for("up").signal(Signal::KILL).finish();
    test.stepwell(&["run", "100%.yaml"]).exits(1);
    test.stepwell(&["job", "run", "j.yaml"]).exits(0);
    let _running = test.start(&[]).wait_for("up");
    let runs = test.stepwell(&["runs", "--json"]).json_lines();
    let third = runs[1]["started"].as_str().unwrap();
    for (args, wanted) in [
        (&["--status", "running"][..], &[4][..]),
        (&["--status", "interrupted"], &[1]),
        (&["--status", "interrupted", "-n", "1"], &[1]),
        (&["--status", "success,FAILURE"], &[3, 2]),
        (&["--status", "queued"], &[]),
        (&["--status", "success", "--package", "Übersicht"], &[]),
        (&["--text", "üBER"], &[2]),
        (&["--text", "öber"], &[]),
        (&["--text", "%"], &[2]),
        (&["--text", "QUICK.y"], &[3]),
        (&["--text", "'\\"], &[]),
        (&["--since", "1h"], &[4, 3, 2, 1]),
        (&["--since", third], &[4, 3]),
        (&["--until", third], &[2, 1]),
        (&["--until", "2020-01-01"], &[]),
        (&["--job", "nightly"], &[3]),
        (&["--job", "weekly"], &[]),
    ] {
        assert_eq!(listed(&test, args), wanted, "{args:?}");
    }
    has(&runs[1], json!({"job": {"name": "nightly", "job_run": 1, "step": "First", "target": null}}));
    test.stepwell(&["runs", "--status", "failed"]).exits(6).mentions("failure");
    test.stepwell(&["runs", "--since", "soon"]).exits(6).mentions("`soon` is not a time");
}

#[test]
fn a_long_list_has_each_run_once() {
    let test = Test::package(QUICK);
    test.stepwell(&["runs"]).exits(0);
    fill_catalog(&test.home(), 2500);
    assert_eq!(listed(&test, &[]), (1..=2500).rev().collect::<Vec<_>>());
    assert_eq!(listed(&test, &["-n", "1001", "--before", "2000"]).last(), Some(&999));
    assert_eq!(listed(&test, &["--status", "failure", "--package", "load-17"]), [2037, 97]);
}

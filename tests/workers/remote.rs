//! `--remote` beside a local run.

use serde_json::Value;

use super::cluster::{Cluster, PACKAGE, gated, mark};
use crate::support::{Outcome, Signal, Test, json};

fn lasting_parts(outcome: &Outcome) -> Vec<Value> {
    let mut events = outcome.events.clone();
    for event in &mut events {
        event.as_object_mut().unwrap().retain(|key, _| !["run", "time", "duration_ms", "fuel"].contains(&key.as_str()));
    }
    events
}

#[test]
fn it_prints_what_a_local_run_prints_whatever_is_recorded() {
    let cluster = Cluster::new(
        r#"
        parameters: {fail: false}
        variables: {price: {type: decimal, value: "12345678901234567890.50"}}
        steps:
          - {name: A, js: "dts.log('own'); dts.events.fireCustomEvent('c', 'custom', [1]); for (let i = 0; i < 3000; i++) console.log(i)"}
          - {name: B, if: "@[$Package::fail]", js: "throw new Error('it broke')"}
        "#,
    );
    let _worker = cluster.worker("w", &[]);
    for (args, code) in [("--log-level=basic", 0), ("--log-level=none", 0), ("--param=fail=true", 1)] {
        let local = cluster.stepwell(&["run", PACKAGE, "--json", "--proxy", "writer", args]);
        let remote = cluster.send(&[args]).finish();
        assert_eq!(lasting_parts(remote.exits(code)), lasting_parts(local.exits(code)));
        let variables = |outcome: &Outcome| outcome.stdout.rsplit_once("\"variables\"").unwrap().1.to_owned();
        assert_eq!(variables(&remote), variables(&local));
    }
    assert!(cluster.logs("4").events.is_empty());
    cluster.stepwell(&["run", PACKAGE, "--remote", "--proxy", "writer"]).exits(0).mentions("Run 7 of sample succeeded");
    cluster.is_tidy();
}

#[test]
fn a_rejection_has_the_code_and_the_words_of_a_local_one() {
    let cluster = Cluster::new("parameters: {n: {type: int32, required: true}}\nsteps: [{name: A, js: '0'}]");
    let _worker = cluster.worker("w", &[]);
    let cases: [(&[&str], i32); 5] = [
        (&["catalog:etl/app/q.yaml"], 4),
        (&[PACKAGE], 5),
        (&[PACKAGE, "--param=m=1"], 6),
        (&[PACKAGE, "--param=n=1", "--environment=none"], 5),
        (&[PACKAGE, "--param=n=1", "--only=/B"], 6),
    ];
    for (args, code) in cases {
        let local = cluster.stepwell(&[&["run", "--proxy=writer"], args].concat());
        let remote = cluster.stepwell(&[&["run", "--proxy=writer", "--remote"], args].concat());
        remote.exits(code).stdout_is("").mentions(&local.exits(code).stderr);
    }
    assert_eq!(cluster.statuses(), "failure, failure, failure, failure");
    cluster.stepwell(&["show", "1"]).exits(0).mentions("`n`");
    cluster.stepwell(&["resume", "1"]).exits(5).mentions("never started");
    cluster.is_tidy();
}

#[test]
fn a_queued_run_keeps_its_version_and_can_be_stopped() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", mark("Old")));
    let waiting = cluster.send(&[]);
    cluster.comes_to("queued");
    let listed = cluster.stepwell(&["runs", "--json"]).json_lines();
    assert_eq!((&listed[0]["status"], &listed[0]["package"]), (&json!("queued"), &json!("sample")));
    cluster.stepwell(&["resume", "1"]).exits(5).mentions("still queued");
    cluster.stepwell(&["stop", "1"]).exits(0);
    waiting.finish().exits(3).mentions("no worker is running");

    let waiting = cluster.send(&[]);
    cluster.comes_to("stopped, queued");
    waiting.signal(Signal::INT).finish().exits(3);

    cluster.detach(&[]);
    cluster.deploy(&format!("steps: [{{{}}}]", mark("New")));
    let _worker = cluster.worker("w", &[]);
    cluster.comes_to("stopped, stopped, success");
    assert_eq!(cluster.marks(), "Old");
    cluster.is_tidy();
}

#[test]
fn a_run_or_a_step_is_stopped_from_elsewhere_and_resumed() {
    let cluster =
        Cluster::new(&format!("steps: [{{{}}}, {{{}}}]\nfinally: [{{{}}}]", mark("A"), gated("B"), mark("F")));
    let _worker = cluster.worker("w", &[]);
    cluster.send(&[]).wait_for("at B").signal(Signal::INT).finish().exits(3).ends("/B", "stopped").mentions("at F");
    for path in [&[][..], &["/B"]] {
        let following = cluster.send(&[]).wait_for("at B");
        cluster.stepwell(&["stop", &following.run_id(), "/C"]).exits(1);
        cluster.stepwell(&[&["stop", &following.run_id()], path].concat()).exits(0);
        following.finish().exits(3).ends("/B", "stopped");
    }
    cluster.open_gate();
    let resumed = cluster.stepwell(&["resume", "3", "--remote", "--json", "--proxy=writer"]);
    resumed.exits(0).ends_with("/A", json!({"kept": true})).starts("/B", 1);
    assert_eq!(cluster.statuses(), "stopped, stopped, stopped, success<3");
    cluster.stepwell(&["resume", "99", "--remote"]).exits(4);
}

#[test]
fn on_sqlite_they_say_that_they_need_postgresql() {
    let test = Test::new().env("STEPWELL_CATALOG", "");
    for args in [&["worker"][..], &["workers"], &["run", PACKAGE, "--remote"]] {
        test.stepwell(args).exits(6).mentions("PostgreSQL");
    }
}

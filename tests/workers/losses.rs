//! Workers that die or are paused.

use std::time::{Duration, Instant};

use super::cluster::{Cluster, LEASE, gated, mark};
use crate::support::{Outcome, Signal, json};

/// Kills the worker at the mark `B`, and lets another finish.
fn across_a_death(cluster: &Cluster, args: &[&str]) -> Outcome {
    let old = cluster.worker("old", &[LEASE]);
    let following = cluster.send(args).wait_for("at B");
    cluster.kill(old);
    cluster.open_gate();
    let _new = cluster.worker("new", &[]);
    following.finish()
}

#[test]
fn by_default_a_dead_workers_run_goes_on_within_30_seconds() {
    let package = |last: &str| {
        let read = "read: ['$Package::key', n], uses: [out], js: \"dts.files.append('/out/marks', dts.variables.get('$Package::key') + dts.variables.get('n'))\"";
        let head = "parameters: {key: {type: string, sensitive: true}}\nvariables: {n: 1}";
        format!(
            "{head}\nsteps: [{{{}}}, {{name: Add, set: '@n = @n + 1'}}, {{{}}}, {{name: {last}, {read}}}]",
            mark("A"),
            gated("B")
        )
    };
    let cluster = Cluster::new(&package("Old"));
    let old = cluster.worker("old", &[]);
    let following = cluster.send(&["--param=key=hidden"]).wait_for("at B");
    let _new = cluster.worker("new", &[]);
    cluster.deploy(&package("New"));
    drop(old);
    let killed = Instant::now();
    cluster.stepwell(&["resume", "1"]).exits(5);
    let following = following.wait_for_event(json!({"run": 2}));
    assert!(killed.elapsed() < Duration::from_secs(30));
    cluster.open_gate();
    following
        .finish()
        .exits(0)
        .ends_with("/A", json!({"kept": true}))
        .ends("/Old", "success")
        .mentions("run 2 takes over");
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("interrupted, success<1", "A B B hidden2"));
    assert_eq!(cluster.workers()[1]["state"], "lost");
    cluster.is_tidy();
}

#[test]
fn a_failure_that_was_handled_stands() {
    let (bad, mend, never, b) = (mark("Bad"), mark("Mend"), mark("Never"), gated("B"));
    for (most, code) in [(2, 0), (1, 1)] {
        let cluster = Cluster::new(&format!(
            "max_errors: {most}\nsteps:\n- {{{bad}}}\n- {{{never}}}\n- {{{mend}, after: [{{step: Bad, result: failure}}]}}\n- {{{b}}}"
        ));
        across_a_death(&cluster, &[]).exits(code).ends_with("/Bad", json!({"result": "failure", "kept": true}));
        assert_eq!(cluster.marks(), "Bad Mend B B");
    }
}

#[test]
fn a_kept_failure_still_fails_its_package() {
    let (bad, never, b) = (mark("Bad"), mark("Never"), gated("B"));
    let cluster = Cluster::new(&format!(
        "max_errors: 9\nfinally: [{{{b}}}]\nsteps:\n- {{name: Box, steps: [{{{bad}, fail_package: true}}]}}\n- {{{never}, after: [{{step: Box, result: completion}}]}}"
    ));
    across_a_death(&cluster, &[]).exits(1);
    assert_eq!(cluster.marks(), "Bad B B");
}

#[test]
fn a_paused_worker_cannot_write_to_the_run_and_ends_its_tasks() {
    let cluster =
        Cluster::new(&format!("steps: [{{{}}}, {{{}}}]\nfinally: [{{{}}}]", mark("A"), gated("B"), mark("F")));
    let old = cluster.worker("old", &[LEASE]);
    let following = cluster.send(&[]).wait_for("at B");
    let old = old.signal(Signal::STOP);
    let new = cluster.worker("new", &[]);
    let following = following.wait_for("at B");
    let record = cluster.logs("1").stdout;
    cluster.stepwell(&["stop", "1"]).exits(0);
    following.finish().exits(3);
    new.signal(Signal::TERM).finish().exits(0);

    let _old = old.signal(Signal::CONT).wait_for("dropped");
    cluster.falls_silent();
    assert_eq!((cluster.logs("1").stdout, cluster.marks().as_str()), (record, "A B B F"));
    cluster.open_gate();
    cluster.stepwell(&["resume", "1", "--remote", "--proxy=writer"]).exits(0);
    assert_eq!(cluster.statuses(), "interrupted, stopped<1, success<2");
}

#[test]
fn a_run_that_was_told_to_stop_is_not_continued() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}, {{{}}}]", gated("B"), mark("C")));
    let old = cluster.worker("old", &[LEASE]);
    let following = cluster.send(&[]).wait_for("at B");
    drop(old);
    cluster.stepwell(&["stop", "1"]).exits(0);
    following.finish().exits(3);
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("interrupted", "B"));
    cluster.is_tidy();
}

#[test]
fn a_run_that_ended_just_before_its_worker_died_is_not_run_again() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", mark("A")));
    let old = cluster.worker("old", &[LEASE]);
    cluster.query(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not now''; END';
         CREATE TRIGGER hold BEFORE DELETE ON pgmq.q_stepwell EXECUTE FUNCTION refuse()",
    );
    let following = cluster.send(&[]);
    cluster.comes_to("success");
    cluster.kill(old);
    cluster.query("DROP TRIGGER hold ON pgmq.q_stepwell");
    let _new = cluster.worker("new", &[]);
    let outcome = following.finish();
    assert_eq!(outcome.exits(0).stdout, cluster.logs("1").stdout);
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("success", "A"));
    cluster.is_tidy();
}

#[test]
fn work_that_loses_every_worker_fails() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}, {{{}}}]", mark("A"), gated("B")));
    let mut following = cluster.send(&[]);
    for _ in 0..5 {
        let worker = cluster.worker("w", &["--lease=1h"]);
        following = following.wait_for("at B");
        cluster.kill(worker);
    }
    let _last = cluster.worker("w", &[]);
    following.finish().exits(1).mentions("5 workers were lost");
    assert_eq!(cluster.marks(), "A B B B B B");
    assert!(cluster.statuses().ends_with("interrupted<4, failure<5"));
    cluster.is_tidy();
}

#[test]
fn a_flow_that_committed_in_part_fails_and_says_how_to_go_on() {
    let cluster = Cluster::new("steps: [{name: A, js: '0'}]");
    let source = "for (let id = 0; id < 5000; id++) dts.flow.write([{id}]); console.log('sent'); dts.sleep(600000)";
    let flow = "{from: {script: rows.js}, to: {connection: db, table: loaded, create: true}, commit_every: 10}";
    cluster.write("app/rows.js", source);
    cluster.write("app/project.yaml", "connections: {db: {database: 'sqlite:../out/a.db', write: true}}");
    cluster.deploy(&format!("steps: [{{name: Load, flow: {flow}}}, {{{}}}]", mark("After")));
    let old = cluster.worker("old", &[LEASE]);
    let following = cluster.send(&[]);
    let commits = "SELECT count(*) FROM batch WHERE encode(entry, 'escape') LIKE '%partly_committed%'";
    cluster.eventually(|| cluster.query(commits) == "1");
    cluster.kill(old);
    let _new = cluster.worker("new", &[]);
    following.finish().exits(1).mentions("/Load committed a part of its rows").mentions("--from");
    cluster.stepwell(&["resume", "2", "--from=/After", "--remote", "--proxy=writer"]).exits(0);
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("interrupted, failure<1, success<1", "After"));
}

#[test]
fn what_a_resume_passed_over_stays_so() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}, {{{}}}]", mark("Bad"), gated("B")));
    let old = cluster.worker("old", &[LEASE]);
    cluster.send(&[]).finish().exits(1);
    let following =
        cluster.spawn(&["resume", "1", "--from=/B", "--remote", "--json", "--proxy=writer"]).wait_for("at B");
    cluster.kill(old);
    cluster.open_gate();
    let _new = cluster.worker("new", &[]);
    following.finish().exits(0);
    assert_eq!(
        (cluster.statuses().as_str(), cluster.marks().as_str()),
        ("failure, interrupted<1, success<2", "Bad B B")
    );
}

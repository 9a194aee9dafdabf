//! Which worker takes what, and how one leaves.

use super::cluster::{Cluster, LEASE, gated, mark};
use crate::support::{Signal, json};

#[test]
fn work_goes_to_a_worker_with_all_its_labels_and_holds_no_other_back() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", mark("A")));
    let _some = cluster.worker("some", &["--label=eu", "--label=fast", "--capacity=1"]);
    let picky = cluster.send(&["--label=gpu", "--label=eu"]);
    cluster.comes_to("queued");
    cluster.send(&["--label=eu"]).finish().exits(0).never_mentions("waits");
    cluster.send(&[]).finish().exits(0);
    assert_eq!(cluster.statuses(), "queued, success, success");

    let all = cluster.worker("all", &["--label=gpu", "--label=eu", "--label=big"]);
    picky.finish().exits(0).mentions("no live worker has the labels eu, gpu");
    let listed = cluster.workers();
    assert_eq!((&listed[0]["labels"], &listed[1]["capacity"]), (&json!(["big", "eu", "gpu"]), &json!(1)));
    all.wait_for("success  run 1 of sample");
}

#[test]
fn the_queue_is_installed_once_by_many_at_a_time() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", mark("A")));
    let senders: Vec<_> = (0..4).map(|_| cluster.send(&[])).collect();
    let _workers: Vec<_> = (0..2).map(|_| cluster.spawn(&["worker"])).collect();
    for sender in senders {
        sender.finish().exits(0);
    }
    assert_eq!(cluster.marks(), "A A A A");
}

#[test]
fn a_burst_spreads_and_no_worker_passes_its_capacity() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", gated("A")));
    let _workers = ["a", "b"].map(|name| cluster.worker(name, &["--capacity=6"]));
    let running = || cluster.workers().iter().map(|worker| worker["running"].as_u64().unwrap()).collect::<Vec<_>>();
    let burst = |count| (0..count).map(|_| cluster.send(&["--detach"])).collect::<Vec<_>>();
    let _first = burst(6);
    cluster.eventually(|| running().iter().sum::<u64>() == 6);
    assert!(!running().contains(&0), "{:?}", running());
    let _second = burst(7);
    cluster.eventually(|| cluster.marks().matches('A').count() == 12 && cluster.statuses().contains("queued"));
    assert_eq!(running(), [6, 6]);
    cluster.open_gate();
    cluster.comes_to(&["success"; 13].join(", "));
}

#[test]
fn a_signal_drains_it() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", gated("A")));
    let worker = cluster.worker("w", &[]);
    let first = cluster.send(&[]).wait_for("at A");
    let worker = worker.signal(Signal::TERM).wait_for("draining");
    cluster.eventually(|| cluster.workers()[0]["state"] == "draining");
    cluster.detach(&[]);
    cluster.open_gate();
    first.finish().exits(0);
    worker.finish().exits(0);
    assert_eq!((cluster.statuses().as_str(), cluster.workers().len()), ("success, queued", 0));
}

#[test]
fn a_second_signal_hands_its_runs_back_at_once() {
    let cluster =
        Cluster::new(&format!("steps: [{{{}}}, {{{}}}]\nfinally: [{{{}}}]", mark("A"), gated("B"), mark("F")));
    let old = cluster.worker("old", &["--lease=1h"]);
    let following = cluster.send(&[]).wait_for("at B");
    let _new = cluster.worker("new", &[]);
    old.signal(Signal::TERM).wait_for("draining").signal(Signal::TERM).finish().exits(0).mentions("dropped");
    let following = following.wait_for("at B");
    cluster.open_gate();
    following.finish().exits(0);
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("interrupted, success<1", "A B B F"));
}

#[test]
fn a_heartbeat_does_not_hide_work_that_is_being_handed_back() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", gated("A")));
    let worker = cluster.worker("w", &[LEASE]);
    let _following = cluster.send(&[]).wait_for("at A");
    cluster.query(
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN new; END';
         CREATE TRIGGER slow BEFORE UPDATE ON work FOR EACH ROW WHEN (new.worker IS NULL) EXECUTE FUNCTION dawdle()",
    );
    worker.signal(Signal::TERM).wait_for("draining").signal(Signal::TERM).finish().exits(0);
    assert_eq!(cluster.query("SELECT vt <= now() FROM pgmq.q_stepwell"), "t");
}

//! What is said and allowed once a worker, a job's process or the catalog has been away.

use super::cluster::{Cluster, LEASE, PACKAGE, gated, mark};
use crate::jobs::apply;
use crate::sql::postgres_server::{PostgresServer, Shutdown};
use crate::support::{Signal, json};

fn two_steps() -> String {
    format!("steps: [{{{}}}, {{{}}}]", mark("A"), gated("B"))
}

fn apply_job(cluster: &Cluster) {
    apply(cluster, "job", &format!("{{name: j, steps: [{{name: S, package: '{PACKAGE}', run_as: writer}}]}}")).exits(0);
}

#[test]
fn of_resumes_that_are_sent_together_one_is_taken() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", mark("Bad")));
    cluster.stepwell(&["run", PACKAGE, "--proxy=writer"]).exits(1);
    let senders: Vec<_> = (0..3).map(|_| cluster.spawn(&["resume", "1", "--remote", "--detach"])).collect();
    let outcomes: Vec<_> = senders.into_iter().map(|sender| sender.finish()).collect();
    assert_eq!(outcomes.iter().filter(|outcome| outcome.stdout.trim() == "2").count(), 1);
    cluster.stepwell(&["resume", "1", "--proxy=writer"]).exits(5).mentions("already being resumed, as run 2");
    assert_eq!(cluster.statuses(), "failure, queued<1");
    cluster.stepwell(&["stop", "2"]).exits(0);
    cluster.stepwell(&["resume", "1", "--proxy=writer"]).exits(1);
    assert_eq!(cluster.marks(), "Bad Bad");
}

#[test]
fn a_run_that_was_stopped_while_its_worker_was_dead_can_be_resumed() {
    let cluster = Cluster::new(&two_steps());
    let old = cluster.worker("old", &["--lease=1h"]);
    cluster.detach(&[]);
    cluster.eventually(|| cluster.marks() == "A B");
    drop(old);
    cluster.stepwell(&["stop", "1"]).exits(0);
    cluster.query("UPDATE lease SET expires_ms = 0; UPDATE pgmq.q_stepwell SET vt = now()");
    cluster.open_gate();
    cluster.stepwell(&["resume", "1", "--proxy=writer"]).exits(0);
    let _new = cluster.worker("new", &[]);
    cluster.is_tidy();
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("interrupted, success<1", "A B B"));
}

#[test]
fn a_follower_says_that_its_run_waits_and_each_number_keeps_its_own_status() {
    let cluster = Cluster::new(&two_steps());
    let old = cluster.worker("old", &[]);
    let following = cluster.spawn(&["run", PACKAGE, "--remote", "--proxy=writer"]).wait_for("at B");
    old.signal(Signal::TERM).wait_for("draining").signal(Signal::TERM).finish().exits(0);
    let following = following.wait_for("was interrupted");
    cluster.open_gate();
    let new = cluster.worker("new", &[]);
    following.finish().exits(0).mentions("run 1 has lost its worker, and waits").mentions("run 2 takes over");
    new.wait_for("success  run 1 of sample, continued as run 2");
    cluster.stepwell(&["stop", "1"]).exits(1).mentions("its status is interrupted");
}

#[test]
fn a_jobs_runs_include_those_whose_worker_was_lost() {
    let cluster = Cluster::new(&two_steps());
    apply_job(&cluster);
    let old = cluster.worker("old", &[LEASE]);
    let running = cluster.spawn(&["job", "start", "j"]).wait_for("at B");
    cluster.kill(old);
    cluster.open_gate();
    let _new = cluster.worker("new", &[]);
    running.finish().exits(0);
    cluster.send(&[]).finish().exits(0);
    let listed = cluster.stepwell(&["runs", "--job=j", "--json"]).exits(0).json_lines();
    let steps: Vec<_> = listed.iter().map(|run| json!([run["run"], run["job"]["step"]])).collect();
    assert_eq!(steps, [json!([2, "S"]), json!([1, "S"])]);
}

#[test]
fn a_job_that_was_taken_for_dead_says_so() {
    let cluster = Cluster::new(&two_steps());
    apply_job(&cluster);
    let _worker = cluster.worker("w", &[]);
    let paused = cluster.spawn(&["job", "start", "j"]).wait_for("at B").signal(Signal::STOP);
    cluster.query("UPDATE lease SET expires_ms = 0 WHERE id IN (SELECT lease FROM agent)");
    let _server = cluster.spawn(&["serve", "--no-listen"]).wait_for("its process died");
    paused.signal(Signal::CONT).finish().exits(1).mentions("interrupted job j").mentions("paused or cut off");
    cluster.stepwell(&["job", "history"]).exits(0).mentions("interrupted").mentions("paused or cut off");
}

#[test]
fn a_server_takes_no_job_for_dead_after_an_outage_that_both_went_through() {
    let server = Box::leak(Box::new(PostgresServer::start()));
    let cluster = Cluster::on(server, &two_steps());
    apply_job(&cluster);
    let (worker, _server) = (cluster.worker("w", &[]), cluster.spawn(&["serve", "--no-listen"]).wait_for("Serving"));
    let running = cluster.spawn(&["job", "start", "j"]).wait_for("at B");
    cluster.server.stop(Shutdown::Fast);
    let _worker = worker.wait_for("dropped");
    // The server is the first to be back.
    let running = running.signal(Signal::STOP);
    cluster.server.start_again();
    cluster.eventually(|| {
        let leased = "agent JOIN lease ON lease.id = agent.lease WHERE expires_ms > extract(epoch FROM now()) * 1000";
        cluster.query(&format!("SELECT count(*) FROM {leased} AND serves")) == "1"
    });
    cluster.open_gate();
    running.signal(Signal::CONT).finish().exits(0);
    assert_eq!(cluster.marks(), "A B B");
}

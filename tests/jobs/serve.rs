//! `stepwell serve`, on the real clock.

use std::time::Duration;

use jiff::Timestamp;

use super::{apply, attempts, eventually, fields, history, serve, with_job};
use crate::support::{Signal, Test};

fn scheduled(name: &str, schedule: &str, package: &str) -> String {
    format!("{{name: {name}, schedules: {schedule}, steps: [{{name: A, package: {package}}}]}}")
}

fn count(test: &Test, wanted: &str) -> usize {
    fields(&history(test), &["job", "status", "cause"]).iter().filter(|row| row.starts_with(wanted)).count()
}

#[test]
fn two_servers_never_fire_a_job_twice() {
    let test = with_job("").file("quick.yaml", "{variables: {n: 0}, steps: [{name: A, set: '@n = 1'}]}");
    apply(&test, "job", &scheduled("boot", "{at: startup}", "quick.yaml")).exits(0);
    let [first, second] = [serve(&test, &[]), serve(&test, &[])];
    for job in 0..5 {
        apply(&test, "job", &scheduled(&format!("j{job}"), "[{every: 1s}, {cron: '* * * * * *'}]", "quick.yaml"))
            .exits(0);
    }
    eventually(&test, || count(&test, "j4 success") >= 3);
    first.signal(Signal::TERM).finish().exits(0);
    let before = count(&test, "j4 success");
    eventually(&test, || count(&test, "j4 success") > before);
    second.signal(Signal::INT).finish().exits(0);

    let mut firings = fields(&history(&test), &["job", "due"]);
    firings.sort();
    assert!(firings.windows(2).all(|pair| pair[0] != pair[1]), "{firings:#?}");
    let successes = history(&test).iter().filter(|run| run["status"] == "success").count();
    assert_eq!((count(&test, "boot"), test.stepwell(&["runs", "--json"]).json_lines().len()), (1, successes));
}

#[test]
fn a_firing_during_a_run_is_dropped_and_a_signal_stops_the_run_after_its_grace() {
    let test = with_job("");
    apply(&test, "job", &scheduled("j", "{every: 1s}", "slow.yaml")).exits(0);
    let server = serve(&test, &["--grace", "100ms"]).wait_for("dropped");
    eventually(&test, || test.stepwell(&["logs", "1"]).stdout.contains("slow"));
    let listed = || fields(&test.stepwell(&["job", "list", "--json"]).json_lines(), &["status"]);
    assert_eq!(listed(), ["running"]);
    server.signal(Signal::TERM).finish().exits(0);
    assert_eq!(listed(), ["stopped"]);
    assert_eq!((count(&test, "j stopped"), count(&test, "j running")), (1, 0));
    test.stepwell(&["logs", "1"]).mentions("tidied");
}

#[test]
fn after_a_kill_the_run_is_interrupted_and_the_next_server_carries_on() {
    let test = with_job("").file("p.yaml", "steps: [{name: A, js: \"console.log('up'); dts.sleep(600000)\"}]");
    apply(&test, "job", &scheduled("j", "{every: 1s}", "p.yaml")).exits(0);
    let server = serve(&test, &[]);
    eventually(&test, || test.stepwell(&["logs", "1"]).stdout.contains("up"));
    server.signal(Signal::KILL).finish();
    let interrupted = history(&test).into_iter().find(|run| run["status"] == "interrupted").unwrap();
    assert_eq!(fields(interrupted["steps"].as_array().unwrap(), &["status", "run"]), ["interrupted 1"]);
    test.write("p.yaml", "steps: [{name: A, js: console.log('mended')}]");
    let _server = test.spawn(&["serve"]).wait_for("interrupted").wait_for("success");
    assert_eq!(count(&test, "j interrupted"), 1);
    test.stepwell(&["resume", "1", "--json"]).exits(0).said(&["mended"]);
}

#[test]
fn what_falls_due_without_a_server_is_missed_or_caught_up() {
    let test = with_job("");
    apply(&test, "job", &scheduled("warm", "[]", "good.yaml")).exits(0);
    let first = Timestamp::now() + Duration::from_secs(4);
    let last = first + Duration::from_secs(2);
    for (name, more) in [("missed", ""), ("caught", "catch_up: true"), ("off", "catch_up: true")] {
        let schedule = format!("{{every: 1s, start: '{first:.0}', end: '{last:.0}', {more}}}");
        apply(&test, "job", &scheduled(name, &schedule, "good.yaml")).exits(0);
    }
    test.stepwell(&["job", "disable", "off"]).exits(0);
    eventually(&test, || Timestamp::now() > last + Duration::from_millis(1100));
    test.stepwell(&["job", "enable", "off"]).exits(0);
    serve(&test, &[]).wait_for("success").signal(Signal::TERM).finish().exits(0).mentions("3 firings were missed");
    let wanted = [
        format!("caught missed schedule {first:.0}"),
        format!("caught success catch-up {last:.0}"),
        format!("missed missed schedule {first:.0}"),
    ];
    assert_eq!(fields(&history(&test), &["job", "status", "cause", "due"]), wanted);
}

#[test]
fn a_running_server_follows_the_catalog() {
    let test = with_job("");
    apply(&test, "schedule", "{name: shared, once: 2200-01-01}").exits(0);
    apply(&test, "job", &scheduled("j", "shared", "slow.yaml")).exits(0);
    let server = serve(&test, &[]);
    test.stepwell(&["job", "start", "j", "--queue"]).exits(0).never_mentions("no server");
    eventually(&test, || attempts(&test, &["status"]) == ["running"]);
    test.stepwell(&["job", "stop", "j"]).exits(0);
    let server = server.wait_for("stopped");
    apply(&test, "job", &scheduled("j", "shared", "good.yaml")).exits(0);
    apply(&test, "schedule", "{name: shared, every: 1s}").exits(0);
    server.wait_for("success");
    assert_eq!(fields(&history(&test)[..1], &["status", "cause"]), ["stopped manual"]);
}

crate::also_on_postgres!(
    two_servers_never_fire_a_job_twice,
    after_a_kill_the_run_is_interrupted_and_the_next_server_carries_on
);

//! `job run` and `job next`: actions, retries, timeouts and stops.

use super::{apply, attempts, run, with_job};
use crate::support::Signal;

#[test]
fn the_action_that_is_reached_decides_the_result() {
    for (steps, exit, said) in [
        ("[{name: A, package: good.yaml}, {name: B, package: good.yaml}]", 0, &["good", "good"][..]),
        ("[{name: A, package: bad.yaml}, {name: B, package: good.yaml}]", 1, &["bad"]),
        ("[{name: A, package: bad.yaml, on_failure: next}, {name: B, package: good.yaml}]", 0, &["bad", "good"]),
        ("[{name: A, package: bad.yaml, on_failure: next}]", 1, &["bad"]),
        ("[{name: A, package: bad.yaml, on_failure: succeed}, {name: B, package: good.yaml}]", 0, &["bad"]),
        ("[{name: A, package: good.yaml, on_success: fail}]", 1, &["good"]),
        (
            "[{name: A, package: good.yaml, on_success: {goto: C}}, {name: B, package: good.yaml}, {name: C, package: bad.yaml}]",
            1,
            &["good", "bad"],
        ),
    ] {
        run(&with_job(&format!("steps: {steps}")), &[]).exits(exit).said(said);
    }
}

#[test]
fn each_attempt_is_in_the_history_with_its_run() {
    let test = with_job(
        "steps: [{name: A, package: bad.yaml, retry: {times: 1, initial: 1ms}, on_failure: next}, {name: B, package: good.yaml}]",
    );
    assert!(run(&test, &[]).exits(0).json_lines().iter().all(|line| line["event"].is_string()));
    assert_eq!(
        attempts(&test, &["step", "attempt", "status", "run"]),
        ["A 1 failure 1", "A 2 failure 2", "B 1 success 3"]
    );
    test.stepwell(&["job", "history", "--run", "1"]).exits(0).mentions("it broke");
    test.stepwell(&["logs", "3"]).mentions("good");
}

#[test]
fn a_cycle_is_bounded() {
    let test = with_job("max_visits: 3\nsteps: [{name: A, package: good.yaml, on_success: {goto: A}}]");
    run(&test, &[]).exits(1).said(&["good"; 3]).mentions("cycle");
}

#[test]
fn a_run_begins_at_the_start_step_or_the_one_that_is_given() {
    let test = with_job("start_step: B\nsteps: [{name: A, package: bad.yaml}, {name: B, package: good.yaml}]");
    run(&test, &[]).exits(0).said(&["good"]);
    run(&test, &["--step", "A"]).exits(1).said(&["bad"]);
    run(&test, &["--step", "Z"]).exits(6).mentions("no step `Z`");
}

#[test]
fn a_resuming_retry_relaunches_only_the_stopped_step() {
    let package = "
        connections: {work: {folder: work, write: true}}\nsteps:
        - {name: Once, js: console.log('once')}
        - name: Hangs at first
          uses: [work]
          stop_when: '@[System::PercentComplete] == 50'
          js: |
            dts.files.append('/work/tries', 'x');
            if (dts.files.readText('/work/tries') == 'x') { dts.events.fireProgress('stuck', 50); dts.sleep(600000) }
            console.log('through')";
    let test = with_job("steps: [{name: A, package: p.yaml, retry: {times: 2, initial: 1ms, resume: true}}]")
        .file("p.yaml", package.trim_start());
    run(&test, &["--allow-all"]).exits(0).said(&["once", "through"]);
    assert_eq!(attempts(&test, &["status"]), ["stopped", "success"]);
}

#[test]
fn timeouts_end_an_attempt_or_the_step_and_finally_still_runs() {
    let test = with_job("steps: [{name: A, package: slow.yaml, retry: {times: 1, initial: 1ms, attempt_timeout: 2s}}]");
    run(&test, &[]).exits(1).said(&["slow", "tidied", "slow", "tidied"]).mentions("did not end within 2s");
    let test = with_job("steps: [{name: A, package: bad.yaml, timeout: 2s, retry: {initial: 1m}}]");
    run(&test, &[]).exits(1).said(&["bad"]);
    assert_eq!(attempts(&test, &["status"]), ["timed_out"]);
}

#[test]
fn a_stop_takes_no_failure_action() {
    let test = with_job(
        "steps: [{name: A, package: slow.yaml, retry: {resume: true}, on_failure: next}, {name: B, package: good.yaml}]",
    );
    let start = || test.spawn(&["job", "run", "j.yaml", "--json"]).wait_for("slow");
    start().signal(Signal::INT).finish().exits(3).said(&["slow", "tidied"]);
    let running = start();
    test.stepwell(&["job", "stop", "j"]).exits(0);
    running.finish().exits(3).said(&["slow", "tidied"]);
    test.stepwell(&["job", "stop", "j"]).exits(1).mentions("not running");
}

#[test]
fn a_step_gives_values_and_its_paths_start_at_the_job() {
    let package = "{parameters: {Ids: [0], Batch: 0, Rate: ''}, variables: {Seen: ''}, connections: {in: {folder: nowhere}},
        steps: [{name: A, uses: in, read: [Seen, $Package::Ids, $Package::Batch, $Package::Rate], js: \"console.log(dts.files.readText('/in/a.txt'),
        ...['Seen', '$Package::Batch', '$Package::Rate'].map(name => dts.variables.get(name)), dts.variables.get('$Package::Ids').length)\"}]}";
    let job = "{name: j, steps: [{name: A, package: ../p.yaml, log_level: none, connections: {in: data}, variables: {Seen: $(step_name)},
        with: {Ids: [1, 2], Batch: $(job_execution_id), Rate: 1.10}}]}";
    let test = with_job("").file("p.yaml", package).file("jobs/j.yaml", job).file("jobs/data/a.txt", "text");
    test.stepwell(&["job", "run", "jobs/j.yaml", "--json", "--allow-read", "jobs/data"])
        .exits(0)
        .said(&["text A 1 1.10 2"]);
    test.stepwell(&["runs", "--json"]).mentions("\"log_level\":\"none\"");
}

#[test]
fn mistakes_reject_the_job_before_any_step() {
    for (second, wanted) in [
        ("{name: B, pakage: good.yaml}", "did you mean `package`"),
        ("{name: A, package: good.yaml}", "two steps are named"),
        ("{name: B, package: gone.yaml}", "gone.yaml"),
        ("{name: B, package: good.yaml, on_failure: {goto: C}}", "no step `C`"),
        ("{name: B, package: good.yaml, on_success: quit}", "expected next"),
        ("{name: B, package: good.yaml, with: {X: 1}}", "no parameter `X`"),
        ("{name: B, package: good.yaml, run_as: etl}", "--proxy"),
        ("{name: B, sql: SELECT 1}", "needs `targets`"),
        ("{name: B, sql: SELECT 1, targets: all}", "target group `all`"),
        ("{name: B, sql: SELECT $(jobname), targets: all}", "did you mean `job_name`"),
        ("{name: B, sql: SELECT 1, targets: all, with: {X: 1}}", "`with` needs a step with `package`"),
        ("{name: B, sql: SELECT 1, targets: {include: [{database: 'sqlite:t/*.db'}]}}", "--allow-read"),
        ("{name: B, sql: SELECT 1, targets: {include: [{server: 'postgres://u:hunter2@127.0.0.1'}]}}", "password"),
    ] {
        let test = with_job(&format!("steps:\n- {{name: A, package: good.yaml}}\n- {second}"));
        run(&test, &[]).exits(5).said(&[]).mentions(wanted).never_mentions("hunter2");
    }
    with_job("").stepwell(&["job", "run", "gone.yaml"]).exits(4);
}

#[test]
fn next_merges_own_and_shared_schedules() {
    let test = with_job(
        "schedules: [{cron: '15 2 * * *', zone: Australia/Lord_Howe}, noon]\nsteps: [{name: A, package: good.yaml}]",
    );
    let next = || test.stepwell(&["job", "next", "j.yaml", "--from", "2021-10-01T20:00:00Z", "--count", "4"]);
    next().exits(5).mentions("no schedule `noon`");
    apply(&test, "schedule", "{name: noon, every: 1 day, at: '12:00', zone: UTC}").exits(0);
    next().exits(0).stdout_is(
        "
        2021-10-02T12:00:00+00:00
        2021-10-03T02:30:00+11:00
        2021-10-03T12:00:00+00:00
        2021-10-04T02:15:00+11:00
        ",
    );
}

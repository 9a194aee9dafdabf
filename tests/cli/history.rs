use super::{QUICK, WAITING};
use crate::support::{Signal, Test, json};

const TALKATIVE: &str = r#"
    max_errors: unlimited
    steps:
      - name: A
        js: |
          console.log("chat");
          dts.log("note");
          dts.events.fireProgress("Reading", 50, 5);
          dts.events.fireCustomEvent("Checked", "fine");
          dts.events.fireWarning(1, "", "careful");
          dts.events.fireError(1, "", "bad");
"#;

fn listed(test: &Test, args: &[&str]) -> Vec<String> {
    let runs = test.stepwell(&[&["runs", "--json"], args].concat()).exits(0).json_lines();
    runs.iter().map(|run| format!("{} {} {}", run["run"], run["package"], run["status"]).replace('"', "")).collect()
}

#[test]
fn runs_are_listed_newest_first() {
    let test = Test::package(QUICK).file("q.yaml", "{name: other, steps: [{name: A, js: throw 1}]}");
    assert_eq!(listed(&test, &[]), [""; 0]);
    test.run(&[]);
    test.stepwell(&["run", "q.yaml"]);
    test.run(&[]);
    assert_eq!(listed(&test, &[]), ["3 p success", "2 other failure", "1 p success"]);
    assert_eq!(listed(&test, &["--before", "3", "-n", "1"]), ["2 other failure"]);
    assert_eq!(listed(&test, &["--package", "p"]), ["3 p success", "1 p success"]);
    test.stepwell(&["runs"]).stdout_is(
        "
        RUN  PACKAGE  STATUS       STARTED                 TIME
          3  p        success      [..]s
          2  other    failure      [..]s  1 error
          1  p        success      [..]s
        ",
    );
}

#[test]
fn logs_repeat_what_the_run_printed() {
    let test = Test::package(TALKATIVE);
    let run = test.run(&["--log-level", "verbose"]);
    assert_eq!(test.stepwell(&["logs", "1", "--json"]).exits(0).stdout, run.stdout);
    let run = test.stepwell(&["run", "p.yaml", "--log-level", "verbose"]);
    let (logs, show) = (test.stepwell(&["logs", "last"]), test.stepwell(&["show", "last"]));
    assert_eq!(format!("{}\n{}", logs.stdout, show.stdout), run.stdout);
    test.stepwell(&["logs", "9"]).exits(1).mentions("there is no run 9");
}

#[test]
fn the_log_level_chooses_what_is_recorded_and_not_what_is_printed() {
    let test = Test::package(TALKATIVE);
    let kinds = ["information", "log", "progress", "custom", "warning", "error"];
    let levels: [(&str, &[&str]); 4] = [
        ("none", &[]),
        ("performance", &["warning", "error"]),
        ("basic", &["information", "progress", "warning", "error"]),
        ("verbose", &kinds),
    ];
    for (level, recorded) in levels {
        test.run(&["--log-level", level]).exits(0).said(&["chat"]).ends("/A", "failure");
        let logs = test.stepwell(&["logs", "last", "--json"]);
        assert_eq!(kinds.into_iter().filter(|kind| !logs.texts(kind).is_empty()).collect::<Vec<_>>(), recorded);
    }
    test.stepwell(&["show", "1"]).exits(0).stdout_is("Run 1 of p succeeded. Its log level is `none`[..]");
}

#[test]
fn a_running_run_can_be_followed_and_shown() {
    let script = "dts.sleep(50); dts.events.fireProgress('Reading', 1, 250); console.log('up'); dts.sleep(600000)";
    let test = Test::package("steps: [{name: Load, script: load.js}]").file("load.js", script);
    let run = test.start(&[]).wait_for("up");
    let follower = test.spawn(&["logs", "1", "--follow", "--json"]).wait_for("up");
    assert_eq!(listed(&test, &[]), ["1 p running"]);
    test.stepwell(&["show", "1"]).exits(0).stdout_is(
        "
        p       running [..]
          Load  running [..] 1% [..]/s [..]Reading (250)

        Run 1 of p is running.
        ",
    );
    let printed = run.signal(Signal::TERM).finish().stdout;
    assert_eq!(follower.finish().exits(0).stdout, printed);
}

#[test]
fn a_killed_run_is_interrupted_and_can_be_resumed() {
    let test = Test::package("steps: [{name: First, js: console.log('first')}, {name: Second, script: second.js}]")
        .file("second.js", "console.log('up'); dts.sleep(600000)");
    let run = test.start(&[]).wait_for("up");
    let follower = test.spawn(&["logs", "1", "--follow", "--json"]).wait_for("up");
    test.stepwell(&["resume", "1"]).exits(5).mentions("running");
    run.signal(Signal::KILL).finish().exits(-9);
    follower.finish().exits(0).ends("/First", "success");
    assert_eq!(listed(&test, &[]), ["1 p interrupted"]);
    test.stepwell(&["show", "1"]).stdout_is(
        "
        p         interrupted [..]
          First   success [..]
          Second  interrupted [..]

        Run 1 of p was interrupted.
        ",
    );
    test.write("second.js", "console.log('second')");
    test.stepwell(&["resume", "last", "--json"]).exits(0).said(&["second"]).ends_with("/First", json!({"kept": true}));
    test.stepwell(&["resume", "2", "--from", "/First", "--json"]).exits(0).said(&["first", "second"]);
    test.stepwell(&["runs", "-n", "1"]).mentions("resumes 2");
}

#[test]
fn pruning_never_takes_a_live_run() {
    let test = Test::package(WAITING).file("q.yaml", QUICK);
    let _live = test.start(&[]).wait_for("up");
    for _ in 0..3 {
        test.stepwell(&["run", "q.yaml"]).exits(0);
    }
    test.stepwell(&["prune"]).exits(0).stdout_is("Removed 0 runs.");
    test.stepwell(&["prune", "--older-than", "1h"]).stdout_is("Removed 0 runs.");
    test.stepwell(&["prune", "--keep", "1"]).stdout_is("Removed 2 runs.");
    assert_eq!(listed(&test, &[]), ["4 p success", "1 p running"]);
    test.stepwell(&["prune", "--set-retention", "0s"]).stdout_is("Removed 1 run.");
    for _ in 0..2 {
        test.stepwell(&["run", "q.yaml"]).exits(0);
    }
    assert_eq!(listed(&test, &[]), ["6 p success", "1 p running"]);
}

crate::also_on_postgres!(
    runs_are_listed_newest_first,
    a_running_run_can_be_followed_and_shown,
    a_killed_run_is_interrupted_and_can_be_resumed,
    pruning_never_takes_a_live_run
);

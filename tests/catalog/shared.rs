//! One catalog on PostgreSQL, and several machines.

use std::fs;

use crate::jobs::apply;
use crate::sql::postgres_server::{PASSWORD, Shutdown};
use crate::support::{Signal, Test, json};

const QUICK: &str = "{variables: {n: {value: 0, persist: true}}, steps: [{name: Add, set: '@n = @n + 1'}]}";
const RUN: [&str; 3] = ["run", "catalog:f/p/p.yaml", "--json"];

fn deployed(test: Test, package: &str) -> Test {
    test.write("src/p.yaml", package);
    test.stepwell(&["deploy", "src", "f/p"]).exits(0);
    test
}

#[test]
fn another_machine_is_told_where_to_put_the_key() {
    let test = Test::new().on_postgres();
    let other = test.another_machine();
    let test = deployed(test, QUICK);
    test.stepwell(&RUN).exits(0).variable("n", 1);
    other.stepwell(&["runs"]).exits(0).mentions("success");
    other.stepwell(&RUN).exits(5).mentions("copy the key here").mentions("STEPWELL_KEY_FILE");
    assert!(!other.key_file().exists() && !other.home().join("catalog.db").exists());
    let other = other.file("keys/k", [7; 32]).env("STEPWELL_KEY_FILE", "keys/k");
    other.stepwell(&RUN).exits(5).mentions("keys/k").mentions("not this catalog's key");
    fs::copy(test.key_file(), other.path("keys/k")).unwrap();
    other.stepwell(&RUN).exits(0).variable("n", 2);
    other.write_package("{connections: {keys: {folder: keys}}, steps: [{name: A, uses: [keys], js: ''}]}");
    other.run(&["--allow-all"]).exits(5).mentions("Stepwell's own files");
}

#[test]
fn the_password_is_shown_and_stored_nowhere() {
    let test = deployed(Test::new().on_postgres(), QUICK);
    apply(&test, "job", "{name: j, steps: [{name: A, package: 'catalog:f/p/p.yaml'}]}").exits(0);
    let test = test.env("STEPWELL_TRACE", "trace");
    test.stepwell(&["job", "start", "j"]).exits(0).never_mentions(PASSWORD);
    test.stepwell(&["backup", "copy.db"]).exits(1).mentions("pg_dump").never_mentions(PASSWORD);
    let served = test.spawn(&["serve", "--no-listen"]).wait_for("Serving").signal(Signal::TERM).finish();
    served.exits(0).mentions("in postgres://").never_mentions(PASSWORD);
    assert!(!test.catalog_holds(PASSWORD));
    let url = test.catalog_url().replace(&format!(":{PASSWORD}"), "");
    test.env("STEPWELL_CATALOG", url).env("PGPASSWORD", PASSWORD).stepwell(&["runs"]).exits(0).mentions("success");
}

#[test]
fn test_cases_stay_out_of_it() {
    let test = Test::new().on_postgres();
    test.stepwell(&["new", "demo"]).exits(0);
    test.stepwell(&["test", "demo"]).exits(0);
    assert_eq!(test.stepwell(&["runs", "--json"]).exits(0).json_lines().len(), 0);
}

#[test]
fn a_paused_process_loses_its_run_to_a_resume_and_can_write_no_more() {
    let test = deployed(
        Test::new().on_postgres(),
        "
parameters: {Wait: 600000}
variables: {n: {value: 0, persist: true}}
steps:
  - {name: First, set: '@n = @n + 1'}
  - {name: Wait, read: $Package::Wait, js: \"console.log('up'); dts.sleep(dts.variables.get('$Package::Wait'))\"}
  - {name: Last, js: console.log('last')}",
    );
    let (other, run) = (test.another_machine(), test.spawn(&RUN).wait_for("up"));
    let paused = run.signal(Signal::STOP);
    let resume = || other.stepwell(&["resume", "1", "--json", "--param", "Wait=0"]);
    resume().exits(5).mentions("still running");
    other.stepwell(&["logs", "1", "--follow"]);
    resume().exits(0).ends_with("/First", json!({"kept": true})).said(&["up", "last"]);
    let record = || test.catalog_sql("SELECT status, (SELECT count(*) FROM batch) FROM run WHERE id = 1");
    let before = record();
    assert!(before.starts_with("interrupted|"), "{before}");
    let woken = paused.signal(Signal::CONT).finish();
    woken.exits(1).mentions("no longer belongs to this process").starts("/Last", 0);
    assert_eq!(record(), before);
}

#[test]
fn a_run_outlasts_restarts_of_the_server_and_none_starts_without_it() {
    let test = Test::new().on_own_postgres();
    test.write_package(
        "
        variables: {i: 0}
        steps:
          - name: Loop
            for: {init: '@i = 0', while: '@i < 600', next: '@i = @i + 1'}
            steps: [{name: Say, read: i, js: \"console.log(dts.variables.get('i')); dts.sleep(1)\"}]",
    );
    let mut run = test.start(&[]);
    for (pass, how) in [("5", Shutdown::Immediate), ("200", Shutdown::Fast), ("400", Shutdown::Immediate)] {
        run = run.wait_for(pass);
        test.postgres().restart(how);
    }
    let run = run.finish();
    run.exits(0).starts("/Loop/Say", 600).stderr_is("");
    assert!(test.stepwell(&["logs", "1", "--json"]).stdout == run.stdout);

    test.postgres().stop(Shutdown::Fast);
    test.run(&[]).exits(1).mentions("cannot use the catalog postgres://").never_mentions(PASSWORD).starts("/Loop", 0);
    assert!(!test.home().join("catalog.db").exists());
}

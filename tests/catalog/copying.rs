//! A catalog of an earlier format, opened in place and copied to PostgreSQL.

use std::fs;

use crate::sql::postgres_server::PASSWORD;
use crate::support::{Test, json};

const LOAD: &str = "catalog:etl/orders/load.yaml";

fn with_format_2(test: Test) -> Test {
    fs::create_dir(test.home()).unwrap();
    fs::write(test.key_file(), "the key of the format 2 fixture.").unwrap();
    let file = rusqlite::Connection::open(test.home().join("catalog.db")).unwrap();
    file.execute_batch(include_str!("format_2.sql")).unwrap();
    test
}

fn assert_whole(test: &Test) {
    let runs = test.stepwell(&["runs", "--json"]).exits(0).json_lines();
    assert_eq!(runs.iter().map(|run| &run["status"]).collect::<Vec<_>>(), ["failure", "success"]);
    test.stepwell(&["logs", "1", "--json"]).exits(0).variable("Share", 3);
    test.stepwell(&["show", "2"]).exits(0).mentions("division by zero");
    test.stepwell(&["project", "list"]).exits(0).mentions("etl/orders");
    let history = test.stepwell(&["job", "history", "--json"]).exits(0).json_lines();
    assert_eq!((&history[0]["status"], &history[0]["steps"][0]["run"]), (&json!("success"), &json!(1)));
    let resumed = test.stepwell(&["resume", "2", "--json", "--param", "Divisor=2"]);
    resumed.exits(0).ends_with("/Count", json!({"kept": true, "run": 3})).variable("Share", 6);
    test.stepwell(&["job", "start", "nightly"]).exits(0).mentions("job run 2");
    test.stepwell(&["run", LOAD, "--json", "--environment", "prod"]).exits(0).variable("Loads", 4);
}

#[test]
fn a_catalog_of_format_2_opens_whole() {
    assert_whole(&with_format_2(Test::new().on_sqlite()));
}

#[test]
fn a_copy_is_whole_on_another_machine_and_is_never_copied_over() {
    let test = with_format_2(Test::new().on_postgres());
    let copy = || test.stepwell(&["catalog", "copy", &test.catalog_url()]);
    copy().exits(0).mentions("2 runs").mentions("catalog.key").mentions("STEPWELL_KEY_FILE").never_mentions(PASSWORD);
    assert_whole(&test.another_machine());
    copy().exits(1).mentions("is not empty").never_mentions(PASSWORD);
    assert_eq!(test.catalog_sql("SELECT max(id) FROM run"), "5");
}

#[test]
fn a_copy_that_fails_leaves_the_target_empty_for_the_next() {
    let test = with_format_2(Test::new().on_postgres());
    test.stepwell(&["runs"]).exits(0);
    test.catalog_sql("ALTER TABLE job_attempt ADD CONSTRAINT refusing CHECK (false)");
    test.stepwell(&["catalog", "copy", &test.catalog_url()]).exits(1).mentions("refusing");
    assert_eq!(test.catalog_sql("SELECT count(*) FROM run"), "0");
    test.catalog_sql("ALTER TABLE job_attempt DROP CONSTRAINT refusing");
    test.stepwell(&["catalog", "copy", &test.catalog_url()]).exits(0);
}

#[test]
fn a_copy_needs_a_file_and_a_url() {
    let test = Test::new().on_sqlite();
    let copy = || test.stepwell(&["catalog", "copy", "other.db"]);
    copy().exits(1).mentions("there is no").mentions("STEPWELL_HOME");
    test.stepwell(&["runs"]).exits(0);
    copy().exits(1).mentions("does not start with postgres://");
}

//! `stepwell import`, and running a .dtsx as it is.

mod branches;
mod components;
mod control_flow;
mod damage;
mod files;
mod guide;
mod input;
mod pipeline;
mod porting;
mod projects;
mod secrets;
mod whole;
mod xml;

use crate::support::{Outcome, Test};

/// Imports `P.dtsx` into the working directory.
fn imported(test: Test, package: &str, exit: i32) -> (Test, Outcome) {
    let test = test.file("P.dtsx", package);
    let outcome = test.stepwell(&["import", "P.dtsx"]);
    outcome.exits(exit);
    test.stepwell(&["check", "P.yaml"]).exits(0);
    (test, outcome)
}

fn run(test: &Test, package: &str, more: &[&str]) -> Outcome {
    test.stepwell(&[&["run", package, "--json", "--allow-all"], more].concat())
}

/// With `data/a.db`, which has three `people` and the empty tables `a` and `b`.
fn with_people() -> Test {
    let test = Test::new().folder("data");
    let sql = "CREATE TABLE people (id INTEGER, name TEXT); INSERT INTO people VALUES (1, 'Ann'), (2, 'Bo'), (3, 'Cy');
               CREATE TABLE a (id INTEGER, name TEXT); CREATE TABLE b (id INTEGER, name TEXT)";
    rusqlite::Connection::open(test.path("data/a.db")).unwrap().execute_batch(sql).unwrap();
    test
}

/// Those of a table of [`with_people`], on one line.
fn rows(test: &Test, table: &str) -> String {
    lines(test, "data/a.db", &format!("SELECT id || ' ' || ifnull(name, 'null') FROM {table}")).join(", ")
}

/// The rows of a query that gives one text.
fn lines(test: &Test, database: &str, sql: &str) -> Vec<String> {
    let connection = rusqlite::Connection::open(test.path(database)).unwrap();
    connection.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

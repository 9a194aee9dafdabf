//! `stepwell import`, and running a .dtsx as it is.

mod control_flow;
mod files;
mod input;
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

/// The rows of a query that gives one text.
fn lines(test: &Test, database: &str, sql: &str) -> Vec<String> {
    let connection = rusqlite::Connection::open(test.path(database)).unwrap();
    connection.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

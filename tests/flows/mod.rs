//! Flows: from files, queries and scripts, through transforms, into files and each kind of database.

mod checks;
mod csv;
mod files;
mod killing;
mod numbers;
mod scripts;
mod slow_load;
mod tables;
mod transactions;
mod transforms;

use serde_json::Value;

use crate::sql::database::Database;
use crate::support::{Outcome, Process, json, unindent};

/// Starts a package, to which it adds the folder `f`, the databases `db` and `other`, and `db` again as `reader`.
fn start_limited(database: &Database, package: &str, limits: Value) -> Process {
    let Database { test, address, proxy, .. } = database;
    let mut proxy = proxy.clone();
    (proxy["write"], proxy["limits"]) = (json!(["data"]), limits);
    test.write("proxy.yaml", proxy.to_string());
    let connections = json!({
        "f": {"folder": "data", "write": true},
        "db": {"database": address, "write": true},
        "reader": {"database": address},
        "other": {"database": "sqlite:data/other.db", "write": true},
    });
    test.write_package(&format!("connections: {connections}\n{}", unindent(package)));
    test.start(&["--proxy", "proxy.yaml"])
}

fn run(database: &Database, package: &str) -> Outcome {
    start_limited(database, package, json!({})).finish()
}

fn package_of(keys: &str) -> String {
    format!("variables: {{Rows: 0}}\nsteps: [{{name: F, flow: {{count_into: Rows, {}}}}}]", keys.replace('\n', " "))
}

/// Runs one flow, `/F`, with these keys.
fn flow(database: &Database, keys: &str) -> Outcome {
    run(database, &package_of(keys))
}

/// A database beside the file `/f/in`.
fn with_file(content: impl AsRef<[u8]>) -> Database {
    let database = Database::sqlite();
    database.test.write("data/in", content);
    database
}

#[track_caller]
fn file_is(database: &Database, name: &str, content: &str) {
    assert_eq!(database.test.read(&format!("data/{name}")).as_deref(), Some(content));
}

/// A query's rows, with `|` between the values and `;` between the rows.
#[track_caller]
fn rows(database: &Database, query: &str) -> String {
    let step = json!({"name": "A", "connection": "db", "sql": query, "into": "rows"});
    let outcome = database.run(&format!("variables: {{rows: []}}\nsteps: [{step}]"));
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |row: &Value| row.as_object().unwrap().values().map(shown).collect::<Vec<_>>().join("|");
    outcome.exits(0).end("/")["variables"]["rows"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(";")
}

/// `id,name` with the ids from 1.
fn numbered(count: usize) -> String {
    (1..=count).fold("id,name\n".into(), |text, id| text + &format!("{id},name {id}\n"))
}

//! Jobs: from their files and from the catalog, by hand and on schedules.

mod notifications;
mod postgres;
mod serve;
mod silence;
mod steps;
mod stored;
mod targets;

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Outcome, Process, Test, unindent};

/// With the job `j.yaml`, and packages that say their name and then succeed, fail or sleep.
fn with_job(yaml: &str) -> Test {
    Test::new()
        .file("j.yaml", format!("name: j\n{}", unindent(yaml)))
        .file("good.yaml", "steps: [{name: A, js: console.log('good')}]")
        .file("bad.yaml", "steps: [{name: A, js: \"console.log('bad'); throw new Error('it broke')\"}]")
        .file("slow.yaml", "{steps: [{name: A, js: \"console.log('slow'); dts.sleep(600000)\"}], finally: [{name: F, js: console.log('tidied')}]}")
}

fn run(test: &Test, args: &[&str]) -> Outcome {
    test.stepwell(&[&["job", "run", "j.yaml", "--json"], args].concat())
}

/// Writes a file and applies it.
#[track_caller]
pub fn apply(test: &Test, kind: &str, yaml: &str) -> Outcome {
    let file = format!("applied-{kind}.yaml");
    test.write(&file, unindent(yaml));
    test.stepwell(&[kind, "apply", &file])
}

fn serve(test: &Test, args: &[&str]) -> Process {
    test.spawn(&[&["serve"], args].concat()).wait_for("Serving")
}

/// Oldest first.
fn history(test: &Test) -> Vec<Value> {
    test.stepwell(&["job", "history", "--json", "-n", "1000"]).exits(0).json_lines().into_iter().rev().collect()
}

/// Some fields of each row, as words.
fn fields<'a>(rows: impl IntoIterator<Item = &'a Value>, keys: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    rows.into_iter().map(|row| keys.iter().map(|key| word(&row[key])).collect::<Vec<_>>().join(" ")).collect()
}

/// Of the newest job run.
pub fn attempts(test: &Test, keys: &[&str]) -> Vec<String> {
    history(test).last().map(|run| fields(run["steps"].as_array().unwrap(), keys)).unwrap_or_default()
}

#[track_caller]
fn eventually(test: &Test, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came to that:\n{:#?}", history(test));
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn sqlite(test: &Test, file: &str) -> rusqlite::Connection {
    std::fs::create_dir_all(test.path(file).parent().unwrap()).unwrap();
    rusqlite::Connection::open(test.path(file)).unwrap()
}

/// The texts in a query's one column.
pub fn column(test: &Test, file: &str, query: &str) -> Vec<String> {
    sqlite(test, file).prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

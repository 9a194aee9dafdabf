//! What is read of recorded runs: `runs`, `show --json` and `logs`.

pub mod fill;
mod large;
mod lists;
mod live;
mod overview;
mod view;

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::Test;

#[track_caller]
fn show(test: &Test, run: &str) -> Value {
    test.stepwell(&["show", run, "--json"]).exits(0).json_lines().remove(0)
}

#[track_caller]
fn show_when(test: &Test, is_ready: impl Fn(&Value) -> bool) -> Value {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let view = show(test, "last");
        if is_ready(&view) {
            return view;
        }
        assert!(Instant::now() < deadline, "the run never got there: {view:#}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[track_caller]
fn step<'a>(view: &'a Value, path: &str) -> &'a Value {
    let found = view["steps"].as_array().unwrap().iter().find(|step| step["path"] == path);
    found.unwrap_or_else(|| panic!("there is no step {path} in {view:#}"))
}

/// For each item of a list, these of its fields with spaces between.
fn columns(list: &Value, keys: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: &Value| keys.iter().map(|key| cell(&item[key])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
fn has(value: &Value, fields: Value) {
    for (key, wanted) in fields.as_object().unwrap() {
        assert_eq!(&value[key], wanted, "`{key}` of {value:#}");
    }
}

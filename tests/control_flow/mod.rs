//! What a package can say: order, errors, variables, loops, handlers, retries, stops and child packages.

mod children;
mod errors;
mod handlers;
mod loops;
mod mistakes;
mod order;
mod resume;
mod retries;
mod secrets;
mod stops;
mod tools;
mod variables;

use crate::support::Test;

/// A package in which `ERR` is a script that fires one error and returns, and `OK` one that does nothing.
fn package(yaml: &str) -> Test {
    Test::package(&scripts(yaml))
}

fn scripts(yaml: &str) -> String {
    yaml.replace("ERR", r#"js: 'dts.events.fireError(7, "part", "bad row")'"#).replace("OK", "js: ''")
}

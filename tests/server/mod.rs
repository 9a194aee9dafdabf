//! `stepwell serve` over HTTP: who may do what, and the JSON API.

pub mod client;
mod events;
mod grants;
mod guards;
mod jobs;
mod listening;
mod roles;
mod runs;
mod shared;
mod slips;
mod tokens;

pub use client::{Client, Server};

use crate::support::{Test, unindent};

const PACKAGE: &str = "catalog:f/p/p.yaml";
/// Says `up`, and then waits to be stopped.
const SLOW: &str = "
steps: [{name: Wait, js: \"console.log('up'); dts.sleep(600000)\"}]
finally: [{name: Tidy, js: console.log('tidied')}]
";

/// With this package deployed as [`PACKAGE`].
fn deployed(yaml: &str) -> Test {
    let test = Test::new();
    deploy(&test, yaml);
    test
}

fn deploy(test: &Test, yaml: &str) {
    test.write("src/p.yaml", unindent(yaml));
    test.stepwell(&["deploy", "src", "f/p"]).exits(0);
}

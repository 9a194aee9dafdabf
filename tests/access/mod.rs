//! Grants, proxies, HTTP, mail and the `file` step. Every server is the test's own, on loopback.

mod archives;
mod credentials;
mod file_step;
mod grants;
mod http;
mod http_limits;
mod mail;
pub mod servers;

use crate::guests;
use crate::support::{Outcome, Test, json};

/// A package whose step `A` uses all of `connections` and has the guest `net` take these actions.
fn acting(connections: serde_json::Value, actions: &[&str]) -> Test {
    let uses: Vec<_> = connections.as_object().unwrap().keys().collect();
    let step = json!({"name": "A", "script": "net.wasm", "uses": uses, "args": actions});
    let package = json!({"name": "p", "connections": connections, "steps": [step]});
    Test::package(&package.to_string()).file("net.wasm", guests::bytes("net"))
}

/// Runs with all granted, under a proxy with these settings.
fn run_under(test: &Test, proxy: &str) -> Outcome {
    test.write("operator/proxy.yaml", proxy);
    test.run(&["--allow-all", "--proxy", "operator/proxy.yaml"])
}

/// Each line that the guest printed contains its counterpart.
#[track_caller]
fn answered(outcome: &Outcome, parts: &[&str]) {
    let lines = outcome.texts("information");
    let fit = lines.len() == parts.len() && lines.iter().zip(parts).all(|(line, part)| line.contains(part));
    assert!(fit, "got {lines:#?}, wanted {parts:#?}\n{outcome}");
}

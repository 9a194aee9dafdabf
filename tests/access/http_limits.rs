//! A task or a server that overdoes it meets a limit, and the message names it.

use super::http::at_api;
use super::servers::Site;
use super::{answered, run_under};
use crate::support::{Test, json};

#[test]
fn requests() {
    let site = Site::plain();
    let outcome = run_under(&at_api(&site, &["api x"; 3]), "limits: {http_requests: 2}");
    answered(&outcome, &["hello", "hello", "limits.http_requests"]);
    assert_eq!(site.requests().len(), 2);
}

#[test]
fn bytes_in_either_direction() {
    for action in ["count endless", "post 3000000 length"] {
        let outcome = run_under(&at_api(&Site::plain(), &["api x", action, "api x"]), "limits: {http_bytes: 1MiB}");
        answered(&outcome, &["hello", "limits.http_bytes", "limits.http_bytes"]);
    }
}

#[test]
fn headers_in_either_direction() {
    let actions = ["long-header 5000 x", "api wordy?5000", "api wordy?500000", "api wordy?3000"];
    let outcome = run_under(&at_api(&Site::plain(), &actions), "limits: {http_headers: 4KiB}");
    answered(&outcome, &["limits.http_headers", "limits.http_headers", "limits.http_headers", "wordy"]);
}

#[test]
fn a_header_that_the_host_would_have_to_hold() {
    let test = at_api(&Site::plain(), &["long-names", "long-header 10000000 x"]);
    test.run(&["--allow-all"]).said(&["[Err(()), Err(())]"]).fails("/A", "limit").mentions("limits.http_headers");
}

#[test]
fn responses_left_unread() {
    let site = Site::plain();
    let outcome = run_under(&at_api(&site, &["hoard stall", "api x"]), "limits: {open_files: 4}");
    answered(&outcome, &["limits.open_files", "hello"]);
    assert_eq!(site.opened(), 5);
}

#[test]
fn more_requests_at_once_than_connections_take_turns() {
    let site = Site::plain();
    let js = "const all = Array.from({length: 100}, () => dts.connections.get('api').fetch('x'));
              const texts = await Promise.all((await Promise.all(all)).map(response => response.text()));
              console.log(texts.filter(text => text === 'hello').length)";
    let steps = json!([{"name": "A", "uses": ["api"], "js": js}]);
    let package = json!({"name": "p", "connections": {"api": {"http": site.url("/")}}, "steps": steps});
    run_under(&Test::package(&package.to_string()), "limits: {open_files: 8}").said(&["100"]);
}
